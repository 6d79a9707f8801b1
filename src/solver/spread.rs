//! A real that is still a `uniform` roll, the sum of two or the best of several, scaled and shifted.

use crate::rules::ops::Fault;

/// `low + wide·U + narrow·V`, with U and V uniform on 0 to 1 and read by nothing else.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Spread {
    pub low: f64,
    pub wide: f64,
    pub narrow: f64,
    pub pick: Pick,
}

/// U may instead be the highest or lowest of two or more such rolls. Then `narrow` is 0.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pick {
    Only,
    Highest(u32),
    Lowest(u32),
}

impl Pick {
    fn mirrored(self) -> Self {
        match self {
            Self::Only => Self::Only,
            Self::Highest(rolls) => Self::Lowest(rolls),
            Self::Lowest(rolls) => Self::Highest(rolls),
        }
    }
}

impl Spread {
    pub fn flat(low: f64, high: f64) -> Self {
        Self { low, wide: high - low, narrow: 0.0, pick: Pick::Only }
    }

    pub fn is_flat(self) -> bool {
        self.narrow == 0.0 && self.pick == Pick::Only
    }

    /// How many flat rolls it is the highest of, if it is that.
    pub fn highest_of(self) -> Option<u32> {
        match self.pick {
            Pick::Highest(rolls) => Some(rolls),
            Pick::Only if self.is_flat() => Some(1),
            Pick::Only | Pick::Lowest(_) => None,
        }
    }

    pub fn mean(self) -> f64 {
        match self.pick {
            Pick::Only => self.low.midpoint(self.high()),
            Pick::Highest(rolls) => self.high() - self.wide / f64::from(rolls + 1),
            Pick::Lowest(rolls) => self.low + self.wide / f64::from(rolls + 1),
        }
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
            pick: if scale(1.0) < 0.0 { self.pick.mirrored() } else { self.pick },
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
        (self.is_flat() && other.is_flat()).then_some(Self {
            low: self.low + other.low,
            wide,
            narrow,
            ..self
        })
    }

    pub fn checked(self) -> Result<Self, Fault> {
        if self.high().is_finite() { Ok(self) } else { Err(Fault::Overflow) }
    }

    /// The chance of lying within `distance` of the low end; or of the high end, if `pick` is mirrored.
    fn within(self, distance: f64, pick: Pick) -> f64 {
        let one = self.one_within(distance);
        match pick {
            Pick::Only => one,
            Pick::Highest(rolls) => libm::pow(one, rolls.into()),
            Pick::Lowest(rolls) => -libm::expm1(f64::from(rolls) * libm::log1p(-one)),
        }
    }

    fn one_within(self, distance: f64) -> f64 {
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
        self.within(threshold - self.low, self.pick)
    }

    pub fn above(self, threshold: f64) -> f64 {
        self.within(self.high() - threshold, self.pick.mirrored())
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
