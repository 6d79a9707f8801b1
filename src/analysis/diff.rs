//! What moved between two `results.csv` files, beyond noise. It needs no other file of a report.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Estimate;
use super::statistics::noise_factor;
use crate::error::{Error, Result};
use crate::limits::REPORT_BYTES;
use crate::source::read_bytes;

/// Exact values are written with twelve digits, of which the last may differ by rounding.
const ROUNDING: f64 = 1e-10;

pub(crate) struct Table {
    header: Vec<String>,
    rows: Vec<csv::StringRecord>,
    trials: usize,
}

#[derive(Default)]
pub(crate) struct Changes {
    /// The largest first.
    pub moved: Vec<Move>,
    pub added_points: Vec<String>,
    pub removed_points: Vec<String>,
    pub added_columns: Vec<String>,
    pub removed_columns: Vec<String>,
}

pub(crate) struct Move {
    pub point: String,
    pub column: String,
    pub old: Reading,
    pub new: Reading,
    pub is_share: bool,
    /// A share's change; any other value's as a part of the larger of the two.
    size: f64,
}

pub(crate) enum Reading {
    Number(Estimate),
    Text(String),
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.moved.is_empty()
            && [&self.added_points, &self.removed_points, &self.added_columns, &self.removed_columns]
                .iter()
                .all(|list| list.is_empty())
    }
}

/// Where one quantity's cells stand in a table.
#[derive(Clone, Copy)]
struct Quantity {
    plain: usize,
    bounds: Option<(usize, usize)>,
    exact: Option<usize>,
    is_share: bool,
    /// A sample's spread or quantile, whose noise the file does not give.
    needs_exact_run: bool,
}

impl Table {
    pub fn read(path: &Path) -> Result<Self> {
        let malformed = |cause: csv::Error| Error::new(format!("{}: {cause}", path.display()));
        let bytes = read_bytes(path, REPORT_BYTES)?;
        let mut reader = csv::Reader::from_reader(&bytes[..]);
        let header: Vec<String> = reader.headers().map_err(malformed)?.iter().map(str::to_owned).collect();
        let trials = header.iter().position(|name| name == "trials");
        let trials = trials.ok_or_else(|| {
            Error::new(format!("{} is not a hitcurve report: it has no `trials` column", path.display()))
        })?;
        Ok(Self { header, rows: reader.records().collect::<Result<_, _>>().map_err(malformed)?, trials })
    }

    /// The point's own columns: every swept stat, and as many more as it takes to tell the rows apart.
    fn key_names(&self) -> &[String] {
        let swept = self.header[..self.trials]
            .iter()
            .rposition(|name| name.contains('.') || name == "build")
            .map_or(0, |last| last + 1);
        let tells_apart = |&count: &usize| {
            let mut seen = FxHashSet::default();
            self.rows.iter().all(|row| seen.insert(row.iter().take(count).collect::<Vec<_>>()))
        };
        &self.header[..(swept..self.trials).find(tells_apart).unwrap_or(self.trials)]
    }

    /// Each row under its point's description.
    fn points(&self, keys: &[&String]) -> Vec<(String, &csv::StringRecord)> {
        let columns: Vec<(&String, usize)> = keys
            .iter()
            .filter_map(|&key| Some((key, self.header.iter().position(|name| name == key)?)))
            .collect();
        let describe = |row: &csv::StringRecord| {
            let parts = columns
                .iter()
                .map(|&(name, at)| format!("{name} = {}", row[at].strip_prefix('\'').unwrap_or(&row[at])));
            parts.collect::<Vec<_>>().join(", ")
        };
        self.rows.iter().map(|row| (describe(row), row)).collect()
    }

    fn quantities(&self, keys: &[&String]) -> Vec<(&String, Quantity)> {
        let positions: FxHashMap<&str, usize> =
            self.header.iter().enumerate().map(|(at, name)| (name.as_str(), at)).collect();
        let beside = |name: &str, suffix: &str| positions.get(format!("{name}{suffix}").as_str()).copied();
        let belongs_to = |name: &str, suffixes: &[&str], sibling: &str| {
            suffixes.iter().any(|suffix| {
                name.strip_suffix(suffix)
                    .is_some_and(|stem| beside(stem, "").is_some() && beside(stem, sibling).is_some())
            })
        };
        let own = self.header.iter().enumerate().filter(|&(at, name)| {
            at != self.trials
                && !keys.contains(&name)
                && !belongs_to(name, &["_low", "_high", "_exact"], "_low")
        });
        own.map(|(plain, name)| {
            let exact = beside(name, "_exact");
            let is_share =
                (exact.is_some() && beside(name, "_sd").is_none()) || name.starts_with("kill_within_");
            let needs_exact_run = belongs_to(name, &["_sd", "_min", "_p05", "_p50", "_p95", "_max"], "_sd");
            (
                name,
                Quantity {
                    plain,
                    bounds: beside(name, "_low").zip(beside(name, "_high")),
                    exact,
                    is_share,
                    needs_exact_run,
                },
            )
        })
        .collect()
    }

    fn reading(&self, row: &csv::StringRecord, quantity: Quantity) -> Option<Reading> {
        let number = |at: usize| row[at].parse::<f64>().ok();
        if quantity.needs_exact_run && &row[self.trials] != "0" {
            return None;
        }
        Some(match (quantity.exact.and_then(number), number(quantity.plain)) {
            (Some(exact), _) => Reading::Number(Estimate::exact(exact)),
            (_, Some(value)) => {
                let ends = quantity.bounds.into_iter().flat_map(|(low, high)| [low, high]);
                Reading::Number(Estimate::spanning(value, ends.map(|at| number(at).unwrap_or(f64::NAN))))
            }
            _ => Reading::Text(row[quantity.plain].into()),
        })
    }

    /// An upper bound on the comparisons that a diff makes in this table.
    pub fn cells(&self) -> usize {
        self.rows.len() * self.header.len()
    }
}

/// `comparisons` counts those of the whole diff, so that its false alarms are as rare as a run's.
pub(crate) fn changes(old: &Table, new: &Table, comparisons: usize) -> Changes {
    let mut keys: Vec<&String> = new.key_names().iter().collect();
    keys.extend(old.key_names().iter().filter(|name| !new.key_names().contains(name)));
    let (old_points, new_points) = (old.points(&keys), new.points(&keys));
    let (old_quantities, new_quantities) = (old.quantities(&keys), new.quantities(&keys));
    let mut changes = Changes {
        moved: Vec::new(),
        added_points: missing_from(&old_points, &new_points),
        removed_points: missing_from(&new_points, &old_points),
        added_columns: missing_from(&old_quantities, &new_quantities),
        removed_columns: missing_from(&new_quantities, &old_quantities),
    };
    let old_rows: FxHashMap<&String, &csv::StringRecord> =
        old_points.iter().map(|(point, row)| (point, *row)).collect();
    let old_quantities: FxHashMap<&String, Quantity> = old_quantities.into_iter().collect();
    let factor = noise_factor(comparisons);
    for (point, new_row) in &new_points {
        for &(column, quantity) in &new_quantities {
            let before = old_rows
                .get(point)
                .zip(old_quantities.get(column))
                .and_then(|(row, &quantity)| old.reading(row, quantity));
            let Some((before, after)) = before.zip(new.reading(new_row, quantity)) else { continue };
            if let Some(size) = size_of_move(&before, &after, quantity.is_share, factor) {
                changes.moved.push(Move {
                    point: point.clone(),
                    column: column.clone(),
                    old: before,
                    new: after,
                    is_share: quantity.is_share,
                    size,
                });
            }
        }
    }
    changes.moved.sort_by(|a, b| b.size.total_cmp(&a.size));
    changes
}

fn missing_from<Name: AsRef<str>, T>(these: &[(Name, T)], those: &[(Name, T)]) -> Vec<String> {
    let known: FxHashSet<&str> = these.iter().map(|(name, _)| name.as_ref()).collect();
    those
        .iter()
        .map(|(name, _)| name.as_ref())
        .filter(|name| !known.contains(name))
        .map(str::to_owned)
        .collect()
}

fn size_of_move(old: &Reading, new: &Reading, is_share: bool, factor: f64) -> Option<f64> {
    match (old, new) {
        (Reading::Number(old), Reading::Number(new)) => {
            let (change, larger) = (new.minus(*old), old.value.abs().max(new.value.abs()));
            let relative = if larger.is_infinite() { 1.0 } else { change.value.abs() / larger };
            (change.is_clear_of_zero(factor) && relative > ROUNDING)
                .then(|| if is_share { change.value.abs() } else { relative })
        }
        (Reading::Text(old), Reading::Text(new)) if old == new => None,
        _ => Some(1.0),
    }
}
