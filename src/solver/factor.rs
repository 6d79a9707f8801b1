//! The joint distribution of a few values that depend on each other.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::budget::{Budget, Solving};
use super::cell::Cell;
use crate::program::Id;
use crate::value::Value;

const SAMPLE: usize = 256;

pub(super) type Row = SmallVec<[Cell; 2]>;

#[derive(PartialEq)]
pub(super) struct Factor {
    pub columns: Vec<Id>,
    /// Distinct states, with probabilities that add up to 1.
    pub rows: Vec<(Row, f64)>,
}

/// Keeps what can happen from rounding to what cannot.
pub(super) fn possible(probability: f64) -> f64 {
    probability.max(f64::MIN_POSITIVE)
}

/// In order of value, each value once.
pub(super) fn sorted(mut values: Vec<(Value, f64)>) -> Vec<(Value, f64)> {
    values.sort_by_key(|(value, _)| value.rank());
    values.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
    values
}

impl Factor {
    pub fn single(id: Id, values: impl Iterator<Item = (Value, f64)>) -> Self {
        let rows =
            values.map(|(value, probability)| (Row::from_elem(Cell::Exact(value), 1), possible(probability)));
        Self { columns: vec![id], rows: rows.collect() }
    }

    pub fn column(&self, id: Id) -> Option<usize> {
        self.columns.iter().position(|&column| column == id)
    }
}

pub(super) fn columns_of(factors: &[Rc<Factor>]) -> Vec<Id> {
    factors.iter().flat_map(|factor| &factor.columns).copied().collect()
}

/// Visits every combination of the factors' rows, laid side by side.
pub(super) fn for_each_state(
    factors: &[Rc<Factor>],
    budget: &mut Budget,
    mut visit: impl FnMut(&mut Vec<Cell>, f64, &mut Budget) -> Solving,
) -> Solving {
    let states = factors.iter().fold(1usize, |states, factor| states.saturating_mul(factor.rows.len()));
    let width: usize = factors.iter().map(|factor| factor.columns.len()).sum();
    budget.spend(states.saturating_mul(1 + width / 8))?;
    let (mut state, at_start) = (Vec::new(), *budget);
    for number in 0..states {
        // The first states show what the rest will cost, give or take a half.
        if number == SAMPLE {
            budget.expect(at_start, (states / SAMPLE / 2) as u64)?;
        }
        state.clear();
        let (mut rest, mut probability) = (number, 1.0);
        for factor in factors {
            let (row, share) = &factor.rows[rest % factor.rows.len()];
            rest /= factor.rows.len();
            state.extend_from_slice(row);
            probability *= share;
        }
        visit(&mut state, probability, budget)?;
    }
    Ok(())
}

/// Builds a factor, merging equal states.
pub(super) struct Gatherer {
    columns: Vec<Id>,
    /// Where each of `columns` stands in the states being added.
    positions: Vec<usize>,
    rows: IndexMap<Row, f64, FxBuildHasher>,
}

impl Gatherer {
    pub fn new(columns: Vec<Id>) -> Self {
        Self { positions: (0..columns.len()).collect(), columns, rows: IndexMap::default() }
    }

    /// Gathers those of `layout` that are `live`.
    pub fn of_live(layout: &[Id], live: &[Id]) -> Self {
        let mut gatherer = Self::new(layout.iter().copied().filter(|id| live.contains(id)).collect());
        gatherer.expect_layout(layout);
        gatherer
    }

    pub fn expect_layout(&mut self, layout: &[Id]) {
        let position =
            |column: &Id| layout.iter().position(|id| id == column).expect("a live value is in the state");
        self.positions = self.columns.iter().map(position).collect();
    }

    pub fn add(&mut self, state: &[Cell], probability: f64) -> Solving {
        *self.rows.entry(self.positions.iter().map(|&at| state[at]).collect()).or_default() +=
            possible(probability);
        Budget::hold(self.rows.len() * self.columns.len().max(2))
    }

    /// `None` if no value is left to describe.
    pub fn finish(self) -> Option<Rc<Factor>> {
        (!self.columns.is_empty())
            .then(|| Rc::new(Factor { columns: self.columns, rows: self.rows.into_iter().collect() }))
    }
}
