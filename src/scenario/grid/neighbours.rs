//! Neighbourhoods for local search: the steps of an axis that lie one change away from a given step.

use rand::{Rng, RngExt};

use super::axis::{Axis, AxisSteps};
use super::splits::Splits;

/// On an axis of numbers with more steps than this, only some of the others are a step's neighbours.
const MOST_NUMBERS: usize = 64;

impl Axis {
    /// The steps one change away from `step`: any other name; a number at a distance that doubles; or a row exchanged,
    /// or points moved to another stat.
    pub fn neighbours(&self, step: usize) -> Vec<usize> {
        match &self.steps {
            AxisSteps::Combined(combined) => all_moves(&combined.splits, step),
            AxisSteps::Numbers { .. } if self.len() > MOST_NUMBERS => {
                let below = distances(step).map(|distance| step - distance);
                below.chain(distances(self.len() - 1 - step).map(|distance| step + distance)).collect()
            }
            AxisSteps::Numbers { .. } | AxisSteps::Labelled(_) => {
                (0..self.len()).filter(|&other| other != step).collect()
            }
        }
    }

    /// A random step one change away from `step`, or at times `step` itself.
    pub fn random_neighbour(&self, step: usize, rng: &mut impl Rng) -> usize {
        match &self.steps {
            AxisSteps::Combined(combined) => random_move(&combined.splits, step, rng).unwrap_or(step),
            AxisSteps::Numbers { .. } => {
                let distance = random_distance(self.len(), rng);
                if rng.random() {
                    step.saturating_sub(distance)
                } else {
                    (step + distance).min(self.len() - 1)
                }
            }
            AxisSteps::Labelled(_) => rng.random_range(0..self.len()),
        }
    }
}

/// 1, 2, 4 and so on, and `most`.
fn distances(most: usize) -> impl Iterator<Item = usize> {
    let doubling = std::iter::successors(Some(1), |distance| Some(distance * 2));
    doubling.take_while(move |&distance| distance < most).chain((most > 0).then_some(most))
}

/// A random distance from 1 to `most`, about as likely to be of one order of magnitude as of another.
fn random_distance(most: usize, rng: &mut impl Rng) -> usize {
    let reach = 1usize << rng.random_range(0..=most.ilog2() + 1);
    rng.random_range(1..=reach).min(most)
}

fn all_moves(splits: &Splits, step: usize) -> Vec<usize> {
    let split = splits.nth(step);
    let portions = split.iter().flat_map(|&(from, all)| distances(all).map(move |amount| (from, amount)));
    let moves = portions.flat_map(|portion| (0..splits.slots()).map(move |to| (portion, to)));
    moves.filter_map(|(portion, to)| splits.moved(&split, portion, to)).collect()
}

fn random_move(splits: &Splits, step: usize, rng: &mut impl Rng) -> Option<usize> {
    let split = splits.nth(step);
    let (from, all) = split[rng.random_range(0..split.len())];
    splits.moved(&split, (from, random_distance(all, rng)), rng.random_range(0..splits.slots()))
}
