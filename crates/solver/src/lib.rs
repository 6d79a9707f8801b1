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
//! A walk follows everything that can happen, if the budget allows. If a loop is too long for that, a second walk
//! drops its least likely states.
//!
//! | Module | Job |
//! |---|---|
//! | `walk` | The pass over a program. |
//! | `distribution` | Factors, and the operators on them. |
//! | `pools` | Lists of like dice, and the loops that roll them. |
//! | `chain` | A whole fight, as an absorbing Markov chain. |
//! | `kill` | Attacks to kill, as the first-passage time of a random walk. |

mod budget;
mod chain;
pub(crate) mod distribution;
mod kill;
mod no_answer;
mod pools;
mod scalar;
mod walk;

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::Program;

use budget::Stop;
use distribution::possible::Possible;
use walk::failures::Failures;
use walk::{WalkFailure, WalkOptions, Walked, walk};

pub use chain::{Allowance, FightSolution};
pub use kill::{Accuracy, Bracket, KillFigures, attacks_to_kill};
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
    Solver::default().solve(program)
}

impl Solver {
    /// Solves one point's program. An error is one that some trial can reach; giving up only leaves a `gap`.
    pub fn solve(&self, program: &Program<'_>) -> Result<Solution> {
        let pooled = program.for_solver();
        let solution = self.solve_form(pooled)?;
        if solution.gap.is_none() || std::ptr::eq(pooled, program) {
            return Ok(solution);
        }
        // Some pools are easier item by item, such as one of `uniform`s.
        let plain = self.solve_form(program)?;
        let extent = |found: &Solution| (found.gap.is_none(), found.yields.len(), found.endings.is_some());
        Ok(if extent(&plain) > extent(&solution) { plain } else { solution })
    }

    /// Solves a program in one form, with its pools whole or item by item. Past the budget it drops the tail, and
    /// then the yields.
    fn solve_form(&self, program: &Program<'_>) -> Result<Solution> {
        let failure = match self.whole(program, true)? {
            Ok(solution) => return Ok(solution),
            Err(failure) => failure,
        };
        // If the outputs are too much, the outcomes alone may not be.
        let outcomes = if program.yields.is_empty() { None } else { Some(self.whole(program, false)?) };
        if let Some(mut solution) = self.without_tail(program, true, failure)? {
            if let Some(Ok(whole)) = outcomes {
                solution.endings = whole.endings;
            }
            return Ok(solution);
        }
        let (solution, failure) = match outcomes {
            Some(Ok(solution)) => (solution, failure),
            Some(Err(again)) => match self.without_tail(program, false, again)? {
                Some(solution) => (solution, failure),
                None => (Solution::default(), again),
            },
            None => (Solution::default(), failure),
        };
        let Stop::GiveUp(why) = failure.stop else { unreachable!("a fault is an error") };
        Ok(Solution {
            gap: Some(Unsolved { why, place: program.nodes[failure.at].place.clone() }),
            ..solution
        })
    }

    /// Solves by a walk that drops no state.
    fn whole(&self, program: &Program<'_>, with_yields: bool) -> Result<Result<Solution, WalkFailure>> {
        let walked = self.walk(program, WalkOptions { with_yields, floor: None })?;
        Ok(walked.map(|walked| walked.into_solution(program)))
    }

    /// Runs one walk. The outer error is a fault in the rules, and the inner is why the walk gave up.
    fn walk(&self, program: &Program<'_>, options: WalkOptions) -> Result<Result<Walked, WalkFailure>> {
        match walk(program, options, &self.failures) {
            Err(WalkFailure { stop: Stop::Fault(fault), at, .. }) => Err(program.fault(at, fault)),
            walked => Ok(walked),
        }
    }

    /// Walks again after the failure `whole`, dropping unlikely states. `None` if that does not help.
    fn without_tail(
        &self,
        program: &Program<'_>,
        with_yields: bool,
        whole: WalkFailure,
    ) -> Result<Option<Solution>> {
        if !whole.has_tail {
            return Ok(None);
        }
        let down_to =
            |floor| self.walk(program, WalkOptions { with_yields, floor: Some(floor) }).map(Result::ok);
        let floor = walk::tail::first_floor(if with_yields { &program.yields } else { &[] });
        let Some(first) = down_to(floor)? else { return Ok(None) };
        let deeper =
            first.tail.deeper_floor(floor, &first.endings, &first.yields).map(down_to).transpose()?;
        Ok(Some(deeper.flatten().unwrap_or(first).into_solution(program)))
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
