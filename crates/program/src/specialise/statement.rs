//! Partially evaluates statements, unrolling loops.

use hitcurve_base::index::filled;
use hitcurve_base::limits::LOOP_TURNS;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::Reach;
use hitcurve_rules::ops::Binary;
use hitcurve_rules::tree::{EndingId, Loop, Statement, Variable};

use super::{DerivedSoFar, Specialiser, TracedAssignment};
use crate::Operand;
use crate::builder::{Flow, JoinPoint, NOTHING, PathEnd};

impl<'r> Specialiser<'r, '_> {
    pub(super) fn block(&mut self, statements: &'r [Statement]) -> Flow {
        self.evaluations += statements.len() as u64;
        for statement in statements {
            match statement {
                Statement::Assign { variable, value, place } => {
                    let value = self.expr(value)?;
                    self.assign(*variable, value, place);
                    if let Some(is_self) = self.is_self {
                        self.assign_mirror(*variable, is_self)?;
                    }
                }
                Statement::If { arms, otherwise, assigned } => {
                    self.if_chain(arms, otherwise, assigned, |this, body| this.block(body))?;
                }
                Statement::For(for_loop) => {
                    self.for_loop(for_loop)?;
                }
                Statement::Break => return Err(PathEnd::Break),
                Statement::Return(value) => {
                    self.returned = self.expr(value)?;
                    return Err(PathEnd::Return);
                }
                Statement::Result(ending) => return self.finish(*ending),
                Statement::Fail(error, place) => {
                    return Err(self.builder.fail_with(error.clone(), place));
                }
                Statement::Warn(warn) => {
                    self.warns_reached.insert(*warn);
                }
            }
        }
        Ok(NOTHING)
    }

    #[inline]
    fn assign(&mut self, variable: Variable, value: Operand, place: &'r Place) {
        self.builder.variables[variable] = value;
        if let Some(derived) = self.rules.derived_in(variable) {
            self.derived[derived].latest = value.known();
        }
        if let Some(trace) = &mut self.trace
            && self.calls.is_empty()
        {
            trace.push(TracedAssignment { variable, range: value.range(&self.builder.nodes), place });
        }
    }

    /// Where the fighter is its own target, gives the state in `variable` its new value under the other role's name too.
    fn assign_mirror(&mut self, variable: Variable, is_self: Operand) -> Flow<()> {
        let mirror = self
            .rules
            .state_inputs()
            .find(|&(.., its)| its == variable)
            .and_then(|(_, input, _)| input.mirror);
        let Some(mirror) = mirror.and_then(|mirror| self.rules.inputs[mirror].state) else { return Ok(()) };
        let [new, old] = [variable, mirror].map(|variable| self.builder.variables[variable]);
        self.builder.variables[mirror] =
            self.branch_on(is_self, &|_, is_self| Ok(if is_self { new } else { old }))?;
        Ok(())
    }

    /// Ends a trial. What an action does to the fighter's own side is no part of the damage that it yields.
    pub(super) fn finish(&mut self, ending: EndingId) -> Flow {
        let rules = self.rules;
        let reach = rules.action_of(ending).map(|action| rules.actions[action].reach);
        let damage = || self.turn.as_ref().map_or(rules.usual_damage(), |turn| turn.damage());
        let Some((reach, damage)) =
            reach.filter(|reach| reach.is_friendly()).and_then(|reach| Some((reach, damage()?)))
        else {
            return self.finish_with(ending, None);
        };
        let output = &rules.outputs[damage];
        let none = Operand::Known(output.ty.zero());
        let own_damage = std::mem::replace(&mut self.builder.variables[output.variable], none);
        let finished = self.finish_with(ending, Some((reach, own_damage)));
        // The paths that are still to be followed read the same variable.
        self.builder.variables[output.variable] = own_damage;
        finished
    }

    #[inline]
    fn finish_with(&mut self, ending: EndingId, own_damage: Option<(Reach, Operand)>) -> Flow {
        let rules = self.rules;
        for DerivedSoFar { latest, at_ends } in &mut self.derived {
            *at_ends = at_ends.also(*latest);
        }
        let mut yields: Vec<Operand> =
            rules.outputs.iter().map(|output| self.builder.variables[output.variable]).collect();
        if self.turn.is_some() {
            return self.finish_turn(ending, yields, own_damage);
        }
        if !rules.states.is_empty() {
            self.check_bounds_of_state()?;
        }
        // A share has variables of its own.
        self.builder.states = &[];
        let all_tested = self.test_shares(ending, &mut yields);
        self.builder.states = &rules.states;
        all_tested?;
        self.builder.finish(ending, yields)
    }

    fn test_shares(&mut self, ending: EndingId, yields: &mut Vec<Operand>) -> Flow<()> {
        for share in self.shares {
            let variables = std::mem::replace(&mut self.builder.variables, filled(NOTHING, share.variables));
            self.ended = Some((ending, variables));
            let holds = self.expr(&share.expr);
            if let Some((_, variables)) = self.ended.take() {
                self.builder.variables = variables;
            }
            self.check_evaluations()?;
            yields.push(holds?);
        }
        Ok(())
    }

    fn for_loop(&mut self, for_loop: &'r Loop) -> Flow {
        let from = self.expr(&for_loop.from)?;
        let to = self.expr(&for_loop.to)?;
        self.loops.push(JoinPoint::of(&for_loop.assigned));
        let path = self.unroll(for_loop, from, to);
        let end = self.loops.pop().unwrap_or_default();
        self.join(end, if path == Err(PathEnd::Break) { Ok(NOTHING) } else { path })
    }

    /// Runs the body once for each iteration that the bounds' ranges allow. Trials past a rolled bound jump out.
    fn unroll(&mut self, for_loop: &'r Loop, from: Operand, to: Operand) -> Flow {
        let nodes = &self.builder.nodes;
        let last_iteration = to.range(nodes).high.int().saturating_sub(from.range(nodes).low.int());
        for iteration in 0..=last_iteration {
            self.builder.place = &for_loop.place;
            self.check_evaluations()?;
            if iteration as u64 >= LOOP_TURNS.most {
                return Err(self.builder.refuse(LOOP_TURNS));
            }
            self.evaluations += 1;
            let counter = self.builder.binary(
                Binary::Add,
                from,
                Operand::Known(Value::Int(iteration)),
                &for_loop.place,
            )?;
            match self.builder.binary(Binary::Greater, counter, to, &for_loop.place)? {
                Operand::Rolled(is_past) => {
                    let end = self.loops.last_mut().expect("`repeat` has added this loop");
                    self.builder.leave(end, Some((is_past, true)), NOTHING)?;
                }
                Operand::Known(is_past) if is_past.is_true() => break,
                Operand::Known(_) => {}
            }
            self.builder.variables[for_loop.counter] = counter;
            let outer = self.counters.len();
            if to.known().is_none() {
                self.counters.push((counter, to));
            }
            let body = self.block(&for_loop.body);
            self.counters.truncate(outer);
            body?;
        }
        Ok(NOTHING)
    }
}
