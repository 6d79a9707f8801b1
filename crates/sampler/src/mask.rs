//! A set of a batch's trials: one bit a trial.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::{cast_mut, cast_ref};
use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::batch::{BATCH, COLUMNS, ROWS};

const WORDS: usize = BATCH / 64;

/// A bit set of a batch's lanes.
///
/// Lane `row * COLUMNS + column` is bit `row` of the `column`th `u16`, so that packing a comparison takes plain
/// vector `and`s and `or`s on every CPU.
#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub(super) struct Mask(pub [[u64; 8]; 2]);

/// Defines bitwise methods with explicit vectors: left to itself, the compiler splits a mask at odd places.
macro_rules! operations {
    ($($name:ident = |$a:ident, $b:ident| $result:expr;)*) => {
        $(#[inline(always)]
        pub fn $name<S: Simd>(&self, simd: S, other: &Self) -> Self {
            let mut result = Self::NONE;
            for half in 0..2 {
                let $a = self.half(simd, half);
                let $b = other.half(simd, half);
                result.0[half] = $result.to_array();
            }
            result
        })*
    };
}

/// Defines bitwise operators for control code, which is not compiled for each instruction set.
macro_rules! operators {
    ($($trait:ident $name:ident),*) => {
        $(impl $trait for Mask {
            type Output = Self;

            #[inline(always)]
            fn $name(mut self, other: Self) -> Self {
                for (word, other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
                    *word = word.$name(other);
                }
                self
            }
        })*
    };
}
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

impl Mask {
    pub const NONE: Self = Self([[0; 8]; 2]);
    pub const ALL: Self = Self([[u64::MAX; 8]; 2]);

    operations! {
        and = |a, b| a & b;
        or = |a, b| a | b;
        xor = |a, b| a ^ b;
        without = |a, b| a & !b;
    }

    /// The first `count` lanes.
    pub fn first(count: usize) -> Self {
        let mut mask = Self::NONE;
        let full_rows = ((1u32 << (count / COLUMNS)) - 1) as u16;
        let (longer, shorter) = mask.columns_mut().split_at_mut(count % COLUMNS);
        longer.fill(full_rows << 1 | 1);
        shorter.fill(full_rows);
        mask
    }

    /// `lane`, and all that [`for_each`](Self::for_each) would visit after it.
    pub fn visited_from(lane: usize) -> Self {
        let mut mask = Self::NONE;
        mask.columns_mut()[lane % COLUMNS..].fill(u16::MAX);
        mask.columns_mut()[lane % COLUMNS] <<= lane / COLUMNS;
        mask
    }

    #[inline(always)]
    pub fn half<S: Simd>(&self, simd: S, half: usize) -> u64x8<S> {
        u64x8::load_array_ref(simd, &self.0[half])
    }

    #[inline(always)]
    pub fn columns(&self) -> &[u16; COLUMNS] {
        cast_ref(&self.0)
    }

    #[inline(always)]
    fn columns_mut(&mut self) -> &mut [u16; COLUMNS] {
        cast_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn is_empty<S: Simd>(&self, simd: S) -> bool {
        (self.half(simd, 0) | self.half(simd, 1)).simd_eq(0).all_true()
    }

    #[inline(always)]
    pub fn count<S: Simd>(&self, simd: S) -> u64 {
        (self.half(simd, 0).count_ones() + self.half(simd, 1).count_ones()).reduce_sum()
    }

    #[inline(always)]
    pub fn has_any(&self) -> bool {
        // Most sets that are not empty have a lane in every word.
        self.0[0][0] != 0 || self.0.as_flattened().iter().fold(0, |all, word| all | word) != 0
    }

    #[inline(always)]
    pub fn has(&self, lane: usize) -> bool {
        self.columns()[lane % COLUMNS] >> (lane / COLUMNS) & 1 == 1
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, truth: bool) {
        let bits = &mut self.columns_mut()[lane % COLUMNS];
        *bits = *bits & !(1 << (lane / COLUMNS)) | u16::from(truth) << (lane / COLUMNS);
    }

    /// A bit for each word that has a lane set.
    #[inline(always)]
    fn occupied_words<S: Simd>(&self, simd: S) -> u64 {
        let are_zero =
            self.half(simd, 0).simd_eq(0).to_bitmask() | self.half(simd, 1).simd_eq(0).to_bitmask() << 8;
        !are_zero % (1 << WORDS)
    }

    /// Whether so few lanes are set that rolling for each is quicker than rolling for all.
    #[inline(always)]
    pub fn is_sparse<S: Simd>(&self, simd: S) -> bool {
        self.occupied_words(simd).count_ones() <= 6
    }

    /// Visits the set lanes column by column, in time that grows with their number.
    #[inline(always)]
    pub fn for_each<S: Simd>(&self, simd: S, mut visit: impl FnMut(usize)) {
        let mut words = self.occupied_words(simd);
        while words != 0 {
            let word = words.trailing_zeros() as usize;
            let mut bits = self.0.as_flattened()[word];
            while bits != 0 {
                let bit = word * 64 + bits.trailing_zeros() as usize;
                visit(bit % ROWS * COLUMNS + bit / ROWS);
                bits &= bits - 1;
            }
            words &= words - 1;
        }
    }
}
