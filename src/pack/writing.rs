//! A trimmed table as CSV or JSON.

use hitcurve_data::sheet::packed::preface;
use serde_json::Value;
use serde_json::value::RawValue;

/// The cells that a pack keeps of one sheet.
pub(super) struct Trimmed<'a> {
    pub header: Vec<&'a str>,
    pub rows: Vec<Vec<&'a str>>,
    pub separator: u8,
    /// `None` unless a cell such as `1.500` needs it.
    pub decimal_mark: Option<char>,
    pub lacks_rows: bool,
}

/// Whether a CSV file opens with a line on how to read it.
#[derive(Clone, Copy)]
pub(super) enum Style {
    /// As anyone would write it.
    Plain,
    /// With a first line that says it is trimmed, for when the cells that are gone told how to read the others.
    Prefaced,
}

pub(super) fn csv(table: &Trimmed<'_>, style: Style) -> String {
    let (opening, separator) = match style {
        Style::Plain if !table.lacks_rows => (String::new(), table.separator),
        Style::Plain | Style::Prefaced => (preface(table.decimal_mark, table.lacks_rows) + "\n", b','),
    };
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(opening.into_bytes());
    for row in [&table.header].into_iter().chain(&table.rows) {
        writer.write_record(row).expect("the rows are equally long, and go to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("they go to memory")).into_owned()
}

/// The table as a list of objects. Each row has every member, which keeps the columns in their order.
pub(super) fn json(table: &Trimmed<'_>) -> String {
    let object = |row: &Vec<&str>| {
        let member =
            |(header, text): (&&str, &&str)| format!("{}: {}", Value::from(*header), json_value(text));
        format!("  {{{}}}", table.header.iter().zip(row).map(member).collect::<Vec<_>>().join(", "))
    };
    let rows = table.rows.iter().map(object).collect::<Vec<_>>().join(",\n");
    format!("[\n{rows}\n]\n")
}

/// A number keeps its spelling.
fn json_value(text: &str) -> String {
    let is_number = text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        && serde_json::from_str::<&RawValue>(text).is_ok();
    match text {
        "" => "null".into(),
        _ if is_number || text == "true" || text == "false" => text.into(),
        _ => Value::from(text).to_string(),
    }
}
