//! Tables as CSV.

use std::io::{self, Write};
use std::ops::Range;

use csv::ByteRecord;
use rayon::prelude::*;

use super::tables::{Cell, Table};
use crate::number::shortest_in;
use crate::value::Value;

/// Points formatted as one piece, and pieces held at once.
const PIECE: usize = 256;
const PIECES: usize = 32;

pub(super) fn write(table: &Table<'_>, out: &mut dyn Write) -> io::Result<()> {
    csv::Writer::from_writer(&mut *out).write_record(&table.header)?;
    let starts: Vec<usize> = (0..table.points()).step_by(PIECE).collect();
    for starts in starts.chunks(PIECES) {
        let pieces: Vec<_> =
            starts.par_iter().map(|&start| piece(table, start..table.points().min(start + PIECE))).collect();
        pieces.into_iter().try_for_each(|piece| out.write_all(&piece?))?;
    }
    Ok(())
}

fn piece(table: &Table<'_>, points: Range<usize>) -> io::Result<Vec<u8>> {
    let (mut writer, mut record, mut written) =
        (csv::Writer::from_writer(Vec::new()), ByteRecord::new(), Ok(()));
    for point in points {
        record.clear();
        table.point_cells(point).for_each(|cell| push(&mut record, cell));
        let own = record.len();
        table.rows(point, &mut |cells| {
            record.truncate(own);
            cells.iter().for_each(|&cell| push(&mut record, cell));
            if written.is_ok() {
                written = writer.write_byte_record(&record);
            }
        });
    }
    written?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

fn push(record: &mut ByteRecord, cell: Cell<'_>) {
    match cell {
        Cell::Empty => record.push_field(b""),
        Cell::Value(Value::Int(value)) => record.push_field(itoa::Buffer::new().format(value).as_bytes()),
        Cell::Value(Value::Bool(value)) => record.push_field(if value { b"true" } else { b"false" }),
        Cell::Value(Value::Float(value)) | Cell::Number(value) => {
            record.push_field(shortest_in(&mut zmij::Buffer::new(), value).as_bytes())
        }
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
