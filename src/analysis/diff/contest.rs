//! What a stored `compare.csv` ranks, and by what.

use hitcurve_base::number::DisplayUnit;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::legend::names_of;
use crate::analysis::{Estimate, Results};

/// The terms of a ranking: what competes, where, and by what.
#[derive(Clone, Deserialize)]
pub(crate) struct Contest {
    /// What is ranked by: a column's name, or a formula.
    pub by: String,
    pub unit: DisplayUnit,
    /// The axes whose combinations compete.
    pub across: Vec<String>,
    /// The axes at each step of which they are ranked anew.
    pub along: Vec<String>,
    /// Whether only the best contenders have rows.
    pub is_top: bool,
}

/// One row of `compare.csv`.
pub(super) struct StoredStanding {
    /// NaN if the row has no rank.
    pub rank: f64,
    pub is_baseline: bool,
    /// The value and the ends of its interval, as they are written.
    pub cells: [String; 3],
    /// The value with its interval; `None` in a report from a release that wrote no ends.
    pub value: Option<Estimate>,
}

/// A stored report's ranking.
pub(super) struct Ranked {
    pub contest: Contest,
    /// Each row's rank, or NaN, and its value.
    pub rows: Vec<(f64, Estimate)>,
}

impl Contest {
    /// Stands for a formula whose text is lost with the report's legend.
    pub(super) const UNNAMED: &str = "the value in compare.csv";

    pub(super) fn of(results: &Results<'_>) -> Option<Self> {
        let scenario = results.scenario();
        let compare = scenario.compare().filter(|_| results.ranking().is_some())?;
        Some(Self {
            by: compare.by.name.clone(),
            unit: compare.by.about.unit,
            across: names_of(scenario, &compare.across),
            along: names_of(scenario, &compare.idle_axes(scenario.grid())),
            is_top: results.search().is_some(),
        })
    }

    /// Infers the terms of a report that has no legend. The baseline keeps to one step of each axis that competes, and
    /// has every step of the others. `label` gives a row's cell on the axis at a position.
    pub(super) fn guessed<'a>(
        (by, unit): (&str, DisplayUnit),
        axes: &[String],
        standings: &[StoredStanding],
        label: impl Fn(usize, usize) -> &'a str,
    ) -> Self {
        let mut contest = Self { by: by.into(), unit, across: Vec::new(), along: Vec::new(), is_top: false };
        for (position, axis) in axes.iter().enumerate() {
            let varies_over = |counts: fn(&StoredStanding) -> bool| {
                let rows = (0..standings.len()).filter(|&row| counts(&standings[row]));
                rows.map(|row| label(row, position)).collect::<FxHashSet<_>>().len() > 1
            };
            if varies_over(|standing| standing.is_baseline) {
                contest.along.push(axis.clone());
            } else if varies_over(|_| true) {
                contest.across.push(axis.clone());
            }
        }
        contest
    }

    /// The terms of both, if a rank means the same in either.
    pub(super) fn shared_with(&self, old: &Self) -> Option<Self> {
        let meet = |some: &[String], others: &[String]| some.iter().any(|axis| others.contains(axis));
        let is_other_measure =
            self.by != old.by && ![&self.by, &old.by].iter().any(|by| *by == Self::UNNAMED);
        if is_other_measure || meet(&self.across, &old.along) || meet(&self.along, &old.across) {
            return None;
        }
        let either = |own: &[String], others: &[String]| {
            own.iter().chain(others.iter().filter(|axis| !own.contains(axis))).cloned().collect()
        };
        Some(Self {
            across: either(&self.across, &old.across),
            along: either(&self.along, &old.along),
            is_top: self.is_top || old.is_top,
            ..self.clone()
        })
    }
}
