//! Numbers as text: in full for files, rounded for people.

use serde::{Deserialize, Serialize};

/// How people read a number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DisplayUnit {
    Number,
    /// A share between 0 and 1, shown in percent. A change in it is in percentage points.
    Percent,
}

/// The shortest text that reads back as `value`, without a trailing `.0`.
pub fn shortest(value: f64) -> String {
    shortest_in(&mut zmij::Buffer::new(), value).to_owned()
}

/// [`shortest`] without allocating.
pub fn shortest_in(buffer: &mut zmij::Buffer, value: f64) -> &str {
    // Adding 0 turns -0 into 0.
    let text = buffer.format(value + 0.0);
    text.strip_suffix(".0").unwrap_or(text)
}

/// Rounds to `digits` significant digits, at most 15.
pub fn significant(value: f64, digits: i32) -> f64 {
    // The powers of ten that a float holds exactly.
    const POWERS: [f64; 23] = {
        let mut powers = [1.0; 23];
        let mut n = 1;
        while n < powers.len() {
            powers[n] = powers[n - 1] * 10.0;
            n += 1;
        }
        powers
    };
    if value == 0.0 || !value.is_finite() {
        return value;
    }
    let least = POWERS[digits as usize - 1];
    // The binary exponent leaves two scales, since 1233 / 4096 is a little under log10(2).
    let exponent = (value.abs().to_bits() >> 52) as i32 - 1022;
    let first = (digits - 1 - ((exponent * 1233) >> 12)).max(0) as usize;
    let is_too_small = POWERS.get(first).is_some_and(|scale| value.abs() * scale < least);
    match POWERS.get(first + usize::from(is_too_small)) {
        // `round` would be a call on most CPUs.
        Some(&scale) if (least..=least * 10.0).contains(&(value.abs() * scale)) => {
            ((value.abs() * scale + 0.5) as i64 as f64 / scale).copysign(value)
        }
        _ => format!("{value:.*e}", digits as usize - 1).parse().unwrap_or(value),
    }
}

/// `count / 100` by shifting the decimal point, which unlike dividing gives the float nearest to what was written.
pub fn hundredth(count: f64) -> f64 {
    format!("{count}e-2").parse().unwrap_or(count / 100.0)
}

/// The distance from `value` to the next float away from 0: its unit in the last place (ULP).
pub fn float_gap(value: f64) -> f64 {
    value.abs().next_up() - value.abs()
}

/// Guards against catastrophic cancellation: 0 if `sum` is only rounding error in terms of this `magnitude`.
pub fn zero_if_cancelled(sum: f64, magnitude: f64) -> f64 {
    if sum.abs() < magnitude * 1e-13 { 0.0 } else { sum }
}

/// A count with commas between its thousands: `1,234,567`.
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A count with its noun, in the plural if need be: `1 point`, `2 points`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A number for people: four significant digits, or all of a longer whole part. NaN is a dash.
pub fn rounded(value: f64) -> String {
    match value {
        _ if value.is_nan() => "–".into(),
        f64::INFINITY => "∞".into(),
        f64::NEG_INFINITY => "-∞".into(),
        _ if (1e4..1e15).contains(&value.abs()) => shortest(value.round()),
        _ => shortest(significant(value, 4)),
    }
}

/// [`rounded`], with a plus sign on a gain.
pub fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, rounded(value))
}

/// A share in percent. It reads `0%` or `100%` only when it is exactly that.
pub fn percent(share: f64) -> String {
    match share {
        _ if !share.is_finite() => rounded(share),
        0.0 => "0%".into(),
        1.0 => "100%".into(),
        0.0..0.0001 => "<0.01%".into(),
        _ if share > 0.9999 && share < 1.0 => ">99.99%".into(),
        _ => format!("{:.2}%", share * 100.0),
    }
}

/// The float nearest to 1 that still reads as less than 1 with twelve digits.
pub const ALMOST_CERTAIN: f64 = 0.999_999_999_999;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_certainty_reads_as_certain() {
        let shown =
            [0.0, 1e-300, 0.00004, 0.0001, 4095.0 / 4096.0, 0.99996, ALMOST_CERTAIN, 1.0].map(percent);
        assert_eq!(shown, ["0%", "<0.01%", "<0.01%", "0.01%", "99.98%", ">99.99%", ">99.99%", "100%"]);
    }

    #[test]
    fn rounding_agrees_with_the_standard_library_at_every_size() {
        for (power, digits) in (-40..40).flat_map(|power| [1, 4, 12].map(|digits| (power, digits))) {
            for lead in ["1", "1.0000000000001", "1.2345678901234", "-7.7777777777777", "9.9999999999999"] {
                let value: f64 = format!("{lead}e{power}").parse().unwrap();
                let expected: f64 = format!("{value:.*e}", digits as usize - 1).parse().unwrap();
                assert_eq!(significant(value, digits), expected, "{value} to {digits}");
            }
        }
    }

    #[test]
    fn rounding_keeps_the_asked_digits() {
        let shown =
            [0.1 + 0.2, 2.0 / 3.0, -1234.5678901234, 1e-30 / 3.0, 2e20 / 3.0].map(|x| significant(x, 12));
        assert_eq!(shown, [0.3, 0.666666666667, -1234.56789012, 3.33333333333e-31, 6.66666666667e19]);
    }
}
