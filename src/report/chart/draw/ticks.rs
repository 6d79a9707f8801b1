//! Round numbers to mark on an axis.

/// An end that misses a tick by less than this part of a step still reaches it.
const SLACK: f64 = 1e-9;

/// The multiples, from `low` to `high`, of the finest of 1, 2 or 5 times a power of ten that has at `most` so many.
/// There are none unless the ends are finite and apart.
pub(super) fn round_numbers(low: f64, high: f64, most: usize) -> Vec<f64> {
    // A finer step than this gives too many, and twice as much never does. Dividing first cannot overflow.
    let parts = most as f64 + 1.0;
    let finest = high / parts - low / parts;
    if !finest.is_normal() || finest < 0.0 {
        return Vec::new();
    }
    let exponent = libm::floor(libm::log10(finest));
    // Unlike a tenth, ten is exact.
    let power = libm::pow(10.0, exponent.abs());
    let scaled = |digits: f64| if exponent < 0.0 { digits / power } else { digits * power };
    let multiples = |digit: f64| {
        let first = (low / scaled(digit) - SLACK).ceil();
        let count = ((high / scaled(digit) + SLACK).floor() - first + 1.0) as usize;
        (count <= most).then(|| (0..count).map(|index| scaled((first + index as f64) * digit)).collect())
    };
    let mut ticks: Vec<f64> = [1.0, 2.0, 5.0, 10.0, 20.0].into_iter().find_map(multiples).unwrap_or_default();
    ticks.retain(|tick| tick.is_finite());
    ticks.dedup();
    ticks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_is_the_finest_that_gives_few_enough() {
        assert_eq!(round_numbers(0.0, 1.0, 6), [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]);
        assert_eq!(round_numbers(0.0, 1.0, 5), [0.0, 0.5, 1.0]);
        assert_eq!(round_numbers(0.0, 0.3, 4), [0.0, 0.1, 0.2, 0.3]);
        assert_eq!(round_numbers(-13.0, 27.0, 4), [-10.0, 0.0, 10.0, 20.0]);
        assert_eq!(round_numbers(8.0, 24.0, 8), [10.0, 15.0, 20.0]);
    }

    #[test]
    fn any_ends_give_a_few_rising_ticks_between_them() {
        let ends = [
            -f64::MAX,
            -1e150,
            -1.0,
            0.0,
            5e-324,
            1e-300,
            1.0,
            1.0 + f64::EPSILON,
            1e15,
            1e15 + 1.0,
            f64::MAX,
        ];
        for (index, &low) in ends.iter().enumerate() {
            for (&high, most) in ends[index..].iter().flat_map(|high| [0, 1, 3, 20].map(|most| (high, most)))
            {
                let ticks = round_numbers(low, high, most);
                let slack = (high - low) * 1e-8 + high.abs() * 1e-15;
                assert!(ticks.len() <= most && ticks.is_sorted_by(|a, b| a < b), "{low} {high}: {ticks:?}");
                assert!(
                    ticks.iter().all(|tick| (low - slack..=high + slack).contains(tick)),
                    "{low} {high}: {ticks:?}"
                );
            }
        }
        assert_eq!(round_numbers(0.0, 1e150, 3).len(), 3);
        assert_eq!(round_numbers(0.0, 1e-99, 3).len(), 3);
        for (low, high) in [(1.0, 0.0), (f64::NAN, 1.0), (0.0, f64::INFINITY)] {
            assert!(round_numbers(low, high, 5).is_empty());
        }
    }
}
