//! Some axes in one role of a chart, and which of their steps it shows.

use hitcurve_base::number::grouped;

use super::ChartStep;
use crate::report::scope::Scope;
use crate::report::thinning::{ShownValue, basis, steps_to_show, thinned};
use crate::report::words::{capitalised, in_words};
use crate::scenario::{AxisId, joined_labels};

/// The axes that make a chart's x, its series or its panels, with the steps that are shown.
pub(super) struct Dimension<'a> {
    scope: &'a Scope<'a>,
    /// What the steps are chosen by; without it they are spread evenly.
    measure: Option<ShownValue<'a>>,
    pub axes: Vec<AxisId>,
    /// The offset of each combination that is shown, from a point at step 0 of these axes.
    pub offsets: Vec<usize>,
    combinations: usize,
}

impl<'a> Dimension<'a> {
    /// Shows at most `most` combinations of the steps of `axes`.
    pub fn new(scope: &'a Scope<'a>, axes: &[AxisId], most: usize, measure: Option<ShownValue<'a>>) -> Self {
        let all = scope.steps(axes);
        let offsets = match measure {
            Some(measure) if all.len() > most => steps_to_show(scope, axes, most, measure),
            _ => thinned(&all, most),
        };
        Self { scope, measure, axes: axes.into(), offsets, combinations: all.len() }
    }

    /// Keeps about this `share` of its steps, and fewer than it had; `false` if it has only the `fewest`.
    pub fn shrink(&mut self, share: f64, fewest: usize) -> bool {
        let shown = self.offsets.len();
        if shown > fewest {
            let most = ((shown as f64 * share) as usize).clamp(fewest, shown - 1);
            *self = Self::new(self.scope, &self.axes, most, self.measure);
        }
        shown > fewest
    }

    pub fn is_number_line(&self) -> bool {
        is_number_line(self.scope, &self.axes)
    }

    pub fn title(&self) -> String {
        capitalised(&named(self.scope, &self.axes))
    }

    pub fn steps(&self) -> Vec<ChartStep> {
        let axes = || self.axes.iter().map(|&axis| &self.scope.grid().axes[axis]);
        let step = |&offset: &usize| {
            let labels: Vec<_> =
                axes().map(|axis| self.scope.grid().label_in_words(axis, axis.step(offset))).collect();
            let number = axes().next().and_then(|axis| axis.number(axis.step(offset)));
            ChartStep { position: number.map_or(0.0, |number| number.float()), label: joined_labels(&labels) }
        };
        self.offsets.iter().map(step).collect()
    }

    /// `7 of 13 steps of attacker bonus`, if it is thinned.
    pub fn left_out(&self) -> Option<String> {
        let shown = self.offsets.len();
        (shown < self.combinations).then(|| {
            let basis = self.measure.and_then(|_| basis(self.scope, &self.axes, &self.offsets));
            let basis = basis.map(|basis| format!(" ({basis})")).unwrap_or_default();
            let all = grouped(self.combinations as u64);
            format!("{shown} of {all} steps of {}{basis}", self.title().to_lowercase())
        })
    }
}

fn named(scope: &Scope<'_>, axes: &[AxisId]) -> String {
    axes.iter().map(|&axis| in_words(&scope.grid().axes[axis].name)).collect::<Vec<_>>().join(" + ")
}

/// Whether `axes` are one axis of numbers, along which the scope's points differ.
pub(super) fn is_number_line(scope: &Scope<'_>, axes: &[AxisId]) -> bool {
    matches!(*axes, [axis] if scope.grid().axes[axis].is_numeric() && scope.axes.contains(&axis))
}

/// A few points, for charts that give each a panel.
pub(super) struct PointsToShow {
    pub points: Vec<usize>,
    pub left_out: Option<String>,
}

impl PointsToShow {
    /// All points if they are at `most` so many. Else the steps of `axes`, halfway along the others. With no `axes`
    /// given: the contenders, builds or rows; else the ends and the middle of the first sweep.
    pub fn of(scope: &Scope<'_>, axes: &[AxisId], most: usize, measure: ShownValue<'_>) -> Self {
        let all = scope.points().len();
        if all <= most && axes.is_empty() {
            return Self { points: scope.points().into(), left_out: None };
        }
        let (axes, most) = if axes.is_empty() { usual_axes(scope, most) } else { (axes.into(), most) };
        let mut slice = scope.clone();
        for &axis in scope.axes.iter().filter(|axis| !axes.contains(axis)) {
            let steps = slice.steps(&[axis]);
            slice = slice.only(|point| scope.offset(&[axis], point) == steps[(steps.len() - 1) / 2]);
        }
        let origin = slice.points()[0] - slice.offset(&axes, slice.points()[0]);
        let offsets = steps_to_show(&slice, &axes, most, measure);
        let basis =
            basis(&slice, &axes, &offsets).map(|basis| format!(" (of {}: {basis})", named(scope, &axes)));
        let basis = basis.unwrap_or_default();
        let left_out = format!("{} of {} points{basis}", offsets.len(), grouped(all as u64));
        let points: Vec<usize> = offsets.iter().map(|offset| origin + offset).collect();
        Self { left_out: Some(left_out).filter(|_| points.len() < all), points }
    }
}

/// The axes whose steps get panels if none are given, and how many of their steps to show.
fn usual_axes(scope: &Scope<'_>, most: usize) -> (Vec<AxisId>, usize) {
    let mut compared = scope.compared();
    compared.retain(|axis| scope.axes.contains(axis));
    match scope.axes.iter().rfind(|&&axis| !scope.grid().axes[axis].is_numeric()) {
        Some(names) if compared.contains(names) => (compared, most),
        Some(&names) => (vec![names], most),
        None => (vec![scope.axes[0]], if scope.steps(&scope.axes[..1]).len() > most { 3 } else { most }),
    }
}
