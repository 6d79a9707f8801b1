//! The charts of `[compare]`.

use hitcurve_base::number::counted;
use rustc_hash::FxHashMap;

use super::draw::Scale;
use super::fight::matchup;
use super::gather::{ChartSpec, gather};
use super::layout::{AxisRoles, FEW_PANELS, FEW_ROWS, MOST_BARS, MOST_CATEGORIES, MOST_PANELS};
use super::plotted::Plotted;
use super::requested::between_contenders;
use super::{CrossingMark, PlannedChart, ranking};
use crate::analysis::Results;
use crate::analysis::compare::race::{Crossing, Race};
use crate::report::scope::Scope;
use crate::report::words::{as_one, contender, listed};
use crate::scenario::{Axis, AxisId, ChartKind, Column, Compare, DefaultChart, Grid, Placing, Quantity};

/// Of so many contenders or fewer, each gets a panel of its changes.
const FEW_CONTENDERS: usize = 4;
/// The most charts of values that went into a search's rank.
const MOST_DEPENDENCIES: usize = 3;

/// The contenders side by side, with a mark wherever the lead changes; sorted, if there is nothing to run along.
pub(super) fn contenders<'a>(scope: &Scope<'a>) -> Option<PlannedChart<'a>> {
    let results = scope.results;
    let ranking = results.ranking()?;
    let compare = results.scenario().compare()?;
    let grid = results.scenario().grid();
    let scope = &scope.along(&Vec::from_iter(compare.along.iter().copied()));
    let better = if compare.lower_is_better { "lower" } else { "higher" };
    let plotted = [Plotted::column(&compare.by)];
    let subtitle = format!("{} ({better} is better)", plotted[0].title()?);
    let spec = |kind: ChartKind| ChartSpec::new(kind, "compare", &subtitle, &plotted);
    let has_few_cases = scope.points().len() <= FEW_PANELS * count(grid, &compare.across);
    let is_along = |&x: &AxisId| grid.axes[x].is_numeric() || !(has_few_cases && is_of_sets(results));
    let Some(x) = ranking.x.filter(is_along) else {
        return ranking::ranking(scope, spec(ChartKind::Ranking), &Placing::default());
    };
    let series = compare.across.clone();
    let kind = if is_matrix(scope, compare, x) { ChartKind::Heatmap } else { ChartKind::Lines };
    let roles =
        AxisRoles { x: Some(x), series, panels: ranking.other_axes.clone(), most_panels: MOST_PANELS };
    let entrants = scope.only(|point| !ranking.standings[point].is_barred);
    let bars_any = entrants.points().len() < scope.points().len();
    let races: FxHashMap<usize, &Race> = ranking.races.iter().map(|race| (race.origin, race)).collect();
    Some(gather(&entrants, spec(kind), roles)?.amended(move |chart, scope| {
        if bars_any {
            chart.caption.notes.push("A contender is left out wherever `where` bars it.".into());
        }
        // The lead changes among all contenders, and not among a few that a reader has chosen.
        let shows_all = !compare.across.iter().any(|&axis| scope.is_pinned(axis));
        for panel in chart.panels.iter_mut().filter(|_| shows_all) {
            if let Some(race) = races.get(&panel.origin) {
                panel.crossings = crossing_marks(grid, compare, &grid.axes[x], race);
            }
        }
    }))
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
    bars > MOST_BARS || Scale::covering(values, compare.by.about.unit).spans_magnitudes()
}

/// What a few contenders change over a long roster, sorted. Side by side, the moves would be lost among the rest.
pub(super) fn changes<'a>(scope: &Scope<'a>) -> Option<PlannedChart<'a>> {
    let results = scope.results;
    let ranking = results.ranking()?;
    let grid = scope.grid();
    let is_long_roster = |&x: &AxisId| !grid.axes[x].is_numeric() && grid.axes[x].len() > FEW_ROWS;
    let x = ranking.x.filter(is_long_roster)?;
    let has_moved = |point: usize| ranking.standings[point].delta.value.abs() > 0.0;
    let delta = results.scenario().columns().plain().find(|column| column.quantity == Quantity::Delta)?;
    let plotted = [Plotted::column(delta)];
    let all = Plotted::scope(&plotted, scope).without_baseline();
    let moved = all.only(has_moved);
    if count(grid, &scope.compared()) > FEW_CONTENDERS || !has_moved(moved.points()[0]) {
        return None;
    }
    let subtitle = plotted[0].title()? + &between_contenders(&all);
    let spec = ChartSpec::new(ChartKind::Ranking, "delta", &subtitle, &plotted);
    let panels = all.axes.iter().copied().filter(|&axis| axis != x).collect();
    let chart = ranking::ranking(&moved, spec, &Placing { panels, ..Placing::along(Some(x)) })?;
    Some(chart.amended(move |chart, moved| {
        let unmoved = all.at(&moved.pins).map_or(0, |all| all.points().len() - moved.points().len());
        if unmoved > 0 {
            chart
                .caption
                .notes
                .push(format!("Left out: {} with no change, or no value.", counted(unmoved, "point")));
        }
    }))
}

/// What a patch changes in each case, where the cases have two axes or more.
pub(super) fn heatmap_of_changes<'a>(scope: &Scope<'a>) -> Option<PlannedChart<'a>> {
    let delta =
        scope.results.scenario().columns().plain().find(|column| column.quantity == Quantity::Delta)?;
    let plotted = [Plotted::column(delta)];
    let scope = Plotted::scope(&plotted, scope).without_baseline();
    let (patches, cases): (Vec<AxisId>, Vec<AxisId>) =
        scope.axes.iter().partition(|axis| scope.compared().contains(axis));
    if cases.len() < 2 {
        return None;
    }
    let roles = match matchup(scope.grid(), &cases) {
        Some(roles) => AxisRoles { panels: [patches, roles.panels].concat(), ..roles },
        None => {
            AxisRoles::choose(&scope, ChartKind::Heatmap, &Placing { panels: patches, ..Placing::default() })
        }
    };
    let subtitle = plotted[0].title()? + &between_contenders(&scope);
    gather(&scope, ChartSpec::new(ChartKind::Heatmap, "delta-heatmap", &subtitle, &plotted), roles)
}

/// For the `sets` that a search has chosen: each value that went into their rank, along the axes that it aggregates.
pub(super) fn dependencies<'a>(whole: &Scope<'a>, sets: AxisId) -> Vec<PlannedChart<'a>> {
    let scenario = whole.results.scenario();
    let dependencies = scenario.dependencies(scenario.compare().map(|compare| compare.by.id));
    let is_dependency = |column: &&Column| match column.quantity {
        _ if column.about.chart == DefaultChart::None || !column.may_be_listed() => false,
        Quantity::Metric(metric) => dependencies.metrics.contains(&metric),
        _ => dependencies.measured.contains(&column.id),
    };
    let chart = |column: &'a Column| {
        let plotted = [Plotted::column(column)];
        let scope = Plotted::scope(&plotted, whole);
        let others = scope.axes.iter().copied().filter(|&axis| axis != sets);
        let x = others.min_by_key(|&axis| scope.grid().axes[axis].is_numeric())?;
        let placing = Placing { series: vec![sets], ..Placing::along(Some(x)) };
        let kind = ChartKind::Heatmap;
        let name = format!("{}-heatmap", column.name);
        let spec = ChartSpec::new(kind, &name, &plotted[0].title()?, &plotted);
        gather(&scope, spec, AxisRoles::choose(&scope, kind, &placing))
    };
    scenario.columns().plain().filter(is_dependency).filter_map(chart).take(MOST_DEPENDENCIES).collect()
}

fn crossing_marks(grid: &Grid, compare: &Compare, axis: &Axis, race: &Race) -> Vec<CrossingMark> {
    let mark = |Crossing { before, after, leaders, .. }: Crossing<'_>| {
        Some(CrossingMark {
            position: axis.number(before)?.float().midpoint(axis.number(after)?.float()),
            leader: listed(leaders.iter().map(|&leader| as_one(contender(grid, compare, leader))).collect()),
            from: axis.label(after).into(),
        })
    };
    race.crossings().into_iter().filter_map(mark).take(MOST_CATEGORIES).collect()
}
