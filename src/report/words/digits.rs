//! Values as people read them, with no more digits than their sample supports.

use hitcurve_base::number::{DisplayUnit, percent, rounded, signed, significant};

use crate::analysis::Estimate;
use crate::scenario::{Column, Nature};

/// Less of an [amount](Nature::Amount) than this is as good as none. A chance stops at the same digit.
pub(crate) const LEAST_AMOUNT: f64 = 1e-4;
pub(crate) const NEARLY_ZERO: &str = "≈0";

/// A value, rounded. A sample that saw an event never, or always, shows its bound and not 0% or 100%.
pub(crate) fn shown(estimate: Estimate, unit: DisplayUnit) -> String {
    let value = estimate.value;
    if unit == DisplayUnit::Number {
        let places = supported_places(estimate, 1.0).map(|places| places.max(first_place(value)));
        return with_places(value, places);
    }
    match significant(value, 12) {
        0.0 if estimate.is_sampled() => format!("<{:.2}%", (estimate.high * 1e4).ceil() / 100.0),
        1.0 if estimate.is_sampled() => format!(">{:.2}%", (estimate.low * 1e4).floor() / 100.0),
        share => {
            // It must not be rounded to certainty.
            let fewest = first_place(100.0 * share).max(first_place(100.0 * (1.0 - share)));
            in_percent(share, supported_places(estimate, 100.0).map(|places| places.max(fewest)))
        }
    }
}

/// A difference. That of two shares is in percentage points.
pub(crate) fn change(difference: Estimate, unit: DisplayUnit) -> String {
    change_like(difference.value, difference, unit)
}

/// The size of a [`change`], for words that say which way it goes.
pub(crate) fn gap(difference: Estimate, unit: DisplayUnit) -> String {
    change(difference, unit).trim_start_matches(['+', '-']).into()
}

/// A sampled value's interval: `43.6% to 44.9%`.
pub(crate) fn interval(estimate: Estimate, unit: DisplayUnit) -> String {
    let end = |end: f64| match unit {
        DisplayUnit::Number => with_places(end, supported_places(estimate, 1.0)),
        DisplayUnit::Percent => in_percent(end, supported_places(estimate, 100.0)),
    };
    format!("{} to {}", end(estimate.low), end(estimate.high))
}

/// A sampled difference's interval: `+4.8 pp to +5.6 pp`.
pub(crate) fn interval_of_change(difference: Estimate, unit: DisplayUnit) -> String {
    [difference.low, difference.high].map(|end| change_like(end, difference, unit)).join(" to ")
}

/// The text for a value or a change that is too small to matter, such as the hit points left of a hopeless fight.
pub(crate) fn negligible(value: f64, nature: Nature, is_change: bool) -> Option<&'static str> {
    let is_negligible = nature == Nature::Amount && value != 0.0 && value.abs() < LEAST_AMOUNT;
    is_negligible.then_some(if is_change || value < 0.0 { NEARLY_ZERO } else { "<0.0001" })
}

impl Column {
    /// One of its values, as people read it.
    pub(crate) fn shown(&self, value: Estimate) -> String {
        if self.about.is_change {
            return self.shown_change(value);
        }
        negligible(value.value, self.about.nature, false)
            .map_or_else(|| shown(value, self.about.unit), String::from)
    }

    /// A difference of two of its values, as people read it.
    pub(crate) fn shown_change(&self, difference: Estimate) -> String {
        let text = negligible(difference.value, self.about.nature, true);
        text.map_or_else(|| change(difference, self.about.unit), String::from)
    }

    /// The size of such a difference.
    pub(crate) fn shown_gap(&self, difference: Estimate) -> String {
        let text = negligible(difference.value.abs(), self.about.nature, false);
        text.map_or_else(|| gap(difference, self.about.unit), String::from)
    }
}

/// `value` as a difference, with the digits that `sample` supports.
fn change_like(value: f64, sample: Estimate, unit: DisplayUnit) -> String {
    let (scale, suffix) =
        if unit == DisplayUnit::Percent && value.is_finite() { (100.0, " pp") } else { (1.0, "") };
    let value = value * scale;
    match supported_places(sample, scale).filter(|&places| is_coarser(places, value)) {
        Some(places) if (value * libm::pow(10.0, places as f64)).round() == 0.0 => format!("0{suffix}"),
        Some(places) => format!("{value:+.places$}{suffix}"),
        None => signed(value) + suffix,
    }
}

fn with_places(value: f64, places: Option<usize>) -> String {
    places
        .filter(|&places| is_coarser(places, value))
        .map_or_else(|| rounded(value), |places| format!("{value:.places$}"))
}

fn in_percent(share: f64, places: Option<usize>) -> String {
    match places {
        Some(places @ (0 | 1)) if share.is_finite() => format!("{:.places$}%", share * 100.0),
        _ => percent(share),
    }
}

/// The decimal places down to the first digit of the interval's reach, once multiplied by `scale`; `None` if exact.
fn supported_places(estimate: Estimate, scale: f64) -> Option<usize> {
    Some(estimate.furthest() * scale).filter(|reach| reach.is_normal()).map(first_place)
}

/// Whether so many places show less of `value` than [`rounded`] does, and in no more room.
fn is_coarser(places: usize, value: f64) -> bool {
    places <= 6 && value.abs() * libm::pow(10.0, places as f64) < 1000.0
}

/// The decimal place of the first digit that is not 0. It is 0 for a value of 1 or more, and for 0 itself.
fn first_place(value: f64) -> usize {
    if value == 0.0 { 0 } else { -libm::floor(libm::log10(value.abs())) as usize }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::wilson;

    fn around(value: f64, reach: f64) -> Estimate {
        Estimate::spanning(value, [value - reach, value + reach])
    }

    #[test]
    fn a_share_has_the_digits_of_its_sample() {
        // Near a half, a 95% interval reaches about 98 / √trials percentage points.
        let of = |count, trials| shown(wilson(count, trials), DisplayUnit::Percent);
        assert_eq!(of(885, 2000), "44%");
        assert_eq!(of(8852, 20_000), "44.3%");
        assert_eq!(of(885_200, 2_000_000), "44.26%");
        assert_eq!([of(1, 500), of(499, 500), of(0, 400)], ["0.2%", "99.8%", "<0.96%"]);
        assert_eq!(shown(Estimate::exact(0.4426), DisplayUnit::Percent), "44.26%");
    }

    #[test]
    fn a_mean_keeps_its_whole_part_and_its_first_digit() {
        let cases =
            [(47.321, 12.0), (5.4987, 0.03), (0.0032, 0.02), (12_345.6, 0.01), (6.97531, 1e-9), (0.0, 0.2)];
        let texts = cases.map(|(value, reach)| shown(around(value, reach), DisplayUnit::Number));
        assert_eq!(texts, ["47", "5.50", "0.003", "12346", "6.975", "0.0"]);
    }

    #[test]
    fn a_change_and_its_interval_have_the_same_digits() {
        let gain = around(0.05201, 0.0042);
        assert_eq!(change(gain, DisplayUnit::Percent), "+5.2 pp");
        assert_eq!(interval_of_change(gain, DisplayUnit::Percent), "+4.8 pp to +5.6 pp");
        assert_eq!(change(around(-0.0004, 0.03), DisplayUnit::Percent), "0 pp");
        assert_eq!(gap(Estimate::exact(-0.05239), DisplayUnit::Number), "0.05239");
    }
}
