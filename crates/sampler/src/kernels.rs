//! Arithmetic over a whole batch.
//!
//! Each kernel is a plain loop over fixed-size arrays. It is inlined into a function compiled for
//! the CPU's instruction set, where the compiler turns it into vector code.

use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u16x32};
use hitcurve_rules::range::Range;

use super::batch::{BATCH, COLUMNS, ROWS};
use super::lanes::{Bits, KernelInput, Lane, Lanes};
use super::mask::Mask;
use super::series::{self, MOST_SHORT};

/// A binary operation whose result has the type of its operands.
#[derive(Clone, Copy, Debug)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

/// A function from floats to floats.
#[derive(Clone, Copy, Debug)]
pub(super) enum FloatFunction {
    F32,
    Sqrt,
    Exp,
    Ln,
}

/// A way to make an int of a float.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rounding {
    Trunc,
    Floor,
    Ceil,
    Round,
}

/// Runs `$body` as a function of its own, compiled for the instruction set of `$simd`.
macro_rules! kernel {
    ($simd:expr, $body:expr) => {
        $crate::kernels::out_of_line(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use kernel;

/// The function behind [`kernel!`].
#[inline(never)]
pub(super) fn out_of_line<S: Simd, R>(simd: S, body: impl FnOnce() -> R) -> R {
    simd.vectorize(body)
}

#[inline(always)]
pub(super) fn map<A: Copy, B>(target: &mut Lanes<B>, source: &Lanes<A>, op: impl Fn(A) -> B) {
    for lane in 0..BATCH {
        target[lane] = op(source[lane]);
    }
}

#[inline(always)]
fn zip<T: Lane>(target: &mut Lanes<T>, a: KernelInput<'_, T>, b: KernelInput<'_, T>, op: impl Fn(T, T) -> T) {
    match (a, b) {
        (KernelInput::Lanes(a), KernelInput::Lanes(b)) => {
            for lane in 0..BATCH {
                target[lane] = op(a[lane], b[lane]);
            }
        }
        (KernelInput::Lanes(a), KernelInput::Constant(b)) => map(target, a, |a| op(a, b)),
        (KernelInput::Constant(a), KernelInput::Lanes(b)) => map(target, b, |b| op(a, b)),
        (KernelInput::Constant(a), KernelInput::Constant(b)) => target.fill(op(a, b)),
    }
}

#[inline(always)]
pub(super) fn arithmetic<T: Lane>(
    op: Arithmetic,
    target: &mut Lanes<T>,
    a: KernelInput<'_, T>,
    b: KernelInput<'_, T>,
) {
    match op {
        Arithmetic::Add => zip(target, a, b, T::add),
        Arithmetic::Subtract => zip(target, a, b, T::subtract),
        Arithmetic::Multiply => zip(target, a, b, T::multiply),
        Arithmetic::Min => zip(target, a, b, |a, b| if b < a { b } else { a }),
        Arithmetic::Max => zip(target, a, b, |a, b| if b > a { b } else { a }),
    }
}

#[inline(always)]
pub(super) fn divide(target: &mut Lanes<f64>, a: KernelInput<'_, f64>, b: KernelInput<'_, f64>) {
    zip(target, a, b, |a, b| a / b);
}

/// Divides toward zero in single precision. The ratio of two ints up to [`MOST_SHORT`] is too far from the next whole number to
/// be rounded to it, so cutting it is exact.
#[inline(always)]
pub(super) fn short_quotient<T: Lane>(target: &mut Lanes<T>, a: KernelInput<'_, T>, b: KernelInput<'_, T>) {
    zip(target, a, b, |a, b| {
        T::from_int(series::nearest_short((a.int() as i32 as f32 / b.int() as i32 as f32).trunc()).into())
    });
}

/// Divides toward zero by a positive constant, multiplying by its rounded-up reciprocal
/// (Granlund and Montgomery, 1994). That is exact for every magnitude below half the lane's range.
macro_rules! quotient {
    ($name:ident, $signed:ty, $unsigned:ty, $wide:ty) => {
        #[inline(always)]
        pub(super) fn $name(target: &mut Lanes<$signed>, source: &Lanes<$signed>, divisor: i64) {
            let shift = (divisor as u64).next_power_of_two().ilog2() - 1;
            let reciprocal = (1u64 << (<$signed>::BITS + shift)).div_ceil(divisor as u64) as $unsigned;
            map(target, source, |value| {
                let high =
                    (<$wide>::from(value.unsigned_abs()) * <$wide>::from(reciprocal)) >> <$signed>::BITS;
                let magnitude = (high as $unsigned).wrapping_shr(shift) as $signed;
                let sign = value >> (<$signed>::BITS - 1);
                (magnitude ^ sign).wrapping_sub(sign)
            });
        }
    };
}
quotient!(quotient_16, i16, u16, u32);
quotient!(quotient_32, i32, u32, u64);

#[inline(always)]
pub(super) fn float_function(op: FloatFunction, target: &mut Lanes<f64>, source: &Lanes<f64>) {
    match op {
        FloatFunction::F32 => map(target, source, |x| f64::from(x as f32)),
        FloatFunction::Sqrt => map(target, source, f64::sqrt),
        FloatFunction::Exp => {
            map(target, source, series::reduced_for_exp);
            target.iter_mut().zip(source).for_each(|(reduced, &x)| *reduced = series::exp(x, *reduced));
        }
        FloatFunction::Ln => map(target, source, series::ln),
    }
}

#[inline(always)]
pub(super) fn round<T: Lane>(op: Rounding, target: &mut Lanes<T>, source: &Lanes<f64>) {
    // An `as` cast would saturate, and so go lane by lane.
    let low_bits = |whole: f64| {
        let is_short = T::MOST <= MOST_SHORT;
        T::from_int(if is_short {
            series::nearest_short(whole as f32).into()
        } else {
            series::nearest_int(whole)
        })
    };
    match op {
        Rounding::Trunc => map(target, source, |x| low_bits(x.trunc())),
        Rounding::Floor => map(target, source, |x| low_bits(x.floor())),
        Rounding::Ceil => map(target, source, |x| low_bits(x.ceil())),
        Rounding::Round => map(target, source, |x| low_bits(x.round())),
    }
}

/// The lanes for which `test` holds. `B` is as wide as what it compares, so nothing is narrowed until the end.
#[inline(always)]
pub(super) fn pack<B: Bits>(test: impl Fn(usize) -> bool) -> Mask {
    let mut packed = [0u16; COLUMNS];
    for (column, packed) in packed.iter_mut().enumerate() {
        // Each addition waits for the one before, so two halves are packed side by side.
        let [mut low, mut high] = [B::from(false); 2];
        for row in (0..ROWS / 2).rev() {
            low = low + low + B::from(test(row * COLUMNS + column));
            high = high + high + B::from(test((row + ROWS / 2) * COLUMNS + column));
        }
        *packed = low.narrowed() | high.narrowed() << (ROWS / 2);
    }
    Mask(cast(packed))
}

#[inline(always)]
pub(super) fn compare<S: Simd, T: Lane>(
    simd: S,
    op: Comparison,
    a: &Lanes<T>,
    b: KernelInput<'_, T>,
) -> Mask {
    let mask = match (op, b) {
        (Comparison::Less | Comparison::AtLeast, KernelInput::Lanes(b)) => {
            pack::<T::Bits>(|lane| a[lane] < b[lane])
        }
        (Comparison::Less | Comparison::AtLeast, KernelInput::Constant(b)) => {
            pack::<T::Bits>(|lane| a[lane] < b)
        }
        (Comparison::Greater | Comparison::AtMost, KernelInput::Lanes(b)) => {
            pack::<T::Bits>(|lane| a[lane] > b[lane])
        }
        (Comparison::Greater | Comparison::AtMost, KernelInput::Constant(b)) => {
            pack::<T::Bits>(|lane| a[lane] > b)
        }
        (Comparison::Equal | Comparison::Unequal, KernelInput::Lanes(b)) => {
            pack::<T::Bits>(|lane| a[lane] == b[lane])
        }
        (Comparison::Equal | Comparison::Unequal, KernelInput::Constant(b)) => {
            pack::<T::Bits>(|lane| a[lane] == b)
        }
    };
    if matches!(op, Comparison::AtLeast | Comparison::AtMost | Comparison::Unequal) {
        Mask::ALL.without(simd, &mask)
    } else {
        mask
    }
}

#[inline(always)]
pub(super) fn outside<T: Lane>(source: &Lanes<T>, range: Range) -> Mask {
    let low = T::from_value(range.low);
    let high = T::from_value(range.high);
    pack::<T::Bits>(|lane| !((source[lane] >= low) & (source[lane] <= high)))
}

/// Copies `source` into the lanes of `target` that `mask` has, or into the `whole` of it.
#[inline(always)]
pub(super) fn blend<S: Simd, T: Lane>(
    simd: S,
    target: &mut Lanes<T>,
    mask: &Mask,
    whole: bool,
    source: impl Fn(usize) -> T,
) {
    if whole {
        for (lane, value) in target.iter_mut().enumerate() {
            *value = source(lane);
        }
        return;
    }
    if size_of::<T>() > size_of::<u16>() && mask.is_sparse(simd) {
        return mask.for_each(simd, |lane| target[lane] = source(lane));
    }
    choose(simd, target, mask, |lane, _| source(lane), |_, old| old);
}

/// Changes the lanes of `target` that `mask` has, each by its number and its old value.
#[inline(always)]
pub(super) fn change_where<S: Simd, T: Lane>(
    simd: S,
    target: &mut Lanes<T>,
    mask: &Mask,
    new: impl Fn(usize, T) -> T,
) {
    /// Up to so many lanes are quicker one by one.
    const FEW: u64 = 24;
    if mask.count(simd) <= FEW {
        return mask.for_each(simd, |lane| target[lane] = new(lane, target[lane]));
    }
    choose(simd, target, mask, new, |_, old| old);
}

/// Fills `target` from `if_true` in the lanes that `mask` has, and from `if_false` in the others.
#[inline(always)]
pub(super) fn select<S: Simd, T: Lane>(
    simd: S,
    target: &mut Lanes<T>,
    mask: &Mask,
    if_true: KernelInput<'_, T>,
    if_false: KernelInput<'_, T>,
) {
    use KernelInput::{Constant, Lanes};
    match (if_true, if_false) {
        (Lanes(a), Lanes(b)) => choose(simd, target, mask, |lane, _| a[lane], |lane, _| b[lane]),
        (Lanes(a), Constant(b)) => choose(simd, target, mask, |lane, _| a[lane], |_, _| b),
        (Constant(a), Lanes(b)) => choose(simd, target, mask, |_, _| a, |lane, _| b[lane]),
        (Constant(a), Constant(b)) => choose(simd, target, mask, |_, _| a, |_, _| b),
    }
}

/// The loop of [`blend`] and [`select`]. `if_false` is also given what the lane of `target` holds.
#[inline(always)]
fn choose<S: Simd, T: Lane>(
    simd: S,
    target: &mut Lanes<T>,
    mask: &Mask,
    if_true: impl Fn(usize, T) -> T,
    if_false: impl Fn(usize, T) -> T,
) {
    const WORDS_IN_VECTOR: usize = 32;
    // Lanes of any width are blended as 16-bit words. Wider ones would become masked stores, which some CPUs
    // take ten times as long over.
    let mut columns = [T::Bits::from(false); COLUMNS];
    for (wide, &bits) in columns.iter_mut().zip(mask.columns()) {
        *wide = T::Bits::repeating(bits);
    }
    // Without this barrier, the compiler rebuilds the widened columns from scalars in every row.
    let columns = std::hint::black_box(&columns);
    let in_vector = WORDS_IN_VECTOR * size_of::<u16>() / size_of::<T>();
    for (row, lanes) in target.as_chunks_mut::<COLUMNS>().0.iter_mut().enumerate() {
        let bit = u16x32::splat(simd, 1 << row);
        for vector in 0..COLUMNS / in_vector {
            let part = vector * in_vector..(vector + 1) * in_vector;
            let [mut set, mut clear] = [[T::from_int(0); WORDS_IN_VECTOR]; 2];
            for at in 0..in_vector {
                let column = part.start + at;
                set[at] = if_true(row * COLUMNS + column, lanes[column]);
                clear[at] = if_false(row * COLUMNS + column, lanes[column]);
            }
            let is_clear = (words_of(simd, &columns[part.clone()]) & bit).simd_eq(0);
            let blended =
                is_clear.select(words_of(simd, &clear[..in_vector]), words_of(simd, &set[..in_vector]));
            blended.store_slice(cast_slice_mut(&mut lanes[part]));
        }
    }
}

#[inline(always)]
fn words_of<S: Simd, T: Pod>(simd: S, lanes: &[T]) -> u16x32<S> {
    u16x32::from_slice(simd, cast_slice(lanes))
}

/// The least and the greatest of `values`, which must not be empty.
#[inline(always)]
pub(super) fn extremes<S: Simd, T: Lane>(simd: S, values: &[T]) -> (T, T) {
    let widen = |(least, greatest): (T, T), &value: &T| {
        (if value < least { value } else { least }, if value > greatest { value } else { greatest })
    };
    if !T::IS_FLOAT {
        return values.iter().fold((values[0], values[0]), widen);
    }
    // The compiler will not reorder a fold of floats by itself.
    let (vectors, rest) = values.as_chunks::<8>();
    let mut least = f64x8::splat(simd, cast_slice::<T, f64>(values)[0]);
    let mut greatest = least;
    for vector in vectors {
        let vector = f64x8::from_slice(simd, cast_slice(vector));
        least = least.min(vector);
        greatest = greatest.max(vector);
    }
    let ends = [least.to_array(), greatest.to_array()];
    cast_slice::<f64, T>(ends.as_flattened()).iter().chain(rest).fold((values[0], values[0]), widen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_precision_divides_short_ints_exactly() {
        let most = MOST_SHORT as i32;
        for divisor in (1..3000).chain([most / 3, most / 2, most - 1, most]).flat_map(|size| [size, -size]) {
            let values: Lanes<i32> = std::array::from_fn(|lane| {
                let lane = lane as i32;
                let multiple = (most / divisor.abs() - lane / 6).max(0) * divisor.abs();
                (multiple + lane % 3 - 1).min(most) * if lane % 6 < 3 { 1 } else { -1 }
            });
            let mut quotients = [0; BATCH];
            short_quotient(&mut quotients, KernelInput::Lanes(&values), KernelInput::Constant(divisor));
            assert_eq!(quotients, values.map(|value| value / divisor), "by {divisor}");
        }
    }

    #[test]
    fn multiplying_by_the_reciprocal_divides_exactly() {
        let near = |divisor: i64, most: i64| -> Lanes<i64> {
            let top = most / divisor * divisor;
            std::array::from_fn(|lane| {
                let value = [top, most, divisor, top / 2][lane % 4] - (lane / 8) as i64 % divisor.max(2);
                if lane & 4 == 0 { value } else { -value }
            })
        };
        for divisor in 2..=i64::from(i16::MAX) {
            let values = near(divisor, i16::MAX.into());
            let mut quotients = [0; BATCH];
            quotient_16(&mut quotients, &values.map(|value| value as i16), divisor);
            assert_eq!(quotients.map(i64::from), values.map(|value| value / divisor), "by {divisor}");
        }
        for divisor in
            (2..5000).chain((13..31).flat_map(|bits| [-1, 0, 1, 12345].map(|off| (1 << bits) + off)))
        {
            let values = near(divisor, i32::MAX.into());
            let mut quotients = [0; BATCH];
            quotient_32(&mut quotients, &values.map(|value| value as i32), divisor);
            assert_eq!(quotients.map(i64::from), values.map(|value| value / divisor), "by {divisor}");
        }
    }
}
