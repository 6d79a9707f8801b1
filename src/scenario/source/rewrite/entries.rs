//! Finds and changes a TOML document's entries, in any letter case and however its tables are spelled.

use hitcurve_data::sheet::as_name;
use toml_edit::{Item, Table, TableLike, Value};

fn key_in(table: &dyn TableLike, key: &str) -> Option<String> {
    // A fighter's section may spell its name as its roster does.
    let is_fighters = |own: &str, item: &Item| item.is_table_like() && as_name(own) == key;
    table
        .iter()
        .find(|(own, item)| own.eq_ignore_ascii_case(key) || is_fighters(own, item))
        .map(|(own, _)| own.into())
}

pub(super) fn get_mut<'t>(table: &'t mut dyn TableLike, key: &str) -> Option<&'t mut Item> {
    table.get_mut(&key_in(table, key)?)
}

/// A string, or another value as it is written.
pub(super) fn text_of(table: &dyn TableLike, key: &str) -> Option<String> {
    let value = table.get(&key_in(table, key)?)?.as_value()?;
    Some(
        value.as_str().map_or_else(|| value.clone().decorated("", "").to_string(), |text| text.trim().into()),
    )
}

/// The tables of a list, whether it is written as `[[sweep]]`, `sweep = [{…}]` or `[sweep]`.
pub(super) fn tables_mut(item: Option<&mut Item>) -> Vec<&mut dyn TableLike> {
    match item {
        Some(Item::ArrayOfTables(tables)) => {
            tables.iter_mut().map(|table| table as &mut dyn TableLike).collect()
        }
        Some(Item::Value(Value::Array(list))) => list
            .iter_mut()
            .filter_map(|value| Some(value.as_inline_table_mut()? as &mut dyn TableLike))
            .collect(),
        other => other.and_then(Item::as_table_like_mut).into_iter().collect(),
    }
}

pub(super) fn retain_tables(item: Option<&mut Item>, is_kept: impl Fn(&dyn TableLike) -> bool) {
    match item {
        Some(Item::ArrayOfTables(tables)) => tables.retain(|table| is_kept(table)),
        Some(Item::Value(Value::Array(list))) => {
            list.retain(|value| value.as_inline_table().is_none_or(|table| is_kept(table)))
        }
        _ => {}
    }
}

/// Removes the key `name`, which may be dotted.
pub(super) fn remove(table: &mut dyn TableLike, name: &str) {
    if let Some(key) = key_in(table, name) {
        table.remove(&key);
    } else if let Some((first, rest)) = name.split_once('.') {
        get_mut(table, first)
            .and_then(Item::as_table_like_mut)
            .into_iter()
            .for_each(|inner| remove(inner, rest));
    }
}

/// Sets the key `name`, which may be dotted. A value that is replaced leaves its comment to the new one.
pub(super) fn put(table: &mut dyn TableLike, name: &str, mut value: Value) {
    match (key_in(table, name), name.split_once('.')) {
        (Some(key), _) => {
            let Some(item) = table.get_mut(&key) else { return };
            item.as_value().into_iter().for_each(|old| *value.decor_mut() = old.decor().clone());
            *item = Item::Value(value);
        }
        (None, Some((first, rest))) => {
            let key = key_in(table, first).unwrap_or_else(|| first.into());
            if !table.contains_key(&key) {
                table.insert(&key, Item::Table(Table::new()));
            }
            table
                .get_mut(&key)
                .and_then(Item::as_table_like_mut)
                .into_iter()
                .for_each(|inner| put(inner, rest, value.clone()));
        }
        (None, None) => drop(table.insert(name, Item::Value(value))),
    }
}
