//! Rows that are no part of the data.

use super::{Sheet, SheetCell, squashed};

/// Labels of a last row that sums up the others.
const FOOTERS: [&str; 5] = ["total", "totals", "grandtotal", "sum", "average"];

impl Sheet {
    /// Leaves out, with a warning, the rows that only sum up the others.
    pub fn drop_extra_rows(&mut self, label_column: usize) {
        let has_several = self.rows.len() > 1;
        let is_footer = |row: &mut Vec<SheetCell>| FOOTERS.contains(&&*squashed(&row[label_column].text));
        if has_several && let Some(footer) = self.rows.pop_if(is_footer) {
            let place = &footer[label_column].place;
            let warning = place.error("this last row looks like a summary, so it is left out");
            self.warnings.push(warning.help("rename it to keep it"));
        }
    }
}
