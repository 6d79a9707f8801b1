//! One trial of a program of lists, as the manual describes it. `None` is a fault.

use super::super::luck::Luck;
use super::tree::{List, Number, Program};

pub fn trial(program: &Program, luck: &mut dyn Luck) -> Option<i64> {
    let mut trial = Trial { luck, lists: Vec::new(), ticks: 0 };
    for list in &program.lists {
        let items = trial.list(list)?;
        trial.lists.push(items);
    }
    trial.number(&program.x)
}

struct Trial<'a> {
    luck: &'a mut dyn Luck,
    lists: Vec<Vec<i64>>,
    ticks: i64,
}

impl Trial<'_> {
    fn list(&mut self, list: &List) -> Option<Vec<i64>> {
        match list {
            List::Literal(items) => items.iter().map(|item| self.number(item)).collect(),
            List::Of(pair) => (0..self.natural(&pair[0])?).map(|_| self.number(&pair[1])).collect(),
            List::Descending(list) => Some(self.ascending(list)?.into_iter().rev().collect()),
            List::Named(index) => Some(self.lists[*index].clone()),
        }
    }

    fn ascending(&mut self, list: &List) -> Option<Vec<i64>> {
        let mut items = self.list(list)?;
        items.sort_unstable();
        Some(items)
    }

    fn natural(&mut self, number: &Number) -> Option<usize> {
        self.number(number)?.try_into().ok()
    }

    fn number(&mut self, number: &Number) -> Option<i64> {
        Some(match number {
            Number::Constant(value) => *value,
            Number::Die(sides) => self.luck.between(1, *sides),
            Number::Exploding(sides) => match self.luck.between(1, *sides) {
                face if face == *sides => face + self.luck.between(1, *sides),
                face => face,
            },
            Number::Rerolled(sides) => match self.luck.between(1, *sides) {
                1 => self.luck.between(1, *sides),
                face => face,
            },
            Number::Tick => {
                self.ticks += 1;
                self.ticks
            }
            Number::Operation(op, pair) => operate(op, self.number(&pair[0])?, self.number(&pair[1])?),
            Number::If(parts) => {
                let is_greater = self.number(&parts[0])? > self.number(&parts[1])?;
                self.number(if is_greater { &parts[2] } else { &parts[3] })?
            }
            Number::Whole(function, list) => {
                let items = self.list(list)?.into_iter();
                match *function {
                    "sum" => items.sum(),
                    "min" => items.min()?,
                    "max" => items.max()?,
                    _ => items.len() as i64,
                }
            }
            Number::Kept(function, pair) => {
                let kept = self.natural(&pair.0)?;
                let mut items = self.ascending(&pair.1)?;
                if *function == "highest" {
                    items.reverse();
                }
                items.get(..kept)?.iter().sum()
            }
            Number::Count(op, pair) => {
                let items = self.list(&pair.0)?;
                let other = self.number(&pair.1)?;
                items.into_iter().map(|item| operate(op, item, other)).sum()
            }
            Number::Item(pair) => *self.list(&pair.0)?.get(self.natural(&pair.1)?.checked_sub(1)?)?,
        })
    }
}

/// A comparison gives 1 or 0.
fn operate(op: &str, a: i64, b: i64) -> i64 {
    match op {
        "+" => a + b,
        "-" => a - b,
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        _ => unreachable!("{op}"),
    }
}
