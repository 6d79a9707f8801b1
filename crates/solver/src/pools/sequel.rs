//! Fuses a question to a pool with the arithmetic on its answer, so that no factor is built between them.
//!
//! In `x += f * max(0, count(a == f) - count(b == f))`, the states have both counts for one step only. Taking the
//! steps as one, they merge at once, and are never held.

use std::ops::RangeInclusive;

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{Operand, Program, Step, StepId};
use hitcurve_rules::ops::Fault;

use crate::distribution::factor::Factor;
use crate::distribution::possible::Possible;
use crate::scalar::compute;
use crate::walk::liveness::Live;

/// The sizes of factor that get a sequel. Fewer states gain nothing. More are as a rule past hope, and step by step
/// they are given up on sooner.
const STATES: RangeInclusive<usize> = 256..=40_000;

/// Steps of which each is the only one to read the one before.
pub(crate) struct Sequel<'p> {
    /// Each binary operator, with the step before it.
    steps: Vec<(&'p Step, StepId)>,
    /// The other operand of each.
    pub operands: Vec<Operand>,
    /// The question itself, if no step follows.
    pub last: StepId,
}

impl<'p> Sequel<'p> {
    /// The sequel of the `question` to a pool that `factor` holds.
    pub fn of(
        program: &'p Program<'_>,
        live: &Slice<StepId, Live>,
        question: StepId,
        factor: &Factor,
    ) -> Self {
        let mut sequel = Self { steps: Vec::new(), operands: Vec::new(), last: question };
        let is_at_hand = |id: StepId| {
            factor.column(id).is_some_and(|column| {
                factor.states.iter().all(|(state, _)| matches!(state[column], Possible::Exact(_)))
            })
        };
        while STATES.contains(&factor.states.len()) {
            let id = sequel.last.next();
            let node = &program.nodes[id];
            let Step::Binary(_, a, b) = node.step else { break };
            let is_left = a.id() == Some(sequel.last);
            let (own, other) = if is_left { (a, b) } else { (b, a) };
            let after = &live[id.next()];
            let follows =
                own.id() == Some(sequel.last) && !after.contains(&sequel.last) && after.contains(&id);
            if !follows || node.may_fail || !other.id().is_none_or(is_at_hand) {
                break;
            }
            sequel.steps.push((&node.step, sequel.last));
            sequel.operands.push(other);
            sequel.last = id;
        }
        sequel
    }

    /// What becomes of an `answer`, with these `values` of the operands.
    pub fn apply(&self, answer: Value, values: &[Value]) -> Result<Value, Fault> {
        self.steps.iter().zip(values).try_fold(answer, |own, (&(step, before), &other)| {
            let read = |operand: Operand| if operand.id() == Some(before) { own } else { other };
            compute(step, read).expect("a sequel has only operators")
        })
    }
}
