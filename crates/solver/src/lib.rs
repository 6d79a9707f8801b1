//! Exact probabilities for a point's program, sharing nothing with the sampler but the program.
//!
//! The method is variable elimination. A walk passes over the steps with a `World`: the chance of being on this
//! path, and the distribution of the values that are still to be read. Independent values stay in separate
//! `Factor`s, a value is summed out after its last read, and a roll stays a span of values (a `Possible`) until
//! something needs them one by one.
//!
//! Take `let roll = d20`, `if roll < 10 { result miss }`, `damage = roll + 2` and `result hit`:
//!
//! | After | Chance of the path | `roll` | Also |
//! |---|---|---|---|
//! | the roll | 1 | 1 to 20 | one state, not twenty |
//! | the comparison | 1 | 1 to 9, 10, or 11 to 20 | three states, each with its truth |
//! | the jump, staying | 0.45 | forgotten | `miss` gains 0.45 |
//! | the jump, leaving | 0.55 | 10, or 11 to 20 | two states, of chances 1/11 and 10/11 |
//! | the sum | 0.55 | forgotten | `hit` gains 0.55, and `damage` 0.05 for each of 12 to 22 |
//!
//! A walk follows everything that can happen, if the budget allows. A long loop whose values depend on one another is
//! solved on a graph of its states instead. Either may drop the least likely states of a loop.
//!
//! | Module | Job |
//! |---|---|
//! | `attempts`, `allowance` | Which methods are tried, in what order, and for how long. |
//! | `walk` | The pass over a program. |
//! | `graph` | A long loop, as a sparse matrix over its states. |
//! | `distribution` | Factors, and the operators on them. |
//! | `pools` | Lists of like dice. |
//! | `chain` | A whole fight, as an absorbing Markov chain, or with choices as a Markov decision process. |
//! | `kill` | Attacks to kill, as the first-passage time of a random walk. |

mod allowance;
mod attempts;
mod budget;
mod chain;
pub(crate) mod distribution;
mod graph;
mod kill;
mod no_answer;
mod pools;
mod scalar;
mod walk;

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::Program;

use attempts::Attempts;
use distribution::possible::Possible;
use walk::failures::Failures;

pub use allowance::Allowance;
pub use chain::{
    Aim, BestPlay, Decision, Decisions, FightSolution, MapAxis, PolicyMap, Reading, Rival, Rule, ShortList,
    Threshold,
};
pub use kill::{Accuracy, Bracket, KillFigures, attacks_to_kill, mean_attacks_to_kill};
pub use no_answer::{NoAnswer, Unsolved};

/// A yield with more possible values than this has an exact mean, but no exact distribution.
const MOST_VALUES: usize = 200_000;

/// The exact distribution of a program's endings and yields, as far as it was solved.
#[derive(Default)]
pub struct Solution {
    /// A probability for each of the program's endings; above zero for any that can happen.
    pub endings: Option<Vec<f64>>,
    /// A marginal for each of the program's yields; empty if they were not solved.
    pub yields: Vec<Marginal>,
    /// Why something is missing, if it is.
    pub gap: Option<Unsolved>,
}

/// The marginal distribution of one yield.
#[derive(Clone)]
pub struct Marginal {
    /// NaN if the dropped tail of a loop could change it.
    pub mean: f64,
    /// Each possible value in order, with its probability; `None` if there are too many to list.
    pub values: Option<Vec<(Value, f64)>>,
    pub tail_sensitive: TailSensitive,
}

/// The statistics of a marginal's `values` that the dropped tail of a loop could change.
#[derive(Clone, Copy, Default)]
pub struct TailSensitive {
    pub sd: bool,
    pub least: bool,
    pub greatest: bool,
}

/// Solves the points of a run. What it solved before changes the time that a point takes, and never its answer.
#[derive(Default)]
pub struct Solver {
    failures: Failures,
}

/// [`Solver::solve`], for a program on its own.
pub fn solve(program: &Program<'_>) -> Result<Solution> {
    Solver::default().solve(program, Allowance::full(0))
}

impl Solver {
    /// Solves one point's program. An error is one that some trial can reach; giving up only leaves a `gap`.
    pub fn solve(&self, program: &Program<'_>, allowance: Allowance) -> Result<Solution> {
        let mut attempts = Attempts { failures: &self.failures, left: allowance.units_for(program) };
        let pooled = program.for_solver();
        let solution = attempts.solve(pooled)?;
        if solution.gap.is_none() || std::ptr::eq(pooled, program) {
            return Ok(solution);
        }
        // Some pools are easier item by item, such as one of `uniform`s.
        let plain = attempts.solve(program)?;
        let extent = |found: &Solution| (found.gap.is_none(), found.yields.len(), found.endings.is_some());
        Ok(if extent(&plain) > extent(&solution) { plain } else { solution })
    }
}

impl Marginal {
    fn add(&mut self, entries: &[(Possible, f64)], weight: f64) {
        for &(entry, probability) in entries {
            let probability = distribution::factor::above_zero(probability * weight);
            self.mean += entry.mean() * probability;
            match (&mut self.values, entry.size().filter(|&size| size <= MOST_VALUES as u64)) {
                (Some(values), Some(size)) => {
                    values.extend(entry.values().map(|value| (value, probability / size as f64)))
                }
                _ => self.values = None,
            }
            if self.values.as_ref().is_some_and(|values| values.len() > 2 * MOST_VALUES) {
                self.tidy();
            }
        }
    }

    /// Sorts and merges the values, and forgets them if they are too many.
    fn tidy(&mut self) {
        self.values =
            self.values.take().map(distribution::factor::sorted).filter(|values| values.len() <= MOST_VALUES);
    }
}
