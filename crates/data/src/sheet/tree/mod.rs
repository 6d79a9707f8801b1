//! A JSON or YAML file as a table: an object is a row, and its keys are the columns.
//!
//! Nested values are flattened to columns such as `skills.def` and `stats[2]`.

mod json;
mod node;
mod rows;
mod yaml;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::{NAMES, TABLE_CELLS, TREE_HEADER_BYTES, TREE_NESTING};
use hitcurve_base::source::Place;
use indexmap::IndexMap;

use super::layout::{SheetFormat, SheetLayout};
use super::{Sheet, SheetCell, SheetRow, as_name};
use node::{TreeMember, TreeNode};

/// How many of an array's first items get columns of their own.
const ARRAY_COLUMNS: usize = 100;
const SHAPES: &str = "a table in JSON or YAML is an array of objects, or an object of them";

pub(super) fn read(
    file: &Place,
    format: SheetFormat,
    layout: &SheetLayout,
    is_known: &dyn Fn(&str) -> bool,
) -> Result<Sheet> {
    let whole = if format == SheetFormat::Yaml { yaml::read(file) } else { json::read(file) }?;
    let mut warnings = Vec::new();
    let entries = rows::find(&whole, layout.rows.as_ref(), is_known, &mut warnings)?;
    let mut columns = TreeColumns::default();
    for (row, entry) in entries.iter().enumerate() {
        columns.add(row, &entry.value, None, 1, false)?;
        TABLE_CELLS.check(entries.len().saturating_mul(columns.own.len()))?;
    }
    columns.drop_null_parents();
    columns.add_keys(&entries);
    if columns.own.is_empty() {
        return Err(
            Error::new(format!("{} has no rows with anything in them", file.file_name())).help(SHAPES)
        );
    }
    TABLE_CELLS.check(entries.len().saturating_mul(columns.own.len()))?;

    let mut header = Vec::new();
    let mut rows: Vec<SheetRow> =
        (1..=entries.len()).map(|number| SheetRow::new(number, Vec::new())).collect();
    for column in columns.all(entries.len()) {
        header.push(column.header);
        let mut cells = column.cells.into_iter().peekable();
        for (at, (row, entry)) in rows.iter_mut().zip(&entries).enumerate() {
            let missing = || SheetCell { text: String::new(), place: entry.value.start() };
            row.cells.push(cells.next_if(|(row, _)| *row == at).map_or_else(missing, |(_, cell)| cell));
        }
    }
    Ok(Sheet { warnings, ..Sheet::new(header, rows) })
}

/// The header of the array that a column such as `stats[2]` is an item of.
pub fn array_of(header: &str) -> Option<&str> {
    header
        .split_once('[')
        .filter(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()))
        .map(|(array, _)| array)
}

/// A sparse column: it has cells only for the rows that have its key.
struct TreeColumn {
    header: SheetCell,
    /// Each cell with the position of its row, in order.
    cells: Vec<(usize, SheetCell)>,
}

/// The columns by the name that formulas use, so that `HP` in one row and `hp` in the next are one column.
#[derive(Default)]
struct TreeColumns {
    /// The columns that are reached by keys alone.
    own: IndexMap<String, TreeColumn>,
    /// The columns of arrays' items.
    items: IndexMap<String, TreeColumn>,
}

impl TreeColumns {
    /// Flattens `value` into cells of `row`. `header` is its path so far, which is `None` for the row itself.
    fn add(
        &mut self,
        row: usize,
        value: &TreeNode,
        header: Option<&SheetCell>,
        depth: usize,
        is_item: bool,
    ) -> Result<()> {
        if let Some(header) = header.filter(|_| !value.is_map()) {
            let columns = if is_item { &mut self.items } else { &mut self.own };
            let new = || TreeColumn { header: header.clone(), cells: Vec::new() };
            let cells = &mut columns.entry(as_name(&header.text)).or_insert_with(new).cells;
            match cells.last().filter(|(last, _)| *last == row) {
                Some(_) if is_item => {}
                Some((_, first)) => {
                    let error = header.place.error(format!("this row has `{}` twice", header.text));
                    return Err(error.and_at(&first.place, "first here"));
                }
                None => cells.push((row, value.as_cell())),
            }
            NAMES.check(self.own.len())?;
        }
        if value.is_map() {
            TREE_NESTING.check(depth).map_err(|error| error.at(&value.start()))?;
        }
        let outer = header.map_or("", |header| &header.text);
        let most = if value.is_list() { ARRAY_COLUMNS } else { usize::MAX };
        for (position, TreeMember { key, value }) in (1..=most).zip(value.members()) {
            let header = match key {
                Some(key) if header.is_none() => key.clone(),
                Some(key) => SheetCell { text: format!("{outer}.{}", key.text), place: key.place.clone() },
                None => SheetCell { text: format!("{outer}[{position}]"), place: value.start() },
            };
            TREE_HEADER_BYTES.check(header.text.len()).map_err(|error| error.at(&header.place.part(0..1)))?;
            self.add(row, value, Some(&header), depth + 1, is_item || key.is_none())?;
        }
        Ok(())
    }

    /// Drops an empty column that is the parent of others: `"skills": null` in one row, `skills.def` in the rest.
    fn drop_null_parents(&mut self) {
        let parents = self.own.values().flat_map(|column| {
            let header = &column.header.text;
            header.match_indices('.').map(|(at, _)| as_name(&header[..at]))
        });
        let parents: rustc_hash::FxHashSet<String> = parents.collect();
        self.own.retain(|name, column| {
            !parents.contains(name) || column.cells.iter().any(|(_, cell)| !cell.text.is_empty())
        });
    }

    /// The rows' keys become the first column: `name`, or `key` if the rows have names.
    fn add_keys(&mut self, entries: &[&TreeMember]) {
        let cells: Vec<(usize, SheetCell)> =
            entries.iter().filter_map(|entry| entry.key.clone()).enumerate().collect();
        let name = ["name", "key"].into_iter().find(|name| !self.own.contains_key(*name));
        let (Some(name), Some((_, first))) = (name, cells.first()) else { return };
        let header = SheetCell { text: name.into(), place: first.place.clone() };
        self.own.shift_insert(0, name.into(), TreeColumn { header, cells });
    }

    /// Every column, with those of items last and only as far as the limits allow, since nothing may ever read them.
    fn all(mut self, rows: usize) -> impl Iterator<Item = TreeColumn> {
        self.items.retain(|name, _| !self.own.contains_key(name));
        let most = (TABLE_CELLS.most as usize / rows).min(NAMES.most as usize);
        self.own.into_values().chain(self.items.into_values()).take(most)
    }
}
