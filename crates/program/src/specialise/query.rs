//! Reads tables and dice. Their arguments must be known, so a rolled one is taken case by case.
//!
//! This is switch lowering: a binary search halves the cases until one is left, or close ints that all have an answer.
//! Those become a single `Lookup` step. So `wounds[d100].damage` is one roll and one lookup.

use std::collections::BTreeSet;

use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::ops::Binary;
use hitcurve_rules::query::Query;
use smallvec::SmallVec;

use super::Specialiser;
use crate::builder::Flow;
use crate::{Lookup, Operand, Step, StepId};

/// A lookup may have so many entries for each of its cases.
const ENTRIES_A_CASE: u64 = 256;
/// The solver takes a lookup's keys one by one, so an outer case this wide is cut off by a comparison.
const WIDE_CASE: u64 = 10_000;
/// Where each case needs steps of its own, there may be so many.
const MOST_CASES_OF_DICE: u64 = 1000;

/// Values of a rolled argument that all give the same.
#[derive(Clone, Copy)]
struct Case {
    first: i64,
    last: i64,
    /// The one that stands for them, and that an error shows.
    example: i64,
}

/// What to do with the trials whose `key` is in one of some cases.
struct CaseSplit<'a, 'r, S> {
    key: StepId,
    place: &'r Place,
    /// Specialises the trials of one case.
    run: &'a dyn Fn(&mut S, Value) -> Flow,
    /// A case's value, if it is known.
    known: &'a dyn Fn(Value) -> Option<Value>,
}

pub(super) fn int(value: i64) -> Operand {
    Operand::Known(Value::Int(value))
}

impl<'r> Specialiser<'r, '_> {
    pub(super) fn query(&mut self, query: &Query, arguments: &[Operand], place: &'r Place) -> Flow {
        let known = |arguments: &[Operand]| -> Option<SmallVec<[Value; 2]>> {
            arguments.iter().map(|argument| argument.known()).collect()
        };
        let rolled = arguments.iter().enumerate().filter_map(|(position, one)| Some((position, one.id()?)));
        // An int comes last, so that it can be looked up.
        let Some((position, key)) = rolled.min_by_key(|&(position, _)| query.takes_int(position)) else {
            let value = query.apply(&known(arguments).unwrap_or_default());
            return value.map(Operand::Known).map_err(|error| self.builder.fail_with(error, place));
        };
        let with = |value: Value| {
            let mut arguments: SmallVec<[Operand; 2]> = arguments.into();
            arguments[position] = Operand::Known(value);
            arguments
        };
        let run = |this: &mut Self, value: Value| this.query(query, &with(value), place);
        if !query.takes_int(position) {
            return self.split_by_word(Operand::Rolled(key), place, &run);
        }
        let cases = self.cases_of_int(query, position, key, place)?;
        let known = |value: Value| query.apply(&known(&with(value))?).ok();
        self.split(&CaseSplit { key, place, run: &run, known: &known }, &cases)
    }

    /// Splits the trials by which text, choice or dice `word` is, and calls `run` for each.
    pub(super) fn split_by_word(
        &mut self,
        word: Operand,
        place: &'r Place,
        run: &dyn Fn(&mut Self, Value) -> Flow,
    ) -> Flow {
        let key = match word {
            Operand::Known(value) => return run(self, value),
            Operand::Rolled(id) => id,
        };
        let only = |word: i64| Case { first: word, last: word, example: word };
        let cases: Vec<Case> = self.words_of(key)?.into_iter().map(only).collect();
        self.split(&CaseSplit { key, place, run, known: &|_| None }, &cases)
    }

    /// The item of `items` at a `position` that is known to be within them.
    pub(super) fn pick(&mut self, items: &[Operand], position: Operand, place: &'r Place) -> Flow {
        let at = |position: Value| items[position.int() as usize - 1];
        let key = match position {
            Operand::Known(position) => return Ok(at(position)),
            Operand::Rolled(id) => id,
        };
        let range = self.builder.nodes[key].range;
        let only = |position: i64| Case { first: position, last: position, example: position };
        let cases: Vec<Case> = (range.low.int()..=range.high.int()).map(only).collect();
        self.split(
            &CaseSplit {
                key,
                place,
                run: &|_, position| Ok(at(position)),
                known: &|position| at(position).known(),
            },
            &cases,
        )
    }

    /// Every symbol that step `word` may hold. No step computes one, so each comes from a table or a load, or by a
    /// jump from another.
    pub(super) fn words_of(&mut self, word: StepId) -> Flow<BTreeSet<i64>> {
        let mut words = BTreeSet::new();
        let mut sources = BTreeSet::from([word]);
        self.evaluations += usize::from(word) as u64;
        self.check_evaluations()?;
        for (id, node) in self.builder.nodes[..word.next()].iter_enumerated().rev() {
            match &node.step {
                Step::Lookup(lookup) if sources.contains(&id) => {
                    words.extend(lookup.values.iter().map(|word| word.int()));
                }
                Step::Load(load) if sources.contains(&id) => {
                    words.extend(self.turn.iter().flat_map(|turn| turn.words_of(*load)));
                }
                Step::Jump { carry, .. } => {
                    for &(merged, value) in carry {
                        match value {
                            _ if !sources.contains(&merged) => {}
                            Operand::Known(word) => _ = words.insert(word.int()),
                            Operand::Rolled(source) => _ = sources.insert(source),
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(words)
    }

    /// Partitions the range of `key` into runs of ints for which the query gives the same.
    fn cases_of_int(
        &mut self,
        query: &Query,
        position: usize,
        key: StepId,
        place: &'r Place,
    ) -> Flow<Vec<Case>> {
        let range = self.builder.nodes[key].range;
        let end = range.high.int();
        let mut first = range.low.int();
        self.builder.place = place;
        if matches!(query, Query::Dice(..)) && end.abs_diff(first) >= MOST_CASES_OF_DICE {
            let error = place.error("a number that varies this much cannot be part of dice");
            return Err(self.builder.fail_with(error.help("add it to their roll"), place));
        }
        let mut cases = Vec::new();
        loop {
            let last = query.last_alike(position, first).min(end);
            cases.push(Case { first, last, example: if cases.is_empty() { last } else { first } });
            self.evaluations += 1;
            self.check_evaluations()?;
            if last == end {
                return Ok(cases);
            }
            first = last + 1;
        }
    }

    fn split(&mut self, split: &CaseSplit<'_, 'r, Self>, cases: &[Case]) -> Flow {
        if let [only] = cases {
            return (split.run)(self, Value::Int(only.example));
        }
        let key = Operand::Rolled(split.key);
        // The two outer cases need one entry each, however far they reach.
        let low = cases[0].last;
        let high = cases[cases.len() - 1].first;
        let most_entries = (cases.len() as u64 * ENTRIES_A_CASE).min(Lookup::MOST_ENTRIES as u64);
        let mut half = cases.len() / 2;
        let are_close = high.abs_diff(low) < most_entries;
        let is_wide = |case: &Case| case.last.abs_diff(case.first) >= WIDE_CASE;
        if are_close && is_wide(&cases[0]) {
            half = 1;
        } else if are_close && is_wide(&cases[cases.len() - 1]) {
            half = cases.len() - 1;
        } else if are_close {
            let values: Vec<Value> =
                cases.iter().map_while(|case| (split.known)(Value::Int(case.example))).collect();
            if values.len() == cases.len() {
                let keys = |case: &Case| case.first.max(low)..=case.last.min(high);
                let entries =
                    cases.iter().zip(values).flat_map(|(case, value)| keys(case).map(move |_| value));
                let code = self.builder.binary(Binary::Max, key, int(low), split.place)?;
                let code = self.builder.binary(Binary::Min, code, int(high), split.place)?;
                let code = code.id().expect("two cases have two keys");
                return self.builder.lookup(code, entries.collect(), split.place);
            }
            // A key that is missing is most often past an end of the table.
            let starts_range = cases[0].first == self.builder.nodes[split.key].range.low.int();
            if values.len() + 1 == cases.len() {
                half = values.len();
            } else if values.is_empty() && starts_range {
                half = 1;
            }
        }
        let (lower, upper) = cases.split_at(half);
        let is_lower = self.builder.binary(Binary::AtMost, key, int(lower[half - 1].last), split.place)?;
        self.branch_on(is_lower, &|this, is_lower| this.split(split, if is_lower { lower } else { upper }))
    }
}
