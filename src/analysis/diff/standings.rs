//! Adds a stored `compare.csv` to the `results.csv` beside it.

use std::io::Read;
use std::path::Path;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::number::DisplayUnit;

use super::contest::{Contest, Ranked, StoredStanding};
use super::legend::ColumnMeaning;
use super::row::{Hindsight, Positions, StoredCell};
use super::stored::StoredResults;
use crate::analysis::Estimate;
use crate::scenario::{Part, QuantityKind};

impl StoredResults {
    /// Reads `compare.csv`. What it ranks by becomes one more column, unless it is one already. An error changes
    /// nothing.
    pub fn add_standings(&mut self, file: impl Read, path: &Path) -> Result<()> {
        let standings = self.read_standings(file).ok_or_else(|| {
            Error::new(format!("{} does not match the results.csv beside it", path.display()))
                .note("so its ranking is not compared")
        })?;
        let contest = self.legend.contest.take().unwrap_or_else(|| {
            let by = self.column_holding(&standings).unwrap_or((Contest::UNNAMED, DisplayUnit::Number));
            Contest::guessed(by, self.axes(), &standings, |row, axis| self.row(row).cells[axis])
        });
        if self.legend.columns.iter().all(|column| column.name != contest.by) {
            let meaning = |part: Part| ColumnMeaning {
                name: format!("{}{}", contest.by, part.suffix()),
                subject: contest.by.clone(),
                part,
                kind: QuantityKind::Formula,
                unit: contest.unit,
                along: Some([&contest.across[..], &contest.along].concat()),
            };
            let cells = standings.iter().map(|standing| &standing.cells);
            self.add_columns([Part::Plain, Part::Low, Part::High].map(meaning), cells);
        }
        let column = self.quantities(&[]).into_iter().find(|(name, _)| **name == contest.by);
        let in_results = |row: usize| match self.row(row).reading(column?.1, Hindsight::NONE)? {
            StoredCell::Number(value) => Some(value),
            StoredCell::Text(_) => None,
        };
        let rows = standings.iter().enumerate().map(|(row, standing)| {
            (standing.rank, standing.value.or_else(|| in_results(row)).unwrap_or(Estimate::MISSING))
        });
        self.ranked = Some(Ranked { rows: rows.collect(), contest });
        Ok(())
    }

    pub(super) fn has_rank(&self, row: usize) -> bool {
        self.ranked.as_ref().is_some_and(|ranked| !ranked.rows[row].0.is_nan())
    }

    /// The rows of `compare.csv`; `None` unless it has one for each point, in order.
    fn read_standings(&self, file: impl Read) -> Option<Vec<StoredStanding>> {
        let mut reader = csv::Reader::from_reader(file);
        let header = reader.headers().ok()?.clone();
        let axes = self.axes().len();
        let position = |name: &str| Some(axes + header.iter().skip(axes).position(|own| own == name)?);
        let (rank, value, verdict) = (position("rank")?, position("value")?, position("verdict")?);
        let ends = position("value_low").zip(position("value_high"));
        let (low, high) = ends.unwrap_or((value, value));
        let mut standings = Vec::new();
        for (row, record) in reader.records().enumerate() {
            let record = record.ok().filter(|_| row < self.len())?;
            if !record.iter().take(axes).eq(self.row(row).cells.into_iter().take(axes)) {
                return None;
            }
            let number = |at: usize| record[at].parse().unwrap_or(f64::NAN);
            standings.push(StoredStanding {
                rank: number(rank),
                is_baseline: &record[verdict] == "baseline",
                cells: [value, low, high].map(|at| record[at].into()),
                value: ends.map(|_| Estimate::spanning(number(value), [low, high].map(number))),
            });
        }
        (standings.len() == self.len()).then_some(standings)
    }

    /// The first column whose best values are those that were ranked.
    fn column_holding(&self, standings: &[StoredStanding]) -> Option<(&str, DisplayUnit)> {
        let holds = |column: &Positions| {
            standings.iter().enumerate().all(|(row, standing)| {
                let cells = self.row(row).cells;
                let exact = column.exact.map(|at| cells[at]).filter(|cell| !cell.is_empty());
                exact.unwrap_or(cells[column.plain]) == standing.cells[0]
            })
        };
        let (name, column) = self.quantities(&[]).into_iter().find(|(_, column)| holds(column))?;
        Some((name, column.unit))
    }
}
