//! Makes a well-typed case from a seed: here its outline and its scenario.

mod expression;
mod fight;
mod gear;
mod roll;
mod state;
mod statement;

pub use fight::fight;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::state::{Stat, State};
use super::tree::*;

/// Each lies at the edge of a lane's width, or of what a float holds exactly.
const AWKWARD_INTS: [i64; 12] =
    [-7, 100, 127, 255, 16_384, 32_767, -32_768, 1 << 30, -(1 << 31), 1 << 40, (1 << 53) + 1, -i64::MAX];
const PLAIN_FLOATS: [f64; 10] = [0.0, 0.1, 0.25, 0.3, 0.5, 1.0, 1.5, 2.5, -0.5, -1.7];
const AWKWARD_FLOATS: [f64; 7] =
    [0.499_999_999_999_999_94, 16_777_217.0, -32_768.5, 1e-9, 4e15, 3e38, -1e100];
const TEXTS: [&str; 4] = ["fire", "Fire", "ICE", "acid"];

/// Which rolls a case may have besides small dice and chances.
#[derive(Clone, Copy, PartialEq)]
enum Rolls {
    Small,
    CellUniforms,
    /// Any `uniform`, and ints of a wide range: their ways cannot be listed.
    Unlisted,
}

struct Generator {
    rng: Xoshiro256PlusPlus,
    rolls: Rolls,
    /// The variables that any expression may read.
    scope: Vec<Variable>,
    /// What the function being written returns.
    returns: Option<Type>,
    loops: u32,
    state: State,
    /// Those that the rules may read.
    stats: Vec<Stat>,
    /// The int state that each call of the int function changes.
    counter: Option<Stat>,
    /// In a fight, outputs lie between this and 3.
    least_output: Option<i64>,
}

pub fn case(seed: u64) -> Case {
    let mut generator =
        Generator::new(seed, &[Rolls::Small, Rolls::Small, Rolls::CellUniforms, Rolls::Unlisted]);
    let kept =
        generator.pick(&[&OUTPUTS[..], &OUTPUTS, &OUTPUTS, &OUTPUTS[..1], &OUTPUTS[1..], &[]]).to_vec();
    Case {
        inputs: Type::ALL.iter().map(|&ty| generator.input(ty)).collect(),
        gear: generator.gear(),
        functions: [Type::Int, Type::Float].map(|returns| generator.function(returns, 1)).into(),
        body: generator.body(),
        shares: (0..generator.below(3)).map(|_| generator.share(&kept, 2)).collect(),
        means: generator.mean(&kept).into_iter().collect(),
        kept,
        state: generator.state,
        terms: None,
    }
}

/// Short rules with state, and no fight.
pub fn first_attack(seed: u64) -> Case {
    let mut generator = Generator::new(seed, &[Rolls::Small]);
    generator.declare_state();
    generator.least_output = Some(-1);
    Case {
        inputs: Type::ALL.iter().map(|&ty| generator.input(ty)).collect(),
        gear: generator.gear(),
        functions: [Type::Int, Type::Float].map(|returns| generator.function(returns, 0)).into(),
        body: generator.showing_body(),
        shares: vec![generator.share(&OUTPUTS, 2)],
        means: generator.mean(&OUTPUTS).into_iter().collect(),
        kept: OUTPUTS.into(),
        state: generator.state,
        terms: None,
    }
}

impl Generator {
    fn new(seed: u64, rolls: &[Rolls]) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            rolls: *rolls.choose(&mut rng).unwrap(),
            rng,
            scope: Vec::new(),
            returns: None,
            loops: 0,
            state: State::default(),
            stats: Vec::new(),
            counter: None,
            least_output: None,
        }
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(&mut self.rng).unwrap()
    }

    fn below(&mut self, count: u32) -> u32 {
        self.rng.random_range(0..count)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    fn value(&mut self, ty: Type) -> Value {
        match ty {
            Type::Int if self.one_in(6) => Value::Int(self.pick(&AWKWARD_INTS)),
            Type::Int => Value::Int(self.rng.random_range(-4..8)),
            Type::Float if self.one_in(10) => Value::Float(self.pick(&AWKWARD_FLOATS)),
            Type::Float => Value::Float(self.pick(&PLAIN_FLOATS)),
            Type::Bool => Value::Bool(self.rng.random()),
            Type::Choice => Value::Choice(self.pick(&CHOICES)),
            Type::Text => Value::Text(self.pick(&TEXTS)),
        }
    }

    fn input(&mut self, ty: Type) -> Input {
        let [default, first, second] = [(); 3].map(|()| self.value(ty));
        let are_distinct = !first.to_string().eq_ignore_ascii_case(&second.to_string());
        let setting = match self.below(6) {
            0 if are_distinct => Setting::Swept([first, second]),
            0..3 => Setting::Set(first),
            _ => Setting::Default,
        };
        Input { default, setting }
    }

    fn function(&mut self, returns: Type, depth: u32) -> Function {
        self.scope = PARAMETERS.into();
        self.returns = Some(returns);
        let mut body = Block::from_iter(if returns == Type::Int { self.count_call() } else { None });
        body.extend(self.block(depth));
        body.push(Statement::Return(self.wanted(returns, depth)));
        Function { returns, body }
    }

    fn body(&mut self) -> Block {
        self.scope = OUTPUTS.into();
        self.returns = None;
        let mut body = Vec::new();
        if self.rolls == Rolls::CellUniforms {
            body.push(Statement::Let(Variable::U, self.cell_uniform(0)));
        }
        for variable in [Variable::A, Variable::B, Variable::R, Variable::Flag, Variable::Stance] {
            let value = match variable {
                Variable::A => self.int_roll(1),
                Variable::R if self.rolls == Rolls::Unlisted => self.uniform(1),
                _ => self.wanted(variable.ty(), 1),
            };
            body.push(Statement::Let(variable, value));
            self.scope.push(variable);
        }
        body.extend(self.block(2));
        if self.one_in(5) {
            body.extend(self.far_loop());
        }
        for output in OUTPUTS {
            body.push(Statement::Update(output, Infix::Add, self.wanted(output.ty(), 2)));
        }
        let last_test = match self.below(5) {
            0 | 1 => self.output_test(&OUTPUTS),
            2 | 3 => self.threshold_test(),
            _ => self.expr(Type::Bool, 1),
        };
        body.push(Statement::If(last_test, vec![Statement::Result(2)], Vec::new()));
        body.push(Statement::Result(1));
        body
    }

    /// Its outputs show the state that it leaves.
    fn showing_body(&mut self) -> Block {
        let mut body = self.short_body(Variable::X);
        let last = body.pop();
        body.extend(self.order_test());
        body.extend(self.change());
        body.push(self.statement(1));
        for stat in self.stats.clone() {
            let double = Statement::Update(Variable::X, Infix::Multiply, Expr::int(2));
            let count = Statement::Update(Variable::X, Infix::Add, Expr::int(1));
            body.extend([double, Statement::If(self.stat_test(stat), vec![count], Vec::new())]);
        }
        body.push(Statement::Update(Variable::Y, Infix::Add, Expr::Variable(Variable::B).widened()));
        body.extend(last);
        body
    }

    fn output_test(&mut self, outputs: &[Variable]) -> Expr {
        let output = self.pick(outputs);
        let ty = output.ty();
        let other = if self.one_in(4) { Expr::Input(ty) } else { Expr::Literal(self.value(ty)) };
        Expr::Variable(output).compared(self.pick(Comparison::ALL), other)
    }

    fn mean(&mut self, kept: &[Variable]) -> Option<(Expr, Expr)> {
        if kept.is_empty() || self.one_in(2) {
            return None;
        }
        Some((Expr::Variable(self.pick(kept)), self.share(kept, 1)))
    }

    /// A condition that cannot fail, on the outcome, the `kept` outputs and the state.
    fn share(&mut self, kept: &[Variable], depth: u32) -> Expr {
        if let Some(stat) = self.stat_where(|_| true).filter(|_| self.one_in(6)) {
            return self.stat_test(stat);
        }
        match self.below(if depth == 0 { 3 } else { 6 }) {
            0 | 1 if !kept.is_empty() => self.output_test(kept),
            0..3 => Expr::Ended(self.below(3) as usize),
            3 => self.share(kept, depth - 1).through(Builtin::Not),
            4 => Expr::And(Box::new([self.share(kept, depth - 1), self.share(kept, depth - 1)])),
            _ => Expr::Or(Box::new([self.share(kept, depth - 1), self.share(kept, depth - 1)])),
        }
    }
}
