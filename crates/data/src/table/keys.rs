//! Finds a row by its label or a column by its header: a word in a hash map, an int by binary search among ranges
//! such as `3-5`.

use std::sync::{Arc, OnceLock};

use hitcurve_base::error::{Error, ErrorKind, Result};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::sheet::{Notation, SheetCell, is_label_header};
use crate::value::{Lexicon, SymbolKey, Value};

/// How a key finds its row or column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyKind {
    /// Text or a choice.
    Word,
    /// An int, which finds the label whose number or range holds it.
    Int,
    /// The row's own number, which a sweep holds.
    Position,
}

/// The positions of the labels that a key finds.
pub(super) type KeyMatches = SmallVec<[usize; 1]>;

/// An index of a table's row labels or of its headers. Each part is built when a key first needs it.
pub(super) struct Keys {
    table: String,
    /// What the labels name, for errors: `row` or `column`.
    what: &'static str,
    labels: Vec<SheetCell>,
    /// The header above the labels, where the user may have meant another column.
    unusual_header: Option<String>,
    notation: Notation,
    lexicon: Arc<Lexicon>,
    words: OnceLock<FxHashMap<SymbolKey, KeyMatches>>,
    /// The fallback for a word that matches no label as it is spelled; see [`loose_symbol`].
    loose_words: OnceLock<FxHashMap<SymbolKey, KeyMatches>>,
    /// The labels that are numbers or ranges, sorted by their first int.
    ranges: OnceLock<Vec<KeyInterval>>,
    /// The labels to suggest in an error. Cached, since every point may meet one.
    distinct_labels: OnceLock<Arc<[String]>>,
    /// The first label that is no number or range, cached for errors too.
    first_unreadable: OnceLock<Option<usize>>,
}

/// The ints that one label stands for.
#[derive(Clone, Copy)]
struct KeyInterval {
    first: i64,
    last: i64,
    position: usize,
}

impl Keys {
    pub fn new(
        table: &str,
        what: &'static str,
        labels: Vec<SheetCell>,
        notation: Notation,
        lexicon: &Arc<Lexicon>,
    ) -> Self {
        Self {
            table: table.into(),
            what,
            labels,
            unusual_header: None,
            notation,
            lexicon: lexicon.clone(),
            words: OnceLock::new(),
            loose_words: OnceLock::new(),
            ranges: OnceLock::new(),
            distinct_labels: OnceLock::new(),
            first_unreadable: OnceLock::new(),
        }
    }

    /// Sets the header above the labels, which errors mention unless it is `name`.
    pub fn under(mut self, header: Option<&SheetCell>) -> Self {
        self.unusual_header = header.map(|header| header.text.clone()).filter(|text| !is_label_header(text));
        self
    }

    pub fn label(&self, position: usize) -> &SheetCell {
        &self.labels[position]
    }

    pub fn has_numbers(&self) -> bool {
        !self.ranges().is_empty()
    }

    /// The positions of the labels that `key` finds; empty if there is none.
    pub fn find(&self, kind: KeyKind, key: Value) -> KeyMatches {
        match kind {
            KeyKind::Position => KeyMatches::from([key.int() as usize]),
            KeyKind::Int => {
                let next = self.ranges().get(self.first_not_below(key.int()));
                next.iter().filter(|range| range.first <= key.int()).map(|range| range.position).collect()
            }
            KeyKind::Word => {
                let loosely = || {
                    let index = self.loose_words.get_or_init(|| self.index(loose_symbol));
                    index.get(&SymbolKey::of(loose_symbol(&self.lexicon.word(key))))
                };
                let index = self.words.get_or_init(|| self.index(Value::symbol));
                index.get(&SymbolKey::of(key)).or_else(loosely).cloned().unwrap_or_default()
            }
        }
    }

    /// The last int from `key` on that finds what `key` does.
    pub fn last_alike(&self, key: i64) -> i64 {
        match self.ranges().get(self.first_not_below(key)) {
            Some(range) if range.first <= key => range.last,
            Some(range) => range.first - 1,
            None => i64::MAX,
        }
    }

    /// Refuses labels among which an int would find none, or two.
    pub fn check_ranges(&self) -> Result<()> {
        if !self.has_numbers() {
            let error = Error::new(format!("no {} of `{}` is labelled with a number", self.what, self.table));
            return Err(self.with_unreadable_label(error));
        }
        match self.ranges().windows(2).find(|pair| pair[0].last >= pair[1].first) {
            Some(&[earlier, later]) => Err(self.labels[later.position]
                .place
                .error(format!(
                    "two {}s of `{}` hold {}",
                    self.what,
                    self.table,
                    later.first.max(earlier.first)
                ))
                .and_at(&self.labels[earlier.position].place, "the other")),
            _ => Ok(()),
        }
    }

    /// The error for a key that finds nothing, with the nearest labels.
    pub fn missing(&self, kind: KeyKind, key: Value) -> Error {
        let error = |key: &str| {
            let error =
                Error::new(format!("`{}` has no {} `{key}`", self.table, self.what)).of_kind(ErrorKind::Cell);
            match &self.unusual_header {
                Some(header) => error.note(format!(
                    "its labels are under `{header}`; in `[tables]`, `label` picks another column"
                )),
                None => error,
            }
        };
        if kind == KeyKind::Word {
            let word = self.lexicon.word(key);
            return error(&word).suggest_nearest(&word, self.distinct_labels());
        }
        let next = self.first_not_below(key.int());
        let neighbours = &self.ranges()[next.saturating_sub(1)..self.ranges().len().min(next + 1)];
        let labels: Vec<String> =
            neighbours.iter().map(|range| format!("`{}`", self.labels[range.position].text)).collect();
        self.with_unreadable_label(error(&key.to_string()).help(format!("nearest: {}", labels.join(" and "))))
    }

    fn distinct_labels(&self) -> Arc<[String]> {
        let distinct = || {
            let labels: IndexSet<&String> = self.labels.iter().map(|label| &label.text).collect();
            labels.into_iter().filter(|label| !label.is_empty()).cloned().collect()
        };
        self.distinct_labels.get_or_init(distinct).clone()
    }

    /// Points `error` at the first label that is no number or range too, if there is one.
    fn with_unreadable_label(&self, error: Error) -> Error {
        let first = || (0..self.labels.len()).find(|&position| self.range_of(position).is_none());
        match *self.first_unreadable.get_or_init(first) {
            Some(position) => error.and_at(
                &self.labels[position].place,
                "this is no whole number, and no range such as `3-5` or `20+`",
            ),
            None => error,
        }
    }

    fn index(&self, symbol: fn(&str) -> Value) -> FxHashMap<SymbolKey, KeyMatches> {
        let mut index: FxHashMap<SymbolKey, KeyMatches> = FxHashMap::default();
        for (position, label) in self.labels.iter().enumerate() {
            index.entry(SymbolKey::of(symbol(&label.text))).or_default().push(position);
        }
        index
    }

    fn ranges(&self) -> &[KeyInterval] {
        self.ranges.get_or_init(|| {
            let interval =
                |position| self.range_of(position).map(|(first, last)| KeyInterval { first, last, position });
            let mut ranges: Vec<KeyInterval> = (0..self.labels.len()).filter_map(interval).collect();
            ranges.sort_by_key(|range| range.first);
            ranges
        })
    }

    /// The position of the first range that ends at or above `key`.
    fn first_not_below(&self, key: i64) -> usize {
        self.ranges().partition_point(|range| range.last < key)
    }

    /// The first and last int of a label such as `4`, `3-5` or `20+`.
    /// Percentile dice show 100 as `00`, so `91-00` and a `00` after 99 end there.
    fn range_of(&self, position: usize) -> Option<(i64, i64)> {
        let label = &self.labels[position];
        let whole = |text: &str| {
            let cell = SheetCell { text: text.trim().into(), place: label.place.clone() };
            self.notation.plain_number(&cell)?.ok()?.whole()
        };
        let text = label.text.to_lowercase().replace(['–', '—', '−'], "-");
        let ending = |signs: [&str; 2]| signs.into_iter().find_map(|sign| whole(text.strip_suffix(sign)?));
        let starting = |signs: [&str; 2]| signs.into_iter().find_map(|sign| whole(text.strip_prefix(sign)?));
        if text == "00" && position > 0 && self.labels[position - 1].text.ends_with("99") {
            return Some((100, 100));
        }
        if let Some(only) = whole(&text) {
            return Some((only, only));
        }
        if let Some(first) = ending(["+", "or more"]).or(starting([">=", "≥"])) {
            return Some((first, i64::MAX));
        }
        if let Some(last) = ending(["-", "or less"]).or(starting(["<=", "≤"])) {
            return Some((i64::MIN, last));
        }
        if let Some(below) = text.strip_prefix('>').and_then(whole) {
            return Some((below.checked_add(1)?, i64::MAX));
        }
        if let Some(above) = text.strip_prefix('<').and_then(whole) {
            return Some((i64::MIN, above.checked_sub(1)?));
        }
        if let Some(first) = text.strip_suffix("-00").and_then(whole).filter(|first| (1..100).contains(first))
        {
            return Some((first, 100));
        }
        // The first number may have a sign of its own.
        let joints = ["-", "to", ".."].into_iter().flat_map(|joint| text.match_indices(joint).take(2));
        let mut ranges =
            joints.filter_map(|(at, joint)| Some((whole(&text[..at])?, whole(&text[at + joint.len()..])?)));
        ranges.find(|(first, last)| first <= last)
    }
}

/// A word's symbol without its spacing: `cold_iron` finds `Cold Iron` and `Cold-iron`.
/// A hyphen stays in a word with digits, since `Sword -1` must not find `Sword 1`.
fn loose_symbol(word: &str) -> Value {
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let is_spacing = |c: char| c.is_whitespace() || c == '_' || (c == '-' && !has_digit);
    Value::symbol(&word.replace(is_spacing, ""))
}
