//! Plays one chunk's fights from their beginning to their end.

use fearless_simd::{Level, dispatch};
use hitcurve_base::error::Result;
use hitcurve_data::value::{Value, mix};
use hitcurve_program::fight::{ActionUses, FightOutcome, Load, PerTeam, Team, TieBreak};

use super::columns;
use super::compile::CompiledFight;
use super::ledger::Ledger;
use super::live_batches::{Batch, LiveBatches};
use super::routine::{Routine, Runner};
use super::tally::FightTally;
use super::trace::Trace;
use super::turn::BatchMoment;
use crate::batch::BATCH;
use crate::lanes::{Registers, TapeOperand};
use crate::mask::Mask;

/// Steps run on a batch between two calls of `progress`: a millisecond or two of most programs.
const STEPS_BETWEEN_PROGRESS_CALLS: u64 = 1 << 15;
/// One half, as 64 binary digits.
const EVEN_CHANCE: u64 = 1 << 63;

/// Who strikes in a turn.
pub(super) type Strikers = &'static [Team];

/// The working state of one chunk of fights.
pub(super) struct Player<'a> {
    pub compiled: &'a CompiledFight<'a>,
    pub level: Level,
    pub attacks: PerTeam<Runner>,
    /// Runs `down` and `every`, apart from the attacks so as not to overwrite their yields.
    pub formulas: Runner,
    /// A batch's columns as they stood before the turn, where they are needed.
    pub before: Registers,
    /// The numbers of each lane's last outcome and action, for an `every` that reads them.
    pub last_endings: Registers,
    /// The sums over all fights so far.
    pub actions: ActionUses,
    /// Whether the attacker's delay had a value in every lane of its last turn, and so need not be run again.
    pub has_resume_times: bool,
    pub ledger: Ledger<'a>,
    /// The record of the fight in the first lane, if it is traced.
    pub trace: Option<Trace>,
    fights: u64,
    begun: u64,
    reported_fights: u64,
    unreported_steps: u64,
    progress: &'a dyn Fn(u64) -> Result<()>,
}

/// The strikers of a turn in which only this fighter strikes.
pub(super) fn alone(team: Team) -> Strikers {
    match team {
        Team::Attacker => &[Team::Attacker],
        Team::Defender => &[Team::Defender],
    }
}

impl<'a> Player<'a> {
    pub fn new(
        compiled: &'a CompiledFight<'a>,
        level: Level,
        seed: u64,
        fights: u64,
        progress: &'a dyn Fn(u64) -> Result<()>,
    ) -> Self {
        let attacks = PerTeam::each(|team| {
            let mut runner = Runner::new(level);
            runner.machine.roller.seed(mix(seed, team.position() as u64));
            runner
        });
        let mut player = Self {
            compiled,
            level,
            attacks,
            formulas: Runner::new(level),
            before: Registers::default(),
            last_endings: Registers::default(),
            actions: ActionUses::default(),
            has_resume_times: false,
            ledger: Ledger::new(compiled, level, fights),
            trace: None,
            fights,
            begun: 0,
            reported_fights: 0,
            unreported_steps: 0,
            progress,
        };
        for team in Team::BOTH {
            let delay_reads_outcome =
                compiled.delays[team].iter().any(|delay| delay.loads().any(|load| load == Load::Outcome));
            let has_actions = compiled.attacks[team].iter().any(|attack| attack.program.action_count() > 0);
            if delay_reads_outcome || has_actions || team == Team::Attacker && !compiled.outcomes.is_empty() {
                player.keep_endings(team);
            }
        }
        player
    }

    /// Makes the fighter's runner keep a mask of the lanes that come to each ending.
    pub fn keep_endings(&mut self, team: Team) {
        let endings = self.compiled.attacks[team].as_ref().map_or(0, |attack| attack.program.endings.len());
        self.attacks[team].masks.resize(endings, Mask::NONE);
    }

    /// The lanes whose last attack gives `load` this `number`. The fighter's endings must be [kept](Self::keep_endings).
    pub fn lanes_with(&self, team: Team, load: Load, number: usize) -> Mask {
        let Some(Routine { program, .. }) = self.compiled.attacks[team] else { return Mask::NONE };
        let endings = program.endings.iter().zip(&self.attacks[team].masks);
        let with_number = endings.filter(|&(&ending, _)| program.number_for(load, ending) == number);
        with_number.fold(Mask::NONE, |all, (_, lanes)| all | *lanes)
    }

    pub fn play(&mut self) -> Result<()> {
        match self.compiled.fight.first {
            TieBreak::Always(team) => self.play_fights(self.fights, alone(team)),
            TieBreak::Together => self.play_fights(self.fights, &Team::BOTH),
            // All fights begin alike, so it only matters how many tosses each fighter wins.
            TieBreak::Random => {
                let won = self.coin_tosses_won();
                self.play_fights(won, alone(Team::Attacker))?;
                self.play_fights(self.fights - won, alone(Team::Defender))
            }
        }
    }

    pub fn finish(mut self) -> Result<FightTally> {
        (self.progress)(self.fights - self.reported_fights)?;
        let mut endings = std::mem::take(&mut self.attacks[Team::Attacker].endings);
        let attack = self.compiled.attacks[Team::Attacker].as_ref();
        endings.resize(attack.map_or(0, |attack| attack.program.endings.len()), 0);
        self.ledger.finish(endings, self.actions)
    }

    /// Tosses a coin for each fight, and returns how many the attacker wins.
    fn coin_tosses_won(&mut self) -> u64 {
        let roller = &mut self.attacks[Team::Attacker].machine.roller;
        let won_in_batch = |tossed: u64| {
            let lanes = Mask::first((self.fights - tossed).min(BATCH as u64) as usize);
            let won = dispatch!(self.level, simd => roller.chance(simd, EVEN_CHANCE, &lanes));
            columns::count(self.level, &(won & lanes))
        };
        (0..self.fights).step_by(BATCH).map(won_in_batch).sum()
    }

    /// Plays so many fights to their end, as many at a time as fit the cache. `on_tie` strike when both are due.
    fn play_fights(&mut self, mut fights: u64, on_tie: Strikers) -> Result<()> {
        let mut live_batches = LiveBatches::default();
        while fights > 0 {
            let size = fights.min(LiveBatches::most_fights(&self.compiled.layout));
            fights -= size;
            self.begun += size;
            live_batches.begin(self.level, &self.compiled.layout, size);
            for batch in &mut live_batches.batches {
                self.end_if_down_at_start(batch)?;
            }
            self.compact(&mut live_batches);
            match self.compiled.clocks {
                Some(clocks) => self.play_by_clocks(&mut live_batches, clocks, on_tie)?,
                None => self.play_by_schedule(&mut live_batches, on_tie)?,
            }
        }
        Ok(())
    }

    pub fn compact(&self, live_batches: &mut LiveBatches) {
        live_batches.compact(self.level, &self.compiled.layout, self.begun - self.ledger.fights);
    }

    /// Ends the fights in `lanes`, in which nobody is due any more. `out_of_strikes` has the lanes in which a fighter
    /// has no strikes left.
    pub fn end_undecided(
        &mut self,
        batch: &mut Batch,
        lanes: Mask,
        out_of_strikes: PerTeam<Mask>,
        moment: BatchMoment,
    ) -> Result<()> {
        let fight = self.compiled.fight;
        let strikers = Team::BOTH.into_iter().filter(|&team| self.compiled.strikes(team) > 0);
        let exhausted = strikers.fold(Mask::NONE, |any, team| any | out_of_strikes[team]);
        self.ledger.exhausted += columns::count(self.level, &(exhausted & lanes));

        let at_limit = lanes & !(out_of_strikes[Team::Attacker] & out_of_strikes[Team::Defender]);
        if at_limit.has_any() && fight.limit.is_infinite() {
            return Err(fight
                .place
                .error("the fight's time grows too large for a float")
                .help("shorten `every`"));
        }
        let limit = BatchMoment { time: TapeOperand::Constant(Value::Float(fight.limit)), ..moment };
        self.ledger.record(batch, &at_limit, FightOutcome::Undecided, limit)?;
        self.ledger.record(batch, &(lanes ^ at_limit), FightOutcome::Undecided, moment)
    }

    /// Notes that so many steps have been run on a batch, and calls `progress` once enough have.
    pub fn note_work(&mut self, steps: u64) -> Result<()> {
        self.unreported_steps += steps;
        if self.unreported_steps < STEPS_BETWEEN_PROGRESS_CALLS {
            return Ok(());
        }
        self.unreported_steps = 0;
        let ended = self.ledger.fights - self.reported_fights;
        self.reported_fights = self.ledger.fights;
        (self.progress)(ended)
    }
}
