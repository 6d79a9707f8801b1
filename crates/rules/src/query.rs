//! What is worked out from a table or from dice. No kernel does this, so a query needs its arguments known.

use std::sync::Arc;

use hitcurve_base::error::{Error, Result};
use hitcurve_data::table::{CellQuery, KeyKind};
use hitcurve_data::value::{Dice, Lexicon, Value};

/// A lookup in a table, or an operation on `dice` values.
#[derive(Clone, Debug)]
pub enum Query {
    Cell(CellQuery),
    /// Whether there is such a cell, and it is not empty.
    Has(CellQuery),
    Dice(DiceQuery, Arc<Lexicon>),
}

/// Makes, combines or describes `dice` values, without rolling them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DiceQuery {
    FromText,
    FromInt,
    /// `(count, sides)`
    FromCountAndSides,
    Add,
    Subtract,
    Mean,
    Least,
    Greatest,
    /// The constant term: the 1 of `2d6 + 1`.
    Flat,
}

impl Query {
    pub fn apply(&self, arguments: &[Value]) -> Result<Value> {
        match self {
            Self::Cell(cell) => cell.value(arguments),
            Self::Has(cell) => Ok(Value::Bool(cell.has(arguments))),
            Self::Dice(query, lexicon) => query.apply(arguments, lexicon),
        }
    }

    pub fn cell(&self) -> Option<&CellQuery> {
        match self {
            Self::Cell(cell) | Self::Has(cell) => Some(cell),
            Self::Dice(..) => None,
        }
    }

    /// Whether an argument is a number, and not text, a choice or dice.
    pub fn takes_int(&self, position: usize) -> bool {
        match self {
            Self::Cell(cell) | Self::Has(cell) => cell.key_kind(position) != KeyKind::Word,
            Self::Dice(query, _) => matches!(query, DiceQuery::FromInt | DiceQuery::FromCountAndSides),
        }
    }

    /// The last int from `int` on that, as the argument at `position`, surely gives what `int` does.
    pub fn last_alike(&self, position: usize, int: i64) -> i64 {
        self.cell().map_or(int, |cell| cell.last_alike(position, int))
    }
}

impl DiceQuery {
    fn apply(self, arguments: &[Value], lexicon: &Lexicon) -> Result<Value> {
        let dice = |position: usize| lexicon.dice(arguments[position]);
        let made = match self {
            Self::FromText => {
                let text = lexicon.word(arguments[0]);
                Dice::parse(&text).unwrap_or_else(|| Err(Error::new(format!("`{text}` is not dice"))))?
            }
            Self::FromInt => Dice::flat(arguments[0].int())?,
            Self::FromCountAndSides => Dice::of(arguments[0].int(), arguments[1].int())?,
            Self::Add => dice(0).plus(&dice(1))?,
            Self::Subtract => dice(0).minus(&dice(1))?,
            Self::Mean => return Ok(Value::Float(dice(0).mean())),
            Self::Least => return Ok(Value::Int(dice(0).least())),
            Self::Greatest => return Ok(Value::Int(dice(0).greatest())),
            Self::Flat => return Ok(Value::Int(dice(0).flat)),
        };
        Ok(lexicon.add_dice(made))
    }
}
