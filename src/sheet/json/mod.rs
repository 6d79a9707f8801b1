//! A JSON file as a table: an object is a row, and its keys are the columns.

mod rows;

use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::packed::JSON_OPENING;
use super::{Notation, Sheet, SheetCell, as_name};
use crate::error::{Error, Result};
use crate::limits::{JSON_HEADER_BYTES, JSON_NESTING, NAMES, TABLE_CELLS};
use crate::source::Place;

const SHAPES: &str = "a JSON table is an array of objects, or an object of them";

/// An entry of an object, or with no key, of an array. Its place is its JSON text.
struct Member {
    key: Option<Place>,
    value: Place,
}

pub(super) fn read(file: &Place, is_known: &dyn Fn(&str) -> bool) -> Result<Sheet> {
    let whole: &RawValue = serde_json::from_str(file.text()).map_err(|cause| malformed(file, &cause))?;
    let mut warnings = Vec::new();
    let entries = rows::find(&part(file, whole), is_known, &mut warnings)?;
    let mut columns = Columns::default();
    for (row, entry) in entries.iter().enumerate() {
        columns.add_object(row, &entry.value, "", 1)?;
        TABLE_CELLS.check(entries.len().saturating_mul(columns.0.len()))?;
    }
    columns.drop_null_parents();
    columns.add_keys(&entries)?;
    if columns.0.is_empty() {
        return Err(
            Error::new(format!("{} has no rows with anything in them", file.file_name())).help(SHAPES)
        );
    }
    TABLE_CELLS.check(entries.len().saturating_mul(columns.0.len()))?;

    let mut header = Vec::new();
    let mut rows: Vec<Vec<SheetCell>> = entries.iter().map(|_| Vec::with_capacity(columns.0.len())).collect();
    for column in columns.0.into_values() {
        header.push(column.header);
        let mut cells = column.cells.into_iter().peekable();
        for (at, (row, entry)) in rows.iter_mut().zip(&entries).enumerate() {
            let missing = || SheetCell { text: String::new(), place: entry.value.part(0..1) };
            row.push(cells.next_if(|(row, _)| *row == at).map_or_else(missing, |(_, cell)| cell));
        }
    }
    let trimmed = file.text().starts_with(JSON_OPENING).then_some(Notation::POINT);
    Ok(Sheet { warnings, may_have_extras: false, trimmed, ..Sheet::new(header, rows) })
}

struct Column {
    header: SheetCell,
    /// Each with its row, in order.
    cells: Vec<(usize, SheetCell)>,
}

/// By the name that formulas use, so that `HP` in one row and `hp` in the next are one column.
#[derive(Default)]
struct Columns(IndexMap<String, Column>);

impl Columns {
    fn add_object(&mut self, row: usize, object: &Place, prefix: &str, depth: usize) -> Result<()> {
        JSON_NESTING.check(depth).map_err(|error| error.at(&object.part(0..1)))?;
        for Member { key, value } in members(object)? {
            let Some(key) = key else { continue };
            let header = format!("{prefix}{}", text_of(&key)?);
            JSON_HEADER_BYTES.check(header.len()).map_err(|error| error.at(&key.part(0..1)))?;
            if is_object(&value) {
                self.add_object(row, &value, &format!("{header}."), depth + 1)?;
                continue;
            }
            let new = || Column {
                header: SheetCell { text: header.clone(), place: key.clone() },
                cells: Vec::new(),
            };
            let cells = &mut self.0.entry(as_name(&header)).or_insert_with(new).cells;
            if let Some((_, first)) = cells.last().filter(|(last, _)| *last == row) {
                return Err(key
                    .error(format!("this row has `{header}` twice"))
                    .and_at(&first.place, "first here"));
            }
            cells.push((row, SheetCell { text: cell_text(&value)?, place: value }));
            NAMES.check(self.0.len())?;
        }
        Ok(())
    }

    /// `"skills": null` in one row is no column beside the others' `skills.def`.
    fn drop_null_parents(&mut self) {
        let parents = self.0.values().flat_map(|column| {
            let header = &column.header.text;
            header.match_indices('.').map(|(at, _)| as_name(&header[..at]))
        });
        let parents: rustc_hash::FxHashSet<String> = parents.collect();
        self.0.retain(|name, column| {
            !parents.contains(name) || column.cells.iter().any(|(_, cell)| !cell.text.is_empty())
        });
    }

    /// The rows' keys become the first column: `name`, or `key` if the rows have names.
    fn add_keys(&mut self, entries: &[Member]) -> Result<()> {
        let Some(first) = entries.first().and_then(|entry| entry.key.clone()) else { return Ok(()) };
        let Some(name) = ["name", "key"].into_iter().find(|name| !self.0.contains_key(*name)) else {
            return Ok(());
        };
        let mut cells = Vec::new();
        for (row, key) in entries.iter().filter_map(|entry| entry.key.clone()).enumerate() {
            cells.push((row, SheetCell { text: text_of(&key)?, place: key }));
        }
        let header = SheetCell { text: name.into(), place: first };
        self.0.shift_insert(0, name.into(), Column { header, cells });
        Ok(())
    }
}

fn is_object(value: &Place) -> bool {
    value.text().starts_with('{')
}

/// An array's items are listed with commas.
fn cell_text(value: &Place) -> Result<String> {
    if !value.text().starts_with('[') {
        return text_of(value);
    }
    let items: Result<Vec<String>> = members(value)?.iter().map(|item| text_of(&item.value)).collect();
    Ok(items?.join(", "))
}

/// A number keeps its spelling, as in a CSV file: version `1.10` is not `1.1`.
fn text_of(value: &Place) -> Result<String> {
    let text = match value.text() {
        "null" => String::new(),
        quoted if quoted.starts_with('"') => {
            serde_json::from_str(quoted).map_err(|cause| malformed(value, &cause))?
        }
        written => written.into(),
    };
    Ok(text.trim().replace(['\t', '\r', '\n'], " "))
}

fn members(container: &Place) -> Result<Vec<Member>> {
    if !container.text().starts_with(['{', '[']) {
        return Err(container.error("this is not a table").help(SHAPES));
    }
    serde_json::Deserializer::from_str(container.text())
        .deserialize_any(MembersOf(container))
        .map_err(|cause| malformed(container, &cause))
}

/// Keeps the order, the repeated keys and the places, which a `serde_json::Value` would lose.
struct MembersOf<'a>(&'a Place);

impl MembersOf<'_> {
    fn push<E: de::Error>(
        &self,
        members: &mut Vec<Member>,
        key: Option<&RawValue>,
        value: &RawValue,
    ) -> Result<(), E> {
        members.push(Member { key: key.map(|key| part(self.0, key)), value: part(self.0, value) });
        TABLE_CELLS.check(members.len()).map_err(|error| E::custom(error.message()))
    }
}

impl<'de> Visitor<'de> for MembersOf<'_> {
    type Value = Vec<Member>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(value) = items.next_element()? {
            self.push(&mut members, None, value)?;
        }
        Ok(members)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = entries.next_entry()? {
            self.push(&mut members, Some(key), value)?;
        }
        Ok(members)
    }
}

/// Where `value`, which borrows from `within`, stands there.
fn part(within: &Place, value: &RawValue) -> Place {
    let start = value.get().as_ptr().addr() - within.text().as_ptr().addr();
    within.part(start..start + value.get().len())
}

fn malformed(within: &Place, cause: &serde_json::Error) -> Error {
    let lines_above = within.text().split_inclusive('\n').take(cause.line().saturating_sub(1));
    let at = lines_above.map(str::len).sum::<usize>() + cause.column().saturating_sub(1);
    let message = cause.to_string();
    let message = message.split(" at line ").next().unwrap_or_default();
    within.part(at..at + 1).error(format!("cannot read this JSON: {message}"))
}
