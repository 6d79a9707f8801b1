//! Cuts a table out of a sheet's rows, turns it the right way round, and knows where its cells stood.

use std::ops::RangeInclusive;

use hitcurve_base::error::Result;
use hitcurve_base::limits::TABLE_CELLS;

use super::layout::{CellRange, SheetLayout, column_letters};
use super::{SheetCell, SheetRow, filled};

/// Where the cells at each position of a row stand in the sheet.
#[derive(Clone)]
pub(super) enum Frame {
    /// The cells stand in the sheet's columns from this one on, counted from 1.
    Columns(usize),
    /// The table is transposed: the cells stand in these rows of the sheet, and its rows are numbered by column.
    Rows(Vec<usize>),
}

impl Frame {
    /// Crops `rows` to the layout's `range`, and transposes them if it says so.
    pub fn crop(rows: &mut Vec<SheetRow>, layout: &SheetLayout) -> Result<Self> {
        let left = layout.range.as_ref().map_or(1, |(range, _)| range.left);
        if let Some((range, place)) = &layout.range {
            rows.retain(|row| (range.top..=range.bottom.unwrap_or(usize::MAX)).contains(&row.number));
            for SheetRow { cells, .. } in rows.iter_mut() {
                cells.truncate(range.right.unwrap_or(usize::MAX));
                cells.drain(..cells.len().min(left - 1));
            }
            rows.retain(|row| filled(row) > 0);
            if rows.is_empty() {
                return Err(place.error(format!("there is nothing in the cells {range}")));
            }
        }
        if !layout.is_transposed() {
            return Ok(Self::Columns(left));
        }
        if layout.range.is_none() {
            let widest = rows.iter().map(|row| filled(row)).max().unwrap_or(0);
            let titles = rows.iter().take_while(|row| filled(row) == 1 && widest > 2).count();
            rows.drain(..titles);
        }
        let frame = Self::Rows(rows.iter().map(|row| row.number).collect());
        *rows = transposed(rows, left)?;
        Ok(frame)
    }

    /// The cells at these `positions` of the rows numbered from `first` to `last`, or else to the end.
    pub fn range(&self, first: usize, last: Option<usize>, positions: RangeInclusive<usize>) -> CellRange {
        let (from, to) = positions.into_inner();
        match self {
            Self::Columns(left) => {
                CellRange { left: left + from, top: first, right: Some(left + to), bottom: last }
            }
            Self::Rows(numbers) => {
                CellRange { left: first, top: numbers[from], right: last, bottom: numbers.get(to).copied() }
            }
        }
    }

    /// A name such as `column C` for a column that has no header.
    pub fn name(&self, position: usize) -> String {
        match self {
            Self::Columns(left) => format!("column {}", column_letters(left + position)),
            Self::Rows(numbers) => format!("row {}", numbers[position]),
        }
    }
}

/// The columns that hold anything, as rows numbered from `left`.
fn transposed(rows: &[SheetRow], left: usize) -> Result<Vec<SheetRow>> {
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
    TABLE_CELLS.check(width.saturating_mul(rows.len()))?;
    let column = |at: usize| {
        let cell =
            |row: &SheetRow| row.get(at).cloned().unwrap_or_else(|| SheetCell::after(&row[row.len() - 1]));
        SheetRow::new(left + at, rows.iter().map(cell).collect())
    };
    Ok((0..width).map(column).filter(|row| filled(row) > 0).collect())
}
