//! Finds what a fight keeps between attacks, and the values that each slot can come to: abstract interpretation over
//! intervals, with widening to a fixed point and then one step of narrowing.
//!
//! The analysis starts from the first values, and widens a slot only once an attack moves it. So state that nothing
//! changes at this point stays a constant, and hit points that only fall keep narrow lanes.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::List;
use hitcurve_base::limits::STATE_WORDS;
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::ops::Binary;
use hitcurve_rules::range::{Forecast, Range};
use hitcurve_rules::{OutputId, Rules, StatId};

use super::terms::{HitPoints, RoleViews, Term, Terms};
use super::{Domain, Load, PerTeam, SlotId, Team, TieBreak, snap_to_grid};
use crate::specialise::{Attack, FightContext, LoopInput, OwnDown, specialise_attack};

/// Int hit points without bounds may heal up to this, or to [`GREATEST_HP`] if they start above it.
const USUAL_MOST: i64 = 1_000_000_000;
const GREATEST_HP: i64 = 1 << 58;
/// The upper bound of the clock's range, where the fight's limit is later.
const LATEST_CLOCK: f64 = 1e15;

/// A [`Slot`](super::Slot) whose ranges are not yet known.
pub(super) struct SlotDraft<'r> {
    pub name: String,
    pub stat: Option<StatId>,
    pub ty: Type,
    pub first: Value,
    pub bounds: Range,
    /// The bounds as the rules see them, which may see hit points rounded up.
    pub stated: Range,
    /// The most hit points at which their fighter is down, if the slot holds hit points.
    pub down_at: Option<Value>,
    /// The most that healing leaves, if the slot holds hit points.
    pub most: Option<Value>,
    pub place: &'r Place,
}

pub(super) type Domains = List<SlotId, Domain>;

/// A fight's slots, and what is needed to specialise its programs for given domains of them.
pub(super) struct SlotAnalysis<'r, 'a> {
    pub rules: &'r Rules,
    pub terms: &'r Terms,
    pub views: &'a RoleViews<'a>,
    pub limit: f64,
    pub drafts: List<SlotId, SlotDraft<'r>>,
    pub hp: PerTeam<Option<SlotId>>,
}

/// Both attacks as specialised for some domains of the slots, and the domains that they lead to.
pub(super) struct Fixpoint<'r> {
    pub attacks: PerTeam<Option<Attack<'r>>>,
    /// Each slot's domain as an attack starts.
    pub before: Domains,
    /// Each slot's domain as an attack ends.
    pub after: Domains,
}

impl<'r, 'a> SlotAnalysis<'r, 'a> {
    pub fn new(rules: &'r Rules, terms: &'r Terms, views: &'a RoleViews<'a>, limit: f64) -> Result<Self> {
        let mut slots = Self { rules, terms, views, limit, drafts: List::new(), hp: PerTeam::default() };
        for (stat, ..) in rules.state_inputs() {
            slots.drafts.push(slots.of_stat(stat));
        }
        for team in Team::BOTH {
            slots.hp[team] = terms.hp[team].as_ref().map(|hp| slots.add_hit_points(team, hp)).transpose()?;
        }
        Ok(slots)
    }

    fn of_stat(&self, stat: StatId) -> SlotDraft<'r> {
        let input = &self.rules.inputs[stat];
        let first = self.views.of(None)[stat];
        let bounds = input.bounds.unwrap_or(Range::widest_like(first));
        SlotDraft {
            name: input.name.clone(),
            stat: Some(stat),
            ty: input.ty.clone(),
            first,
            bounds,
            stated: bounds,
            down_at: None,
            most: None,
            place: &input.place,
        }
    }

    fn add_hit_points(&mut self, team: Team, hp: &'r HitPoints) -> Result<SlotId> {
        let slot = match hp {
            HitPoints::Stat(stat) => match self.drafts.position(|draft| draft.stat == Some(*stat)) {
                Some(state) => state,
                None => self.drafts.push_and_get_key(self.of_stat(*stat)),
            },
            HitPoints::Number(term) => {
                let first = self.views.evaluate(term)?;
                let is_whole = first.float().fract() == 0.0 && first.float().abs() < GREATEST_HP as f64;
                let first = if is_whole { Value::Int(first.int()) } else { Value::Float(first.float()) };
                self.drafts.push_and_get_key(SlotDraft {
                    name: format!("{}'s hit points", team.name()),
                    stat: None,
                    ty: if is_whole { Type::Int } else { Type::Float },
                    first,
                    bounds: Range::widest_like(first),
                    stated: Range::widest_like(first),
                    down_at: None,
                    most: None,
                    place: &term.formula.place,
                })
            }
        };
        let draft = &mut self.drafts[slot];
        if draft.ty == Type::Int {
            let is_usual = draft.first.int().abs() <= USUAL_MOST && draft.bounds == Range::ANY_INT;
            draft.bounds =
                draft.bounds.within(Range::around_zero(if is_usual { USUAL_MOST } else { GREATEST_HP }));
            draft.stated = draft.bounds;
            if !draft.bounds.contains(draft.first) {
                return Err(draft
                    .place
                    .error("these hit points are too many for an int")
                    .help("make them a float"));
            }
        }
        if draft.ty == Type::Float
            || self.terms.damage.is_some_and(|damage| self.rules.outputs[damage].ty == Type::Float)
        {
            let [first, mut low, high] = [draft.first, draft.bounds.low, draft.bounds.high]
                .map(|value| Value::Float(snap_to_grid(value.float())));
            if draft.ty == Type::Int {
                // Whatever rounds up to the bound is within it.
                low = low.min(Value::Float((low.float() - 1.0).next_up()));
            }
            draft.ty = Type::Float;
            draft.first = first;
            draft.bounds = Range { low, high };
        }
        if let Some(term) = &self.terms.max_hp[team] {
            let most =
                self.views.evaluate(term)?.float().clamp(draft.bounds.low.float(), draft.bounds.high.float());
            draft.most = Some(if draft.ty == Type::Int {
                Value::Int(most as i64)
            } else {
                Value::Float(snap_to_grid(most))
            });
        }
        Ok(slot)
    }

    /// The slots and the clock, under the names that a program with this `view` has for them.
    pub fn loop_inputs(&self, domains: &Domains, view: Option<Team>) -> Vec<LoopInput> {
        let as_seen = |stat: StatId| match view {
            Some(Team::Defender) => self.rules.inputs[stat].mirror.unwrap_or(stat),
            Some(Team::Attacker) | None => stat,
        };
        let slots = domains.iter_enumerated().map(|(slot, domain)| LoopInput {
            load: Load::Slot(slot),
            domain: domain.clone(),
            stat: self.drafts[slot].stat.map(as_seen),
            most: self.drafts[slot].most,
        });
        let times = Range { low: Value::Float(0.0), high: Value::Float(self.limit.clamp(0.0, LATEST_CLOCK)) };
        let clock = self.terms.clock.map(|stat| LoopInput {
            load: Load::Clock,
            domain: times.into(),
            stat: Some(stat),
            most: None,
        });
        slots.chain(clock).collect()
    }

    pub fn context<'b>(&'b self, loop_inputs: &'b [LoopInput], view: Option<Team>) -> FightContext<'b> {
        let hp = |team: Team| self.hp[team];
        let with_most =
            |slot: SlotId| (Load::Slot(slot), self.drafts[slot].most.unwrap_or(self.drafts[slot].first));
        FightContext {
            inputs: self.views.of(view),
            loop_inputs,
            is_swapped: view == Some(Team::Defender),
            damage: self.damage(),
            foe_hp: view.map(Team::other).and_then(hp).map(Load::Slot),
            own_hp: view.and_then(hp).map(with_most),
        }
    }

    /// The output that is damage, even where no hit points take it.
    pub fn damage(&self) -> Option<OutputId> {
        self.terms.damage.or(self.rules.usual_damage())
    }

    pub fn initial_domains(&self) -> Domains {
        self.drafts.iter().map(|draft| Domain::only(draft.first, &draft.ty)).collect()
    }

    /// Specialises the attacks again and again, until the domains cover all that the attacks can leave.
    pub fn fixpoint(&self, strikes: PerTeam<u64>) -> Result<Fixpoint<'r>> {
        let mut current = self.attacks_from(self.initial_domains(), strikes)?;
        loop {
            let reached = self.standing(&current.after);
            let widened = current.before.iter().zip(&reached).zip(&self.drafts);
            let widened: Domains = widened
                .map(|((before, reached), draft)| before.widened(reached, draft.while_standing()))
                .collect();
            for (domain, draft) in
                widened.iter().zip(&self.drafts).filter(|(_, draft)| draft.ty.choices().is_empty())
            {
                STATE_WORDS.check(domain.words.len()).map_err(|error| error.at(draft.place))?;
            }
            if widened != current.before {
                current = self.attacks_from(widened, strikes)?;
                continue;
            }
            // Widening overshoots what the rules cap by themselves, as with `min(stacks + 1, 5)`.
            return if reached == current.before { Ok(current) } else { self.attacks_from(reached, strikes) };
        }
    }

    /// The attacks that start from `before`, and where they lead.
    fn attacks_from(&self, before: Domains, strikes: PerTeam<u64>) -> Result<Fixpoint<'r>> {
        let of_fighter = |team: Team| {
            if strikes[team] == 0 {
                return Ok(None);
            }
            let loop_inputs = self.loop_inputs(&before, Some(team));
            let down = self.terms.down[team].as_ref().filter(|_| !self.rules.actions.is_empty());
            let of_down = down.map(|down| self.loop_inputs(&before, down.view)).unwrap_or_default();
            let own_down = down
                .map(|Term { formula, view }| OwnDown { formula, context: self.context(&of_down, *view) });
            specialise_attack(self.rules, self.context(&loop_inputs, Some(team)), own_down).map(Some)
        };
        let attacks = PerTeam::try_each::<Error>(of_fighter)?;
        let after =
            before.iter_enumerated().map(|(slot, before)| self.after(slot, before, &attacks)).collect();
        Ok(Fixpoint { attacks, before, after })
    }

    /// The domain of `slot` after an attack. It takes in the first value, but not the values that an attack leaves
    /// alone, which came by another.
    fn after(&self, slot: SlotId, before: &Domain, attacks: &PerTeam<Option<Attack<'_>>>) -> Domain {
        let draft = &self.drafts[slot];
        let changed = PerTeam::each(|team| {
            let changes = &attacks[team].as_ref()?.changes;
            changes.iter().find(|(load, _)| *load == Load::Slot(slot)).map(|(_, domain)| domain)
        });
        let mut after = changed
            .0
            .iter()
            .flatten()
            .fold(Domain::only(draft.first, &draft.ty), |all, more| all.union(more));
        let arithmetic = |op: Binary, a: Range, b: Range| Forecast::binary(op, a, b).range;
        if let ([Some(one), Some(other)], TieBreak::Together, true) =
            (changed.0, self.terms.first, draft.ty.is_number())
        {
            let both =
                arithmetic(Binary::Subtract, arithmetic(Binary::Add, one.range, other.range), before.range);
            after.range = after.range.union(both);
        }
        for team in Team::BOTH.into_iter().filter(|&team| self.hp[team] == Some(slot)) {
            let (Some(attack), Some(damage)) = (&attacks[team.other()], self.terms.damage) else {
                continue;
            };
            let damage = attack.program.yields[usize::from(damage)];
            let damage =
                if draft.ty == Type::Float { damage.map(|end| Value::Float(end.float())) } else { damage };
            after.range =
                after.range.union(arithmetic(Binary::Subtract, after.range.union(before.range), damage));
        }
        if draft.ty == Type::Float {
            after.range = after.range.union(after.range.map(|end| Value::Float(snap_to_grid(end.float()))));
        }
        after
    }

    /// What is left of `after` for a fight that goes on.
    fn standing(&self, after: &Domains) -> Domains {
        let standing = |(after, draft): (&Domain, &SlotDraft<'_>)| Domain {
            range: after.range.within(draft.while_standing()),
            words: after.words.clone(),
        };
        after.iter().zip(&self.drafts).map(standing).collect()
    }
}

impl SlotDraft<'_> {
    /// The slot's bounds while its fighter is not down. They hold the first value, even if the fighter starts down.
    fn while_standing(&self) -> Range {
        let least =
            self.down_at.map_or(self.bounds.low, |down| down.with_rank(down.rank().saturating_add(1)));
        Range { low: self.bounds.low.max(least).min(self.first), high: self.bounds.high }
    }
}
