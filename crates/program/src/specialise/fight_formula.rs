//! The programs of a fight that yield one value, and change nothing.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::filled;
use hitcurve_base::limits::REPEATS;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::range::Range;
use hitcurve_rules::tree::{Expr, Statement};
use hitcurve_rules::{EndingId, Formula, Rules};

use super::{FightContext, Specialiser};
use crate::builder::{Flow, NOTHING};
use crate::fight::{Load, SlotId};
use crate::{Operand, Program};

/// What a formula's value is for, and so what is made of it.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Plain,

    /// A float, which may not be negative.
    Delay,
    /// A number of moves, within the limit.
    Repeat,
    /// The new value of a slot, within its `bounds`. Hit points rise no higher than `most`.
    Rest {
        slot: SlotId,
        most: Option<Value>,
        bounds: Range,
    },
}

/// A program that yields the formula's value.
pub(crate) fn specialise_formula<'r>(
    rules: &'r Rules,
    formula: &'r Formula,
    context: FightContext<'_>,
    purpose: Purpose,
) -> Result<Program<'r>> {
    let place = &formula.place;
    let mut specialiser = Specialiser::new(rules, context.inputs, filled(NOTHING, formula.variables), place);
    let value = specialiser.load(context, false).and_then(|()| specialiser.expr(&formula.expr));
    let value = value.and_then(|value| specialiser.made_for(purpose, value, place));
    specialiser.yielding(value)
}

/// A program that yields the value of `expr`, which is a part of the rules, once their `preamble` has run.
pub(crate) fn specialise_value<'r>(
    rules: &'r Rules,
    context: FightContext<'_>,
    preamble: &'r [Statement],
    expr: &'r Expr,
) -> Result<Program<'r>> {
    let mut specialiser = Specialiser::of_attack(rules, context.inputs);
    let value = specialiser.load(context, true).and_then(|()| specialiser.block(preamble));
    let value = value.and_then(|_| specialiser.expr(expr));
    specialiser.yielding(value)
}

impl<'r> Specialiser<'r, '_> {
    fn made_for(&mut self, purpose: Purpose, mut value: Operand, place: &'r Place) -> Flow {
        match purpose {
            Purpose::Plain => Ok(value),

            Purpose::Delay => {
                value = self.as_float(value)?;
                let allowed = Range { low: Value::Float(0.0), ..Range::ANY_FLOAT };
                self.require_within(value, allowed, place, &|| {
                    Error::new("the time to the next attack is negative")
                })
            }
            Purpose::Repeat => {
                let [not_negative, few] = [(0, i64::MAX), (i64::MIN, REPEATS.most as i64)]
                    .map(|(low, high)| Range { low: Value::Int(low), high: Value::Int(high) });
                value =
                    self.require_within(value, not_negative, place, &|| Error::new("`repeat` is negative"))?;
                self.require_within(value, few, place, &|| REPEATS.exceeded())
            }
            Purpose::Rest { slot, most, bounds } => {
                if matches!(bounds.low, Value::Float(_)) {
                    value = self.as_float(value)?;
                }
                if let Some(most) = most {
                    value = self.healed_at_most(
                        self.loaded(Load::Slot(slot)),
                        value,
                        Operand::Known(most),
                        place,
                    )?;
                }
                let error =
                    || Error::new(format!("this passes the bounds of {} to {}", bounds.low, bounds.high));
                match bounds.low {
                    Value::Bool(_) => Ok(value),
                    _ => self
                        .require_within(value, bounds, place, &|| error().help("cap it with `min` or `max`")),
                }
            }
        }
    }

    /// Ends the program with this one yield. It is an error if no trial gets so far.
    fn yielding(mut self, value: Flow) -> Result<Program<'r>> {
        let _ = value.and_then(|value| self.builder.finish(EndingId::from(0), vec![value]));
        let program = self.into_program()?;
        match super::first_failure(&program.nodes, &program.explanations) {
            Some(error) if program.endings.is_empty() => Err(error),
            _ => Ok(program),
        }
    }
}
