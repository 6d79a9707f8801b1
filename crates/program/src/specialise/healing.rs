//! How far healing goes, in the programs of a fight.

use hitcurve_base::limits::FIGHT_OUTPUT;
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::ops::{Binary, Unary};
use hitcurve_rules::range::Range;
use hitcurve_rules::{OutputId, Reported};

use super::Specialiser;
use crate::Operand;
use crate::builder::Flow;

impl<'r> Specialiser<'r, '_> {
    pub(super) fn is_float(&self, value: Operand) -> bool {
        matches!(value.range(&self.builder.nodes).low, Value::Float(_))
    }

    pub(super) fn as_float(&mut self, value: Operand) -> Flow {
        if self.is_float(value) {
            Ok(value)
        } else {
            self.builder.unary(Unary::ToFloat, value, self.builder.place)
        }
    }

    /// An int output, for the trials in which it is small enough to be added up over a fight.
    pub(super) fn within_fight_limit(&mut self, value: Operand, place: &'r Place) -> Flow {
        let too_large = || FIGHT_OUTPUT.exceeded().help("declare it as a `float`");
        if self.is_float(value) {
            return Ok(value);
        }
        self.require_within(value, Range::around_zero(FIGHT_OUTPUT.most as i64), place, &too_large)
    }

    /// Hit points that go from `before` to `after`, but do not rise past `most`.
    pub(super) fn healed_at_most(
        &mut self,
        before: Operand,
        after: Operand,
        most: Operand,
        place: &'r Place,
    ) -> Flow {
        let most = self.builder.binary(Binary::Max, before, most, place)?;
        self.builder.binary(Binary::Min, after, most, place)
    }

    /// A fighter's `hp` once its own side has dealt it this `damage`, and how many of them that has restored.
    pub(super) fn after_friendly_damage(
        &mut self,
        hp: Operand,
        mut damage: Operand,
        most: Operand,
    ) -> Flow<[Operand; 2]> {
        let place = self.builder.place;
        damage = self.within_fight_limit(damage, place)?;
        if self.is_float(hp) {
            damage = self.as_float(damage)?;
        }
        let none = Operand::Known(hp.range(&self.builder.nodes).low.with_rank(0));
        let after = self.builder.binary(Binary::Subtract, hp, damage, place)?;
        let after = self.healed_at_most(hp, after, most, place)?;
        let gained = self.builder.binary(Binary::Subtract, after, hp, place)?;
        Ok([after, self.builder.binary(Binary::Max, gained, none, place)?])
    }

    /// The `damage`, but never so far below 0 that it takes a foe's `hp` past `most`.
    pub(super) fn healing_capped(
        &mut self,
        output: OutputId,
        damage: Operand,
        hp: Operand,
        most: Operand,
    ) -> Flow {
        if damage.range(&self.builder.nodes).low.float() >= 0.0 {
            return Ok(damage);
        }
        let Reported { ty, place, .. } = &self.rules.outputs[output];
        let mut least = self.builder.binary(Binary::Subtract, hp, most, place)?;
        if *ty == Type::Int && self.is_float(most) {
            least = self.builder.unary(Unary::Ceil, least, place)?;
        }
        least = self.builder.binary(Binary::Min, least, Operand::Known(ty.zero()), place)?;
        self.builder.binary(Binary::Max, damage, least, place)
    }
}
