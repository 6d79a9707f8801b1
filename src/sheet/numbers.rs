//! Numbers as sheets write them: `1.5` or `1,5`, with or without marks between thousands.

use super::{Sheet, SheetCell};
use crate::error::Result;
use crate::value::Literal;

/// A sheet's decimal mark, where its cells or its separator give it away.
#[derive(Clone, Copy)]
pub(crate) struct Notation {
    pub(super) decimal_mark: Option<char>,
}

impl Notation {
    pub(super) const POINT: Self = Self { decimal_mark: Some('.') };

    pub fn of(sheet: &Sheet) -> Self {
        let Some(separator) = sheet.separator else { return sheet.trimmed.unwrap_or(Self::POINT) };
        let texts = || sheet.rows.iter().flatten().map(|cell| cell.text.as_str());
        let proves = |mark: char, other: char| {
            texts().any(|text| read(text, mark).is_some() && read(text, other).is_none())
        };
        let may_use_comma =
            || separator == b';' || texts().any(|text| text.contains(',') && is_ambiguous(text));
        let decimal_mark = match (proves('.', ','), proves(',', '.')) {
            (false, true) => Some(','),
            (true, true) => None,
            (false, false) if may_use_comma() => None,
            _ => Some('.'),
        };
        Self { decimal_mark }
    }

    /// The cell as a number, if it is nothing but one.
    pub fn plain_number(self, cell: &SheetCell) -> Option<Result<Literal>> {
        self.number_in(&cell.text, cell)
    }

    /// Also the 14 of `14 (natural)`, and a fraction such as `1/8`.
    pub fn number(self, cell: &SheetCell) -> Option<Result<Literal>> {
        let before_note = cell.text.strip_suffix(')').and_then(|text| text.split_once('('));
        let text = before_note.map_or(&*cell.text, |(before, _)| before.trim_end());
        self.number_in(text, cell).or_else(|| fraction(text).map(Ok))
    }

    fn number_in(self, text: &str, cell: &SheetCell) -> Option<Result<Literal>> {
        match self.decimal_mark {
            Some(mark) => read(text, mark).map(Ok),
            None if is_ambiguous(text) => Some(Err(cell
                .place
                .error(format!("`{text}` is ambiguous: its mark may stand for thousands or for decimals"))
                .help(format!("write `{}` or `{text}0`", text.replace(['.', ','], ""))))),
            None => read(text, '.').or_else(|| read(text, ',')).map(Ok),
        }
    }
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
