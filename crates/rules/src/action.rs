//! Actions, and the priority lists that choose among them.
//!
//! Both are desugared to `if`, so nothing after the checker treats them apart. The body of rules with actions ends in
//! the *choice*: an `if` chain with an arm for each action, whose condition is that it is available, and with the wait
//! as its `else`. [`Rules::follow`] then rebuilds it from a scenario's lists. Since a fighter's `play` is a stat, and so
//! known at each point, specialising leaves only that list's entries.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::ACTIONS;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;

use super::check::check_play_entry;
use super::fight::Team;
use super::ops::Binary;
use super::tree::{Expr, Statement, Variable};
use super::{ActionId, EndingId, Names, Rules, StatId};

/// The stat that holds a fighter's priority list, without its group.
pub const PLAY: &str = "play";

/// One thing that a fighter can do with a turn.
#[derive(Clone)]
pub struct Action {
    pub name: String,
    pub doc: String,
    /// Whether its damage goes to the fighter who takes it.
    pub is_on_self: bool,
    /// Its target, cost and condition as they are written, such as `on self costs 1 attacker.potions`.
    pub terms: String,
    pub place: Place,
}

/// A priority list that a scenario gives a fighter.
pub struct Play<'a> {
    /// The value that the stat `play` has for it.
    pub word: Value,
    /// The entries, parted by `;`.
    pub text: &'a str,
    pub place: &'a Place,
}

/// An arm of an `if` statement.
type Arm = (Expr, Vec<Statement>);

/// The choice as the checker made it.
struct Choice {
    /// An arm for each action, in their order. The last is the wait.
    arms: Vec<Arm>,
    assigned: Vec<Variable>,
}

impl Choice {
    /// The first of the `arms` whose condition holds, or else the wait.
    fn first_of(&self, arms: Vec<Arm>) -> Statement {
        let (_, wait) = &self.arms[self.arms.len() - 1];
        Statement::If { arms, otherwise: wait.clone(), assigned: self.assigned.clone() }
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

    /// The stat that holds the `team`'s priority list, if the rules have actions.
    pub fn play_stat(&self, team: Team) -> Option<StatId> {
        self.team_stat(&format!("attacker.{PLAY}"), team).filter(|_| !self.actions.is_empty())
    }

    /// The statements before the choice, and its arms, if the rules have actions.
    pub(super) fn opening_and_actions(&self) -> Option<(&[Statement], &[Arm])> {
        match self.body.split_last()? {
            (Statement::If { arms, .. }, opening) if !self.actions.is_empty() => Some((opening, arms)),
            _ => None,
        }
    }

    /// Makes each fighter choose by its list among the `plays`, whose conditions read the scenario's `names`. The teams
    /// that are `lacking` have none at some point. Returns the warnings.
    pub fn follow(&mut self, plays: &[Play<'_>], lacking: &[Team], names: &dyn Names) -> Result<Vec<Error>> {
        let Some(stat) = self.play_stat(Team::Attacker) else { return Ok(Vec::new()) };
        let Some(Statement::If { mut arms, otherwise, assigned }) = self.body.pop() else {
            unreachable!("the body ends in the choice")
        };
        arms.push((Expr::TRUE, otherwise));
        let choice = Choice { arms, assigned };
        let mut warnings = Vec::new();
        let mut by_list = Vec::new();
        for play in plays {
            let is_its = Box::new([Expr::Stat(stat), Expr::Constant(play.word)]);
            let entries = self.entries(play, &choice, names, &mut warnings)?;
            by_list.push((
                Expr::Binary(Binary::Equal, is_its, play.place.clone()),
                vec![choice.first_of(entries)],
            ));
        }
        let otherwise = vec![self.only_available(&choice, lacking)];
        self.body.push(Statement::If { arms: by_list, otherwise, assigned: choice.assigned });
        Ok(warnings)
    }

    /// An arm for each entry of the `play` that can be reached.
    fn entries(
        &mut self,
        Play { text, place, .. }: &Play<'_>,
        choice: &Choice,
        names: &dyn Names,
        warnings: &mut Vec<Error>,
    ) -> Result<Vec<Arm>> {
        let entries: Vec<&str> = text.split(';').map(str::trim).filter(|entry| !entry.is_empty()).collect();
        ACTIONS.check(entries.len()).map_err(|error| error.at(place))?;
        let mut arms = Vec::new();
        let mut always_taken: Option<&str> = None;
        for entry in entries {
            let (action, condition) = check_play_entry(self, entry, &place.find(entry), names, warnings)?;
            if let Some(earlier) = always_taken {
                let error = place
                    .find(entry)
                    .error(format!("this entry is never reached: `{earlier}` is always taken"));
                warnings
                    .push(error.help(format!("the first entry that fits is taken, so put `{earlier}` last")));
                continue;
            }
            let (is_available, body) = choice.arms[usize::from(action)].clone();
            if condition.is_none() && matches!(is_available, Expr::Constant(Value::Bool(true))) {
                always_taken = Some(entry);
            }
            arms.push((Expr::all([is_available].into_iter().chain(condition)), body));
        }
        Ok(arms)
    }

    /// What a fighter with no list does: the one action that is available. To have two is an error.
    fn only_available(&self, choice: &Choice, lacking: &[Team]) -> Statement {
        let declared = || self.declared_actions().iter().zip(&choice.arms);
        let arms = declared().enumerate().map(|(position, (action, (is_available, body)))| {
            let rivals = declared().skip(position + 1).map(|(rival, (is_available, _))| {
                (
                    is_available.clone(),
                    vec![Statement::Fail(no_play(action, rival, lacking), rival.place.clone())],
                )
            });
            let refusal =
                Statement::If { arms: rivals.collect(), otherwise: Vec::new(), assigned: Vec::new() };
            (is_available.clone(), [refusal].into_iter().chain(body.iter().cloned()).collect())
        });
        choice.first_of(arms.collect())
    }
}

/// The error for a fighter who could take either action.
fn no_play(first: &Action, second: &Action, lacking: &[Team]) -> Error {
    let who = if let [only] = lacking { format!("the {}", only.name()) } else { "a fighter".into() };
    let [first, second] = [&first.name, &second.name];
    let sections: Vec<String> = lacking.iter().map(|team| format!("`[{}]`", team.name())).collect();
    let under =
        if sections.is_empty() { String::new() } else { format!(" under {}", sections.join(" and ")) };
    Error::new(format!("{who} can take `{first}` or `{second}`, and has no `play` to say which"))
        .note(format!("or list several, the preferred first: `play = [\"{second} if …\", \"{first}\"]`"))
        .help(format!("write `play = \"{first}\"`{under}"))
}
