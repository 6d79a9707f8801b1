//! Reads through the text of one routine or condition.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::CONFIG_NESTING;
use hitcurve_base::source::Place;

/// A scanner over one line. It is `Copy`, so a parser looks ahead or backtracks with a copy.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    /// The text that is yet to be read.
    pub rest: &'t str,
    /// The place of the whole line.
    pub place: &'t Place,
    depth: usize,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str, place: &'t Place) -> Self {
        Self { rest: text.trim(), place, depth: 0 }
    }

    /// Whether `prefix` is next, in any letter case and after any spaces.
    pub fn sees(&self, prefix: &str) -> bool {
        let start = self.rest.trim_start().get(..prefix.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    }

    /// Takes `prefix` if it is next.
    pub fn eat(&mut self, prefix: &str) -> bool {
        let found = self.sees(prefix);
        if found {
            self.rest = &self.rest.trim_start()[prefix.len()..];
        }
        found
    }

    /// As [`eat`](Self::eat), unless a longer word stands there.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(word) && !ahead.rest.starts_with(is_in_word);
        if found {
            *self = ahead;
        }
        found
    }

    pub fn eat_any(&mut self, prefixes: &[&'static str]) -> Option<&'static str> {
        prefixes.iter().copied().find(|prefix| self.eat(prefix))
    }

    /// Skips spaces, and takes characters for as long as they are `wanted`.
    pub fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> &'t str {
        let rest = self.rest.trim_start();
        let (taken, rest) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
        self.rest = rest;
        taken
    }

    /// Takes the next run of letters, digits, `_` and `$`, which may be empty.
    pub fn word(&mut self) -> &'t str {
        self.take_while(is_in_word)
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    pub fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// The error for finding something other than `what` next.
    pub fn expected(&self, what: &str) -> Error {
        match self.rest.split_whitespace().next() {
            Some(found) => {
                self.place.find(self.rest.trim_start()).error(format!("expected {what}, found `{found:.40}`"))
            }
            None => self.place.error(format!("expected {what}, found the end of the line")),
        }
    }

    /// An error that points at `word`.
    pub fn error(&self, word: &str, message: impl Into<String>) -> Error {
        self.place.find(word).error(message)
    }

    /// Runs `read` one level deeper, within the limit on nesting.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        CONFIG_NESTING.check(self.depth).map_err(|error| error.at(self.place))?;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
