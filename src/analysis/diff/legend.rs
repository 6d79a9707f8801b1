//! What the columns of a stored `results.csv` mean.

use hitcurve_base::number::DisplayUnit;
use hitcurve_rules::fight::FightOutcome;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::contest::Contest;
use crate::analysis::Results;
use crate::scenario::{AxisId, Column, Part, QuantityKind, Scenario, Statistic};

/// The meaning of each column of `results.csv`. A run leaves it among its CSV files, for `diff`.
#[derive(Deserialize)]
pub(crate) struct Legend {
    /// The first columns, which name the point.
    pub axes: Vec<String>,
    /// The columns after the axes, in order.
    pub columns: Vec<ColumnMeaning>,
    /// What `compare.csv` ranks.
    pub contest: Option<Contest>,
}

/// What a report stores of a [`Column`].
#[derive(Deserialize)]
pub(crate) struct ColumnMeaning {
    pub name: String,
    pub subject: String,
    pub part: Part,
    pub kind: QuantityKind,
    pub unit: DisplayUnit,
    /// The axes that it runs along, if it is repeated along others.
    pub along: Option<Vec<String>>,
}

impl Legend {
    pub fn of(results: &Results<'_>) -> Self {
        let axes = results.scenario().grid().columns().map(|axis| axis.name.clone());
        let columns = results.listed_columns().into_iter().map(|column| ColumnMeaning {
            name: column.name.clone(),
            subject: column.subject.clone(),
            part: column.part,
            kind: column.about.kind,
            unit: column.about.unit,
            along: along(results.scenario(), column),
        });
        Self { axes: axes.collect(), columns: columns.collect(), contest: Contest::of(results) }
    }

    /// Whether `header` has exactly this legend's columns.
    pub(super) fn describes(&self, header: &[String]) -> bool {
        self.axes.iter().chain(self.columns.iter().map(|column| &column.name)).eq(header)
    }

    /// The columns that say how a trial ends: in a fight, those of the fight.
    pub(super) fn outcomes(&self) -> Vec<&str> {
        let is_counted =
            |column: &&ColumnMeaning| column.kind == QuantityKind::Share && column.part == Part::Exact;
        let all: Vec<&str> = self.columns.iter().filter(is_counted).map(|column| &*column.subject).collect();
        let of_fights = FightOutcome::ALL.map(FightOutcome::name);
        if of_fights.iter().all(|name| all.contains(name)) { of_fights.into() } else { all }
    }

    /// Infers a legend from the names in `header`, for a report that was stored without one. `holds_shares` says
    /// whether all of a column's numbers lie from 0 to 1.
    pub(super) fn guessed(header: &[String], axes: usize, holds_shares: impl Fn(&str) -> bool) -> Self {
        let (axes, names) = header.split_at(axes);
        let all: FxHashSet<&str> = names.iter().map(String::as_str).collect();
        let has = |stem: &str, suffix: &str| all.contains(format!("{stem}{suffix}").as_str());
        let is_fight = FightOutcome::ALL.iter().all(|outcome| has(outcome.name(), "_exact"));
        let meaning = |name: &String| {
            let as_part = |&part: &Part| {
                let stem = name.strip_suffix(part.suffix())?;
                (has(stem, "") && has(stem, "_low")).then_some((stem, part))
            };
            let (stem, part) = Part::BOUNDS_AND_EXACT.iter().find_map(as_part).unwrap_or((name, Part::Plain));
            let as_statistic = |statistic: Statistic| {
                let output = stem.strip_suffix(statistic.suffix())?;
                ["_sd", "_min", "_max"]
                    .iter()
                    .all(|own| has(output, own))
                    .then_some((output, statistic.kind()))
            };
            // In a fight, an output's mean for each attack has the same columns as an outcome.
            let is_mean = is_fight && has(stem, "_exact") && (has(stem, "_total_sd") || !holds_shares(stem));
            let otherwise = if is_mean {
                (stem, QuantityKind::Mean)
            } else if has(stem, "_exact") || stem.starts_with("kill_within_") {
                (stem, QuantityKind::Share)
            } else {
                (stem, QuantityKind::Formula)
            };
            let (subject, kind) = Statistic::ALL.into_iter().find_map(as_statistic).unwrap_or(otherwise);
            let unit = if kind == QuantityKind::Share { DisplayUnit::Percent } else { DisplayUnit::Number };
            ColumnMeaning { name: name.clone(), subject: subject.into(), part, kind, unit, along: None }
        };
        Self { axes: axes.to_vec(), columns: names.iter().map(meaning).collect(), contest: None }
    }
}

/// The axes that `column` runs along; `None` if that is all of them.
fn along(scenario: &Scenario, column: &Column) -> Option<Vec<String>> {
    let axes = scenario.axes_of(column);
    (axes.len() < scenario.grid().varying().len()).then(|| names_of(scenario, &axes))
}

/// The names of `axes`, as the tables have them.
pub(super) fn names_of(scenario: &Scenario, axes: &[AxisId]) -> Vec<String> {
    scenario.grid().columns_of(axes).iter().map(|axis| axis.name.clone()).collect()
}
