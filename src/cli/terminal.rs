//! Results go to stdout; progress, warnings and errors to stderr.

use std::io::{self, Write};

use annotate_snippets::{Level, Renderer};
use comfy_table::{CellAlignment, Table, presets};
use hitcurve_base::error::{Error, Result, printable};

/// A reader that has closed the pipe has seen enough: the work goes on, and keeps its exit status.
pub(super) fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Prints each of `lines`, which may hold a user's text.
pub(super) fn print_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    print(&lines.into_iter().map(|line| printable(line.as_ref()) + "\n").collect::<String>())
}

/// anstream drops the colours unless stderr is a terminal and `NO_COLOR` is unset.
pub(super) fn note(text: &str) {
    // If stderr itself fails there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub(super) fn error(error: &Error) {
    note(&error.render(Level::ERROR, &Renderer::styled()));
}

pub(super) fn warn(warnings: &[Error]) {
    warnings.iter().for_each(|warning| note(&warning.render(Level::WARNING, &Renderer::styled())));
}

/// The lines of a table. A column is set to the right if any cell starts like a number.
pub(super) fn table(header: &[impl AsRef<str>], rows: &[Vec<String>]) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !header.is_empty() {
        table.set_header(header.iter().map(AsRef::as_ref));
    }
    table.add_rows(rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for (index, column) in table.column_iter_mut().enumerate() {
        let is_number = |row: &&Vec<String>| {
            row[index]
                .trim_start_matches(['<', '>', '+', '-'])
                .starts_with(|c: char| c.is_ascii_digit() || c == '∞')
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
