//! Actions: the things that a fighter can do with a turn.
//!
//! They are desugared to `if`. The body of rules with actions has three parts:
//!
//! 1. Assignments that give the inputs which a `with` changes their values.
//! 2. One [group](super::tree::Statement::group): the statements that open a turn.
//! 3. The *choice*: an `if` chain with an arm for each action, whose condition is that it is available, and with the
//!    wait as its `else`. Each arm is a group for each of the [stages](super::tactics::Stages).
//!
//! [`Rules::follow`] then rebuilds the choice from a scenario's lists.

use hitcurve_base::source::Place;

use super::fight::Team;
use super::tactics::Count;
use super::tree::Variable;
use super::{ActionId, EndingId, Rules, StatId};

/// The stat that holds a fighter's priority list, without its group.
pub const PLAY: &str = "play";

/// The `play` that leaves each choice to the solver.
pub const BEST: &str = "best";
/// What a fighter does when no action fits. It has the second name where the rules have taken the first.
pub(super) const WAIT: [&str; 2] = ["wait", "no action"];

/// One thing that a fighter can do with a turn.
#[derive(Clone)]
pub struct Action {
    pub name: String,
    pub doc: String,
    pub reach: Reach,
    /// The variables of its `once let`s.
    pub once: Vec<Variable>,
    /// Its target, cost and condition as they are written, such as `on self costs 1 attacker.potions`.
    pub terms: String,
    pub place: Place,
}

/// Whom an action is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Foe,
    /// Its damage goes to the fighter who takes it, and `defender` is a foe.
    Own,
    /// One of the fighter's side who stands, which may be itself.
    Ally,
    Allies,
    /// One of the fighter's side who is down.
    Fallen,
    Foes,
    /// The wait.
    Nobody,
}

impl Reach {
    /// The words that may follow `on`.
    pub(super) const NAMED: [(&str, Self); 5] = [
        ("self", Self::Own),
        ("ally", Self::Ally),
        ("allies", Self::Allies),
        ("fallen", Self::Fallen),
        ("foes", Self::Foes),
    ];

    /// Whether `defender` is of the fighter's own side.
    pub fn is_on_allies(self) -> bool {
        matches!(self, Self::Ally | Self::Allies | Self::Fallen)
    }

    /// Whether its `damage` goes to the fighter's own side, and so is no part of the damage that it deals.
    pub fn is_friendly(self) -> bool {
        self == Self::Own || self.is_on_allies()
    }

    /// Whether it runs for every candidate, and not for one.
    pub fn is_area(self) -> bool {
        matches!(self, Self::Allies | Self::Foes)
    }
}

impl Rules {
    /// The action that was taken in a turn which ends so.
    pub fn action_of(&self, ending: EndingId) -> Option<ActionId> {
        self.actions.position(|action| action.name == self.endings[ending].action)
    }

    /// The actions that the rules declare: all but the wait.
    pub fn declared_actions(&self) -> &[Action] {
        self.actions.raw.split_last().map_or(&[], |(_, declared)| declared)
    }

    /// Whether the rules have a `wait` of their own, which then says when a fighter may choose to.
    pub fn declares_wait(&self) -> bool {
        self.declared_actions().iter().any(|action| action.name == WAIT[0])
    }

    /// Where the scenario first has a fighter play best, if it does.
    pub fn best_play(&self) -> Option<&Place> {
        self.tactics.as_ref()?.best.first().map(|(_, place)| place)
    }

    /// Whether an ally is ever the `defender`: of an action, or of a count in a `play` or a `target`.
    pub fn meets_allies(&self) -> bool {
        self.actions.iter().any(|action| action.reach.is_on_allies())
            || self.tactics.iter().flat_map(|tactics| tactics.counts()).any(Count::tests_allies)
    }

    /// The stat that holds the `team`'s priority list, if the rules have actions.
    pub fn play_stat(&self, team: Team) -> Option<StatId> {
        self.team_stat(&format!("attacker.{PLAY}"), team).filter(|_| !self.actions.is_empty())
    }
}
