//! Which values may still be read at each step. The solver forgets the rest, and so merges states.

use smallvec::SmallVec;

use super::budget::{Budget, Solving};
use super::pools::pairings;
use crate::index::{List, filled};
use crate::program::{Operand, Program, Step, StepId};

pub(super) type Live = SmallVec<[StepId; 6]>;

pub(super) fn falls_through(step: &Step) -> bool {
    !matches!(step, Step::Finish { .. } | Step::Fail(_) | Step::Jump { when: None, .. })
}

/// A set for each step, and an empty one past the end. A label's holds the values merged there.
pub(super) fn live_before(
    program: &Program<'_>,
    with_yields: bool,
    budget: &mut Budget,
) -> Solving<List<StepId, Live>> {
    let mut sets: List<StepId, Live> = filled(Live::new(), program.nodes.len() + 1);
    let pairings = pairings(program);
    for (id, node) in program.nodes.iter_enumerated().rev() {
        let mut live = if falls_through(&node.step) { sets[id.next()].clone() } else { Live::new() };
        match &node.step {
            Step::Jump { when, to, carry } => {
                live.extend(when.map(|(condition, _)| condition));
                live.extend(sets[*to].iter().copied().filter(|value| value < to));
                let carried = carry.iter().filter(|(merged, _)| sets[*to].contains(merged));
                live.extend(carried.filter_map(|&(_, value)| Operand::id(value)));
            }
            Step::Finish { .. } if with_yields => node.step.reads(|read| live.push(read)),
            Step::Binary(..) if pairings.contains_key(&id) && live.contains(&id) => {
                live.retain(|value| *value != id);
                live.extend(pairings[&id].pools);
            }
            Step::Unary(..)
            | Step::Binary(..)
            | Step::Roll(..)
            | Step::Lookup(_)
            | Step::Pool(..)
            | Step::OfPool(..)
                if node.may_fail || live.contains(&id) =>
            {
                live.retain(|value| *value != id);
                node.step.reads(|read| live.push(read));
            }
            Step::Unary(..)
            | Step::Binary(..)
            | Step::Roll(..)
            | Step::Load(_)
            | Step::Pool(..)
            | Step::OfPool(..)
            | Step::Label
            | Step::Lookup(_)
            | Step::Merged
            | Step::Finish { .. }
            | Step::Fail(_)
            | Step::Removed => {}
        }
        live.sort_unstable();
        live.dedup();
        // Sets are searched in order, so a step costs the square of its set's size.
        budget.spend(live.len() + live.len().pow(2) / 32)?;
        sets[id] = live;
    }
    Ok(sets)
}
