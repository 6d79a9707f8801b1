//! Refuses a swept table whose layout may not be what it is taken for.

use hitcurve_base::error::Result;
use hitcurve_base::number::counted;
use hitcurve_data::sheet::{Sheet, SuspectRow, is_figure, settled_by};
use hitcurve_data::table::RowId;
use indexmap::IndexSet;

use super::SweptTable;
use super::bad_cells::{is_not, where_line};
use super::targets::Targets;

/// Refuses a sheet that looks transposed: the names of stats stand in its first column, and none in its header.
pub(super) fn reject_transposed(sheet: &Sheet, targets: &Targets) -> Result<()> {
    let is_stat = |text: &str| targets.named_by(text).is_some();
    let stats = sheet.rows.iter().map(|row| &row[0]).filter(|cell| is_stat(&cell.text));
    let is_transposed =
        stats.clone().count() * 3 >= sheet.rows.len() && !sheet.header.iter().any(|cell| is_stat(&cell.text));
    let Some(stat) = stats.clone().next().filter(|_| is_transposed) else { return Ok(()) };
    let error = stat.place.error(format!("`{}` names a stat, but stands in a row's first cell", stat.text));
    Err(settled_by(
        error.note("if each row is a step: `transpose = false`"),
        "if each column is a step",
        "transpose = true",
    ))
}

impl SweptTable {
    /// Refuses a header that looks like a row of data. `is_matrix` if the columns are found by a key, so that numbers
    /// may head them.
    pub(super) fn reject_data_as_header(&self, is_matrix: bool) -> Result<()> {
        let table = &self.names.table;
        let is_header_read = table.fields_read().skip(1).any(|field| is_figure(&field.header.text));
        if is_matrix || is_header_read || !table.has_data_for_header() {
            return Ok(());
        }
        let error =
            table.fields.raw[0].header.place.error("this row is taken for the header, but looks like data");
        Err(table.offering_header(error))
    }

    /// Refuses a kept row that may be no data.
    pub(super) fn reject_suspect_rows(&self) -> Result<()> {
        let suspects: Vec<(RowId, &SuspectRow)> =
            self.rows.iter().filter_map(|&row| Some((row, self.suspect_rows[row].as_ref()?))).collect();
        let Some((_, first)) = suspects.first() else { return Ok(()) };
        let mut error = first.error.clone();
        if suspects.len() > 1 {
            error =
                error.note(format!("{} below it may be no data either", counted(suspects.len() - 1, "row")));
        }
        if first.is_under_data {
            return Err(error);
        }
        let terms: Option<IndexSet<String>> =
            suspects.iter().map(|&(row, _)| is_not(&self.names, row)).collect();
        Err(match terms.and_then(|terms| where_line(&self.names, &terms)) {
            Some(line) => error.help(format!("to leave such rows out: `{line}`")),
            None => error.help("a `where` leaves such rows out"),
        })
    }
}
