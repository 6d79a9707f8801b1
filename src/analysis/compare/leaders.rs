//! The overall ranking, where every axis competes: its order, and what each of the winner's choices adds.

use super::Standing;
use crate::analysis::Estimate;
use crate::scenario::{Axis, Compare, Grid};

/// The contenders in order of rank, in a run that has a single ranking.
pub(crate) struct Leaders {
    /// A point of each contender, the best first; last come those that have no rank.
    pub order: Vec<usize>,
    /// Whether every contender was looked at, and measured exactly.
    pub is_proven: bool,
    /// The winner's step on each competing axis. Empty unless several axes compete.
    pub slots: Vec<WinningStep>,
}

/// One competing axis of the winner.
pub(crate) struct WinningStep {
    pub axis: String,
    pub choice: String,
    /// The next best choice on this axis, with the other axes as they are, and the winner's value less that one's.
    pub next_best: Option<(String, Estimate)>,
}

impl WinningStep {
    pub(crate) fn new(grid: &Grid, axis: &Axis, winner: usize, next_best: Option<(usize, Estimate)>) -> Self {
        let choice = |point: usize| grid.label_in_words(axis, axis.step(point));
        Self {
            axis: axis.name.clone(),
            choice: choice(winner),
            next_best: next_best.map(|(point, gain)| (choice(point), gain)),
        }
    }
}

impl Leaders {
    /// `is_exact` says whether all that `by` and `where` read is exact. `value` gives what a point is ranked by.
    pub(crate) fn of(
        grid: &Grid,
        compare: &Compare,
        standings: &[Standing],
        is_exact: bool,
        value: impl Fn(usize) -> Estimate,
    ) -> Self {
        let rank = |point: usize| standings[point].rank.value;
        let mut order = grid.combinations(&compare.across);
        order.sort_by_key(|&point| if rank(point).is_nan() { usize::MAX } else { rank(point) as usize });
        let is_settled = |&point: &usize| standings[point].is_barred || !value(point).is_missing();
        let mut leaders =
            Self { is_proven: is_exact && order.iter().all(is_settled), order, slots: Vec::new() };

        let competing = compare.across.iter().map(|&axis| &grid.axes[axis]).filter(|axis| axis.len() > 1);
        if let Some(winner) = leaders.winner(standings).filter(|_| competing.clone().count() > 1) {
            let slot = |axis: &Axis| {
                let rivals = (0..axis.len()).map(|step| axis.moved(winner, step));
                let ranked = rivals.filter(|&rival| rival != winner && !rank(rival).is_nan());
                let next_best = ranked.min_by(|&a, &b| rank(a).total_cmp(&rank(b)));
                WinningStep::new(
                    grid,
                    axis,
                    winner,
                    next_best.map(|rival| (rival, value(winner).minus(value(rival)))),
                )
            };
            leaders.slots = competing.map(slot).collect();
        }
        leaders
    }

    /// The best contender's point, if any has a rank.
    pub fn winner(&self, standings: &[Standing]) -> Option<usize> {
        Some(self.order[0]).filter(|&first| !standings[first].rank.is_missing())
    }
}
