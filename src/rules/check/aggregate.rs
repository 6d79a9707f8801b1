//! Checks what a scenario's formula asks of many points at once: `mean(win over monster)`.

use super::{Checker, Formula, Typed};
use crate::error::Result;
use crate::rules::syntax::{self, ExprKind, Name};
use crate::source::Place;
use crate::value::Type;

/// How an aggregate makes one value of many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fold {
    Mean,
    Min,
    Max,
    Sum,
}

impl Fold {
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
pub(crate) struct AggregateCall {
    pub fold: Fold,
    pub value: Formula,
    pub axes: Vec<(String, Place)>,
    pub place: Place,
}

impl Checker<'_> {
    /// A condition counts as 1 or 0.
    pub(super) fn aggregate(
        &mut self,
        fold: Fold,
        value: &syntax::Expr,
        axes: &[Name],
        place: &Place,
    ) -> Result<Typed> {
        if self.names.in_share().is_none() {
            return Err(place.error("`over` reads several points, so it cannot stand here").help(
                "it belongs in metrics, `[compare]`, `[[expect]]` and `solve`, outside any `share(…)`",
            ));
        }
        if matches!(value.kind, ExprKind::Where(_)) {
            let error = value.place.error("`where` chooses trials and `over` points, so each needs a `mean`");
            return Err(error.help("write `mean(mean(strikes where win) over monster)`"));
        }
        let mut checker = Checker::new(self.names);
        let Typed { expr, ty } = checker.expr(value, Some(&Type::Float))?;
        if !ty.is_number() && ty != Type::Bool {
            return Err(value.place.error(format!("expected a number, found `{ty}`")));
        }
        let mut value = checker.into_formula(Typed { expr, ty }, value);
        self.warnings.append(&mut value.warnings);
        let axes = axes.iter().map(|axis| (axis.text.clone(), axis.place.clone())).collect();
        let expr = self.names.aggregate(AggregateCall { fold, value, axes, place: place.clone() });
        Ok(Typed { expr, ty: Type::Float })
    }
}
