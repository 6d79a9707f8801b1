//! The typed tree of checked rules: names resolved to numbers, conversions to float written out, and `match`
//! desugared to `if`.

use std::collections::BTreeSet;

use hitcurve_base::error::Error;
use hitcurve_base::index::index_types;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;

use super::fight::{FightOutcome, FightValue};
use super::ops::{Binary, Roll, Unary};
use super::query::Query;

index_types! {
    /// A variable or a parameter. There is no recursion, so each needs only one cell, and there is no stack.
    Variable;
    FunctionId;
    /// One of a point's values: the rules' inputs first, then the scenario's own.
    StatId;
    /// One of a point's results. Only a scenario's formulas read these.
    ColumnId;
    OutcomeId;
    /// An outcome with one of its reasons.
    EndingId;
    ActionId;
    OutputId;
    DerivedId;
    /// A `derived` of any of the rules that a scenario's builds have.
    DerivedColumnId;
    /// A `warn` statement.
    WarnId;
}

/// What a formula reads of an attack or a fight that has just ended.
#[derive(Clone, Copy, Debug)]
pub enum TrialValue {
    Output(OutputId),
    Derived(DerivedId),
    Happened(OutcomeId),
    Took(ActionId),
    /// `end(…)`: a stat as the trial left it.
    End(StatId),
    OfFight(FightValue),
    FightEndedIn(FightOutcome),
}

/// How each die of some `dice` is thrown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Throw {
    Plain,
    /// `(dice)` or `(dice, most)`: a die that shows its highest face is rolled again and added, up to `most` times.
    Exploding,
    /// `(dice, low)`: a die that shows so much or less is replaced, once.
    Rerolled,
}

/// An operation that makes or reads a list. Positions count from 1, and truths in a list are held as 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListOp {
    /// `(item, …)`
    Literal,
    /// `(count, item)`; the item is evaluated so many times.
    Repeat,
    /// `(list)`
    Length,
    /// `(list)`
    Descending,
    /// `(list, position)`
    Item,
    /// `(list, zero)`, where the zero has the items' type
    Sum,
    /// `(list, other)`: how many items stand in this comparison to the other value.
    Count(Binary),
    /// `(kept, list, zero)`
    Highest,
    /// `(kept, list, zero)`
    Lowest,
}

/// A type-checked expression. A `Place` says where to report a fault.
#[derive(Clone, Debug)]
pub enum Expr {
    Constant(Value),
    /// A stat's value. In a fight's programs it is the current one, unlike [`Start`](Self::Start).
    Stat(StatId),
    /// `start(…)`: a stat as the fight began.
    Start(StatId),
    Column(ColumnId),
    Trial(TrialValue),
    /// Whether what has run of the turn has felled the fighter who takes it. It is false outside a fight.
    IsFelled,
    Variable(Variable),
    Unary(Unary, Box<Expr>, Place),
    Binary(Binary, Box<[Expr; 2]>, Place),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Roll(Roll, Vec<Expr>, Place),
    /// A roll of the `dice` value that is its first argument.
    RollDice(Throw, Vec<Expr>, Place),
    /// A lookup in a table, or an operation on `dice` values.
    Query(Box<Query>, Vec<Expr>, Place),
    List(ListOp, Vec<Expr>, Place),
    Call(FunctionId, Vec<Expr>),
    If {
        arms: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Let {
        bindings: Vec<(Variable, Expr)>,
        value: Box<Expr>,
    },
}

/// A type-checked statement.
#[derive(Clone, Debug)]
pub enum Statement {
    Assign {
        variable: Variable,
        value: Expr,
        place: Place,
    },
    /// `assigned` lists the outer variables that the statement may change.
    If {
        arms: Vec<(Expr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
        assigned: Vec<Variable>,
    },
    For(Box<Loop>),
    Break,
    Return(Expr),
    Result(EndingId),
    Warn(WarnId),
    Fail(Error, Place),
}

impl Statement {
    /// Statements as one, which keeps them together through later passes.
    pub fn group(statements: Vec<Self>) -> Self {
        Self::If { arms: Vec::new(), otherwise: statements, assigned: Vec::new() }
    }

    /// How a function that returns nothing ends. Nothing reads the value.
    pub const RETURN_NOTHING: Self = Self::Return(Expr::Constant(Value::Bool(false)));
}

/// A `for` loop, with both ends included. `assigned` lists the outer variables that its body may change.
#[derive(Clone, Debug)]
pub struct Loop {
    pub counter: Variable,
    pub from: Expr,
    pub to: Expr,
    pub body: Vec<Statement>,
    pub assigned: Vec<Variable>,
    pub place: Place,
}

/// A type-checked `fn`.
#[derive(Clone, Debug)]
pub struct Function {
    pub parameters: Vec<Variable>,
    pub body: Vec<Statement>,
}

impl Expr {
    pub const TRUE: Self = Self::Constant(Value::Bool(true));

    /// The conjunction of the `conditions`, from left to right.
    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().reduce(|first, next| Self::And(Box::new([first, next]))).unwrap_or(Self::TRUE)
    }

    /// Calls `visit` on this expression and on every one within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Constant(_)
            | Self::Stat(_)
            | Self::Start(_)
            | Self::Column(_)
            | Self::Trial(_)
            | Self::IsFelled
            | Self::Variable(_) => {}
            Self::Unary(_, operand, _) => operand.walk(visit),
            Self::Binary(_, pair, _) | Self::And(pair) | Self::Or(pair) => {
                pair.iter().for_each(|operand| operand.walk(visit));
            }
            Self::Roll(_, arguments, _)
            | Self::RollDice(_, arguments, _)
            | Self::List(_, arguments, _)
            | Self::Query(_, arguments, _)
            | Self::Call(_, arguments) => {
                arguments.iter().for_each(|argument| argument.walk(visit));
            }
            Self::If { arms, otherwise } => {
                for (condition, value) in arms {
                    condition.walk(visit);
                    value.walk(visit);
                }
                otherwise.walk(visit);
            }
            Self::Let { bindings, value } => {
                bindings.iter().for_each(|(_, bound)| bound.walk(visit));
                value.walk(visit);
            }
        }
    }

    /// What `pick` makes of each part, in the order of [`walk`](Self::walk).
    fn gathered<T, All: Default + Extend<T>>(&self, pick: impl Fn(&Self) -> Option<T>) -> All {
        let mut all = All::default();
        self.walk(&mut |part| all.extend(pick(part)));
        all
    }

    /// Every stat that the expression reads, bare or by `start(…)`.
    pub fn stats(&self) -> BTreeSet<StatId> {
        self.gathered(|part| if let Self::Stat(stat) | Self::Start(stat) = *part { Some(stat) } else { None })
    }

    /// The stats that the expression names without `start` or `end`, in order.
    pub fn bare_stats(&self) -> Vec<StatId> {
        self.gathered(|part| if let Self::Stat(stat) = *part { Some(stat) } else { None })
    }

    /// Whether `test` holds of this expression or of any within it.
    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut holds = false;
        self.walk(&mut |part| holds |= test(part));
        holds
    }

    pub fn queries(&self) -> Vec<&Query> {
        let mut queries = Vec::new();
        self.walk(&mut |part| {
            if let Self::Query(query, ..) = part {
                queries.push(&**query);
            }
        });
        queries
    }

    pub fn columns(&self) -> BTreeSet<ColumnId> {
        self.gathered(|part| if let Self::Column(column) = *part { Some(column) } else { None })
    }

    /// The queries that read a table's cell.
    pub fn cells(&self) -> impl Iterator<Item = &hitcurve_data::table::CellQuery> {
        self.queries().into_iter().filter_map(Query::cell)
    }
}

/// Calls `visit` on each statement's own expressions, with the variable that it assigns, if any.
pub(crate) fn walk_statements<'a>(
    statements: &'a [Statement],
    visit: &mut impl FnMut(&'a Expr, Option<Variable>),
) {
    for statement in statements {
        match statement {
            Statement::Assign { variable, value, .. } => visit(value, Some(*variable)),
            Statement::If { arms, otherwise, .. } => {
                for (condition, body) in arms {
                    visit(condition, None);
                    walk_statements(body, visit);
                }
                walk_statements(otherwise, visit);
            }
            Statement::For(for_loop) => {
                visit(&for_loop.from, None);
                visit(&for_loop.to, None);
                walk_statements(&for_loop.body, visit);
            }
            Statement::Return(value) => visit(value, None),
            Statement::Break | Statement::Result(_) | Statement::Warn(_) | Statement::Fail(..) => {}
        }
    }
}
