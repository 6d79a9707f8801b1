//! Where a column has its least or its greatest value: one point, or the whole stretch that shares it.

use hitcurve_base::number::{DisplayUnit, significant};

use crate::analysis::Results;
use crate::report::words::{as_one, joined, listed, step_in_words};
use crate::scenario::{AxisId, Column};

/// A chance this near to 0 or 1 is shown as `<0.01%` or `>99.99%`.
const SATURATED: f64 = 1e-4;

/// The place of the extreme at `point`, as `defender block 60 to 75`. An axis that makes no difference is left out.
pub(super) fn place(results: &Results<'_>, column: &Column, axes: &[AxisId], point: usize) -> String {
    let grid = results.scenario().grid();
    let extreme = results.read(point, column);
    let is_saturated =
        column.about.unit == DisplayUnit::Percent && (extreme.is_sampled() || extreme.value.fract() != 0.0);
    let level = |value: f64| match value {
        0.0..SATURATED if is_saturated => 0.0,
        _ if is_saturated && value > 1.0 - SATURATED && value <= 1.0 => 1.0,
        _ => significant(value, 11),
    };
    let is_level = |other: usize| level(results.read(other, column).value) == level(extreme.value);

    // The points of a box that grows from `point`, along one axis after another.
    let mut inside = vec![point];
    let mut places = Vec::new();
    for axis in axes.iter().map(|&axis| &grid.axes[axis]) {
        let fits = |step: usize| inside.iter().all(|&point| is_level(axis.moved(point, step)));
        let mut steps = axis.ascending();
        if axis.is_numeric() {
            let own = steps.iter().position(|&step| step == axis.step(point)).unwrap_or_default();
            let start = steps[..own].iter().rposition(|&step| !fits(step)).map_or(0, |at| at + 1);
            steps = steps[start..].iter().copied().take_while(|&step| fits(step)).collect();
        } else {
            steps.retain(|&step| fits(step));
        }
        let name = |&step: &usize| step_in_words(grid, axis, step);
        places.push(match steps[..] {
            _ if steps.len() == axis.len() => String::new(),
            [only] if axes.len() == 1 => name(&only),
            [first, .., last] if axis.is_numeric() => format!("{} to {}", name(&first), axis.label(last)),
            _ => listed(steps.iter().map(|step| as_one(name(step))).collect()),
        });
        inside =
            steps.iter().flat_map(|&step| inside.iter().map(move |&point| axis.moved(point, step))).collect();
    }
    let has_more = grid.through(point, axes).filter(|&other| is_level(other)).count() > inside.len();
    places.extend(has_more.then(|| "among others".into()));
    joined(places, ", ")
}
