//! Everything measured at one point.

use super::distribution::Output;
use super::estimate::Estimate;
use super::statistics::wilson;
use crate::index::List;
use crate::number::ALMOST_CERTAIN;
use crate::rules::{DerivedId, EndingId, OutcomeId, OutputId, Rules};
use crate::scenario::{Column, KillFigure, Part, Quantity};
use crate::solver::Attacks;
use crate::value::Value;

pub(crate) struct Point {
    pub derived: List<DerivedId, Option<Value>>,
    pub trials: u64,
    /// Only those that the point's program has.
    pub endings: Vec<Ending>,
    pub outputs: List<OutputId, Output>,
    pub shares: Vec<Estimate>,
    pub kill: Option<Box<Attacks<Estimate>>>,
    pub metrics: Vec<Estimate>,
}

#[derive(Clone, Copy)]
pub(crate) struct Ending {
    pub number: EndingId,
    pub count: u64,
    /// NaN where the solver has no answer.
    pub exact: f64,
}

/// How often some of a point's endings happen.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    count: u64,
    trials: u64,
    pub exact: f64,
    /// 0 or 1, where the program has none of these endings or no other.
    certain: Option<f64>,
}

impl Share {
    /// The sampled share with its Wilson interval; without trials, the exact one.
    pub fn sampled(self) -> Estimate {
        if self.trials == 0 { Estimate::exact(self.exact) } else { wilson(self.count, self.trials) }
    }

    /// As [`sampled`](Self::sampled), without the cost of the interval.
    pub fn plain(self) -> f64 {
        if self.trials == 0 { self.exact } else { self.count as f64 / self.trials as f64 }
    }

    pub fn best(self) -> Estimate {
        Some(self.exact)
            .filter(|exact| !exact.is_nan())
            .or(self.certain)
            .map_or_else(|| self.sampled(), Estimate::exact)
    }
}

impl Point {
    pub fn share(&self, includes: impl Fn(EndingId) -> bool) -> Share {
        let (mut count, mut exact, mut inside, mut others_can_happen) = (0, 0.0, 0, false);
        for ending in &self.endings {
            if includes(ending.number) {
                (count, exact, inside) = (count + ending.count, exact + ending.exact, inside + 1);
            } else {
                others_can_happen |= ending.exact > 0.0;
            }
        }
        let exact = match () {
            () if self.endings[0].exact.is_nan() => f64::NAN,
            () if others_can_happen => f64::min(exact, ALMOST_CERTAIN),
            () => 1.0,
        };
        let certain = (inside == 0 || inside == self.endings.len()).then_some(f64::from(inside > 0));
        Share { count, trials: self.trials, exact, certain }
    }

    /// [`share`](Self::share) for one ending, which seldom needs a pass over the others.
    pub fn share_of(&self, ending: &Ending) -> Share {
        match ending.exact {
            exact if exact >= ALMOST_CERTAIN || self.endings.len() == 1 => {
                self.share(|number| number == ending.number)
            }
            exact => Share { count: ending.count, trials: self.trials, exact, certain: None },
        }
    }

    pub fn outcome(&self, rules: &Rules, outcome: OutcomeId) -> Share {
        self.share(|ending| rules.endings[ending].outcome == outcome)
    }

    /// The exact value where there is one, else the sampled one with its interval.
    pub fn best(&self, rules: &Rules, quantity: Quantity) -> Estimate {
        match quantity {
            Quantity::Derived(index) => {
                self.derived[index].map_or(Estimate::MISSING, |value| Estimate::exact(value.float()))
            }
            Quantity::Trials => Estimate::exact(self.trials as f64),
            Quantity::Outcome(outcome) => self.outcome(rules, outcome).best(),
            Quantity::Output(index, statistic) => match self.outputs[index].exact(statistic) {
                exact if exact.is_nan() => self.outputs[index].sampled(statistic),
                exact => Estimate::exact(exact),
            },
            Quantity::Kill(figure) => self.kill.as_ref().map_or(Estimate::MISSING, |attacks| match figure {
                KillFigure::Mean => attacks.mean,
                KillFigure::Median => attacks.median,
                KillFigure::P95 => attacks.p95,
                KillFigure::Within(position) => attacks.within[position],
            }),
            Quantity::Metric(index) => self.metrics[index],
            Quantity::Share(index) => self.shares[index],
            Quantity::Rank | Quantity::Delta => Estimate::MISSING,
        }
    }

    /// What the plain column and its bounds hold: the sample, if one was taken.
    pub fn sampled(&self, rules: &Rules, quantity: Quantity) -> Estimate {
        match quantity {
            Quantity::Outcome(outcome) => self.outcome(rules, outcome).sampled(),
            Quantity::Output(index, statistic) => self.outputs[index].sampled(statistic),
            _ => self.best(rules, quantity),
        }
    }

    /// The number in a column of `results.csv`; NaN for an empty cell.
    pub fn cell(&self, rules: &Rules, column: &Column) -> f64 {
        match (column.part, column.quantity) {
            (Part::Exact, Quantity::Outcome(outcome)) => self.outcome(rules, outcome).exact,
            (Part::Exact, Quantity::Output(index, statistic)) => self.outputs[index].exact(statistic),
            (Part::Low, quantity) => self.sampled(rules, quantity).low,
            (Part::High, quantity) => self.sampled(rules, quantity).high,
            (_, quantity) => self.sampled(rules, quantity).value,
        }
    }

    /// What a formula, a ranking or a chart reads under a column's name.
    pub fn read(&self, rules: &Rules, column: &Column) -> Estimate {
        if column.part == Part::Plain {
            self.best(rules, column.quantity)
        } else {
            Estimate::exact(self.cell(rules, column))
        }
    }
}
