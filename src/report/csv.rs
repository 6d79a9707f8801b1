//! Tables as CSV.

use std::io::{self, Write};
use std::ops::Range;

use hitcurve_base::number::shortest_in;
use rayon::prelude::*;

use super::tables::{Cell, Table};

/// How many entries one task formats.
const PIECE: usize = 256;
/// How many formatted pieces are held at once.
const PIECES: usize = 32;

impl Table<'_> {
    /// The text of the table's CSV file.
    pub(crate) fn as_csv(&self) -> String {
        let mut bytes = Vec::new();
        write(self, &mut bytes).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("every cell is text")
    }
}

/// Writes `table` in order, formatting its pieces in parallel.
pub(super) fn write(table: &Table<'_>, out: &mut dyn Write) -> io::Result<()> {
    csv::Writer::from_writer(&mut *out).write_record(table.columns())?;
    let starts: Vec<usize> = (0..table.entries()).step_by(PIECE).collect();
    for starts in starts.chunks(PIECES) {
        let pieces: Vec<_> =
            starts.par_iter().map(|&start| piece(table, start..table.entries().min(start + PIECE))).collect();
        for piece in pieces {
            out.write_all(&piece?)?;
        }
    }
    Ok(())
}

/// Formats the rows of `entries`. Numbers and plain words skip the CSV writer, which is slow for each byte.
fn piece(table: &Table<'_>, entries: Range<usize>) -> io::Result<Vec<u8>> {
    let mut text = Vec::with_capacity(entries.len() * table.columns().len() * 16);
    let mut start = Vec::new();
    let mut rows = Vec::new();
    for entry in entries {
        start.clear();
        for cell in table.point_cells(entry) {
            push(&mut start, cell)?;
        }
        table.rows_at(entry, &mut rows);
        for row in rows.chunks(table.width()) {
            text.extend_from_slice(&start);
            for &cell in row {
                push(&mut text, cell)?;
            }
            text.pop();
            text.push(b'\n');
        }
    }
    Ok(text)
}

/// One row as a line of CSV.
#[cfg_attr(target_family = "wasm", expect(dead_code))]
pub(super) fn line(cells: &[Cell<'_>]) -> String {
    let mut text = Vec::new();
    cells.iter().try_for_each(|&cell| push(&mut text, cell)).expect("memory takes any bytes");
    text.pop();
    String::from_utf8_lossy(&text).into_owned() + "\n"
}

/// Adds the cell and a comma.
#[inline(always)]
fn push(line: &mut Vec<u8>, cell: Cell<'_>) -> io::Result<()> {
    match cell {
        Cell::Empty => {}
        Cell::Int(value) => line.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
        Cell::Bool(value) => line.extend_from_slice(if value { b"true" } else { b"false" }),
        Cell::Number(value) => {
            line.extend_from_slice(shortest_in(&mut zmij::Buffer::new(), value).as_bytes())
        }
        Cell::Text(text) if text.bytes().all(|byte| byte == b' ' || byte.is_ascii_alphanumeric()) => {
            line.extend_from_slice(text.as_bytes());
        }
        Cell::Text(text) => push_text(line, text)?,
    }
    line.push(b',');
    Ok(())
}

fn push_text(line: &mut Vec<u8>, text: &str) -> io::Result<()> {
    // CSV injection: a spreadsheet would run such text as a formula; a leading apostrophe keeps it text.
    let would_run =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !text.parse().is_ok_and(f64::is_finite);
    let guarded = if would_run { &format!("'{text}") } else { text };
    csv::WriterBuilder::new().buffer_capacity(64).from_writer(&mut *line).write_record([guarded])?;
    line.pop();
    Ok(())
}
