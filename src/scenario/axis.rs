//! One axis of the grid: a sweep, or the builds.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::index::index_types;
use crate::rules::{Formula, StatId};
use crate::value::Value;

index_types! {
    AxisId;
}

pub(crate) type AxisSet = BTreeSet<AxisId>;

pub(crate) struct Axis {
    pub name: String,
    pub kind: AxisKind,
    pub(super) steps: AxisSteps,
    /// How many points lie between two of its steps.
    pub(super) stride: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AxisKind {
    /// It sweeps this one stat.
    Stat(StatId),
    Table,
    Builds,
}

pub(super) enum AxisSteps {
    Numbers {
        stat: StatId,
        values: Vec<Value>,
    },
    /// Choices, a table's rows, or builds.
    Labelled(Vec<LabelledStep>),
}

pub(super) struct LabelledStep {
    pub label: String,
    /// Where a table is labelled by a column of numbers.
    pub number: Option<Value>,
    pub assignments: Vec<Assignment>,
}

pub(crate) struct Assignment {
    pub stat: StatId,
    pub given: Given,
}

pub(crate) enum Given {
    /// Text and dice keep the spelling that they have here.
    Value(Value, Option<Box<str>>),
    Formula(Box<Formula>),
}

impl Axis {
    pub fn len(&self) -> usize {
        match &self.steps {
            AxisSteps::Numbers { values, .. } => values.len(),
            AxisSteps::Labelled(steps) => steps.len(),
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
        match &self.steps {
            AxisSteps::Numbers { values, .. } => Some(values[step]),
            AxisSteps::Labelled(steps) => steps[step].number,
        }
    }

    /// A step's label, unless the steps are numbers.
    pub fn word(&self, step: usize) -> Option<&str> {
        match &self.steps {
            AxisSteps::Labelled(steps) if !self.is_numeric() => Some(&steps[step].label),
            AxisSteps::Labelled(_) | AxisSteps::Numbers { .. } => None,
        }
    }

    pub fn is_numeric(&self) -> bool {
        self.number(0).is_some()
    }

    pub fn label(&self, step: usize) -> Cow<'_, str> {
        match &self.steps {
            AxisSteps::Numbers { values, .. } => values[step].to_string().into(),
            AxisSteps::Labelled(steps) => steps[step].label.as_str().into(),
        }
    }

    /// The label of the step at which `point` stands.
    pub fn label_at(&self, point: usize) -> Cow<'_, str> {
        self.label(self.step(point))
    }

    /// What a labelled step sets.
    pub fn assignments(&self, step: usize) -> &[Assignment] {
        if let AxisSteps::Labelled(steps) = &self.steps { &steps[step].assignments } else { &[] }
    }

    /// What any of its steps sets.
    pub(super) fn all_assignments(&self) -> impl Iterator<Item = &Assignment> {
        let steps = if let AxisSteps::Labelled(steps) = &self.steps { &steps[..] } else { &[] };
        steps.iter().flat_map(|step| &step.assignments)
    }

    /// Those that it moves, some more than once.
    pub(super) fn stats(&self) -> impl Iterator<Item = StatId> {
        let swept = if let AxisSteps::Numbers { stat, .. } = self.steps { Some(stat) } else { None };
        self.all_assignments().map(|assignment| assignment.stat).chain(swept)
    }

    /// The steps from the lowest number up; labels keep their order.
    pub fn ascending(&self) -> Vec<usize> {
        let mut steps: Vec<usize> = (0..self.len()).collect();
        steps.sort_by_key(|&step| self.number(step).map(Value::rank));
        steps
    }

    /// The step that lies halfway up.
    pub fn middle(&self) -> usize {
        self.ascending()[(self.len() - 1) / 2]
    }

    pub(super) fn keep_first_step(&mut self) {
        self.stride = 1;
        match &mut self.steps {
            AxisSteps::Numbers { values, .. } => values.truncate(1),
            AxisSteps::Labelled(steps) => steps.truncate(1),
        }
    }
}
