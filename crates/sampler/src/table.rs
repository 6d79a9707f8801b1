//! A [`Lookup`]'s values, laid out for lanes.

use std::fmt;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::u16x32;
use hitcurve_program::Lookup;

use super::kernels::{map, pack};
use super::lanes::{Lane, Lanes, Width, with_lane_type};
use super::mask::Mask;

/// 16-bit entries in a vector, and in each of the blocks within which it can be shuffled.
const IN_VECTOR: usize = 32;
const IN_BLOCK: usize = 8;

/// A lookup table whose length is a power of two, indexed by a code's low bits. So whatever an idle lane holds, it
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

    /// Looks codes up in a table of bools, which is the bits of one word.
    #[inline(always)]
    pub fn truths(&self, codes: &Lanes<i16>) -> Mask {
        let bits = self.words[0] as u32;
        pack::<u32>(|lane| bits.wrapping_shr(codes[lane] as u32) & 1 == 1)
    }

    #[inline(always)]
    pub fn look_up<S: Simd, T: Lane>(&self, simd: S, target: &mut Lanes<T>, codes: &Lanes<i16>) {
        if size_of::<T>() == size_of::<u16>() && self.length <= 2 * IN_BLOCK {
            return self.shuffle(simd, cast_slice_mut(target), cast_slice(codes));
        }
        let last = self.length - 1;
        let entries: &[T] = &cast_slice(&self.words)[..=last];
        map(target, codes, |code| entries[usize::from(code as u16) & last]);
    }

    /// Looks codes up by byte shuffles, in a table short enough to fit in two vectors.
    #[inline(always)]
    fn shuffle<S: Simd>(&self, simd: S, target: &mut [u16], codes: &[u16]) {
        let entries: &[u16] = cast_slice(&self.words);
        let [first, second] = [0, IN_BLOCK].map(|start| -> [u16; IN_VECTOR] {
            std::array::from_fn(|lane| entries[(start + lane % IN_BLOCK) & (self.length - 1)])
        });
        let first = u16x32::from_slice(simd, &first);
        let second = u16x32::from_slice(simd, &second);
        for (target, codes) in target.chunks_exact_mut(IN_VECTOR).zip(codes.chunks_exact(IN_VECTOR)) {
            let codes = u16x32::from_slice(simd, codes);
            // Entry n is bytes 2n and 2n + 1.
            let bytes = ((codes & (IN_BLOCK as u16 - 1)) * 0x0202 + 0x0100).to_bytes();
            let is_in_first = (codes & IN_BLOCK as u16).simd_eq(0);
            let picked = is_in_first
                .select(first.swizzle_dyn_within_blocks(bytes), second.swizzle_dyn_within_blocks(bytes));
            picked.store_slice(target);
        }
    }
}

impl fmt::Debug for LaneTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} entries", self.length)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use hitcurve_data::value::Value;

    use super::*;

    #[test]
    fn a_table_of_any_length_gives_each_code_its_entry() {
        for (length, low) in (1..=40).zip([-7, 0, 3, 30_000].into_iter().cycle()) {
            let entry = |code: i64| (code - low) * 811 - 9000;
            let values = (low..low + length).map(|code| Value::Int(entry(code))).collect();
            let table = LaneTable::of(&Lookup { code: 0.into(), low, values }, Width::I16);
            let codes: Lanes<i16> = std::array::from_fn(|lane| (low + lane as i64 * 7 % length) as i16);
            for level in [Level::baseline(), Level::new()] {
                let mut found = [0i16; _];
                dispatch!(level, simd => table.look_up(simd, &mut found, &codes));
                assert_eq!(found.map(i64::from), codes.map(|code| entry(code.into())), "{length}");
            }
        }
    }
}
