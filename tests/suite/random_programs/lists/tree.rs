//! A program of lists, and its text.

use std::fmt::{Display, Formatter, Result};

/// Names some lists, and then sets `x`.
pub struct Program {
    pub lists: Vec<List>,
    pub x: Number,
}

pub enum List {
    Literal(Vec<Number>),
    Of(Box<[Number; 2]>),
    Descending(Box<List>),
    /// One of the program's.
    Named(usize),
}

pub enum Number {
    Constant(i64),
    Die(i64),
    /// Of so many sides, at most once more.
    Exploding(i64),
    /// Of so many sides, once more on a 1.
    Rerolled(i64),
    /// How often this has been evaluated, which makes items depend on their order.
    Tick,
    Operation(&'static str, Box<[Number; 2]>),
    /// Whether the first is greater than the second chooses between the others.
    If(Box<[Number; 4]>),
    /// `sum`, `min`, `max` or `len`
    Whole(&'static str, Box<List>),
    /// `highest` or `lowest`
    Kept(&'static str, Box<(Number, List)>),
    Count(&'static str, Box<(List, Number)>),
    Item(Box<(List, Number)>),
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let mut body = String::new();
        for (index, list) in self.lists.iter().enumerate() {
            body += &format!("let list_{index} = {list}\n");
        }
        body += &format!("x = {}\nresult done", self.x);
        writeln!(f, "outcomes done\noutput x: int")?;
        if body.contains("tick") {
            writeln!(f, "state attacker.ticks: int = 0")?;
            writeln!(f, "fn tick() -> int {{\nattacker.ticks += 1\nreturn attacker.ticks\n}}")?;
        }
        write!(f, "\n{body}")
    }
}

impl Display for List {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Literal(items) => {
                write!(f, "[{}]", items.iter().map(Number::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Of(pair) => write!(f, "({} of {})", pair[0], pair[1]),
            Self::Descending(list) => write!(f, "descending({list})"),
            Self::Named(index) => write!(f, "list_{index}"),
        }
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Die(sides) => write!(f, "d{sides}"),
            Self::Exploding(sides) => write!(f, "explode(d{sides}, 1)"),
            Self::Rerolled(sides) => write!(f, "reroll(d{sides}, 1)"),
            Self::Tick => write!(f, "tick()"),
            Self::Operation(op, pair) => write!(f, "({} {op} {})", pair[0], pair[1]),
            Self::If(parts) => {
                let [a, b, then, otherwise] = &**parts;
                write!(f, "(if {a} > {b} {{ {then} }} else {{ {otherwise} }})")
            }
            Self::Whole(function, list) => write!(f, "{function}({list})"),
            Self::Kept(function, pair) => write!(f, "{function}({}, {})", pair.0, pair.1),
            Self::Count(op, pair) => write!(f, "count({} {op} {})", pair.0, pair.1),
            Self::Item(pair) => write!(f, "{}[{}]", pair.0, pair.1),
        }
    }
}
