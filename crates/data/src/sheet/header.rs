//! Tells a table's header from the titles above it, and lines the rows up under it.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::{NAMES, TABLE_CELLS};
use hitcurve_base::number::counted;

use super::frame::Frame;
use super::layout::SheetLayout;
use super::suspect_rows::{Extent, reject_table_below, reject_table_beside};
use super::words::{is_comment, is_figure};
use super::{Sheet, SheetCell, SheetRow, TOP_ROWS, filled, is_label_header, loose_name, text_at};

/// Splits `rows` into a header and the data under it. `is_known` tells the words that mark a row as the header.
/// With a `separator`, the rows are lines of text, where one separator too many shifts the cells after it.
pub(super) fn split(
    mut rows: Vec<SheetRow>,
    file: &str,
    separator: Option<u8>,
    layout: &SheetLayout,
    is_known: &dyn Fn(&str) -> bool,
) -> Result<Sheet> {
    let frame = Frame::crop(&mut rows, layout)?;
    let is_ranged = layout.range.is_some();
    let mut warnings = Vec::new();
    if layout.header.is_empty() && !is_ranged && !layout.is_transposed() {
        rows.drain(..find(&rows, is_known, &mut warnings));
    }
    let top = rows.first().map_or(1, |row| row.number);
    let mut header =
        if layout.header.is_empty() { take_header(&mut rows, is_known) } else { declared(layout, &rows)? };
    if rows.is_empty() {
        return Err(Error::new(format!("{file} has no rows under a header")));
    }
    let is_used = |&column: &usize| {
        !loose_name(&header[column].text).is_empty()
            || rows.iter().any(|row| !text_at(row, column).is_empty())
    };
    let positions =
        (0..header.len()).find(is_used).unwrap_or(0)..=(0..header.len()).rfind(is_used).unwrap_or(0);
    let extent = Extent { frame, top, positions };
    if !is_ranged {
        reject_table_beside(&header, &rows, &extent)?;
    }
    reject_table_below(&header, &rows, &extent, is_ranged)?;
    let may_shift = separator.is_some() && !layout.is_transposed();
    if may_shift {
        rows.iter().try_for_each(|row| reject_surplus(row, &header))?;
    }
    settle_corner(&mut header.cells, &mut rows);
    let sheet = lined_up(header.cells, rows, &extent.frame, may_shift)?;
    Ok(Sheet { warnings, separator, extent: (!is_ranged).then_some(extent), ..sheet })
}

/// Removes the header from `rows`. It may take two, with a group such as `Defence` over `ac` and `hp`.
/// Rows of types that follow it are dropped.
fn take_header(rows: &mut Vec<SheetRow>, is_known: &dyn Fn(&str) -> bool) -> SheetRow {
    if rows.is_empty() {
        return SheetRow::new(1, Vec::new());
    }
    let mut header = rows.remove(0);
    let is_lower_half = |lower: &SheetRow| {
        let label = header.iter().position(|cell| !cell.text.is_empty()).unwrap_or(0);
        let fills_gap = |(column, cell): (usize, &SheetCell)| {
            !cell.text.is_empty() && text_at(&header, column).is_empty()
        };
        ["", &header[label].text].contains(&text_at(lower, label))
            && lower.iter().all(is_word_or_empty)
            && lower.iter().enumerate().skip(label).any(fills_gap)
            && (heads_figures(lower, &rows[1..]) || lower.iter().any(|cell| is_known(&cell.text)))
    };
    if rows.first().is_some_and(is_lower_half) {
        header.cells = joined(&header, &rows.remove(0));
    }
    let is_types = |row: &&SheetRow| row[0].text == "#" && row[1..].iter().all(is_word_or_empty);
    rows.drain(..rows.iter().take_while(is_types).count());
    header
}

/// Merges a header of two rows. The lower words name the columns; a repeated one takes its group's too: `Melee hit`.
fn joined(upper: &[SheetCell], lower: &[SheetCell]) -> Vec<SheetCell> {
    let mut counts: rustc_hash::FxHashMap<&str, usize> = rustc_hash::FxHashMap::default();
    lower.iter().for_each(|cell| *counts.entry(&cell.text).or_default() += 1);
    let mut group = "";
    let mut cells = Vec::new();
    for column in 0..upper.len().max(lower.len()) {
        group = Some(text_at(upper, column)).filter(|text| !text.is_empty()).unwrap_or(group);
        cells.push(match lower.get(column).filter(|cell| !cell.text.is_empty()) {
            Some(cell) if counts[&*cell.text] > 1 => {
                SheetCell { text: format!("{group} {}", cell.text), ..cell.clone() }
            }
            Some(cell) => cell.clone(),
            None => upper.get(column).unwrap_or_else(|| &lower[column]).clone(),
        });
    }
    cells
}

/// The header that the scenario gives. It must name every column, or the names might stand over the wrong ones.
fn declared(layout: &SheetLayout, rows: &[SheetRow]) -> Result<SheetRow> {
    let names = &layout.header;
    let is_filled = |cell: &SheetCell| !cell.text.is_empty();
    let filled_width =
        rows.iter().filter_map(|row| row.iter().rposition(is_filled)).max().map_or(0, |last| last + 1);
    let margin = rows.iter().filter_map(|row| row.iter().position(is_filled)).min().unwrap_or(0);
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
    // The empty columns left of a table need no names.
    let skipped = if names.len() + margin == filled_width { margin } else { 0 };
    if !rows.is_empty() && !(filled_width..=width).contains(&(names.len() + skipped)) {
        let found = counted(filled_width - margin, "column");
        let error = names[0]
            .place
            .error(format!("`header` has {}, and the table {found}", counted(names.len(), "name")));
        return Err(error.help("name every column, or choose some with a `range`"));
    }
    let mut cells = vec![SheetCell::after(&names[0]); skipped];
    cells.extend(names.iter().cloned());
    cells.resize(width.max(cells.len()), SheetCell::after(&names[0]));
    Ok(SheetRow::new(0, cells))
}

/// Refuses a line of text with more cells than its header has, as `1,5` makes it between commas.
fn reject_surplus(row: &SheetRow, header: &SheetRow) -> Result<()> {
    let is_loose =
        |&(column, cell): &(usize, &SheetCell)| !cell.text.is_empty() && text_at(header, column).is_empty();
    let Some((_, cell)) = row.iter().enumerate().rfind(is_loose) else { return Ok(()) };
    let is_past_names = header.iter().rposition(|name| !name.text.is_empty())
        < row.iter().rposition(|cell| !cell.text.is_empty());
    if row.len() <= header.len() || !is_past_names {
        return Ok(());
    }
    let error =
        cell.place.error("this cell has no header above it").and_at(&header[0].place, "the header row");
    Err(error.help("name the column, or quote a cell that holds the separator"))
}

/// Gives each row a cell under each header, and each column that holds anything a header.
pub(super) fn lined_up(
    mut header: Vec<SheetCell>,
    mut rows: Vec<SheetRow>,
    frame: &Frame,
    may_shift: bool,
) -> Result<Sheet> {
    let mut is_kept: Vec<bool> = header.iter().map(|cell| !loose_name(&cell.text).is_empty()).collect();
    for (column, cell) in
        rows.iter().flat_map(|row| row.iter().enumerate()).filter(|(_, cell)| !cell.text.is_empty())
    {
        if header.len() <= column {
            header.resize(column + 1, SheetCell::after(cell));
            is_kept.resize(column + 1, false);
        }
        is_kept[column] = true;
        if header[column].text.is_empty() {
            header[column] = SheetCell { text: frame.name(column), place: cell.place.clone() };
        }
    }
    let keep = |cells: &mut Vec<SheetCell>| {
        let mut is_kept = is_kept.iter();
        cells.retain(|_| is_kept.next() == Some(&true));
    };
    keep(&mut header);
    TABLE_CELLS.check(rows.len() * header.len())?;
    NAMES.check(header.len())?;
    for row in &mut rows {
        let end = SheetCell::after(&row[row.len() - 1]);
        keep(&mut row.cells);
        row.missing = if may_shift { header.len() - row.len() } else { 0 };
        row.cells.resize(header.len(), end);
    }
    Ok(Sheet::new(header, rows))
}

/// The position of the header among `rows`, below any titles and comments.
fn find(rows: &[SheetRow], is_known: &dyn Fn(&str) -> bool, warnings: &mut Vec<Error>) -> usize {
    if let Some(header_at) = under_comments(rows, is_known) {
        return header_at;
    }
    let top = &rows[..rows.len().min(TOP_ROWS)];
    let widest = top.iter().map(|row| filled(row)).max().unwrap_or(0);
    let has_empty_corner = |at: usize| {
        let is_over_figure = rows.get(at + 1).is_some_and(|next| is_figure(text_at(next, 1)));
        widest == 2 && text_at(&top[at], 0).is_empty() && !text_at(&top[at], 1).is_empty() && is_over_figure
    };
    let candidates: Vec<usize> =
        (0..top.len()).filter(|&at| filled(&top[at]) * 2 > widest || has_empty_corner(at)).collect();
    // Under a full row of words, `HP,40,25` is a row of data that starts with a stat's name.
    let is_data = |at: usize| {
        top[at].iter().any(|cell| is_figure(&cell.text))
            && !top[at].iter().any(|cell| is_label_header(&cell.text))
            && top[..at]
                .iter()
                .any(|above| filled(above) + 1 >= widest.max(3) && above.iter().all(is_word_or_empty))
    };
    let is_marked = |&at: &usize| top[at].iter().any(|cell| is_known(&cell.text)) && !is_data(at);
    if let Some(known) = candidates.iter().copied().find(is_marked) {
        return known;
    }
    let Some(&first) = candidates.first() else { return 0 };
    let is_wordy = |at: &usize| filled(&top[*at]) + 1 >= widest && top[*at].iter().all(is_word_or_empty);
    let is_wider =
        |at: &usize| filled(&top[*at]) > filled(&top[first]) + usize::from(top[first][0].text.is_empty());
    let later = candidates[1..].iter().copied().filter(is_wordy);
    let over_figures = later.clone().find(|&at| heads_figures(&rows[at], &rows[at + 1..]));
    let wider = later.clone().find(is_wider).filter(|&at| at == candidates[1]);
    let Some(header_at) = over_figures.filter(|&at| !has_data(&top[first + 1..at])).or(wider) else {
        return first;
    };
    let warning =
        top[header_at][0].place.error("this row looks like the header, so the rows above it are left out");
    warnings.push(warning.help("a `range` says where the table starts"));
    header_at
}

/// The position of a clear header under leading comments, which may name columns too.
/// Without one, `# name,ac` may be the header itself.
fn under_comments(rows: &[SheetRow], is_known: &dyn Fn(&str) -> bool) -> Option<usize> {
    let at = rows.iter().take(TOP_ROWS).position(|row| !is_comment(text_at(row, 0))).filter(|&at| at > 0)?;
    let row = &rows[at];
    let has = |holds: &dyn Fn(&str) -> bool| row.iter().any(|cell| holds(&cell.text));
    let is_marked = has(&is_label_header) || (has(is_known) && heads_figures(row, &rows[at + 1..]));
    (is_marked && filled(row) > 1 && row.iter().all(is_word_or_empty)).then_some(at)
}

/// Whether a cell could be part of a header: it is empty, or has letters and is no figure or `n/a`.
pub(super) fn is_word_or_empty(cell: &SheetCell) -> bool {
    let text = &cell.text;
    text.is_empty()
        || (!is_figure(text) && text.contains(char::is_alphabetic) && !text.eq_ignore_ascii_case("n/a"))
}

/// Whether a word of `row` has several figures below it, and nothing else.
fn heads_figures(row: &[SheetCell], below: &[SheetRow]) -> bool {
    (0..row.len()).filter(|&column| !row[column].text.is_empty()).any(|column| {
        let texts =
            below.iter().take(TOP_ROWS).map(|row| text_at(row, column)).filter(|text| !text.is_empty());
        texts.clone().count() >= 2 && texts.clone().all(is_figure)
    })
}

/// Whether several rows have a figure. One alone may be a title's date or version.
fn has_data(rows: &[SheetRow]) -> bool {
    rows.iter().filter(|row| row.iter().any(|cell| is_figure(&cell.text))).count() > 1
}

/// Settles a first column with no header: a matrix's labels are headed `name`, and a data frame's index is cleared.
fn settle_corner(header: &mut [SheetCell], body: &mut [SheetRow]) {
    let first_named = header.iter().position(|cell| !cell.text.is_empty()).unwrap_or(0);
    let Some(corner) = first_named.checked_sub(1) else { return };
    let mut texts = body.iter().map(|row| text_at(row, corner));
    if texts.clone().all(str::is_empty) {
        return;
    }
    let has_names = header.iter().any(|cell| is_label_header(&cell.text));
    let counts_from_zero = texts.clone().enumerate().all(|(index, text)| text.parse() == Ok(index));
    let has_words_beside = body.iter().all(|row| row.get(first_named).is_some_and(is_word_or_empty));
    let is_index = if has_names {
        texts.all(|text| text.is_empty() || text.parse::<u64>().is_ok())
    } else {
        counts_from_zero && has_words_beside && header.len() > first_named + 1
    };
    if is_index {
        for cell in body.iter_mut().filter_map(|row| row.cells.get_mut(corner)) {
            cell.text.clear();
        }
    } else if !has_names {
        header[corner].text = "name".into();
    }
}
