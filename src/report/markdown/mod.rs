//! The changes between two sets of reports, as Markdown for a pull request.

mod detail;
mod section;

use std::cmp::Ordering;
use std::fmt::Write;

use hitcurve_base::error::Error;
use hitcurve_base::number::counted;

use crate::analysis::diff::Changes;
use detail::MarkdownLimits;

/// What moved between two sets of stored reports. See [`diff`](crate::diff).
#[derive(Default)]
pub struct Diff {
    /// The column that `--by` names.
    pub(crate) by: Option<String>,
    pub(crate) changed: Vec<(String, Changes)>,
    pub(crate) added: Vec<String>,
    pub(crate) removed: Vec<String>,
    pub(crate) unchanged: usize,
    pub(crate) warnings: Vec<Error>,
}

/// A pull request's comment holds 65,536 characters. This leaves some for the note on what was cut, and it
/// counts bytes, which are never fewer.
const MOST_BYTES: usize = 65_000;
/// The limits on rows that are tried in turn when the whole is too long.
const FEWER_ROWS: [usize; 5] = [usize::MAX, 10, 5, 3, 1];
const SHORT_TEXT: usize = 200;

impl Diff {
    /// The names of the reports in which something moved.
    pub fn changed(&self) -> impl Iterator<Item = &str> {
        self.changed.iter().map(|(name, _)| name.as_str())
    }

    /// The names of the reports that only the new folder has.
    pub fn added(&self) -> &[String] {
        &self.added
    }

    /// The names of the reports that only the old folder has.
    pub fn removed(&self) -> &[String] {
        &self.removed
    }

    /// What could not be compared, ready to print.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().map(Error::as_warning).collect()
    }

    /// Whether nothing moved, and no report came or went.
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.added.is_empty() && self.removed.is_empty()
    }

    /// The changes, cut to fit a pull request's comment.
    pub fn markdown(&self) -> String {
        if self.is_empty() {
            return format!("No change beyond noise in {}.\n", counted(self.unchanged, "scenario"));
        }
        let (mut text, mut left_out) =
            self.as_much_as_fits(MarkdownLimits { rows: usize::MAX, characters: usize::MAX });
        let mut cuts = Vec::new();
        for rows in FEWER_ROWS {
            if left_out == 0 && text.len() <= MOST_BYTES {
                break;
            }
            (text, left_out) = self.as_much_as_fits(MarkdownLimits { rows, characters: SHORT_TEXT });
            cuts = vec![format!("texts to {SHORT_TEXT} characters")];
            if rows < usize::MAX {
                cuts.push(format!("each table and list to {}", counted(rows, "row")));
            }
        }
        if left_out > 0 {
            let _ = writeln!(
                text,
                "\n**Left out: {} with changes, which moved less.**",
                counted(left_out, "more scenario")
            );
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

    /// The changed scenarios, the largest change first, so that those which do not fit are those that moved least.
    fn largest_first(&self) -> Vec<&(String, Changes)> {
        let size = |changes: &Changes| {
            let asked =
                changes.moves.leading.as_ref().filter(|leading| Some(&leading.column) == self.by.as_ref());
            let of_asked = asked.map_or(0.0, |leading| leading.moved.largest());
            (of_asked, changes.best.is_some(), changes.moves.largest())
        };
        let mut changed: Vec<_> = self.changed.iter().collect();
        changed.sort_by(|a, b| size(&b.1).partial_cmp(&size(&a.1)).unwrap_or(Ordering::Equal));
        changed
    }

    /// The text, and how many changed scenarios it has no room for.
    fn as_much_as_fits(&self, limits: MarkdownLimits) -> (String, usize) {
        let mut text = String::from("## Balance changes\n");
        limits.list(&mut text, "Added scenarios", &self.added.iter().cloned().collect());
        limits.list(&mut text, "Removed scenarios", &self.removed.iter().cloned().collect());
        for (shown, (name, changes)) in self.largest_first().into_iter().enumerate() {
            let section = limits.section(name, changes, self.by.as_deref());
            if text.len() + section.len() > MOST_BYTES {
                return (text, self.changed.len() - shown);
            }
            text += &section;
        }
        (text, 0)
    }
}
