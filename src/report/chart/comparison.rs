//! The charts of `[compare]`.

use super::axes::Scale;
use super::dimension::Dimension;
use super::gather::{Brief, gather};
use super::layout::{FEW_PANELS, FEW_ROWS, MOST_BARS, MOST_CATEGORIES, MOST_PANELS, MOST_SERIES, Roles};
use super::palette::Stroke;
use super::plotted::Plotted;
use super::requested::between_contenders;
use super::{Chart, CrossingMark, Mark, Panel, ScaleKey, Series, Step, caption, ranking};
use crate::analysis::Results;
use crate::analysis::race::{Crossing, Race};
use crate::analysis::weights::Weights;
use crate::number::{counted, shortest};
use crate::report::findings;
use crate::report::scope::Scope;
use crate::report::words::{capitalised, column_in_words, contender, in_words, listed, place_in_words};
use crate::scenario::{Axis, AxisId, ChartKind, Column, Compare, DefaultChart, Grid, Placing, Quantity};

/// Of so many contenders or fewer, each gets a panel of its changes.
const FEW_CONTENDERS: usize = 4;
const MOST_GROUNDS: usize = 3;

/// The contenders side by side, with a mark wherever the lead changes; sorted, if there is nothing to run along.
pub(super) fn contenders(scope: &Scope<'_>) -> Option<Chart> {
    let results = scope.results;
    let ranking = results.ranking()?;
    let compare = results.scenario().compare()?;
    let grid = results.scenario().grid();
    let scope = &scope.along(&Vec::from_iter(compare.along.iter().copied()));
    let better = if compare.lower_is_better { "lower" } else { "higher" };
    let plotted = [Plotted::column(&compare.by)];
    let subtitle = format!("{} ({better} is better)", plotted[0].title()?);
    let brief = |kind: ChartKind| Brief { kind, name: "compare", subtitle: &subtitle, plotted: &plotted };
    let has_few_cases = scope.points().len() <= FEW_PANELS * count(grid, &compare.across);
    let is_along = |&x: &AxisId| grid.axes[x].is_numeric() || !(has_few_cases && is_of_sets(results));
    let Some(x) = ranking.x.filter(is_along) else {
        return Some(ranking::ranking(scope, &brief(ChartKind::Ranking), &Placing::default()));
    };
    let series = compare.across.clone();
    let kind = if is_matrix(scope, compare, x) { ChartKind::Heatmap } else { ChartKind::Lines };
    let roles = Roles { x: Some(x), series, panels: ranking.other_axes.clone(), most_panels: MOST_PANELS };
    let entrants = scope.only(|point| !ranking.standings[point].is_barred);
    let mut chart = gather(&entrants, &brief(kind), &roles);
    if entrants.points().len() < scope.points().len() {
        chart.footer.push("A contender is left out wherever `where` bars it.".into());
    }
    for panel in &mut chart.panels {
        if let Some(race) = ranking.races.iter().find(|race| race.origin == panel.origin) {
            panel.crossings = crossing_marks(grid, compare, &grid.axes[x], race);
        }
    }
    Some(chart)
}

fn count(grid: &Grid, axes: &[AxisId]) -> usize {
    axes.iter().map(|&axis| grid.axes[axis].len()).product()
}

/// Whether the contenders are too many for any chart to show them all.
pub(super) fn is_of_sets(results: &Results<'_>) -> bool {
    let scenario = results.scenario();
    scenario.compare().is_some_and(|compare| count(scenario.grid(), &compare.across) > MOST_CATEGORIES)
}

/// Whether bars would be too many, or one so huge that the others could not be told apart.
fn is_matrix(scope: &Scope<'_>, compare: &Compare, x: AxisId) -> bool {
    let grid = scope.grid();
    if grid.axes[x].is_numeric() {
        return false;
    }
    let bars = grid.axes[x].len() * count(grid, &compare.across);
    let values = scope.points().iter().map(|&point| scope.results.read(point, &compare.by).value);
    bars > MOST_BARS || Scale::covering(values, compare.by.about.unit).needs_logarithms()
}

/// What a few contenders change over a long roster, sorted. Side by side, the moves would be lost among the rest.
pub(super) fn changes(scope: &Scope<'_>) -> Option<Chart> {
    let results = scope.results;
    let ranking = results.ranking()?;
    let grid = scope.grid();
    let is_long_roster = |&x: &AxisId| !grid.axes[x].is_numeric() && grid.axes[x].len() > FEW_ROWS;
    let x = ranking.x.filter(is_long_roster)?;
    let has_moved = |point: usize| ranking.standings[point].delta.value.abs() > 0.0;
    let delta = results.scenario().columns().plain().find(|column| column.quantity == Quantity::Delta)?;
    let plotted = [Plotted::asked(results, delta)];
    let all = Plotted::scope(&plotted, scope).without_baseline();
    let moved = all.only(has_moved);
    if count(grid, &scope.compared()) > FEW_CONTENDERS || !has_moved(moved.points()[0]) {
        return None;
    }
    let subtitle = plotted[0].title()? + &between_contenders(&all);
    let brief = Brief { kind: ChartKind::Ranking, name: "delta", subtitle: &subtitle, plotted: &plotted };
    let panels = all.axes.iter().copied().filter(|&axis| axis != x).collect();
    let mut chart = ranking::ranking(&moved, &brief, &Placing { panels, ..Placing::along(Some(x)) });
    let unmoved = all.points().len() - moved.points().len();
    if unmoved > 0 {
        chart.footer.push(format!("Left out: {} with no change, or no value.", counted(unmoved, "point")));
    }
    Some(chart)
}

/// For the `sets` that a search has chosen: each value that went into their rank, along the axes that it aggregates.
pub(super) fn grounds(whole: &Scope<'_>, sets: AxisId) -> Vec<Chart> {
    let scenario = whole.results.scenario();
    let grounds = scenario.grounds(scenario.compare().map(|compare| compare.by.id));
    let is_ground = |column: &&Column| match column.quantity {
        _ if column.about.chart == DefaultChart::None || !column.may_be_listed() => false,
        Quantity::Metric(metric) => grounds.metrics.contains(&metric),
        _ => grounds.measured.contains(&column.id),
    };
    let chart = |column: &Column| {
        let plotted = [Plotted::column(column)];
        let scope = Plotted::scope(&plotted, whole);
        let others = scope.axes.iter().copied().filter(|&axis| axis != sets);
        let x = others.min_by_key(|&axis| scope.grid().axes[axis].is_numeric())?;
        let placing = Placing { series: vec![sets], ..Placing::along(Some(x)) };
        let kind = ChartKind::Heatmap;
        let name = format!("{}-heatmap", column.name);
        let brief = Brief { kind, name: &name, subtitle: &plotted[0].title()?, plotted: &plotted };
        Some(gather(&scope, &brief, &Roles::choose(&scope, kind, &placing)))
    };
    scenario.columns().plain().filter(is_ground).filter_map(chart).take(MOST_GROUNDS).collect()
}

fn crossing_marks(grid: &Grid, compare: &Compare, axis: &Axis, race: &Race) -> Vec<CrossingMark> {
    let mark = |Crossing { before, after, leaders, .. }: Crossing<'_>| {
        Some(CrossingMark {
            position: axis.number(before)?.float().midpoint(axis.number(after)?.float()),
            leader: listed(leaders.iter().map(|&leader| contender(grid, compare, leader)).collect()),
            from: axis.label(after).into(),
        })
    };
    race.crossings().into_iter().filter_map(mark).take(MOST_CATEGORIES).collect()
}

/// A bar for each stat and contender, at one point of the other axes.
pub(super) fn weights(scope: &Scope<'_>) -> Option<Chart> {
    let results = scope.results;
    let compare = results.scenario().compare().filter(|compare| !compare.weights.is_empty())?;
    let grid = results.scenario().grid();
    let point = findings::weighed_point(grid);
    let baseline = compare.across.iter().fold(point, |point, &axis| grid.axes[axis].moved(point, 0));
    let measure = |point: usize| results.read(point, &compare.by).value;
    let contenders = Dimension::new(scope, &compare.across, MOST_SERIES, Some(&measure));
    let points: Vec<usize> = contenders.offsets.iter().map(|offset| baseline + offset).collect();
    let weights = heaviest(results.weights(), point, (MOST_BARS / points.len()).min(MOST_CATEGORIES));

    let step = |weights: &&Weights| {
        Step::category(format!(
            "{} (over {})",
            in_words(&grid.stats[weights.stat].name),
            shortest(weights.span)
        ))
    };
    let marks_at =
        |&point: &usize| weights.iter().map(|weights| Mark::of(weights.gains[point].weight)).collect();
    let mut sweeps = grid.varying();
    sweeps.retain(|axis| compare.along.contains(axis) && !compare.across.contains(axis));
    let panel = Panel {
        origin: baseline,
        title: capitalised(&place_in_words(grid, &sweeps, point)),
        value_title: format!("Change in {} for one more point", column_in_words(&compare.by)),
        scale: ScaleKey::Common,
        unit: compare.by.about.unit,
        steps: weights.iter().map(step).collect(),
        marks: points.iter().map(marks_at).collect(),
        crossings: Vec::new(),
        baseline: None,
    };
    let subtitle = "Stat weights, each averaged over the span that it names";
    let mut chart = Chart::new(results, ChartKind::Bars, "weights", subtitle, vec![panel]);
    let series = |(index, &point): (usize, &usize)| Series {
        name: contender(grid, compare, point),
        stroke: Stroke::distinct(index),
    };
    chart.series = points.iter().enumerate().map(series).collect();
    let all = results.weights().len();
    let stats = (weights.len() < all).then(|| format!("the {} heaviest of {all} stats", weights.len()));
    let left_out: Vec<String> = stats.into_iter().chain(contenders.left_out()).collect();
    chart.footer.push(caption::how_to_read(&chart, results.method(), compare.by.about.caveat, &left_out));
    Some(chart)
}

/// All in their order, or else the `most` that weigh most at `point`.
fn heaviest(all: &[Weights], point: usize, most: usize) -> Vec<&Weights> {
    let mut weights: Vec<&Weights> = all.iter().collect();
    if weights.len() > most {
        // `max` makes a missing weight the lightest.
        let size = |weights: &Weights| weights.gains[point].weight.value.abs().max(0.0);
        weights.sort_by(|a, b| size(b).total_cmp(&size(a)));
        weights.truncate(most);
    }
    weights
}
