//! Holds the sample against the exact answer: goodness-of-fit tests, with a Bonferroni correction over the whole run.

use std::collections::BTreeMap;

use hitcurve_base::number::ALMOST_CERTAIN;
use hitcurve_data::value::Value;
use hitcurve_sampler::Tally;
use hitcurve_solver::Solution;

use super::{FALSE_ALARM, chernoff, dkw};
use crate::analysis::point::distribution::widest_gap;

/// The checks of sample against exact answer at some points, to be merged with those of the rest.
#[derive(Clone, Default)]
pub(crate) struct Agreement {
    pub checks: u64,
    /// The checks, each counted for every look that it had.
    chances: f64,
    /// The log of the least likely check's bound, and its point.
    least_likely: (f64, usize),
    /// The widest gap between sample and exact answer, in a share or in a cumulative distribution.
    pub widest_gap: f64,
    points: usize,
    /// For each yield, the number of points at which it had no exact answer to be held against.
    unchecked: BTreeMap<CheckedYield, usize>,
    /// Whether the solver was stopped at some point, to keep the run short.
    pub lacked_time: bool,
}

/// What a check is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CheckedYield {
    Outcomes,
    /// An output, or past those a `share(…)`.
    Yield(usize),
    /// Attacks to kill on rules with state, which have a sample of their own.
    Kill,
}

impl Agreement {
    /// Checks one point's endings and yields. `looks` bounds how often the tally was looked at.
    pub(crate) fn of(tally: &Tally, solution: &Solution, looks: f64, point: usize) -> Self {
        let mut agreement = Self { points: 1, ..Self::default() };
        let mut unchecked = BTreeMap::new();
        let trials = tally.trials;
        let mut check = |(log_bound, gap): (f64, f64)| {
            agreement.add_check(log_bound, looks, point);
            agreement.widest_gap = agreement.widest_gap.max(gap);
        };
        let share = |count: u64, exact: f64| {
            (chernoff(count, trials, exact.min(ALMOST_CERTAIN)), (count as f64 / trials as f64 - exact).abs())
        };
        match &solution.endings {
            // Where every trial ends alike, a check of that could not fail.
            _ if tally.endings.len() == 1 => {}
            Some(exact) => {
                tally.endings.iter().zip(exact).for_each(|(&count, &exact)| check(share(count, exact)))
            }
            None => _ = unchecked.insert(CheckedYield::Outcomes, 1),
        }
        for (index, histogram) in tally.yields.iter().enumerate() {
            let exact = solution.yields.get(index);
            match exact.and_then(|exact| Some((exact.values.as_deref()?, exact.mean))) {
                Some(([(Value::Bool(_), _), ..], mean)) => check(share(histogram.count_of_true(), mean)),
                Some((values, _)) => {
                    let gap = widest_gap(histogram, trials, values);
                    check((dkw(gap, trials), gap));
                }
                None => _ = unchecked.insert(CheckedYield::Yield(index), 1),
            }
        }
        Self { unchecked, ..agreement }
    }

    /// Takes in one more check at its point. See [`chernoff`] for the `log_bound`.
    pub(crate) fn add_check(&mut self, log_bound: f64, looks: f64, point: usize) {
        self.checks += 1;
        self.chances += looks;
        self.least_likely = (self.least_likely.0.min(log_bound), point);
    }

    /// Stops listing `subject` as unchecked: it has been checked in another way, or is nothing that a user asked for.
    pub(crate) fn excuse(&mut self, subject: CheckedYield) {
        self.unchecked.remove(&subject);
    }

    /// Marks these checks as those of attacks to kill, to be added to their point's without counting it twice.
    pub(crate) fn of_kill(mut self) -> Self {
        if !self.unchecked.is_empty() {
            self.unchecked = BTreeMap::from([(CheckedYield::Kill, 1)]);
        }
        Self { points: 0, ..self }
    }

    /// Merges in the checks of `later` points.
    pub(crate) fn and(mut self, later: Self) -> Self {
        self.checks += later.checks;
        self.chances += later.chances;
        if later.least_likely.0 < self.least_likely.0 {
            self.least_likely = later.least_likely;
        }
        self.widest_gap = self.widest_gap.max(later.widest_gap);
        self.points += later.points;
        self.lacked_time |= later.lacked_time;
        for (subject, points) in later.unchecked {
            *self.unchecked.entry(subject).or_default() += points;
        }
        self
    }

    /// The point at which sample and exact answer differ most, if that is beyond chance for a run of this many checks.
    pub fn alarm(&self) -> Option<usize> {
        (self.least_likely.0 + libm::log(self.chances.max(1.0)) < libm::log(FALSE_ALARM))
            .then_some(self.least_likely.1)
    }

    /// What was sampled but had no exact answer, and at how many points if not at all of them.
    pub fn unchecked(&self) -> impl Iterator<Item = (CheckedYield, Option<usize>)> {
        self.unchecked.iter().map(|(&subject, &points)| (subject, (points < self.points).then_some(points)))
    }
}

#[cfg(test)]
mod tests {
    use hitcurve_base::source::Place;
    use hitcurve_program::specialise;
    use hitcurve_rules::Rules;
    use hitcurve_sampler::Sampler;

    use super::*;

    /// Samples the first rules, and holds that against the exact answer to the second.
    fn alarm(sampled: &str, solved: &str) -> bool {
        let [sampled, solved] = [sampled, solved].map(|body| {
            let text = format!("outcomes miss, hit\noutput x: int\n{body}\nresult miss");
            Rules::parse(&Place::whole("test", text)).unwrap()
        });
        let [sampled, solved] =
            [&sampled, &solved].map(|rules| specialise(rules, &[], Default::default(), None).unwrap());
        let tally = Sampler::new(&sampled, 1, 0, &|_| Ok(())).unwrap().sample(1_000_000).unwrap();
        Agreement::of(&tally, &hitcurve_solver::solve(&solved).unwrap(), 1.0, 0).alarm().is_some()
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
