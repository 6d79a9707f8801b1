//! Runs the rules with a point's inputs, and writes down only what a roll leaves open.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::builder::{Builder, Flow, Halt, Meeting, NOTHING};
use super::{Derived, Operand, Program, Step, simplify};
use crate::error::Result;
use crate::index::{List, Slice, filled};
use crate::limits::{EVALUATIONS, LOOP_TURNS};
use crate::rules::ops::{Binary, Unary};
use crate::rules::range::Range;
use crate::rules::tree::{Expr, FunctionId, Loop, Statement, TrialValue, Variable};
use crate::rules::{CautionId, DerivedId, EndingId, Formula, OutcomeId, Rules, StatId};
use crate::source::Place;
use crate::value::Value;

/// One value on the way to a result, for `explain`.
pub(crate) struct Assignment<'r> {
    pub variable: Variable,
    pub range: Range,
    pub place: &'r Place,
}

/// The program for one point.
///
/// Each of `shares` is tested as a trial ends.
pub(crate) fn specialise<'r>(
    rules: &'r Rules,
    shares: &'r [Formula],
    inputs: &Slice<StatId, Value>,
    trace: Option<&mut Vec<Assignment<'r>>>,
) -> Result<Program<'r>> {
    let mut variables: List<Variable, Operand> = filled(NOTHING, rules.variables.len());
    for reported in rules.derived.iter().chain(&rules.outputs) {
        variables[reported.variable] = Operand::Known(reported.ty.zero());
    }
    let mut specialiser =
        Specialiser { shares, trace, ..Specialiser::new(rules, inputs, variables, &rules.place) };
    specialiser.derived.resize(rules.derived.len(), (None, Derived::Unassigned));
    specialiser.builder.nodes.reserve(40);
    // Every path reaches a `result`, so this always halts; only a refusal is an error.
    let _ = specialiser.block(&rules.body);
    let Specialiser { builder: Builder { mut nodes, refusal, .. }, derived, cautions, .. } = specialiser;
    if let Some(error) = refusal {
        return Err(error);
    }
    simplify::simplify(&mut nodes);

    let (mut endings, mut ranges) = (Vec::with_capacity(8), Vec::new());
    for node in &nodes {
        if let Step::Finish { ending, yields } = &node.step {
            let here = yields.iter().map(|value| value.range(&nodes));
            match endings.is_empty() {
                true => ranges.extend(here),
                false => ranges.iter_mut().zip(here).for_each(|(range, here)| *range = here.union(*range)),
            }
            endings.push(*ending);
        }
    }
    endings.sort_unstable();
    endings.dedup();
    let derived = derived.into_iter().map(|(_, at_ends)| at_ends).collect();
    let program = Program { nodes, derived, cautions, endings, yields: ranges };
    // With nothing else to reach, every trial fails; no need to sample to find that out.
    match first_failure(&program.nodes).filter(|_| program.endings.is_empty()) {
        Some(error) => Err(error),
        None => Ok(program),
    }
}

/// The value of a scenario's formula.
pub(crate) fn evaluate(rules: &Rules, formula: &Formula, inputs: &Slice<StatId, Value>) -> Result<Value> {
    let mut specialiser = Specialiser::new(rules, inputs, filled(NOTHING, formula.variables), &formula.place);
    let value = specialiser.expr(&formula.expr).ok().and_then(Operand::known);
    let Builder { nodes, refusal, .. } = specialiser.builder;
    value.ok_or_else(|| refusal.or_else(|| first_failure(&nodes)).expect("a formula does not roll"))
}

fn first_failure(nodes: &[super::Node<'_>]) -> Option<crate::Error> {
    nodes.iter().find_map(|node| match node.step {
        Step::Fail(fault) => Some(node.place.error(fault.to_string())),
        _ => None,
    })
}

struct Specialiser<'r, 'a> {
    rules: &'r Rules,
    shares: &'r [Formula],
    inputs: &'a Slice<StatId, Value>,
    trace: Option<&'a mut Vec<Assignment<'r>>>,
    builder: Builder<'r>,
    /// Each one's latest value, and what it held wherever a trial has ended so far.
    derived: List<DerivedId, (Option<Value>, Derived)>,
    cautions: BTreeSet<CautionId>,
    /// While a `share(…)` is tested: how the trial has ended, and the rules' variables, which it sets aside.
    ended: Option<(OutcomeId, List<Variable, Operand>)>,
    /// Where `break` and `return` lead, innermost last.
    loops: Vec<Meeting<'r>>,
    calls: Vec<Meeting<'r>>,
    returned: Operand,
    evaluations: u64,
}

impl<'r, 'a> Specialiser<'r, 'a> {
    fn new(
        rules: &'r Rules,
        inputs: &'a Slice<StatId, Value>,
        variables: List<Variable, Operand>,
        place: &'r Place,
    ) -> Self {
        Self {
            rules,
            shares: &[],
            inputs,
            trace: None,
            builder: Builder::new(variables, place),
            derived: List::new(),
            cautions: BTreeSet::new(),
            ended: None,
            loops: Vec::new(),
            calls: Vec::new(),
            returned: NOTHING,
            evaluations: 0,
        }
    }

    /// Only loops and calls can multiply the work, so only they check the count.
    fn check_effort(&mut self) -> Flow<()> {
        if self.evaluations > EVALUATIONS.most { Err(self.builder.refuse(EVALUATIONS)) } else { Ok(()) }
    }

    fn block(&mut self, statements: &'r [Statement]) -> Flow {
        self.evaluations += statements.len() as u64;
        for statement in statements {
            match statement {
                Statement::Assign { variable, value, place } => {
                    let value = self.expr(value)?;
                    self.assign(*variable, value, place);
                }
                Statement::If { arms, otherwise, assigned } => {
                    self.choose(arms, otherwise, assigned, |this, body| this.block(body))?;
                }
                Statement::For(repeat) => drop(self.repeat(repeat)?),
                Statement::Break => return Err(Halt::Break),
                Statement::Return(value) => {
                    self.returned = self.expr(value)?;
                    return Err(Halt::Return);
                }
                Statement::Result(ending) => return self.finish(*ending),
                Statement::Warn(caution) => _ = self.cautions.insert(*caution),
            }
        }
        Ok(NOTHING)
    }

    #[inline]
    fn assign(&mut self, variable: Variable, value: Operand, place: &'r Place) {
        self.builder.variables[variable] = value;
        if let Some(derived) = self.rules.derived_in(variable) {
            self.derived[derived].0 = value.known();
        }
        if let Some(trace) = self.trace.as_mut().filter(|_| self.calls.is_empty()) {
            trace.push(Assignment { variable, range: value.range(&self.builder.nodes), place });
        }
    }

    fn finish(&mut self, ending: EndingId) -> Flow {
        let rules = self.rules;
        for (latest, at_ends) in &mut self.derived {
            *at_ends = at_ends.also(*latest);
        }
        let mut yields: Vec<Operand> =
            rules.outputs.iter().map(|output| self.builder.variables[output.variable]).collect();
        for share in self.shares {
            let variables = std::mem::replace(&mut self.builder.variables, filled(NOTHING, share.variables));
            self.ended = Some((rules.endings[ending].outcome, variables));
            let holds = self.expr(&share.expr);
            if let Some((_, variables)) = self.ended.take() {
                self.builder.variables = variables;
            }
            self.check_effort()?;
            yields.push(holds?);
        }
        self.builder.finish(ending, yields)
    }

    fn of_ended_trial(&self, value: TrialValue) -> Operand {
        let (outcome, variables) = self.ended.as_ref().expect("only a share reads a trial");
        match value {
            TrialValue::Output(output) => variables[self.rules.outputs[output].variable],
            TrialValue::Derived(derived) => variables[self.rules.derived[derived].variable],
            TrialValue::Happened(asked) => Operand::Known(Value::Bool(asked == *outcome)),
        }
    }

    /// An `if` chain, as a statement or as an expression.
    fn choose<Body>(
        &mut self,
        arms: &'r [(Expr, Body)],
        otherwise: &'r Body,
        assigned: &'r [Variable],
        run: impl Fn(&mut Self, &'r Body) -> Flow,
    ) -> Flow {
        let mut end = Meeting::of(assigned);
        let mut arms = arms.iter();
        let last = loop {
            let Some((condition, body)) = arms.next() else { break run(self, otherwise) };
            let mut next = Meeting::of(assigned);
            let mut on_to_next = Ok(NOTHING);
            match self.test(condition, true, &mut next) {
                Ok(false) => {}
                Ok(true) if next.is_empty() => break run(self, body),
                Ok(true) => {
                    let taken = run(self, body);
                    self.send(taken, &mut end)?;
                    on_to_next = Err(Halt::Ended);
                }
                Err(halt) => on_to_next = Err(halt),
            }
            if let Err(halt) = self.meet(next, on_to_next) {
                break Err(halt);
            }
        };
        self.meet(end, last)
    }

    /// Splits the current trials by whether `condition` equals `wanted`.
    ///
    /// Some for which it does not may jump to `others`. For the rest, it returns whether it does.
    fn test(&mut self, condition: &'r Expr, wanted: bool, others: &mut Meeting<'r>) -> Flow<bool> {
        self.evaluations += 1;
        match condition {
            Expr::Unary(Unary::Not, operand, _) => self.test(operand, !wanted, others),
            Expr::And(pair) | Expr::Or(pair) if wanted == matches!(condition, Expr::And(_)) => {
                Ok(self.test(&pair[0], wanted, others)? && self.test(&pair[1], wanted, others)?)
            }
            Expr::And(pair) | Expr::Or(pair) => {
                let mut settled = Meeting::default();
                let rest = match self.test(&pair[0], !wanted, &mut settled) {
                    Ok(true) => self.test(&pair[1], wanted, others),
                    first_settles => first_settles.map(|_| true),
                };
                let rest = match rest {
                    _ if settled.is_empty() => return rest,
                    Ok(false) => self.builder.leave(others, None, NOTHING).and(Err(Halt::Ended)),
                    rest => rest.map(|_| NOTHING),
                };
                self.meet(settled, rest).map(|_| true)
            }
            _ => match self.expr(condition)? {
                Operand::Known(value) => Ok(value.is_true() == wanted),
                Operand::Rolled(id) => {
                    self.builder.leave(others, Some((id, !wanted)), NOTHING).map(|()| true)
                }
            },
        }
    }

    /// Ends the current path with a jump: to `meeting`, or to where its `break` or `return` leads.
    fn send(&mut self, path: Flow, meeting: &mut Meeting<'r>) -> Flow<()> {
        let (target, value) = match path {
            Ok(value) => (Some(meeting), value),
            Err(Halt::Break) => (self.loops.last_mut(), NOTHING),
            Err(Halt::Return) => (self.calls.last_mut(), self.returned),
            Err(Halt::Ended) => return Ok(()),
            Err(Halt::Refused) => return Err(Halt::Refused),
        };
        self.builder.leave(
            target.expect("the checker keeps `break` in loops and `return` in functions"),
            None,
            value,
        )
    }

    /// Joins the current path with those that jumped to `meeting`.
    #[inline]
    fn meet(&mut self, mut meeting: Meeting<'r>, path: Flow) -> Flow {
        if meeting.is_empty() {
            return path;
        }
        self.send(path, &mut meeting)?;
        self.builder.resume(meeting)
    }

    fn repeat(&mut self, repeat: &'r Loop) -> Flow {
        let (from, to) = (self.expr(&repeat.from)?, self.expr(&repeat.to)?);
        self.loops.push(Meeting::of(&repeat.assigned));
        let path = self.turns(repeat, from, to);
        let end = self.loops.pop().unwrap_or_default();
        self.meet(end, if path == Err(Halt::Break) { Ok(NOTHING) } else { path })
    }

    fn turns(&mut self, repeat: &'r Loop, from: Operand, to: Operand) -> Flow {
        let nodes = &self.builder.nodes;
        let last_turn = to.range(nodes).high.int().saturating_sub(from.range(nodes).low.int());
        for turn in 0..=last_turn {
            self.builder.place = &repeat.place;
            self.check_effort()?;
            if turn as u64 >= LOOP_TURNS.most {
                return Err(self.builder.refuse(LOOP_TURNS));
            }
            self.evaluations += 1;
            let counter =
                self.builder.binary(Binary::Add, from, Operand::Known(Value::Int(turn)), &repeat.place)?;
            match (self.builder.binary(Binary::Greater, counter, to, &repeat.place)?, self.loops.last_mut()) {
                (Operand::Rolled(done), Some(end)) => self.builder.leave(end, Some((done, true)), NOTHING)?,
                (Operand::Known(Value::Bool(true)), _) => break,
                _ => {}
            }
            self.builder.variables[repeat.counter] = counter;
            self.block(&repeat.body)?;
        }
        Ok(NOTHING)
    }

    #[inline(always)]
    fn expr(&mut self, expr: &'r Expr) -> Flow {
        match *expr {
            Expr::Constant(value) => Ok(Operand::Known(value)),
            Expr::Variable(variable) => Ok(self.builder.variables[variable]),
            Expr::Stat(stat) => Ok(Operand::Known(self.inputs[stat])),
            Expr::Binary(op, ref pair, ref place) => self.binary(op, pair, place),
            _ => self.compound(expr),
        }
    }

    #[inline(never)]
    fn binary(&mut self, op: Binary, [a, b]: &'r [Expr; 2], place: &'r Place) -> Flow {
        self.evaluations += 1;
        match (self.expr(a)?, self.expr(b)?) {
            // Most of a point's work is on two known ints, so that case is compiled by itself.
            (Operand::Known(Value::Int(a)), Operand::Known(Value::Int(b))) => {
                self.builder.binary(op, Operand::Known(Value::Int(a)), Operand::Known(Value::Int(b)), place)
            }
            (a, b) => self.builder.binary(op, a, b, place),
        }
    }

    fn compound(&mut self, expr: &'r Expr) -> Flow {
        self.evaluations += 1;
        match expr {
            Expr::Constant(_) | Expr::Variable(_) | Expr::Stat(_) | Expr::Binary(..) => self.expr(expr),
            Expr::Trial(value) => Ok(self.of_ended_trial(*value)),
            Expr::Column(_) => unreachable!("what reads a result is evaluated after the run"),
            Expr::Unary(op, operand, place) => {
                let operand = self.expr(operand)?;
                self.builder.unary(*op, operand, place)
            }
            Expr::And(_) | Expr::Or(_) => self.truth(expr),
            Expr::Roll(roll, arguments, place) => {
                let arguments = self.arguments(arguments)?;
                self.builder.roll(*roll, arguments, place)
            }
            Expr::Call(function, arguments) => self.call(*function, arguments),
            Expr::If { arms, otherwise } => {
                self.choose(arms, &**otherwise, &[], |this, value| this.expr(value))
            }
            Expr::Let { bindings, value } => {
                self.evaluations += bindings.len() as u64;
                for (variable, bound) in bindings {
                    self.builder.variables[*variable] = self.expr(bound)?;
                }
                self.expr(value)
            }
        }
    }

    fn arguments(&mut self, arguments: &'r [Expr]) -> Flow<SmallVec<[Operand; 3]>> {
        self.evaluations += arguments.len() as u64;
        let mut values = SmallVec::new();
        for argument in arguments {
            values.push(self.expr(argument)?);
        }
        Ok(values)
    }

    /// `and` or `or` where a value is wanted, not a branch.
    fn truth(&mut self, condition: &'r Expr) -> Flow {
        let known = |truth| Operand::Known(Value::Bool(truth));
        let (mut fails, mut end) = (Meeting::default(), Meeting::default());
        let rest = self.test(condition, true, &mut fails).map(known);
        if fails.is_empty() {
            return rest;
        }
        self.send(rest, &mut end)?;
        let failed = self.builder.resume(fails).map(|_| known(false));
        self.meet(end, failed)
    }

    fn call(&mut self, function: FunctionId, arguments: &'r [Expr]) -> Flow {
        self.check_effort()?;
        let function = &self.rules.functions[function];
        match (&function.parameters[..], arguments) {
            (&[parameter], [only]) => self.builder.variables[parameter] = self.expr(only)?,
            // A later argument may call this same function, so none is stored until all are known.
            (parameters, _) => {
                let values = self.arguments(arguments)?;
                parameters
                    .iter()
                    .zip(&values)
                    .for_each(|(&parameter, &value)| self.builder.variables[parameter] = value);
            }
        }
        self.calls.push(Meeting::default());
        let path = self.block(&function.body);
        let end = self.calls.pop().unwrap_or_default();
        self.meet(end, if path == Err(Halt::Return) { Ok(self.returned) } else { path })
    }
}
