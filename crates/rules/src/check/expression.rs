//! Checks expressions. An int widens to a float where one is wanted; nothing narrows.

use hitcurve_base::error::{Error, ErrorKind, Result};
use hitcurve_base::source::Place;
use hitcurve_data::value::{Lexicon, Type, Value};

use super::list::USING_LISTS;
use super::lookup::item_column;
use super::{Checker, Typed};
use crate::ops::{Binary, Roll, Unary};
use crate::syntax::{AstExprKind, AstStatementKind, Block};
use crate::tree::Expr;
use crate::{percent, syntax};

const USING_DICE: &str = "`roll(…)` rolls dice, in rules; `mean(…)`, `min(…)` and `max(…)` describe them";

impl Typed {
    pub(super) fn into_number(self, place: &Place) -> Result<Self> {
        let error = || place.error(format!("expected a number, found `{}`", self.ty));
        match self.ty {
            Type::Int | Type::Float => Ok(self),
            Type::Bool => Err(error().help("write `if … { 1 } else { 0 }`")),
            Type::Dice => Err(error().help(USING_DICE)),
            Type::List(_) => Err(error().help(USING_LISTS)),
            Type::Text | Type::Choice(_) => Err(error()),
        }
    }

    /// Coerces the expression to `wanted`, or fails with advice.
    pub(super) fn into_type(self, wanted: &Type, place: &Place) -> Result<Expr> {
        if !wanted.accepts(&self.ty) {
            let error = place.error(format!("expected `{wanted}`, found `{}`", self.ty));
            return Err(match (wanted, &self.ty) {
                (Type::Int, Type::Float) => {
                    error.help("round with `trunc`, `floor`, `ceil` or `round`, or divide with `div`")
                }
                (Type::Bool, Type::Int | Type::Float) => {
                    error.help("compare it, or roll it with `chance(…)`")
                }
                (Type::Int | Type::Float, Type::Bool) => error.help("write `if … { 1 } else { 0 }`"),
                (Type::Int | Type::Float, Type::List(_)) => error.help(USING_LISTS),
                (Type::Int | Type::Float, Type::Dice) => error.help(USING_DICE),
                _ => error,
            });
        }
        Ok(match (wanted, &self.ty, self.expr) {
            (Type::Float, Type::Int, Expr::Constant(value)) => Expr::Constant(Value::Float(value.float())),
            (Type::Float, Type::Int, expr) => Expr::Unary(Unary::ToFloat, Box::new(expr), place.clone()),
            (.., expr) => expr,
        })
    }
}

impl Checker<'_> {
    pub(super) fn expr_of_type(&mut self, expr: &syntax::AstExpr, wanted: &Type) -> Result<Expr> {
        self.expr(expr, Some(wanted))?.into_type(wanted, &expr.place)
    }

    /// Checks an expression. `hint` is the type that the context would like: it resolves bare choices, and says how
    /// to read a cell.
    pub(super) fn expr(&mut self, expr: &syntax::AstExpr, hint: Option<&Type>) -> Result<Typed> {
        match hint {
            Some(Type::Dice) => Ok(Typed { expr: self.dice(expr)?, ty: Type::Dice }),
            Some(wanted) => Ok(self.as_written(expr, hint)?.read_as(wanted)),
            None => self.as_written(expr, None),
        }
    }

    /// Checks an expression by its form, without reading it as dice or retyping a cell to suit `hint`.
    pub(super) fn as_written(&mut self, expr: &syntax::AstExpr, hint: Option<&Type>) -> Result<Typed> {
        let place = &expr.place;
        let (expr, ty) = match &expr.kind {
            AstExprKind::Literal(value @ Value::Int(_)) => (Expr::Constant(*value), Type::Int),
            AstExprKind::Literal(value @ Value::Float(_)) => (Expr::Constant(*value), Type::Float),
            AstExprKind::Literal(value @ Value::Bool(_)) => (Expr::Constant(*value), Type::Bool),
            AstExprKind::Percent(count) => (Expr::Constant(percent::fraction(*count)), Type::Float),
            AstExprKind::Text(text) => {
                return text_or_choice(text, place, hint, &self.names.tables().lexicon);
            }
            AstExprKind::Name(name) => return self.name(name, place, hint),
            AstExprKind::Dice { count, sides } => {
                let arguments = [count, sides].map(|&number| Expr::Constant(Value::Int(number)));
                (self.roll(Roll::Dice, arguments.into(), place)?, Type::Int)
            }
            AstExprKind::Negate(operand) => return self.function_of_number(Unary::Negate, operand, place),
            AstExprKind::Not(operand) => {
                let operand = self.expr_of_type(operand, &Type::Bool)?;
                (Expr::Unary(Unary::Not, Box::new(operand), place.clone()), Type::Bool)
            }
            AstExprKind::And(pair) => (Expr::And(self.pair_of_type(pair, &Type::Bool)?), Type::Bool),
            AstExprKind::Or(pair) => (Expr::Or(self.pair_of_type(pair, &Type::Bool)?), Type::Bool),
            AstExprKind::Binary(op, pair) => return self.binary(*op, pair, place),
            AstExprKind::Call(name, arguments) => return self.call(name, arguments, place),
            AstExprKind::Over(..) => {
                return Err(place.error("an aggregate takes one value, and then `over` and its axes"));
            }
            AstExprKind::Where(_) => return Err(place.error("`where` belongs in a scenario's `mean(…)`")),
            AstExprKind::List(items) => return self.list(items, place),
            AstExprKind::Of(pair) => return self.repetition(pair, place),
            AstExprKind::Item(pair) => {
                if let AstExprKind::Index { name, keys, field: Some(array) } = &pair[0].kind
                    && let Some(item) = item_column(array, &pair[1])
                {
                    return self.lookup(name, keys, Some(&item), place);
                }
                let list = self.expr(&pair[0], None)?;
                return self.item(list, &pair[1], place);
            }
            AstExprKind::Index { name, keys, field: None }
                if keys.len() == 1 && self.local(&name.text).is_some() =>
            {
                let list = self.name(&name.text, &name.place, None)?;
                return self.item(list, &keys[0], place);
            }
            AstExprKind::Index { name, keys, field } if name.text.contains('.') && keys.len() == 1 => {
                let unfixed =
                    || keys[0].place.error("an array's item is found by a number, as in `mob.stats[2]`");
                let item = item_column(name, &keys[0]).ok_or_else(unfixed)?;
                let member = field.iter().map(|field| format!("_{}", field.text)).collect::<String>();
                return self.name(&(item.text + &member), place, hint);
            }
            AstExprKind::Index { name, keys, field } => {
                return self.lookup(name, keys, field.as_ref(), place);
            }
            AstExprKind::If { otherwise: None, .. } => {
                return Err(place.error("an `if` that gives a value needs an `else`"));
            }
            AstExprKind::If { arms, otherwise } => {
                let conditions = self.conditions(arms)?;
                return self.selection(conditions, arms.iter().map(|arm| &arm.1).chain(otherwise), hint);
            }
            AstExprKind::Match { subject, arms } => {
                let (binding, conditions) = self.cases(subject, arms)?;
                let Typed { expr, ty } = self.selection(conditions, arms.iter().map(|arm| &arm.1), hint)?;
                (Expr::Let { bindings: vec![binding], value: Box::new(expr) }, ty)
            }
        };
        Ok(Typed { expr, ty })
    }

    pub(super) fn conditions(&mut self, arms: &[(syntax::AstExpr, Block)]) -> Result<Vec<Expr>> {
        arms.iter().map(|(condition, _)| self.expr_of_type(condition, &Type::Bool)).collect()
    }

    pub(super) fn number(&mut self, expr: &syntax::AstExpr) -> Result<Typed> {
        self.expr(expr, Some(&Type::Float))?.into_number(&expr.place)
    }

    pub(super) fn numbers(&mut self, exprs: &[syntax::AstExpr]) -> Result<(Vec<Expr>, Type)> {
        of_one_type(exprs.iter().map(|expr| self.number(expr)).collect::<Result<_>>()?, exprs)
    }

    fn pair_of_numbers(&mut self, pair: &[syntax::AstExpr; 2]) -> Result<(Box<[Expr; 2]>, Type)> {
        let (numbers, ty) = self.numbers(pair)?;
        Ok((numbers.try_into().expect("a pair gives two numbers"), ty))
    }

    fn pair_of_type(&mut self, [a, b]: &[syntax::AstExpr; 2], ty: &Type) -> Result<Box<[Expr; 2]>> {
        Ok(Box::new([self.expr_of_type(a, ty)?, self.expr_of_type(b, ty)?]))
    }

    pub(super) fn resolve(&self, name: &str) -> Option<Typed> {
        let local = self.local(name).map(|local| &local.variable);
        if let Some(&variable) = local.or_else(|| self.states.get(name)) {
            return Some(Typed { expr: Expr::Variable(variable), ty: self.variables[variable].ty.clone() });
        }
        Some(match self.names.resolve(name)? {
            (Expr::Stat(stat), ty) if self.variables_of_stats.contains_key(&stat) => {
                Typed { expr: Expr::Variable(self.variables_of_stats[&stat]), ty }
            }
            (expr, ty) => Typed { expr, ty },
        })
    }

    fn name(&mut self, name: &str, place: &Place, hint: Option<&Type>) -> Result<Typed> {
        let choice_type = hint.filter(|ty| ty.choices().iter().any(|choice| choice == name));
        match (self.resolve(name), choice_type) {
            (Some(found), Some(ty)) if ty.accepts(&found.ty) => Ok(found),
            (_, Some(ty)) => Ok(Typed { expr: Expr::Constant(Value::symbol(name)), ty: ty.clone() }),
            (Some(found), None) => Ok(found),
            (None, None) => self
                .count_of_fighters(name, &[], place)
                .unwrap_or_else(|| Err(self.unknown_name(name, place, hint))),
        }
    }

    pub(super) fn unknown_name(&self, name: &str, place: &Place, hint: Option<&Type>) -> Error {
        if let Some(Type::Choice(choices)) = hint
            && !name.contains('.')
        {
            return place.error(format!("unknown choice `{name}`")).suggest(name, choices.iter());
        }
        if self.is_outside_function(name) {
            let error = place.error(format!("a function cannot read `{name}`, which is declared outside it"));
            return error.help("a function reads only inputs and its own parameters: pass it in");
        }
        let error = place.error(format!("unknown name `{name}`")).of_kind(ErrorKind::UnknownName);
        if let Some(advice) = super::call::advice_for(name).filter(|_| name.eq_ignore_ascii_case("random")) {
            return error.help(advice);
        }
        if self.own_names.contains(name) {
            return error.help(format!(
                "`{name}` ended with the block that declared it: put its `let` before that block"
            ));
        }
        if self.names.tables().find(name).is_some() {
            return error.help(format!("it is a table: write `{name}[row].column`"));
        }
        if hint == Some(&Type::Text) && !name.contains('.') {
            return error.help(format!("text goes in double quotes: \"{name}\""));
        }
        let error = error.suggest(name, self.local_names().into_iter().chain(self.names.all()));
        match name
            .split_once('.')
            .and_then(|(table, column)| Some((self.names.tables().find(table)?, column)))
        {
            Some((table, column)) => table.with_layout_help(error, column),
            None => error,
        }
    }

    fn binary(&mut self, op: Binary, pair: &[syntax::AstExpr; 2], place: &Place) -> Result<Typed> {
        let (operands, ty) = match op {
            Binary::Equal | Binary::Unequal => (self.comparable(pair, place)?, Type::Bool),
            Binary::Divide => (self.pair_of_type(pair, &Type::Float)?, Type::Float),
            Binary::Quotient | Binary::Remainder => (self.pair_of_type(pair, &Type::Int)?, Type::Int),
            Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast => {
                let (operands, _) = self.pair_of_numbers(pair)?;
                (operands, Type::Bool)
            }
            Binary::Add | Binary::Subtract if self.file.is_none() => {
                return self.sum_in_formula(op, pair, place);
            }
            Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Power => {
                self.pair_of_numbers(pair)?
            }
            Binary::Min | Binary::Max | Binary::UpperBound => self.pair_of_numbers(pair)?,
        };
        Ok(Typed { expr: Expr::Binary(op, operands, place.clone()), ty })
    }

    /// Checks `+` or `-` in a scenario's formula. That does not roll, so a sum with dice in it is dice.
    fn sum_in_formula(&mut self, op: Binary, pair: &[syntax::AstExpr; 2], place: &Place) -> Result<Typed> {
        let sides = [self.expr(&pair[0], Some(&Type::Float))?, self.expr(&pair[1], Some(&Type::Float))?];
        if sides.iter().any(|side| side.ty == Type::Dice) {
            let sides = sides.into_iter().zip(pair).map(|(side, written)| self.to_dice(side, &written.place));
            return Ok(Typed {
                expr: self.sum_of_dice(op, sides.collect::<Result<_>>()?, place)?,
                ty: Type::Dice,
            });
        }
        let (numbers, ty) = of_one_type(sides.into(), pair)?;
        let numbers = numbers.try_into().expect("a pair gives two numbers");
        Ok(Typed { expr: Expr::Binary(op, numbers, place.clone()), ty })
    }

    /// The two sides of `==`. A bare choice on either side takes its type from the other.
    fn comparable(&mut self, [left, right]: &[syntax::AstExpr; 2], place: &Place) -> Result<Box<[Expr; 2]>> {
        let needs_hint = |expr: &syntax::AstExpr| match &expr.kind {
            AstExprKind::Name(name) => self.resolve(name).is_none() && !name.contains('.'),
            kind => matches!(kind, AstExprKind::Text(_)),
        };
        let mut sides = [left, right];
        if needs_hint(left) && !needs_hint(right) {
            sides.reverse();
        }
        let [first, second] = sides;
        let a = self.expr(first, None)?;
        if matches!(a.ty, Type::List(_)) {
            return Err(first.place.error("a list cannot be compared here").help(USING_LISTS));
        }
        let b = self.expr(second, Some(&a.ty))?;
        let a = a.read_as(&b.ty);
        if a.ty.is_word() && b.ty.is_word() {
            return Ok(Box::new([a.expr, b.expr]));
        }
        let ty = common_type(&a.ty, &b.ty)
            .ok_or_else(|| place.error(format!("cannot compare `{}` with `{}`", a.ty, b.ty)))?;
        Ok(Box::new([a.into_type(&ty, place)?, b.into_type(&ty, place)?]))
    }

    /// The value of the first block whose condition holds; the last block has none.
    fn selection<'b>(
        &mut self,
        conditions: Vec<Expr>,
        blocks: impl Iterator<Item = &'b Block>,
        hint: Option<&Type>,
    ) -> Result<Typed> {
        let mut values = Vec::new();
        let mut so_far: Option<Type> = None;
        for block in blocks {
            let (value, place) =
                self.scoped(|checker| checker.block_value(block, hint.or(so_far.as_ref())))?;
            let earlier = so_far.unwrap_or_else(|| value.ty.clone());
            let clash = || {
                place.error(format!("this branch gives `{}`, but an earlier one gives `{earlier}`", value.ty))
            };
            so_far = Some(common_type(&earlier, &value.ty).ok_or_else(clash)?);
            values.push((value, place));
        }
        let ty = so_far.expect("an `if` or a `match` has a branch");
        let mut values = values
            .into_iter()
            .map(|(value, place)| value.into_type(&ty, place))
            .collect::<Result<Vec<_>>>()?;
        let otherwise = Box::new(values.remove(conditions.len()));
        Ok(Typed { expr: Expr::If { arms: conditions.into_iter().zip(values).collect(), otherwise }, ty })
    }

    fn block_value<'b>(&mut self, block: &'b Block, hint: Option<&Type>) -> Result<(Typed, &'b Place)> {
        let mut bindings = Vec::new();
        for (index, statement) in block.statements.iter().enumerate() {
            match &statement.kind {
                AstStatementKind::Let { name, ty, value, is_once: false } => {
                    bindings.push(self.binding(name, ty.as_ref(), value)?)
                }
                AstStatementKind::Expr(value) if index + 1 == block.statements.len() => {
                    let Typed { expr, ty } = self.expr(value, hint)?;
                    let expr = if bindings.is_empty() {
                        expr
                    } else {
                        Expr::Let { bindings, value: Box::new(expr) }
                    };
                    return Ok((Typed { expr, ty }, &value.place));
                }
                _ => return Err(statement.place.error("only `let` lines may come before a branch's value")),
            }
        }
        Err(block.end.error("this branch gives no value"))
    }
}

/// Numbers brought to one type: ints if all are, else floats.
pub(super) fn of_one_type(numbers: Vec<Typed>, written: &[syntax::AstExpr]) -> Result<(Vec<Expr>, Type)> {
    let ty = if numbers.iter().all(|number| number.ty == Type::Int) { Type::Int } else { Type::Float };
    let widened = |(number, expr): (Typed, &syntax::AstExpr)| {
        number.into_number(&expr.place)?.into_type(&ty, &expr.place)
    };
    Ok((numbers.into_iter().zip(written).map(widened).collect::<Result<_>>()?, ty))
}

fn text_or_choice(text: &str, place: &Place, hint: Option<&Type>, lexicon: &Lexicon) -> Result<Typed> {
    let value = lexicon.add_word(text);
    let ty = match hint {
        Some(ty @ Type::Choice(choices)) if ty.choice_name(value).is_none() => {
            return Err(place.error(format!("unknown choice `{text}`")).suggest(text, choices.iter()));
        }
        Some(ty @ Type::Choice(_)) => ty.clone(),
        _ => Type::Text,
    };
    Ok(Typed { expr: Expr::Constant(value), ty })
}

fn common_type(a: &Type, b: &Type) -> Option<Type> {
    [a, b].into_iter().find(|wide| wide.accepts(a) && wide.accepts(b)).cloned()
}
