//! A number with its interval.

use hitcurve_base::number::significant;

/// A value with its 95% interval. An exact value has no width; a missing one is NaN. A condition is 1 or 0, and reaches
/// from 0 to 1 when it is too close to call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub const MISSING: Self = Self::exact(f64::NAN);

    pub const fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    pub fn is_missing(self) -> bool {
        self.value.is_nan()
    }

    /// Whether the interval has any width, from a sample or from the solver's bounds.
    pub fn is_sampled(self) -> bool {
        self.low != self.high && !self.is_missing()
    }

    /// How far its interval reaches from the value, on the longer side.
    pub fn furthest(self) -> f64 {
        f64::max(self.high - self.value, self.value - self.low)
    }

    pub fn is_surely_true(self) -> bool {
        self.low == 1.0
    }

    pub fn is_surely_false(self) -> bool {
        self.high == 0.0
    }

    /// Applies a rising or a falling function to the value and to both ends.
    pub fn map(self, monotone: impl Fn(f64) -> f64) -> Self {
        Self::spanning(monotone(self.value), [monotone(self.low), monotone(self.high)])
    }

    /// `value`, with an interval that holds all of `ends`. A NaN among them leaves it unbounded.
    pub fn spanning(value: f64, ends: impl IntoIterator<Item = f64>) -> Self {
        let mut estimate = Self::exact(value);
        if value.is_nan() {
            return estimate;
        }
        for end in ends {
            if end.is_nan() {
                return Self { value, low: f64::NEG_INFINITY, high: f64::INFINITY };
            }
            estimate.low = estimate.low.min(end);
            estimate.high = estimate.high.max(end);
        }
        estimate
    }

    /// The difference of two independent estimates, with Newcombe's interval for it.
    pub fn minus(self, other: Self) -> Self {
        // Two exact values that agree in every reported digit are equal.
        let is_tie = significant(self.value, 12) == significant(other.value, 12);
        let value = if is_tie { 0.0 } else { self.value - other.value };
        let gap = |from: f64, to: f64| if from == to { 0.0 } else { to - from };
        let down = libm::hypot(gap(self.low, self.value), gap(other.value, other.high));
        let up = libm::hypot(gap(self.value, self.high), gap(other.low, other.value));
        Self::spanning(value, [value - down, value + up])
    }

    /// The mean of independent estimates; missing if any is.
    pub fn mean(all: impl Iterator<Item = Self>) -> Self {
        let add = |(sum, count): (Self, f64), one: Self| (sum.minus(one.map(|value| -value)), count + 1.0);
        let (sum, count) = all.fold((Self::exact(0.0), 0.0), add);
        sum.map(|sum| significant(sum / count, 12))
    }

    /// The same value, with an interval that reaches `factor` times as far.
    pub fn stretched(self, factor: f64) -> Self {
        let end = |end: f64| if end == self.value { end } else { self.value + (end - self.value) * factor };
        Self::spanning(self.value, [self.low, self.high].map(end))
    }

    /// Whether an end of the interval lies at the value, as it does between two steps of a stair.
    pub fn has_closed_side(self) -> bool {
        self.low == self.value || self.high == self.value
    }

    /// A closed side would stay closed however far it is stretched, so it takes the end of `far`.
    pub fn opened_to(self, far: Self) -> Self {
        let low = if self.low == self.value { far.low } else { self.low };
        let high = if self.high == self.value { far.high } else { self.high };
        Self::spanning(self.value, [low, high])
    }

    /// Whether it stays on its side of zero with its interval stretched by `factor`.
    pub fn is_clear_of_zero(self, factor: f64) -> bool {
        let near_end = if self.value > 0.0 { self.low } else { self.high };
        self.value.abs() > if near_end == self.value { 0.0 } else { (near_end - self.value).abs() * factor }
    }

    /// A condition's estimate: whether it holds at the values, throughout their intervals, and anywhere in them.
    pub(crate) fn truth(value: bool, surely: bool, maybe: bool) -> Self {
        Self { value: f64::from(value), low: f64::from(surely), high: f64::from(maybe) }
    }

    pub(crate) fn contains_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }
}
