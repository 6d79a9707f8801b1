//! What may differ from build to build, though no build sets it.

use hitcurve_rules::{Formula, StatId};
use rustc_hash::FxHashSet;

use super::EditionDraft;
use crate::scenario::{Axis, AxisKind, Given, Grid};

/// The tables and defaults that differ between editions.
#[derive(Clone, Default)]
pub(crate) struct Patched {
    /// The names of the tables that may differ, in lower case.
    tables: FxHashSet<String>,
    /// The inputs to which the builds' rules give different defaults.
    defaults: Vec<StatId>,
    /// The names of the builds that run on other editions than this one.
    pub elsewhere: Vec<String>,
}

impl Patched {
    /// Compares the `drafts`, whose rules must be aligned.
    pub(super) fn of(drafts: &[EditionDraft<'_>]) -> Self {
        let first = &drafts[0];
        let mut patched = Self::default();
        for EditionDraft { patch, rules_name, rules, .. } in drafts {
            patched.tables.extend(patch.tables.iter().map(|entry| entry.key.to_lowercase()));
            if *rules_name != first.rules_name {
                let declared = rules.rules.tables.names().chain(first.rules.rules.tables.names());
                patched.tables.extend(declared.map(str::to_lowercase));
            }
            let defaults = rules.rules.inputs.iter_enumerated().zip(&first.rules.rules.inputs);
            patched.defaults.extend(
                defaults
                    .filter(|((_, own), its)| {
                        own.default != its.default || own.default_as_written() != its.default_as_written()
                    })
                    .map(|((stat, _), _)| stat),
            );
        }
        patched
    }

    /// Whether `point` is one of this edition's. At the others it has not what their builds set.
    pub fn holds_at(&self, grid: &Grid, point: usize) -> bool {
        let is_elsewhere = |axis| self.elsewhere.iter().any(|build| *build == Axis::label_at(axis, point));
        !grid.builds().is_some_and(|axis| is_elsewhere(&grid.axes[axis]))
    }

    fn has_table(&self, name: &str) -> bool {
        !self.tables.is_empty() && self.tables.contains(&name.to_lowercase())
    }

    /// Whether `formula` looks up a patched table, or reads a column of one.
    pub fn is_read_by(&self, formula: &Formula) -> bool {
        formula
            .expr
            .queries()
            .iter()
            .filter_map(|query| query.cell())
            .any(|cell| self.has_table(&cell.table.name))
    }

    /// The stats that have a patched default, or that are set from a patched table.
    pub fn stats(&self, grid: &Grid) -> impl Iterator<Item = StatId> {
        let defaults = self.defaults.iter().copied().filter(|&stat| grid.given(stat).is_none());
        let tables =
            grid.written_axes().filter(|axis| axis.kind == AxisKind::Table && self.has_table(&axis.name));
        let by_rows =
            tables.flat_map(|axis| axis.stats()).filter(|&stat| grid.stats[stat].kind.is_settable());
        let by_formulas = grid.assignments().filter_map(|assignment| match &assignment.given {
            Given::Formula(formula) if self.is_read_by(formula) => Some(assignment.stat),
            Given::Formula(_) | Given::Value(..) | Given::SpentPoints(_) => None,
        });
        defaults.chain(by_rows).chain(by_formulas)
    }
}
