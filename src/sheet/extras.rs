//! Rows that are no part of the data.

use super::summaries::{Claim, Verdict};
use super::words::{is_comment, is_figure};
use super::{Sheet, SheetCell, filled, squashed};
use crate::error::Error;

/// First words of a note.
const NOTES: [&str; 7] = ["source", "sources", "note", "notes", "legend", "updated", "todo"];
/// So many rows that are left out get a warning each.
const MOST_WARNINGS: usize = 10;
/// The numbers of so many last rows are checked: each try reads the whole table, and a footer is short.
const FOOTER: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Extra {
    Summary,
    Note,
    /// A note if it stands apart from the table; otherwise it may mean "no ring".
    LoneCell,
}

impl Sheet {
    /// Leaves out, with a warning, the summaries and notes under the table.
    pub fn drop_extra_rows(&mut self, label_column: usize) {
        if !self.may_have_extras {
            return;
        }
        let verdicts = self.verdicts(label_column);
        let from_below = (1..self.rows.len())
            .rev()
            .map_while(|at| Some((at, self.extra(at, label_column, verdicts[at])?)));
        let mut tail: Vec<(usize, Extra)> = from_below.collect();
        tail.reverse();
        let is_double_spaced =
            self.rows.len() > 2 && (1..self.rows.len()).all(|at| self.follows_blank_row(at));
        let stays = |&(at, extra): &(usize, Extra)| {
            extra == Extra::LoneCell && (is_double_spaced || !self.follows_blank_row(at))
        };
        let dropped: Vec<(usize, Extra)> = tail.into_iter().skip_while(stays).collect();
        for (count, &(at, extra)) in (1..=MOST_WARNINGS).zip(&dropped) {
            let place = &leading_cell(&self.rows[at], label_column).place;
            let mut warning = if extra == Extra::Summary {
                place.error("this row looks like a summary, so it is left out").help("rename it to keep it")
            } else {
                let warning = place.error("this row looks like a note under the table, so it is left out");
                warning.help("move it up among the other rows to keep it")
            };
            if count == MOST_WARNINGS && dropped.len() > count {
                warning = warning.note("so are all rows below it");
            }
            self.warnings.push(warning);
        }
        self.rows.truncate(self.rows.len() - dropped.len());

        // A Max or a Count among the data agrees with the rows above it only by chance.
        let is_telling =
            |row: &[SheetCell]| self.claim(row, label_column).is_some_and(|claim| !claim.is_everyday());
        let is_doubtful = |(row, verdict): &(&Vec<SheetCell>, Verdict)| match verdict {
            Verdict::Summary => is_telling(row),
            Verdict::Doubtful => true,
            Verdict::Data => false,
        };
        if let Some((row, _)) = self.rows.iter().zip(verdicts).find(is_doubtful) {
            let place = &leading_cell(row, label_column).place;
            let warning = place.error("this row is named like a summary, but is kept as data");
            self.warnings.push(
                warning
                    .help("only clear summaries under the table are left out; a `where` leaves out any row"),
            );
        }
        self.warnings.extend(self.commented_out());
    }

    /// Unless all rows start so, as colours do.
    fn commented_out(&self) -> Option<Error> {
        let mut firsts = self.rows.iter().map(|row| &row[0]);
        let first = firsts.clone().find(|cell| is_comment(&cell.text))?;
        let warning = first.place.error("this row starts like a comment, but is kept as data");
        firsts.any(|cell| !is_comment(&cell.text)).then(|| warning.help("a `where` leaves it out"))
    }

    fn claim(&self, row: &[SheetCell], label_column: usize) -> Option<Claim> {
        Claim::of(&leading_cell(row, label_column).text, &self.header)
    }

    /// Whether each row sums up the data above it.
    fn verdicts(&self, label_column: usize) -> Vec<Verdict> {
        let mut data: Vec<&[SheetCell]> = Vec::new();
        let mut verdicts = Vec::new();
        for (at, row) in self.rows.iter().enumerate() {
            let claim = self.claim(row, label_column);
            let is_suspect = claim.as_ref().is_some_and(Claim::is_suspect);
            let verdict = match claim {
                Some(claim) if self.rows.len() - at <= FOOTER => claim.verdict(row, &data),
                Some(claim) if claim.is_certain => Verdict::Summary,
                _ if is_suspect => Verdict::Doubtful,
                _ => Verdict::Data,
            };
            if verdict != Verdict::Summary && !is_suspect && filled(row) > 1 {
                data.push(row);
            }
            verdicts.push(verdict);
        }
        verdicts
    }

    fn extra(&self, at: usize, label_column: usize, verdict: Verdict) -> Option<Extra> {
        let row = &self.rows[at];
        let text = &leading_cell(row, label_column).text;
        let is_lone = filled(row) == 1 && row.len() > 1;
        let has_figures = row.iter().any(|cell| is_figure(&cell.text));
        let opening = text.split(':').next().unwrap_or_default();
        let opens_as_note = NOTES.contains(&&*squashed(opening)) && (text.contains(':') || !has_figures);
        let is_aside =
            text.starts_with(['*', '#', '†']) || (row[label_column].text.is_empty() && !has_figures);
        if verdict == Verdict::Summary {
            Some(Extra::Summary)
        } else if opens_as_note || (is_lone && is_aside) {
            Some(Extra::Note)
        } else {
            is_lone.then_some(Extra::LoneCell)
        }
    }

    fn follows_blank_row(&self, at: usize) -> bool {
        let Some(last) = self.rows[at - 1].last() else { return false };
        let first = &self.rows[at][0].place;
        let both = last.place.through(first);
        let between = both.part(last.place.text().len()..both.text().len() - first.text().len());
        between.text().matches('\n').count() > 1
    }
}

/// The label, or else the first cell that holds anything.
fn leading_cell(row: &[SheetCell], label_column: usize) -> &SheetCell {
    let label = &row[label_column];
    [label].into_iter().chain(row).find(|cell| !cell.text.is_empty()).unwrap_or(label)
}
