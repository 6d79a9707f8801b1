//! `exp` and `ln` with no branch and no table, so that a loop over them becomes vector code.
//!
//! They may differ from the rules' own in the last two bits. That could move a value that has a chance of its
//! own across a threshold, so they serve only rolls in which no single value has any.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use hitcurve_data::value::Value::Float;
use hitcurve_rules::range::Range;

pub(super) const EXP_DOMAIN: Range = Range { low: Float(-700.0), high: Float(700.0) };
pub(super) const LN_DOMAIN: Range = Range { low: Float(f64::MIN_POSITIVE), high: Float(f64::MAX) };
/// The greatest magnitude that [`nearest_int`] takes.
pub(super) const MOST_ROUNDED: i64 = 1 << 50;
/// The greatest magnitude that [`nearest_short`] takes.
pub(super) const MOST_SHORT: i64 = (1 << 22) - 1;

/// Adding 1.5 × 2^52 rounds a float, and leaves the result in its low bits.
const SHIFTER: f64 = (3u64 << 51) as f64;
const MANTISSA_BITS: u32 = 52;
/// ln 2 in two parts. The first is short, so that its product with an exponent is exact.
const LN_2_HEAD: f64 = f64::from_bits(LN_2.to_bits() >> 16 << 16);
const LN_2_TAIL: f64 = (LN_2 - LN_2_HEAD) + 2.319_046_813_846_299_6e-17;

/// Rounds to the nearest int, ties to even, by an addition that vectorises on every CPU.
#[inline(always)]
pub(super) fn nearest_int(x: f64) -> i64 {
    (x + SHIFTER).to_bits().wrapping_sub(SHIFTER.to_bits()) as i64
}

/// The same in single precision, where a vector holds twice as many.
#[inline(always)]
pub(super) fn nearest_short(x: f32) -> i32 {
    const SHIFTER: f32 = (3 << 22) as f32;
    (x + SHIFTER).to_bits().wrapping_sub(SHIFTER.to_bits()) as i32
}

const TERMS: usize = 12;

/// `Σ terms[n] xⁿ` by Estrin's scheme, whose parts do not wait for each other.
#[inline(always)]
fn polynomial(terms: &[f64; TERMS], x: f64) -> f64 {
    let square = x * x;
    let fourth = square * square;
    let two = |from: usize| terms[from] + terms[from + 1] * x;
    let four = |from: usize| two(from) + two(from + 2) * square;
    (four(0) + four(4) * fourth) + four(8) * (fourth * fourth)
}

/// The r for which e^x is 2^k × e^r, with k whole and r small enough for Taylor's series.
#[inline(always)]
pub(super) fn reduced_for_exp(x: f64) -> f64 {
    let k = (x * LOG2_E + SHIFTER) - SHIFTER;
    (x - k * LN_2_HEAD) - k * LN_2_TAIL
}

/// e^x, given its [reduced](reduced_for_exp) argument `r`. As two passes over a batch, the halves have chains short
/// enough for the CPU to overlap.
#[inline(always)]
pub(super) fn exp(x: f64, r: f64) -> f64 {
    /// 1/1!, 1/2!, …
    const SERIES: [f64; TERMS] = {
        let mut terms = [0.0; TERMS];
        let mut factorial = 1.0;
        let mut n = 0;
        while n < TERMS {
            factorial *= (n + 1) as f64;
            terms[n] = 1.0 / factorial;
            n += 1;
        }
        terms
    };
    let shifted = x * LOG2_E + SHIFTER;
    let near_one = 1.0 + r * polynomial(&SERIES, r);
    f64::from_bits(near_one.to_bits().wrapping_add(shifted.to_bits() << MANTISSA_BITS))
}

/// ln x by range reduction: k ln 2 + ln m, where m is near 1, and ln m = 2 artanh((m − 1) / (m + 1)).
#[inline(always)]
pub(super) fn ln(x: f64) -> f64 {
    /// 2/1, 2/3, 2/5, …
    const SERIES: [f64; TERMS] = {
        let mut terms = [0.0; TERMS];
        let mut n = 0;
        while n < TERMS {
            terms[n] = 2.0 / (2 * n + 1) as f64;
            n += 1;
        }
        terms
    };
    const BIAS: u64 = 1023;
    // The exponent rises at √2 times a power of two, and not at the next one.
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> MANTISSA_BITS;
    let m = f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(BIAS) << MANTISSA_BITS));
    let k = f64::from_bits(SHIFTER.to_bits() + biased) - (SHIFTER + BIAS as f64);
    let s = (m - 1.0) / (m + 1.0);
    k * LN_2_HEAD + (k * LN_2_TAIL + s * polynomial(&SERIES, s * s))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_are_within_a_few_bits_of_libms_over_all_that_they_take() {
        let is_near = |ours: f64, theirs: f64| ours.to_bits().abs_diff(theirs.to_bits()) <= 4;
        for step in -100_000..=100_000 {
            for x in [0.007, 1.3e-5, 1e-13].map(|size| f64::from(step) * size) {
                assert!(is_near(exp(x, reduced_for_exp(x)), libm::exp(x)), "exp({x})");
                let y = libm::exp(x);
                assert!(is_near(ln(y), libm::log(y)), "ln({y})");
            }
        }
        for y in [LN_DOMAIN.low.float(), LN_DOMAIN.high.float()] {
            assert!(is_near(ln(y), libm::log(y)), "ln({y})");
        }
    }
}
