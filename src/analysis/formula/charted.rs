//! Finds the points that each `[[chart]]`'s `where` lets through.

use hitcurve_base::error::Result;

use super::{StepConfidence, evaluate};
use crate::analysis::Estimate;
use crate::analysis::point::measure::at_point;
use crate::scenario::{Column, QuestionFormula, Scenario};

/// Whether a chart draws each point; `None` if it has no `where`.
pub(crate) type Charted = Option<Vec<bool>>;

/// The points that each of the scenario's charts draws. `read` gives the best value of a column at a point.
pub(crate) fn find(scenario: &Scenario, read: &dyn Fn(usize, &Column) -> Estimate) -> Result<Vec<Charted>> {
    let passes = |condition: &QuestionFormula, point: usize| {
        let column = |column| read(point, &scenario.columns()[column]);
        let holds = evaluate(
            scenario.at(point).formula(condition),
            StepConfidence::Usual,
            &scenario.values_at(point, None)?,
            &column,
        );
        // A chart has no way to half draw a point, so a sample decides as it fell.
        Ok(holds.map_err(|error| at_point(scenario, point, None, error))?.value == 1.0)
    };
    let points = |condition: &QuestionFormula| {
        let passed: Vec<bool> =
            (0..scenario.grid().len()).map(|point| passes(condition, point)).collect::<Result<_>>()?;
        if passed.contains(&true) {
            Ok(passed)
        } else {
            Err(condition.place.error("this `where` matches no point, so its chart would be empty"))
        }
    };
    scenario.charts().iter().map(|chart| chart.only_where.as_ref().map(points).transpose()).collect()
}
