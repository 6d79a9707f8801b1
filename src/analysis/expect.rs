//! Tests each `[[expect]]` at every point that it applies to.

use super::estimate::{Doubt, evaluate};
use super::{Estimate, Results};
use crate::error::Result;
use crate::index::Slice;
use crate::rules::ops::Unary;
use crate::rules::tree::Expr;
use crate::rules::{Formula, StatId};
use crate::scenario::Expectation;
use crate::value::Value;

pub(crate) struct Verdict {
    /// The points that `where` lets through.
    pub tested: usize,
    /// At most one of each kind, the gravest first.
    pub failures: Vec<Failure>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Breach {
    Broken,
    NoValue,
    TooClose,
}

pub(crate) struct Failure {
    pub breach: Breach,
    pub count: usize,
    pub worst_point: usize,
    worst_by: f64,
}

pub(super) fn test(results: &Results<'_>) -> Result<Vec<Verdict>> {
    let (scenario, expectations) = (results.scenario, &results.scenario.questions.expectations);
    let mut verdicts: Vec<Verdict> =
        expectations.iter().map(|_| Verdict { tested: 0, failures: Vec::new() }).collect();
    for point in (0..results.points.len()).filter(|_| !expectations.is_empty()) {
        let values = scenario.grid.values(&scenario.rules, point, None)?;
        let judge = Judge { results, point, values: &values };
        for (expectation, verdict) in expectations.iter().zip(&mut verdicts) {
            judge.test(expectation, verdict);
        }
    }
    for (expectation, verdict) in expectations.iter().zip(&mut verdicts) {
        if let Some(unmatched) = expectation.only_where.as_ref().filter(|_| verdict.tested == 0) {
            return Err(unmatched
                .place
                .error("this `where` matches no point, so its expectation tests nothing"));
        }
        verdict.failures.sort_by_key(|failure| failure.breach);
    }
    Ok(verdicts)
}

struct Judge<'a> {
    results: &'a Results<'a>,
    point: usize,
    values: &'a Slice<StatId, Value>,
}

impl Judge<'_> {
    fn evaluate(&self, formula: &Formula) -> Estimate {
        let columns = &self.results.scenario.questions.columns.all;
        evaluate(formula, Doubt::Usual, self.values, &|column| {
            self.results.read(self.point, &columns[column])
        })
    }

    fn test(&self, Expectation { that, only_where }: &Expectation, verdict: &mut Verdict) {
        let applies = only_where.as_ref().map_or(Estimate::exact(1.0), |condition| self.evaluate(condition));
        if applies.is_surely_false() {
            return;
        }
        verdict.tested += 1;
        let breach = match self.evaluate(that) {
            holds if holds.is_surely_true() => return,
            holds if holds.is_missing() || applies.is_missing() => Breach::NoValue,
            holds if holds.is_surely_false() && applies.is_surely_true() => Breach::Broken,
            _ => Breach::TooClose,
        };
        let new = Failure {
            breach,
            count: 1,
            worst_point: self.point,
            worst_by: self.shortfall(that, &that.expr, true),
        };
        match verdict.failures.iter_mut().find(|failure| failure.breach == breach) {
            Some(old) if new.worst_by > old.worst_by => *old = Failure { count: old.count + 1, ..new },
            Some(old) => old.count += 1,
            None => verdict.failures.push(new),
        }
    }

    /// How far `part` of the formula is from being `wanted`, to tell which failure is the worst.
    fn shortfall(&self, formula: &Formula, part: &Expr, wanted: bool) -> f64 {
        let value = |expr: &Expr| self.evaluate(&Formula { expr: expr.clone(), ..formula.clone() }).value;
        match part {
            Expr::Unary(Unary::Not, inner, _) => self.shortfall(formula, inner, !wanted),
            Expr::And(pair) | Expr::Or(pair) => {
                let [a, b] = [&pair[0], &pair[1]].map(|side| self.shortfall(formula, side, wanted));
                if wanted == matches!(part, Expr::And(_)) { a.max(b) } else { a.min(b) }
            }
            _ if value(part) == f64::from(wanted) => 0.0,
            Expr::Binary(_, pair, _) => (value(&pair[0]) - value(&pair[1])).abs(),
            _ => 0.0,
        }
    }
}
