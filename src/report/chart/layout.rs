//! Where a sweep's axes go in a chart, and which of their steps fit. It knows no result.

use super::Step;
use crate::number::DisplayUnit;
use crate::report::overview::thinned;
use crate::report::words::{capitalised, in_words};
use crate::scenario::{Axis, AxisId, ChartKind, Grid};

// What still reads well. A chart that had to leave something out says so.
pub(super) const MOST_SERIES: usize = 12;
const MOST_CURVES_OF_A_NUMBER: usize = 7;
const MOST_LAYERS: usize = 30;
pub(super) const MOST_PANELS: usize = 12;
pub(super) const MOST_CATEGORIES: usize = 40;
pub(super) const MOST_BARS: usize = 72;
const MOST_STEPS: usize = 501;
const MOST_CELLS_ACROSS: usize = 101;

/// Which axes run along x, make the series, and make the panels.
pub(super) struct Roles {
    pub x: Option<AxisId>,
    pub series: Vec<AxisId>,
    pub panels: Vec<AxisId>,
    pub most_panels: usize,
}

impl Roles {
    /// The usual ones, with `x` along the bottom if it is given.
    pub fn choose(grid: &Grid, kind: ChartKind, x: Option<AxisId>) -> Self {
        let mut rest = grid.varying();
        if kind == ChartKind::Heatmap && rest.len() < 2 {
            rest = grid.axes.keys().collect();
        }
        let x = x.or(rest.first().copied());
        rest.retain(|&axis| Some(axis) != x);
        let mut series = Vec::new();
        if kind != ChartKind::Stacked && !rest.is_empty() {
            // Builds are what a reader wants side by side.
            let builds = rest.iter().position(|&axis| Some(axis) == grid.builds());
            series.push(rest.remove(builds.unwrap_or(0)));
        }
        Self { x, series, panels: rest, most_panels: MOST_PANELS }
    }
}

/// Some axes in one role, and the combinations of their steps that are shown.
pub(super) struct Dimension<'a> {
    grid: &'a Grid,
    pub axes: Vec<AxisId>,
    /// From a point at step 0 of these axes; numbers in ascending order.
    pub offsets: Vec<usize>,
    combinations: usize,
}

impl<'a> Dimension<'a> {
    /// With at most `most` combinations.
    pub fn new(grid: &'a Grid, axes: &[AxisId], most: usize) -> Self {
        let all: Vec<usize> = match *axes {
            [axis] => {
                let axis = &grid.axes[axis];
                axis.ascending().into_iter().map(|step| axis.moved(0, step)).collect()
            }
            _ => grid.combinations(axes),
        };
        Self { grid, axes: axes.into(), offsets: thinned(&all, most), combinations: all.len() }
    }

    pub fn is_number_line(&self) -> bool {
        is_number_line(self.grid, &self.axes)
    }

    pub fn title(&self) -> String {
        let names: Vec<String> = self.axes.iter().map(|&axis| in_words(&self.grid.axes[axis].name)).collect();
        capitalised(&names.join(" + "))
    }

    pub fn steps(&self) -> Vec<Step> {
        let axes = || self.axes.iter().map(|&axis| &self.grid.axes[axis]);
        let step = |&offset: &usize| {
            let labels: Vec<_> = axes().map(|axis| axis.label_at(offset)).collect();
            let number = axes().next().and_then(|axis| axis.number(axis.step(offset)));
            Step { position: number.map_or(0.0, |number| number.float()), label: labels.join(" + ") }
        };
        self.offsets.iter().map(step).collect()
    }

    /// `7 of 13 steps of attacker bonus`, if it is thinned.
    pub fn left_out(&self) -> Option<String> {
        let shown = self.offsets.len();
        (shown < self.combinations)
            .then(|| format!("{shown} of {} steps of {}", self.combinations, self.title().to_lowercase()))
    }
}

/// All points if they are at `most` so many. Else each build or row, halfway along the other axes; else the ends
/// and the middle of the one sweep.
pub(super) fn telling_points(grid: &Grid, most: usize) -> Vec<usize> {
    if grid.len() <= most {
        return (0..grid.len()).collect();
    }
    let axes: Vec<&Axis> = grid.axes.iter().filter(|axis| axis.len() > 1).collect();
    let middle = axes.iter().fold(0, |point, axis| axis.moved(point, axis.middle()));
    let axis = axes.iter().rfind(|axis| !axis.is_numeric()).unwrap_or(&axes[0]);
    let most = if axis.is_numeric() && axis.len() > most { 3 } else { most };
    thinned(&axis.ascending(), most).into_iter().map(|step| axis.moved(middle, step)).collect()
}

fn is_number_line(grid: &Grid, axes: &[AxisId]) -> bool {
    matches!(*axes, [axis] if grid.axes[axis].is_numeric() && grid.axes[axis].len() > 1)
}

pub(super) struct Layout<'a> {
    /// Lines along labels become bars.
    pub kind: ChartKind,
    /// The steps along x are drawn as numbers, not as categories.
    pub is_numeric: bool,
    pub x: Dimension<'a>,
    pub series: Dimension<'a>,
    pub panels: Dimension<'a>,
    /// Of the things to plot: how many there are, how many are shown, and how many share a panel.
    plotted: usize,
    shown: usize,
    per_panel: usize,
}

impl<'a> Layout<'a> {
    /// For things to plot that have these `units`.
    pub fn new(grid: &'a Grid, kind: ChartKind, roles: &Roles, units: &[DisplayUnit]) -> Self {
        let is_numeric = kind != ChartKind::Bars && is_number_line(grid, roles.x.as_slice());
        let kind = if kind == ChartKind::Lines && !is_numeric { ChartKind::Bars } else { kind };
        let is_heatmap = kind == ChartKind::Heatmap;
        let most_steps = match (is_heatmap, is_numeric) {
            (_, false) => MOST_CATEGORIES,
            (true, true) => MOST_CELLS_ACROSS,
            (false, true) => MOST_STEPS,
        };
        let most_series = match (is_heatmap, is_number_line(grid, &roles.series)) {
            (true, true) => MOST_CELLS_ACROSS,
            (true, false) => MOST_CATEGORIES,
            (false, true) => MOST_CURVES_OF_A_NUMBER,
            (false, false) => MOST_SERIES,
        };
        // Things in one unit share a panel, unless an axis makes the series.
        let share_a_panel = roles.series.is_empty() && units.iter().all(|&unit| unit == units[0]);
        let shown = units.len().min(if share_a_panel { MOST_LAYERS } else { MOST_PANELS });
        let per_panel = if share_a_panel { MOST_LAYERS } else { 1 };
        let most_panels = if kind == ChartKind::Stacked { roles.most_panels / 2 } else { roles.most_panels };
        let most_origins = (most_panels / shown.div_ceil(per_panel).max(1)).max(1);
        Self {
            kind,
            is_numeric,
            x: Dimension::new(grid, roles.x.as_slice(), most_steps),
            series: Dimension::new(grid, &roles.series, most_series),
            panels: Dimension::new(grid, &roles.panels, most_origins),
            plotted: units.len(),
            shown,
            per_panel,
        }
    }

    /// The things to plot, as they share panels.
    pub fn groups<'p, T>(&self, plotted: &'p [T]) -> Vec<&'p [T]> {
        plotted[..self.shown].chunks(self.per_panel).collect()
    }

    pub fn left_out(&self) -> Vec<String> {
        let columns =
            (self.shown < self.plotted).then(|| format!("{} of {} columns", self.shown, self.plotted));
        [columns, self.x.left_out(), self.series.left_out(), self.panels.left_out()]
            .into_iter()
            .flatten()
            .collect()
    }
}
