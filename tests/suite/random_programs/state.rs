//! The stats that may change from one attack to the next.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::tree::{Group, StatName, Value};

pub const SIDES: [Group; 2] = [Group::Attacker, Group::Defender];
const DEFAULT_BOUNDS: (i64, i64) = (-1_000_000_000, 1_000_000_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stat(pub Group, pub StatName);

pub type Stats = BTreeMap<Stat, Value>;

#[derive(Clone, Copy)]
pub struct Declared {
    pub stat: Stat,
    pub is_state: bool,
    pub default: Value,
    pub bounds: Option<(i64, i64)>,
}

#[derive(Default)]
pub struct State {
    pub declared: Vec<Declared>,
    /// What the scenario sets.
    pub given: Stats,
}

impl Group {
    pub fn other(self) -> Self {
        match self {
            Self::Attacker => Self::Defender,
            Self::Defender => Self::Attacker,
            Self::Context => Self::Context,
        }
    }
}

impl Stat {
    pub fn mirror(self) -> Self {
        Self(self.0.other(), self.1)
    }
}

impl State {
    pub fn first(&self) -> Stats {
        let borrowed = self.declared.iter().map(|one| (one.stat.mirror(), one.default));
        let own = self.declared.iter().map(|one| (one.stat, one.default));
        let mut stats: Stats = borrowed.collect();
        stats.extend(own);
        stats.extend(&self.given);
        stats
    }

    /// Where both groups declare a name, they differ only in their defaults.
    pub fn declaration(&self, name: StatName) -> Option<&Declared> {
        self.declared.iter().find(|one| one.stat.1 == name)
    }

    pub fn allows(&self, stat: Stat, value: Value) -> bool {
        let declared = self.declaration(stat.1).unwrap();
        let (low, high) = match (declared.bounds, value) {
            (Some(bounds), _) => bounds,
            (None, Value::Int(_)) => DEFAULT_BOUNDS,
            (None, _) => return true,
        };
        (low as f64..=high as f64).contains(&value.real())
    }
}

/// The stats with the fighters' roles exchanged.
pub fn swapped(stats: &Stats) -> Stats {
    let swap = |value: Value| match value {
        Value::Choice("attacker") => Value::Choice("defender"),
        Value::Choice("defender") => Value::Choice("attacker"),
        other => other,
    };
    stats.iter().map(|(stat, &value)| (stat.mirror(), swap(value))).collect()
}

impl Display for Stat {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl Display for Declared {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { stat, default, .. } = self;
        let keyword = if self.is_state { "state" } else { "input" };
        let ty =
            if stat.1 == StatName::Home { "attacker | defender".into() } else { default.ty().to_string() };
        write!(f, "{keyword} {stat}: {ty} = {default}")?;
        self.bounds.map_or(Ok(()), |(low, high)| write!(f, " in {low} to {high}"))
    }
}
