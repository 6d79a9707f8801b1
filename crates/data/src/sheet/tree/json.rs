//! Reads JSON.

use std::fmt;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::TABLE_CELLS;
use hitcurve_base::source::Place;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::node::{TreeContent, TreeMember, TreeNode, check_size};

pub(super) fn read(file: &Place) -> Result<TreeNode> {
    let whole: &RawValue = serde_json::from_str(file.text()).map_err(|cause| malformed(file, &cause))?;
    node(part(file, whole), 0, &mut 0)
}

/// Parses the value at `place`. `values` counts the leaves so far, for the limit on cells.
fn node(place: Place, depth: usize, values: &mut u64) -> Result<TreeNode> {
    check_size(depth, *values, &place)?;
    let written = place.text();
    if !written.starts_with(['{', '[']) {
        *values += 1;
        return scalar(place);
    }
    let mut reader = serde_json::Deserializer::from_str(written);
    let mut members = Vec::new();
    for (key, value) in reader.deserialize_any(RawMembers).map_err(|cause| malformed(&place, &cause))? {
        let key = key.map(|key| scalar(part(&place, key))).transpose()?.map(|key| key.as_cell());
        members.push(TreeMember { key, value: node(part(&place, value), depth + 1, values)? });
    }
    *values += u64::from(members.is_empty());
    let content = if written.starts_with('{') { TreeContent::Map } else { TreeContent::List }(members.into());
    Ok(TreeNode { place, content })
}

fn scalar(place: Place) -> Result<TreeNode> {
    let text: String = match place.text() {
        "null" => String::new(),
        quoted if quoted.starts_with('"') => {
            serde_json::from_str(quoted).map_err(|cause| malformed(&place, &cause))?
        }
        written => written.into(),
    };
    Ok(TreeNode::scalar(&text, place))
}

/// Visits one level of an array or an object, and leaves its members unparsed.
/// That keeps the order, the repeated keys and the places, which a `serde_json::Value` would lose.
struct RawMembers;

impl<'de> Visitor<'de> for RawMembers {
    type Value = Vec<(Option<&'de RawValue>, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        collect(|| Ok(items.next_element()?.map(|value| (None, value))))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        collect(|| Ok(entries.next_entry()?.map(|(key, value)| (Some(key), value))))
    }
}

fn collect<T, E: de::Error>(mut next: impl FnMut() -> Result<Option<T>, E>) -> Result<Vec<T>, E> {
    let mut members = Vec::new();
    while let Some(member) = next()? {
        members.push(member);
        TABLE_CELLS.check(members.len()).map_err(|error| E::custom(error.message()))?;
    }
    Ok(members)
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
