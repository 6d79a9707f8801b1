//! What rules take and give, without their code.

use hitcurve_base::error::Error;
use hitcurve_base::index::Slice;
use hitcurve_data::value::Lexicon;

use super::{
    DerivedColumn, DerivedColumnId, Ending, EndingId, Input, Outcome, OutcomeId, OutputId, Reported, StatId,
    WarnId,
};

/// The lists that [aligned](super::align()) rules number alike, so that those of one serve to read the results of all.
#[derive(Clone, Copy)]
pub struct Schema<'r> {
    pub outcomes: &'r Slice<OutcomeId, Outcome>,
    pub endings: &'r Slice<EndingId, Ending>,
    pub outputs: &'r Slice<OutputId, Reported>,
    pub inputs: &'r Slice<StatId, Input>,
    pub derived_columns: &'r Slice<DerivedColumnId, DerivedColumn>,
    pub warn_messages: &'r Slice<WarnId, Error>,
    pub lexicon: &'r Lexicon,
}

impl<'r> Schema<'r> {
    /// `miss: armour`, or just `miss` where no reason is given. An action's name comes first: `power, miss: armour`.
    pub fn ending_label(self, ending: EndingId) -> String {
        let parts = [self.endings[ending].action.clone(), self.result_label(ending)];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }

    /// An ending's label without its action; empty for an action that gives no `result`.
    pub fn result_label(self, ending: EndingId) -> String {
        let parts = [self.outcome_name(ending), &self.endings[ending].reason];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    }

    /// Empty for a turn that gives no `result`.
    pub fn outcome_name(self, ending: EndingId) -> &'r str {
        self.endings[ending].outcome.map_or("", |outcome| &self.outcomes[outcome].name)
    }

    /// Whether the rules of any build have actions.
    pub fn has_actions(self) -> bool {
        self.endings.iter().any(|ending| !ending.action.is_empty())
    }
}
