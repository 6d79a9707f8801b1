//! Checks what a scenario's formula asks of single trials: `share(…)`, `mean(… where …)`, `start(…)` and `end(…)`.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Value};

use super::{Checker, Formula, Names, Typed};
use crate::syntax;
use crate::syntax::AstExprKind;
use crate::tree::{Expr, StatId, TrialValue};

impl Checker<'_> {
    pub(super) fn share(&mut self, condition: &syntax::AstExpr, place: &Place) -> Result<Expr> {
        let condition = self.of_trial(condition, &Type::Bool, "share", place)?;
        Ok(self.names.share(condition))
    }

    /// Checks a `mean(…)` over trials; `None` if it is the mean of dice. A trial yields the condition, and then the
    /// value where that holds, or 0.
    pub(super) fn mean_of_trials(
        &mut self,
        argument: &syntax::AstExpr,
        place: &Place,
    ) -> Result<Option<Expr>> {
        let (value, condition) = match &argument.kind {
            AstExprKind::Where(pair) => {
                let value = self.of_trial(&pair[0], &Type::Float, "mean(… where …)", place)?;
                (value, self.of_trial(&pair[1], &Type::Bool, "mean(… where …)", place)?)
            }
            _ => match self.of_trial(argument, &Type::Float, "mean", place) {
                Ok(value) if value.expr.any(|part| matches!(part, Expr::Trial(_))) => {
                    let always = always(&value);
                    (value, always)
                }
                _ => return Ok(None),
            },
        };
        Ok(Some(self.mean_where(value, condition, argument)))
    }

    pub(super) fn stat_at_start(&self, argument: &syntax::AstExpr) -> Result<Typed> {
        self.stat(argument).map(|(stat, ty)| Typed { expr: Expr::Start(self.names.at_start(stat)), ty })
    }

    /// Checks `end(stat)`. Outside a `share` or a `mean` it stands for the mean, as an output's name does.
    pub(super) fn stat_at_end(&mut self, argument: &syntax::AstExpr, place: &Place) -> Result<Typed> {
        let (stat, ty) = self.stat(argument)?;
        let expr = Expr::Trial(TrialValue::End(stat));
        if self.names.has_ended() {
            return Ok(Typed { expr, ty });
        } else if self.names.in_share().is_none() {
            return Err(place.error("`end` belongs in a scenario's metrics and conditions"));
        } else if !ty.is_number() {
            return Err(place.error("only a number has a mean").help("put the condition in `share(…)`"));
        }
        let value = Formula { expr, ty, ..Formula::constant(Value::Int(0), place) };
        let always = always(&value);
        Ok(Typed { expr: self.mean_where(value, always, argument), ty: Type::Float })
    }

    fn stat(&self, argument: &syntax::AstExpr) -> Result<(StatId, Type)> {
        if let AstExprKind::Name(name) = &argument.kind {
            match self.names.resolve(name) {
                Some((Expr::Stat(stat), ty)) => return Ok((stat, ty)),
                None if self.local(name).is_none() => {
                    return Err(self.unknown_name(name, &argument.place, None));
                }
                _ => {}
            }
        }
        Err(argument.place.error("expected one stat, such as `attacker.hp`"))
    }

    fn mean_where(&self, value: Formula, condition: Formula, argument: &syntax::AstExpr) -> Expr {
        let arms = vec![(condition.expr.clone(), value.expr)];
        let counted = Formula {
            expr: Expr::If { arms, otherwise: Box::new(Expr::Constant(value.ty.zero())) },
            variables: value.variables.max(condition.variables),
            text: self.spelling(argument),
            ..value
        };
        self.names.share(condition);
        self.names.share(counted)
    }

    /// Checks `expr` as a formula of one trial. An int stays one, even where any number is wanted.
    fn of_trial(
        &mut self,
        expr: &syntax::AstExpr,
        wanted: &Type,
        what: &str,
        place: &Place,
    ) -> Result<Formula> {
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

/// The condition of a mean over all trials.
fn always(value: &Formula) -> Formula {
    Formula { expr: Expr::Constant(Value::Bool(true)), ty: Type::Bool, ..value.clone() }
}
