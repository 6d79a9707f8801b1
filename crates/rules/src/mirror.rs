//! Gives each fighter the stats that the rules declare only for the other.

use hitcurve_base::error::Result;
use hitcurve_base::index::List;
use hitcurve_base::source::Place;
use hitcurve_data::value::Type;
use rustc_hash::FxHashMap;

use super::fight::{Role, Team};
use super::ops::Binary;
use super::range::Range;
use super::tree::{Expr, walk_statements};
use super::{DefaultFormula, Input, OutputId, Rules, StatId, with_names_replaced};

/// Pairs each input that `is_wanted` with the other group's of its name, which it adds if there is none.
pub(super) fn mirror(inputs: &mut List<StatId, Input>, is_wanted: impl Fn(StatId) -> bool) -> Result<()> {
    let by_name: FxHashMap<String, StatId> =
        inputs.iter_enumerated().map(|(stat, input)| (input.name.clone(), stat)).collect();
    for stat in inputs.keys().filter(|&stat| is_wanted(stat)).collect::<Vec<_>>() {
        let own = inputs[stat].clone();
        let Some((role, name)) = Role::of_stat(&own.name).filter(|_| own.mirror.is_none()) else { continue };
        let name = format!("{}.{name}", role.other().name());
        let other = match by_name.get(&name) {
            Some(&other) => other,
            None => {
                let default_formula = own.default_formula.as_ref().map(DefaultFormula::mirrored);
                inputs.push_and_get_key(Input { name, default_formula, ..own.clone() })
            }
        };
        let (ty, bounds) = shared_values(&own, &inputs[other])?;
        for (stat, other) in [(stat, other), (other, stat)] {
            inputs[stat].mirror = Some(other);
            inputs[stat].ty = ty.clone();
            inputs[stat].bounds = bounds;
        }
    }
    Ok(())
}

/// A formula's text with `attacker` for `defender` and the reverse, in stats' names and as choices.
pub fn with_roles_swapped(text: &str) -> String {
    with_names_replaced(text, |name| {
        let group = name.split('.').next()?;
        let role = Role::BOTH.into_iter().find(|role| role.name().eq_ignore_ascii_case(group))?;
        Some(format!("{}{}", role.other().name(), &name[group.len()..]))
    })
}

impl DefaultFormula {
    fn mirrored(&self) -> Self {
        Self { text: with_roles_swapped(&self.text), place: self.place.clone(), is_mirrored: true }
    }
}

/// The type and bounds that suit both declarations, since a fighter's stat is read under both names.
fn shared_values(own: &Input, other: &Input) -> Result<(Type, Option<Range>)> {
    let clash = |what: &str| {
        let error = other.place.error(format!("`{}` and `{}` {what}", other.name, own.name));
        error
            .and_at(&own.place, "the other")
            .note("they are one stat of a fighter, who takes both roles in turn")
    };
    let ty = match (&own.ty, &other.ty) {
        (Type::Choice(_), Type::Choice(_)) if own.ty.accepts(&other.ty) => &other.ty,
        (Type::Choice(_), Type::Choice(_)) if other.ty.accepts(&own.ty) => &own.ty,
        (ty, its) if ty == its && own.unit == other.unit => ty,
        _ => return Err(clash("differ in type")),
    };
    if matches!(ty, Type::Choice(_))
        && [own, other].iter().any(|input| ty.choice_name(input.default).is_none())
    {
        return Err(clash("each need a default that the other lists"));
    }
    let bounds = match (own.bounds, other.bounds) {
        (Some(own), Some(other)) => {
            Some(Range { low: own.low.max(other.low), high: own.high.min(other.high) })
        }
        (own, other) => own.or(other),
    };
    if bounds.is_some_and(|bounds| !bounds.contains(own.default) || !bounds.contains(other.default)) {
        return Err(clash("each need a default within the other's bounds"));
    }
    Ok((ty.clone(), bounds))
}

impl Rules {
    /// Mirrors every input, so that each fighter has every stat of both groups.
    pub fn give_both_sides(&mut self) -> Result<()> {
        mirror(&mut self.inputs, |_| true)
    }

    /// The `team`'s stat of the name that `stat` has in either group.
    pub fn team_stat(&self, stat: &str, team: Team) -> Option<StatId> {
        let name = format!("{}.{}", team.name(), Role::of_stat(stat)?.1);
        self.inputs.position(|input| input.name == name)
    }

    /// The `team`'s hit points, if `fight hp` names a stat.
    pub fn declared_hp(&self, team: Team) -> Option<StatId> {
        self.team_stat(self.fight.hp.as_ref()?.text(), team)
    }

    /// The `team`'s [declared](Self::declared_hp) hit points, or without `fight hp` its stat called `hp`.
    pub fn likely_hp(&self, team: Team) -> Option<StatId> {
        if self.fight.hp.is_some() { self.declared_hp(team) } else { self.team_stat("defender.hp", team) }
    }

    /// Where the rules subtract `output` from the state `stat`, if they do.
    pub fn subtraction(&self, output: OutputId, stat: StatId) -> Option<Place> {
        let state = self.inputs.get(stat)?.state?;
        let output = self.outputs[output].variable;
        let is = |expr: &Expr, wanted| match expr {
            Expr::Unary(_, widened, _) => matches!(**widened, Expr::Variable(variable) if variable == wanted),
            _ => matches!(*expr, Expr::Variable(variable) if variable == wanted),
        };
        let mut found = None;
        walk_statements(&self.body, &mut |value, target| {
            value.walk(&mut |part| {
                if let Expr::Binary(Binary::Subtract, pair, place) = part
                    && target == Some(state)
                    && is(&pair[0], state)
                    && is(&pair[1], output)
                {
                    found.get_or_insert_with(|| place.clone());
                }
            });
        });
        found
    }
}
