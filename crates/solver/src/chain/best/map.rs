//! The choice to make, by the two features that decide it most.

use hitcurve_data::value::Value;
use hitcurve_program::fight::{Feature, FighterId, Pick, Team};

use super::BestPlay;
use super::advice::Decider;
use super::features::Column;

/// A feature with more values than this has neighbours share a step.
const MOST_STEPS: usize = 60;
/// So many of the most telling features are tried in pairs, on about so many states.
const MOST_PAIRED: usize = 6;
const MOST_STATES: usize = 20_000;
/// There, a state weighs at most so many times the least.
const MOST_WEIGHT: f64 = 8.0;

/// What one fighter picks, by two features.
pub struct PolicyMap {
    pub wave: usize,
    pub fighter: FighterId,
    /// The columns, and the rows if a second feature varies.
    pub axes: Vec<MapAxis>,
    /// Each pick that a cell has, in the order of the actions.
    pub picks: Vec<Pick>,
    /// Row by row, the position of a pick, if any state lies there: the one that is most often best in those of its
    /// states that have the most choices. So it shows what to do with a potion, and not that they are often gone.
    pub cells: Vec<Option<u8>>,
    /// Whether each state has its cell's pick.
    pub is_whole: bool,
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
        let mut picks: Vec<Pick> = Vec::new();
        // Half of the weight is spread evenly, so that a map has the cells which only another play comes to.
        let visits = |&state: &u32| self.visits.of_states[state as usize];
        let even =
            decider.states.iter().map(visits).sum::<f64>().max(f64::EPSILON) / decider.states.len() as f64;
        let case = |&state: &u32| {
            let taken = self.game.graph.pick(self.strategy.choices[state as usize]);
            let pick = picks.iter().position(|&known| known == taken).unwrap_or_else(|| {
                picks.push(taken);
                picks.len() - 1
            });
            (state, pick, visits(&state) + even)
        };
        let cases: Vec<Case> = decider.states.iter().map(case).collect();
        // One path through the states would else decide, and the time alone tells where it goes.
        let capped = |&(state, pick, weight): &Case| (state, pick, weight.min(MOST_WEIGHT * even));
        let some: Vec<Case> =
            cases.iter().step_by(cases.len().div_ceil(MOST_STATES) | 1).map(capped).collect();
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
        if columns.len() > MOST_PAIRED {
            columns.sort_by_cached_key(|column| impurity(&[column]));
            columns.truncate(MOST_PAIRED);
            columns.sort_by_key(|column| positions(column));
        }
        let pairs = (0..columns.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let pair = pairs.map(|pair| pair.map(|at| columns[at]).to_vec()).min_by_key(|pair| impurity(pair));
        let mut columns = pair.unwrap_or(columns);
        // The feature with few values makes the rows.
        if columns.len() == 2 && 2 * steps(columns[0]) < steps(columns[1]) {
            columns.reverse();
        }

        let (cell_of, graph) = (self.cells(&columns), &self.game.graph);
        let mut most_choices = vec![0; columns.iter().map(|column| steps(column)).product()];
        let choices = |state: u32| graph.choices_of(state).len();
        for &(state, ..) in &cases {
            let most = &mut most_choices[cell_of(state)];
            *most = choices(state).max(*most);
        }
        let richest: Vec<Case> =
            cases.iter().copied().filter(|case| choices(case.0) == most_choices[cell_of(case.0)]).collect();
        let weights = self.weights(&columns, &richest, picks.len());
        let most_often = |cell: &[f64]| {
            let (position, weight) = cell.iter().enumerate().rev().max_by(|a, b| a.1.total_cmp(b.1))?;
            Some((picks[position], *weight)).filter(|_| *weight > 0.0)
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
            is_whole: cases
                .iter()
                .all(|&(state, pick, _)| cells[cell_of(state)].is_some_and(|cell| cell.0 == picks[pick])),
        })
    }

    /// For each cell of a map by these `columns`, the weight of each of so many `picks`.
    fn weights(&self, columns: &[&Column], cases: &[Case], picks: usize) -> Vec<f64> {
        let mut weights = vec![0.0; columns.iter().map(|column| steps(column)).product::<usize>() * picks];
        let cell_of = self.cells(columns);
        cases.iter().for_each(|&(state, pick, weight)| weights[cell_of(state) * picks + pick] += weight);
        weights
    }

    /// Gives a state's cell in a map by these `columns`.
    fn cells<'c>(&'c self, columns: &[&'c Column]) -> impl Fn(u32) -> usize + use<'c> {
        let of_column = |&column: &&'c Column| {
            (column, (0..column.levels.len()).map(|level| level / stride(column)).collect(), steps(column))
        };
        let (axes, keys): (Vec<(&Column, Vec<usize>, usize)>, _) =
            (columns.iter().rev().map(of_column).collect(), &self.game.graph.keys);
        move |state| {
            axes.iter().fold(0, |cell, (column, step_of, steps)| {
                cell * steps + step_of[column.level(keys[state as usize])]
            })
        }
    }
}
