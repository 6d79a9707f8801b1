//! Random programs as trees, and their text.

use std::fmt::{self, Display, Formatter};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub const OUTCOMES: [&str; 3] = ["miss", "hit", "crit"];
/// The first is the output.
pub const VARIABLES: [&str; 3] = ["x", "a", "b"];

/// A number, or a truth as 1 or 0.
pub enum Expr {
    Int(i64),
    Variable(usize),
    Infix(&'static str, Box<[Expr; 2]>),
    Call(&'static str, Vec<Expr>),
    /// A rounding function of an int divided by 4.
    Quarters(&'static str, Box<Expr>),
    /// So many eighths.
    Chance(Box<Expr>),
    If(Box<[Expr; 3]>),
}

pub enum Statement {
    Assign(usize, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    For(Expr, Vec<Statement>),
    Break,
    Result(usize),
    Return(Expr),
}

pub struct Program {
    /// The body of `f(x, a, b)`.
    pub function: Vec<Statement>,
    pub body: Vec<Statement>,
}

struct Generator {
    rng: Xoshiro256PlusPlus,
    in_function: bool,
}

pub fn program(seed: u64) -> Program {
    let mut generator = Generator { rng: Xoshiro256PlusPlus::seed_from_u64(seed), in_function: true };
    let mut function = generator.block(1, false);
    function.push(Statement::Return(generator.number(1)));
    generator.in_function = false;
    let mut body = vec![Statement::Assign(1, generator.roll(1)), Statement::Assign(2, generator.number(1))];
    body.extend(generator.block(2, false));
    body.extend([Statement::Assign(0, generator.number(2)), Statement::Result(1)]);
    Program { function, body }
}

impl Generator {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(&mut self.rng).unwrap()
    }

    fn small(&mut self, depth: u32) -> Expr {
        match self.rng.random_range(0..4) {
            0 if depth > 0 => Expr::Call("clamp", vec![self.number(depth - 1), Expr::Int(1), Expr::Int(3)]),
            _ => Expr::Int(self.rng.random_range(1..4)),
        }
    }

    fn roll(&mut self, depth: u32) -> Expr {
        match self.pick(&["below", "below", "between", "between", "dice", "highest", "lowest"]) {
            "below" => {
                Expr::Call("below", vec![Expr::Infix("+", Box::new([self.small(depth), Expr::Int(2)]))])
            }
            "between" => {
                Expr::Call("between", vec![Expr::Int(self.rng.random_range(-3..2)), self.small(depth)])
            }
            "dice" => Expr::Call("dice", vec![self.small(depth), self.small(depth)]),
            kept => Expr::Call(kept, vec![self.small(depth), Expr::Int(3), Expr::Int(2)]),
        }
    }

    fn number(&mut self, depth: u32) -> Expr {
        let inner = depth.saturating_sub(1);
        match self.rng.random_range(0..if depth == 0 { 5 } else { 16 }) {
            0 => Expr::Int(self.rng.random_range(-4..8)),
            // Each lies at the edge of a lane width.
            1 => {
                Expr::Int(self.pick(&[2, 3, -7, 100, 16_384, 32_767, -32_768, 1 << 30, -(1 << 31), 1 << 40]))
            }
            2..5 => Expr::Variable(self.rng.random_range(0..3)),
            5 | 6 => self.roll(inner),
            7..11 => Expr::Infix(
                self.pick(&["+", "+", "-", "-", "*", "*", "div", "mod"]),
                Box::new([self.number(inner), self.number(inner)]),
            ),
            11 => Expr::Call(self.pick(&["min", "max"]), vec![self.number(inner), self.number(inner)]),
            12 => Expr::Call(self.pick(&["abs", "-", "i32"]), vec![self.number(inner)]),
            13 => {
                Expr::Quarters(self.pick(&["trunc", "floor", "ceil", "round"]), Box::new(self.number(inner)))
            }
            14 if !self.in_function => Expr::Call("f", (0..3).map(|_| self.number(inner)).collect()),
            _ => Expr::If(Box::new([self.truth(inner), self.number(inner), self.number(inner)])),
        }
    }

    fn truth(&mut self, depth: u32) -> Expr {
        let inner = depth.saturating_sub(1);
        match self.rng.random_range(0..if depth == 0 { 4 } else { 7 }) {
            0 => Expr::Chance(Box::new(self.number(inner))),
            1..4 => Expr::Infix(
                self.pick(&["<", "<=", ">", ">=", "==", "!="]),
                Box::new([self.number(depth), self.number(inner)]),
            ),
            4 => Expr::Call("not", vec![self.truth(inner)]),
            _ => Expr::Infix(
                self.pick(&["and", "or", "and", "or", "!="]),
                Box::new([self.truth(inner), self.truth(inner)]),
            ),
        }
    }

    fn block(&mut self, depth: u32, in_loop: bool) -> Vec<Statement> {
        (0..self.rng.random_range(1..4)).map(|_| self.statement(depth, in_loop)).collect()
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> Statement {
        match self.rng.random_range(0..if depth == 0 { 3 } else { 6 }) {
            0 | 1 => Statement::Assign(self.rng.random_range(0..3), self.number(2)),
            2 => {
                let exit = match self.rng.random_bool(0.6) {
                    true if in_loop => Statement::Break,
                    _ if self.in_function => Statement::Return(self.number(1)),
                    _ => Statement::Result(self.rng.random_range(0..3)),
                };
                Statement::If(self.truth(1), vec![exit], Vec::new())
            }
            3 => Statement::For(self.small(2), self.block(depth - 1, true)),
            _ => Statement::If(self.truth(2), self.block(depth - 1, in_loop), self.block(depth - 1, in_loop)),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Variable(variable) => f.write_str(VARIABLES[*variable]),
            Self::Infix(op, pair) => write!(f, "({} {op} {})", pair[0], pair[1]),
            Self::Call(name, arguments) => write!(
                f,
                "({name}({}))",
                arguments.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
            ),
            Self::Quarters(name, operand) => write!(f, "{name}({operand} / 4)"),
            Self::Chance(eighths) => write!(f, "chance({eighths} / 8)"),
            Self::If(parts) => write!(f, "(if {} {{ {} }} else {{ {} }})", parts[0], parts[1], parts[2]),
        }
    }
}

fn lines(statements: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Assign(variable, value) => format!("{} = {value}\n", VARIABLES[*variable]),
        Statement::If(condition, yes, no) => {
            format!("if {condition} {{\n{}}} else {{\n{}}}\n", lines(yes), lines(no))
        }
        Statement::For(turns, body) => format!("for turn in 1 to {turns} {{\n{}}}\n", lines(body)),
        Statement::Break => "break\n".into(),
        Statement::Result(outcome) => format!("result {}\n", OUTCOMES[*outcome]),
        Statement::Return(value) => format!("return {value}\n"),
    };
    statements.iter().map(line).collect()
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "outcomes {}\noutput x: int", OUTCOMES.join(", "))?;
        write!(
            f,
            "fn f(x: int, a: int, b: int) -> int {{\n{}}}\nlet a = 0\nlet b = 0\n{}",
            lines(&self.function),
            lines(&self.body)
        )
    }
}
