//! Dead-code elimination, and a rewrite that moves comparisons through monotone steps onto the roll behind them.
//!
//! `d20 + 5 >= 15` becomes `d20 > 9`, and `u * 100 < 30` a comparison of `u`. The sampler then
//! skips the arithmetic, and the solver sees a roll that is only ever held against thresholds.

use hitcurve_base::index::{List, Slice, filled};
use hitcurve_base::number::float_gap;
use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Unary, comparisons};
use smallvec::SmallVec;

use super::{Node, Operand, Step, StepId};

/// The most monotone steps that one comparison is moved through.
const LONGEST_CHAIN: u8 = 8;

/// How later steps use a value, from the least demanding use to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ValueUse {
    Unread,
    /// Only held against thresholds, through at most so many monotone steps.
    Compared(u8),
    Read,
}

pub(super) fn simplify(nodes: &mut Slice<StepId, Node<'_>>) {
    let bypassed = remove_unread(nodes);
    let Some(&first) = bypassed.first() else { return };
    for id in nodes.keys().skip(first.into()) {
        if let Some((direct, blur)) = bypass(nodes, &bypassed, &nodes[id].step) {
            nodes[id].blur = blur;
            nodes[id].step = direct;
        }
    }
    for id in bypassed {
        nodes[id].step = Step::Removed;
    }
}

/// Reassociates `(x + 1) + 11` to `x + 12`, for the sampler: each step is a pass over a batch.
pub(super) fn fold_offsets(nodes: &mut Slice<StepId, Node<'_>>) {
    for id in nodes.keys() {
        if let Some((inner, second)) = offset(&nodes[id])
            && let Some((root, first)) = offset(&nodes[inner])
            && let Some(both) = first.checked_add(second)
        {
            nodes[id].step =
                Step::Binary(Binary::Add, Operand::Rolled(root), Operand::Known(Value::Int(both)));
        }
    }
}

/// What the step adds a known int to, and that int.
fn offset(node: &Node<'_>) -> Option<(StepId, i64)> {
    let Step::Binary(op, Operand::Rolled(id), Operand::Known(Value::Int(amount))) = node.step else {
        return None;
    };
    match op {
        _ if node.may_fail => None,
        Binary::Add => Some((id, amount)),
        Binary::Subtract => Some((id, amount.checked_neg()?)),
        _ => None,
    }
}

/// Removes dead steps by one backward pass of liveness analysis. Returns, in order, the monotone steps that lead only
/// to comparisons with thresholds.
fn remove_unread(nodes: &mut Slice<StepId, Node<'_>>) -> Vec<StepId> {
    let mut uses: List<StepId, ValueUse> = filled(ValueUse::Unread, nodes.len());
    let mut bypassed = Vec::new();
    for id in nodes.keys().rev() {
        let node = &mut nodes[id];
        if let Step::Jump { carry, .. } = &mut node.step {
            carry.retain(|&(merged, _)| uses[merged] != ValueUse::Unread);
        }
        let makes_value = matches!(
            node.step,
            Step::Pool(..)
                | Step::OfPool(..)
                | Step::Load(_)
                | Step::Unary(..)
                | Step::Binary(..)
                | Step::Roll(..)
                | Step::Lookup(_)
                | Step::Merged
        );
        let use_of_operands = match uses[id] {
            ValueUse::Unread if makes_value && !node.may_fail => {
                node.step = Step::Removed;
                continue;
            }
            _ if threshold_test(&node.step).is_some() => ValueUse::Compared(0),
            ValueUse::Compared(steps) if steps < LONGEST_CHAIN && monotone_operand(node).is_some() => {
                bypassed.push(id);
                ValueUse::Compared(steps + 1)
            }
            _ => ValueUse::Read,
        };
        node.step.reads(|operand| uses[operand] = uses[operand].max(use_of_operands));
    }
    bypassed.reverse();
    bypassed
}

/// The parts of a step that compares a rolled value with a constant by `<`, `<=`, `>` or `>=`.
fn threshold_test(step: &Step) -> Option<(Binary, StepId, Value)> {
    let Step::Binary(op, Operand::Rolled(id), Operand::Known(threshold)) = *step else { return None };
    let is_ordering = matches!(op, Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast);
    is_ordering.then_some((op, id, threshold))
}

/// The one rolled operand of a step whose result never turns back as that operand grows.
fn monotone_operand(node: &Node<'_>) -> Option<StepId> {
    if node.may_fail {
        return None;
    }
    match node.step {
        Step::Unary(op, id) => is_monotone(op).then_some(id),
        Step::Binary(op, Operand::Rolled(id), Operand::Known(_)) => is_monotone_in_first(op).then_some(id),
        Step::Binary(Binary::Subtract, Operand::Known(_), Operand::Rolled(id)) => Some(id),
        Step::Binary(..)
        | Step::Roll(..)
        | Step::Lookup(_)
        | Step::Jump { .. }
        | Step::Load(_)
        | Step::Pool(..)
        | Step::OfPool(..)
        | Step::Label
        | Step::Merged
        | Step::Finish { .. }
        | Step::Fail(_)
        | Step::Removed => None,
    }
}

fn is_monotone(op: Unary) -> bool {
    use Unary::*;
    match op {
        Negate | ToFloat | Trunc | Floor | Ceil | Round | F32 | I32 | Sqrt => true,
        // `exp` and `ln` are not correctly rounded, so their last digit may turn back.
        Not | Abs | Exp | Ln => false,
    }
}

fn is_monotone_in_first(op: Binary) -> bool {
    use Binary::*;
    match op {
        Add | Subtract | Multiply | Divide | Quotient | Min | Max => true,
        Remainder | Power | UpperBound | comparisons!() => false,
    }
}

/// `test` as a comparison of the value at the start of its chain of `bypassed` steps, with its [`blur`]. Bisection
/// finds the exact new threshold, whatever the steps round.
fn bypass(nodes: &Slice<StepId, Node<'_>>, bypassed: &[StepId], test: &Step) -> Option<(Step, f64)> {
    let (op, mut root, threshold) = threshold_test(test)?;
    let mut chain: SmallVec<[&Step; LONGEST_CHAIN as usize]> = SmallVec::new();
    while bypassed.binary_search(&root).is_ok() {
        chain.push(&nodes[root].step);
        root = monotone_operand(&nodes[root])?;
    }
    if chain.is_empty() {
        return None;
    }
    let range = nodes[root].range;
    let holds_at = |rank: i64| {
        let end = chain.iter().rev().try_fold(range.low.with_rank(rank), |value, step| match **step {
            Step::Unary(op, _) => op.apply(value),
            Step::Binary(op, a, b) => op.apply(a.known().unwrap_or(value), b.known().unwrap_or(value)),
            Step::Roll(..)
            | Step::Lookup(_)
            | Step::Jump { .. }
            | Step::Load(_)
            | Step::Pool(..)
            | Step::OfPool(..)
            | Step::Label
            | Step::Merged
            | Step::Finish { .. }
            | Step::Fail(_)
            | Step::Removed => unreachable!("only operators are bypassed"),
        });
        end.is_ok_and(|end| op.holds(end.order(threshold)))
    };
    let mut last_alike = range.low.rank();
    let mut most = range.high.rank();
    let holds_at_low_end = holds_at(last_alike);
    while last_alike < most {
        let middle = most.wrapping_sub((most.abs_diff(last_alike) / 2) as i64);
        if holds_at(middle) == holds_at_low_end { last_alike = middle } else { most = middle - 1 }
    }
    let op = if holds_at_low_end { Binary::AtMost } else { Binary::Greater };
    let threshold = range.low.with_rank(last_alike);
    let direct = Step::Binary(op, Operand::Rolled(root), Operand::Known(threshold));
    Some((direct, blur(threshold, chain.into_iter().rev())))
}

/// How far `threshold` may lie from where it would if the `steps` were taken on reals.
///
/// `2 - u < 3` becomes `u > -0.9999999999999998`, since `2 - u` rounds to 3 until then. Each step adds the gap between
/// floats at its result, as seen from the start.
fn blur<'s>(threshold: Value, steps: impl Iterator<Item = &'s Step>) -> f64 {
    let Value::Float(start) = threshold else { return 0.0 };
    let mut value = threshold;
    let mut slope = 1.0;
    let mut blur = float_gap(start);
    for step in steps {
        let (result, derivative) = match *step {
            Step::Binary(op, a, b) => {
                let [a, b] = [a, b].map(|operand| operand.known().unwrap_or(value));
                let derivative = match op {
                    Binary::Multiply => b.float().abs(),
                    Binary::Divide => b.float().abs().recip(),
                    Binary::Add | Binary::Subtract | Binary::Min | Binary::Max => 1.0,
                    _ => break,
                };
                (op.apply(a, b), derivative)
            }
            Step::Unary(op @ Unary::Negate, _) => (op.apply(value), 1.0),
            Step::Unary(op @ Unary::Sqrt, _) => (op.apply(value), 0.5 / value.float().sqrt()),
            // Any other step rounds on purpose.
            _ => break,
        };
        slope *= derivative;
        let Some(result) = result.ok().filter(|_| slope.is_normal()) else { break };
        value = result;
        blur += float_gap(value.float()) / slope;
    }
    blur
}
