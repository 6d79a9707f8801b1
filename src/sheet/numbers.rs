//! Numbers as sheets write them: `1.5` or `1,5`, with or without marks between thousands.

use super::{Sheet, SheetCell};
use crate::error::Result;
use crate::value::Literal;

/// A sheet's decimal mark, where its cells or its separator give it away.
pub(crate) struct Notation {
    decimal_mark: Option<char>,
}

impl Notation {
    pub fn of(sheet: &Sheet) -> Self {
        let Some(separator) = sheet.separator else { return Self { decimal_mark: Some('.') } };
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

    /// A number, or else the cell's text.
    pub fn literal(&self, cell: &SheetCell) -> Result<Literal> {
        let text = &cell.text;
        match self.decimal_mark {
            None if is_ambiguous(text) => Err(cell
                .place
                .error(format!("`{text}` is ambiguous: its mark may stand for thousands or for decimals"))
                .help(format!("write `{}` or `{text}0`", text.replace(['.', ','], "")))),
            mark => {
                let number =
                    read(text, mark.unwrap_or('.')).or_else(|| read(text, ',').filter(|_| mark.is_none()));
                Ok(number.unwrap_or_else(|| Literal::Text(text.clone())))
            }
        }
    }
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
}
