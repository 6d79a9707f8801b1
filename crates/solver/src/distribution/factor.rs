//! The joint distribution of a few values that depend on each other.

use std::rc::Rc;

use hitcurve_data::value::Value;
use hitcurve_program::StepId;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::possible::Possible;
use crate::budget::{Budget, Solving};

/// After so many states, the cost of the rest is foreseen.
const STATES_TO_FORECAST: usize = 256;

/// One way that a factor's values can be: an entry for each of its columns.
pub(crate) type FactorRow = SmallVec<[Possible; 2]>;

/// A table of the joint distribution of some values: a column for each value, and a row for each state.
#[derive(PartialEq)]
pub(crate) struct Factor {
    pub columns: Vec<StepId>,
    /// Distinct states, with probabilities that add up to 1.
    pub states: Vec<(FactorRow, f64)>,
}

/// Keeps a probability from underflowing to 0, so that what can happen never looks impossible.
pub(crate) fn above_zero(probability: f64) -> f64 {
    probability.max(f64::MIN_POSITIVE)
}

/// Sorts a distribution by value, and merges equal values.
pub(crate) fn sorted(mut values: Vec<(Value, f64)>) -> Vec<(Value, f64)> {
    values.sort_by_key(|(value, _)| value.rank());
    merge_neighbours(&mut values);
    values
}

/// Makes one of each run of equal values, adding up their probabilities.
pub(crate) fn merge_neighbours<T: PartialEq>(values: &mut Vec<(T, f64)>) {
    values.dedup_by(|(value, probability), (kept, total)| {
        let same = value == kept;
        if same {
            *total += *probability;
        }
        same
    });
}

impl Factor {
    pub fn single(id: StepId, values: impl Iterator<Item = (Value, f64)>) -> Self {
        let states = values.map(|(value, probability)| {
            (FactorRow::from_elem(Possible::Exact(value), 1), above_zero(probability))
        });
        Self { columns: vec![id], states: states.collect() }
    }

    /// Whether the two differ in their probabilities at most.
    pub fn has_states_of(&self, other: &Self) -> bool {
        self.columns == other.columns
            && self.states.len() == other.states.len()
            && self.states.iter().zip(&other.states).all(|(own, other)| own.0 == other.0)
    }

    pub fn column(&self, id: StepId) -> Option<usize> {
        self.columns.iter().position(|&column| column == id)
    }
}

pub(crate) fn columns_of(factors: &[Rc<Factor>]) -> Vec<StepId> {
    factors.iter().flat_map(|factor| &factor.columns).copied().collect()
}

/// Visits every combination of the factors' states, laid side by side.
pub(crate) fn for_each_state(
    factors: &[Rc<Factor>],
    budget: &mut Budget,
    mut visit: impl FnMut(&mut Vec<Possible>, f64, &mut Budget) -> Solving,
) -> Solving {
    let states = factors.iter().fold(1usize, |states, factor| states.saturating_mul(factor.states.len()));
    let width: usize = factors.iter().map(|factor| factor.columns.len()).sum();
    budget.spend(states.saturating_mul(1 + width / 8))?;
    let mut state = Vec::new();
    let at_start = *budget;
    for number in 0..states {
        // The first states show what the rest will cost, give or take a half.
        if number == STATES_TO_FORECAST {
            budget.expect(at_start, (states / STATES_TO_FORECAST / 2) as u64)?;
        }
        state.clear();
        let mut rest = number;
        let mut probability = 1.0;
        for factor in factors {
            let (part, share) = &factor.states[rest % factor.states.len()];
            rest /= factor.states.len();
            state.extend_from_slice(part);
            probability *= share;
        }
        visit(&mut state, probability, budget)?;
    }
    Ok(())
}

/// Builds a factor, merging equal states.
pub(crate) struct FactorBuilder {
    columns: Vec<StepId>,
    /// Where each of `columns` stands in the states being added.
    positions: Vec<usize>,
    states: IndexMap<FactorRow, f64, FxBuildHasher>,
}

impl FactorBuilder {
    pub fn new(columns: Vec<StepId>) -> Self {
        Self { positions: (0..columns.len()).collect(), columns, states: IndexMap::default() }
    }

    /// A builder that keeps the `live` columns of `layout`, and sums out the rest.
    pub fn of_live(layout: &[StepId], live: &[StepId]) -> Self {
        let mut builder = Self::new(layout.iter().copied().filter(|id| live.contains(id)).collect());
        builder.expect_layout(layout);
        builder
    }

    /// Sets the order of the columns in the states to be added.
    pub fn expect_layout(&mut self, layout: &[StepId]) {
        let position = |column: &StepId| {
            layout.iter().position(|id| id == column).expect("a live value is in the state")
        };
        self.positions = self.columns.iter().map(position).collect();
    }

    pub fn add(&mut self, state: &[Possible], probability: f64) -> Solving {
        let kept: FactorRow = self.positions.iter().map(|&at| state[at]).collect();
        *self.states.entry(kept).or_default() += above_zero(probability);
        Budget::hold_states(self.states.len(), self.columns.len())
    }

    /// The factor; `None` if it has no columns.
    pub fn finish(self) -> Option<Rc<Factor>> {
        if self.columns.is_empty() {
            return None;
        }
        Some(Rc::new(Factor { columns: self.columns, states: self.states.into_iter().collect() }))
    }
}
