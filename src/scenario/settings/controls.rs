//! `controls`: what a live page offers first.

use hitcurve_base::error::Result;

use crate::scenario::grid::Grid;
use crate::scenario::grid::axis::{Axis, AxisKind};
use crate::scenario::source::document::Item;

/// The names of the controls, each once, and spelled as it is declared.
pub(crate) fn read(document: &Item, grid: &Grid) -> Result<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for item in document.list("controls")? {
        let written = item.text()?;
        let is_named = |axis: &&Axis| axis.name.eq_ignore_ascii_case(written);
        let name = match grid.written_axes().find(is_named) {
            Some(axis) if matches!(axis.kind, AxisKind::Builds | AxisKind::Table) => &axis.name,
            _ => &grid.stats[grid.stats.settable(written, &item.place)?].name,
        };
        if !names.contains(name) {
            names.push(name.clone());
        }
    }
    Ok(names)
}
