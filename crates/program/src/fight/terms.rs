//! A fight as the scenario asks for it, before any point's values are known.

use hitcurve_base::error::Result;
use hitcurve_base::index::{List, Slice};
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::tree::Expr;
use hitcurve_rules::{Formula, OutputId, Rules, StatId};

use super::{FightValue, First, Side, Sides};
use crate::evaluate;

pub const DEFAULT_STRIKES: u64 = 10_000;

/// What is left out has its default.
#[derive(Clone)]
pub struct Terms {
    pub hp: Sides<Option<HitPoints>>,
    pub max_hp: Sides<Option<Term>>,
    pub damage: Option<OutputId>,
    pub down: Sides<Option<Term>>,
    pub every: Sides<Option<Term>>,
    pub start: Sides<Option<Term>>,
    pub strikes: Sides<Option<Term>>,
    pub limit: Option<Term>,
    pub first: First,
    pub clock: Option<StatId>,
    /// For each side's attacks: a `context` input, and the stat that has its value.
    pub context: Sides<Vec<(StatId, StatId)>>,
    pub measures: Vec<MeasureRequest>,
    pub averaged: Vec<OutputId>,
    pub place: Place,
}

#[derive(Clone)]
pub enum HitPoints {
    /// The rules read it as it falls.
    Stat(StatId),
    Number(Term),
}

#[derive(Clone)]
pub struct Term {
    pub formula: Formula,
    /// The side that the formula calls `attacker`, if it serves both. The scenario's own has none.
    pub view: Option<Side>,
}

/// A [`Measure`](super::Measure) to make.
#[derive(Clone)]
pub enum MeasureRequest {
    Value(FightValue),
    DownAt(Side),
    Formula(Formula),
}

impl Terms {
    pub fn new(place: &Place) -> Self {
        Self {
            hp: Sides::default(),
            max_hp: Sides::default(),
            damage: None,
            down: Sides::default(),
            every: Sides::default(),
            start: Sides::default(),
            strikes: Sides::default(),
            limit: None,
            first: First::Always(Side::Attacker),
            clock: None,
            context: Sides::default(),
            measures: Vec::new(),
            averaged: Vec::new(),
            place: place.clone(),
        }
    }

    /// Whether the scenario gives the side a plain 0 for its strikes.
    pub fn is_passive(&self, side: Side) -> bool {
        let strikes = self.strikes[side].as_ref().map(|term| &term.formula.expr);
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
    striking: Sides<List<StatId, Value>>,
}

impl<'a> RoleViews<'a> {
    pub fn new(rules: &Rules, terms: &Terms, own: &'a Slice<StatId, Value>) -> Self {
        let view = |side: Side| {
            let mut values = own.to_vec();
            for &(input, given) in &terms.context[side] {
                values[input] = own[given];
            }
            for (stat, input) in rules.inputs.iter_enumerated().filter(|_| side == Side::Defender) {
                values[stat] = match input.mirror {
                    Some(mirror) => own[mirror],
                    None if input.names_a_side() => Side::swapped(values[stat]),
                    None => values[stat],
                };
            }
            values
        };
        Self { own, striking: Sides::each(view) }
    }

    pub fn of(&self, view: Option<Side>) -> &Slice<StatId, Value> {
        view.map_or(self.own, |side| &self.striking[side])
    }

    pub fn evaluate(&self, Term { formula, view }: &Term) -> Result<Value> {
        evaluate(formula, self.of(*view))
    }
}
