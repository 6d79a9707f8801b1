//! Dice as values, tables, and the expressions that read them. Most keys are rolled.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Generator;
use crate::random_programs::gear::*;
use crate::random_programs::tree::*;

impl Generator {
    pub(super) fn gear(&mut self) -> Gear {
        let mut wounds: Vec<Wound> = self.spans().into_iter().map(|label| self.wound(label)).collect();
        // A column of whole numbers would be one of ints.
        wounds[0].cells[1] = Value::Float(0.25);
        let cells = |this: &mut Self| WORDS.map(|_| this.value(Type::Int).int());
        let grid = self.spans().into_iter().map(|header| (header, cells(self))).collect();
        let given = if self.one_in(2) { Some(self.dice()) } else { None };
        Gear { weapon: self.dice(), given, wounds, grid }
    }

    fn wound(&mut self, label: Span) -> Wound {
        let mut cells = COLUMN_TYPES.map(|ty| self.value(ty));
        cells[1] = Value::Float(self.pick(&super::PLAIN_FLOATS));
        Wound { label, cells, dice: self.dice() }
    }

    /// Labels in any order. They cover every int, unless one is left out.
    fn spans(&mut self) -> Vec<Span> {
        let mut last = self.rng.random_range(-3..2);
        let mut spans = vec![Span(i64::MIN, last)];
        for _ in 0..=self.below(4) {
            let width = self.pick(&[1, 1, 1, 2, 3, 200, 1 << 33]);
            spans.push(Span(last + 1, last + width));
            last += width;
        }
        spans.push(Span(last + 1, i64::MAX));
        spans.shuffle(&mut self.rng);
        if self.one_in(4) {
            spans.pop();
        }
        spans
    }

    fn dice(&mut self) -> Dice {
        let sides = (0..self.below(3)).map(|_| self.pick(&[1, 2, 2, 3, -2])).collect();
        Dice { sides, flat: self.rng.random_range(-2..4) }
    }

    fn key(&mut self, depth: u32) -> Expr {
        match self.below(3) {
            0 => self.int_roll(depth),
            1 => self.named(Type::Int),
            _ => self.expr(Type::Int, depth),
        }
    }

    /// A `ty` that comes from a table or from dice.
    pub(super) fn read_gear(&mut self, ty: Type, depth: u32) -> Expr {
        let usage = match (ty, self.below(6)) {
            (Type::Int, 0 | 1) => DiceUse::Roll,
            (Type::Int, 2) => self.pick(&[DiceUse::Min, DiceUse::Max, DiceUse::Flat]),
            (Type::Float, 0 | 1) => DiceUse::Mean,
            (Type::Bool, 0..3) => return Expr::HasWound(Box::new(self.key(depth))),
            (Type::Int, 3 | 4) => {
                let row = if self.one_in(2) {
                    self.read_gear(Type::Text, depth)
                } else {
                    let ty = self.pick(&[Type::Choice, Type::Text]);
                    self.named(ty)
                };
                return Expr::Grid(Box::new([row, self.key(depth)]));
            }
            _ => return Expr::Wound(ty, Box::new(self.key(depth))),
        };
        Expr::Dice(usage, Box::new(self.dice_expr(depth + 1)))
    }

    fn dice_expr(&mut self, depth: u32) -> DiceExpr {
        let inner = depth.saturating_sub(1);
        match self.below(if depth == 0 { 4 } else { 8 }) {
            0 | 1 => DiceExpr::Weapon,
            // Without a die, `min(3)` would be a mistake.
            2 => DiceExpr::Literal(self.dice().plus(&Dice { sides: vec![2], flat: 0 }, 1)),
            3 => DiceExpr::Cell(self.key(inner)),
            4 => {
                let int = DiceExpr::Int(self.named(Type::Int).clamped(-1, 2));
                DiceExpr::Plus(Box::new([self.dice_expr(inner), int]))
            }
            5 => DiceExpr::Plus(Box::new([self.dice_expr(inner), self.dice_expr(0)])),
            6 => DiceExpr::Minus(Box::new([self.dice_expr(0), self.dice_expr(inner)])),
            _ => DiceExpr::If(
                self.expr(Type::Bool, inner),
                Box::new([self.dice_expr(inner), self.dice_expr(0)]),
            ),
        }
    }
}
