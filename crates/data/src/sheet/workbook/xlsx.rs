//! The cells of an `.xlsx` file.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx, XlsxError};
use hitcurve_base::error::Result;
use hitcurve_base::limits::TABLE_CELLS;
use rustc_hash::FxHashSet;

use super::grid::{Position, SparseCells};
use super::{Workbook, member, scales_by_100, unreadable};

struct XlsxFile<'a> {
    values: Xlsx<Cursor<&'a [u8]>>,
    /// Whether the file asks to be recalculated on loading, as libraries that save no results make it do.
    wants_calculating: bool,
}

pub(super) fn open(bytes: &[u8]) -> Result<impl Workbook> {
    let values = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let settings = member(bytes, "xl/workbook.xml").unwrap_or_default();
    let settings = String::from_utf8_lossy(&settings);
    let wants_calculating =
        ["fullCalcOnLoad=\"1\"", "fullCalcOnLoad=\"true\""].iter().any(|flag| settings.contains(flag));
    Ok(XlsxFile { values, wants_calculating })
}

impl Workbook for XlsxFile<'_> {
    fn sheets(&self) -> &[calamine::Sheet] {
        self.values.sheets_metadata()
    }

    fn grid(&mut self, sheet: &str) -> Result<SparseCells> {
        let in_percent = cells_in_percent(&mut self.values, sheet).map_err(unreadable)?;
        let merged = self.values.merge_cells_by_sheet_name(sheet).map_err(unreadable)?;
        // Cell by cell: one stray cell far away would make the whole range huge.
        let mut cells = self.values.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let mut grid = SparseCells::default();
        while let Some(cell) = cells.next_cell_with_formula().map_err(unreadable)? {
            grid.add(
                cell.pos,
                &Data::from(cell.value),
                cell.formula.is_some(),
                in_percent.contains(&cell.pos),
            )?;
        }
        if self.wants_calculating {
            grid.void_placeholders();
        }
        grid.fill_merged(&merged)?;
        Ok(grid)
    }
}

/// The cells that hold 0.15 and show 15%.
fn cells_in_percent(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
) -> Result<FxHashSet<Position>, XlsxError> {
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
