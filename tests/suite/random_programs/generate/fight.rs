//! A case with `[fight]` or `[kill]`: short rules of few ways, and terms under which fights are mostly short.

use rand::RngExt;

use super::{Generator, Rolls};
use crate::random_programs::feature::{Feature, InFight};
use crate::random_programs::fight::terms::{Section, Term, Terms};
use crate::random_programs::state::{Declared, SIDES, Stat};
use crate::random_programs::tree::*;

const EXACT_TIMES: [f64; 6] = [0.5, 1.0, 1.0, 1.5, 2.0, 0.75];
/// Their sums only tie within a tolerance.
const INEXACT_TIMES: [f64; 6] = [1.0 / 3.0, 2.0 / 3.0, 1.0, 0.1, 0.7, 0.3];

pub fn fight(seed: u64) -> Case {
    let mut generator =
        Generator::new(seed, &[Rolls::Small, Rolls::Small, Rolls::Small, Rolls::CellUniforms]);
    generator.fight_case()
}

/// A `down` on what the attacker has lost is refused.
fn of_defender(Stat(group, name): Stat) -> Stat {
    Stat(if group == Group::Attacker { Group::Defender } else { group }, name)
}

impl Generator {
    fn fight_case(&mut self) -> Case {
        let section = if self.one_in(4) { Section::Kill } else { Section::Fight };
        let is_long = section == Section::Kill || self.one_in(5);
        self.least_output = Some(if is_long { self.pick(&[0, 1]) } else { self.pick(&[-1, 0]) });
        if section == Section::Kill || !self.one_in(4) {
            self.declare_state();
        }
        let mut inputs: Vec<Input> = Type::ALL.iter().map(|&ty| self.input(ty)).collect();
        let mut terms = if section == Section::Kill { self.kill() } else { self.terms(is_long) };
        if terms.elements != [None; 2] {
            inputs[Type::Text as usize].setting = Setting::Default;
        }
        let mut kept = OUTPUTS.to_vec();
        if section == Section::Fight && self.one_in(3) {
            kept.retain(|_| self.one_in(2));
            terms.measures.retain(|_| self.one_in(2));
        }
        // The evaluator keeps totals only if they are asked for.
        let mut readable = terms.possible_measures();
        readable.retain(|measure| !measure.is_total() || terms.measures.iter().any(|one| one.is_total()));
        let questions = if section == Section::Kill { 0 } else { 3 };
        let shares = (0..self.below(questions + 1)).map(|_| self.fight_test(&readable, 2)).collect();
        let mean = |this: &mut Self| (Expr::Measure(this.pick(&readable)), this.fight_test(&readable, 1));
        let means = (0..self.below(questions / 2 + 1)).map(|_| mean(self)).collect();
        Case {
            inputs,
            gear: self.gear(),
            functions: [Type::Int, Type::Float].map(|returns| self.function(returns, 0)).into(),
            body: self.short_body(terms.damage),
            state: std::mem::take(&mut self.state),
            terms: Some(terms),
            kept,
            shares,
            means,
        }
    }

    pub(super) fn short_body(&mut self, damage: Variable) -> Block {
        self.scope = OUTPUTS.into();
        self.returns = None;
        let mut body = Vec::new();
        if self.rolls == Rolls::CellUniforms {
            body.push(Statement::Let(
                Variable::U,
                Expr::Roll(Roll::CellUniform, vec![Expr::int(0), Expr::int(1)]),
            ));
        }
        for variable in [Variable::A, Variable::B, Variable::R, Variable::Flag, Variable::Stance] {
            let value = match variable {
                Variable::A => Expr::Roll(Roll::Below, vec![Expr::int(self.pick(&[2, 3]))]),
                _ => self.named(variable.ty()),
            };
            body.push(Statement::Let(variable, value));
            self.scope.push(variable);
        }
        body.push(self.blow(damage));
        if self.one_in(2) {
            body.push(self.statement(1));
        }
        if self.one_in(3) {
            body.extend(self.order_test());
        }
        for _ in 0..=self.below(2) {
            let Some(change) = self.change() else { break };
            let is_sure = self.one_in(2);
            body.push(if is_sure {
                change
            } else {
                Statement::If(self.short_test(), vec![change], Vec::new())
            });
        }
        if let Some(home) = self.state.declaration(StatName::Home).filter(|home| home.is_state) {
            let seize = Statement::Change(home.stat, None, Expr::Literal(Value::Choice("attacker")));
            let is_lucky = Expr::Variable(Variable::A).compared(Comparison::Equal, Expr::int(1));
            body.push(Statement::If(is_lucky, vec![seize], Vec::new()));
        }
        let other = if damage == Variable::X { Variable::Y } else { Variable::X };
        body.push(self.blow(other));
        for outcome in [0, 2] {
            body.push(Statement::If(self.short_test(), vec![Statement::Result(outcome)], Vec::new()));
        }
        body.push(Statement::Result(1));
        body
    }

    /// Sets `output` by the roll, and mostly by a stat too.
    fn blow(&mut self, output: Variable) -> Statement {
        let least = self.least_output.unwrap();
        let rolled = Expr::Variable(Variable::A).clamped(0, 2).infix(Infix::Add, Expr::int(least));
        let rolled = match output.ty() {
            Type::Int => rolled,
            _ => rolled.infix(Infix::Multiply, Expr::float(self.pick(&[0.5, 0.75]))),
        };
        let other = self.tame(output.ty(), least, 1);
        Statement::Assign(output, Expr::If(Box::new([self.short_test(), other, rolled])))
    }

    fn short_test(&mut self) -> Expr {
        match (self.below(6), self.stat_where(|_| true)) {
            (0..3, Some(stat)) => self.stat_test(stat),
            (0 | 3, _) => self.expr(Type::Bool, 1),
            (4, _) => {
                Expr::Input(Type::Text).compared(Comparison::Equal, Expr::Literal(self.value(Type::Text)))
            }
            _ => Expr::Variable(Variable::A).compared(Comparison::Equal, Expr::int(self.pick(&[0, 1]))),
        }
    }

    fn declare_hp(&mut self, group: Group) {
        let ty = self.pick(&[Type::Int, Type::Int, Type::Float]);
        let default = self.first_value(StatName::Hp, ty);
        let bounds = if self.one_in(4) { Some((self.pick(&[0, 1]), self.pick(&[7, 100]))) } else { None };
        let is_state = self.one_in(2);
        self.declare(Declared { stat: Stat(group, StatName::Hp), is_state, default, bounds });
    }

    fn number_for_hp(&mut self, _: Group) -> Expr {
        let ty = self.pick(&[Type::Int, Type::Float]);
        Expr::Literal(self.first_value(StatName::Hp, ty))
    }

    /// The stat of `owner`, or an amount of damage.
    fn hp(&mut self, owner: Group) -> Expr {
        let stat = Expr::Stat(Stat(owner, StatName::Hp));
        match self.below(6) {
            0 => stat.infix(Infix::Add, Expr::int(1)),
            1 => self.number_for_hp(owner),
            _ => stat,
        }
    }

    fn kill(&mut self) -> Terms {
        self.declare_hp(Group::Defender);
        Terms {
            section: Section::Kill,
            hp: Term::Each([None, Some(self.hp(Group::Defender))]),
            damage: self.pick(&OUTPUTS),
            down: None,
            every: Term::Default,
            start: Term::Default,
            strikes: Term::Each([None, Some(Expr::int(0))]),
            limit: None,
            first: None,
            has_clock: false,
            others: Vec::new(),
            elements: [None; 2],
            measures: Vec::new(),
        }
    }

    /// A long fight has no bound but its hit points.
    fn terms(&mut self, is_long: bool) -> Terms {
        let has_hp = is_long || !self.one_in(6);
        let mut hp = Term::Default;
        // Rules that have a stat for hit points must see it fall.
        let has_hp_stat = has_hp && !self.one_in(4);
        if has_hp_stat {
            let group = self.any_side();
            self.declare_hp(group);
            hp = self.term(Group::Defender, |_, owner| Expr::Stat(Stat(owner, StatName::Hp)));
        } else if has_hp {
            hp = self.term(Group::Defender, Self::number_for_hp);
        }
        if self.one_in(4) {
            let default = self.first_value(StatName::Home, Type::Choice);
            let is_state = self.one_in(2);
            self.declare(Declared {
                stat: Stat(Group::Context, StatName::Home),
                is_state,
                default,
                bounds: None,
            });
        }
        let down = if !has_hp || self.one_in(4) { self.down(has_hp_stat) } else { None };
        let clock =
            if !is_long && self.one_in(3) { Some(self.pick(&[Type::Int, Type::Float])) } else { None };
        let times = if clock != Some(Type::Float) && self.one_in(3) { INEXACT_TIMES } else { EXACT_TIMES };
        let limit = if self.one_in(3) { Some(Value::Float(self.pick(&[1.0, 2.0, 2.5, 3.0]))) } else { None };
        let every = self.optional_term(|this, _| this.every(&times));
        let start = self.optional_term(|this, _| this.start(&times));
        let strikes = if is_long { Term::Default } else { self.strikes() };
        if let Some(ty) = clock {
            let default = self.first_value(StatName::Now, ty);
            let stat = Stat(Group::Context, StatName::Now);
            self.declare(Declared { stat, is_state: false, default, bounds: None });
        }
        let mut others = [Type::Int, Type::Float, Type::Bool, Type::Choice].map(|ty| self.value(ty)).to_vec();
        others.retain(|_| self.one_in(2));
        let mut terms = Terms {
            section: Section::Fight,
            hp,
            damage: self.pick(&[Variable::X, Variable::X, Variable::Y]),
            down,
            every,
            start,
            strikes,
            limit,
            first: if self.one_in(6) {
                None
            } else {
                Some(self.pick(&[First::ALL, &[First::Together]].concat()))
            },
            has_clock: clock.is_some(),
            others,
            elements: SIDES.map(|_| if self.one_in(5) { Some(self.value(Type::Text)) } else { None }),
            measures: Vec::new(),
        };
        terms.measures = terms.possible_measures();
        terms.measures.retain(|measure| !is_long || !measure.is_total());
        terms
    }

    /// `formula` is given the group that stands for the fighter whom it serves: `role`, if it serves both.
    fn term(&mut self, role: Group, formula: impl Fn(&mut Self, Group) -> Expr) -> Term {
        if self.one_in(2) {
            return Term::Both(formula(self, role));
        }
        let mut each = SIDES.map(|side| Some(formula(self, side)));
        if self.one_in(3) {
            each[self.any_side() as usize] = None;
        }
        Term::Each(each)
    }

    fn optional_term(&mut self, formula: impl Fn(&mut Self, Group) -> Expr) -> Term {
        if self.one_in(2) { Term::Default } else { self.term(Group::Attacker, formula) }
    }

    fn down(&mut self, has_hp: bool) -> Option<Expr> {
        let hp = Expr::Stat(Stat(Group::Defender, StatName::Hp));
        if has_hp && !self.one_in(3) {
            let ty = self.state.declaration(StatName::Hp).unwrap().default.ty();
            let mark = Expr::int(self.pick(&[0, 0, 1]));
            let mark = if ty == Type::Float { mark.widened() } else { mark };
            let is_low = hp.compared(self.pick(&[Comparison::Less, Comparison::AtMost]), mark);
            let Some(stat) = self.stat_where(|_| true).filter(|_| self.one_in(2)).map(of_defender) else {
                return Some(is_low);
            };
            let pair = Box::new([is_low, self.stat_test(stat)]);
            return Some(if self.one_in(2) { Expr::And(pair) } else { Expr::Or(pair) });
        }
        let stat = self.stat_where(|one| one.is_state)?;
        Some(self.stat_test(of_defender(stat)))
    }

    fn time(&mut self, times: &[f64]) -> Expr {
        Expr::float(self.pick(times))
    }

    fn every(&mut self, times: &[f64]) -> Expr {
        let (feature, test) = match (self.below(7), self.stat_where(|_| true)) {
            (0 | 1, Some(stat)) => (InFight::EveryOfState, self.stat_test(stat)),
            (2, _) => (InFight::EveryOfOutcome, Expr::Ended(self.below(3) as usize)),
            (3, _) => {
                // It may be negative, but never for certain: that is refused even if no fight needs it.
                let wait = Expr::Variable(Variable::X).infix(Infix::Add, self.time(times));
                let wait = Expr::If(Box::new([Expr::Ended(2), self.time(times), wait]));
                return wait.marked(Feature::Fight(InFight::EveryOfOutput));
            }
            (4, _) => (InFight::EveryFixed, Expr::Input(Type::Bool)),
            _ => return self.time(times).marked(Feature::Fight(InFight::EveryFixed)),
        };
        let quick = if self.one_in(6) { Expr::float(0.0) } else { self.time(times) };
        Expr::If(Box::new([test, quick, self.time(times)])).marked(Feature::Fight(feature))
    }

    fn start(&mut self, times: &[f64]) -> Expr {
        match (self.below(4), self.stat_where(|_| true)) {
            (0, Some(stat)) => Expr::If(Box::new([self.stat_test(stat), Expr::float(0.0), self.time(times)])),
            (1, _) => Expr::Input(Type::Int).clamped(0, 1),
            _ => self.time(times),
        }
    }

    fn strikes(&mut self) -> Term {
        match self.below(4) {
            0 => Term::Both(Expr::Input(Type::Int).clamped(2, 3)),
            1 => Term::Both(Expr::int(self.rng.random_range(2..4))),
            _ => Term::Each(SIDES.map(|_| Some(Expr::int(self.pick(&[0, 1, 2, 2, 3, 3, 4]))))),
        }
    }

    /// A condition that cannot fail, on how a fight ended.
    fn fight_test(&mut self, measures: &[Measure], depth: u32) -> Expr {
        match (self.below(if depth == 0 { 5 } else { 9 }), self.stat_where(|one| one.stat.1 != StatName::Now))
        {
            (0, Some(stat)) => self.stat_test(stat),
            (0..3, _) => Expr::FightEnded(self.pick(FightOutcome::ALL)),
            (3 | 4, _) => {
                let mark = Expr::float(self.pick(&[0.0, 1.0, 2.0, 3.0]));
                Expr::Measure(self.pick(measures)).compared(self.pick(Comparison::ALL), mark)
            }
            (5, _) => self.fight_test(measures, depth - 1).through(Builtin::Not),
            (choice, _) => {
                let pair = Box::new([(); 2].map(|()| self.fight_test(measures, depth - 1)));
                if choice == 6 { Expr::And(pair) } else { Expr::Or(pair) }
            }
        }
    }
}
