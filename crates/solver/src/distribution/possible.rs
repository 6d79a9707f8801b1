//! What one state knows of one value.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::hash::{Hash, Hasher};

use hitcurve_data::value::Value::{self, Float, Int};
use smallvec::SmallVec;

use super::continuous::ContinuousRoll;
use crate::budget::{CONTINUOUS, Solving};

/// Floats count as a continuum down to this share of their size.
const FINEST: f64 = 1e-8;

/// What a value may be in one state.
///
/// A span or a continuous roll is independent of the rest of its state, so it must never be copied.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Possible {
    Exact(Value),
    /// Equally likely ints, both ends included.
    Span(i64, i64),
    Continuous(ContinuousRoll),
}

// Values are never NaN.
impl Eq for Possible {}

impl Hash for Possible {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Exact(value) => value.bits().hash(state),
            Self::Span(low, high) => (low, high).hash(state),
            Self::Continuous(real) => [real.low, real.wide].map(|part| Float(part).bits()).hash(state),
        }
    }
}

impl Possible {
    fn span(low: i64, high: i64) -> Self {
        if low == high { Self::Exact(Int(low)) } else { Self::Span(low, high) }
    }

    pub fn continuous(real: ContinuousRoll) -> Solving<Self> {
        // So few floats lie in such an interval that the sampler's roll is no continuum.
        if real.wide > 0.0 && real.wide < real.low.abs() * FINEST {
            return Err(CONTINUOUS);
        }
        Ok(if real.checked()?.wide == 0.0 { Self::Exact(Float(real.low)) } else { Self::Continuous(real) })
    }

    pub fn exact(self) -> Option<Value> {
        if let Self::Exact(value) = self { Some(value) } else { None }
    }

    /// How many values it stands for; `None` for a continuum.
    pub fn size(self) -> Option<u64> {
        match self {
            Self::Exact(_) => Some(1),
            Self::Span(low, high) => Some(high.abs_diff(low).saturating_add(1)),
            Self::Continuous(_) => None,
        }
    }

    /// The [`size`](Self::size) values.
    pub fn values(self) -> impl Iterator<Item = Value> {
        let (exact, span) = match self {
            Self::Exact(value) => (Some(value), None),
            Self::Span(low, high) => (None, Some(low..=high)),
            Self::Continuous(_) => (None, None),
        };
        exact.into_iter().chain(span.into_iter().flatten().map(Int))
    }

    pub fn mean(self) -> f64 {
        match self {
            Self::Exact(value) => value.float(),
            Self::Span(low, high) => (low as f64).midpoint(high as f64),
            Self::Continuous(real) => real.mean(),
        }
    }

    /// The parts that lie below, at and above `threshold`, with their chances. Rounding may have moved a
    /// real threshold by `blur`.
    pub fn parts(self, threshold: Value, blur: f64) -> SmallVec<[(Ordering, Self, f64); 3]> {
        let mut parts: SmallVec<[(Ordering, Self, f64); 3]> = SmallVec::new();
        match self {
            Self::Exact(value) => parts.push((value.order(threshold), self, 1.0)),
            Self::Span(low, high) => {
                let low = i128::from(low);
                let high = i128::from(high);
                let at = i128::from(threshold.int());
                let intervals = [
                    (Less, low, high.min(at - 1)),
                    (Equal, low.max(at), high.min(at)),
                    (Greater, low.max(at + 1), high),
                ];
                for (order, from, to) in intervals.into_iter().filter(|&(_, from, to)| from <= to) {
                    let share = (to - from + 1) as f64 / (high - low + 1) as f64;
                    parts.push((order, Self::span(from as i64, to as i64), share));
                }
            }
            Self::Continuous(real) => {
                // Coarser rounding is no slip of arithmetic but part of the rules, as a sample would show.
                let blur = blur.min(real.wide * FINEST);
                let threshold = real.snapped(threshold.float(), blur);
                let (below, above) = real.cut(threshold, blur);
                parts.push((Less, Self::Continuous(below), real.below(threshold)));
                parts.push((Greater, Self::Continuous(above), real.above(threshold)));
                parts.retain(|(_, _, share)| *share > 0.0);
            }
        }
        parts
    }
}
