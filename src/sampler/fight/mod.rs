//! Plays whole fights, blow by blow.

use super::Tally;
use crate::error::{Error, Result};
use crate::program::fight::Fight;

pub(crate) struct FightSampler<'a> {
    fight: &'a Fight<'a>,
}

/// What a run of fights gave.
pub(crate) struct FightTally {
    /// An ending for each `FightOutcome`, and a yield for each of the fight's measures.
    pub fights: Tally,
    /// How many of the attacker's attacks ended in each of its program's endings.
    pub endings: Vec<u64>,
    /// The sum of the squares of the attacker's attacks in each fight. Needed only beside some `Sums`.
    pub squared_strikes: f64,
    /// For each `OutcomeId`, of how often it came in a fight. Empty if the attack loads nothing, since attacks
    /// are then independent.
    pub outcomes: Vec<Sums>,
    /// For each of the fight's `averaged`, of its total in a fight.
    pub averaged: Vec<Sums>,
    /// The undecided fights in which some fighter made all of its strikes, and had any.
    pub exhausted: u64,
}

/// Over fights, of a number that each gives.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sums {
    pub plain: f64,
    pub squared: f64,
    pub times_strikes: f64,
}

impl FightTally {
    pub fn merge(self, _later: Self) -> Self {
        self
    }
}

impl<'a> FightSampler<'a> {
    /// `progress` is told of fights as they end, and of 0 now and then in a long chunk. An error from it ends the sample.
    pub fn new(
        fight: &'a Fight<'a>,
        _seed: u64,
        _most_fights: u64,
        _progress: &'a (dyn Fn(u64) -> Result<()> + Sync),
    ) -> Result<Self> {
        Ok(Self { fight })
    }

    /// Plays so many new fights.
    pub fn sample(&mut self, _fights: u64) -> Result<FightTally> {
        Err(Error::new("fights are not sampled yet"))
    }
}
