//! Finds the floats with a continuous distribution: no single value has a chance of its own, so their last bits
//! decide nothing.

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{Node, Operand, Step, StepId};
use hitcurve_rules::ops::{Binary, Roll, Unary, comparisons};

/// How many steps back a `uniform` is looked for.
const DEEPEST: u32 = 8;

/// Whether `operand` surely has a continuous distribution. False where that cannot be shown.
pub(super) fn is_continuous(nodes: &Slice<StepId, Node<'_>>, operand: Operand) -> bool {
    is_continuous_within(nodes, operand, DEEPEST)
}

fn is_continuous_within(nodes: &Slice<StepId, Node<'_>>, operand: Operand, depth: u32) -> bool {
    let (Operand::Rolled(id), Some(depth)) = (operand, depth.checked_sub(1)) else { return false };
    let continuous = |operand: Operand| is_continuous_within(nodes, operand, depth);
    let is_never = |operand: Operand, value: f64| !operand.range(nodes).contains(Value::Float(value));
    match nodes[id].step {
        Step::Roll(Roll::Uniform, ref ends) => {
            ends[0].range(nodes).high.order(ends[1].range(nodes).low).is_lt()
        }
        Step::Unary(op, id) => match op {
            Unary::Negate | Unary::Abs | Unary::Sqrt | Unary::Exp | Unary::Ln => {
                continuous(Operand::Rolled(id))
            }
            Unary::Not | Unary::ToFloat | Unary::F32 | Unary::I32 => false,
            Unary::Trunc | Unary::Floor | Unary::Ceil | Unary::Round => false,
        },
        Step::Binary(op, a, b) => match (op, continuous(a), continuous(b)) {
            (_, false, false) => false,
            (Binary::Add | Binary::Subtract, ..) => true,
            (Binary::Multiply | Binary::Divide | Binary::Power | Binary::Min | Binary::Max, true, true) => {
                true
            }
            (Binary::Multiply | Binary::Divide | Binary::Power, true, false) => is_never(b, 0.0),
            (Binary::Multiply | Binary::Divide, false, true) => is_never(a, 0.0),
            (Binary::Power, false, true) => is_never(a, 0.0) && is_never(a, 1.0),
            (Binary::Min | Binary::Max | Binary::UpperBound, ..) => false,
            (Binary::Quotient | Binary::Remainder | comparisons!(), ..) => false,
        },
        Step::Roll(Roll::Chance | Roll::Between | Roll::Dice | Roll::Highest | Roll::Lowest, _)
        | Step::Lookup(_)
        | Step::Jump { .. }
        | Step::Load(_)
        | Step::Pool(..)
        | Step::OfPool(..)
        | Step::Label
        | Step::Merged
        | Step::Finish { .. }
        | Step::Fail(_)
        | Step::Removed => false,
    }
}
