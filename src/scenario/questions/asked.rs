//! A question's formula, apart from any one edition's reading of it.

use hitcurve_base::index::index_types;
use hitcurve_base::source::Place;
use hitcurve_rules::{ColumnId, Formula};

use super::{QuestionReader, Questions};

index_types! {
    /// A formula of the questions. Every edition reads the same ones, in the same order.
    FormulaId;
}

/// Names a metric's formula or a condition. It has no expression, since that depends on the edition: to evaluate
/// it, ask [`Edition::formula`](crate::scenario::Edition::formula).
#[derive(Clone)]
pub(crate) struct QuestionFormula {
    id: FormulaId,
    pub text: String,
    pub place: Place,
    columns: Vec<ColumnId>,
}

impl QuestionFormula {
    /// The result columns that it reads.
    pub fn columns(&self) -> impl Iterator<Item = ColumnId> + Clone {
        self.columns.iter().copied()
    }
}

impl Questions {
    pub fn formula(&self, formula: &QuestionFormula) -> &Formula {
        &self.asked[formula.id]
    }
}

impl QuestionReader<'_> {
    /// Keeps a checked formula to be evaluated at points, and gives its name.
    pub(super) fn ask(&mut self, formula: Formula) -> QuestionFormula {
        QuestionFormula {
            text: formula.text.clone(),
            place: formula.place.clone(),
            columns: formula.expr.columns().into_iter().collect(),
            id: self.questions.asked.push_and_get_key(formula),
        }
    }
}
