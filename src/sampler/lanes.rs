//! Where a batch keeps its values: one lane a trial, in the narrowest type that holds them.

use std::ops::{Add, BitAnd};

use bytemuck::{Pod, cast_mut, cast_ref, cast_slice, cast_slice_mut};

use crate::rules::range::Range;
use crate::value::Value;

/// Trials in a batch. A dozen narrow registers of this size fit in the first-level cache.
pub(super) const BATCH: usize = ROWS * COLUMNS;
pub(super) const ROWS: usize = 16;
pub(super) const COLUMNS: usize = 64;
pub(super) const MASK_WORDS: usize = BATCH / 64;

pub(super) type Lanes<T> = [T; BATCH];

/// One bit a trial. Lane `row * COLUMNS + column` is bit `row` of the `column`th `u16`, so that
/// packing a comparison takes plain vector `and`s and `or`s on every CPU.
#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub(super) struct Mask(pub [u64; MASK_WORDS]);

impl Mask {
    pub const NONE: Self = Self([0; MASK_WORDS]);
    pub const ALL: Self = Self([u64::MAX; MASK_WORDS]);

    /// The first `count` lanes.
    pub fn first(count: usize) -> Self {
        let mut mask = Self::NONE;
        for (column, bits) in mask.columns_mut().iter_mut().enumerate() {
            let rows = count / COLUMNS + usize::from(column < count % COLUMNS);
            *bits = ((1u32 << rows) - 1) as u16;
        }
        mask
    }

    #[inline(always)]
    pub fn columns(&self) -> &[u16; COLUMNS] {
        cast_ref(&self.0)
    }

    #[inline(always)]
    pub fn columns_mut(&mut self) -> &mut [u16; COLUMNS] {
        cast_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn combine(&self, other: &Self, op: impl Fn(u64, u64) -> u64) -> Self {
        let mut result = Self::NONE;
        for word in 0..MASK_WORDS {
            result.0[word] = op(self.0[word], other.0[word]);
        }
        result
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub fn has(&self, lane: usize) -> bool {
        self.columns()[lane % COLUMNS] >> (lane / COLUMNS) & 1 == 1
    }

    pub fn set(&mut self, lane: usize, truth: bool) {
        let bits = &mut self.columns_mut()[lane % COLUMNS];
        *bits = *bits & !(1 << (lane / COLUMNS)) | u16::from(truth) << (lane / COLUMNS);
    }

    /// Visits the set lanes, in time that grows with their number.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        let mut words =
            (0..MASK_WORDS).fold(0u32, |words, word| words | u32::from(self.0[word] != 0) << word);
        while words != 0 {
            let word = words.trailing_zeros() as usize;
            let mut bits = self.0[word];
            while bits != 0 {
                let bit = word * 64 + bits.trailing_zeros() as usize;
                visit(bit % ROWS * COLUMNS + bit / ROWS);
                bits &= bits - 1;
            }
            words &= words - 1;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Width {
    Bit,
    I16,
    I32,
    I64,
    F64,
}

impl Width {
    /// Each narrow type's least value is left out, so that `abs` and negation stay within it.
    pub fn of(range: Range) -> Self {
        match range.low {
            Value::Bool(_) => Self::Bit,
            Value::Float(_) => Self::F64,
            Value::Int(low) => match low.unsigned_abs().max(range.high.int().unsigned_abs()) {
                0..0x8000 => Self::I16,
                0x8000..0x8000_0000 => Self::I32,
                _ => Self::I64,
            },
        }
    }

    /// A register's size in `u64`s. Masks are kept apart, and counted one by one.
    pub fn words(self) -> usize {
        match self {
            Self::Bit => 1,
            Self::I16 => BATCH / 4,
            Self::I32 => BATCH / 2,
            Self::I64 | Self::F64 => BATCH,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Register {
    pub width: Width,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Register(Register),
    Constant(Value),
}

/// A [`Source`] as a kernel reads it.
#[derive(Clone, Copy)]
pub(super) enum Input<'a, T> {
    Lanes(&'a Lanes<T>),
    Constant(T),
}

/// An unsigned type as wide as some lanes, in which a column of their mask is built or read.
pub(super) trait Bits:
    Copy + Eq + From<bool> + From<u16> + Add<Output = Self> + BitAnd<Output = Self>
{
    /// So many columns fill four 256-bit registers.
    const ABREAST: usize = 128 / size_of::<Self>();

    fn narrowed(self) -> u16;
}

macro_rules! bits {
    ($($type:ty),*) => {
        $(impl Bits for $type {
            #[inline(always)]
            fn narrowed(self) -> u16 {
                self as u16
            }
        })*
    };
}
bits!(u16, u32, u64);

/// A number type that lanes can have. Its arithmetic wraps: range analysis has shown that active
/// lanes cannot, and what the others hold is never read.
pub(super) trait Lane: Pod + PartialOrd {
    type Bits: Bits;

    fn from_value(value: Value) -> Self;
    fn from_int(value: i64) -> Self;
    fn int(self) -> i64;
    fn add(self, other: Self) -> Self;
    fn subtract(self, other: Self) -> Self;
    fn multiply(self, other: Self) -> Self;
}

macro_rules! lane {
    ($type:ty, $bits:ty, $from_value:ident, $add:path, $subtract:path, $multiply:path) => {
        impl Lane for $type {
            type Bits = $bits;

            #[inline(always)]
            fn from_value(value: Value) -> Self {
                value.$from_value() as Self
            }
            #[inline(always)]
            fn from_int(value: i64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn int(self) -> i64 {
                self as i64
            }
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                $add(self, other)
            }
            #[inline(always)]
            fn subtract(self, other: Self) -> Self {
                $subtract(self, other)
            }
            #[inline(always)]
            fn multiply(self, other: Self) -> Self {
                $multiply(self, other)
            }
        }
    };
}

lane!(i16, u16, int, i16::wrapping_add, i16::wrapping_sub, i16::wrapping_mul);
lane!(i32, u32, int, i32::wrapping_add, i32::wrapping_sub, i32::wrapping_mul);
lane!(i64, u64, int, i64::wrapping_add, i64::wrapping_sub, i64::wrapping_mul);
lane!(f64, u64, float, Add::add, std::ops::Sub::sub, std::ops::Mul::mul);

/// Evaluates `$body` with `$T` as the lane type of a number register's `$width`.
macro_rules! with_lane_type {
    ($width:expr, $T:ident => $body:expr) => {
        with_lane_type!($width, $T => $body; I16 i16, I32 i32, I64 i64, F64 f64)
    };
    ($width:expr, $T:ident => $body:expr; $($variant:ident $type:ty),*) => {
        match $width {
            $(Width::$variant => {
                type $T = $type;
                $body
            })*
            other => unreachable!("no such kernel takes {other:?} lanes"),
        }
    };
}
pub(super) use with_lane_type;

/// Every register of a batch.
#[derive(Default)]
pub(super) struct Registers {
    words: Vec<u64>,
    /// Where the first cache line starts in `words`: a vector that straddles two is slow.
    start: usize,
    pub masks: Vec<Mask>,
}

/// The number registers other than the one being written.
pub(super) struct Others<'a> {
    before: &'a [u64],
    after: &'a [u64],
    after_offset: usize,
}

impl Registers {
    pub fn reserve(&mut self, words: usize, masks: usize) {
        self.words.resize(self.words.len().max(words + 8), 0);
        self.start = self.words.as_ptr().align_offset(64).min(8);
        self.masks.resize(self.masks.len().max(masks), Mask::NONE);
    }

    #[inline(always)]
    pub fn all(&self) -> Others<'_> {
        Others { before: &self.words[self.start..], after: &[], after_offset: usize::MAX }
    }

    #[inline(always)]
    pub fn write<T: Lane>(&mut self, target: Register) -> (&mut Lanes<T>, Others<'_>) {
        let (offset, length) = (target.offset as usize, size_of::<Lanes<T>>() / 8);
        let (before, rest) = self.words[self.start..].split_at_mut(offset);
        let (words, after) = rest.split_at_mut(length);
        (
            &mut cast_slice_mut(words).as_chunks_mut().0[0],
            Others { before, after, after_offset: offset + length },
        )
    }

    #[inline(always)]
    pub fn mask(&self, source: Source) -> &Mask {
        match source {
            Source::Register(register) => &self.masks[register.offset as usize],
            Source::Constant(Value::Bool(true)) => &Mask::ALL,
            Source::Constant(_) => &Mask::NONE,
        }
    }

    pub fn get(&self, source: Source, lane: usize) -> Value {
        match source {
            Source::Constant(value) => value,
            Source::Register(register) => match register.width {
                Width::Bit => Value::Bool(self.mask(source).has(lane)),
                Width::F64 => Value::Float(self.all().lanes(register)[lane]),
                width => with_lane_type!(width, T => Value::Int(self.all().lanes::<T>(register)[lane].int())),
            },
        }
    }

    pub fn set(&mut self, target: Register, lane: usize, value: Value) {
        match target.width {
            Width::Bit => self.masks[target.offset as usize].set(lane, value.is_true()),
            width => with_lane_type!(width, T => self.write(target).0[lane] = T::from_value(value)),
        }
    }
}

impl<'a> Others<'a> {
    #[inline(always)]
    pub fn lanes<T: Lane>(&self, register: Register) -> &'a Lanes<T> {
        let offset = register.offset as usize;
        let words = if offset < self.after_offset {
            &self.before[offset..]
        } else {
            &self.after[offset - self.after_offset..]
        };
        &cast_slice(&words[..size_of::<Lanes<T>>() / 8]).as_chunks().0[0]
    }

    #[inline(always)]
    pub fn input<T: Lane>(&self, source: Source) -> Input<'a, T> {
        match source {
            Source::Register(register) => Input::Lanes(self.lanes(register)),
            Source::Constant(value) => Input::Constant(T::from_value(value)),
        }
    }
}
