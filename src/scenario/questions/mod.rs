//! What a scenario asks of its results: `[fight]`, `[kill]`, `[metrics]`, `[compare]`, `[[expect]]`, `[[chart]]`.

mod chart;
mod compare;
mod fight;
mod kill;
mod shares;

use rustc_hash::FxHashSet;

pub(crate) use chart::{ChartKind, ChartRequest};
pub(crate) use compare::{Compare, Weighed};
pub(crate) use fight::FightPlan;
pub(crate) use kill::Kill;

use super::axis::AxisId;
use super::columns::{Column, Columns};
use super::document::{Entry, Item};
use super::grid::Grid;
use super::names::{self, PointNames, TrialName, TrialNames};
use super::quantity::{Description, Kind as Sort, MetricId, Quantity, ShareId};
use crate::error::{Error, Kind, Result};
use crate::index::List;
use crate::number::DisplayUnit;
use crate::rules::{Formula, OutputId, RESERVED, Rules, formula, is_name};
use crate::source::Place;
use crate::value::{Type, Unit};
use shares::Shares;

#[derive(Default)]
pub(super) struct Questions {
    pub columns: Columns,
    pub outputs: List<OutputId, String>,
    pub fight: Option<FightPlan>,
    /// What each trial yields past its outputs: the condition of each `share(…)`, and for a `mean(… where …)` its
    /// condition and then its number.
    pub shares: List<ShareId, Formula>,
    pub kill: Option<Kill>,
    pub metrics: List<MetricId, Formula>,
    pub compare: Option<Compare>,
    pub expectations: Vec<Expectation>,
    pub charts: Vec<ChartRequest>,
    /// Those of all of these.
    pub formulas: Vec<Formula>,
    /// The outputs of which any of these reads a statistic other than the mean.
    pub spreads_read: FxHashSet<OutputId>,
}

pub(crate) struct Expectation {
    pub that: Formula,
    pub only_where: Option<Formula>,
}

/// Reads the sections in order, since each may name the columns of those before it.
pub(super) struct Reader<'a> {
    rules: &'a Rules,
    grid: &'a Grid,
    questions: Questions,
    /// What a formula may read of one trial.
    trial_names: Vec<TrialName>,
    /// For each metric, the shares that it adds up, if that is all that it does.
    summed_by_metrics: List<MetricId, Option<Vec<Quantity>>>,
    warnings: Vec<Error>,
}

impl<'a> Reader<'a> {
    pub fn read(document: &Item, rules: &'a Rules, grid: &'a Grid) -> Result<Self> {
        let questions = Questions { columns: Columns::of(rules, &grid.stats)?, ..Questions::default() };
        let mut reader = Self {
            rules,
            grid,
            questions,
            trial_names: Vec::new(),
            summed_by_metrics: List::new(),
            warnings: Vec::new(),
        };
        if let Some(item) = document.get("fight") {
            reader.questions.fight = Some(fight::read(&mut reader, item, document)?);
        } else {
            reader.questions.columns.add_of_attacks(rules, &grid.stats)?;
            reader.questions.outputs = rules.outputs.iter().map(|output| output.name.clone()).collect();
            reader.trial_names = names::of_attack(rules);
        }
        if let Some(item) = document.get("kill") {
            reader.questions.kill = Some(kill::read(&mut reader, item)?);
        }
        let metrics = document.section("metrics")?;
        for (position, entry) in metrics.iter().enumerate() {
            reader.metric(entry).map_err(|error| explain_order(error, &metrics[position..]))?;
        }
        if let Some(item) = document.get("compare") {
            reader.questions.compare = Some(compare::read(&mut reader, item)?);
        }
        for item in document.list("expect")? {
            let expectation = reader.expectation(item)?;
            reader.questions.expectations.push(expectation);
        }
        for item in document.list("chart")? {
            let chart = chart::read(&mut reader, item)?;
            reader.questions.charts.push(chart);
        }
        Ok(reader)
    }

    /// The questions, and what looked wrong in them.
    pub fn finish(mut self) -> (Questions, Vec<Error>) {
        if let Some(fight) = &mut self.questions.fight {
            fight.add_measures(&self.questions.shares.raw);
        }
        (self.questions, self.warnings)
    }

    /// Checks a formula over a point's stats and its columns so far.
    pub fn formula(&mut self, text: &str, place: &Place, wanted: &Type) -> Result<Formula> {
        let questions = &mut self.questions;
        let trial = TrialNames { stats: &self.grid.stats, own: &self.trial_names };
        let names = PointNames { columns: &questions.columns, trial, shares: Vec::new().into() };
        let formula = formula(text, place, &names, Some(wanted), Unit::Plain)?;
        if !wanted.accepts(&formula.ty) {
            let expected =
                |what: &str| formula.place.error(format!("expected {what}, found `{}`", formula.ty));
            return Err(match wanted {
                Type::Bool => expected("a condition").help("compare it with something, as in `hit >= 50%`"),
                _ => expected("a number"),
            });
        }
        for share in names.shares.into_inner() {
            let quantity = Quantity::Share(questions.shares.next_key());
            let mut about = quantity.describe();
            if share.ty != Type::Bool {
                about = Description { kind: Sort::Mean, unit: DisplayUnit::Number, ..about };
            }
            questions.columns.add_unnamed(share_in_words(&share), quantity, about);
            questions.formulas.push(share.clone());
            questions.shares.push(share);
        }
        questions.formulas.push(formula.clone());
        let columns = questions.columns.read_by(&formula);
        questions.spreads_read.extend(columns.into_iter().filter_map(Column::spread_of));
        self.warnings.extend(formula.warnings.iter().cloned());
        self.warnings.extend(self.shares().missing_percent_signs(&formula.expr));
        Ok(formula)
    }

    fn shares(&self) -> Shares<'_> {
        Shares {
            rules: self.rules,
            columns: &self.questions.columns,
            summed_by_metrics: &self.summed_by_metrics,
        }
    }

    fn add_column(
        &mut self,
        name: &str,
        quantity: Quantity,
        about: Description,
        place: &Place,
    ) -> Result<()> {
        self.questions.columns.add_described(name, quantity, about, place, &self.grid.stats)
    }

    fn metric(&mut self, Entry { key, key_place, item }: &Entry) -> Result<()> {
        if !is_name(key) || RESERVED.contains(&key.as_str()) {
            return Err(key_place.error("a metric's name is letters, digits and `_`, and no keyword"));
        }
        let formula = self.formula(&item.literal()?.text(), &item.place, &Type::Float)?;
        let quantity = Quantity::Metric(self.questions.metrics.next_key());
        let about = Description {
            unit: if self.shares().is_share(&formula.expr) {
                DisplayUnit::Percent
            } else {
                DisplayUnit::Number
            },
            caveat: self.questions.columns.read_by(&formula).iter().find_map(|column| column.about.caveat),
            ..quantity.describe()
        };
        self.add_column(key, quantity, about, key_place)?;
        self.summed_by_metrics.push(self.shares().summed(&formula.expr));
        self.questions.metrics.push(formula);
        Ok(())
    }

    fn expectation(&mut self, item: &Item) -> Result<Expectation> {
        item.allow(&["that", "where"])?;
        let mut condition = |item: &Item| self.formula(item.text()?, &item.place, &Type::Bool);
        let that = condition(item.require("that")?)?;
        Ok(Expectation { that, only_where: item.get("where").map(condition).transpose()? })
    }

    /// The column of numbers that `item` names.
    fn column(&mut self, item: &Item) -> Result<Column> {
        let is_number = |column: &&Column| column.may_be_listed() && column.about.ty.is_number();
        let columns: Vec<&Column> = self.questions.columns.iter().filter(is_number).collect();
        let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        let found = item.one_of("column", &names);
        let column = columns
            [found.map_err(|error| error.note("a formula needs a name under `[metrics]` first"))?]
        .clone();
        self.questions.spreads_read.extend(column.spread_of());
        Ok(column)
    }

    fn axis(&self, item: &Item) -> Result<AxisId> {
        let names: Vec<&String> = self.grid.axes.iter().map(|axis| &axis.name).collect();
        item.one_of("axis", &names).map(AxisId::from)
    }
}

pub(crate) fn share_in_words(share: &Formula) -> String {
    format!("{}({})", if share.ty == Type::Bool { "share" } else { "mean" }, share.text)
}

/// Says why a name is unknown, if it is one of the metrics that are `not_yet_read`.
fn explain_order(error: Error, not_yet_read: &[Entry]) -> Error {
    let names = |entry: &Entry| error.message().contains(&format!("`{}`", entry.key));
    if error.kind() == Kind::UnknownName && not_yet_read.iter().any(names) {
        error.note("a metric reads the metrics above it, not those below")
    } else {
        error
    }
}
