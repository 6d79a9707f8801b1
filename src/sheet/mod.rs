//! Finds the header and the rows in a file as people save it.

mod delimited;
mod extras;
mod header;
mod json;
mod numbers;
mod words;
#[cfg(feature = "xlsx")]
mod workbook;

use std::path::Path;

pub(crate) use numbers::Notation;
pub(crate) use words::{as_name, is_label_header, squashed, truth_word};

use crate::error::{Error, Result};
use crate::files::{Files, read_text};
use crate::limits::TABLE_BYTES;
use crate::source::Place;

/// The header is among the first so many rows.
const TOP: usize = 20;

#[derive(Clone)]
pub(crate) struct SheetCell {
    pub text: String,
    pub place: Place,
}

#[derive(Clone)]
pub(crate) struct Sheet {
    pub header: Vec<SheetCell>,
    /// Each as long as the header.
    pub rows: Vec<Vec<SheetCell>>,
    /// `None` for a workbook or JSON, whose numbers are never ambiguous.
    pub separator: Option<u8>,
    /// What was left out or looks wrong.
    pub warnings: Vec<Error>,
    /// People write notes and totals under a grid, but not in JSON.
    may_have_extras: bool,
}

/// Which of a workbook's sheets is wanted.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "xlsx"), expect(dead_code))]
enum Wanted<'a> {
    Named(&'a str),
    FirstTable,
    /// The sheet of this name, or else the only table.
    Preferably(&'a str),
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
        Self::read_wanted(files, path, sheet.map_or(Wanted::FirstTable, Wanted::Named), &is_known)
    }

    /// With no `sheet`, it takes a workbook's sheet called `table_name`, or else its only table.
    pub fn read_for_lookup(
        files: &dyn Files,
        path: &Path,
        sheet: Option<&str>,
        table_name: &str,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        Self::read_wanted(files, path, sheet.map_or(Wanted::Preferably(table_name), Wanted::Named), &is_known)
    }

    fn read_wanted(
        files: &dyn Files,
        path: &Path,
        wanted: Wanted<'_>,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            #[cfg(feature = "xlsx")]
            "xlsx" | "xlsm" | "ods" | "xls" => {
                let bytes = crate::files::read_bytes(files, path, TABLE_BYTES)?;
                workbook::read(&bytes, path, &extension, wanted, is_known)
            }
            "csv" | "tsv" | "txt" | "json" if matches!(wanted, Wanted::Named(_)) => {
                Err(Error::new("only a workbook has a `sheet`"))
            }
            "csv" | "tsv" | "txt" => {
                let file = read_text(files, path, TABLE_BYTES)?;
                let (rows, separator) = delimited::read(&file)?;
                Ok(Self { separator: Some(separator), ..header::split(rows, file.file_name(), is_known)? })
            }
            "json" => json::read(&read_text(files, path, TABLE_BYTES)?),
            _ => {
                let workbooks = if cfg!(feature = "xlsx") { ", .xlsx, .xls, .ods" } else { "" };
                Err(Error::new(format!("{} is not a .csv, .tsv{workbooks} or .json file", path.display())))
            }
        }
    }
}
