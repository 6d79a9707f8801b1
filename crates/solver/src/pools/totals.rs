//! The chances of a run of ints. Only additions are used, so the far tails keep their digits.

use super::faces::FaceDistribution;
use crate::budget::{Budget, Solving};

/// No total that can happen counts as less likely, so that a product of two chances never underflows.
const LEAST_CHANCE: f64 = 1e-150;

/// A chance for each int from `low` up.
#[derive(Default)]
pub(super) struct Totals {
    low: i64,
    /// Zero for a total that cannot happen.
    chances: Vec<f64>,
}

impl Totals {
    pub fn zero() -> Self {
        Self { low: 0, chances: vec![1.0] }
    }

    /// The sum of so many items with dense faces, by repeated convolution.
    pub fn of_sum(distribution: &FaceDistribution, count: usize, budget: &mut Budget) -> Solving<Self> {
        let spread =
            distribution.faces[distribution.faces.len() - 1].0.int().abs_diff(distribution.faces[0].0.int());
        let width = spread.saturating_mul(count as u64);
        Budget::hold(width)?;
        budget.spend_arithmetic(&[count as u64, distribution.faces.len() as u64, width / 2 + 16])?;
        let mut totals = Self::zero();
        for _ in 0..count {
            let mut next = Self::default();
            for &(face, chance) in &distribution.faces {
                next.add(&totals, face.int(), chance);
            }
            next.raise_to_floor();
            totals = next;
        }
        Ok(totals)
    }

    pub fn width(&self) -> usize {
        self.chances.len()
    }

    /// Takes in `other`, with each total greater by `shift` and each chance times `weight`.
    pub fn add(&mut self, other: &Self, shift: i64, weight: f64) {
        let low = other.low + shift;
        if self.chances.is_empty() {
            self.low = low;
        } else if low < self.low {
            self.chances.splice(..0, std::iter::repeat_n(0.0, low.abs_diff(self.low) as usize));
            self.low = low;
        }
        let start = low.abs_diff(self.low) as usize;
        self.chances.resize(self.width().max(start + other.width()), 0.0);
        let weight = weight.max(LEAST_CHANCE);
        for (sum, chance) in self.chances[start..].iter_mut().zip(&other.chances) {
            *sum += chance * weight;
        }
    }

    /// Raises each chance above 0 to at least `LEAST_CHANCE`. Call it before adding these totals to others.
    pub fn raise_to_floor(&mut self) {
        for chance in &mut self.chances {
            *chance = if *chance > 0.0 { chance.max(LEAST_CHANCE) } else { 0.0 };
        }
    }

    /// The totals that can happen, with their chances.
    pub fn possible(&self) -> impl Iterator<Item = (i64, f64)> {
        let chances = self.chances.iter().enumerate().filter(|(_, chance)| **chance > 0.0);
        chances.map(|(offset, &chance)| (self.low + offset as i64, chance))
    }
}
