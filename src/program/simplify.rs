//! Removes steps that nothing reads, and moves comparisons onto the roll behind them.
//!
//! `d20 + 5 >= 15` becomes `d20 > 9`, and `u * 100 < 30` a comparison of `u`. The sampler then
//! skips the arithmetic, and the solver sees a roll that is only ever held against thresholds.

use smallvec::SmallVec;

use super::{Id, Node, Operand, Step};
use crate::rules::ops::{Binary, Unary};
use crate::value::Value;

const LONGEST_CHAIN: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Unread,
    /// Only held against thresholds, through at most so many monotone steps.
    Compared(u8),
    Read,
}

pub(super) fn simplify(nodes: &mut [Node<'_>]) {
    let mut uses = vec![Use::Unread; nodes.len()];
    let mut bypassed = Vec::new();
    for id in (0..nodes.len()).rev() {
        let node = &mut nodes[id];
        if let Step::Jump { carry, .. } = &mut node.step {
            carry.retain(|&(merged, _)| uses[merged] != Use::Unread);
        }
        let makes_value =
            matches!(node.step, Step::Unary(..) | Step::Binary(..) | Step::Roll(..) | Step::Merged);
        let use_of_operands = match uses[id] {
            Use::Unread if makes_value && !node.may_fail => {
                node.step = Step::Removed;
                continue;
            }
            _ if threshold_test(&node.step).is_some() => Use::Compared(0),
            Use::Compared(steps) if steps < LONGEST_CHAIN && monotone_operand(node).is_some() => {
                bypassed.push(id);
                Use::Compared(steps + 1)
            }
            _ => Use::Read,
        };
        node.step.reads(|operand| uses[operand] = uses[operand].max(use_of_operands));
    }
    bypassed.reverse();
    for id in bypassed.first().map_or(0..0, |&first| first..nodes.len()) {
        if let Some(direct) = bypass(nodes, &bypassed, &nodes[id].step) {
            nodes[id].step = direct;
        }
    }
    bypassed.into_iter().for_each(|id| nodes[id].step = Step::Removed);
}

fn threshold_test(step: &Step) -> Option<(Binary, Id, Value)> {
    match *step {
        Step::Binary(
            op @ (Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast),
            Operand::Rolled(id),
            Operand::Known(threshold),
        ) => Some((op, id, threshold)),
        _ => None,
    }
}

/// The one rolled operand of a step whose result never turns back as that operand grows.
fn monotone_operand(node: &Node<'_>) -> Option<Id> {
    use Binary::{Add, Divide, Max, Min, Multiply, Quotient, Subtract};
    match node.step {
        _ if node.may_fail => None,
        Step::Unary(Unary::Not | Unary::Abs | Unary::Exp | Unary::Ln, _) => None,
        Step::Unary(_, id)
        | Step::Binary(
            Add | Subtract | Multiply | Divide | Quotient | Min | Max,
            Operand::Rolled(id),
            Operand::Known(_),
        )
        | Step::Binary(Subtract, Operand::Known(_), Operand::Rolled(id)) => Some(id),
        _ => None,
    }
}

/// The same test of the value at the start of the chain. Bisection finds the exact new threshold,
/// whatever the steps round.
fn bypass(nodes: &[Node<'_>], bypassed: &[Id], test: &Step) -> Option<Step> {
    let (op, mut root, threshold) = threshold_test(test)?;
    let mut chain: SmallVec<[&Step; LONGEST_CHAIN as usize]> = SmallVec::new();
    while bypassed.binary_search(&root).is_ok() {
        chain.push(&nodes[root].step);
        root = monotone_operand(&nodes[root])?;
    }
    chain.first()?;
    let range = nodes[root].range;
    let holds_at = |rank: i64| {
        let end = chain.iter().rev().try_fold(range.low.with_rank(rank), |value, step| match **step {
            Step::Unary(op, _) => op.apply(value),
            Step::Binary(op, a, b) => op.apply(a.known().unwrap_or(value), b.known().unwrap_or(value)),
            _ => Ok(value),
        });
        end.is_ok_and(|end| op.holds(end.order(threshold)))
    };
    let (mut last_alike, mut most) = (range.low.rank(), range.high.rank());
    let holds_at_low_end = holds_at(last_alike);
    while last_alike < most {
        let middle = most.wrapping_sub((most.abs_diff(last_alike) / 2) as i64);
        if holds_at(middle) == holds_at_low_end { last_alike = middle } else { most = middle - 1 }
    }
    let op = if holds_at_low_end { Binary::AtMost } else { Binary::Greater };
    Some(Step::Binary(op, Operand::Rolled(root), Operand::Known(range.low.with_rank(last_alike))))
}
