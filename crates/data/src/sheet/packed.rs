//! Tables as a shared page holds them: all are text, and have lost the rows and columns that nothing reads.
//!
//! The workbook `book.xlsx` is a folder of that name, with a CSV file for each sheet and a list of them.
//! So is any file that layout keys cut a table from: each cut is a part of its own, to which the keys no longer apply.

use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};
use hitcurve_base::files::{Files, read_text};
use hitcurve_base::limits::TABLE_BYTES;
use hitcurve_base::source::Place;

use super::frame::Frame;
use super::layout::{SheetFormat, SheetLayout};
use super::{Notation, Sheet, SheetChoice, Tab, delimited, header, matching_name};

/// The file in a packed workbook that names a sheet on each line. The first is read where none is asked for.
pub const SHEET_LIST: &str = "sheets.txt";

const LACKS_ROWS: &str = ". Some rows were not shared.";
/// The note on an error about a row that may have been left out of the pack.
pub(crate) const NOT_SHARED: &str =
    "this page has only the rows that its scenarios read, and the others were not shared";

const MARKS: [(Option<char>, &str); 3] =
    [(Some('.'), "point"), (Some(','), "comma"), (None, "point or comma")];

/// The first line of a CSV file in which nothing is to be guessed, since the cells that told are gone.
/// The header is the next line, and all below it is data.
pub fn preface(decimal_mark: Option<char>, lacks_rows: bool) -> String {
    let rows = if lacks_rows { LACKS_ROWS } else { "" };
    let marks = MARKS.iter().filter(|(mark, _)| *mark == decimal_mark);
    marks.map(|(_, word)| format!("# Trimmed table. Decimal mark: {word}{rows}")).collect()
}

/// Reads a packed table; `None` unless the file has a [`preface`].
pub(super) fn read_prefaced(file: &Place) -> Option<Result<Sheet>> {
    let first_line = file.text().lines().next()?;
    let lacks_rows = first_line.ends_with(LACKS_ROWS);
    let (decimal_mark, _) = MARKS.into_iter().find(|&(mark, _)| preface(mark, lacks_rows) == first_line)?;
    let read = || {
        let mut rows = delimited::records(&file.part(first_line.len()..file.text().len()), b',', usize::MAX)?;
        if rows.len() < 2 {
            return Err(Error::new(format!("{} has no rows under a header", file.file_name())));
        }
        let sheet = header::lined_up(rows.remove(0).cells, rows, &Frame::Columns(1), true)?;
        Ok(Sheet { notation: Notation::with_mark(decimal_mark), separator: Some(b','), lacks_rows, ..sheet })
    };
    Some(read())
}

impl Sheet {
    /// The name of this sheet's CSV file, in the folder that its source file becomes when packed.
    pub fn part_name(&self) -> String {
        part_name(self.tab.as_ref(), &self.layout_words)
    }

    /// Whether layout keys other than `sheet` shaped how this sheet was read.
    pub fn is_cut(&self) -> bool {
        !self.layout_words.is_empty()
    }
}

fn part_name(tab: Option<&Tab>, layout_words: &[String]) -> String {
    let name = tab.map_or("table", |tab| &tab.name).replace(['/', '\\'], "_");
    format!("{}.csv", [&[name], layout_words].concat().join(" "))
}

/// The `wanted` sheet and its file, if `path` is a folder of parts.
pub(super) fn find_part(
    files: &dyn Files,
    path: &Path,
    format: SheetFormat,
    wanted: SheetChoice<'_>,
    layout: &SheetLayout,
) -> Option<Result<(Option<Tab>, PathBuf)>> {
    if format != SheetFormat::Workbook {
        let file = path.join(part_name(None, &layout.layout_words()));
        return files.open(&file).is_ok().then_some(Ok((None, file)));
    }
    let list = read_text(files, &path.join(SHEET_LIST), TABLE_BYTES).ok()?;
    let names: Vec<String> = list.text().lines().map(String::from).collect();
    let first = names.first()?;
    let name = match wanted {
        SheetChoice::FirstTable => first,
        SheetChoice::Preferably(name) => matching_name(&names, name).unwrap_or(first),
        SheetChoice::Named(name) => match matching_name(&names, name) {
            Some(found) => found,
            None => {
                let missing = Error::new(format!("{} has no sheet `{name}`", path.display()));
                return Some(Err(missing
                    .note("only the sheets that were used are shared")
                    .suggest(name, &names)));
            }
        },
    };
    let tab = Tab::new(name, wanted, &names);
    let file = path.join(part_name(Some(&tab), &layout.layout_words()));
    Some(Ok((Some(tab), file)))
}
