//! The columns of `results.csv` after the point's own, and the names that formulas read them by.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::stat::Stats;
use crate::error::Result;
use crate::rules::range::Range;
use crate::rules::tree::Expr;
use crate::rules::{Formula, Names, Rules, Unit};
use crate::source::Place;
use crate::value::Type;

/// Something measured at each point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    Derived(usize),
    Trials,
    Outcome(usize),
    Output(usize, Statistic),
    /// The mean, the median and the 95th percentile of the attacks, then each `within`.
    Kill(usize),
    Metric(usize),
    Share(usize),
    Rank,
    Delta,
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
    /// `Expr::Input(stats + n)` reads the nth. `results.csv` has those that [are listed](Column::is_listed).
    pub all: Vec<Column>,
    numbers: FxHashMap<String, (usize, Place)>,
}

impl Column {
    /// Bounds on a metric or a kill are only listed where some point has no exact value.
    pub fn is_optional(&self) -> bool {
        matches!(self.quantity, Quantity::Kill(_) | Quantity::Metric(_)) && self.part != Part::Plain
    }

    /// The output of which it is a statistic other than the mean.
    pub fn spread_of(&self) -> Option<usize> {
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
        for (index, derived) in rules.derived.iter().enumerate() {
            columns.add(&derived.name, Quantity::Derived(index), false, &[], &derived.place, stats)?;
        }
        columns.add("trials", Quantity::Trials, false, &[], &rules.place, stats)?;
        let parts = [Part::Low, Part::High, Part::Exact];
        for (index, outcome) in rules.outcomes.iter().enumerate() {
            columns.add(&outcome.name, Quantity::Outcome(index), true, &parts, &outcome.place, stats)?;
        }
        for (index, output) in rules.outputs.iter().enumerate() {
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
            let earlier = self.numbers.insert(name.clone(), (self.all.len(), place.clone()));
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

    pub fn find(&self, name: &str) -> Option<usize> {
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
            Some((Expr::Input(stats.list.len() + number), ty))
        })
    }

    fn all(&self) -> Vec<String> {
        self.columns.all.iter().map(|column| column.name.clone()).chain(self.trial.stats.all()).collect()
    }

    fn bounds(&self, input: usize) -> Option<Range> {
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
        Expr::Input(self.trial.stats.list.len() + self.columns.all.len() + self.shares.borrow().len() - 1)
    }
}

/// What a `share(…)` condition may read, in the order that `specialise` supplies it.
#[derive(Clone, Copy)]
pub(super) struct TrialNames<'a> {
    pub stats: &'a Stats,
    pub rules: &'a Rules,
}

impl TrialNames<'_> {
    fn own(&self) -> impl Iterator<Item = (&String, &Type)> {
        let reported = self
            .rules
            .outputs
            .iter()
            .chain(&self.rules.derived)
            .map(|reported| (&reported.name, &reported.ty));
        reported.chain(self.rules.outcomes.iter().map(|outcome| (&outcome.name, &Type::Bool)))
    }
}

impl Names for TrialNames<'_> {
    fn resolve(&self, name: &str) -> Option<(Expr, Type)> {
        let own = self.own().enumerate().find(|(_, (own, _))| *own == name);
        own.map(|(index, (_, ty))| (Expr::Input(self.stats.list.len() + index), ty.clone()))
            .or_else(|| self.stats.resolve(name))
    }

    fn all(&self) -> Vec<String> {
        self.own().map(|(name, _)| name.clone()).chain(self.stats.all()).collect()
    }

    fn bounds(&self, input: usize) -> Option<Range> {
        self.stats.bounds(input)
    }
}
