//! State, and the statements that change it. Its values are few, and exact as floats.

use rand::RngExt;

use super::Generator;
use crate::random_programs::feature::Feature;
use crate::random_programs::state::{Declared, SIDES, Stat};
use crate::random_programs::tree::*;

const ROLES: [&str; 2] = ["attacker", "defender"];

impl Generator {
    /// Always an int, and some of the other types.
    pub(super) fn declare_state(&mut self) {
        for name in [StatName::Charge, StatName::Heat, StatName::Stunned, StatName::Mood] {
            if name != StatName::Charge && !self.one_in(2) {
                continue;
            }
            let bounds = if name == StatName::Charge && self.one_in(3) { Some((-2, 5)) } else { None };
            let stat = Stat(self.pick(Group::ALL), name);
            let default = self.first_value(name, Type::Int);
            self.declare(Declared { stat, is_state: true, default, bounds });
        }
        self.counter = Some(self.state.declared[0].stat);
    }

    /// Perhaps for the other group too. The scenario may set either fighter's.
    pub(super) fn declare(&mut self, declared: Declared) {
        let Declared { stat, default, .. } = declared;
        let is_shared = stat.0 == Group::Context;
        self.state.declared.push(declared);
        self.stats.push(stat);
        let is_declared_twice = !is_shared && self.one_in(3);
        if is_declared_twice {
            let default = self.first_value(stat.1, default.ty());
            self.state.declared.push(Declared { stat: stat.mirror(), default, ..declared });
        }
        if is_declared_twice || (!is_shared && declared.is_state) {
            self.stats.push(stat.mirror());
        }
        for stat in [stat, stat.mirror()] {
            if stat.1 != StatName::Now && self.stats.contains(&stat) && self.one_in(3) {
                let value = self.first_value(stat.1, default.ty());
                self.state.given.insert(stat, value);
            }
        }
    }

    /// `number` is the type of those that may be an int or a float.
    pub(super) fn first_value(&mut self, name: StatName, number: Type) -> Value {
        match (name, number) {
            (StatName::Charge, _) => Value::Int(self.rng.random_range(-1..3)),
            (StatName::Heat, _) => Value::Float(self.pick(&[0.0, 0.5, -1.0, 2.0])),
            (StatName::Stunned, _) => self.value(Type::Bool),
            (StatName::Mood, _) => self.value(Type::Choice),
            (StatName::Home, _) => Value::Choice(self.pick(&ROLES)),
            (StatName::Hp, Type::Int) => Value::Int(self.rng.random_range(1..7)),
            (StatName::Hp, _) => Value::Float(self.pick(&[1.5, 2.0, 3.25, 5.0])),
            (StatName::Now, Type::Int) => Value::Int(0),
            (StatName::Now, _) => Value::Float(0.0),
        }
    }

    fn type_of(&self, stat: Stat) -> Type {
        self.state.declaration(stat.1).unwrap().default.ty()
    }

    /// One of `self.stats` that suits, if there is any.
    pub(super) fn stat_where(&mut self, suits: impl Fn(&Declared) -> bool) -> Option<Stat> {
        let mut stats = self.stats.clone();
        stats.retain(|stat| suits(self.state.declaration(stat.1).unwrap()));
        if stats.is_empty() { None } else { Some(self.pick(&stats)) }
    }

    pub(super) fn stat_of(&mut self, ty: Type) -> Option<Stat> {
        self.stat_where(|one| one.default.ty() == ty && one.stat.1 != StatName::Home)
    }

    /// A condition that cannot fail and rolls nothing.
    pub(super) fn stat_test(&mut self, stat: Stat) -> Expr {
        let ty = self.type_of(stat);
        let (op, value) = match ty {
            Type::Bool => return Expr::Stat(stat),
            Type::Choice => (Comparison::Equal, self.first_value(stat.1, ty)),
            _ if stat.1 == StatName::Now => {
                let time = if ty == Type::Int { Value::Int(1) } else { Value::Float(1.0) };
                (self.pick(Comparison::ALL), time)
            }
            _ => (self.pick(Comparison::ALL), self.first_value(stat.1, ty)),
        };
        Expr::Stat(stat).compared(op, Expr::Literal(value))
    }

    /// A number from `least` to 3: an int, or a float that counts halves.
    pub(super) fn tame(&mut self, ty: Type, least: i64, depth: u32) -> Expr {
        if ty == Type::Int {
            return self.expr(ty, depth).clamped(least, 3);
        }
        let bounds = [least as f64, 3.0].map(Expr::float);
        let real = Expr::Builtin(Builtin::Clamp, [self.expr(ty, depth)].into_iter().chain(bounds).collect());
        real.infix(Infix::Multiply, Expr::int(2)).through(Builtin::Round).infix(Infix::Divide, Expr::int(2))
    }

    /// `None` if there is no state.
    pub(super) fn change(&mut self) -> Option<Statement> {
        let stat = self.stat_where(|one| one.is_state)?;
        let ty = self.type_of(stat);
        let sign = self.pick(&[Infix::Add, Infix::Subtract]);
        let (op, value) = match (stat.1, self.below(4)) {
            (StatName::Home, _) => (None, Expr::Literal(self.first_value(stat.1, ty))),
            (StatName::Hp, 0) => (None, Expr::Literal(self.first_value(stat.1, ty))),
            // Counted down from 3, lest it be the very roll that is the damage, which a fight refuses.
            (StatName::Hp, _) => (Some(sign), Expr::int(3).infix(Infix::Subtract, self.tame(ty, 0, 0))),
            (StatName::Stunned | StatName::Mood, _) => (None, self.expr(ty, 1)),
            (StatName::Heat, 0) => (Some(Infix::Multiply), Expr::float(0.5)),
            (StatName::Charge, 0) if self.dares() => (None, self.expr(ty, 1)),
            (StatName::Charge, 0) => (Some(sign), Expr::int(1)),
            (_, 1) => (Some(sign), self.tame(ty, 0, 0)),
            _ => (None, self.tame(ty, -1, 1)),
        };
        Some(Statement::Change(stat, op, value))
    }

    /// For the start of the function that returns an int.
    pub(super) fn count_call(&mut self) -> Option<Statement> {
        let counter = self.counter?;
        let next = Expr::Stat(counter).infix(Infix::Add, Expr::int(1)).infix(Infix::Mod, Expr::int(3));
        Some(Statement::Change(counter, None, next))
    }

    /// A statement whose result shows when, and whether, a call changes the counter.
    pub(super) fn order_test(&mut self) -> Option<Statement> {
        let counter = self.counter?;
        let call = Expr::Call(Type::Int, PARAMETERS.map(|one| self.wanted(one.ty(), 0)).into()).clamped(0, 2);
        let read = || Expr::Stat(counter);
        Some(match self.below(5) {
            0 => Statement::Change(counter, Some(Infix::Subtract), call),
            1 => {
                Statement::Assign(Variable::B, read().infix(Infix::Subtract, call).infix(Infix::Add, read()))
            }
            2 => Statement::Assign(Variable::B, Expr::Builtin(Builtin::Max, vec![read(), call])),
            _ => {
                let test = read().compared(Comparison::Less, call).marked(Feature::ChangingOperand);
                let pair = Box::new([self.expr(Type::Bool, 1), test]);
                Statement::Assign(
                    Variable::Flag,
                    if self.one_in(2) { Expr::And(pair) } else { Expr::Or(pair) },
                )
            }
        })
    }

    pub(super) fn any_side(&mut self) -> Group {
        self.pick(&SIDES)
    }
}
