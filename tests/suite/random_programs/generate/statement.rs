//! Statements, and the arms of a `match`.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Generator;
use crate::random_programs::feature::Feature;
use crate::random_programs::tree::*;

impl Generator {
    pub(super) fn block(&mut self, depth: u32) -> Block {
        (0..1 + self.below(2 + depth / 2)).map(|_| self.statement(depth)).collect()
    }

    pub(super) fn statement(&mut self, depth: u32) -> Statement {
        match self.below(if depth == 0 { 4 } else { 9 }) {
            0..3 => self.assignment(),
            3 => Statement::If(self.expr(Type::Bool, 1), vec![self.exit()], Vec::new()),
            4 | 5 => {
                let from = if self.one_in(4) { self.small(1) } else { Expr::int(1) };
                Statement::For(from, self.small(2), self.loop_body(depth - 1))
            }
            6 => Statement::If(self.expr(Type::Bool, 2), self.block(depth - 1), self.block(depth - 1)),
            _ => Statement::Match(self.cases(1, |this| this.block(depth - 1))),
        }
    }

    fn assignment(&mut self) -> Statement {
        if !self.stats.is_empty()
            && self.one_in(4)
            && let Some(change) = self.change()
        {
            return change;
        }
        let targets: Vec<Variable> =
            self.scope.iter().copied().filter(|&one| one != Variable::Turn).collect();
        let target = self.pick(&targets);
        if let Some(least) = self.least_output.filter(|_| OUTPUTS.contains(&target)) {
            return Statement::Assign(target, self.tame(target.ty(), least, 1));
        }
        if matches!(target.ty(), Type::Int | Type::Float) && self.one_in(3) {
            let op = self.pick(&[Infix::Add, Infix::Subtract, Infix::Multiply]);
            return Statement::Update(target, op, self.wanted(target.ty(), 1));
        }
        Statement::Assign(target, self.wanted(target.ty(), 2))
    }

    fn exit(&mut self) -> Statement {
        if self.loops > 0 && !self.one_in(3) {
            return Statement::Break;
        }
        match self.returns {
            Some(ty) => Statement::Return(self.wanted(ty, 1)),
            None => Statement::Result(self.below(3) as usize),
        }
    }

    fn loop_body(&mut self, depth: u32) -> Block {
        self.loops += 1;
        self.scope.push(Variable::Turn);
        let body = self.block(depth);
        self.scope.pop();
        self.loops -= 1;
        body
    }

    /// A loop that trials leave long before its bound, in a way that ranges cannot foresee.
    pub(super) fn far_loop(&mut self) -> Block {
        let bound = Expr::int(self.pick(&[30, 70, 150])).marked(Feature::FarLoopBound);
        let mut body = self.loop_body(0);
        let is_done = if self.one_in(3) {
            Expr::Roll(Roll::Chance, vec![Expr::float(0.75)])
        } else {
            body.push(Statement::Update(Variable::Left, Infix::Subtract, Expr::int(1)));
            Expr::Variable(Variable::Left).compared(Comparison::Equal, Expr::int(0))
        };
        body.push(Statement::If(is_done, vec![Statement::Break], Vec::new()));
        let turns = Expr::Roll(Roll::Between, vec![Expr::int(1), Expr::int(3)]);
        vec![Statement::Let(Variable::Left, turns), Statement::For(Expr::int(1), bound, body)]
    }

    pub(super) fn cases<Body>(&mut self, depth: u32, body: impl Fn(&mut Self) -> Body) -> Match<Body> {
        use Pattern::{Anything, Equal, Range};
        let (subject, patterns) = match self.below(6) {
            0 | 1 => {
                let mut choices = CHOICES.map(|choice| Equal(Value::Choice(choice)));
                choices.shuffle(&mut self.rng);
                let rest = if self.one_in(2) { vec![Anything] } else { choices[1..].into() };
                (self.named(Type::Choice), vec![vec![choices[0]], rest])
            }
            2 => {
                let [fire, ice] = ["FIRE", "ice"].map(|text| vec![Equal(Value::Text(text))]);
                (Expr::Input(Type::Text), vec![fire, ice, vec![Anything]])
            }
            // The checker must see that these arms cover every case.
            3 => (
                self.expr(Type::Int, depth).clamped(0, 3),
                vec![vec![Range(1, 3)], vec![Equal(Value::Int(0))]],
            ),
            _ => {
                let low = self.rng.random_range(-2..3);
                let first = vec![Range(low, low + 1), Equal(Value::Int(low + 4))];
                let overlapping = vec![Range(low - 2, low + 2)];
                (self.expr(Type::Int, depth), vec![first, overlapping, vec![Anything]])
            }
        };
        Match { subject, arms: patterns.into_iter().map(|patterns| (patterns, body(self))).collect() }
    }
}
