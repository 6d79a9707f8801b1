//! The best sets that a search has seen, and a count of the rest.

use std::cmp::Reverse;

use hitcurve_base::error::Result;
use hitcurve_base::number::{counted, grouped};

use super::evaluation::{Admission, EvaluatedSet, Merit, SetEvaluation, keep_best};
use super::evaluator::SetEvaluator;
use super::evolve::Rated;
use super::{SearchPlan, SearchSummary};
use crate::analysis::compare::barring::Barring;
use crate::analysis::run::progress::tell;
use crate::analysis::{Observer, Progress, SearchProgress};
use crate::scenario::{Compare, Top};

/// The most sets that go on to be sampled more finely, unless `top` needs more.
const MOST_SURVIVORS: usize = 5_000;
/// The kept sets are cut back once they fill their room so many times over.
const SLACK: usize = 6;

/// The leaderboard of a search's first round.
pub(super) struct Board<'a> {
    pub account: SearchSummary,
    compare: &'a Compare,
    /// The ranked sets that may yet survive, in no order.
    kept: Vec<EvaluatedSet>,
    room: usize,
    best: Option<(Merit, usize, f64)>,
    pub baseline: Option<Rated>,
    barring: Barring,
    progress: Observer<'a>,
}

impl<'a> Board<'a> {
    pub fn new(compare: &'a Compare, plan: &SearchPlan<'_>, top: usize, progress: Observer<'a>) -> Self {
        Self {
            account: SearchSummary { sets: plan.sets, tries: plan.tries, ..SearchSummary::default() },
            compare,
            kept: Vec::new(),
            room: plan.tries.min(MOST_SURVIVORS).max(3 * top),
            best: None,
            baseline: None,
            barring: Barring::new(compare),
            progress,
        }
    }

    /// Finds and rates the baseline: the first set that breaks no bound, if that comes within the plan's tries.
    pub fn find_baseline(
        &mut self,
        evaluator: &mut SetEvaluator<'_>,
        plan: &SearchPlan<'_>,
    ) -> Result<Option<usize>> {
        for set in (0..plan.tries).map(|number| plan.nth(number)) {
            if evaluator.values_of(set)?.is_some() {
                self.baseline = evaluator.evaluate(&[set])?.first().map(|one| (one.merit(), Reverse(set)));
                return Ok(Some(set));
            }
        }
        Ok(None)
    }

    /// Counts a block of evaluated sets, keeps the best, and reports progress.
    pub fn note(&mut self, all: Vec<EvaluatedSet>) -> Result<()> {
        self.account.looked_at += all.len();
        for evaluated in all {
            self.account.is_inexact |= evaluated.is_inexact;
            match &evaluated.evaluation {
                SetEvaluation::Ranked { value, .. } => self.rank(value.value, evaluated),
                SetEvaluation::WithoutValue => self.account.without_value += 1,
                SetEvaluation::Barred { failed, .. } => self.barring.note(failed),
                SetEvaluation::OutOfBounds => self.account.out_of_bounds += 1,
            }
        }
        self.account.barred = self.barring.barred;
        if self.kept.len() > SLACK * self.room {
            keep_best(&mut self.kept, self.room);
        }
        self.tell(false)
    }

    fn rank(&mut self, value: f64, evaluated: EvaluatedSet) {
        if evaluated.admission() != Some(Admission::Doubtful) {
            let merit = evaluated.merit();
            self.account.above_baseline +=
                usize::from(self.baseline.is_some_and(|(baseline, _)| merit > baseline));
            if self.best.is_none_or(|(best, ..)| merit > best) {
                self.best = Some((merit, evaluated.set, value));
            }
        }
        self.kept.push(evaluated);
    }

    pub fn tell(&self, is_over: bool) -> Result<()> {
        let so_far = SearchProgress {
            looked_at: self.account.looked_at as u64,
            planned: self.account.tries.max(self.account.looked_at) as u64,
            best: self.best.map(|(_, set, value)| (set, value.to_bits())),
            is_over,
        };
        tell(self.progress, Progress::Search(so_far))
    }

    /// Takes the kept sets, the best first. If there is none, the error says why.
    pub fn survivors(&mut self, top: &Top) -> Result<Vec<EvaluatedSet>> {
        keep_best(&mut self.kept, self.room);
        if !self.kept.is_empty() {
            return Ok(std::mem::take(&mut self.kept));
        }
        let SearchSummary { sets, looked_at, barred, without_value, .. } = self.account;
        let error = if without_value > 0 {
            let error = top.place.error(format!("`{}` has no value for any set", self.compare.by.name));
            error.help("with `--method exact`, a value that the solver cannot find is empty")
        } else if barred > 0 {
            self.barring.error(self.compare, "set")
        } else {
            top.place.error("every set takes a stat past its bounds")
        };
        if self.account.is_exhaustive() {
            return Err(error);
        }
        let extent =
            format!("the search looked at {} of {}", grouped(looked_at as u64), counted(sets, "set"));
        Err(error.note(format!("{extent}; `tries` sets how many")))
    }
}
