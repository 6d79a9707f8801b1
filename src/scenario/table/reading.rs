//! Which of the tables' rows and columns a scenario's results rest on.

use std::collections::BTreeSet;
use std::sync::Arc;

use hitcurve_base::index::List;
use hitcurve_data::table::{DataTable, FieldId, KeyKind, RowId};
use hitcurve_rules::tree::Expr;
use hitcurve_rules::{Formula, StatId};
use indexmap::IndexMap;

use super::SweptTable;
use crate::scenario::Edition;

/// What a sweep has of its table.
#[derive(Clone)]
pub(crate) struct SweptRows {
    pub table: Arc<DataTable>,
    /// The kept rows, with their labels. Unless several are taken at once, there is one for each step.
    pub rows: Vec<(RowId, String)>,
    /// How many rows make a step, with `take`.
    pub taken: Option<usize>,
    /// The column that says how often each row may be taken.
    pub stock: Option<FieldId>,
    /// The stat that each column sets.
    pub targets: List<FieldId, Option<StatId>>,
    /// The sweep's `where`.
    pub condition: Option<Formula>,
}

/// The columns of one table that formulas or rules read.
pub(crate) struct FieldsRead {
    pub table: Arc<DataTable>,
    /// The columns read in the row that a sweep is at.
    pub swept: BTreeSet<FieldId>,
    /// The columns read in a row that is found by its key.
    pub looked_up: BTreeSet<FieldId>,
}

impl SweptTable {
    pub(in crate::scenario) fn swept_rows(&self) -> SweptRows {
        SweptRows {
            table: self.names.table.clone(),
            rows: self.rows.iter().map(|&row| (row, self.label(row))).collect(),
            taken: self.take.as_ref().map(|take| take.count()),
            stock: self.take.as_ref().and_then(|take| take.stock_field),
            targets: self.targets.clone(),
            condition: self.condition.clone(),
        }
    }
}

impl Edition {
    /// The columns that this edition reads, by table. A column that only sets a stat is not among them.
    pub(crate) fn fields_read(&self) -> Vec<FieldsRead> {
        let mut tables: IndexMap<*const DataTable, FieldsRead> = IndexMap::new();
        let mut note = |expr: &Expr| {
            for cell in expr.queries().into_iter().filter_map(|query| query.cell()) {
                let read = tables.entry(Arc::as_ptr(&cell.table)).or_insert_with(|| FieldsRead {
                    table: cell.table.clone(),
                    swept: BTreeSet::new(),
                    looked_up: BTreeSet::new(),
                });
                let fields =
                    if cell.row == KeyKind::Position { &mut read.swept } else { &mut read.looked_up };
                fields.extend(cell.fields_read());
            }
        };
        let conditions = self.sources.swept.iter().flat_map(|swept| &swept.condition);
        for formula in self.grid.formulas().chain(&self.questions.formulas).chain(conditions) {
            note(&formula.expr);
        }
        self.rules.walk(&mut |expr, _| note(expr));
        tables.into_values().collect()
    }
}
