//! Who takes part in a fight, and what formulas can ask of it.
//!
//! The words `attacker` and `defender` mean two things, and each has a type:
//!
//! | Type | In | `attacker` is |
//! |---|---|---|
//! | [`Role`] | rules | whoever strikes in this attack |
//! | [`Team`] | a scenario and its report | the side that `[attacker]` describes |

use std::ops::{Index, IndexMut};

use hitcurve_base::index::index_types;
use hitcurve_data::value::Value;

use super::{OutputId, StatId};

index_types! {
    /// One of the values that last from attack to attack in a fight.
    SlotId;
    /// Fighters of one side who have the same stats, such as the goblins.
    KindId;
    /// One who fights, with hit points, state and a clock of its own.
    FighterId;
}

/// A part in one attack, and the group of the rules' stats that is named for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Attacker,
    Defender,
}

impl Role {
    pub const BOTH: [Self; 2] = [Self::Attacker, Self::Defender];

    pub fn other(self) -> Self {
        match self {
            Self::Attacker => Self::Defender,
            Self::Defender => Self::Attacker,
        }
    }

    /// The role whose group `stat` is in, and the rest of its name.
    pub fn of_stat(stat: &str) -> Option<(Self, &str)> {
        let (group, name) = stat.split_once('.')?;
        Some((Self::BOTH.into_iter().find(|role| role.name() == group)?, name))
    }

    /// The other role's name if `word` names a role, and else `word`.
    pub fn swapped(word: Value) -> Value {
        let named = Self::BOTH.into_iter().find(|role| Value::symbol(role.name()) == word);
        named.map_or(word, |role| Value::symbol(role.other().name()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Attacker => "attacker",
            Self::Defender => "defender",
        }
    }
}

/// One side of a fight, as a scenario names it. It takes both [`Role`]s in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Team {
    Attacker,
    Defender,
}

impl Team {
    pub const BOTH: [Self; 2] = [Self::Attacker, Self::Defender];

    #[inline(always)]
    pub fn other(self) -> Self {
        match self {
            Self::Attacker => Self::Defender,
            Self::Defender => Self::Attacker,
        }
    }

    /// The team that a scenario's `stat` belongs to, and the rest of the stat's name.
    pub fn of_stat(stat: &str) -> Option<(Self, &str)> {
        Role::of_stat(stat).map(|(role, name)| (Self::Attacker.striker_if(role), name))
    }

    /// The team that strikes in an attack where this one has `role`.
    pub fn striker_if(self, role: Role) -> Self {
        match role {
            Role::Attacker => self,
            Role::Defender => self.other(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Attacker => Role::Attacker.name(),
            Self::Defender => Role::Defender.name(),
        }
    }

    /// The team's position in [`BOTH`](Self::BOTH).
    #[inline(always)]
    pub fn position(self) -> usize {
        self as usize
    }
}

/// A value for each team.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PerTeam<T>(pub [T; 2]);

impl<T> PerTeam<T> {
    pub fn each(make: impl FnMut(Team) -> T) -> Self {
        Self(Team::BOTH.map(make))
    }

    pub fn try_each<E>(mut make: impl FnMut(Team) -> Result<T, E>) -> Result<Self, E> {
        Ok(Self([make(Team::Attacker)?, make(Team::Defender)?]))
    }
}

impl<T> Index<Team> for PerTeam<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, team: Team) -> &T {
        &self.0[team.position()]
    }
}

impl<T> IndexMut<Team> for PerTeam<T> {
    #[inline(always)]
    fn index_mut(&mut self, team: Team) -> &mut T {
        &mut self.0[team.position()]
    }
}

/// A figure of a fight that has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FightValue {
    /// The number of its [`FightOutcome`].
    Outcome,
    /// How many turns the attacker's side took.
    Strikes,
    /// A float: the time of the last attack (0 if there was none), or the limit if that ended the fight.
    Duration,
    /// A float: when the attacker would next strike, or the limit if that comes first.
    Elapsed,
    /// What the fight's slot of this number holds. No scenario names it; `end(…)` of a stat comes to this.
    Slot(SlotId),
    /// A team's hit points at the end, in its slot's type, and never below 0. Of a party, the sum over those who stand.
    HpLeft(Team),
    /// An output's sum over the attacker's attacks, in the output's type.
    Total(OutputId),
    /// How many of a party stand.
    Standing(Team),
    /// How many waves were beaten.
    Cleared,
    /// `end(…)` of a party's stat, or of one of its kinds': the sum over those who stand.
    Summed(StatId),
}

/// How a fight ended, from the attacker's side.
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

    pub fn of(is_down: PerTeam<bool>) -> Self {
        match (is_down[Team::Attacker], is_down[Team::Defender]) {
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
