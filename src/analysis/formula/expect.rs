//! Tests each `[[expect]]` at every point that it applies to.

use hitcurve_base::error::Result;
use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_rules::{Formula, StatId};

use super::shortfall::shortfall;
use super::{StepConfidence, evaluate};
use crate::analysis::Estimate;
use crate::analysis::point::measure::at_point;
use crate::scenario::{Column, Expectation, Scenario};

/// Gives the best value of a column at a point.
type ReadColumn<'a> = &'a dyn Fn(usize, &Column) -> Estimate;

/// How one expectation fared.
#[derive(Default)]
pub(crate) struct Judgement {
    /// How many points `where` let through.
    pub tested: usize,
    /// At most one of each kind, the gravest first.
    pub failures: Vec<ExpectationFailure>,
}

impl Judgement {
    pub fn holds(&self) -> bool {
        self.failures.is_empty()
    }
}

/// How an expectation fails at a point, the gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Breach {
    Broken,
    NoValue,
    TooClose,
}

/// The points at which an expectation fails in one way.
pub(crate) struct ExpectationFailure {
    pub breach: Breach,
    pub count: usize,
    pub worst_point: usize,
    /// The [`shortfall`] at the worst point.
    worst_by: f64,
}

/// Tests the scenario's expectations, and gives a judgement of each.
pub(crate) fn test(scenario: &Scenario, read: ReadColumn<'_>) -> Result<Vec<Judgement>> {
    let expectations = scenario.expectations();
    if expectations.is_empty() {
        return Ok(Vec::new());
    }
    let mut judgements: Vec<Judgement> = expectations.iter().map(|_| Judgement::default()).collect();
    // An aggregate has one value at many points, and is judged at the first of them that `where` lets through.
    let mut judged = vec![vec![false; scenario.grid().len()]; expectations.len()];
    for point in 0..scenario.grid().len() {
        let tester = ConditionTester { scenario, read, point, values: &scenario.values_at(point, None)? };
        for ((expectation, judgement), judged) in expectations.iter().zip(&mut judgements).zip(&mut judged) {
            let is_judged = &mut judged[scenario.grid().projected(point, &expectation.along)];
            if !*is_judged {
                let tested = tester.test(expectation, judgement);
                *is_judged = tested.map_err(|error| at_point(scenario, point, None, error))?;
            }
        }
    }
    for (expectation, judgement) in expectations.iter().zip(&mut judgements) {
        if let (Some(unmatched), 0) = (&expectation.only_where, judgement.tested) {
            return Err(unmatched
                .place
                .error("this `where` matches no point, so its expectation tests nothing"));
        }
        judgement.failures.sort_by_key(|failure| failure.breach);
    }
    Ok(judgements)
}

/// Tests expectations at one point.
struct ConditionTester<'a> {
    scenario: &'a Scenario,
    read: ReadColumn<'a>,
    point: usize,
    values: &'a Slice<StatId, Value>,
}

impl ConditionTester<'_> {
    fn evaluate(&self, formula: &Formula) -> Result<Estimate> {
        let read = |column| (self.read)(self.point, &self.scenario.columns()[column]);
        evaluate(formula, StepConfidence::Usual, self.values, &read)
    }

    /// Adds this point to the `judgement` if the expectation applies here, and says whether it does.
    fn test(
        &self,
        Expectation { that, only_where, .. }: &Expectation,
        judgement: &mut Judgement,
    ) -> Result<bool> {
        let here = |formula| self.scenario.at(self.point).formula(formula);
        let (that, only_where) = (here(that), only_where.as_ref().map(here));
        let applies = only_where.map_or(Ok(Estimate::exact(1.0)), |condition| self.evaluate(condition))?;
        if applies.is_surely_false() {
            return Ok(false);
        }
        judgement.tested += 1;
        let breach = match self.evaluate(that)? {
            holds if holds.is_surely_true() => return Ok(true),
            holds if holds.is_missing() || applies.is_missing() => Breach::NoValue,
            holds if holds.is_surely_false() && applies.is_surely_true() => Breach::Broken,
            _ => Breach::TooClose,
        };
        let new = ExpectationFailure {
            breach,
            count: 1,
            worst_point: self.point,
            worst_by: shortfall(that, &|part| self.evaluate(part)),
        };
        match judgement.failures.iter_mut().find(|failure| failure.breach == breach) {
            Some(old) if new.worst_by > old.worst_by => {
                *old = ExpectationFailure { count: old.count + 1, ..new }
            }
            Some(old) => old.count += 1,
            None => judgement.failures.push(new),
        }
        Ok(true)
    }
}
