//! The tables of inputs, which share one budget of bytes.

use hitcurve_base::number::{counted, grouped};
use maud::{Markup, html};

use crate::report::html::table::{Heading, PageTable};
use crate::report::words::listed;
use crate::scenario::Scenario;

const BYTES_OF_ONE: usize = 1_000_000;
const BYTES_OF_ALL: usize = 2_000_000;
/// A longer table is folded away.
const MOST_ROWS_OPEN: usize = 12;

/// A table of inputs whose rows are yet to be made, since there may be no room for most.
pub(super) struct LazyTable<Rows> {
    pub title: String,
    pub note: Option<&'static str>,
    pub headings: Vec<Heading>,
    pub labels: usize,
    pub rows: Rows,
}

/// A table of inputs, cut to its room.
struct InputTable {
    title: String,
    note: Option<&'static str>,
    table: PageTable,
    /// The builds that it holds for.
    builds: Vec<String>,
}

/// The page's tables of inputs, and the bytes that they have used.
#[derive(Default)]
pub(super) struct InputTables {
    entries: Vec<InputTable>,
    bytes: usize,
}

impl InputTables {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Adds a table that holds for these `builds`, or with none for all. Editions that agree in a table share it.
    pub fn add(&mut self, builds: &[String], draft: LazyTable<impl ExactSizeIterator<Item = Vec<String>>>) {
        let LazyTable { title, note, headings, labels, rows } = draft;
        // A few labels alone are listed with their axis.
        if headings.len() == labels && rows.len() <= MOST_ROWS_OPEN {
            return;
        }
        let room = BYTES_OF_ONE.min(BYTES_OF_ALL - self.bytes);
        let table = PageTable::new(headings, labels, rows, room);
        // Two that are cut short may differ further down.
        let is_whole = table.rows.len() == table.total;
        match self.entries.iter_mut().find(|entry| is_whole && entry.title == title && entry.table == table) {
            Some(same) => same.builds.extend_from_slice(builds),
            None => {
                self.bytes += table.bytes();
                self.entries.push(InputTable { title, note, table, builds: builds.to_vec() });
            }
        }
    }

    pub fn markup(&self, scenario: &Scenario) -> Markup {
        html! { @for entry in &self.entries { (entry.markup(scenario)) } }
    }
}

impl InputTable {
    fn markup(&self, scenario: &Scenario) -> Markup {
        let Self { title, note, table, builds } = self;
        let all_builds: usize = scenario.editions().map(|edition| edition.sources().builds.len()).sum();
        let is_for_all = builds.is_empty() || builds.len() == all_builds;
        let name = if is_for_all { title.clone() } else { format!("{title} in {}", listed(builds.clone())) };
        html! {
            details.fold data-name=(name) open[table.total <= MOST_ROWS_OPEN] {
                summary { (name) " " span.muted { (counted(table.total, "row")) } }
                @if let Some(note) = note { p.muted { (note) } }
                @if table.rows.len() < table.total {
                    p.muted { "This page has room for the first " (grouped(table.rows.len() as u64)) "." }
                }
                (table.markup(scenario.name(), &name))
            }
        }
    }
}
