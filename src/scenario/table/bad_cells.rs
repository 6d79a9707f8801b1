//! Reports all the cells that cannot be read at once, with the `where` that would leave their rows out.

use indexmap::{IndexMap, IndexSet};

use super::naming::RowNames;
use crate::error::{Error, MOST_IN_FULL, Result};
use crate::number::counted;
use crate::scenario::stat::Stats;
use crate::table::{FieldId, RowId};

/// Past those shown in full, so many rows of a column are named.
const MOST_NAMED: usize = 500;
/// A longer `where` is no help.
const MOST_TERMS: usize = 40;

pub(super) struct BadCell<'a> {
    pub names: &'a RowNames,
    pub row: RowId,
    /// `None` if the fault is in no cell of the row, as when it names a row of another table.
    pub field: Option<FieldId>,
    pub error: Error,
}

impl<'a> BadCell<'a> {
    pub fn pointed_at(error: Error, names: &'a RowNames, row: RowId) -> Self {
        let field = names.table.fields.position(|field| error.points_at(&field.cells[row].place));
        Self { names, row, field, error }
    }

    /// A condition that is false of its row, and of others with the same fault.
    fn term(&self, stats: &Stats) -> String {
        let Some(field) = self.field else { return is_not(self.names, self.row) };
        let name = &stats[self.names.field_stats[field]].name;
        let field = &self.names.table.fields[field];
        let text = &field.cells[self.row].text;
        if !field.has(self.row) {
            format!("has({name})")
        } else if text.contains(['"', '\'']) {
            is_not(self.names, self.row)
        } else {
            format!("{name} != \"{text}\"")
        }
    }
}

pub(super) fn is_not(names: &RowNames, row: RowId) -> String {
    match names.number(row) {
        Some(number) => format!("{} != {number}", names.table.name),
        None => format!("{} != \"{}\"", names.table.name, names.labels[row]),
    }
}

/// As it is written in a scenario.
pub(super) fn where_line(terms: &IndexSet<String>) -> String {
    let condition = terms.iter().map(String::as_str).collect::<Vec<_>>().join(" and ");
    format!("where = {}", toml::Value::String(condition))
}

pub(super) fn report(cells: &[BadCell<'_>], stats: &Stats) -> Result<()> {
    let mut terms: IndexMap<&str, IndexSet<String>> = IndexMap::new();
    for cell in cells {
        terms.entry(&cell.names.table.name).or_default().insert(cell.term(stats));
    }
    let with_advice = |error: Error| {
        let short = terms.iter().filter(|(_, terms)| terms.len() <= MOST_TERMS);
        short.fold(error, |error, (table, terms)| {
            error.note(format!("to leave such rows of `{table}` out: {}", where_line(terms)))
        })
    };
    match cells {
        [] => Ok(()),
        [only] => Err(with_advice(only.error.clone())),
        _ => {
            let (shown, rest) = cells.split_at(cells.len().min(MOST_IN_FULL));
            let summary = Error::new(format!("{} cannot be read", counted(cells.len(), "cell")));
            let summary = by_column(rest).into_iter().fold(summary, Error::note);
            Error::all(shown.iter().map(|cell| cell.error.clone()).chain([with_advice(summary)]))
        }
    }
}

fn by_column(cells: &[BadCell<'_>]) -> Vec<String> {
    let mut rows: IndexMap<(&str, &str), Vec<&str>> = IndexMap::new();
    for &BadCell { names, row, field, .. } in cells {
        let header = field.map_or("a key", |field| &names.table.fields[field].header.text);
        let label = &names.labels[row];
        rows.entry((&names.table.name, header)).or_default().push(if label.is_empty() {
            "(no name)"
        } else {
            label
        });
    }
    let sentence = |((table, header), labels): ((&str, &str), Vec<&str>)| {
        let (named, others) = labels.split_at(labels.len().min(MOST_NAMED));
        let more = if others.is_empty() { String::new() } else { format!(", and {} more", others.len()) };
        format!("not shown above, in `{table}`: `{header}` of {}{more}", named.join(", "))
    };
    rows.into_iter().map(sentence).collect()
}
