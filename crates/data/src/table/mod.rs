//! What a sheet's cells mean: a typed `column` for each header, and `keys` that find a row or a column.
//!
//! Sweeps and lookups read a cell alike, through a [`CellQuery`].

mod column;
mod keys;
mod query;

use std::sync::Arc;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::{List, index_types};
use hitcurve_base::source::Place;
use indexmap::IndexMap;

use crate::sheet::{
    ColumnUse, ColumnUses, Sheet, SheetCell, as_name, is_figure, is_label_header, loose_name, settled_by,
};
use crate::value::Lexicon;
use keys::Keys;

pub use column::{CellType, Field};
pub use keys::KeyKind;
pub use query::{CellQuery, Fields};

index_types! {
    /// A row's position in its table, from 0.
    RowId;
    /// A table's column. The columns of a run's results are another thing.
    FieldId;
}

/// A sheet with typed columns, whose rows and columns can be found by key.
pub struct DataTable {
    pub name: String,
    pub fields: List<FieldId, Field>,
    /// Each row's label as it is written, so some may be empty or repeated.
    pub labels: List<RowId, SheetCell>,
    /// The fields that make up the labels.
    pub label_fields: Vec<FieldId>,
    rows: Keys,
    /// The index in which an int finds its row if no label is a number, as in `roll,name,damage`.
    first_column: Keys,
    /// The field of the sheet's first column, unless that is ignored.
    first_field: Option<FieldId>,
    /// The fields that label nothing, which a second key finds by their headers.
    value_fields: Vec<FieldId>,
    headers: Keys,
    /// Each field's column in the sheet.
    columns: List<FieldId, usize>,
    label_columns: Vec<usize>,
    /// Each row's number in the sheet.
    numbers: List<RowId, usize>,
    uses: ColumnUses,
    /// See [`Sheet::lacks_rows`].
    pub lacks_rows: bool,
}

/// The tables that some rules or a scenario can look up, and the lexicon that they share with them.
#[derive(Clone, Default)]
pub struct Tables {
    pub lexicon: Arc<Lexicon>,
    by_name: IndexMap<String, Arc<DataTable>>,
}

impl Tables {
    /// An empty set of tables that shares this one's lexicon.
    pub fn without_tables(&self) -> Self {
        Self { lexicon: self.lexicon.clone(), by_name: IndexMap::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<DataTable>> {
        self.by_name.values()
    }

    /// Adds a table, in place of any other of its name in any letter case.
    pub fn add(&mut self, table: Arc<DataTable>) {
        self.by_name.insert(table.name.to_lowercase(), table);
    }

    pub fn find(&self, name: &str) -> Option<&Arc<DataTable>> {
        self.by_name.get(&name.to_lowercase())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|table| table.name.as_str())
    }
}

impl DataTable {
    /// The columns of `sheet` but the `ignored`, with a row's label made of its cells in `label_columns`.
    pub fn new(
        name: &str,
        sheet: Sheet,
        label_columns: &[usize],
        ignored: &[usize],
        lexicon: &Arc<Lexicon>,
    ) -> Self {
        let notations = sheet.notations;
        let numbers = sheet.rows.iter().map(|row| row.number).collect();
        let labels: List<RowId, SheetCell> = sheet.rows.iter().map(|row| label(row, label_columns)).collect();
        let row_keys = |labels, column: usize| Keys::new(name, "row", labels, notations[column], lexicon);
        let label_header = if let [only] = label_columns { sheet.header.get(*only) } else { None };
        let by_label = row_keys(labels.raw.clone(), label_columns[0]).under(label_header);
        let first_column =
            row_keys(sheet.rows.iter().map(|row| row[0].clone()).collect(), 0).under(sheet.header.first());
        let mut rows: Vec<_> = sheet.rows.into_iter().map(|row| row.cells.into_iter()).collect();
        label_columns.iter().chain(ignored).for_each(|&column| sheet.uses.note(column, ColumnUse::Named));
        let mut fields = List::new();
        let mut columns = List::new();
        let mut label_fields = Vec::new();
        let mut value_fields = Vec::new();
        for (column, header) in sheet.header.into_iter().enumerate() {
            let cells = rows.iter_mut().filter_map(Iterator::next).collect();
            if !ignored.contains(&column) {
                columns.push(column);
                let field = fields.push_and_get_key(Field::new(header, cells, notations[column], lexicon));
                if label_columns.contains(&column) { &mut label_fields } else { &mut value_fields }
                    .push(field);
            }
        }
        let headers = value_fields.iter().map(|&field: &FieldId| fields[field].header.clone());
        Self {
            name: name.into(),
            rows: by_label,
            first_column,
            first_field: fields.first_key().filter(|_| !ignored.contains(&0)),
            headers: Keys::new(name, "column", headers.collect(), sheet.notation, lexicon),
            fields,
            labels,
            label_fields,
            value_fields,
            columns,
            label_columns: label_columns.into(),
            numbers,
            uses: sheet.uses,
            lacks_rows: sheet.lacks_rows,
        }
    }

    /// Notes in its sheet's [`ColumnUses`] that the rows' labels and these fields are needed.
    pub fn note_read(&self, fields: impl IntoIterator<Item = FieldId>) {
        let columns = fields.into_iter().map(|field| self.columns[field]);
        columns
            .chain(self.label_columns.iter().copied())
            .for_each(|column| self.uses.note(column, ColumnUse::Read));
    }

    /// Records whether a shared page needs `row`.
    pub fn set_row_read(&self, row: RowId, is_read: bool) {
        self.uses.set_row(self.numbers[row], is_read);
    }

    /// Records that a shared page needs every row.
    pub fn note_all_rows(&self) {
        self.labels.keys().for_each(|row| self.set_row_read(row, true));
    }

    /// The rows that a sweep keeps, or that have been looked up so far.
    pub fn rows_read(&self) -> impl Iterator<Item = RowId> {
        self.numbers.keys().filter(|&row| self.uses.has_row(self.numbers[row]))
    }

    /// Adds a note to the `error` for a missing row, if some rows were not shared.
    pub fn explain_missing_row(&self, error: Error) -> Error {
        if self.lacks_rows { error.note(crate::sheet::packed::NOT_SHARED) } else { error }
    }

    pub fn fields_read(&self) -> impl Iterator<Item = &Field> {
        let is_read = |&field: &FieldId| self.uses.of(self.columns[field]) == Some(ColumnUse::Read);
        self.fields.keys().filter(is_read).map(|field| &self.fields[field])
    }

    /// The field that a formula calls `name`.
    pub fn field(&self, name: &str, place: &Place) -> Result<FieldId> {
        let by = |spelling: fn(&str) -> String| -> Vec<FieldId> {
            let matches = |&field: &FieldId| spelling(&self.fields[field].header.text) == spelling(name);
            self.fields.keys().filter(matches).collect()
        };
        let named = by(as_name);
        match if named.is_empty() { by(loose_name) } else { named }[..] {
            [only] => Ok(only),
            [] => {
                let error = place.error(format!("`{}` has no column `{name}`", self.name));
                let headers = self.fields.iter().map(|field| as_name(&field.header.text));
                Err(self.with_layout_help(error.suggest(name, headers), name))
            }
            [first, second, ..] => Err(self.fields[second]
                .header
                .place
                .error(format!("two columns are named `{name}`"))
                .and_at(&self.fields[first].header.place, "the other")),
        }
    }

    /// Refuses two columns of one name, if that name is read.
    pub fn reject_duplicate_columns(&self) -> Result<()> {
        self.fields_read().try_for_each(|field| self.field(&field.header.text, &field.header.place).map(drop))
    }

    /// Helps the `error` for a missing column `name` with a layout key that might bring it, if there is one.
    pub fn with_layout_help(&self, error: Error, name: &str) -> Error {
        if self.labels.iter().any(|label| loose_name(&label.text) == loose_name(name)) {
            settled_by(error, "it is a row; if the stats run down the rows", "transpose = true")
        } else if self.has_data_for_header() {
            self.offering_header(error)
        } else {
            error
        }
    }

    /// Whether the header looks like a row of data: it has numbers over numbers, and no `name`.
    pub fn has_data_for_header(&self) -> bool {
        let mut numeric = self
            .value_fields
            .iter()
            .map(|&field| &self.fields[field])
            .filter(|field| field.cells.iter().all(|cell| cell.text.is_empty() || is_figure(&cell.text)));
        numeric.clone().next().is_some()
            && numeric.all(|field| is_figure(&field.header.text))
            && !self.fields.iter().any(|field| is_label_header(&field.header.text))
    }

    /// Helps `error` with a `header` line for a file that has none.
    pub fn offering_header(&self, error: Error) -> Error {
        let others = (2..=self.fields.len()).map(|column| format!("column {column}"));
        let names: Vec<String> = ["name".to_owned()].into_iter().chain(others).collect();
        let line = format!("header = {}", toml::Value::from(names));
        settled_by(error, "if the file has no header, give its columns their names in", &line)
    }
}

/// A row's label: its cells in `columns`, with spaces between.
fn label(row: &[SheetCell], columns: &[usize]) -> SheetCell {
    let parts = columns.iter().map(|&column| row[column].text.as_str()).filter(|part| !part.is_empty());
    SheetCell { text: parts.collect::<Vec<_>>().join(" "), place: row[columns[0]].place.clone() }
}

impl std::fmt::Debug for DataTable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}
