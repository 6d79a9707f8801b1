//! The panel's controls: one for each stat, and one to pick a build or a table's row. Each does what `--set` does.

use serde::Serialize;

use super::slider::{Number, Slider};
use crate::index::List;
use crate::report::words::{in_words, listed};
use crate::rules::StatId;
use crate::scenario::{Axis, AxisKind, Given, Scenario, StatKind};
use crate::value::{Type, Unit, Value};

/// So many stand first if the scenario names none.
const USUAL_FIRST: usize = 8;
/// A longer roster gets a box and no list.
const MOST_PICKS: usize = 500;
/// A slider reaches the values at so many steps of each axis.
const STEPS_SEEN: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Control {
    name: String,
    doc: String,
    kind: Kind,
    /// Its value, if that is the same at every point.
    value: Option<String>,
    /// Else where its values come from, which a change replaces.
    source: Option<String>,
    /// What sets it, and would beat a line in its section of the scenario.
    rivals: Option<String>,
    is_percent: bool,
    is_first: bool,
    #[serde(skip)]
    interest: Interest,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Kind {
    /// `start` is its value at the first point.
    Number {
        slider: Slider,
        start: f64,
    },
    Truth,
    Choice {
        choices: Vec<String>,
    },
    /// Text or dice.
    Text,
    /// It keeps one step of an axis. With no `labels` that is typed.
    Pick {
        labels: Vec<String>,
    },
}

/// How likely a reader is to want a control, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    Var,
    Set,
    Default,
    Varying,
}

/// Those that stand first, and then the rest in the rules' order.
pub(super) fn all(scenario: &Scenario) -> Vec<Control> {
    let grid = scenario.grid();
    let facts = Facts {
        scenario,
        constants: grid.constants(),
        seen: values_along_axes(scenario),
        setters: grid.setters(),
    };
    let set = grid.stats_set();
    let stats = grid.stats.iter_enumerated().filter(|(id, stat)| match stat.kind {
        StatKind::Input | StatKind::Var => true,
        StatKind::ForSide(..) => set.contains(id) || scenario.controls().contains(&stat.name),
        StatKind::ReadOnly | StatKind::Unread => false,
    });
    let axes = grid.columns().filter(|axis| matches!(axis.kind, AxisKind::Builds | AxisKind::Table));
    let mut controls: Vec<Control> = stats.map(|(stat, _)| facts.control(stat)).collect();
    controls.extend(axes.map(pick));

    let mut first = scenario.controls().to_vec();
    if first.is_empty() {
        let mut likeliest: Vec<&Control> = controls.iter().collect();
        likeliest.sort_by_key(|control| control.interest);
        first.extend(likeliest.iter().take(USUAL_FIRST).map(|control| control.name.clone()));
    }
    controls.iter_mut().for_each(|control| control.is_first = first.contains(&control.name));
    controls.sort_by_cached_key(|control| {
        first.iter().position(|name| *name == control.name).unwrap_or(first.len())
    });
    controls
}

/// At the first point, and along each axis from there. A formula may fail at some, which the report will say.
fn values_along_axes(scenario: &Scenario) -> Vec<List<StatId, Value>> {
    let along = |axis: &Axis| -> Vec<usize> {
        let steps = (0..axis.len()).rev().step_by(axis.len().div_ceil(STEPS_SEEN));
        steps.map(|step| axis.moved(0, step)).collect()
    };
    let points = [0].into_iter().chain(scenario.grid().axes.iter().flat_map(along));
    points.filter_map(|point| scenario.values_at(point, None).ok()).collect()
}

fn pick(axis: &Axis) -> Control {
    let listed = if axis.len() <= MOST_PICKS { axis.len() } else { 0 };
    let what = if axis.kind == AxisKind::Builds { "build" } else { "row" };
    Control {
        name: axis.name.clone(),
        doc: format!("Keeps one {what}, and leaves out the others."),
        kind: Kind::Pick { labels: (0..listed).map(|step| axis.label(step).into()).collect() },
        value: None,
        source: None,
        rivals: None,
        is_percent: false,
        is_first: false,
        interest: Interest::Varying,
    }
}

struct Facts<'a> {
    scenario: &'a Scenario,
    constants: List<StatId, Option<Value>>,
    seen: Vec<List<StatId, Value>>,
    setters: List<StatId, Vec<&'a Axis>>,
}

impl Facts<'_> {
    fn control(&self, id: StatId) -> Control {
        let grid = self.scenario.grid();
        let stat = &grid.stats[id];
        let input = self.scenario.rules().inputs.get(id);
        let spelled = |value: Value| match grid.given(id) {
            Some(Given::Value(_, Some(text))) => text.to_string(),
            _ => grid.stats.show(id, value),
        };
        let value = self.constants[id].map(spelled).or_else(|| self.fixed_formula(id));
        let value = value.filter(|_| self.setters[id].is_empty());
        let rivals = self.setters[id].iter().filter(|axis| axis.kind != AxisKind::Spend);
        let rivals: Vec<String> = rivals.map(|axis| in_brief(axis)).collect();
        Control {
            name: stat.name.clone(),
            doc: input.map(|input| input.doc.clone()).unwrap_or_default(),
            kind: match &stat.ty {
                Type::Int | Type::Float => self.number(id),
                Type::Bool => Kind::Truth,
                Type::Choice(choices) => Kind::Choice { choices: choices.to_vec() },
                Type::Text | Type::Dice | Type::List(_) => Kind::Text,
            },
            source: value.is_none().then(|| self.source(id)),
            rivals: (!rivals.is_empty()).then(|| listed(rivals)),
            is_percent: stat.unit == Unit::Percent,
            is_first: false,
            interest: match grid.given(id) {
                _ if value.is_none() => Interest::Varying,
                Some(_) if stat.kind == StatKind::Var => Interest::Var,
                Some(_) => Interest::Set,
                None => Interest::Default,
            },
            value,
        }
    }

    /// A number's formula that reads no stat, such as `15%`.
    fn fixed_formula(&self, id: StatId) -> Option<String> {
        let grid = self.scenario.grid();
        let Given::Formula(formula) = grid.given(id)? else { return None };
        let is_number = matches!(grid.stats[id].ty, Type::Int | Type::Float);
        let reads_stats = grid.stats.mentioned_in(&formula.text).next().is_some();
        (is_number && !reads_stats).then(|| formula.text.clone())
    }

    fn number(&self, id: StatId) -> Kind {
        let stat = &self.scenario.grid().stats[id];
        let start = self.seen.first().map_or(stat.default, |values| values[id]).float();
        let seen = || self.seen.iter().map(|values| values[id].float());
        let of_chance = stat.is_chance.then(|| (seen().fold(0.0, f64::min), seen().fold(1.0, f64::max)));
        let number = Number {
            seen: (seen().fold(start, f64::min), seen().fold(start, f64::max)),
            bounds: stat.bounds.map(|bounds| (bounds.low.float(), bounds.high.float())).or(of_chance),
            is_whole: stat.ty == Type::Int,
            is_percent: stat.unit == Unit::Percent,
        };
        Kind::Number { slider: Slider::of(number), start }
    }

    fn source(&self, id: StatId) -> String {
        let mut sources: Vec<String> = self.setters[id].iter().map(|axis| in_brief(axis)).collect();
        if let Some(Given::Formula(formula)) = self.scenario.grid().usual(id) {
            sources.insert(0, format!("the formula {}", formula.text));
        }
        listed(sources)
    }
}

/// Such as `the sweep from 8 to 26`.
fn in_brief(axis: &Axis) -> String {
    match axis.kind {
        AxisKind::Stat(_) if axis.is_numeric() => {
            let [low, high] = axis.ends().map(|step| axis.label(step));
            format!("the sweep from {low} to {high}")
        }
        AxisKind::Stat(_) => "the sweep".into(),
        AxisKind::Builds => "the builds".into(),
        AxisKind::Table | AxisKind::Sets => format!("the rows of {}", in_words(&axis.name)),
        AxisKind::Spend => "the scenario, before points are spent on it".into(),
    }
}
