//! Holds the sample against the exact answer.

use super::distribution::widest_gap;
use super::statistics::{FALSE_ALARM, chernoff, dkw};
use crate::number::{ALMOST_CERTAIN, counted, rounded, significant};
use crate::sampler::Tally;
use crate::solver::Solution;
use crate::value::Value;

/// Sampling to a precision looks at the tally fewer times than this; each look is a chance of an alarm.
pub(super) const MOST_LOOKS: f64 = 1000.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Agreement {
    pub checks: u64,
    /// The checks, each counted for every look that it had.
    chances: f64,
    /// The log of the least likely check's bound, and its point.
    least_likely: (f64, usize),
    /// In a share, or in a cumulative distribution.
    pub widest_gap: f64,
}

impl Agreement {
    pub(super) fn of(tally: &Tally, solution: &Solution, looks: f64, point: usize) -> Self {
        let (mut agreement, trials) = (Self::default(), tally.trials);
        let mut check = |log_bound: f64, widest_gap: f64| {
            agreement = agreement.and(Self {
                checks: 1,
                chances: looks,
                least_likely: (log_bound, point),
                widest_gap,
            });
        };
        let share = |count: u64, exact: f64| {
            (chernoff(count, trials, exact.min(ALMOST_CERTAIN)), (count as f64 / trials as f64 - exact).abs())
        };
        for (&count, &exact) in tally.endings.iter().zip(solution.endings.iter().flatten()) {
            let (log_bound, gap) = share(count, exact);
            check(log_bound, gap);
        }
        for (histogram, marginal) in tally.yields.iter().zip(&solution.yields) {
            let (log_bound, gap) = match marginal.values.as_deref() {
                Some([(Value::Bool(_), _), ..]) => share(histogram.count_of_true(), marginal.mean),
                Some(values) => {
                    let gap = widest_gap(histogram, trials, values);
                    (dkw(gap, trials), gap)
                }
                None => continue,
            };
            check(log_bound, gap);
        }
        agreement
    }

    pub(super) fn and(self, later: Self) -> Self {
        Self {
            checks: self.checks + later.checks,
            chances: self.chances + later.chances,
            least_likely: if later.least_likely.0 < self.least_likely.0 {
                later.least_likely
            } else {
                self.least_likely
            },
            widest_gap: self.widest_gap.max(later.widest_gap),
        }
    }

    /// The point at which they differ most, if that is beyond chance for a run of this many checks.
    pub fn alarm(&self) -> Option<usize> {
        (self.least_likely.0 + libm::log(self.chances.max(1.0)) < libm::log(FALSE_ALARM))
            .then_some(self.least_likely.1)
    }

    /// `describe` says where a point stands.
    pub fn sentence(&self, describe: impl Fn(usize) -> String) -> Option<String> {
        let (checks, gap) =
            (counted(self.checks, "check"), rounded(significant((self.widest_gap * 1e9).round() / 1e7, 2)));
        (self.checks > 0).then(|| match self.alarm() {
            None => format!("Sample and exact answer agree: {checks} within chance, the widest gap {gap} percentage points."),
            Some(point) => format!("Sample and exact answer DISAGREE beyond chance{}. This is a fault in hitcurve; please report it.", describe(point)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::specialise;
    use crate::rules::Rules;
    use crate::sampler::Sampler;
    use crate::source::Place;

    /// Samples the first rules, and holds that against the exact answer to the second.
    fn alarm(sampled: &str, solved: &str) -> bool {
        let [sampled, solved] = [sampled, solved].map(|body| {
            let text = format!("outcomes miss, hit\noutput x: int\n{body}\nresult miss");
            Rules::parse(&Place::whole("test", text)).unwrap()
        });
        let [sampled, solved] = [&sampled, &solved].map(|rules| specialise(rules, &[], &[], None).unwrap());
        let tally = Sampler::new(&sampled, 1, &|_| ()).unwrap().sample(1_000_000).unwrap();
        Agreement::of(&tally, &crate::solver::solve(&solved).unwrap(), 1.0, 0).alarm().is_some()
    }

    #[test]
    fn a_sampler_that_is_slightly_off_sets_off_the_alarm() {
        assert!(!alarm("if chance(0.5) { result hit }", "if chance(0.5) { result hit }"));
        assert!(alarm("if chance(0.504) { result hit }", "if chance(0.5) { result hit }"));
        assert!(alarm("if chance(2e-5) { result hit }", "if chance(1e-7) { result hit }"));
    }

    #[test]
    fn a_wrong_shape_with_the_right_mean_sets_off_the_alarm() {
        assert!(!alarm("x = d6 + d6", "x = 2d6"));
        assert!(alarm("x = d5 + d7", "x = 2d6"));
    }
}
