//! How far a condition is from holding: to tell which failure is the worst, and to lead a search to sets that pass.

use hitcurve_base::error::Result;
use hitcurve_rules::Formula;
use hitcurve_rules::ops::Unary;
use hitcurve_rules::tree::Expr;

use crate::analysis::Estimate;

/// The distance between the two sides of the comparison that fails worst. `evaluate` is given parts of `condition`.
pub(crate) fn shortfall(condition: &Formula, evaluate: &dyn Fn(&Formula) -> Result<Estimate>) -> f64 {
    let value = |expr: &Expr| evaluate(&condition.part(expr)).map_or(f64::NAN, |estimate| estimate.value);
    distance(&condition.expr, true, &value)
}

/// How far `part` is from having the `wanted` truth: the greater side's distance if both must, and else the lesser's.
fn distance(part: &Expr, wanted: bool, value: &dyn Fn(&Expr) -> f64) -> f64 {
    match part {
        Expr::Unary(Unary::Not, inner, _) => distance(inner, !wanted, value),
        Expr::And(pair) | Expr::Or(pair) => {
            let [a, b] = [&pair[0], &pair[1]].map(|side| distance(side, wanted, value));
            if wanted == matches!(part, Expr::And(_)) { a.max(b) } else { a.min(b) }
        }
        _ if value(part) == f64::from(wanted) => 0.0,
        Expr::Binary(_, pair, _) => (value(&pair[0]) - value(&pair[1])).abs(),
        _ => 0.0,
    }
}
