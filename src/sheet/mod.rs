//! Finds the header and the rows in a file as people save it.

mod extras;
mod numbers;
mod words;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::path::Path;

pub(crate) use numbers::Notation;
pub(crate) use words::{as_name, is_label_header, squashed, truth_word};

use crate::error::{Error, Result};
use crate::files::{Files, read_text};
use crate::limits::{NAMES, TABLE_BYTES, TABLE_CELLS};
use crate::source::Place;

/// The header is among the first so many rows.
const TOP: usize = 20;

pub(crate) struct SheetCell {
    pub text: String,
    pub place: Place,
}

pub(crate) struct Sheet {
    pub header: Vec<SheetCell>,
    /// Each as long as the header.
    pub rows: Vec<Vec<SheetCell>>,
    /// `None` for a workbook, whose numbers are not text and so never ambiguous.
    pub separator: Option<u8>,
    /// What was left out or looks wrong.
    pub warnings: Vec<Error>,
}

fn filled(row: &[SheetCell]) -> usize {
    row.iter().filter(|cell| !cell.text.is_empty()).count()
}

impl Sheet {
    /// The column that names the rows, unless the user chooses another.
    pub fn label_column(&self) -> usize {
        self.header.iter().position(|cell| is_label_header(&cell.text)).unwrap_or(0)
    }

    /// `is_known` tells the words that mark a row as the header.
    pub fn read(
        files: &dyn Files,
        path: &Path,
        sheet: Option<&str>,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (file, separator) = match extension.as_str() {
            #[cfg(feature = "xlsx")]
            "xlsx" | "xlsm" => (xlsx::as_tab_separated(files, path, sheet)?, None),
            "csv" | "tsv" | "txt" if sheet.is_some() => {
                return Err(Error::new("only a workbook has a `sheet`"));
            }
            "csv" | "tsv" | "txt" => {
                let file = read_text(files, path, TABLE_BYTES)?;
                let separator = separator(&file);
                (file, Some(separator))
            }
            _ => {
                let kinds = if cfg!(feature = "xlsx") { ".csv, .tsv or .xlsx" } else { ".csv or .tsv" };
                return Err(Error::new(format!("{} is not a {kinds} file", path.display())));
            }
        };
        let mut rows = records(&file, separator.unwrap_or(b'\t'), usize::MAX)?;
        let widest = rows.iter().take(TOP).map(|row| filled(row)).max().unwrap_or(0);
        let mut candidates = rows.iter().take(TOP).enumerate().filter(|(_, row)| filled(row) * 2 > widest);
        let known = candidates.clone().find(|(_, row)| row.iter().any(|cell| is_known(&cell.text)));
        let header_at = known.or_else(|| candidates.next()).map_or(0, |(at, _)| at);
        if rows.len() < header_at + 2 {
            return Err(Error::new(format!("{} has no rows under a header", path.display())));
        }
        let mut body = rows.split_off(header_at + 1);
        let mut header = rows.swap_remove(header_at);
        TABLE_CELLS.check(body.len() * filled(&header))?;
        NAMES.check(filled(&header))?;
        for row in &mut body {
            *row = under_header(std::mem::take(row), &header)?;
        }
        header.retain(|cell| !cell.text.is_empty());
        Ok(Self { header, rows: body, separator, warnings: Vec::new() })
    }
}

/// The row's cell under each header, empty where the row stops short.
fn under_header(row: Vec<SheetCell>, header: &[SheetCell]) -> Result<Vec<SheetCell>> {
    let end = row[row.len() - 1].place.clone();
    let mut cells = Vec::new();
    for (index, cell) in row.into_iter().enumerate() {
        if header.get(index).is_some_and(|header| !header.text.is_empty()) {
            cells.push(cell);
        } else if !cell.text.is_empty() {
            let error = cell
                .place
                .error("this cell has no header above it")
                .and_at(&header[0].place, "the header row");
            return Err(error.help("name the column, or quote a cell that holds the separator"));
        }
    }
    cells.resize_with(filled(header), || SheetCell { text: String::new(), place: end.clone() });
    Ok(cells)
}

/// The separator that splits the most of the first rows into equally many cells.
fn separator(file: &Place) -> u8 {
    let score = |&separator: &u8| {
        let widths: Vec<usize> =
            records(file, separator, TOP).unwrap_or_default().iter().map(Vec::len).collect();
        let split = widths.iter().filter(|&&width| width > 1);
        split.map(|width| (widths.iter().filter(|other| *other == width).count(), *width)).max()
    };
    [b'|', b'\t', b';', b','].into_iter().max_by_key(score).unwrap_or(b',')
}

/// The first `most` rows that are not blank.
fn records(file: &Place, separator: u8, most: usize) -> Result<Vec<Vec<SheetCell>>> {
    let text = file.text();
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut rows = Vec::new();
    let mut record = csv::StringRecord::new();
    let mut cells = 0;
    while rows.len() < most
        && reader
            .read_record(&mut record)
            .map_err(|cause| Error::new(format!("{}: {cause}", file.file_name())))?
    {
        if record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        cells += record.len();
        TABLE_CELLS.check(cells)?;
        let line = file.part(
            record.position().map_or(0, csv::Position::byte) as usize..reader.position().byte() as usize,
        );
        let mut at = line.text().len() - line.text().trim_start_matches(['\r', '\n']).len();
        if line.text().matches('"').count() % 2 == 1 && record.iter().any(|cell| cell.contains('\n')) {
            return Err(line.part(at..at + 1).error("a quote in this row is never closed"));
        }
        let cell = |raw: &str| {
            let is_quoted = line.text().as_bytes().get(at) == Some(&b'"');
            let written = raw.len() + if is_quoted { 2 + raw.matches('"').count() } else { 0 };
            let place = line.part(at..at + written);
            at += written + 1;
            SheetCell { text: raw.trim().into(), place }
        };
        rows.push(record.iter().map(cell).collect());
    }
    Ok(rows)
}
