//! A workbook's sheet as text, a line for each row, so that errors can point into it.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, Xlsx, XlsxError};
use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::files::{Files, read_bytes};
use crate::limits::{TABLE_BYTES, TABLE_CELLS};
use crate::number::significant;
use crate::source::Place;

pub(super) fn as_tab_separated(files: &dyn Files, path: &Path, sheet: Option<&str>) -> Result<Place> {
    let unreadable = |cause: XlsxError| Error::new(format!("cannot read {}: {cause}", path.display()));
    let mut workbook = Xlsx::new(Cursor::new(read_bytes(files, path, TABLE_BYTES)?)).map_err(unreadable)?;
    let names = workbook.sheet_names();
    let Some(name) = names.iter().find(|name| sheet.is_none_or(|sheet| sheet.eq_ignore_ascii_case(name)))
    else {
        let sheet = sheet.unwrap_or_default();
        return Err(Error::new(format!("{} has no sheet `{sheet}`", path.display())).suggest(sheet, &names));
    };
    let in_percent = cells_in_percent(&mut workbook, name).map_err(unreadable)?;
    // Cell by cell: one stray cell far away would make the whole range huge.
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let mut text = String::new();
    let mut at = (0, 0);
    let mut count = 0u64;
    while let Some(cell) = cells.next_cell_with_formula().map_err(unreadable)? {
        let (row, column) = cell.pos;
        count += 1;
        TABLE_CELLS.check(count.max(row.into()).max(column.into()))?;
        let value = match Data::from(cell.value) {
            Data::Empty if cell.formula.is_some() => "(a formula whose value was never saved)".into(),
            Data::Empty => continue,
            // Spreadsheets turn `1-5` into a date, whose serial number would be a silent misread.
            Data::DateTime(_) => "(a date)".into(),
            Data::Float(fraction) if in_percent.contains(&cell.pos) => {
                format!("{}%", significant(fraction * 100.0, 15))
            }
            value => value.to_string().replace(['\t', '\r', '\n'], " "),
        };
        if row > at.0 {
            text.extend(std::iter::repeat_n('\n', (row - at.0) as usize));
            at = (row, 0);
        }
        text.extend(std::iter::repeat_n('\t', column.saturating_sub(at.1) as usize));
        at.1 = column;
        text += &if value.contains('"') { format!("\"{}\"", value.replace('"', "\"\"")) } else { value };
        TABLE_BYTES.check(text.len())?;
    }
    Ok(Place::whole(format!("{}[{name}]", path.display()), text))
}

/// The cells that hold 0.15 and show 15%.
fn cells_in_percent(
    workbook: &mut Xlsx<Cursor<Vec<u8>>>,
    sheet: &str,
) -> Result<FxHashSet<(u32, u32)>, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
    let scales: Vec<bool> =
        formats.map(|format| format.is_some_and(|format| scales_by_100(&format.format_code))).collect();
    let mut found = FxHashSet::default();
    // A longer sheet is refused as its values are read.
    for _ in 0..TABLE_CELLS.most {
        let Some((row, column, style)) = cells.next_style_id()? else { break };
        if scales[style] {
            found.insert((row, column));
        }
    }
    Ok(found)
}

/// A `%` in quotes or after a backslash is only shown.
fn scales_by_100(format_code: &str) -> bool {
    format_code.replace("\\%", "").split('"').step_by(2).any(|unquoted| unquoted.contains('%'))
}
