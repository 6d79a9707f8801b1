//! Steps on spans and continuous rolls that need no list of their values.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use hitcurve_data::value::Value::{self, Bool, Float, Int};
use hitcurve_rules::ops::{Binary, Unary, comparisons};

use super::continuous::ContinuousRoll;
use super::possible::Possible;
use crate::budget::{Budget, CONTINUOUS, Solving};
use crate::walk::evaluation::{Action, Evaluation};

impl Evaluation<'_> {
    /// Takes the step without listing values. Returns whether it could.
    pub(crate) fn in_closed_form(&mut self, operands: &[Possible], probability: f64) -> Solving<bool> {
        match self.action {
            Action::Copy => self.emit(operands[0], probability)?,
            Action::Unary(op) => return self.unary(op, operands[0], probability),
            Action::Binary(op) => return self.binary(op, operands[0], operands[1], probability),
            Action::Blurred(..) | Action::Roll(_) | Action::Lookup(_) | Action::Ask(..) => return Ok(false),
        }
        Ok(true)
    }

    fn unary(&mut self, op: Unary, operand: Possible, probability: f64) -> Solving<bool> {
        use Unary::*;
        let Possible::Continuous(real) = operand else { return Ok(false) };
        match op {
            Negate => self.emit(Possible::Continuous(real.negated()), probability)?,
            Round => self.round(op, real, probability, |_| (0.5, 0.5))?,
            Floor => self.round(op, real, probability, |_| (0.0, 1.0))?,
            Ceil => self.round(op, real, probability, |_| (1.0, 0.0))?,
            Trunc => self.round(op, real, probability, |whole| match whole.cmp(&0) {
                Less => (1.0, 0.0),
                Equal => (1.0, 1.0),
                Greater => (0.0, 1.0),
            })?,
            Not | Abs | ToFloat | F32 | I32 | Sqrt | Exp | Ln => return Ok(false),
        }
        Ok(true)
    }

    fn binary(&mut self, op: Binary, a: Possible, b: Possible, probability: f64) -> Solving<bool> {
        use Binary::{Add, Max, Min, Multiply, Subtract};
        let result = match (a, b) {
            (Possible::Span(a, b), Possible::Span(c, d)) if op.is_comparison() => {
                self.emit_truths(op, span_orders((a, b), (c, d)), probability)?;
                return Ok(true);
            }
            (Possible::Continuous(a), Possible::Continuous(b)) if op.is_comparison() => {
                let gap = a.plus(b.negated()).ok_or(CONTINUOUS)?;
                let chances = [(Less, gap.below(0.0)), (Equal, 0.0), (Greater, gap.above(0.0))];
                self.emit_truths(op, chances, probability)?;
                return Ok(true);
            }
            (Possible::Span(low, high), Possible::Exact(by)) if matches!(op, Add | Subtract) => {
                shifted_span(op, low, high, by)?
            }
            (Possible::Exact(by), Possible::Span(low, high)) if op == Add => shifted_span(op, low, high, by)?,
            (Possible::Continuous(a), Possible::Continuous(b)) if matches!(op, Add | Subtract) => {
                let added = if op == Add { b } else { b.negated() };
                Possible::continuous(a.plus(added).ok_or(CONTINUOUS)?)?
            }
            (Possible::Continuous(a), Possible::Continuous(b)) if matches!(op, Min | Max) => {
                self.best_of(op, &[a, b], None, probability)?;
                return Ok(true);
            }
            (Possible::Exact(x), Possible::Continuous(a)) if op == Subtract => {
                Possible::continuous(a.negated().shifted(x.float()))?
            }
            (Possible::Exact(x), Possible::Continuous(a)) if matches!(op, Add | Multiply | Min | Max) => {
                return self.continuous_with_number(op, a, x, probability);
            }
            (Possible::Continuous(a), Possible::Exact(x)) => {
                return self.continuous_with_number(op, a, x, probability);
            }
            _ => return Ok(false),
        };
        self.emit(result, probability)?;
        Ok(true)
    }

    fn continuous_with_number(
        &mut self,
        op: Binary,
        real: ContinuousRoll,
        x: Value,
        probability: f64,
    ) -> Solving<bool> {
        use Binary::*;
        let result = match op {
            Add => real.shifted(x.float()),
            Subtract => real.shifted(-x.float()),
            Multiply => real.scaled(|part| part * x.float()),
            Divide => {
                // Only for its faults, such as a division by zero.
                op.apply(Float(real.low), x)?;
                real.scaled(|part| part / x.float())
            }
            Min | Max if real.is_flat() => {
                for (order, part, share) in Possible::Continuous(real).parts(x, 0.0) {
                    let is_kept = order.is_lt() == (op == Min);
                    let result = if is_kept { part } else { Possible::Exact(x) };
                    self.emit(result, probability * share)?;
                }
                return Ok(true);
            }
            Min | Max => {
                self.best_of(op, &[real], Some(x), probability)?;
                return Ok(true);
            }
            Quotient | Remainder | Power | UpperBound | comparisons!() => return Ok(false),
        };
        self.emit(Possible::continuous(result)?, probability)?;
        Ok(true)
    }

    /// Rounds to each possible int. `reach` tells from how far below and above an int the reals are rounded to it.
    fn round(
        &mut self,
        op: Unary,
        real: ContinuousRoll,
        probability: f64,
        reach: impl Fn(i64) -> (f64, f64),
    ) -> Solving {
        let least = op.apply(Float(real.low))?.int();
        let greatest = op.apply(Float(real.high()))?.int();
        Budget::hold(greatest.abs_diff(least))?;
        self.budget.spend(greatest.abs_diff(least))?;
        if least == greatest {
            return self.emit(Possible::Exact(Int(least)), probability);
        }
        for whole in least..=greatest {
            let (down, up) = reach(whole);
            let share = real.between(whole as f64 - down, whole as f64 + up);
            if share > 0.0 {
                self.emit(Possible::Exact(Int(whole)), probability * share)?;
            }
        }
        Ok(())
    }

    fn emit_truths(&mut self, op: Binary, chances: [(Ordering, f64); 3], probability: f64) -> Solving {
        for (order, share) in chances {
            if share > 0.0 {
                self.emit(Possible::Exact(Bool(op.holds(order))), probability * share)?;
            }
        }
        Ok(())
    }
}

fn shifted_span(op: Binary, low: i64, high: i64, by: Value) -> Solving<Possible> {
    let low = op.apply(Int(low), by)?;
    let high = op.apply(Int(high), by)?;
    Ok(Possible::Span(low.int(), high.int()))
}

/// The chances that a roll of the first span is below, at and above one of the second.
fn span_orders((a, b): (i64, i64), (c, d): (i64, i64)) -> [(Ordering, f64); 3] {
    let shared = (i128::from(b.min(d)) - i128::from(a.max(c)) + 1).max(0);
    let tie = shared as f64 / (span_size(a, b) * span_size(c, d));
    [(Less, span_below((a, b), (c, d))), (Equal, tie), (Greater, span_below((c, d), (a, b)))]
}

fn span_size(low: i64, high: i64) -> f64 {
    high.abs_diff(low) as f64 + 1.0
}

/// The chance that a roll of the first span is below one of the second.
fn span_below((a, b): (i64, i64), (c, d): (i64, i64)) -> f64 {
    let pairs = span_size(a, b) * span_size(c, d);
    let [a, b, c, d] = [a, b, c, d].map(i128::from);
    // A value under `c` is below all of the second span; one from `c` on is below `d - value` of it.
    let under = (b.min(c - 1) - a + 1).max(0) as f64 * (d - c + 1) as f64;
    let first = a.max(c);
    let last = b.min(d);
    let overlapping = (last - first + 1).max(0) as f64 * (2 * d - first - last).max(0) as f64 / 2.0;
    (under + overlapping) / pairs
}
