//! A formula's reading of one cell.

use std::sync::Arc;

use hitcurve_base::error::{Error, ErrorKind, Result};

use super::keys::{KeyMatches, Keys};
use super::{CellType, DataTable, Field, FieldId, KeyKind, RowId};
use crate::sheet::{ColumnUse, for_lookup};
use crate::value::{Type, Unit, Value};

/// A lookup of one cell, ready for its keys: the row's, and then the column's if a key finds that too.
#[derive(Clone, Debug)]
pub struct CellQuery {
    pub table: Arc<DataTable>,
    pub row: KeyKind,
    pub fields: Fields,
    /// The type that the cell is read as.
    pub reading: CellType,
    /// Whether the keys are all rows' positions, and the query adds up their cells.
    pub sums_rows: bool,
}

/// The columns that a query may read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fields {
    /// The column that the formula names.
    One(FieldId),
    /// Any column but the labels', found by a second key.
    ByKey(KeyKind),
}

impl DataTable {
    fn rows_for(&self, kind: KeyKind) -> &Keys {
        if self.goes_by_first_column(kind) { &self.first_column } else { &self.rows }
    }

    fn goes_by_first_column(&self, kind: KeyKind) -> bool {
        kind == KeyKind::Int && !self.rows.has_numbers()
    }

    fn fields_of(&self, fields: Fields) -> impl Iterator<Item = &Field> + Clone {
        let (one, all) = match fields {
            Fields::One(field) => (Some(field), &[][..]),
            Fields::ByKey(_) => (None, &self.value_fields[..]),
        };
        one.into_iter().chain(all.iter().copied()).map(|field| &self.fields[field])
    }

    /// The unit that the numbers in these columns have in common.
    pub fn unit(&self, fields: Fields) -> Unit {
        let is_zero = |field: &Field, row: RowId| {
            field.number(row).is_none_or(|number| number.is_ok_and(|number| number.unit().is_none()))
        };
        // A column of zeros is the same in any unit.
        let not_all_zero =
            self.fields_of(fields).filter(|field| !field.cells.keys().all(|row| is_zero(field, row)));
        Unit::common(not_all_zero.map(|field| field.unit))
    }
}

impl CellQuery {
    /// A query that reads its cells as the type that most of them have.
    pub fn new(table: Arc<DataTable>, row: KeyKind, fields: Fields) -> Result<Self> {
        if row == KeyKind::Int {
            table.rows_for(row).check_ranges()?;
        }
        if fields == Fields::ByKey(KeyKind::Int) {
            table.headers.check_ranges()?;
        }
        let mut query = Self { table, row, fields, reading: CellType::Text, sums_rows: false };
        let filled =
            || query.table.fields_of(fields).filter(|field| field.cells.keys().any(|row| field.has(row)));
        if filled().any(|field| field.usual == CellType::Truth) {
            query.reading = CellType::Truth;
        } else if filled().any(|field| field.usual == field.numeric) {
            query.reading = query.numeric();
        }
        Ok(query)
    }

    /// Records that a formula uses this query's columns. See [`DataTable::note_read`].
    pub fn note_read(&self) {
        let table = &self.table;
        match self.fields {
            Fields::One(field) => table.note_read([field]),
            Fields::ByKey(_) => table.note_read(table.value_fields.iter().copied()),
        }
        if table.goes_by_first_column(self.row) {
            table.uses.note(0, ColumnUse::Read);
        }
    }

    /// The fields that the query may read, and the first column if it finds its row by that.
    pub fn fields_read(&self) -> Vec<FieldId> {
        let table = &self.table;
        let mut fields = match self.fields {
            Fields::One(field) => vec![field],
            Fields::ByKey(_) => table.value_fields.clone(),
        };
        if table.goes_by_first_column(self.row) {
            fields.extend(table.first_field);
        }
        fields
    }

    /// Makes this a query that sums rows. It reads a column of dice as dice, and an empty one as ints.
    pub fn summed(mut self) -> Self {
        let is_empty = |field: &Field| !field.cells.keys().any(|row| field.has(row));
        if self.reading == CellType::Text && self.table.fields_of(self.fields).all(Field::holds_dice) {
            self.reading = CellType::Dice;
        } else if self.table.fields_of(self.fields).all(is_empty) {
            self.reading = CellType::Int;
        }
        Self { sums_rows: true, ..self }
    }

    /// For a query that sums rows: its field, and those of the rows in `keys` that have something there.
    fn summands(&self, keys: &[Value]) -> Option<(&Field, impl Iterator<Item = RowId>)> {
        let (true, Fields::One(field)) = (self.sums_rows, self.fields) else { return None };
        let field = &self.table.fields[field];
        let rows = keys.iter().map(|key| RowId::from(key.int() as usize));
        Some((field, rows.filter(|&row| field.has(row))))
    }

    fn numeric(&self) -> CellType {
        let are_whole = self.table.fields_of(self.fields).all(|field| field.numeric == CellType::Int);
        if are_whole { CellType::Int } else { CellType::Float }
    }

    /// Whether the cells are read as ints that are all 0 or 1, and so may stand for a condition.
    pub fn holds_flags(&self) -> bool {
        self.reading == CellType::Int && self.table.fields_of(self.fields).all(|field| field.holds_flags)
    }

    /// Makes the query read its cells as the type `wanted`, if they can be read so.
    pub fn read_as(&mut self, wanted: &Type) {
        self.reading = match wanted {
            Type::Int | Type::Float if self.reading == CellType::Text => self.numeric(),
            Type::Bool if self.holds_flags() || self.reading == CellType::Text => CellType::Truth,
            Type::Text | Type::Choice(_) => CellType::Text,
            Type::Dice => CellType::Dice,
            Type::Int | Type::Float | Type::Bool | Type::List(_) => self.reading,
        }
    }

    pub fn key_kind(&self, position: usize) -> KeyKind {
        self.keys(position).1
    }

    /// The last int from `key` on that, as the key at `position`, finds what `key` does.
    pub fn last_alike(&self, position: usize, key: i64) -> i64 {
        self.keys(position).0.last_alike(key)
    }

    /// Whether the keys find a cell, and it is not empty.
    pub fn has(&self, keys: &[Value]) -> bool {
        if let Some((_, mut rows)) = self.summands(keys) {
            return rows.next().is_some();
        }
        self.cells(keys).any(|(row, field)| self.table.fields[field].has(row))
    }

    /// The value that `keys` find. A label that is repeated is an error only if the cells differ.
    pub fn value(&self, keys: &[Value]) -> Result<Value> {
        if let Some((field, rows)) = self.summands(keys) {
            return field.sum(rows, self.reading);
        }
        let with_note = |error: Error| {
            if self.row == KeyKind::Position { error } else { for_lookup(error, &self.table.name) }
        };
        let mut values = self
            .cells(keys)
            .map(|(row, field)| self.table.fields[field].value(row, self.reading).map_err(with_note));
        let first = values.next().unwrap_or_else(|| Err(self.missing(keys)))?;
        for other in values {
            if other? != first {
                return Err(self.repeated(keys));
            }
        }
        Ok(first)
    }

    /// The index that the key at `position` searches, and the kind of that key.
    fn keys(&self, position: usize) -> (&Keys, KeyKind) {
        match self.fields {
            Fields::ByKey(kind) if position == 1 => (&self.table.headers, kind),
            Fields::ByKey(_) | Fields::One(_) => (self.table.rows_for(self.row), self.row),
        }
    }

    fn found(&self, keys: &[Value], position: usize) -> KeyMatches {
        let (labels, kind) = self.keys(position);
        labels.find(kind, keys[position])
    }

    /// Every cell that `keys` find. A row that is found by its label is recorded as read.
    fn cells(&self, keys: &[Value]) -> impl Iterator<Item = (RowId, FieldId)> {
        let fields: smallvec::SmallVec<[FieldId; 1]> = match self.fields {
            Fields::One(field) => [field].into(),
            Fields::ByKey(_) => self.found(keys, 1).iter().map(|&at| self.table.value_fields[at]).collect(),
        };
        let rows = self.found(keys, 0);
        if self.row != KeyKind::Position {
            rows.iter().for_each(|&row| self.table.set_row_read(row.into(), true));
        }
        let rows = rows.into_iter();
        rows.flat_map(move |row| fields.clone().into_iter().map(move |field| (row.into(), field)))
    }

    fn missing(&self, keys: &[Value]) -> Error {
        let position = if self.found(keys, 0).is_empty() { 0 } else { 1 };
        let (labels, kind) = self.keys(position);
        let error = labels.missing(kind, keys[position]);
        if position == 0 { self.table.explain_missing_row(error) } else { error }
    }

    fn repeated(&self, keys: &[Value]) -> Error {
        let position = if self.found(keys, 0).len() > 1 { 0 } else { 1 };
        let found = self.found(keys, position);
        let [first, second] = [found[0], found[1]].map(|at| self.keys(position).0.label(at));
        second
            .place
            .error(format!("`{}` is in `{}` twice, with different values", second.text, self.table.name))
            .and_at(&first.place, "first here")
            .help("under `[tables]`, `label` may list several columns, and `where` leaves rows out")
            .of_kind(ErrorKind::Cell)
    }
}
