//! Kernels that carry values between a batch's columns and a routine's registers.
//!
//! Ints wrap, as in any lanes. A column holds every value that a live fight can give it, so whatever is cut off
//! on the way cancels out.

use bytemuck::{cast, cast_ref};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x32};
use hitcurve_data::value::Value;
use hitcurve_program::fight::wounded;
use hitcurve_rules::range::Range;

use crate::batch::{BATCH, COLUMNS, ROWS};
use crate::kernels::{self, kernel, pack};
use crate::lanes::{Lane, Lanes, Register, Registers, TapeOperand, Width, with_lane_type};
use crate::mask::Mask;

/// A value for each lane.
#[derive(Clone, Copy)]
pub(super) enum LaneSource<'a> {
    Lanes(&'a Registers, Register),
    Constant(Value),
}

/// How a number is combined into a column.
#[derive(Clone, Copy)]
pub(super) enum Update {
    Replace,
    Add,
    Subtract,
    /// Takes damage off hit points: a subtraction, which for floats also removes the rounding error.
    Wound,
    /// Keeps the lesser.
    Least,
}

impl<'a> LaneSource<'a> {
    pub fn of(registers: &'a Registers, operand: TapeOperand) -> Self {
        match operand {
            TapeOperand::Register(register) => Self::Lanes(registers, register),
            TapeOperand::Constant(value) => Self::Constant(value),
        }
    }

    pub fn get(self, lane: usize) -> Value {
        match self {
            Self::Lanes(registers, register) => registers.get(TapeOperand::Register(register), lane),
            Self::Constant(value) => value,
        }
    }

    pub fn truths(self) -> Mask {
        match self {
            Self::Lanes(registers, register) => *registers.mask(TapeOperand::Register(register)),
            Self::Constant(value) => all_or_none(value.is_true()),
        }
    }
}

pub(super) fn all_or_none(truth: bool) -> Mask {
    if truth { Mask::ALL } else { Mask::NONE }
}

pub(super) fn count(level: Level, lanes: &Mask) -> u64 {
    dispatch!(level, simd => lanes.count(simd))
}

/// Lists the numbers of `lanes` in [`Mask::for_each`]'s order, with `list` as the buffer.
pub(super) fn list<'l>(level: Level, lanes: &Mask, list: &'l mut Lanes<u16>) -> &'l [u16] {
    let length = dispatch!(level, simd => {
        let mut length = 0;
        lanes.for_each(simd, |lane| {
            list[length % BATCH] = lane as u16;
            length += 1;
        });
        length
    });
    &list[..length]
}

/// Overwrites every lane of `target`, converting to its width.
pub(super) fn copy(level: Level, to: &mut Registers, target: Register, source: LaneSource<'_>) {
    match source {
        _ if target.width == Width::Bit => to.masks[target.offset as usize] = source.truths(),
        LaneSource::Lanes(from, source) => update(level, Update::Replace, to, target, from, source),
        LaneSource::Constant(value) => {
            with_lane_type!(target.width, T => {
                let (target, value) = (to.write::<T>(target).0, T::from_value(value));
                dispatch!(level, simd => kernel!(simd, target.fill(value)))
            });
        }
    }
}

/// Combines `source` into every lane of `target`.
pub(super) fn update(
    level: Level,
    how: Update,
    to: &mut Registers,
    target: Register,
    from: &Registers,
    source: Register,
) {
    macro_rules! from_any_of {
        ($To:ty; $($widths:tt)*) => {
            with_lane_type!(source.width, From => {
                let lanes = to.write::<$To>(target).0;
                let source = from.all().lanes::<From>(source);
                dispatch!(level, simd => kernel!(simd, updated(how, lanes, source)))
            }; $($widths)*)
        };
    }
    if target.width == Width::F64 {
        return from_any_of!(f64; I16 i16, I32 i32, I64 i64, F64 f64);
    }
    with_lane_type!(target.width, To => from_any_of!(To; I16 i16, I32 i32, I64 i64); I16 i16, I32 i32, I64 i64)
}

#[inline(always)]
fn updated<To: Lane, From: Lane>(how: Update, target: &mut Lanes<To>, source: &Lanes<From>) {
    match how {
        Update::Replace => zip(target, source, |_, new| new),
        Update::Add => zip(target, source, To::add),
        Update::Wound if To::IS_FLOAT => {
            zip(target, source, |hp, damage| cast(wounded(cast(hp), cast(damage))))
        }
        Update::Subtract | Update::Wound => zip(target, source, To::subtract),
        Update::Least => unreachable!("it is only done in some lanes"),
    }
}

/// Combines `source` into `target` in `lanes`, or in all for `None`.
pub(super) fn update_where(
    level: Level,
    how: Update,
    to: &mut Registers,
    target: Register,
    source: LaneSource<'_>,
    lanes: Option<&Mask>,
) {
    match (lanes, source, how) {
        (None, _, Update::Replace) => copy(level, to, target, source),
        (None, LaneSource::Lanes(from, source), _) => update(level, how, to, target, from, source),
        _ if target.width == Width::Bit => {
            let (old, lanes) = (&mut to.masks[target.offset as usize], *lanes.unwrap_or(&Mask::ALL));
            *old = *old & !lanes | source.truths() & lanes;
        }
        (Some(lanes), LaneSource::Constant(value), Update::Replace) => with_lane_type!(target.width, T => {
            let (target, value) = (to.write::<T>(target).0, T::from_value(value));
            dispatch!(level, simd => kernel!(simd, kernels::blend(simd, target, lanes, false, |_| value)))
        }),
        _ => with_lane_type!(target.width, T => {
            let converted: Lanes<T>;
            let source = match source {
                LaneSource::Lanes(from, source) if source.width == target.width => from.all().lanes::<T>(source),
                _ => {
                    converted = converted_lanes(level, source);
                    &converted
                }
            };
            changed_where(level, how, to.write::<T>(target).0, source, lanes.unwrap_or(&Mask::ALL));
        }),
    }
}

fn converted_lanes<T: Lane>(level: Level, source: LaneSource<'_>) -> Lanes<T> {
    match source {
        LaneSource::Constant(value) => [T::from_value(value); BATCH],
        LaneSource::Lanes(from, source) => with_lane_type!(source.width, From => {
            let source = from.all().lanes::<From>(source);
            dispatch!(level, simd => kernel!(simd, std::array::from_fn(|lane| T::from_int(source[lane].int()))))
        }; I16 i16, I32 i32, I64 i64),
    }
}

fn changed_where<T: Lane>(level: Level, how: Update, target: &mut Lanes<T>, source: &Lanes<T>, lanes: &Mask) {
    macro_rules! by {
        (|$old:ident, $new:ident| $body:expr) => {
            dispatch!(level, simd => kernel!(simd, kernels::change_where(simd, target, lanes, |lane, $old| {
                let $new = source[lane % BATCH];
                $body
            })))
        };
    }
    match how {
        Update::Replace => by!(|_old, new| new),
        Update::Add => by!(|old, new| old.add(new)),
        Update::Wound if T::IS_FLOAT => by!(|hp, damage| cast(wounded(cast(hp), cast(damage)))),
        Update::Subtract | Update::Wound => by!(|old, new| old.subtract(new)),
        Update::Least => by!(|old, new| if new < old { new } else { old }),
    }
}

/// The lanes in which `a` is less than `b`, which is as wide.
pub(super) fn less(
    level: Level,
    (of_a, a): (&Registers, Register),
    (of_b, b): (&Registers, Register),
) -> Mask {
    with_lane_type!(a.width, T => {
        let [a, b] = [of_a.all().lanes::<T>(a), of_b.all().lanes::<T>(b)];
        dispatch!(level, simd => kernel!(simd, pack::<<T as Lane>::Bits>(|lane| a[lane] < b[lane])))
    })
}

/// Offers the `score` in `lanes`, and leaves `lanes` to those where it is the first or beats the `best`, which it becomes.
pub(super) fn keep_best(
    level: Level,
    is_least: bool,
    (kept, best): (&mut Registers, Register),
    (scores, score): (&Registers, Register),
    lanes: &mut Mask,
    has_best: &mut Mask,
) {
    with_lane_type!(best.width, T => {
        let (best, score) = (kept.write::<T>(best).0, scores.all().lanes::<T>(score));
        dispatch!(level, simd => kernel!(simd, {
            if !has_best.has_any() {
                zip(best, score, |_, new| new);
                *has_best = *lanes;
                return;
            }
            let (less, more) = if is_least { (score, &*best) } else { (&*best, score) };
            let beaten = has_best.without(simd, &pack::<<T as Lane>::Bits>(|lane| less[lane] < more[lane]));
            *has_best = has_best.or(simd, lanes);
            *lanes = lanes.without(simd, &beaten);
            kernels::blend(simd, best, lanes, false, |lane| score[lane]);
        }))
    })
}

/// The lanes in which two small ints are equal.
pub(super) fn equal(level: Level, a: &Lanes<i16>, b: &Lanes<i16>) -> Mask {
    dispatch!(level, simd => kernel!(simd, pack::<u16>(|lane| a[lane] == b[lane])))
}

#[inline(always)]
fn zip<To: Lane, From: Lane>(target: &mut Lanes<To>, source: &Lanes<From>, op: impl Fn(To, To) -> To) {
    for lane in 0..BATCH {
        let new = if From::IS_FLOAT { cast(source[lane]) } else { To::from_int(source[lane].int()) };
        target[lane] = op(target[lane], new);
    }
}

/// Adds `amount` to an int in each of `lanes`.
pub(super) fn add_where(level: Level, to: &mut Registers, target: Register, lanes: &Mask, amount: u16) {
    with_lane_type!(target.width, T => {
        let target = to.write::<T>(target).0;
        dispatch!(level, simd => kernel!(simd, add_by_rows(target, lanes.columns(), amount)))
    }; I16 i16, I32 i32)
}

#[inline(always)]
fn add_by_rows<T: Lane>(target: &mut Lanes<T>, bits: &[u16; COLUMNS], amount: u16) {
    let (bits, amount) = (*bits, T::from_int(amount.into()));
    for (row, values) in target.as_chunks_mut::<COLUMNS>().0.iter_mut().enumerate() {
        let bit = 1 << row;
        for (value, &bits) in values.iter_mut().zip(&bits) {
            *value = value.add(if i32::from(bits) & bit == 0 { T::from_int(0) } else { amount });
        }
    }
}

/// The sum of a number over `lanes`, added in the same order on every CPU.
pub(super) fn sum_where(level: Level, registers: &Registers, source: Register, lanes: &Mask) -> f64 {
    let (all, bits) = (registers.all(), lanes.columns());
    dispatch!(level, simd => kernel!(simd, match source.width {
        Width::I16 => sum_of_bytes(simd, all.lanes::<i16>(source), bits),
        Width::I32 => sum_by_rows(all.lanes::<i32>(source), bits, f64::from),
        Width::I64 => sum_by_rows(all.lanes::<i64>(source), bits, |value| value as f64),
        Width::F64 => sum_by_rows(all.lanes::<f64>(source), bits, |value| value),
        Width::Bit => unreachable!("an output is a number"),
    }))
}

/// Sums the high and the low bytes apart, since a column of either fits the narrow lanes.
#[inline(always)]
fn sum_of_bytes<S: Simd>(simd: S, values: &Lanes<i16>, bits: &[u16; COLUMNS]) -> f64 {
    const HALF: usize = COLUMNS / 2;
    let mut sum = 0;
    for (half, bits) in cast_ref::<_, [[i16; HALF]; 2]>(bits).iter().enumerate() {
        let mut bits = i16x32::load_array_ref(simd, bits);
        let [mut high, mut low] = [i16x32::splat(simd, 0); 2];
        for row in cast_ref::<_, [[[i16; HALF]; 2]; ROWS]>(values).iter().rev() {
            let value = i16x32::load_array_ref(simd, &row[half]) & (bits >> 15);
            (high, low, bits) = (high + (value >> 8), low + (value & 0xff), bits + bits);
        }
        let (high, low) = (high.to_array(), low.to_array());
        for column in 0..HALF {
            sum = i32::wrapping_add(sum, i32::from(high[column]) * 256 + i32::from(low[column]));
        }
    }
    sum.into()
}

#[inline(always)]
fn sum_by_rows<T: Lane, Sum: Lane + Into<f64>>(
    values: &Lanes<T>,
    bits: &[u16; COLUMNS],
    widened: impl Fn(T) -> Sum,
) -> f64 {
    let mut sums = [Sum::from_int(0); COLUMNS];
    for (row, values) in values.as_chunks::<COLUMNS>().0.iter().enumerate() {
        for ((sum, &value), bits) in sums.iter_mut().zip(values).zip(bits) {
            *sum = sum.add(widened(if bits & 1 << row == 0 { T::from_int(0) } else { value }));
        }
    }
    sums.into_iter().fold(Sum::from_int(0), Sum::add).into()
}

pub(super) fn blend_lanes<T: Lane>(level: Level, target: &mut Lanes<T>, source: &Lanes<T>, lanes: &Mask) {
    dispatch!(level, simd => kernel!(simd, kernels::blend(simd, target, lanes, false, |lane| source[lane])))
}

/// Copies a column's value in each of `lanes` to the next of `gaps`, between two sets of the same columns.
pub(super) fn move_lanes(
    to: &mut Registers,
    from: &Registers,
    column: Register,
    gaps: &[u16],
    lanes: &[u16],
) {
    let pairs =
        gaps.iter().zip(lanes).map(|(&gap, &lane)| (usize::from(gap) % BATCH, usize::from(lane) % BATCH));
    if column.width == Width::Bit {
        let source = &from.masks[column.offset as usize];
        let target = &mut to.masks[column.offset as usize];
        return pairs.for_each(|(gap, lane)| target.set(gap, source.has(lane)));
    }
    with_lane_type!(column.width, T => {
        let source = from.all().lanes::<T>(column);
        let target = to.write::<T>(column).0;
        pairs.for_each(|(gap, lane)| target[gap] = source[lane]);
    })
}

/// Puts the values in `lanes` side by side, from lane `start` on. The source is as wide as the target.
pub(super) fn gather(
    to: &mut Registers,
    target: Register,
    start: usize,
    source: LaneSource<'_>,
    lanes: &[u16],
) {
    if target.width == Width::Bit {
        let (truths, target) = (source.truths(), &mut to.masks[target.offset as usize]);
        return (start..).zip(lanes).for_each(|(at, &lane)| target.set(at, truths.has(lane.into())));
    }
    with_lane_type!(target.width, T => {
        let target = &mut to.write::<T>(target).0[start..][..lanes.len()];
        match source {
            LaneSource::Lanes(registers, source) => {
                let source = registers.all().lanes::<T>(source);
                for (value, &lane) in target.iter_mut().zip(lanes) {
                    *value = source[usize::from(lane) % BATCH];
                }
            }
            LaneSource::Constant(value) => target.fill(T::from_value(value)),
        }
    })
}

pub(super) fn clamp(level: Level, registers: &mut Registers, column: Register, range: Range) {
    if column.width == Width::Bit {
        let truths = &mut registers.masks[column.offset as usize];
        *truths = range.single().map_or(*truths, |only| all_or_none(only.is_true()));
        return;
    }
    with_lane_type!(column.width, T => {
        let [low, high] = [range.low, range.high].map(|end| T::from_value(saturated(column.width, end)));
        let values = registers.write::<T>(column).0;
        dispatch!(level, simd => kernel!(simd, {
            for value in values.iter_mut() {
                let raised = if *value > low { *value } else { low };
                *value = if raised > high { high } else { raised };
            }
        }))
    })
}

pub(super) fn at_most(level: Level, registers: &Registers, column: Register, most: Value) -> Mask {
    with_lane_type!(column.width, T => {
        let values = registers.all().lanes::<T>(column);
        let most = T::from_value(saturated(column.width, most));
        dispatch!(level, simd => kernel!(simd, !pack::<<T as Lane>::Bits>(|lane| values[lane] > most)))
    })
}

pub(super) fn outside(level: Level, registers: &Registers, column: Register, range: Range) -> Mask {
    let range = Range { low: saturated(column.width, range.low), high: saturated(column.width, range.high) };
    with_lane_type!(column.width, T => {
        let values = registers.all().lanes::<T>(column);
        dispatch!(level, simd => kernel!(simd, kernels::outside(values, range)))
    })
}

/// The nearest value to `threshold` that lanes of this width hold.
fn saturated(width: Width, threshold: Value) -> Value {
    match width {
        Width::I16 => Value::Int(threshold.int().clamp(i16::MIN.into(), i16::MAX.into())),
        Width::I32 => Value::Int(threshold.int().clamp(i32::MIN.into(), i32::MAX.into())),
        Width::Bit | Width::I64 | Width::F64 => threshold,
    }
}
