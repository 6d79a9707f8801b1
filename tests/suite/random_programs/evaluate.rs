//! A plain tree-walking evaluator, run once for every way that the rolls can fall.

use std::collections::BTreeMap;

use super::generate::{Expr, Program, Statement};

const MOST_PATHS: usize = 100_000;

#[derive(Default)]
pub struct Truth {
    pub outcomes: [f64; 3],
    pub values: BTreeMap<i64, f64>,
    /// Some trial divides by zero or overflows.
    pub fails: bool,
}

enum Exit {
    Fault,
    Break,
    Result(usize),
    Return(i64),
}

struct Trial<'a> {
    program: &'a Program,
    variables: [i64; 3],
    /// Each roll's face and how many it has. Those that are there already are replayed.
    rolls: &'a mut Vec<(i64, i64)>,
    rolled: usize,
}

/// `None` if there are too many ways.
pub fn enumerate(program: &Program) -> Option<Truth> {
    let (mut truth, mut rolls) = (Truth::default(), Vec::new());
    for _ in 0..MOST_PATHS {
        let mut trial = Trial { program, variables: [0; 3], rolls: &mut rolls, rolled: 0 };
        let (exit, output) = (trial.block(&program.body), trial.variables[0]);
        let chance = rolls.iter().map(|&(_, faces)| 1.0 / faces as f64).product::<f64>();
        match exit {
            Err(Exit::Result(outcome)) => truth.outcomes[outcome] += chance,
            _ => truth.fails = true,
        }
        *truth.values.entry(output).or_default() += chance;
        while rolls.pop_if(|(face, faces)| *face + 1 == *faces).is_some() {}
        match rolls.last_mut() {
            Some((face, _)) => *face += 1,
            None => return Some(truth),
        }
    }
    None
}

impl Trial<'_> {
    fn below(&mut self, faces: i64) -> i64 {
        if self.rolled == self.rolls.len() {
            self.rolls.push((0, faces));
        }
        self.rolled += 1;
        self.rolls[self.rolled - 1].0
    }

    fn dice(&mut self, count: i64, sides: i64) -> Vec<i64> {
        let mut dice: Vec<i64> = (0..count).map(|_| 1 + self.below(sides)).collect();
        dice.sort_unstable();
        dice
    }

    fn block(&mut self, statements: &[Statement]) -> Result<(), Exit> {
        for statement in statements {
            match statement {
                Statement::Assign(variable, value) => self.variables[*variable] = self.expr(value)?,
                Statement::If(condition, yes, no) => {
                    self.expr(condition).and_then(|holds| self.block(if holds == 1 { yes } else { no }))?
                }
                Statement::For(turns, body) => {
                    match (0..self.expr(turns)?).try_for_each(|_| self.block(body)) {
                        Err(Exit::Break) => {}
                        other => other?,
                    }
                }
                Statement::Break => return Err(Exit::Break),
                Statement::Result(outcome) => return Err(Exit::Result(*outcome)),
                Statement::Return(value) => return Err(Exit::Return(self.expr(value)?)),
            }
        }
        Ok(())
    }

    fn expr(&mut self, expr: &Expr) -> Result<i64, Exit> {
        let value = match expr {
            Expr::Int(value) => Some(*value),
            Expr::Variable(variable) => Some(self.variables[*variable]),
            Expr::Infix(op, pair) => match (*op, self.expr(&pair[0])?) {
                ("and", 0) => Some(0),
                ("or", 1) => Some(1),
                (op, a) => infix(op, a, self.expr(&pair[1])?),
            },
            Expr::Call(name, arguments) => {
                let arguments =
                    arguments.iter().map(|argument| self.expr(argument)).collect::<Result<Vec<_>, _>>()?;
                self.call(name, &arguments)
            }
            Expr::Quarters(name, operand) => {
                let real = self.expr(operand)? as f64 / 4.0;
                Some(match *name {
                    "trunc" => real.trunc(),
                    "floor" => real.floor(),
                    "ceil" => real.ceil(),
                    _ => real.round(),
                } as i64)
            }
            Expr::Chance(eighths) => Some(match self.expr(eighths)? {
                ..=0 => 0,
                8.. => 1,
                eighths => (self.below(8) < eighths).into(),
            }),
            Expr::If(parts) => {
                Some(self.expr(&parts[0]).and_then(|holds| self.expr(&parts[2 - holds as usize]))?)
            }
        };
        value.ok_or(Exit::Fault)
    }

    fn call(&mut self, name: &str, arguments: &[i64]) -> Option<i64> {
        Some(match (name, arguments) {
            ("below", &[count]) => self.below(count),
            ("between", &[low, high]) => low + self.below(high - low + 1),
            ("dice", &[count, sides]) => self.dice(count, sides).iter().sum(),
            ("highest", &[kept, count, sides]) => {
                self.dice(count, sides).iter().rev().take(kept as usize).sum()
            }
            ("lowest", &[kept, count, sides]) => self.dice(count, sides).iter().take(kept as usize).sum(),
            ("clamp", &[value, low, high]) => value.clamp(low, high),
            ("min", &[a, b]) => a.min(b),
            ("max", &[a, b]) => a.max(b),
            ("abs", &[a]) => a.checked_abs()?,
            ("-", &[a]) => a.checked_neg()?,
            ("i32", &[a]) => i32::try_from(a).ok()?.into(),
            ("not", &[a]) => 1 - a,
            _ => {
                let outer = std::mem::replace(&mut self.variables, arguments.try_into().unwrap());
                let exit = self.block(&self.program.function);
                self.variables = outer;
                let Err(Exit::Return(value)) = exit else { return None };
                value
            }
        })
    }
}

fn infix(op: &str, a: i64, b: i64) -> Option<i64> {
    match op {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "div" => a.checked_div(b),
        "mod" => (b != 0).then(|| a.wrapping_rem(b)),
        "<" => Some((a < b).into()),
        "<=" => Some((a <= b).into()),
        ">" => Some((a > b).into()),
        ">=" => Some((a >= b).into()),
        "==" => Some((a == b).into()),
        "!=" => Some((a != b).into()),
        _ => Some(b),
    }
}
