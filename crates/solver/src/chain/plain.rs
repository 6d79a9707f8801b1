//! Runs a program that does not roll.

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::Load;
use hitcurve_program::{Operand, Program, Step, StepId};
use smallvec::{SmallVec, smallvec};

type StepValues = SmallVec<[Value; 16]>;

/// The one value that it yields.
pub(super) fn evaluate(program: &Program<'_>, load: impl Fn(Load) -> Value) -> Result<Value> {
    let mut values: StepValues = smallvec![Value::Int(0); program.nodes.len()];
    let read = |values: &StepValues, operand: Operand| match operand {
        Operand::Known(value) => value,
        Operand::Rolled(id) => values[usize::from(id)],
    };
    let mut next = StepId::from(0);
    loop {
        let id = next;
        next = id.next();
        let value = match &program.nodes[id].step {
            Step::Load(source) => Ok(load(*source)),
            Step::Unary(op, a) => op.apply(values[usize::from(*a)]),
            Step::Binary(op, a, b) => op.apply(read(&values, *a), read(&values, *b)),
            Step::Lookup(lookup) => Ok(lookup.entry(values[usize::from(lookup.code)])),
            Step::Jump { when, to, carry } => {
                if when.is_none_or(|(condition, truth)| values[usize::from(condition)].is_true() == truth) {
                    for &(merged, value) in carry {
                        values[usize::from(merged)] = read(&values, value);
                    }
                    next = *to;
                }
                continue;
            }
            Step::Finish { yields, .. } => return Ok(read(&values, yields[0])),
            Step::Fail(fault) => Err(*fault),
            Step::Label | Step::Merged | Step::Removed => continue,
            Step::Roll(..) | Step::Pool(..) | Step::OfPool(..) => {
                unreachable!("a fight's formulas do not roll")
            }
        };
        values[usize::from(id)] = value.map_err(|fault| program.fault(id, fault))?;
    }
}
