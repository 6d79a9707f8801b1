//! The columns of `results.csv` after the point's own, and the names that formulas read them by.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::stat::Stats;
use crate::error::Result;
use crate::index::List;
use crate::rules::range::Range;
use crate::rules::tree::{Expr, TrialValue};
use crate::rules::{ColumnId, DerivedId, Formula, Names, OutcomeId, OutputId, Rules, StatId, Unit};
use crate::source::Place;
use crate::value::Type;

/// Something measured at each point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    Derived(DerivedId),
    Trials,
    Outcome(OutcomeId),
    Output(OutputId, Statistic),
    Kill(KillFigure),
    Metric(usize),
    Share(usize),
    Rank,
    Delta,
}

/// Of the attacks that a kill takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum KillFigure {
    Mean,
    Median,
    P95,
    /// The chance of a kill in so many attacks; this is the number's position in `within`.
    Within(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Statistic {
    Mean,
    Sd,
    Min,
    P05,
    P50,
    P95,
    Max,
}

impl Statistic {
    pub const ALL: [Self; 7] = [Self::Mean, Self::Sd, Self::Min, Self::P05, Self::P50, Self::P95, Self::Max];
    const SUFFIXES: [&str; 7] = ["", "_sd", "_min", "_p05", "_p50", "_p95", "_max"];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    Plain,
    Low,
    High,
    Exact,
}

#[derive(Clone)]
pub(crate) struct Column {
    pub name: String,
    pub quantity: Quantity,
    pub part: Part,
    /// It lies between 0 and 1, and people read it in percent.
    pub is_share: bool,
    /// It is a figure of `[kill]`, or is worked out from one.
    pub rests_on_kill: bool,
}

/// Everything that a formula can read at a point, past its stats.
#[derive(Default)]
pub(crate) struct Columns {
    /// `results.csv` has those that [are listed](Column::is_listed).
    pub all: List<ColumnId, Column>,
    numbers: FxHashMap<String, (ColumnId, Place)>,
}

impl Column {
    /// Bounds on a metric or a kill are only listed where some point has no exact value.
    pub fn is_optional(&self) -> bool {
        matches!(self.quantity, Quantity::Kill(_) | Quantity::Metric(_)) && self.part != Part::Plain
    }

    /// The output of which it is a statistic other than the mean.
    pub fn spread_of(&self) -> Option<OutputId> {
        match self.quantity {
            Quantity::Output(output, statistic) if statistic != Statistic::Mean => Some(output),
            _ => None,
        }
    }

    pub fn is_listed(&self) -> bool {
        !matches!(self.quantity, Quantity::Share(_) | Quantity::Rank | Quantity::Delta)
    }
}

impl Columns {
    pub(super) fn of(rules: &Rules, stats: &Stats) -> Result<Self> {
        let mut columns = Self::default();
        for (index, derived) in rules.derived.iter_enumerated() {
            columns.add(&derived.name, Quantity::Derived(index), false, &[], &derived.place, stats)?;
        }
        columns.add("trials", Quantity::Trials, false, &[], &rules.place, stats)?;
        let parts = [Part::Low, Part::High, Part::Exact];
        for (index, outcome) in rules.outcomes.iter_enumerated() {
            columns.add(&outcome.name, Quantity::Outcome(index), true, &parts, &outcome.place, stats)?;
        }
        for (index, output) in rules.outputs.iter_enumerated() {
            for (statistic, suffix) in Statistic::ALL.into_iter().zip(Statistic::SUFFIXES) {
                let (name, parts) =
                    (format!("{}{suffix}", output.name), if suffix.is_empty() { &parts[..] } else { &[] });
                columns.add(&name, Quantity::Output(index, statistic), false, parts, &output.place, stats)?;
            }
        }
        Ok(columns)
    }

    /// Adds the column `name`, and one for each of `parts`.
    pub(super) fn add(
        &mut self,
        name: &str,
        quantity: Quantity,
        is_share: bool,
        parts: &[Part],
        place: &Place,
        stats: &Stats,
    ) -> Result<()> {
        for &part in [Part::Plain].iter().chain(parts) {
            let name = format!("{name}{}", ["", "_low", "_high", "_exact"][part as usize]);
            let earlier = self.numbers.insert(name.clone(), (self.all.next_key(), place.clone()));
            if earlier.is_some() || stats.find(&name).is_some() {
                let error = place.error(format!("two columns are named `{name}`")).help("rename one of them");
                return Err(earlier
                    .into_iter()
                    .fold(error, |error, (_, earlier)| error.and_at(&earlier, "the other comes from here")));
            }
            self.all.push(Column {
                name,
                quantity,
                part,
                is_share,
                rests_on_kill: matches!(quantity, Quantity::Kill(_)),
            });
        }
        Ok(())
    }

    pub fn find(&self, name: &str) -> Option<ColumnId> {
        self.numbers.get(name).or_else(|| self.numbers.get(&name.to_lowercase())).map(|found| found.0)
    }

    /// The plain column of `quantity`.
    pub fn of_quantity(&self, quantity: Quantity) -> &Column {
        self.all.iter().find(|column| column.quantity == quantity).expect("every quantity has a column")
    }
}

/// What a metric or a condition may read: the point's stats and its columns so far.
pub(super) struct PointNames<'a> {
    pub columns: &'a Columns,
    pub trial: TrialNames<'a>,
    /// The `share(…)` conditions of the formula being checked; their columns are added after it.
    pub shares: RefCell<Vec<Formula>>,
}

impl Names for PointNames<'_> {
    fn resolve(&self, name: &str) -> Option<(Expr, Type)> {
        let TrialNames { stats, rules } = self.trial;
        stats.resolve(name).or_else(|| {
            let number = self.columns.find(name)?;
            let ty = match self.columns.all[number].quantity {
                Quantity::Derived(index) => rules.derived[index].ty.clone(),
                Quantity::Trials | Quantity::Rank => Type::Int,
                _ => Type::Float,
            };
            Some((Expr::Column(number), ty))
        })
    }

    fn all(&self) -> Vec<String> {
        self.columns.all.iter().map(|column| column.name.clone()).chain(self.trial.stats.all()).collect()
    }

    fn bounds(&self, input: StatId) -> Option<Range> {
        self.trial.bounds(input)
    }

    fn unit(&self, name: &str) -> Unit {
        self.trial.stats.unit(name)
    }

    fn in_share(&self) -> Option<&dyn Names> {
        Some(&self.trial)
    }

    fn share(&self, condition: Formula) -> Expr {
        self.shares.borrow_mut().push(condition);
        Expr::Column((self.columns.all.len() + self.shares.borrow().len() - 1).into())
    }
}

/// What a `share(…)` condition may read.
#[derive(Clone, Copy)]
pub(super) struct TrialNames<'a> {
    pub stats: &'a Stats,
    pub rules: &'a Rules,
}

impl TrialNames<'_> {
    fn own(&self) -> impl Iterator<Item = (&String, TrialValue, &Type)> {
        let Rules { outputs, derived, outcomes, .. } = self.rules;
        let outputs = outputs.iter_enumerated().map(|(id, own)| (&own.name, TrialValue::Output(id), &own.ty));
        let derived =
            derived.iter_enumerated().map(|(id, own)| (&own.name, TrialValue::Derived(id), &own.ty));
        let outcomes =
            outcomes.iter_enumerated().map(|(id, own)| (&own.name, TrialValue::Happened(id), &Type::Bool));
        outputs.chain(derived).chain(outcomes)
    }
}

impl Names for TrialNames<'_> {
    fn resolve(&self, name: &str) -> Option<(Expr, Type)> {
        match self.own().find(|(own, ..)| *own == name) {
            Some((_, value, ty)) => Some((Expr::Trial(value), ty.clone())),
            None => self.stats.resolve(name),
        }
    }

    fn all(&self) -> Vec<String> {
        self.own().map(|(name, ..)| name.clone()).chain(self.stats.all()).collect()
    }

    fn bounds(&self, input: StatId) -> Option<Range> {
        self.stats.bounds(input)
    }
}
