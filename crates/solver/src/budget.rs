//! When the solver gives up. Effort is counted in work, not time, so every machine gives up alike.

use hitcurve_rules::ops::Fault;

use crate::NoAnswer;

/// The budget of one walk: about one unit for each state visited.
pub(super) const WORK: u64 = 5_000_000;
/// A unit of a budget takes about so many nanoseconds.
pub(super) const NANOSECONDS_A_UNIT: u64 = 120;
/// A unit pays for so many steps on plain values.
const STEPS_A_UNIT: u64 = 24;
/// The values that one factor may hold, which bounds memory.
const MOST_ENTRIES: usize = 600_000;

pub(super) const TOO_MUCH: Stop = Stop::GiveUp(NoAnswer::TooManyCombinations);
pub(super) const CONTINUOUS: Stop = Stop::GiveUp(NoAnswer::NoClosedForm);

/// Why a walk stops short: a fault in the rules, or giving up.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Fault(Fault),
    GiveUp(NoAnswer),
}

pub(super) type Solving<T = ()> = Result<T, Stop>;

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// The work that a walk may still do.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    left: u64,
}

impl Budget {
    pub fn of(work: u64) -> Self {
        Self { left: work }
    }

    pub fn left(self) -> u64 {
        self.left
    }

    pub fn earn(&mut self, work: u64) {
        self.left += work;
    }

    /// Whether more was spent since `earlier` than it takes to look a failure up.
    pub fn is_well_used_since(self, earlier: Self) -> bool {
        self.left + 1000 < earlier.left
    }

    /// Charges for work, or gives up. Call it before the work, so that giving up is immediate.
    pub fn spend(&mut self, work: impl TryInto<u64>) -> Solving {
        let work: u64 = work.try_into().map_err(|_| TOO_MUCH)?;
        self.left = self.left.checked_sub(work).ok_or(TOO_MUCH)?;
        Ok(())
    }

    /// Charges for as many multiply-adds as the product of `factors`. They are far cheaper than states.
    pub fn spend_arithmetic(&mut self, factors: &[u64]) -> Solving {
        self.spend(factors.iter().fold(1u64, |product, &factor| product.saturating_mul(factor)) / 32)
    }

    /// Charges for the `unpaid` steps on plain values, and leaves those that come to less than a unit.
    pub fn pay_for_steps(&mut self, unpaid: &mut u64) -> Solving {
        let units = *unpaid / STEPS_A_UNIT;
        *unpaid %= STEPS_A_UNIT;
        self.spend(units)
    }

    /// Gives up now if `times` as much work as was done since `earlier` would not fit.
    pub fn expect(self, earlier: Self, times: u64) -> Solving {
        let done = earlier.left - self.left;
        if done.saturating_mul(times) <= self.left { Ok(()) } else { Err(TOO_MUCH) }
    }

    /// Gives up if a factor of this size is too large to keep.
    pub fn hold_states(states: usize, columns: usize) -> Solving {
        Self::hold(states * columns.max(2))
    }

    /// Gives up if so many entries are too many to keep at once.
    pub fn hold(entries: impl TryInto<usize>) -> Solving {
        if entries.try_into().is_ok_and(|entries| entries <= MOST_ENTRIES) { Ok(()) } else { Err(TOO_MUCH) }
    }
}
