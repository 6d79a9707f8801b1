//! Foresees, from a fight's first turns, how long it is and whether the rest of the work will fit.

use hitcurve_program::fight::{Down, Fight, PerTeam};

use super::effort::{Abandoned, ChainResult, WorkMeter};
use super::layout::StateLayout;
use super::queue::{Moment, Queue};
use super::remainder::NEGLIGIBLE_MASS;
use super::transitions::TransitionMatrix;

/// Nothing is given up before one part in so many of the work allowed is spent, since first turns can mislead.
const PATIENCE: u64 = 16;

/// How far the fights that go on have come.
pub(super) struct ChainProgress {
    /// The chance that a fight goes on.
    left: f64,
    /// The attacks made in a fight that goes on.
    turns: f64,
    /// The attacks so far, on average over all fights.
    attacks: f64,
    /// The share used of the time or of the strikes.
    of_limits: f64,
    /// The share lost of the hit points.
    wear: f64,
}

impl ChainProgress {
    pub fn of(layout: &StateLayout<'_>, queues: &[Queue<'_>], left: f64, attacks: f64, time: f64) -> Self {
        let fight = layout.fight;
        let turns = queues.iter().filter_map(Queue::first).map(Moment::turns).sum::<u64>() as f64;
        let strikes = fight.kinds.iter().map(|fighter| fighter.strikes).sum::<u64>() as f64;
        let of_limits = (turns / strikes).max(time / fight.limit);
        Self { left, turns, attacks, of_limits, wear: queues.iter().map(Queue::wear).fold(0.0, f64::max) }
    }

    /// The attacks in a whole fight, on average.
    fn length(&self) -> f64 {
        let done = self.wear.max(self.of_limits);
        self.attacks + self.left * self.turns * (1.0 - done) / done.max(f64::MIN_POSITIVE)
    }

    /// An estimate of the share of the turns played so far. Wearing a fighter down takes about half, and waiting
    /// for the luckiest to fall takes the rest.
    fn share(&self) -> f64 {
        let fading = libm::log(self.left) / libm::log(NEGLIGIBLE_MASS);
        self.of_limits.max(self.wear.midpoint(fading)).max(fading)
    }
}

/// The work spent when some share of the turns was played.
#[derive(Clone, Copy)]
struct WorkCheckpoint {
    share: f64,
    on_rows: f64,
    on_turns: f64,
}

impl WorkCheckpoint {
    fn new(share: f64, matrices: &PerTeam<Option<TransitionMatrix<'_>>>, meter: &WorkMeter) -> Self {
        let on_rows: u64 = matrices.0.iter().flatten().map(|matrix| matrix.work).sum();
        Self { share, on_rows: on_rows as f64, on_turns: (meter.spent() - on_rows) as f64 }
    }
}

/// Extrapolates a fight's work from checkpoints along the way.
pub(super) struct Outlook<'a> {
    fight: &'a Fight<'a>,
    checkpoints: Vec<WorkCheckpoint>,
    next_look: u64,
}

impl<'a> Outlook<'a> {
    pub fn new(
        layout: &StateLayout<'a>,
        matrices: &PerTeam<Option<TransitionMatrix<'_>>>,
        meter: &WorkMeter,
    ) -> Self {
        Self {
            fight: layout.fight,
            checkpoints: vec![WorkCheckpoint::new(0.0, matrices, meter)],
            next_look: meter.spent() + 1,
        }
    }

    pub fn is_due(&self, meter: &WorkMeter) -> bool {
        meter.spent() >= self.next_look
    }

    /// Sets the work allowed from the fight's likely length, and gives up if the turns to come will pass it.
    pub fn forecast(
        &mut self,
        progress: &ChainProgress,
        matrices: &PerTeam<Option<TransitionMatrix<'_>>>,
        meter: &mut WorkMeter,
    ) -> ChainResult {
        self.next_look = meter.spent() + meter.spent() / 4;
        meter.expect_attacks(progress.length());
        let now = WorkCheckpoint::new(progress.share(), matrices, meter);
        self.checkpoints.push(now);
        // Nothing tells how near a formula is to felling a fighter, until it does so in most fights.
        let has_formula = self.fight.kinds.iter().any(|fighter| matches!(fighter.down, Down::When(_)));
        if meter.spent() < meter.allowed() / PATIENCE || has_formula && progress.left > 0.5 {
            return Ok(());
        }
        // States grow in number, so the later half of the turns is the better guide.
        let then = self
            .checkpoints
            .iter()
            .rfind(|checkpoint| checkpoint.share < now.share / 2.0)
            .unwrap_or(&self.checkpoints[0]);
        let times = (1.0 - now.share) / (now.share - then.share);
        let most_on_rows: f64 =
            matrices.0.iter().flatten().map(|matrix| matrix.most_work_left(self.fight)).sum();
        let on_rows = ((now.on_rows - then.on_rows) * times).min(most_on_rows);
        let foreseen = meter.spent() as f64 + on_rows + (now.on_turns - then.on_turns) * times;
        if foreseen > meter.allowed() as f64 { Err(Abandoned::TooMuch) } else { Ok(()) }
    }
}
