//! What the evaluator says of one point: exactly, where the rolls' ways can be listed, or else by a
//! sample of its own.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;

use super::evaluate::{End, trial};
use super::feature::Feature;
use super::luck::Odometer;
use super::tree::{Case, OUTCOMES, OUTPUTS, Value};
use crate::chance::Basis;

const MOST_WAYS: usize = 10_000;
const TRIALS: u32 = 10_000;
const TRIALS_FOR_FEATURES: u32 = 50;

pub struct Truth {
    pub basis: Basis,
    pub outcomes: [f64; OUTCOMES.len()],
    /// For each of `OUTPUTS`, each way's value and weight, from the least value up.
    pub outputs: [Vec<(Value, f64)>; OUTPUTS.len()],
    pub shares: Vec<f64>,
    /// The chance of a fault, if any trial met one.
    pub fault: Option<f64>,
}

impl Truth {
    pub fn of(case: &Case, inputs: &[Value]) -> Self {
        let mut truth = Self::listed(case, inputs).unwrap_or_else(|| Self::estimated(case, inputs));
        for values in &mut truth.outputs {
            values.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
        }
        truth
    }

    fn listed(case: &Case, inputs: &[Value]) -> Option<Self> {
        let mut truth = Self::empty(case, Basis::Exact);
        let mut odometer = Odometer::new();
        for _ in 0..MOST_WAYS {
            let end = trial(case, inputs, &mut odometer, None);
            if odometer.is_lost {
                break;
            }
            truth.add(end, odometer.weight);
            if !odometer.advance() {
                return Some(truth);
            }
        }
        None
    }

    fn estimated(case: &Case, inputs: &[Value]) -> Self {
        let mut truth = Self::empty(case, Basis::Trials(TRIALS.into()));
        let mut rng = Xoshiro128PlusPlus::seed_from_u64(0);
        for _ in 0..TRIALS {
            truth.add(trial(case, inputs, &mut rng, None), 1.0 / f64::from(TRIALS));
        }
        truth
    }

    fn empty(case: &Case, basis: Basis) -> Self {
        let shares = vec![0.0; case.shares.len()];
        Self { basis, outcomes: Default::default(), outputs: Default::default(), shares, fault: None }
    }

    fn add(&mut self, end: End, weight: f64) {
        let End::Result { outcome, outputs, shares } = end else {
            *self.fault.get_or_insert(0.0) += weight;
            return;
        };
        self.outcomes[outcome] += weight;
        for (values, value) in self.outputs.iter_mut().zip(outputs) {
            values.push((value, weight));
        }
        for (total, holds) in self.shares.iter_mut().zip(shares) {
            *total += if holds { weight } else { 0.0 };
        }
    }
}

/// What a few trials at each point run.
pub fn features(case: &Case) -> BTreeSet<Feature> {
    let mut seen = BTreeSet::new();
    let mut rng = Xoshiro128PlusPlus::seed_from_u64(0);
    for inputs in case.points() {
        for _ in 0..TRIALS_FOR_FEATURES {
            trial(case, &inputs, &mut rng, Some(&mut seen));
        }
    }
    seen
}
