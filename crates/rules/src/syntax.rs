//! The abstract syntax tree (AST): a rules file as it was written, with names unresolved and types unchecked.

use hitcurve_base::error::Result;
use hitcurve_base::index::List;
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Unit, Value};
use rustc_hash::FxHashSet;

use super::Reach;
use super::ops::Binary;
use super::tree::FunctionId;

/// An identifier, and where it is written.
#[derive(Clone)]
pub(super) struct Name {
    pub text: String,
    pub place: Place,
}

/// A parsed rules file.
#[derive(Default)]
pub(super) struct File {
    pub doc: String,
    pub uses: Vec<UseLine>,
    pub outcomes: Vec<Name>,
    pub tables: Vec<TableLine>,
    pub inputs: Vec<InputLine>,
    pub derived: Vec<Declared>,
    pub outputs: Vec<Declared>,
    pub fight: FightDefaults,
    pub functions: List<FunctionId, AstFunction>,
    /// Once linked, it has the file's statements as `attack` too, unless they are all that the rules have.
    pub actions: Vec<AstAction>,
    /// Whether a scenario gives a `play`, and so needs actions even where none is declared.
    pub needs_play: bool,
    /// Once linked: each file's statements that run as a turn starts.
    pub openings: Vec<Vec<AstStatement>>,
    pub body: Vec<AstStatement>,
    /// The names that are assigned anywhere after their `let`.
    pub reassigned: FxHashSet<String>,
}

/// `name: type` in a declaration or a parameter list, with its `##` comment.
pub(super) struct Declared {
    pub name: Name,
    pub ty: Type,
    pub doc: String,
}

/// A `use` line, such as `use d20` or `use "combat.rules"`.
pub struct UseLine {
    /// A built-in's name, or a path.
    pub name: String,
    /// Where the name is written, with its quotes.
    pub place: Place,
}

/// A `table` declaration, such as `table elements = "game.xlsx" sheet "Elements"`.
pub struct TableLine {
    pub name: String,
    pub path: String,
    pub sheet: Option<String>,
    pub place: Place,
}

/// `fight hp = defender.hp` and its like: where each formula stands.
#[derive(Clone, Default)]
pub struct FightDefaults {
    pub hp: Option<Place>,
    pub down: Option<Place>,
    pub max_hp: Option<Place>,
}

impl FightDefaults {
    /// Adds the defaults of another file, or of another line.
    pub(super) fn take_in(&mut self, more: Self) -> Result<()> {
        for (own, more) in
            [(&mut self.hp, more.hp), (&mut self.down, more.down), (&mut self.max_hp, more.max_hp)]
        {
            if let (Some(earlier), Some(again)) = (&*own, &more) {
                let error = again.error("this is declared twice").and_at(earlier, "first declared here");
                return Err(error.help("to change it, set that key in the scenario's `[fight]`"));
            }
            *own = own.take().or(more);
        }
        Ok(())
    }
}

/// An `input` or `state` declaration, whose default and bounds are not yet values.
pub(super) struct InputLine {
    pub is_replacement: bool,
    pub declared: Declared,
    pub is_state: bool,
    pub unit: Unit,
    pub default: AstExpr,
    pub bounds: Option<(AstExpr, AstExpr)>,
}

impl InputLine {
    pub fn type_as_written(&self) -> String {
        format!("{}{}", self.declared.ty, if self.unit == Unit::Percent { " percent" } else { "" })
    }
}

/// An `fn` declaration.
pub(super) struct AstFunction {
    pub is_replacement: bool,
    pub name: Name,
    pub parameters: Vec<Declared>,
    /// `None` if it is called only for what it changes.
    pub returns: Option<Type>,
    pub body: Block,
}

/// An `action` declaration.
pub(super) struct AstAction {
    pub is_replacement: bool,
    pub name: Name,
    pub doc: String,
    /// `None` without `on`.
    pub reach: Option<Reach>,
    pub cost: Option<Cost>,
    pub condition: Option<AstExpr>,
    pub effect: AstEffect,
}

/// `costs 2 attacker.slots`, as `attacker.slots >= 2` and `attacker.slots -= 2`.
pub(super) struct Cost {
    pub state: Name,
    pub can_pay: AstExpr,
    pub payment: AstStatement,
}

/// An entry of a `play`.
pub(super) struct AstEntry {
    pub action: Name,
    pub targeting: Option<AstTargeting>,
    pub condition: Option<AstExpr>,
}

/// A way to pick a target, such as `weakest` or `most(defender.ac)`.
pub(super) struct AstTargeting {
    pub name: Name,
    pub argument: Option<AstExpr>,
}

/// What an action does.
pub(super) enum AstEffect {
    Block(Vec<AstStatement>),
    /// `= attack with attacker.bonus -= 5`. Each change is an assignment.
    Variant {
        of: Name,
        changes: Vec<AstStatement>,
    },
}

/// The statements between braces, or of one `match` arm.
pub(super) struct Block {
    pub statements: Vec<AstStatement>,
    /// The closing brace, or the one statement of a `match` arm.
    pub end: Place,
}

/// A statement, and where it is written.
pub(super) struct AstStatement {
    pub kind: AstStatementKind,
    pub place: Place,
}

pub(super) enum AstStatementKind {
    Let {
        name: Name,
        ty: Option<Type>,
        value: AstExpr,
        /// Whether it is a `once let`, whose value all of an action's targets share.
        is_once: bool,
    },
    Assign {
        name: Name,
        value: AstExpr,
        /// Whether it is a compound assignment such as `x -= y`. `value` is then `x - y`.
        combines: bool,
    },
    For {
        counter: Name,
        from: AstExpr,
        to: AstExpr,
        body: Block,
    },
    Break,
    Return(Option<AstExpr>),
    Result {
        outcome: Name,
        reason: String,
    },
    Warn(String),
    Fail(String),
    /// An `if`, a `match`, or the value that ends a block.
    Expr(AstExpr),
}

/// An expression, and where it is written.
pub(super) struct AstExpr {
    pub kind: AstExprKind,
    pub place: Place,
    /// The byte range in the parsed text. For a formula with escapes, that text differs from the one at `place`.
    pub span: std::ops::Range<usize>,
    /// The depth of the tree below, which bounds every later stage's recursion.
    pub height: usize,
}

impl AstExpr {
    /// A reading of `name` that the text only implies.
    pub fn of_name(name: &Name) -> Self {
        Self { kind: AstExprKind::Name(name.text.clone()), place: name.place.clone(), span: 0..0, height: 1 }
    }
}

pub(super) enum AstExprKind {
    Literal(Value),
    /// The number before a `%`.
    Percent(Value),
    Text(String),
    Name(String),
    Dice {
        count: i64,
        sides: i64,
    },
    Negate(Box<AstExpr>),
    Not(Box<AstExpr>),
    Binary(Binary, Box<[AstExpr; 2]>),
    And(Box<[AstExpr; 2]>),
    Or(Box<[AstExpr; 2]>),
    Call(Name, Vec<AstExpr>),
    /// `value where condition`, as the argument of `mean`.
    Where(Box<[AstExpr; 2]>),
    /// `win over monster, vars.level`, as the argument of an aggregate.
    Over(Box<AstExpr>, Vec<Name>),
    /// `weapons[key].column`, `elements[key, key]`, or an item of a named list.
    Index {
        name: Name,
        keys: Vec<AstExpr>,
        field: Option<Name>,
    },
    /// `[2, 2, 3]`
    List(Vec<AstExpr>),
    /// `6 of d10`
    Of(Box<[AstExpr; 2]>),
    /// `descending(pool)[1]`
    Item(Box<[AstExpr; 2]>),
    If {
        arms: Vec<(AstExpr, Block)>,
        otherwise: Option<Block>,
    },
    Match {
        subject: Box<AstExpr>,
        arms: Vec<(Vec<Pattern>, Block)>,
    },
}

/// One pattern of a `match` arm: `_`, `3` or `1 to 5`.
pub(super) enum Pattern {
    Anything(Place),
    Equal(AstExpr),
    Range(AstExpr, AstExpr),
}

impl Pattern {
    /// The values that the subject is held against.
    pub fn values_mut(&mut self) -> Vec<&mut AstExpr> {
        match self {
            Self::Anything(_) => Vec::new(),
            Self::Equal(only) => vec![only],
            Self::Range(first, last) => vec![first, last],
        }
    }
    pub fn place(&self) -> Place {
        match self {
            Self::Anything(place) => place.clone(),
            Self::Equal(only) => only.place.clone(),
            Self::Range(first, last) => first.place.through(&last.place),
        }
    }
}

/// Whether every path through the `statements` comes to a `result` or a `fail`.
pub(super) fn all_paths_end(statements: &[AstStatement]) -> bool {
    let ends = |block: &Block| all_paths_end(&block.statements);
    statements.iter().any(|statement| match &statement.kind {
        AstStatementKind::Result { .. } | AstStatementKind::Fail(_) => true,
        AstStatementKind::Expr(AstExpr { kind: AstExprKind::If { arms, otherwise }, .. }) => {
            otherwise.as_ref().is_some_and(ends) && arms.iter().all(|(_, block)| ends(block))
        }
        AstStatementKind::Expr(AstExpr { kind: AstExprKind::Match { arms, .. }, .. }) => {
            arms.iter().all(|(_, block)| ends(block))
        }
        _ => false,
    })
}

impl Block {
    pub fn height(&self) -> usize {
        let of_statement = |statement: &AstStatement| match &statement.kind {
            AstStatementKind::Let { value, .. }
            | AstStatementKind::Assign { value, .. }
            | AstStatementKind::Return(Some(value))
            | AstStatementKind::Expr(value) => value.height,
            AstStatementKind::For { from, to, body, .. } => from.height.max(to.height).max(body.height()),
            AstStatementKind::Break
            | AstStatementKind::Return(None)
            | AstStatementKind::Result { .. }
            | AstStatementKind::Warn(_)
            | AstStatementKind::Fail(_) => 0,
        };
        1 + self.statements.iter().map(of_statement).max().unwrap_or(0)
    }
}

impl AstExprKind {
    pub fn height(&self) -> usize {
        let tallest = |exprs: &[AstExpr]| exprs.iter().map(|expr| expr.height).max().unwrap_or(0);
        1 + match self {
            Self::Literal(_) | Self::Percent(_) | Self::Text(_) | Self::Name(_) | Self::Dice { .. } => 0,
            Self::Negate(operand) | Self::Not(operand) | Self::Over(operand, _) => operand.height,
            Self::Binary(_, pair)
            | Self::And(pair)
            | Self::Or(pair)
            | Self::Where(pair)
            | Self::Of(pair)
            | Self::Item(pair) => tallest(&**pair),
            Self::Call(_, arguments) | Self::Index { keys: arguments, .. } => {
                tallest(arguments) + arguments.len()
            }
            Self::List(items) => tallest(items),
            Self::If { arms, otherwise } => {
                let of_arms = arms.iter().map(|(condition, block)| condition.height.max(block.height()));
                let of_otherwise = otherwise.as_ref().map_or(0, Block::height);
                of_arms.fold(of_otherwise, usize::max)
            }
            Self::Match { subject, arms } => {
                let of_arms = arms.iter().map(|(patterns, block)| patterns.len().max(block.height()));
                of_arms.fold(subject.height, usize::max)
            }
        }
    }
}
