//! The charts of `[compare]`.

use super::axes::Scale;
use super::dimension::Dimension;
use super::gather::{Brief, gather};
use super::layout::{MOST_BARS, MOST_CATEGORIES, MOST_PANELS, MOST_SERIES, Roles};
use super::palette::Stroke;
use super::plotted::Plotted;
use super::{Chart, CrossingMark, Mark, Panel, ScaleKey, Series, Step, caption};
use crate::analysis::Results;
use crate::analysis::compare::{Crossing, Race};
use crate::analysis::weights::Weights;
use crate::number::shortest;
use crate::report::findings;
use crate::report::scope::Scope;
use crate::report::words::{capitalised, column_in_words, contender, in_words, place_in_words};
use crate::scenario::{Axis, AxisId, ChartKind, Compare, Grid};

/// The contenders side by side, with a mark wherever the lead changes.
pub(super) fn contenders(scope: &Scope<'_>) -> Option<Chart> {
    let results = scope.results;
    let ranking = results.ranking()?;
    let compare = results.scenario().compare()?;
    let grid = results.scenario().grid();
    let scope = &scope.along(&Vec::from_iter(compare.along.iter().copied()));
    let mut series = compare.across.clone();
    let x = ranking.x.unwrap_or_else(|| series.remove(0));
    let kind = if !series.is_empty() && is_matrix(results, compare, x, &series) {
        ChartKind::Heatmap
    } else if ranking.x.is_none() {
        ChartKind::Bars
    } else {
        ChartKind::Lines
    };
    let better = if compare.lower_is_better { "lower" } else { "higher" };
    let subtitle = format!("{} ({better} is better)", capitalised(&column_in_words(&compare.by)));
    let brief =
        Brief { kind, name: "compare", subtitle: &subtitle, plotted: &[Plotted::column(&compare.by)] };
    let roles = Roles { x: Some(x), series, panels: ranking.other_axes.clone(), most_panels: MOST_PANELS };
    let mut chart = gather(scope, &brief, &roles);
    for panel in &mut chart.panels {
        if let Some(race) = ranking.races.iter().find(|race| race.origin == panel.origin) {
            panel.crossings = crossing_marks(grid, compare, &grid.axes[x], race);
        }
    }
    Some(chart)
}

/// Whether bars would be too many, or one so huge that the others could not be told apart.
fn is_matrix(results: &Results<'_>, compare: &Compare, x: AxisId, series: &[AxisId]) -> bool {
    let grid = results.scenario().grid();
    if grid.axes[x].is_numeric() {
        return false;
    }
    let bars = grid.axes[x].len() * grid.combinations(series).len();
    let values = (0..grid.len()).map(|point| results.read(point, &compare.by).value);
    bars > MOST_BARS || Scale::covering(values, compare.by.about.unit).needs_logarithms()
}

fn crossing_marks(grid: &Grid, compare: &Compare, axis: &Axis, race: &Race) -> Vec<CrossingMark> {
    let mark = |Crossing { before, after, leader, .. }: Crossing| {
        Some(CrossingMark {
            position: axis.number(before)?.float().midpoint(axis.number(after)?.float()),
            leader: contender(grid, compare, leader),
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
