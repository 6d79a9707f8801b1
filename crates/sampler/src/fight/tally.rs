//! What a run of fights gave, in memory that grows with neither their number nor their length.

use hitcurve_program::fight::Records;

use crate::Tally;

/// The counts, histograms and sums of a sample of fights.
#[derive(Debug, PartialEq)]
pub struct FightTally {
    /// An ending for each `FightOutcome`, and a yield for each of the fight's measures.
    pub fights: Tally,
    /// How many of the attacker's attacks ended in each of the fight's endings.
    pub endings: Vec<u64>,
    /// The sums over all fights.
    pub records: Records,
    /// The sum of the squares of the attacker's attacks with a `result` in each fight. Needed only beside some `Sums`.
    pub squared_results: f64,
    /// For each `OutcomeId`, the sums of how often it came in a fight. Empty if the attack loads nothing, since
    /// attacks are then independent.
    pub outcomes: Vec<Sums>,
    /// For each of the fight's `averaged` outputs, the sums of its total in a fight.
    pub averaged: Vec<Sums>,
    /// The undecided fights in which some fighter made all of its strikes, and had any.
    pub exhausted: u64,
}

/// Sums over fights of a number that each gives: of the number itself, of its square, and of its product with the
/// count of the attacker's attacks that gave a `result`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    pub plain: f64,
    pub squared: f64,
    pub times_results: f64,
}

impl FightTally {
    pub fn merge(mut self, later: Self) -> Self {
        self.fights = self.fights.merge(later.fights);
        for (count, more) in self.endings.iter_mut().zip(later.endings) {
            *count += more;
        }
        self.records.add(&later.records, 1.0);
        self.squared_results += later.squared_results;
        let sums = self.outcomes.iter_mut().chain(&mut self.averaged);
        for (sums, more) in sums.zip(later.outcomes.into_iter().chain(later.averaged)) {
            sums.add(more);
        }
        self.exhausted += later.exhausted;
        self
    }
}

impl Sums {
    pub(super) fn add(&mut self, more: Self) {
        self.plain += more.plain;
        self.squared += more.squared;
        self.times_results += more.times_results;
    }
}
