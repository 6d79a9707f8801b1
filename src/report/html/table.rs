//! Any table on the page. Its first rows are HTML, and `table.js` adds the others from data.

use hitcurve_base::error::printable;
use hitcurve_base::number::grouped;
use maud::{Markup, html};
use serde::Serialize;

use super::assets;

/// The rows that are written as HTML: few, since a live page lays them out anew at each change.
const ROWS_IN_HTML: usize = 60;
/// With so many rows a table fills its box, so its height is known before it is laid out.
const ROWS_TO_FILL: usize = 40;
/// About what the space around a cell comes to in print, in characters.
const CELL_PADDING: usize = 2;

/// What a column of a page's table holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellKind {
    Names,
    Numbers,
}

impl CellKind {
    pub fn numbers_if(are_numbers: bool) -> Self {
        if are_numbers { Self::Numbers } else { Self::Names }
    }

    fn class(self) -> Option<&'static str> {
        (self == Self::Names).then_some("name")
    }
}

/// The head of one column.
#[derive(Clone, PartialEq)]
pub(super) struct Heading {
    pub name: String,
    pub cells: CellKind,
    /// The names of the values that its cells are rounded from, if they are.
    pub values: Vec<String>,
}

impl Heading {
    pub fn new(name: &str, cells: CellKind) -> Self {
        Self { name: name.into(), cells, values: Vec::new() }
    }
}

/// A table on the page, with as many rows as there is room for.
#[derive(PartialEq)]
pub(super) struct PageTable {
    pub headings: Vec<Heading>,
    /// So many of the first columns say which row it is.
    pub labels: usize,
    /// Each row's cells, and then the headings' values, joined by tabs.
    pub rows: Vec<String>,
    /// The number of rows, counting those that there is no room for.
    pub total: usize,
}

/// What `table.js` reads.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TableData<'a> {
    file: String,
    total: usize,
    /// The rows after those in the HTML.
    rest: &'a [String],
    /// For each column, the names of its unrounded values.
    value_names: Vec<&'a [String]>,
    /// The unrounded values of the rows in the HTML.
    first_values: Vec<Vec<&'a str>>,
}

impl PageTable {
    /// A table of as many of the first of `rows` as fit in so many `bytes`.
    pub fn new(
        headings: Vec<Heading>,
        labels: usize,
        rows: impl ExactSizeIterator<Item = Vec<String>>,
        bytes: usize,
    ) -> Self {
        let mut table = Self { headings, labels, rows: Vec::new(), total: rows.len() };
        let mut used = 0;
        for cells in rows {
            let row = cells.iter().map(|cell| printable(cell)).collect::<Vec<_>>().join("\t");
            used += table.bytes_of(&row);
            if used > bytes {
                break;
            }
            table.rows.push(row);
        }
        table
    }

    pub fn bytes(&self) -> usize {
        self.rows.iter().map(|row| self.bytes_of(row)).sum()
    }

    /// A row's size as JSON, in which a tab takes two bytes and a `<` six.
    fn bytes_of(&self, row: &str) -> usize {
        row.len()
            + 5 * row.matches('<').count()
            + self.headings.iter().map(|heading| 1 + heading.values.len()).sum::<usize>()
            + 2
    }

    /// The table's HTML. No other table on the page may have this `name`. It is saved under that and the `scenario`'s.
    pub fn markup(&self, scenario: &str, name: &str) -> Markup {
        let (first, rest) = self.rows.split_at(self.rows.len().min(ROWS_IN_HTML));
        let data = TableData {
            file: format!("{scenario}-{name}.csv"),
            total: self.total,
            rest,
            value_names: self.headings.iter().map(|heading| &heading.values[..]).collect(),
            first_values: first
                .iter()
                .map(|row| row.split('\t').skip(self.headings.len()).collect())
                .collect(),
        };
        let longest = self.longest_cells();
        let style = format!("--characters:{}", self.characters(first));
        html! {
            div.table data-name=(name) {
                p.count.muted role="status" {
                    @if first.len() < self.total {
                        "Showing " (first.len()) " of " (grouped(self.total as u64)) " rows."
                    }
                }
                div.scroll.long[first.len() >= ROWS_TO_FILL] role="region" aria-label=(name) tabindex="0" {
                    table style=(style) {
                        thead { tr {
                            @for (position, Heading { name, cells, .. }) in self.headings.iter().enumerate() {
                                th.label[position < self.labels].name[*cells == CellKind::Names]
                                    scope="col" data-longest=[(!rest.is_empty()).then_some(longest[position])] {
                                    (breakable(&printable(name)))
                                }
                            }
                        } }
                        tbody { @for row in first { (self.row(row)) } }
                    }
                }
                (assets::data(&data))
            }
        }
    }

    fn row(&self, row: &str) -> Markup {
        html! {
            tr {
                @for (position, (cell, heading)) in row.split('\t').zip(&self.headings).enumerate() {
                    @if position < self.labels {
                        th class=[heading.cells.class()] scope="row" { (cell) }
                    } @else {
                        td class=[heading.cells.class()] { (cell) }
                    }
                }
            }
        }
    }

    /// Each column's longest cell. Its heading leaves room for that, so that it need not grow as rows come into view.
    fn longest_cells(&self) -> Vec<&str> {
        let mut longest = vec![""; self.headings.len()];
        for row in &self.rows {
            for (known, cell) in longest.iter_mut().zip(row.split('\t')) {
                if cell.len() > known.len() {
                    *known = cell;
                }
            }
        }
        longest
    }

    /// About how wide it is, so that print can choose a size of type that fits.
    fn characters(&self, rows: &[String]) -> usize {
        let width = |text: &str| text.chars().count() + CELL_PADDING;
        let mut widths: Vec<usize> = self.headings.iter().map(|heading| width(&heading.name)).collect();
        for row in rows {
            for (widest, cell) in widths.iter_mut().zip(row.split('\t')) {
                *widest = width(cell).max(*widest);
            }
        }
        widths.iter().sum()
    }
}

/// On a phone, `attacker.bonus` may break after its dot.
fn breakable(name: &str) -> Markup {
    html! {
        @match name.split_once('.') {
            Some((group, rest)) => { (group) "." wbr; (rest) },
            None => (name),
        }
    }
}
