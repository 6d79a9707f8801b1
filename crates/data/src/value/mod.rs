//! The values and types that rules, scenarios and programs share.

mod dice;
mod hash;
mod lexicon;
mod literal;
mod unit;

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use hitcurve_base::number;

pub(crate) use dice::without_damage_types;
pub use dice::{Dice, DiceGroup};
pub use hash::{hash_text, mix};
pub use lexicon::{Lexicon, SymbolKey};
pub use literal::Literal;
pub use unit::Unit;

/// A scalar that rules compute with.
/// Choices, text and dice travel as the `Int` that [`Value::symbol`] gives; a [`Lexicon`] leads back.
#[derive(Clone, Copy, Debug, PartialEq)]
// A word-sized tag keeps copies to two whole words, which the specialiser makes many of.
#[repr(u64)]
pub enum Value {
    Int(i64),
    /// Always finite.
    Float(f64),
    Bool(bool),
}

impl Value {
    /// The int that stands for a word: its hash, whatever its letter case.
    pub fn symbol(word: &str) -> Self {
        Self::Int(hash_text(&word.to_lowercase()) as i64)
    }

    pub fn int(self) -> i64 {
        match self {
            Self::Int(value) => value,
            Self::Float(value) => value as i64,
            Self::Bool(value) => value.into(),
        }
    }

    pub fn float(self) -> f64 {
        match self {
            Self::Float(value) => value,
            other => other.int() as f64,
        }
    }

    pub fn is_true(self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// The sum: an int if both are ints, or else a float. `None` if it overflows.
    pub fn plus(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.checked_add(b).map(Self::Int),
            _ => Some(self.float() + other.float()).filter(|sum| sum.is_finite()).map(Self::Float),
        }
    }

    /// The value as 64 bits, which are equal for equal values of one type: -0 has those of 0.
    pub fn bits(self) -> u64 {
        match self {
            Self::Float(value) => (value + 0.0).to_bits(),
            other => other.int() as u64,
        }
    }

    /// Compares as numbers: exactly if both are ints, or else as floats.
    pub fn order(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(&b),
            _ => self.float().partial_cmp(&other.float()).unwrap_or(Ordering::Equal),
        }
    }

    pub fn min(self, other: Self) -> Self {
        if other.order(self).is_lt() { other } else { self }
    }

    pub fn max(self, other: Self) -> Self {
        if other.order(self).is_gt() { other } else { self }
    }

    /// The value's position among all values of its type: neighbours differ by one.
    pub fn rank(self) -> i64 {
        match self {
            Self::Float(value) if value < 0.0 => -((-value).to_bits() as i64),
            other => other.bits() as i64,
        }
    }

    /// The value of this one's type that has the given [`rank`](Self::rank).
    pub fn with_rank(self, rank: i64) -> Self {
        match self {
            Self::Int(_) => Self::Int(rank),
            Self::Float(_) => Self::Float(f64::from_bits(rank.unsigned_abs()).copysign(rank as f64)),
            Self::Bool(_) => Self::Bool(rank != 0),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => f.write_str(&number::shortest(value)),
            Self::Bool(value) => value.fmt(f),
        }
    }
}

/// A type of the rules language.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Int,
    Float,
    Bool,
    Text,
    Dice,
    /// A value of this type is the number of a list that the specialiser holds.
    List(Arc<Type>),
    /// One of a fixed set of words: an enumeration.
    Choice(Arc<[String]>),
}

impl Type {
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }

    /// Whether the type is text or a choice.
    pub fn is_word(&self) -> bool {
        matches!(self, Self::Text | Self::Choice(_))
    }

    /// Whether a value of type `other` may stand where this type is wanted.
    pub fn accepts(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float, Self::Int) => true,
            (Self::Choice(mine), Self::Choice(theirs)) => {
                Arc::ptr_eq(mine, theirs) || theirs.iter().all(|choice| mine.contains(choice))
            }
            _ => self == other,
        }
    }

    /// What a variable holds before it is assigned.
    pub fn zero(&self) -> Value {
        match self {
            Self::Int | Self::List(_) => Value::Int(0),
            Self::Float => Value::Float(0.0),
            Self::Bool => Value::Bool(false),
            Self::Text => Value::symbol(""),
            Self::Dice => Value::symbol("0"),
            Self::Choice(choices) => Value::symbol(&choices[0]),
        }
    }

    /// The words of a choice; empty for any other type.
    pub fn choices(&self) -> &[String] {
        if let Self::Choice(choices) = self { choices } else { &[] }
    }

    /// The word among this type's choices whose symbol is `value`.
    pub fn choice_name(&self, value: Value) -> Option<&str> {
        self.choices().iter().map(String::as_str).find(|choice| Value::symbol(choice) == value)
    }

    /// A value of this type as text for people.
    pub fn show(&self, value: Value, lexicon: &Lexicon) -> String {
        match self {
            Self::Int | Self::Float | Self::Bool => value.to_string(),
            Self::List(_) => "a list".into(),
            Self::Text => lexicon.word(value).to_string(),
            Self::Dice => lexicon.dice(value).to_string(),
            Self::Choice(_) => self.choice_name(value).unwrap_or_default().into(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int => f.write_str("int"),
            Self::Float => f.write_str("float"),
            Self::Bool => f.write_str("bool"),
            Self::Text => f.write_str("text"),
            Self::Dice => f.write_str("dice"),
            Self::List(item) if **item == Self::Int => f.write_str("list"),
            Self::List(item) => write!(f, "list of {item}"),
            Self::Choice(choices) => f.write_str(&choices.join(" | ")),
        }
    }
}
