//! Rolls a `dice` value: plainly, or with each die exploding or rerolled.

use hitcurve_base::error::Error;
use hitcurve_base::source::Place;
use hitcurve_data::value::{DiceGroup, Value};
use hitcurve_rules::ops::{Binary, Roll};
use hitcurve_rules::range::Range;
use hitcurve_rules::tree::Throw;
use smallvec::smallvec;

use super::Specialiser;
use super::query::int;
use crate::Operand;
use crate::builder::{Flow, JoinPoint};

/// A die with no stated limit stops exploding once it has less chance than this to go on.
const LEAST_CHANCE: f64 = 1e-15;

impl<'r> Specialiser<'r, '_> {
    /// Rolls `dice` and sums them. `number` is the second argument of `explode` or `reroll`.
    pub(super) fn roll_dice(
        &mut self,
        dice: Value,
        throw: Throw,
        mut number: Option<Operand>,
        place: &'r Place,
    ) -> Flow {
        if let (Throw::Exploding, Some(most)) = (throw, number) {
            let allowed = Range { low: Value::Int(0), ..Range::ANY_INT };
            number = Some(self.require_within(most, allowed, place, &|| {
                Error::new("a die cannot explode a negative number of times")
            })?);
        }
        let dice = self.rules.tables.lexicon.dice(dice);
        let mut total = int(0);
        for &DiceGroup { is_subtracted, count, sides } in &dice.groups {
            let die = |this: &mut Self| match (throw, number) {
                (Throw::Rerolled, Some(low)) => this.rerolled_die(sides, low, place),
                _ => this.exploding_die(sides, number, place),
            };
            let is_never_low = number.is_some_and(|low| low.range(&self.builder.nodes).high.int() < 1);
            let rolled = match throw {
                Throw::Rerolled if is_never_low => {
                    self.builder.roll(Roll::Dice, smallvec![int(count), int(sides)], place)?
                }
                Throw::Plain => self.builder.roll(Roll::Dice, smallvec![int(count), int(sides)], place)?,
                Throw::Exploding | Throw::Rerolled if count == 1 => die(self)?,
                Throw::Exploding | Throw::Rerolled => {
                    let source = self.repeated(int(count), &die, place)?;
                    self.sum(&source, int(0), place)?
                }
            };
            let op = if is_subtracted { Binary::Subtract } else { Binary::Add };
            total = self.builder.binary(op, total, rolled, place)?;
        }
        let op = if dice.flat < 0 { Binary::Subtract } else { Binary::Add };
        self.builder.binary(op, total, int(dice.flat.abs()), place)
    }

    fn die(&mut self, sides: i64, place: &'r Place) -> Flow {
        self.builder.roll(Roll::Between, smallvec![int(1), int(sides)], place)
    }

    fn rerolled_die(&mut self, sides: i64, low: Operand, place: &'r Place) -> Flow {
        let first = self.die(sides, place)?;
        let is_low = self.builder.binary(Binary::AtMost, first, low, place)?;
        self.branch_on(is_low, &|this, is_low| if is_low { this.die(sides, place) } else { Ok(first) })
    }

    /// One exploding die, unrolled up to `most` explosions, or until the next is less likely than [`LEAST_CHANCE`].
    fn exploding_die(&mut self, sides: i64, most: Option<Operand>, place: &'r Place) -> Flow {
        let until_negligible = (libm::log(1.0 / LEAST_CHANCE) / libm::log(sides as f64)).ceil() as i64;
        let last = match most {
            Some(most) if sides == 1 => return self.builder.binary(Binary::Add, most, int(1), place),
            Some(most) => most.range(&self.builder.nodes).high.int().min(until_negligible),
            None if sides == 1 => {
                let error = Error::new("a die with one face explodes for ever");
                return Err(self.builder.fail_with(error.help("give `explode` a limit"), place));
            }
            None => until_negligible,
        };
        let mut stopped = JoinPoint::default();
        for explosions in 0..=last {
            let die = self.die(sides, place)?;
            let total = self.builder.binary(Binary::Add, die, int(explosions * sides), place)?;
            let may_go_on =
                self.builder.binary(Binary::Greater, most.unwrap_or(int(last)), int(explosions), place)?;
            if explosions == last || may_go_on == Operand::Known(Value::Bool(false)) {
                return self.join(stopped, Ok(total));
            }
            let is_highest = self.builder.binary(Binary::AtLeast, die, int(sides), place)?;
            for goes_on in [may_go_on, is_highest].into_iter().filter_map(Operand::id) {
                self.builder.leave(&mut stopped, Some((goes_on, false)), total)?;
            }
        }
        unreachable!("the last turn returns")
    }
}
