//! Dice as a value: `2d6 + 1d4 - 1`, before anything is rolled.

use std::fmt;

use crate::error::{Error, Result};
use crate::limits::{DICE, DICE_KINDS, DICE_NUMBER, DICE_TEXT};

/// Like dice are gathered and the largest come first, so two spellings of one roll are equal.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Dice {
    pub groups: Vec<DiceGroup>,
    pub flat: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DiceGroup {
    pub is_subtracted: bool,
    pub count: i64,
    pub sides: i64,
}

impl Dice {
    pub fn flat(flat: i64) -> Result<Self> {
        DICE_NUMBER.check(flat.unsigned_abs())?;
        Ok(Self { groups: Vec::new(), flat })
    }

    pub fn of(count: i64, sides: i64) -> Result<Self> {
        if count == 0 {
            return Ok(Self::default());
        }
        if count < 0 || sides < 1 {
            return Err(Error::new(format!("there are no such dice as {count}d{sides}")));
        }
        DICE.check(count)?;
        DICE_NUMBER.check(sides)?;
        Ok(Self { groups: vec![DiceGroup { is_subtracted: false, count, sides }], flat: 0 })
    }

    /// `2d6+1`, `D3`, `4`, a range `3-7`, or `59 (7d10+21)`. `None` if the text is none of these.
    pub fn parse(text: &str) -> Option<Result<Self>> {
        let text = text.trim().to_lowercase().replace(['−', '–'], "-");
        let Some((before, bracketed)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) else {
            return range(&text).or_else(|| sum(&text));
        };
        let outside = range(before).or_else(|| sum(before))?;
        let is_average = outside.as_ref().is_ok_and(|dice| dice.groups.is_empty());
        let has_die =
            bracketed.split('d').skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit()));
        // The 7 of `7 (2d6 fire)` would be a guess.
        if is_average && has_die { sum(bracketed) } else { Some(outside) }
    }

    pub fn plus(&self, other: &Self) -> Result<Self> {
        let mut total = Self::flat(self.flat + other.flat)?;
        total.groups = [&self.groups[..], &other.groups].concat();
        total.groups.sort_by_key(|group| (group.is_subtracted, -group.sides));
        total.groups.dedup_by(|later, kept| {
            let is_alike = later.is_subtracted == kept.is_subtracted && later.sides == kept.sides;
            if is_alike {
                kept.count += later.count;
            }
            is_alike
        });
        DICE_KINDS.check(total.groups.len())?;
        DICE.check(total.groups.iter().map(|group| group.count).sum::<i64>())?;
        Ok(total)
    }

    pub fn minus(&self, other: &Self) -> Result<Self> {
        let negated = |group: &DiceGroup| DiceGroup { is_subtracted: !group.is_subtracted, ..*group };
        self.plus(&Self { groups: other.groups.iter().map(negated).collect(), flat: -other.flat })
    }

    pub fn least(&self) -> i64 {
        let least = |group: &DiceGroup| group.count * if group.is_subtracted { -group.sides } else { 1 };
        self.flat + self.groups.iter().map(least).sum::<i64>()
    }

    pub fn greatest(&self) -> i64 {
        let greatest = |group: &DiceGroup| group.count * if group.is_subtracted { -1 } else { group.sides };
        self.flat + self.groups.iter().map(greatest).sum::<i64>()
    }

    pub fn mean(&self) -> f64 {
        (self.least() + self.greatest()) as f64 / 2.0
    }
}

/// Too many digits give the greatest int, which no limit lets through.
fn whole(digits: &str) -> Option<i64> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(i64::MAX))
}

/// Each number of a range is as likely as the next, so it is one die and a flat part.
fn range(text: &str) -> Option<Result<Dice>> {
    let (low, high) = text.split_once('-').or_else(|| text.split_once(" to "))?;
    let low = whole(low.trim())?;
    let high = whole(high.trim())?;
    if low > high {
        let error = Error::new(format!("the range `{}` runs backwards", text.trim()));
        return Some(Err(error.help(format!("write `{high}-{low}`"))));
    }
    let die = Dice::of(1, (high - low).saturating_add(1));
    Some(die.and_then(|die| die.plus(&Dice::flat(low - 1)?)))
}

fn sum(text: &str) -> Option<Result<Dice>> {
    let text = text.trim();
    let is_spelled_with = |c: char| c.is_ascii_digit() || c.is_whitespace() || "d+-%".contains(c);
    if !text.chars().all(is_spelled_with) {
        return None;
    }
    if let Err(error) = DICE_TEXT.check(text.len()) {
        return Some(Err(error));
    }
    let mut total = Ok(Dice::default());
    let mut is_subtracted = text.starts_with('-');
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    loop {
        let end = rest.find(['+', '-']).unwrap_or(rest.len());
        let term = term(rest[..end].trim())?;
        total = total.and_then(|total| if is_subtracted { total.minus(&term?) } else { total.plus(&term?) });
        if end == rest.len() {
            return Some(total);
        }
        is_subtracted = rest[end..].starts_with('-');
        rest = &rest[end + 1..];
    }
}

fn term(text: &str) -> Option<Result<Dice>> {
    let Some((count, sides)) = text.split_once('d') else { return Some(Dice::flat(whole(text)?)) };
    let count = if count.is_empty() { 1 } else { whole(count.trim_end())? };
    let sides = if sides == "%" { 100 } else { whole(sides.trim_start())? };
    Some(Dice::of(count, sides))
}

impl fmt::Display for Dice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, DiceGroup { is_subtracted, count, sides }) in self.groups.iter().enumerate() {
            if *is_subtracted {
                f.write_str("-")?;
            } else if position > 0 {
                f.write_str("+")?;
            }
            write!(f, "{count}d{sides}")?;
        }
        match self.flat {
            flat if self.groups.is_empty() => write!(f, "{flat}"),
            0 => Ok(()),
            flat => write!(f, "{flat:+}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dice_are_read_as_people_write_them() {
        for (text, tidy, least, greatest) in [
            ("2d6+1", "2d6+1", 3, 13),
            ("D3", "1d3", 1, 3),
            (" 1d6 + 1D8 − 1 ", "1d8+1d6-1", 1, 13),
            ("d6+2+d6", "2d6+2", 4, 14),
            ("d20-d4", "1d20-1d4", -3, 19),
            ("-4", "-4", -4, -4),
            ("0d6", "0", 0, 0),
            ("d%", "1d100", 1, 100),
            ("3-7", "1d5+2", 3, 7),
            ("0 – 2", "1d3-1", 0, 2),
            ("59 (7d10 + 21)", "7d10+21", 28, 91),
            ("1d8 (1d10 in two hands)", "1d8", 1, 8),
            ("14 (hide)", "14", 14, 14),
        ] {
            let dice = Dice::parse(text).unwrap().unwrap();
            assert_eq!(
                (&*dice.to_string(), dice.least(), dice.greatest()),
                (tidy, least, greatest),
                "{text}"
            );
        }
    }

    #[test]
    fn other_text_is_no_dice_and_impossible_dice_are_errors() {
        for text in ["", "d", "2d", "1d6+", "1d6 2", "1d6*2", "4d6kh3", "1.5", "15%", "7 (2d6 fire)", "sword"]
        {
            assert!(Dice::parse(text).is_none(), "{text}");
        }
        let kinds: Vec<String> = (1..=21).map(|sides| format!("d{sides}")).collect();
        for text in ["7-3", "2d0", "10001d6", "9999d6+2d4", "d99999999999999999999", &kinds.join("+")] {
            assert!(Dice::parse(text).unwrap().is_err(), "{text}");
        }
    }
}
