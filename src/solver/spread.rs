//! A real that is still a `uniform` roll, or the sum of two, scaled and shifted.

use crate::rules::ops::Fault;

/// `low + wide·U + narrow·V`, with U and V uniform on 0 to 1 and read by nothing else.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Spread {
    pub low: f64,
    pub wide: f64,
    pub narrow: f64,
}

impl Spread {
    pub fn flat(low: f64, high: f64) -> Self {
        Self { low, wide: high - low, narrow: 0.0 }
    }

    pub fn is_flat(self) -> bool {
        self.narrow == 0.0
    }

    pub fn high(self) -> f64 {
        self.low + self.wide + self.narrow
    }

    /// Passes the spread through `scale`, which multiplies or divides by a number.
    pub fn scaled(self, scale: impl Fn(f64) -> f64) -> Self {
        Self {
            low: scale(self.low).min(scale(self.high())),
            wide: scale(self.wide).abs(),
            narrow: scale(self.narrow).abs(),
        }
    }

    pub fn negated(self) -> Self {
        self.scaled(|x| -x)
    }

    pub fn shifted(self, by: f64) -> Self {
        Self { low: self.low + by, ..self }
    }

    /// `None` if that would be a sum of more than two rolls.
    pub fn plus(self, other: Self) -> Option<Self> {
        let wide = self.wide.max(other.wide);
        let narrow = self.wide.min(other.wide);
        (self.is_flat() && other.is_flat()).then_some(Self { low: self.low + other.low, wide, narrow })
    }

    pub fn checked(self) -> Result<Self, Fault> {
        if self.high().is_finite() { Ok(self) } else { Err(Fault::Overflow) }
    }

    /// The chance of lying within `distance` of the low end, or by symmetry of the high end.
    fn within(self, distance: f64) -> f64 {
        let Self { wide, narrow, .. } = self;
        let corner = |depth: f64| depth / wide * (depth / narrow) / 2.0;
        if distance <= 0.0 {
            0.0
        } else if distance >= wide + narrow {
            1.0
        } else if distance < narrow {
            corner(distance)
        } else if distance <= wide {
            (distance - narrow / 2.0) / wide
        } else {
            1.0 - corner(wide + narrow - distance)
        }
    }

    pub fn below(self, threshold: f64) -> f64 {
        self.within(threshold - self.low)
    }

    pub fn above(self, threshold: f64) -> f64 {
        self.within(self.high() - threshold)
    }

    /// Measured from the nearer end, so that a thin tail keeps its digits.
    pub fn between(self, from: f64, to: f64) -> f64 {
        if self.below(to) <= 0.5 {
            self.below(to) - self.below(from)
        } else {
            self.above(from) - self.above(to)
        }
    }
}
