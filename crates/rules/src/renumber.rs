//! Gives the inputs, endings and `warn` messages in checked rules other numbers.

use hitcurve_base::index::List;

use super::tree::{EndingId, Expr, StatId, Statement, WarnId};

/// The new number for each old one.
pub(super) struct Renumbering {
    pub inputs: List<StatId, StatId>,
    pub endings: List<EndingId, EndingId>,
    pub warn_messages: List<WarnId, WarnId>,
}

impl Renumbering {
    pub fn block(&self, statements: &mut [Statement]) {
        for statement in statements {
            match statement {
                Statement::Assign { value, .. } | Statement::Return(value) => self.expr(value),
                Statement::If { arms, otherwise, .. } => {
                    for (condition, body) in arms {
                        self.expr(condition);
                        self.block(body);
                    }
                    self.block(otherwise);
                }
                Statement::For(for_loop) => {
                    self.expr(&mut for_loop.from);
                    self.expr(&mut for_loop.to);
                    self.block(&mut for_loop.body);
                }
                Statement::Result(ending) => *ending = self.endings[*ending],
                Statement::Warn(warn) => *warn = self.warn_messages[*warn],
                Statement::Break | Statement::Fail(..) => {}
            }
        }
    }

    fn expr(&self, expr: &mut Expr) {
        match expr {
            Expr::Stat(input) | Expr::Start(input) => *input = self.inputs[*input],
            Expr::Constant(_) | Expr::Column(_) | Expr::Trial(_) | Expr::IsFelled | Expr::Variable(_) => {}
            Expr::Unary(_, operand, _) => self.expr(operand),
            Expr::Binary(_, pair, _) | Expr::And(pair) | Expr::Or(pair) => {
                pair.iter_mut().for_each(|operand| self.expr(operand));
            }
            Expr::Roll(_, arguments, _)
            | Expr::RollDice(_, arguments, _)
            | Expr::List(_, arguments, _)
            | Expr::Query(_, arguments, _)
            | Expr::Call(_, arguments) => arguments.iter_mut().for_each(|argument| self.expr(argument)),
            Expr::If { arms, otherwise } => {
                for (condition, value) in arms {
                    self.expr(condition);
                    self.expr(value);
                }
                self.expr(otherwise);
            }
            Expr::Let { bindings, value } => {
                bindings.iter_mut().for_each(|(_, bound)| self.expr(bound));
                self.expr(value);
            }
        }
    }
}
