//! Finds the header and the rows in a file as people save it.

mod delimited;
mod extras;
mod header;
mod json;
mod numbers;
pub(crate) mod packed;
mod summaries;
mod uses;
mod words;
#[cfg(feature = "xlsx")]
mod workbook;

use std::path::Path;

pub(crate) use numbers::Notation;
pub(crate) use uses::{Use, Uses};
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
    /// Those that set an int, in which `1,500` cannot be 1.5.
    pub int_columns: Vec<usize>,
    /// What its cells showed before a `where` took rows out.
    shown_notation: Option<Notation>,
    /// What was left out or looks wrong.
    pub warnings: Vec<Error>,
    /// People write notes and totals under a grid, but not in JSON.
    may_have_extras: bool,
    /// Which of a workbook's sheets it is.
    pub tab: Option<Tab>,
    /// For a [`packed`] table that says so: the notation that it had with all of its columns.
    pub trimmed: Option<Notation>,
    pub uses: Uses,
}

#[derive(Clone)]
pub(crate) struct Tab {
    pub name: String,
    /// Whether it was found other than by its name.
    pub is_default: bool,
    /// The names of all of the workbook's sheets.
    pub all: Vec<String>,
}

impl Tab {
    fn new(name: &str, wanted: Wanted<'_>, all: &[String]) -> Self {
        let is_default = match wanted {
            Wanted::Named(_) => false,
            Wanted::FirstTable => true,
            Wanted::Preferably(wanted) => matching_name(all, wanted).is_none(),
        };
        Self { name: name.into(), is_default, all: all.to_vec() }
    }
}

/// The one among a workbook's `names` of sheets that is `wanted`.
fn matching_name<'n>(names: &'n [String], wanted: &str) -> Option<&'n String> {
    let exact = names.iter().find(|name| name.eq_ignore_ascii_case(wanted));
    exact.or_else(|| names.iter().find(|name| squashed(name) == squashed(wanted)))
}

/// Which of a workbook's sheets is wanted.
#[derive(Clone, Copy)]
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
    fn new(header: Vec<SheetCell>, rows: Vec<Vec<SheetCell>>) -> Self {
        let warnings = Vec::new();
        Self {
            header,
            rows,
            separator: None,
            int_columns: Vec::new(),
            shown_notation: None,
            warnings,
            may_have_extras: true,
            tab: None,
            trimmed: None,
            uses: Uses::default(),
        }
    }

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
        let is_workbook = matches!(extension.as_str(), "xlsx" | "xlsm" | "ods" | "xls");
        // The workbook itself comes first, so that one which is dropped on a page replaces its packed sheets.
        let is_missing = || files.open(path).is_err();
        if is_workbook
            && is_missing()
            && let Some(found) = packed::find_sheet(files, path, wanted)
        {
            let (tab, file) = found?;
            return Ok(Self {
                tab: Some(tab),
                ..Self::read_wanted(files, &file, Wanted::FirstTable, is_known)?
            });
        }
        match extension.as_str() {
            #[cfg(feature = "xlsx")]
            _ if is_workbook => {
                let bytes = crate::files::read_bytes(files, path, TABLE_BYTES)?;
                workbook::read(&bytes, path, &extension, wanted, is_known)
            }
            "csv" | "tsv" | "txt" | "json" if matches!(wanted, Wanted::Named(_)) => {
                Err(Error::new("only a workbook has a `sheet`"))
            }
            "csv" | "tsv" | "txt" => {
                let file = read_text(files, path, TABLE_BYTES)?;
                if let Some(sheet) = packed::read_prefaced(&file) {
                    return sheet;
                }
                let (rows, separator) = delimited::read(&file)?;
                Ok(Self { separator: Some(separator), ..header::split(rows, file.file_name(), is_known)? })
            }
            "json" => json::read(&read_text(files, path, TABLE_BYTES)?, is_known),
            _ => {
                let workbooks = if cfg!(feature = "xlsx") { ", .xlsx, .xls, .ods" } else { "" };
                Err(Error::new(format!("{} is not a .csv, .tsv{workbooks} or .json file", path.display())))
            }
        }
    }
}
