//! Property tests that interval arithmetic is sound: each forecast holds what `ops.rs` gives for values inside the
//! operands' ranges.

use std::fmt::Debug;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

const RANGES: usize = 10_000;
const VALUES_EACH: usize = 24;

#[derive(Clone, Copy)]
enum Kind {
    Int,
    Float,
    Bool,
}

const INTS: &[Kind] = &[Kind::Int];
const FLOATS: &[Kind] = &[Kind::Float];
const NUMBERS: &[Kind] = &[Kind::Int, Kind::Float];
const BOOLS: &[Kind] = &[Kind::Bool];
const ANY: &[Kind] = &[Kind::Int, Kind::Float, Kind::Bool];

/// Pairs each variant with what follows its arrow. It does not compile if a variant is left out.
macro_rules! every {
    ($name:ident { $($($variant:ident)|+ => $operands:expr,)* }) => {{
        let _ = |op: $name| match op { $($($name::$variant)|+ => ()),* };
        [$($(($name::$variant, $operands)),+),*]
    }};
}

#[test]
fn unary_operators_stay_in_their_forecasts() {
    let operators = every!(Unary {
        Negate | Abs => NUMBERS,
        Not => BOOLS,
        ToFloat | I32 => INTS,
        Trunc | Floor | Ceil | Round | F32 | Sqrt | Exp | Ln => FLOATS,
    });
    for (op, kinds) in operators {
        check_forecast(op, kinds, 1, |of| Forecast::unary(op, of[0]), |at| op.apply(at[0]).map(Range::only));
    }
}

#[test]
fn binary_operators_stay_in_their_forecasts() {
    let operators = every!(Binary {
        Add | Subtract | Multiply | Power | Min | Max | UpperBound => NUMBERS,
        Divide => FLOATS,
        Quotient | Remainder => INTS,
        Less | AtMost | Greater | AtLeast => NUMBERS,
        Equal | Unequal => ANY,
    });
    for (op, kinds) in operators {
        check_forecast(
            op,
            kinds,
            2,
            |of| Forecast::binary(op, of[0], of[1]),
            |at| op.apply(at[0], at[1]).map(Range::only),
        );
    }
}

#[test]
fn rolls_stay_in_their_forecasts() {
    let rolls = every!(Roll {
        Chance => (FLOATS, 1),
        Uniform => (FLOATS, 2),
        Between | Dice => (INTS, 2),
        Highest | Lowest => (INTS, 3),
    });
    for (roll, (kinds, arguments)) in rolls {
        let ends = |at: &[Value]| roll.ends(at).map(|(low, high)| Range { low, high });
        check_forecast(roll, kinds, arguments, |of| Forecast::roll(roll, of), ends);
    }
}

fn check_forecast(
    op: impl Debug,
    kinds: &[Kind],
    operands: usize,
    forecast: impl Fn(&[Range]) -> Forecast,
    apply: impl Fn(&[Value]) -> Result<Range, Fault>,
) {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    for &kind in kinds {
        let mut safe = 0;
        for _ in 0..RANGES {
            let ranges: Vec<Range> = (0..operands).map(|_| some_range(kind, rng)).collect();
            let Forecast { range, may_fail } = forecast(&ranges);
            let is_well_formed = range.low.order(range.high).is_le()
                && [range.low, range.high].iter().all(|end| end.float().is_finite());
            assert!(is_well_formed, "{op:?} of {ranges:?} has {range:?}");
            for _ in 0..VALUES_EACH {
                let values: Vec<Value> =
                    ranges.iter().map(|&range| some_value_in(range, kind, rng)).collect();
                let result = apply(&values);
                let is_foreseen = result
                    .map_or(may_fail, |Range { low, high }| encloses(range, low) && encloses(range, high));
                assert!(
                    is_foreseen,
                    "{op:?} of {values:?} is {result:?}, but of {ranges:?} {:?}",
                    forecast(&ranges)
                );
            }
            safe += usize::from(!may_fail);
        }
        // Or a forecast that promised nothing would pass.
        assert!(safe > RANGES / 100, "{op:?} is safe for only {safe} ranges");
    }
}

/// As `Range::contains`, but the types must match too.
fn encloses(range: Range, value: Value) -> bool {
    match (range.low, value, range.high) {
        (Int(low), Int(value), Int(high)) => (low..=high).contains(&value),
        (Float(low), Float(value), Float(high)) => (low..=high).contains(&value),
        (Bool(low), Bool(value), Bool(high)) => (low..=high).contains(&value),
        _ => false,
    }
}

/// A random value: often one at or beside which some operator turns, overflows or loses digits.
fn some_value(kind: Kind, rng: &mut Xoshiro256PlusPlus) -> Value {
    const EDGES: [i64; 9] = [63, 64, 1 << 15, 1 << 31, 3_037_000_500, 1 << 32, 1 << 53, 1 << 62, i64::MAX];
    const FLOAT_EDGES: [f64; 10] = [
        0.0,
        0.5,
        1.0,
        1e-320,
        f64::MIN_POSITIVE,
        709.782_712_893_384,
        745.0,
        f32::MAX as f64,
        1.34e154,
        f64::MAX,
    ];
    let sign: i64 = if rng.random_ratio(1, 3) { -1 } else { 1 };
    let nudge = rng.random_range(-1..=1);
    let whole = match rng.random_range(0..4) {
        0 => *EDGES.choose(rng).unwrap(),
        1 => rng.random_range(0..i64::MAX) >> rng.random_range(0..63),
        _ => rng.random_range(0..5),
    };
    match kind {
        Kind::Bool => Bool(rng.random()),
        Kind::Int => Int((sign * whole).saturating_add(nudge)),
        Kind::Float => {
            let size = match rng.random_range(0..5) {
                0 => f64::from_bits(rng.random_range(0..f64::MAX.to_bits())),
                1 => rng.random_range(0.0..4.0),
                2 => whole as f64,
                _ => *FLOAT_EDGES.choose(rng).unwrap(),
            };
            let bits = size.to_bits().saturating_add_signed(nudge).min(f64::MAX.to_bits());
            Float(f64::from_bits(bits) * sign as f64)
        }
    }
}

fn some_range(kind: Kind, rng: &mut Xoshiro256PlusPlus) -> Range {
    let one = Range::only(some_value(kind, rng));
    if rng.random_ratio(1, 4) { one } else { one.union(Range::only(some_value(kind, rng))) }
}

fn some_value_in(range: Range, kind: Kind, rng: &mut Xoshiro256PlusPlus) -> Value {
    let [low, high] = [range.low, range.high].map(Value::rank);
    let rank = match rng.random_range(0..6) {
        0 => low.saturating_add(rng.random_range(0..3)),
        1 => high.saturating_sub(rng.random_range(0..3)),
        2 => rng.random_range(low..=high),
        _ => return some_value(kind, rng).max(range.low).min(range.high),
    };
    range.low.with_rank(rank.clamp(low, high))
}
