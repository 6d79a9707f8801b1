//! Tables as a shared page holds them: all are text, and have lost the columns that nothing reads.
//!
//! The workbook `book.xlsx` is a folder of that name, with a CSV file for each sheet and a list of them.

use std::path::{Path, PathBuf};

use super::{Notation, Sheet, SheetCell, Tab, Wanted, delimited, header, matching_name};
use crate::error::{Error, Result};
use crate::files::{Files, read_text};
use crate::limits::TABLE_BYTES;
use crate::source::Place;

/// It has a sheet's name on each line. The first is read where none is named.
pub(crate) const SHEET_LIST: &str = "sheets.txt";

/// How a JSON table starts that has lost members. Its list of rows follows.
pub(crate) const JSON_OPENING: &str = r#"{"trimmed": true, "rows": "#;

const MARKS: [(Option<char>, &str); 3] =
    [(Some('.'), "point"), (Some(','), "comma"), (None, "point or comma")];

/// The first line of a CSV file in which nothing is to be guessed, since the cells that told are gone.
/// The header is the next line, and all below it is data.
pub(crate) fn preface(notation: Notation) -> String {
    let marks = MARKS.iter().filter(|(mark, _)| *mark == notation.decimal_mark);
    marks.map(|(_, word)| format!("# Trimmed table. Decimal mark: {word}")).collect()
}

/// `None` unless the file has a [`preface`].
pub(super) fn read_prefaced(file: &Place) -> Option<Result<Sheet>> {
    let first_line = file.text().lines().next()?;
    let mut notations = MARKS.into_iter().map(|(decimal_mark, _)| Notation::declared(decimal_mark));
    let notation = notations.find(|&notation| preface(notation) == first_line)?;
    let rest = file.part(first_line.len()..file.text().len());
    let with_header_first = |rows: Vec<Vec<SheetCell>>| header::split_at(rows, 0, file.file_name());
    let sheet = delimited::records(&rest, b',', usize::MAX).and_then(with_header_first);
    Some(sheet.map(|sheet| Sheet { trimmed: Some(notation), may_have_extras: false, ..sheet }))
}

/// The file of a sheet, in its workbook's folder.
pub(crate) fn file_of_sheet(name: &str) -> String {
    format!("{}.csv", name.replace(['/', '\\'], "_"))
}

/// The `wanted` sheet and its file, if the `workbook` is a folder of sheets.
pub(super) fn find_sheet(
    files: &dyn Files,
    workbook: &Path,
    wanted: Wanted<'_>,
) -> Option<Result<(Tab, PathBuf)>> {
    let list = read_text(files, &workbook.join(SHEET_LIST), TABLE_BYTES).ok()?;
    let names: Vec<String> = list.text().lines().map(String::from).collect();
    let first = names.first()?;
    let name = match wanted {
        Wanted::FirstTable => first,
        Wanted::Preferably(name) => matching_name(&names, name).unwrap_or(first),
        Wanted::Named(name) => match matching_name(&names, name) {
            Some(found) => found,
            None => {
                let missing = Error::new(format!("{} has no sheet `{name}`", workbook.display()));
                return Some(Err(missing
                    .note("only the sheets that were used are shared")
                    .suggest(name, &names)));
            }
        },
    };
    Some(Ok((Tab::new(name, wanted, &names), workbook.join(file_of_sheet(name)))))
}
