//! A fight as the scenario asks for it, before any point's values are known.

use hitcurve_base::error::Result;
use hitcurve_base::index::{List, Slice};
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::tree::Expr;
use hitcurve_rules::{Formula, OutputId, Rules, StatId};

use super::{FightValue, Goal, PerTeam, Role, Team, TieBreak};
use crate::evaluate;

pub const DEFAULT_STRIKES: u64 = 10_000;

/// The settings of a fight, as formulas. What is left out has its default.
#[derive(Clone)]
pub struct Terms {
    pub hp: PerTeam<Option<HitPoints>>,
    pub max_hp: PerTeam<Option<Term>>,
    pub damage: Option<OutputId>,
    pub down: PerTeam<Option<Term>>,
    pub every: PerTeam<Option<Term>>,
    pub start: PerTeam<Option<Term>>,
    pub strikes: PerTeam<Option<Term>>,
    pub limit: Option<Term>,
    pub first: TieBreak,
    pub clock: Option<StatId>,
    pub goal: Goal,
    /// For each side's attacks: a `context` input, and the stat that has its value.
    pub context: PerTeam<Vec<(StatId, StatId)>>,
    /// `None` for a duel.
    pub party: Option<PartyTerms>,
    pub measures: Vec<MeasureRequest>,
    pub averaged: Vec<OutputId>,
    pub place: Place,
}

/// The settings that only a fight of parties has. None of the terms then reads the other side's stats.
#[derive(Clone)]
pub struct PartyTerms {
    /// The stat that holds a fighter's `target`.
    pub target: PerTeam<StatId>,
    /// Rolls a fighter's `repeat`.
    pub repeat: PerTeam<Term>,
    pub initiative: PerTeam<Option<Term>>,
    /// What a rest sets: some state of the attackers' or shared, or for `None` their hit points.
    pub rest: Vec<(Option<StatId>, Formula)>,
    /// The fighters' stats that a measure reads by `end(…)`.
    pub summed: Vec<SummedStat>,
}

/// A stat of a side, or of one of its members, as the sum over those who stand.
#[derive(Clone)]
pub struct SummedStat {
    pub stat: StatId,
    pub team: Team,
    /// `None` for the whole side.
    pub member: Option<usize>,
    /// The side's stat that holds each fighter's value; `None` to count them.
    pub shared: Option<StatId>,
}

/// Where a side's hit points come from.
#[derive(Clone)]
pub enum HitPoints {
    /// A stat, which the rules can read as it falls.
    Stat(StatId),
    /// A formula for their first value. The rules cannot read them.
    Number(Term),
}

/// The formula of one setting, and whose view of the stats it takes.
#[derive(Clone)]
pub struct Term {
    pub formula: Formula,
    /// The side that the formula calls `attacker`, if it serves both. The scenario's own has none.
    pub view: Option<Team>,
}

/// A [`Measure`](super::Measure) to make.
#[derive(Clone)]
pub enum MeasureRequest {
    Value(FightValue),
    DownAt(Team),
    Formula(Formula),
}

impl Terms {
    pub fn new(place: &Place) -> Self {
        Self {
            hp: PerTeam::default(),
            max_hp: PerTeam::default(),
            damage: None,
            down: PerTeam::default(),
            every: PerTeam::default(),
            start: PerTeam::default(),
            strikes: PerTeam::default(),
            limit: None,
            first: TieBreak::Always(Team::Attacker),
            clock: None,
            goal: Goal::most_wins(place),
            context: PerTeam::default(),
            party: None,
            measures: Vec::new(),
            averaged: Vec::new(),
            place: place.clone(),
        }
    }

    /// Whether the scenario gives the side a plain 0 for its strikes.
    pub fn is_passive(&self, team: Team) -> bool {
        let strikes = self.strikes[team].as_ref().map(|term| &term.formula.expr);
        matches!(strikes, Some(Expr::Constant(count)) if count.float() == 0.0)
    }
}

impl HitPoints {
    pub fn stat(&self) -> Option<StatId> {
        if let Self::Stat(stat) = *self { Some(stat) } else { None }
    }
}

impl Term {
    /// The scenario's own formula that is just `value`.
    pub fn constant(value: Value, place: &Place) -> Self {
        Self { formula: Formula::constant(value, place), view: None }
    }
}

/// A point's values, as the scenario has them and as the rules see them when each side strikes.
pub(super) struct RoleViews<'a> {
    own: &'a Slice<StatId, Value>,
    striking: PerTeam<List<StatId, Value>>,
}

impl<'a> RoleViews<'a> {
    pub fn new(rules: &Rules, terms: &Terms, own: &'a Slice<StatId, Value>) -> Self {
        let view = |team: Team| {
            let mut values = own.to_vec();
            for &(input, given) in &terms.context[team] {
                values[input] = own[given];
            }
            for (stat, input) in rules.inputs.iter_enumerated().filter(|_| team == Team::Defender) {
                values[stat] = match input.mirror {
                    Some(mirror) => own[mirror],
                    None if input.names_a_role() => Role::swapped(values[stat]),
                    None => values[stat],
                };
            }
            values
        };
        Self { own, striking: PerTeam::each(view) }
    }

    /// The values as the rules see them when `view` strikes, or for `None` as the scenario has them.
    pub fn of(&self, view: Option<Team>) -> &Slice<StatId, Value> {
        view.map_or(self.own, |team| &self.striking[team])
    }

    pub fn evaluate(&self, Term { formula, view }: &Term) -> Result<Value> {
        evaluate(formula, self.of(*view))
    }
}
