//! The values that a slot may hold.

use std::collections::BTreeSet;

use hitcurve_data::value::{Type, Value};
use hitcurve_rules::range::Range;

#[derive(Clone, PartialEq)]
pub(crate) struct Domain {
    pub range: Range,
    /// For text, a choice or dice: each symbol that it may be.
    pub words: BTreeSet<i64>,
}

impl Domain {
    pub fn only(value: Value, ty: &Type) -> Self {
        let is_word = ty.is_word() || *ty == Type::Dice;
        Self {
            range: Range::only(value),
            words: if is_word { [value.int()].into() } else { BTreeSet::new() },
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { range: self.range.union(other.range), words: &self.words | &other.words }
    }

    /// With the values of `more`. A number that passes an end is taken to go on as far as `widest`, so that
    /// a search for a slot's domain ends soon.
    pub fn widened(&self, more: &Self, widest: Range) -> Self {
        let mut both = self.union(more);
        if both.words.is_empty() && both.range.low != self.range.low {
            both.range.low = widest.low;
        }
        if both.words.is_empty() && both.range.high != self.range.high {
            both.range.high = widest.high;
        }
        both
    }
}

impl From<Range> for Domain {
    fn from(range: Range) -> Self {
        Self { range, words: BTreeSet::new() }
    }
}
