//! Exact probabilities for a point's program, sharing nothing with the sampler but the program.
//!
//! It walks the steps with a `World`: the chance of being on this path, and the distribution of the
//! values that are still to be read. Independent values stay in separate `Factor`s, equal states
//! merge, and a roll stays a span of values (a `Possible`) until something needs them one by one.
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

mod budget;
mod closed_form;
mod dice;
mod evaluation;
mod factor;
mod kill;
mod liveness;
mod possible;
mod shortcut;
mod spread;
mod world;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::program::{Operand, Program, Step, StepId};
use crate::value::Value;
use budget::{Budget, Solving, Stop};
use evaluation::Action;
use possible::Possible;
use world::World;

pub(crate) use budget::Unsolved;
pub(crate) use kill::{Aim, Attacks, Bracket, attacks_to_kill};

/// A yield with more possible values than this has an exact mean, but no exact distribution.
const MOST_VALUES: usize = 200_000;

#[derive(Default)]
pub(crate) struct Solution {
    /// A probability for each of the program's endings; above zero for any that can happen.
    pub endings: Option<Vec<f64>>,
    /// Empty unless they were solved.
    pub yields: Vec<Marginal>,
    /// Why something is missing, if it is.
    pub gap: Option<Unsolved>,
}

#[derive(Clone)]
pub(crate) struct Marginal {
    pub mean: f64,
    /// Each possible value in order, with its probability; `None` if there are too many to list.
    pub values: Option<Vec<(Value, f64)>>,
}

/// An error is one that some trial can reach. Giving up is no error.
pub(crate) fn solve(program: &Program<'_>) -> Result<Solution> {
    let mut gap = None;
    // If the outputs are too much, the outcomes alone may not be.
    let attempts: &[bool] = if program.yields.is_empty() { &[true] } else { &[true, false] };
    for &with_yields in attempts {
        let mut at = StepId::from(0);
        match walk(program, with_yields, &mut at) {
            Ok(solution) => return Ok(Solution { gap, ..solution }),
            Err(Stop::Fault(fault)) => return Err(program.fault(at, fault)),
            Err(Stop::GiveUp(why)) => gap = Some(Unsolved { why, place: program.nodes[at].place.clone() }),
        }
    }
    Ok(Solution { endings: None, yields: Vec::new(), gap })
}

/// `at` follows the steps, so that it tells where the walk stopped.
fn walk(program: &Program<'_>, with_yields: bool, at: &mut StepId) -> Solving<Solution> {
    let budget = &mut Budget::new();
    let live = liveness::live_before(program, with_yields, budget)?;
    let mut endings = vec![0.0; program.endings.len()];
    let wanted_yields = if with_yields { program.yields.len() } else { 0 };
    let mut yields = vec![Marginal { mean: 0.0, values: Some(Vec::new()) }; wanted_yields];
    let mut waiting: FxHashMap<StepId, Vec<World>> = FxHashMap::default();
    let mut current = Some(World::certain());
    for (id, node) in program.nodes.iter_enumerated() {
        *at = id;
        if let Some(arrivals) = waiting.remove(&id) {
            current = Some(World::join(arrivals, budget)?);
        }
        let Some(mut world) = current.take() else { continue };
        let after = &live[id.next()];
        let is_needed = node.may_fail || after.contains(&id);
        match &node.step {
            Step::Unary(op, a) if is_needed => {
                world.compute(id, Action::Unary(*op), &[Operand::Rolled(*a)], after, budget)?
            }
            Step::Binary(op, a, b) if is_needed => {
                world.compute(id, Action::Binary(*op), &[*a, *b], after, budget)?
            }
            Step::Roll(roll, arguments) if is_needed => {
                world.compute(id, Action::Roll(*roll), arguments, after, budget)?
            }
            Step::Jump { when, to, carry } => {
                let (leaving, staying) = match *when {
                    Some((condition, truth)) => world.split(condition, truth, budget)?,
                    None => (Some(world), None),
                };
                if let Some(leaving) = leaving {
                    waiting.entry(*to).or_default().push(leaving.carrying(carry, &live[*to], budget)?);
                }
                current = staying.map(|world| world.keeping(after, budget)).transpose()?;
                continue;
            }
            Step::Finish { ending, yields: operands } => {
                endings[usize::from(program.ending_position(*ending))] += world.weight;
                for (marginal, &operand) in yields.iter_mut().zip(operands) {
                    marginal.add(&world.distribution_of(operand, budget)?, world.weight);
                }
                continue;
            }
            Step::Fail(fault) => return Err(Stop::Fault(*fault)),
            Step::Unary(..)
            | Step::Binary(..)
            | Step::Roll(..)
            | Step::Label
            | Step::Merged
            | Step::Removed => {}
            Step::Lookup(_) => unreachable!("only the sampler's programs are tabulated"),
        }
        current = Some(world);
    }
    for marginal in &mut yields {
        marginal.tidy();
    }
    Ok(Solution { endings: Some(endings), yields, gap: None })
}

impl Marginal {
    fn add(&mut self, entries: &[(Possible, f64)], weight: f64) {
        for &(entry, probability) in entries {
            let probability = factor::above_zero(probability * weight);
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

    fn tidy(&mut self) {
        self.values = self.values.take().map(factor::sorted).filter(|values| values.len() <= MOST_VALUES);
    }
}
