//! The chances of states that differ only in the fighters' hit points, as a dense matrix.
//!
//! It has a line for each value of the attacker's hit points, and along a line lie the defender's. Damage is then a
//! convolution along one axis. Hit points that are no axis have the one coordinate 0.

use fearless_simd::dispatch;
use hitcurve_base::simd::level;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{PerTeam, Team};
use smallvec::SmallVec;

use super::effort::{ChainResult, WorkMeter, hold};
use crate::distribution::dense::{PARTIAL_SUMS, STRIP, add_scaled, add_up, convolve, drop_up_to};

const OUTER: Team = Team::Attacker;
const INNER: Team = Team::Defender;

/// A matrix of chances, which grows to take in what is added to it.
#[derive(Default)]
pub(super) struct Block {
    low: PerTeam<i64>,
    size: PerTeam<usize>,
    chances: SmallVec<[f64; 2]>,
    times_grown: u32,
}

/// A rectangle of a [`Block`]. To change its `low` shifts the hit points.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub low: PerTeam<i64>,
    size: PerTeam<usize>,
    /// From its first chance on.
    chances: &'a [f64],
    /// The distance from one line to the next.
    pitch: usize,
}

impl Block {
    pub fn whole(&self) -> View<'_> {
        View { low: self.low, size: self.size, chances: &self.chances, pitch: self.size[INNER] }
    }

    pub fn len(&self) -> usize {
        self.chances.len()
    }

    /// Adds `more` times `weight`.
    pub fn add(&mut self, more: View<'_>, weight: f64) -> ChainResult {
        let own = self.whole();
        let is_outside = |axis: Team| more.low[axis] < own.low[axis] || more.high(axis) > own.high(axis);
        if own.is_empty() {
            (self.low, self.size) = (more.low, more.size);
            self.chances = SmallVec::from_elem(0.0, more.len());
        } else if Team::BOTH.into_iter().any(is_outside) {
            self.grow_around(more)?;
        }
        self.add_within(more, weight);
        Ok(())
    }

    fn grow_around(&mut self, more: View<'_>) -> ChainResult {
        let own = self.whole();
        let mut wider = Self { times_grown: self.times_grown + 1, ..Self::default() };
        for axis in Team::BOTH {
            // A block that keeps growing takes some slack, so that it is copied only a few times.
            let slack = if self.times_grown > 2 { own.size[axis] as i64 / 4 } else { 0 };
            let low = if more.low[axis] < own.low[axis] { more.low[axis] - slack } else { own.low[axis] };
            let high =
                if more.high(axis) > own.high(axis) { more.high(axis) + slack } else { own.high(axis) };
            hold(high.abs_diff(low))?;
            (wider.low[axis], wider.size[axis]) = (low, (high - low + 1) as usize);
        }
        let area = wider.size[OUTER].saturating_mul(wider.size[INNER]);
        hold(area)?;
        wider.chances = SmallVec::from_vec(vec![0.0; area]);
        wider.add_within(own, 1.0);
        *self = wider;
        Ok(())
    }

    fn add_within(&mut self, more: View<'_>, weight: f64) {
        let [line, column] = Team::BOTH.map(|axis| (more.low[axis] - self.low[axis]) as usize);
        let pitch = self.size[INNER];
        let sums = &mut self.chances[line * pitch + column..];
        dispatch!(level(), _simd => match more.flat().filter(|_| more.size[INNER] == pitch) {
            Some(chances) => add_scaled(sums, chances, weight),
            None => {
                for (sums, chances) in sums.chunks_mut(pitch).zip(more.lines()) {
                    add_scaled(sums, chances, weight);
                }
            }
        });
    }

    /// Sets each chance of `floor` or less to 0, and returns what those added up to.
    pub fn drop_up_to(&mut self, floor: f64) -> f64 {
        drop_up_to(&mut self.chances, floor)
    }
}

impl<'a> View<'a> {
    /// One state, which is certain.
    pub fn certain(low: PerTeam<i64>) -> Self {
        Self { low, size: PerTeam([1, 1]), chances: &[1.0], pitch: 1 }
    }

    /// One line, which starts at `low`.
    pub fn line(low: i64, chances: &'a [f64]) -> Self {
        Self { low: PerTeam([0, low]), size: PerTeam([1, chances.len()]), chances, pitch: chances.len() }
    }

    #[inline]
    pub fn high(self, axis: Team) -> i64 {
        self.low[axis] + self.size[axis] as i64 - 1
    }

    #[inline]
    pub fn len(self) -> usize {
        self.size[OUTER] * self.size[INNER]
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The part from `low` to `high` on one axis, which may be empty.
    #[inline]
    pub fn between(mut self, axis: Team, low: i64, high: i64) -> Self {
        let (low, high) = (low.max(self.low[axis]), high.min(self.high(axis)));
        if low > high || self.is_empty() {
            self.size[axis] = 0;
            return self;
        }
        let step = if axis == OUTER { self.pitch } else { 1 };
        self.chances = &self.chances[(low - self.low[axis]) as usize * step..];
        (self.low[axis], self.size[axis]) = (low, (high - low + 1) as usize);
        self
    }

    /// Without the lines and columns at its edges that have no chance.
    pub fn trimmed(mut self) -> Self {
        for axis in Team::BOTH {
            let has_chance =
                |&hp: &i64| self.between(axis, hp, hp).lines().flatten().any(|&chance| chance > 0.0);
            let mut all = self.low[axis]..=self.high(axis);
            let low = all.find(has_chance).unwrap_or(i64::MAX);
            self = self.between(axis, low, all.rfind(has_chance).unwrap_or(low));
        }
        self
    }

    /// The sum of all its chances.
    #[inline]
    pub fn chance(self) -> f64 {
        if self.len() == 1 {
            return self.chances[0];
        }
        let mut sums = [0.0; PARTIAL_SUMS];
        dispatch!(level(), _simd => match self.flat() {
            Some(chances) => add_up(&mut sums, chances),
            None => {
                for line in self.lines() {
                    add_up(&mut sums, line);
                }
            }
        });
        sums.iter().sum()
    }

    /// The chance of each value along one axis, from its `low` up.
    pub fn marginal(self, axis: Team) -> Vec<f64> {
        if let Some(chances) = self.flat().filter(|_| self.size[axis.other()] == 1 || self.is_empty()) {
            return chances.to_vec();
        }
        let mut marginal = vec![0.0; self.size[axis]];
        dispatch!(level(), _simd => {
            for (number, line) in self.lines().enumerate() {
                if axis == INNER {
                    add_scaled(&mut marginal, line, 1.0);
                } else {
                    let mut sums = [0.0; PARTIAL_SUMS];
                    add_up(&mut sums, line);
                    marginal[number] = sums.iter().sum();
                }
            }
        });
        marginal
    }

    #[inline(always)]
    fn lines(self) -> impl Iterator<Item = &'a [f64]> {
        let lines = if self.size[INNER] == 0 { 0 } else { self.size[OUTER] };
        (0..lines).map(move |line| &self.chances[line * self.pitch..][..self.size[INNER]])
    }

    /// All its chances as one slice, if nothing lies between its lines.
    #[inline(always)]
    fn flat(self) -> Option<&'a [f64]> {
        (self.size[INNER] == self.pitch || self.size[OUTER] <= 1).then(|| &self.chances[..self.len()])
    }
}

/// Convolves blocks with damage, in memory that it keeps for the next.
#[derive(Default)]
pub(super) struct Convolution {
    /// The input with the output's pitch, between margins of zeros.
    padded: Vec<f64>,
    output: Vec<f64>,
    /// How far each damage moves a chance in the flat arrays, with its probability.
    taps: Vec<(usize, f64)>,
}

impl Convolution {
    /// What `damages`, which are in order, make of the hit points along `axis`. Hit points of `fallen` or less are
    /// all alike, so no damage counts as more than what takes the highest there.
    pub fn of(
        &mut self,
        before: View<'_>,
        axis: Team,
        damages: &[(Value, f64)],
        fallen: Option<i64>,
        meter: &mut WorkMeter,
    ) -> ChainResult<View<'_>> {
        let enough = fallen.map_or(i64::MAX, |fallen| before.high(axis).saturating_sub(fallen));
        let damage = |entry: &(Value, f64)| entry.0.int().min(enough);
        let (least, most) = (damage(&damages[0]), damage(&damages[damages.len() - 1]));
        hold(most.abs_diff(least))?;
        let (mut low, mut size) = (before.low, before.size);
        low[axis] -= most;
        size[axis] += (most - least) as usize;
        let (pitch, length) = (size[INNER], size[OUTER].saturating_mul(size[INNER]));
        hold(length)?;
        let step = if axis == OUTER { pitch } else { 1 };
        self.taps.clear();
        for entry in damages.iter().rev() {
            match (self.taps.last_mut(), (most - damage(entry)) as usize * step) {
                (Some((last, chance)), offset) if *last == offset => *chance += entry.1,
                (_, offset) => self.taps.push((offset, entry.1)),
            }
        }
        let filled = (before.size[OUTER] - 1) * pitch + before.size[INNER];
        meter.spend_passes(self.taps.len(), filled + STRIP)?;
        meter.spend_passes(4, length)?;

        // With gaps between the lines, a convolution along either axis is one over a flat array.
        self.padded.clear();
        self.padded.resize(STRIP, 0.0);
        match before.flat().filter(|_| axis == OUTER) {
            Some(chances) => self.padded.extend_from_slice(chances),
            None => {
                for (number, line) in before.lines().enumerate() {
                    self.padded.resize(STRIP + number * pitch, 0.0);
                    self.padded.extend_from_slice(line);
                }
            }
        }
        self.padded.resize(filled + 2 * STRIP, 0.0);
        convolve(&mut self.output, length, &self.padded, &self.taps);
        Ok(View { low, size, chances: &self.output, pitch })
    }
}
