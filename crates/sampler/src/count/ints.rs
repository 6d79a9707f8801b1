//! Counts ints that lie close together, whatever bounds the program puts on them.

use fearless_simd::Simd;
use hitcurve_data::value::Value;

use crate::batch::{BATCH, COLUMNS};
use crate::kernels::extremes;
use crate::lanes::Lane;
use crate::tally::{Bin, Histogram};

/// Values that span this many are too far apart for an array.
const WIDEST_ARRAY: u64 = 1 << 16;
/// Up to this span, a vector pass for each value is quicker than an increment for each trial.
const FEW_VALUES: u64 = 48;
/// Up to this span, a vector pass for each value is quicker even than counting in pairs.
const VERY_FEW_VALUES: u64 = 16;
/// Equal neighbours would wait on each other's increment, so they go to separate counters.
const SPLITS: usize = 4;
/// Two values out of so many make one index, into a table that still fits the first-level cache.
const PAIRED: usize = 64;
/// Fewer trials do not repay clearing and reading the table of pairs.
const FEWEST_TRIALS_TO_PAIR: u64 = 1 << 15;

/// An array of counts, indexed by value.
pub(crate) struct CloseInts {
    /// The program's bounds: no value lies outside `floor..=ceiling`.
    floor: i64,
    ceiling: i64,
    pub(super) trials: u64,
    /// The value that `counts` starts with. The array grows to cover what is seen.
    low: i64,
    counts: Vec<[u32; SPLITS]>,
    pairs: Option<PairCounts>,
}

/// Counts two trials with one increment, in a table indexed by both of their values.
struct PairCounts {
    low: i64,
    counts: Box<[u32; PAIRED * PAIRED]>,
}

impl CloseInts {
    pub(super) fn new(floor: i64, ceiling: i64, trials: u64) -> Self {
        Self { floor, ceiling, trials, low: floor, counts: Vec::new(), pairs: None }
    }

    /// Counts nothing, and returns false, if the values lie too far from each other or from earlier ones.
    #[inline(always)]
    pub(super) fn add<S: Simd, T: Lane>(&mut self, simd: S, values: &[T]) -> bool {
        let (least, greatest) = self.bounds_of(simd, values);
        if !self.cover(least, greatest) {
            return false;
        }
        let span = greatest.abs_diff(least) + 1;
        let may_pair =
            span > VERY_FEW_VALUES && span <= PAIRED as u64 && self.trials >= FEWEST_TRIALS_TO_PAIR;
        if may_pair && let Ok(values) = values.try_into() {
            let pairs = self.pairs.get_or_insert_with(|| PairCounts::around(least, greatest, self.floor));
            if pairs.holds(least) && pairs.holds(greatest) {
                pairs.add(values);
                return true;
            }
        }
        let counts = &mut self.counts[least.abs_diff(self.low) as usize..][..span as usize];
        if span <= FEW_VALUES {
            count_value_by_value(values, least, counts);
        } else {
            count_one_by_one(values, least, counts);
        }
        true
    }

    #[inline(always)]
    fn bounds_of<S: Simd, T: Lane>(&self, simd: S, values: &[T]) -> (i64, i64) {
        // Where the program's bounds already make counting quick, closer ones are not worth finding.
        let quick_span = if self.trials >= FEWEST_TRIALS_TO_PAIR { PAIRED as u64 } else { 8 };
        if self.ceiling.abs_diff(self.floor) < quick_span {
            return (self.floor, self.ceiling);
        }
        let (least, greatest) = extremes(simd, values);
        (least.int(), greatest.int())
    }

    /// Grows the array to cover `least..=greatest`. Returns false if it would be too wide.
    fn cover(&mut self, mut least: i64, mut greatest: i64) -> bool {
        if let Some(last) = self.counts.len().checked_sub(1) {
            let high = self.low + last as i64;
            if self.low <= least && greatest <= high {
                return true;
            }
            least = least.min(self.low);
            greatest = greatest.max(high);
        }
        let reach = greatest.abs_diff(least);
        if reach >= WIDEST_ARRAY.min(self.trials * 8) {
            return false;
        }
        let slack = reach as i64 / 8;
        let low = least.saturating_sub(slack).max(self.floor);
        let high = greatest.saturating_add(slack).min(self.ceiling);
        let mut counts = vec![[0; SPLITS]; high.abs_diff(low) as usize + 1];
        if !self.counts.is_empty() {
            counts[self.low.abs_diff(low) as usize..][..self.counts.len()].copy_from_slice(&self.counts);
        }
        self.low = low;
        self.counts = counts;
        true
    }

    pub(super) fn finish(mut self) -> Histogram {
        if let Some(pairs) = self.pairs {
            for (index, &count) in pairs.counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                for offset in [index / PAIRED, index % PAIRED] {
                    self.counts[(pairs.low + offset as i64).abs_diff(self.low) as usize][0] += count;
                }
            }
        }
        let totals = self.counts.iter().map(|splits| u64::from(splits.iter().sum::<u32>()));
        let seen = totals.enumerate().filter(|&(_, count)| count > 0);
        Histogram::new(
            seen.map(|(offset, count)| Bin::of(Value::Int(self.low + offset as i64), count)).collect(),
            0,
        )
    }
}

impl PairCounts {
    fn around(least: i64, greatest: i64, floor: i64) -> Self {
        let spare = PAIRED as i64 - 1 - (greatest - least);
        Self { low: least.saturating_sub(spare / 2).max(floor), counts: Box::new([0; PAIRED * PAIRED]) }
    }

    fn holds(&self, value: i64) -> bool {
        value >= self.low && value.abs_diff(self.low) < PAIRED as u64
    }

    #[inline(always)]
    fn add<T: Lane>(&mut self, values: &[T; BATCH]) {
        let offset = |value: T| (value.int() as u16).wrapping_sub(self.low as u16);
        let mut indices = [0u16; BATCH / 2];
        for (lane, index) in indices.iter_mut().enumerate() {
            let first = offset(values[lane]).wrapping_mul(PAIRED as u16);
            *index = first.wrapping_add(offset(values[lane + BATCH / 2]));
        }
        for group in indices.as_chunks::<8>().0 {
            for &index in group {
                self.counts[usize::from(index)] += 1;
            }
        }
    }
}

/// Makes a vector pass over the batch for each possible value.
#[inline(always)]
fn count_value_by_value<T: Lane>(values: &[T], low: i64, counts: &mut [[u32; SPLITS]]) {
    let mut offsets = [u8::MAX; BATCH];
    for (offset, value) in offsets.iter_mut().zip(values) {
        *offset = (value.int() as u8).wrapping_sub(low as u8);
    }
    for (offset, splits) in counts.iter_mut().enumerate() {
        let mut matches = [0u8; COLUMNS];
        for row in offsets.as_chunks::<COLUMNS>().0 {
            for (sum, &seen) in matches.iter_mut().zip(row) {
                *sum = sum.wrapping_add(u8::from(seen == offset as u8));
            }
        }
        splits[0] += matches.iter().map(|&sum| u32::from(sum)).sum::<u32>();
    }
}

/// Makes an increment for each trial. The indices are worked out first, since that much can be done on vectors.
#[inline(always)]
fn count_one_by_one<T: Lane>(values: &[T], low: i64, counts: &mut [[u32; SPLITS]]) {
    let mut indices = [0u32; BATCH];
    let indices = &mut indices[..values.len()];
    for (lane, (index, value)) in indices.iter_mut().zip(values).enumerate() {
        let offset = (value.int() as u32).wrapping_sub(low as u32);
        *index = offset.wrapping_mul(SPLITS as u32).wrapping_add((lane % SPLITS) as u32);
    }
    let counts = counts.as_flattened_mut();
    let (groups, rest) = indices.as_chunks::<8>();
    for group in groups {
        group.iter().for_each(|&index| counts[index as usize] += 1);
    }
    rest.iter().for_each(|&index| counts[index as usize] += 1);
}
