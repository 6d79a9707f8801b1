//! The abstract domain of the slot analysis: the values that a slot may hold.

use std::collections::BTreeSet;

use hitcurve_data::value::{Type, Value};
use hitcurve_rules::range::Range;

/// An interval, and for text, a choice or dice also a set of symbols.
#[derive(Clone, PartialEq)]
pub(crate) struct Domain {
    pub range: Range,
    /// Each symbol that text, a choice or dice may be; empty for other types.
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

    /// Widening: the union with `more`, but an end of a number's range that moves jumps to that of `widest`, so that
    /// the fixed point is reached soon.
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
