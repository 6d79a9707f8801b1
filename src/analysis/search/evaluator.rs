//! Gives sets their values. A set that its stats alone bar is not measured, and equal inputs are measured once.

use std::borrow::Cow;

use hitcurve_base::error::{ErrorKind, Result};
use hitcurve_base::index::List;
use hitcurve_data::value::{Value, mix};
use hitcurve_rules::{ColumnId, StatId};
use rustc_hash::FxHashMap;

use super::evaluation::{Admission, EvaluatedSet, SetEvaluation};
use crate::analysis::compare::barring::failed;
use crate::analysis::compare::score;
use crate::analysis::formula::StepConfidence;
use crate::analysis::formula::across::{Across, Measurements};
use crate::analysis::point::measure::{Meter, Spared, at_point};
use crate::analysis::run::parallel::each;
use crate::analysis::{Estimate, Method};
use crate::scenario::{AxisId, AxisKind, Column, Compare, Edition, EditionId, QuestionFormula, Scenario};

/// How many points are evaluated together, between two reports of progress.
const BLOCK: usize = 2048;
const BLOCK_OF_FIGHTS: usize = 256;
/// The cache of measured points is emptied at this size.
const MEMORY_BYTES: usize = 100_000_000;
const BYTES_A_KEY: usize = 70;

/// A digest of a point's inputs, too wide for two to share by chance.
type InputDigest = [u64; 2];
type StatValues = List<StatId, Value>;
/// What is kept of a point: one of [`SetEvaluator::seeds`], and its columns.
type CachedPoint = (Option<u64>, Vec<Estimate>);

/// Evaluates sets for one round, with a cache of the points that it has measured.
pub(super) struct SetEvaluator<'a> {
    meter: Meter<'a>,
    compare: &'a Compare,
    /// The offset from a set to each of its points that an aggregate reads, lowest first.
    offsets: Vec<usize>,
    /// The offsets to a set's other points, if spent points may break a bound there.
    bounded_offsets: Vec<usize>,
    /// The columns that are kept of a point, in order.
    columns: Vec<ColumnId>,
    /// The stats that tell one point's measurement from another's, in each edition.
    stats_measured: List<EditionId, Vec<StatId>>,
    /// For each part of `where`, whether it can be tested without measuring.
    reads_only_stats: Vec<bool>,
    /// The position in the cache of each point that has been measured.
    known: FxHashMap<InputDigest, usize>,
    /// For each cached point, the seed of its sample, unless all of its readings are exact.
    seeds: Vec<Option<u64>>,
    /// For each cached point, a value for each of the `columns`.
    readings: Vec<Estimate>,
}

/// A set whose stats are known, and that those do not bar.
struct Entrant {
    values: Vec<StatValues>,
    keys: Vec<InputDigest>,
}

/// One set's points, as formulas read them.
struct SetPoints<'a> {
    evaluator: &'a SetEvaluator<'a>,
    set: usize,
    entrant: &'a Entrant,
}

impl SetPoints<'_> {
    fn position(&self, point: usize) -> usize {
        self.evaluator.offsets.binary_search(&(point - self.set)).expect("aggregates stay within a set")
    }

    fn number(&self, point: usize) -> usize {
        self.evaluator.known[&self.entrant.keys[self.position(point)]]
    }
}

impl Measurements for SetPoints<'_> {
    fn stats(&self, point: usize) -> Result<Cow<'_, StatValues>> {
        Ok(Cow::Borrowed(&self.entrant.values[self.position(point)]))
    }

    fn read(&self, point: usize, column: &Column) -> Option<Estimate> {
        let within = self.evaluator.columns.binary_search(&column.id).ok()?;
        Some(self.evaluator.readings[self.number(point) * self.evaluator.columns.len() + within])
    }

    fn seed(&self, point: usize) -> Option<u64> {
        self.evaluator.seeds[self.number(point)]
    }
}

impl<'a> SetEvaluator<'a> {
    pub fn new(meter: Meter<'a>) -> Self {
        let scenario = meter.scenario;
        let compare = scenario.compare().expect("a search has one");
        let dependencies = scenario.dependencies(compare.columns_read());
        let spanned: Vec<AxisId> = dependencies.spanned.into_iter().collect();
        let reads_only_stats =
            |condition: &QuestionFormula| scenario.dependencies(condition.columns()).measured.is_empty();
        let offsets = scenario.grid().combinations(&spanned);
        let mut others = scenario.grid().varying();
        others.retain(|axis| spends(scenario) && !compare.across.contains(axis));
        let mut bounded_offsets = scenario.grid().combinations(&others);
        bounded_offsets.retain(|offset| offsets.binary_search(offset).is_err());
        let columns = Vec::from_iter(dependencies.measured);
        Self {
            meter: Meter { spared: Spared::reading(scenario, &columns), ..meter },
            compare,
            offsets,
            bounded_offsets,
            columns,
            stats_measured: scenario.editions().map(Edition::stats_measured).collect(),
            reads_only_stats: compare.conditions.iter().map(reads_only_stats).collect(),
            known: FxHashMap::default(),
            seeds: Vec::new(),
            readings: Vec::new(),
        }
    }

    pub fn sets_in_block(&self) -> usize {
        let points = if self.scenario().plays_fights() { BLOCK_OF_FIGHTS } else { BLOCK };
        points.div_ceil(self.offsets.len())
    }

    /// Evaluates `sets`, in order, measuring those of their points that are not in the cache.
    pub fn evaluate(&mut self, sets: &[usize]) -> Result<Vec<EvaluatedSet>> {
        let entrants = each(sets.len(), |position| self.enter(sets[position]))?;
        self.measure_new(sets, &entrants)?;
        let assessments = each(sets.len(), |position| match &entrants[position] {
            Ok(entrant) => self.assess(sets[position], entrant).map(Some),
            Err(_) => Ok(None),
        })?;
        let evaluated = |((&set, entrant), assessed): (
            (&usize, Result<Entrant, SetEvaluation>),
            Option<EvaluatedSet>,
        )| {
            entrant.err().map(|evaluation| EvaluatedSet { set, evaluation, is_inexact: false }).or(assessed)
        };
        Ok(sets.iter().zip(entrants).zip(assessments).filter_map(evaluated).collect())
    }

    /// The stats at each point of `set` that is read; `None` if a share of points takes a stat past its bounds.
    pub fn values_of(&self, set: usize) -> Result<Option<Vec<StatValues>>> {
        let scenario = self.scenario();
        let mut all = Vec::with_capacity(self.offsets.len());
        for point in self.offsets.iter().chain(&self.bounded_offsets).map(|offset| set + offset) {
            match scenario.values_at(point, None) {
                Ok(values) => all.extend((all.len() < self.offsets.len()).then_some(values)),
                Err(error) if error.kind() == ErrorKind::Bounds && spends(scenario) => return Ok(None),
                Err(error) => return Err(at_point(scenario, point, None, error)),
            }
        }
        Ok(Some(all))
    }

    fn scenario(&self) -> &'a Scenario {
        self.meter.scenario
    }

    /// Works out a set's stats. The inner `Err` is the evaluation of a set that those alone rule out.
    fn enter(&self, set: usize) -> Result<Result<Entrant, SetEvaluation>> {
        let Some(values) = self.values_of(set)? else { return Ok(Err(SetEvaluation::OutOfBounds)) };
        let keys = self.offsets.iter().zip(&values).map(|(offset, values)| self.key(set + offset, values));
        let entrant = Entrant { keys: keys.collect(), values };
        let points = SetPoints { evaluator: self, set, entrant: &entrant };
        let barred = self.barred(&Across::new(self.scenario(), &points), set, true, &mut |_| {})?;
        Ok(barred.map_or(Ok(entrant), Err))
    }

    fn key(&self, point: usize, values: &StatValues) -> InputDigest {
        let edition = self.scenario().edition_id_at(point);
        let bits = self.stats_measured[edition].iter().map(|&stat| values[stat].bits());
        bits.chain([usize::from(edition) as u64]).fold([1, 2], |key, bits| key.map(|half| mix(half, bits)))
    }

    /// Tests either the parts of `where` that read only stats, or the others. `seen` is given each one's truth.
    fn barred(
        &self,
        across: &Across<'_>,
        set: usize,
        by_stats: bool,
        seen: &mut dyn FnMut(Estimate),
    ) -> Result<Option<SetEvaluation>> {
        let conditions = &self.compare.conditions;
        let chosen = conditions
            .iter()
            .enumerate()
            .filter(|&(position, _)| self.reads_only_stats[position] == by_stats);
        let evaluate = |condition: &QuestionFormula| across.evaluate(condition, StepConfidence::Usual, set);
        let failed = failed(chosen, |condition| {
            let truth = evaluate(condition)?;
            seen(truth);
            Ok(truth.high == 1.0)
        })?;
        let shortfall = failed.iter().map(|&position| across.shortfall(&conditions[position], set)).sum();
        Ok((!failed.is_empty()).then_some(SetEvaluation::Barred { failed, shortfall }))
    }

    fn measure_new(&mut self, sets: &[usize], entrants: &[Result<Entrant, SetEvaluation>]) -> Result<()> {
        if self.columns.is_empty() {
            return Ok(());
        }
        if self.known.len() * BYTES_A_KEY + size_of_val(&self.readings[..]) > MEMORY_BYTES {
            self.known.clear();
            self.seeds.clear();
            self.readings.clear();
        }
        let mut new: Vec<(usize, &StatValues)> = Vec::new();
        for (set, entrant) in sets.iter().zip(entrants) {
            let Ok(Entrant { values, keys }) = entrant else { continue };
            for ((offset, values), &key) in self.offsets.iter().zip(values).zip(keys) {
                self.known.entry(key).or_insert_with(|| {
                    new.push((set + offset, values));
                    self.seeds.len() + new.len() - 1
                });
            }
        }
        let measured = each(new.len(), |position| {
            let (point, values) = new[position];
            self.measure(point, values).map_err(|error| at_point(self.scenario(), point, None, error))
        })?;
        for (seed, readings) in measured {
            self.seeds.push(seed);
            self.readings.extend(readings);
        }
        Ok(())
    }

    /// Measures one point. An attack is sampled only where the solver has no answer; a fight runs by the given method,
    /// since how long the solver may work on it depends on the sample.
    fn measure(&self, point: usize, values: &StatValues) -> Result<CachedPoint> {
        let scenario = self.scenario();
        let by = |method: Method| -> Result<CachedPoint> {
            let measured = Meter { method, ..self.meter }.measure_trials(point, None, values.clone())?;
            let columns = self.columns.iter().map(|&column| &scenario.columns()[column]);
            let is_exact = columns.clone().all(|column| measured.point.is_exact(scenario.schema(), column));
            let readings = columns.map(|column| measured.point.read(scenario.schema(), column));
            Ok(((!is_exact).then_some(measured.point.seed), readings.collect()))
        };
        if self.meter.method == Method::Both && !scenario.plays_fights() {
            let exact = by(Method::Exact)?;
            if !exact.1.iter().any(|reading| reading.is_missing()) {
                return Ok(exact);
            }
        }
        by(self.meter.method)
    }

    /// Evaluates a set whose points have been measured.
    fn assess(&self, set: usize, entrant: &Entrant) -> Result<EvaluatedSet> {
        let points = SetPoints { evaluator: self, set, entrant };
        let across = Across::new(self.scenario(), &points);
        let mut numbers = entrant.keys.iter().filter_map(|key| self.known.get(key));
        let is_inexact = numbers.any(|&number| self.seeds[number].is_some());

        let mut admission = Admission::Sure;
        let evaluation = match self
            .barred(&across, set, false, &mut |truth| admission = admission.max(Admission::of(truth)))?
        {
            Some(barred) => barred,
            None => match across.read(set, &self.compare.by)? {
                value if value.is_missing() => SetEvaluation::WithoutValue,
                value => SetEvaluation::Ranked {
                    value,
                    score: value.map(|value| score(self.compare, value)),
                    admission,
                },
            },
        };
        Ok(EvaluatedSet { set, evaluation, is_inexact })
    }
}

/// Whether any axis spends points on stats.
fn spends(scenario: &Scenario) -> bool {
    scenario.grid().axes.iter().any(|axis| axis.kind == AxisKind::Spend)
}
