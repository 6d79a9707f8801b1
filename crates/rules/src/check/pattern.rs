//! Desugars a `match` into conditions, and checks that it is exhaustive and that each arm can be reached.

use hitcurve_base::error::{Error, Result};
use hitcurve_data::value::{Type, Value};
use rustc_hash::FxHashSet;

use super::coverage::MatchCoverage;
use super::list::USING_LISTS;
use super::{Checker, Typed};
use crate::ops::Binary;
use crate::query::Query;
use crate::range::{Forecast, Range};
use crate::syntax::{self, Block, Pattern};
use crate::tree::{Expr, Variable};

const MOST_WARNINGS: usize = 20;

/// Whether the query reads cells that hold only 0 and 1.
fn gives_flags(query: &Query) -> bool {
    matches!(query, Query::Cell(cell) if cell.holds_flags())
}

impl Checker<'_> {
    /// The binding that holds the subject, and a condition for every arm but the last.
    pub(super) fn cases(
        &mut self,
        subject: &syntax::AstExpr,
        arms: &[(Vec<Pattern>, Block)],
    ) -> Result<((Variable, Expr), Vec<Expr>)> {
        let is_text = |pattern: &Pattern| {
            matches!(pattern, Pattern::Equal(syntax::AstExpr { kind: syntax::AstExprKind::Text(_), .. }))
        };
        let has_text = arms.iter().flat_map(|arm| &arm.0).any(is_text);
        let found = self.expr(subject, None)?;
        let Typed { expr, ty } = if has_text { found.read_as(&Type::Text) } else { found };
        if ty == Type::Dice {
            return Err(subject.place.error("`match` cannot take dice").help("roll them with `roll(…)`"));
        }
        if matches!(ty, Type::List(_)) {
            return Err(subject.place.error("`match` cannot take a list").help(USING_LISTS));
        }
        if ty == Type::Float {
            let error = subject.place.error("`match` cannot take a float");
            return Err(error.help("use `if`, or round it first"));
        }
        let variable = self.temporary(&ty);
        let compare = |op: Binary, value: Value| {
            Expr::Binary(
                op,
                Box::new([Expr::Variable(variable), Expr::Constant(value)]),
                subject.place.clone(),
            )
        };

        let range = if ty == Type::Int { self.int_range(&expr) } else { Range::ANY_INT };
        let mut coverage = MatchCoverage::new(&ty, range);
        // A column of ones and zeros may hold other numbers tomorrow, so an arm for those is no slip.
        let may_widen = expr.queries().into_iter().any(gives_flags);
        let mut conditions = Vec::new();
        let mut has_rest = false;
        let mut seen = FxHashSet::default();
        for (index, (patterns, _)) in arms.iter().enumerate() {
            let mut tests = Vec::new();
            let mut is_possible = false;
            let mut is_reached = false;
            for pattern in patterns {
                let (first, last) = match pattern {
                    Pattern::Anything(place) if index + 1 < arms.len() => {
                        return Err(place.error("`_` must come last"));
                    }
                    Pattern::Anything(_) => {
                        has_rest = true;
                        is_possible = true;
                        is_reached |= coverage.first_missing().is_some();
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
                if low.order(high).is_gt() {
                    let error = pattern.place().error("this range is empty");
                    return Err(error.help(format!("write `{high} to {low}`")));
                }
                if !seen.insert((low.int(), high.int())) {
                    return Err(pattern.place().error("this case is listed twice"));
                }
                is_possible |= coverage.is_possible(low, high);
                is_reached |= coverage.add(low, high);
                tests.push(if low == high {
                    compare(Binary::Equal, low)
                } else {
                    Expr::And(Box::new([compare(Binary::AtLeast, low), compare(Binary::AtMost, high)]))
                });
            }
            if !is_reached && !may_widen {
                let why = if is_possible {
                    "the arms above it take all of its values".into()
                } else {
                    coverage.describe_range()
                };
                self.warn_of_arm(patterns, why);
            }
            conditions.extend(tests.into_iter().reduce(|a, b| Expr::Or(Box::new([a, b]))));
        }
        if !has_rest && let Some(missing) = coverage.first_missing() {
            let error = subject.place.error(format!("this `match` does not cover {missing}"));
            return Err(error.help("add the case, or end with `_ => …`"));
        }
        conditions.truncate(arms.len() - 1);
        Ok(((variable, expr), conditions))
    }

    fn case_value(&mut self, pattern: &syntax::AstExpr, ty: &Type) -> Result<Value> {
        match (&pattern.kind, self.expr_of_type(pattern, ty)?) {
            (_, Expr::Constant(value)) => Ok(value),
            (syntax::AstExprKind::Name(name), _) if ty.choices().contains(name) => Ok(Value::symbol(name)),
            _ => Err(pattern.place.error("a case is a plain value, not a formula")),
        }
    }

    fn warn_of_arm(&mut self, patterns: &[Pattern], why: String) {
        let place = patterns[0].place().through(&patterns[patterns.len() - 1].place());
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(place.error("this arm can never be reached").note(why));
        } else if self.warnings.len() == MOST_WARNINGS {
            self.warnings.push(Error::new("and more arms that can never be reached"));
        }
    }

    /// Bounds on an int that hold at every point, so that `match d6` needs no `_`.
    pub(super) fn int_range(&self, expr: &Expr) -> Range {
        match expr {
            Expr::Constant(value) => Range::only(*value),
            Expr::Stat(stat) | Expr::Start(stat) => self.names.bounds(*stat).unwrap_or(Range::ANY_INT),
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
            Expr::Query(query, ..) if gives_flags(query) => Range::FLAG,
            Expr::Let { value, .. } => self.int_range(value),
            _ => Range::ANY_INT,
        }
    }
}
