//! Which of two rosters attacks, and which defends.

use hitcurve_rules::fight::Team;

use super::words::{as_one, place_in_words};
use crate::scenario::{AxisId, Grid};

/// Two axes of names, set against each other.
#[derive(Clone, Copy)]
pub(super) struct Matchup {
    pub attackers: AxisId,
    pub defenders: AxisId,
}

impl Matchup {
    /// Of the axes of names among `axes`, those that are likeliest to be each side; `None` unless there are two.
    pub fn among(grid: &Grid, axes: &[AxisId]) -> Option<Self> {
        let mut rosters = axes.to_vec();
        rosters.retain(|&axis| !grid.axes[axis].is_numeric());
        let mut take = |team: Team| {
            let unlikeliness =
                |&at: &usize| (sets(grid, rosters[at], team.other()), !sets(grid, rosters[at], team));
            let likeliest = (0..rosters.len()).min_by_key(unlikeliness);
            Some(rosters.remove(likeliest?))
        };
        Some(Self { attackers: take(Team::Attacker)?, defenders: take(Team::Defender)? })
    }

    /// Those of `axes` that are neither side.
    pub fn others(self, axes: &[AxisId]) -> Vec<AxisId> {
        axes.iter().copied().filter(|axis| ![self.attackers, self.defenders].contains(axis)).collect()
    }
}

/// Whether the steps of `axis` set a stat of `team`.
fn sets(grid: &Grid, axis: AxisId, team: Team) -> bool {
    grid.axes[axis]
        .stats()
        .any(|stat| Team::of_stat(grid.stat_name(stat)).is_some_and(|(own, _)| own == team))
}

/// Where `point` stands on `axes`, with its preposition: `for Mage against Golem`, or `at defender AC 15`.
pub(super) fn case_in_words(grid: &Grid, axes: &[AxisId], point: usize) -> String {
    let name = |axis: AxisId| as_one(place_in_words(grid, &[axis], point));
    let is_of_two_sides = |sides: &Matchup| {
        sets(grid, sides.defenders, Team::Defender) && !sets(grid, sides.attackers, Team::Defender)
    };
    if let Some(sides) = Matchup::among(grid, axes).filter(is_of_two_sides) {
        let others = sides.others(axes);
        let at = if others.is_empty() {
            String::new()
        } else {
            format!(" at {}", place_in_words(grid, &others, point))
        };
        return format!("for {} against {}{at}", name(sides.attackers), name(sides.defenders));
    }
    let has_numbers = axes.iter().any(|&axis| grid.axes[axis].is_numeric());
    format!("{} {}", if has_numbers { "at" } else { "for" }, place_in_words(grid, axes, point))
}
