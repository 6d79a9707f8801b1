//! Scalar replacement of lists. None is left in a program: it becomes its items, or for the solver a
//! [pool](crate::pool).

use std::rc::Rc;

use hitcurve_base::error::Error;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Fault, Roll};
use hitcurve_rules::range::{Forecast, Range};
use hitcurve_rules::tree::{Expr, ListOp};
use smallvec::smallvec;

use super::Specialiser;
use super::query::int;
use crate::builder::Flow;
use crate::{Operand, PoolQuery, StepId};

/// A list that has been rolled.
#[derive(Clone)]
pub(super) struct RolledList {
    pub length: Operand,
    pub items: Items,
    pub is_descending: bool,
}

/// A list's items: an operand for each, or one pool.
#[derive(Clone)]
pub(super) enum Items {
    /// As many operands as the length may be. Those past a trial's length mean nothing.
    Each(Rc<[Operand]>),
    Pool(SymbolicPool),
}

/// A list that stays one `Pool` step.
#[derive(Clone, Copy)]
pub(super) struct SymbolicPool {
    pub step: StepId,
    /// Bounds on an item.
    pub range: Range,
    /// The byte offset at which the list is written, which identifies it from one run to the next.
    pub site: usize,
}

/// The list that a question is asked of.
pub(super) enum ListSource<'a, S> {
    Rolled(RolledList),
    /// A length, and how to roll an item. No one else sees the items, so each is rolled only as it is needed.
    Lazy(Operand, &'a dyn Fn(&mut S) -> Flow),
}

impl<S> ListSource<'_, S> {
    pub fn length(&self) -> Operand {
        match self {
            Self::Rolled(list) => list.length,
            Self::Lazy(length, _) => *length,
        }
    }

    pub fn pool(&self) -> Option<SymbolicPool> {
        if let Self::Rolled(RolledList { items: Items::Pool(pool), .. }) = self { Some(*pool) } else { None }
    }
}

impl<'r> Specialiser<'r, '_> {
    pub(super) fn list(&mut self, op: ListOp, arguments: &'r [Expr], place: &'r Place) -> Flow {
        if let Some(rolled) = self.plain_dice(op, arguments, place) {
            return rolled;
        }
        match op {
            ListOp::Literal => {
                let items = Items::Each(self.arguments(arguments)?.as_slice().into());
                Ok(self.store_list(RolledList {
                    length: int(arguments.len() as i64),
                    items,
                    is_descending: false,
                }))
            }
            ListOp::Repeat => {
                let count = self.expr(&arguments[0])?;
                let item = |this: &mut Self| this.expr(&arguments[1]);
                let rolled = match self.repeated(count, &item, place)? {
                    ListSource::Rolled(pool) => pool,
                    ListSource::Lazy(length, item) => {
                        let items = self.each_item(length, item, is_plain_roll(&arguments[1]), place)?;
                        self.list_of(length, items, place)?
                    }
                };
                Ok(self.store_list(rolled))
            }
            ListOp::Length => self.with_rolled(&arguments[0], place, &|_, list| Ok(list.length)),
            ListOp::Descending => self.with_source(&arguments[0], place, &|this, source| {
                let length = source.length();
                let list = match source.pool() {
                    Some(pool) => RolledList { length, items: Items::Pool(pool), is_descending: true },
                    None => {
                        let items = this.best(source, Binary::Max, usize::MAX, place)?;
                        RolledList { is_descending: true, ..this.list_of(length, items, place)? }
                    }
                };
                Ok(this.store_list(list))
            }),
            ListOp::Item => {
                let list = self.expr(&arguments[0])?;
                let position = self.expr(&arguments[1])?;
                self.split_by_list(list, place, &|this, list| this.item(list, position, place))
            }
            ListOp::Sum => {
                let zero = self.expr(&arguments[1])?;
                self.with_source(&arguments[0], place, &|this, source| this.sum(source, zero, place))
            }
            ListOp::Count(op) if self.may_come_first(&arguments[1]) => {
                let other = self.expr(&arguments[1])?;
                self.with_source(&arguments[0], place, &|this, source| this.count(source, op, other, place))
            }
            ListOp::Count(op) => {
                let list = self.expr(&arguments[0])?;
                let other = self.expr(&arguments[1])?;
                self.split_by_list(list, place, &|this, list| {
                    this.count(&ListSource::Rolled(list.clone()), op, other, place)
                })
            }
            ListOp::Highest | ListOp::Lowest => {
                let kept = self.expr(&arguments[0])?;
                let zero = self.expr(&arguments[2])?;
                let better = if op == ListOp::Highest { Binary::Max } else { Binary::Min };
                self.with_source(&arguments[1], place, &|this, source| {
                    this.sum_of_best(source, better, kept, zero, place)
                })
            }
        }
    }

    /// Whether no one could tell if `later` were evaluated before the list that it follows.
    fn may_come_first(&self, later: &Expr) -> bool {
        self.rules.states.is_empty() || !later.any(|part| matches!(part, Expr::Call(..) | Expr::Variable(_)))
    }

    /// The sum of some or all of `n of d6` as one `Roll`, which has kernels and tables of its own. `None` for other
    /// lists.
    fn plain_dice(&mut self, op: ListOp, arguments: &'r [Expr], place: &'r Place) -> Option<Flow> {
        let (roll, kept, list) = match op {
            ListOp::Sum => (Roll::Dice, None, &arguments[0]),
            ListOp::Highest => (Roll::Highest, Some(&arguments[0]), &arguments[1]),
            ListOp::Lowest => (Roll::Lowest, Some(&arguments[0]), &arguments[1]),
            _ => return None,
        };
        let Expr::List(ListOp::Repeat, pair, _) = list else { return None };
        let Expr::Roll(Roll::Dice, dice, _) = &pair[1] else { return None };
        let [Expr::Constant(Value::Int(1)), Expr::Constant(sides)] = dice[..] else { return None };
        let mut run = || {
            let mut operands = smallvec![];
            for argument in kept.into_iter().chain([&pair[0]]) {
                operands.push(self.expr(argument)?);
            }
            operands.push(Operand::Known(sides));
            self.builder.roll(roll, operands, place)
        };
        Some(run())
    }

    /// `count of item`: a pool if this program is the solver's and the items are independent, and else a lazy list.
    pub(super) fn repeated<'a>(
        &mut self,
        count: Operand,
        item: &'a dyn Fn(&mut Self) -> Flow,
        place: &'r Place,
    ) -> Flow<ListSource<'a, Self>> {
        self.builder.most_dice(count, place)?;
        let allowed = Range { low: Value::Int(0), ..Range::ANY_INT };
        let length =
            self.require_within(count, allowed, place, &|| Error::new(Fault::NegativeDice.to_string()))?;
        Ok(match self.as_pool(length, item, place)? {
            Some(pool) => {
                ListSource::Rolled(RolledList { length, items: Items::Pool(pool), is_descending: false })
            }
            None => ListSource::Lazy(length, item),
        })
    }

    /// Rolls every item. One that `is_harmless` is rolled even past the length, which is quicker than asking.
    fn each_item(
        &mut self,
        length: Operand,
        item: &dyn Fn(&mut Self) -> Flow,
        is_harmless: bool,
        place: &'r Place,
    ) -> Flow<Vec<Operand>> {
        let mut items: Vec<Operand> = Vec::new();
        for position in 1..=self.builder.most_dice(length, place)? {
            self.count_iteration()?;
            let is_within = self.builder.binary(Binary::AtLeast, length, int(position), place)?;
            let rolled = match is_within {
                Operand::Rolled(is_within) if !is_harmless => self.item_if(is_within, item)?,
                _ => Some(item(self)?),
            };
            let Some(rolled) = rolled else { break };
            items.push(rolled);
        }
        Ok(items)
    }

    /// A list of `items`, with `length` capped to their number. They may be fewer if no trial outlives the next one.
    pub(super) fn list_of(
        &mut self,
        mut length: Operand,
        items: Vec<Operand>,
        place: &'r Place,
    ) -> Flow<RolledList> {
        let most = items.len() as i64;
        if length.range(&self.builder.nodes).high.int() > most {
            length = self.builder.binary(Binary::Min, length, int(most), place)?;
        }
        Ok(RolledList { length, items: Items::Each(items.into()), is_descending: false })
    }

    /// Keeps the list, and returns its index as the value that stands for it.
    fn store_list(&mut self, list: RolledList) -> Operand {
        self.lists.push(list);
        int(self.lists.len() as i64 - 1)
    }

    fn with_source(
        &mut self,
        list: &'r Expr,
        place: &'r Place,
        ask: &dyn Fn(&mut Self, &ListSource<'_, Self>) -> Flow,
    ) -> Flow {
        let Expr::List(ListOp::Repeat, pair, place) = list else {
            return self.with_rolled(list, place, &|this, list| ask(this, &ListSource::Rolled(list.clone())));
        };
        let count = self.expr(&pair[0])?;
        let item = |this: &mut Self| this.expr(&pair[1]);
        let source = self.repeated(count, &item, place)?;
        ask(self, &source)
    }

    fn with_rolled(
        &mut self,
        list: &'r Expr,
        place: &'r Place,
        ask: &dyn Fn(&mut Self, &RolledList) -> Flow,
    ) -> Flow {
        let list = self.expr(list)?;
        self.split_by_list(list, place, ask)
    }

    /// Runs `ask` on each list that `list` may be. A roll may choose only among constant lists, since rolled ones
    /// would each exist for only some of the trials.
    fn split_by_list(
        &mut self,
        list: Operand,
        place: &'r Place,
        ask: &dyn Fn(&mut Self, &RolledList) -> Flow,
    ) -> Flow {
        if let Operand::Rolled(chosen) = list {
            let is_constant = |list: &RolledList| match &list.items {
                Items::Each(items) => items.iter().chain([&list.length]).all(|item| item.known().is_some()),
                Items::Pool(_) => false,
            };
            if !self.words_of(chosen)?.into_iter().all(|number| is_constant(&self.lists[number as usize])) {
                let error = place.error("a roll or a state chooses which rolled list this is");
                let help = "let it choose the count or the die, as in `(if keen { 5 } else { 4 }) of d6`";
                return Err(self.builder.refuse_with(error.help(help)));
            }
        }
        self.split_by_word(list, place, &|this, number| {
            let list = this.lists[number.int() as usize].clone();
            ask(this, &list)
        })
    }

    fn item(&mut self, list: &RolledList, position: Operand, place: &'r Place) -> Flow {
        let no_such = || match (position.known(), list.length.known()) {
            (Some(position), Some(length)) => {
                Error::new(format!("a list of {length} has no item {position}"))
            }
            (Some(position), None) => Error::new(format!("the list may have no item {position}")),
            (None, _) => Error::new("the list may have no item at this position"),
        };
        let no_such = || no_such().note("its items count from 1");
        let position = self.require_up_to(position, 1, list.length, place, &no_such)?;
        match &list.items {
            Items::Each(items) => self.pick(items, position, place),
            Items::Pool(pool) if list.is_descending => self.ask_pool(
                *pool,
                PoolQuery::FromTop,
                position,
                Forecast { range: pool.range, may_fail: false },
                place,
            ),
            Items::Pool(pool) => Err(self.break_up(*pool)),
        }
    }
}

fn is_plain_roll(item: &Expr) -> bool {
    matches!(item, Expr::Roll(Roll::Dice, dice, _) if matches!(dice[..], [Expr::Constant(_), Expr::Constant(Value::Int(1..))]))
}
