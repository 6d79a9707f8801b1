//! Reads what a scenario sets, sweeps and builds, before any of it meets a type.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::axis::AxisKind;
use super::document::{Entry, Item, Literal};
use super::stat::{StatKind, Stats};
use super::table::{self, Table};
use crate::error::Result;
use crate::limits::POINTS;
use crate::rules::{GROUPS, StatId, is_name};
use crate::source::Place;
use crate::value::Type;

pub(super) struct Setting {
    pub stat: StatId,
    pub literal: Literal,
    pub place: Place,
    pub may_be_formula: bool,
    /// The table's column, as formulas read it, whose cell this copies into an input or a var.
    pub column: Option<StatId>,
}

impl Setting {
    fn of(item: &Item, stat: StatId, stats: &Stats, may_be_formula: bool) -> Result<Self> {
        let literal = match stats[stat].ty {
            Type::Text => Literal::Text(item.spelling()?),
            _ => item.literal()?.clone(),
        };
        Ok(Self { stat, literal, place: item.place.clone(), may_be_formula, column: None })
    }
}

pub(super) struct Row {
    pub label: String,
    pub place: Place,
    pub settings: Vec<Setting>,
}

pub(super) struct Sweep {
    pub name: String,
    pub kind: AxisKind,
    pub place: Place,
    pub steps: Steps,
}

pub(super) enum Steps {
    Range { stat: StatId, range: Stepped },
    List { stat: StatId, values: Vec<Setting> },
    Rows(Vec<Row>),
}

/// `count` numbers from `from` on, `step` apart.
pub(super) struct Stepped {
    from: Literal,
    step: Literal,
    pub count: usize,
}

impl Stepped {
    pub(super) fn new(from: &Literal, to: &Literal, step: &Literal, place: &Place) -> Result<Self> {
        let [first, last, stride] = [from, to, step].map(|literal| literal.number().unwrap_or(f64::NAN));
        if stride == 0.0 {
            return Err(place.error("the step is zero, so the sweep would never end"));
        }
        let steps = match (from, to, step) {
            (&Literal::Int(from), &Literal::Int(to), &Literal::Int(step)) => {
                (i128::from(to) - i128::from(from)) as f64 / step as f64
            }
            _ => (last - first) / stride + 1e-9,
        };
        if steps < 0.0 {
            let (from, to, step) = (from.text(), to.text(), step.text());
            return Err(
                place.error(format!("the sweep is empty: steps of {step} do not lead from {from} to {to}"))
            );
        }
        POINTS.check((steps as u64).saturating_add(1)).map_err(|error| error.at(place))?;
        Ok(Self { from: from.clone(), step: step.clone(), count: steps as usize + 1 })
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Literal> {
        let [from, step] = [&self.from, &self.step].map(|literal| literal.number().unwrap_or_default());
        // Counting in the last decimal place makes three steps of 0.1 exactly 0.3.
        let is_whole_at =
            |scale: &f64| [from, step].iter().all(|number| (number * scale).round() / scale == *number);
        let scale = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(23).find(is_whole_at);
        (0..self.count).map(move |index| match (&self.from, &self.step, scale) {
            (Literal::Int(from), Literal::Int(step), _) => {
                Literal::Int(from.wrapping_add(step.wrapping_mul(index as i64)))
            }
            (.., Some(scale)) => {
                Literal::Float(((from * scale).round() + index as f64 * (step * scale).round()) / scale)
            }
            _ => Literal::Float(from + index as f64 * step),
        })
    }
}

impl Sweep {
    pub fn len(&self) -> usize {
        match &self.steps {
            Steps::Range { range, .. } => range.count,
            Steps::List { values, .. } => values.len(),
            Steps::Rows(rows) => rows.len(),
        }
    }

    pub fn keep_first_step(&mut self) {
        match &mut self.steps {
            Steps::Range { range, .. } => range.count = 1,
            Steps::List { values, .. } => values.truncate(1),
            Steps::Rows(rows) => rows.truncate(1),
        }
    }

    /// The one stat that it sweeps, unless it is a table or the builds.
    pub fn stat(&self) -> Option<StatId> {
        match self.steps {
            Steps::Range { stat, .. } | Steps::List { stat, .. } => Some(stat),
            Steps::Rows(_) => None,
        }
    }

    /// What it lists; a range lists nothing.
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        let (values, rows): (&[Setting], &[Row]) = match &self.steps {
            Steps::Range { .. } => (&[], &[]),
            Steps::List { values, .. } => (values, &[]),
            Steps::Rows(rows) => (&[], rows),
        };
        values.iter().chain(rows.iter().flat_map(|row| &row.settings))
    }
}

/// Declares the vars, and returns what `[vars]` and the groups' sections set.
pub(super) fn read_sections(document: &Item, stats: &mut Stats) -> Result<Vec<Setting>> {
    for Entry { key, key_place, .. } in document.section("vars")? {
        if !is_name(key) {
            return Err(key_place.error("a var's name is letters, digits and `_`"));
        }
        stats.add(&format!("vars.{key}"), Type::Int, StatKind::Var, key_place)?;
    }
    let is_section =
        |entry: &&Entry| GROUPS.iter().chain(&["vars"]).any(|group| group.eq_ignore_ascii_case(&entry.key));
    settings(document.entries()?.iter().filter(is_section), stats)
}

fn settings<'a>(entries: impl Iterator<Item = &'a Entry>, stats: &Stats) -> Result<Vec<Setting>> {
    let mut seen = FxHashMap::default();
    let leaves = entries.flat_map(Entry::flattened).map(|(name, Entry { key, key_place, item })| {
        let stat =
            stats.settable(&name, key_place).map_err(|error| match super::KEYS.contains(&key.as_str()) {
                true => {
                    error.help(format!("`{key}` belongs at the top of the file, above every `[section]`"))
                }
                false => error,
            })?;
        if let Some(earlier) = seen.insert(stat, key_place) {
            return Err(key_place
                .error(format!("`{name}` is given twice"))
                .and_at(earlier, "first given here"));
        }
        Setting::of(item, stat, stats, true)
    });
    leaves.collect()
}

/// Adds each table to `tables`, and its path to `files`.
pub(super) fn read_sweep(
    item: &Item,
    folder: &Path,
    stats: &mut Stats,
    tables: &mut Vec<Table>,
    files: &mut Vec<PathBuf>,
) -> Result<Sweep> {
    item.allow(&["stat", "from", "to", "step", "values", "table", "name", "into", "sheet", "ignore"])?;
    let only = |keys: &[&str], kind: &str| {
        item.allow(keys).map_err(|error| error.note(format!("this is a sweep {kind}")))
    };
    if let Some(file) = item.get("table") {
        only(&["table", "name", "into", "sheet", "ignore"], "over a table")?;
        let path = folder.join(file.text()?.replace('\\', "/"));
        files.push(path.clone());
        let (sweep, table) = table::read(item, &path, stats).map_err(|error| error.at(&file.place))?;
        tables.push(table);
        return Ok(sweep);
    }
    let named = item.require("stat")?;
    let stat = stats.settable(named.text()?, &named.place)?;
    let steps = if let Some(list) = item.get("values") {
        only(&["stat", "values"], "by list")?;
        let value = |item: &Item| Setting::of(item, stat, stats, false);
        if list.items().is_empty() {
            return Err(list.place.error("the sweep is empty: it lists no values"));
        }
        Steps::List { stat, values: list.items().iter().map(value).collect::<Result<_>>()? }
    } else {
        only(&["stat", "from", "to", "step"], "by range")?;
        let needs =
            |key| item.require(key).map_err(|error| error.help("a sweep takes `from` and `to`, or `values`"));
        let (from, to, step) = (needs("from")?, needs("to")?, item.get("step"));
        [from, to].into_iter().chain(step).try_for_each(|item| item.number().map(drop))?;
        let stride = step.map_or(Ok(&Literal::Int(1)), Item::literal)?;
        Steps::Range {
            stat,
            range: Stepped::new(from.literal()?, to.literal()?, stride, &step.unwrap_or(to).place)?,
        }
    };
    Ok(Sweep {
        name: stats[stat].name.clone(),
        kind: AxisKind::Stat(stat),
        place: named.place.clone(),
        steps,
    })
}

pub(super) fn read_builds(builds: &[Item], stats: &mut Stats) -> Result<Option<Sweep>> {
    let Some(first) = builds.first() else { return Ok(None) };
    let label_stat = stats.add("build", Type::Text, StatKind::Cell, &first.place)?;
    let row = |build: &Item| {
        let entries = build.entries()?.iter().filter(|entry| !entry.key.eq_ignore_ascii_case("name"));
        let (mut settings, name) = (settings(entries, stats)?, build.require("name")?);
        let (label, place) = (name.spelling()?, name.place.clone());
        settings.push(Setting {
            stat: label_stat,
            literal: Literal::Text(label.clone()),
            place: place.clone(),
            may_be_formula: false,
            column: None,
        });
        Ok(Row { label, place, settings })
    };
    let rows = builds.iter().map(row).collect::<Result<_>>()?;
    Ok(Some(Sweep {
        name: "build".into(),
        kind: AxisKind::Builds,
        place: first.place.clone(),
        steps: Steps::Rows(rows),
    }))
}

/// Applies one `--set NAME=VALUE`. It collapses a sweep of that stat, or picks a build or a row.
pub(super) fn apply_override(
    text: &str,
    stats: &Stats,
    base: &mut Vec<Setting>,
    sweeps: &mut [Sweep],
) -> Result<()> {
    let whole = Place::whole("--set", text);
    let (name, value) = text.split_once('=').ok_or_else(|| whole.error("expected NAME=VALUE"))?;
    let (place, value) = (whole.part(name.len() + 1..text.len()), value.trim());
    let named = sweeps.iter_mut().find(|sweep| sweep.name.eq_ignore_ascii_case(name.trim()));
    if let Some(Sweep { steps: Steps::Rows(rows), name, .. }) = named {
        let exact = rows.iter().position(|row| row.label == value);
        let Some(chosen) =
            exact.or_else(|| rows.iter().position(|row| row.label.to_lowercase() == value.to_lowercase()))
        else {
            return Err(place
                .error(format!("there is no {name} `{value}`"))
                .suggest(value, rows.iter().map(|row| &row.label)));
        };
        *rows = vec![rows.swap_remove(chosen)];
        return Ok(());
    }
    let stat = stats.settable(name.trim(), &whole.part(0..name.len()))?;
    let is_text = stats[stat].ty == Type::Text;
    let literal = if is_text { Literal::Text(value.into()) } else { Literal::guess(value) };
    let setting = Setting { stat, literal, place, may_be_formula: true, column: None };
    base.retain(|earlier| earlier.stat != stat);
    for sweep in sweeps.iter_mut() {
        if let Steps::Rows(rows) = &mut sweep.steps {
            rows.iter_mut().for_each(|row| row.settings.retain(|earlier| earlier.stat != stat));
        }
    }
    match sweeps.iter_mut().find(|sweep| sweep.stat() == Some(stat)) {
        Some(sweep) => {
            sweep.steps = Steps::List { stat, values: vec![Setting { may_be_formula: false, ..setting }] }
        }
        None => base.push(setting),
    }
    Ok(())
}
