//! The chance that a sum of blows reaches the target, by Fourier inversion of its characteristic function: a series
//! of the step function at the target.
//!
//! The period is wide enough to hold every likely sum. A sum of `n` blows has the `n`th power of one blow's
//! characteristic function, which leaves a few dozen harmonics however great `n` is. The others are bounded,
//! never assumed away. Where too many count, Vaaler's polynomials hold the step from both sides instead.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use super::arithmetic::{Bracket, Complex};
use super::blow::{BlowDistribution, UNLIKELY};

/// The most work for the full series, in sines.
const BUDGET: usize = 1_000_000;
/// The most work for Vaaler's polynomials, in sines.
const VAALER_BUDGET: usize = 400_000;
const MOST_VAALER_HARMONICS: usize = 8192;
/// A span of harmonics that adds less than this is not looked into.
const NEGLIGIBLE: f64 = 1e-19;
/// With more than this left out, Vaaler's bounds are the closer.
const MOST_LEFT_OUT: f64 = 1e-4;

/// The harmonics of the step function that count, and a bound on the error of the rest.
pub(super) struct Spectrum<'a> {
    distribution: &'a BlowDistribution,
    target: i128,
    /// The series of the step function is `constant` and these.
    harmonics: Vec<Harmonic>,
    constant: f64,
    /// The series of a bound on its error is `left_out` and these.
    error_harmonics: Vec<Harmonic>,
    left_out: f64,
}

/// One term of a series: its angle, the log of a blow's characteristic function there, and its coefficient.
struct Harmonic {
    angle: f64,
    log_cf: Complex,
    weight: Complex,
}

impl<'a> Spectrum<'a> {
    /// A series that serves any number of blows in `blows`.
    pub fn new(distribution: &'a BlowDistribution, target: i128, blows: Range<f64>) -> Self {
        let period = period(distribution, target, &blows, 0.0);
        Self::full_series(distribution, target, blows.start, period, 0.0)
            .unwrap_or_else(|| Self::vaaler(distribution, target, period))
    }

    /// The series of a step function that falls off past the target as e^(−`tilt` × excess).
    pub fn tilted(distribution: &'a BlowDistribution, target: i128, blows: f64, tilt: f64) -> Option<Self> {
        Self::full_series(
            distribution,
            target,
            blows,
            period(distribution, target, &(blows..blows + 1.0), UNLIKELY / tilt),
            tilt,
        )
    }

    /// Finds the harmonics that count by branch and bound. `None` if they are too many, or too much is left out.
    fn full_series(
        distribution: &'a BlowDistribution,
        target: i128,
        fewest: f64,
        period: f64,
        tilt: f64,
    ) -> Option<Self> {
        // Only odd harmonics count; `index` stands for number 2 × index + 1.
        let number = |index: i128| (2 * index + 1) as f64;
        let angle = |index: i128| TAU * number(index) / period;
        let mut harmonics = Vec::new();
        let mut left_out = 4.0 * libm::exp(-UNLIKELY);
        let mut work = 0;
        let mut spans = vec![HarmonicSpan { first: 0, last: (period / 4.0) as i128 - 1, log_cfs: [None; 2] }];
        while let Some(HarmonicSpan { first, last, mut log_cfs }) = spans.pop() {
            work += 4;
            if work > BUDGET || left_out > MOST_LEFT_OUT {
                return None;
            }
            let angles = [first, last].map(angle);
            // No weight is more than 2 over its number.
            let weights = 2.0 / number(first) + libm::log(number(last) / number(first));
            let at_most = |log_modulus: f64| weights * libm::exp(fewest * log_modulus);
            let mut most = at_most(distribution.log_modulus_bound(angles));
            if most > NEGLIGIBLE && angles[1] <= distribution.highest_angle() {
                let [from, to] = [0, 1].map(|end| {
                    *log_cfs[end].get_or_insert_with(|| {
                        work += distribution.cost();
                        distribution.log_cf(angles[end])
                    })
                });
                if last - first <= 1 {
                    for (index, log_cf) in (first..=last).zip([from, to]) {
                        let weight =
                            Complex::new(-4.0 / period, 0.0) / Complex::new(-tilt, -angle(index)).exp_m1();
                        harmonics.push(Harmonic { angle: angle(index), log_cf, weight });
                    }
                    continue;
                }
                // The squared modulus bends by at most twice the variance.
                let width = 2.0 * TAU * (last - first) as f64 / period;
                let bulge = distribution.variance * width * width / 4.0;
                most = most.min(at_most(libm::log1p(libm::expm1(2.0 * from.re.max(to.re)) + bulge) / 2.0));
            }
            let is_out_of_sight = angles[1] > distribution.highest_angle() && last - first <= first / 64;
            if most <= NEGLIGIBLE || is_out_of_sight {
                left_out += most;
            } else {
                let middle = (first + last) / 2;
                spans.push(HarmonicSpan { first: middle + 1, last, log_cfs: [None, log_cfs[1]] });
                spans.push(HarmonicSpan { first, last: middle, log_cfs: [log_cfs[0], None] });
            }
        }
        let constant = if tilt == 0.0 { 0.5 } else { 0.0 };
        Some(Self { distribution, target, harmonics, constant, error_harmonics: Vec::new(), left_out })
    }

    /// Vaaler's approximation of a square wave, whose error is at most a Fejér kernel at each jump. So the
    /// error is about the chance of ending within one short wave of the target.
    fn vaaler(distribution: &'a BlowDistribution, target: i128, period: f64) -> Self {
        let in_sight = (distribution.highest_angle() * period / TAU) as usize;
        let count = (VAALER_BUDGET / distribution.cost()).min(MOST_VAALER_HARMONICS).min(in_sight);
        let resolution = 1.0 / (count + 1) as f64;
        let mut harmonics = Vec::new();
        let mut error_harmonics = Vec::new();
        for number in 1..=count {
            let angle = TAU * number as f64 / period;
            let log_cf = distribution.log_cf(angle);
            let part = number as f64 * resolution;
            // The jump lies half a unit before the target.
            let shift = Complex::new(0.0, angle / 2.0).exp();
            if number % 2 == 1 {
                let taper = PI * part * (1.0 - part) / libm::tan(PI * part) + part;
                let weight = shift * Complex::new(0.0, -2.0 * taper / (PI * number as f64));
                harmonics.push(Harmonic { angle, log_cf, weight });
            } else {
                error_harmonics.push(Harmonic {
                    angle,
                    log_cf,
                    weight: shift * (2.0 * (1.0 - part) * resolution),
                });
            }
        }
        Self { distribution, target, harmonics, constant: 0.5, error_harmonics, left_out: resolution }
    }

    /// The chance that so many blows reach the target.
    pub fn reaches(&self, blows: f64) -> Bracket {
        self.total(blows, 1.0, 0.0)
    }

    /// The sum of [`reaches`](Self::reaches) over `count` numbers of blows from `first` on, each weighed by
    /// e^`fade` against the last.
    pub fn total(&self, first: f64, count: f64, fade: f64) -> Bracket {
        let excess = self.distribution.excess(first, self.target);
        let centre = self.distribution.centre as f64;
        let spread = first * self.distribution.variance.sqrt() + excess.abs() + (count - 1.0) * centre;
        let mut rounding = 0.0;
        let mut sum = |harmonics: &[Harmonic]| {
            let mut sum = 0.0;
            for &Harmonic { angle, log_cf, weight } in harmonics.iter().rev() {
                let start = (log_cf * first + Complex::new(0.0, angle * excess)).exp();
                let term = weight * start * geometric(log_cf + Complex::new(fade, angle * centre), count);
                rounding += term.modulus() * f64::EPSILON * (4.0 + angle * spread);
                sum += term.re;
            }
            sum
        };
        let weights = geometric(Complex::new(fade, 0.0), count).re;
        let value = self.constant * weights + sum(&self.harmonics);
        let error = self.left_out * weights + sum(&self.error_harmonics);
        Bracket::around(value, error.max(0.0) + rounding + f64::EPSILON * weights)
    }
}

/// Harmonics that are still to be summed or bounded, with what is known of the two ends.
struct HarmonicSpan {
    first: i128,
    last: i128,
    log_cfs: [Option<Complex>; 2],
}

/// The series' period: a multiple of 4, of which half reaches from the target past every likely sum, and `at_least`
/// so far.
fn period(distribution: &BlowDistribution, target: i128, blows: &Range<f64>, at_least: f64) -> f64 {
    let ends =
        [blows.start, blows.end - 1.0].map(|blows| distribution.excess_bounds(blows, target, UNLIKELY));
    let furthest = ends.as_flattened().iter().fold(at_least, |furthest, end| end.abs().max(furthest));
    4.0 * (furthest / 2.0 + 1.0).ceil()
}

/// The sum of the first `count` powers of e^`log_ratio`, from the zeroth.
pub(super) fn geometric(log_ratio: Complex, count: f64) -> Complex {
    if count == 1.0 {
        return Complex::ONE;
    }
    let log_ratio = Complex::new(log_ratio.re, libm::remainder(log_ratio.im, TAU));
    if log_ratio.modulus() * count < 1e-17 {
        return Complex::new(count, 0.0);
    }
    (log_ratio * count).exp_m1() / log_ratio.exp_m1()
}
