//! Exhaustiveness checking: which values of a `match`'s subject its arms have taken so far.

use std::collections::BTreeMap;

use hitcurve_data::value::{Type, Value};

use crate::range::Range;

/// The values that the arms so far take, as a set of disjoint intervals.
pub(super) struct MatchCoverage<'t> {
    ty: &'t Type,
    /// The subject's bounds, if it is an int.
    range: Range,
    /// The first and last value of each interval that is taken. No two touch.
    taken: BTreeMap<i64, i64>,
}

impl<'t> MatchCoverage<'t> {
    pub fn new(ty: &'t Type, range: Range) -> Self {
        Self { ty, range, taken: BTreeMap::new() }
    }

    /// Whether the subject can have any value from `low` to `high`.
    pub fn is_possible(&self, low: Value, high: Value) -> bool {
        *self.ty != Type::Int || (low.int() <= self.range.high.int() && high.int() >= self.range.low.int())
    }

    /// Takes `low` to `high`. Returns whether the subject can have one of these that was not yet taken.
    pub fn add(&mut self, low: Value, high: Value) -> bool {
        if !self.is_possible(low, high) {
            return false;
        }
        let mut low = low.int();
        let mut high = high.int();
        if *self.ty == Type::Int {
            low = low.max(self.range.low.int());
            high = high.min(self.range.high.int());
        }
        let is_new = self.first_gap(low, high).is_some();
        while let Some((&first, &last)) = self.taken.range(..=high).next_back()
            && last >= low.saturating_sub(1)
        {
            self.taken.remove(&first);
            low = low.min(first);
            high = high.max(last);
        }
        if let Some(last) = self.taken.remove(&high.saturating_add(1)) {
            high = last;
        }
        self.taken.insert(low, high);
        is_new
    }

    /// The first value that no arm takes, in words.
    pub fn first_missing(&self) -> Option<String> {
        let lacks = |value: Value| self.first_gap(value.int(), value.int()).is_some();
        match self.ty {
            Type::Choice(choices) => {
                let name = choices.iter().find(|name| lacks(Value::symbol(name)))?;
                Some(format!("`{name}`"))
            }
            Type::Bool => {
                let truth = [false, true].into_iter().find(|&truth| lacks(Value::Bool(truth)))?;
                Some(format!("`{truth}`"))
            }
            Type::Int => {
                let gap = self.first_gap(self.range.low.int(), self.range.high.int())?;
                Some(if self.range == Range::ANY_INT { "every number".into() } else { format!("`{gap}`") })
            }
            Type::Text | Type::Float | Type::Dice | Type::List(_) => Some("every text".into()),
        }
    }

    pub fn describe_range(&self) -> String {
        format!("the value lies within {} to {}", self.range.low, self.range.high)
    }

    fn first_gap(&self, low: i64, high: i64) -> Option<i64> {
        match self.taken.range(..=low).next_back() {
            Some((_, &last)) if last >= high => None,
            Some((_, &last)) if last >= low => Some(last + 1),
            _ => Some(low),
        }
    }
}
