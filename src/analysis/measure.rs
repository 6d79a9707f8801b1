//! Measures one point: specialises the rules, samples, solves, and works out the rest from those.

use super::agreement::{Agreement, MOST_LOOKS};
use super::common::Common;
use super::distribution::{Keep, Output};
use super::formula::{Doubt, evaluate};
use super::point::{Ending, Point};
use super::progress::{Observer, Progress, tell};
use super::remarks::{Concern, Remarks};
use super::statistics::{Z, wilson};
use super::{Estimate, Method, kill};
use crate::error::{Error, Result};
use crate::index::{List, Slice, filled};
use crate::number::ALMOST_CERTAIN;
use crate::program::{Derived, Program};
use crate::rules::{Formula, OutcomeId, OutputId, StatId};
use crate::sampler::{Sampler, Tally};
use crate::scenario::{Effort, Kill, Nudge, Scenario};
use crate::solver::{Solution, Solver, Unsolved};
use crate::value::Value;

/// The first look at a sample that runs to a precision.
const FIRST_LOOK: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Meter<'a> {
    pub scenario: &'a Scenario,
    pub common: &'a Common<'a>,
    pub method: Method,
    pub solver: &'a Solver,
    pub keep: &'a Slice<OutputId, Keep>,
    pub progress: Observer<'a>,
}

pub(super) struct Measured {
    pub values: List<StatId, Value>,
    pub point: Point,
    pub remarks: Remarks,
}

/// A point's program, and what each method made of it.
pub(super) struct Answers<'r> {
    pub program: Program<'r>,
    pub solution: Solution,
    pub tally: Option<Tally>,
}

/// The most trials that a point can take.
pub(crate) fn most_trials(effort: Effort) -> u64 {
    match effort {
        Effort::Trials(trials) => trials,
        Effort::Precision(reach) => ((Z / reach / 2.0).powi(2).ceil() as u64).max(FIRST_LOOK),
    }
}

/// Adds where it happened to an error at `point`.
pub(super) fn at_point(scenario: &Scenario, point: usize, nudge: Option<Nudge>, error: Error) -> Error {
    let grid = scenario.grid();
    let mut parts = vec![grid.describe(point)];
    parts.extend(nudge.map(|Nudge { stat, value }| format!("{} = {value}", grid.stats[stat].name)));
    parts.retain(|part| !part.is_empty());
    if parts.is_empty() || error.is_cancelled() {
        error
    } else {
        error.note(format!("at {}", parts.join(", ")))
    }
}

impl Measured {
    /// A formula over the point's stats and what is known of it so far.
    pub fn evaluate(&self, scenario: &Scenario, formula: &Formula, doubt: Doubt) -> Result<Estimate> {
        let read = |column| self.point.read(scenario.rules(), &scenario.columns()[column]);
        evaluate(formula, doubt, &self.values, &read)
    }
}

impl Meter<'_> {
    pub fn measure(&self, index: usize, nudge: Option<Nudge>) -> Result<Measured> {
        let measured =
            self.scenario.values_at(index, nudge).and_then(|values| self.measure_values(index, values));
        tell(self.progress, Progress::Point)?;
        measured.map_err(|error| at_point(self.scenario, index, nudge, error))
    }

    fn measure_values(&self, index: usize, values: List<StatId, Value>) -> Result<Measured> {
        let answers = self.answers(&values)?;
        let mut measured =
            Measured { values, point: self.point(&answers), remarks: self.remarks(index, &answers) };
        if let Some(kill) = self.scenario.kill() {
            self.add_kill(kill, index, &answers, &mut measured)?;
        }
        for metric in self.scenario.metrics() {
            let value = measured.evaluate(self.scenario, metric, Doubt::Far)?;
            measured.point.metrics.push(value);
        }
        if let Some(gap) = answers.solution.gap {
            measured.remarks.note(Concern::Unsolved, index, Some(gap));
        }
        Ok(measured)
    }

    fn answers(&self, values: &Slice<StatId, Value>) -> Result<Answers<'_>> {
        let program = self.common.program(values)?;
        let solution =
            if self.method == Method::Sample { Solution::default() } else { self.solver.solve(&program)? };
        if solution.gap.is_some() {
            tell(self.progress, Progress::Unsolved)?;
        }
        let tally = if self.method == Method::Exact { None } else { Some(self.sample(&program, values)?) };
        Ok(Answers { program, solution, tally })
    }

    /// All of a point that needs no formula.
    fn point(&self, Answers { program, solution, tally }: &Answers<'_>) -> Point {
        let trials = tally.as_ref().map_or(0, |tally| tally.trials);
        let endings = program.endings.iter().enumerate().map(|(position, &id)| Ending {
            id,
            count: tally.as_ref().map_or(0, |tally| tally.endings[position]),
            exact: solution.endings.as_ref().map_or(f64::NAN, |exact| exact[position]),
        });
        // A program yields the outputs, and then the shares.
        let sample = |position: usize| tally.as_ref().map(|tally| (&tally.yields[position], trials));
        let outputs = self.keep.iter().enumerate().map(|(position, &keep)| {
            Output::new(sample(position), solution.yields.get(position), program.yields[position], keep)
        });
        let shares = (self.keep.len()..program.yields.len()).map(|position| {
            match (program.yields[position].single(), solution.yields.get(position), sample(position)) {
                (Some(certain), ..) => Estimate::exact(certain.float()),
                (_, Some(exact), _) if exact.values.as_ref().is_some_and(|values| values.len() == 1) => {
                    Estimate::exact(exact.mean.round())
                }
                (_, Some(exact), _) => Estimate::exact(exact.mean.min(ALMOST_CERTAIN)),
                (.., Some((histogram, trials))) => wilson(histogram.count_of_true(), trials),
                (None, None, None) => Estimate::MISSING,
            }
        });
        Point {
            derived: program.derived.iter().map(|derived| derived.value()).collect(),
            trials,
            endings: endings.collect(),
            outputs: outputs.collect(),
            shares: shares.collect(),
            kill: None,
            metrics: List::with_capacity(self.scenario.metrics().len()),
        }
    }

    fn remarks(&self, index: usize, Answers { program, solution, tally }: &Answers<'_>) -> Remarks {
        let mut remarks = Remarks::default();
        for (derived, &at_ends) in program.derived.iter_enumerated() {
            if at_ends == Derived::Rolled {
                remarks.note(Concern::RolledDerived(derived), index, None);
            }
        }
        for &caution in &program.cautions {
            remarks.note(Concern::Caution(caution), index, None);
        }
        if let (Some(tally), Method::Both) = (tally, self.method) {
            let looks = if matches!(self.scenario.effort(), Effort::Precision(_)) { MOST_LOOKS } else { 1.0 };
            remarks.agreement = Agreement::of(tally, solution, looks, index);
        }
        remarks
    }

    fn add_kill(
        &self,
        kill: &Kill,
        index: usize,
        answers: &Answers<'_>,
        measured: &mut Measured,
    ) -> Result<()> {
        const NO_HP: &str = "`hp` has no value";
        let hp = measured.evaluate(self.scenario, &kill.hp, Doubt::Usual)?.value;
        let attacks = if hp.is_finite() {
            kill::attacks(kill, hp, answers)
        } else if answers.program.derived.contains(&Derived::Rolled) {
            Err(NO_HP)
        } else {
            return Err(kill.hp.place.error(NO_HP));
        };
        match attacks {
            Ok(attacks) => measured.point.kill = Some(Box::new(attacks)),
            Err(why) => {
                let gap = Unsolved { why, place: kill.hp.place.clone() };
                measured.remarks.note(Concern::UnsolvedKill, index, Some(gap));
            }
        }
        Ok(())
    }

    fn sample(&self, program: &Program<'_>, values: &Slice<StatId, Value>) -> Result<Tally> {
        let most = most_trials(self.scenario.effort());
        let progress = |trials| tell(self.progress, Progress::Trials(trials));
        let mut sampler = Sampler::new(program, self.common.seed(values), most, &progress)?;
        let precision = match self.scenario.effort() {
            Effort::Trials(trials) => return sampler.sample(trials),
            Effort::Precision(precision) => precision,
        };
        let mut tally = sampler.sample(FIRST_LOOK)?;
        loop {
            let widest = self.widest_reach(program, &tally);
            if widest <= precision || tally.trials >= most {
                return Ok(tally);
            }
            // An early guess at the need is rough, so grow at most eightfold; and at least 3%, to bound the looks.
            let growth = (widest / precision).powi(2).clamp(1.03, 8.0);
            let wanted = ((tally.trials as f64 * growth) as u64).next_multiple_of(FIRST_LOOK).min(most);
            let more = sampler.sample(wanted - tally.trials)?;
            tally = tally.merge(more);
        }
    }

    /// Of either side of any outcome's interval. Near 0% and 100% nearly all of one lies on one side.
    fn widest_reach(&self, program: &Program<'_>, tally: &Tally) -> f64 {
        let mut counts: List<OutcomeId, u64> = filled(0, self.scenario.rules().outcomes.len());
        for (&ending, count) in program.endings.iter().zip(&tally.endings) {
            counts[self.scenario.rules().endings[ending].outcome] += count;
        }
        let shares = counts.iter().map(|&count| wilson(count, tally.trials));
        shares.map(|share| f64::max(share.high - share.value, share.value - share.low)).fold(0.0, f64::max)
    }
}
