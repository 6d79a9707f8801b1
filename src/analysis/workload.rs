//! The size of a run, worked out before it starts.

use super::measure::at_point;
use super::most_trials;
use super::{Method, memory};
use crate::error::{Error, Kind, MOST_IN_FULL, Result};
use crate::limits::{POINTS, RESULT_BYTES, RESULT_CELLS, TRIALS};
use crate::number::counted;
use crate::scenario::Scenario;

/// The most work that a run can take.
pub(crate) struct Workload {
    pub points: u64,
    pub trials: u64,
}

impl Workload {
    /// Refuses a run that is past a limit, or whose formulas fail at some point, before any sampling.
    pub fn of(scenario: &Scenario, method: Method) -> Result<Self> {
        let grid = scenario.grid();
        let each = scenario.tuning().map_or(1 + scenario.weighed().len(), |tuning| tuning.values.len());
        let points = (grid.len() as u64).saturating_mul(each as u64);
        let trials_each = most_trials(scenario.effort());
        let trials = if method == Method::Exact { 0 } else { points.saturating_mul(trials_each) };
        let cells = points.saturating_mul((scenario.columns().len() + scenario.rules().endings.len()) as u64);
        let with_size = |error: Error| {
            let size = format!("{} of up to {}", counted(points, "point"), counted(trials_each, "trial"));
            error.note(format!("{} asks for {size}", scenario.file_name()))
        };
        POINTS.check(points).map_err(with_size)?;
        TRIALS.check(trials).map_err(with_size)?;
        RESULT_CELLS.check(cells).map_err(with_size)?;
        // `solve` keeps no point, and gives its own values to a stat that formulas may read.
        if scenario.tuning().is_none() {
            let advice = "list fewer `outputs`, or split the sweep";
            RESULT_BYTES.check(memory::bytes(scenario)).map_err(|error| with_size(error).help(advice))?;
            check_formulas(scenario)?;
        }
        Ok(Self { points, trials })
    }
}

/// It goes on past a bad cell or a missing key, so that one run names them all.
fn check_formulas(scenario: &Scenario) -> Result<()> {
    let points = if scenario.grid().has_formulas() { scenario.grid().len() } else { 0 };
    let mut bad_cells: Vec<Error> = Vec::new();
    for point in 0..points {
        let Err(error) = scenario.values_at(point, None) else { continue };
        if bad_cells.iter().any(|known| known.repeats(&error)) {
            continue;
        }
        if bad_cells.len() == MOST_IN_FULL {
            bad_cells.push(Error::new("more cells or keys fail, at later points"));
            break;
        }
        let is_cell = error.kind() == Kind::Cell;
        bad_cells.push(at_point(scenario, point, None, error));
        if !is_cell {
            break;
        }
    }
    Error::all(bad_cells)
}
