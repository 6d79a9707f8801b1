//! Where a sweep's axes go in a chart, and how many of their steps fit.

use super::dimension::{Dimension, is_number_line};
use super::plotted::Plotted;
use crate::report::scope::Scope;
use crate::report::thinning::ShownValue;
use crate::scenario::{AxisId, ChartKind, Placing};

// What still reads well. A chart that had to leave something out says so.
pub(super) const MOST_SERIES: usize = 12;
const MOST_CURVES_OF_A_NUMBER: usize = 7;
const MOST_LAYERS: usize = 30;
pub(super) const MOST_PANELS: usize = 12;
pub(super) const MOST_CATEGORIES: usize = 40;
pub(super) const MOST_BARS: usize = 72;
const MOST_STEPS: usize = 501;
const MOST_CELLS_ACROSS: usize = 101;
/// In pixels: about two screens, less room for a title and notes that are added to a finished chart.
pub(super) const MOST_HEIGHT: f64 = 1800.0 - 100.0;
// A chart that is too tall is first cut down to these.
pub(super) const FEW_PANELS: usize = 3;
pub(super) const FEW_ROWS: usize = 12;
const FEW_BARS_IN_A_ROW: usize = 4;

/// Which axes run along x, make the series, and make the panels.
#[derive(Clone)]
pub(super) struct AxisRoles {
    pub x: Option<AxisId>,
    pub series: Vec<AxisId>,
    pub panels: Vec<AxisId>,
    pub most_panels: usize,
}

impl AxisRoles {
    /// The roles that `placing` gives, and the usual ones for the scope's other axes.
    pub fn choose(scope: &Scope<'_>, kind: ChartKind, placing: &Placing) -> Self {
        let Placing { mut x, mut series, panels } = placing.clone();
        let mut rest = scope.axes.clone();
        rest.retain(|&axis| !placing.has(axis));
        let wants_series = kind.has_series() && series.is_empty();
        // Names are easier to read as a heatmap's rows than as its columns.
        let is_one_list = matches!(rest[..], [only] if !scope.grid().axes[only].is_numeric());
        let wants_x = match kind {
            ChartKind::Heatmap => !(wants_series && is_one_list),
            _ => kind != ChartKind::AtLeast,
        };
        if x.is_none() && wants_x && !rest.is_empty() {
            x = Some(rest.remove(0));
        }
        if wants_series && !rest.is_empty() {
            // Builds are what a reader wants side by side.
            let builds = rest.iter().position(|&axis| Some(axis) == scope.grid().builds());
            series.push(rest.remove(builds.unwrap_or(0)));
        }
        Self { x, series, panels: [panels, rest].concat(), most_panels: MOST_PANELS }
    }

    /// The axes that each panel of such a chart runs along.
    pub fn along(&self, kind: ChartKind) -> Vec<AxisId> {
        let rows = if kind == ChartKind::Heatmap { &self.series[..] } else { &[] };
        self.x.iter().chain(rows).copied().collect()
    }

    /// These roles with each pinned series axis moved to the panels: a lone series has no legend to name its step.
    pub fn within(&self, scope: &Scope<'_>) -> Self {
        let (pinned, series): (Vec<AxisId>, _) = self.series.iter().partition(|&&axis| scope.is_pinned(axis));
        Self { series, panels: [pinned, self.panels.clone()].concat(), ..*self }
    }
}

/// The steps that a chart shows along x, as series and as panels.
pub(super) struct ChartLayout<'a> {
    /// The kind that is drawn: lines along labels become bars.
    pub kind: ChartKind,
    /// The steps along x are drawn as numbers, not as categories.
    pub is_numeric: bool,
    /// The point from which the offsets of all three count.
    pub origin: usize,
    pub x: Dimension<'a>,
    pub series: Dimension<'a>,
    pub panels: Dimension<'a>,
    /// How many things there are to plot, how many are shown, and how many share a panel.
    plotted: usize,
    shown: usize,
    per_panel: usize,
}

impl<'a> ChartLayout<'a> {
    /// Lays out as many steps as read well. Where not all names fit, they are chosen by `measure`.
    pub fn new(
        scope: &'a Scope<'a>,
        kind: ChartKind,
        roles: &AxisRoles,
        plotted: &[Plotted<'_>],
        measure: ShownValue<'a>,
    ) -> Self {
        let is_numeric = kind != ChartKind::Bars && is_number_line(scope, roles.x.as_slice());
        let kind = if kind == ChartKind::Lines && !is_numeric { ChartKind::Bars } else { kind };
        let is_heatmap = kind == ChartKind::Heatmap;
        let most_steps = match (is_heatmap, is_numeric) {
            (_, false) => MOST_CATEGORIES,
            (true, true) => MOST_CELLS_ACROSS,
            (false, true) => MOST_STEPS,
        };
        let has_number_series = is_number_line(scope, &roles.series);
        let most_series = match (is_heatmap, has_number_series) {
            (true, true) => MOST_CELLS_ACROSS,
            (true, false) => MOST_CATEGORIES,
            (false, true) => MOST_CURVES_OF_A_NUMBER,
            (false, false) => MOST_SERIES,
        };
        // Things in one unit share a panel, unless an axis makes the series.
        let share_a_panel = roles.series.is_empty() && plotted.iter().all(|one| one.has_unit_of(&plotted[0]));
        let shown = plotted.len().min(if share_a_panel { MOST_LAYERS } else { MOST_PANELS });
        let per_panel = if share_a_panel { MOST_LAYERS } else { 1 };
        let most_panels = if kind == ChartKind::Stacked { roles.most_panels / 2 } else { roles.most_panels };
        let most_origins = (most_panels / shown.div_ceil(per_panel).max(1)).max(1);
        let axes: Vec<AxisId> = roles.x.iter().chain(&roles.series).chain(&roles.panels).copied().collect();
        let first = scope.points()[0];
        // What is drawn as a scale of numbers must stay one.
        let unless = |is_scale: bool| (!is_scale).then_some(measure);
        Self {
            kind,
            origin: first - scope.offset(&axes, first),
            is_numeric,
            x: Dimension::new(scope, roles.x.as_slice(), most_steps, unless(is_numeric)),
            series: Dimension::new(
                scope,
                &roles.series,
                most_series,
                unless(is_heatmap && has_number_series),
            ),
            panels: Dimension::new(scope, &roles.panels, most_origins, Some(measure)),
            plotted: plotted.len(),
            shown,
            per_panel,
        }
    }

    /// Whether its panels grow taller with their steps.
    pub fn has_rows(&self) -> bool {
        self.kind == ChartKind::Heatmap || !(self.is_numeric || self.kind == ChartKind::AtLeast)
    }

    /// Leaves out enough to come nearer to this `share` of its height; `false` if nothing more can go.
    pub fn shrink(&mut self, share: f64) -> bool {
        let groups = self.shown.div_ceil(self.per_panel);
        let is_heatmap = self.kind == ChartKind::Heatmap;
        let has_rows = self.has_rows();
        let rows = if is_heatmap { &mut self.series } else { &mut self.x };
        let has_shrunk = self.panels.shrink(share, (FEW_PANELS / groups).max(1))
            || (has_rows && rows.shrink(share, FEW_ROWS))
            || (has_rows && !is_heatmap && self.series.shrink(share, FEW_BARS_IN_A_ROW))
            || self.panels.shrink(share, 1);
        if has_shrunk || self.shown == 1 {
            return has_shrunk;
        }
        self.shown = ((self.shown as f64 * share) as usize).clamp(1, self.shown - 1);
        true
    }

    /// The things to plot, as they share panels.
    pub fn groups<'p, T>(&self, plotted: &'p [T]) -> Vec<&'p [T]> {
        plotted[..self.shown].chunks(self.per_panel).collect()
    }

    /// A phrase for each part of the chart that was thinned.
    pub fn left_out(&self) -> Vec<String> {
        let columns =
            (self.shown < self.plotted).then(|| format!("{} of {} columns", self.shown, self.plotted));
        [columns, self.x.left_out(), self.series.left_out(), self.panels.left_out()]
            .into_iter()
            .flatten()
            .collect()
    }
}
