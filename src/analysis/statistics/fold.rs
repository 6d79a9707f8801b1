//! The mean, sum, least or greatest of several points' values, with its interval.

use hitcurve_base::number::zero_if_cancelled;
use hitcurve_rules::AggregateOp;

use super::joint_factor;
use crate::analysis::Estimate;

/// Aggregates `values`. The result is missing if any value is, since the rest would answer another question. `groups`
/// gives the sampled values, in groups that err independently.
pub(crate) fn of(
    fold: AggregateOp,
    values: &[Estimate],
    groups: impl FnOnce() -> Vec<Vec<Estimate>>,
) -> Estimate {
    if values.is_empty() || values.iter().any(|value| value.is_missing()) {
        return Estimate::MISSING;
    }
    let count = values.len() as f64;
    match fold {
        AggregateOp::Sum => sum(values, groups),
        AggregateOp::Mean => sum(values, groups).map(|total| total / count),
        AggregateOp::Max => greatest(values),
        AggregateOp::Min => {
            let negated: Vec<Estimate> = values.iter().map(|value| value.map(|value| -value)).collect();
            greatest(&negated).map(|value| -value)
        }
    }
}

/// The sum of `values`. Errors add outright within a group, and in quadrature between groups.
fn sum(values: &[Estimate], groups: impl FnOnce() -> Vec<Vec<Estimate>>) -> Estimate {
    let largest = values.iter().fold(0.0, |largest, value| value.value.abs().max(largest));
    let total = zero_if_cancelled(values.iter().map(|value| value.value).sum(), largest);
    let groups = if values.iter().any(|value| value.is_sampled()) { groups() } else { Vec::new() };
    let reach = |end: fn(&Estimate) -> f64| {
        let gap = |value: &Estimate| if end(value) == value.value { 0.0 } else { end(value) - value.value };
        groups.iter().map(|group| group.iter().map(gap).sum()).fold(0.0, libm::hypot)
    };
    Estimate::spanning(total, [total - reach(|value| value.low), total + reach(|value| value.high)])
}

/// The greatest of `values`. Of many samples one is likely to come out high, so the low end allows for their number.
fn greatest(values: &[Estimate]) -> Estimate {
    let factor = joint_factor(values.iter().filter(|value| value.is_sampled()).count());
    let top = |part: &dyn Fn(&Estimate) -> f64| values.iter().map(part).fold(f64::NEG_INFINITY, f64::max);
    Estimate::spanning(
        top(&|value| value.value),
        [top(&|value| value.stretched(factor).low), top(&|value| value.high)],
    )
}
