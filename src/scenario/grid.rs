//! The points of a scenario, and each one's values.

use std::borrow::Cow;

use super::stat::{StatKind, Stats};
use crate::error::{Error, Result};
use crate::index::{List, filled};
use crate::program::evaluate;
use crate::rules::{Formula, Rules, StatId};
use crate::value::Value;

pub(crate) struct Grid {
    pub stats: Stats,
    /// The sweeps in order, then the builds. The first varies fastest.
    pub axes: Vec<Axis>,
    /// What the file's sections and `--set` give, as written.
    pub fixed: Vec<(String, String)>,
    pub(super) base: Vec<Assignment>,
    /// The stats that may have a formula, each after those that it reads.
    pub(super) formula_order: Vec<StatId>,
    pub(super) warnings: Vec<Error>,
}

pub(crate) struct Axis {
    pub name: String,
    pub(super) steps: Steps,
    /// How many points lie between two of its steps.
    pub(super) stride: usize,
}

pub(super) enum Steps {
    Numbers {
        stat: StatId,
        values: Vec<Value>,
    },
    /// Choices, a table's rows, or builds.
    Labelled(Vec<(String, Vec<Assignment>)>),
}

pub(super) struct Assignment {
    pub stat: StatId,
    pub given: Given,
}

pub(super) enum Given {
    /// Text keeps its spelling, since its value is only a hash.
    Value(Value, Option<Box<str>>),
    Formula(Box<Formula>),
}

impl Axis {
    pub fn len(&self) -> usize {
        match &self.steps {
            Steps::Numbers { values, .. } => values.len(),
            Steps::Labelled(rows) => rows.len(),
        }
    }

    /// The step at which `point` stands.
    pub fn step(&self, point: usize) -> usize {
        point / self.stride % self.len()
    }

    /// The point that differs from `point` only in standing at `step`.
    pub fn moved(&self, point: usize, step: usize) -> usize {
        point - self.step(point) * self.stride + step * self.stride
    }

    pub fn number(&self, step: usize) -> Option<Value> {
        if let Steps::Numbers { values, .. } = &self.steps { Some(values[step]) } else { None }
    }

    /// A step's label, unless the steps are numbers.
    pub fn word(&self, step: usize) -> Option<&str> {
        if let Steps::Labelled(rows) = &self.steps { Some(&rows[step].0) } else { None }
    }

    pub fn is_numeric(&self) -> bool {
        self.number(0).is_some()
    }

    pub fn label(&self, step: usize) -> Cow<'_, str> {
        match &self.steps {
            Steps::Numbers { values, .. } => values[step].to_string().into(),
            Steps::Labelled(rows) => rows[step].0.as_str().into(),
        }
    }

    /// A step in words that stand alone: `Claymore`, or `defender DV 30`.
    pub fn phrase(&self, step: usize) -> String {
        let label = self.label(step);
        if self.name.contains('.') { format!("{} {label}", in_words(&self.name)) } else { label.into() }
    }

    /// What a build or a table's row sets, such as `attacker.dice = 3`.
    pub fn settings(&self, step: usize, stats: &Stats) -> Vec<String> {
        let Steps::Labelled(rows) = &self.steps else { return Vec::new() };
        let shown = rows[step].1.iter().filter_map(|Assignment { stat, given }| {
            let stat = Some(&stats.list[*stat])
                .filter(|stat| stat.kind != StatKind::Cell && stat.name != self.name)?;
            Some(match given {
                Given::Value(_, Some(text)) => format!("{} = {text}", stat.name),
                Given::Value(value, None) => format!("{} = {}", stat.name, stat.ty.show(*value)),
                Given::Formula(formula) => format!("{} = {}", stat.name, formula.text),
            })
        });
        shown.collect()
    }

    /// The steps from the lowest number up; labels keep their order.
    pub fn ascending(&self) -> Vec<usize> {
        let mut steps: Vec<usize> = (0..self.len()).collect();
        steps.sort_by_key(|&step| self.number(step).map(Value::rank));
        steps
    }
}

/// `defender.dv` as `defender DV`, `vars.hero_level` as `hero level`.
pub(crate) fn in_words(name: &str) -> String {
    let name = name.trim_start_matches("vars.").trim_start_matches("context.");
    let is_initials = |part: &str| part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_lowercase());
    let parts = name
        .split('.')
        .map(|part| if is_initials(part) { part.to_uppercase() } else { part.replace('_', " ") });
    parts.collect::<Vec<_>>().join(" ")
}

impl Grid {
    pub fn len(&self) -> usize {
        self.axes.last().map_or(1, |axis| axis.stride * axis.len())
    }

    /// The axes as tables show them: `build` first.
    pub fn columns(&self) -> impl Iterator<Item = &Axis> + Clone {
        let (builds, sweeps) = (self.axes.iter().filter(|axis| axis.name == "build"), self.axes.iter());
        builds.chain(sweeps.filter(|axis| axis.name != "build"))
    }

    /// The indexes of the axes that have more than one step.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.axes.len()).filter(|&axis| self.axes[axis].len() > 1).collect()
    }

    /// The offset from a point at step 0 of `axes` to each combination of their steps, the first fastest.
    pub fn combinations(&self, axes: &[usize]) -> Vec<usize> {
        axes.iter().map(|&axis| &self.axes[axis]).fold(vec![0], |offsets, axis| {
            (0..axis.len())
                .flat_map(|step| offsets.iter().map(move |offset| offset + step * axis.stride))
                .collect()
        })
    }

    /// Where `point` stands on `axes`, in words.
    pub fn phrase(&self, axes: &[usize], point: usize) -> String {
        let phrases = axes.iter().map(|&axis| self.axes[axis].phrase(self.axes[axis].step(point)));
        phrases.collect::<Vec<_>>().join(", ")
    }

    /// Where `point` stands, as `--set` would name it.
    pub fn describe(&self, point: usize) -> String {
        let parts = self.columns().map(|axis| format!("{} = {}", axis.name, axis.label(axis.step(point))));
        parts.collect::<Vec<_>>().join(", ")
    }

    /// The end of a sentence: ` at defender.dv = 30`, or nothing where there is one point.
    pub fn at(&self, point: usize) -> String {
        if self.axes.is_empty() { String::new() } else { format!(" at {}", self.describe(point)) }
    }

    /// Each stat that a sweep or a build sets, perhaps many times over.
    fn varied_stats(&self) -> impl Iterator<Item = StatId> {
        self.axes.iter().flat_map(|axis| {
            let (swept, rows) = match &axis.steps {
                Steps::Numbers { stat, .. } => (Some(*stat), &[][..]),
                Steps::Labelled(rows) => (None, &rows[..]),
            };
            swept.into_iter().chain(rows.iter().flat_map(|row| &row.1).map(|assignment| assignment.stat))
        })
    }

    /// The stats that the scenario gives a value anywhere.
    pub fn stats_set(&self) -> rustc_hash::FxHashSet<StatId> {
        self.base.iter().map(|assignment| assignment.stat).chain(self.varied_stats()).collect()
    }

    /// The value of each stat that is the same at every point, and has no formula.
    pub fn constants(&self) -> List<StatId, Option<Value>> {
        let mut values: List<StatId, Option<Value>> =
            self.stats.list.iter().map(|stat| Some(stat.default)).collect();
        for Assignment { stat, given } in &self.base {
            values[*stat] = if let Given::Value(value, _) = given { Some(*value) } else { None };
        }
        self.varied_stats().for_each(|stat| values[stat] = None);
        values
    }

    pub fn has_formulas(&self) -> bool {
        !self.formula_order.is_empty()
    }

    /// Every stat's value at `point`. A `nudge` replaces one, and the formulas that read it follow.
    pub fn values(
        &self,
        rules: &Rules,
        point: usize,
        nudge: Option<(StatId, Value)>,
    ) -> Result<List<StatId, Value>> {
        let mut values: List<StatId, Value> = self.stats.list.iter().map(|stat| stat.default).collect();
        let mut formulas: List<StatId, Option<&Formula>> =
            filled(None, if self.has_formulas() { values.len() } else { 0 });
        let mut assign = |stat: StatId, value: Option<Value>, formula| {
            values[stat] = value.unwrap_or(values[stat]);
            if let Some(slot) = formulas.get_mut(stat) {
                *slot = formula;
            }
        };
        let rows = self.axes.iter().filter_map(|axis| match &axis.steps {
            Steps::Labelled(rows) => Some(&rows[axis.step(point)].1),
            Steps::Numbers { .. } => None,
        });
        for Assignment { stat, given } in self.base.iter().chain(rows.flatten()) {
            match given {
                Given::Value(value, _) => assign(*stat, Some(*value), None),
                Given::Formula(formula) => assign(*stat, None, Some(&**formula)),
            }
        }
        let swept = self.axes.iter().filter_map(|axis| match &axis.steps {
            Steps::Numbers { stat, values } => Some((*stat, values[axis.step(point)])),
            Steps::Labelled(_) => None,
        });
        swept.chain(nudge).for_each(|(stat, value)| assign(stat, Some(value), None));
        for &stat in &self.formula_order {
            if let Some(formula) = formulas[stat] {
                let value = evaluate(rules, formula, &values)?;
                values[stat] =
                    self.stats.list[stat].admit(value).map_err(|error| error.at(&formula.place))?;
            }
        }
        Ok(values)
    }
}
