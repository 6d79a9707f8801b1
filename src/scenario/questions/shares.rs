//! Tells which formulas give a share, and so read best in percent.

use crate::error::Error;
use crate::index::Slice;
use crate::limits::NAMES;
use crate::number::DisplayUnit;
use crate::rules::Rules;
use crate::rules::fight::FightOutcome;
use crate::rules::ops::Binary;
use crate::rules::tree::Expr;
use crate::scenario::columns::Columns;
use crate::scenario::quantity::{MetricId, Quantity};

pub(super) struct Shares<'a> {
    pub rules: &'a Rules,
    pub columns: &'a Columns,
    pub summed_by_metrics: &'a Slice<MetricId, Option<Vec<Quantity>>>,
}

impl Shares<'_> {
    pub fn is_share(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Column(column) => self.columns[*column].about.unit == DisplayUnit::Percent,
            Expr::Binary(Binary::Subtract, pair, _) if is_one(&pair[0]) => self.is_share(&pair[1]),
            // `crit / (hit + crit)` is a part of a whole; `hit / crit` is only a ratio.
            Expr::Binary(Binary::Divide, pair, _) => match (self.summed(&pair[0]), self.summed(&pair[1])) {
                (Some(part), Some(whole)) => part.iter().all(|share| whole.contains(share)),
                _ => false,
            },
            Expr::Binary(_, pair, _) => pair.iter().all(|operand| self.is_share(operand)),
            _ => false,
        }
    }

    /// The shares that `expr` adds up, if that is all that it does. `1 - miss` adds up the other outcomes.
    pub fn summed(&self, expr: &Expr) -> Option<Vec<Quantity>> {
        match expr {
            Expr::Binary(Binary::Add, pair, _) => {
                let both = [self.summed(&pair[0])?, self.summed(&pair[1])?].concat();
                // Metrics that each add the one above to itself would double the list each time.
                NAMES.check(both.len()).ok().map(|()| both)
            }
            Expr::Binary(Binary::Subtract, pair, _) if is_one(&pair[0]) => {
                let excluded = self.summed(&pair[1])?;
                let of_attacks: Vec<Quantity> = self.rules.outcomes.keys().map(Quantity::Outcome).collect();
                let wholes = [of_attacks, FightOutcome::ALL.map(Quantity::FightOutcome).into()];
                let whole =
                    wholes.into_iter().find(|whole| excluded.iter().all(|share| whole.contains(share)))?;
                Some(whole.into_iter().filter(|outcome| !excluded.contains(outcome)).collect())
            }
            Expr::Column(column) if self.is_share(expr) => match self.columns[*column].quantity {
                Quantity::Metric(metric) => self.summed_by_metrics[metric].clone(),
                share => Some(vec![share]),
            },
            _ => None,
        }
    }

    /// `miss <= 35` holds whatever happens.
    pub fn missing_percent_signs(&self, formula: &Expr) -> Vec<Error> {
        let mut warnings = Vec::new();
        formula.walk(&mut |expr| {
            let Expr::Binary(op, pair, place) = expr else { return };
            let ([share, Expr::Constant(bound)] | [Expr::Constant(bound), share]) = &**pair else { return };
            if op.is_comparison() && bound.float() > 1.0 && self.is_share(share) {
                let warning = place.error("a share lies between 0 and 1");
                warnings.push(warning.help(format!("did you mean `{bound}%`?")));
            }
        });
        warnings
    }
}

fn is_one(expr: &Expr) -> bool {
    matches!(expr, Expr::Constant(value) if value.float() == 1.0)
}
