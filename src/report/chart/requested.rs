//! The charts of `[[chart]]`.

use hitcurve_rules::fight::FightOutcome;

use super::PlannedChart;
use super::at_least::at_least;
use super::gather::{ChartSpec, gather};
use super::histogram::histogram;
use super::layout::AxisRoles;
use super::plotted::Plotted;
use super::ranking::ranking;
use crate::analysis::Results;
use crate::report::fight::FightSummary;
use crate::report::scope::Scope;
use crate::report::words::{capitalised, condition_in_words, contender, place_in_words};
use crate::scenario::{AxisId, ChartKind, ChartRequest, Column, Part, Placing, Quantity};

/// Plans the charts of one request. `passes` says which points its `where` lets through.
pub(super) fn charts<'a>(
    whole: &Scope<'a>,
    request: &'a ChartRequest,
    passes: Option<&[bool]>,
) -> Vec<PlannedChart<'a>> {
    let scope = passes.map_or_else(|| whole.clone(), |passes| whole.only(|point| passes[point]));
    let charts: Vec<PlannedChart<'a>> = match request.kind {
        ChartKind::Histogram => {
            request.y.iter().filter_map(|column| histogram(&scope, column, &request.placing.panels)).collect()
        }
        ChartKind::AtLeast => {
            request.y.iter().filter_map(|column| at_least(&scope, column, &request.placing)).collect()
        }
        ChartKind::Lines | ChartKind::Stacked | ChartKind::Heatmap | ChartKind::Bars | ChartKind::Ranking => {
            Vec::from_iter(of_columns(&scope, request))
        }
    };
    let mut settled = whole.axes.clone();
    let runs_along =
        |axis: &AxisId| request.y.iter().any(|y| whole.results.scenario().axes_of(y).contains(axis));
    settled.retain(|axis| !scope.axes.contains(axis) && runs_along(axis));
    let place = place_in_words(scope.grid(), &settled, scope.points()[0]);
    charts.into_iter().map(|chart| worded(chart, request, place.clone())).collect()
}

/// Adds the request's title and its `where` to a chart. `place` has the steps that the `where` settles.
fn worded<'a>(chart: PlannedChart<'a>, request: &'a ChartRequest, place: String) -> PlannedChart<'a> {
    chart.amended(move |chart, scope| {
        if let Some(title) = &request.title {
            chart.subtitle.clone_from(title);
            chart.has_own_title = true;
        } else if !place.is_empty() {
            chart.subtitle += &format!(" ({place})");
        }
        chart.caption.notes.extend(request.only_where.iter().map(|condition| {
            format!("Only where {}.", condition_in_words(scope.results.scenario(), condition))
        }));
    })
}

fn of_columns<'a>(scope: &Scope<'a>, request: &'a ChartRequest) -> Option<PlannedChart<'a>> {
    let kind = request.kind;
    let y = without_what_never_happens(scope.results, &request.y);
    let plotted: Vec<Plotted<'_>> = Plotted::columns(y.iter().copied());
    let names: Vec<&str> = y.iter().map(|column| column.name.as_str()).chain([kind.name()]).collect();
    let mut subtitle =
        capitalised(&plotted.iter().filter_map(Plotted::in_words).collect::<Vec<_>>().join(", "));
    let mut placing = request.placing.clone();
    let is_change = plotted.iter().all(Plotted::is_change);
    let scope = Plotted::scope(&plotted, scope);
    let scope = &if is_change { scope.without_baseline() } else { scope };
    if is_change {
        subtitle += &between_contenders(scope);
    }
    let free: Vec<AxisId> = scope.axes.iter().copied().filter(|&axis| !placing.has(axis)).collect();
    if request.insists_on_lines {
        placing.x = placing.x.or(free.iter().copied().find(|&axis| scope.grid().axes[axis].is_numeric()));
    } else if is_change && kind == ChartKind::Heatmap {
        give_contenders_panels(scope, &free, &mut placing);
    }
    let spec = ChartSpec { kind, name: names.join("-"), subtitle, plotted };
    if kind == ChartKind::Ranking {
        return ranking(scope, spec, &placing);
    }
    let chart = gather(scope, spec, AxisRoles::choose(scope, kind, &placing))?;
    Some(chart.amended(move |chart, _| {
        if chart.kind != kind {
            chart.caption.notes.push("Drawn as bars, since it runs along no axis of numbers.".into());
        }
    }))
}

/// ` from Live`, and then ` to Next` if there is one other contender.
pub(super) fn between_contenders(scope: &Scope<'_>) -> String {
    let Some(compare) = scope.results.scenario().compare() else { return String::new() };
    let name = |point: usize| contender(scope.grid(), compare, point);
    match scope.steps(&compare.across)[..] {
        [only] if only != 0 => format!(" from {} to {}", name(0), name(only)),
        _ => format!(" from {}", name(0)),
    }
}

/// Each contender's changes are a heatmap of their own, if that leaves axes for its rows and columns.
fn give_contenders_panels(scope: &Scope<'_>, free: &[AxisId], placing: &mut Placing) {
    let compared = scope.compared();
    let (contenders, others): (Vec<AxisId>, Vec<AxisId>) =
        free.iter().partition(|axis| compared.contains(axis));
    if others.len() >= usize::from(placing.x.is_none()) + usize::from(placing.series.is_empty()) {
        placing.panels.extend(contenders);
    }
}

/// A fight's four outcomes are what a chart shows if it names no column. Any other list stands.
fn without_what_never_happens<'a>(results: &Results<'_>, y: &'a [Column]) -> Vec<&'a Column> {
    let quantities = y.iter().map(|column| (column.quantity, column.part));
    let outcomes = FightOutcome::ALL.map(|outcome| (Quantity::FightOutcome(outcome), Part::Plain));
    match FightSummary::of(results).filter(|summary| !summary.outcomes().is_empty()) {
        Some(summary) if quantities.eq(outcomes) => {
            summary.outcomes().iter().map(|&outcome| &y[outcome as usize]).collect()
        }
        _ => y.iter().collect(),
    }
}
