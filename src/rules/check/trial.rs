//! Checks what a scenario's formula asks of single trials: `share(…)` and `mean(… where …)`.

use super::{Checker, Formula, Names, Typed};
use crate::error::Result;
use crate::rules::syntax::{self, ExprKind};
use crate::rules::tree::Expr;
use crate::source::Place;
use crate::value::{Type, Value};

impl Checker<'_> {
    pub(super) fn share(&mut self, condition: &syntax::Expr, place: &Place) -> Result<Expr> {
        let condition = self.of_trial(condition, &Type::Bool, "share", place)?;
        Ok(self.names.share(condition))
    }

    /// `None` if it is the mean of dice. A trial yields the condition, and then the value where that holds, or 0.
    pub(super) fn mean_of_trials(&mut self, argument: &syntax::Expr, place: &Place) -> Result<Option<Expr>> {
        let (value, condition) = match &argument.kind {
            ExprKind::Where(pair) => {
                let value = self.of_trial(&pair[0], &Type::Float, "mean(… where …)", place)?;
                (value, self.of_trial(&pair[1], &Type::Bool, "mean(… where …)", place)?)
            }
            _ => match self.of_trial(argument, &Type::Float, "mean", place) {
                Ok(value) if value.expr.any(|part| matches!(part, Expr::Trial(_))) => {
                    let always =
                        Formula { expr: Expr::Constant(Value::Bool(true)), ty: Type::Bool, ..value.clone() };
                    (value, always)
                }
                _ => return Ok(None),
            },
        };
        let arms = vec![(condition.expr.clone(), value.expr)];
        let counted = Formula {
            expr: Expr::If { arms, otherwise: Box::new(Expr::Constant(value.ty.zero())) },
            variables: value.variables.max(condition.variables),
            text: self.spelling(argument),
            ..value
        };
        self.names.share(condition);
        Ok(Some(self.names.share(counted)))
    }

    /// An int stays one, even where any number is wanted.
    fn of_trial(&mut self, expr: &syntax::Expr, wanted: &Type, what: &str, place: &Place) -> Result<Formula> {
        let names: &dyn Names = self
            .names
            .in_share()
            .ok_or_else(|| place.error(format!("`{what}` belongs in a scenario's metrics and conditions")))?;
        let mut formula = Checker::of_formula(names, self.text).formula(expr, Some(wanted))?;
        if !wanted.accepts(&formula.ty) {
            formula.expr =
                Typed { expr: formula.expr, ty: formula.ty.clone() }.into_type(wanted, &formula.place)?;
        }
        self.warnings.append(&mut formula.warnings);
        Ok(formula)
    }
}
