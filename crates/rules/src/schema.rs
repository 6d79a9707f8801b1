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

impl Schema<'_> {
    /// `miss: armour`, or just `miss` where no reason is given.
    pub fn ending_label(self, ending: EndingId) -> String {
        let Ending { outcome, reason } = &self.endings[ending];
        let outcome = &self.outcomes[*outcome].name;
        if reason.is_empty() { outcome.clone() } else { format!("{outcome}: {reason}") }
    }
}
