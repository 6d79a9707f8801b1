//! The two fighters, as the scenario calls them, and what formulas can ask of their fight.

use std::ops::{Index, IndexMut};

use hitcurve_base::index::index_types;
use hitcurve_data::value::Value;

use super::OutputId;

index_types! {
    /// One of the values that last from attack to attack in a fight.
    SlotId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Attacker,
    Defender,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Attacker, Self::Defender];

    pub fn other(self) -> Self {
        match self {
            Self::Attacker => Self::Defender,
            Self::Defender => Self::Attacker,
        }
    }

    /// The side whose group `stat` is in, and the rest of its name.
    pub fn of_stat(stat: &str) -> Option<(Self, &str)> {
        let (group, name) = stat.split_once('.')?;
        Some((Self::BOTH.into_iter().find(|side| side.name() == group)?, name))
    }

    /// The other side's name, if `word` is one's.
    pub fn swapped(word: Value) -> Value {
        let named = Self::BOTH.into_iter().find(|side| Value::symbol(side.name()) == word);
        named.map_or(word, |side| Value::symbol(side.other().name()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Attacker => "attacker",
            Self::Defender => "defender",
        }
    }
}

/// One for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sides<T>(pub [T; 2]);

impl<T> Sides<T> {
    pub fn each(make: impl FnMut(Side) -> T) -> Self {
        Self(Side::BOTH.map(make))
    }

    pub fn try_each<E>(mut make: impl FnMut(Side) -> Result<T, E>) -> Result<Self, E> {
        Ok(Self([make(Side::Attacker)?, make(Side::Defender)?]))
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, side: Side) -> &T {
        &self.0[side as usize]
    }
}

impl<T> IndexMut<Side> for Sides<T> {
    #[inline(always)]
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self.0[side as usize]
    }
}

/// Of a fight that has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FightValue {
    /// The number of its [`FightOutcome`].
    Outcome,
    /// The attacker's.
    Strikes,
    /// A float: the time of the last attack (0 if there was none), or the limit if that ended the fight.
    Duration,
    /// A float: when the attacker would next strike, or the limit if that comes first.
    Elapsed,
    /// What the fight's slot of this number holds. No scenario names it; `end(…)` of a stat comes to this.
    Slot(SlotId),
    /// Of its slot's type, and never below 0.
    HpLeft(Side),
    /// The sum over the attacker's attacks, of the output's type.
    Total(OutputId),
}

/// For the attacker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FightOutcome {
    Win,
    Lose,
    Draw,
    Undecided,
}

impl FightOutcome {
    /// In the order of their numbers, and of the endings of a fight's tally or solution.
    pub const ALL: [Self; 4] = [Self::Win, Self::Lose, Self::Draw, Self::Undecided];

    pub fn of(is_down: Sides<bool>) -> Self {
        match (is_down[Side::Attacker], is_down[Side::Defender]) {
            (false, true) => Self::Win,
            (true, false) => Self::Lose,
            (true, true) => Self::Draw,
            (false, false) => Self::Undecided,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Win => "win",
            Self::Lose => "lose",
            Self::Draw => "draw",
            Self::Undecided => "undecided",
        }
    }
}
