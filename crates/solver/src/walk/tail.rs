//! The states that a walk dropped as too unlikely, and how far they could move its answers.
//!
//! Their chance is known, but not what becomes of them. So they count as reaching every `Finish` that some jumps
//! lead to, with any value in the range of what it yields.

use hitcurve_base::index::{List, filled};
use hitcurve_base::number::ALMOST_CERTAIN;
use hitcurve_data::value::Value::{self, Bool};
use hitcurve_program::{Program, Step, StepId};
use hitcurve_rules::range::Range;

use super::liveness::falls_through;
use crate::{Marginal, TailSensitive};

/// Even if every state that the budget allows is dropped, they add up to less than `TOLERANCE`.
pub(crate) const HIGHEST_FLOOR: f64 = 1e-22;
/// Below this, chances lose digits to underflow.
pub(crate) const LOWEST_FLOOR: f64 = 1e-290;
/// The share of a figure that the tail may be: a hundredth of its twelfth digit.
const TOLERANCE: f64 = 1e-14;
/// A chance or a mean below this need not have twelve digits of its own.
const TINY: f64 = 1e-12;

/// The chance of the dropped states, and the endings and yields that they may reach.
#[derive(Default)]
pub(crate) struct DroppedTail {
    chance: f64,
    /// The steps that the dropped states would have taken next.
    starts: Vec<StepId>,
    /// Whether the tail may reach each of the program's endings.
    endings: Vec<bool>,
    /// Bounds on what the tail may yield.
    yields: Vec<Range>,
}

/// The chance below which states are dropped at first. A value far out moves a variance by its square, so wide
/// yields start lower. There are few floors, so that like points share their failures.
pub(crate) fn first_floor(yields: &[Range]) -> f64 {
    let widest = yields.iter().map(|range| range.high.float() - range.low.float()).fold(0.0, f64::max);
    match widest {
        ..=10.0 => HIGHEST_FLOOR,
        ..=1000.0 => HIGHEST_FLOOR * 1e-4,
        _ => HIGHEST_FLOOR * 1e-8,
    }
}

impl DroppedTail {
    /// A tail that comes from no walk, such as a fight's, and may reach these `endings` and `yields`.
    pub fn reaching(chance: f64, endings: Vec<bool>, yields: Vec<Range>) -> Self {
        Self { chance, starts: Vec::new(), endings, yields }
    }

    pub fn add(&mut self, chance: f64, next: StepId) {
        self.chance += chance;
        self.starts.push(next);
    }

    pub fn start(&self) -> Option<StepId> {
        self.starts.first().copied()
    }

    /// Finds the endings and yields that the tail may reach, once the walk is over.
    pub fn follow(&mut self, program: &Program<'_>) {
        if self.starts.is_empty() {
            return;
        }
        self.endings = vec![false; program.endings.len()];
        let mut reached: List<StepId, bool> = filled(false, program.nodes.len() + 1);
        for &start in &self.starts {
            reached[start] = true;
        }
        for (id, node) in program.nodes.iter_enumerated() {
            if !reached[id] {
                continue;
            }
            reached[id.next()] |= falls_through(&node.step);
            if let Step::Jump { to, .. } = node.step {
                reached[to] = true;
            } else if let Step::Finish { ending, yields } = &node.step {
                self.endings[usize::from(program.ending_position(*ending))] = true;
                let here = yields.iter().map(|value| value.range(&program.nodes));
                if self.yields.is_empty() {
                    self.yields.extend(here);
                } else {
                    self.yields.iter_mut().zip(here).for_each(|(range, here)| *range = range.union(here));
                }
            }
        }
    }

    /// The floor for another walk, if this one's `floor` left some digits in doubt that a lower one can settle.
    pub fn deeper_floor(&self, floor: f64, endings: &[f64], yields: &[Marginal]) -> Option<f64> {
        // More states lie near a lower floor, hence the margin.
        let floors = self.error_ratios(endings, yields).map(|ratio| floor / ratio / 1000.0);
        floors.filter(|&floor| floor >= LOWEST_FLOOR).reduce(f64::min)
    }

    /// For each figure that the tail could change, its greatest error as a multiple of what is tolerated.
    pub fn error_ratios(&self, endings: &[f64], yields: &[Marginal]) -> impl Iterator<Item = f64> {
        let reached =
            endings.iter().zip(&self.endings).filter(|&(&chance, &reached)| reached && chance >= TINY);
        let of_endings = reached.map(|(chance, _)| self.chance / (chance * TOLERANCE));
        let of_yields = yields.iter().zip(&self.yields).flat_map(|(marginal, &range)| {
            [Some(self.mean_error_ratio(marginal, range)), self.variance_error_ratio(marginal, range)]
        });
        of_endings.chain(of_yields.flatten()).filter(|&ratio| ratio > 1.0)
    }

    /// Gives the tail's chance to whatever it may reach, and withdraws the figures that it could change.
    pub fn allow_for(&self, endings: &mut [f64], yields: &mut [Marginal]) {
        for (chance, _) in endings.iter_mut().zip(&self.endings).filter(|(_, reached)| **reached) {
            *chance += self.chance;
        }
        for (marginal, &range) in yields.iter_mut().zip(&self.yields) {
            if matches!(range.low, Bool(_)) {
                self.allow_for_truths(marginal, range);
            } else {
                self.allow_for_numbers(marginal, range);
            }
        }
    }

    fn allow_for_truths(&self, marginal: &mut Marginal, range: Range) {
        marginal.mean += self.chance * range.high.float();
        if let Some(values) = &mut marginal.values {
            values.extend(
                [false, true]
                    .map(Bool)
                    .into_iter()
                    .filter(|&truth| range.contains(truth))
                    .map(|truth| (truth, self.chance)),
            );
        }
        marginal.tidy();
    }

    fn allow_for_numbers(&self, marginal: &mut Marginal, range: Range) {
        if self.mean_error_ratio(marginal, range) > 1.0 {
            marginal.mean = f64::NAN;
            marginal.values = None;
            return;
        }
        if magnitude(marginal) == 0.0 && farthest(range, 0.0) != 0.0 {
            marginal.mean = self.chance * farthest(range, 0.0);
            marginal.values = None;
            return;
        }
        let variance_error_ratio = self.variance_error_ratio(marginal, range);
        let Some(values) = &mut marginal.values else { return };
        let least = range.low.order(values[0].0).is_lt();
        let greatest = range.high.order(values[values.len() - 1].0).is_gt();
        let sd = variance_error_ratio.map_or(least || greatest, |ratio| ratio > 1.0);
        marginal.tail_sensitive = TailSensitive { sd, least, greatest };
        if let [(_, chance)] = &mut values[..]
            && (least || greatest)
        {
            *chance = ALMOST_CERTAIN;
        }
    }

    /// The most that the tail could add to the mean, as a multiple of what is tolerated.
    fn mean_error_ratio(&self, marginal: &Marginal, range: Range) -> f64 {
        let magnitude = magnitude(marginal);
        let tolerated = if magnitude < TINY { TINY * 1e-6 } else { magnitude * TOLERANCE };
        self.chance * farthest(range, 0.0).abs() / tolerated
    }

    /// The most that the tail could add to the variance, as a multiple of what is tolerated. `None` if the walk
    /// found no variance.
    fn variance_error_ratio(&self, marginal: &Marginal, range: Range) -> Option<f64> {
        let values = marginal.values.as_ref().filter(|values| values.len() > 1)?;
        let square = |value: f64| (value - marginal.mean) * (value - marginal.mean);
        let variance: f64 = values.iter().map(|&(value, chance)| chance * square(value.float())).sum();
        Some(self.chance * square(farthest(range, marginal.mean)) / (variance * TOLERANCE))
    }
}

/// The mean without signs, which is what rounding is measured against too.
fn magnitude(marginal: &Marginal) -> f64 {
    let term = |&(value, chance): &(Value, f64)| value.float().abs() * chance;
    marginal.values.as_ref().map_or(marginal.mean.abs(), |values| values.iter().map(term).sum())
}

fn farthest(range: Range, from: f64) -> f64 {
    let [low, high] = [range.low, range.high].map(Value::float);
    if from - low > high - from { low } else { high }
}
