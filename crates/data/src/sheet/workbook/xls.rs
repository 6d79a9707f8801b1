//! The cells of an `.xls` file.
//!
//! calamine gives their values, but not which are percentages. That comes from the records of [MS-XLS].

use std::io::{Cursor, Read};

use calamine::{Reader, Xls, XlsError, XlsOptions};
use hitcurve_base::error::Result;
use hitcurve_base::limits::TABLE_CELLS;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Position, SparseCells};
use super::{Workbook, scales_by_100, unreadable};

// The types of BIFF record that are read. An RK is a number packed in four bytes.
const FORMULA: u16 = 0x0006;
const END: u16 = 0x000A;
const SHEET: u16 = 0x0085;
const RK_RUN: u16 = 0x00BD;
const STYLE: u16 = 0x00E0;
const NUMBER: u16 = 0x0203;
const RK: u16 = 0x027E;
const FORMAT: u16 = 0x041E;

struct XlsFile<'a> {
    values: Xls<Cursor<&'a [u8]>>,
    /// The workbook's BIFF records.
    stream: Vec<u8>,
}

pub(super) fn open(bytes: &[u8]) -> Result<impl Workbook> {
    let mut options = XlsOptions::default();
    options.max_cells = TABLE_CELLS.most as usize;
    let values = Xls::new_with_options(Cursor::new(bytes), options).map_err(|cause| match cause {
        XlsError::CellLimitExceeded { .. } => TABLE_CELLS.exceeded(),
        cause => unreadable(cause),
    })?;
    let mut container = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(unreadable)?;
    let name = if container.is_stream("Workbook") { "Workbook" } else { "Book" };
    let mut stream = Vec::new();
    container.open_stream(name).and_then(|mut book| book.read_to_end(&mut stream)).map_err(unreadable)?;
    Ok(XlsFile { values, stream })
}

impl Workbook for XlsFile<'_> {
    fn sheets(&self) -> &[calamine::Sheet] {
        self.values.sheets_metadata()
    }

    fn grid(&mut self, sheet: &str) -> Result<SparseCells> {
        let values = self.values.worksheet_range(sheet).map_err(unreadable)?;
        let formulas = self.values.worksheet_formula(sheet).map_err(unreadable)?;
        let index = self.sheets().iter().position(|other| other.name == sheet);
        let in_percent = index.and_then(|index| cells_in_percent(&self.stream, index));
        let in_percent = in_percent.ok_or_else(|| unreadable("a record is cut short"))?;
        let mut grid = SparseCells::of(&values, &formulas, &in_percent, &FxHashMap::default())?;
        grid.fill_merged(&self.values.merge_cells_by_sheet_name(sheet).map_err(unreadable)?)?;
        Ok(grid)
    }
}

/// The cells of the sheet at this position whose format is a percentage; `None` if a record is cut short.
fn cells_in_percent(stream: &[u8], sheet: usize) -> Option<FxHashSet<Position>> {
    // Formats 9 and 10 are built in, as `0%` and `0.00%`.
    let mut is_percent: FxHashMap<u16, bool> = [(9, true), (10, true)].into_iter().collect();
    let mut style_formats = Vec::new();
    let mut sheet_starts = Vec::new();
    for (kind, data) in records(stream) {
        match kind {
            FORMAT => _ = is_percent.insert(u16_at(data, 0)?, scales_by_100(&format_code(data)?)),
            STYLE => style_formats.push(u16_at(data, 2)?),
            SHEET => sheet_starts.push(u32::from_le_bytes(*data.first_chunk()?) as usize),
            _ => {}
        }
    }
    let mut found = FxHashSet::default();
    for (kind, data) in records(stream.get(*sheet_starts.get(sheet)?..)?) {
        let cells = match kind {
            NUMBER | RK | FORMULA => 1,
            RK_RUN => data.len().saturating_sub(6) / 6,
            _ => 0,
        };
        for cell in 0..cells {
            let format = style_formats.get(usize::from(u16_at(data, 4 + 6 * cell)?));
            if format.and_then(|format| is_percent.get(format)) == Some(&true) {
                found.insert((u16_at(data, 0)?.into(), u32::from(u16_at(data, 2)?) + cell as u32));
            }
        }
    }
    Some(found)
}

/// The format string in a `FORMAT` record.
/// Since Excel 97 a flag says whether its characters take two bytes. Before, the count took one byte, as they did.
fn format_code(record: &[u8]) -> Option<String> {
    let count = usize::from(u16_at(record, 2)?);
    let (encoding, text) = match record.get(5..) {
        Some(text) if text.len() == count => (encoding_rs::WINDOWS_1252, text),
        Some(text) if text.len() == 2 * count && record[4] & 1 == 1 => (encoding_rs::UTF_16LE, text),
        _ => (encoding_rs::WINDOWS_1252, record.get(3..)?),
    };
    Some(encoding.decode_without_bom_handling(text).0.into_owned())
}

/// Each record's kind and data, up to the end of the part that `stream` starts with.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let kind = u16_at(stream, 0).filter(|&kind| kind != END)?;
        let (data, rest) = stream.get(4..)?.split_at_checked(u16_at(stream, 2)?.into())?;
        stream = rest;
        Some((kind, data))
    })
}

/// The little-endian 16 bits at byte `at`.
fn u16_at(data: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*data.get(at..)?.first_chunk()?))
}
