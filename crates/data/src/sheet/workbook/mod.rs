//! Chooses a workbook's sheet, and reads it.

mod grid;
mod ods;
mod xls;
mod xlsx;

use std::fmt::Display;
use std::io::{Cursor, Read};
use std::path::Path;

use calamine::{SheetType, SheetVisible};
use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::TABLE_BYTES;
use hitcurve_base::source::Place;

use super::{
    Sheet, SheetChoice, SheetLayout, SheetRow, TOP_ROWS, Tab, delimited, filled, header, matching_name,
};
use grid::SparseCells;

/// An open workbook in any of the formats.
trait Workbook {
    fn sheets(&self) -> &[calamine::Sheet];
    fn grid(&mut self, sheet: &str) -> Result<SparseCells>;
}

pub(super) fn read(
    bytes: &[u8],
    path: &Path,
    extension: &str,
    wanted: SheetChoice<'_>,
    layout: &SheetLayout,
    is_known: &dyn Fn(&str) -> bool,
) -> Result<Sheet> {
    let in_file = |error: Error| error.note(format!("in {}", path.display()));
    let workbook: Box<dyn Workbook> = match extension {
        "ods" => Box::new(ods::open(bytes).map_err(in_file)?),
        "xls" => Box::new(xls::open(bytes).map_err(in_file)?),
        _ => Box::new(xlsx::open(bytes).map_err(in_file)?),
    };
    let mut chooser = SheetChooser { workbook, path, is_known };
    let worksheet = match wanted {
        SheetChoice::Named(name) => chooser.named(name)?,
        SheetChoice::FirstTable => chooser.first_table()?,
        SheetChoice::Preferably(name) => chooser.named_or_only(name)?,
    };
    let mut sheet = header::split(worksheet.rows, worksheet.text.file_name(), None, layout, is_known)?;
    sheet.warnings.extend(worksheet.warnings);
    sheet.tab = Some(Tab::new(&worksheet.name, wanted, &chooser.names()));
    Ok(sheet)
}

/// A sheet whose header is yet to be found.
struct Worksheet {
    name: String,
    text: Place,
    rows: Vec<SheetRow>,
    warnings: Vec<Error>,
    /// Whether a row near the top has a word that marks a header.
    has_known_header: bool,
}

impl Worksheet {
    fn holds_table(&self) -> bool {
        self.has_known_header || self.rows.iter().filter(|row| filled(row) > 1).count() > 1
    }
}

/// Finds the worksheet that a [`SheetChoice`] asks for.
struct SheetChooser<'a> {
    workbook: Box<dyn Workbook + 'a>,
    path: &'a Path,
    is_known: &'a dyn Fn(&str) -> bool,
}

impl SheetChooser<'_> {
    fn names(&self) -> Vec<String> {
        self.workbook.sheets().iter().map(|sheet| sheet.name.clone()).collect()
    }

    fn visible_names(&self) -> Vec<String> {
        let worksheets = self.workbook.sheets().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        worksheets
            .filter(|sheet| sheet.visible == SheetVisible::Visible)
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    fn worksheet(&mut self, name: &str) -> Result<Worksheet> {
        let title = format!("{}[{name}]", self.path.display());
        let in_sheet = |error: Error| error.note(format!("in {title}"));
        let grid = self.workbook.grid(name).map_err(in_sheet)?;
        let text = grid.as_tab_separated(&title).map_err(in_sheet)?;
        let rows = delimited::records(&text, b'\t', usize::MAX).map_err(in_sheet)?;
        let above_last = rows.iter().take(TOP_ROWS.min(rows.len().saturating_sub(1)));
        let has_known_header = above_last.flat_map(|row| row.iter()).any(|cell| (self.is_known)(&cell.text));
        let warnings = grid.uncalculated(&text).into_iter().collect();
        Ok(Worksheet { name: name.into(), warnings, text, rows, has_known_header })
    }

    fn find(&self, wanted: &str) -> Option<String> {
        matching_name(&self.names(), wanted).cloned()
    }

    fn named(&mut self, wanted: &str) -> Result<Worksheet> {
        let missing = || Error::new(format!("{} has no sheet `{wanted}`", self.path.display()));
        let name = self.find(wanted).ok_or_else(|| missing().suggest(wanted, self.names()))?;
        self.worksheet(&name)
    }

    /// The first visible sheet that holds a table, with a warning if that is a guess.
    fn first_table(&mut self) -> Result<Worksheet> {
        let names = self.names();
        for name in self.visible_names() {
            let mut worksheet = self.worksheet(&name)?;
            if !worksheet.holds_table() {
                continue;
            }
            if names.len() > 1 && (name != names[0] || !worksheet.has_known_header) {
                let message =
                    format!("`{name}` is read, as the first visible table in {}", self.path.display());
                worksheet.warnings.push(self.asking_for_sheet(message, &names));
            }
            return Ok(worksheet);
        }
        self.first_visible()
    }

    /// The sheet named `wanted`, or else the only visible one that holds a table.
    fn named_or_only(&mut self, wanted: &str) -> Result<Worksheet> {
        if let Some(name) = self.find(wanted) {
            return self.worksheet(&name);
        }
        let mut tables = Vec::new();
        for name in self.visible_names() {
            if self.worksheet(&name)?.holds_table() {
                tables.push(name);
            }
        }
        match &tables[..] {
            [] => self.first_visible(),
            [only] => self.worksheet(only),
            _ => {
                let message = format!("{} has several tables, and no sheet `{wanted}`", self.path.display());
                Err(self.asking_for_sheet(message, &tables))
            }
        }
    }

    /// The first visible sheet, as a last resort: nothing looks like a table, but a single column may be one.
    fn first_visible(&mut self) -> Result<Worksheet> {
        let names = self.names();
        let message = format!("no visible sheet of {} looks like a table", self.path.display());
        let error = self.asking_for_sheet(message, &names);
        let Some(first) = self.visible_names().into_iter().next() else { return Err(error) };
        let mut worksheet = self.worksheet(&first)?;
        if names.len() > 1 {
            worksheet.warnings.push(error.note(format!("`{first}` is read")));
        }
        Ok(worksheet)
    }

    fn asking_for_sheet(&self, message: String, names: &[String]) -> Error {
        Error::new(message).help(format!("`sheet` chooses one of: {}", names.join(", ")))
    }
}

fn unreadable(cause: impl Display) -> Error {
    Error::new(format!("cannot read the workbook: {cause}"))
}

/// Whether an Excel number format shows its value as a percentage.
/// A `%` in quotes or brackets, or after `\`, is only shown. After `_` it gives a width, and after `*` it pads.
fn scales_by_100(format_code: &str) -> bool {
    let mut signs = format_code.chars();
    while let Some(sign) = signs.next() {
        match sign {
            '%' => return true,
            '\\' | '_' | '*' => _ = signs.next(),
            '"' => _ = signs.find(|&sign| sign == '"'),
            '[' => _ = signs.find(|&sign| sign == ']'),
            _ => {}
        }
    }
    false
}

/// Unzips one file of a workbook's archive, and refuses it if it is past the limit.
fn member(archive: &[u8], name: &str) -> Result<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).map_err(unreadable)?;
    let mut content = Vec::new();
    let entry = archive.by_name(name).map_err(unreadable)?;
    entry.take(TABLE_BYTES.most + 1).read_to_end(&mut content).map_err(unreadable)?;
    TABLE_BYTES.check(content.len())?;
    Ok(content)
}
