//! The points that a chart, a table or a sentence is about.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::Results;
use crate::scenario::{AxisId, Grid};

/// Some of a run's points, and never none.
#[derive(Clone)]
pub(crate) struct Scope<'a> {
    pub results: &'a Results<'a>,
    /// The axes on which the points differ.
    pub axes: Vec<AxisId>,
    /// The points, in ascending order.
    points: Arc<[usize]>,
    /// The steps that a reader has narrowed it to.
    pub pins: Vec<Pin>,
}

/// An axis held at one step.
#[derive(Clone, Copy)]
pub(crate) struct Pin {
    pub axis: AxisId,
    pub step: usize,
}

impl<'a> Scope<'a> {
    pub fn whole(results: &'a Results<'a>) -> Self {
        let axes = results.scenario().grid().varying();
        Self { results, axes, points: (0..results.points()).collect(), pins: Vec::new() }
    }

    /// The points that are `wanted`; all of them if none is.
    pub fn only(&self, wanted: impl Fn(usize) -> bool) -> Self {
        let points: Vec<usize> = self.points.iter().copied().filter(|&point| wanted(point)).collect();
        if points.is_empty() { self.clone() } else { self.with(points) }
    }

    /// The points at these steps, if there are any. It looks at no others, so many slices cost no more than the whole.
    pub fn at(&self, pins: &[Pin]) -> Option<Self> {
        let grid = self.grid();
        let through =
            pins.iter().fold(self.points[0], |point, pin| grid.axes[pin.axis].moved(point, pin.step));
        let mut free = self.axes.clone();
        free.retain(|&axis| pins.iter().all(|pin| pin.axis != axis));
        let mut points: Vec<usize> =
            grid.through(through, &free).filter(|&point| self.contains(point)).collect();
        points.sort_unstable();
        (!points.is_empty()).then(|| Self { pins: pins.into(), ..self.with(points) })
    }

    pub fn is_pinned(&self, axis: AxisId) -> bool {
        self.pins.iter().any(|pin| pin.axis == axis)
    }

    /// For values that run along `axes` and are repeated along the others: one point for each value.
    pub fn along(&self, axes: &[AxisId]) -> Self {
        let mut repeated = self.axes.clone();
        repeated.retain(|axis| !axes.contains(axis));
        if repeated.is_empty() {
            return self.clone();
        }
        let mut points: Vec<usize> =
            self.points.iter().map(|&point| point - self.offset(&repeated, point)).collect();
        points.sort_unstable();
        points.dedup();
        self.with(points)
    }

    /// The points other than the baseline's, which has no change to show.
    pub fn without_baseline(&self) -> Self {
        let compared = self.compared();
        self.only(|point| self.offset(&compared, point) != 0)
    }

    fn with(&self, points: Vec<usize>) -> Self {
        let varies = |&axis: &AxisId| {
            let axis = &self.grid().axes[axis];
            points.iter().any(|&point| axis.step(point) != axis.step(points[0]))
        };
        let axes = self.axes.iter().copied().filter(varies).collect();
        Self { results: self.results, axes, points: points.into(), pins: self.pins.clone() }
    }

    pub fn grid(&self) -> &'a Grid {
        self.results.scenario().grid()
    }

    pub fn points(&self) -> &[usize] {
        &self.points
    }

    pub fn contains(&self, point: usize) -> bool {
        self.points.binary_search(&point).is_ok()
    }

    /// How far `point` lies from the one that differs only in standing at step 0 of `axes`.
    pub fn offset(&self, axes: &[AxisId], point: usize) -> usize {
        self.grid().projected(point, axes)
    }

    /// The offset of each combination of steps that the points have on `axes`; a number line's from the lowest up.
    pub fn steps(&self, axes: &[AxisId]) -> Vec<usize> {
        let grid = self.grid();
        let mut offsets = if self.points.len() == grid.len() {
            grid.combinations(axes)
        } else {
            let offsets: FxHashSet<usize> =
                self.points.iter().map(|&point| self.offset(axes, point)).collect();
            offsets.into_iter().collect()
        };
        offsets.sort_unstable();
        if let [axis] = *axes {
            let axis = &grid.axes[axis];
            offsets.sort_by_key(|&offset| axis.number(axis.step(offset)).map(|number| number.rank()));
        }
        offsets
    }

    /// Whether any point has another for its baseline.
    pub fn has_changes(&self) -> bool {
        let compared = self.compared();
        !compared.is_empty() && self.points.iter().any(|&point| self.offset(&compared, point) != 0)
    }

    /// The axes whose first steps are the baseline: those that compete, or else the builds.
    pub fn compared(&self) -> Vec<AxisId> {
        let mut axes = match self.results.scenario().compare() {
            Some(compare) if !compare.across.is_empty() => compare.across.clone(),
            _ => self.grid().builds().into_iter().collect(),
        };
        axes.retain(|&axis| self.grid().axes[axis].len() > 1);
        axes
    }
}
