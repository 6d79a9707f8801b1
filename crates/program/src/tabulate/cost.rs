//! A cost model: rough costs of the sampler's kernels. They choose between forms that give the same values.

use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Unary, comparisons};
use hitcurve_rules::range::Range;

use crate::{Lookup, Node, Operand, Program, Step};

/// A cost for each trial, in units of one addition of 16-bit lanes.
pub(super) type Cost = u64;

pub(super) const NARROW: Cost = 1;
/// Too little to be worth a table.
pub(super) const SLIGHT: Cost = 3;
/// A cap on costs. A shared step counts for each of its readers, so a cost could double at every step.
pub(super) const GREATEST: Cost = 1 << 20;
const DIVISION: Cost = 25;
const LOOKUP: Cost = 16;
const ONE_BY_ONE: Cost = 500;

/// The cost of one simple operation on values within `range`.
pub(super) fn of_lanes(range: Range) -> Cost {
    match range.low {
        Value::Bool(_) => NARROW,
        Value::Int(_) if range.magnitude() <= i16::MAX as u64 => NARROW,
        Value::Int(_) if range.magnitude() <= i32::MAX as u64 => 2,
        Value::Int(_) | Value::Float(_) => 5,
    }
}

pub(super) fn of_step(node: &Node<'_>) -> Cost {
    let simple = of_lanes(node.range);
    let own = match node.step {
        Step::Unary(Unary::Exp | Unary::Ln, _) | Step::Binary(Binary::Power, ..) => ONE_BY_ONE,
        Step::Unary(Unary::Sqrt, _) => DIVISION,
        Step::Unary(Unary::Trunc | Unary::Floor | Unary::Ceil | Unary::Round | Unary::F32, _) => 8,
        Step::Unary(Unary::Negate | Unary::Not | Unary::Abs | Unary::ToFloat | Unary::I32, _) => simple,
        Step::Binary(Binary::Quotient | Binary::Remainder, _, Operand::Known(_)) if simple < 5 => 3 * simple,
        Step::Binary(Binary::Divide | Binary::Quotient | Binary::Remainder, ..) => DIVISION,
        Step::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Min | Binary::Max, ..) => {
            simple
        }
        Step::Binary(Binary::UpperBound | comparisons!(), ..) => simple,
        Step::Lookup(ref lookup) => of_lookup(&lookup.values),
        Step::Load(_) | Step::Roll(..) | Step::Jump { .. } | Step::Label | Step::Merged => 0,
        Step::Pool(..) | Step::OfPool(..) | Step::Finish { .. } | Step::Fail(_) | Step::Removed => 0,
    };
    if node.may_fail { own + 5 } else { own }
}

pub(super) fn of_lookup(values: &[Value]) -> Cost {
    match values[0] {
        Value::Bool(_) if values.len() <= Lookup::MOST_TRUTHS => 5,
        Value::Int(_) => LOOKUP,
        Value::Bool(_) | Value::Float(_) => LOOKUP + 2,
    }
}

/// The cost of tallying a yield that lies within `range`.
pub(super) fn of_counting(range: Range) -> Cost {
    let Value::Int(low) = range.low else { return 60 };
    match range.high.int().abs_diff(low) {
        reach @ 0..20 => reach / 2,
        20..64 => 11,
        64..0x1_0000 => 22,
        _ => 60,
    }
}

/// How many trials make one table entry worth filling. An entry takes as long as one trial's slow step, and many
/// trials' quick ones.
pub(super) fn trials_to_repay_an_entry(program: &Program<'_>) -> u64 {
    let is_slow = |step: &Step| {
        matches!(step, Step::Unary(Unary::Exp | Unary::Ln, _) | Step::Binary(Binary::Power, ..))
    };
    let has_slow_step = program.nodes.iter().any(|node| is_slow(&node.step));
    let has_float_yield = program.yields.iter().any(|range| matches!(range.low, Value::Float(_)));
    if has_slow_step || has_float_yield { 4 } else { 128 }
}
