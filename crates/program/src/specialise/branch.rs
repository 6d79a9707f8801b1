//! Control flow: splits trials by a condition, and joins their paths again with phi nodes (`Merged`). `and` and `or`
//! become short-circuit jumps.
//!
//! The specialiser follows one path at a time. A [`Flow`] is `Ok` while that path goes on, and an `Err` is
//! mostly no error: its [`PathEnd`] says where the path went. Trials that leave it wait at a [`JoinPoint`].
//!
//! The example for this file is `if d6 == 1 or d8 == 1 { x = 5 }`, then `result done`, with an output `x`:
//!
//! ```text
//! 0  Roll(Between, 1, 6)
//! 1  Binary(Equal, #0, 1)
//! 2  Jump to 7 when #1 is true
//! 3  Roll(Between, 1, 8)
//! 4  Binary(Equal, #3, 1)
//! 5  Jump to 9 when #4 is false
//! 6  Jump to 7
//! 7  Label
//! 8  Jump to 11, #12 = 5
//! 9  Label
//! 10 Jump to 11, #12 = 0
//! 11 Label
//! 12 Merged
//! 13 Finish(done, #12)
//! ```

use hitcurve_base::error::Error;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Unary};
use hitcurve_rules::range::Range;
use hitcurve_rules::tree::{Expr, Variable};

use super::Specialiser;
use crate::Operand;
use crate::builder::{Flow, JoinPoint, NOTHING, PathEnd};

impl<'r> Specialiser<'r, '_> {
    /// An `if` chain, as a statement or as an expression.
    ///
    /// In the example, `next` gathers the trials that fail the arm's condition (step 5). The arm runs and is
    /// sent to `end` (8). The chain goes on from `next` (9) with the empty `else`, which meets the arm at
    /// `end` (11). Had the condition been known, only one body would have run, with no jump at all.
    pub(super) fn if_chain<Body>(
        &mut self,
        arms: &'r [(Expr, Body)],
        otherwise: &'r Body,
        assigned: &'r [Variable],
        run: impl Fn(&mut Self, &'r Body) -> Flow,
    ) -> Flow {
        let mut end = JoinPoint::of(assigned);
        let mut arms = arms.iter();
        let last = loop {
            let Some((condition, body)) = arms.next() else { break run(self, otherwise) };
            let mut next = JoinPoint::of(assigned);
            let mut on_to_next = Ok(NOTHING);
            match self.test(condition, true, &mut next) {
                // No trial left on this path takes the arm.
                Ok(false) => {}
                // Every trial takes it.
                Ok(true) if next.is_empty() => break run(self, body),
                // Some take it, and the others wait at `next`.
                Ok(true) => {
                    let taken = run(self, body);
                    self.send(taken, &mut end)?;
                    on_to_next = Err(PathEnd::Ended);
                }
                Err(path_end) => on_to_next = Err(path_end),
            }
            if let Err(path_end) = self.join(next, on_to_next) {
                break Err(path_end);
            }
        };
        self.join(end, last)
    }

    /// The value of `run(true)` for the trials in which `condition` holds, and of `run(false)` for the others.
    pub(super) fn branch_on(&mut self, condition: Operand, run: &dyn Fn(&mut Self, bool) -> Flow) -> Flow {
        let id = match condition {
            Operand::Known(truth) => return run(self, truth.is_true()),
            Operand::Rolled(id) => id,
        };
        let mut others = JoinPoint::default();
        let mut end = JoinPoint::default();
        self.builder.leave(&mut others, Some((id, false)), NOTHING)?;
        let taken = run(self, true);
        self.send(taken, &mut end)?;
        self.builder.resume(others)?;
        let rest = run(self, false);
        self.join(end, rest)
    }

    /// Fails the trials in which `condition` holds. The others go on.
    pub(super) fn fail_if(
        &mut self,
        condition: Operand,
        place: &'r Place,
        error: &dyn Fn() -> Error,
    ) -> Flow {
        self.branch_on(condition, &|this, fails| {
            if fails { Err(this.builder.fail_with(error(), place)) } else { Ok(NOTHING) }
        })
    }

    /// `value`, for the trials in which it is `allowed`. The others fail.
    pub(super) fn require_within(
        &mut self,
        mut value: Operand,
        allowed: Range,
        place: &'r Place,
        error: &dyn Fn() -> Error,
    ) -> Flow {
        let ends = [(Binary::Less, Binary::Max, allowed.low), (Binary::Greater, Binary::Min, allowed.high)];
        for (passes, cap, end) in ends {
            let is_past = self.builder.binary(passes, value, Operand::Known(end), place)?;
            self.fail_if(is_past, place, error)?;
            // No trial left is past the end, so the cap changes no value: it narrows the range.
            value = self.builder.binary(cap, value, Operand::Known(end), place)?;
        }
        Ok(value)
    }

    /// Splits the current trials by whether `condition` equals `wanted`.
    ///
    /// Some for which it does not may jump to `others`. For the rest, it returns whether it does.
    ///
    /// A known condition writes no step. A rolled one, such as the example's `d8 == 1`, writes a jump to
    /// `others` (step 5) and returns true, since the trials that stay are those for which it holds.
    fn test(&mut self, condition: &'r Expr, wanted: bool, others: &mut JoinPoint<'r>) -> Flow<bool> {
        self.evaluations += 1;
        match condition {
            Expr::Unary(Unary::Not, operand, _) => self.test(operand, !wanted, others),
            // Both sides must be as wanted.
            Expr::And(pair) | Expr::Or(pair) if wanted == matches!(condition, Expr::And(_)) => {
                Ok(self.test(&pair[0], wanted, others)? && self.test(&pair[1], wanted, others)?)
            }
            Expr::And(pair) | Expr::Or(pair) => self.test_either(pair, wanted, others),
            Expr::Constant(_)
            | Expr::Stat(_)
            | Expr::Start(_)
            | Expr::Column(_)
            | Expr::Trial(_)
            | Expr::IsFelled
            | Expr::Variable(_)
            | Expr::Unary(..)
            | Expr::Binary(..)
            | Expr::Roll(..)
            | Expr::RollDice(..)
            | Expr::Query(..)
            | Expr::List(..)
            | Expr::Call(..)
            | Expr::If { .. }
            | Expr::Let { .. } => match self.expr(condition)? {
                Operand::Known(value) => Ok(value.is_true() == wanted),
                Operand::Rolled(id) => {
                    self.builder.leave(others, Some((id, !wanted)), NOTHING)?;
                    Ok(true)
                }
            },
        }
    }

    /// A [`test`](Self::test) that either side can pass: an `or` wanted true, or an `and` wanted false.
    ///
    /// In the example, trials with a 1 on the d6 are `settled` (step 2) and skip the d8. Those that pass
    /// by the d8 join them (6 and 7).
    #[inline]
    fn test_either(
        &mut self,
        [first, second]: &'r [Expr; 2],
        wanted: bool,
        others: &mut JoinPoint<'r>,
    ) -> Flow<bool> {
        let mut settled = JoinPoint::default();
        let rest_pass = match self.test(first, !wanted, &mut settled) {
            Ok(true) => self.test(second, wanted, others),
            Ok(false) => Ok(true),
            Err(path_end) => Err(path_end),
        };
        if settled.is_empty() {
            return rest_pass;
        }
        let rest = match rest_pass {
            Ok(true) => Ok(NOTHING),
            Ok(false) => {
                self.builder.leave(others, None, NOTHING)?;
                Err(PathEnd::Ended)
            }
            Err(path_end) => Err(path_end),
        };
        self.join(settled, rest)?;
        Ok(true)
    }

    /// Ends the current path with a jump: to `join_point`, or to where its `break` or `return` leads.
    ///
    /// The example's arm runs to its end, so it jumps to `join_point` (step 8). With a `break` in it, it would
    /// jump past the innermost loop; with a `result`, no trial would be left to send.
    fn send(&mut self, path: Flow, join_point: &mut JoinPoint<'r>) -> Flow<()> {
        let (target, value) = match path {
            Ok(value) => (Some(join_point), value),
            Err(PathEnd::Break) => (self.loops.last_mut(), NOTHING),
            Err(PathEnd::Return) => (self.calls.last_mut(), self.returned),
            Err(PathEnd::Ended) => return Ok(()),
            Err(PathEnd::Refused) => return Err(PathEnd::Refused),
        };
        let target = target.expect("the checker keeps `break` in loops and `return` in functions");
        self.builder.leave(target, None, value)
    }

    /// Joins the current path with those that jumped to `join_point`.
    ///
    /// In the example, the `else` jumps too (step 10), and a label follows (11). `x` is 5 on one path and 0
    /// on the other, so it becomes a phi node (12). If nothing has jumped, the path goes on as it was.
    #[inline]
    pub(super) fn join(&mut self, mut join_point: JoinPoint<'r>, path: Flow) -> Flow {
        if join_point.is_empty() {
            return path;
        }
        self.send(path, &mut join_point)?;
        self.builder.resume(join_point)
    }

    /// `and` or `or` where a value is wanted, not a branch.
    pub(super) fn short_circuit(&mut self, condition: &'r Expr) -> Flow {
        let known = |truth| Operand::Known(Value::Bool(truth));
        let mut fails = JoinPoint::default();
        let rest = self.test(condition, true, &mut fails).map(known);
        if fails.is_empty() {
            return rest;
        }
        let mut end = JoinPoint::default();
        self.send(rest, &mut end)?;
        let failed = self.builder.resume(fails).map(|_| known(false));
        self.join(end, failed)
    }
}
