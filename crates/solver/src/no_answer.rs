//! Why a figure has no exact value. Giving up is no error: the run goes on, and says so once.

use std::fmt;

use hitcurve_base::source::Place;

/// Why the solver has no answer, and where in the rules it stopped.
pub struct Unsolved {
    pub why: NoAnswer,
    pub place: Place,
}

/// A reason for a missing figure. `Display` gives it as a clause of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoAnswer {
    TooManyCombinations,
    NoClosedForm,
    OrderedFloatSum,
    HeavyLoopTail,
    TooManyStates,
    TooManyTotals,
    TooManyTimes,
    TooManyLengths,
    FightTooLong,
    HeavyFightTail,
    TooMuchHealing,
    NumbersTooGreat,
    KillTooLong,
    NoExactDamage,
    NoSampledDamage,
    NoHitPoints,
}

impl NoAnswer {
    /// Whether the solver ran out of the work that it was allowed.
    pub fn is_for_want_of_time(self) -> bool {
        matches!(
            self,
            Self::TooManyCombinations
                | Self::TooManyStates
                | Self::TooManyTotals
                | Self::TooManyTimes
                | Self::TooManyLengths
        )
    }
}

impl fmt::Display for NoAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooManyCombinations => "the rolls have too many combinations",
            Self::NoClosedForm => "a `uniform` roll is used in a way that has no closed form here",
            Self::OrderedFloatSum => "a pool's sum of floats depends on the order of its items",
            Self::HeavyLoopTail => "the unlikely last turns of a loop may give values large enough to move a mean",
            Self::TooManyStates => "a fight has too many states; try fewer hit points, less `state` or a `limit` on its length",
            Self::TooManyTotals => "a formula reads a fight's total, which has too many values; read the total's mean in a metric instead",
            Self::TooManyTimes => "a party is solved only where each `every` has one value, and no later wave reads the clock",
            Self::TooManyLengths => "under the best play, a fight's strikes and times have too many values, and so only their means; leave them out of `outputs`",
            Self::FightTooLong => "under the best play, some fights may use up the default `strikes`; give the fight a `limit`",
            Self::HeavyFightTail => "the unlikely last turns of a fight may give values large enough to move a mean; bound its `state`",
            Self::TooMuchHealing => "a fight with healing has too many states to solve",
            Self::NumbersTooGreat => "the fight has numbers too great to count",
            Self::KillTooLong => "where attacks depend on one another, a kill is followed for 10,000; `[fight]` can go further",
            Self::NoExactDamage => "the damage has no exact distribution",
            Self::NoSampledDamage => "no sampled attack dealt damage",
            Self::NoHitPoints => "`hp` has no value",
        })
    }
}
