//! Finds the values that each slot can come to: abstract interpretation over intervals, with widening to a fixed point
//! and then one step of narrowing.
//!
//! The analysis starts from the first values, and widens a slot only once an attack moves it. So state that nothing
//! changes at this point stays a constant, and hit points that only fall keep narrow lanes.

use hitcurve_base::error::Result;
use hitcurve_base::index::{List, Slice};
use hitcurve_base::limits::STATE_WORDS;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::ops::Binary;
use hitcurve_rules::range::{Forecast, Range};

use super::slots::{Domains, SlotAnalysis, SlotDraft};
use super::{Attack, Domain, KindId, PerTeam, SlotId, Team, TieBreak, Turn, snap_to_grid};

/// Each kind's turn as specialised for some domains of the slots, and the domains that they lead to.
pub(super) struct Fixpoint<'r> {
    pub turns: List<KindId, Turn<'r>>,
    /// Each slot's domain as an attack starts.
    pub before: Domains,
    /// Each slot's domain as an attack ends.
    pub after: Domains,
}

impl<'r> SlotAnalysis<'r, '_> {
    pub fn initial_domains(&self) -> Domains {
        self.with_mirrors(self.drafts.iter().map(SlotDraft::initial_domain).collect())
    }

    /// Specialises the turns again and again, until the domains cover all that they can leave.
    pub fn fixpoint(&self, strikes: &Slice<KindId, u64>) -> Result<Fixpoint<'r>> {
        let mut current = self.turns_from(self.initial_domains(), strikes)?;
        loop {
            let reached = self.standing(&current.after);
            let widened = current.before.iter().zip(&reached).zip(&self.drafts);
            let widened =
                widened.map(|((before, reached), draft)| before.widened(reached, draft.while_standing()));
            let widened = self.with_mirrors(
                widened.zip(&current.before).map(|(widened, before)| widened.union(before)).collect(),
            );
            for (domain, draft) in
                widened.iter().zip(&self.drafts).filter(|(_, draft)| draft.ty.choices().is_empty())
            {
                STATE_WORDS.check(domain.words.len()).map_err(|error| error.at(draft.place))?;
            }
            if widened != current.before {
                current = self.turns_from(widened, strikes)?;
                continue;
            }
            // Widening overshoots what the rules cap by themselves, as with `min(stacks + 1, 5)`.
            return if reached == current.before { Ok(current) } else { self.turns_from(reached, strikes) };
        }
    }

    /// An action on an ally takes one team's slots for the other's, so with such actions both have one domain.
    fn with_mirrors(&self, domains: Domains) -> Domains {
        if !self.rules.meets_allies() {
            return domains;
        }
        let both = |(slot, own): (SlotId, &Domain)| {
            self.mirror(slot).map_or_else(|| own.clone(), |mirror| own.union(&domains[mirror]))
        };
        domains.iter_enumerated().map(both).collect()
    }

    /// The turns that start from `before`, and where they lead.
    fn turns_from(&self, before: Domains, strikes: &Slice<KindId, u64>) -> Result<Fixpoint<'r>> {
        let of_kind = |(kind, &strikes): (KindId, &u64)| self.turn(kind, &before, strikes > 0);
        let turns: List<KindId, Turn<'r>> = strikes.iter_enumerated().map(of_kind).collect::<Result<_>>()?;
        let after = before.iter_enumerated().map(|(slot, before)| self.after(slot, before, &turns)).collect();
        Ok(Fixpoint { after: self.with_mirrors(after), turns, before })
    }

    /// The domain of `slot` after an attack. It takes in the first values, but not the values that an attack leaves
    /// alone, which came by another.
    fn after(&self, slot: SlotId, before: &Domain, turns: &Slice<KindId, Turn<'_>>) -> Domain {
        let draft = &self.drafts[slot];
        let attacks = |team: Team| self.kinds(Some(team)).flat_map(|kind| turns[kind].attacks());
        let mirror = self.mirror(slot);
        let changed = PerTeam::each(|team| {
            let domains = attacks(team).flat_map(|(Attack { changes, domains, .. }, reach)| {
                let is_its =
                    move |changed: SlotId| changed == slot || reach.is_on_allies() && Some(changed) == mirror;
                changes
                    .iter()
                    .zip(domains)
                    .filter(move |&(&changed, _)| is_its(changed))
                    .map(|(_, domain)| domain.clone())
            });
            domains.reduce(|all, more| all.union(&more))
        });
        let mut after = changed.0.iter().flatten().fold(draft.initial_domain(), |all, more| all.union(more));
        let arithmetic = |op: Binary, a: Range, b: Range| Forecast::binary(op, a, b).range;
        let merged = |one: Range, other: Range| {
            arithmetic(Binary::Subtract, arithmetic(Binary::Add, one, other), before.range)
        };
        let is_merged = self.terms.first == TieBreak::Together && draft.ty.is_number();
        if let ([Some(one), Some(other)], true) = (&changed.0, is_merged) {
            after.range = after.range.union(merged(one.range, other.range));
        }
        for (team, damage) in Team::BOTH
            .into_iter()
            .filter(|&team| self.hp[team] == Some(slot))
            .zip(self.terms.damage.iter().cycle())
        {
            let damages =
                attacks(team.other()).map(|(attack, _)| attack.program.yields[usize::from(*damage)]);
            let Some(damage) = damages.reduce(Range::union) else { continue };
            let damage =
                if draft.ty == Type::Float { damage.map(|end| Value::Float(end.float())) } else { damage };
            after.range =
                after.range.union(arithmetic(Binary::Subtract, after.range.union(before.range), damage));
            // A party's volley is many blows, all of which come on top of what its own side has done.
            if let Some(own) = changed[team].as_ref().filter(|_| is_merged && self.terms.party.is_some()) {
                after.range = after.range.union(merged(own.range, after.range));
            }
        }
        for (_, rest) in turns.iter().flat_map(|turn| &turn.rest).filter(|(rested, _)| *rested == slot) {
            after.range = after.range.union(rest.yields[0]);
        }
        if draft.ty == Type::Float {
            after.range = after.range.union(after.range.map(|end| Value::Float(snap_to_grid(end.float()))));
        }
        after
    }

    /// What is left of `after` for a fighter who stands.
    fn standing(&self, after: &Domains) -> Domains {
        let standing = |(after, draft): (&Domain, &SlotDraft<'_>)| Domain {
            range: after.range.within(draft.while_standing()),
            words: after.words.clone(),
        };
        self.with_mirrors(after.iter().zip(&self.drafts).map(standing).collect())
    }
}
