//! What a scenario says of a sheet's layout, so that nothing of it need be guessed.

use std::fmt;

use encoding_rs::Encoding;
use hitcurve_base::error::{Error, ErrorKind, Result};
use hitcurve_base::source::Place;

use super::{SheetCell, loose_name};

/// A table's layout keys, each in the field of its name.
#[derive(Clone, Default)]
pub struct SheetLayout {
    pub sheet: Option<String>,
    pub range: Option<(CellRange, Place)>,
    /// `Some(false)` says that the table is the right way round, however it looks.
    pub transpose: Option<bool>,
    /// The columns' names for a file that has no header; otherwise empty.
    pub header: Vec<SheetCell>,
    /// The decimal mark.
    pub decimal: Option<char>,
    pub encoding: Option<&'static Encoding>,
    /// The path to the member that holds the rows, in JSON or YAML.
    pub rows: Option<SheetCell>,
}

/// The kind of file, as its extension tells it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SheetFormat {
    Delimited,
    Workbook,
    Json,
    Yaml,
}

impl SheetFormat {
    pub fn of(extension: &str) -> Option<Self> {
        Some(match extension {
            "csv" | "tsv" | "txt" => Self::Delimited,
            "xlsx" | "xlsm" | "ods" | "xls" => Self::Workbook,
            "json" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            _ => return None,
        })
    }
}

impl SheetLayout {
    pub(super) fn is_transposed(&self) -> bool {
        self.transpose == Some(true)
    }

    /// Refuses a key that would do nothing.
    pub(super) fn check(&self, format: SheetFormat) -> Result<()> {
        let is_workbook = format == SheetFormat::Workbook;
        let is_tree = matches!(format, SheetFormat::Json | SheetFormat::Yaml);
        let grids = "a workbook, or a text file such as CSV,";
        let keys = [
            ("a `sheet`", self.sheet.is_some() && !is_workbook, "a workbook"),
            ("a `range`", self.range.is_some() && is_tree, grids),
            ("`transpose`", self.is_transposed() && is_tree, grids),
            ("a `header`", !self.header.is_empty() && is_tree, grids),
            ("an `encoding`", self.encoding.is_some() && is_workbook, "a text file"),
            ("`rows`", self.rows.is_some() && !is_tree, "a JSON or YAML file"),
        ];
        match keys.into_iter().find(|(_, is_idle, _)| *is_idle) {
            Some((key, _, owner)) => Err(Error::new(format!("only {owner} has {key}"))),
            None => Ok(()),
        }
    }

    /// Words that tell this layout from any other, for a packed part's file name; none for the default layout.
    pub(super) fn layout_words(&self) -> Vec<String> {
        let range = self.range.iter().map(|(range, _)| range.to_string().replace(':', "-"));
        let transposed = self.is_transposed().then(|| "transposed".to_owned());
        let names = self.header.iter().chain(&self.rows).map(|name| loose_name(&name.text));
        let encoding = self.encoding.map(|encoding| encoding.name().to_owned());
        let decimal = self.decimal.map(|mark| if mark == ',' { "comma" } else { "point" }.to_owned());
        range.chain(transposed).chain(names).chain(encoding).chain(decimal).collect()
    }
}

/// Makes `error` one that a layout key settles, with the help `condition: line`. `line` is the key with its value.
pub fn settled_by(error: Error, condition: &str, line: &str) -> Error {
    error.help(format!("{condition}: `{line}`")).of_kind(ErrorKind::Layout)
}

/// Notes on a layout error where its key goes, for the lookup table `name`, which rules may have declared.
pub fn for_lookup(error: Error, name: &str) -> Error {
    match error.kind() {
        ErrorKind::Layout => error.note(format!("the key goes beside the file's name, under the scenario's `[tables]`: `{name} = {{ table = \"…\", … }}`")),
        _ => error,
    }
}

/// A range in A1 notation, such as `A5:F20`. Rows and columns count from 1, and an open end is `None`.
#[derive(Clone, Copy)]
pub struct CellRange {
    pub(super) left: usize,
    pub(super) top: usize,
    pub(super) right: Option<usize>,
    pub(super) bottom: Option<usize>,
}

impl CellRange {
    pub fn parse(text: &str) -> Result<Self> {
        let plain = text.replace(['$', ' '], "").to_ascii_uppercase();
        let corners = plain.split_once(':').and_then(|(first, last)| corner(first).zip(corner(last)));
        let Some(((left, top), (right, bottom))) = corners else {
            return Err(Error::new(format!("`{text}` is not a range of cells"))
                .help("write `A5:F20`, or `A5:F` to run to the end; `sheet` names a workbook's sheet"));
        };
        let range = Self { left: left.unwrap_or(1), top: top.unwrap_or(1), right, bottom };
        if right.is_some_and(|right| right < range.left) || bottom.is_some_and(|bottom| bottom < range.top) {
            return Err(Error::new(format!("the range `{text}` runs backwards"))
                .help("its top left cell comes first, as in `A5:F20`"));
        }
        Ok(range)
    }

    /// The range as a line of a scenario: `range = "A5:F20"`.
    pub(super) fn toml_line(self) -> String {
        format!("range = \"{self}\"")
    }
}

/// The column and the row of `F20`, `F` or `20`.
fn corner(text: &str) -> Option<(Option<usize>, Option<usize>)> {
    let digits = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let letters = &text[..text.len() - digits.len()];
    if text.is_empty() || letters.len() > 4 {
        return None;
    }
    let column = letters.bytes().fold(0, |column, letter| column * 26 + usize::from(letter - b'A') + 1);
    let row = if digits.is_empty() { None } else { Some(digits.parse().ok().filter(|&row| row > 0)?) };
    Some(((column > 0).then_some(column), row))
}

/// A column's letters, in bijective base 26: `AB` for 28, and none for 0.
pub(super) fn column_letters(column: usize) -> String {
    let Some(index) = column.checked_sub(1) else { return String::new() };
    format!("{}{}", column_letters(index / 26), char::from(b'A' + (index % 26) as u8))
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}:{}", column_letters(self.left), self.top, column_letters(self.right.unwrap_or(0)))?;
        self.bottom.map_or(Ok(()), |bottom| write!(f, "{bottom}"))
    }
}
