//! Tables as CSV.

use std::io::{self, Write};
use std::ops::Range;

use csv::ByteRecord;
use rayon::prelude::*;

use super::tables::{Cell, Table};
use crate::number::shortest_in;

/// Points formatted as one piece, and pieces held at once.
const PIECE: usize = 256;
const PIECES: usize = 32;

pub(super) fn write(table: &Table<'_>, out: &mut dyn Write) -> io::Result<()> {
    csv::Writer::from_writer(&mut *out).write_record(table.columns())?;
    let starts: Vec<usize> = (0..table.points()).step_by(PIECE).collect();
    for starts in starts.chunks(PIECES) {
        let pieces: Vec<_> =
            starts.par_iter().map(|&start| piece(table, start..table.points().min(start + PIECE))).collect();
        for piece in pieces {
            out.write_all(&piece?)?;
        }
    }
    Ok(())
}

fn piece(table: &Table<'_>, points: Range<usize>) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut record = ByteRecord::new();
    let mut rows = Vec::new();
    for point in points {
        record.clear();
        for cell in table.point_cells(point) {
            push(&mut record, cell);
        }
        let own = record.len();
        table.rows_at(point, &mut rows);
        for row in rows.chunks(table.width()) {
            record.truncate(own);
            for &cell in row {
                push(&mut record, cell);
            }
            writer.write_byte_record(&record)?;
        }
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

fn push(record: &mut ByteRecord, cell: Cell<'_>) {
    match cell {
        Cell::Empty => record.push_field(b""),
        Cell::Int(value) => record.push_field(itoa::Buffer::new().format(value).as_bytes()),
        Cell::Bool(value) => record.push_field(if value { b"true" } else { b"false" }),
        Cell::Number(value) => record.push_field(shortest_in(&mut zmij::Buffer::new(), value).as_bytes()),
        // A spreadsheet would run such text as a formula; a leading apostrophe keeps it text.
        Cell::Text(text)
            if text.starts_with(['=', '+', '-', '@', '\t', '\r'])
                && !text.parse().is_ok_and(f64::is_finite) =>
        {
            record.push_field(format!("'{text}").as_bytes());
        }
        Cell::Text(text) => record.push_field(text.as_bytes()),
    }
}
