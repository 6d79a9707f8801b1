//! Evaluates the scenario's formulas on measured results (metrics, aggregates, `[[expect]]` and each `where`), by
//! interval arithmetic on estimates.
//!
//! Unlike the rules they work in real numbers and their arithmetic never fails: `1 / 0` is infinite, and `0 / 0`
//! missing.

pub(crate) mod across;
pub(crate) mod charted;
pub(crate) mod expect;
pub(crate) mod shortfall;

use std::cmp::Ordering;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::{List, Slice, filled};
use hitcurve_base::number::{significant, zero_if_cancelled};
use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Unary};
use hitcurve_rules::query::Query;
use hitcurve_rules::tree::{Expr, Variable};
use hitcurve_rules::{ColumnId, Formula, StatId};

use super::Estimate;
use super::statistics::far_factor;

/// How sure a formula must be of the side of a step, such as a rounding or a comparison, that it is on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StepConfidence {
    /// As sure as its 95% intervals, for a condition that is judged by itself.
    Usual,
    /// Beyond chance at every point, for a metric. A lead or a change stretches a metric's interval, which tells
    /// nothing if that has shrunk to a point between two steps.
    Far,
}

/// The value of `formula` with its interval, given a point's `stats` and a way to read each `column`.
pub(crate) fn evaluate(
    formula: &Formula,
    confidence: StepConfidence,
    stats: &Slice<StatId, Value>,
    column: &dyn Fn(ColumnId) -> Estimate,
) -> Result<Estimate> {
    let variables = filled(Estimate::MISSING, formula.variables);
    let mut evaluator = Evaluator { confidence, stats, column, variables, failure: None };
    let estimate = evaluator.expr(&formula.expr);
    evaluator.failure.map_or(Ok(estimate), Err)
}

/// A tree-walking interpreter over estimates.
struct Evaluator<'a> {
    confidence: StepConfidence,
    stats: &'a Slice<StatId, Value>,
    column: &'a dyn Fn(ColumnId) -> Estimate,
    variables: List<Variable, Estimate>,
    /// The error of the first table look-up that failed.
    failure: Option<Error>,
}

impl Evaluator<'_> {
    fn expr(&mut self, expr: &Expr) -> Estimate {
        match expr {
            Expr::Constant(value) => Estimate::exact(value.float()),
            Expr::Stat(stat) | Expr::Start(stat) => Estimate::exact(self.stats[*stat].float()),
            Expr::Column(column) => (self.column)(*column),
            Expr::Variable(variable) => self.variables[*variable],
            Expr::Unary(op, operand, _) if op.rounds_to_int() => {
                let operand = self.expr(operand);
                within_a_step(unary(*op, operand), unary(*op, self.widened(operand)))
            }
            Expr::Unary(op, operand, _) => unary(*op, self.expr(operand)),
            Expr::Binary(op, pair, _) => self.binary(*op, pair),
            Expr::And(pair) => match self.expr(&pair[0]) {
                first if first.is_surely_false() => first,
                first => binary(Binary::Min, first, self.expr(&pair[1])),
            },
            Expr::Or(pair) => match self.expr(&pair[0]) {
                first if first.is_surely_true() => first,
                first => binary(Binary::Max, first, self.expr(&pair[1])),
            },
            Expr::If { arms, otherwise } => self.choose(arms, otherwise),
            Expr::Let { bindings, value } => {
                for (variable, bound) in bindings {
                    self.variables[*variable] = self.expr(bound);
                }
                self.expr(value)
            }
            Expr::Query(query, arguments, place) => self.query(query, arguments).unwrap_or_else(|error| {
                self.failure.get_or_insert(error.at(place));
                Estimate::MISSING
            }),
            Expr::Roll(..)
            | Expr::RollDice(..)
            | Expr::List(..)
            | Expr::Call(..)
            | Expr::Trial(_)
            | Expr::IsFelled => {
                unreachable!("only a trial has these")
            }
        }
    }

    /// Looks up a table. A sampled key gives an interval that covers the cells at the ends of its own.
    fn query(&mut self, query: &Query, arguments: &[Expr]) -> Result<Estimate> {
        let arguments: Vec<Estimate> = arguments.iter().map(|argument| self.expr(argument)).collect();
        if arguments.iter().any(|argument| argument.is_missing()) {
            return Ok(Estimate::MISSING);
        }
        let at = |end: fn(&Estimate) -> f64| {
            let values: Vec<Value> =
                arguments.iter().map(|argument| Value::Int(end(argument) as i64)).collect();
            query.apply(&values).map(Value::float)
        };
        let ends = [at(|key| key.low), at(|key| key.high)].map(|end| end.unwrap_or(f64::NAN));
        Ok(Estimate::spanning(at(|key| key.value)?, ends))
    }

    /// `estimate`, with its interval as wide as the [`StepConfidence`] asks.
    fn widened(&self, estimate: Estimate) -> Estimate {
        if self.confidence == StepConfidence::Far && estimate.is_sampled() {
            estimate.stretched(far_factor())
        } else {
            estimate
        }
    }

    fn binary(&mut self, op: Binary, pair: &[Expr; 2]) -> Estimate {
        let [a, b] = pair.each_ref().map(|operand| self.expr(operand));
        let near = binary(op, a, b);
        let far = || binary(op, self.widened(a), self.widened(b));
        if op.is_comparison() {
            far()
        } else if op == Binary::Quotient {
            within_a_step(near, far())
        } else if matches!(op, Binary::Min | Binary::Max) {
            near.opened_to(far())
        } else {
            near
        }
    }

    /// Evaluates an `if`. The interval covers every branch that may be the one taken.
    fn choose(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) -> Estimate {
        let mut value = None;
        let mut ends = Vec::new();
        let arms = arms.iter().map(|(condition, branch)| (Some(condition), branch));
        for (condition, branch) in arms.chain([(None, otherwise)]) {
            let taken = condition.map_or(Estimate::exact(1.0), |condition| self.expr(condition));
            if taken.is_missing() {
                return taken;
            }
            if !taken.is_surely_false() {
                let result = self.expr(branch);
                if taken.value == 1.0 {
                    value.get_or_insert(result.value);
                }
                ends.extend([result.low, result.high]);
            }
            if taken.is_surely_true() {
                break;
            }
        }
        Estimate::spanning(value.unwrap_or(f64::NAN), ends)
    }
}

/// `near`, and the next whole number on each side that `far` reaches.
fn within_a_step(near: Estimate, far: Estimate) -> Estimate {
    Estimate::spanning(near.value, [far.low.max(near.low - 1.0), far.high.min(near.high + 1.0)])
}

/// Snaps `x` to a whole or a half that is within rounding: an exact 7 may come as 6.999…9, and its `floor` must be 7.
fn snapped(x: f64) -> f64 {
    let half = (x * 2.0).round() / 2.0;
    if (x - half).abs() <= (x.abs() * 1e-12).min(1e-6) { half } else { x }
}

/// `x - y`, which is 0 if they differ only by the solver's rounding.
fn difference(x: f64, y: f64) -> f64 {
    if x.fract() != 0.0 || y.fract() != 0.0 { zero_if_cancelled(x - y, x.abs()) } else { x - y }
}

fn unary(op: Unary, x: Estimate) -> Estimate {
    match op {
        Unary::Not => x.map(|truth| 1.0 - truth),
        Unary::Negate => x.map(|x| -x),
        Unary::Abs if x.contains_zero() => Estimate { low: 0.0, ..x.map(f64::abs) },
        Unary::Abs => x.map(f64::abs),
        Unary::Sqrt => Estimate { low: x.low.max(0.0).min(x.value), ..x }.map(f64::sqrt),
        Unary::Exp => x.map(libm::exp),
        Unary::Ln => x.map(libm::log),
        Unary::ToFloat
        | Unary::Trunc
        | Unary::Floor
        | Unary::Ceil
        | Unary::Round
        | Unary::F32
        | Unary::I32 => x.map(|x| op.apply(Value::Float(snapped(x))).map_or(x, Value::float)),
    }
}

fn binary(op: Binary, a: Estimate, b: Estimate) -> Estimate {
    if a.is_missing() || b.is_missing() {
        return Estimate::MISSING;
    }
    // `inside` is the value at a place within the intervals where the operator turns or breaks.
    let at_corners = |apply: fn(f64, f64) -> f64, inside: Option<f64>| {
        let corners = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
        Estimate::spanning(
            apply(a.value, b.value),
            corners.map(|(x, y)| apply(x, y)).into_iter().chain(inside),
        )
    };
    let unbounded_if = |breaks: bool| breaks.then_some(f64::NAN);
    let at_pole = unbounded_if(b.is_sampled() && b.contains_zero());
    match op {
        Binary::Add => at_corners(|x, y| difference(x, -y), None),
        Binary::Subtract => at_corners(difference, None),
        Binary::Multiply => at_corners(|x, y| x * y, None),
        Binary::Divide => at_corners(|x, y| x / y, at_pole),
        Binary::Quotient => at_corners(|x, y| snapped(x / y).trunc(), at_pole),
        Binary::Remainder => at_corners(|x, y| x % y, unbounded_if(a.is_sampled() || b.is_sampled())),
        Binary::Power if !a.contains_zero() => at_corners(libm::pow, None),
        Binary::Power => {
            let at_zero = unbounded_if(a.is_sampled() && b.low < 0.0).unwrap_or(libm::pow(0.0, b.value));
            at_corners(libm::pow, Some(at_zero))
        }
        Binary::Min => at_corners(f64::min, None),
        Binary::Max => at_corners(f64::max, None),
        Binary::UpperBound => at_corners(|low, high| if low > high { f64::NAN } else { high }, None),
        Binary::Less
        | Binary::AtMost
        | Binary::Greater
        | Binary::AtLeast
        | Binary::Equal
        | Binary::Unequal => comparison(op, a, b),
    }
}

/// Compares to twelve digits, so that an exact 0.35 meets `<= 35%` whatever its last bits.
fn comparison(op: Binary, a: Estimate, b: Estimate) -> Estimate {
    let digits = |x: f64| Value::Float(if x.fract() == 0.0 { x } else { significant(x, 12) });
    let order = |x: f64, y: f64| digits(x).order(digits(y));
    let orders = order(a.low, b.high)..=order(a.high, b.low);
    let mut possible = [Ordering::Less, Ordering::Equal, Ordering::Greater]
        .into_iter()
        .filter(|order| orders.contains(order));
    let surely = possible.clone().all(|order| op.holds(order));
    Estimate::truth(op.holds(order(a.value, b.value)), surely, possible.any(|order| op.holds(order)))
}
