//! The sweep that shows the most of some rules, for a new scenario to start with.

use std::cmp::Reverse;

use hitcurve_base::index::List;
use hitcurve_data::value::{Type, Value};
use hitcurve_program::specialise;
use hitcurve_rules::{Input, Rules, StatId};
use hitcurve_solver::solve;

/// The sweep has this many steps past its first.
const STEPS: i64 = 20;
const MOST_INPUTS_TRIED: usize = 100;

/// A sweep of one input, in [`STEPS`] equal steps.
#[derive(Clone, Copy)]
pub(crate) struct StarterSweep<'a> {
    pub input: &'a Input,
    pub from: i64,
    pub step: i64,
}

/// The sweep along which the results change the most; the first of equals.
pub(crate) fn starter_sweep(rules: &Rules) -> Option<StarterSweep<'_>> {
    let numbers = rules.inputs.iter_enumerated().filter(|(_, input)| input.ty.is_number());
    let rated = numbers.take(MOST_INPUTS_TRIED).filter_map(|(stat, input)| {
        let sweep = StarterSweep::of(input);
        Some((sweep.change(rules, stat)?, sweep))
    });
    rated.min_by_key(|&(change, _)| Reverse(change)).map(|(_, sweep)| sweep)
}

impl<'a> StarterSweep<'a> {
    fn of(input: &'a Input) -> Self {
        let from = input.bounds.map_or(0, |bounds| bounds.low.float().clamp(0.0, 1e12).ceil() as i64);
        let step = (input.default.float().abs().min(1e12) / 10.0).round().max(1.0) as i64;
        Self { input, from, step }
    }

    pub fn to(self) -> i64 {
        self.from + self.step * STEPS
    }

    /// How much the results change along the sweep; `None` if a step is out of bounds or has no exact answer.
    fn change(self, rules: &Rules, stat: StatId) -> Option<u64> {
        let mut values: List<StatId, Value> = rules.inputs.iter().map(|input| input.default).collect();
        let mut curve = Vec::new();
        for number in (0..=STEPS).map(|count| self.from + self.step * count) {
            values[stat] =
                if self.input.ty == Type::Int { Value::Int(number) } else { Value::Float(number as f64) };
            if self.input.bounds.is_some_and(|bounds| !bounds.contains(values[stat])) {
                return None;
            }
            curve.push(results_at(rules, &values)?);
        }
        // Roots make a steady climb count for more than one jump.
        let pairs = curve.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
        let change: f64 = pairs.map(|(before, after)| (before - after).abs().sqrt()).sum();
        Some((change * 1000.0) as u64)
    }
}

/// Each outcome's chance, then each output's mean on a scale that counts for less.
fn results_at(rules: &Rules, values: &List<StatId, Value>) -> Option<Vec<f64>> {
    let program = specialise(rules, &[], values, None).ok()?;
    let solution = solve(&program).ok()?;
    let mut results = vec![0.0; rules.outcomes.len()];
    for (&ending, chance) in program.endings.iter().zip(solution.endings?) {
        rules.endings[ending].outcome.into_iter().for_each(|outcome| results[usize::from(outcome)] += chance);
    }
    results.extend(solution.yields.iter().map(|output| libm::log1p(output.mean.abs()) / 100.0));
    Some(results)
}
