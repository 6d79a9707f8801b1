//! Dice as a value: `2d6 + 1d4 - 1`, before anything is rolled.

use std::fmt;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::{DICE, DICE_KINDS, DICE_NUMBER, DICE_TEXT};

/// A sum of dice and a flat number, in canonical form: like dice are gathered and the largest come first,
/// so two spellings of one roll are equal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dice {
    pub groups: Vec<DiceGroup>,
    pub flat: i64,
}

/// Like dice in a sum, such as `2d6` or `-1d4`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiceGroup {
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

    /// Parses `2d6+1`, `D3`, `4`, a range `3-7`, or `59 (7d10+21) fire`. `None` if the text is none of these.
    pub fn parse(text: &str) -> Option<Result<Self>> {
        let text = text.trim().to_lowercase().replace(['−', '–'], "-").replace(" to ", "-");
        let text = without_damage_types(text.strip_prefix("roll ").unwrap_or(&text));
        let Some((before, bracketed)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) else {
            return range(text).or_else(|| sum(text));
        };
        let outside = range(before).or_else(|| sum(before))?;
        let Some(dice) = outside.as_ref().ok().filter(|_| bracketed.contains(|c: char| c.is_ascii_digit()))
        else {
            return Some(outside);
        };
        let inside = range(bracketed)
            .or_else(|| sum(bracketed))
            .filter(|_| !bracketed.trim_start().starts_with(['+', '-']));
        let is_its_mean = bracketed.trim().parse().is_ok_and(|mean: f64| (mean - dice.mean()).abs() <= 0.5);
        let ends = |dice: &Self| (dice.least(), dice.greatest());
        Some(match inside {
            _ if is_its_mean => outside,
            Some(Err(error)) => Err(error),
            Some(Ok(inside)) if dice.groups.is_empty() && !inside.groups.is_empty() => Ok(inside),
            // Of `2-12 (2d6)` and `2d6 (2-12)`, the dice say more than their range.
            Some(Ok(inside)) if ends(&inside) == ends(dice) => {
                if bracketed.contains('d') {
                    Ok(inside)
                } else {
                    outside
                }
            }
            _ => Err(Error::new(format!("the bracket in `{text}` may or may not count")).help(
                "write all that is rolled as one sum, such as `1d6+1d6`, or put the rest in another column",
            )),
        })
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
        // A sum of fair dice is symmetric, so its mean is the middle of its range.
        (self.least() + self.greatest()) as f64 / 2.0
    }
}

const DAMAGE_TYPES: [&str; 20] = [
    "damage",
    "dmg",
    "acid",
    "bludgeoning",
    "cold",
    "electricity",
    "fire",
    "force",
    "ice",
    "lightning",
    "magic",
    "necrotic",
    "physical",
    "piercing",
    "poison",
    "psychic",
    "radiant",
    "slashing",
    "sonic",
    "thunder",
];

/// Strips the damage types that end `1d8 + 3 slashing damage`. Any other word may change the roll, as `twice` does.
pub(crate) fn without_damage_types(mut text: &str) -> &str {
    while let Some((before, word)) = text.trim_end().rsplit_once(' ')
        && DAMAGE_TYPES.iter().any(|known| known.eq_ignore_ascii_case(word))
    {
        text = before;
    }
    text.trim()
}

/// Parses unsigned digits. Too many give the greatest int, which no limit lets through.
fn whole(digits: &str) -> Option<i64> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(i64::MAX))
}

/// Parses a range such as `3-7`. Its numbers are equally likely, so it is one die and a flat part.
fn range(text: &str) -> Option<Result<Dice>> {
    let (low, high) = text.split_once('-')?;
    let low = whole(low.trim())?;
    let high = whole(high.trim())?;
    if low > high {
        let error = Error::new(format!("the range `{}` runs backwards", text.trim()));
        return Some(Err(error.help(format!("write `{high}-{low}`"))));
    }
    let die = Dice::of(1, (high - low).saturating_add(1));
    Some(die.and_then(|die| die.plus(&Dice::flat(low - 1)?)))
}

/// Parses terms and ranges joined by `+` and `-`.
fn sum(text: &str) -> Option<Result<Dice>> {
    let text = text.trim();
    if !text.starts_with(|c: char| c.is_ascii_digit() || "d+-".contains(c)) {
        return None;
    }
    if let Err(error) = DICE_TEXT.check(text.len()) {
        return text.chars().all(|c| c.is_ascii_digit() || " d+-%".contains(c)).then_some(Err(error));
    }
    let mut total = Ok(Dice::default());
    let mut is_subtracted = text.starts_with('-');
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    loop {
        let term_end = |from: usize| rest[from..].find(['+', '-']).map_or(rest.len(), |at| from + at);
        let mut end = term_end(0);
        let stands_apart = rest.len() == text.len() || rest.starts_with(' ');
        let pair = rest[end..].starts_with('-').then(|| &rest[..term_end(end + 1)]);
        let term = match pair.map(|pair| (pair, range(without_damage_types(pair)))) {
            Some((pair, Some(Ok(dice)))) if stands_apart && !pair.contains(" -") && !pair.contains("- ") => {
                end = pair.len();
                Ok(dice)
            }
            Some((pair, Some(Ok(_)))) if !is_subtracted => Err(range_or_difference(pair.trim())),
            _ => term(without_damage_types(&rest[..end]))?,
        };
        total = total.and_then(|total| if is_subtracted { total.minus(&term?) } else { total.plus(&term?) });
        if end == rest.len() {
            return Some(total);
        }
        is_subtracted = rest[end..].starts_with('-');
        rest = &rest[end + 1..];
    }
}

fn range_or_difference(pair: &str) -> Error {
    let error = Error::new(format!("`{pair}` may be a range or a subtraction"));
    error.help(format!(
        "write a range as in `1d4 + {}`, and a difference as one number",
        pair.replace(' ', "")
    ))
}

/// Parses `2d6`, `d%` or a plain number.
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
            ("1d8 (versatile)", "1d8", 1, 8),
            ("1d6+2 (5.5)", "1d6+2", 3, 8),
            ("2-12 (2d6)", "2d6", 2, 12),
            ("2d6 (2-12)", "2d6", 2, 12),
            ("3-7+1", "1d5+3", 4, 8),
            ("3 to 7 - 1", "1d5+1", 2, 6),
            ("10-20 + 5-10", "1d11+1d6+13", 15, 30),
            ("1-6 + 1d4", "1d6+1d4", 2, 10),
            ("1d8+3-1", "1d8+2", 3, 10),
            ("1d8-1-2", "1d8-3", -2, 5),
            ("1d8 + 3 slashing", "1d8+3", 4, 11),
            ("7 (1d8 + 3) Slashing damage", "1d8+3", 4, 11),
            ("1d6 fire + 1d4 cold", "1d6+1d4", 2, 10),
            ("7 (2d6 fire)", "2d6", 2, 12),
            ("roll 2D6+1", "2d6+1", 3, 13),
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
        for text in ["", "d", "2d", "1d6+", "1d6 2", "1d6*2", "4d6kh3", "1.5", "15%", "1d6 twice", "sword"] {
            assert!(Dice::parse(text).is_none(), "{text}");
        }
        let kinds: Vec<String> = (1..=21).map(|sides| format!("d{sides}")).collect();
        let impossible = ["7-3", "2d0", "10001d6", "9999d6+2d4", "d99999999999999999999", &kinds.join("+")];
        let unclear = ["1d8+3-5", "3 - 7 + 1", "1d6 (+1d6 fire)", "5 (+1d6)", "1d6 (x2)", "1d8 (1d10)"];
        for text in impossible.into_iter().chain(unclear) {
            assert!(Dice::parse(text).unwrap().is_err(), "{text}");
        }
    }
}
