//! How many trials a point takes: a fixed number, or by sequential sampling until the intervals meet a precision.

use crate::analysis::Estimate;
use crate::analysis::statistics::{Z, wilson};
use crate::scenario::Effort;

/// The trials before the first look at a sample that may not need them all.
pub(crate) const FIRST_LOOK: u64 = 1024;
/// Sampling to a precision looks at the tally fewer times than this.
const MOST_LOOKS: f64 = 1000.0;

/// The most trials that a point may take. For a precision, it is what a share of 50% needs.
pub(crate) fn most_trials(effort: Effort) -> u64 {
    match effort {
        Effort::Trials(trials) => trials,
        Effort::Precision(reach) => ((Z / reach / 2.0).powi(2).ceil() as u64).max(FIRST_LOOK),
    }
}

/// A bound on how often a point's tally is looked at. Each look is a chance of a false alarm.
pub(crate) fn looks(effort: Effort) -> f64 {
    if matches!(effort, Effort::Precision(_)) { MOST_LOOKS } else { 1.0 }
}

/// How many trials to run next, if any, with so many counted for each outcome so far.
/// `widest_mean` gives how far the intervals of the outputs reach.
pub(super) fn more_trials(effort: Effort, counts: &[u64], widest_mean: impl Fn() -> f64) -> Option<u64> {
    let trials: u64 = counts.iter().sum();
    let mut wanted = most_trials(effort);
    if let Effort::Precision(precision) = effort {
        // Near 0% and 100% nearly all of an interval lies on one side.
        let shares = counts.iter().map(|&count| wilson(count, trials));
        let widest = shares.map(Estimate::furthest).fold(widest_mean(), f64::max);
        if widest <= precision {
            return None;
        }
        // An early guess at the need is rough, so grow at most eightfold; and at least 3%, to bound the looks.
        let growth = (widest / precision).powi(2).clamp(1.03, 8.0);
        wanted = wanted.min(((trials as f64 * growth) as u64).next_multiple_of(FIRST_LOOK));
    }
    wanted.checked_sub(trials).filter(|&more| more > 0)
}
