//! The choice to make, by the two features that decide it most.

use hitcurve_data::value::Value;
use hitcurve_program::fight::{Feature, FighterId, Pick, Team};

use super::BestPlay;
use super::advice::Decider;
use super::features::Column;
use crate::chain::states::OrderedMap;

/// A feature with more values than this has neighbours share a step.
const MOST_STEPS: usize = 60;
/// So many of the most telling features are tried in pairs, on about so many states.
const MOST_PAIRED: usize = 6;
const MOST_STATES: usize = 50_000;
/// What a state weighs beside its visits, so that a map has the cells which only another play comes to.
const LEAST_WEIGHT: f64 = 1e-12;

/// What one fighter picks, by two features.
pub struct PolicyMap {
    pub wave: usize,
    pub fighter: FighterId,
    /// The columns, and the rows if a second feature varies.
    pub axes: Vec<MapAxis>,
    /// Each pick that a cell has, in the order of the actions.
    pub picks: Vec<Pick>,
    /// Row by row, the position of the pick that is made most often, if any state lies there.
    pub cells: Vec<Option<u8>>,
    /// The share of all decisions that the map has right.
    pub share_told: f64,
}

pub struct MapAxis {
    pub feature: Feature,
    /// The least value of each step.
    pub steps: Vec<Value>,
}

/// A state, the position of its pick, and its weight.
type Case = (u32, usize, f64);

/// How many of a column's values share a step.
fn stride(column: &Column) -> usize {
    column.levels.len().div_ceil(MOST_STEPS)
}

fn steps(column: &Column) -> usize {
    column.levels.len().div_ceil(stride(column))
}

impl BestPlay<'_> {
    /// The map of the `team`'s fighter who has the most at stake; `None` if none ever picks otherwise than it did before.
    pub fn map(&self, team: Team) -> Option<PolicyMap> {
        let mut found = Vec::new();
        let mut own: Vec<&Decider> = self
            .deciders()
            .iter()
            .filter(|decider| self.game.fight.kind_of(decider.fighter).team == team)
            .collect();
        if own.len() > 1 {
            own.sort_by_cached_key(|decider| {
                let stake = |&state: &u32| match self.visits.of_states[state as usize] {
                    0.0 => 0.0,
                    visits => visits * self.margin(state, team, &mut found).unwrap_or(0.0),
                };
                std::cmp::Reverse(Value::Float(decider.states.iter().map(stake).sum()).rank())
            });
        }
        own.into_iter().find_map(|decider| self.map_of(decider))
    }

    fn map_of(&self, decider: &Decider) -> Option<PolicyMap> {
        let mut picks: OrderedMap<Pick, ()> = OrderedMap::default();
        let case = |&state: &u32| {
            let pick = picks.insert_full(self.game.graph.pick(self.strategy.choices[state as usize]), ()).0;
            (state, pick, self.visits.of_states[state as usize] + LEAST_WEIGHT)
        };
        let cases: Vec<Case> = decider.states.iter().map(case).collect();
        let some: Vec<Case> = cases.iter().copied().step_by(cases.len().div_ceil(MOST_STATES) | 1).collect();
        // Gini's impurity, less a constant.
        let impurity = |columns: &[&Column]| {
            let weights = self.weights(columns, &some, picks.len());
            let purity = |cell: &[f64]| {
                cell.iter().map(|weight| weight * weight).sum::<f64>() / cell.iter().sum::<f64>()
            };
            Value::Float(
                -weights.chunks(picks.len()).map(purity).filter(|purity| purity.is_finite()).sum::<f64>(),
            )
            .rank()
        };
        let mut columns = self.telling(decider);
        let positions =
            |column: &Column| decider.columns.iter().position(|other| other.feature == column.feature);
        columns.sort_by_cached_key(|column| impurity(&[column]));
        columns.truncate(MOST_PAIRED);
        columns.sort_by_key(|column| positions(column));
        let pairs = (0..columns.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let pair = pairs.map(|pair| pair.map(|at| columns[at]).to_vec()).min_by_key(|pair| impurity(pair));
        let mut columns = pair.unwrap_or(columns);
        // The feature with few values makes the rows.
        if columns.len() == 2 && 2 * steps(columns[0]) < steps(columns[1]) {
            columns.reverse();
        }

        let weights = self.weights(&columns, &cases, picks.len());
        let most_often = |cell: &[f64]| {
            let (position, weight) = cell.iter().enumerate().rev().max_by(|a, b| a.1.total_cmp(b.1))?;
            Some((*picks.get_index(position)?.0, *weight)).filter(|_| *weight > 0.0)
        };
        let cells: Vec<Option<(Pick, f64)>> = weights.chunks(picks.len()).map(most_often).collect();
        let mut shown: Vec<Pick> = cells.iter().flatten().map(|&(pick, _)| pick).collect();
        shown.sort_by_key(|pick| (pick.position, pick.target()));
        shown.dedup();
        let axis = |column: &&Column| MapAxis {
            feature: column.feature,
            steps: column.levels.iter().copied().step_by(stride(column)).collect(),
        };
        let position =
            |cell: &Option<(Pick, f64)>| shown.iter().position(|&pick| Some(pick) == cell.map(|cell| cell.0));
        (shown.len() > 1).then(|| PolicyMap {
            wave: decider.wave,
            fighter: decider.fighter,
            axes: columns.iter().map(axis).collect(),
            cells: cells.iter().map(|cell| position(cell)?.try_into().ok()).collect(),
            picks: shown.clone(),
            share_told: cells.iter().flatten().map(|(_, weight)| weight).sum::<f64>()
                / weights.iter().sum::<f64>(),
        })
    }

    /// For each cell of a map by these `columns`, the weight of each of so many `picks`.
    fn weights(&self, columns: &[&Column], cases: &[Case], picks: usize) -> Vec<f64> {
        let mut weights = vec![0.0; columns.iter().map(|column| steps(column)).product::<usize>() * picks];
        let axes: Vec<(&Column, usize, usize)> =
            columns.iter().rev().map(|&column| (column, stride(column), steps(column))).collect();
        for &(state, pick, weight) in cases {
            let key = self.game.graph.keys[state as usize];
            let cell = axes
                .iter()
                .fold(0, |cell, &(column, stride, steps)| cell * steps + column.level(key) / stride);
            weights[cell * picks + pick] += weight;
        }
        weights
    }
}
