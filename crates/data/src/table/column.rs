//! One column of a table. A cell means what is wanted of it: `59 (7d10+21)` is a number, dice or text.

use std::sync::{Arc, OnceLock};

use hitcurve_base::error::{Error, ErrorKind, Result};
use hitcurve_base::index::List;

use super::RowId;
use crate::sheet::{Notation, SheetCell, fault_in, truth_word};
use crate::value::{Dice, Lexicon, Literal, Type, Unit, Value};

/// What a cell is taken as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CellType {
    Int,
    Float,
    Truth,
    Text,
    Dice,
}

impl CellType {
    const COUNT: usize = Self::Dice as usize + 1;

    pub fn ty(self) -> Type {
        match self {
            Self::Int => Type::Int,
            Self::Float => Type::Float,
            Self::Truth => Type::Bool,
            Self::Text => Type::Text,
            Self::Dice => Type::Dice,
        }
    }
}

/// A table's column: its cells, what type they seem to be, and their values as each type that is asked for.
pub struct Field {
    pub header: SheetCell,
    pub cells: List<RowId, SheetCell>,
    /// The type of most cells, which is used where no other is wanted.
    pub usual: CellType,
    /// The type that is used where a number is wanted: `Int` if all numbers are whole, or else `Float`.
    pub numeric: CellType,
    /// Whether the column's numbers are all 0 or 1, and so may stand for a condition.
    pub holds_flags: bool,
    pub unit: Unit,
    holds_dice: OnceLock<bool>,
    notation: Notation,
    lexicon: Arc<Lexicon>,
    /// The cells' values, cached for each [`CellType`] on first use; `None` for a cell that cannot be read so.
    values: [OnceLock<List<RowId, Option<Value>>>; CellType::COUNT],
}

/// Whether a cell is empty, or says that it is.
fn is_blank(text: &str) -> bool {
    matches!(text, "" | "-" | "–" | "—") || text.eq_ignore_ascii_case("n/a")
}

fn is_flag(literal: &Literal) -> bool {
    matches!(literal, Literal::Int(0..=1))
}

impl Field {
    pub(super) fn new(
        header: SheetCell,
        cells: List<RowId, SheetCell>,
        notation: Notation,
        lexicon: &Arc<Lexicon>,
    ) -> Self {
        let count = |holds: &dyn Fn(&SheetCell) -> bool| cells.iter().filter(|cell| holds(cell)).count();
        let numbers: Vec<Result<Literal>> = cells.iter().filter_map(|cell| notation.number(cell)).collect();
        let clear = || numbers.iter().flatten();
        let filled = count(&|cell| !is_blank(&cell.text));
        let truths = count(&|cell| truth_word(&cell.text).is_some());
        let flags = clear().filter(|number| is_flag(number)).count();
        let numeric =
            if clear().all(|number| number.whole().is_some()) { CellType::Int } else { CellType::Float };
        let usual = if truths > 0 && (truths + flags) * 2 > filled {
            CellType::Truth
        } else if numbers.is_empty() || numbers.len() * 2 < filled {
            CellType::Text
        } else {
            numeric
        };
        Self {
            usual,
            numeric,
            holds_flags: usual == CellType::Int && clear().all(is_flag),
            unit: Unit::common(clear().filter_map(Literal::unit)),
            header,
            cells,
            holds_dice: OnceLock::new(),
            notation,
            lexicon: lexicon.clone(),
            values: Default::default(),
        }
    }

    /// Whether the cell in `row` is not blank.
    pub fn has(&self, row: RowId) -> bool {
        !is_blank(&self.cells[row].text)
    }

    /// The cell's number, if it has one.
    pub fn number(&self, row: RowId) -> Option<Result<Literal>> {
        self.notation.number(&self.cells[row])
    }

    /// The cell's number, if it has nothing else.
    pub fn plain_number(&self, row: RowId) -> Option<Result<Literal>> {
        self.notation.plain_number(&self.cells[row])
    }

    /// Why the cell has no value of any type, such as `#N/A`.
    pub fn fault(&self, row: RowId) -> Option<Error> {
        fault_in(&self.cells[row].text, &self.header.text)
    }

    /// Whether some cell has a die or a range, and most are dice. A weapon called `D20` is not enough.
    pub fn holds_dice(&self) -> bool {
        *self.holds_dice.get_or_init(|| {
            let filled = self.cells.iter().filter(|cell| !is_blank(&cell.text));
            let dice: Vec<Dice> = filled.clone().filter_map(|cell| Dice::parse(&cell.text)?.ok()).collect();
            dice.iter().any(|dice| !dice.groups.is_empty()) && dice.len() * 2 > filled.count()
        })
    }

    /// The cell in `row` as the type `reading`.
    pub fn value(&self, row: RowId, reading: CellType) -> Result<Value> {
        let all = || self.cells.keys().map(|row| self.read(row, reading).ok()).collect();
        match self.values[reading as usize].get_or_init(all)[row] {
            Some(value) => Ok(value),
            None => {
                let of_cell = |error: Error| {
                    if error.kind() == ErrorKind::Layout { error } else { error.of_kind(ErrorKind::Cell) }
                };
                self.read(row, reading).map_err(|error| of_cell(error.at(&self.cells[row].place)))
            }
        }
    }

    /// The sum of the cells in `rows`, as numbers or as dice.
    pub(super) fn sum(&self, rows: impl Iterator<Item = RowId>, reading: CellType) -> Result<Value> {
        let mut values = rows.map(|row| self.value(row, reading));
        if reading == CellType::Dice {
            let sum = values.try_fold(Dice::flat(0)?, |sum, value| sum.plus(&self.lexicon.dice(value?)))?;
            return Ok(self.lexicon.add_dice(sum));
        }
        let too_large = || Error::new(format!("the sum of `{}` is too large", self.header.text));
        values.try_fold(reading.ty().zero(), |sum, value| sum.plus(value?).ok_or_else(too_large))
    }

    /// Parses one cell, without the cache.
    fn read(&self, row: RowId, reading: CellType) -> Result<Value> {
        let text = &self.cells[row].text;
        let header = &self.header.text;
        self.fault(row).map_or(Ok(()), Err)?;
        let number = || self.number(row).unwrap_or_else(|| Err(Literal::no_number(header, text)));
        match reading {
            CellType::Text => Ok(self.lexicon.add_word(text)),
            _ if is_blank(text) => {
                Err(Error::new(format!("a formula reads `{header}`, but this row leaves it empty"))
                    .help("the formula may ask `has(…)` of the cell first"))
            }
            CellType::Int => Ok(Value::Int(number()?.whole().unwrap_or_default())),
            CellType::Float => Ok(Value::Float(number()?.number().unwrap_or_default() + 0.0)),
            CellType::Truth => {
                let flag = number().ok().filter(is_flag).map(|flag| flag == Literal::Int(1));
                let unclear = || Error::new(format!("`{header}` takes yes or no"));
                truth_word(text).or(flag).map(Value::Bool).ok_or_else(unclear)
            }
            CellType::Dice => {
                let literal = self.plain_number(row).unwrap_or_else(|| Ok(Literal::Text(text.clone())))?;
                Ok(self.lexicon.add_dice(literal.dice(header)?))
            }
        }
    }
}
