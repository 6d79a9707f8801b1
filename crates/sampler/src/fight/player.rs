//! Plays one chunk's fights from their beginning to their end.

use fearless_simd::{Level, dispatch};
use hitcurve_base::error::Result;
use hitcurve_data::value::{Value, mix};
use hitcurve_program::fight::{FightOutcome, FighterId, First, Load, PerFighter};
use hitcurve_rules::OutcomeId;

use super::columns;
use super::compile::CompiledFight;
use super::ledger::Ledger;
use super::live_batches::{Batch, LiveBatches};
use super::routine::Runner;
use super::tally::FightTally;
use super::trace::Trace;
use super::turn::BatchMoment;
use crate::batch::BATCH;
use crate::lanes::{Registers, TapeOperand};
use crate::mask::Mask;

/// Steps run on a batch between two tellings of progress: a millisecond or two of most programs.
const STEPS_BETWEEN_TELLINGS: u64 = 1 << 15;
const EVEN_CHANCE: u64 = 1 << 63;

/// Who strikes in a turn.
pub(super) type Strikers = &'static [FighterId];

pub(super) struct Player<'a> {
    pub plan: &'a CompiledFight<'a>,
    pub level: Level,
    pub attacks: PerFighter<Runner>,
    /// For `down` and `every`, which leave the attacks' yields as they are.
    pub formulas: Runner,
    /// A batch's columns as they stood before the turn, where they are needed.
    pub before: Registers,
    /// The number of each lane's last outcome, for an `every` that reads it.
    pub outcomes: Registers,
    /// Whether the attacker's delay had a value in every lane of its last turn, and so need not be read again.
    pub has_resumed: bool,
    pub ledger: Ledger<'a>,
    /// Of the first lane.
    pub trace: Option<Trace>,
    fights: u64,
    begun: u64,
    told: u64,
    untold_steps: u64,
    progress: &'a dyn Fn(u64) -> Result<()>,
}

pub(super) fn alone(fighter_id: FighterId) -> Strikers {
    match fighter_id {
        FighterId::ATTACKER => &[FighterId::ATTACKER],
        FighterId::DEFENDER => &[FighterId::DEFENDER],
    }
}

impl<'a> Player<'a> {
    pub fn new(
        plan: &'a CompiledFight<'a>,
        level: Level,
        seed: u64,
        fights: u64,
        progress: &'a dyn Fn(u64) -> Result<()>,
    ) -> Self {
        let attacks = PerFighter::each(|fighter_id| {
            let mut runner = Runner::new(level);
            runner.machine.roller.seed(mix(seed, fighter_id.position() as u64));
            runner
        });
        let mut player = Self {
            plan,
            level,
            attacks,
            formulas: Runner::new(level),
            before: Registers::default(),
            outcomes: Registers::default(),
            has_resumed: false,
            ledger: Ledger::new(plan, level, fights),
            trace: None,
            fights,
            begun: 0,
            told: 0,
            untold_steps: 0,
            progress,
        };
        for fighter_id in FighterId::ALL {
            let delay_reads_outcome =
                plan.delays[fighter_id].iter().any(|delay| delay.loads().any(|load| load == Load::Outcome));
            if delay_reads_outcome || fighter_id == FighterId::ATTACKER && !plan.outcomes.is_empty() {
                player.keep_endings(fighter_id);
            }
        }
        player
    }

    /// From now on, the fighter's runner tells which lanes came to each ending.
    pub fn keep_endings(&mut self, fighter_id: FighterId) {
        let endings = self.plan.attacks[fighter_id].as_ref().map_or(0, |attack| attack.program.endings.len());
        self.attacks[fighter_id].masks.resize(endings, Mask::NONE);
    }

    /// The outcome of each ending that is [kept](Self::keep_endings), and the lanes that have just come to it.
    pub fn endings(&self, fighter_id: FighterId) -> impl Iterator<Item = (OutcomeId, &Mask)> {
        let programs = self.plan.attacks[fighter_id].iter().map(|attack| attack.program);
        let outcomes =
            programs.flat_map(|program| program.endings.iter().map(|&ending| program.outcome(ending)));
        outcomes.zip(&self.attacks[fighter_id].masks)
    }

    pub fn play(&mut self) -> Result<()> {
        match self.plan.fight.first {
            First::Always(team) => self.play_troops(self.fights, alone(team.fighter())),
            First::Together => self.play_troops(self.fights, &FighterId::ALL),
            // All fights begin alike, so it only matters how many tosses each fighter wins.
            First::Random => {
                let won = self.toss();
                self.play_troops(won, alone(FighterId::ATTACKER))?;
                self.play_troops(self.fights - won, alone(FighterId::DEFENDER))
            }
        }
    }

    pub fn finish(mut self) -> Result<FightTally> {
        (self.progress)(self.fights - self.told)?;
        let mut endings = std::mem::take(&mut self.attacks[FighterId::ATTACKER].endings);
        let attack = self.plan.attacks[FighterId::ATTACKER].as_ref();
        endings.resize(attack.map_or(0, |attack| attack.program.endings.len()), 0);
        self.ledger.finish(endings)
    }

    fn toss(&mut self) -> u64 {
        let roller = &mut self.attacks[FighterId::ATTACKER].machine.roller;
        let won_in_batch = |tossed: u64| {
            let lanes = Mask::first((self.fights - tossed).min(BATCH as u64) as usize);
            let won = dispatch!(self.level, simd => roller.chance(simd, EVEN_CHANCE, &lanes));
            columns::count(self.level, &(won & lanes))
        };
        (0..self.fights).step_by(BATCH).map(won_in_batch).sum()
    }

    fn play_troops(&mut self, mut fights: u64, on_tie: Strikers) -> Result<()> {
        let mut troop = LiveBatches::default();
        while fights > 0 {
            let size = fights.min(LiveBatches::most_fights(&self.plan.layout));
            fights -= size;
            self.begun += size;
            troop.begin(self.level, &self.plan.layout, size);
            for batch in &mut troop.batches {
                self.end_if_down_at_first(batch)?;
            }
            self.close_ranks(&mut troop);
            match self.plan.clocks {
                Some(clocks) => self.play_by_clocks(&mut troop, clocks, on_tie)?,
                None => self.play_by_schedule(&mut troop, on_tie)?,
            }
        }
        Ok(())
    }

    pub fn close_ranks(&self, troop: &mut LiveBatches) {
        troop.close_ranks(self.level, &self.plan.layout, self.begun - self.ledger.fights);
    }

    /// Ends the fights in `lanes`, in which nobody is due any more. `spent` is where a fighter has no strikes left.
    pub fn end_undecided(
        &mut self,
        batch: &mut Batch,
        lanes: Mask,
        spent: PerFighter<Mask>,
        moment: BatchMoment,
    ) -> Result<()> {
        let fight = self.plan.fight;
        let strikers = FighterId::ALL.into_iter().filter(|&fighter_id| self.plan.strikes(fighter_id) > 0);
        let exhausted = strikers.fold(Mask::NONE, |any, fighter_id| any | spent[fighter_id]);
        self.ledger.exhausted += columns::count(self.level, &(exhausted & lanes));

        let at_limit = lanes & !(spent[FighterId::ATTACKER] & spent[FighterId::DEFENDER]);
        if at_limit.has_any() && fight.limit.is_infinite() {
            return Err(fight
                .place
                .error("the fight's time grows too large for a float")
                .help("shorten `every`"));
        }
        let limit = BatchMoment { time: TapeOperand::Constant(Value::Float(fight.limit)), ..moment };
        self.ledger.enter(batch, &at_limit, FightOutcome::Undecided, limit)?;
        self.ledger.enter(batch, &(lanes ^ at_limit), FightOutcome::Undecided, moment)
    }

    /// Notes that so many steps have been run on a batch.
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.untold_steps += steps;
        if self.untold_steps < STEPS_BETWEEN_TELLINGS {
            return Ok(());
        }
        self.untold_steps = 0;
        let ended = self.ledger.fights - self.told;
        self.told = self.ledger.fights;
        (self.progress)(ended)
    }
}
