//! Interval arithmetic: bounds on what an operator or a roll can give, from bounds on its operands.
//!
//! The bounds choose the sampler's lane widths, bound rolled loops, and show which steps cannot fail.

use hitcurve_data::value::Value::{self, Bool, Float, Int};
use smallvec::SmallVec;

use super::ops::{Binary, Fault, Roll, Unary, comparisons};

/// A closed interval of values. Both ends have the value's type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: Value,
    pub high: Value,
}

/// What is known of a step before it runs: bounds on its result, and whether it may fail.
#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    pub range: Range,
    pub may_fail: bool,
}

impl Range {
    pub const EITHER: Self = Self { low: Bool(false), high: Bool(true) };
    pub const FLAG: Self = Self { low: Int(0), high: Int(1) };
    pub const ANY_INT: Self = Self { low: Int(i64::MIN), high: Int(i64::MAX) };
    pub const ANY_I32: Self = Self { low: Int(i32::MIN as i64), high: Int(i32::MAX as i64) };
    pub const ANY_FLOAT: Self = Self { low: Float(f64::MIN), high: Float(f64::MAX) };

    pub fn only(value: Value) -> Self {
        Self { low: value, high: value }
    }

    pub fn around_zero(most: i64) -> Self {
        Self { low: Int(-most), high: Int(most) }
    }

    /// How far from zero an int may be.
    pub fn magnitude(self) -> u64 {
        self.low.int().unsigned_abs().max(self.high.int().unsigned_abs())
    }

    /// The range's value, if it has only one.
    pub fn single(self) -> Option<Value> {
        (self.low == self.high).then_some(self.low)
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn contains(self, value: Value) -> bool {
        self.low.order(value).is_le() && value.order(self.high).is_le()
    }

    fn is_float(self) -> bool {
        matches!(self.low, Float(_))
    }

    fn widest(self) -> Self {
        Self::widest_like(self.low)
    }

    /// Every value of the type of `value`.
    pub fn widest_like(value: Value) -> Self {
        match value {
            Int(_) => Self::ANY_INT,
            Float(_) => Self::ANY_FLOAT,
            Bool(_) => Self::EITHER,
        }
    }

    /// The intersection with `other`, which must not be empty.
    pub fn within(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The image under `rising`, which must never decrease.
    pub fn map(self, rising: impl Fn(Value) -> Value) -> Self {
        Self { low: rising(self.low), high: rising(self.high) }
    }

    /// The ends, and those of `turning_points` that lie within.
    fn corners(self, turning_points: &[i64]) -> impl Iterator<Item = Value> + Clone {
        let like = move |&point: &i64| if self.is_float() { Float(point as f64) } else { Int(point) };
        let inner = turning_points.iter().map(like).filter(move |&point| self.contains(point));
        [self.low, self.high].into_iter().chain(inner)
    }
}

impl Forecast {
    fn safe(range: Range) -> Self {
        Self { range, may_fail: false }
    }

    fn unknown(widest: Range) -> Self {
        Self { range: widest, may_fail: true }
    }

    /// Spans the results at the points where the operator has its extremes.
    fn spanning(results: impl Iterator<Item = Result<Value, Fault>>, widest: Range) -> Self {
        let mut range: Option<Range> = None;
        let mut may_fail = false;
        for result in results {
            match result.map(Range::only) {
                Ok(only) => range = Some(range.map_or(only, |range| range.union(only))),
                Err(Fault::Overflow) => return Self::unknown(widest),
                Err(_) => may_fail = true,
            }
        }
        range.map_or(Self::unknown(widest), |range| Self { range, may_fail })
    }

    /// Widens a float range a little: `exp`, `ln` and `^` may be off in the last bit, so their corners are not quite
    /// their extremes.
    fn padded(self) -> Self {
        let (Float(low), Float(high)) = (self.range.low, self.range.high) else { return self };
        let low = (low - low.abs() * 1e-12).max(f64::MIN);
        let high = (high + high.abs() * 1e-12).min(f64::MAX);
        Self { range: Range { low: Float(low), high: Float(high) }, ..self }
    }

    pub fn unary(op: Unary, operand: Range) -> Self {
        let at_corners = |turning_points: &[i64], widest: Range| {
            Self::spanning(operand.corners(turning_points).map(|value| op.apply(value)), widest)
        };
        match op {
            Unary::Not => at_corners(&[], Range::EITHER),
            Unary::Negate | Unary::Abs => at_corners(&[0], operand.widest()),
            Unary::I32 => at_corners(&[0], Range::ANY_I32),
            Unary::Trunc | Unary::Floor | Unary::Ceil | Unary::Round => at_corners(&[0], Range::ANY_INT),
            Unary::ToFloat | Unary::F32 | Unary::Sqrt => at_corners(&[0], Range::ANY_FLOAT),
            Unary::Exp | Unary::Ln => at_corners(&[0], Range::ANY_FLOAT).padded(),
        }
    }

    pub fn binary(op: Binary, a: Range, b: Range) -> Self {
        let at_corners = |of_a: &[i64], of_b: &[i64]| {
            let results = a.corners(of_a).flat_map(|x| b.corners(of_b).map(move |y| op.apply(x, y)));
            Self::spanning(results, a.widest())
        };
        match op {
            comparisons!() => Self::safe(comparison(op, a, b)),
            Binary::UpperBound => Self { range: b, may_fail: a.high.order(b.low).is_gt() },
            Binary::Divide if b.contains(Float(0.0)) => Self::unknown(Range::ANY_FLOAT),
            Binary::Quotient if b.low.int() <= 0 => at_corners(&[], &[-1, 0, 1]),
            Binary::Remainder => {
                let largest = (b.magnitude().max(1) - 1) as i64;
                let low = a.low.int().clamp(-largest, 0);
                let high = a.high.int().clamp(0, largest);
                Self { range: Range { low: Int(low), high: Int(high) }, may_fail: b.contains(Int(0)) }
            }
            Binary::Power if a.low.float() > 0.0 || (a.low.float() == 0.0 && b.low.float() >= 0.0) => {
                at_corners(&[1], &[0]).padded()
            }
            Binary::Power if b.low == b.high && !b.is_float() => at_corners(&[0], &[]),
            Binary::Power => Self::unknown(a.widest()),
            Binary::Add
            | Binary::Subtract
            | Binary::Multiply
            | Binary::Divide
            | Binary::Quotient
            | Binary::Min
            | Binary::Max => {
                let corners = [(a.low, b.low), (a.high, b.high), (a.low, b.high), (a.high, b.low)];
                let distinct = if b.low == b.high { &corners[..2] } else { &corners };
                Self::spanning(distinct.iter().map(|&(x, y)| op.apply(x, y)), a.widest())
            }
        }
    }

    pub fn roll(roll: Roll, arguments: &[Range]) -> Self {
        let first = arguments[0];
        let last = arguments[arguments.len() - 1];
        // Each bit picks one argument's low or high end.
        let corner = |bits: usize| -> SmallVec<[Value; 3]> {
            let end =
                |(index, range): (usize, &Range)| if bits >> index & 1 == 0 { range.low } else { range.high };
            arguments.iter().enumerate().map(end).collect()
        };
        let may_fail = (0..1 << arguments.len()).any(|bits| roll.ends(&corner(bits)).is_err());
        let (low, high) = match roll {
            Roll::Chance => (Bool(first.low.float() >= 1.0), Bool(first.high.float() > 0.0)),
            Roll::Between | Roll::Uniform => (first.low, last.high),
            Roll::Dice | Roll::Highest | Roll::Lowest => {
                let most_kept = first.high.int().max(0);
                let most_sides = last.high.int().max(1);
                (Int(first.low.int().max(0)), Int(most_kept.saturating_mul(most_sides)))
            }
        };
        Self { range: Range { low, high: high.max(low) }, may_fail }
    }
}

fn comparison(op: Binary, a: Range, b: Range) -> Range {
    let least = a.low.order(b.high);
    let greatest = a.high.order(b.low);
    let may_tie = least.is_le() && greatest.is_ge();
    let answer = op.holds(least);
    let settled = answer == op.holds(greatest) && (!may_tie || answer == op.holds(std::cmp::Ordering::Equal));
    if settled { Range::only(Bool(answer)) } else { Range::EITHER }
}

#[cfg(test)]
mod tests;
