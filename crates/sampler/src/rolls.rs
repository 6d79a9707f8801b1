//! Turns random bits into rolls. Every trial has bits of its own, and no roll is biased.

use bytemuck::{cast, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u16x32, u64x8};
use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Fault, Roll};

use super::batch::BATCH;
use super::kernels::pack;
use super::lanes::{Lane, Lanes};
use super::mask::Mask;
use super::random::{GENERATORS, Random};

/// Binary digits drawn for every lane of a chance: enough to settle most batches whole.
const PLANES: u32 = 11;

/// A 16-bit draw is redrawn lane by lane; past this many rejected patterns, 32 bits are quicker.
pub(super) const MOST_NARROW_REJECTS: u32 = 1024;

/// One word serves two rolls if no more patterns than this are then rejected, so that most batches redraw none.
const MOST_PAIRED_REJECTS: u32 = 64;

#[repr(align(64))]
struct Scratch([u64; BATCH]);

/// Draws rolls, for a whole batch or for one trial.
pub(super) struct Roller {
    random: Random,
    scratch: Scratch,
}

/// A probability as 64 binary digits, or `None` for certainty.
pub(super) fn digits_of(probability: f64) -> Option<u64> {
    (probability < 1.0).then(|| (probability * 2f64.powi(64)) as u64)
}

/// The top 52 bits of `word` as a real in `[low, high)`.
fn real(word: u64, low: f64, high: f64) -> f64 {
    let unit = f64::from_bits(word >> 12 | 1f64.to_bits()) - 1.0;
    (unit * (high - low) + low).min(high.next_down())
}

/// Reads a loop's factors from memory in each iteration. Left alone, the compiler widens them once, outside the loop,
/// and then fails to see that one "multiply high" instruction would do.
#[inline(always)]
fn reloaded<T: Copy>(factors: &T) -> T {
    *std::hint::black_box(factors)
}

/// Defines a kernel that draws `low..low + count` from random words of one size, by Lemire's method: the high half of
/// `word × count` is the roll, unless the low half is below the rejection threshold, `2^bits mod count`.
///
/// A word may serve several `ROLLS`: each low half is the next one's word, and the last is held against
/// `2^bits mod count^ROLLS` (Brackett-Rozinsky and Lemire, 2024).
macro_rules! between {
    ($name:ident, $word:ty, $wide:ty) => {
        #[inline(always)]
        fn $name<S: Simd, T: Lane, const ROLLS: usize>(
            &mut self,
            simd: S,
            target: &mut Lanes<T>,
            low: i64,
            count: $word,
            active: &Mask,
        ) {
            const STEP: usize = 64 / size_of::<$word>();
            let outcomes = count.pow(ROLLS as u32);
            let threshold = outcomes.wrapping_neg() % outcomes;
            let offset = T::from_int(low);
            let remainders: &mut [[$word; STEP]] = cast_slice_mut(&mut self.scratch.0);
            let counts = [count; STEP];
            let mut least = [<$word>::MAX; STEP];
            self.random.stream(
                simd,
                #[inline(always)]
                |stream| {
                    let rolls = target.as_chunks_mut::<STEP>().0.as_chunks_mut::<ROLLS>().0;
                    for (rolls, kept) in rolls.iter_mut().zip(remainders.as_chunks_mut::<ROLLS>().0) {
                        let mut rest: [$word; STEP] = cast(stream.next().to_array());
                        for rolls in rolls {
                            let counts = reloaded(&counts);
                            let mut high = [offset; STEP];
                            for lane in 0..STEP {
                                let product = <$wide>::from(rest[lane]) * <$wide>::from(counts[lane]);
                                high[lane] = T::from_int((product >> <$word>::BITS) as i64).add(offset);
                                rest[lane] = rest[lane].wrapping_mul(counts[lane]);
                            }
                            *rolls = high;
                        }
                        for lane in 0..STEP {
                            least[lane] = least[lane].min(rest[lane]);
                        }
                        *kept = [rest; ROLLS];
                    }
                },
            );
            if least.iter().fold(<$word>::MAX, |least, &rest| least.min(rest)) < threshold {
                let remainders = &remainders.as_flattened()[..BATCH];
                let rejected = pack::<$word>(|lane| remainders[lane] < threshold);
                rejected.and(simd, active).for_each(simd, |lane| {
                    target[lane] = T::from_int(self.random.up_to(u64::from(count) - 1) as i64).add(offset);
                });
            }
        }
    };
}

/// Defines a kernel for Lemire's method with a count for each lane. The threshold is less than the count, so only a
/// low half below the count needs the division that finds it.
macro_rules! below_each {
    ($name:ident, $word:ty, $wide:ty) => {
        #[inline(always)]
        fn $name<S: Simd, T: Lane>(
            &mut self,
            simd: S,
            target: &mut Lanes<T>,
            counts: &Lanes<T>,
            active: &Mask,
        ) {
            let words = &mut self.scratch.0[..BATCH * size_of::<$word>() / 8];
            self.random.stream(
                simd,
                #[inline(always)]
                |stream| {
                    for words in words.as_chunks_mut::<GENERATORS>().0 {
                        *words = stream.next().to_array();
                    }
                },
            );
            let words: &Lanes<$word> = &cast_slice(words).as_chunks().0[0];
            let count = |lane: usize| counts[lane].int() as $word;
            for lane in 0..BATCH {
                let product = <$wide>::from(words[lane]) * <$wide>::from(count(lane));
                target[lane] = T::from_int((product >> <$word>::BITS) as i64);
            }
            let rest = |lane: usize| words[lane].wrapping_mul(count(lane));
            pack::<$word>(|lane| rest(lane) < count(lane)).and(simd, active).for_each(simd, |lane| {
                if rest(lane) < count(lane).wrapping_neg() % count(lane) {
                    target[lane] = T::from_int(self.random.up_to(u64::from(count(lane)) - 1) as i64);
                }
            });
        }
    };
}

impl Roller {
    pub fn new() -> Self {
        Self { random: Random::new(0), scratch: Scratch([0; BATCH]) }
    }

    pub fn seed(&mut self, seed: u64) {
        self.random = Random::new(seed);
    }

    /// True where a lane's own random fraction is below `digits`. The comparison is bit-sliced: a binary digit at a
    /// time, for all lanes at once. Each digit settles half of the lanes that are still open.
    #[inline(always)]
    pub fn chance<S: Simd>(&mut self, simd: S, digits: u64, active: &Mask) -> Mask {
        let planes = PLANES.min(64 - digits.trailing_zeros());
        let mut below = Mask::NONE;
        let mut open = Mask::NONE;
        self.random.stream(
            simd,
            #[inline(always)]
            |stream| {
                for half in 0..2 {
                    let mut alike = active.half(simd, half);
                    let mut settled_below = u64x8::splat(simd, 0);
                    let mut rest = digits;
                    let mut left = planes;
                    while left > 0 {
                        // A lane is below if it first differs within a run of our ones.
                        let is_one = rest >> 63 == 1;
                        let before = alike;
                        let run = left.min(if is_one { rest.leading_ones() } else { rest.leading_zeros() });
                        for _ in 0..run {
                            // A set bit means that the lane's digit is the same as ours, which is as likely as not.
                            alike &= stream.next();
                        }
                        if is_one {
                            settled_below |= before ^ alike;
                        }
                        rest <<= run;
                        left -= run;
                    }
                    below.0[half] = settled_below.to_array();
                    open.0[half] = alike.to_array();
                }
            },
        );
        // The open lanes have matched every digit so far, so a word of their own decides against the rest.
        if digits << planes != 0 {
            open.for_each(simd, |lane| below.set(lane, self.random.word() < digits << planes));
        }
        below
    }

    /// Draws from a `count` that is a power of two up to 16, which needs four bits at most and no redraw.
    #[inline(always)]
    fn between_nibbles<S: Simd, T: Lane>(&mut self, simd: S, target: &mut Lanes<T>, low: i64, count: u16) {
        const STEP: usize = 32;
        let offset = T::from_int(low);
        self.random.stream(
            simd,
            #[inline(always)]
            |stream| {
                for four in target.as_chunks_mut::<STEP>().0.as_chunks_mut::<4>().0 {
                    let mut words = stream.next().bitcast::<u16x32<S>>();
                    for rolls in four {
                        let nibbles = (words & (count - 1)).to_array();
                        for lane in 0..STEP {
                            rolls[lane] = T::from_int(nibbles[lane].into()).add(offset);
                        }
                        words >>= 4;
                    }
                }
            },
        );
    }

    between!(between_16, u16, u32);
    between!(between_32, u32, u64);

    /// Draws a uniform int in `low..low + count` for each `active` lane.
    #[inline(always)]
    pub fn between<S: Simd, T: Lane>(
        &mut self,
        simd: S,
        target: &mut Lanes<T>,
        low: i64,
        count: u32,
        active: &Mask,
    ) {
        if active.is_sparse(simd) {
            return active.for_each(simd, |lane| {
                target[lane] = T::from_int(low + self.random.up_to(u64::from(count) - 1) as i64);
            });
        }
        match u16::try_from(count) {
            Ok(count @ (2 | 4 | 8 | 16)) => self.between_nibbles(simd, target, low, count),
            Ok(count @ ..256) if (1 << 16) % u32::from(count * count) <= MOST_PAIRED_REJECTS => {
                self.between_16::<S, T, 2>(simd, target, low, count, active)
            }
            Ok(count) if (1 << 16) % u32::from(count) <= MOST_NARROW_REJECTS => {
                self.between_16::<S, T, 1>(simd, target, low, count, active)
            }
            _ => self.between_32::<S, T, 1>(simd, target, low, count, active),
        }
    }

    below_each!(below_each_16, u16, u32);
    below_each!(below_each_32, u32, u64);

    /// Draws a uniform int from 0 to below each lane's count. A lane whose count is not positive gets any value.
    #[inline(always)]
    pub fn below_each<S: Simd, T: Lane>(
        &mut self,
        simd: S,
        target: &mut Lanes<T>,
        counts: &Lanes<T>,
        active: &Mask,
    ) {
        if size_of::<T>() == size_of::<u16>() {
            self.below_each_16(simd, target, counts, active);
        } else {
            self.below_each_32(simd, target, counts, active);
        }
    }

    /// Draws a uniform real in `[low, high)` for every lane.
    #[inline(always)]
    pub fn uniform<S: Simd>(&mut self, simd: S, target: &mut Lanes<f64>, low: f64, high: f64) {
        let below_high = high.next_down();
        self.random.stream(
            simd,
            #[inline(always)]
            |stream| {
                for reals in target.as_chunks_mut::<GENERATORS>().0 {
                    let unit = ((stream.next() >> 12) | 1f64.to_bits()).bitcast::<f64x8<S>>() - 1.0;
                    (unit * (high - low) + low).min(below_high).store_slice(reals);
                }
            },
        );
    }

    /// True where a lane's roll of the first range is below its roll of the second. The leading 16 bits
    /// of each settle nearly every lane, and only the near ties draw the rest of theirs.
    #[inline(always)]
    pub fn contest<S: Simd>(&mut self, simd: S, ranges: [(f64, f64); 2], active: &Mask) -> Mask {
        const STEP: usize = 32;
        const GRID: f64 = 32_000.0;
        // Rounding the start, the width, the roll's bits and their product each loses less than 1.
        const NEAR: u16 = 4;
        let least = ranges[0].0.min(ranges[1].0);
        let on_grid = |length: f64| (length / (ranges[0].1.max(ranges[1].1) - least) * GRID) as u16;
        let [(start_a, width_a), (start_b, width_b)] =
            ranges.map(|(low, high)| (on_grid(low - least), on_grid(high - low)));
        let widths = [[width_a; STEP], [width_b; STEP]];
        let rough = |word: u16, start: u16, width: u16| {
            (((u32::from(word) * u32::from(width)) >> 16) as u16).wrapping_add(start)
        };
        let (words, gaps) =
            cast_slice_mut::<_, [u16; STEP]>(&mut self.scratch.0).split_at_mut(2 * BATCH / STEP);
        self.random.stream(
            simd,
            #[inline(always)]
            |stream| {
                for (kept, gaps) in words.as_chunks_mut::<2>().0.iter_mut().zip(&mut *gaps) {
                    let [a, b]: [[u16; STEP]; 2] =
                        [cast(stream.next().to_array()), cast(stream.next().to_array())];
                    let widths = reloaded(&widths);
                    let mut gap = [0; STEP];
                    for lane in 0..STEP {
                        gap[lane] = rough(a[lane], start_a, widths[0][lane]).wrapping_sub(rough(
                            b[lane],
                            start_b,
                            widths[1][lane],
                        ));
                    }
                    *kept = [a, b];
                    *gaps = gap;
                }
            },
        );
        let gaps = &gaps.as_flattened()[..BATCH];
        let mut below = pack::<u16>(|lane| (gaps[lane] as i16) < 0);
        pack::<u16>(|lane| gaps[lane].wrapping_add(NEAR) <= 2 * NEAR).and(simd, active).for_each(
            simd,
            |lane| {
                let mut whole_roll = |side: usize| {
                    let word = u64::from(words[lane / STEP * 2 + side][lane % STEP]) << 48
                        | self.random.word() >> 16;
                    real(word, ranges[side].0, ranges[side].1)
                };
                let a = whole_roll(0);
                let b = whole_roll(1);
                below.set(lane, a < b);
            },
        );
        below
    }

    /// Draws any roll for one trial, or finds the fault in its arguments.
    pub fn single(&mut self, roll: Roll, arguments: &[Value]) -> Result<Value, Fault> {
        let (low, high) = roll.ends(arguments)?;
        if low == high {
            return Ok(low);
        }
        let random = &mut self.random;
        Ok(match roll {
            Roll::Chance => {
                Value::Bool(digits_of(arguments[0].float()).is_none_or(|digits| random.word() < digits))
            }
            Roll::Between => {
                Value::Int(low.int().wrapping_add_unsigned(random.up_to(high.int().abs_diff(low.int()))))
            }
            Roll::Uniform => Value::Float(real(random.word(), low.float(), high.float())),
            Roll::Dice | Roll::Highest | Roll::Lowest => {
                let count = arguments[arguments.len() - 2].int();
                let sides = arguments[arguments.len() - 1].int();
                let dice = (0..count).map(|_| 1 + random.up_to(sides as u64 - 1) as i64);
                if roll == Roll::Dice {
                    return Ok(Value::Int(dice.sum()));
                }
                let mut dice: smallvec::SmallVec<[i64; 16]> = dice.collect();
                dice.sort_unstable_by_key(|&die| if roll == Roll::Highest { -die } else { die });
                Value::Int(dice[..low.int() as usize].iter().sum())
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn two_lanes_that_share_a_random_word_roll_independently() {
        const BATCHES: usize = 720;
        let mut roller = Roller::new();
        let mut counts = [0.0; 36];
        for _ in 0..BATCHES {
            let mut rolls = [0i16; BATCH];
            dispatch!(Level::new(), simd => roller.between(simd, &mut rolls, 0, 6, &Mask::ALL));
            for [first, second] in rolls.as_chunks::<32>().0.as_chunks::<2>().0 {
                first.iter().zip(second).for_each(|(a, b)| counts[(a * 6 + b) as usize] += 1.0);
            }
        }
        let expected = (BATCHES * BATCH / 2 / 36) as f64;
        let statistic: f64 = counts.iter().map(|seen| (seen - expected) * (seen - expected) / expected).sum();
        // Chi-square with 35 degrees of freedom passes 90 once in a million times.
        assert!(statistic < 90.0, "{statistic}");
    }
}
