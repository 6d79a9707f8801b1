//! Checks lists, and what is asked of them.

use std::sync::Arc;

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Value};

use super::expression::of_one_type;
use super::{Checker, Typed};
use crate::ops::{Binary, Unary};
use crate::syntax;
use crate::syntax::{AstExprKind, AstStatementKind};
use crate::tree::{Expr, ListOp};

pub(super) const USING_LISTS: &str =
    "ask for its `sum(…)`, `max(…)`, `highest(3, …)`, `count(… >= 8)` or an item";

/// A function of one list.
#[derive(Clone, Copy)]
pub(super) enum OfList {
    Length,
    Sum,
    Descending,
    Count,
}

fn int(value: i64) -> Expr {
    Expr::Constant(Value::Int(value))
}

/// A truth as a list holds it.
fn as_item(typed: Typed, place: &Place) -> Result<Expr> {
    match typed.ty {
        Type::List(_) => Err(place.error("lists do not nest").help(USING_LISTS)),
        Type::Bool => Ok(Expr::If { arms: vec![(typed.expr, int(1))], otherwise: Box::new(int(0)) }),
        _ => Ok(typed.expr),
    }
}

impl Checker<'_> {
    pub(super) fn list(&mut self, written: &[syntax::AstExpr], place: &Place) -> Result<Typed> {
        let typed = written.iter().map(|item| self.expr(item, None)).collect::<Result<Vec<Typed>>>()?;
        let (items, ty) = match typed.first().map(|first| first.ty.clone()) {
            Some(ty) if !ty.is_number() => {
                let item = |(item, written): (Typed, &syntax::AstExpr)| {
                    as_item(
                        Typed { expr: item.into_type(&ty, &written.place)?, ty: ty.clone() },
                        &written.place,
                    )
                };
                (typed.into_iter().zip(written).map(item).collect::<Result<_>>()?, ty)
            }
            _ => of_one_type(typed, written)?,
        };
        self.make_list(ListOp::Literal, items, ty, place)
    }

    pub(super) fn repetition(
        &mut self,
        [count, item]: &[syntax::AstExpr; 2],
        place: &Place,
    ) -> Result<Typed> {
        let count = self.expr_of_type(count, &Type::Int)?;
        let typed = self.expr(item, None)?;
        let ty = typed.ty.clone();
        if ty == Type::Dice {
            return Err(item.place.error("these dice are not rolled").help("write `roll(…)` around them"));
        }
        self.make_list(ListOp::Repeat, vec![count, as_item(typed, &item.place)?], ty, place)
    }

    fn make_list(&self, op: ListOp, arguments: Vec<Expr>, item: Type, place: &Place) -> Result<Typed> {
        if self.names.in_share().is_some() {
            return Err(place.error("a list cannot stand here").help("work it out in a var, and read that"));
        }
        Ok(Typed { expr: Expr::List(op, arguments, place.clone()), ty: Type::List(Arc::new(item)) })
    }

    pub(super) fn item(&mut self, list: Typed, position: &syntax::AstExpr, place: &Place) -> Result<Typed> {
        let Type::List(ty) = list.ty else {
            return Err(place.error(format!("only a list or a table has items, and this is `{}`", list.ty)));
        };
        let position = self.expr_of_type(position, &Type::Int)?;
        let mut expr = Expr::List(ListOp::Item, vec![list.expr, position], place.clone());
        if *ty == Type::Bool {
            expr = Expr::Binary(Binary::Equal, Box::new([expr, int(1)]), place.clone());
        }
        Ok(Typed { expr, ty: (*ty).clone() })
    }

    /// Whether `expr` is a list, by its syntax alone: checking it as dice would take its rolls for values.
    pub(super) fn is_list(&self, expr: &syntax::AstExpr) -> bool {
        let gives_list = |block: &syntax::Block| {
            let last = block.statements.last().map(|statement| &statement.kind);
            matches!(last, Some(AstStatementKind::Expr(value)) if self.is_list(value))
        };
        match &expr.kind {
            AstExprKind::List(_) | AstExprKind::Of(_) => true,
            AstExprKind::Name(name) => self
                .local(name)
                .is_some_and(|local| matches!(self.variables[local.variable].ty, Type::List(_))),
            AstExprKind::Call(name, _) => {
                name.text == "descending" && !self.functions.contains_key("descending")
            }
            AstExprKind::If { arms, .. } => arms.iter().any(|(_, block)| gives_list(block)),
            AstExprKind::Match { arms, .. } => arms.iter().any(|(_, block)| gives_list(block)),
            _ => false,
        }
    }

    /// Checks a list of any type. Returns it, and its items' type.
    fn any_list(&mut self, list: &syntax::AstExpr) -> Result<(Expr, Type)> {
        match self.expr(list, None)? {
            Typed { expr, ty: Type::List(item) } => Ok((expr, (*item).clone())),
            Typed { ty, .. } => Err(list
                .place
                .error(format!("expected a list, found `{ty}`"))
                .help("four dice apart are `4 of d6`")),
        }
    }

    fn numbers_in(&mut self, list: &syntax::AstExpr) -> Result<(Expr, Type)> {
        let (expr, ty) = self.any_list(list)?;
        if ty.is_number() {
            return Ok((expr, ty));
        }
        let error = list.place.error(format!("expected a list of numbers, found one of `{ty}`"));
        Err(if ty == Type::Bool { error.help("`count(…)` counts truths") } else { error })
    }

    pub(super) fn of_list(
        &mut self,
        function: OfList,
        list: &syntax::AstExpr,
        place: &Place,
    ) -> Result<Typed> {
        let apply = |op: ListOp, arguments: Vec<Expr>, ty: Type| Typed {
            expr: Expr::List(op, arguments, place.clone()),
            ty,
        };
        Ok(match function {
            OfList::Length => apply(ListOp::Length, vec![self.any_list(list)?.0], Type::Int),
            OfList::Sum => {
                let (list, ty) = self.numbers_in(list)?;
                apply(ListOp::Sum, vec![list, Expr::Constant(ty.zero())], ty)
            }
            OfList::Descending => {
                let (list, ty) = self.numbers_in(list)?;
                apply(ListOp::Descending, vec![list], Type::List(ty.into()))
            }
            OfList::Count => Typed { expr: self.count(list, place)?, ty: Type::Int },
        })
    }

    fn count(&mut self, comparison: &syntax::AstExpr, place: &Place) -> Result<Expr> {
        let counted = |op: Binary, list: Expr, other: Expr| {
            Expr::List(ListOp::Count(op), vec![list, other], place.clone())
        };
        let (op, [left, right]) = match &comparison.kind {
            AstExprKind::Binary(op, pair) if op.is_comparison() => (*op, &**pair),
            _ => {
                let is_list = self.is_list(comparison);
                let list = if is_list { Some(self.any_list(comparison)?) } else { None };
                let Some((truths, Type::Bool)) = list else {
                    let error =
                        comparison.place.error("`count` takes a comparison of a list, or a list of truths");
                    return Err(error.help("write `count(6 of d10 >= 8)`"));
                };
                return Ok(counted(Binary::AtLeast, truths, int(1)));
            }
        };
        if self.is_list(left) || !self.is_list(right) {
            let (list, ty) = self.any_list(left)?;
            let (op, other) = self.bound_for(op, &ty, right)?;
            return Ok(counted(op, list, other));
        }
        // The left side is still evaluated first.
        let (list, ty) = self.any_list(right)?;
        let (op, other) = self.bound_for(op.mirrored(), &ty, left)?;
        let held = self.temporary(if ty == Type::Float { &ty } else { &Type::Int });
        Ok(Expr::Let {
            bindings: vec![(held, other)],
            value: Box::new(counted(op, list, Expr::Variable(held))),
        })
    }

    /// What items of type `ty` are compared with, in that type: for ints, `> 2.5` is `> 2`.
    fn bound_for(&mut self, op: Binary, ty: &Type, other: &syntax::AstExpr) -> Result<(Binary, Expr)> {
        let is_equality = matches!(op, Binary::Equal | Binary::Unequal);
        let place = &other.place;
        if !ty.is_number() && !is_equality {
            return Err(place.error(format!("`{ty}` has no order")));
        }
        let typed = self.expr(other, Some(ty))?;
        if *ty == Type::Int && typed.ty == Type::Float && !is_equality {
            let rounding =
                if matches!(op, Binary::Greater | Binary::AtMost) { Unary::Floor } else { Unary::Ceil };
            return Ok((op, Expr::Unary(rounding, Box::new(typed.expr), place.clone())));
        }
        let expr =
            if ty.is_word() && typed.ty.is_word() { typed.expr } else { typed.into_type(ty, place)? };
        Ok((op, as_item(Typed { expr, ty: ty.clone() }, place)?))
    }

    /// Checks `highest(kept, list)` or `lowest(kept, list)`.
    pub(super) fn kept(
        &mut self,
        op: ListOp,
        kept: &syntax::AstExpr,
        list: &syntax::AstExpr,
        place: &Place,
    ) -> Result<Typed> {
        let kept = self.expr_of_type(kept, &Type::Int)?;
        self.sum_of_kept(op, kept, list, place)
    }

    /// `min` or `max` of a list.
    pub(super) fn extreme(&mut self, op: Binary, list: &syntax::AstExpr, place: &Place) -> Result<Typed> {
        self.sum_of_kept(
            if op == Binary::Min { ListOp::Lowest } else { ListOp::Highest },
            int(1),
            list,
            place,
        )
    }

    fn sum_of_kept(
        &mut self,
        op: ListOp,
        kept: Expr,
        list: &syntax::AstExpr,
        place: &Place,
    ) -> Result<Typed> {
        let (list, ty) = self.numbers_in(list)?;
        Ok(Typed { expr: Expr::List(op, vec![kept, list, Expr::Constant(ty.zero())], place.clone()), ty })
    }
}
