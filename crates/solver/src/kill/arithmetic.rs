//! The kinds of number that attacks to kill are solved in. All give the same bits on every CPU.

use std::ops::{Add, Div, Mul};

/// A figure, and bounds that are sure to hold the truth. An exact one has no width.
#[derive(Clone, Copy)]
pub struct Bracket {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Bracket {
    pub(super) fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    pub(super) fn around(value: f64, error: f64) -> Self {
        Self { value, low: value - error, high: value + error }
    }

    pub(super) fn is_exact(self) -> bool {
        self.low == self.high
    }

    pub(super) fn width(self) -> f64 {
        self.high - self.low
    }

    pub(super) fn map(self, monotone: impl Fn(f64) -> f64) -> Self {
        let ends = [self.low, self.high].map(&monotone);
        Self { value: monotone(self.value), low: ends[0].min(ends[1]), high: ends[0].max(ends[1]) }
    }

    /// The intersection of two brackets, with the value of the narrower.
    pub(super) fn intersect(self, other: Self) -> Self {
        let narrower = if self.width() <= other.width() { self } else { other };
        narrower.map(|figure| figure.max(self.low).max(other.low).min(self.high).min(other.high))
    }

    /// The bracket as it is reported: exact if its width lies past the twelfth digit, and else widened enough to be
    /// written with twelve.
    pub(super) fn settled(self) -> Self {
        let twelfth_digit = libm::exp10(libm::log10(self.value.max(0.0)).floor() - 11.0);
        if self.width() <= twelfth_digit {
            return Self::exact(self.value);
        }
        Self { low: self.low * (1.0 - 1e-11), high: self.high * (1.0 + 1e-11), ..self }
    }
}

/// Kahan's compensated sum. A plain one of 100,000 equal chances is wrong in the twelfth digit.
#[derive(Clone, Copy, Default)]
pub(super) struct KahanSum {
    total: f64,
    excess: f64,
}

impl KahanSum {
    pub fn of(terms: impl Iterator<Item = f64>) -> f64 {
        let mut sum = Self::default();
        terms.fold(0.0, |_, term| sum.add(term))
    }

    /// Adds a term, and returns the total so far.
    pub fn add(&mut self, term: f64) -> f64 {
        let term = term - self.excess;
        let total = self.total + term;
        self.excess = (total - self.total) - term;
        self.total = total;
        total
    }
}

/// The sum of the chances. Adding in blocks is quicker than [`KahanSum`], and keeps twelve digits as well.
pub(super) fn total_chance<T>(entries: &[(T, f64)]) -> f64 {
    entries.chunks(1024).map(|block| block.iter().map(|entry| entry.1).sum::<f64>()).sum()
}

/// A complex number. Its functions come from `libm`, and keep their digits near zero.
#[derive(Clone, Copy)]
pub(super) struct Complex {
    pub re: f64,
    pub im: f64,
}

impl Complex {
    pub const ZERO: Self = Self::new(0.0, 0.0);
    pub const ONE: Self = Self::new(1.0, 0.0);

    pub const fn new(re: f64, im: f64) -> Self {
        Self { re, im }
    }

    pub fn modulus(self) -> f64 {
        (self.re * self.re + self.im * self.im).sqrt()
    }

    /// e^(i × angle) − 1.
    pub fn cis_m1(angle: f64) -> Self {
        let (sin, cos) = libm::sincos(angle / 2.0);
        Self::new(-2.0 * sin * sin, 2.0 * sin * cos)
    }

    pub fn exp(self) -> Self {
        let (sin, cos) = libm::sincos(self.im);
        Self::new(cos, sin) * libm::exp(self.re)
    }

    pub fn exp_m1(self) -> Self {
        Self::cis_m1(self.im) * libm::exp(self.re) + Self::new(libm::expm1(self.re), 0.0)
    }

    /// ln(1 + z), kept finite at −1.
    pub fn ln_1p(self) -> Self {
        let square_m1 = self.re * (2.0 + self.re) + self.im * self.im;
        let re = if square_m1 > -0.5 {
            libm::log1p(square_m1) / 2.0
        } else {
            libm::log((self + Self::ONE).modulus().max(f64::MIN_POSITIVE))
        };
        Self::new(re, libm::atan2(self.im, 1.0 + self.re))
    }
}

impl Add for Complex {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }
}

impl Mul<f64> for Complex {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.re * factor, self.im * factor)
    }
}

impl Div for Complex {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self * Self::new(other.re, -other.im) * (1.0 / (other.re * other.re + other.im * other.im))
    }
}

/// The last count that is too few and the first that is enough, by doubling and then bisection. They are neighbours
/// below 10^13.
pub(super) fn bisect(is_enough: impl Fn(f64) -> bool) -> [f64; 2] {
    let mut too_few = 0.0;
    let mut enough: f64 = 1.0;
    while enough.is_finite() && !is_enough(enough) {
        too_few = enough;
        enough *= 2.0;
    }
    while enough - too_few > f64::max(1.0, enough * 1e-13) {
        let middle = ((too_few + enough) / 2.0).floor();
        if is_enough(middle) {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    [too_few, enough]
}
