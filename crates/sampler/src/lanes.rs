//! Where a batch keeps its values, as a struct of arrays: one lane a trial, in the narrowest type that holds them.

use std::fmt;
use std::ops::Add;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use hitcurve_data::value::Value;
use hitcurve_rules::range::Range;

use super::batch::BATCH;
use super::mask::Mask;

pub(super) type Lanes<T> = [T; BATCH];

/// The type of a register's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Width {
    Bit,
    I16,
    I32,
    I64,
    F64,
}

impl Width {
    /// The narrowest width that holds `range`. A narrow type's least value is left out, so that `abs` and negation
    /// stay within it.
    pub fn of(range: Range) -> Self {
        match range.low {
            Value::Bool(_) => Self::Bit,
            Value::Float(_) => Self::F64,
            Value::Int(_) => match range.magnitude() {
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

/// Where one value of every trial is kept in [`Registers`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Register {
    pub width: Width,
    /// In `u64`s, or for a `Bit` register in masks.
    pub offset: u32,
}

/// Where an instruction finds an operand.
#[derive(Clone, Copy)]
pub(super) enum TapeOperand {
    Register(Register),
    Constant(Value),
}

impl fmt::Debug for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}@{}", self.width, self.offset)
    }
}

impl fmt::Debug for TapeOperand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => write!(f, "{register:?}"),
            Self::Constant(value) => write!(f, "{value}"),
        }
    }
}

/// A [`TapeOperand`] as a kernel reads it.
#[derive(Clone, Copy)]
pub(super) enum KernelInput<'a, T> {
    Lanes(&'a Lanes<T>),
    Constant(T),
}

/// An unsigned type as wide as some lanes, in which a column of their mask is built or read.
pub(super) trait Bits: Pod + Eq + From<bool> + Add<Output = Self> {
    /// The low 16 bits.
    fn narrowed(self) -> u16;
    /// The value with `bits` in each of its 16-bit words.
    fn repeating(bits: u16) -> Self;
}

macro_rules! bits {
    ($($type:ty),*) => {
        $(impl Bits for $type {
            #[inline(always)]
            fn narrowed(self) -> u16 {
                self as u16
            }
            #[inline(always)]
            fn repeating(bits: u16) -> Self {
                Self::from(bits).wrapping_mul(Self::MAX / Self::from(u16::MAX))
            }
        })*
    };
}
bits!(u16, u32, u64);

/// A number type that lanes can have. Its arithmetic wraps: range analysis has shown that active
/// lanes cannot, and what the others hold is never read.
pub(super) trait Lane: Pod + PartialOrd {
    type Bits: Bits;
    /// The greatest int that it holds.
    const MOST: i64;
    const IS_FLOAT: bool;

    fn from_value(value: Value) -> Self;
    fn from_int(value: i64) -> Self;
    fn int(self) -> i64;
    /// The absolute value of the [rank](Value::rank).
    fn magnitude(self) -> u64;
    fn add(self, other: Self) -> Self;
    fn subtract(self, other: Self) -> Self;
    fn multiply(self, other: Self) -> Self;

    #[inline(always)]
    fn rank(self) -> i64 {
        let magnitude = self.magnitude() as i64;
        if self < Self::from_int(0) { magnitude.wrapping_neg() } else { magnitude }
    }
}

macro_rules! lane {
    ($type:ty, $bits:ty, $from_value:ident, $magnitude:expr, $add:path, $subtract:path, $multiply:path) => {
        impl Lane for $type {
            type Bits = $bits;
            const MOST: i64 = <$type>::MAX as i64;
            const IS_FLOAT: bool = 0.5 as $type > 0 as $type;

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
            fn magnitude(self) -> u64 {
                $magnitude(self).into()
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

lane!(i16, u16, int, i16::unsigned_abs, i16::wrapping_add, i16::wrapping_sub, i16::wrapping_mul);
lane!(i32, u32, int, i32::unsigned_abs, i32::wrapping_add, i32::wrapping_sub, i32::wrapping_mul);
lane!(i64, u64, int, i64::unsigned_abs, i64::wrapping_add, i64::wrapping_sub, i64::wrapping_mul);
lane!(f64, u64, float, |float: f64| float.abs().to_bits(), Add::add, std::ops::Sub::sub, std::ops::Mul::mul);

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

/// Reads the number registers: all of them, or all but one that is being written.
pub(super) struct RegisterReader<'a> {
    before: &'a [u64],
    after: &'a [u64],
    after_offset: usize,
}

impl Registers {
    /// Makes room for so many words and masks. Growing may shift what the registers hold.
    pub fn reserve(&mut self, words: usize, masks: usize) {
        self.words.resize(self.words.len().max(words + 8), 0);
        self.start = self.words.as_ptr().align_offset(64).min(8);
        self.masks.resize(self.masks.len().max(masks), Mask::NONE);
    }

    #[inline(always)]
    pub fn all(&self) -> RegisterReader<'_> {
        RegisterReader { before: &self.words[self.start..], after: &[], after_offset: usize::MAX }
    }

    /// Borrows `target` for writing, and the other number registers for reading.
    #[inline(always)]
    pub fn write<T: Lane>(&mut self, target: Register) -> (&mut Lanes<T>, RegisterReader<'_>) {
        let offset = target.offset as usize;
        let length = size_of::<Lanes<T>>() / 8;
        let (before, rest) = self.words[self.start..].split_at_mut(offset);
        let (words, after) = rest.split_at_mut(length);
        (
            &mut cast_slice_mut(words).as_chunks_mut().0[0],
            RegisterReader { before, after, after_offset: offset + length },
        )
    }

    #[inline(always)]
    pub fn mask(&self, source: TapeOperand) -> &Mask {
        match source {
            TapeOperand::Register(register) => &self.masks[register.offset as usize],
            TapeOperand::Constant(Value::Bool(true)) => &Mask::ALL,
            TapeOperand::Constant(_) => &Mask::NONE,
        }
    }

    #[inline]
    pub fn get(&self, source: TapeOperand, lane: usize) -> Value {
        match source {
            TapeOperand::Constant(value) => value,
            TapeOperand::Register(register) => match register.width {
                Width::Bit => Value::Bool(self.mask(source).has(lane)),
                Width::F64 => Value::Float(self.all().lanes(register)[lane]),
                width => with_lane_type!(width, T => Value::Int(self.all().lanes::<T>(register)[lane].int())),
            },
        }
    }

    #[inline]
    pub fn set(&mut self, target: Register, lane: usize, value: Value) {
        match target.width {
            Width::Bit => self.masks[target.offset as usize].set(lane, value.is_true()),
            width => with_lane_type!(width, T => self.write(target).0[lane] = T::from_value(value)),
        }
    }
}

impl<'a> RegisterReader<'a> {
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
    pub fn load<T: Lane>(&self, source: TapeOperand) -> KernelInput<'a, T> {
        match source {
            TapeOperand::Register(register) => KernelInput::Lanes(self.lanes(register)),
            TapeOperand::Constant(value) => KernelInput::Constant(T::from_value(value)),
        }
    }
}
