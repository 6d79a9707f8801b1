//! Outliers in a roster (an axis of names), found by the median absolute deviation.

use hitcurve_base::number::DisplayUnit;
use rustc_hash::FxHashSet;

use super::ranges::ColumnRange;
use crate::analysis::{Estimate, Results, noise_factor};
use crate::report::scope::Scope;
use crate::report::words::{as_one, in_words, listed};
use crate::scenario::{AxisId, AxisKind, Column, Quantity};

const FEWEST_NAMES: usize = 5;
const MOST_SENTENCES: usize = 3;
const MOST_COLUMNS: usize = 4;
/// The least distance of an outlier, in standard deviations as estimated from the median absolute deviation:
/// Iglewicz and Hoaglin's modified z-score.
const FAR: f64 = 3.5;
/// A normal distribution's standard deviation, in median and in mean absolute deviations.
const PER_MEDIAN_DEVIATION: f64 = 1.4826;
const PER_MEAN_DEVIATION: f64 = 1.2533;
/// An outlier's least gap, as a share of the median. In a nearly level roster, a trifle would otherwise stand out.
const LEAST_GAP: f64 = 0.1;
/// Chances nearer than this to 0 or 1 count as equally far out.
const LEAST_CHANCE: f64 = 0.001;

/// The outliers in a patch's changes, and in the first columns that vary: those that are asked for, if any is.
pub(super) fn sentences(results: &Results<'_>, ranges: &[ColumnRange<'_>]) -> Vec<String> {
    let scenario = results.scenario();
    let rosters = rosters(results);
    if rosters.is_empty() {
        return Vec::new();
    }
    let whole = Scope::whole(results);
    let compared = whole.compared();
    let varying = ranges.iter().filter(|range| !range.is_constant);
    let is_any_asked = varying.clone().any(|range| range.is_asked);
    let levels = varying.filter(|range| range.is_asked == is_any_asked).map(|range| range.column);
    let is_patch = whole.steps(&compared).len() == 2;
    let delta = scenario.columns().plain().find(|column| is_patch && column.quantity == Quantity::Delta);

    let mut said = FxHashSet::default();
    let mut sentences = Vec::new();
    for column in delta.into_iter().chain(levels.take(MOST_COLUMNS)) {
        let mut scope = whole.along(&scenario.axes_of(column));
        if column.quantity == Quantity::Delta {
            scope = scope.without_baseline();
        }
        for &axis in rosters.iter().filter(|axis| scope.axes.contains(axis)) {
            let means = means(&scope, axis, column);
            let is_chance = column.about.unit == DisplayUnit::Percent && column.quantity != Quantity::Delta;
            let outliers = Outliers::among(&means, |value| value);
            let Some(outliers) = outliers.or_else(|| Outliers::among(&means, log_odds).filter(|_| is_chance))
            else {
                continue;
            };
            let mut steps: Vec<usize> = outliers.far.iter().map(|&(step, _)| step).collect();
            steps.sort_unstable();
            // Who misses most also hits least.
            if said.insert((axis, steps)) {
                sentences.push(outliers.sentence(&scope, axis, column));
            }
        }
    }
    sentences.truncate(MOST_SENTENCES);
    sentences
}

/// The axes of enough names. The parts of a set are left to its ranking.
pub(super) fn rosters(results: &Results<'_>) -> Vec<AxisId> {
    let scenario = results.scenario();
    let is_roster = |&id: &AxisId| {
        let axis = &scenario.grid().axes[id];
        let is_part = scenario
            .compare()
            .is_some_and(|compare| compare.across.len() > 1 && compare.across.contains(&id));
        let is_made = matches!(axis.kind, AxisKind::Spend | AxisKind::Sets);
        axis.len() >= FEWEST_NAMES && !axis.is_numeric() && !is_made && !is_part
    };
    scenario.grid().axes.keys().filter(is_roster).collect()
}

/// For each step of `axis`, the mean over the other axes; missing if any value is.
fn means(scope: &Scope<'_>, axis: AxisId, column: &Column) -> Vec<Estimate> {
    let axis = &scope.grid().axes[axis];
    let mut points = vec![Vec::new(); axis.len()];
    scope.points().iter().for_each(|&point| points[axis.step(point)].push(point));
    points
        .iter()
        .map(|points| Estimate::mean(points.iter().map(|&point| scope.results.read(point, column))))
        .collect()
}

/// The steps of a roster that lie far from its median.
struct Outliers {
    median: Estimate,
    /// Each one's step and value, the farthest first.
    far: Vec<(usize, Estimate)>,
}

impl Outliers {
    /// Distances are measured after `scale`, which must rise.
    fn among(values: &[Estimate], scale: fn(f64) -> f64) -> Option<Self> {
        let known: Vec<(usize, Estimate)> =
            values.iter().copied().enumerate().filter(|(_, value)| !value.is_missing()).collect();
        if known.len() < FEWEST_NAMES {
            return None;
        }
        let median_of =
            |end: fn(Estimate) -> f64| median(known.iter().map(|&(_, value)| end(value)).collect());
        let middle = Estimate::spanning(
            median_of(|own| own.value),
            [median_of(|own| own.low), median_of(|own| own.high)],
        );
        let gap = |value: Estimate| (scale(value.value) - scale(middle.value)).abs();
        let gaps: Vec<f64> = known.iter().map(|&(_, value)| gap(value)).collect();
        let deviation = match median(gaps.clone()) {
            // Most are equal, which leaves the median nothing to go by.
            0.0 => {
                PER_MEAN_DEVIATION * gaps.iter().filter(|gap| gap.is_finite()).sum::<f64>()
                    / gaps.len() as f64
            }
            usual => PER_MEDIAN_DEVIATION * usual,
        };
        let is_far = |&(_, value): &(usize, Estimate)| {
            gap(value) > FAR * deviation
                && (value.value - middle.value).abs() > LEAST_GAP * middle.value.abs()
                && value.minus(middle).is_clear_of_zero(noise_factor(known.len()))
        };
        let mut far: Vec<(usize, Estimate)> = known.iter().copied().filter(is_far).collect();
        far.sort_by(|a, b| gap(b.1).total_cmp(&gap(a.1)));
        // Past a third, they are a group of their own.
        (!far.is_empty() && 3 * far.len() <= known.len()).then_some(Self { median: middle, far })
    }

    fn sentence(&self, scope: &Scope<'_>, axis: AxisId, column: &Column) -> String {
        let grid = scope.grid();
        let subject = format!("{}{}", if column.about.is_change { "the " } else { "" }, column.in_words());
        let number = |value: Estimate| column.shown(value);
        let named = |&(step, value): &(usize, Estimate)| {
            format!(
                "{} ({})",
                as_one(grid.contender_in_words(&[axis], grid.axes[axis].moved(0, step))),
                number(value)
            )
        };
        let name_of = |&axis: &AxisId| in_words(&grid.axes[axis].name);
        let others: Vec<String> = scope.axes.iter().filter(|&&other| other != axis).map(name_of).collect();
        let averaged =
            if others.is_empty() { String::new() } else { format!(", averaged over {}", listed(others)) };
        format!(
            "{} {} out in {subject}{averaged}: the median is {}.",
            listed(self.far.iter().map(named).collect()),
            if self.far.len() == 1 { "stands" } else { "stand" },
            number(self.median),
        )
    }
}

/// Chances crowd between 0 and 1, so among widely spread ones, one that is all but certain is far only on this scale.
fn log_odds(chance: f64) -> f64 {
    let chance = chance.clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
    libm::log(chance / (1.0 - chance))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
