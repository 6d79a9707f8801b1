//! Finds what a fight keeps between attacks, and gives each program its view of that.

use hitcurve_base::error::Result;
use hitcurve_base::index::{List, Slice};
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::range::Range;
use hitcurve_rules::{OutputId, Rules, StatId};

use super::terms::{HitPoints, RoleViews, Terms};
use super::{Cast, Domain, KindId, Load, PerTeam, SlotId, Team, snap_to_grid};
use crate::specialise::{FightContext, LoopInput};

/// Int hit points without bounds may heal up to this, or to [`GREATEST_HP`] if they start above it.
const USUAL_MOST: i64 = 1_000_000_000;
const GREATEST_HP: i64 = 1 << 58;
/// The upper bound of the clock's range, where the fight's limit is later.
const LATEST_CLOCK: f64 = 1e15;

/// A [`Slot`](super::Slot) whose ranges are not yet known.
pub(super) struct SlotDraft<'r> {
    pub name: String,
    pub owner: Option<Team>,
    pub stat: Option<StatId>,
    pub ty: Type,
    /// The first value for each kind that has the slot.
    pub firsts: Vec<(KindId, Value)>,
    pub bounds: Range,
    /// The bounds as the rules see them, which may see hit points rounded up.
    pub stated: Range,
    /// The most hit points at which any of their fighters is sure to be down, if the slot holds hit points.
    pub down_at: Option<Value>,
    pub place: &'r Place,
}

pub(super) type Domains = List<SlotId, Domain>;

/// A fight's slots, and what is needed to specialise its programs for given domains of them.
pub(super) struct SlotAnalysis<'r, 'a> {
    pub rules: &'r Rules,
    pub terms: &'r Terms,
    pub cast: &'a Cast,
    pub views: &'a Slice<KindId, RoleViews<'a>>,
    /// The point's own values.
    values: &'a Slice<StatId, Value>,
    limit: f64,
    pub drafts: List<SlotId, SlotDraft<'r>>,
    pub hp: PerTeam<Option<SlotId>>,
    /// Each kind's `max_hp`, in the type of its slot.
    max_hp: List<KindId, Option<Value>>,
}

impl<'r, 'a> SlotAnalysis<'r, 'a> {
    pub fn new(
        rules: &'r Rules,
        terms: &'r Terms,
        (cast, views): (&'a Cast, &'a Slice<KindId, RoleViews<'a>>),
        values: &'a Slice<StatId, Value>,
        limit: f64,
    ) -> Result<Self> {
        let (drafts, hp, max_hp) = Default::default();
        let mut analysis = Self { rules, terms, cast, views, values, limit, drafts, hp, max_hp };
        for (stat, ..) in rules.state_inputs() {
            analysis.drafts.push(analysis.of_stat(stat));
        }
        for team in Team::BOTH {
            analysis.hp[team] =
                terms.hp[team].as_ref().map(|hp| analysis.add_hit_points(team, hp)).transpose()?;
        }
        let slots = || analysis.hp.0.into_iter().flatten();
        let has_float_damage = terms.damage.is_some_and(|damage| rules.outputs[damage].ty == Type::Float);
        // An action on an ally takes one team's hit points for the other's.
        let is_shared_float =
            rules.meets_allies() && slots().any(|slot| analysis.drafts[slot].ty == Type::Float);
        for slot in slots() {
            analysis.drafts[slot].settle_as_hit_points(has_float_damage || is_shared_float)?;
        }
        analysis.max_hp = cast.kinds.keys().map(|kind| analysis.max_hp_of(kind)).collect::<Result<_>>()?;
        Ok(analysis)
    }

    /// The kinds of the `team`, or all for `None`.
    pub fn kinds(&self, team: Option<Team>) -> impl Iterator<Item = KindId> + use<'a> {
        let cast = self.cast;
        cast.kinds.keys().filter(move |&kind| team.is_none_or(|team| cast.kinds[kind].team == team))
    }

    fn of_stat(&self, stat: StatId) -> SlotDraft<'r> {
        let input = &self.rules.inputs[stat];
        let owner = Team::of_stat(&input.name).map(|(team, _)| team);
        let bounds = input.bounds.unwrap_or(Range::widest_like(self.values[stat]));
        let first = |kind: KindId| {
            (kind, if owner.is_some() { self.cast.kinds[kind].values[stat] } else { self.values[stat] })
        };
        SlotDraft {
            name: input.name.clone(),
            owner,
            stat: Some(stat),
            ty: input.ty.clone(),
            firsts: self.kinds(owner).map(first).collect(),
            bounds,
            stated: bounds,
            down_at: None,
            place: &input.place,
        }
    }

    fn add_hit_points(&mut self, team: Team, hp: &'r HitPoints) -> Result<SlotId> {
        let term = match hp {
            HitPoints::Stat(stat) => {
                let state = self.drafts.position(|draft| draft.stat == Some(*stat));
                return Ok(state.unwrap_or_else(|| self.drafts.push_and_get_key(self.of_stat(*stat))));
            }
            HitPoints::Number(term) => term,
        };
        let first = |kind: KindId| Ok((kind, self.views[kind].evaluate(term)?));
        let mut firsts: Vec<(KindId, Value)> = self.kinds(Some(team)).map(first).collect::<Result<_>>()?;
        let is_whole = firsts
            .iter()
            .all(|(_, first)| first.float().fract() == 0.0 && first.float().abs() < GREATEST_HP as f64);
        for (_, first) in &mut firsts {
            *first = if is_whole { Value::Int(first.int()) } else { Value::Float(first.float()) };
        }
        let bounds = Range::widest_like(firsts[0].1);
        Ok(self.drafts.push_and_get_key(SlotDraft {
            name: format!("{}'s hit points", team.name()),
            owner: Some(team),
            stat: None,
            ty: if is_whole { Type::Int } else { Type::Float },
            firsts,
            bounds,
            stated: bounds,
            down_at: None,
            place: &term.formula.place,
        }))
    }

    fn max_hp_of(&self, kind: KindId) -> Result<Option<Value>> {
        let team = self.cast.kinds[kind].team;
        let Some((term, slot)) = self.terms.max_hp[team].as_ref().zip(self.hp[team]) else { return Ok(None) };
        let SlotDraft { bounds, ty, .. } = &self.drafts[slot];
        let most = self.views[kind].evaluate(term)?.float().clamp(bounds.low.float(), bounds.high.float());
        Ok(Some(if *ty == Type::Int { Value::Int(most as i64) } else { Value::Float(snap_to_grid(most)) }))
    }

    /// The most that a kind's own side heals it to.
    pub fn heals_to(&self, kind: KindId) -> Value {
        let first = self.hp[self.cast.kinds[kind].team].map(|slot| self.drafts[slot].first_of(kind));
        self.max_hp[kind].or(first).unwrap_or(Value::Int(0))
    }

    /// The other team's slot for the same thing.
    pub fn mirror(&self, slot: SlotId) -> Option<SlotId> {
        let draft = &self.drafts[slot];
        let mirror = draft.stat.and_then(|stat| self.rules.inputs[stat].mirror);
        let by_stat = mirror.and_then(|mirror| self.drafts.position(|other| other.stat == Some(mirror)));
        let owner = draft.owner?;
        by_stat.or(self.hp[owner.other()].filter(|_| self.hp[owner] == Some(slot)))
    }

    /// The slots and the clock, under the names that a program of the `kind` with this `view` has for them.
    pub fn loop_inputs(&self, domains: &Domains, kind: KindId, view: Option<Team>) -> Vec<LoopInput> {
        let as_seen = |stat: StatId| match view {
            Some(Team::Defender) => self.rules.inputs[stat].mirror.unwrap_or(stat),
            Some(Team::Attacker) | None => stat,
        };
        let own = self.cast.kinds[kind].team;
        let holders = [(own, kind), (own.other(), self.cast.first_kind(own.other()))];
        let slots = domains.iter_enumerated().map(|(slot, domain)| LoopInput {
            load: Load::Slot(slot),
            domain: domain.clone(),
            stat: self.drafts[slot].stat.map(as_seen),
            most: holders
                .into_iter()
                .filter(|&(team, _)| self.hp[team] == Some(slot))
                .find_map(|(_, kind)| self.max_hp[kind]),
        });
        let latest = (self.limit * self.cast.waves.len() as f64).clamp(0.0, LATEST_CLOCK);
        let times = Range { low: Value::Float(0.0), high: Value::Float(latest) };
        let clock = self
            .terms
            .clock
            .map(|stat| LoopInput { stat: Some(stat), ..LoopInput::unnamed(Load::Clock, times.into()) });
        slots.chain(clock).collect()
    }

    /// What a program of the `kind` with this `view` is specialised with.
    pub fn context<'b>(
        &'b self,
        loop_inputs: &'b [LoopInput],
        kind: KindId,
        view: Option<Team>,
    ) -> FightContext<'b> {
        let hp = |team: Team| self.hp[team].map(Load::Slot);
        FightContext {
            inputs: self.views[kind].of(view),
            is_swapped: view == Some(Team::Defender),
            target_hp: view.map(Team::other).and_then(hp),
            own_hp: view.and_then(hp).map(|hp| (hp, self.heals_to(kind))),
            ..self.context_of_scenario(loop_inputs)
        }
    }

    /// What a formula that is no fighter's is specialised with.
    pub fn context_of_scenario<'b>(&'b self, loop_inputs: &'b [LoopInput]) -> FightContext<'b> {
        let damage = self.damage();
        FightContext {
            inputs: self.values,
            loop_inputs,
            is_swapped: false,
            damage,
            target_hp: None,
            own_hp: None,
        }
    }

    /// The output that is damage, even where no hit points take it.
    pub fn damage(&self) -> Option<OutputId> {
        self.terms.damage.or(self.rules.usual_damage())
    }
}

impl SlotDraft<'_> {
    /// A first value, which gives the slot's type.
    pub fn first(&self) -> Value {
        self.firsts[0].1
    }

    pub fn first_of(&self, kind: KindId) -> Value {
        self.firsts.iter().find(|(its, _)| *its == kind).map_or(self.first(), |&(_, first)| first)
    }

    pub fn initial_domain(&self) -> Domain {
        let domains = self.firsts.iter().map(|&(_, first)| Domain::only(first, &self.ty));
        domains.reduce(|all, more| all.union(&more)).expect("each team has a kind")
    }

    /// Gives hit points their bounds, and makes them a float if they are one or `takes_floats`.
    fn settle_as_hit_points(&mut self, takes_floats: bool) -> Result<()> {
        let firsts = self.initial_domain().range;
        if self.ty == Type::Int {
            let is_usual = firsts.magnitude() <= USUAL_MOST as u64 && self.bounds == Range::ANY_INT;
            self.bounds =
                self.bounds.within(Range::around_zero(if is_usual { USUAL_MOST } else { GREATEST_HP }));
            self.stated = self.bounds;
            if self.bounds.union(firsts) != self.bounds {
                return Err(self
                    .place
                    .error("these hit points are too many for an int")
                    .help("make them a float"));
            }
        }
        if self.ty == Type::Float || takes_floats {
            let on_grid = |value: Value| Value::Float(snap_to_grid(value.float()));
            let Range { mut low, high } = self.bounds.map(on_grid);
            if self.ty == Type::Int {
                // Whatever rounds up to the bound is within it.
                low = low.min(Value::Float((low.float() - 1.0).next_up()));
            }
            self.ty = Type::Float;
            self.firsts.iter_mut().for_each(|(_, first)| *first = on_grid(*first));
            self.bounds = Range { low, high };
        }
        Ok(())
    }

    /// The slot's bounds while its fighter is not down. They hold the first values, even if a fighter starts down.
    pub fn while_standing(&self) -> Range {
        let least =
            self.down_at.map_or(self.bounds.low, |down| down.with_rank(down.rank().saturating_add(1)));
        Range { low: self.bounds.low.max(least).min(self.initial_domain().range.low), high: self.bounds.high }
    }
}
