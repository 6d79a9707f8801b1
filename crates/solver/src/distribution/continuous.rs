//! A real that is still a `uniform` roll, the sum of two or the best of several, scaled and shifted.

use hitcurve_base::number::float_gap;
use hitcurve_rules::ops::Fault;

/// `low + wide·U + narrow·V`, with U and V uniform on 0 to 1 and read by nothing else.
#[derive(Clone, Copy)]
pub(crate) struct ContinuousRoll {
    pub low: f64,
    pub wide: f64,
    pub narrow: f64,
    pub pick: Pick,
    /// How far rounding may have moved the low end and the high end. A threshold as near as that is at the end, so
    /// that no value gets a chance which lies only in the rounding.
    pub blur: [f64; 2],
}

/// Ignores `blur`, so that equal rolls reached by different sums are one state.
impl PartialEq for ContinuousRoll {
    fn eq(&self, other: &Self) -> bool {
        (self.low, self.wide, self.narrow, self.pick) == (other.low, other.wide, other.narrow, other.pick)
    }
}

/// The most that `value` can have been rounded by, as a literal or as a result.
fn rounding(value: f64) -> f64 {
    float_gap(value) / 2.0
}

/// Whether U is one roll, or the highest or lowest of two or more. With several, `narrow` is 0.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pick {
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

impl ContinuousRoll {
    /// A `uniform` roll, which stops a whole float short of its high end.
    pub fn uniform(low: f64, high: f64) -> Self {
        Self::flat(low, high, [rounding(low), float_gap(high)])
    }

    pub fn flat(low: f64, high: f64, blur: [f64; 2]) -> Self {
        Self { low, wide: high - low, narrow: 0.0, pick: Pick::Only, blur }.meant_to_end_at(high)
    }

    /// Widens the high end's blur to take in `high`. That end is worked out from the widths, which round too.
    fn meant_to_end_at(mut self, high: f64) -> Self {
        self.blur[1] += (self.high() - high).abs();
        self
    }

    /// The blur of the end that lies at `x`, if one does.
    pub fn blur_at(self, x: f64) -> Option<f64> {
        [self.low, self.high()].into_iter().position(|end| end == x).map(|end| self.blur[end])
    }

    /// The end that only rounding sets apart from `threshold`, which has a `blur` of its own; or else `threshold`.
    pub fn snapped(self, threshold: f64, blur: f64) -> f64 {
        let mut ends = [self.low, self.high()].into_iter().zip(self.blur);
        ends.find(|(end, own)| (threshold - end).abs() <= own + blur).map_or(threshold, |(end, _)| end)
    }

    /// The parts of a flat roll below and above `threshold`.
    pub fn cut(self, threshold: f64, blur: f64) -> (Self, Self) {
        let at = threshold.clamp(self.low, self.high());
        let blur = self.blur_at(at).unwrap_or(blur + rounding(at));
        (Self::flat(self.low, at, [self.blur[0], blur]), Self::flat(at, self.high(), [blur, self.blur[1]]))
    }

    /// Whether the density is uniform: one roll, and no sum or best of several.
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

    /// Passes the roll through `scale`, which multiplies or divides by a number.
    pub fn scaled(self, scale: impl Fn(f64) -> f64) -> Self {
        let is_mirrored = scale(1.0) < 0.0;
        // Both the factor and the product are rounded, unless only the sign changes.
        let error = if scale(1.0).abs() == 1.0 { 0.0 } else { f64::EPSILON };
        let moved = |end: f64, blur: f64| (scale(end), scale(blur).abs() + error * scale(end).abs());
        let (from, to) = (moved(self.low, self.blur[0]), moved(self.high(), self.blur[1]));
        let ((low, low_blur), (high, high_blur)) = if is_mirrored { (to, from) } else { (from, to) };
        let scaled = Self {
            low,
            wide: scale(self.wide).abs(),
            narrow: scale(self.narrow).abs(),
            pick: if is_mirrored { self.pick.mirrored() } else { self.pick },
            blur: [low_blur, high_blur],
        };
        scaled.meant_to_end_at(high)
    }

    pub fn negated(self) -> Self {
        self.scaled(|x| -x)
    }

    pub fn shifted(self, by: f64) -> Self {
        self.added_to([by; 2], [rounding(by); 2], self.wide, self.narrow)
    }

    /// The sum with something that has these `ends` and this `blur`, given the widths of that sum.
    fn added_to(self, ends: [f64; 2], blur: [f64; 2], wide: f64, narrow: f64) -> Self {
        let sums = [self.low + ends[0], self.high() + ends[1]];
        let blur = [0, 1].map(|end| self.blur[end] + blur[end] + rounding(sums[end]));
        Self { low: sums[0], wide, narrow, pick: self.pick, blur }.meant_to_end_at(sums[1])
    }

    /// The sum of two independent rolls; `None` unless both are flat.
    pub fn plus(self, other: Self) -> Option<Self> {
        let wide = self.wide.max(other.wide);
        let narrow = self.wide.min(other.wide);
        (self.is_flat() && other.is_flat())
            .then(|| self.added_to([other.low, other.high()], other.blur, wide, narrow))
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

    /// The distribution function of `wide·U + narrow·V`, whose density is a trapezium.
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
        let threshold = self.snapped(threshold, 0.0);
        if threshold >= self.high() { 1.0 } else { self.within(threshold - self.low, self.pick) }
    }

    pub fn above(self, threshold: f64) -> f64 {
        let threshold = self.snapped(threshold, 0.0);
        if threshold <= self.low { 1.0 } else { self.within(self.high() - threshold, self.pick.mirrored()) }
    }

    /// The chance of lying between two numbers. It is measured from the nearer end, so that a thin tail keeps its
    /// digits.
    pub fn between(self, from: f64, to: f64) -> f64 {
        if self.below(to) <= 0.5 {
            self.below(to) - self.below(from)
        } else {
            self.above(from) - self.above(to)
        }
    }
}
