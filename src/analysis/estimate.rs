//! A number with its interval, and formulas over such numbers by interval arithmetic.

use super::statistics::far_factor;
use crate::index::{List, Slice, filled};
use crate::number::{cancelled, percent, rounded, significant};
use crate::rules::ops::{Binary, Unary};
use crate::rules::tree::{Expr, Variable};
use crate::rules::{ColumnId, Formula, StatId};
use crate::value::Value;

/// An exact value has no width; a missing one is NaN. A condition is 1 or 0, and reaches from 0 to 1
/// when it is too close to call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub const MISSING: Self = Self::exact(f64::NAN);

    pub const fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    pub fn is_missing(self) -> bool {
        self.value.is_nan()
    }

    pub fn is_sampled(self) -> bool {
        self.low != self.high && !self.is_missing()
    }

    pub fn is_surely_true(self) -> bool {
        self.low == 1.0
    }

    pub fn is_surely_false(self) -> bool {
        self.high == 0.0
    }

    pub fn map(self, monotone: impl Fn(f64) -> f64) -> Self {
        Self::spanning(monotone(self.value), [monotone(self.low), monotone(self.high)])
    }

    /// `value`, with an interval that holds all of `ends`. A NaN among them leaves it unbounded.
    pub fn spanning(value: f64, ends: impl IntoIterator<Item = f64>) -> Self {
        ends.into_iter().fold(Self::exact(value), |so_far, end| match end.is_nan() {
            _ if value.is_nan() => so_far,
            true => Self { value, low: f64::NEG_INFINITY, high: f64::INFINITY },
            false => Self { value, low: so_far.low.min(end), high: so_far.high.max(end) },
        })
    }

    /// The difference of two independent estimates, with Newcombe's interval for it.
    pub fn minus(self, other: Self) -> Self {
        // Two exact values that agree in every reported digit are equal.
        let is_tie = significant(self.value, 12) == significant(other.value, 12);
        let value = if is_tie { 0.0 } else { self.value - other.value };
        let gap = |from: f64, to: f64| if from == to { 0.0 } else { to - from };
        let down = libm::hypot(gap(self.low, self.value), gap(other.value, other.high));
        let up = libm::hypot(gap(self.value, self.high), gap(other.low, other.value));
        Self::spanning(value, [value - down, value + up])
    }

    /// The same value, with an interval that reaches `factor` times as far.
    pub fn stretched(self, factor: f64) -> Self {
        let end = |end: f64| if end == self.value { end } else { self.value + (end - self.value) * factor };
        Self::spanning(self.value, [self.low, self.high].map(end))
    }

    /// Whether an end of the interval lies at the value, as it does between two steps of a stair.
    pub fn has_closed_side(self) -> bool {
        self.low == self.value || self.high == self.value
    }

    /// A closed side would stay closed however far it is stretched, so it takes the end of `far`.
    pub fn opened_to(self, far: Self) -> Self {
        let low = if self.low == self.value { far.low } else { self.low };
        let high = if self.high == self.value { far.high } else { self.high };
        Self::spanning(self.value, [low, high])
    }

    /// Whether it stays on its side of zero with its interval stretched by `factor`.
    pub fn is_clear_of_zero(self, factor: f64) -> bool {
        let near_end = if self.value > 0.0 { self.low } else { self.high };
        self.value.abs() > if near_end == self.value { 0.0 } else { (near_end - self.value).abs() * factor }
    }

    /// For people. A sample that saw an event never, or always, shows its bound and not 0% or 100%.
    pub fn show(self, is_share: bool) -> String {
        match self.value {
            _ if !is_share => rounded(self.value),
            0.0 if self.is_sampled() => format!("<{:.2}%", (self.high * 1e4).ceil() / 100.0),
            value if self.is_sampled() && significant(value, 12) == 1.0 => {
                format!(">{:.2}%", (self.low * 1e4).floor() / 100.0)
            }
            value => percent(significant(value, 12)),
        }
    }

    fn truth(value: bool, surely: bool, maybe: bool) -> Self {
        Self { value: f64::from(value), low: f64::from(surely), high: f64::from(maybe) }
    }

    fn contains_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }
}

/// How sure a formula must be of the side of a step, such as a rounding or a comparison, that it is on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Doubt {
    /// As sure as its 95% intervals, for a condition that is judged by itself.
    Usual,
    /// Beyond chance at every point, for a metric. A lead or a change stretches a metric's interval,
    /// which tells nothing if that has shrunk to a point between two steps.
    Far,
}

/// Evaluates `formula`. What has no value, such as `0 / 0`, is missing and not an error.
pub(crate) fn evaluate(
    formula: &Formula,
    doubt: Doubt,
    stats: &Slice<StatId, Value>,
    column: &dyn Fn(ColumnId) -> Estimate,
) -> Estimate {
    Evaluator { doubt, stats, column, variables: filled(Estimate::MISSING, formula.variables) }
        .expr(&formula.expr)
}

struct Evaluator<'a> {
    doubt: Doubt,
    stats: &'a Slice<StatId, Value>,
    column: &'a dyn Fn(ColumnId) -> Estimate,
    variables: List<Variable, Estimate>,
}

impl Evaluator<'_> {
    fn expr(&mut self, expr: &Expr) -> Estimate {
        match expr {
            Expr::Constant(value) => Estimate::exact(value.float()),
            Expr::Stat(stat) => Estimate::exact(self.stats[*stat].float()),
            Expr::Column(column) => (self.column)(*column),
            Expr::Variable(variable) => self.variables[*variable],
            Expr::Unary(op, operand, _) if op.rounds_to_int() => {
                let operand = self.expr(operand);
                within_a_step(unary(*op, operand), unary(*op, self.doubted(operand)))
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
            Expr::Roll(..) | Expr::Call(..) | Expr::Trial(_) => unreachable!("only a trial has these"),
        }
    }

    fn doubted(&self, estimate: Estimate) -> Estimate {
        if self.doubt == Doubt::Far && estimate.is_sampled() {
            estimate.stretched(far_factor())
        } else {
            estimate
        }
    }

    fn binary(&mut self, op: Binary, pair: &[Expr; 2]) -> Estimate {
        let [a, b] = pair.each_ref().map(|operand| self.expr(operand));
        let near = binary(op, a, b);
        let far = || binary(op, self.doubted(a), self.doubted(b));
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

    /// The interval covers every branch that may be the one taken.
    fn choose(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) -> Estimate {
        let (mut value, mut ends) = (None, Vec::new());
        for (condition, branch) in
            arms.iter().map(|(condition, branch)| (Some(condition), branch)).chain([(None, otherwise)])
        {
            let taken = condition.map_or(Estimate::exact(1.0), |condition| self.expr(condition));
            if taken.is_missing() {
                return taken;
            }
            if !taken.is_surely_false() {
                let result = self.expr(branch);
                value = value.or((taken.value == 1.0).then_some(result.value));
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

/// An exact 7 may come as 6.999…9, and its `floor` must still be 7.
fn snapped(x: f64) -> f64 {
    let half = (x * 2.0).round() / 2.0;
    if (x - half).abs() <= (x.abs() * 1e-12).min(1e-6) { half } else { x }
}

/// `x - y`, which is 0 if they differ only by the solver's rounding.
fn difference(x: f64, y: f64) -> f64 {
    if x.fract() != 0.0 || y.fract() != 0.0 { cancelled(x - y, x.abs()) } else { x - y }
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
        _ => x.map(|x| op.apply(Value::Float(snapped(x))).map_or(x, Value::float)),
    }
}

fn binary(op: Binary, a: Estimate, b: Estimate) -> Estimate {
    if a.is_missing() || b.is_missing() {
        return Estimate::MISSING;
    }
    if op.is_comparison() {
        return comparison(op, a, b);
    }
    let apply = |x: f64, y: f64| match op {
        Binary::Add => difference(x, -y),
        Binary::Subtract => difference(x, y),
        Binary::Multiply => x * y,
        Binary::Divide => x / y,
        Binary::Quotient => snapped(x / y).trunc(),
        Binary::Remainder => x % y,
        Binary::Power => libm::pow(x, y),
        Binary::Min => x.min(y),
        Binary::Max => x.max(y),
        _ if x > y => f64::NAN,
        _ => y,
    };
    let turning_point = match op {
        Binary::Divide | Binary::Quotient if b.is_sampled() && b.contains_zero() => Some(f64::NAN),
        Binary::Remainder if a.is_sampled() || b.is_sampled() => Some(f64::NAN),
        Binary::Power if a.is_sampled() && a.contains_zero() && b.low < 0.0 => Some(f64::NAN),
        Binary::Power if a.contains_zero() => Some(apply(0.0, b.value)),
        _ => None,
    };
    let corners =
        [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)].map(|(x, y)| apply(x, y));
    Estimate::spanning(apply(a.value, b.value), corners.into_iter().chain(turning_point))
}

/// Compares to twelve digits, so that an exact 0.35 meets `<= 35%` whatever its last bits.
fn comparison(op: Binary, a: Estimate, b: Estimate) -> Estimate {
    let digits = |x: f64| Value::Float(if x.fract() == 0.0 { x } else { significant(x, 12) });
    let order = |x: f64, y: f64| digits(x).order(digits(y));
    let (least, greatest) = (order(a.low, b.high), order(a.high, b.low));
    let mut possible = [-1, 0, 1]
        .map(|sign: i8| sign.cmp(&0))
        .into_iter()
        .filter(|order| (least..=greatest).contains(order));
    let surely = possible.clone().all(|order| op.holds(order));
    Estimate::truth(op.holds(order(a.value, b.value)), surely, possible.any(|order| op.holds(order)))
}
