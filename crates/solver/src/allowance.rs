//! How long the solver may take over a point. The unit is about a nanosecond, but work is counted and never timed.

use hitcurve_program::Program;

use crate::budget::NANOSECONDS_A_UNIT;

/// What a fight may take where no sample waits for it.
const OF_FIGHT_ALONE: f64 = 2e9;
/// What the points of a run share, on top of their samples' work. On two cores that is under a second.
const OF_RUN: f64 = 1.5e9;
/// One point has one core, so it gets no more than this.
const MOST_OF_POINT: f64 = 1e9;
/// The sampler's work on a trial, and on each step of its program. Both err low.
const SAMPLED_TRIAL: f64 = 1.0;
const SAMPLED_STEP: f64 = 0.04;
/// The work of making a point and writing it out, and of each step of its program, whatever the number of trials.
const POINT: f64 = 15_000.0;
const POINT_STEP: f64 = 400.0;

/// How long the solver may take over a point.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// The solver may always take as long as sampling so many trials would.
    trials: u64,
    /// The points that share the run's allowance; `None` if no sample waits for the solver.
    points: Option<usize>,
}

impl Allowance {
    /// All that the solver's own limits allow. A fight may also take as long as a sample of so many `trials`.
    pub fn full(trials: u64) -> Self {
        Self { trials, points: None }
    }

    /// Little enough that a run of so many `points` takes at most twice as long as its sample, and a second.
    pub fn beside_sample(trials: u64, points: usize) -> Self {
        Self { trials, points: Some(points) }
    }

    /// The point's share of what a run may spend, whatever its trials.
    pub(crate) fn share_of_run(self) -> f64 {
        self.points.map_or(OF_FIGHT_ALONE, |points| (OF_RUN / points as f64).min(MOST_OF_POINT))
    }

    /// The work of sampling a program of so many `steps` in every trial.
    pub(crate) fn of_sample(self, steps: u64) -> f64 {
        // Few trials take every turn of a long loop.
        self.trials as f64 * (SAMPLED_TRIAL + SAMPLED_STEP * steps.min(1000) as f64)
    }

    /// The units of a budget that all the attempts at a `program` may take together.
    pub(crate) fn units_for(self, program: &Program<'_>) -> u64 {
        if self.points.is_none() {
            return u64::MAX;
        }
        let of_point = POINT + POINT_STEP * program.nodes.len() as f64;
        (self.share_of_run() + self.of_sample(program.most_work()) + of_point) as u64 / NANOSECONDS_A_UNIT
    }
}
