//! Numbers as sheets write them: `1.5` or `1,5`, with or without marks between thousands.

use super::{Sheet, SheetCell};
use crate::error::{Error, Result};
use crate::value::Literal;

/// A sheet's decimal mark, where its cells or its separator give it away.
#[derive(Clone, Copy)]
pub(crate) struct Notation {
    pub(super) decimal_mark: Option<char>,
    basis: Basis,
}

/// What a decimal mark rests on.
#[derive(Clone, Copy, PartialEq)]
enum Basis {
    /// The kind of file, or its preface.
    Format,
    Cells,
    /// Nothing tells, and stored tables rely on the point.
    Default,
}

impl Notation {
    pub(super) const POINT: Self = Self::declared(Some('.'));

    pub(super) const fn declared(decimal_mark: Option<char>) -> Self {
        Self { decimal_mark, basis: Basis::Format }
    }

    pub fn of(sheet: &Sheet) -> Self {
        if let Some(notation) = sheet.shown_notation {
            return notation;
        }
        let Some(separator) = sheet.separator else { return sheet.trimmed.unwrap_or(Self::POINT) };
        let texts = || sheet.rows.iter().flatten().map(|cell| cell.text.as_str());
        let is_proved = |mark: char| texts().any(|text| proves(text, mark));
        let may_use_comma =
            || separator == b';' || texts().any(|text| text.contains(',') && is_ambiguous(text));
        let decimal_mark = match (is_proved('.'), is_proved(',')) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            (true, true) => None,
            (false, false) if may_use_comma() => thousands_mark(sheet, separator).map(other_mark),
            (false, false) => return Self { decimal_mark: Some('.'), basis: Basis::Default },
        };
        Self { decimal_mark, basis: Basis::Cells }
    }

    /// A warning if a mark in this `column` is read as decimals, but may well stand for thousands.
    pub fn doubt(self, column: &[SheetCell]) -> Option<Error> {
        let mark = self.decimal_mark.filter(|_| self.basis != Basis::Format)?;
        let texts = || column.iter().map(|cell| without_note(&cell.text));
        let cell = column.iter().find(|cell| is_ambiguous_by(without_note(&cell.text), mark))?;
        // The proof in another column may be a version such as `1.2`.
        let is_odd = || !texts().any(|text| proves(text, mark)) && looks_grouped(texts(), mark, 100);
        let cause = match self.basis {
            Basis::Default => {
                "no number in the file shows whether its point stands for decimals or thousands"
            }
            _ if is_odd() => "other columns have this mark for decimals, but this one looks like thousands",
            _ => return None,
        };
        let text = without_note(&cell.text);
        let warning =
            cell.place.error(format!("`{text}` is ambiguous, and is read as {}", read(text, mark)?.text()));
        Some(warning.note(cause).help(clearer(text)))
    }

    /// The cell as a number, if it is nothing but one.
    pub fn plain_number(self, cell: &SheetCell) -> Option<Result<Literal>> {
        self.number_in(&cell.text, cell)
    }

    /// Also the 14 of `14 (natural)`, and a fraction such as `1/8`.
    pub fn number(self, cell: &SheetCell) -> Option<Result<Literal>> {
        let text = without_note(&cell.text);
        self.number_in(text, cell).or_else(|| fraction(text).map(Ok))
    }

    fn number_in(self, text: &str, cell: &SheetCell) -> Option<Result<Literal>> {
        match self.decimal_mark {
            Some(mark) => read(text, mark).map(Ok),
            None if is_ambiguous(text) => Some(Err(cell
                .place
                .error(format!("`{text}` is ambiguous: its mark may stand for thousands or for decimals"))
                .help(clearer(text)))),
            None => read(text, '.').or_else(|| read(text, ',')).map(Ok),
        }
    }
}

impl Sheet {
    /// Keeps the decimal mark that its cells show, before rows go that may be the ones to show it.
    pub fn keep_notation(&mut self) {
        let notation = Notation::of(self);
        let is_shown = notation.basis == Basis::Cells && notation.decimal_mark.is_some();
        self.shown_notation = is_shown.then_some(notation);
    }
}

/// The mark that some column shows to stand for thousands, where no one number does.
fn thousands_mark(sheet: &Sheet, separator: u8) -> Option<char> {
    let column_shows = |column: usize, mark: char| {
        let mut texts = sheet.rows.iter().map(|row| without_note(&row[column].text));
        // Beside a small number, `1,250` may have been typed as decimals; a quoted one was written by a program.
        let least = if separator == b',' && mark == ',' { 1 } else { 100 };
        let is_fractional = |text: &str| {
            is_ambiguous_by(text, mark) && read(text, mark).is_some_and(|number| number.whole().is_none())
        };
        looks_grouped(texts.clone(), mark, least)
            || (sheet.int_columns.contains(&column) && texts.any(is_fractional))
    };
    // Semicolons part the cells where the comma is the decimal mark.
    let mark = if separator == b';' { '.' } else { ',' };
    (0..sheet.header.len()).any(|column| column_shows(column, mark)).then_some(mark)
}

/// A number, and what its last digit counts. The `likelier_mark` for decimals is tried first.
pub(super) fn shown_number(text: &str, likelier_mark: char) -> Option<(f64, f64)> {
    let text = without_note(text);
    let mut marks = [likelier_mark, other_mark(likelier_mark)].into_iter();
    let (number, mark) = marks.find_map(|mark| Some((read(text, mark)?.number()?, mark)))?;
    let decimals =
        text.split_once(mark).map_or(0, |(_, rest)| rest.chars().take_while(char::is_ascii_digit).count());
    let unit = if text.ends_with('%') { 0.01 } else { 1.0 };
    Some((number, unit * 0.1_f64.powf(decimals as f64)))
}

fn without_note(text: &str) -> &str {
    let before_note = text.strip_suffix(')').and_then(|text| text.split_once('('));
    before_note.map_or(text, |(before, _)| before.trim_end())
}

fn clearer(ambiguous: &str) -> String {
    let (number, sign) = ambiguous.split_at(ambiguous.trim_end_matches(['%', ' ']).len());
    format!("write `{}{sign}` or `{number}0{sign}`", number.replace(['.', ','], ""))
}

/// Only a proper fraction in its lowest terms: `10/20` and `5/3` are as often two numbers.
fn fraction(text: &str) -> Option<Literal> {
    let (units, fraction) = text.split_once(' ').unwrap_or(("0", text));
    let (above, below) = fraction.split_once('/')?;
    let units: u32 = units.parse().ok()?;
    let above: u8 = above.parse().ok()?;
    let below: u8 = below.parse().ok()?;
    let has_common_factor =
        (2..=above).any(|factor| above.is_multiple_of(factor) && below.is_multiple_of(factor));
    let is_proper = (1..below).contains(&above) && !has_common_factor;
    is_proper.then(|| Literal::Float(f64::from(units) + f64::from(above) / f64::from(below)))
}

fn is_ambiguous(text: &str) -> bool {
    read(text, '.').zip(read(text, ',')).is_some_and(|(a, b)| a != b)
}

fn is_ambiguous_by(text: &str, mark: char) -> bool {
    text.contains(mark) && is_ambiguous(text)
}

/// Whether `text` is a number only with this decimal mark.
fn proves(text: &str, decimal_mark: char) -> bool {
    read(text, decimal_mark).is_some() && read(text, other_mark(decimal_mark)).is_none()
}

fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// Whether `1,500` stands beside a bare number from `least` to 999. What pads 1.5 so would pad that too.
fn looks_grouped<'a>(mut column: impl Iterator<Item = &'a str> + Clone, mark: char, least: u64) -> bool {
    let largest_bare = column.clone().filter_map(|text| text.parse::<u64>().ok()).max();
    largest_bare.is_some_and(|bare| (least..1000).contains(&bare))
        && column.any(|text| text.ends_with('0') && is_ambiguous_by(text, mark))
}

fn read(text: &str, decimal_mark: char) -> Option<Literal> {
    match text.strip_suffix('%') {
        Some(count) => read_plain(count.trim_end(), decimal_mark)?.number().map(Literal::Percent),
        None => read_plain(text, decimal_mark),
    }
}

fn read_plain(text: &str, decimal_mark: char) -> Option<Literal> {
    let digits = text.trim_start_matches(['+', '-', '−']);
    let sign = match &text[..text.len() - digits.len()] {
        "" | "+" => "",
        "-" | "−" => "-",
        _ => return None,
    };
    let (whole, fraction) =
        digits.split_once(decimal_mark).map_or((digits, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'', '’', '_', '\u{a0}', '\u{202f}']).collect();
    let is_grouped_by_three = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..]
            .iter()
            .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
    if groups.len() > 1 && !is_grouped_by_three {
        return None;
    }
    let fraction = fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default();
    Some(Literal::guess(&format!("{sign}{}{fraction}", groups.concat())))
        .filter(|literal| literal.number().is_some())
        .map(without_dust)
}

/// A program that exports its sums writes 14.000000000000002 for 14.
fn without_dust(literal: Literal) -> Literal {
    let Literal::Float(value) = literal else { return literal };
    let is_dust = value.abs() < 1e9 && (value - value.round()).abs() <= 4.0 * f64::EPSILON * value.abs();
    if is_dust { Literal::Float(value.round()) } else { literal }
}
