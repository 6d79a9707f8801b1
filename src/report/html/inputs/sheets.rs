//! The designer's tables, with only the rows and columns that something reads.

use std::collections::BTreeSet;
use std::sync::Arc;

use hitcurve_data::table::{DataTable, Field, FieldId, RowId};

use super::budget::{InputTables, LazyTable};
use super::stats::{EMPTY_CELLS, StatAxes, StepStats, axis_heading};
use crate::report::html::table::{CellKind, Heading};
use crate::scenario::{AxisKind, FieldsRead, Scenario};

/// A column of a designer's table, and whether it holds numbers.
struct SheetColumn<'a> {
    field: &'a Field,
    cells: CellKind,
}

impl<'a> SheetColumn<'a> {
    /// A column for each of `fields` that is no label.
    fn all(table: &'a DataTable, fields: &BTreeSet<FieldId>) -> Vec<Self> {
        let fields = fields.iter().filter(|field| !table.label_fields.contains(field));
        fields.map(|&field| Self::of(&table.fields[field])).collect()
    }

    fn of(field: &'a Field) -> Self {
        let is_number = |row: RowId| !field.has(row) || matches!(field.plain_number(row), Some(Ok(_)));
        Self { field, cells: CellKind::numbers_if(field.cells.keys().all(is_number)) }
    }

    fn heading(&self) -> Heading {
        Heading::new(&self.field.header.text, self.cells)
    }

    /// A number is given as it was understood, whatever the sheet's notation.
    fn cell(&self, row: RowId) -> String {
        match self.field.plain_number(row) {
            Some(Ok(number)) if self.cells == CellKind::Numbers => number.text(),
            _ => self.field.cells[row].text.clone(),
        }
    }
}

/// For each row of each swept table: the cells that formulas read, and the stats that come of it.
pub(super) fn add_swept(input_tables: &mut InputTables, stat_axes: &StatAxes<'_>) {
    for edition in stat_axes.scenario.editions() {
        let read = edition.fields_read();
        let axes = edition.grid().axes.iter_enumerated().filter(|(_, axis)| axis.kind == AxisKind::Table);
        for ((id, axis), swept) in axes.zip(edition.sources().swept.iter()) {
            let own = read.iter().filter(|read| Arc::ptr_eq(&read.table, &swept.table));
            let fields = own.flat_map(|read| &read.swept).copied().chain(swept.stock).collect();
            let columns = SheetColumn::all(&swept.table, &fields);
            // With `take`, a step is no one row.
            let stats = swept
                .taken
                .is_none()
                .then(|| StepStats::of(stat_axes, id, (0..axis.len()).map(|step| axis.assignments(step))));
            let mut headings = vec![axis_heading(axis)];
            headings.extend(columns.iter().map(SheetColumn::heading));
            headings.extend(stats.iter().flat_map(StepStats::headings));
            let row = |(step, (row, label)): (usize, &(RowId, String))| {
                // An edition's own table may spell a label otherwise than the results do.
                let mut cells =
                    vec![if swept.taken.is_some() { label.clone() } else { axis.label(step).into() }];
                cells.extend(columns.iter().map(|column| column.cell(*row)));
                cells.extend(stats.iter().flat_map(|stats| stats.cells(edition, step)));
                cells
            };
            let draft = LazyTable {
                title: format!("Each {}", axis.name),
                note: stats.as_ref().is_some_and(|stats| stats.has_gaps).then_some(EMPTY_CELLS),
                headings,
                labels: 1,
                rows: swept.rows.iter().enumerate().map(row),
            };
            input_tables.add(&edition.sources().builds, draft);
        }
    }
}

/// For each table that is looked up: the rows and columns that are read.
pub(super) fn add_looked_up(input_tables: &mut InputTables, scenario: &Scenario) {
    for edition in scenario.editions() {
        for FieldsRead { table, looked_up, .. } in edition.fields_read() {
            if looked_up.is_empty() {
                continue;
            }
            let labels = table.label_fields.iter().map(|&field| SheetColumn::of(&table.fields[field]));
            let columns: Vec<SheetColumn<'_>> = labels.chain(SheetColumn::all(&table, &looked_up)).collect();
            let row = |row: RowId| columns.iter().map(|column| column.cell(row)).collect();
            let rows: Vec<RowId> = table.rows_read().collect();
            let draft = LazyTable {
                title: format!("Lookups in {}", table.name),
                note: None,
                headings: columns.iter().map(SheetColumn::heading).collect(),
                labels: table.label_fields.len(),
                rows: rows.into_iter().map(row),
            };
            input_tables.add(&edition.sources().builds, draft);
        }
    }
}
