//! The dice and the tables of a case: what they hold, and how a user would write them.

use std::fmt::{self, Display, Formatter};

use super::tree::{Expr, Type, Value};

/// The rows of `grid`: each choice, and each text.
pub const WORDS: [&str; 6] = ["low", "Mid", "high", "fire", "ice", "acid"];
/// The columns of `wounds`, but for its dice.
pub const COLUMN_TYPES: [Type; 4] = [Type::Int, Type::Float, Type::Bool, Type::Text];

pub struct Gear {
    /// The default of the `dice` input.
    pub weapon: Dice,
    /// What the scenario gives it instead.
    pub given: Option<Dice>,
    pub wounds: Vec<Wound>,
    /// Each column of `grid`, with a cell for each of [`WORDS`].
    pub grid: Vec<(Span, [i64; WORDS.len()])>,
}

pub struct Wound {
    pub label: Span,
    /// In the order of [`COLUMN_TYPES`].
    pub cells: [Value; COLUMN_TYPES.len()],
    pub dice: Dice,
}

/// The ints that a label stands for. An open end is the least or the greatest int.
#[derive(Clone, Copy)]
pub struct Span(pub i64, pub i64);

#[derive(Clone, Default)]
pub struct Dice {
    /// The sides of each die; negative if it is subtracted.
    pub sides: Vec<i64>,
    pub flat: i64,
}

/// What may stand where dice are wanted.
pub enum DiceExpr {
    Weapon,
    Literal(Dice),
    /// In the row of `wounds` with this key.
    Cell(Expr),
    /// It holds no roll, but may read a variable that does.
    Int(Expr),
    Plus(Box<[DiceExpr; 2]>),
    Minus(Box<[DiceExpr; 2]>),
    If(Expr, Box<[DiceExpr; 2]>),
}

impl Gear {
    pub fn wound(&self, key: i64) -> Option<&Wound> {
        self.wounds.iter().find(|wound| wound.label.holds(key))
    }

    pub fn grid_cell(&self, row: Value, column: i64) -> Option<i64> {
        let (Value::Choice(word) | Value::Text(word)) = row else { panic!("{row:?} is no word") };
        let row = WORDS.iter().position(|label| label.eq_ignore_ascii_case(word))?;
        self.grid.iter().find(|(header, _)| header.holds(column)).map(|(_, cells)| cells[row])
    }

    pub fn declarations(&self) -> String {
        let tables = "table wounds = \"wounds.csv\"\ntable grid = \"grid.csv\"";
        format!("{tables}\ninput attacker.weapon: dice = {}\n", self.weapon)
    }

    pub fn wounds_csv(&self) -> String {
        let mut text = format!("name,{},of_dice\n", COLUMN_TYPES.map(|ty| format!("of_{ty}")).join(","));
        for Wound { label, cells, dice } in &self.wounds {
            text += &format!("{label},{},{dice}\n", cells.map(|cell| cell.to_string()).join(","));
        }
        text
    }

    pub fn grid_csv(&self) -> String {
        let headers: String = self.grid.iter().map(|(header, _)| format!(",{header}")).collect();
        let mut text = format!("name{headers}\n");
        for (row, word) in WORDS.iter().enumerate() {
            let cells: String = self.grid.iter().map(|(_, cells)| format!(",{}", cells[row])).collect();
            text += &format!("{word}{cells}\n");
        }
        text
    }
}

impl Span {
    fn holds(self, key: i64) -> bool {
        (self.0..=self.1).contains(&key)
    }
}

impl Dice {
    pub fn plus(mut self, other: &Self, sign: i64) -> Self {
        self.sides.extend(other.sides.iter().map(|sides| sides * sign));
        self.flat += other.flat * sign;
        self
    }

    /// The total, if each die shows the `pick` of its two ends.
    pub fn extreme(&self, pick: fn(i64, i64) -> i64) -> i64 {
        self.flat + self.sides.iter().map(|&sides| pick(sides, sides.signum())).sum::<i64>()
    }

    pub fn mean(&self) -> f64 {
        self.flat as f64 + self.sides.iter().map(|sides| (sides + sides.signum()) as f64 / 2.0).sum::<f64>()
    }
}

impl Display for Span {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self(i64::MIN, last) => write!(f, "{last} or less"),
            Self(first, i64::MAX) => write!(f, "{first}+"),
            Self(first, last) if first == last => write!(f, "{first}"),
            Self(first, last) if first < 0 => write!(f, "{first} to {last}"),
            Self(first, last) => write!(f, "{first}-{last}"),
        }
    }
}

impl Display for Dice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.flat)?;
        for sides in &self.sides {
            write!(f, " {} d{}", if *sides < 0 { '-' } else { '+' }, sides.abs())?;
        }
        Ok(())
    }
}

impl Display for DiceExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Weapon => f.write_str("attacker.weapon"),
            Self::Literal(dice) => write!(f, "({dice})"),
            Self::Cell(key) => write!(f, "wounds[{key}].of_dice"),
            Self::Int(int) => int.fmt(f),
            Self::Plus(pair) => write!(f, "({} + {})", pair[0], pair[1]),
            Self::Minus(pair) => write!(f, "({} - {})", pair[0], pair[1]),
            Self::If(condition, pair) => {
                write!(f, "(if {condition} {{ {} }} else {{ {} }})", pair[0], pair[1])
            }
        }
    }
}
