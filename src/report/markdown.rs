//! The changes between two sets of reports, as Markdown for a pull request.

use std::fmt::Write;

use super::words::{change, shown};
use crate::analysis::diff::{Changes, Few, Move, Reading};
use crate::error::printable;
use crate::number::counted;

#[derive(Default)]
pub(crate) struct Diff {
    pub changed: Vec<(String, Changes)>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub unchanged: usize,
}

/// A pull request's comment holds 65,536 characters. This leaves some for the note on what was cut, and it
/// counts bytes, which are never fewer.
const MOST_BYTES: usize = 65_000;
/// What is tried in turn when the whole is too long.
const FEWER_ROWS: [usize; 5] = [usize::MAX, 10, 5, 3, 1];
const SHORT_TEXT: usize = 200;

/// How much to show: the rows of each table or list, and the characters of each text.
#[derive(Clone, Copy)]
struct Detail {
    rows: usize,
    characters: usize,
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.added.is_empty() && self.removed.is_empty()
    }

    pub fn markdown(&self) -> String {
        if self.is_empty() {
            return format!("No change beyond noise in {}.\n", counted(self.unchanged, "scenario"));
        }
        let (mut text, mut left_out) =
            self.as_much_as_fits(Detail { rows: usize::MAX, characters: usize::MAX });
        let mut cuts = Vec::new();
        for rows in FEWER_ROWS {
            if left_out == 0 && text.len() <= MOST_BYTES {
                break;
            }
            (text, left_out) = self.as_much_as_fits(Detail { rows, characters: SHORT_TEXT });
            cuts = vec![format!("texts to {SHORT_TEXT} characters")];
            if rows < usize::MAX {
                cuts.push(format!("each table and list to {}", counted(rows, "row")));
            }
        }
        if left_out > 0 {
            let _ = writeln!(text, "\n**Left out: {} with changes.**", counted(left_out, "more scenario"));
        }
        if self.unchanged > 0 {
            let _ = writeln!(text, "\nNo change in {}.", counted(self.unchanged, "other scenario"));
        }
        if !cuts.is_empty() {
            let cuts = cuts.join(", and ");
            let _ =
                writeln!(text, "\nCut to fit a comment: {cuts}. Compare one scenario's folders to see more.");
        }
        text
    }

    /// The text, and how many changed scenarios it has no room for.
    fn as_much_as_fits(&self, detail: Detail) -> (String, usize) {
        let mut text = String::from("## Balance changes\n");
        detail.list(&mut text, "Added scenarios", &self.added.iter().cloned().collect());
        detail.list(&mut text, "Removed scenarios", &self.removed.iter().cloned().collect());
        for (shown, (name, changes)) in self.changed.iter().enumerate() {
            let section = detail.section(name, changes);
            if text.len() + section.len() > MOST_BYTES {
                return (text, self.changed.len() - shown);
            }
            text += &section;
        }
        (text, 0)
    }
}

impl Detail {
    fn section(self, name: &str, changes: &Changes) -> String {
        let mut text = format!("\n### {}\n", self.text(name));
        let (shown, more) = self.first_of(&changes.moved);
        if !shown.is_empty() {
            let moved = counted(changes.moved.count, "value");
            let _ = writeln!(text, "\n{moved} moved beyond noise, the largest first.\n");
            text += "| Point | Column | Old | New | Change |\n|---|---|--:|--:|--:|\n";
            text.extend(shown.iter().map(|moved| self.row(moved)));
        }
        if more > 0 {
            let _ = writeln!(text, "\nAnd {more} more.");
        }
        self.list(&mut text, "Added points", &changes.added_points);
        self.list(&mut text, "Removed points", &changes.removed_points);
        self.list(&mut text, "Added columns", &changes.added_columns);
        self.list(&mut text, "Removed columns", &changes.removed_columns);
        text
    }

    /// Those to show, and how many more there are.
    fn first_of<T>(self, few: &Few<T>) -> (&[T], usize) {
        let shown = few.listed.len().min(self.rows);
        (&few.listed[..shown], few.count - shown)
    }

    fn list(self, text: &mut String, heading: &str, items: &Few<String>) {
        let (shown, more) = self.first_of(items);
        if !shown.is_empty() {
            let _ = writeln!(text, "\n**{heading} ({})**\n", items.count);
            text.extend(shown.iter().map(|item| format!("- {}\n", without_marker(&self.point(item)))));
        }
        if more > 0 {
            let _ = writeln!(text, "- and {more} more");
        }
    }

    fn row(self, moved: &Move) -> String {
        let show = |reading: &Reading| match reading {
            Reading::Number(number) => self.text(&shown(*number, moved.unit)),
            Reading::Text(text) if text.is_empty() => "empty".into(),
            Reading::Text(text) => self.text(text),
        };
        let difference = match (&moved.old, &moved.new) {
            (Reading::Number(old), Reading::Number(new)) => change(new.minus(*old).value, moved.unit),
            _ => String::new(),
        };
        format!(
            "| {} | {} | {} | {} | {difference} |\n",
            self.point(&moved.point),
            self.text(&moved.column),
            show(&moved.old),
            show(&moved.new)
        )
    }

    fn point(self, point: &str) -> String {
        if point.is_empty() { "the only point".into() } else { self.text(point) }
    }

    /// A long text loses its middle, since points often differ only at the end.
    fn text(self, text: &str) -> String {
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
