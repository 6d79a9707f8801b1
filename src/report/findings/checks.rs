//! How a run's checks went: its expectations, and the agreement of sample and exact answer.

use hitcurve_base::lists;
use hitcurve_base::number::{counted, rounded, significant};
use hitcurve_rules::AggregateOp;
use hitcurve_rules::tree::Expr;

use super::MOST_SENTENCES;
use crate::analysis::formula::expect::{Breach, ExpectationFailure, Judgement};
use crate::analysis::statistics::agreement::{Agreement, CheckedYield};
use crate::analysis::{Method, Results};
use crate::report::matchup::case_in_words;
use crate::report::words::{condition_in_words, interval, interval_of_change, joined, place_in_words};
use crate::scenario::{AxisId, Column, Expectation, Metric, Quantity, QuestionFormula, Scenario, share_name};

/// The verdict on one `[[expect]]`, in words.
pub(crate) struct ExpectationVerdict {
    pub holds: bool,
    /// The condition, as the scenario writes it.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    pub condition: String,
    /// The same, in words.
    claim: String,
    /// A line for each way in which it fails.
    pub failures: Vec<String>,
}

impl ExpectationVerdict {
    /// The words after "Holds:" or "Fails:".
    pub fn account(&self) -> String {
        let failures = self.failures.iter().map(|failure| format!(" It is {failure}."));
        format!("{}.{}", self.claim, failures.collect::<String>())
    }
}

pub(crate) fn expectations(results: &Results<'_>) -> Vec<ExpectationVerdict> {
    let report = |(expectation, judgement): (&Expectation, &Judgement)| {
        let Expectation { that, only_where, .. } = expectation;
        let scope = only_where.as_ref().map(|condition| format!(" where {}", condition.text));
        let in_words = |condition: &QuestionFormula| condition_in_words(results.scenario(), condition);
        let claim = joined([Some(that), only_where.as_ref()].into_iter().flatten().map(in_words), ", where ");
        let failures =
            judgement.failures.iter().map(|one| failure(results, one, judgement.tested, expectation));
        ExpectationVerdict {
            holds: judgement.holds(),
            condition: format!("{}{}", that.text, scope.unwrap_or_default()),
            claim,
            failures: failures.collect(),
        }
    };
    results.scenario().expectations().iter().zip(results.judgements()).map(report).collect()
}

fn failure(
    results: &Results<'_>,
    failure: &ExpectationFailure,
    tested: usize,
    expectation: &Expectation,
) -> String {
    let (what, advice) = match failure.breach {
        Breach::Broken => ("broken", ""),
        Breach::NoValue => ("empty or not a number", ""),
        Breach::TooClose if results.method() == Method::Exact => ("too close to call", ""),
        Breach::TooClose => ("too close to call", "; run more trials"),
    };
    let scenario = results.scenario();
    let columns = scenario.columns().named_in(&expectation.that);
    let readings: Vec<String> =
        columns.iter().map(|column| reading(results, failure.worst_point, column)).collect();
    let colon = if readings.is_empty() { "" } else { ": " };
    let readings = readings.join(", ");
    if expectation.along.is_empty() && !scenario.grid().axes.is_empty() {
        return format!("{what}{colon}{readings}{advice}");
    }
    let points = counted(tested, "point");
    let grid = scenario.grid();
    let axes: Vec<AxisId> = expectation.along.iter().copied().collect();
    let at = if axes.is_empty() {
        String::new()
    } else {
        format!(" {}", case_in_words(grid, &axes, failure.worst_point))
    };
    format!("{what} at {} of {points}; the worst{at}{colon}{readings}{advice}", failure.count)
}

fn reading(results: &Results<'_>, point: usize, column: &Column) -> String {
    let value = results.read(point, column);
    let is_change = column.about.is_change;
    let mut text = format!("{} is {}", column.in_words(), column.shown(value));
    if value.is_sampled() {
        text += &format!(
            " ({})",
            if is_change { interval_of_change } else { interval }(value, column.about.unit)
        );
    }
    text.extend(reached_by(results, point, column).map(|place| format!(" for {place}")));
    text
}

/// Where a `min` or a `max` of a column is reached.
fn reached_by(results: &Results<'_>, point: usize, column: &Column) -> Option<String> {
    let scenario = results.scenario();
    let Quantity::Metric(id) = column.quantity else { return None };
    let Metric { formula, aggregate, .. } = &scenario.metrics()[id];
    let aggregate = aggregate
        .as_ref()
        .filter(|aggregate| matches!(aggregate.fold, AggregateOp::Min | AggregateOp::Max))?;
    let Expr::Column(inner) = scenario.at(point).formula(formula).expr else { return None };
    let extreme = results.read(point, column).value;
    let mut points = scenario.grid().through(point, &aggregate.over);
    let found = points.find(|&other| results.read(other, &scenario.columns()[inner]).value == extreme)?;
    Some(place_in_words(scenario.grid(), &aggregate.over, found))
}

/// What was sampled but had no exact answer.
pub(crate) fn unchecked(agreement: &Agreement, scenario: &Scenario) -> Vec<String> {
    let shares = scenario.first_edition().shares().iter().map(share_name);
    let yields: Vec<String> = scenario.outputs().iter().cloned().chain(shares).collect();
    let in_words = |(subject, points): (CheckedYield, Option<usize>)| {
        let name = match subject {
            CheckedYield::Outcomes => "the outcomes".into(),
            CheckedYield::Kill => "the attacks to kill".into(),
            CheckedYield::Yield(position) => format!("`{}`", yields[position]),
        };
        match points {
            Some(points) => format!("{name} at {}", counted(points, "point")),
            None => name,
        }
    };
    agreement.unchecked().map(in_words).collect()
}

/// As [`unchecked`], in one phrase. Where whole points had no exact answer, it does not name each of their figures.
fn left_to_sample(agreement: &Agreement, scenario: &Scenario) -> String {
    let mut all = agreement.unchecked();
    match all.next() {
        Some((CheckedYield::Outcomes, points)) if all.all(|(_, its)| its == points) => {
            points.map_or("every figure".into(), |points| counted(points, "point"))
        }
        _ => lists::first_names(unchecked(agreement, scenario), MOST_SENTENCES),
    }
}

/// The sentence on whether sample and exact answer agree; `None` if there was nothing to check.
pub(crate) fn agreement(agreement: &Agreement, scenario: &Scenario) -> Option<String> {
    if let Some(point) = agreement.alarm() {
        let at = scenario.grid().at(point);
        return Some(format!(
            "Sample and exact answer DISAGREE beyond chance{at}. This is a fault in hitcurve; please report it."
        ));
    }
    let unchecked = lists::first_names(unchecked(agreement, scenario), MOST_SENTENCES);
    let gap = rounded(significant((agreement.widest_gap * 1e9).round() / 1e7, 2));
    let checks = counted(agreement.checks, "check");
    let points = if gap == "1" { "point" } else { "points" };
    let checks = format!("{checks} within chance, the widest gap {gap} percentage {points}");
    let sampled = left_to_sample(agreement, scenario);
    let in_time = format!("Only sampled, for want of time: {sampled} (`--method exact` tries for longer).");
    match (agreement.checks, unchecked.is_empty()) {
        (0, true) => None,
        (0, false) if agreement.lacked_time => Some(in_time),
        (_, false) if agreement.lacked_time => {
            Some(format!("{in_time} On the rest, sample and exact answer agree: {checks}."))
        }
        (0, false) => Some(format!("Nothing was checked: the solver has no distribution for {unchecked}.")),
        (_, true) => Some(format!("Sample and exact answer agree: {checks}.")),
        (_, false) => {
            Some(format!("Not checked: {unchecked}. On the rest, sample and exact answer agree: {checks}."))
        }
    }
}
