//! Successive halving, by a factor of four: every set is sampled roughly, and the survivors more and more finely, each
//! time with other random bits.

use hitcurve_base::error::Result;
use hitcurve_base::index::List;
use hitcurve_rules::OutputId;
use hitcurve_solver::Solver;

use super::PassedOver;
use super::evaluation::{Admission, EvaluatedSet, SetEvaluation, keep_best};
use super::evaluator::SetEvaluator;
use crate::analysis::point::distribution::Keep;
use crate::analysis::point::measure::{Meter, Spared, prepare};
use crate::analysis::statistics::joint_factor;
use crate::analysis::{Estimate, Method, Observer, most_trials};
use crate::scenario::{Compare, Scenario};

/// The first round has one in so many of the scenario's trials.
pub(in crate::analysis) const FIRST_PART: u64 = 32;
/// Each later round has so many times the trials, for at most one in so many of the sets.
const GROWTH: u64 = 4;
const LATER_ROUNDS: u32 = 2;
const FEWEST_TRIALS: u64 = 256;

/// Runs the rounds of a search, each with a sample of its own.
pub(super) struct Rounds<'a> {
    original: &'a Scenario,
    /// The scenario with only the questions that `by` and `where` read.
    lean: Scenario,
    method: Method,
    solver: Solver,
    progress: Observer<'a>,
    /// How many rounds have been run.
    rounds_run: u64,
}

impl<'a> Rounds<'a> {
    pub fn new(
        original: &'a Scenario,
        compare: &Compare,
        method: Method,
        progress: Observer<'a>,
    ) -> Result<Self> {
        Ok(Self {
            original,
            lean: original.lean(compare)?,
            method,
            solver: Solver::default(),
            progress,
            rounds_run: 0,
        })
    }

    /// Runs `work` as the first round, of so many `sets`.
    pub fn first<T>(
        &mut self,
        sets: usize,
        work: impl FnOnce(&mut SetEvaluator<'_>) -> Result<T>,
    ) -> Result<T> {
        self.run_round(FIRST_PART, sets, work)
    }

    /// Runs `work` as a round of so many `sets`, with the scenario's trials divided by `part`.
    fn run_round<T>(
        &mut self,
        part: u64,
        sets: usize,
        work: impl FnOnce(&mut SetEvaluator<'_>) -> Result<T>,
    ) -> Result<T> {
        let all = most_trials(self.original.effort());
        // With no sample, the trials only say how long the solver may work on a fight.
        let trials =
            if self.method == Method::Exact { all } else { (all / part).max(FEWEST_TRIALS).min(all) };
        self.lean.sample_afresh(self.original, trials, self.rounds_run);
        self.rounds_run += 1;

        let scenario = &self.lean;
        let keep = |output: OutputId| Keep { most_rows: 1, detail: scenario.reads_spread_of(output) };
        let keep: List<OutputId, Keep> = scenario.outputs().keys().map(keep).collect();
        let prepared = &prepare(scenario, sets.saturating_mul(scenario.points_of_set()));
        let Self { method, ref solver, progress, .. } = *self;
        let spared = Spared::default();
        work(&mut SetEvaluator::new(Meter {
            scenario,
            prepared,
            method,
            solver,
            keep: &keep,
            spared,
            progress,
        }))
    }

    fn evaluate(&mut self, part: u64, sets: &[usize]) -> Result<Vec<EvaluatedSet>> {
        self.run_round(part, sets.len(), |evaluator| {
            let mut all = Vec::new();
            for block in sets.chunks(evaluator.sets_in_block()) {
                all.extend(evaluator.evaluate(block)?);
            }
            Ok(all)
        })
    }

    /// The best `top` of the `survivors` of a first round of so many sets, the best first. Beside them is the
    /// best that would have been among them, were it sure to pass `where`; the `baseline` is run in any case.
    pub fn narrow_down(
        &mut self,
        mut survivors: Vec<EvaluatedSet>,
        top: usize,
        looked_at: usize,
        baseline: Option<usize>,
    ) -> Result<(Vec<usize>, Option<PassedOver>)> {
        let rounds = if self.method == Method::Exact { 0 } else { LATER_ROUNDS };
        for round in 1..=rounds {
            let growth = GROWTH.pow(round);
            keep_hopeful(&mut survivors, top, (looked_at / growth as usize).max(3 * top));
            let sampled: Vec<usize> =
                survivors.iter().filter(|one| one.is_inexact).map(|one| one.set).collect();
            let finer = self.evaluate(FIRST_PART / growth, &sampled)?;
            survivors.retain(|one| !one.is_inexact);
            survivors.extend(finer);
        }
        // A set that surely passes comes before any that may yet be barred. If none passes, the run will say why.
        survivors.sort_by(EvaluatedSet::best_first);
        survivors.sort_by_key(|one| (one.admission().is_none(), one.admission()));
        let passing = survivors.iter().filter(|one| passes(one)).count();
        let rest = survivors.split_off(passing.clamp(1, top));
        survivors.sort_by(EvaluatedSet::best_first);
        let bar = survivors.get(top - 1).map(EvaluatedSet::merit);
        let unsure =
            rest.iter().filter(|one| one.admission() > Some(Admission::Sure) && Some(one.set) != baseline);
        let passed_over = match unsure.min_by(|a, b| a.best_first(b)).filter(|one| Some(one.merit()) > bar) {
            Some(&EvaluatedSet { set, evaluation: SetEvaluation::Ranked { value, .. }, .. }) => {
                Some(PassedOver { set, value })
            }
            _ => None,
        };
        Ok((survivors.iter().map(|one| one.set).collect(), passed_over))
    }

    /// The best of the `sets` that pass `where`, as a middling sample sees it.
    pub fn best_of(&mut self, sets: &[usize]) -> Result<Option<usize>> {
        let evaluated = self.evaluate(FIRST_PART / GROWTH, sets)?;
        Ok(evaluated.into_iter().filter(passes).min_by(EvaluatedSet::best_first).map(|best| best.set))
    }

    /// The value of `set`, from all of the scenario's trials.
    pub fn value(&mut self, set: usize) -> Result<Estimate> {
        Ok(match self.evaluate(1, &[set])?[0].evaluation {
            SetEvaluation::Ranked { value, .. } => value,
            SetEvaluation::WithoutValue | SetEvaluation::Barred { .. } | SetEvaluation::OutOfBounds => {
                Estimate::MISSING
            }
        })
    }
}

fn passes(evaluated: &EvaluatedSet) -> bool {
    matches!(evaluated.admission(), Some(Admission::Sure | Admission::Likely))
}

/// Drops the sets that are surely not among the `top`, and any past the `most`.
fn keep_hopeful(survivors: &mut Vec<EvaluatedSet>, top: usize, most: usize) {
    let factor = joint_factor(survivors.len());
    let score = |evaluated: &EvaluatedSet| match evaluated.evaluation {
        SetEvaluation::Ranked { score, .. } => score.stretched(factor),
        _ => Estimate::exact(f64::NEG_INFINITY),
    };
    let mut lows: Vec<f64> = survivors
        .iter()
        .filter(|one| one.admission() == Some(Admission::Sure))
        .map(|one| score(one).low)
        .collect();
    lows.sort_by(|a, b| b.total_cmp(a));
    let bar = lows.get(top - 1).copied().unwrap_or(f64::NEG_INFINITY);
    survivors.retain(|one| score(one).high >= bar);
    keep_best(survivors, most);
}
