//! `exp` and `ln` with no branch and no table, so that a loop over them becomes vector code.
//!
//! They may differ from the rules' own in the last two bits. That could move a value that has a chance of its
//! own across a threshold, so they serve only rolls in which no single value has any.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use crate::rules::range::Range;
use crate::value::Value::Float;

pub(super) const EXP_TAKES: Range = Range { low: Float(-700.0), high: Float(700.0) };
pub(super) const LN_TAKES: Range = Range { low: Float(f64::MIN_POSITIVE), high: Float(f64::MAX) };
/// The greatest magnitude that [`nearest_int`] takes.
pub(super) const MOST_ROUNDED: i64 = 1 << 50;

/// Adding 1.5 × 2^52 rounds a float, and leaves the result in its low bits.
const SHIFTER: f64 = (3u64 << 51) as f64;
const MANTISSA_BITS: u32 = 52;
/// ln 2 in two parts. The first is short, so that its product with an exponent is exact.
const LN_2_HEAD: f64 = f64::from_bits(LN_2.to_bits() >> 16 << 16);
const LN_2_TAIL: f64 = (LN_2 - LN_2_HEAD) + 2.319_046_813_846_299_6e-17;

#[inline(always)]
pub(super) fn nearest_int(x: f64) -> i64 {
    (x + SHIFTER).to_bits().wrapping_sub(SHIFTER.to_bits()) as i64
}

/// `Σ coefficients[n] xⁿ`, the even and the odd terms apart so that neither waits for the other.
#[inline(always)]
fn polynomial<const PAIRS: usize>(coefficients: &[[f64; 2]; PAIRS], x: f64) -> f64 {
    let square = x * x;
    let [mut even, mut odd] = coefficients[PAIRS - 1];
    for pair in (0..PAIRS - 1).rev() {
        even = even * square + coefficients[pair][0];
        odd = odd * square + coefficients[pair][1];
    }
    even + odd * x
}

/// 2^k × e^r, where r is small enough for Taylor's series.
#[inline(always)]
pub(super) fn exp(x: f64) -> f64 {
    /// 1/1!, 1/2!, …
    const TERMS: [[f64; 2]; 6] = {
        let mut terms = [[0.0; 2]; 6];
        let mut factorial = 1.0;
        let mut n = 0;
        while n < 12 {
            factorial *= (n + 1) as f64;
            terms[n / 2][n % 2] = 1.0 / factorial;
            n += 1;
        }
        terms
    };
    let shifted = x * LOG2_E + SHIFTER;
    let k = shifted - SHIFTER;
    let r = (x - k * LN_2_HEAD) - k * LN_2_TAIL;
    let near_one = 1.0 + r * polynomial(&TERMS, r);
    f64::from_bits(near_one.to_bits().wrapping_add(shifted.to_bits() << MANTISSA_BITS))
}

/// k ln 2 + ln m, where m is near 1, and ln m = 2 artanh((m − 1) / (m + 1)).
#[inline(always)]
pub(super) fn ln(x: f64) -> f64 {
    /// 2/1, 2/3, 2/5, …
    const TERMS: [[f64; 2]; 5] = {
        let mut terms = [[0.0; 2]; 5];
        let mut n = 0;
        while n < 10 {
            terms[n / 2][n % 2] = 2.0 / (2 * n + 1) as f64;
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
    k * LN_2_HEAD + (k * LN_2_TAIL + s * polynomial(&TERMS, s * s))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_are_within_a_few_bits_of_libms_over_all_that_they_take() {
        let is_near = |ours: f64, theirs: f64| ours.to_bits().abs_diff(theirs.to_bits()) <= 4;
        for step in -100_000..=100_000 {
            for x in [0.007, 1.3e-5, 1e-13].map(|size| f64::from(step) * size) {
                assert!(is_near(exp(x), libm::exp(x)), "exp({x})");
                let y = libm::exp(x);
                assert!(is_near(ln(y), libm::log(y)), "ln({y})");
            }
        }
        for y in [LN_TAKES.low.float(), LN_TAKES.high.float()] {
            assert!(is_near(ln(y), libm::log(y)), "ln({y})");
        }
    }
}
