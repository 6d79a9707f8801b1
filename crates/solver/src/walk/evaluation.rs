//! What a step does to one state.

use hitcurve_data::value::Value::{self, Bool, Int};
use hitcurve_program::Lookup;
use hitcurve_rules::ops::{Binary, Roll, Unary};
use smallvec::SmallVec;

use crate::budget::{Budget, CONTINUOUS, Solving};
use crate::distribution::continuous::ContinuousRoll;
use crate::distribution::dice;
use crate::distribution::factor::{Argument, FactorBuilder};
use crate::distribution::possible::Possible;
use crate::pools::Asking;
use crate::pools::sequel::Sequel;

/// The operation that a step applies to its operands.
#[derive(Clone, Copy)]
pub(crate) enum Action<'a> {
    Copy,
    Unary(Unary),
    Binary(Binary),
    /// A comparison with a threshold, and its [`blur`](hitcurve_program::Node::blur).
    Blurred(Binary, f64),
    Roll(Roll),
    Lookup(&'a Lookup),
    /// A question to a pool, and its sequel. The sequel's operands follow the question's.
    Ask(&'a Asking<'a>, &'a Sequel<'a>),
}

/// One step applied to one state. The result goes in the state's last entry.
pub(crate) struct Evaluation<'a> {
    pub action: Action<'a>,
    pub arguments: &'a [Argument],
    pub state: &'a mut [Possible],
    pub builder: &'a mut FactorBuilder,
    pub budget: &'a mut Budget,
}

impl Evaluation<'_> {
    /// Emits each result that the step can have in this state, which has the given `probability`.
    pub fn run(&mut self, probability: f64) -> Solving {
        // The usual case is taken apart, since it needs no list of the operands.
        if let (Action::Binary(op), &[a, b]) = (self.action, self.arguments)
            && let (Possible::Exact(a), Possible::Exact(b)) = (self.entry(a), self.entry(b))
        {
            return self.emit(Possible::Exact(op.apply(a, b)?), probability);
        }
        let mut entries: SmallVec<[Possible; 3]> = SmallVec::new();
        let mut values: SmallVec<[Value; 3]> = SmallVec::new();
        for entry in self.arguments.iter().map(|&argument| self.entry(argument)) {
            entries.push(entry);
            entry.exact().into_iter().for_each(|value| values.push(value));
        }
        if values.len() == entries.len() {
            return match self.action {
                Action::Copy => self.emit(entries[0], probability),
                Action::Unary(op) => self.emit(Possible::Exact(op.apply(values[0])?), probability),
                Action::Binary(op) | Action::Blurred(op, _) => {
                    self.emit(Possible::Exact(op.apply(values[0], values[1])?), probability)
                }
                Action::Lookup(lookup) => self.emit(Possible::Exact(lookup.entry(values[0])), probability),
                Action::Roll(roll) => self.roll(roll, &values, probability),
                Action::Ask(asking, sequel) => self.ask(asking, sequel, &values, probability),
            };
        }
        match (self.action, &entries[..]) {
            (Action::Binary(op), &[_, Possible::Exact(threshold)]) if op.is_comparison() => {
                self.narrow(0, op, (threshold, 0.0), probability)
            }
            (Action::Blurred(op, blur), &[_, Possible::Exact(threshold)]) => {
                self.narrow(0, op, (threshold, blur), probability)
            }
            (Action::Binary(op), &[Possible::Exact(threshold), _]) if op.is_comparison() => {
                self.narrow(1, op.mirrored(), (threshold, 0.0), probability)
            }
            _ if self.is_last_read() && self.in_closed_form(&entries, probability)? => Ok(()),
            _ => self.value_by_value(probability),
        }
    }

    fn entry(&self, argument: Argument) -> Possible {
        argument.entry(self.state)
    }

    /// Whether nothing reads the step's spans and continuous rolls after it.
    fn is_last_read(&self) -> bool {
        self.arguments.iter().all(|&argument| {
            matches!(self.entry(argument), Possible::Exact(_))
                || matches!(argument, Argument::Column { read_again: false, .. })
        })
    }

    /// Adds the state, with this `result`, to the new factor.
    pub(crate) fn emit(&mut self, result: Possible, probability: f64) -> Solving {
        self.state[self.state.len() - 1] = result;
        self.builder.add(self.state, probability)
    }

    fn roll(&mut self, roll: Roll, arguments: &[Value], probability: f64) -> Solving {
        let (low, high) = roll.ends(arguments)?;
        if low == high {
            return self.emit(Possible::Exact(low), probability);
        }
        let totals = match roll {
            Roll::Chance => {
                self.emit(Possible::Exact(Bool(true)), probability * arguments[0].float())?;
                return self.emit(Possible::Exact(Bool(false)), probability * (1.0 - arguments[0].float()));
            }
            Roll::Between => return self.emit(Possible::Span(low.int(), high.int()), probability),
            Roll::Uniform => {
                return self.emit(
                    Possible::continuous(ContinuousRoll::uniform(low.float(), high.float()))?,
                    probability,
                );
            }
            Roll::Dice | Roll::Highest | Roll::Lowest => dice::totals(roll, arguments, self.budget)?,
        };
        self.budget.spend(totals.len())?;
        for (total, share) in (low.int()..=high.int()).zip(totals) {
            self.emit(Possible::Exact(Int(total)), probability * share)?;
        }
        Ok(())
    }

    /// Answers a question to a pool. Unlike any other step it changes an operand: the pool becomes what is then
    /// known of it.
    fn ask(&mut self, asking: &Asking<'_>, sequel: &Sequel, values: &[Value], probability: f64) -> Solving {
        let replies = asking.replies(values, self.budget)?;
        self.budget.spend(replies.len())?;
        if asking.is_of_pair {
            // The first pool knows all that is left of both.
            self.set(1, Int(0));
        }
        for reply in replies.iter() {
            self.set(0, reply.pool);
            let result = sequel.apply(reply.answer, &values[asking.operands.len()..])?;
            self.emit(Possible::Exact(result), probability * reply.chance)?;
        }
        values.iter().enumerate().for_each(|(argument, &value)| self.set(argument, value));
        Ok(())
    }

    fn set(&mut self, argument: usize, value: Value) {
        if let Argument::Column { index, .. } = self.arguments[argument] {
            self.state[index] = Possible::Exact(value);
        }
    }

    /// Compares an argument with a number, and leaves it as the part that gave each answer.
    fn narrow(
        &mut self,
        argument: usize,
        op: Binary,
        (threshold, blur): (Value, f64),
        probability: f64,
    ) -> Solving {
        let Argument::Column { index, read_again } = self.arguments[argument] else {
            unreachable!("a number is exact")
        };
        let whole = self.state[index];
        if read_again && matches!(whole, Possible::Continuous(real) if !real.is_flat()) {
            return Err(CONTINUOUS);
        }
        for (order, part, share) in whole.parts(threshold, blur) {
            self.state[index] = part;
            self.emit(Possible::Exact(Bool(op.holds(order))), probability * share)?;
        }
        self.state[index] = whole;
        Ok(())
    }

    /// Tries each value of one span: one that is read again, since the other may then stay whole.
    fn value_by_value(&mut self, probability: f64) -> Solving {
        let spans = self.arguments.iter().filter_map(|&argument| match (argument, self.entry(argument)) {
            (Argument::Column { index, read_again }, span @ Possible::Span(..)) => {
                Some((!read_again, span.size()?, index))
            }
            _ => None,
        });
        let (_, size, index) = spans.min().ok_or(CONTINUOUS)?;
        self.budget.spend(size)?;
        let span = self.state[index];
        for value in span.values() {
            self.state[index] = Possible::Exact(value);
            self.run(probability / size as f64)?;
        }
        self.state[index] = span;
        Ok(())
    }
}
