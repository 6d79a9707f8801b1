//! Rolls, whose arguments are often rolled themselves.

use rand::RngExt;

use super::{Generator, Rolls};
use crate::random_programs::feature::Feature;
use crate::random_programs::tree::*;

impl Generator {
    /// An int from 1 to 3.
    pub(super) fn small(&mut self, depth: u32) -> Expr {
        match self.below(6) {
            0 => self.expr(Type::Int, depth.saturating_sub(1)).clamped(1, 3),
            1 => Expr::Roll(Roll::Between, vec![Expr::int(1), Expr::int(self.pick(&[2, 3]))]),
            _ => Expr::int(self.rng.random_range(1..4)),
        }
    }

    /// A small int, and so much more.
    fn small_plus(&mut self, more: i64, depth: u32) -> Expr {
        self.small(depth).infix(Infix::Add, Expr::int(more))
    }

    pub(super) fn int_roll(&mut self, depth: u32) -> Expr {
        if self.rolls == Rolls::Unlisted && self.one_in(3) {
            return self.wide_roll(depth);
        }
        let slack = if self.dares() { -1 } else { 0 };
        match self.below(8) {
            0 | 1 => Expr::Roll(Roll::Below, vec![self.small_plus(1 + 2 * slack, depth)]),
            2 | 3 => {
                let below_zero = self.rng.random_range(-5..-1);
                Expr::Roll(
                    Roll::Between,
                    vec![self.small_plus(below_zero, depth), self.small_plus(slack, depth)],
                )
            }
            4 => Expr::Roll(Roll::Dice, vec![self.small_plus(slack - 1, depth), self.small(depth)]),
            5 => self.guarded_roll(),
            _ => {
                let kept = self.small_plus(-1, depth);
                let count = self.small_plus(1 + slack, depth);
                let sides = if self.one_in(3) { self.small(depth) } else { Expr::int(2) };
                Expr::Roll(self.pick(&[Roll::Highest, Roll::Lowest]), vec![kept, count, sides])
            }
        }
    }

    /// Its range would be empty for the trials that the guard turns away.
    fn guarded_roll(&mut self) -> Expr {
        let count = self.variable(Type::Int).unwrap();
        let guard = Expr::Variable(count).compared(Comparison::Greater, Expr::int(0));
        let capped = Expr::Builtin(Builtin::Min, vec![Expr::Variable(count), Expr::int(4)]);
        let roll = match self.below(3) {
            0 => Expr::Roll(Roll::Below, vec![capped]),
            1 => Expr::Roll(Roll::Dice, vec![Expr::int(2), capped]),
            _ => Expr::Roll(Roll::Dice, vec![capped, Expr::int(2)]),
        };
        Expr::If(Box::new([guard, roll, self.small(0).marked(Feature::GuardedRoll)]))
    }

    fn wide_roll(&mut self, depth: u32) -> Expr {
        let scale = Expr::int(self.pick(&[100, 11_000, 30_000, 1 << 30, 3 << 31, 1 << 45]));
        let reach = self.small(depth).infix(Infix::Multiply, scale);
        let roll = match self.below(4) {
            0 => Expr::Roll(Roll::Below, vec![reach]),
            1 => Expr::Roll(Roll::Between, vec![reach.through(Builtin::Negate), self.small(depth)]),
            2 => Expr::Roll(Roll::Dice, vec![self.small(depth), reach]),
            _ => Expr::Roll(Roll::Below, vec![Expr::Roll(Roll::Between, vec![Expr::int(1), reach])]),
        };
        roll.marked(Feature::WideRoll)
    }

    pub(super) fn chance(&mut self, depth: u32) -> Expr {
        let p = match self.below(3) {
            // Unscaled, an input from 2 up would be refused.
            0 => self.expr(Type::Float, depth).infix(Infix::Multiply, Expr::float(1.0)),
            1 => self.small(depth).infix(Infix::Divide, Expr::float(3.3)),
            _ => self.expr(Type::Int, depth).infix(Infix::Divide, Expr::int(8)),
        };
        Expr::Roll(Roll::Chance, vec![p])
    }

    pub(super) fn uniform(&mut self, depth: u32) -> Expr {
        let low = if self.dares() {
            self.expr(Type::Float, depth)
        } else {
            Expr::float(self.pick(&[-2.5, 0.0, 0.3, 1.0]))
        };
        let mut high = self.small(depth).widened();
        if self.one_in(4) {
            high = Expr::Roll(Roll::Uniform, vec![Expr::float(1.0), Expr::float(4.0)]);
        }
        Expr::Roll(Roll::Uniform, vec![low, high])
    }

    pub(super) fn cell_uniform(&mut self, depth: u32) -> Expr {
        Expr::Roll(Roll::CellUniform, vec![Expr::int(self.pick(&[-1, 0])), self.small(depth)])
    }

    /// A `uniform`, moved so that rounding it, or comparing it with an int, keeps each cell whole.
    pub(super) fn cells(&mut self, depth: u32) -> Expr {
        let is_fresh = self.returns.is_some() || self.one_in(3);
        let real = if is_fresh { self.cell_uniform(depth) } else { Expr::Variable(Variable::U) };
        match self.below(6) {
            0 => real.infix(Infix::Multiply, Expr::float(self.pick(&[2.0, -2.0, 0.5]))),
            1 => real.infix(Infix::Add, Expr::float(self.pick(&[0.25, -1.5]))),
            2 => self.small(depth).infix(Infix::Subtract, real),
            _ => real,
        }
    }
}
