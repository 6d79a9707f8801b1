//! Counts an output of very many values in narrow bins, with one addition a trial.
//!
//! A bin holds the values whose [rank](Value::rank) has the same sign and the same leading bits. Its word has the
//! count on top, and below it the sum of each value's next bits, which gives the bin's mean.

use fearless_simd::Simd;
use hitcurve_data::value::Value;

use crate::batch::BATCH;
use crate::kernels::extremes;
use crate::lanes::Lane;
use crate::tally::{Bin, Histogram, MOST_BINS};

const MOST_FRACTION_BITS: u32 = 18;
const COUNT_SHIFT: u32 = 41;
/// The most trials that one counter takes. With more, a count or a sum could overflow its part of the word.
pub(crate) const MOST_TRIALS: u64 = 1 << (63 - COUNT_SHIFT);

/// The first words count zeros. Misses are common, and would wait on each other's addition in one.
const ZERO_WORDS: u64 = 8;
/// The word that takes the strays: the values that have no bin.
const STRAYS: u64 = ZERO_WORDS;
const FIRST_BIN: u64 = STRAYS + 1;
/// A value that was seen so often, and alone in its bin, is taken for a fixed one such as a cap.
const SEEN_OFTEN: u64 = 16;

/// A histogram whose bins are fixed, each packed into one word.
pub(super) struct FineBins {
    grid: BinGrid,
    words: Vec<u64>,
    /// Scratch memory for the [place](BinGrid::locate) of each value in a batch.
    located: Vec<u64>,
    /// The least rank seen.
    least: i64,
    greatest: i64,
}

/// The mapping from ranks to bins.
#[derive(Clone, Copy)]
struct BinGrid {
    dropped_bits: u32,
    fraction_bits: u32,
    /// The bins cover the magnitudes above `base`: so many for positive ranks, then as many for negative.
    base: u64,
    for_each_sign: u64,
}

impl BinGrid {
    /// A rank's place, in fixed point: the position of its word, and then its fraction bits.
    #[inline(always)]
    fn locate(self, is_negative: bool, magnitude: u64, lane: usize) -> u64 {
        let bits = self.fraction_bits;
        let past_base = magnitude.wrapping_sub(self.base).wrapping_sub(1);
        let first = FIRST_BIN << bits;
        let first = if is_negative { first + (self.for_each_sign << bits) } else { first };
        let binned = first.wrapping_add(past_base >> (self.dropped_bits - bits));
        let located =
            if past_base < self.for_each_sign << self.dropped_bits { binned } else { STRAYS << bits };
        if magnitude == 0 { (lane as u64 % ZERO_WORDS) << bits } else { located }
    }

    /// What one value at `place` adds to its word.
    #[inline(always)]
    fn addend(self, place: u64) -> u64 {
        (1 << COUNT_SHIFT) | (place & ((1 << self.fraction_bits) - 1))
    }
}

impl FineBins {
    /// Makes bins that cover all but the very smallest of the magnitudes of `ranks`, which are many.
    pub fn fitted_to(ranks: impl Iterator<Item = i64>) -> Self {
        let mut magnitudes: Vec<u64> = ranks.filter_map(|rank| rank.unsigned_abs().checked_sub(1)).collect();
        let left_out = magnitudes.len() / 4096;
        let (_, &mut low, larger) = magnitudes.select_nth_unstable(left_out);
        let high = larger.iter().copied().fold(low, u64::max);
        // Later values will lie a little further out.
        let margin = (high - low) / 64;
        let low = low.saturating_sub(margin);
        let high = (high + margin).min(i64::MAX as u64);
        let mut dropped_bits = 0;
        while (high >> dropped_bits) - (low >> dropped_bits) >= MOST_BINS as u64 {
            dropped_bits += 1;
        }
        let for_each_sign = (high >> dropped_bits) - (low >> dropped_bits) + 1;
        let grid = BinGrid {
            dropped_bits,
            fraction_bits: dropped_bits.min(MOST_FRACTION_BITS),
            base: low >> dropped_bits << dropped_bits,
            for_each_sign,
        };
        Self {
            grid,
            located: vec![0; BATCH],
            words: vec![0; (FIRST_BIN + 2 * for_each_sign) as usize],
            least: i64::MAX,
            greatest: i64::MIN,
        }
    }

    /// Counts `values`, and hands the rank of each that has no bin to `stray`.
    #[inline(always)]
    pub fn add<S: Simd, T: Lane>(&mut self, simd: S, values: &[T], mut stray: impl FnMut(i64)) {
        let (least, greatest) = extremes(simd, values);
        self.least = self.least.min(least.rank());
        self.greatest = self.greatest.max(greatest.rank());

        let grid = self.grid;
        let located = &mut self.located[..values.len()];
        let lanes = located.iter_mut().zip(values).enumerate();
        if least.rank() >= 0 {
            lanes.for_each(|(lane, (place, value))| *place = grid.locate(false, value.magnitude(), lane));
        } else {
            let zero = T::from_int(0);
            lanes.for_each(|(lane, (place, value))| {
                *place = grid.locate(*value < zero, value.magnitude(), lane)
            });
        }
        let bits = grid.fraction_bits;
        let words = &mut self.words[..];
        let mut count = |place: u64| words[(place >> bits) as usize] += grid.addend(place);
        let (groups, rest) = located.as_chunks::<4>();
        groups.iter().for_each(|group| group.iter().copied().for_each(&mut count));
        rest.iter().copied().for_each(count);
        if std::mem::take(&mut words[STRAYS as usize]) > 0 {
            let strays = located.iter().zip(values).filter(|(place, _)| **place == STRAYS << bits);
            strays.for_each(|(_, value)| stray(value.rank()));
        }
    }

    /// Joins the bins with `singles`: the values counted before the bins were made, and the strays. `prototype` is
    /// any value of the output's type.
    pub fn finish(mut self, singles: Vec<Bin>, prototype: Value) -> Histogram {
        let mut histogram = Histogram::new(singles, self.grid.dropped_bits);
        let mut bins = Vec::new();
        for single in histogram.bins.iter().filter(|bin| bin.least == bin.greatest && bin.count >= SEEN_OFTEN)
        {
            bins.extend(self.take_if_all_are(single.least));
        }
        let zeros: u64 = self.words[..ZERO_WORDS as usize].iter().map(|word| word >> COUNT_SHIFT).sum();
        let (positive, negative) =
            self.words[FIRST_BIN as usize..].split_at(self.grid.for_each_sign as usize);
        bins.extend(
            negative.iter().enumerate().rev().filter_map(|(at, &word)| self.bin(-1, at, word, prototype)),
        );
        bins.extend((zeros > 0).then(|| Bin::of(prototype.with_rank(0), zeros)));
        bins.extend(positive.iter().enumerate().filter_map(|(at, &word)| self.bin(1, at, word, prototype)));
        histogram.merge(Histogram::new(bins, self.grid.dropped_bits));
        histogram
    }

    /// Empties the bin of `value`, if its sum shows nothing else in it.
    fn take_if_all_are(&mut self, value: Value) -> Option<Bin> {
        let place = self.grid.locate(value.rank() < 0, value.rank().unsigned_abs(), 0);
        let position = place >> self.grid.fraction_bits;
        let each = self.grid.addend(place);
        let word = &mut self.words[position as usize];
        let count = *word >> COUNT_SHIFT;
        if position < FIRST_BIN || count == 0 || *word != count * each {
            return None;
        }
        *word = 0;
        Some(Bin::of(value, count))
    }

    /// Unpacks the word at position `at` among those of one sign. `None` if it is empty.
    fn bin(&self, sign: i128, at: usize, word: u64, prototype: Value) -> Option<Bin> {
        let count = word >> COUNT_SHIFT;
        if count == 0 {
            return None;
        }
        let width = 1u64 << self.grid.dropped_bits;
        let first = i128::from(self.grid.base + at as u64 * width) + 1;
        let seen = |magnitude: i128| {
            prototype.with_rank((sign * magnitude).clamp(self.least.into(), self.greatest.into()) as i64)
        };
        let [near, far] = [first, first + i128::from(width) - 1].map(seen);
        let least = near.min(far);
        let greatest = near.max(far);

        // Each fraction stands for the middle of the ranks that share it.
        let ranks_in_fraction = (1u64 << (self.grid.dropped_bits - self.grid.fraction_bits)) as f64;
        let mean_fraction = (word % (1 << COUNT_SHIFT)) as f64 / count as f64;
        let past_first = (mean_fraction + 0.5) * ranks_in_fraction - 0.5;
        let whole = prototype.with_rank((sign * (first + past_first as i128)) as i64).float();
        let mean =
            if let Value::Int(_) = prototype { whole + sign as f64 * past_first.fract() } else { whole };
        // Within so narrow a bin, values lie evenly.
        let reach = greatest.float() - least.float();
        let squares = (count - 1) as f64 * reach * reach / 12.0;
        Some(Bin { least, greatest, count, mean: mean.clamp(least.float(), greatest.float()), squares })
    }
}
