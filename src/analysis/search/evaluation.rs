//! What becomes of a set, and how sets compare.

use std::cmp::Ordering;

use hitcurve_data::value::Value;

use crate::analysis::Estimate;

/// A set, with its evaluation.
pub(super) struct EvaluatedSet {
    pub set: usize,
    pub evaluation: SetEvaluation,
    /// Whether the evaluation rests on a sample, or on bounds.
    pub is_inexact: bool,
}

/// What a set turned out to be: ranked, or why it is not.
pub(super) enum SetEvaluation {
    /// `score` is the value, negated if lower is better.
    Ranked {
        value: Estimate,
        score: Estimate,
        admission: Admission,
    },
    WithoutValue,
    /// The parts of `where` at the positions `failed` keep it out, by a total of `shortfall`.
    Barred {
        failed: Vec<usize>,
        shortfall: f64,
    },
    OutOfBounds,
}

/// How sure the sample is that a set passes `where`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Admission {
    Sure,
    Likely,
    /// It fails, but within noise.
    Doubtful,
}

impl Admission {
    pub fn of(truth: Estimate) -> Self {
        match (truth.is_surely_true(), truth.value == 1.0) {
            (true, _) => Self::Sure,
            (false, true) => Self::Likely,
            (false, false) => Self::Doubtful,
        }
    }
}

/// Sorts the ranked `sets`, the best first, and keeps so many of each [`Admission`]. Where `by` pulls against `where`,
/// the doubtful would otherwise take every place.
pub(super) fn keep_best(sets: &mut Vec<EvaluatedSet>, most: usize) {
    sets.sort_by(EvaluatedSet::best_first);
    let mut kept = [0; Admission::Doubtful as usize + 1];
    sets.retain(|evaluated| {
        let Some(admission) = evaluated.admission() else { return false };
        kept[admission as usize] += 1;
        kept[admission as usize] <= most
    });
}

/// A set's fitness. It orders all sets from the worst up, so that those that nearly pass lead on to those that do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Merit {
    Useless,
    /// The greater the `nearness`, the nearer the set is to passing `where`.
    Barred {
        nearness: i64,
    },
    Ranked {
        score: i64,
    },
}

impl EvaluatedSet {
    pub fn merit(&self) -> Merit {
        match self.evaluation {
            SetEvaluation::Ranked { score, .. } => {
                // Adding 0 turns -0 into 0, so that the two rank alike.
                Merit::Ranked { score: Value::Float(score.value + 0.0).rank() }
            }
            SetEvaluation::Barred { shortfall, .. } if !shortfall.is_nan() => {
                Merit::Barred { nearness: Value::Float(0.0 - shortfall).rank() }
            }
            SetEvaluation::Barred { .. } | SetEvaluation::WithoutValue | SetEvaluation::OutOfBounds => {
                Merit::Useless
            }
        }
    }

    /// How surely the set passes `where`; `None` unless it is ranked.
    pub fn admission(&self) -> Option<Admission> {
        if let SetEvaluation::Ranked { admission, .. } = self.evaluation { Some(admission) } else { None }
    }

    /// Orders sets by merit, the best first. Of equals, the one that the sweeps reach first comes first.
    pub fn best_first(&self, other: &Self) -> Ordering {
        other.merit().cmp(&self.merit()).then(self.set.cmp(&other.set))
    }
}
