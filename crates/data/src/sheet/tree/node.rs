//! A JSON or YAML value, with its place and the order of its keys.

use std::rc::Rc;

use hitcurve_base::error::Result;
use hitcurve_base::limits::{TABLE_CELLS, TREE_NESTING};
use hitcurve_base::source::Place;

use crate::sheet::SheetCell;

/// The levels that a wrapper and its list of rows may add to a row's own.
const LEVELS_ABOVE_A_ROW: usize = 8;

/// A JSON or YAML value and its place.
#[derive(Clone)]
pub(super) struct TreeNode {
    pub place: Place,
    pub content: TreeContent,
}

/// A scalar, a list or a map. Members are shared, so that a YAML alias is cheap to copy.
#[derive(Clone)]
pub(super) enum TreeContent {
    /// A scalar, empty for a null. A number keeps its spelling, as in a CSV file: version `1.10` is not `1.1`.
    Text(String),
    List(Rc<[TreeMember]>),
    Map(Rc<[TreeMember]>),
}

/// An entry of a map, or with no key, of a list.
#[derive(Clone)]
pub(super) struct TreeMember {
    pub key: Option<SheetCell>,
    pub value: TreeNode,
}

impl TreeMember {
    /// The member's key, which is empty in a list.
    pub fn name(&self) -> &str {
        self.key.as_ref().map_or("", |key| &key.text)
    }
}

impl TreeNode {
    pub fn scalar(text: &str, place: Place) -> Self {
        Self { place, content: TreeContent::Text(text.trim().replace(['\t', '\n', '\r'], " ")) }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, TreeContent::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.content, TreeContent::List(_))
    }

    /// The entries of a list or a map. A scalar has none.
    pub fn members(&self) -> &[TreeMember] {
        match &self.content {
            TreeContent::Text(_) => &[],
            TreeContent::List(members) | TreeContent::Map(members) => members,
        }
    }

    /// A scalar's text, or a list's items or a map's values with commas between.
    pub fn text(&self) -> String {
        match &self.content {
            TreeContent::Text(text) => text.clone(),
            _ => self.members().iter().map(|member| member.value.text()).collect::<Vec<_>>().join(", "),
        }
    }

    pub fn as_cell(&self) -> SheetCell {
        SheetCell { text: self.text(), place: self.place.clone() }
    }

    /// The place of the value's first character.
    pub fn start(&self) -> Place {
        self.place.part(0..1)
    }
}

/// Refuses a file as soon as it is too deep, or has had too many values.
pub(super) fn check_size(depth: usize, values: u64, place: &Place) -> Result<()> {
    let checked = TREE_NESTING.check(depth.saturating_sub(LEVELS_ABOVE_A_ROW)).and(TABLE_CELLS.check(values));
    checked.map_err(|error| error.at(&place.part(0..1)))
}
