//! Measures one point: specialises the rules, samples, solves, and works out the rest from those.

use super::agreement::{Agreement, MOST_LOOKS};
use super::distribution::{Keep, Output};
use super::estimate::{Doubt, Estimate, evaluate};
use super::point::{Ending, Point};
use super::progress::{Observer, Progress, tell};
use super::remarks::{Concern, Remarks};
use super::statistics::{Z, wilson};
use super::{Method, kill};
use crate::error::{Error, Result};
use crate::index::{List, Slice, filled};
use crate::number::ALMOST_CERTAIN;
use crate::program::{Derived, Program, specialise};
use crate::rules::{EndingId, Formula, OutcomeId, OutputId, Rules, StatId};
use crate::sampler::{Sampler, Tally};
use crate::scenario::{Effort, Scenario};
use crate::solver::{Solution, Unsolved, solve};
use crate::value::{Value, mix};

/// The first look at a sample that runs to a precision.
const FIRST_LOOK: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Meter<'a> {
    pub scenario: &'a Scenario,
    /// From [`fixed_rules`].
    pub rules: &'a Rules,
    pub method: Method,
    /// One for each output.
    pub keep: &'a Slice<OutputId, Keep>,
    pub progress: Observer<'a>,
}

/// The most trials that a point can take.
pub(super) fn most_trials(effort: Effort) -> u64 {
    match effort {
        Effort::Trials(trials) => trials,
        Effort::Precision(half_width) => ((Z / half_width / 2.0).powi(2).ceil() as u64).max(FIRST_LOOK),
    }
}

/// The scenario's rules, with the inputs that no sweep, weight or search moves worked in.
pub(super) fn fixed_rules(scenario: &Scenario) -> Rules {
    let mut constants = scenario.grid.constants();
    let weighed =
        scenario.questions.compare.iter().flat_map(|compare| &compare.weights).map(|weight| weight.0);
    weighed.chain(scenario.search.as_ref().map(|search| search.stat)).for_each(|stat| constants[stat] = None);
    scenario.rules.with_fixed(&constants)
}

/// Adds where it happened to an error at `point`.
pub(super) fn at_point(
    scenario: &Scenario,
    point: usize,
    nudge: Option<(StatId, Value)>,
    error: Error,
) -> Error {
    let nudged = nudge.map(|(stat, value)| format!("{} = {value}", scenario.grid.stats.list[stat].name));
    let parts: Vec<String> =
        [scenario.grid.describe(point)].into_iter().chain(nudged).filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { error } else { error.note(format!("at {}", parts.join(", "))) }
}

/// A formula over a point's `values` and what is known of it so far.
pub(super) fn evaluate_at(
    scenario: &Scenario,
    formula: &Formula,
    doubt: Doubt,
    values: &Slice<StatId, Value>,
    point: &Point,
) -> Estimate {
    evaluate(formula, doubt, values, &|column| {
        point.read(&scenario.rules, &scenario.questions.columns.all[column])
    })
}

impl Meter<'_> {
    /// The point's values and what was measured there.
    pub fn measure(
        &self,
        index: usize,
        nudge: Option<(StatId, Value)>,
    ) -> Result<(List<StatId, Value>, Point, Remarks)> {
        let scenario = self.scenario;
        let measured = scenario.grid.values(&scenario.rules, index, nudge).and_then(|values| {
            let (point, remarks) = self.measure_values(index, &values)?;
            Ok((values, point, remarks))
        });
        tell(self.progress, Progress::Point)?;
        measured.map_err(|error| at_point(scenario, index, nudge, error))
    }

    fn measure_values(&self, index: usize, values: &Slice<StatId, Value>) -> Result<(Point, Remarks)> {
        let Scenario { rules, questions, effort, .. } = self.scenario;
        let program = specialise(self.rules, &questions.shares, values, None)?;
        let solution = if self.method == Method::Sample { Solution::default() } else { solve(&program)? };
        let tally = (self.method != Method::Exact).then(|| self.sample(&program, values)).transpose()?;

        let trials = tally.as_ref().map_or(0, |tally| tally.trials);
        let histogram = |index: usize| tally.as_ref().map(|tally| (&tally.yields[index], trials));
        let ending = |(position, &number): (usize, &EndingId)| Ending {
            number,
            count: tally.as_ref().map_or(0, |tally| tally.endings[position]),
            exact: solution.endings.as_ref().map_or(f64::NAN, |exact| exact[position]),
        };
        let output = |index| {
            Output::new(
                histogram(index),
                solution.yields.get(index),
                program.yields[index],
                self.keep[OutputId::from(index)],
            )
        };
        let share = |index: usize| match (
            program.yields[index].single(),
            solution.yields.get(index),
            histogram(index),
        ) {
            (Some(certain), ..) => Estimate::exact(certain.float()),
            (_, Some(exact), _) if exact.values.as_ref().is_some_and(|values| values.len() == 1) => {
                Estimate::exact(exact.mean.round())
            }
            (_, Some(exact), _) => Estimate::exact(exact.mean.min(ALMOST_CERTAIN)),
            (.., Some((histogram, trials))) => wilson(histogram.count_of_true(), trials),
            _ => Estimate::MISSING,
        };
        let mut point = Point {
            derived: program.derived.iter().map(|derived| derived.value()).collect(),
            trials,
            endings: program.endings.iter().enumerate().map(ending).collect(),
            outputs: (0..rules.outputs.len()).map(output).collect(),
            shares: (rules.outputs.len()..program.yields.len()).map(share).collect(),
            kill: None,
            metrics: Vec::new(),
        };

        let mut remarks = Remarks::default();
        for (derived, _) in program.derived.iter_enumerated().filter(|(_, own)| **own == Derived::Rolled) {
            remarks.note(Concern::RolledDerived(derived), index, None);
        }
        for &caution in &program.cautions {
            remarks.note(Concern::Caution(caution), index, None);
        }
        if let Some(kill) = &questions.kill {
            let hp = evaluate_at(self.scenario, &kill.hp, Doubt::Usual, values, &point).value;
            let figures = if hp.is_finite() {
                kill::attacks(kill, hp, &program, &solution, tally.as_ref())
            } else if program.derived.contains(&Derived::Rolled) {
                Err("`hp` has no value")
            } else {
                return Err(kill.hp.place.error("`hp` has no value"));
            };
            match figures {
                Ok(figures) => point.kill = Some(Box::new(figures)),
                Err(why) => {
                    let gap = Unsolved { why, place: kill.hp.place.clone() };
                    remarks.note(Concern::UnsolvedKill, index, Some(gap));
                }
            }
        }
        for metric in &questions.metrics {
            point.metrics.push(evaluate_at(self.scenario, metric, Doubt::Far, values, &point));
        }
        if let Some(tally) = tally.as_ref().filter(|_| self.method == Method::Both) {
            let looks = if matches!(effort, Effort::Precision(_)) { MOST_LOOKS } else { 1.0 };
            remarks.agreement = Agreement::of(tally, &solution, looks, index);
        }
        if solution.gap.is_some() {
            remarks.note(Concern::Unsolved, index, solution.gap);
        }
        Ok((point, remarks))
    }

    /// Depends on the inputs that differ from their defaults, and not on the point's place in a sweep.
    fn seed(&self, values: &Slice<StatId, Value>) -> u64 {
        let inputs = self.scenario.grid.stats.list.iter().zip(values).take(self.scenario.rules.inputs.len());
        let changed = inputs.filter(|(stat, value)| stat.default != **value);
        mix(
            self.scenario.seed,
            changed.fold(0u64, |sum, (stat, value)| sum.wrapping_add(mix(stat.name_hash, value.bits()))),
        )
    }

    fn sample(&self, program: &Program<'_>, values: &Slice<StatId, Value>) -> Result<Tally> {
        let progress = |trials| tell(self.progress, Progress::Trials(trials));
        let mut sampler = Sampler::new(program, self.seed(values), &progress)?;
        let half_width = match self.scenario.effort {
            Effort::Trials(trials) => return sampler.sample(trials),
            Effort::Precision(half_width) => half_width,
        };
        let (rules, most) = (&self.scenario.rules, most_trials(self.scenario.effort));
        let mut tally = sampler.sample(FIRST_LOOK)?;
        loop {
            let mut counts: List<OutcomeId, u64> = filled(0, rules.outcomes.len());
            program
                .endings
                .iter()
                .zip(&tally.endings)
                .for_each(|(&ending, count)| counts[rules.endings[ending].outcome] += count);
            let intervals = counts.iter().map(|&count| wilson(count, tally.trials));
            // Near 0% and 100% nearly all of an interval lies on one side.
            let reaches = intervals.map(|share| f64::max(share.high - share.value, share.value - share.low));
            let widest = reaches.fold(0.0, f64::max);
            if widest <= half_width || tally.trials >= most {
                return Ok(tally);
            }
            // An early guess at the need is rough, so grow at most eightfold; and at least 3%, to bound the looks.
            let growth = (widest / half_width).powi(2).clamp(1.03, 8.0);
            let wanted = ((tally.trials as f64 * growth) as u64).next_multiple_of(FIRST_LOOK).min(most);
            let more = sampler.sample(wanted - tally.trials)?;
            tally = tally.merge(more);
        }
    }
}
