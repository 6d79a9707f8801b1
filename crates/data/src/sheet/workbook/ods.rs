//! The cells of an `.ods` file.
//!
//! calamine gives their values, but not which are percentages or merged. It takes a picture's words for its cell's,
//! and expands repeated rows far past our limit. So the formatting is read first.

use std::io::Cursor;

use calamine::{Data, Dimensions, Ods, Reader};
use hitcurve_base::error::Result;
use hitcurve_base::limits::{TABLE_BYTES, TABLE_CELLS};
use quick_xml::events::{BytesStart, Event};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Position, SparseCells};
use super::{Workbook, member, unreadable};

struct OdsFile<'a> {
    values: Ods<Cursor<&'a [u8]>>,
    /// The formatting of each sheet, in order.
    formattings: Vec<OdsFormatting>,
}

/// What calamine does not tell of one sheet.
#[derive(Default)]
struct OdsFormatting {
    in_percent: FxHashSet<Position>,
    merged: Vec<Dimensions>,
    /// The right text of the cells that calamine misreads.
    shown: FxHashMap<Position, Data>,
    /// The number of rows, up to the last cell that holds anything. `width` is that of columns.
    height: u64,
    width: u64,
}

pub(super) fn open(bytes: &[u8]) -> Result<impl Workbook> {
    let formattings = read_formatting(&member(bytes, "content.xml")?)?;
    Ok(OdsFile { values: Ods::new(Cursor::new(bytes)).map_err(unreadable)?, formattings })
}

impl Workbook for OdsFile<'_> {
    fn sheets(&self) -> &[calamine::Sheet] {
        self.values.sheets_metadata()
    }

    fn grid(&mut self, sheet: &str) -> Result<SparseCells> {
        let values = self.values.worksheet_range(sheet).map_err(unreadable)?;
        let formulas = self.values.worksheet_formula(sheet).map_err(unreadable)?;
        let found = self.sheets().iter().zip(&self.formattings).find(|(other, _)| other.name == sheet);
        let (_, formatting) = found.ok_or_else(|| unreadable("a sheet has no table"))?;
        let mut grid = SparseCells::of(&values, &formulas, &formatting.in_percent, &formatting.shown)?;
        grid.fill_merged(&formatting.merged)?;
        Ok(grid)
    }
}

/// Scans `content.xml` for each sheet's formatting, and checks the limits with repeated cells counted in full.
fn read_formatting(content: &[u8]) -> Result<Vec<OdsFormatting>> {
    let mut reader = quick_xml::Reader::from_reader(content);
    reader.config_mut().expand_empty_elements = true;
    let mut formattings = Vec::new();
    let mut formatting = OdsFormatting::default();
    let mut earlier_cells = 0;
    let mut bytes = 0;
    let mut rows = 0..0;
    let mut columns = 0..0;
    loop {
        let element = match reader.read_event().map_err(unreadable)? {
            Event::Eof => return Ok(formattings),
            Event::End(element) if element.name().as_ref() == "table:table" => {
                earlier_cells += formatting.height * formatting.width;
                formattings.push(std::mem::take(&mut formatting));
                rows = 0..0;
                continue;
            }
            Event::Start(element) => element,
            _ => continue,
        };
        match element.name().as_ref() {
            "table:table-row" => {
                rows = rows.end..count(&element, "table:number-rows-repeated").saturating_add(rows.end);
                columns = 0..0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                columns =
                    columns.end..count(&element, "table:number-columns-repeated").saturating_add(columns.end);
                let inside = reader.read_to_end(element.name()).map_err(unreadable)?;
                if !element.attributes().flatten().any(|attribute| is_content(attribute.key.as_ref())) {
                    continue;
                }
                formatting.height = rows.end.into();
                formatting.width = formatting.width.max(columns.end.into());
                TABLE_CELLS.check((formatting.height * formatting.width).saturating_add(earlier_cells))?;
                let repeats = (rows.len() * columns.len()) as u64;
                bytes += repeats * (inside.end - inside.start + element.len() as u64);
                TABLE_BYTES.check(bytes)?;
                let inside = String::from_utf8_lossy(&content[inside.start as usize..inside.end as usize]);
                let shown = misread_text(&element, &inside)?;
                for at in rows.clone().flat_map(|row| columns.clone().map(move |column| (row, column))) {
                    formatting.note(&element, at);
                    formatting.shown.extend(shown.clone().map(|text| (at, Data::String(text))));
                }
            }
            _ => {}
        }
    }
}

impl OdsFormatting {
    /// Records whether the cell at `start` is a percentage, and any merged area that it begins.
    fn note(&mut self, cell: &BytesStart<'_>, start: Position) {
        let kind = cell.try_get_attribute("office:value-type").ok().flatten();
        if kind.is_some_and(|kind| kind.value == "percentage") {
            self.in_percent.insert(start);
        }
        let bottom = start.0.saturating_add(count(cell, "table:number-rows-spanned") - 1);
        let right = start.1.saturating_add(count(cell, "table:number-columns-spanned") - 1);
        if (bottom, right) != start {
            self.merged.push(Dimensions { start, end: (bottom, right) });
        }
    }
}

/// The text of a cell that has a picture or a shape, and of a formula that gives no more than empty text.
fn misread_text(cell: &BytesStart<'_>, inside: &str) -> Result<Option<String>> {
    let is_misread = match cell.try_get_attribute("office:value-type").ok().flatten() {
        Some(kind) => kind.value == "string" && inside.contains("<draw:"),
        None => inside.contains("<text:p"),
    };
    if !is_misread {
        return Ok(None);
    }
    let mut reader = quick_xml::Reader::from_str(inside);
    reader.config_mut().expand_empty_elements = true;
    let mut escaped = String::new();
    loop {
        match reader.read_event().map_err(unreadable)? {
            Event::Start(element) => match element.name().as_ref() {
                "text:p" | "text:s" | "text:tab" | "text:line-break" => escaped.push(' '),
                name if name.starts_with("text:") => {}
                _ => _ = reader.read_to_end(element.name()).map_err(unreadable)?,
            },
            Event::Text(text) => escaped += &text,
            Event::GeneralRef(name) => escaped += &format!("&{};", &*name),
            Event::Eof => {
                return Ok(Some(quick_xml::escape::unescape(escaped.trim()).map_err(unreadable)?.into()));
            }
            _ => {}
        }
    }
}

fn is_content(attribute: &str) -> bool {
    attribute.contains("value") || attribute == "table:formula"
}

/// How many rows or columns an attribute asks for: at least one.
fn count(element: &BytesStart<'_>, name: &str) -> u32 {
    let attribute = element.try_get_attribute(name).ok().flatten();
    attribute.map_or(1, |attribute| attribute.value.parse().unwrap_or(u32::MAX).max(1))
}
