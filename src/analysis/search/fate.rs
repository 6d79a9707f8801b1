//! What becomes of a set, and how sets compare.

use std::cmp::Ordering;

use crate::analysis::Estimate;
use crate::value::Value;

pub(super) struct Judged {
    pub set: usize,
    pub fate: Fate,
    /// Whether that rests on a sample, or on bounds.
    pub is_inexact: bool,
}

pub(super) enum Fate {
    /// `score` is the value, negated if lower is better. `passes` is false if only noise may let it pass `where`.
    Ranked {
        value: Estimate,
        score: Estimate,
        passes: bool,
    },
    WithoutValue,
    /// By these parts of `where`.
    Barred {
        failed: Vec<usize>,
        shortfall: f64,
    },
    OutOfBounds,
}

/// Orders all sets from the worst up, so that those that nearly pass lead on to those that do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Merit {
    Useless,
    Barred { nearness: i64 },
    Ranked { score: i64 },
}

impl Judged {
    pub fn merit(&self) -> Merit {
        match self.fate {
            Fate::Ranked { score, .. } => Merit::Ranked { score: Value::Float(score.value + 0.0).rank() },
            Fate::Barred { shortfall, .. } if !shortfall.is_nan() => {
                Merit::Barred { nearness: Value::Float(0.0 - shortfall).rank() }
            }
            Fate::Barred { .. } | Fate::WithoutValue | Fate::OutOfBounds => Merit::Useless,
        }
    }

    /// Of equals, the one that the sweeps reach first comes first.
    pub fn best_first(&self, other: &Self) -> Ordering {
        other.merit().cmp(&self.merit()).then(self.set.cmp(&other.set))
    }
}
