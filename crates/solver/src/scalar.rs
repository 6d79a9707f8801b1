//! An interpreter for steps whose operands each have one value.

use hitcurve_base::error::Result;
use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::fight::Load;
use hitcurve_program::{Operand, Program, Step, StepId};
use hitcurve_rules::EndingId;
use hitcurve_rules::ops::Fault;
use smallvec::{SmallVec, smallvec};

/// Where a trial goes after one step.
pub(crate) enum ControlFlow<'p> {
    GoTo(StepId),
    Finish(EndingId, &'p [Operand]),
    /// The step loads or rolls, so the caller must give it its value.
    NeedsInput,
}

pub(crate) fn read(values: &Slice<StepId, Value>, operand: Operand) -> Value {
    match operand {
        Operand::Known(value) => value,
        Operand::Rolled(id) => values[id],
    }
}

/// The value of an operator or a lookup, with `read` for its operands. `None` for any other step.
#[inline]
pub(crate) fn compute(step: &Step, mut read: impl FnMut(Operand) -> Value) -> Option<Result<Value, Fault>> {
    match step {
        Step::Unary(op, a) => Some(op.apply(read(Operand::Rolled(*a)))),
        Step::Binary(op, a, b) => Some(op.apply(read(*a), read(*b))),
        Step::Lookup(lookup) => Some(Ok(lookup.entry(read(Operand::Rolled(lookup.code))))),
        _ => None,
    }
}

/// Takes the step `id`, and stores what it makes among `values`.
#[inline]
pub(crate) fn execute<'p>(
    program: &'p Program<'_>,
    id: StepId,
    values: &mut Slice<StepId, Value>,
) -> Result<ControlFlow<'p>, Fault> {
    match &program.nodes[id].step {
        Step::Jump { when, to, carry } => {
            if when.is_none_or(|(condition, truth)| values[condition].is_true() == truth) {
                carry.iter().for_each(|&(merged, value)| values[merged] = read(values, value));
                return Ok(ControlFlow::GoTo(*to));
            }
        }
        Step::Finish { ending, yields } => return Ok(ControlFlow::Finish(*ending, yields)),
        Step::Fail(fault) => return Err(*fault),
        Step::Label | Step::Merged | Step::Removed => {}
        step => match compute(step, |operand| read(values, operand)) {
            Some(value) => values[id] = value?,
            None => return Ok(ControlFlow::NeedsInput),
        },
    }
    Ok(ControlFlow::GoTo(id.next()))
}

/// Runs a program that does not roll, and gives the one value that it yields.
pub(crate) fn evaluate(program: &Program<'_>, load: impl Fn(Load) -> Value) -> Result<Value> {
    let mut values: SmallVec<[Value; 16]> = smallvec![Value::Int(0); program.nodes.len()];
    let values = Slice::from_mut(&mut values);
    let mut id = StepId::from(0);
    loop {
        id = match execute(program, id, values).map_err(|fault| program.fault(id, fault))? {
            ControlFlow::GoTo(next) => next,
            ControlFlow::Finish(_, yields) => return Ok(read(values, yields[0])),
            ControlFlow::NeedsInput => {
                let Step::Load(source) = program.nodes[id].step else {
                    unreachable!("a fight's formulas do not roll")
                };
                values[id] = load(source);
                id.next()
            }
        };
    }
}
