//! What some code may do, itself or through the functions that it calls.

use rustc_hash::FxHashSet;

use super::Rules;
use super::fight::Role;
use super::tree::{Expr, Statement, Variable, walk_statements};

#[derive(Default)]
pub(super) struct Doings<'r> {
    pub rolls: bool,
    /// The names of the inputs and variables that are read or changed.
    used: Vec<&'r str>,
    pub assigned: FxHashSet<Variable>,
}

impl<'r> Doings<'r> {
    pub fn of(statements: &[Statement], rules: &'r Rules) -> Self {
        let mut doings = Self::default();
        let mut called = FxHashSet::default();
        let mut worklist = vec![statements];
        let name_of = |variable: Variable| rules.variables[variable].name.as_deref();
        while let Some(statements) = worklist.pop() {
            walk_statements(statements, &mut |expr, target| {
                doings.assigned.extend(target);
                doings.used.extend(target.and_then(name_of));
                expr.walk(&mut |part| match *part {
                    Expr::Roll(..) | Expr::RollDice(..) => doings.rolls = true,
                    Expr::Stat(stat) | Expr::Start(stat) => {
                        doings.used.extend(rules.inputs.get(stat).map(|input| &*input.name))
                    }
                    Expr::Variable(variable) => doings.used.extend(name_of(variable)),
                    Expr::Call(function, _) if called.insert(function) => {
                        worklist.push(&rules.functions[function].body)
                    }
                    _ => {}
                });
            });
        }
        doings
    }

    pub fn of_expr(expr: &Expr, rules: &'r Rules) -> Self {
        Self::of(&[Statement::Return(expr.clone())], rules)
    }

    /// The first stat of the `defender` that is read or changed.
    pub fn defenders_stat(&self) -> Option<&'r str> {
        self.used.iter().copied().find(|name| matches!(Role::of_stat(name), Some((Role::Defender, _))))
    }
}
