//! The mean, sum, least or greatest of several points' values, with its interval.

use super::Estimate;
use super::statistics::joint_factor;
use crate::number::cancelled;
use crate::rules::Fold;

/// Missing if any value is, since the rest would answer another question.
pub(super) fn of(fold: Fold, values: Vec<Estimate>) -> Estimate {
    if values.is_empty() || values.iter().any(|value| value.is_missing()) {
        return Estimate::MISSING;
    }
    let count = values.len() as f64;
    match fold {
        Fold::Sum => sum(values),
        Fold::Mean => sum(values).map(|total| total / count),
        Fold::Max => greatest(&values),
        Fold::Min => {
            let negated: Vec<Estimate> = values.iter().map(|value| value.map(|value| -value)).collect();
            greatest(&negated).map(|value| -value)
        }
    }
}

/// Independent errors add in squares. Points with equal inputs have one and the same sample, so equal estimates
/// add outright.
fn sum(mut values: Vec<Estimate>) -> Estimate {
    let largest = values.iter().fold(0.0, |largest, value| value.value.abs().max(largest));
    let total = cancelled(values.iter().map(|value| value.value).sum(), largest);
    values.retain(|value| value.is_sampled());
    values.sort_by_key(|value| [value.value, value.low, value.high].map(f64::to_bits));
    let reach = |end: fn(&Estimate) -> f64| {
        let of_alike = |alike: &[Estimate]| match end(&alike[0]) {
            end if end == alike[0].value => 0.0,
            end => (end - alike[0].value) * alike.len() as f64,
        };
        values.chunk_by(|a, b| a == b).map(of_alike).fold(0.0, libm::hypot)
    };
    Estimate::spanning(total, [total - reach(|value| value.low), total + reach(|value| value.high)])
}

/// Of many samples one is likely to come out high, so the low end allows for their number.
fn greatest(values: &[Estimate]) -> Estimate {
    let factor = joint_factor(values.iter().filter(|value| value.is_sampled()).count());
    let top = |part: &dyn Fn(&Estimate) -> f64| values.iter().map(part).fold(f64::NEG_INFINITY, f64::max);
    Estimate::spanning(
        top(&|value| value.value),
        [top(&|value| value.stretched(factor).low), top(&|value| value.high)],
    )
}
