//! A probability vector by hit points: the chances of states that differ only in one fighter's hit points.

use hitcurve_data::value::Value;
use smallvec::{SmallVec, smallvec};

use super::effort::{ChainResult, WorkMeter, hold};

/// A chance for each of the hit points from `low` up. A state on its own is one chance, at 0.
#[derive(Default)]
pub(super) struct HpVector {
    low: i64,
    chances: SmallVec<[f64; 2]>,
}

/// Some or all of an [`HpVector`].
#[derive(Clone, Copy)]
pub(super) struct HpSlice<'a> {
    pub low: i64,
    pub chances: &'a [f64],
}

impl HpVector {
    pub fn certain() -> Self {
        Self { low: 0, chances: smallvec![1.0] }
    }

    /// A vector of zeros, for the hit points from `low` to `high`.
    pub fn blank(low: i64, high: i64) -> ChainResult<Self> {
        hold(high.abs_diff(low))?;
        Ok(Self { low, chances: SmallVec::from_vec(vec![0.0; (high - low + 1) as usize]) })
    }

    pub fn whole(&self) -> HpSlice<'_> {
        HpSlice { low: self.low, chances: &self.chances }
    }

    pub fn len(&self) -> usize {
        self.chances.len()
    }

    pub fn set(&mut self, hp: i64, chance: f64) {
        self.chances[(hp - self.low) as usize] = chance;
    }

    /// Adds `more` times `weight`, growing to fit it.
    pub fn add(&mut self, more: HpSlice<'_>, weight: f64) -> ChainResult {
        if self.chances.is_empty() {
            self.low = more.low;
            self.chances.extend(more.chances.iter().map(|chance| chance * weight));
            return Ok(());
        }
        let own = self.whole();
        if more.low < own.low || more.high() > own.high() {
            let mut wider = Self::blank(own.low.min(more.low), own.high().max(more.high()))?;
            wider.chances[(own.low - wider.low) as usize..][..own.chances.len()].copy_from_slice(own.chances);
            *self = wider;
        }
        add_scaled(&mut self.chances[(more.low - self.low) as usize..], more.chances, weight);
        Ok(())
    }

    /// Becomes the convolution of `before` with `damages`, which are in order and are taken off. Hit points of
    /// `fallen` or less are all alike.
    pub fn convolve(
        &mut self,
        before: HpSlice<'_>,
        damages: &[(Value, f64)],
        fallen: Option<i64>,
        meter: &mut WorkMeter,
    ) -> ChainResult {
        let enough = fallen.map_or(i64::MAX, |fallen| before.high().saturating_sub(fallen));
        let damage = |entry: &(Value, f64)| entry.0.int().min(enough);
        let least = damage(&damages[0]);
        let most = damage(&damages[damages.len() - 1]);
        hold(most.abs_diff(least))?;
        let length = before.chances.len() + (most - least) as usize;
        meter.spend_passes(damages.len(), before.chances.len())?;
        meter.spend_passes(1, length)?;
        self.low = before.low - most;
        self.chances.clear();
        self.chances.resize(length, 0.0);
        let chances = &mut self.chances[..];
        for entry in damages {
            add_scaled(&mut chances[(most - damage(entry)) as usize..], before.chances, entry.1);
        }
        Ok(())
    }
}

fn add_scaled(sums: &mut [f64], chances: &[f64], weight: f64) {
    for (sum, chance) in sums.iter_mut().zip(chances) {
        *sum += chance * weight;
    }
}

impl HpSlice<'_> {
    pub fn high(self) -> i64 {
        self.low + self.chances.len() as i64 - 1
    }

    pub fn is_empty(self) -> bool {
        self.chances.is_empty()
    }

    pub fn chance(self) -> f64 {
        // Four sums at once, since each addition waits for the last.
        let (fours, rest) = self.chances.as_chunks::<4>();
        let mut sums = [0.0; 4];
        for four in fours {
            add_scaled(&mut sums, four, 1.0);
        }
        sums.iter().chain(rest).sum()
    }

    /// The hit points that have a chance.
    pub fn entries(self) -> impl Iterator<Item = (i64, f64)> {
        (self.low..).zip(self.chances.iter().copied()).filter(|&(_, chance)| chance > 0.0)
    }

    /// The part with `hp` or less, and the rest.
    pub fn split(self, hp: i64) -> (Self, Self) {
        let count = hp.saturating_sub(self.low).saturating_add(1).clamp(0, self.chances.len() as i64);
        let (lower, upper) = self.chances.split_at(count as usize);
        (Self { low: self.low, chances: lower }, Self { low: self.low + count, chances: upper })
    }

    /// Trims the ends whose chances are `floor` or less. Returns the rest, and the chance that was trimmed.
    pub fn above(self, floor: f64) -> (Self, f64) {
        let start = self.chances.iter().position(|&chance| chance > floor).unwrap_or(self.chances.len());
        let end = self.chances.iter().rposition(|&chance| chance > floor).map_or(start, |last| last + 1);
        let lost = self.chances[..start].iter().chain(&self.chances[end..]).sum();
        (Self { low: self.low + start as i64, chances: &self.chances[start..end] }, lost)
    }
}
