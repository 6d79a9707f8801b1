//! Tells a table's header from the titles above it, and lines the rows up under it.

use super::words::{is_comment, is_figure};
use super::{Sheet, SheetCell, TOP, filled, is_label_header};
use crate::error::{Error, Result};
use crate::limits::{NAMES, TABLE_CELLS};

pub(super) fn split(rows: Vec<Vec<SheetCell>>, file: &str, is_known: &dyn Fn(&str) -> bool) -> Result<Sheet> {
    let mut warnings = Vec::new();
    let header_at = find(&rows, is_known, &mut warnings);
    Ok(Sheet { warnings, ..split_at(rows, header_at, file)? })
}

pub(super) fn split_at(mut rows: Vec<Vec<SheetCell>>, header_at: usize, file: &str) -> Result<Sheet> {
    if rows.len() < header_at + 2 {
        return Err(Error::new(format!("{file} has no rows under a header")));
    }
    let mut body = rows.split_off(header_at + 1);
    let mut header = rows.swap_remove(header_at);
    settle_corner(&mut header, &mut body);
    TABLE_CELLS.check(body.len() * filled(&header))?;
    NAMES.check(filled(&header))?;
    for row in &mut body {
        *row = under_header(std::mem::take(row), &header)?;
    }
    header.retain(|cell| !cell.text.is_empty());
    Ok(Sheet::new(header, body))
}

fn text_at(row: &[SheetCell], column: usize) -> &str {
    row.get(column).map_or("", |cell| &cell.text)
}

fn find(rows: &[Vec<SheetCell>], is_known: &dyn Fn(&str) -> bool, warnings: &mut Vec<Error>) -> usize {
    if let Some(header_at) = under_comments(rows, is_known) {
        return header_at;
    }
    let top = &rows[..rows.len().min(TOP)];
    let widest = top.iter().map(|row| filled(row)).max().unwrap_or(0);
    let has_empty_corner = |at: usize| {
        let is_over_figure = rows.get(at + 1).is_some_and(|next| is_figure(text_at(next, 1)));
        widest == 2 && text_at(&top[at], 0).is_empty() && !text_at(&top[at], 1).is_empty() && is_over_figure
    };
    let candidates: Vec<usize> =
        (0..top.len()).filter(|&at| filled(&top[at]) * 2 > widest || has_empty_corner(at)).collect();
    if let Some(&known) = candidates.iter().find(|&&at| top[at].iter().any(|cell| is_known(&cell.text))) {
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
    warnings.push(warning.help("a column called `name` marks the header"));
    header_at
}

/// A comment may name columns too. But with no clear header below it, `# name,ac` is the header itself.
fn under_comments(rows: &[Vec<SheetCell>], is_known: &dyn Fn(&str) -> bool) -> Option<usize> {
    let at = rows.iter().take(TOP).position(|row| !is_comment(text_at(row, 0))).filter(|&at| at > 0)?;
    let row = &rows[at];
    let has = |holds: &dyn Fn(&str) -> bool| row.iter().any(|cell| holds(&cell.text));
    let is_marked = has(&is_label_header) || (has(is_known) && heads_figures(row, &rows[at + 1..]));
    (is_marked && filled(row) > 1 && row.iter().all(is_word_or_empty)).then_some(at)
}

fn is_word_or_empty(cell: &SheetCell) -> bool {
    let text = &cell.text;
    text.is_empty()
        || (!is_figure(text) && text.contains(char::is_alphabetic) && !text.eq_ignore_ascii_case("n/a"))
}

/// Whether a word of `row` has several figures below it, and nothing else.
fn heads_figures(row: &[SheetCell], below: &[Vec<SheetCell>]) -> bool {
    (0..row.len()).filter(|&column| !row[column].text.is_empty()).any(|column| {
        let texts = below.iter().take(TOP).map(|row| text_at(row, column)).filter(|text| !text.is_empty());
        texts.clone().count() >= 2 && texts.clone().all(is_figure)
    })
}

/// One row with a figure may be a title's date or version.
fn has_data(rows: &[Vec<SheetCell>]) -> bool {
    rows.iter().filter(|row| row.iter().any(|cell| is_figure(&cell.text))).count() > 1
}

/// A first column with no header holds a matrix's labels, or else a data frame's row numbers, which go.
fn settle_corner(header: &mut [SheetCell], body: &mut [Vec<SheetCell>]) {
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
        for cell in body.iter_mut().filter_map(|row| row.get_mut(corner)) {
            cell.text.clear();
        }
    } else if !has_names {
        header[corner].text = "name".into();
    }
}

/// The row's cell under each header, empty where the row stops short.
fn under_header(row: Vec<SheetCell>, header: &[SheetCell]) -> Result<Vec<SheetCell>> {
    let end = row[row.len() - 1].place.clone();
    let mut cells = Vec::new();
    for (index, cell) in row.into_iter().enumerate() {
        if header.get(index).is_some_and(|header| !header.text.is_empty()) {
            cells.push(cell);
        } else if !cell.text.is_empty() {
            let error = cell
                .place
                .error("this cell has no header above it")
                .and_at(&header[0].place, "the header row");
            return Err(error.help("name the column, or quote a cell that holds the separator"));
        }
    }
    cells.resize_with(filled(header), || SheetCell { text: String::new(), place: end.clone() });
    Ok(cells)
}
