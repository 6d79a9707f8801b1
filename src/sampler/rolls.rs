//! Turns random bits into rolls. Every trial has bits of its own, and no roll is biased.

use bytemuck::cast_slice;
use fearless_simd::Simd;

use super::kernels::{map, pack};
use super::lanes::{BATCH, Lane, Lanes, MASK_WORDS, Mask};
use super::random::{Random, unit_interval};
use crate::rules::ops::{Fault, Roll};
use crate::value::Value;

/// Binary digits drawn for every lane of a chance: enough to settle most batches whole.
const PLANES: usize = 11;

/// A 16-bit draw is redrawn lane by lane; past this many rejected patterns, 32 bits are quicker.
const MOST_NARROW_REJECTS: u64 = 1024;

#[repr(align(64))]
struct Bits([u64; BATCH]);

pub(super) struct Roller {
    random: Random,
    bits: Bits,
}

/// A probability as 64 binary digits, or `None` for certainty.
pub(super) fn digits_of(probability: f64) -> Option<u64> {
    (probability < 1.0).then(|| (probability * 2f64.powi(64)) as u64)
}

/// Where the real `unit` of `[0, 1)` falls in `[low, high)`.
#[inline(always)]
fn scaled(unit: f64, low: f64, high: f64, below_high: f64) -> f64 {
    let value = low + unit * (high - low);
    if value < below_high { value } else { below_high }
}

/// Defines a kernel that draws `low..low + count` from random words of one size, by Lemire's method:
/// the high half of `word × count` is the roll, unless the low half falls among the uneven few.
macro_rules! between {
    ($name:ident, $word:ty, $wide:ty) => {
        #[inline(always)]
        fn $name<S: Simd, T: Lane>(
            &mut self,
            simd: S,
            target: &mut Lanes<T>,
            low: i64,
            count: $word,
            active: &Mask,
        ) {
            let words = &mut self.bits.0[..size_of::<Lanes<$word>>() / 8];
            self.random.fill(simd, words);
            let words: &Lanes<$word> = &cast_slice(words).as_chunks().0[0];
            let (uneven, offset) = (count.wrapping_neg() % count, T::from_int(low));
            let mut least = <$word>::MAX;
            for lane in 0..BATCH {
                let high = (<$wide>::from(words[lane]) * <$wide>::from(count)) >> <$word>::BITS;
                target[lane] = T::from_int(high as i64).add(offset);
                least = least.min(words[lane].wrapping_mul(count));
            }
            if least < uneven {
                let rejected = pack(|lane| words[lane].wrapping_mul(count) < uneven);
                rejected.combine(active, |a, b| a & b).for_each(|lane| {
                    target[lane] = T::from_int(self.random.up_to(u64::from(count) - 1) as i64).add(offset);
                });
            }
        }
    };
}

impl Roller {
    pub fn new() -> Self {
        Self { random: Random::new(0), bits: Bits([0; BATCH]) }
    }

    pub fn seed(&mut self, seed: u64) {
        self.random = Random::new(seed);
    }

    /// True where a lane's own random fraction is below `digits`, compared a digit at a time for all
    /// lanes at once. Each digit settles half of the lanes that are still open.
    #[inline(always)]
    pub fn chance<S: Simd>(&mut self, simd: S, digits: u64, active: &Mask) -> Mask {
        let needed = (64 - digits.trailing_zeros()) as usize;
        let planes = &mut self.bits.0[..needed.min(PLANES) * MASK_WORDS];
        self.random.fill(simd, planes);
        let (mut below, mut open, mut rest) = (Mask::NONE, *active, digits);
        for plane in planes.as_chunks::<MASK_WORDS>().0 {
            // A set bit means that the lane's digit differs from ours, which is as likely as not.
            let digit = (rest as i64 >> 63) as u64;
            for (word, differs) in plane.iter().enumerate() {
                below.0[word] |= open.0[word] & differs & digit;
                open.0[word] &= !differs;
            }
            rest <<= 1;
        }
        if rest != 0 && !open.is_empty() {
            open.for_each(|lane| below.set(lane, self.random.word() < rest));
        }
        below
    }

    between!(between_16, u16, u32);
    between!(between_32, u32, u64);

    #[inline(always)]
    pub fn between<S: Simd, T: Lane>(
        &mut self,
        simd: S,
        target: &mut Lanes<T>,
        low: i64,
        count: u32,
        active: &Mask,
    ) {
        match u16::try_from(count) {
            Ok(count) if (1 << 16) % u64::from(count) <= MOST_NARROW_REJECTS => {
                self.between_16(simd, target, low, count, active)
            }
            _ => self.between_32(simd, target, low, count, active),
        }
    }

    #[inline(always)]
    pub fn uniform<S: Simd>(&mut self, simd: S, target: &mut Lanes<f64>, low: f64, high: f64) {
        self.random.fill(simd, &mut self.bits.0);
        let below_high = high.next_down();
        map(target, &self.bits.0, |word| scaled(unit_interval(word), low, high, below_high));
    }

    /// Any roll, for one trial.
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
            Roll::Uniform => Value::Float(scaled(
                unit_interval(random.word()),
                low.float(),
                high.float(),
                high.float().next_down(),
            )),
            Roll::Dice | Roll::Highest | Roll::Lowest => {
                let (count, sides) =
                    (arguments[arguments.len() - 2].int(), arguments[arguments.len() - 1].int());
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
