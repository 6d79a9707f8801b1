//! A random case as a tree: its rules, and the scenario that runs them.

use std::hash::{Hash, Hasher};

use super::feature::Feature;
use super::fight::terms::Terms;
use super::gear::{DiceExpr, Gear};
use super::state::{Stat, State};

pub const OUTCOMES: [&str; 3] = ["miss", "hit", "crit"];
pub const CHOICES: [&str; 3] = ["low", "mid", "high"];
pub const OUTPUTS: [Variable; 2] = [Variable::X, Variable::Y];
/// Those of every function.
pub const PARAMETERS: [Variable; 3] = [Variable::A, Variable::B, Variable::R];

/// An enum that lists its variants in `ALL`, and knows how the rules language spells each.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $spelling:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$note])* $variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $spelling),* })
            }
        }
    };
}

spelled!(Type { Int = "int", Float = "float", Bool = "bool", Choice = "low | mid | high", Text = "text", });

spelled!(Variable {
    X = "x",
    Y = "y",
    A = "a",
    B = "b",
    R = "r",
    Flag = "flag",
    Stance = "stance",
    /// Holds a [`Roll::CellUniform`].
    U = "u",
    /// The counter of the innermost loop.
    Turn = "turn",
    /// Counts down to the `break` of a loop with a far bound.
    Left = "left",
});

spelled!(Infix {
    Add = "+",
    Subtract = "-",
    Multiply = "*",
    Power = "^",
    Divide = "/",
    Div = "div",
    Mod = "mod",
});

spelled!(Comparison { Less = "<", AtMost = "<=", Greater = ">", AtLeast = ">=", Equal = "==", Unequal = "!=", });

spelled!(Builtin {
    Negate = "-",
    Not = "not",
    Abs = "abs",
    Min = "min",
    Max = "max",
    Clamp = "clamp",
    Trunc = "trunc",
    Floor = "floor",
    Ceil = "ceil",
    Round = "round",
    I32 = "i32",
    F32 = "f32",
    Sqrt = "sqrt",
    Exp = "exp",
    Ln = "ln",
});

spelled!(Roll {
    Chance = "chance",
    Below = "below",
    Between = "between",
    Dice = "dice",
    Highest = "highest",
    Lowest = "lowest",
    Uniform = "uniform",
    /// Has whole bounds, and is read only in ways that cannot tell two reals apart if they lie between
    /// the same multiples of a quarter. So its ways to fall can be listed.
    CellUniform = "uniform",
});

spelled!(DiceUse { Roll = "roll", Mean = "mean", Min = "min", Max = "max", Flat = "flat", });

spelled!(Group { Attacker = "attacker", Defender = "defender", Context = "context", });

spelled!(StatName {
    Charge = "charge",
    Heat = "heat",
    Stunned = "stunned",
    Mood = "mood",
    Hp = "hp",
    /// A choice of `attacker` or `defender`.
    Home = "home",
    /// A fight's clock.
    Now = "now",
});

spelled!(First { Attacker = "attacker", Defender = "defender", Random = "random", Together = "together", });

spelled!(FightOutcome { Win = "win", Lose = "lose", Draw = "draw", Undecided = "undecided", });

spelled!(
    /// What a fight yields.
    Measure {
        Strikes = "strikes",
        Duration = "duration",
        HpLeft = "hp_left",
        DefenderHpLeft = "defender_hp_left",
        XTotal = "x_total",
        YTotal = "y_total",
    }
);

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Int(i64),
    Float(f64),
    Bool(bool),
    Choice(&'static str),
    Text(&'static str),
}

pub enum Expr {
    Literal(Value),
    Variable(Variable),
    /// Each type has one input.
    Input(Type),
    Stat(Stat),
    /// Whether the attack ended in this outcome. This and the next two are only for a scenario's formulas.
    Ended(usize),
    FightEnded(FightOutcome),
    Measure(Measure),
    /// An int where the language must widen it unasked.
    Widened(Box<Expr>),
    /// The same expression. A trial that reaches it has met the feature.
    Marked(Feature, Box<Expr>),
    Infix(Infix, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Builtin(Builtin, Vec<Expr>),
    Roll(Roll, Vec<Expr>),
    Dice(DiceUse, Box<DiceExpr>),
    /// The cell of this type, in the row of `wounds` with this key.
    Wound(Type, Box<Expr>),
    HasWound(Box<Expr>),
    /// A cell of `grid`, by a word and an int.
    Grid(Box<[Expr; 2]>),
    /// Of the function that returns this type.
    Call(Type, Vec<Expr>),
    If(Box<[Expr; 3]>),
    Match(Box<Match<Expr>>),
}

pub struct Match<Body> {
    pub subject: Expr,
    pub arms: Vec<(Vec<Pattern>, Body)>,
}

#[derive(Clone, Copy)]
pub enum Pattern {
    Equal(Value),
    Range(i64, i64),
    Anything,
}

pub type Block = Vec<Statement>;

pub enum Statement {
    Let(Variable, Expr),
    Assign(Variable, Expr),
    /// `+=` and its like.
    Update(Variable, Infix, Expr),
    /// Of state, with `=` or else with `+=` and its like.
    Change(Stat, Option<Infix>, Expr),
    If(Expr, Block, Block),
    Match(Match<Block>),
    For(Expr, Expr, Block),
    Break,
    Result(usize),
    Return(Expr),
}

pub struct Function {
    pub returns: Type,
    pub body: Block,
}

pub struct Input {
    pub default: Value,
    pub setting: Setting,
}

/// What the scenario does with an input.
pub enum Setting {
    Default,
    Set(Value),
    Swept([Value; 2]),
}

pub struct Case {
    /// In the order of `Type::ALL`.
    pub inputs: Vec<Input>,
    pub gear: Gear,
    pub state: State,
    pub functions: Vec<Function>,
    pub body: Block,
    /// The outputs that the scenario asks for.
    pub kept: Vec<Variable>,
    /// The condition of each `share(…)` metric.
    pub shares: Vec<Expr>,
    /// The value and the condition of each `mean(… where …)` metric.
    pub means: Vec<(Expr, Expr)>,
    pub terms: Option<Terms>,
}

impl Case {
    /// The inputs' values at each point. The first sweep varies fastest.
    pub fn points(&self) -> Vec<Vec<Value>> {
        let mut points = vec![Vec::new()];
        for input in &self.inputs {
            let values = match &input.setting {
                Setting::Default => std::slice::from_ref(&input.default),
                Setting::Set(value) => std::slice::from_ref(value),
                Setting::Swept(values) => values,
            };
            let with = |&value: &Value| points.iter().map(move |point| [point, &[value][..]].concat());
            points = values.iter().flat_map(with).collect();
        }
        points
    }
}

impl Variable {
    pub fn ty(self) -> Type {
        match self {
            Self::X | Self::A | Self::B | Self::Turn | Self::Left => Type::Int,
            Self::Y | Self::R | Self::U => Type::Float,
            Self::Flag => Type::Bool,
            Self::Stance => Type::Choice,
        }
    }
}

impl Measure {
    pub fn is_total(self) -> bool {
        matches!(self, Self::XTotal | Self::YTotal)
    }
}

/// A NaN is a fault, and never a value.
impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Int(value) => value.hash(hasher),
            // Adding zero makes -0.0 into the 0.0 that it equals.
            Self::Float(value) => (value + 0.0).to_bits().hash(hasher),
            Self::Bool(value) => value.hash(hasher),
            Self::Choice(word) | Self::Text(word) => word.hash(hasher),
        }
    }
}

impl Value {
    pub fn ty(self) -> Type {
        match self {
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::Bool(_) => Type::Bool,
            Self::Choice(_) => Type::Choice,
            Self::Text(_) => Type::Text,
        }
    }

    pub fn int(self) -> i64 {
        let Self::Int(value) = self else { panic!("{self:?} is no int") };
        value
    }

    pub fn real(self) -> f64 {
        if let Self::Float(value) = self { value } else { self.int() as f64 }
    }

    pub fn truth(self) -> bool {
        let Self::Bool(value) = self else { panic!("{self:?} is no bool") };
        value
    }
}

impl Expr {
    pub fn int(value: i64) -> Self {
        Self::Literal(Value::Int(value))
    }

    pub fn float(value: f64) -> Self {
        Self::Literal(Value::Float(value))
    }

    pub fn infix(self, op: Infix, other: Self) -> Self {
        Self::Infix(op, Box::new([self, other]))
    }

    pub fn compared(self, op: Comparison, other: Self) -> Self {
        Self::Compare(op, Box::new([self, other]))
    }

    pub fn through(self, builtin: Builtin) -> Self {
        Self::Builtin(builtin, vec![self])
    }

    pub fn clamped(self, low: i64, high: i64) -> Self {
        Self::Builtin(Builtin::Clamp, vec![self, Self::int(low), Self::int(high)])
    }

    pub fn widened(self) -> Self {
        Self::Widened(Box::new(self))
    }

    pub fn marked(self, feature: Feature) -> Self {
        Self::Marked(feature, Box::new(self))
    }
}
