//! The unrounded values behind a table of results, by which the page sorts, filters and saves it.

use hitcurve_base::number::shortest;

use crate::analysis::Results;
use crate::report::tables::Cell;
use crate::report::words::verdict_in_words;
use crate::scenario::{Axis, AxisKind, Column, Part, Quantity};

/// What a row carries for each column that is shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellDetail {
    /// Its sample, its interval and its exact value, as `results.csv` has them.
    Intervals,
    /// Only the value that is shown rounded.
    Value,
}

/// Makes the unrounded values of each row, for the columns that are shown.
pub(super) struct ResultCells<'a> {
    detail: CellDetail,
    results: &'a Results<'a>,
    /// The axes whose labels are shown in other words than `results.csv` has.
    reworded: Vec<&'a Axis>,
    columns: Vec<(&'a Column, Vec<&'a Column>)>,
}

impl<'a> ResultCells<'a> {
    /// For a table with this `header`, which ends with the `shown` columns.
    pub fn of(results: &'a Results<'a>, header: &[&str], shown: &[&'a Column], detail: CellDetail) -> Self {
        let is_reworded = |axis: &&Axis| axis.kind == AxisKind::Spend && header.contains(&axis.name.as_str());
        let reworded = results.scenario().grid().columns().filter(is_reworded).collect();
        let listed = results.listed_columns();
        let with_parts = |&column: &&'a Column| {
            (column, listed.iter().copied().filter(|part| part.quantity == column.quantity).collect())
        };
        Self { detail, results, reworded, columns: shown.iter().map(with_parts).collect() }
    }

    /// The names of each column's values. A column of words is its own value, and has none.
    pub fn names(&self) -> impl Iterator<Item = Vec<String>> {
        self.columns.iter().map(|(column, parts)| {
            let named = |part: Part| format!("{}{}", column.name, part.suffix());
            let with_interval = [Part::Plain, Part::Low, Part::High].map(named);
            match column.quantity {
                _ if !column.about.ty.is_number() => Vec::new(),
                Quantity::Rank => vec![column.name.clone()],
                Quantity::Delta => with_interval.into_iter().chain(["verdict".into()]).collect(),
                _ if self.detail == CellDetail::Value => vec![column.name.clone()],
                _ if parts.is_empty() => with_interval.into(),
                _ => parts.iter().map(|part| part.name.clone()).collect(),
            }
        })
    }

    pub fn at(&self, point: usize) -> Vec<String> {
        let results = self.results;
        let mut cells: Vec<Cell<'_>> =
            self.reworded.iter().map(|axis| Cell::step(axis, axis.step(point))).collect();
        for (column, parts) in self.columns.iter().filter(|(column, _)| column.about.ty.is_number()) {
            match (column.quantity, results.ranking().map(|ranking| ranking.standings[point])) {
                (Quantity::Rank, _) => cells.push(Cell::measured(results.read(point, column).value)),
                (Quantity::Delta, Some(standing)) => {
                    cells.extend(Cell::with_bounds(standing.delta));
                    cells.push(Cell::Text(standing.verdict.map_or("", verdict_in_words)));
                }
                _ if self.detail == CellDetail::Value => {
                    cells.push(Cell::measured(results.read(point, column).value))
                }
                _ if parts.is_empty() => cells.extend(Cell::with_bounds(results.read(point, column))),
                _ => cells.extend(parts.iter().map(|part| Cell::of(results.datum(point, part)))),
            }
        }
        let text = |cell: Cell<'_>| match cell {
            Cell::Empty => String::new(),
            Cell::Int(value) => value.to_string(),
            Cell::Number(value) => shortest(value),
            Cell::Bool(value) => value.to_string(),
            Cell::Text(text) => text.into(),
        };
        cells.into_iter().map(text).collect()
    }
}
