//! The tables that are looked up: a scenario's `[tables]`, and those that rules declare.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::filter::Filter;
use super::naming::{RowNames, check_name};
use super::source::{KEYS, Layout, Shelf};
use crate::error::{Error, Result};
use crate::rules::{Formula, Rules, TableLine};
use crate::scenario::document::{Entry, Item};
use crate::scenario::stat::Stats;
use crate::sheet::Sheet;
use crate::table::{Table, Tables};

pub(in crate::scenario) fn read_section(
    document: &Item,
    shelf: Shelf<'_>,
    warnings: &mut Vec<Error>,
) -> Result<Tables> {
    let mut tables = Tables::default();
    for Entry { key, key_place, item } in document.section("tables")? {
        check_name(key).map_err(|error| error.at(key_place))?;
        let table = read_entry(key, item, shelf, &tables, warnings);
        tables.add(table.map_err(|error| error.at(&item.place))?);
    }
    Ok(tables)
}

fn read_entry(
    name: &str,
    item: &Item,
    shelf: Shelf<'_>,
    earlier: &Tables,
    warnings: &mut Vec<Error>,
) -> Result<Arc<Table>> {
    let file = if item.entries().is_ok() {
        item.allow(&KEYS)?;
        item.require("table")?
    } else {
        item
    };
    let layout = Layout::of(item)?;
    let mut sheet = open(name, file.text()?, &layout, shelf, warnings)?;
    if let Some(filter) = Filter::of(item)? {
        let whole = layout.table(name, sheet.clone(), &earlier.lexicon)?;
        let mut stats = Stats::new(earlier.clone());
        let mut names = RowNames::add(&whole, false, &item.place, &mut stats)?;
        names.condition = Some(filter.text.clone());
        let known = stats.iter().map(|_| None).collect();
        let mut kept = filter.keeps(&names, whole.labels.keys(), &stats, known)?.into_iter();
        sheet.rows.retain(|_| kept.next() == Some(true));
    }
    layout.table(name, sheet, &earlier.lexicon)
}

/// A table of the scenario's stands in for the one that the rules declare under its name.
pub(in crate::scenario) fn read_declared(
    lines: &[TableLine],
    given: &Tables,
    shelf: Shelf<'_>,
    warnings: &mut Vec<Error>,
) -> Result<Tables> {
    let mut tables = given.without_tables();
    let mut seen = FxHashMap::default();
    for TableLine { name, path, sheet, place } in lines {
        if let Some(earlier) = seen.insert(name.to_lowercase(), place) {
            return Err(place
                .error(format!("`{name}` is declared twice"))
                .and_at(earlier, "first declared here"));
        }
        let layout = Layout { sheet: sheet.as_deref(), ..Layout::default() };
        tables.add(match given.find(name) {
            Some(table) => table.clone(),
            None => open(name, path, &layout, shelf, warnings)
                .and_then(|sheet| layout.table(name, sheet, &given.lexicon))
                .map_err(|error| error.at(place))?,
        });
    }
    Ok(tables)
}

/// A warning for each of `[tables]` that nothing looks up: it may be meant to stand in for one of the rules'.
pub(in crate::scenario) fn unread(
    document: &Item,
    rules: &Rules,
    formulas: &[&Formula],
) -> Result<Vec<Error>> {
    let queries = formulas.iter().flat_map(|formula| formula.expr.queries());
    let read: FxHashSet<&str> = queries.filter_map(|query| Some(query.cell()?.table.name.as_str())).collect();
    let filters =
        document.list("sweep")?.iter().chain(document.section("tables")?.iter().map(|entry| &entry.item));
    let conditions: Vec<&str> = filters.filter_map(|item| item.get("where")?.text().ok()).collect();
    let is_unread = |Entry { key, .. }: &&Entry| {
        let is_in_filter = conditions.iter().any(|condition| condition.contains(&format!("{key}[")));
        !read.contains(key.as_str()) && rules.tables.find(key).is_none() && !is_in_filter
    };
    let warning = |Entry { key, key_place, .. }: &Entry| {
        key_place.error(format!("nothing looks up `{key}`")).suggest(key, rules.tables.names())
    };
    Ok(document.section("tables")?.iter().filter(is_unread).map(warning).collect())
}

fn open(
    name: &str,
    file: &str,
    layout: &Layout<'_>,
    shelf: Shelf<'_>,
    warnings: &mut Vec<Error>,
) -> Result<Sheet> {
    let marks_header = |cell: &str| layout.marks_header(cell);
    let mut sheet = Sheet::read_for_lookup(shelf.files, &shelf.path(file), layout.sheet, name, marks_header)?;
    warnings.extend(layout.tidy(&mut sheet)?);
    Ok(sheet)
}
