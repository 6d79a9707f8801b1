//! Checks expressions where dice are wanted. Only there is `2d6` a value, and not a roll.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Value};

use super::{Checker, Typed};
use crate::ops::Binary;
use crate::query::{DiceQuery, Query};
use crate::syntax;
use crate::syntax::AstExprKind;
use crate::tree::Expr;

impl Checker<'_> {
    /// Checks `expr` as a `dice` value, unrolled.
    pub(super) fn dice(&mut self, expr: &syntax::AstExpr) -> Result<Expr> {
        let place = &expr.place;
        match &expr.kind {
            AstExprKind::Dice { count, sides } => {
                let arguments = [count, sides].map(|&number| Expr::Constant(Value::Int(number)));
                self.dice_query(DiceQuery::FromCountAndSides, arguments.into(), place)
            }
            AstExprKind::Call(name, pair)
                if name.text == "dice" && pair.len() == 2 && !self.functions.contains_key("dice") =>
            {
                let arguments = pair.iter().map(|number| self.expr_of_type(number, &Type::Int));
                let arguments = arguments.collect::<Result<_>>()?;
                self.dice_query(DiceQuery::FromCountAndSides, arguments, place)
            }
            AstExprKind::Binary(op @ (Binary::Add | Binary::Subtract), pair) => {
                let sides = vec![self.dice(&pair[0])?, self.dice(&pair[1])?];
                self.sum_of_dice(*op, sides, place)
            }
            AstExprKind::Negate(operand) => {
                let zero = self.dice_query(DiceQuery::FromInt, vec![Expr::Constant(Value::Int(0))], place)?;
                let sides = vec![zero, self.dice(operand)?];
                self.sum_of_dice(Binary::Subtract, sides, place)
            }
            _ => {
                let typed = self.as_written(expr, Some(&Type::Dice))?;
                self.to_dice(typed, place)
            }
        }
    }

    /// Converts checked text or an int to a `dice` value.
    pub(super) fn to_dice(&self, typed: Typed, place: &Place) -> Result<Expr> {
        let Typed { expr, ty } = typed.read_as(&Type::Dice);
        let mut rolls = false;
        expr.walk(&mut |part| rolls |= matches!(part, Expr::Roll(..) | Expr::RollDice(..)));
        match ty {
            Type::Text => self.dice_query(DiceQuery::FromText, vec![expr], place),
            Type::Int if rolls => Err(place
                .error("this is rolled already, so it is no dice")
                .help("dice are a sum such as `2d6 + 1`; do the rest with the roll")),
            Type::Int => self.dice_query(DiceQuery::FromInt, vec![expr], place),
            Type::Float => {
                Err(place.error("only a whole number can be added to dice").help("round it first"))
            }
            ty => Typed { expr, ty }.into_type(&Type::Dice, place),
        }
    }

    pub(super) fn sum_of_dice(&self, op: Binary, sides: Vec<Expr>, place: &Place) -> Result<Expr> {
        self.dice_query(if op == Binary::Add { DiceQuery::Add } else { DiceQuery::Subtract }, sides, place)
    }

    /// An operation on dice, folded if its arguments are constants, since an input's default is a plain value.
    pub(super) fn dice_query(&self, query: DiceQuery, arguments: Vec<Expr>, place: &Place) -> Result<Expr> {
        let query = Query::Dice(query, self.names.tables().lexicon.clone());
        let constant =
            |argument: &Expr| if let Expr::Constant(value) = argument { Some(*value) } else { None };
        match arguments.iter().map(constant).collect::<Option<Vec<Value>>>() {
            Some(values) => query.apply(&values).map(Expr::Constant).map_err(|error| error.at(place)),
            None => Ok(Expr::Query(Box::new(query), arguments, place.clone())),
        }
    }
}
