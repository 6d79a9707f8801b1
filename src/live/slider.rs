//! How far a stat's slider reaches. Its box takes any value, so this is only the part worth dragging through.

use hitcurve_base::number::significant;
use serde::Serialize;

/// Bounds that are further apart than so many times the usual reach would leave the value in a corner.
const WIDEST_BOUNDS: f64 = 5.0;
const FLOAT_STEPS: f64 = 100.0;

/// The range and the step of a slider.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Slider {
    pub min: f64,
    pub max: f64,
    pub step: f64,
}

/// What is known of a numeric stat, from which its slider is chosen.
#[derive(Clone, Copy)]
pub(super) struct NumberRange {
    /// The least and the greatest value that it has in the scenario.
    pub seen: (f64, f64),
    pub bounds: Option<(f64, f64)>,
    pub is_whole: bool,
    pub is_percent: bool,
}

impl Slider {
    pub fn nearest_step(self, number: f64) -> f64 {
        hitcurve_base::number::significant((number / self.step).round() * self.step, 12)
    }
    pub fn of(NumberRange { seen: (low, high), bounds, is_whole, is_percent }: NumberRange) -> Self {
        let least_reach = match (is_percent, is_whole) {
            (true, _) => 100.0,
            (false, true) => 20.0,
            (false, false) => 1.0,
        };
        let size = low.abs().max(high.abs());
        let is_share = is_percent && size <= least_reach;
        let room = if low == high && !is_share { 2.0 } else { 1.0 };
        let reach = round_up((size * room).max(least_reach));
        let usual = (if low < 0.0 { -reach } else { 0.0 }, reach);
        let (min, max) = match bounds {
            Some((min, max)) if max - min <= WIDEST_BOUNDS * reach => (min, max),
            Some((min, max)) => (usual.0.max(min), usual.1.min(max)),
            None => usual,
        };
        let fine = round_up(((max - min) / FLOAT_STEPS).max(f64::MIN_POSITIVE));
        Self { min, max, step: if is_whole { 1.0 } else { fine } }
    }
}

/// The least of 1, 2, 5, 10, 20 and so on that is at least `size`.
fn round_up(size: f64) -> f64 {
    let power = libm::exp10(libm::log10(size).floor());
    let rounds = [1.0, 2.0, 5.0, 10.0].map(|factor| significant(factor * power, 1));
    rounds.into_iter().find(|&round| round >= size && round.is_finite()).unwrap_or(size.min(f64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slider(seen: (f64, f64), bounds: Option<(f64, f64)>, is_whole: bool) -> [f64; 3] {
        let Slider { min, max, step } = Slider::of(NumberRange { seen, bounds, is_whole, is_percent: false });
        [min, max, step]
    }

    #[test]
    fn a_slider_reaches_past_its_value_and_keeps_within_its_bounds() {
        assert_eq!(slider((5.0, 5.0), None, true), [0.0, 20.0, 1.0]);
        assert_eq!(slider((30.0, 30.0), None, true), [0.0, 100.0, 1.0]);
        assert_eq!(slider((-3.0, -3.0), None, true), [-20.0, 20.0, 1.0]);
        assert_eq!(slider((0.0, 200.0), None, true), [0.0, 200.0, 1.0]);
        assert_eq!(slider((20.0, 20.0), Some((2.0, 20.0)), true), [2.0, 20.0, 1.0]);
        assert_eq!(slider((8.0, 8.0), Some((1.0, 1000.0)), true), [1.0, 20.0, 1.0]);
        assert_eq!(slider((0.25, 0.25), None, false), [0.0, 1.0, 0.01]);
        assert_eq!(slider((1.5, 1.5), None, false), [0.0, 5.0, 0.05]);
    }
}
