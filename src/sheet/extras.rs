//! Rows that are no part of the data.

use super::{Sheet, squashed};
use crate::error::Error;

/// Labels of a last row that sums up the others.
const FOOTERS: [&str; 5] = ["total", "totals", "grandtotal", "sum", "average"];

/// Returns the warning, if there was a footer.
pub(crate) fn drop_footer(sheet: &mut Sheet, label_column: usize) -> Option<Error> {
    let has_several = sheet.rows.len() > 1;
    let footer =
        sheet.rows.pop_if(|row| has_several && FOOTERS.contains(&&*squashed(&row[label_column].text)))?;
    let warning = footer[label_column].place.error("this last row looks like a summary, so it is left out");
    Some(warning.help("rename it to keep it"))
}
