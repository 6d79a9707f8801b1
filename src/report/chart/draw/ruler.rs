//! One coordinate of a plot. plotters' own float ranges choose ticks by the platform's maths, and assert on NaN.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use super::font::TICK;
use super::scale::Scale;

/// A range of values, and the labels along it.
pub(super) struct Ruler {
    /// From the left or the bottom. A list's rows count from the top, so their range falls.
    pub range: Range<f64>,
    pub ticks: Vec<(f64, String)>,
}

impl Ruler {
    /// For a vertical axis that is `height` pixels long.
    pub fn upward(scale: Scale, height: f64) -> Self {
        Self { range: scale.low..scale.high, ticks: scale.ticks(height, 36.0) }
    }

    /// For a horizontal axis that is `width` pixels long, with as many ticks as have room for their labels.
    pub fn across(scale: Scale, width: f64) -> Self {
        let dense = Self { range: scale.low..scale.high, ticks: scale.ticks(width, 56.0) };
        Self { ticks: scale.ticks(width, f64::max(48.0, dense.widest_label() + 14.0)), ..dense }
    }

    pub fn unlabelled(range: Range<f64>) -> Self {
        Self { range, ticks: Vec::new() }
    }

    pub fn widest_label(&self) -> f64 {
        self.ticks.iter().map(|(_, label)| TICK.width(label)).fold(0.0, f64::max)
    }
}

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    /// What lies outside the range is put at its edge, and NaN at its start.
    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let level = (value - self.range.start) / (self.range.end - self.range.start);
        start + (level.clamp(0.0, 1.0) * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let has_labels = !hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| has_labels).map(|&(value, _)| value).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|(tick, _)| tick == value).map(|(_, label)| label.clone()).unwrap_or_default()
    }
}
