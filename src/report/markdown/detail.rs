//! Lists and users' text in Markdown, cut to size.

use std::fmt::Write;

use hitcurve_base::error::printable;
use hitcurve_base::lists;

use crate::analysis::diff::Truncated;

/// How much to show: the rows of each table or list, and the characters of each text.
#[derive(Clone, Copy)]
pub(super) struct MarkdownLimits {
    pub rows: usize,
    pub characters: usize,
}

impl MarkdownLimits {
    /// These limits, with no more than so many rows.
    pub fn at_most(self, rows: usize) -> Self {
        Self { rows: self.rows.min(rows), ..self }
    }

    /// The items to show, and how many more there are.
    pub fn first_of<T>(self, items: &Truncated<T>) -> (&[T], usize) {
        let shown = items.listed.len().min(self.rows);
        (&items.listed[..shown], items.count - shown)
    }

    pub fn list(self, text: &mut String, heading: &str, items: &Truncated<String>) {
        let (shown, more) = self.first_of(items);
        if !shown.is_empty() {
            let _ = writeln!(text, "\n**{heading} ({})**\n", items.count);
            text.extend(shown.iter().map(|item| format!("- {}\n", without_marker(&self.point(item)))));
        }
        if more > 0 {
            let _ = writeln!(text, "- {}", lists::and_more(more));
        }
    }

    pub fn point(self, point: &str) -> String {
        if point.is_empty() { "the only point".into() } else { self.text(point) }
    }

    /// A user's text, escaped. A long one loses its middle, since points often differ only at the end.
    pub fn text(self, text: &str) -> String {
        let mut letters: Vec<char> = printable(text).chars().collect();
        if letters.len() > self.characters {
            let half = self.characters / 2;
            letters.splice(half..=letters.len() - half, ['…']);
        }
        escaped(letters)
    }
}

/// Users' text stays text, and stays in its table cell. GitHub also reads `$` as maths, and links addresses.
fn escaped(letters: Vec<char>) -> String {
    let mut text = String::new();
    for letter in letters {
        if "\\`*_[]<>|&#~@!$".contains(letter) {
            text.push('\\');
        }
        text.push(letter);
    }
    text.replace("://", "\\://").replace("www.", "www\\.")
}

/// At the start of a list's item, `-`, `+`, `1.` or `1)` would open another list, and spaces a code block.
fn without_marker(item: &str) -> String {
    let item = item.trim_start();
    let rest = item.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let digits = &item[..item.len() - rest.len()];
    let markers = if digits.is_empty() { ['-', '+'] } else { ['.', ')'] };
    if rest.starts_with(markers) { format!("{digits}\\{rest}") } else { item.into() }
}
