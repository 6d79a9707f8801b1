//! `solve`: tries each value of a stat from the lowest up, so the curve need not be monotone.

use super::distribution::Keep;
use super::estimate::Doubt;
use super::measure::{Meter, evaluate_at, fixed_rules};
use super::remarks::Remarks;
use super::run::each_point;
use super::{Estimate, Observer, RunOptions};
use crate::error::{Error, Result};
use crate::index::filled;
use crate::scenario::{Column, Quantity, Scenario, Search};
use crate::value::Value;

pub(crate) struct Solved<'s> {
    /// The columns that the condition reads.
    pub columns: Vec<&'s Column>,
    /// One for each point.
    pub answers: Vec<Answer>,
    pub warnings: Vec<Error>,
    /// What to say if sample and exact answer disagree.
    pub alarm: Option<String>,
}

pub(crate) struct Answer {
    /// The least value that surely meets the condition, and the columns there.
    pub least: Option<(Value, Vec<Estimate>)>,
    /// The least value below that which is too close to call, or has no value.
    pub doubtful: Option<Value>,
}

pub(crate) fn solve<'s>(
    scenario: &'s Scenario,
    search: &Search,
    options: &RunOptions,
    progress: Observer<'_>,
) -> Result<Solved<'s>> {
    let read = search.until.expr.columns().into_iter();
    let columns: Vec<&Column> = read.map(|column| &scenario.questions.columns.all[column]).collect();
    if columns.iter().any(|column| matches!(column.quantity, Quantity::Rank | Quantity::Delta)) {
        return Err(search
            .until
            .place
            .error("`solve` takes each build alone, so it cannot read `rank` or `delta`"));
    }
    let answer = |meter: &Meter<'_>, index: usize| {
        let (mut doubtful, mut remarks) = (None, Remarks::default());
        for &value in &search.values {
            let (values, point, more) = meter.measure(index, Some((search.stat, value)))?;
            remarks = remarks.and(more);
            let met = evaluate_at(scenario, &search.until, Doubt::Usual, &values, &point);
            if met.is_surely_true() {
                let readings = columns.iter().map(|column| point.read(&scenario.rules, column)).collect();
                return Ok((Answer { least: Some((value, readings)), doubtful }, remarks));
            }
            doubtful = doubtful.or((!met.is_surely_false()).then_some(value));
        }
        Ok((Answer { least: None, doubtful }, remarks))
    };
    let keep = filled(Keep { most_rows: 1, detail: true }, scenario.rules.outputs.len());
    let (answers, remarks) = options.install(|| {
        let meter =
            Meter { scenario, rules: &fixed_rules(scenario), method: options.method, keep: &keep, progress };
        each_point(scenario.grid.len(), |index| answer(&meter, index))
    })?;
    let alarm = remarks.agreement.alarm().and_then(|_| remarks.agreement.sentence(scenario));
    Ok(Solved { columns, answers, warnings: remarks.warnings(scenario), alarm })
}
