//! Gathers what one more point of each stat is worth.

use hitcurve_base::number::shortest;

use super::dimension::Dimension;
use super::layout::{MOST_BARS, MOST_CATEGORIES, MOST_SERIES};
use super::palette::Stroke;
use super::{Chart, ChartStep, Mark, Panel, PlannedChart, ScaleKey, Series};
use crate::analysis::compare::weights::Weights;
use crate::report::findings;
use crate::report::scope::Scope;
use crate::report::words::{capitalised, contender, in_words, place_in_words};
use crate::scenario::{ChartKind, Compare};

/// A bar for each stat and contender, at one point of the other axes.
pub(super) fn weights<'a>(whole: &Scope<'a>) -> Option<PlannedChart<'a>> {
    let compare = whole.results.scenario().compare().filter(|compare| !compare.weights.is_empty())?;
    let mut along = whole.axes.clone();
    along.retain(|axis| compare.across.contains(axis) || !compare.along.contains(axis));
    let usual = findings::weighed_point(whole.grid());
    PlannedChart::new(whole, &along, move |scope| {
        let axes = &scope.grid().axes;
        let point = scope.pins.iter().fold(usual, |point, pin| axes[pin.axis].moved(point, pin.step));
        Some(chart(scope, compare, point))
    })
}

fn chart(scope: &Scope<'_>, compare: &Compare, point: usize) -> Chart {
    let results = scope.results;
    let grid = scope.grid();
    let baseline = compare.across.iter().fold(point, |point, &axis| grid.axes[axis].moved(point, 0));
    let measure = |point: usize| results.read(point, &compare.by).value;
    let contenders = Dimension::new(scope, &compare.across, MOST_SERIES, Some(&measure));
    let points: Vec<usize> = contenders.offsets.iter().map(|offset| baseline + offset).collect();
    let weights = heaviest(results.weights(), point, (MOST_BARS / points.len()).min(MOST_CATEGORIES));

    let step = |weights: &&Weights| {
        ChartStep::category(format!(
            "{} (over {})",
            in_words(grid.stat_name(weights.stat)),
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
        value_title: format!("Change in {} for one more point", compare.by.in_words()),
        scale: ScaleKey::Common,
        unit: compare.by.about.unit,
        nature: compare.by.about.nature,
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
    chart.explain(results.method(), compare.by.about.caveat, &left_out);
    chart
}

/// All weights in their order if they fit, or else the `most` that weigh most at `point`.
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
