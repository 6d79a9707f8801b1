//! Liveness analysis: which values may still be read at each step. The solver forgets the rest, and so merges states.

use hitcurve_base::index::{List, Slice};
use hitcurve_program::{Operand, Program, Step, StepId};
use smallvec::SmallVec;

use crate::budget::{Budget, Solving};
use crate::pools::pairings;

/// A set of live values, in order.
pub(crate) type Live = SmallVec<[StepId; 6]>;

pub(crate) fn falls_through(step: &Step) -> bool {
    !matches!(step, Step::Finish { .. } | Step::Fail(_) | Step::Jump { when: None, .. })
}

/// Whether a step that makes a value must be taken: it may fail, or its value is read.
pub(crate) fn is_needed(program: &Program<'_>, live: &Slice<StepId, Live>, id: StepId) -> bool {
    program.nodes[id].may_fail || live[id.next()].contains(&id)
}

/// The values live before each step, and an empty set past the end. A label's set holds the values merged there.
pub(crate) fn live_before(
    program: &Program<'_>,
    with_yields: bool,
    budget: &mut Budget,
) -> Solving<List<StepId, Live>> {
    let mut sets: List<StepId, Live> = (0..=program.nodes.len()).map(|_| Live::new()).collect();
    let pairings = pairings(program);
    // Jumps only go forward, so one backward pass is enough.
    for (id, node) in program.nodes.iter_enumerated().rev() {
        let mut live =
            if falls_through(&node.step) { Live::from_slice(&sets[id.next()]) } else { Live::new() };
        match &node.step {
            Step::Jump { when, to, carry } => {
                when.iter().for_each(|&(condition, _)| add(&mut live, condition));
                sets[*to].iter().filter(|&value| value < to).for_each(|&value| add(&mut live, value));
                let carried = carry.iter().filter(|(merged, _)| sets[*to].contains(merged));
                carried.filter_map(|&(_, value)| Operand::id(value)).for_each(|value| add(&mut live, value));
            }
            Step::Finish { .. } if with_yields => node.step.reads(|read| add(&mut live, read)),
            Step::Binary(..) if pairings.contains_key(&id) && live.contains(&id) => {
                remove(&mut live, id);
                pairings[&id].pools.into_iter().for_each(|pool| add(&mut live, pool));
            }
            Step::Unary(..)
            | Step::Binary(..)
            | Step::Roll(..)
            | Step::Lookup(_)
            | Step::Pool(..)
            | Step::OfPool(..)
                if node.may_fail || live.contains(&id) =>
            {
                remove(&mut live, id);
                node.step.reads(|read| add(&mut live, read));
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
        // Sets are searched in order, so a step costs the square of its set's size.
        budget.spend(live.len() + live.len().pow(2) / 32)?;
        sets[id] = live;
    }
    Ok(sets)
}

/// Inserts a value, keeping the set in order.
fn add(live: &mut Live, value: StepId) {
    if let Err(position) = live.binary_search(&value) {
        live.insert(position, value);
    }
}

fn remove(live: &mut Live, value: StepId) {
    if let Ok(position) = live.binary_search(&value) {
        live.remove(position);
    }
}
