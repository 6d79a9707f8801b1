//! The sets of a search, and how many of them it looks at. That counts work and not time, so every machine finds
//! the same.

use crate::analysis::Method;
use crate::scenario::{Axis, Compare, Scenario, Top};

/// Unless `tries` says otherwise, a search is exhaustive up to so many points of single attacks that it solves.
const SOLVED_POINTS: usize = 2_000_000;
/// As [`SOLVED_POINTS`], for points that are sampled, or in which attacks follow one another.
const COSTLY_POINTS: usize = 100_000;
/// A search that cannot be exhaustive gains little from more than one in so many of the affordable tries.
const PART_IF_TOO_MANY: usize = 10;
const ENOUGH_TRIES: usize = 5_000;
const FEWEST_TRIES: usize = 100;

/// How many sets a search has, and how many it tries.
pub(in crate::analysis) struct SearchPlan<'a> {
    /// The axes that compete, and have more than one step.
    pub(super) axes: Vec<&'a Axis>,
    pub(super) sets: usize,
    pub tries: usize,
}

impl<'a> SearchPlan<'a> {
    pub fn of(scenario: &'a Scenario, compare: &Compare, top: &Top, method: Method) -> Self {
        let grid = scenario.grid();
        let axes: Vec<&Axis> =
            compare.across.iter().map(|&axis| &grid.axes[axis]).filter(|axis| axis.len() > 1).collect();
        let sets: usize = axes.iter().map(|axis| axis.len()).product();

        let points =
            if method == Method::Sample || scenario.plays_fights() { COSTLY_POINTS } else { SOLVED_POINTS };
        let affordable =
            (points / scenario.points_of_set()).max(FEWEST_TRIES).max(PART_IF_TOO_MANY * top.count);
        let if_too_many = (affordable / PART_IF_TOO_MANY).max(affordable.min(ENOUGH_TRIES));
        let tries = top.tries.unwrap_or(if sets <= affordable { sets } else { if_too_many });
        Self { axes, sets, tries: tries.min(sets) }
    }

    /// The axes on which the winner is held against its neighbours.
    pub(super) fn slots(&self) -> &[&'a Axis] {
        if self.axes.len() > 1 { &self.axes } else { &[] }
    }

    /// The set with this `number`, read as a mixed-radix number with a digit for each axis.
    pub(super) fn nth(&self, mut number: usize) -> usize {
        let mut set = 0;
        for axis in &self.axes {
            set = axis.moved(set, number % axis.len());
            number /= axis.len();
        }
        set
    }
}
