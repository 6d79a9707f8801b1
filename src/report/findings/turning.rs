//! What a sweep's first column does along the sweep: where a chance passes 50%, and where two variants differ most.

use hitcurve_base::lists;
use hitcurve_base::number::{DisplayUnit, significant};
use indexmap::IndexMap;

use crate::analysis::{Results, noise_factor};
use crate::report::matchup::case_in_words;
use crate::report::words::{as_one, capitalised, listed, place_in_words, step_in_words};
use crate::scenario::{AxisId, Column};

const EVEN: f64 = 0.5;
/// The most steps that the sentence on even odds names.
const MOST_STEPS: usize = 6;
/// With more curves, no sentence could say where each passes.
const MOST_CURVES: usize = 100;

/// Where an axis of just two steps makes the most difference: `wiki` and `game`, or one roll and two.
pub(super) fn widest_gap(results: &Results<'_>, column: &Column) -> Option<String> {
    let grid = results.scenario().grid();
    let (pairs, others): (Vec<AxisId>, Vec<AxisId>) =
        results.scenario().axes_of(column).into_iter().partition(|&axis| grid.axes[axis].len() == 2);
    let ([pair], [_, ..]) = (&pairs[..], &others[..]) else { return None };
    let pair = &grid.axes[*pair];
    let values = |first: usize| [first, pair.moved(first, 1)].map(|point| results.read(point, column));
    let gaps =
        grid.combinations(&others).into_iter().map(|first| (first, values(first)[1].minus(values(first)[0])));
    let clear = gaps.filter(|(_, gap)| gap.is_clear_of_zero(noise_factor(results.points())));
    let (widest, _) =
        clear.min_by(|a, b| significant(b.1.value.abs(), 9).total_cmp(&significant(a.1.value.abs(), 9)))?;
    let [first, second] = [0, 1].map(|step| {
        format!("{} with {}", column.shown(values(widest)[step]), as_one(step_in_words(grid, pair, step)))
    });
    let place = case_in_words(grid, &others, widest);
    Some(format!("{} differs most {place}: it is {first}, and {second}.", capitalised(&column.in_words())))
}

/// Where a chance passes 50% along the first sweep, if it goes only one way on every curve.
pub(super) fn even_odds(results: &Results<'_>, column: &Column) -> Option<String> {
    let grid = results.scenario().grid();
    let axes = results.scenario().axes_of(column);
    let (&x, others) = axes.split_first().filter(|_| column.about.unit == DisplayUnit::Percent)?;
    let curves: usize = others.iter().map(|&axis| grid.axes[axis].len()).product();
    let axis =
        Some(&grid.axes[x]).filter(|axis| axis.is_numeric() && axis.len() > 2 && curves <= MOST_CURVES)?;
    let steps = axis.ascending();
    let origins = grid.combinations(others);
    let value = |origin: usize, at: usize| results.read(axis.moved(origin, steps[at]), column);
    let excess = |origin: usize, at: usize| significant(value(origin, at).value, 12) - EVEN;
    let passing =
        origins.iter().find(|&&origin| excess(origin, 0) * excess(origin, steps.len() - 1) < 0.0)?;
    let sign = -excess(*passing, 0).signum();

    // For each curve, how many steps come before it is past 50% for good.
    let mut curves_by_delay: IndexMap<usize, Vec<String>> = IndexMap::new();
    for &origin in &origins {
        let delay = (0..steps.len()).rfind(|&at| sign * excess(origin, at) < 0.0).map_or(0, |last| last + 1);
        let is_clearly_past = |at: usize| {
            let excess = value(origin, at).map(|value| sign * (value - EVEN));
            excess.value > 0.0 && excess.is_clear_of_zero(noise_factor(results.points()))
        };
        if (0..steps.len()).any(|at| value(origin, at).is_missing() || (at < delay && is_clearly_past(at))) {
            return None;
        }
        curves_by_delay.entry(delay).or_default().push(as_one(place_in_words(grid, others, origin)));
    }
    curves_by_delay.sort_keys();
    let (verb, side) = if sign > 0.0 { ("reaches", "above") } else { ("falls to", "below") };
    let always = curves_by_delay
        .shift_remove(&0)
        .map(|curves| format!("; it starts {side} that for {}", listed(curves)));
    let never = curves_by_delay
        .shift_remove(&steps.len())
        .map(|curves| format!("; it never does for {}", listed(curves)));
    let clause = |(position, (delay, curves)): (usize, (usize, Vec<String>))| {
        let step = if position == 0 {
            step_in_words(grid, axis, steps[delay])
        } else {
            axis.label(steps[delay]).into()
        };
        if others.is_empty() { format!("by {step}") } else { format!("by {step} for {}", listed(curves)) }
    };
    let clauses = lists::cut_short(curves_by_delay.into_iter().enumerate().map(clause), MOST_STEPS, |_| {
        "and later for others".into()
    });
    let rest: String = [never, always].into_iter().flatten().collect();
    Some(format!("{} {verb} 50% {}{rest}.", capitalised(&column.in_words()), clauses.join(", ")))
}
