//! Checks what a scenario's formula asks of many points at once: `mean(win over monster)`.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::source::Place;
use hitcurve_data::value::Type;

use super::{Checker, Formula, Typed};
use crate::syntax;
use crate::syntax::{AstExprKind, Name};

/// How an aggregate makes one value of many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AggregateOp {
    Mean,
    Min,
    Max,
    Sum,
}

impl AggregateOp {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "mean" => Some(Self::Mean),
            "min" => Some(Self::Min),
            "max" => Some(Self::Max),
            "sum" => Some(Self::Sum),
            _ => None,
        }
    }
}

/// An aggregate as it is written. Only the scenario knows its axes.
pub struct AggregateCall {
    pub fold: AggregateOp,
    pub value: Formula,
    pub axes: Vec<(String, Place)>,
    /// The whole call.
    pub text: String,
}

impl Checker<'_> {
    /// The error for a call that has failed, if it would be an aggregate but for its axes.
    pub(super) fn without_axes(
        &self,
        name: &Name,
        arguments: &[syntax::AstExpr],
        place: &Place,
    ) -> Option<Error> {
        let (Some(_), Some(_), [value]) = (AggregateOp::named(&name.text), self.names.in_share(), arguments)
        else {
            return None;
        };
        // Checking it again would double the work at each level of nesting.
        let AstExprKind::Name(word) = &value.kind else { return None };
        self.names.resolve(word).filter(|(_, ty)| ty.is_number())?;
        let error = place
            .error(format!("`{word}` is one number at each point, so its `{}` needs an axis", name.text));
        Some(error.help(format!("write `{}({word} over AXIS)`", name.text)))
    }

    /// Checks `fold(value over axes)`. A condition counts as 1 or 0.
    pub(super) fn aggregate(
        &mut self,
        fold: AggregateOp,
        value: &syntax::AstExpr,
        axes: &[Name],
        text: String,
        place: &Place,
    ) -> Result<Typed> {
        if self.names.in_share().is_none() {
            return Err(place.error("`over` reads several points, so it cannot stand here").help(
                "it belongs in metrics, `[compare]`, `[[expect]]` and `solve`, outside any `share(…)`",
            ));
        }
        if matches!(value.kind, AstExprKind::Where(_)) {
            let error = value.place.error("`where` chooses trials and `over` points, so each needs a `mean`");
            return Err(error.help("write `mean(mean(strikes where win) over monster)`"));
        }
        let mut checker = Checker::of_formula(self.names, self.text);
        let Typed { expr, ty } = checker.expr(value, Some(&Type::Float))?;
        if !ty.is_number() && ty != Type::Bool {
            return Err(value.place.error(format!("expected a number, found `{ty}`")));
        }
        let mut value = checker.into_formula(Typed { expr, ty }, value);
        self.warnings.append(&mut value.warnings);
        let axes = axes.iter().map(|axis| (axis.text.clone(), axis.place.clone())).collect();
        let expr = self.names.aggregate(AggregateCall { fold, value, axes, text });
        Ok(Typed { expr, ty: Type::Float })
    }
}
