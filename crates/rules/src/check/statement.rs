//! Checks statements, and whether a trial can run past the end of a block.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::NAMES;
use hitcurve_base::source::Place;
use hitcurve_data::value::Type;

use super::{Checker, Local, Typed};
use crate::syntax::{AstExprKind, AstStatementKind, Block, Name};
use crate::tree::{EndingId, Expr, Loop, Statement, Variable};
use crate::{Ending, syntax};

/// The checked statements of a block.
pub(super) struct CheckedBlock {
    pub statements: Vec<Statement>,
    /// Whether every path leaves the block by `result`, `return`, `break` or `fail`.
    pub ends: bool,
}

impl Checker<'_> {
    pub(super) fn statements(&mut self, statements: &[syntax::AstStatement]) -> Result<CheckedBlock> {
        let mut checked = Vec::new();
        let mut ends = false;
        for statement in statements {
            ends |= self.statement(statement, &mut checked)?;
        }
        Ok(CheckedBlock { statements: checked, ends })
    }

    fn block(&mut self, block: &Block) -> Result<CheckedBlock> {
        self.scoped(|checker| checker.statements(&block.statements))
    }

    /// Appends the checked statement to `out`. Returns whether no path goes on past it.
    fn statement(&mut self, statement: &syntax::AstStatement, out: &mut Vec<Statement>) -> Result<bool> {
        let place = statement.place.clone();
        let checked = match &statement.kind {
            AstStatementKind::Let { is_once: true, .. } if !self.allows_once => {
                return Err(place.error("`once let` belongs at the top of an action's block"));
            }
            AstStatementKind::Let { name, ty, value, .. } => {
                let (variable, value) = self.binding(name, ty.as_ref(), value)?;
                Statement::Assign { variable, value, place }
            }
            AstStatementKind::Assign { name, value, combines } if self.states.contains_key(&name.text) => {
                let variable = self.states[&name.text];
                let value = self.expr_of_type(value, &self.variables[variable].ty.clone())?;
                let value = if *combines { self.reading_target_last(value, variable) } else { value };
                Statement::Assign { variable, value, place }
            }
            AstStatementKind::Assign { name, value, .. } => {
                let variable = self.assignable(name)?;
                let value = self.expr_of_type(value, &self.variables[variable].ty.clone())?;
                self.assignments.push(variable);
                Statement::Assign { variable, value, place }
            }
            AstStatementKind::For { counter, from, to, body } => self.for_loop(counter, from, to, body)?,
            AstStatementKind::Break if self.in_loop => Statement::Break,
            AstStatementKind::Break => return Err(place.error("`break` outside a loop")),
            AstStatementKind::Return(value) => self.return_statement(value.as_ref(), &place)?,
            AstStatementKind::Result { .. } if self.function.is_some() => {
                return Err(place
                    .error("a function cannot give a `result`")
                    .help("return a value, and test it"));
            }
            AstStatementKind::Result { outcome, reason } => Statement::Result(self.ending(outcome, reason)?),
            AstStatementKind::Warn(message) => {
                NAMES.check(self.warn_messages.len() + 1).map_err(|error| error.at(&place))?;
                // An action's block is checked again for each of its variants.
                let known = self
                    .warn_messages
                    .position(|known| known.points_at(&place) && known.message() == message);
                let known = known.filter(|_| !self.action.is_empty());
                Statement::Warn(
                    known.unwrap_or_else(|| self.warn_messages.push_and_get_key(place.error(message))),
                )
            }
            AstStatementKind::Fail(message) => Statement::Fail(Error::new(message), place),
            AstStatementKind::Expr(syntax::AstExpr { kind: AstExprKind::Call(name, arguments), .. })
                if let Some((id, function)) = self.own_function(name)
                    && (function.returns.is_none() || !self.states.is_empty()) =>
            {
                let value = self.own_call(id, function, name, arguments, &place)?;
                let variable = self.temporary(function.returns.as_ref().unwrap_or(&Type::Bool));
                Statement::Assign { variable, value, place }
            }
            AstStatementKind::Expr(expr) => return self.branching(expr, out),
        };
        let ends = matches!(
            checked,
            Statement::Break | Statement::Return(_) | Statement::Result(_) | Statement::Fail(..)
        );
        out.push(checked);
        Ok(ends)
    }

    fn return_statement(&mut self, value: Option<&syntax::AstExpr>, place: &Place) -> Result<Statement> {
        let Some(syntax::AstFunction { name, returns, .. }) = self.function else {
            return Err(place.error("`return` outside a function").help("`result` ends a trial"));
        };
        match (value, returns) {
            (Some(value), Some(ty)) => Ok(Statement::Return(self.expr_of_type(value, ty)?)),
            (None, None) => Ok(Statement::RETURN_NOTHING),
            (None, Some(ty)) => {
                Err(place.error(format!("`{}` returns `{ty}`, so this needs a value", name.text)))
            }
            (Some(value), None) => {
                let ty = self.expr(value, None)?.ty;
                let error = value.place.error(format!("`{}` is declared to return nothing", name.text));
                Err(error.help(format!("write `-> {ty}` after its parameters")))
            }
        }
    }

    /// Makes `x -= f()` evaluate `f()` before it reads `x`, since `f` may change `x`.
    fn reading_target_last(&mut self, mut value: Expr, target: Variable) -> Expr {
        let Expr::Binary(_, pair, _) = &mut value else { return value };
        if !pair[1].any(|part| matches!(part, Expr::Call(..))) {
            return value;
        }
        let operand = self.temporary(&self.variables[target].ty.clone());
        let bound = std::mem::replace(&mut pair[1], Expr::Variable(operand));
        Expr::Let { bindings: vec![(operand, bound)], value: Box::new(value) }
    }

    pub(super) fn binding(
        &mut self,
        name: &Name,
        ty: Option<&Type>,
        value: &syntax::AstExpr,
    ) -> Result<(Variable, Expr)> {
        let Typed { expr, ty } = match ty {
            Some(ty) => Typed { expr: self.expr_of_type(value, ty)?, ty: ty.clone() },
            None => self.expr(value, None)?,
        };
        let variable = self.declare(name, &ty, None)?;
        if ty == Type::Int && self.file.is_none_or(|file| !file.reassigned.contains(&name.text)) {
            self.fixed_ranges.insert(variable, self.int_range(&expr));
        }
        Ok((variable, expr))
    }

    fn assignable(&self, name: &Name) -> Result<Variable> {
        let Name { text, place } = name;
        match self.local(text) {
            Some(Local { read_only: Some(why), .. }) => Err(place.error(*why)),
            Some(local) => Ok(local.variable),
            None if self.names.resolve(text).is_some() => Err(place
                .error("an input cannot be changed")
                .help("copy it to a variable with `let`, or declare it as `state`")),
            None if self.is_outside_function(text) => {
                let error =
                    place.error(format!("a function cannot change `{text}`, which is declared outside it"));
                Err(error.help("return the new value, and assign it where the function is called"))
            }
            None => Err(self
                .unknown_name(text, place, None)
                .note(format!("`let {text} = …` makes a new variable"))),
        }
    }

    fn ending(&mut self, outcome: &Name, reason: &str) -> Result<EndingId> {
        let names = self.outcomes.iter().map(|known| &known.name);
        let Some(number) = self.outcomes.position(|known| known.name == outcome.text) else {
            return Err(outcome
                .place
                .error(format!("unknown outcome `{}`", outcome.text))
                .suggest(&outcome.text, names));
        };
        self.results += 1;
        self.numbered(
            Ending { outcome: Some(number), reason: reason.into(), action: self.action.clone() },
            &outcome.place,
        )
    }

    /// The number of this `ending`, which is added if it is new.
    pub(super) fn numbered(&mut self, ending: Ending, place: &Place) -> Result<EndingId> {
        if let Some(&known) = self.ending_numbers.get(&ending) {
            return Ok(known);
        }
        NAMES.check(self.endings.len() + 1).map_err(|error| error.at(place))?;
        let number = self.endings.push_and_get_key(ending.clone());
        self.ending_numbers.insert(ending, number);
        Ok(number)
    }

    fn for_loop(
        &mut self,
        name: &Name,
        from: &syntax::AstExpr,
        to: &syntax::AstExpr,
        body: &Block,
    ) -> Result<Statement> {
        let place = from.place.through(&to.place);
        let from = self.expr_of_type(from, &Type::Int)?;
        let to = self.expr_of_type(to, &Type::Int)?;
        let was_in_loop = std::mem::replace(&mut self.in_loop, true);
        let ((counter, body), assigned) = self.noting_assignments(|checker| {
            checker.scoped(|checker| {
                let counter =
                    checker.declare(name, &Type::Int, Some("a loop's counter cannot be changed"))?;
                checker.fixed_ranges.insert(counter, checker.int_range(&from).union(checker.int_range(&to)));
                Ok((counter, checker.block(body)?.statements))
            })
        })?;
        self.in_loop = was_in_loop;
        Ok(Statement::For(Box::new(Loop { counter, from, to, body, assigned, place })))
    }

    /// An `if` or a `match` that stands as a statement.
    fn branching(&mut self, expr: &syntax::AstExpr, out: &mut Vec<Statement>) -> Result<bool> {
        let (conditions, blocks): (Vec<Expr>, Vec<&Block>) = match &expr.kind {
            AstExprKind::If { arms, otherwise } => {
                (self.conditions(arms)?, arms.iter().map(|arm| &arm.1).chain(otherwise).collect())
            }
            AstExprKind::Match { subject, arms } => {
                let ((variable, value), conditions) = self.cases(subject, arms)?;
                out.push(Statement::Assign { variable, value, place: subject.place.clone() });
                (conditions, arms.iter().map(|arm| &arm.1).collect())
            }
            _ => return Err(self.unused_value(&expr.place)),
        };
        let (bodies, assigned) = self.noting_assignments(|checker| {
            blocks.into_iter().map(|block| checker.block(block)).collect::<Result<Vec<CheckedBlock>>>()
        })?;
        let ends = bodies.len() > conditions.len() && bodies.iter().all(|body| body.ends);
        let mut bodies = bodies.into_iter().map(|body| body.statements);
        let arms = conditions.into_iter().zip(bodies.by_ref()).collect();
        out.push(Statement::If { arms, otherwise: bodies.next().unwrap_or_default(), assigned });
        Ok(ends)
    }

    fn unused_value(&self, place: &Place) -> Error {
        place.error("this value is not used").help(match self.function {
            Some(_) => "write `return` before it",
            None => "assign it to a variable; to continue a line, end it with the operator",
        })
    }
}
