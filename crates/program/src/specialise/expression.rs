//! Partially evaluates expressions, inlining calls.

use std::sync::OnceLock;

use hitcurve_base::limits::EVALUATIONS;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::LEAST_COUNT_OF_PERCENT;
use hitcurve_rules::ops::{Binary, Roll};
use hitcurve_rules::tree::{Expr, Function, FunctionId, TrialValue};
use smallvec::SmallVec;

use super::Specialiser;
use super::memory::Call;
use crate::Operand;
use crate::builder::{Flow, JoinPoint, PathEnd};

impl<'r> Specialiser<'r, '_> {
    #[inline(always)]
    pub(super) fn expr(&mut self, expr: &'r Expr) -> Flow {
        match *expr {
            Expr::Constant(value) => Ok(Operand::Known(value)),
            Expr::Variable(variable) => Ok(self.builder.variables[variable]),
            Expr::Stat(stat) => Ok(self
                .turn
                .as_ref()
                .and_then(|turn| turn.seen(stat))
                .unwrap_or(Operand::Known(self.inputs[stat]))),
            Expr::Binary(op, ref pair, ref place) => self.binary(op, pair, place),
            Expr::Column(_)
            | Expr::Start(_)
            | Expr::Trial(_)
            | Expr::IsFelled
            | Expr::Unary(..)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Roll(..)
            | Expr::RollDice(..)
            | Expr::Query(..)
            | Expr::List(..)
            | Expr::Call(..)
            | Expr::If { .. }
            | Expr::Let { .. } => self.compound(expr),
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
            Expr::Start(stat) => Ok(self
                .turn
                .as_ref()
                .and_then(|turn| turn.at_start(*stat))
                .unwrap_or(Operand::Known(self.inputs[*stat]))),
            Expr::Trial(value) if self.turn.is_some() => self.loaded_of_trial(*value),
            Expr::Trial(value) => Ok(self.of_ended_trial(*value)),
            Expr::IsFelled => self.is_felled(),
            Expr::Column(_) => unreachable!("what reads a result is evaluated after the run"),
            Expr::Unary(op, operand, place) => {
                let operand = self.expr(operand)?;
                self.builder.unary(*op, operand, place)
            }
            Expr::And(_) | Expr::Or(_) => self.short_circuit(expr),
            Expr::Roll(roll, arguments, place) => {
                let arguments = self.arguments(arguments)?;
                if *roll == Roll::Chance
                    && arguments[0].known().is_some_and(|p| p.float() >= LEAST_COUNT_OF_PERCENT)
                {
                    self.oversized_chance.get_or_insert(place);
                }
                self.builder.roll(*roll, arguments, place)
            }
            Expr::RollDice(throw, arguments, place) => {
                let arguments = self.arguments(arguments)?;
                let number = arguments.get(1).copied();
                self.split_by_word(arguments[0], place, &|this, dice| {
                    this.roll_dice(dice, *throw, number, place)
                })
            }
            Expr::List(op, arguments, place) => self.list(*op, arguments, place),
            Expr::Query(query, arguments, place) => {
                let arguments = self.arguments(arguments)?;
                self.query(query, &arguments, place)
            }
            Expr::Call(function, arguments) => self.call(*function, arguments),
            Expr::If { arms, otherwise } => {
                self.if_chain(arms, &**otherwise, &[], |this, value| this.expr(value))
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

    pub(super) fn arguments(&mut self, arguments: &'r [Expr]) -> Flow<SmallVec<[Operand; 3]>> {
        self.evaluations += arguments.len() as u64;
        let mut values = SmallVec::new();
        for argument in arguments {
            values.push(self.expr(argument)?);
        }
        Ok(values)
    }

    /// Inlines a call, or takes its value from the [`CallMemory`](super::CallMemory).
    fn call(&mut self, id: FunctionId, arguments: &'r [Expr]) -> Flow {
        self.check_evaluations()?;
        let memory = self.memory.filter(|memory| memory.keeps(id));
        let function = &self.rules.functions[id];
        if let ([parameter], [only], None) = (&function.parameters[..], arguments, memory) {
            self.builder.variables[*parameter] = self.expr(only)?;
            return self.run(function);
        }
        // A later argument may call this same function, so none is stored until all are known.
        let arguments = self.arguments(arguments)?;
        let slot = memory.and_then(|memory| memory.slot(id, &arguments));
        if let Some(call) = slot.and_then(OnceLock::get)
            && call.function == id
            && call.arguments == arguments
            && self.evaluations + call.evaluations <= EVALUATIONS.most
        {
            self.evaluations += call.evaluations;
            return Ok(Operand::Known(call.returned));
        }
        for (&parameter, &value) in function.parameters.iter().zip(&arguments) {
            self.builder.variables[parameter] = value;
        }
        let before = self.evaluations;
        let value = self.run(function)?;
        if let (Some(slot), Operand::Known(returned)) = (slot, value) {
            let evaluations = self.evaluations - before;
            slot.get_or_init(|| Box::new(Call { function: id, arguments, returned, evaluations }));
        }
        Ok(value)
    }

    /// Inlines a function's body, once its parameters are set, and joins its `return`s.
    #[inline(always)]
    fn run(&mut self, function: &'r Function) -> Flow {
        self.calls.push(JoinPoint::default());
        let path = self.block(&function.body);
        let end = self.calls.pop().unwrap_or_default();
        self.join(end, if path == Err(PathEnd::Return) { Ok(self.returned) } else { path })
    }

    fn of_ended_trial(&self, value: TrialValue) -> Operand {
        let (ending, variables) = self.ended.as_ref().expect("only a share reads a trial");
        match value {
            TrialValue::Output(output) => variables[self.rules.outputs[output].variable],
            TrialValue::Derived(derived) => variables[self.rules.derived[derived].variable],
            TrialValue::Happened(asked) => {
                Operand::Known(Value::Bool(Some(asked) == self.rules.endings[*ending].outcome))
            }
            TrialValue::Took(asked) => {
                Operand::Known(Value::Bool(Some(asked) == self.rules.action_of(*ending)))
            }
            TrialValue::End(stat) => {
                let state = self.rules.inputs.get(stat).and_then(|input| input.state);
                state.map_or(Operand::Known(self.inputs[stat]), |state| variables[state])
            }
            TrialValue::OfFight(_) | TrialValue::FightEndedIn(_) => unreachable!("a fight loads these"),
        }
    }
}
