//! A table's `where`, which keeps some of its rows.

use std::sync::Arc;

use hitcurve_base::error::{ErrorKind, Result};
use hitcurve_base::index::List;
use hitcurve_base::source::Place;
use hitcurve_data::sheet::Sheet;
use hitcurve_data::table::{DataTable, KeyKind, RowId, Tables};
use hitcurve_data::value::{Type, Unit, Value};
use hitcurve_program::evaluate;
use hitcurve_rules::{Formula, StatId, formula};
use rustc_hash::FxHashSet;

use super::bad_cells::{BadCell, report};
use super::naming::RowNames;
use super::source::TableRecipe;
use crate::scenario::grid::stat::Stats;
use crate::scenario::source::document::Item;

/// The text of a table's `where`, not yet checked.
pub(super) struct Filter {
    pub text: String,
    place: Place,
}

impl Filter {
    pub fn of(item: &Item) -> Result<Option<Self>> {
        let Some(condition) = item.get("where") else { return Ok(None) };
        Ok(Some(Self { text: condition.text()?.into(), place: condition.place.clone() }))
    }

    pub fn formula(&self, stats: &Stats) -> Result<Formula> {
        let condition = formula(&self.text, &self.place, stats, Some(&Type::Bool), Unit::Plain)?;
        if condition.ty != Type::Bool {
            let error = condition.place.error(format!("expected a condition, found `{}`", condition.ty));
            return Err(error.help("compare it with something, or ask `has(…)` of it"));
        }
        Ok(condition)
    }

    /// Whether each of `rows` stays. `known` has the other stats that the condition may read.
    pub fn keeps(
        &self,
        names: &RowNames,
        rows: impl Iterator<Item = RowId>,
        stats: &Stats,
        mut known: List<StatId, Option<Value>>,
    ) -> Result<Vec<bool>> {
        let condition = self.formula(stats)?;
        names.table.reject_duplicate_columns()?;
        known[names.row_stat] = Some(Value::Int(0));
        known[names.label_stat] = Some(Value::Int(0));
        if let Some(stat) = condition.expr.stats().into_iter().find(|&stat| known[stat].is_none()) {
            let error = condition.place.error(format!("`where` cannot read the {}", describe(stats, stat)));
            return Err(
                error.help("it reads its own row, lookups, and stats that are set to one plain value")
            );
        }
        let mut values: List<StatId, Value> =
            known.iter().map(|value| value.unwrap_or(Value::Int(0))).collect();
        let mut kept = Vec::new();
        let mut bad = Vec::new();
        let looked_up: Vec<&Arc<DataTable>> = condition.expr.cells().map(|cell| &cell.table).collect();
        let read_before: Vec<FxHashSet<RowId>> =
            looked_up.iter().map(|table| table.rows_read().collect()).collect();
        let mut holds_in = |row: RowId| {
            values[names.row_stat] = Value::Int(usize::from(row) as i64);
            values[names.label_stat] =
                names.number(row).unwrap_or_else(|| stats.tables.lexicon.add_word(&names.labels[row]));
            evaluate(&condition, &values)
        };
        let rows: Vec<RowId> = rows.collect();
        for &row in &rows {
            match holds_in(row) {
                Ok(holds) => kept.push(holds.is_true()),
                Err(error) if error.kind() == ErrorKind::Cell => {
                    bad.push(BadCell::pointed_at(error, names, row))
                }
                Err(error) => {
                    return Err(error.note(format!("at {} = {}", names.table.name, names.labels[row])));
                }
            }
        }
        report(&bad, stats)?;
        // What was looked up only for a row that goes must not count as read.
        for (table, before) in looked_up.iter().zip(&read_before) {
            table.labels.keys().for_each(|row| table.set_row_read(row, before.contains(&row)));
        }
        if condition.expr.cells().any(|cell| cell.row != KeyKind::Position) {
            rows.iter()
                .zip(&kept)
                .filter(|(_, is_kept)| **is_kept)
                .try_for_each(|(&row, _)| holds_in(row).map(drop))?;
        }
        if !kept.contains(&true) {
            let error = condition.place.error(format!("this `where` keeps no row of `{}`", names.table.name));
            return Err(names.table.explain_missing_row(error));
        }
        Ok(kept)
    }

    /// Drops rows before they are labelled, by a condition that reads only its own row and lookups.
    pub fn drop_rows(
        &self,
        sheet: &mut Sheet,
        name: &str,
        recipe: &TableRecipe<'_>,
        earlier: &Tables,
    ) -> Result<()> {
        let whole = recipe.table(name, sheet.clone(), &earlier.lexicon)?;
        whole.note_read([]);
        let mut stats = Stats::new(earlier.clone());
        let mut names = RowNames::add(&whole, false, &self.place, &mut stats)?;
        names.condition = Some(self.text.clone());
        let known = stats.iter().map(|_| None).collect();
        let mut kept = self.keeps(&names, whole.labels.keys(), &stats, known)?.into_iter();
        sheet.rows.retain(|_| kept.next() == Some(true));
        Ok(())
    }
}

fn describe(stats: &Stats, stat: StatId) -> String {
    if stats[stat].kind.is_settable() {
        format!("value of `{}`, which is swept or worked out", stats[stat].name)
    } else {
        "row of another sweep".into()
    }
}
