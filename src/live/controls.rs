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
        at_start: scenario.values_at(0, None).ok(),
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

fn pick(axis: &Axis) -> Control {
    let listed = if axis.len() <= MOST_PICKS { axis.len() } else { 0 };
    let what = if axis.kind == AxisKind::Builds { "build" } else { "row" };
    Control {
        name: axis.name.clone(),
        doc: format!("Keeps one {what}, and leaves out the others."),
        kind: Kind::Pick { labels: (0..listed).map(|step| axis.label(step).into()).collect() },
        value: None,
        source: None,
        is_percent: false,
        is_first: false,
        interest: Interest::Varying,
    }
}

struct Facts<'a> {
    scenario: &'a Scenario,
    constants: List<StatId, Option<Value>>,
    /// `None` if a formula fails there, which the report will say.
    at_start: Option<List<StatId, Value>>,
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
        let value = self.constants[id].filter(|_| self.setters[id].is_empty()).map(spelled);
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

    fn sweep_of(&self, id: StatId) -> Option<&Axis> {
        self.setters[id].iter().copied().find(|axis| axis.kind == AxisKind::Stat(id))
    }

    fn number(&self, id: StatId) -> Kind {
        let stat = &self.scenario.grid().stats[id];
        let start = self.at_start.as_ref().map_or(stat.default, |values| values[id]).float();
        let ends = |axis: &Axis| {
            let [low, high] = axis.ends().map(|step| axis.number(step));
            Some((low?.float(), high?.float()))
        };
        let number = Number {
            seen: self.sweep_of(id).and_then(ends).unwrap_or((start, start)),
            bounds: stat.bounds.map(|bounds| (bounds.low.float(), bounds.high.float())),
            is_whole: stat.ty == Type::Int,
            is_percent: stat.unit == Unit::Percent,
        };
        Kind::Number { slider: Slider::of(number), start }
    }

    /// Such as `the sweep from 8 to 26`.
    fn source(&self, id: StatId) -> String {
        let in_brief = |axis: &&Axis| match axis.kind {
            AxisKind::Stat(_) if axis.is_numeric() => {
                let [low, high] = axis.ends().map(|step| axis.label(step));
                format!("the sweep from {low} to {high}")
            }
            AxisKind::Stat(_) => "the sweep".into(),
            AxisKind::Builds => "the builds".into(),
            AxisKind::Table | AxisKind::Sets => format!("the rows of {}", in_words(&axis.name)),
            AxisKind::Spend => "the scenario, before points are spent on it".into(),
        };
        let mut sources: Vec<String> = self.setters[id].iter().map(in_brief).collect();
        if let Some(Given::Formula(formula)) = self.scenario.grid().given(id) {
            sources.insert(0, format!("the formula {}", formula.text));
        }
        listed(sources)
    }
}
