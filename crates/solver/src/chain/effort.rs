//! The work that a fight may take. A unit is about a nanosecond, but is counted and never timed.

use hitcurve_base::error::Error;
use hitcurve_program::fight::{Fight, Kind};

use crate::{Allowance, Unsolved};
/// The attacks that a fight is taken to have until its first turns tell more.
const SHORTEST: f64 = 2.0;
/// A fight of more attacks earns no more, so that one which cannot end is soon left.
const LONGEST: f64 = 2000.0;
/// The chances that a chain, or the rows of a side, may keep at once.
const MOST_HELD: usize = 8_000_000;

/// The work of finding a state in a table, and adding to it.
pub(super) const STATE_COST: usize = 50;
/// The work of counting one value of a measure.
pub(super) const COUNT_COST: usize = 8;
/// The work of a step of a program that does not roll.
pub(super) const PLAIN_STEP_COST: usize = 6;

/// Why a fight was not played to its end.
pub(super) enum Abandoned {
    Error(Error),
    /// The walk of one attack gave up.
    Attack(Unsolved),
    TooMuch,
}

pub(super) type ChainResult<T = ()> = Result<T, Abandoned>;

impl From<Error> for Abandoned {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// Counts the work spent on a fight against what it is allowed.
pub(super) struct WorkMeter {
    spent: u64,
    allowed: u64,
    /// This fight's share of the run's work, which it may always spend.
    run_allowance: f64,
    /// The work of sampling one attack in every fight.
    allowance_per_attack: f64,
    is_halved: bool,
}

impl WorkMeter {
    pub fn new(fight: &Fight<'_>, allowance: Allowance) -> Self {
        let attacks = fight.kinds.iter().filter_map(Kind::attack);
        let steps = attacks.map(|attack| attack.most_work()).min().unwrap_or(0);
        let mut meter = Self {
            spent: 0,
            allowed: 0,
            run_allowance: allowance.share_of_run(),
            allowance_per_attack: allowance.of_sample(steps),
            is_halved: false,
        };
        meter.expect_attacks(SHORTEST);
        meter
    }

    /// A meter that allows so much work, however long the fight.
    pub fn allowing(allowed: u64) -> Self {
        Self { spent: 0, allowed, run_allowance: allowed as f64, allowance_per_attack: 0.0, is_halved: false }
    }

    /// Runs an attempt that leaves half of the work for another.
    pub fn with_half<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> T {
        self.is_halved = true;
        self.allowed /= 2;
        let result = attempt(self);
        self.is_halved = false;
        self.allowed = self.allowed.max(self.spent) * 2;
        result
    }

    /// Allows the work that suits a fight of so many attacks on average.
    pub fn expect_attacks(&mut self, attacks: f64) {
        let allowed =
            self.run_allowance.max(self.allowance_per_attack * attacks.clamp(SHORTEST, LONGEST)) as u64;
        self.allowed = if self.is_halved { allowed / 2 } else { allowed };
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn allowed(&self) -> u64 {
        self.allowed
    }

    pub fn is_nearly_spent(&self) -> bool {
        self.spent > self.allowed / 10 * 9
    }

    /// Charges for work, or gives up. Call it before the work, so that giving up is immediate.
    #[inline]
    pub fn spend(&mut self, work: usize) -> ChainResult {
        let spent = self.spent.saturating_add(work as u64);
        if spent > self.allowed {
            return Err(Abandoned::TooMuch);
        }
        self.spent = spent;
        Ok(())
    }

    /// Charges for so many passes over an array of chances.
    #[inline]
    pub fn spend_passes(&mut self, passes: usize, length: usize) -> ChainResult {
        self.spend(passes.saturating_mul(2 + length / 16))
    }
}

/// Gives up if so many chances are too many to keep at once.
pub(super) fn hold(chances: impl TryInto<usize>) -> ChainResult {
    if chances.try_into().is_ok_and(|chances| chances <= MOST_HELD) {
        Ok(())
    } else {
        Err(Abandoned::TooMuch)
    }
}
