//! Rows that are no part of the data.

use super::words::is_figure;
use super::{Sheet, SheetCell, filled, squashed};

/// Labels of a row that sums up the others.
const SUMMARIES: [&str; 11] = [
    "total",
    "totals",
    "grandtotal",
    "subtotal",
    "sum",
    "average",
    "averages",
    "avg",
    "mean",
    "median",
    "stdev",
];
/// First words of a note.
const NOTES: [&str; 7] = ["source", "sources", "note", "notes", "legend", "updated", "todo"];
/// So many rows that are left out get a warning each.
const MOST_WARNINGS: usize = 10;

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
        let from_below = (1..self.rows.len()).rev().map_while(|at| Some((at, self.extra(at, label_column)?)));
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

        let mut labels = self.rows.iter().map(|row| &row[label_column]);
        if let Some(label) = labels.find(|label| SUMMARIES.contains(&&*squashed(&label.text))) {
            let warning = label.place.error("this row is named like a summary, but is kept as data");
            self.warnings.push(warning.help("only summaries under the table are left out"));
        }
    }

    fn extra(&self, at: usize, label_column: usize) -> Option<Extra> {
        let row = &self.rows[at];
        let text = &leading_cell(row, label_column).text;
        let is_summary = match squashed(text).as_str() {
            "max" | "maximum" => self.holds_extremes(at, f64::max),
            "min" | "minimum" => self.holds_extremes(at, f64::min),
            label => SUMMARIES.contains(&label),
        };
        let is_lone = filled(row) == 1 && row.len() > 1;
        let has_figures = row.iter().any(|cell| is_figure(&cell.text));
        let opening = text.split(':').next().unwrap_or_default();
        let opens_as_note = NOTES.contains(&&*squashed(opening)) && (text.contains(':') || !has_figures);
        let is_aside =
            text.starts_with(['*', '#', '†']) || (row[label_column].text.is_empty() && !has_figures);
        if is_summary {
            Some(Extra::Summary)
        } else if opens_as_note || (is_lone && is_aside) {
            Some(Extra::Note)
        } else {
            is_lone.then_some(Extra::LoneCell)
        }
    }

    /// Max may be somebody's name, so the row's numbers must bear it out.
    fn holds_extremes(&self, at: usize, extreme: fn(f64, f64) -> f64) -> bool {
        // Each try reads the whole table, and a footer is short.
        if self.rows.len() - at > MOST_WARNINGS {
            return false;
        }
        let number = |cell: &SheetCell| cell.text.trim_end_matches('%').replace(',', ".").parse::<f64>().ok();
        let is_data =
            |row: &&Vec<SheetCell>| !row.iter().any(|cell| SUMMARIES.contains(&&*squashed(&cell.text)));
        let above: Vec<&Vec<SheetCell>> = self.rows[..at].iter().filter(is_data).collect();
        let matches = self.rows[at].iter().enumerate().filter_map(|(column, cell)| {
            let value = number(cell)?;
            Some(above.iter().filter_map(|row| number(&row[column])).reduce(extreme) == Some(value))
        });
        matches.reduce(|all, this| all && this).unwrap_or(false)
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
