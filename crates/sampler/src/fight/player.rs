//! Plays one chunk's fights from their beginning to their end.

use fearless_simd::{Level, dispatch};
use hitcurve_base::error::Result;
use hitcurve_base::index::{List, filled};
use hitcurve_data::value::mix;
use hitcurve_program::fight::{FighterId, Load, PerTeam, Records, Team, TieBreak};

use super::columns;
use super::compile::CompiledFight;
use super::initiative::Rounds;
use super::ledger::Ledger;
use super::live_batches::{Batch, LiveBatches};
use super::routine::Runner;
use super::tally::FightTally;
use super::trace::Tracer;
use super::volley::VolleyCopies;
use crate::batch::BATCH;
use crate::lanes::Registers;
use crate::mask::Mask;

/// Steps run on a batch between two calls of `progress`: a millisecond or two of most programs.
const STEPS_BETWEEN_PROGRESS_CALLS: u64 = 1 << 15;
/// One half, as 64 binary digits.
const EVEN_CHANCE: u64 = 1 << 63;

/// Some fighters, each with the lanes in which it is meant.
pub(super) type Chosen = Vec<(FighterId, Mask)>;

/// The working state of one chunk of fights.
pub(super) struct Player<'a> {
    pub compiled: &'a CompiledFight<'a>,
    pub level: Level,
    pub attacks: PerTeam<Runner>,
    /// Runs every other program, apart from the attacks so as not to overwrite their yields.
    pub formulas: Runner,
    /// The registers of the layout's `scratch`.
    pub scratch: Registers,
    /// The wave that is being fought.
    pub wave: usize,
    /// Its fighters, in the order that settles a tie.
    pub order: Vec<FighterId>,
    /// The fights that have beaten it, and wait for the next.
    pub resting: LiveBatches,
    pub resting_fights: u64,
    /// The lanes in which one of each side has gone down, since the fights were last decided.
    pub fallen: PerTeam<Mask>,
    /// Whether a duel's two attacks are being made together, so that nothing is judged after the first.
    pub is_deferred: bool,
    pub copies: VolleyCopies,
    /// Under the last of each run of like fighters: the first from which on nobody's hit points have changed in any fight.
    first_unhurt: List<FighterId, usize>,
    /// The memory of the last move's targets.
    pub targets: Chosen,
    /// Whether the attacker's delay had a value in every lane of its last turn, and so need not be run again.
    pub has_resume_times: bool,
    /// How many of the attackers' attacks have come to each of the fight's endings.
    pub endings: Vec<u64>,
    /// The sums over all fights so far.
    pub records: Records,
    pub ledger: Ledger<'a>,
    /// Records the fight in the first lane, if it is traced.
    pub tracer: Option<Tracer>,
    fights: u64,
    begun: u64,
    reported_fights: u64,
    unreported_steps: u64,
    progress: &'a dyn Fn(u64) -> Result<()>,
}

impl<'a> Player<'a> {
    pub fn new(
        compiled: &'a CompiledFight<'a>,
        level: Level,
        seed: u64,
        fights: u64,
        progress: &'a dyn Fn(u64) -> Result<()>,
    ) -> Self {
        let (fight, layout) = (compiled.fight, &compiled.layout);
        let runner = |stream: usize| {
            let mut runner = Runner::new(level);
            runner.machine.roller.seed(mix(seed, stream as u64));
            runner
        };
        let mut read = layout.fighters.iter().flat_map(|fighter| &fighter.last_attack);
        let reads_endings = read.any(|&(load, _)| load == Load::Outcome) || !fight.rules.actions.is_empty();
        let attacks = PerTeam::each(|team| Runner {
            keeps_masks: reads_endings || team == Team::Attacker && !layout.outcomes.is_empty(),
            ..runner(team.position())
        });
        let mut scratch = Registers::default();
        layout.scratch.reserve(&mut scratch);
        Self {
            compiled,
            level,
            attacks,
            formulas: runner(Team::BOTH.len()),
            scratch,
            wave: 0,
            order: Vec::new(),
            resting: LiveBatches::default(),
            resting_fights: 0,
            fallen: PerTeam([Mask::NONE; 2]),
            is_deferred: false,
            copies: VolleyCopies::default(),
            first_unhurt: filled(0, fight.fighters.len()),
            targets: Vec::new(),
            has_resume_times: false,
            endings: vec![0; fight.endings.len()],
            records: Records::default(),
            ledger: Ledger::new(compiled, level, fights),
            tracer: None,
            fights,
            begun: 0,
            reported_fights: 0,
            unreported_steps: 0,
            progress,
        }
    }

    pub fn play(&mut self) -> Result<()> {
        match self.compiled.fight.first {
            TieBreak::Always(team) => self.play_fights(self.fights, team),
            TieBreak::Together => self.play_fights(self.fights, Team::Attacker),
            // All fights begin alike, so it only matters how many tosses each side wins.
            TieBreak::Random => {
                let won = self.coin_tosses_won();
                self.play_fights(won, Team::Attacker)?;
                self.play_fights(self.fights - won, Team::Defender)
            }
        }
    }

    pub fn finish(self) -> Result<FightTally> {
        (self.progress)(self.fights - self.reported_fights)?;
        self.ledger.finish(self.endings, self.records)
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

    /// Plays so many fights to their end, as many at a time as fit the cache. The side that is `first` wins a tie.
    fn play_fights(&mut self, mut fights: u64, first: Team) -> Result<()> {
        let (fight, layout) = (self.compiled.fight, &self.compiled.layout.batch);
        let mut live_batches = LiveBatches::default();
        while fights > 0 {
            let size = fights.min(LiveBatches::most_fights(layout));
            fights -= size;
            self.begun += size;
            self.first_unhurt.raw.fill(0);
            live_batches.begin(self.level, layout, size);
            for wave in 0..fight.waves.len() {
                self.wave = wave;
                self.order = [first, first.other()]
                    .into_iter()
                    .flat_map(|team| fight.side(team, wave))
                    .copied()
                    .collect();
                self.play_wave(&mut live_batches)?;
                live_batches.batches.append(&mut self.resting.batches);
                self.resting_fights = 0;
            }
        }
        Ok(())
    }

    fn play_wave(&mut self, live_batches: &mut LiveBatches) -> Result<()> {
        for batch in &mut live_batches.batches {
            self.begin_wave(batch)?;
        }
        self.compact(live_batches);
        if self.compiled.fight.has_clocks() {
            self.play_by_clocks(live_batches)
        } else if let Some(rounds) = Rounds::of(self.compiled.fight) {
            self.play_in_rounds(live_batches, rounds)
        } else {
            self.play_by_schedule(live_batches)
        }
    }

    pub fn compact(&self, live_batches: &mut LiveBatches) {
        live_batches.compact(
            self.level,
            &self.compiled.layout.batch,
            self.begun - self.ledger.fights - self.resting_fights,
        );
    }

    /// The live lanes in which the fighter stands.
    #[inline]
    pub fn standing(&self, batch: &Batch, fighter: FighterId) -> Mask {
        match self.compiled.layout.fighters[fighter].standing {
            Some(column) => batch.columns.masks[column.offset as usize] & batch.live,
            None => batch.live,
        }
    }

    /// The lanes in which the fighter of a party stands, live or not.
    #[inline(always)]
    pub fn standing_in<'b>(&self, batch: &'b Batch, fighter: FighterId) -> &'b Mask {
        self.compiled.layout.fighters[fighter]
            .standing
            .map_or(&Mask::ALL, |column| &batch.columns.masks[column.offset as usize])
    }

    /// The live `lanes` in which any of the `team` stands.
    pub fn any_standing(&self, batch: &Batch, team: Team, lanes: &Mask) -> Mask {
        dispatch!(self.level, simd => {
            let asked = lanes.and(simd, &batch.live);
            let mut unseen = asked;
            // The last are mostly the last to fall.
            for &fighter in self.compiled.fight.side(team, self.wave).iter().rev() {
                unseen = unseen.without(simd, self.standing_in(batch, fighter));
                if unseen.is_empty(simd) {
                    break;
                }
            }
            asked.xor(simd, &unseen)
        })
    }

    /// Notes that the fighter's hit points may have changed.
    #[inline]
    pub fn note_hurt(&mut self, fighter: FighterId) {
        let first = &mut self.first_unhurt[self.compiled.last_alike[fighter]];
        *first = (*first).max(usize::from(fighter) + 1);
    }

    /// Whether the fighter, and all like it who follow it, still have their first hit points in every fight.
    #[inline]
    pub fn are_unhurt_from(&self, fighter: FighterId) -> bool {
        usize::from(fighter) >= self.first_unhurt[self.compiled.last_alike[fighter]]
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
