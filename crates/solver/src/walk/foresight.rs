//! Proves early that a walk must give up, by following one value through a run of independent procs.
//!
//! It keeps the values without their chances, in a sorted list, which costs a small part of what the walk would.
//! It counts only what the walk must meet, so it never costs an exact answer.

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{Operand, Program, Step, StepId};
use hitcurve_rules::ops::{Binary, Fault, Roll};
use hitcurve_rules::range::{Forecast, Range};
use rustc_hash::FxHashMap;

use super::liveness::{Live, falls_through};
use crate::budget::{Budget, Solving};

/// The ends of a roll between two known ints.
pub(crate) fn span(program: &Program<'_>, id: StepId) -> Option<Range> {
    let Step::Roll(Roll::Between, arguments) = &program.nodes[id].step else { return None };
    let span = Range { low: arguments[0].known()?, high: arguments[1].known()? };
    span.low.order(span.high).is_lt().then_some(span)
}

/// Whether the step gives true or false, each with some chance, independently of all else.
pub(crate) fn is_coin(program: &Program<'_>, live: &Slice<StepId, Live>, id: StepId) -> bool {
    match program.nodes[id].step {
        Step::Roll(Roll::Chance, ref arguments) => {
            arguments[0].known().is_some_and(|chance| chance.float() > 0.0 && chance.float() < 1.0)
        }
        Step::Binary(
            op @ (Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast),
            Operand::Rolled(roll),
            Operand::Known(threshold),
        ) => {
            let mut between = program.nodes[roll.next()..id].iter();
            let is_only_read =
                between.all(|node| matches!(node.step, Step::Removed)) && !live[id.next()].contains(&roll);
            let is_open = |span| Forecast::binary(op, span, Range::only(threshold)).range == Range::EITHER;
            is_only_read && span(program, roll).is_some_and(is_open)
        }
        _ => false,
    }
}

/// Gives up if the walk is sure to, going on after the step `at` with `budget` and each of `values` for `value`.
///
/// It leaves `at` at the last step that it read.
pub(crate) fn look_ahead(
    program: &Program<'_>,
    live: &Slice<StepId, Live>,
    (value, values): (StepId, Vec<Value>),
    mut budget: Budget,
    at: &mut StepId,
) -> Solving {
    let mut lists: FxHashMap<StepId, Vec<Value>> = FxHashMap::default();
    lists.insert(value, distinct(values));
    // The labels ahead, and how many jumps lead to each from here.
    let mut arrivals: FxHashMap<StepId, usize> = FxHashMap::default();
    let mut is_reached = true;
    let start = at.next();
    for (id, node) in program.nodes.iter_enumerated().skip(start.into()) {
        *at = id;
        is_reached |= arrivals.remove(&id).is_some();
        // A fault is for the walk to find, and a way out suggests a loop whose tail can be dropped.
        if node.may_fail || matches!(node.step, Step::Fail(_) | Step::Finish { .. }) {
            break;
        }
        if !is_reached {
            continue;
        }
        let mut mapped = |from: StepId, apply: &dyn Fn(Value) -> Result<Value, Fault>| -> Solving {
            let Some(list) = lists.get(&from).filter(|_| live[id.next()].contains(&id)) else {
                return Ok(());
            };
            budget.spend(list.len())?;
            let results = list.iter().filter_map(|&value| apply(value).ok());
            lists.insert(id, distinct(results.collect()));
            Ok(())
        };
        match node.step {
            Step::Unary(op, a) => mapped(a, &|a| op.apply(a))?,
            Step::Binary(op, Operand::Rolled(a), Operand::Known(b)) => mapped(a, &|a| op.apply(a, b))?,
            Step::Binary(op, Operand::Known(a), Operand::Rolled(b)) => mapped(b, &|b| op.apply(a, b))?,
            Step::Jump { when, to, ref carry } => {
                let is_free = |coin: StepId| {
                    coin.next() == id
                        && is_coin(program, live, coin)
                        && !live[id.next()].contains(&coin)
                        && !live[to].contains(&coin)
                };
                let jumps = arrivals.entry(to).or_default();
                *jumps += 1;
                if *jumps > 2 || when.is_some_and(|(condition, _)| !is_free(condition)) {
                    break;
                }
                for &(merged, carried) in carry.iter().filter(|(merged, _)| live[to].contains(merged)) {
                    let Some(list) = carried.id().and_then(|carried| lists.get(&carried)) else { continue };
                    budget.spend(list.len())?;
                    let both = [lists.get(&merged).map_or(&[][..], Vec::as_slice), list].concat();
                    lists.insert(merged, distinct(both));
                }
            }
            Step::Merged => {
                Budget::hold_states(lists.get(&id).map_or(0, Vec::len), 1)?;
                // While an arm is still to come, it may read a list that is not live here.
                if arrivals.is_empty() {
                    lists.retain(|value, _| live[id].contains(value));
                }
            }
            Step::Binary(..)
            | Step::Roll(..)
            | Step::Load(_)
            | Step::Pool(..)
            | Step::OfPool(..)
            | Step::Label
            | Step::Lookup(_)
            | Step::Finish { .. }
            | Step::Fail(_)
            | Step::Removed => {}
        }
        is_reached = falls_through(&node.step);
        if arrivals.is_empty() && !live[id.next()].iter().any(|value| lists.contains_key(value)) {
            break;
        }
    }
    Ok(())
}

/// The values in order, each once. The sort is stable, since that merges sorted runs in one pass.
fn distinct(mut values: Vec<Value>) -> Vec<Value> {
    values.sort_by_key(|value| value.rank());
    values.dedup();
    values
}
