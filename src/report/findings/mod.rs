//! What a run found, in sentences.

mod checks;
mod leaders;
mod making;
mod outliers;
mod race;
mod ranges;
mod strictness;

use hitcurve_base::number::{counted, shortest};

use super::words::{contender, in_words, place_in_words};
use crate::analysis::Results;
use crate::analysis::compare::weights::{Gain, Weights};
use crate::scenario::{Column, Compare, Grid};

pub(crate) use checks::{ExpectationVerdict, agreement, expectations, unchecked};
pub(crate) use leaders::searched;
pub(crate) use making::{caveats, command, method};

/// The most sentences of any one kind; the tables have the rest.
const MOST_SENTENCES: usize = 8;

/// Every finding, the answers to `[compare]` first.
pub(crate) fn all(results: &Results<'_>) -> Vec<String> {
    let ranges = ranges::all(results);
    let outliers = outliers::sentences(results, &ranges);
    let mut ranges = ranges.into_iter().take(2 * MOST_SENTENCES).map(|range| range.sentence);
    answers(results).into_iter().chain(ranges.next()).chain(outliers).chain(ranges).collect()
}

/// The column that the findings speak of first.
pub(super) fn lead_column<'a>(results: &'a Results<'a>) -> Option<&'a Column> {
    ranges::all(results).first().map(|range| range.column)
}

/// The names that are far from the rest of their roster.
#[cfg_attr(target_family = "wasm", expect(dead_code))]
pub(crate) fn outliers(results: &Results<'_>) -> Vec<String> {
    if outliers::rosters(results).is_empty() {
        Vec::new()
    } else {
        outliers::sentences(results, &ranges::all(results))
    }
}

/// The answers to `[compare]`.
pub(crate) fn answers(results: &Results<'_>) -> Vec<String> {
    let Some(compare) = results.scenario().compare() else { return Vec::new() };
    let mut sentences = Vec::new();
    // A search may keep one set of many, so it is the file's grid that counts.
    let given = results.given_scenario();
    let is_alone = |compare: &Compare| compare.across.iter().all(|&axis| given.grid().axes[axis].len() == 1);
    if results.ranking().is_some() && given.compare().is_some_and(is_alone) {
        let name = contender(results.scenario().grid(), compare, 0);
        sentences.push(format!("{name} is the only contender, so there is nothing to compare."));
    } else if let Some(ranking) = results.ranking() {
        for race in race::most_informative(results, compare, ranking) {
            sentences.push(race::sentence(results, compare, ranking, race));
        }
        if ranking.races.len() > MOST_SENTENCES {
            let others = counted(ranking.races.len() - MOST_SENTENCES, "case");
            sentences.push(format!("compare.csv has the other {others}."));
        }
        sentences.extend(strictness::sentence(results, compare, ranking));
    }
    sentences.extend(leaders::sentences(results, compare));
    if !results.weights().is_empty() {
        sentences.push(weights(results, compare));
    }
    sentences
}

/// The point whose weights are put in words and drawn: the baseline, halfway along the first sweep.
pub(super) fn weighed_point(grid: &Grid) -> usize {
    grid.axes.first().filter(|axis| axis.is_numeric()).map_or(0, |axis| axis.moved(0, axis.middle()))
}

fn weights(results: &Results<'_>, compare: &Compare) -> String {
    let grid = results.scenario().grid();
    let point = weighed_point(grid);
    let size = |weights: &Weights| weights.gains[point].weight.value.abs();
    let mut ranked: Vec<&Weights> = results.weights().iter().collect();
    ranked.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let in_brief = |weights: &Weights| {
        let Gain { span, weight } = weights.gains[point];
        let stat = in_words(grid.stat_name(weights.stat));
        let close_call =
            if weight.is_sampled() && !weight.is_clear_of_zero(1.0) { ", too close to call" } else { "" };
        format!("{stat} {} (over {}{close_call})", compare.by.shown_change(weight), shortest(span))
    };
    let parts: Vec<String> = ranked.into_iter().map(in_brief).collect();
    let mut axes = grid.varying();
    axes.retain(|axis| compare.along.contains(axis));
    let at =
        if axes.is_empty() { String::new() } else { format!(" at {}", place_in_words(grid, &axes, point)) };
    format!("What one more point does to {}{at}: {}.", compare.by.in_words(), parts.join(", "))
}
