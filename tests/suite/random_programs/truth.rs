//! What the evaluator says of one point: exactly, where the rolls' ways can be listed, or else by a
//! sample of its own.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;

use super::evaluate::{Attack, Known, Scene};
use super::feature::Feature;
use super::luck::Odometer;
use super::state::Stats;
use super::tree::{Case, Group, OUTCOMES, OUTPUTS, Value};
use crate::chance::Basis;

const MOST_WAYS: usize = 10_000;
const TRIALS: u32 = 10_000;
const TRIALS_FOR_FEATURES: u32 = 50;

pub struct Truth {
    pub basis: Basis,
    pub outcomes: [f64; OUTCOMES.len()],
    /// For each of `OUTPUTS`, each way's value and weight, from the least value up.
    pub outputs: [Vec<(Value, f64)>; OUTPUTS.len()],
    pub answers: Answers,
    /// The chance of a fault, if any trial met one.
    pub fault: Option<f64>,
}

/// To the scenario's metrics.
#[derive(Default)]
pub struct Answers {
    pub shares: Vec<f64>,
    pub means: Vec<Ratio>,
}

/// The mean of some values, of which a trial may give any number.
#[derive(Clone, Debug)]
pub struct Ratio {
    /// The expected sum of a trial's values.
    pub sum: f64,
    /// How many it is expected to give.
    pub count: f64,
    /// No value lies further from 0.
    pub reach: f64,
    pub most_in_a_trial: f64,
}

impl Ratio {
    pub const EMPTY: Self = Self { sum: 0.0, count: 0.0, reach: 1.0, most_in_a_trial: 1.0 };

    /// Adds the only value of a trial.
    pub fn add(&mut self, value: f64, weight: f64) {
        self.sum += value * weight;
        self.count += weight;
        self.reach = self.reach.max(value.abs());
    }
}

impl Answers {
    pub fn empty(case: &Case) -> Self {
        Self { shares: vec![0.0; case.shares.len()], means: vec![Ratio::EMPTY; case.means.len()] }
    }

    /// The metrics read the `first` values of the stats.
    pub fn add(&mut self, scene: Scene<'_>, first: &Stats, known: Known<'_>, weight: f64) {
        for (total, condition) in self.shares.iter_mut().zip(&scene.case.shares) {
            if scene.formula(condition, first, known).truth() {
                *total += weight;
            }
        }
        for (mean, (value, condition)) in self.means.iter_mut().zip(&scene.case.means) {
            if scene.formula(condition, first, known).truth() {
                mean.add(scene.formula(value, first, known).real(), weight);
            }
        }
    }

    pub fn has_telling_share(&self) -> bool {
        self.shares.iter().copied().any(is_telling)
    }

    pub fn has_telling_mean(&self) -> bool {
        self.means.iter().any(|mean| is_telling(mean.count) && mean.sum != 0.0)
    }
}

fn is_telling(share: f64) -> bool {
    (0.01..0.99).contains(&share)
}

impl Truth {
    pub fn of(case: &Case, inputs: &[Value]) -> Self {
        let scene = Scene { case, inputs, striker: Group::Attacker };
        let first = case.state.first();
        let mut truth = Self::listed(scene, &first).unwrap_or_else(|| Self::estimated(scene, &first));
        for values in &mut truth.outputs {
            values.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
        }
        truth
    }

    fn listed(scene: Scene<'_>, first: &Stats) -> Option<Self> {
        let mut truth = Self::empty(scene.case, Basis::Exact);
        let mut odometer = Odometer::new();
        for _ in 0..MOST_WAYS {
            let attack = scene.attack(first, &mut odometer, None);
            if odometer.is_lost {
                break;
            }
            truth.add(scene, first, attack, odometer.weight);
            if !odometer.advance() {
                return Some(truth);
            }
        }
        None
    }

    fn estimated(scene: Scene<'_>, first: &Stats) -> Self {
        let mut truth = Self::empty(scene.case, Basis::Trials(TRIALS.into()));
        let mut rng = Xoshiro128PlusPlus::seed_from_u64(0);
        for _ in 0..TRIALS {
            truth.add(scene, first, scene.attack(first, &mut rng, None), 1.0 / f64::from(TRIALS));
        }
        truth
    }

    fn empty(case: &Case, basis: Basis) -> Self {
        let answers = Answers::empty(case);
        Self { basis, outcomes: Default::default(), outputs: Default::default(), answers, fault: None }
    }

    fn add(&mut self, scene: Scene<'_>, first: &Stats, attack: Option<Attack>, weight: f64) {
        let allows = |(stat, value): (&_, &_)| scene.case.state.allows(*stat, *value);
        let Some(attack) = attack.filter(|attack| attack.stats.iter().all(allows)) else {
            *self.fault.get_or_insert(0.0) += weight;
            return;
        };
        self.outcomes[attack.outcome] += weight;
        for (values, value) in self.outputs.iter_mut().zip(attack.outputs) {
            values.push((value, weight));
        }
        self.answers.add(scene, first, Known::Attack(&attack), weight);
    }
}

/// What a few trials at each point run.
pub fn features(case: &Case) -> BTreeSet<Feature> {
    let mut seen = BTreeSet::new();
    let mut rng = Xoshiro128PlusPlus::seed_from_u64(0);
    for inputs in case.points() {
        for _ in 0..TRIALS_FOR_FEATURES {
            let scene = Scene { case, inputs: &inputs, striker: Group::Attacker };
            scene.attack(&case.state.first(), &mut rng, Some(&mut seen));
        }
    }
    seen
}
