//! The joint distribution of a few values that depend on each other.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use hashbrown::HashTable;
use hitcurve_data::value::Value;
use hitcurve_program::StepId;
use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};

use super::possible::Possible;
use crate::budget::{Budget, Solving};

/// After so many states, the cost of the rest is foreseen.
const STATES_TO_FORECAST: usize = 256;
/// Among so few states, a search is quicker than a hash table.
const FEW_STATES: usize = 8;

/// One way that a factor's values can be: an entry for each of its columns.
pub(crate) type FactorRow = SmallVec<[Possible; 2]>;
/// The values of a factor or of a state, in the order of their entries.
pub(crate) type Columns = SmallVec<[StepId; 4]>;

/// A table of the joint distribution of some values: a column for each value, and a row for each state.
#[derive(Clone, PartialEq)]
pub(crate) struct Factor {
    pub columns: Columns,
    /// Distinct states, with probabilities that add up to 1.
    pub states: Vec<(FactorRow, f64)>,
}

/// Where an operand is found: a constant, or a column of the state.
#[derive(Clone, Copy)]
pub(crate) enum Argument {
    Known(Value),
    Column { index: usize, read_again: bool },
}

impl Argument {
    #[inline(always)]
    pub fn entry(self, state: &[Possible]) -> Possible {
        match self {
            Self::Known(value) => Possible::Exact(value),
            Self::Column { index, .. } => state[index],
        }
    }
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
        Self { columns: smallvec![id], states: states.collect() }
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

pub(crate) fn columns_of(factors: &[Rc<Factor>]) -> Columns {
    factors.iter().flat_map(|factor| &factor.columns).copied().collect()
}

/// Visits every combination of the factors' states, laid side by side.
pub(crate) fn for_each_state(
    factors: &[Rc<Factor>],
    budget: &mut Budget,
    mut visit: impl FnMut(&mut SmallVec<[Possible; 8]>, f64, &mut Budget) -> Solving,
) -> Solving {
    let states = factors.iter().fold(1usize, |states, factor| states.saturating_mul(factor.states.len()));
    let width: usize = factors.iter().map(|factor| factor.columns.len()).sum();
    budget.spend(states.saturating_mul(1 + width / 8))?;
    let mut state = SmallVec::new();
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
            // The test spares a division where there is one factor, as there mostly is.
            let count = factor.states.len();
            let position;
            (rest, position) = if rest < count { (0, rest) } else { (rest / count, rest % count) };
            let (part, share) = &factor.states[position];
            part.iter().for_each(|&entry| state.push(entry));
            probability *= share;
        }
        visit(&mut state, probability, budget)?;
    }
    Ok(())
}

fn hash_of<'a>(entries: impl Iterator<Item = &'a Possible>) -> u64 {
    let mut hasher = FxHasher::default();
    entries.for_each(|entry| entry.hash(&mut hasher));
    hasher.finish()
}

/// Builds a factor, merging equal states.
pub(crate) struct FactorBuilder {
    columns: Columns,
    /// Where each of `columns` stands in the states being added.
    positions: SmallVec<[usize; 4]>,
    states: Vec<(FactorRow, f64)>,
    /// The position of each of `states`, by its hash. It stays empty while they are few enough to search.
    index: HashTable<u32>,
}

impl FactorBuilder {
    pub fn new(columns: Columns) -> Self {
        Self { positions: (0..columns.len()).collect(), columns, states: Vec::new(), index: HashTable::new() }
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
        let position = self.position_of(state);
        if let Some((_, total)) = self.states.get_mut(position) {
            *total += above_zero(probability);
            return Ok(());
        }
        if position == FEW_STATES {
            self.states.reserve(7 * FEW_STATES);
        }
        self.states.push((FactorRow::new(), above_zero(probability)));
        let (kept, _) = &mut self.states[position];
        kept.reserve_exact(self.positions.len());
        self.positions.iter().for_each(|&at| kept.push(state[at]));
        Budget::hold_states(self.states.len(), self.columns.len())
    }

    /// Where a state stands. For a new one that is past the end, and the caller must put it there.
    fn position_of(&mut self, state: &[Possible]) -> usize {
        let Self { states, index, positions, .. } = self;
        let entries = positions.iter().map(|&at| &state[at]);
        let is_it =
            |known: &FactorRow| known.iter().zip(entries.clone()).all(|(known, entry)| known == entry);
        if states.len() < FEW_STATES {
            return states.iter().position(|(known, _)| is_it(known)).unwrap_or(states.len());
        }
        let hash_at = |&position: &u32| hash_of(states[position as usize].0.iter());
        if index.is_empty() {
            index.reserve(8 * FEW_STATES, hash_at);
            states
                .iter()
                .zip(0..)
                .for_each(|(_, position)| _ = index.insert_unique(hash_at(&position), position, hash_at));
        }
        let entry =
            index.entry(hash_of(entries.clone()), |&position| is_it(&states[position as usize].0), hash_at);
        *entry.or_insert(states.len() as u32).get() as usize
    }

    /// The factor; `None` if it has no columns.
    pub fn finish(self) -> Option<Rc<Factor>> {
        if self.columns.is_empty() {
            return None;
        }
        Some(Rc::new(Factor { columns: self.columns, states: self.states }))
    }
}
