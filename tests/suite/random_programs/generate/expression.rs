//! Expressions of each type. Most steps that can fail are tamed or guarded, so that most cases are sound.

use super::{Generator, Rolls};
use crate::random_programs::feature::Feature;
use crate::random_programs::tree::*;

const ROUNDINGS: [Builtin; 4] = [Builtin::Trunc, Builtin::Floor, Builtin::Ceil, Builtin::Round];

impl Generator {
    /// For a place that wants a `ty`, where an int may stand for a float.
    pub(super) fn wanted(&mut self, ty: Type, depth: u32) -> Expr {
        if ty == Type::Float && self.one_in(3) {
            self.expr(Type::Int, depth).widened()
        } else {
            self.expr(ty, depth)
        }
    }

    pub(super) fn expr(&mut self, ty: Type, depth: u32) -> Expr {
        if depth == 0 || self.one_in(6) {
            return if self.one_in(3) { Expr::Literal(self.value(ty)) } else { self.named(ty) };
        }
        let inner = depth - 1;
        match (self.below(14), ty) {
            (0, _) | (1..8, Type::Choice) => {
                Expr::If(Box::new([self.truth(inner), self.expr(ty, inner), self.wanted(ty, inner)]))
            }
            (1, _) => Expr::Match(Box::new(self.cases(inner, |this| this.expr(ty, inner)))),
            (2, Type::Int | Type::Float) if self.returns.is_none() => {
                Expr::Call(ty, PARAMETERS.map(|parameter| self.wanted(parameter.ty(), inner)).into())
            }
            (2..6, Type::Int | Type::Float) => self.arithmetic(ty, inner),
            (12.., Type::Int | Type::Float | Type::Bool) => self.read_gear(ty, inner),
            (_, Type::Int) => self.int(inner),
            (_, Type::Float) => self.float(inner),
            (_, Type::Bool) => self.truth(inner),
            _ => self.named(ty),
        }
    }

    /// A variable, an input or state.
    pub(super) fn named(&mut self, ty: Type) -> Expr {
        if let Some(stat) = self.stat_of(ty).filter(|_| self.one_in(3)) {
            return Expr::Stat(stat);
        }
        match self.variable(ty) {
            Some(variable) if !self.one_in(4) => Expr::Variable(variable),
            _ => Expr::Input(ty),
        }
    }

    pub(super) fn variable(&mut self, ty: Type) -> Option<Variable> {
        let variables: Vec<Variable> = self.scope.iter().copied().filter(|one| one.ty() == ty).collect();
        (!variables.is_empty()).then(|| self.pick(&variables))
    }

    /// Two operands that the language brings to `ty`.
    fn pair(&mut self, ty: Type, depth: u32) -> [Expr; 2] {
        let mut pair = [self.expr(ty, depth), self.wanted(ty, depth)];
        if self.one_in(2) {
            pair.reverse();
        }
        pair
    }

    /// Whether to leave a step open to faults.
    pub(super) fn dares(&mut self) -> bool {
        self.one_in(12)
    }

    /// What ints and floats have alike.
    fn arithmetic(&mut self, ty: Type, depth: u32) -> Expr {
        match self.below(9) {
            0..5 => {
                let op = self.pick(&[Infix::Add, Infix::Subtract, Infix::Multiply]);
                Expr::Infix(op, Box::new(self.pair(ty, depth)))
            }
            5 | 6 => Expr::Builtin(self.pick(&[Builtin::Min, Builtin::Max]), self.pair(ty, depth).into()),
            7 if self.dares() => {
                Expr::Builtin(Builtin::Clamp, (0..3).map(|_| self.expr(ty, depth)).collect())
            }
            _ => self.expr(ty, depth).through(self.pick(&[Builtin::Abs, Builtin::Negate])),
        }
    }

    fn int(&mut self, depth: u32) -> Expr {
        match self.below(12) {
            0..4 => self.int_roll(depth),
            4 | 5 => {
                let op = self.pick(&[Infix::Div, Infix::Mod]);
                self.division(op, Type::Int, depth)
            }
            6 => {
                let least = if self.dares() { -1 } else { 0 };
                self.expr(Type::Int, depth).infix(Infix::Power, self.expr(Type::Int, depth).clamped(least, 3))
            }
            7 => {
                let ty = self.pick(&[Type::Int, Type::Float]);
                self.expr(ty, depth).through(Builtin::I32)
            }
            8 | 9 if self.rolls == Rolls::CellUniforms => self.cells(depth).through(self.pick(&ROUNDINGS)),
            8 => {
                self.expr(Type::Int, depth).infix(Infix::Divide, Expr::int(4)).through(self.pick(&ROUNDINGS))
            }
            _ => self.expr(Type::Float, depth).through(self.pick(&ROUNDINGS)),
        }
    }

    fn float(&mut self, depth: u32) -> Expr {
        match self.below(9) {
            0 | 1 if self.rolls == Rolls::Unlisted => self.uniform(depth),
            0..3 => self.division(Infix::Divide, Type::Float, depth),
            3 => self.wanted(Type::Float, depth).through(Builtin::F32),
            4 => self.tame_real(depth).through(Builtin::Exp),
            5 if self.one_in(2) => self.tame_real(depth).infix(Infix::Power, self.small(depth).widened()),
            5 => {
                let base = self.positive(depth, |base| base);
                base.infix(Infix::Power, self.tame_real(depth))
            }
            _ => {
                let builtin = self.pick(&[Builtin::Sqrt, Builtin::Ln]);
                self.positive(depth, |operand| operand.through(builtin))
            }
        }
    }

    fn tame_real(&mut self, depth: u32) -> Expr {
        let real = self.expr(Type::Float, depth);
        if self.dares() {
            real
        } else {
            Expr::Builtin(Builtin::Clamp, vec![real, Expr::float(-3.5), Expr::float(4.0)])
        }
    }

    /// A float `step` of an operand that is nearly always kept above zero.
    fn positive(&mut self, depth: u32, step: impl Fn(Expr) -> Expr) -> Expr {
        if self.dares() {
            return step(self.expr(Type::Float, depth));
        }
        if self.one_in(2) {
            return step(
                self.expr(Type::Float, depth).through(Builtin::Abs).infix(Infix::Add, Expr::float(0.5)),
            );
        }
        let operand = self.variable(Type::Float).unwrap();
        let guard = Expr::Variable(operand).compared(Comparison::Greater, Expr::float(0.0));
        Expr::If(Box::new([
            guard,
            step(Expr::Variable(operand)),
            Expr::float(1.5).marked(Feature::GuardedStep),
        ]))
    }

    fn division(&mut self, op: Infix, ty: Type, depth: u32) -> Expr {
        let dividend = self.wanted(ty, depth);
        if self.dares() {
            return dividend.infix(op, self.wanted(ty, depth));
        }
        if self.one_in(3) {
            return dividend.infix(op, Expr::int(self.pick(&[-3, -1, 2, 3, 7, 16, 1000])));
        }
        let divisor_type = self.pick(&[Type::Int, ty]);
        let divisor = self.variable(divisor_type).unwrap();
        let quotient = dividend.infix(op, Expr::Variable(divisor));
        Expr::If(Box::new([is_zero(divisor), self.expr(ty, 0).marked(Feature::GuardedStep), quotient]))
    }

    /// A roll, put through a few steps with numbers and held against a number. The product moves such a
    /// test onto the roll, which is right only if no step turns back.
    pub(super) fn threshold_test(&mut self) -> Expr {
        let mut value = Expr::Roll(Roll::Between, vec![Expr::int(-2), Expr::int(self.pick(&[1, 3]))]);
        for _ in 0..=self.below(2) {
            let number = Expr::int(self.pick(&[-2, -1, 2, 3]));
            value = match self.below(6) {
                0 | 1 => value.through(self.pick(&[Builtin::Abs, Builtin::Abs, Builtin::Negate])),
                2 => Expr::Builtin(self.pick(&[Builtin::Min, Builtin::Max]), vec![value, number]),
                3 => value.infix(Infix::Divide, number).through(self.pick(&ROUNDINGS)),
                4 => value.infix(self.pick(&[Infix::Add, Infix::Multiply, Infix::Div, Infix::Mod]), number),
                _ => number.infix(Infix::Subtract, value),
            };
        }
        let threshold = Expr::int(self.pick(&[-1, 0, 1, 2]));
        value.compared(self.pick(Comparison::ALL), threshold).marked(Feature::ThresholdTest)
    }

    fn truth(&mut self, depth: u32) -> Expr {
        let comparison = self.pick(Comparison::ALL);
        let operands = depth + u32::from(self.one_in(3));
        match self.below(15) {
            14 => self.threshold_test(),
            0 | 1 => self.chance(depth),
            2..5 if self.rolls == Rolls::CellUniforms => {
                self.cells(depth).compared(comparison, self.small(depth).widened())
            }
            2..6 => Expr::Compare(comparison, Box::new(self.pair(Type::Int, operands))),
            6 | 7 => Expr::Compare(comparison, Box::new(self.pair(Type::Float, operands))),
            8 | 9 => {
                let ty = self.pick(&[Type::Bool, Type::Choice, Type::Text]);
                let op = self.pick(&[Comparison::Equal, Comparison::Unequal]);
                self.named(ty).compared(op, self.expr(ty, 0))
            }
            10 => self.expr(Type::Bool, depth).through(Builtin::Not),
            11 => Expr::And(Box::new([self.truth(0), self.expr(Type::Bool, depth)])),
            12 => Expr::Or(Box::new([self.truth(0), self.expr(Type::Bool, depth)])),
            _ => {
                let divisor = self.variable(Type::Int).unwrap();
                let quotient = self.expr(Type::Int, depth).infix(Infix::Div, Expr::Variable(divisor));
                Expr::Or(Box::new([is_zero(divisor), quotient.compared(comparison, self.small(0))]))
            }
        }
    }
}

fn is_zero(variable: Variable) -> Expr {
    let zero = if variable.ty() == Type::Float { Expr::int(0).widened() } else { Expr::int(0) };
    Expr::Variable(variable).compared(Comparison::Equal, zero)
}
