//! A [`Lookup`]'s values, laid out for lanes.

use std::fmt;

use bytemuck::{cast_slice, cast_slice_mut};

use super::kernels::{map, pack};
use super::lanes::{Lane, Lanes, Width, with_lane_type};
use super::mask::Mask;
use crate::program::Lookup;

/// Its length is a power of two, and a code's low bits are its position. So whatever an idle lane holds, it
/// names some entry.
pub(super) struct LaneTable {
    words: Vec<u64>,
    length: usize,
}

impl LaneTable {
    pub fn of(lookup: &Lookup, width: Width) -> Self {
        let length = lookup.values.len().next_power_of_two();
        let mut words = vec![0; length];
        if width == Width::Bit {
            for (code, truth) in (lookup.low..).zip(lookup.values.iter()) {
                words[0] |= truth.bits() << code.rem_euclid(Lookup::MOST_TRUTHS as i64);
            }
            return Self { words, length };
        }
        with_lane_type!(width, T => {
            let entries: &mut [T] = cast_slice_mut(&mut words);
            for (code, &value) in (lookup.low..).zip(lookup.values.iter()) {
                entries[code.rem_euclid(length as i64) as usize] = T::from_value(value);
            }
        });
        Self { words, length }
    }

    /// A table of truths is the bits of one word.
    #[inline(always)]
    pub fn truths(&self, codes: &Lanes<i16>) -> Mask {
        let bits = self.words[0] as u32;
        pack::<u32>(|lane| bits.wrapping_shr(codes[lane] as u32) & 1 == 1)
    }

    #[inline(always)]
    pub fn look_up<T: Lane>(&self, target: &mut Lanes<T>, codes: &Lanes<i16>) {
        let last = self.length - 1;
        let entries: &[T] = &cast_slice(&self.words)[..=last];
        map(target, codes, |code| entries[usize::from(code as u16) & last]);
    }
}

impl fmt::Debug for LaneTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} entries", self.length)
    }
}
