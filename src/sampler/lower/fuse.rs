//! Finds comparisons that need only the leading bits of a roll that nothing else reads.
//!
//! Each trial still draws bits of its own, and as many as it takes to settle the comparison exactly.

use crate::program::{Id, Node, Operand, Step};
use crate::rules::ops::{Binary, Roll};
use crate::sampler::rolls::digits_of;
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) enum Fused {
    /// A roll against a number, which holds with the probability `digits / 2^64`.
    Chance(u64),
    /// Whether a `uniform` roll of the first range is below one of the second.
    Contest([(f64, f64); 2]),
}

/// What replaces the step and the rolls that it reads, if anything can.
pub(super) fn fuse(step: &Step, nodes: &[Node<'_>], is_read_once: impl Fn(Id) -> bool) -> Option<Fused> {
    let Step::Binary(op, Operand::Rolled(left), right) = *step else { return None };
    let roll = |id: Id| match &nodes[id].step {
        Step::Roll(roll, arguments) if op.is_comparison() && is_read_once(id) => match arguments[..] {
            [Operand::Known(low), Operand::Known(high)] => Some((*roll, low, high)),
            _ => None,
        },
        _ => None,
    };
    let [if_less, _, if_greater] = truths(op);
    match (roll(left)?, right) {
        ((Roll::Between, low, high), Operand::Known(threshold)) => {
            among_ints(op, low, high, threshold).map(Fused::Chance)
        }
        _ if if_less == if_greater => None,
        ((Roll::Uniform, low, high), Operand::Known(threshold)) => {
            let stretch =
                if if_less { threshold.float() - low.float() } else { high.float() - threshold.float() };
            digits_of(stretch / (high.float() - low.float())).map(Fused::Chance)
        }
        ((Roll::Uniform, low, high), Operand::Rolled(right)) => {
            let (Roll::Uniform, its_low, its_high) = roll(right)? else { return None };
            let (a, b) = ((low.float(), high.float()), (its_low.float(), its_high.float()));
            (a.1.max(b.1) - a.0.min(b.0)).is_finite().then_some(Fused::Contest(if if_less {
                [a, b]
            } else {
                [b, a]
            }))
        }
        _ => None,
    }
}

/// Whether the comparison holds of a value below, at and above the other.
fn truths(op: Binary) -> [bool; 3] {
    [-1, 0, 1].map(|order: i8| op.holds(order.cmp(&0)))
}

fn among_ints(op: Binary, low: Value, high: Value, threshold: Value) -> Option<u64> {
    let (low, high, threshold) = (low.int(), high.int(), threshold.int());
    (low..=high).contains(&threshold).then_some(())?;
    let sizes = [threshold.abs_diff(low), 1, high.abs_diff(threshold)].map(u128::from);
    let favourable: u128 = sizes.iter().zip(truths(op)).map(|(size, holds)| size * u128::from(holds)).sum();
    u64::try_from(favourable.checked_mul(1 << 64)? / sizes.iter().sum::<u128>()).ok()
}
