//! A plain value as the user wrote it, before it meets a type.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::number::hundredth;

use super::{Dice, Unit};

/// A value from a scenario, a cell or the command line, not yet checked against a type.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Int(i64),
    Float(f64),
    /// The number before a `%`.
    Percent(f64),
    Bool(bool),
    Text(String),
}

impl Literal {
    /// Reads text from the command line, which has no quotes to tell its type by.
    pub fn guess(text: &str) -> Self {
        let float = || text.parse().ok().filter(|value: &f64| value.is_finite()).map(Self::Float);
        let truth = || text.to_lowercase().parse().ok().map(Self::Bool);
        text.parse()
            .ok()
            .map(Self::Int)
            .or_else(float)
            .or_else(truth)
            .unwrap_or_else(|| Self::Text(text.into()))
    }

    /// Text such as `15%` as a number.
    pub fn percent(text: &str) -> Option<Self> {
        Self::guess(text.strip_suffix('%')?.trim_end()).number().map(Self::Percent)
    }

    /// The unit that the number is written in; `None` for zero, which is the same in any.
    pub fn unit(&self) -> Option<Unit> {
        match self {
            _ if self.number() == Some(0.0) => None,
            Self::Percent(_) => Some(Unit::Fraction),
            _ => Some(Unit::Plain),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Percent(count) => Some(hundredth(count)),
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    /// An int, or a float such as `1e6` that is one.
    pub fn whole(&self) -> Option<i64> {
        match *self {
            Self::Int(value) => Some(value),
            Self::Float(value) => (value.fract() == 0.0 && value.abs() < 9e18).then_some(value as i64),
            Self::Percent(count) => Self::Float(hundredth(count)).whole(),
            _ => None,
        }
    }

    /// The literal as dice. `taker` names what wants them, for the error.
    pub fn dice(&self, taker: &str) -> Result<Dice> {
        let read = match self {
            Self::Text(text) => Dice::parse(text),
            Self::Int(_) | Self::Float(_) => self.whole().map(Dice::flat),
            Self::Percent(_) | Self::Bool(_) => None,
        };
        read.unwrap_or_else(|| {
            let error = Error::new(format!("`{taker}` takes dice, not `{}`", self.text()));
            Err(error.help("dice are written `2d6+1`, `3-7` or `4`"))
        })
    }

    /// The error for `text` where `taker` wants a number.
    pub fn no_number(taker: &str, text: &str) -> Error {
        let error = Error::new(format!("`{taker}` takes a number, not `{text}`"));
        match Dice::parse(text) {
            Some(Ok(dice)) if !dice.groups.is_empty() => error.help(
                "these are dice: give them to an input of type `dice`, or read their `mean(…)` in a formula",
            ),
            _ if text.split('/').all(|part| part.trim().parse::<u32>().is_ok()) => {
                error.help("this may be two numbers: write a fraction with decimals")
            }
            _ => error,
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Int(value) => value.to_string(),
            Self::Float(value) => hitcurve_base::number::shortest(*value),
            Self::Percent(count) => format!("{}%", hitcurve_base::number::shortest(*count)),
            Self::Bool(value) => value.to_string(),
            Self::Text(text) => text.clone(),
        }
    }
}
