//! What becomes of a table's columns, which is known only once all of the scenario's formulas are.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::SweptTable;
use super::bad_cells::{BadCell, is_not, report, where_line};
use crate::error::{Error, Result, nearest};
use crate::number::counted;
use crate::rules::query::Query;
use crate::rules::{Formula, StatId};
use crate::scenario::stat::{StatKind, Stats};
use crate::sheet::{SheetCell, as_name};
use crate::table::{Field, FieldId, Fields, RowId};

/// So many headers get a suggestion.
const MOST_GUESSES: usize = 20;
/// So many columns get a warning about their decimal mark.
const MOST_DOUBTS: usize = 10;

/// Refuses all the bad cells that the `formulas` or the stats need, and warns of what serves nothing.
/// The texts of builds `elsewhere`, in other editions, may read columns too.
pub(in crate::scenario) fn review(
    tables: &[SweptTable],
    formulas: &[&Formula],
    elsewhere: &[&str],
    stats: &Stats,
) -> Result<Vec<Error>> {
    for table in tables {
        let Some(take) = &table.take else { continue };
        formulas.iter().try_for_each(|formula| take.reject_text(&table.names, formula, stats))?;
    }
    let bad: Vec<BadCell<'_>> = tables.iter().flat_map(|table| table.bad_cells(formulas)).collect();
    report(&bad, stats)?;
    let filters = tables.iter().filter_map(|table| table.condition.as_ref());
    let formulas: Vec<&Formula> = formulas.iter().copied().chain(filters.clone()).collect();
    let mut warnings: Vec<Error> = filters.flat_map(|filter| filter.warnings.clone()).collect();
    let named: FxHashSet<StatId> = elsewhere.iter().flat_map(|text| stats.mentioned_in(text)).collect();
    for table in tables {
        warnings.extend(table.warnings.iter().cloned());
        warnings.extend(table.labels_alone(stats));
        warnings.extend(idle_warning(&table.idle_headers(&formulas, &named), stats));
    }
    warnings.extend(doubtful_numbers(tables, stats));
    Ok(warnings)
}

/// In the columns that are read, of the tables that are swept or looked up.
fn doubtful_numbers(swept: &[SweptTable], stats: &Stats) -> Vec<Error> {
    let tables = swept.iter().map(|swept| &swept.names.table).chain(stats.tables.iter());
    let mut doubts: Vec<Error> = Vec::new();
    for doubt in tables.flat_map(|table| table.fields_read()).filter_map(Field::doubt) {
        if doubts.len() < MOST_DOUBTS && !doubts.iter().any(|known| known.repeats(&doubt)) {
            doubts.push(doubt);
        }
    }
    doubts
}

impl SweptTable {
    /// In the order of the file. A formula that asks `has` of a column sees to its empty cells itself.
    fn bad_cells(&self, formulas: &[&Formula]) -> Vec<BadCell<'_>> {
        let names = &self.names;
        let bad_cell =
            |row: RowId, field: FieldId, error: Error| BadCell { names, row, field: Some(field), error };
        let mut bad: Vec<BadCell<'_>> =
            self.refused.iter().map(|(row, field, error)| bad_cell(*row, *field, error.clone())).collect();
        let mut readings = IndexSet::new();
        for queries in formulas.iter().map(|formula| formula.expr.queries()) {
            for query in &queries {
                let Query::Cell(cell) = query else { continue };
                let Some(field) = names.own_field(cell) else { continue };
                let asks = |query: &&Query| matches!(query, Query::Has(cell) if names.own_field(cell) == Some(field));
                readings.insert((field, cell.reading, cell.sums_rows || queries.iter().any(asks)));
            }
        }
        for (id, reading, may_be_empty) in readings {
            let field = &names.table.fields[id];
            let rows = self.rows.iter().filter(|&&row| field.has(row) || !may_be_empty);
            bad.extend(rows.filter_map(|&row| Some(bad_cell(row, id, field.value(row, reading).err()?))));
        }
        for &row in self.rows.iter().filter(|&&row| names.labels[row].is_empty()) {
            let error = names.table.labels[row].place.error("this row has no name");
            let error =
                error.note("a row's name is in its `label` column: by default `name`, or else the first");
            bad.push(BadCell { names, row, field: names.table.label_fields.first().copied(), error });
        }
        bad.sort_by_key(|cell| (cell.row, cell.field));
        bad.dedup_by_key(|cell| (cell.row, cell.field));
        bad
    }

    /// Such a row may be a heading, or a choice such as "no ring".
    fn labels_alone(&self, stats: &Stats) -> Option<Error> {
        let table = &self.names.table;
        let (alone, others): (Vec<RowId>, Vec<RowId>) =
            self.rows.iter().partition(|&&row| table.has_label_alone(row));
        let first = &table.labels[*alone.first()?];
        let is_telling = |&field: &FieldId| {
            !table.label_fields.contains(&field) && others.iter().all(|&row| table.fields[field].has(row))
        };
        let terms = match table.fields.keys().find(is_telling) {
            Some(field) => {
                Some(IndexSet::from([format!("has({})", stats[self.names.field_stats[field]].name)]))
            }
            None => alone.iter().map(|&row| is_not(&self.names, row)).collect(),
        };
        let warning = first.place.error(format!("`{}` has a name and nothing else, and is kept", first.text));
        let warning = if alone.len() > 1 {
            warning.note(format!("{} are like this", counted(alone.len(), "row")))
        } else {
            warning
        };
        Some(match terms.and_then(|terms| where_line(&self.names, &terms)) {
            Some(line) => warning.help(format!("if it is a heading, leave it out: {line}")),
            None => warning.help("if it is a heading, leave it out with a `where`"),
        })
    }

    fn idle_headers(&self, formulas: &[&Formula], named: &FxHashSet<StatId>) -> Vec<&SheetCell> {
        let table = &self.names.table;
        let mut read: FxHashSet<FieldId> = table.label_fields.iter().copied().collect();
        read.extend(self.take.as_ref().and_then(|take| take.stock_field));
        read.extend(table.fields.keys().filter(|&field| named.contains(&self.names.field_stats[field])));
        for query in formulas.iter().flat_map(|formula| formula.expr.queries()) {
            match query.cell().filter(|cell| Arc::ptr_eq(&cell.table, table)).map(|cell| cell.fields) {
                Some(Fields::One(field)) => _ = read.insert(field),
                Some(Fields::ByKey(_)) => return Vec::new(),
                None => {}
            }
        }
        // A column that `solve` tunes is read as a stat.
        let stats: FxHashSet<StatId> = formulas.iter().flat_map(|formula| formula.expr.stats()).collect();
        read.extend(table.fields.keys().filter(|&field| stats.contains(&self.names.field_stats[field])));
        let idle =
            table.fields.keys().filter(|field| !read.contains(field) && self.targets[*field].is_none());
        idle.map(|field| &table.fields[field].header).collect()
    }
}

fn idle_warning(idle: &[&SheetCell], stats: &Stats) -> Option<Error> {
    let headers: Vec<&str> = idle.iter().map(|header| header.text.as_str()).collect();
    let warning = idle.first()?.place.error(format!("nothing reads these columns: {}", headers.join(", ")));
    let warning = warning.note("`ignore = [...]` in the sweep leaves columns out on purpose");

    let inputs = stats.iter().filter(|stat| stat.kind == StatKind::Input);
    let inputs: Vec<&str> = inputs.map(|stat| stat.name.as_str()).collect();
    let guess = |header: &&str| {
        let input = nearest(header, &inputs).or_else(|| nearest(&as_name(header), &inputs))?;
        Some(format!("`{input}` for `{header}`"))
    };
    let guesses: Vec<String> = headers.iter().take(MOST_GUESSES).filter_map(guess).collect();
    if guesses.is_empty() {
        return Some(warning);
    }
    let guesses = guesses.join(", ");
    Some(
        warning
            .help(format!("did you mean {guesses}? A header sets an input by its full name, or with `into`")),
    )
}
