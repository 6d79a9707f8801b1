//! Tables and lines for a terminal.

use comfy_table::{CellAlignment, Table, presets};
use hitcurve_base::error::printable;

/// Each of `lines`, which may hold a user's text, with a line break after it.
pub(crate) fn joined_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| printable(line.as_ref()) + "\n").collect()
}

/// The lines of a table. With a header, a column is set to the right if half or more of its cells are numbers.
pub(crate) fn table(header: &[impl AsRef<str>], rows: &[Vec<String>]) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !header.is_empty() {
        table.set_header(header.iter().map(AsRef::as_ref));
    }
    table.add_rows(rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for (index, column) in table.column_iter_mut().enumerate() {
        let is_number = |row: &&Vec<String>| {
            let cell = row[index].trim_start_matches(['<', '>', '+', '-', '≈']);
            let has_word = cell.split(|c: char| !c.is_alphabetic()).any(|letters| letters.len() > "pp".len());
            cell.starts_with(|c: char| c.is_ascii_digit() || c == '∞') && !has_word
        };
        let is_numeric = !header.is_empty() && rows.iter().filter(is_number).count() * 2 >= rows.len();
        column.set_padding((2, 0)).set_cell_alignment(if is_numeric {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}
