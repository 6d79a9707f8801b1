//! Counts what trials yield, in memory that does not grow with their number.

use std::collections::hash_map::Entry;

use fearless_simd::Simd;
use rustc_hash::FxHashMap;

use super::batch::{BATCH, COLUMNS};
use super::kernels::map;
use super::lanes::{Lane, Lanes, Register, Registers, Slot, Width, with_lane_type};
use super::mask::Mask;
use crate::rules::range::Range;
use crate::value::Value;

/// Past this many different values, neighbours share a bin.
const MOST_BINS: usize = 1 << 14;
/// An int with no more possible values than this is counted in a plain array.
const WIDEST_ARRAY: u64 = 1 << 16;
/// With no more than this, a vector pass for each value is quicker than an increment for each trial.
const FEW_VALUES: usize = 48;
/// Equal neighbours would wait on each other's increment, so they go to separate counters.
const SPLITS: usize = 4;

/// What a run of trials gave.
#[derive(Debug, PartialEq)]
pub(crate) struct Tally {
    pub trials: u64,
    /// A count for each of the program's endings.
    pub endings: Vec<u64>,
    pub yields: Vec<Histogram>,
}

impl Tally {
    pub fn merge(mut self, later: Self) -> Self {
        self.trials += later.trials;
        for (count, more) in self.endings.iter_mut().zip(later.endings) {
            *count += more;
        }
        for (histogram, more) in self.yields.iter_mut().zip(later.yields) {
            histogram.merge(more);
        }
        self
    }
}

/// The trials whose values have the same [rank](Value::rank) once the low bits are dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bin {
    pub least: Value,
    pub greatest: Value,
    pub count: u64,
    /// The mean, and the sum of squared distances from it.
    pub mean: f64,
    pub squares: f64,
}

impl Bin {
    fn of(value: Value, count: u64) -> Self {
        Self { least: value, greatest: value, count, mean: value.float() + 0.0, squares: 0.0 }
    }

    /// Chan's update, which stays accurate when the spread is small beside the mean.
    fn absorb(&mut self, other: &Self) {
        let gap = other.mean - self.mean;
        let its_share = other.count as f64 / (self.count + other.count) as f64;
        self.squares += other.squares + gap * gap * self.count as f64 * its_share;
        self.mean += gap * its_share;
        self.count += other.count;
        self.least = self.least.min(other.least);
        self.greatest = self.greatest.max(other.greatest);
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Histogram {
    /// In order of value.
    pub bins: Vec<Bin>,
    dropped_bits: u32,
}

/// Zero, which is what a miss yields, always has a bin to itself.
fn key(value: Value, dropped_bits: u32) -> i64 {
    match value.rank() {
        rank @ ..=0 => rank >> dropped_bits,
        rank => ((rank - 1) >> dropped_bits) + 1,
    }
}

impl Histogram {
    fn new(bins: Vec<Bin>, dropped_bits: u32) -> Self {
        let mut histogram = Self { bins, dropped_bits };
        loop {
            let bits = histogram.dropped_bits;
            histogram.bins.dedup_by(|later, kept| {
                let same = key(later.least, bits) == key(kept.least, bits);
                if same {
                    kept.absorb(later);
                }
                same
            });
            if histogram.bins.len() <= MOST_BINS {
                return histogram;
            }
            histogram.dropped_bits += 1;
        }
    }

    pub fn count_of_true(&self) -> u64 {
        self.bins.last().filter(|bin| bin.least.is_true()).map_or(0, |bin| bin.count)
    }

    fn merge(&mut self, later: Self) {
        let mut bins = std::mem::take(&mut self.bins);
        bins.extend(later.bins);
        bins.sort_by_key(|bin| bin.least.rank());
        *self = Self::new(bins, self.dropped_bits.max(later.dropped_bits));
    }
}

pub(super) enum Counter {
    Truths { yes: u64, no: u64 },
    Array { low: i64, counts: Vec<[u32; SPLITS]> },
    Map { bins: FxHashMap<i64, Bin>, dropped_bits: u32 },
}

impl Counter {
    pub fn new(range: Range, trials: u64) -> Self {
        match (range.low, range.high) {
            (Value::Bool(_), _) => Self::Truths { yes: 0, no: 0 },
            (Value::Int(low), Value::Int(high)) if high.abs_diff(low) < WIDEST_ARRAY.min(trials * 8) => {
                Self::Array { low, counts: vec![[0; SPLITS]; high.abs_diff(low) as usize + 1] }
            }
            _ => Self::Map { bins: FxHashMap::default(), dropped_bits: 0 },
        }
    }

    /// Counts the first `size` lanes, which are those of `all`.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        registers: &Registers,
        register: Register,
        all: &Mask,
        size: usize,
    ) {
        match self {
            Self::Truths { yes, no } => {
                let held = registers.mask(Slot::Register(register)).and(simd, all).count(simd);
                *yes += held;
                *no += size as u64 - held;
            }
            Self::Array { low, counts }
                if counts.len() <= FEW_VALUES && size == BATCH && register.width == Width::I16 =>
            {
                count_value_by_value(registers.all().lanes(register), *low as i16, counts);
            }
            Self::Array { low, counts } => with_lane_type!(register.width, T => {
                count_in_array(&registers.all().lanes::<T>(register)[..size], *low, counts);
            }; I16 i16, I32 i32, I64 i64),
            Self::Map { bins, dropped_bits } => {
                let mut count = |value: Value| match bins.entry(key(value, *dropped_bits)) {
                    Entry::Occupied(kept) if *dropped_bits == 0 => kept.into_mut().count += 1,
                    Entry::Occupied(kept) => kept.into_mut().absorb(&Bin::of(value, 1)),
                    Entry::Vacant(place) => {
                        place.insert(Bin::of(value, 1));
                    }
                };
                if register.width == Width::F64 {
                    for &value in &registers.all().lanes(register)[..size] {
                        count(Value::Float(value));
                    }
                } else {
                    for lane in 0..size {
                        count(registers.get(Slot::Register(register), lane));
                    }
                }
                if bins.len() > MOST_BINS {
                    let coarser = sorted(bins, *dropped_bits);
                    *dropped_bits = coarser.dropped_bits;
                    bins.extend(coarser.bins.into_iter().map(|bin| (key(bin.least, *dropped_bits), bin)));
                }
            }
        }
    }

    pub fn finish(self) -> Histogram {
        let counted: Vec<(Value, u64)> = match self {
            Self::Map { mut bins, dropped_bits } => return sorted(&mut bins, dropped_bits),
            Self::Truths { yes, no } => vec![(Value::Bool(false), no), (Value::Bool(true), yes)],
            Self::Array { low, counts } => {
                let total = |splits: &[u32; SPLITS]| splits.iter().map(|&count| u64::from(count)).sum();
                counts
                    .iter()
                    .enumerate()
                    .map(|(offset, splits)| (Value::Int(low + offset as i64), total(splits)))
                    .collect()
            }
        };
        let seen = counted.into_iter().filter(|&(_, count)| count > 0);
        Histogram::new(seen.map(|(value, count)| Bin::of(value, count)).collect(), 0)
    }
}

fn sorted(bins: &mut FxHashMap<i64, Bin>, dropped_bits: u32) -> Histogram {
    let mut bins: Vec<Bin> = bins.drain().map(|(_, bin)| bin).collect();
    bins.sort_unstable_by_key(|bin| bin.least.rank());
    Histogram::new(bins, dropped_bits)
}

#[inline(always)]
fn count_value_by_value(values: &Lanes<i16>, low: i16, counts: &mut [[u32; SPLITS]]) {
    let mut offsets = [0u8; BATCH];
    map(&mut offsets, values, |value| value.wrapping_sub(low) as u8);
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

fn count_in_array<T: Lane>(values: &[T], low: i64, counts: &mut [[u32; SPLITS]]) {
    let (groups, rest) = values.as_chunks::<SPLITS>();
    for group in groups {
        for (split, value) in group.iter().enumerate() {
            counts[(value.int() - low) as usize][split] += 1;
        }
    }
    for value in rest {
        counts[(value.int() - low) as usize][0] += 1;
    }
}
