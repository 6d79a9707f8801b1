//! Instruction fusion: finds comparisons that need only the leading bits of a roll that nothing else reads.
//!
//! Each trial still draws bits of its own, and as many as it takes to settle the comparison exactly.

use std::cmp::Ordering;

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{Node, Operand, Step, StepId};
use hitcurve_rules::ops::{Binary, Roll};

use crate::rolls::digits_of;

/// A comparison and its rolls, as one instruction.
#[derive(Clone, Copy)]
pub(super) enum Fused {
    /// A roll against a number, which holds with the probability `digits / 2^64`.
    Chance(u64),
    /// Whether a `uniform` roll of the first range is below one of the second.
    Contest([(f64, f64); 2]),
}

/// What replaces the step and the rolls that it reads, if anything can.
pub(super) fn fuse(
    step: &Step,
    nodes: &Slice<StepId, Node<'_>>,
    is_read_once: impl Fn(StepId) -> bool,
) -> Option<Fused> {
    let Step::Binary(op, Operand::Rolled(left), right) = *step else { return None };
    if !op.is_comparison() {
        return None;
    }
    let roll = |id: StepId| {
        let Step::Roll(roll, arguments) = &nodes[id].step else { return None };
        let [Operand::Known(low), Operand::Known(high)] = arguments[..] else { return None };
        is_read_once(id).then_some((*roll, low, high))
    };
    let [if_less, _, if_greater] = truths(op);
    match (roll(left)?, right) {
        ((Roll::Between, low, high), Operand::Known(threshold)) => {
            chance_among_ints(op, low, high, threshold).map(Fused::Chance)
        }
        ((Roll::Uniform, ..), _) if if_less == if_greater => None,
        ((Roll::Uniform, low, high), Operand::Known(threshold)) => {
            let favourable =
                if if_less { threshold.float() - low.float() } else { high.float() - threshold.float() };
            digits_of(favourable / (high.float() - low.float())).map(Fused::Chance)
        }
        ((Roll::Uniform, low, high), Operand::Rolled(right)) => {
            let (Roll::Uniform, its_low, its_high) = roll(right)? else { return None };
            let a = (low.float(), high.float());
            let b = (its_low.float(), its_high.float());
            let extent = a.1.max(b.1) - a.0.min(b.0);
            let ranges = if if_less { [a, b] } else { [b, a] };
            extent.is_finite().then_some(Fused::Contest(ranges))
        }
        ((Roll::Chance | Roll::Between | Roll::Dice | Roll::Highest | Roll::Lowest, ..), _) => None,
    }
}

/// Whether the comparison holds of a value below, at and above the other.
fn truths(op: Binary) -> [bool; 3] {
    [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| op.holds(order))
}

/// The chance that a uniform int in `low..=high` compares so with `threshold`, as 64 binary digits. `None` if that is
/// certain, or the threshold is outside the range.
fn chance_among_ints(op: Binary, low: Value, high: Value, threshold: Value) -> Option<u64> {
    let low = low.int();
    let high = high.int();
    let threshold = threshold.int();
    if !(low..=high).contains(&threshold) {
        return None;
    }
    let sizes = [threshold.abs_diff(low), 1, high.abs_diff(threshold)].map(u128::from);
    let favourable: u128 = sizes.iter().zip(truths(op)).map(|(size, holds)| size * u128::from(holds)).sum();
    u64::try_from(favourable.checked_mul(1 << 64)? / sizes.iter().sum::<u128>()).ok()
}
