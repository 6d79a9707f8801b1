//! The command `solve`: tries each value of a stat from the lowest up, so the curve need not be monotone.

use super::agreement::Agreement;
use super::common::Common;
use super::distribution::Keep;
use super::formula::Doubt;
use super::measure::Meter;
use super::parallel::each_point;
use super::remarks::Remarks;
use super::{Estimate, Method, Observer};
use crate::error::{Error, Result};
use crate::index::filled;
use crate::scenario::{Column, Nudge, Quantity, Scenario, Tuning};
use crate::solver::Solver;
use crate::value::Value;

pub(crate) struct Tuned<'s> {
    /// The columns that the condition reads.
    pub columns: Vec<&'s Column>,
    /// One for each point.
    pub answers: Vec<Answer>,
    pub warnings: Vec<Error>,
    pub agreement: Agreement,
}

pub(crate) struct Answer {
    /// The least value that surely meets the condition, and the columns there.
    pub least: Option<(Value, Vec<Estimate>)>,
    /// The least value below that which is too close to call, or has no value.
    pub doubtful: Option<Value>,
}

pub(crate) fn tune<'s>(
    scenario: &'s Scenario,
    tuning: &Tuning,
    method: Method,
    progress: Observer<'_>,
) -> Result<Tuned<'s>> {
    let columns = scenario.columns().read_by(&tuning.until);
    if columns.iter().any(|column| matches!(column.quantity, Quantity::Rank | Quantity::Delta)) {
        let message = "`solve` takes each build alone, so it cannot read `rank` or `delta`";
        return Err(tuning.until.place.error(message));
    }
    let keep = filled(Keep { most_rows: 1, detail: true }, scenario.outputs().len());
    let solver = &Solver::default();
    let meter = Meter { scenario, common: &Common::of(scenario), method, solver, keep: &keep, progress };
    let (answers, remarks) =
        each_point(scenario.grid().len(), |index| answer(&meter, tuning, &columns, index))?;
    Ok(Tuned { columns, answers, warnings: remarks.warnings(scenario), agreement: remarks.agreement })
}

fn answer(
    meter: &Meter<'_>,
    tuning: &Tuning,
    columns: &[&Column],
    index: usize,
) -> Result<(Answer, Remarks)> {
    let mut answer = Answer { least: None, doubtful: None };
    let mut remarks = Remarks::default();
    for &value in &tuning.values {
        let measured = meter.measure(index, Some(Nudge { stat: tuning.stat, value }))?;
        let met = measured.evaluate(meter.scenario, &tuning.until, Doubt::Usual)?;
        remarks = remarks.and(measured.remarks);
        if met.is_surely_true() {
            let readings = columns.iter().map(|column| measured.point.read(meter.scenario.rules(), column));
            answer.least = Some((value, readings.collect()));
            break;
        }
        if !met.is_surely_false() {
            answer.doubtful.get_or_insert(value);
        }
    }
    Ok((answer, remarks))
}
