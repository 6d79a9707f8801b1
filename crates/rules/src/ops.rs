//! What each operator and roll means for single values. Every evaluator defers to this file.

use std::fmt;

use hitcurve_data::value::Value::{self, Bool, Float, Int};

/// An operator or a built-in function of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    Abs,
    ToFloat,
    Trunc,
    Floor,
    Ceil,
    Round,
    /// Rounds a float to single precision.
    F32,
    /// The int unchanged, or a fault if it does not fit 32 bits.
    I32,
    Sqrt,
    Exp,
    Ln,
}

/// An operator of two values. Both have the same type: the checker has widened where needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Remainder,
    Power,
    Min,
    Max,
    /// `(low, high)` of a `clamp`: gives `high`, or a fault if it lies below `low`.
    UpperBound,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

/// A pattern for each `Binary` that gives a truth. With `arithmetic!` it stands in for a `_`, which would
/// let a new operator compile with another's meaning.
#[macro_export]
macro_rules! comparisons {
    () => {
        Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast | Binary::Equal | Binary::Unequal
    };
}
pub use crate::comparisons;

/// A pattern for each `Binary` that gives a number.
#[macro_export]
macro_rules! arithmetic {
    () => {
        Binary::Add
            | Binary::Subtract
            | Binary::Multiply
            | Binary::Divide
            | Binary::Quotient
            | Binary::Remainder
            | Binary::Power
            | Binary::Min
            | Binary::Max
            | Binary::UpperBound
    };
}
pub use crate::arithmetic;

/// A primitive random draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Roll {
    /// `(p)`: true with probability `p`.
    Chance,
    /// `(low, high)`: a uniform int, with both ends included.
    Between,
    /// `(low, high)`: a uniform float.
    Uniform,
    /// `(count, sides)`: the sum of the dice.
    Dice,
    /// `(kept, count, sides)`: the sum of the `kept` highest dice.
    Highest,
    /// `(kept, count, sides)`: the sum of the `kept` lowest dice.
    Lowest,
}

/// Why a trial cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Fault {
    DivisionByZero,
    Overflow,
    NotANumber,
    NegativePower,
    EmptyRange,
    NegativeDice,
    TooFewDice,
    /// A failure with a message of its own, which the program keeps.
    Explained,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DivisionByZero => "division by zero",
            Self::Overflow => "overflow: the result is too large",
            Self::NotANumber => "the result is not a number (NaN)",
            Self::NegativePower => {
                "an int cannot be raised to a negative power; write a float, as in `2.0 ^ n`"
            }
            Self::EmptyRange => "empty range: there is no value to take",
            Self::NegativeDice => "the number of dice is negative",
            Self::TooFewDice => "more dice are kept than are rolled",
            Self::Explained => "this cannot be worked out",
        })
    }
}

fn finite(value: f64) -> Result<Value, Fault> {
    if value.is_finite() {
        Ok(Float(value))
    } else if value.is_nan() {
        Err(Fault::NotANumber)
    } else {
        Err(Fault::Overflow)
    }
}

fn whole(value: f64) -> Result<Value, Fault> {
    const BOUND: f64 = -(i64::MIN as f64);
    if (-BOUND..BOUND).contains(&value) { Ok(Int(value as i64)) } else { Err(Fault::Overflow) }
}

fn checked(value: Option<i64>) -> Result<Value, Fault> {
    value.map(Int).ok_or(Fault::Overflow)
}

impl Unary {
    #[inline]
    pub fn apply(self, value: Value) -> Result<Value, Fault> {
        let x = value.float();
        match (self, value) {
            (Self::Not, _) => Ok(Bool(!value.is_true())),
            (Self::Negate, Int(value)) => checked(value.checked_neg()),
            (Self::Abs, Int(value)) => checked(value.checked_abs()),
            (Self::Negate, _) => Ok(Float(-x)),
            (Self::Abs, _) => Ok(Float(x.abs())),
            (Self::ToFloat, _) => Ok(Float(x)),
            (Self::Trunc, _) => whole(x),
            (Self::Floor, _) => whole(x.floor()),
            (Self::Ceil, _) => whole(x.ceil()),
            (Self::Round, _) => whole(x.round()),
            (Self::F32, _) => finite(f64::from(x as f32)),
            (Self::I32, _) => checked(i32::try_from(value.int()).ok().map(i64::from)),
            (Self::Sqrt, _) => finite(x.sqrt()),
            (Self::Exp, _) => finite(libm::exp(x)),
            (Self::Ln, _) => finite(libm::log(x)),
        }
    }

    pub fn rounds_to_int(self) -> bool {
        match self {
            Self::Trunc | Self::Floor | Self::Ceil | Self::Round => true,
            Self::Negate | Self::Not | Self::Abs | Self::ToFloat | Self::F32 | Self::I32 => false,
            Self::Sqrt | Self::Exp | Self::Ln => false,
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: Value, b: Value) -> Result<Value, Fault> {
        match (self, a, b) {
            (Self::Add, Int(a), Int(b)) => checked(a.checked_add(b)),
            (Self::Subtract, Int(a), Int(b)) => checked(a.checked_sub(b)),
            (Self::Multiply, Int(a), Int(b)) => checked(a.checked_mul(b)),
            (Self::Power, Int(a), Int(b)) => int_power(a, b),
            (Self::Add, ..) => finite(a.float() + b.float()),
            (Self::Subtract, ..) => finite(a.float() - b.float()),
            (Self::Multiply, ..) => finite(a.float() * b.float()),
            (Self::Divide | Self::Quotient | Self::Remainder, ..) if b.bits() == 0 => {
                Err(Fault::DivisionByZero)
            }
            (Self::Divide, ..) => finite(a.float() / b.float()),
            (Self::Quotient, ..) => checked(a.int().checked_div(b.int())),
            (Self::Remainder, ..) => Ok(Int(a.int().wrapping_rem(b.int()))),
            (Self::Power, ..) if a.float() == 0.0 && b.float() < 0.0 => Err(Fault::DivisionByZero),
            (Self::Power, ..) => finite(libm::pow(a.float(), b.float())),
            (Self::Min, ..) => Ok(a.min(b)),
            (Self::Max, ..) => Ok(a.max(b)),
            (Self::UpperBound, ..) if a.order(b).is_gt() => Err(Fault::EmptyRange),
            (Self::UpperBound, ..) => Ok(b),
            (comparisons!(), ..) => Ok(Bool(self.holds(a.order(b)))),
        }
    }

    pub fn is_comparison(self) -> bool {
        match self {
            comparisons!() => true,
            arithmetic!() => false,
        }
    }

    /// Whether this is a comparison that is true of operands in the given order.
    #[inline]
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            arithmetic!() => false,
        }
    }

    /// The comparison that gives the same answer with its operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::Unequal | arithmetic!() => self,
        }
    }
}

fn int_power(base: i64, exponent: i64) -> Result<Value, Fault> {
    if exponent < 0 {
        return Err(Fault::NegativePower);
    }
    // Past 64 only 0, 1 and -1 have a power that fits, and for them only the parity counts.
    checked(base.checked_pow(exponent.min(64 + exponent % 2) as u32))
}

impl Roll {
    /// The least and the greatest value that the roll gives with these arguments.
    pub fn ends(self, arguments: &[Value]) -> Result<(Value, Value), Fault> {
        let first = arguments[0];
        let last = arguments[arguments.len() - 1];
        match self {
            Self::Chance => Ok((Bool(first.float() >= 1.0), Bool(first.float() > 0.0))),
            Self::Between | Self::Uniform if first.order(last).is_gt() => Err(Fault::EmptyRange),
            Self::Between => Ok((first, last)),
            Self::Uniform => finite(last.float() - first.float()).map(|_| (first, last)),
            Self::Dice => dice_ends(first.int(), first.int(), last.int()),
            Self::Highest | Self::Lowest => dice_ends(first.int(), arguments[1].int(), last.int()),
        }
    }

    /// Which argument says how many dice are thrown.
    pub fn dice_argument(self) -> Option<usize> {
        match self {
            Self::Dice => Some(0),
            Self::Highest | Self::Lowest => Some(1),
            Self::Chance | Self::Between | Self::Uniform => None,
        }
    }
}

fn dice_ends(kept: i64, count: i64, sides: i64) -> Result<(Value, Value), Fault> {
    if kept < 0 || count < 0 {
        return Err(Fault::NegativeDice);
    }
    if kept > count {
        return Err(Fault::TooFewDice);
    }
    if count > 0 && sides < 1 {
        return Err(Fault::EmptyRange);
    }
    Ok((Int(kept), checked(kept.checked_mul(sides))?))
}
