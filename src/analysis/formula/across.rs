//! Formulas that read other points than their own: aggregates, and the metrics that rest on them.

use std::borrow::Cow;
use std::cell::RefCell;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::{List, Slice};
use hitcurve_data::value::Value;
use hitcurve_rules::tree::Expr;
use hitcurve_rules::{Formula, StatId};
use rustc_hash::FxHashMap;

use super::shortfall::shortfall;
use super::{StepConfidence, evaluate};
use crate::analysis::point::measure::at_point;
use crate::analysis::statistics::fold;
use crate::analysis::{Estimate, Point};
use crate::scenario::{
    Aggregate, AxisId, Column, Dependencies, MetricId, Part, PointFilter, Quantity, QuestionFormula,
    Scenario, Stage,
};

/// The points that have been measured: a whole run, or those that one value needs.
pub(crate) trait Measurements {
    fn stats(&self, point: usize) -> Result<Cow<'_, List<StatId, Value>>>;

    /// The best value of `column` at `point`; `None` for a metric that is yet to be worked out.
    fn read(&self, point: usize, column: &Column) -> Option<Estimate>;

    /// The seed of the point's sample; `None` if it has no sample.
    fn seed(&self, point: usize) -> Option<u64>;
}

/// Evaluates formulas over [`Measurements`]. A metric is worked out when it is first read, and memoised for all the
/// points that share its value.
pub(crate) struct Across<'a> {
    scenario: &'a Scenario,
    measurements: &'a dyn Measurements,
    known: RefCell<FxHashMap<(MetricId, usize), Estimate>>,
}

impl<'a> Across<'a> {
    pub fn new(scenario: &'a Scenario, measurements: &'a dyn Measurements) -> Self {
        Self { scenario, measurements, known: RefCell::default() }
    }

    pub fn evaluate(
        &self,
        formula: &QuestionFormula,
        confidence: StepConfidence,
        point: usize,
    ) -> Result<Estimate> {
        self.evaluate_own(self.scenario.at(point).formula(formula), confidence, point)
    }

    /// How far `condition` is from holding at `point`.
    pub fn shortfall(&self, condition: &QuestionFormula, point: usize) -> f64 {
        let condition = self.scenario.at(point).formula(condition);
        shortfall(condition, &|part| self.evaluate_own(part, StepConfidence::Usual, point))
    }

    /// As [`evaluate`](Self::evaluate), for a `formula` that already belongs to the edition at `point`.
    fn evaluate_own(&self, formula: &Formula, confidence: StepConfidence, point: usize) -> Result<Estimate> {
        let reads_stats = formula.expr.any(|part| matches!(part, Expr::Stat(_) | Expr::Start(_)));
        let stats = if reads_stats { Some(self.measurements.stats(point)?) } else { None };
        let stats = stats.as_deref().map_or(Slice::from_ref(&[]), |stats| stats);
        let failure: RefCell<Option<Error>> = RefCell::default();
        let read = |column| {
            self.read(point, &self.scenario.columns()[column]).unwrap_or_else(|error| {
                failure.borrow_mut().get_or_insert(error);
                Estimate::MISSING
            })
        };
        let value = evaluate(formula, confidence, stats, &read);
        match failure.into_inner() {
            Some(error) => Err(error),
            None => value.map_err(|error| at_point(self.scenario, point, None, error)),
        }
    }

    /// The best value of `column` at `point`, working a metric out if need be.
    pub fn read(&self, point: usize, column: &Column) -> Result<Estimate> {
        match (self.measurements.read(point, column), column.quantity) {
            (Some(value), _) => Ok(value),
            (None, Quantity::Metric(id)) => Ok(self.metric(id, point)?.part(column.part)),
            (None, _) => unreachable!("only a metric is worked out"),
        }
    }

    fn metric(&self, id: MetricId, point: usize) -> Result<Estimate> {
        let metric = &self.scenario.metrics()[id];
        let key = (id, self.scenario.grid().projected(point, &metric.along));
        if let Some(&known) = self.known.borrow().get(&key) {
            return Ok(known);
        }
        let value = match &metric.aggregate {
            Some(aggregate) => self.aggregate(aggregate, &metric.formula, point)?,
            None => self.evaluate(&metric.formula, StepConfidence::Far, point)?,
        };
        self.known.borrow_mut().insert(key, value);
        Ok(value)
    }

    fn aggregate(&self, aggregate: &Aggregate, value: &QuestionFormula, point: usize) -> Result<Estimate> {
        let mut terms = Vec::new();
        for other in self.scenario.grid().through(point, &aggregate.over) {
            if aggregate.filter.as_ref().map_or(Ok(true), |filter| self.passes(filter, other))? {
                terms.push((other, self.evaluate(value, StepConfidence::Far, other)?));
            }
        }
        let values: Vec<Estimate> = terms.iter().map(|&(_, value)| value).collect();
        terms.retain(|(_, value)| value.is_sampled());
        Ok(fold::of(aggregate.fold, &values, || self.erring_together(value, &terms)))
    }

    /// The `terms` of a sum of `value`, in groups whose errors are independent of one another's.
    fn erring_together(&self, value: &QuestionFormula, terms: &[(usize, Estimate)]) -> Vec<Vec<Estimate>> {
        let all_together = || vec![terms.iter().map(|&(_, value)| value).collect()];
        let Some(spanned) = self.axes_sampled_along(value) else { return all_together() };
        let mut groups: Vec<Vec<Estimate>> = Vec::new();
        let mut group_of_seed: FxHashMap<Option<u64>, usize> = FxHashMap::default();
        for &(point, value) in terms {
            let mut group = groups.len();
            for source in self.scenario.grid().through(point, &spanned) {
                let seed = self.measurements.seed(source);
                // The solver's bounds are no noise, and do not even out.
                if seed.is_none() && spanned.is_empty() {
                    return all_together();
                } else if seed.is_some() {
                    group = group.min(*group_of_seed.entry(seed).or_insert(groups.len()));
                }
            }
            match groups.get_mut(group) {
                None => groups.push(vec![value]),
                Some(_) if !spanned.is_empty() => return all_together(),
                Some(group) => group.push(value),
            }
        }
        groups
    }

    /// The axes along which `value` reads other points. `None` if it reads a kill, whose interval may be a sure bound.
    fn axes_sampled_along(&self, value: &QuestionFormula) -> Option<Vec<AxisId>> {
        let scenario = self.scenario;
        let quantities = |dependencies: &Dependencies| -> Vec<Quantity> {
            dependencies.measured.iter().map(|&column| scenario.columns()[column].quantity).collect()
        };
        let mut dependencies = scenario.dependencies(value.columns());
        let reads_standing =
            quantities(&dependencies).iter().any(|one| matches!(one, Quantity::Rank | Quantity::Delta));
        if let Some(compare) = scenario.compare().filter(|_| reads_standing) {
            dependencies = scenario.dependencies(value.columns().chain([compare.by.id]));
            dependencies.spanned.extend(&compare.across);
        }
        let reads_kill = quantities(&dependencies).iter().any(|one| matches!(one, Quantity::Kill(_)));
        (!reads_kill).then(|| dependencies.spanned.into_iter().collect())
    }

    fn passes(&self, filter: &PointFilter, point: usize) -> Result<bool> {
        for other in self.scenario.grid().through(point, &filter.aggregated_axes) {
            if !self.evaluate(&filter.condition, StepConfidence::Usual, other)?.is_surely_false() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Estimate {
    /// What the column for `part` holds: the whole estimate, or one end as a plain number.
    pub(crate) fn part(self, part: Part) -> Self {
        match part {
            Part::Plain | Part::Exact => self,
            Part::Low => Self::exact(self.low),
            Part::High => Self::exact(self.high),
        }
    }
}

/// All the points of a run, whose metrics before `next` are known.
struct MeasuredGrid<'a> {
    points: &'a [Point],
    next: MetricId,
    stats: StatsAt<'a>,
    read: ReadPointColumn<'a>,
}

/// Gives every stat's value at a point.
pub(crate) type StatsAt<'a> = &'a dyn Fn(usize) -> Result<List<StatId, Value>>;
/// Gives the best value of a column at one of the points.
pub(crate) type ReadPointColumn<'a> = &'a dyn Fn(&[Point], usize, &Column) -> Estimate;

impl Measurements for MeasuredGrid<'_> {
    fn stats(&self, point: usize) -> Result<Cow<'_, List<StatId, Value>>> {
        (self.stats)(point).map(Cow::Owned)
    }

    fn read(&self, point: usize, column: &Column) -> Option<Estimate> {
        (column.quantity != Quantity::Metric(self.next)).then(|| (self.read)(self.points, point, column))
    }

    fn seed(&self, point: usize) -> Option<u64> {
        self.points[point].sample_seed()
    }
}

/// Gives every point its metrics of this stage.
pub(crate) fn fill(
    scenario: &Scenario,
    stage: Stage,
    points: &mut [Point],
    stats: StatsAt<'_>,
    read: ReadPointColumn<'_>,
) -> Result<()> {
    for (next, _) in scenario.metrics().iter_enumerated().filter(|(_, metric)| metric.stage == stage) {
        let run = MeasuredGrid { points, next, stats, read };
        let across = Across::new(scenario, &run);
        let values = (0..points.len()).map(|point| across.metric(next, point)).collect::<Result<Vec<_>>>()?;
        for (point, value) in points.iter_mut().zip(values) {
            point.metrics[next] = value;
        }
    }
    Ok(())
}
