//! A designer's sheet as a sweep: a row is a step, and its cells set inputs or feed formulas.

mod typing;
mod usage;

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::axis::AxisKind;
use super::document::Item;
use super::stat::{StatKind, Stats};
use super::sweep::{Choice, Setting, Sweep, SweepSteps};
use crate::error::Result;
use crate::files::Files;
use crate::rules::{GROUPS, RESERVED, StatId, is_name};
use crate::sheet::{Notation, Sheet, SheetCell, as_name, is_label_header, squashed};
use crate::source::Place;
use crate::value::{Literal, Type};
use typing::{TypedColumn, bare_fractions};
pub(super) use usage::ColumnUse;
use usage::SheetColumn;

/// Names that a report or a formula already uses.
const TAKEN: [&str; 16] = [
    "attacker", "defender", "context", "vars", "build", "outcome", "reason", "output", "value", "share",
    "rank", "delta", "verdict", "stat", "span", "weight",
];

/// Reads the table of the sweep `item`, and adds its label and its columns to `stats`.
pub(super) fn read(
    item: &Item,
    path: &Path,
    files: &dyn Files,
    stats: &mut Stats,
) -> Result<(Sweep, ColumnUse)> {
    let sheet_name = item.get("sheet").map(Item::text).transpose()?;
    let (name, place) = name_of(item, sheet_name, path, stats)?;
    let targets = Targets::of(item, stats)?;
    let marks_header = |cell: &str| is_label_header(cell) || targets.find(cell).is_some();
    let mut sheet = Sheet::read(files, path, sheet_name, marks_header)?;
    let notation = Notation::of(&sheet);
    let label_column = sheet.label_column();
    sheet.drop_extra_rows(label_column);
    let warnings = std::mem::take(&mut sheet.warnings);

    let label_stat = stats.add(&name, Type::Text, StatKind::ReadOnly, &place)?;
    let labelled = |cells: &Vec<SheetCell>| {
        let SheetCell { text, place } = &cells[label_column];
        let settings = vec![Setting::plain(label_stat, Literal::Text(text.clone()), place)];
        Choice { label: text.clone(), place: place.clone(), settings }
    };
    let mut reader = ColumnReader {
        table: &name,
        sheet: &sheet,
        notation,
        targets,
        label_column,
        rows: sheet.rows.iter().map(labelled).collect(),
        already_set: FxHashSet::default(),
        usage: ColumnUse { columns: Vec::new(), warnings },
    };
    let ignored = ignored_columns(item, &sheet)?;
    for column in (0..sheet.header.len()).filter(|column| !ignored.contains(column)) {
        reader.read(column, stats)?;
    }
    let ColumnReader { rows, usage, .. } = reader;
    Ok((Sweep { name, kind: AxisKind::Table, place, steps: SweepSteps::Choices(rows) }, usage))
}

/// What formulas and reports call the table, and where that comes from.
fn name_of(item: &Item, sheet_name: Option<&str>, path: &Path, stats: &Stats) -> Result<(String, Place)> {
    let name = match item.get("name") {
        Some(name) => name.text()?.to_owned(),
        None => as_name(sheet_name.unwrap_or(&path.file_stem().unwrap_or_default().to_string_lossy())),
    };
    let place = item.get("name").unwrap_or(item.require("table")?).place.clone();
    let is_taken = TAKEN.iter().chain(&RESERVED).any(|taken| taken.eq_ignore_ascii_case(&name));
    if !is_name(&name) || is_taken || stats.find(&name).is_some() {
        let error = place.error(format!("a table cannot go by the name `{name}`"));
        return Err(error.help("give the sweep another `name`"));
    }
    Ok((name, place))
}

fn ignored_columns(item: &Item, sheet: &Sheet) -> Result<Vec<usize>> {
    let headers: Vec<&String> = sheet.header.iter().map(|cell| &cell.text).collect();
    let mut ignored = Vec::new();
    for listed in item.list("ignore")? {
        let name = listed.text()?;
        let unknown =
            || listed.place.error(format!("the table has no column `{name}`")).suggest(name, &headers);
        ignored
            .push(headers.iter().position(|header| squashed(header) == squashed(name)).ok_or_else(unknown)?);
    }
    Ok(ignored)
}

/// The inputs and vars that a header may name.
struct Targets {
    by_squashed_name: FxHashMap<String, StatId>,
    into: Option<&'static str>,
}

impl Targets {
    fn of(item: &Item, stats: &Stats) -> Result<Self> {
        let groups = [&GROUPS[..], &["vars"]].concat();
        let into = item.get("into").map(|into| into.one_of("group", &groups)).transpose()?;
        let settable = stats.iter_enumerated().filter(|(_, stat)| stat.kind != StatKind::ReadOnly);
        Ok(Self {
            by_squashed_name: settable.map(|(id, stat)| (squashed(&stat.name), id)).collect(),
            into: into.map(|group| groups[group]),
        })
    }

    fn find(&self, header: &str) -> Option<StatId> {
        let named = |name: &str| self.by_squashed_name.get(&squashed(name)).copied();
        named(header).or_else(|| named(&format!("{}{header}", self.into?)))
    }
}

/// Adds one column after another to the rows' settings.
struct ColumnReader<'a> {
    table: &'a str,
    sheet: &'a Sheet,
    notation: Notation,
    targets: Targets,
    label_column: usize,
    rows: Vec<Choice>,
    already_set: FxHashSet<StatId>,
    usage: ColumnUse,
}

impl ColumnReader<'_> {
    fn read(&mut self, column: usize, stats: &mut Stats) -> Result<()> {
        let SheetCell { text: header, place } = &self.sheet.header[column];
        let cells: Vec<&SheetCell> = self.sheet.rows.iter().map(|row| &row[column]).collect();
        let typed = TypedColumn::of(&cells, &self.notation, header);
        let name = format!("{}.{}", self.table, as_name(header));
        let stat = stats.add(&name, typed.ty.clone(), StatKind::ReadOnly, place)?;
        stats[stat].bounds = typed.bounds();
        stats[stat].unit = typed.unit();

        let target = self.targets.find(header);
        if let Some(target) = target {
            self.usage.warnings.extend(bare_fractions(&stats[target], &cells, &typed.literals));
            if !self.already_set.insert(target) {
                return Err(place.error(format!("two columns set `{}`", stats[target].name)));
            }
            self.copy_into(target, stats[target].ty == Type::Text, &cells, stat)?;
        }
        let mut flaw = None;
        for ((row, cell), literal) in self.rows.iter_mut().zip(cells).zip(typed.literals) {
            match literal {
                Ok(literal) => row.settings.push(Setting::plain(stat, literal, &cell.place)),
                Err(error) => flaw = flaw.or(Some(error)),
            }
        }
        let has_a_job = column == self.label_column || target.is_some();
        self.usage.columns.push(SheetColumn {
            header: header.clone(),
            place: place.clone(),
            stat,
            has_a_job,
            flaw,
        });
        Ok(())
    }

    /// An empty cell leaves `target` as it is.
    fn copy_into(
        &mut self,
        target: StatId,
        is_text: bool,
        cells: &[&SheetCell],
        column: StatId,
    ) -> Result<()> {
        for (row, cell) in self.rows.iter_mut().zip(cells).filter(|(_, cell)| !cell.text.is_empty()) {
            let literal =
                if is_text { Literal::Text(cell.text.clone()) } else { self.notation.literal(cell)? };
            row.settings
                .push(Setting { column: Some(column), ..Setting::plain(target, literal, &cell.place) });
        }
        Ok(())
    }
}
