//! Turns a `match` into conditions, and checks that it covers every case.

use rustc_hash::FxHashSet;

use super::{Checker, Typed};
use crate::error::Result;
use crate::rules::ops::Binary;
use crate::rules::range::{Forecast, Range};
use crate::rules::syntax::{self, Block, Pattern};
use crate::rules::tree::{Expr, Variable};
use crate::value::{Type, Value};

impl Checker<'_> {
    /// The binding that holds the subject, and a condition for every arm but the last.
    pub(super) fn cases(
        &mut self,
        subject: &syntax::Expr,
        arms: &[(Vec<Pattern>, Block)],
    ) -> Result<((Variable, Expr), Vec<Expr>)> {
        let Typed { expr, ty } = self.expr(subject, None)?;
        if ty == Type::Float {
            return Err(subject
                .place
                .error("`match` cannot take a float")
                .help("use `if`, or round it first"));
        }
        let variable = self.temporary(&ty);
        let compare = |op: Binary, value: Value| {
            Expr::Binary(
                op,
                Box::new([Expr::Variable(variable), Expr::Constant(value)]),
                subject.place.clone(),
            )
        };
        let mut conditions = Vec::new();
        let mut covered = Vec::new();
        let mut has_rest = false;
        let mut seen = FxHashSet::default();
        for (index, (patterns, _)) in arms.iter().enumerate() {
            let mut tests = Vec::new();
            for pattern in patterns {
                let (first, last) = match pattern {
                    Pattern::Anything(place) if index + 1 < arms.len() => {
                        return Err(place.error("`_` must come last"));
                    }
                    Pattern::Anything(_) => {
                        has_rest = true;
                        continue;
                    }
                    Pattern::Range(first, _) if ty != Type::Int => {
                        return Err(first.place.error("only ints have ranges"));
                    }
                    Pattern::Range(first, last) => (first, last),
                    Pattern::Equal(only) => (only, only),
                };
                let low = self.case_value(first, &ty)?;
                let high = self.case_value(last, &ty)?;
                if low.order(high).is_gt() || !seen.insert((low.int(), high.int())) {
                    return Err(first.place.through(&last.place).error("this case can never be taken"));
                }
                covered.push((low.int(), high.int()));
                tests.push(if low == high {
                    compare(Binary::Equal, low)
                } else {
                    Expr::And(Box::new([compare(Binary::AtLeast, low), compare(Binary::AtMost, high)]))
                });
            }
            conditions.extend(tests.into_iter().reduce(|a, b| Expr::Or(Box::new([a, b]))));
        }
        if !has_rest && let Some(missing) = self.first_uncovered(&expr, &ty, covered) {
            let error = subject.place.error(format!("this `match` does not cover {missing}"));
            return Err(error.help("add the case, or end with `_ => …`"));
        }
        conditions.truncate(arms.len() - 1);
        Ok(((variable, expr), conditions))
    }

    fn case_value(&mut self, pattern: &syntax::Expr, ty: &Type) -> Result<Value> {
        match (&pattern.kind, self.expr_of_type(pattern, ty)?) {
            (_, Expr::Constant(value)) => Ok(value),
            (syntax::ExprKind::Name(name), _) if ty.choices().contains(name) => Ok(Value::symbol(name)),
            _ => Err(pattern.place.error("a case is a plain value, not a formula")),
        }
    }

    fn first_uncovered(&self, subject: &Expr, ty: &Type, mut covered: Vec<(i64, i64)>) -> Option<String> {
        covered.sort_unstable();
        let lacks = |value: Value| covered.binary_search(&(value.int(), value.int())).is_err();
        match ty {
            Type::Choice(choices) => {
                choices.iter().find(|name| lacks(Value::symbol(name))).map(|name| format!("`{name}`"))
            }
            Type::Bool => [false, true]
                .into_iter()
                .find(|&truth| lacks(Value::Bool(truth)))
                .map(|truth| format!("`{truth}`")),
            Type::Int => {
                let range = self.int_range(subject);
                let mut next = i128::from(range.low.int());
                for (low, high) in covered {
                    if i128::from(low) <= next {
                        next = next.max(i128::from(high) + 1);
                    }
                }
                let missing =
                    if range == Range::ANY_INT { "every number".into() } else { format!("`{next}`") };
                (next <= range.high.int().into()).then_some(missing)
            }
            Type::Text | Type::Float => Some("every text".into()),
        }
    }

    /// Bounds on an int that hold at every point, so that `match d6` needs no `_`.
    pub(super) fn int_range(&self, expr: &Expr) -> Range {
        match expr {
            Expr::Constant(value) => Range::only(*value),
            Expr::Stat(stat) => self.names.bounds(*stat).unwrap_or(Range::ANY_INT),
            Expr::Variable(variable) => self.fixed_ranges.get(variable).copied().unwrap_or(Range::ANY_INT),
            Expr::Unary(op, operand, _) if !op.rounds_to_int() => {
                Forecast::unary(*op, self.int_range(operand)).range
            }
            Expr::Binary(op, pair, _) => {
                Forecast::binary(*op, self.int_range(&pair[0]), self.int_range(&pair[1])).range
            }
            Expr::Roll(roll, arguments, _) => {
                let ranges: Vec<Range> = arguments.iter().map(|argument| self.int_range(argument)).collect();
                Forecast::roll(*roll, &ranges).range
            }
            Expr::If { arms, otherwise } => arms
                .iter()
                .fold(self.int_range(otherwise), |range, (_, value)| range.union(self.int_range(value))),
            Expr::Let { value, .. } => self.int_range(value),
            _ => Range::ANY_INT,
        }
    }
}
