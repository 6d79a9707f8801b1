//! Tells which formulas give a share, and so read best in percent.

use hitcurve_base::error::Result;
use hitcurve_base::index::Slice;
use hitcurve_base::limits::NAMES;
use hitcurve_base::number::DisplayUnit;
use hitcurve_data::value::Unit;
use hitcurve_rules::Rules;
use hitcurve_rules::fight::FightOutcome;
use hitcurve_rules::ops::{Binary, Unary};
use hitcurve_rules::tree::Expr;

use crate::scenario::grid::Grid;
use crate::scenario::grid::stat::StatKind;
use crate::scenario::questions::columns::Columns;
use crate::scenario::questions::quantity::{MetricId, Quantity};

/// What it takes to tell whether an expression is a share.
pub(super) struct ShareAnalysis<'a> {
    pub rules: &'a Rules,
    pub columns: &'a Columns,
    pub summed_by_metrics: &'a Slice<MetricId, Option<Vec<Quantity>>>,
}

impl ShareAnalysis<'_> {
    /// Whether `expr` is a fraction of trials.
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

    /// Refuses `miss <= 35` and `miss <= 1`, which hold whatever happens.
    pub fn reject_missing_percent_signs(&self, formula: &Expr, grid: &Grid) -> Result<()> {
        let mut errors = Vec::new();
        formula.walk(&mut |expr| {
            let Expr::Binary(op, pair, place) = expr else { return };
            for (at, is_ceiling) in
                [(0, [Binary::AtMost, Binary::Greater]), (1, [Binary::AtLeast, Binary::Less])]
            {
                if !op.is_comparison() || place.text().contains('%') {
                    return;
                }
                let Some(most) = self.greatest(&pair[at]) else { continue };
                let Some((bound, name)) = plain_number(&pair[1 - at], grid) else { continue };
                if bound.abs() > most || (bound == 1.0 && most == 1.0 && is_ceiling.contains(op)) {
                    let error = place.error(format!(
                        "a share is never {}, so this always gives the same answer",
                        if bound < 0.0 { "below -1" } else { "above 1" }
                    ));
                    errors.push(error.help(match name {
                        Some(name) => format!("give `{name}` in percent: `\"{bound}%\"`"),
                        None => format!("for {bound} in 100, write `{bound}%`"),
                    }));
                }
            }
        });
        errors.into_iter().next().map_or(Ok(()), Err)
    }

    /// An upper bound on the size of a share, or of a sum of shares. `None` for anything else.
    fn greatest(&self, expr: &Expr) -> Option<f64> {
        match expr {
            Expr::Unary(Unary::Abs | Unary::Negate, share, _) => self.greatest(share),
            Expr::Binary(Binary::Add, pair, _) => Some(self.greatest(&pair[0])? + self.greatest(&pair[1])?),
            _ => self.is_share(expr).then_some(1.0),
        }
    }
}

/// A literal, or a var that has one value and no `%`, with its name.
fn plain_number<'g>(expr: &Expr, grid: &'g Grid) -> Option<(f64, Option<&'g str>)> {
    match expr {
        Expr::Constant(value) => Some((value.float(), None)),
        Expr::Unary(Unary::ToFloat, number, _) => plain_number(number, grid),
        Expr::Unary(Unary::Negate, number, _) => {
            plain_number(number, grid).map(|(number, name)| (-number, name))
        }
        &Expr::Stat(stat)
            if grid.stats[stat].kind == StatKind::Var && grid.stats[stat].unit == Unit::Plain =>
        {
            Some((grid.constants()[stat]?.float(), Some(&grid.stats[stat].name)))
        }
        _ => None,
    }
}

fn is_one(expr: &Expr) -> bool {
    matches!(expr, Expr::Constant(value) if value.float() == 1.0)
}
