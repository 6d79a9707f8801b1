//! The faces of a pool's item.

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{ItemId, Program};

use super::Dealer;
use crate::budget::{Budget, Solving};
use crate::distribution::dice::binomial;
use crate::distribution::factor::{above_zero, sorted};
use crate::walk::liveness::live_before;
use crate::walk::walk_loaded;

/// The distribution of one item of a pool.
#[derive(PartialEq)]
pub(super) struct FaceDistribution {
    /// Each value that the item can have, from the least up, with its chance.
    pub faces: Vec<(Value, f64)>,
}

/// A face, as it is dealt to the items that show none of those before it.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub value: Value,
    pub chance: f64,
    /// The chance of all the faces still to come.
    pub later: f64,
}

impl FaceDistribution {
    /// Solves the item by a walk of its program.
    pub fn of<'a>(item: ItemId, items: &'a Slice<ItemId, Program<'a>>, budget: &mut Budget) -> Solving<Self> {
        let program = &items[item];
        let live = live_before(program, true, budget)?;
        let mut dealer = Dealer::with_items(program, &live, items);
        let mut faces = Vec::new();
        let load = |_| unreachable!("an item loads nothing");
        let walked = walk_loaded(program, &live, &mut dealer, load, budget, |_, yields, world, budget| {
            world.for_each_joint(yields, budget, |values, chance| {
                faces.push((values[0], above_zero(chance)));
                Budget::hold(faces.len())
            })
        });
        walked.map_err(|(stop, _)| stop)?;
        Ok(Self { faces: sorted(faces) })
    }

    /// Zero, of the faces' type.
    pub fn zero(&self) -> Value {
        self.faces[0].0.with_rank(0)
    }

    /// Whether a sum of its faces is the same in any order, as one of floats need not be.
    pub fn adds_exactly(&self) -> bool {
        self.faces.iter().all(|face| match face.0 {
            Value::Float(value) => value.abs() < 1e8 && (value * 1024.0).fract() == 0.0,
            _ => true,
        })
    }

    /// Whether its faces are ints so close that their sums are best kept in an array.
    pub fn is_dense(&self) -> bool {
        match (self.faces[0].0, self.faces[self.faces.len() - 1].0) {
            (Value::Int(low), Value::Int(high)) => high.abs_diff(low) <= 32 * self.faces.len() as u64,
            _ => false,
        }
    }
}

/// The faces in the order given, each with the chance of those after it.
pub(super) fn in_turn(faces: impl DoubleEndedIterator<Item = (Value, f64)>) -> Vec<Face> {
    // Summed from the far end, since `1 - p` would lose a thin tail.
    let mut later = 0.0;
    let mut turns = Vec::new();
    for (value, chance) in faces.rev() {
        turns.push(Face { value, chance, later });
        later += chance;
    }
    turns.reverse();
    turns
}

/// Each number of `items` that can be hits, with its chance, when hits and misses have these weights.
///
/// `enough` stands for itself and every greater number.
pub(super) fn hits(items: usize, hit: f64, miss: f64, enough: usize) -> Vec<(usize, f64)> {
    if hit == 0.0 || items == 0 {
        return vec![(0, 1.0)];
    }
    let enough = enough.min(items);
    if miss == 0.0 {
        return vec![(enough, 1.0)];
    }
    let chances = binomial(items, hit, miss);
    let lumped = chances[..enough].iter().copied().chain([chances[enough..].iter().sum()]);
    lumped.map(above_zero).enumerate().collect()
}
