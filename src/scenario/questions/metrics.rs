//! `[metrics]`, and the columns without a name that aggregates get.

use hitcurve_base::error::{Error, ErrorKind, Result};
use hitcurve_base::number::DisplayUnit;
use hitcurve_base::source::Place;
use hitcurve_data::value::Type;
use hitcurve_rules::fight::{FightOutcome, FightValue};
use hitcurve_rules::ops::{Binary, Unary};
use hitcurve_rules::tree::{Expr, TrialValue};
use hitcurve_rules::{AggregateCall, AggregateOp, Formula, RESERVED, is_name};

use super::QuestionReader;
use crate::scenario::grid::axis::{AxisId, AxisSet};
use crate::scenario::questions::columns::Column;
use crate::scenario::questions::metric::{Aggregate, Metric, PointFilter, Stage};
use crate::scenario::questions::quantity::{
    CsvPresence, DefaultChart, Description, Nature, Prominence, Quantity, Statistic,
};
use crate::scenario::source::document::Entry;

pub(super) fn read(reader: &mut QuestionReader<'_>, entries: &[Entry]) -> Result<()> {
    for (position, entry) in entries.iter().enumerate() {
        reader.metric(entry).map_err(|error| explain_order(error, &entries[position..]))?;
    }
    Ok(())
}

/// Says why a name is unknown, if it is one of the metrics that are `not_yet_read`.
fn explain_order(error: Error, not_yet_read: &[Entry]) -> Error {
    let names = |entry: &Entry| error.message().contains(&format!("`{}`", entry.key));
    if error.kind() == ErrorKind::UnknownName && not_yet_read.iter().any(names) {
        error.note("a metric reads the metrics above it, not those below")
    } else {
        error
    }
}

impl QuestionReader<'_> {
    fn metric(&mut self, Entry { key, key_place, item }: &Entry) -> Result<()> {
        if !is_name(key) || RESERVED.contains(&key.as_str()) {
            return Err(key_place.error("a metric's name is letters, digits and `_`, and no keyword"));
        }
        let formula = self.formula(&item.literal()?.text(), &item.place, &Type::Float)?;
        self.reject_start_in_metric(&formula)?;
        self.warnings.extend(self.rate_by_duration(&formula));
        let about = self.describe(&formula);
        self.summed_by_metrics.push(self.share_analysis().summed(&formula.expr));
        let metric = self.plain_metric(formula);
        let quantity = Quantity::Metric(self.questions.metrics.push_and_get_key(metric));
        self.add_column(key, quantity, about, key_place)
    }

    /// Warns of a total divided by `duration`, which ends as the last attack starts and so leaves out that attack's
    /// time.
    fn rate_by_duration(&self, formula: &Formula) -> Option<Error> {
        let fight = self.questions.fight.as_ref().filter(|fight| fight.can_end)?;
        let value_of = |expr: &Expr| match *expr {
            Expr::Trial(TrialValue::OfFight(value)) => Some(value),
            Expr::Column(column) => match self.questions.columns[column].quantity {
                Quantity::Output(output, Statistic::Mean) => fight.value_of(output),
                _ => None,
            },
            _ => None,
        };
        let is_rate = |part: &Expr| {
            matches!(part, Expr::Binary(Binary::Divide, pair, _)
            if matches!(value_of(&pair[0]), Some(FightValue::Total(_))) && value_of(&pair[1]) == Some(FightValue::Duration))
        };
        formula.expr.any(is_rate).then(|| {
            let warning = formula
                .place
                .find("duration")
                .error("`duration` leaves out the time that the last attack takes");
            warning.help("for a rate, divide by `elapsed`")
        })
    }

    /// A column for a formula that has no name, and that `results.csv` leaves out.
    pub(super) fn add_unnamed(&mut self, formula: Formula, prominence: Prominence) -> Column {
        let about = Description { prominence, ..self.describe(&formula) };
        let metric = self.plain_metric(formula);
        self.add_unlisted(metric.formula.text.clone(), metric, about)
    }

    /// Adds the column of an aggregate. `filter` is the `where` of the expectation that it stands in.
    pub(super) fn add_aggregate(&mut self, call: AggregateCall, filter: Option<&Formula>) -> Result<()> {
        let AggregateCall { fold, value, axes, text } = call;
        let over = self.axes_over(&axes)?;
        let mut about = Description { prominence: Prominence::Hidden, ..self.describe(&value) };
        if value.ty == Type::Bool {
            about.unit = DisplayUnit::Percent;
        }
        if fold == AggregateOp::Sum {
            about =
                Description { unit: DisplayUnit::Number, nature: Nature::Plain, is_change: false, ..about };
        }
        self.share_analysis().reject_missing_percent_signs(&value.expr, self.grid)?;
        self.note_formula(&value);

        let mut metric = self.plain_metric(value);
        metric.stage = metric.stage.max(Stage::AllPoints);
        let filter = filter.map(|condition| self.narrow(&mut metric, condition));
        metric.along.retain(|axis| !over.contains(axis));
        metric.aggregate = Some(Aggregate { fold, over, filter });
        self.add_unlisted(text, metric, about);
        Ok(())
    }

    fn axes_over(&self, names: &[(String, Place)]) -> Result<Vec<AxisId>> {
        let mut over = Vec::new();
        for (name, place) in names {
            let axis = self.grid.axis_named(name, place)?;
            if over.contains(&axis) {
                return Err(place.error(format!("`{name}` is named twice")));
            }
            over.push(axis);
        }
        Ok(over)
    }

    /// Makes `condition` the filter of an aggregate, whose value then also runs along the axes that it reads.
    fn narrow(&mut self, metric: &mut Metric, condition: &Formula) -> PointFilter {
        let spanned = self.questions.dependencies(metric.formula.columns()).spanned;
        let aggregated_axes: Vec<AxisId> = spanned.difference(&metric.along).copied().collect();
        metric.along.extend(self.along(condition).into_iter().filter(|axis| !aggregated_axes.contains(axis)));
        metric.stage = metric.stage.max(self.stage(condition));
        PointFilter { condition: self.ask(condition.clone()), aggregated_axes }
    }

    fn add_unlisted(&mut self, text: String, metric: Metric, about: Description) -> Column {
        let phrase = self.questions.columns.phrase(&text, &self.rules.place);
        let wording = phrase.map_or("score".into(), Into::into);
        let about = Description { wording, listing: CsvPresence::Never, chart: DefaultChart::None, ..about };
        self.summed_by_metrics.push(None);
        let quantity = Quantity::Metric(self.questions.metrics.push_and_get_key(metric));
        self.questions.columns.add_unnamed(text, quantity, about).clone()
    }

    fn plain_metric(&mut self, formula: Formula) -> Metric {
        Metric {
            stage: self.stage(&formula),
            along: self.along(&formula),
            formula: self.ask(formula),
            aggregate: None,
        }
    }

    fn describe(&self, formula: &Formula) -> Description {
        let columns = &self.questions.columns;
        Description {
            unit: if self.share_analysis().is_share(&formula.expr) {
                DisplayUnit::Percent
            } else {
                DisplayUnit::Number
            },
            nature: if let Expr::Column(only) = formula.expr {
                columns[only].about.nature
            } else {
                Nature::Plain
            },
            caveat: columns.read_by(formula).iter().find_map(|column| column.about.caveat),
            is_change: matches!(formula.expr, Expr::Column(only) if columns[only].about.is_change),
            is_cost: matches!(formula.expr, Expr::Column(only) if columns[only].about.is_cost),
            is_unwanted: self.is_unwanted(&formula.expr),
            ..Quantity::Metric(self.questions.metrics.next_key()).describe()
        }
    }

    /// Whether less of `expr` is most often better: it is an unwanted column, a sum with one, a multiple of one, or `1
    /// - win`.
    fn is_unwanted(&self, expr: &Expr) -> bool {
        let is_factor = |expr: &Expr| {
            expr.columns().is_empty()
                && !expr.any(|part| matches!(part, Expr::Unary(Unary::Negate, ..)))
                && !matches!(expr, Expr::Constant(value) if value.float() < 0.0)
        };
        match expr {
            Expr::Column(column) => self.questions.columns[*column].about.is_unwanted,
            Expr::Unary(Unary::ToFloat, value, _) => self.is_unwanted(value),
            Expr::Binary(Binary::Add, pair, _) => pair.iter().any(|term| self.is_unwanted(term)),
            Expr::Binary(Binary::Subtract, pair, _) => {
                let win = Quantity::FightOutcome(FightOutcome::Win);
                matches!(**pair, [Expr::Constant(_), Expr::Column(column)] if self.questions.columns[column].quantity == win)
            }
            Expr::Binary(op @ (Binary::Multiply | Binary::Divide), pair, _) => {
                (self.is_unwanted(&pair[0]) && is_factor(&pair[1]))
                    || (*op == Binary::Multiply && is_factor(&pair[0]) && self.is_unwanted(&pair[1]))
            }
            _ => false,
        }
    }

    /// How much of a run must be done before `formula` can be worked out.
    pub(super) fn stage(&self, formula: &Formula) -> Stage {
        let stage = |column: &Column| match column.quantity {
            Quantity::Metric(metric) => self.questions.metrics[metric].stage,
            Quantity::Rank | Quantity::Delta => Stage::Ranked,
            _ => Stage::OwnPoint,
        };
        self.questions.columns.read_by(formula).into_iter().map(stage).max().unwrap_or(Stage::OwnPoint)
    }

    /// The axes along which the formula's value may change.
    pub fn along(&self, formula: &Formula) -> AxisSet {
        let of_stats = self.axes_of_stats.get_or_init(|| self.grid.axes_of_stats());
        let mut along: AxisSet =
            formula.expr.stats().into_iter().flat_map(|stat| &of_stats[stat]).copied().collect();
        along.extend(self.grid.axis_with_builds().filter(|_| self.grid.stats.patched.is_read_by(formula)));
        for column in self.questions.columns.read_by(formula) {
            along.extend(self.questions.along(column, self.grid));
        }
        along
    }
}
