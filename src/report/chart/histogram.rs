//! Gathers an output's distribution at a few points.

use super::plan::Planner;
use super::{Chart, Mark, Panel, Step};
use crate::analysis::Estimate;
use crate::analysis::distribution::{Row, bin_rows};
use crate::number::rounded;
use crate::report::findings::capitalised;
use crate::report::overview::thinned;
use crate::scenario::{ChartKind, Column, Quantity, in_words};

const MOST_BARS: usize = 80;
const MOST_PANELS: usize = 9;

impl Planner<'_> {
    /// Zero is stated and not drawn, so that the misses do not flatten the rest.
    pub(super) fn histogram(&self, column: &Column) -> Option<Chart> {
        let Quantity::Output(output, _) = column.quantity else { return None };
        let (grid, name) = (&self.results.scenario.grid, in_words(&column.name));
        let panel = |point: usize| {
            let mut rows = self.results.points[point].outputs[output].rows.to_vec();
            let is_binned = rows.len() > MOST_BARS || rows.iter().any(|row| row.value != row.up_to);
            let width = is_binned.then(|| bin_rows(&mut rows, MOST_BARS));
            let zero = rows.iter().position(|row| row.value.bits() == 0).map(|zero| rows.remove(zero));
            let zero = zero.map(|row| format!("{} are 0", self.mark(point, &row).best.show(true)));
            let title: Vec<String> = [grid.phrase(&grid.varying(), point)]
                .into_iter()
                .chain(zero)
                .filter(|part| !part.is_empty())
                .collect();
            Panel {
                origin: point,
                title: capitalised(&title.join(": ")),
                value_title: "Share of attacks".into(),
                is_share: true,
                steps: rows.iter().map(|row| step(row, width)).collect(),
                marks: vec![rows.iter().map(|row| self.mark(point, row)).collect()],
                crossings: Vec::new(),
            }
        };
        let panels: Vec<Panel> = self.telling_points().into_iter().map(panel).collect();
        let subtitle = format!("Distribution of {name}; zero is stated, not drawn");
        let chart = self.chart(ChartKind::Histogram, &format!("{}-histogram", column.name), subtitle, panels);
        let has_bars = chart.panels.iter().any(|panel| !panel.steps.is_empty());
        has_bars.then(|| Chart { x_title: capitalised(&name), is_numeric: true, ..chart })
    }

    fn mark(&self, point: usize, row: &Row) -> Mark {
        let trials = self.results.points[point].trials;
        let best = if row.exact.is_nan() {
            crate::analysis::wilson((row.share * trials as f64).round() as u64, trials)
        } else {
            Estimate::exact(row.exact)
        };
        Mark { best, sampled: best }
    }

    /// All points if they are few. Else each build or row, halfway along the other axes; else the ends
    /// and the middle of the one sweep.
    fn telling_points(&self) -> Vec<usize> {
        if self.results.points() <= MOST_PANELS {
            return (0..self.results.points()).collect();
        }
        let axes: Vec<_> = self.results.scenario.grid.axes.iter().filter(|axis| axis.len() > 1).collect();
        let middle =
            axes.iter().fold(0, |point, axis| axis.moved(point, axis.ascending()[(axis.len() - 1) / 2]));
        let Some(axis) = axes.iter().rfind(|axis| !axis.is_numeric()).or(axes.first()) else {
            return vec![0];
        };
        let steps = thinned(
            &axis.ascending(),
            if axis.is_numeric() && axis.len() > MOST_PANELS { 3 } else { MOST_PANELS },
        );
        steps.into_iter().map(|step| axis.moved(middle, step)).collect()
    }
}

fn step(row: &Row, bin_width: Option<f64>) -> Step {
    let (value, up_to) = (row.value.float(), row.up_to.float());
    let position = bin_width.map_or(value, |width| {
        (if value > 0.0 { (value / width).ceil() - 0.5 } else { (value / width).floor() + 0.5 }) * width
    });
    Step {
        position,
        label: if value == up_to {
            rounded(value)
        } else {
            format!("{} to {}", rounded(value), rounded(up_to))
        },
    }
}
