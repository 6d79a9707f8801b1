//! What a fighter who plays best wants, what it knows, and what it does in each state.

use hitcurve_base::source::Place;
use hitcurve_data::value::{Value, mix};
use rustc_hash::FxHashMap;

use super::{Fight, FightOutcome, FightValue, FighterId, SlotId, Team};

/// What the attacker's side wants. The defender's wants the opposite.
#[derive(Clone)]
pub struct Goal {
    pub is_most: bool,
    pub of: Objective,
    /// The column that is its mean, such as `win`.
    pub name: String,
    /// The scenario's `goal`, or else its `[fight]`.
    pub place: Place,
}

/// The figure of a fight whose mean is a goal.
#[derive(Clone, Copy, PartialEq)]
pub enum Objective {
    Outcome(FightOutcome),
    Value(FightValue),
}

/// One thing that is known of a fight as a fighter chooses. What belongs to one who is down for good is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    Stands(FighterId),
    /// A slot that all share is the first attacker's.
    Slot(FighterId, SlotId),
    /// Under `together`: the slot as the volley began.
    Before(FighterId, SlotId),
    /// The time until its next turn; 0 if it has none.
    Wait(FighterId),
    /// The turns that it has begun in this wave.
    Strikes(FighterId),
    /// How many go before it at a tie.
    Rank(FighterId),
    /// Whether the attackers won the toss.
    Toss,
    /// The time in the wave.
    Time,
    /// The time at which the wave began.
    WaveStart,
    /// The actions left in this turn, with the one that is being chosen.
    MovesLeft,
}

/// One of a fighter's moves, and its target if it has one to pick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pick {
    pub position: u8,
    target: Option<u16>,
}

/// The best play of each fighter who has one, under its wave.
#[derive(Default)]
pub struct Policy(pub FxHashMap<(usize, FighterId), PolicyTable>);

/// What one fighter does in each state of one wave.
pub struct PolicyTable {
    /// The features in which those states differ.
    pub features: Vec<Feature>,
    /// Each value that a feature which is a time has, in order.
    pub times: Vec<f64>,
    /// A state is found by its fingerprint: the wrapping sum of its features' [imprints](imprint).
    pub picks: FxHashMap<u64, Pick>,
}

/// What the feature at this `position` adds to a fingerprint.
#[inline(always)]
pub fn imprint(position: usize, value: Value) -> u64 {
    mix(position as u64, value.bits())
}

impl Goal {
    pub fn most_wins(place: &Place) -> Self {
        let win = FightOutcome::Win;
        Self { is_most: true, of: Objective::Outcome(win), name: win.name().into(), place: place.clone() }
    }

    /// As a scenario writes it.
    pub fn text(&self) -> String {
        format!("{}({})", if self.is_most { "most" } else { "least" }, self.name)
    }

    /// 1 if the `team` wants more of the figure, and -1 if it wants less.
    pub fn sign(&self, team: Team) -> f64 {
        if self.is_most == (team == Team::Attacker) { 1.0 } else { -1.0 }
    }
}

impl Feature {
    pub fn is_time(self) -> bool {
        matches!(self, Self::Wait(_) | Self::Time | Self::WaveStart)
    }

    /// Its name in tables and messages, such as `defender.goblin_2.hp`.
    pub fn name(self, fight: &Fight<'_>) -> String {
        let of = |fighter: FighterId, key: &str| {
            let (team, name) = (fight.kind_of(fighter).team.name(), fight.name_of(fighter));
            let name = hitcurve_data::sheet::as_name(&name);
            if name.starts_with(team) { format!("{name}.{key}") } else { format!("{team}.{name}.{key}") }
        };
        match self {
            Self::Slot(_, slot) if fight.slots[slot].owner.is_none() => fight.slots[slot].name.clone(),
            Self::Slot(fighter, slot) => of(fighter, fight.slots[slot].key()),
            Self::Before(fighter, slot) => format!("{}_before", Self::Slot(fighter, slot).name(fight)),
            Self::Stands(fighter) => of(fighter, "stands"),
            Self::Wait(fighter) => of(fighter, "due_in"),
            Self::Strikes(fighter) => of(fighter, "turn"),
            Self::Rank(fighter) => of(fighter, "order"),
            Self::Toss => "attacker_first".into(),
            Self::Time => "time".into(),
            Self::WaveStart => "wave_start".into(),
            Self::MovesLeft => "actions_left".into(),
        }
    }
}

impl Pick {
    pub fn new(position: usize, target: Option<FighterId>) -> Self {
        Self { position: position as u8, target: target.map(|target| usize::from(target) as u16) }
    }

    pub fn target(self) -> Option<FighterId> {
        self.target.map(|target| usize::from(target).into())
    }
}

impl PolicyTable {
    /// The known time that is nearest to one which rounding may have moved.
    #[inline]
    pub fn nearest_time(&self, time: f64) -> f64 {
        let above = self.times.partition_point(|&known| known < time).min(self.times.len() - 1);
        let [low, high] = [above.saturating_sub(1), above].map(|at| self.times[at]);
        if time - low < high - time { low } else { high }
    }
}
