//! Fills a layout with the numbers of what is plotted.

use hitcurve_base::number::DisplayUnit;

use super::layout::{AxisRoles, ChartLayout, FEW_PANELS, MOST_HEIGHT};
use super::palette::{self, Stroke};
use super::plotted::Plotted;
use super::{Chart, ChartStep, Mark, Panel, PlannedChart, ScaleKey, Series, WIDE};
use crate::analysis::Estimate;
use crate::report::scope::Scope;
use crate::report::words::{joined, place_in_words};
use crate::scenario::{ChartKind, Nature};

/// What a chart is to show.
pub(super) struct ChartSpec<'a> {
    pub kind: ChartKind,
    /// The file's stem.
    pub name: String,
    pub subtitle: String,
    pub plotted: Vec<Plotted<'a>>,
}

impl<'a> ChartSpec<'a> {
    pub fn new(kind: ChartKind, name: &str, subtitle: &str, plotted: &[Plotted<'a>]) -> Self {
        Self { kind, name: name.into(), subtitle: subtitle.into(), plotted: plotted.into() }
    }
}

/// Plans the chart that `spec` describes, with the axes placed as `roles` says.
pub(super) fn gather<'a>(
    scope: &Scope<'a>,
    spec: ChartSpec<'a>,
    roles: AxisRoles,
) -> Option<PlannedChart<'a>> {
    PlannedChart::new(scope, &roles.along(spec.kind), move |scope| {
        let measure = |point: usize| spec.plotted[0].value(scope.results, point);
        let layout = ChartLayout::new(scope, spec.kind, &roles.within(scope), &spec.plotted, &measure);
        Some(within_height(layout, |layout| fill(scope, &spec, layout)))
    })
}

/// The chart that `fill` makes of as much of `layout` as is not too tall.
pub(super) fn within_height(mut layout: ChartLayout<'_>, fill: impl Fn(&ChartLayout<'_>) -> Chart) -> Chart {
    loop {
        let chart = fill(&layout);
        if !layout.has_rows() && chart.panels.len() <= FEW_PANELS {
            return chart;
        }
        let height = f64::from(chart.height(WIDE as u32));
        if height <= MOST_HEIGHT || !layout.shrink(MOST_HEIGHT / height) {
            return chart;
        }
    }
}

fn fill(scope: &Scope<'_>, spec: &ChartSpec<'_>, layout: &ChartLayout<'_>) -> Chart {
    let results = scope.results;
    let groups = layout.groups(&spec.plotted);
    let mut panels = Vec::new();
    for origin in layout.panels.offsets.iter().map(|offset| layout.origin + offset) {
        panels.extend(groups.iter().map(|group| panel(scope, layout, origin, group, groups.len() > 1)));
    }
    let mut chart = Chart::new(results, layout.kind, &spec.name, &spec.subtitle, panels);
    chart.x_title = layout.x.title();
    chart.is_numeric = layout.is_numeric;
    if !layout.series.axes.is_empty() {
        name_series_by_axes(&mut chart, layout);
    } else if groups.len() == 1 && chart.panels[0].marks.len() > 1 {
        chart.series = series_of(groups[0]);
    }
    let caveat = spec.plotted.iter().find_map(Plotted::caveat);
    chart.explain(results.method(), caveat, &layout.left_out());
    chart
}

/// Whether any series has a point at this `place` among the panels and along x.
fn has_points(scope: &Scope<'_>, layout: &ChartLayout<'_>, place: usize) -> bool {
    layout.series.offsets.iter().any(|series| scope.contains(place + series))
}

/// The panel of `group` at `origin`. With `is_one_of_several`, other panels show other things there.
fn panel(
    scope: &Scope<'_>,
    layout: &ChartLayout<'_>,
    origin: usize,
    group: &[Plotted<'_>],
    is_one_of_several: bool,
) -> Panel {
    let results = scope.results;
    let mut across = layout.x.offsets.clone();
    let mut steps = layout.x.steps();
    // Curves and cells keep their places, so that panels can be compared.
    if matches!(layout.kind, ChartKind::Bars | ChartKind::Stacked) {
        let is_drawn = |(x, _): &(usize, ChartStep)| has_points(scope, layout, origin + x);
        let drawn: Vec<(usize, ChartStep)> =
            across.iter().copied().zip(steps.clone()).filter(is_drawn).collect();
        if !drawn.is_empty() {
            (across, steps) = drawn.into_iter().unzip();
        }
    }
    let mut marks: Vec<Vec<Mark>> = Vec::new();
    for plotted in group {
        let mark = |point: usize| {
            if scope.contains(point) { plotted.mark(results, point) } else { Mark::of(Estimate::MISSING) }
        };
        for series in &layout.series.offsets {
            marks.push(across.iter().map(|x| mark(origin + series + x)).collect());
        }
    }
    // With no axis to run along or to colour by, each thing gets a bar.
    if layout.x.axes.is_empty() && layout.series.axes.is_empty() && layout.kind == ChartKind::Bars {
        steps = group.iter().map(|plotted| ChartStep::category(plotted.label.clone())).collect();
        marks = vec![marks.concat()];
    }
    let first = &group[0];
    let what = if is_one_of_several { first.label.clone() } else { String::new() };
    let title = joined([what, place_in_words(results.scenario().grid(), &layout.panels.axes, origin)], ", ");
    let (value_title, scale) = match (first.title(), first.unit()) {
        (Some(own), _) if group.len() == 1 => (own, first.scale()),
        (_, DisplayUnit::Percent) => ("Chance".into(), ScaleKey::Common),
        (_, DisplayUnit::Number) => (first.value_title.unwrap_or("Value").into(), ScaleKey::Common),
    };
    Panel {
        origin,
        title,
        value_title,
        scale,
        unit: first.unit(),
        nature: if group.iter().all(|other| other.nature() == first.nature()) {
            first.nature()
        } else {
            Nature::Plain
        },
        steps,
        marks,
        crossings: Vec::new(),
        baseline: None,
    }
}

/// Gives `chart` a named and coloured series for each step of the layout's series axes.
pub(super) fn name_series_by_axes(chart: &mut Chart, layout: &ChartLayout<'_>) {
    let steps = layout.series.steps();
    let are_numbers = layout.series.is_number_line();
    let series = |(index, step): (usize, &ChartStep)| {
        let stroke = if are_numbers && steps.len() > 4 {
            Stroke::solid(palette::sequential(0.85 * index as f64 / (steps.len() - 1) as f64))
        } else {
            Stroke::distinct(index)
        };
        Series { name: step.label.clone(), stroke }
    };
    chart.series = steps.iter().enumerate().map(series).collect();
    if layout.kind != ChartKind::Heatmap {
        chart.series_offsets.clone_from(&layout.series.offsets);
    }
    chart.series_are_numbers = are_numbers;
    chart.series_title = layout.series.title();
}

fn series_of(group: &[Plotted<'_>]) -> Vec<Series> {
    let series = |(index, plotted): (usize, &Plotted<'_>)| Series {
        name: plotted.label.clone(),
        stroke: plotted.stroke.unwrap_or(Stroke::distinct(index)),
    };
    group.iter().enumerate().map(series).collect()
}
