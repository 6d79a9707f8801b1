//! A designer's sheets in a scenario. As a sweep, a row is a step, and its cells set inputs or feed formulas.

mod bad_cells;
mod filter;
mod lookups;
mod naming;
mod source;
mod take;
mod targets;
mod usage;

use std::path::Path;

use rustc_hash::FxHashSet;

pub(super) use lookups::{read_declared, read_section, unread};
pub(super) use naming::check_name;
pub(super) use source::{KEYS, Shelf};
pub(super) use take::Take;
pub(super) use usage::review;

use super::axis::AxisKind;
use super::document::Item;
use super::resolve;
use super::sections::Sections;
use super::stat::Stats;
use super::sweep::{Choice, Setting, Sweep, SweepSteps};
use crate::error::{Error, Result};
use crate::index::List;
use crate::rules::{Formula, StatId};
use crate::sheet::{Sheet, as_name};
use crate::source::Place;
use crate::table::{FieldId, RowId};
use crate::value::Literal;
use filter::Filter;
use naming::{RowNames, unfit_name};
use source::Layout;
use targets::{Targets, bare_fractions, literal_for};

/// What is kept of a table's sweep until all of the scenario's formulas are known.
pub(super) struct SweptTable {
    names: RowNames,
    filter: Option<Filter>,
    /// The filter's, once it has been checked.
    condition: Option<Formula>,
    take: Option<Take>,
    /// The stat that each column sets.
    targets: List<FieldId, Option<StatId>>,
    /// The rows that are left once `--set` and `where` have chosen.
    rows: Vec<RowId>,
    /// The cells of those that cannot set their stats.
    refused: Vec<(RowId, FieldId, Error)>,
    warnings: Vec<Error>,
}

/// Reads the table of the sweep `item`, and adds its label and its columns to `stats`.
pub(super) fn read_sweep(item: &Item, shelf: Shelf<'_>, stats: &mut Stats) -> Result<(Sweep, SweptTable)> {
    let path = shelf.path(item.require("table")?.text()?);
    let layout = Layout::of(item)?;
    let (name, place) = name_of(item, layout.sheet, &path, stats)?;
    let targets = Targets::of(item, stats)?;
    let marks_header = |cell: &str| layout.marks_header(cell) || targets.named_by(cell).is_some();
    let mut sheet = Sheet::read(shelf.files, &path, layout.sheet, marks_header)?;
    let mut warnings = layout.tidy(&mut sheet)?;
    let table = layout.table(&name, sheet, &stats.tables.lexicon)?;
    let filter = Filter::of(item)?;
    let mut names = RowNames::add(&table, !layout.label.is_empty(), &place, stats)?;
    names.condition = filter.as_ref().map(|filter| filter.text.clone());
    if stats.tables.find(&name).is_none() {
        stats.tables.add(table.clone());
    }

    let targets: List<FieldId, Option<StatId>> =
        table.fields.iter().map(|field| targets.set_by(field, stats)).collect();
    let mut already_set = FxHashSet::default();
    for (field, target) in table.fields.iter().zip(&targets) {
        let &Some(target) = target else { continue };
        if !already_set.insert(target) {
            return Err(field.header.place.error(format!("two columns set `{}`", stats[target].name)));
        }
        warnings.extend(bare_fractions(&stats[target], field));
    }
    let take = item.get("take").map(|take| Take::read(take, &names, stats)).transpose()?;
    let swept = SweptTable {
        names,
        filter,
        condition: None,
        take: take.clone(),
        targets,
        rows: Vec::new(),
        refused: Vec::new(),
        warnings,
    };
    let choice =
        |row| if take.is_some() { swept.choice_to_take(row, stats) } else { swept.choice(row, stats) };
    let rows = table.labels.keys().map(choice).collect();
    Ok((Sweep { name, kind: AxisKind::Table, place, steps: SweepSteps::Choices(rows), take }, swept))
}

/// Applies each table's `where`, and sets aside the cells that cannot set their stats, for [`review`].
pub(super) fn choose_rows(Sections { base, sweeps, tables }: &mut Sections, stats: &mut Stats) -> Result<()> {
    let has_filter = tables.iter().any(|table| table.filter.is_some());
    let known = if has_filter { resolve::plain_values(stats, base, sweeps)? } else { List::new() };
    for (sweep, table) in sweeps.iter_mut().filter(|sweep| sweep.kind == AxisKind::Table).zip(tables) {
        let SweepSteps::Choices(choices) = &mut sweep.steps else { continue };
        if let Some(filter) = &table.filter {
            let rows = choices.iter().filter_map(|choice| choice.row);
            let mut kept = filter.keeps(&table.names, rows, stats, known.clone())?.into_iter();
            choices.retain(|_| kept.next() == Some(true));
            table.condition = Some(filter.formula(stats)?);
        }
        if let Some(take) = &table.take {
            take.sum_columns(&table.names, stats)?;
        }
        for choice in choices {
            table.admit(choice);
        }
    }
    Ok(())
}

impl SweptTable {
    /// A cell that cannot be read is set as it is written. It counts only if its row and its setting stay.
    fn choice(&self, row: RowId, stats: &Stats) -> Choice {
        let RowNames { table, row_stat, label_stat, field_stats, labels, .. } = &self.names;
        let place = &table.labels[row].place;
        let number = self.names.number(row);
        let label = number.map_or_else(|| labels[row].clone(), |number| number.to_string());
        let mut settings = vec![Setting::plain(*row_stat, Literal::Int(usize::from(row) as i64), place)];
        if !label.is_empty() {
            let literal =
                if number.is_some() { Literal::guess(&label) } else { Literal::Text(label.clone()) };
            settings.push(Setting::plain(*label_stat, literal, place));
        }
        for (id, field) in table.fields.iter_enumerated() {
            let Some(target) = self.targets[id] else { continue };
            let Some(literal) = literal_for(target, field, row, stats) else { continue };
            let cell = &field.cells[row];
            let refusal = literal.as_ref().err().cloned();
            let literal = literal.unwrap_or_else(|_| Literal::Text(cell.text.clone()));
            settings.push(Setting {
                column: Some(field_stats[id]),
                refusal,
                ..Setting::plain(target, literal, &cell.place)
            });
        }
        Choice { label, place: place.clone(), settings, row: Some(row), number }
    }

    /// Every row has the same settings: a formula for each column's sum.
    fn choice_to_take(&self, row: RowId, stats: &Stats) -> Choice {
        let RowNames { table, field_stats, labels, .. } = &self.names;
        let sum = |(id, &target): (FieldId, &Option<StatId>)| {
            let formula = Literal::Text(stats[field_stats[id]].name.clone());
            let setting = Setting::plain(target?, formula, &table.fields[id].header.place);
            Some(Setting { may_be_formula: true, column: Some(field_stats[id]), ..setting })
        };
        let settings = self.targets.iter_enumerated().filter_map(sum).collect();
        let place = table.labels[row].place.clone();
        Choice { label: labels[row].clone(), place, settings, row: Some(row), number: None }
    }

    fn admit(&mut self, choice: &mut Choice) {
        let Some(row) = choice.row else { return };
        self.rows.push(row);
        for setting in choice.settings.extract_if(.., |setting| setting.refusal.is_some()) {
            let field = self.names.field_stats.position(|&stat| Some(stat) == setting.column);
            self.refused.extend(field.zip(setting.refusal).map(|(field, error)| (row, field, error)));
        }
    }
}

/// What formulas and reports call the table, and where that comes from.
fn name_of(item: &Item, sheet_name: Option<&str>, path: &Path, stats: &Stats) -> Result<(String, Place)> {
    let name = match item.get("name") {
        Some(name) => name.text()?.to_owned(),
        None => as_name(sheet_name.unwrap_or(&path.file_stem().unwrap_or_default().to_string_lossy())),
    };
    let place = item.get("name").unwrap_or(item.require("table")?).place.clone();
    let is_free = if stats.find(&name).is_some() { Err(unfit_name(&name)) } else { check_name(&name) };
    is_free.map_err(|error| error.at(&place).help("give the sweep another `name`"))?;
    Ok((name, place))
}
