//! A workbook's sheet as text, a line for each row, so that errors can point into it.

use std::collections::{BTreeMap, BTreeSet};

use calamine::{Data, Dimensions, Range};
use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::{TABLE_BYTES, TABLE_CELLS};
use hitcurve_base::number::significant;
use hitcurve_base::source::Place;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sheet::numbers::needs_quotes;
use crate::sheet::words::{NEVER_SAVED, is_figure};

/// A row and a column, from 0.
pub(super) type Position = (u32, u32);

/// A worksheet's cells as text, by row and then by column. Empty cells take no room.
#[derive(Default)]
pub(super) struct SparseCells {
    rows: BTreeMap<u32, BTreeMap<u32, String>>,
    cells: u64,
    bytes: usize,
    /// The cells that have a formula and a saved value.
    formulas: Vec<Position>,
    /// Whether any formula's saved value is other than 0 or empty text.
    has_formula_result: bool,
    /// The cells that hold text such as `12.000`.
    quoted: FxHashSet<Position>,
}

impl SparseCells {
    /// Gathers calamine's `values` and `formulas`. `shown` overrides the values that it misreads.
    pub fn of(
        values: &Range<Data>,
        formulas: &Range<String>,
        in_percent: &FxHashSet<Position>,
        shown: &FxHashMap<Position, Data>,
    ) -> Result<Self> {
        let mut grid = Self::default();
        let with_formula: FxHashSet<Position> = used_positions(formulas).collect();
        let all: BTreeSet<Position> = used_positions(values).chain(used_positions(formulas)).collect();
        for at in all {
            let value = shown.get(&at).or(values.get_value(at)).unwrap_or(&Data::Empty);
            grid.add(at, value, with_formula.contains(&at), in_percent.contains(&at))?;
        }
        Ok(grid)
    }

    /// Stores a cell as text, with a percentage written as `15%`.
    pub fn add(&mut self, at: Position, value: &Data, has_formula: bool, is_percent: bool) -> Result<()> {
        let text = match *value {
            Data::Empty if has_formula => NEVER_SAVED.into(),
            // Spreadsheets turn `1-5` into a date, whose serial number would be a silent misread.
            Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => "(a date)".into(),
            Data::Float(fraction) if is_percent => {
                format!("{}%", without_float_error(significant(fraction * 100.0, 15)))
            }
            Data::Int(whole) if is_percent => format!("{}%", whole.saturating_mul(100)),
            Data::Float(number) => without_float_error(number).to_string(),
            _ => value.to_string().replace(['\t', '\r', '\n'], " "),
        };
        if matches!(value, Data::String(_)) && needs_quotes(text.trim()) {
            self.quoted.insert(at);
        }
        if has_formula && *value != Data::Empty {
            self.formulas.push(at);
            self.has_formula_result |= !matches!(text.as_str(), "" | "0" | "0%");
        }
        self.put(at, text)
    }

    fn put(&mut self, (row, column): Position, text: String) -> Result<()> {
        self.cells += 1;
        self.bytes += text.len();
        TABLE_CELLS.check(self.cells.max(row.into()).max(column.into()))?;
        TABLE_BYTES.check(self.bytes)?;
        if !text.is_empty() {
            self.rows.entry(row).or_default().insert(column, text);
        }
        Ok(())
    }

    /// Gives a merged cell's value to each row that it spans, and to each column unless it is a heading.
    pub fn fill_merged(&mut self, merged: &[Dimensions]) -> Result<()> {
        merged.iter().try_for_each(|area| self.clear_covered(area))?;
        let has_figure = |cells: &BTreeMap<u32, String>| cells.values().any(|text| is_figure(text));
        let first_data_row = self.rows.iter().find(|(_, cells)| has_figure(cells)).map_or(0, |(row, _)| *row);
        // Some merge only to make a column wider, and then the next has nothing of its own.
        let used_columns: BTreeSet<u32> = self.rows.values().flat_map(BTreeMap::keys).copied().collect();
        for &Dimensions { start: (top, left), end: (bottom, right) } in merged {
            let Some(cells) = self.rows.get(&top) else { continue };
            let Some(text) = cells.get(&left).cloned() else { continue };
            let is_heading = top < first_data_row || cells.keys().next() == Some(&left);
            let right = if is_heading { left } else { right.max(left) };
            let rows: Vec<u32> = self.rows.range(top..=bottom.max(top)).map(|(row, _)| *row).collect();
            for row in rows {
                used_columns
                    .range(left..=right)
                    .try_for_each(|&column| self.put((row, column), text.clone()))?;
            }
        }
        Ok(())
    }

    /// Clears all of a merged area but its first cell, since a merge may keep the values that it hides.
    fn clear_covered(
        &mut self,
        &Dimensions { start: (top, left), end: (bottom, right) }: &Dimensions,
    ) -> Result<()> {
        for (&row, cells) in self.rows.range_mut(top..=bottom.max(top)) {
            self.cells += 1;
            TABLE_CELLS.check(self.cells)?;
            cells
                .extract_if(left..=right.max(left), |&column, _| (row, column) != (top, left))
                .for_each(drop);
        }
        Ok(())
    }

    /// Marks every formula as never saved if none has a result, since the 0 in each is then only a placeholder.
    pub fn void_placeholders(&mut self) {
        if !self.has_formula_result {
            for (row, column) in self.formulas.drain(..) {
                self.rows.entry(row).or_default().insert(column, NEVER_SAVED.into());
            }
        }
    }

    /// The cells as tab-separated text named `title`, each in its own row and column.
    pub fn as_tab_separated(&self, title: &str) -> Result<Place> {
        let mut text = String::new();
        let mut last_row = 0;
        for (&row, cells) in &self.rows {
            text.extend(std::iter::repeat_n('\n', (row - last_row) as usize));
            last_row = row;
            let mut last_column = 0;
            for (&column, value) in cells {
                text.extend(std::iter::repeat_n('\t', (column - last_column) as usize));
                last_column = column;
                if value.contains('"') || self.quoted.contains(&(row, column)) {
                    text += &format!("\"{}\"", value.replace('"', "\"\""));
                } else {
                    text += value;
                }
            }
            TABLE_BYTES.check(text.len())?;
        }
        Ok(Place::whole(title, text))
    }

    /// A warning if no formula has a result: libraries that write workbooks save 0, or empty text, in place of each.
    pub fn uncalculated(&self, text: &Place) -> Option<Error> {
        let &(row, _) = self.formulas.first().filter(|_| !self.has_formula_result)?;
        let start: usize = text.text().split_inclusive('\n').take(row as usize).map(str::len).sum();
        let length = text.text()[start..].lines().next().unwrap_or_default().len();
        let message = "every formula here gives 0 or nothing, so they may never have been calculated";
        let warning = text.part(start..start + length).error(message);
        Some(warning.help("recalculate the workbook in a spreadsheet program, and save it"))
    }
}

fn used_positions<T: calamine::CellType>(range: &Range<T>) -> impl Iterator<Item = Position> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, _)| (top + row as u32, left + column as u32))
}

/// Rounds off floating-point error: `=0.14*100` is saved as 14.000000000000002. A third keeps all its digits.
fn without_float_error(number: f64) -> f64 {
    let short = significant(number, 10);
    if number.fract() != 0.0 && short == significant(number, 13) { short } else { number }
}
