//! A scenario's text with its overrides written into it, and its comments kept.

mod entries;

use std::path::Path;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::files::{Files, read_text};
use hitcurve_base::limits::FILE_BYTES;
use hitcurve_base::source::Place;
use hitcurve_data::sheet::loose_name;
use hitcurve_data::value::{Literal, Type};
use hitcurve_rules::StatId;
use hitcurve_rules::fight::Team;
use toml_edit::{Array, DocumentMut, TableLike, Value};

use crate::scenario::grid::axis::{Axis, AxisKind};
use crate::scenario::grid::stat::{Stat, StatKind};
use crate::scenario::questions::dependence::live_stats;
use crate::scenario::settings::hit_points;
use crate::scenario::{Edition, Overrides, Scenario};
use entries::{get_mut, put, remove, retain_tables, tables_mut, text_of};

/// How many points of the rewritten scenario are compared with those that the overrides give.
const MOST_COMPARED: usize = 200;

/// How a stat is freed from the table's column that sets it.
#[derive(Clone, Copy, PartialEq)]
enum Freeing {
    /// The column is listed under the sweep's `ignore`.
    Ignore,
    /// The stat gets a formula that reads the column, and so beats it. This serves where other formulas read it too.
    Outrank,
}

/// Edits a scenario's TOML to say what the overrides do.
struct Rewriter<'a> {
    document: DocumentMut,
    /// The scenario without the overrides.
    original: &'a Scenario,
    /// The scenario with the overrides.
    changed: &'a Scenario,
    freeing: Freeing,
}

/// The text of the scenario at `path`, with the `overrides` written in. Fails if that would give other points.
pub(crate) fn with_overrides(files: &dyn Files, path: &Path, overrides: &Overrides) -> Result<String> {
    let file = read_text(files, path, FILE_BYTES)?;
    let none = Overrides::default();
    let original = Scenario::read(&file, path, &none, files)?;
    let changed = Scenario::read(&file, path, overrides, files)?;
    let document: DocumentMut = file.text().parse().map_err(|cause| Error::new(format!("{cause}")))?;
    let mut refusal = Error::new("these changes cannot all be written into the scenario")
        .help("the page's address keeps them");
    for freeing in [Freeing::Ignore, Freeing::Outrank] {
        let mut rewriter =
            Rewriter { document: document.clone(), original: &original, changed: &changed, freeing };
        rewriter.apply(overrides);
        let text = rewriter.document.to_string();
        match Scenario::read(&Place::whole(file.file_name(), &*text), path, &none, files) {
            Ok(written) if has_same_points(&written, &changed) => return Ok(text),
            Err(cause) if freeing == Freeing::Outrank => refusal = refusal.note(cause.message()),
            _ => {}
        }
    }
    Err(refusal)
}

/// Whether `a` and `b` agree in every stat that a result depends on, at points spread evenly over the grid.
fn has_same_points(a: &Scenario, b: &Scenario) -> bool {
    let live = b.editions().flat_map(|Edition { rules, grid, questions, .. }| {
        live_stats(rules, grid, questions, &rules.inputs.keys().collect::<Vec<_>>())
            .into_iter()
            .map(|id| &grid.stats[id])
    });
    // Each fighter is compared by its side's stats, as it has them.
    let is_compared = |stat: &&Stat| stat.kind.is_settable() && !matches!(stat.kind, StatKind::OfFighter(_));
    let names: Vec<&str> = live.filter(is_compared).map(|stat| &*stat.name).collect();
    let summary = |scenario: &Scenario, point: usize| {
        let stats = &scenario.at(point).grid.stats;
        let values = scenario.values_at(point, None).ok()?;
        let kinds = scenario.at(point).grid.cast(point, None).ok()?.into_iter().flat_map(|cast| cast.kinds);
        let views: Vec<_> = kinds.map(|kind| kind.values).chain([values]).collect();
        let shown = views.iter().flat_map(|values| {
            names.iter().map(|name| stats.find(name).map(|own| stats.show(own, values[own])))
        });
        Some((scenario.grid().describe(point).to_lowercase(), shown.collect::<Vec<_>>()))
    };
    let points = a.grid().len();
    points == b.grid().len()
        && (0..points)
            .step_by(points.div_ceil(MOST_COMPARED))
            .all(|point| summary(a, point) == summary(b, point))
}

/// An override's `text`, as a file gives it to the `stat`.
fn written(stat: &Stat, text: &str) -> Value {
    match Literal::guess(text) {
        _ if stat.ty == Type::Text => text.into(),
        Literal::Int(int) => int.into(),
        Literal::Float(float) => float.into(),
        Literal::Bool(truth) => truth.into(),
        Literal::Percent(_) | Literal::Text(_) => Value::from(text),
    }
}

impl Rewriter<'_> {
    fn fight(&mut self) -> Option<&mut dyn TableLike> {
        get_mut(self.document.as_table_mut(), "fight")?.as_table_like_mut()
    }

    fn apply(&mut self, overrides: &Overrides) {
        let grid = &self.original.first_edition().grid;
        let mut settings: Vec<(&str, &str)> =
            overrides.settings.iter().filter_map(|text| text.split_once('=')).collect();
        let stats = &self.changed.first_edition().grid.stats;
        // A side's setting clears its fighters', so theirs come after.
        settings.sort_by_key(|(name, _)| {
            stats
                .find_loosely(name.trim())
                .is_some_and(|stat| matches!(stats[stat].kind, StatKind::OfFighter(_)))
        });
        for (name, value) in settings {
            let (name, value) = (name.trim(), value.trim());
            let is_picked = |axis: &&Axis| {
                axis.name.eq_ignore_ascii_case(name) && !matches!(axis.kind, AxisKind::Stat(_))
            };
            match (
                self.changed.first_edition().grid.written_axes().find(is_picked),
                grid.stats.find_loosely(name),
            ) {
                (Some(axis), _) if axis.kind == AxisKind::Builds => {
                    let is_kept =
                        |build: &dyn TableLike| text_of(build, "name").as_deref() == Some(&*axis.label(0));
                    retain_tables(get_mut(self.document.as_table_mut(), "build"), is_kept);
                }
                (Some(axis), _) => self.keep_rows(&axis.name),
                (None, Some(stat)) => self.set(stat, value),
                // A fighter of a long roster has no stats until it is named.
                (None, None) => stats.find_loosely(name).into_iter().for_each(|stat| {
                    put(self.document.as_table_mut(), &stats[stat].name, written(&stats[stat], value))
                }),
            }
        }
        let top = self.document.as_table_mut();
        if let Some(trials) = overrides.trials {
            remove(top, "precision");
            put(top, "trials", (trials as i64).into());
        }
        overrides.seed.into_iter().for_each(|seed| put(top, "seed", (seed as i64).into()));
    }

    /// The sweep of the table that has this position among the swept ones.
    fn table_sweep(&mut self, position: usize) -> Option<&mut dyn TableLike> {
        let sweeps = tables_mut(get_mut(self.document.as_table_mut(), "sweep"));
        sweeps.into_iter().filter(|sweep| text_of(*sweep, "table").is_some()).nth(position)
    }

    /// Adds `header` to the `ignore` of the table's sweep at `position`.
    fn ignore(&mut self, position: usize, header: &str) {
        let Some(sweep) = self.table_sweep(position) else { return };
        let mut ignored = match get_mut(sweep, "ignore").and_then(|listed| listed.as_value()) {
            Some(Value::Array(listed)) => listed.clone(),
            other => other.into_iter().cloned().collect(),
        };
        ignored.push(header);
        put(sweep, "ignore", ignored.into());
    }

    /// Narrows the sweep's `where` to the rows that were picked.
    fn keep_rows(&mut self, name: &str) {
        let swept = &self.changed.first_edition().sources.swept;
        let Some(position) = swept.iter().position(|swept| swept.table.name == name) else { return };
        let Some(axis) = self.changed.first_edition().grid.written_axes().find(|axis| axis.name == name)
        else {
            return;
        };
        let picked = axis.label(0);
        let mut labels: Vec<&str> = vec![&picked];
        if let Some(taken) = swept[position].taken {
            let is_part = |label: &&str| {
                format!(" + {picked} + ").contains(&format!(" + {label} + "))
                    || picked.contains(&format!("({label})"))
            };
            labels = swept[position].rows.iter().map(|(_, label)| &**label).filter(is_part).collect();
            if let Some(stock) = swept[position].stock.filter(|_| labels.len() == taken) {
                self.ignore(position, &swept[position].table.fields[stock].header.text);
            }
        }
        let term = |label: &&str| {
            if axis.is_numeric() { format!("{name} == {label}") } else { format!("{name} == \"{label}\"") }
        };
        let condition = labels.iter().map(term).collect::<Vec<_>>().join(" or ");
        let Some(sweep) = self.table_sweep(position) else { return };
        let condition =
            text_of(sweep, "where").map_or(condition.clone(), |old| format!("({condition}) and ({old})"));
        put(sweep, "where", condition.into());
    }

    fn set(&mut self, id: StatId, text: &str) {
        let (original, changed) = (self.original, self.changed);
        let stat = &original.first_edition().grid.stats[id];
        let value = written(stat, text);
        for own in
            original.first_edition().grid.stats.iter().filter(|own| own.kind == StatKind::OfFighter(id))
        {
            remove(self.document.as_table_mut(), &own.name);
            tables_mut(get_mut(self.document.as_table_mut(), "build"))
                .into_iter()
                .for_each(|build| remove(build, &own.name));
        }
        // An override outranks the parts that its stat's default is made of, and in a file they would clash.
        let formula =
            original.first_edition().rules.inputs.get(id).and_then(|input| input.default_formula.as_ref());
        let parts: Vec<StatId> = formula
            .iter()
            .flat_map(|formula| original.first_edition().grid.stats.mentioned_in(&formula.text))
            .collect();
        let live = live_stats(
            &changed.first_edition().rules,
            &changed.first_edition().grid,
            &changed.first_edition().questions,
            &parts,
        );
        for &part in parts.iter().filter(|part| !live.contains(part)) {
            remove(self.document.as_table_mut(), &original.first_edition().grid.stats[part].name);
            self.free(part);
        }

        let is_its_sweep = |sweep: &&mut dyn TableLike| {
            text_of(*sweep, "stat").is_some_and(|name| name.eq_ignore_ascii_case(&stat.name))
        };
        if let Some(sweep) =
            tables_mut(get_mut(self.document.as_table_mut(), "sweep")).into_iter().find(is_its_sweep)
        {
            ["from", "to", "step"].into_iter().for_each(|key| remove(sweep, key));
            return put(sweep, "values", Array::from_iter([value]).into());
        }
        if self.set_hit_points(id, &value) {
            return;
        }
        let value = match self.free(id).filter(|_| self.freeing == Freeing::Outrank) {
            Some(column) => {
                let own = if stat.ty == Type::Text { format!("\"{text}\"") } else { text.into() };
                format!("if has({column}) {{ {own} }} else {{ {own} }}").into()
            }
            None => value,
        };
        if let Some(fight) = self.fight() {
            remove(fight, &stat.name);
        }
        put(self.document.as_table_mut(), &stat.name, value);
    }

    /// Writes `value` to `[fight]`'s `hp`, if that has a number which `stat` would clash with. Returns whether it did.
    fn set_hit_points(&mut self, stat: StatId, value: &Value) -> bool {
        let (document, Edition { rules, grid, .. }) =
            (&self.original.document, self.original.first_edition());
        let Some(fight) = document.get("fight") else { return false };
        let holds = |&team: &Team| {
            hit_points::of_side(fight, team).and_then(|hp| hit_points::holder(hp, rules, &grid.stats, team))
                == Some(stat)
        };
        let Some(team) = Team::BOTH.into_iter().find(holds) else { return false };
        let Some(fight) = self.fight() else {
            return false;
        };
        if let Some(both) =
            get_mut(fight, "hp").and_then(|hp| hp.as_value()).filter(|hp| !hp.is_inline_table())
        {
            let both = Team::BOTH.map(|team| (team.name(), both.clone().decorated(" ", "")));
            put(fight, "hp", Value::from_iter(both));
        }
        put(fight, &format!("hp.{}", team.name()), value.clone());
        true
    }

    /// Takes the stat out of the builds, and frees it from the column that sets it. Returns that column's name in
    /// formulas.
    fn free(&mut self, stat: StatId) -> Option<String> {
        let original = self.original;
        let name = &original.first_edition().grid.stats[stat].name;
        tables_mut(get_mut(self.document.as_table_mut(), "build"))
            .into_iter()
            .for_each(|build| remove(build, name));
        let (position, swept, field) =
            original.first_edition().sources.swept.iter().enumerate().find_map(|(position, swept)| {
                Some((position, swept, swept.targets.position(|&target| target == Some(stat))?))
            })?;
        let header = &swept.table.fields[field].header.text;
        if self.freeing == Freeing::Ignore && !loose_name(header).is_empty() {
            self.ignore(position, header);
        }
        Some(format!("{}.{}", swept.table.name, hitcurve_data::sheet::as_name(header)))
    }
}
