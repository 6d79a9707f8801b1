//! Finds the objects that are rows, looking inside a wrapper such as `{"version": 2, "mobs": [...]}`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Member, SHAPES, is_object, members, text_of};
use crate::error::{Error, Result};
use crate::sheet::words::is_figure;
use crate::sheet::{is_label_header, squashed};
use crate::source::Place;

/// Keys under which a file tells of itself.
const ABOUT_THE_FILE: [&str; 11] = [
    "meta",
    "metadata",
    "info",
    "about",
    "header",
    "schema",
    "version",
    "license",
    "credits",
    "changelog",
    "history",
];
/// Of the keys in one warning.
const MOST_NAMED: usize = 10;

/// `is_known` tells the keys that name a stat or a label.
pub(super) fn find(
    whole: &Place,
    is_known: &dyn Fn(&str) -> bool,
    warnings: &mut Vec<Error>,
) -> Result<Vec<Member>> {
    let mut entries = members(whole)?;
    if is_object(whole) {
        if let Some(at) = holder(&entries)? {
            let holder = entries.remove(at);
            let rows = members(&holder.value)?;
            let source = format!("the rows are read from `{}`", holder.name());
            let lost: Vec<&Member> = entries.iter().filter(|entry| may_hold_rows(entry)).collect();
            let doubts = [left_out(&lost), outer_row(&entries, &rows, is_known)];
            warnings.extend(doubts.into_iter().flatten().map(|warning| warning.note(&source)));
            entries = rows;
        } else {
            warnings.extend(drop_strangers(&mut entries));
        }
    }
    let (rows, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| is_object(&entry.value));
    match others.first() {
        Some(other) if rows.is_empty() => {
            return Err(other.value.error("this is not an object").help(SHAPES));
        }
        Some(other) => {
            warnings.push(other.value.error("entries that are not objects, such as this, are left out"))
        }
        None => {}
    }
    Ok(rows)
}

impl Member {
    fn name(&self) -> String {
        self.key.as_ref().and_then(|key| text_of(key).ok()).unwrap_or_default()
    }

    fn is_about_the_file(&self) -> bool {
        ABOUT_THE_FILE.contains(&&*squashed(&self.name()))
    }

    fn is_list_of_objects(&self) -> bool {
        self.value.text().strip_prefix('[').is_some_and(|items| items.trim_start().starts_with('{'))
    }

    /// None for a plain value. A fault in them is told if they are read as rows.
    fn children(&self) -> Vec<Member> {
        if is_container(&self.value) { members(&self.value).unwrap_or_default() } else { Vec::new() }
    }

    fn keys(&self) -> FxHashSet<String> {
        let keyed = self.children().into_iter().filter(|child| child.key.is_some());
        keyed.map(|child| squashed(&child.name())).collect()
    }
}

fn is_container(value: &Place) -> bool {
    value.text().starts_with(['{', '['])
}

/// The entry that holds the rows; `None` if the entries are the rows themselves.
fn holder(entries: &[Member]) -> Result<Option<usize>> {
    let mut candidates: Vec<usize> = (0..entries.len())
        .filter(|&at| is_object(&entries[at].value) || entries[at].is_list_of_objects())
        .collect();
    // An `info` may be the table after all, if one plain object is all that stands beside it.
    let others: Vec<usize> =
        candidates.iter().copied().filter(|&at| !entries[at].is_about_the_file()).collect();
    let is_table = |&at: &usize| entries[at].is_list_of_objects() || holds_rows_by_key(&entries[at], true);
    if others.len() > 1 || others.iter().any(is_table) {
        candidates = others;
    }
    let mut holders: Vec<usize> =
        candidates.iter().copied().filter(|&at| entries[at].is_list_of_objects()).collect();
    if holders.is_empty() {
        let is_alone = candidates.len() == 1;
        let holds_rows = |at: &usize| holds_rows_by_key(&entries[*at], is_alone);
        holders = candidates.iter().copied().filter(holds_rows).collect();
        // Rows such as `{"melee": {...}, "ranged": {...}}` have their keys in common.
        if !holders.is_empty() {
            let counts = key_counts(candidates.iter().map(|&at| &entries[at]));
            let is_unlike = |at: &usize| entries[*at].keys().iter().all(|key| counts[key] == 1);
            if !candidates.iter().all(is_unlike) {
                return Ok(None);
            }
        }
    }
    if let [first, second, ..] = holders[..] {
        let error = entries[second].value.part(0..1).error("this file holds more than one list of rows");
        return Err(error
            .and_at(&entries[first].value.part(0..1), "the first")
            .help("give each a file of its own"));
    }
    Ok(holders.first().copied())
}

/// Beside other objects it may be a row of nested parts, so its own must have a key in common.
fn holds_rows_by_key(entry: &Member, is_alone: bool) -> bool {
    let children = entry.children();
    !children.is_empty()
        && children.iter().all(|child| is_object(&child.value))
        && (is_alone || key_counts(children.iter()).values().any(|&count| count > 1))
}

/// How many of the `objects` have each key.
fn key_counts<'a>(objects: impl Iterator<Item = &'a Member>) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    for key in objects.flat_map(Member::keys) {
        *counts.entry(key).or_default() += 1;
    }
    counts
}

fn may_hold_rows(entry: &Member) -> bool {
    let children = entry.children();
    if is_object(&entry.value) {
        !children.is_empty() && (!entry.is_about_the_file() || holds_rows_by_key(entry, false))
    } else {
        children.iter().any(|child| is_container(&child.value))
    }
}

/// Takes lists out from among rows by key, and a `meta` that has nothing in common with them.
fn drop_strangers(entries: &mut Vec<Member>) -> Option<Error> {
    if !entries.iter().any(Member::is_about_the_file) {
        return None;
    }
    let columns = key_counts(entries.iter().filter(|entry| !entry.is_about_the_file()));
    let is_stranger = |entry: &mut Member| {
        let is_unlike = || !columns.is_empty() && entry.keys().iter().all(|key| !columns.contains_key(key));
        entry.is_list_of_objects() || (is_object(&entry.value) && entry.is_about_the_file() && is_unlike())
    };
    let strangers: Vec<Member> = entries.extract_if(.., is_stranger).collect();
    Some(left_out(&strangers.iter().collect::<Vec<_>>())?.note("the other objects are the rows"))
}

fn left_out(lost: &[&Member]) -> Option<Error> {
    let mut names: Vec<String> =
        lost.iter().take(MOST_NAMED).map(|entry| format!("`{}`", entry.name())).collect();
    if lost.len() > MOST_NAMED {
        names.push(format!("and {} more", lost.len() - MOST_NAMED));
    }
    let warning =
        lost.first()?.key.as_ref()?.error(format!("left out what may be rows: {}", names.join(", ")));
    Some(warning.help("put all rows in one array, or give each table a file of its own"))
}

/// Warns if the wrapper may be one mob, and the `rows` only its attacks.
fn outer_row(outer: &[Member], rows: &[Member], is_known: &dyn Fn(&str) -> bool) -> Option<Error> {
    let columns = rows.first().map(Member::keys).unwrap_or_default();
    let is_stat = |entry: &&Member| {
        let name = entry.name();
        let is_column = columns.contains(&squashed(&name)) && is_figure(entry.value.text());
        let is_plain = !is_container(&entry.value) && !entry.is_about_the_file();
        is_plain && !is_label_header(&name) && (is_known(&name) || is_column)
    };
    let stat = outer.iter().find(is_stat)?;
    let message = format!("left out the outer object, though its `{}` is like a row's", stat.name());
    Some(stat.key.as_ref()?.error(message).help("if it is one row, put `[` and `]` around it"))
}
