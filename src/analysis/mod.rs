//! From a scenario to its results: `run` has each point `measure`d, then `compare`, `weights` and
//! `expect` look across the points. `search` and `diff` serve the commands `solve` and `diff`.

mod agreement;
pub(crate) mod compare;
pub(crate) mod diff;
pub(crate) mod distribution;
mod estimate;
pub(crate) mod expect;
mod kill;
mod measure;
mod memory;
mod point;
mod progress;
mod remarks;
mod run;
pub(crate) mod search;
mod statistics;
pub(crate) mod weights;

pub(crate) use estimate::Estimate;
pub(crate) use point::Point;
pub use progress::Progress;
pub(crate) use progress::{Observer, UNOBSERVED};
pub(crate) use run::Workload;
pub use run::{Method, RunOptions};
pub(crate) use statistics::wilson;

use crate::error::Error;
use crate::scenario::{Column, Quantity, Scenario};

/// What a run measured: the table of `results.csv`, and the findings drawn from it.
///
/// Points are numbered as that table's rows are, from 0.
pub struct Results<'s> {
    pub(crate) scenario: &'s Scenario,
    pub(crate) options: RunOptions,
    pub(crate) points: Vec<Point>,
    pub(crate) ranking: Option<compare::Ranking>,
    pub(crate) weights: Vec<weights::Weights>,
    pub(crate) agreement: agreement::Agreement,
    pub(crate) verdicts: Vec<expect::Verdict>,
    pub(crate) warnings: Vec<Error>,
}

impl Results<'_> {
    /// The number of points.
    pub fn points(&self) -> usize {
        self.points.len()
    }

    /// The header of `results.csv`.
    pub fn columns(&self) -> Vec<&str> {
        let axes = self.scenario.grid.columns().map(|axis| axis.name.as_str());
        axes.chain(self.listed_columns().into_iter().map(|column| column.name.as_str())).collect()
    }

    /// The number in `column` at `point`; `None` if the cell is empty, is a label, or does not exist.
    pub fn value(&self, point: usize, column: &str) -> Option<f64> {
        let (measured, Scenario { grid, questions, rules, .. }) = (self.points.get(point)?, self.scenario);
        if let Some(axis) = grid.axes.iter().find(|axis| axis.name == column) {
            return axis.number(axis.step(point)).map(|number| number.float());
        }
        let column = &questions.columns.all[questions.columns.find(column)?];
        let value = match column.quantity {
            Quantity::Derived(index) if !rules.derived[index].ty.choices().is_empty() => return None,
            Quantity::Rank | Quantity::Delta => self.read(point, column).value,
            _ => measured.cell(rules, column),
        };
        (!value.is_nan()).then_some(value)
    }

    /// Where `point` stands on the axis named `column`, such as a build's name; or a `derived` as text.
    pub fn label(&self, point: usize, column: &str) -> Option<String> {
        let (measured, Scenario { grid, rules, .. }) = (self.points.get(point)?, self.scenario);
        if let Some(axis) = grid.axes.iter().find(|axis| axis.name == column) {
            return Some(axis.label(axis.step(point)).into());
        }
        let index = rules.derived.position(|derived| derived.name == column)?;
        Some(rules.derived[index].ty.show(measured.derived[index]?))
    }

    /// Whether every expectation holds, and sample and exact answer agree.
    pub fn passed(&self) -> bool {
        self.agreement.alarm().is_none() && self.verdicts.iter().all(|verdict| verdict.failures.is_empty())
    }

    /// Why some values are missing, and what the rules warn of, ready to print.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().map(Error::as_warning).collect()
    }

    /// The columns of `results.csv` after the point's own.
    pub(crate) fn listed_columns(&self) -> Vec<&Column> {
        let is_sampled = |column: &Column| {
            self.points.iter().any(|point| point.best(&self.scenario.rules, column.quantity).is_sampled())
        };
        let all = self.scenario.questions.columns.all.iter();
        all.filter(|column| column.is_listed() && (!column.is_optional() || is_sampled(column))).collect()
    }

    /// The best value of `column` at `point`.
    pub(crate) fn read(&self, point: usize, column: &Column) -> Estimate {
        match (&self.ranking, column.quantity) {
            (Some(ranking), Quantity::Rank) => ranking.standings[point].rank,
            (Some(ranking), Quantity::Delta) => column.part.of(ranking.standings[point].delta),
            _ => self.points[point].read(&self.scenario.rules, column),
        }
    }

    pub(crate) fn agreement_sentence(&self) -> Option<String> {
        self.agreement.sentence(self.scenario)
    }
}

impl crate::scenario::Part {
    fn of(self, estimate: Estimate) -> Estimate {
        match self {
            Self::Low => Estimate::exact(estimate.low),
            Self::High => Estimate::exact(estimate.high),
            _ => estimate,
        }
    }
}
