//! A designer's sheet as a sweep: a row is a step, and its cells set inputs or feed formulas.

mod numbers;
mod sheet;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::axis::AxisKind;
use super::document::{Item, Literal};
use super::stat::{Stat, StatKind, Stats, squashed, truth_word};
use super::sweep::{Row, Setting, Steps, Sweep};
use crate::error::{Error, Result, nearest};
use crate::rules::range::Range;
use crate::rules::{GROUPS, RESERVED, StatId, Unit, is_name};
use crate::source::Place;
use crate::value::Type;
use numbers::Notation;
use sheet::{Cell, Sheet};

/// Names that a report or a formula already uses.
const TAKEN: [&str; 16] = [
    "attacker", "defender", "context", "vars", "build", "outcome", "reason", "output", "value", "share",
    "rank", "delta", "verdict", "stat", "span", "weight",
];

/// Labels of a last row that sums up the others.
const FOOTERS: [&str; 5] = ["total", "totals", "grandtotal", "sum", "average"];

/// What can only be judged once all of the scenario's formulas are known.
pub(super) struct Table {
    columns: Vec<Column>,
    warnings: Vec<Error>,
}

struct Column {
    header: String,
    place: Place,
    stat: StatId,
    /// It labels the rows or sets an input.
    has_a_job: bool,
    /// Why a formula could not read it.
    flaw: Option<Error>,
}

/// `Base Attack` as `base_attack`.
fn as_name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

pub(super) fn read(item: &Item, path: &Path, stats: &mut Stats) -> Result<(Sweep, Table)> {
    let sheet_name = item.get("sheet").map(Item::text).transpose()?;
    let name = match item.get("name") {
        Some(name) => name.text()?.to_owned(),
        None => as_name(sheet_name.unwrap_or(&path.file_stem().unwrap_or_default().to_string_lossy())),
    };
    let place = item.get("name").unwrap_or(item.require("table")?).place.clone();
    if !is_name(&name)
        || stats.find(&name).is_some()
        || TAKEN.iter().chain(&RESERVED).any(|taken| taken.eq_ignore_ascii_case(&name))
    {
        return Err(place
            .error(format!("a table cannot go by the name `{name}`"))
            .help("give the sweep another `name`"));
    }
    let groups = [&GROUPS[..], &["vars"]].concat();
    let into =
        item.get("into").map(|into| into.one_of("group", &groups)).transpose()?.map(|group| groups[group]);
    let settable = stats.iter_enumerated().filter(|(_, stat)| stat.kind != StatKind::Cell);
    let inputs: FxHashMap<String, StatId> =
        settable.map(|(number, stat)| (squashed(&stat.name), number)).collect();
    let input_of = |header: &str| {
        let in_group = || inputs.get(&squashed(&format!("{}{header}", into?)));
        inputs.get(&squashed(header)).or_else(in_group).copied()
    };

    let mut sheet =
        Sheet::read(path, sheet_name, |cell| squashed(cell) == "name" || input_of(cell).is_some())?;
    let notation = Notation::of(&sheet);
    let label_column = sheet.header.iter().position(|cell| squashed(&cell.text) == "name").unwrap_or(0);
    let has_several = sheet.rows.len() > 1;
    let footer =
        sheet.rows.pop_if(|row| has_several && FOOTERS.contains(&&*squashed(&row[label_column].text)));
    let footer = footer.map(|row| {
        row[label_column]
            .place
            .error("this last row looks like a summary, so it is left out")
            .help("rename it to keep it")
    });
    let label_stat = stats.add(&name, Type::Text, StatKind::Cell, &place)?;
    let setting = |stat, literal, cell: &Cell| Setting {
        stat,
        literal,
        place: cell.place.clone(),
        may_be_formula: false,
        column: None,
    };
    let labelled = |cells: &Vec<Cell>| {
        let cell = &cells[label_column];
        let settings = vec![setting(label_stat, Literal::Text(cell.text.clone()), cell)];
        Row { label: cell.text.clone(), place: cell.place.clone(), settings }
    };
    let mut rows: Vec<Row> = sheet.rows.iter().map(labelled).collect();

    let ignored = ignored_columns(item, &sheet)?;
    let mut warnings: Vec<Error> = footer.into_iter().collect();
    let (mut columns, mut inputs_set) = (Vec::new(), FxHashSet::default());
    for (index, header) in sheet.header.iter().enumerate().filter(|(index, _)| !ignored.contains(index)) {
        let cells: Vec<&Cell> = sheet.rows.iter().map(|row| &row[index]).collect();
        let (ty, literals) = typed(&cells, &notation, &header.text);
        let stat =
            stats.add(&format!("{name}.{}", as_name(&header.text)), ty, StatKind::Cell, &header.place)?;
        stats[stat].bounds = literals
            .iter()
            .flatten()
            .all(is_flag)
            .then_some(Range::FLAG)
            .filter(|_| stats[stat].ty == Type::Int);
        stats[stat].unit = Unit::common(literals.iter().flatten().filter_map(Literal::unit));
        let input = input_of(&header.text);
        if let Some(input) = input {
            warnings.extend(bare_fractions(&stats[input], &cells, &literals));
        }
        if let Some(twice) = input.filter(|&input| !inputs_set.insert(input)) {
            return Err(header.place.error(format!("two columns set `{}`", stats[twice].name)));
        }
        let mut flaw = None;
        for ((row, cell), literal) in rows.iter_mut().zip(cells).zip(literals) {
            if let Some(input) = input.filter(|_| !cell.text.is_empty()) {
                let is_text = stats[input].ty == Type::Text;
                let given =
                    if is_text { Literal::Text(cell.text.clone()) } else { notation.literal(cell)? };
                row.settings.push(Setting { column: Some(stat), ..setting(input, given, cell) });
            }
            match literal {
                Ok(literal) => row.settings.push(setting(stat, literal, cell)),
                Err(error) => flaw = flaw.or(Some(error)),
            }
        }
        columns.push(Column {
            header: header.text.clone(),
            place: header.place.clone(),
            stat,
            has_a_job: index == label_column || input.is_some(),
            flaw,
        });
    }
    Ok((Sweep { name, kind: AxisKind::Table, place, steps: Steps::Rows(rows) }, Table { columns, warnings }))
}

fn ignored_columns(item: &Item, sheet: &Sheet) -> Result<Vec<usize>> {
    let column = |listed: &Item| {
        let (name, headers) = (listed.text()?, sheet.header.iter().map(|cell| &cell.text));
        let found = headers.clone().position(|header| squashed(header) == squashed(name));
        found.ok_or_else(|| {
            listed.place.error(format!("the table has no column `{name}`")).suggest(name, headers)
        })
    };
    item.list("ignore")?.iter().map(column).collect()
}

/// A sheet keeps 15% as 0.15, and may lose the sign as it is saved or pasted.
fn bare_fractions(input: &Stat, cells: &[&Cell], literals: &[Result<Literal>]) -> Option<Error> {
    let is_fraction = |literal: &Literal| matches!(*literal, Literal::Float(value) if value.abs() < 1.0);
    let may_be_fraction = |literal: &Literal| is_fraction(literal) || is_flag(literal);
    if input.unit != Unit::Percent || !literals.iter().flatten().all(may_be_fraction) {
        return None;
    }
    let first = literals.iter().position(|literal| literal.as_ref().is_ok_and(is_fraction))?;
    let Cell { text, place } = cells[first];
    let warning = place
        .error(format!("`{text}` is ambiguous: `{}` counts percent, so it is read as {text}%", input.name));
    Some(warning.help("write 15% as `15` or `15%`, not as `0.15`; a `%` sign after this number settles it"))
}

fn is_flag(literal: &Literal) -> bool {
    matches!(literal, Literal::Int(0..=1))
}

/// The type that most of a column's cells have, and each cell as one of that type.
fn typed(cells: &[&Cell], notation: &Notation, header: &str) -> (Type, Vec<Result<Literal>>) {
    let literals: Vec<Result<Literal>> = cells.iter().map(|cell| notation.literal(cell)).collect();
    let filled = cells.iter().filter(|cell| !cell.text.is_empty()).count();
    let numbers = literals.iter().filter(|literal| !matches!(literal, Ok(Literal::Text(_)))).count();
    let truths = cells.iter().filter(|cell| truth_word(&cell.text).is_some()).count();
    let flags = literals.iter().flatten().filter(|literal| is_flag(literal)).count();
    let ty = match () {
        () if truths > 0 && (truths + flags) * 2 > filled => Type::Bool,
        () if numbers == 0 || numbers * 2 < filled => Type::Text,
        () if literals
            .iter()
            .flatten()
            .any(|literal| literal.number().is_some() && literal.whole().is_none()) =>
        {
            Type::Float
        }
        () => Type::Int,
    };
    let convert = |(cell, literal): (&&Cell, Result<Literal>)| match (&ty, literal) {
        (Type::Text, _) => Ok(Literal::Text(cell.text.clone())),
        _ if cell.text.is_empty() => {
            Err(cell.place.error(format!("a formula reads `{header}`, but this row leaves it empty")))
        }
        (Type::Bool, Ok(flag)) if is_flag(&flag) => Ok(flag),
        (Type::Bool, _) => truth_word(&cell.text)
            .map(Literal::Bool)
            .ok_or_else(|| cell.place.error(format!("`{header}` takes yes or no"))),
        (_, Ok(Literal::Text(text))) => {
            Err(cell.place.error(format!("`{header}` takes a number, not `{text}`")))
        }
        (_, number) => number,
    };
    let converted = cells.iter().zip(literals).map(convert).collect();
    (ty, converted)
}

impl Table {
    /// Refuses a flawed column that is `read`, and warns of the columns that serve nothing.
    pub fn review(self, read: &FxHashSet<StatId>, stats: &Stats) -> Result<Vec<Error>> {
        let (used, unused): (Vec<_>, Vec<_>) =
            self.columns.into_iter().partition(|column| read.contains(&column.stat));
        if let Some(flaw) = used.into_iter().find_map(|column| column.flaw) {
            return Err(flaw);
        }
        let (places, idle): (Vec<Place>, Vec<String>) = unused
            .into_iter()
            .filter(|column| !column.has_a_job)
            .map(|column| (column.place, column.header))
            .unzip();
        let Some(place) = places.first() else { return Ok(self.warnings) };
        let inputs: Vec<&str> =
            stats.iter().filter(|stat| stat.kind == StatKind::Input).map(|stat| &*stat.name).collect();
        let guesses = idle
            .iter()
            .take(20)
            .filter_map(|header| Some(format!("`{}` for `{header}`", nearest(&as_name(header), &inputs)?)));
        let guesses = guesses.collect::<Vec<_>>().join(", ");
        let warning = place.error(format!("nothing reads these columns: {}", idle.join(", ")));
        let warning = warning.note("`ignore = [...]` in the sweep leaves columns out on purpose");
        let advice =
            format!("did you mean {guesses}? A header sets an input by its full name, or with `into`");
        Ok(self
            .warnings
            .into_iter()
            .chain([if guesses.is_empty() { warning } else { warning.help(advice) }])
            .collect())
    }
}
