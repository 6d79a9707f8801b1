//! The operators and built-in functions, as `docs/language.md` defines them. `None` is a fault.

use super::tree::Value::{self, Bool, Float, Int, Text};
use super::tree::{Builtin, Comparison, Infix};

fn finite(value: f64) -> Option<Value> {
    value.is_finite().then_some(Float(value))
}

fn fitting(value: i128) -> Option<Value> {
    value.try_into().ok().map(Int)
}

pub fn infix(op: Infix, a: Value, b: Value) -> Option<Value> {
    if let (Int(a), Int(b)) = (a, b) {
        let [a, b] = [a, b].map(i128::from);
        return fitting(match op {
            Infix::Add => a + b,
            Infix::Subtract => a - b,
            Infix::Multiply => a * b,
            Infix::Power => a.checked_pow(b.try_into().ok()?)?,
            Infix::Div => a.checked_div(b)?,
            Infix::Mod => a.checked_rem(b)?,
            Infix::Divide => return finite(a as f64 / b as f64),
        });
    }
    let [a, b] = [a, b].map(Value::real);
    finite(match op {
        Infix::Add => a + b,
        Infix::Subtract => a - b,
        Infix::Multiply => a * b,
        Infix::Power => libm::pow(a, b),
        Infix::Divide => a / b,
        Infix::Div | Infix::Mod => panic!("`{op}` takes ints"),
    })
}

pub fn compare(op: Comparison, a: Value, b: Value) -> bool {
    assert_eq!(a.ty(), b.ty());
    let are_equal = if let (Text(a), Text(b)) = (a, b) { a.eq_ignore_ascii_case(b) } else { a == b };
    match op {
        Comparison::Less => a < b,
        Comparison::AtMost => a <= b,
        Comparison::Greater => a > b,
        Comparison::AtLeast => a >= b,
        Comparison::Equal => are_equal,
        Comparison::Unequal => !are_equal,
    }
}

pub fn builtin(builtin: Builtin, arguments: &[Value]) -> Option<Value> {
    let least = |a: Value, b: Value| if b < a { b } else { a };
    let greatest = |a: Value, b: Value| if b > a { b } else { a };
    match (builtin, arguments) {
        (Builtin::Not, &[Bool(x)]) => Some(Bool(!x)),
        (Builtin::Negate, &[Int(x)]) => fitting(-i128::from(x)),
        (Builtin::Negate, &[Float(x)]) => finite(-x),
        (Builtin::Abs, &[Int(x)]) => fitting(i128::from(x).abs()),
        (Builtin::Abs, &[Float(x)]) => finite(x.abs()),
        (Builtin::Min, _) => arguments.iter().copied().reduce(least),
        (Builtin::Max, _) => arguments.iter().copied().reduce(greatest),
        (Builtin::Clamp, &[x, low, high]) => (low <= high).then_some(least(greatest(x, low), high)),
        (Builtin::Trunc, &[Float(x)]) => fitting(x.trunc() as i128),
        (Builtin::Floor, &[Float(x)]) => fitting(x.floor() as i128),
        (Builtin::Ceil, &[Float(x)]) => fitting(x.ceil() as i128),
        (Builtin::Round, &[Float(x)]) => fitting(x.round() as i128),
        (Builtin::I32, &[x]) => i32::try_from(x.real() as i128).ok().map(|x| Int(x.into())),
        (Builtin::F32, &[Float(x)]) => finite((x as f32).into()),
        (Builtin::Sqrt, &[Float(x)]) => finite(x.sqrt()),
        // The system's own `exp`, `ln` and `pow` differ in the last bit from one platform to the next.
        (Builtin::Exp, &[Float(x)]) => finite(libm::exp(x)),
        (Builtin::Ln, &[Float(x)]) => finite(libm::log(x)),
        _ => panic!("`{builtin}` does not take {arguments:?}"),
    }
}
