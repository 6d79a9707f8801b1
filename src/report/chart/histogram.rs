//! Gathers an output's distribution at a few points.

use super::{Chart, Mark, Panel, ScaleKey, Step};
use crate::analysis::distribution::{Bucket, bin_rows};
use crate::analysis::{Estimate, Results, wilson};
use crate::number::{DisplayUnit, rounded};
use crate::report::overview::thinned;
use crate::report::words::{capitalised, in_words, joined, place_in_words, shown};
use crate::rules::OutputId;
use crate::scenario::{Axis, ChartKind, Column, Grid, Quantity};

const MOST_BARS: usize = 80;
const MOST_PANELS: usize = 9;

/// `None` unless `column` is of an output that is not always zero.
pub(super) fn histogram(results: &Results<'_>, column: &Column) -> Option<Chart> {
    let Quantity::Output(output, _) = column.quantity else { return None };
    let points = telling_points(results.scenario().grid());
    let panels: Vec<Panel> = points.into_iter().map(|point| panel(results, output, point)).collect();
    if panels.iter().all(|panel| panel.steps.is_empty()) {
        return None;
    }
    let name = in_words(&column.name);
    let subtitle = format!("Distribution of {name}; zero is stated, not drawn");
    let chart =
        Chart::new(results, ChartKind::Histogram, &format!("{}-histogram", column.name), &subtitle, panels);
    Some(Chart { x_title: capitalised(&name), is_numeric: true, ..chart })
}

/// Zero is stated and not drawn, so that the misses do not flatten the rest.
fn panel(results: &Results<'_>, output: OutputId, point: usize) -> Panel {
    let grid = results.scenario().grid();
    let measured = results.point(point);
    let mut rows = measured.outputs[output].rows.to_vec();
    let is_binned = rows.len() > MOST_BARS || rows.iter().any(|row| row.value != row.up_to);
    let bin_width = is_binned.then(|| bin_rows(&mut rows, MOST_BARS));
    let zeros = match rows.iter().position(|row| row.value.bits() == 0) {
        Some(zero) => {
            format!("{} are 0", shown(share(&rows.remove(zero), measured.trials), DisplayUnit::Percent))
        }
        None => String::new(),
    };
    Panel {
        origin: point,
        title: capitalised(&joined([place_in_words(grid, &grid.varying(), point), zeros], ": ")),
        value_title: "Share of attacks".into(),
        scale: ScaleKey::Common,
        unit: DisplayUnit::Percent,
        steps: rows.iter().map(|row| step(row, bin_width)).collect(),
        marks: vec![rows.iter().map(|row| Mark::of(share(row, measured.trials))).collect()],
        crossings: Vec::new(),
    }
}

fn share(row: &Bucket, trials: u64) -> Estimate {
    if row.exact.is_nan() {
        wilson((row.share * trials as f64).round() as u64, trials)
    } else {
        Estimate::exact(row.exact)
    }
}

/// All points if they are few. Else each build or row, halfway along the other axes; else the ends
/// and the middle of the one sweep.
fn telling_points(grid: &Grid) -> Vec<usize> {
    if grid.len() <= MOST_PANELS {
        return (0..grid.len()).collect();
    }
    let axes: Vec<&Axis> = grid.axes.iter().filter(|axis| axis.len() > 1).collect();
    let middle = axes.iter().fold(0, |point, axis| axis.moved(point, axis.middle()));
    let axis = axes.iter().rfind(|axis| !axis.is_numeric()).unwrap_or(&axes[0]);
    let most = if axis.is_numeric() && axis.len() > MOST_PANELS { 3 } else { MOST_PANELS };
    thinned(&axis.ascending(), most).into_iter().map(|step| axis.moved(middle, step)).collect()
}

fn step(row: &Bucket, bin_width: Option<f64>) -> Step {
    let value = row.value.float();
    let up_to = row.up_to.float();
    let position = match bin_width {
        None => value,
        Some(width) if value > 0.0 => ((value / width).ceil() - 0.5) * width,
        Some(width) => ((value / width).floor() + 0.5) * width,
    };
    let label =
        if value == up_to { rounded(value) } else { format!("{} to {}", rounded(value), rounded(up_to)) };
    Step { position, label }
}
