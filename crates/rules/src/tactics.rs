//! How a scenario has its fighters choose: each `play` and `target`, checked, as a part of the rules.
//!
//! A fight of many runs the parts of a turn one by one, with a target picked between them. Against one foe there is
//! nobody to pick, so the same parts are also fused into the rules' body. Since a fighter's `play` is a stat, and so
//! known at each point, specialising that body leaves only its own list's entries. A fighter who plays best chooses
//! between the parts, so it runs them one by one even in a duel.

use std::sync::Arc;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::ACTIONS;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;

use super::check::{check_play_entry, check_targeting};
use super::doings::Doings;
use super::fight::Team;
use super::ops::Binary;
use super::tree::{Expr, Statement, Variable, walk_statements};
use super::{Action, BEST, Ending, EndingId, Names, Reach, Rules};

/// The text of a `play` or a `target` that a scenario gives a fighter.
pub struct Order<'a> {
    /// The value that the stat has for it.
    pub word: Value,
    pub text: &'a str,
    pub place: &'a Place,
}

/// All the orders that a scenario gives anywhere.
pub struct Orders<'a> {
    pub plays: Vec<Order<'a>>,
    pub targets: Vec<Order<'a>>,
    /// The teams that have no `play` at some point.
    pub lacking: Vec<Team>,
    /// Whether a side may be several fighters.
    pub is_party: bool,
    pub is_fight: bool,
}

/// The parts of a turn.
pub struct Tactics {
    /// What runs before any other part.
    pub preamble: Vec<Statement>,
    /// What runs as a turn starts.
    pub opening: Vec<Statement>,
    /// The ending of a part after which the turn goes on.
    pub goes_on: EndingId,
    plays: Vec<(Value, Vec<Entry>)>,
    /// Each `play` that is `best`, with its place. Its entries are all the actions.
    pub(super) best: Vec<(Value, Place)>,
    /// The entries of a fighter with no `play`.
    unplayed: Vec<Entry>,
    targets: Vec<(Value, Targeting)>,
}

/// An entry of a `play`, with its action's code.
#[derive(Clone)]
pub struct Entry {
    pub reach: Reach,
    /// Whether the action is available, and the entry's condition holds.
    pub test: Expr,
    /// Whether the test reads the candidate. If it does not, it is asked once for all.
    pub reads_target: bool,
    pub counts: Vec<Count>,
    pub targeting: Option<Targeting>,
    pub stages: Stages,
    /// The variables of the action's `once let`s.
    pub once: Vec<Variable>,
    pub place: Place,
}

/// An action's code, in the order in which it runs.
#[derive(Clone, Default)]
pub struct Stages {
    pub payment: Vec<Statement>,
    /// Its `with`.
    pub changes: Vec<Statement>,
    pub once: Vec<Statement>,
    /// What it does to each target.
    pub effect: Vec<Statement>,
}

/// `foes`, `allies`, or either with a condition: how many of them stand and meet it.
#[derive(Clone)]
pub struct Count {
    /// The variable that is read in its place.
    pub variable: Variable,
    pub is_of_foes: bool,
    pub condition: Expr,
}

/// A way to pick one of the candidates. A tie goes to the first.
#[derive(Clone)]
pub struct Targeting {
    pub rule: TargetRule,
    /// The argument, as a number of the candidate. Without one, `Least` and `Most` go by hit points.
    pub score: Option<Expr>,
    pub counts: Vec<Count>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TargetRule {
    First,
    Least,
    Most,
    /// In proportion to the scores, or else evenly. One whose score is not above 0 is no candidate.
    Random,
}

impl Tactics {
    /// The entries of the `play` that has this value, and last any wait.
    pub fn entries(&self, play: Option<Value>) -> &[Entry] {
        self.plays.iter().find(|(word, _)| Some(*word) == play).map_or(&self.unplayed, |(_, entries)| entries)
    }

    pub fn is_best(&self, play: Option<Value>) -> bool {
        self.best.iter().any(|(word, _)| Some(*word) == play)
    }

    pub fn targeting(&self, target: Value) -> Option<&Targeting> {
        self.targets.iter().find(|(word, _)| *word == target).map(|(_, targeting)| targeting)
    }

    fn all_entries(&self) -> impl Iterator<Item = &Entry> {
        self.plays.iter().flat_map(|(_, entries)| entries).chain(&self.unplayed)
    }

    fn targetings(&self) -> impl Iterator<Item = &Targeting> {
        self.targets.iter().map(|(_, own)| own).chain(self.all_entries().flat_map(|entry| &entry.targeting))
    }

    pub(super) fn counts(&self) -> impl Iterator<Item = &Count> {
        self.all_entries()
            .flat_map(|entry| &entry.counts)
            .chain(self.targetings().flat_map(|own| &own.counts))
    }

    pub(super) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, Option<Variable>)) {
        let scores = self.targetings().flat_map(|own| &own.score);
        self.counts().map(|count| &count.condition).chain(scores).for_each(|expr| visit(expr, None));
        for entry in self.all_entries().filter(|entry| entry.reach.is_on_allies()) {
            visit(&entry.test, None);
            entry.stages.all().into_iter().for_each(|stage| walk_statements(stage, visit));
        }
    }
}

impl Count {
    pub(super) fn tests_allies(&self) -> bool {
        !self.is_of_foes && !is_true(&self.condition)
    }
}

impl Stages {
    pub fn all(&self) -> [&[Statement]; 4] {
        [&self.payment, &self.changes, &self.once, &self.effect]
    }

    pub(super) fn into_groups(self) -> Vec<Statement> {
        [self.payment, self.changes, self.once, self.effect].map(Statement::group).into()
    }

    fn of_groups(groups: Vec<Statement>) -> Self {
        let mut stages = groups.into_iter().map(ungrouped);
        let mut next = || stages.next().unwrap_or_default();
        Self { payment: next(), changes: next(), once: next(), effect: next() }
    }
}

fn ungrouped(group: Statement) -> Vec<Statement> {
    if let Statement::If { otherwise, .. } = group { otherwise } else { unreachable!("a group is an `if`") }
}

impl Entry {
    fn new(reach: Reach, test: Expr, stages: Stages, place: &Place) -> Self {
        let (counts, once) = (Vec::new(), Vec::new());
        Self { reach, test, reads_target: false, counts, targeting: None, stages, once, place: place.clone() }
    }

    /// The entry as an arm of the choice, where the one foe is the only candidate.
    fn fused(&self) -> (Expr, Vec<Statement>) {
        let count = |Count { variable, is_of_foes, condition }: &Count| {
            let [none, one] = [0, 1].map(|count| Expr::Constant(Value::Int(count)));
            let condition = if *is_of_foes { condition.clone() } else { Expr::TRUE };
            (*variable, Expr::If { arms: vec![(condition, one)], otherwise: Box::new(none) })
        };
        let test = match &self.counts[..] {
            [] => self.test.clone(),
            counts => {
                Expr::Let { bindings: counts.iter().map(count).collect(), value: Box::new(self.test.clone()) }
            }
        };
        let asks_allies = self.counts.iter().any(Count::tests_allies);
        if !self.reach.is_on_allies() && !asks_allies {
            return (test, self.stages.all().concat());
        }
        let error = Error::new("only a `[fight]` has allies")
            .help("add that section, or give the fighter another `play`");
        (
            if self.reads_target || asks_allies { Expr::TRUE } else { test },
            vec![Statement::Fail(error, self.place.clone())],
        )
    }
}

fn is_true(condition: &Expr) -> bool {
    matches!(condition, Expr::Constant(Value::Bool(true)))
}

impl Rules {
    /// Makes each fighter choose as the `orders` say, whose conditions read the scenario's `names`. Returns the warnings.
    pub fn follow(&mut self, orders: &Orders<'_>, names: &dyn Names) -> Result<Vec<Error>> {
        let mut warnings = Vec::new();
        let mut tactics = match self.play_stat(Team::Attacker) {
            Some(_) => self.follow_plays(orders, names, &mut warnings)?,
            None if !orders.is_party => return Ok(warnings),
            None => {
                let stages = Stages { effect: self.body.clone(), ..Stages::default() };
                let unplayed = vec![Entry::new(Reach::Foe, Expr::TRUE, stages, &self.place)];
                let (preamble, opening, plays, best, targets) = Default::default();
                Tactics { preamble, opening, goes_on: 0.into(), plays, best, unplayed, targets }
            }
        };
        for Order { word, text, place } in &orders.targets {
            tactics
                .targets
                .push((*word, check_targeting(self, text, &place.find(text), names, &mut warnings)?));
        }
        if let Some((_, place)) = tactics.best.first().filter(|_| !orders.is_fight) {
            let error = place.error("the best play is that of a whole fight, and there is no `[fight]` here");
            return Err(error.help(
                "add that section; for the fewest attacks, with `strikes = { defender = 0 }` and `goal = \"least(strikes)\"`",
            ));
        }
        self.tactics = (orders.is_party || !tactics.best.is_empty()).then(|| Arc::new(tactics));
        Ok(warnings)
    }

    /// Takes the body apart, and rebuilds its choice.
    fn follow_plays(
        &mut self,
        orders: &Orders<'_>,
        names: &dyn Names,
        warnings: &mut Vec<Error>,
    ) -> Result<Tactics> {
        let Some(Statement::If { arms, otherwise, assigned }) = self.body.pop() else {
            unreachable!("the body ends in the choice")
        };
        let entry_of = |((test, groups), action): ((Expr, Vec<Statement>), &Action)| Entry {
            once: action.once.clone(),
            reads_target: Doings::of_expr(&test, self).defenders_stat().is_some(),
            ..Entry::new(action.reach, test, Stages::of_groups(groups), &action.place)
        };
        let actions: Vec<Entry> =
            arms.into_iter().chain([(Expr::TRUE, otherwise)]).zip(&self.actions).map(entry_of).collect();
        let unplayed = self.only_available(&actions, &orders.lacking);
        let (mut plays, mut best) = (Vec::new(), Vec::new());
        for play in &orders.plays {
            let is_named = |name: &str| play.text.trim().eq_ignore_ascii_case(name);
            if is_named(BEST) && !self.actions.iter().any(|action| is_named(&action.name)) {
                best.push((play.word, play.place.clone()));
                plays.push((play.word, actions.clone()));
            } else {
                plays.push((play.word, self.entries(play, &actions, orders.is_party, names, warnings)?));
            }
        }

        let mut preamble = self.body.clone();
        let opening = preamble.pop().map(ungrouped).unwrap_or_default();
        let choice = |entries: &[Entry]| {
            let mut arms: Vec<(Expr, Vec<Statement>)> = entries.iter().map(Entry::fused).collect();
            let otherwise = arms.pop().map(|(_, wait)| wait).unwrap_or_default();
            vec![Statement::If { arms, otherwise, assigned: assigned.clone() }]
        };
        let stat = self.play_stat(Team::Attacker).expect("rules with actions have a `play`");
        let of_play = |(word, entries): &(Value, Vec<Entry>)| {
            let is_its = Box::new([Expr::Stat(stat), Expr::Constant(*word)]);
            (Expr::Binary(Binary::Equal, is_its, self.place.clone()), choice(entries))
        };
        let (arms, otherwise) = (plays.iter().map(of_play).collect(), choice(&unplayed));
        self.body.push(Statement::If { arms, otherwise, assigned });
        let goes_on =
            self.endings.position(|ending| *ending == Ending::default()).expect("the checker numbers it");
        Ok(Tactics { preamble, opening, goes_on, plays, best, unplayed, targets: Vec::new() })
    }

    /// The entries of the `play` that can be reached, and last the wait.
    fn entries(
        &mut self,
        Order { text, place, .. }: &Order<'_>,
        actions: &[Entry],
        is_party: bool,
        names: &dyn Names,
        warnings: &mut Vec<Error>,
    ) -> Result<Vec<Entry>> {
        let texts: Vec<&str> = text.split(';').map(str::trim).filter(|entry| !entry.is_empty()).collect();
        ACTIONS.check(texts.len()).map_err(|error| error.at(place))?;
        let mut entries = Vec::new();
        let mut always_taken: Option<&str> = None;
        for text in texts {
            let place = place.find(text);
            let mut entry = check_play_entry(self, text, &place, actions, names, warnings)?;
            entry.reads_target = Doings::of_expr(&entry.test, self).defenders_stat().is_some();
            if let Some(earlier) = always_taken {
                let error = place.error(format!("this entry is never reached: `{earlier}` is always taken"));
                warnings
                    .push(error.help(format!("the first entry that fits is taken, so put `{earlier}` last")));
                // A party's volley may fell its last foe before all have fired, and an entry on foes then finds nobody.
                entries.extend((is_party && entry.reach.is_on_allies()).then_some(entry));
                continue;
            }
            let may_find_nobody = entry.reach == Reach::Fallen
                || entry
                    .targeting
                    .as_ref()
                    .is_some_and(|own| own.rule == TargetRule::Random && own.score.is_some());
            always_taken = Some(text).filter(|_| is_true(&entry.test) && !may_find_nobody);
            entries.push(entry);
        }
        entries.extend(actions.last().cloned());
        Ok(entries)
    }

    /// What a fighter with no list does: the one action that is available. To have two is an error.
    fn only_available(&self, actions: &[Entry], lacking: &[Team]) -> Vec<Entry> {
        let mut entries = actions.to_vec();
        for (position, action) in self.declared_actions().iter().enumerate() {
            let rivals =
                self.declared_actions().iter().zip(actions).skip(position + 1).map(|(rival, entry)| {
                    (
                        entry.test.clone(),
                        vec![Statement::Fail(no_play(action, rival, lacking), rival.place.clone())],
                    )
                });
            let refusal =
                Statement::If { arms: rivals.collect(), otherwise: Vec::new(), assigned: Vec::new() };
            entries[position].stages.payment.insert(0, refusal);
        }
        entries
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
