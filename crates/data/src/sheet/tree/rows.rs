//! Finds the objects that are rows, looking inside a wrapper such as `{"version": 2, "mobs": [...]}`.

use hitcurve_base::error::{Error, Result};
use rustc_hash::FxHashMap;

use super::SHAPES;
use super::node::{TreeMember, TreeNode};
use crate::sheet::{SheetCell, is_label_header, loose_name, settled_by};

/// Keys under which a file tells of itself.
const ABOUT_THE_FILE: [&str; 9] =
    ["meta", "metadata", "info", "about", "header", "schema", "version", "license", "credits"];
/// The value of `rows` which says that the file's own members are the rows.
const WHOLE_FILE: &str = ".";
/// How many keys one error lists.
const MOST_NAMED: usize = 10;

/// The members that are rows, under the `declared` path if there is one.
/// `is_known` tells the keys that name a stat or a label.
pub(super) fn find<'n>(
    whole: &'n TreeNode,
    declared: Option<&SheetCell>,
    is_known: &dyn Fn(&str) -> bool,
    warnings: &mut Vec<Error>,
) -> Result<Vec<&'n TreeMember>> {
    let holder = match declared {
        Some(path) if path.text == WHOLE_FILE => whole,
        Some(path) => at_path(whole, &path.text).map_err(|error| error.at(&path.place))?,
        None if whole.is_map() => unwrapped(whole, is_known)?,
        None => whole,
    };
    let entries = holder.members();
    let counts = entries.iter().any(TreeMember::is_about_the_file).then(|| key_counts(entries.iter()));
    let is_metadata = |entry: &TreeMember| {
        entry.is_about_the_file()
            && entries.len() > 1
            && counts.as_ref().is_some_and(|counts| entry.is_unlike(counts))
    };
    let (rows, others): (Vec<&TreeMember>, Vec<&TreeMember>) =
        entries.iter().partition(|entry| entry.value.is_map() && !is_metadata(entry));
    match others.first() {
        Some(other) if rows.is_empty() => {
            return Err(other.value.place.error("this is not an object").help(SHAPES));
        }
        Some(other) => {
            warnings.push(other.value.start().error("entries that are no rows, such as this, are left out"))
        }
        None if !holder.is_map() && !holder.is_list() => {
            return Err(holder.place.error("this is not a table").help(SHAPES));
        }
        None => {}
    }
    Ok(rows)
}

/// The node at a dotted path: `data.mobs` is the member of that name, or else `mobs` in `data`.
fn at_path<'n>(node: &'n TreeNode, path: &str) -> Result<&'n TreeNode> {
    let member = |name: &str| {
        let mut members = node.members().iter().filter(|member| member.key.is_some());
        let exact = members.clone().find(|member| member.name() == name);
        exact
            .or_else(|| members.find(|member| member.name().eq_ignore_ascii_case(name)))
            .map(|member| &member.value)
    };
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let mut namesakes = node.members().iter().filter(|member| [path, first].contains(&member.name()));
    if let (Some(one), Some(other)) = (namesakes.next(), namesakes.next())
        && one.name() == other.name()
    {
        let error = other.value.start().error(format!("the file has `{}` twice", other.name()));
        return Err(error.and_at(&one.value.start(), "first here"));
    }
    match (member(path), member(first)) {
        (Some(found), _) => Ok(found),
        (None, Some(inner)) => at_path(inner, rest),
        (None, None) => {
            let names = node.members().iter().map(TreeMember::name).filter(|name| !name.is_empty());
            Err(Error::new(format!("the file has no member `{first}`")).suggest(first, names))
        }
    }
}

impl TreeMember {
    fn is_about_the_file(&self) -> bool {
        ABOUT_THE_FILE.contains(&&*loose_name(self.name()))
    }

    /// Whether the value is a list with objects in it, or an object of nothing but objects.
    fn is_table(&self) -> bool {
        let mut are_maps = self.value.members().iter().map(|member| member.value.is_map());
        are_maps.clone().any(|is_map| is_map) && (self.value.is_list() || are_maps.all(|is_map| is_map))
    }

    fn keys(&self) -> impl Iterator<Item = String> {
        self.value.members().iter().filter_map(|member| Some(loose_name(&member.key.as_ref()?.text)))
    }

    /// Whether this member shares no key with any other of the objects that were counted, among which it must be.
    fn is_unlike(&self, counts: &FxHashMap<String, usize>) -> bool {
        self.keys().all(|key| counts[&key] == 1)
    }
}

/// The one member that can hold the rows, or else `whole` if its members are the rows.
fn unwrapped<'n>(whole: &'n TreeNode, is_known: &dyn Fn(&str) -> bool) -> Result<&'n TreeNode> {
    let is_record = |entry: &TreeMember| {
        entry.value.is_map() && !entry.value.members().is_empty() && !entry.is_about_the_file()
    };
    let candidates: Vec<&TreeMember> =
        whole.members().iter().filter(|entry| entry.is_table() || is_record(entry)).collect();
    let Some(table) = candidates.iter().find(|entry| entry.is_table()) else { return Ok(whole) };
    // Rows such as `{"melee": {...}, "ranged": {...}}` have their keys in common.
    let counts = key_counts(candidates.iter().copied());
    if candidates.iter().all(|entry| entry.value.is_map())
        && !candidates.iter().all(|entry| entry.is_unlike(&counts))
    {
        return Ok(whole);
    }
    let is_stat = |entry: &&TreeMember| {
        entry.value.members().is_empty()
            && is_known(entry.name())
            && !is_label_header(entry.name())
            && !entry.is_about_the_file()
    };
    let error = if let Some(stat) = whole.members().iter().find(is_stat) {
        let error =
            stat.value.start().error(format!("this file may be one row, as it has `{}`", stat.name()));
        error.note("if so, make it a list of one")
    } else if let [_, second, ..] = candidates[..] {
        let names: Vec<&str> = candidates.iter().take(MOST_NAMED).map(|entry| entry.name()).collect();
        let error =
            second.value.start().error(format!("more than one member may hold rows: {}", names.join(", ")));
        error.note(format!("if those members are the rows themselves: `rows = \"{WHOLE_FILE}\"`"))
    } else {
        return Ok(&table.value);
    };
    let largest = candidates
        .iter()
        .rev()
        .filter(|entry| entry.is_table())
        .max_by_key(|entry| entry.value.members().len());
    let line = format!("rows = {}", toml::Value::from(largest.unwrap_or(table).name()));
    Err(settled_by(error, "name the member that holds the rows, such as", &line))
}

/// How many of the `objects` have each key.
fn key_counts<'a>(objects: impl Iterator<Item = &'a TreeMember>) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    for key in objects.flat_map(TreeMember::keys) {
        *counts.entry(key).or_default() += 1;
    }
    counts
}
