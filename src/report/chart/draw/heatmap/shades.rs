//! A heatmap's colour scale.

use hitcurve_base::number::DisplayUnit;

use crate::analysis::Estimate;
use crate::report::chart::before::MatchedGhost;
use crate::report::chart::draw::Scale;
use crate::report::chart::draw::paint::Paint;
use crate::report::chart::palette::{diverging, diverging_in_the_dark, sequential};
use crate::report::chart::{Chart, Mark, Panel};
use crate::report::words::{NEARLY_ZERO, negligible};
use crate::scenario::Nature;

/// The number of colours. It is odd, so that the middle of the scale has one.
pub(super) const SHADES: usize = 65;

/// The colours of one panel's values.
pub(super) struct Shades<'a> {
    chart: &'a Chart,
    panel: &'a Panel,
    scale: Scale,
    pub is_logarithmic: bool,
}

impl<'a> Shades<'a> {
    pub fn of(chart: &'a Chart, panel: &'a Panel) -> Self {
        let scale = Scale::of_values(chart, panel, &MatchedGhost::default());
        let is_logarithmic = scale.needs_logarithms(chart.marks_like(panel).map(|mark| mark.best.value));
        Self { chart, panel, scale, is_logarithmic }
    }

    /// The index of a mark's shade; [`SHADES`] itself if it has no value.
    pub fn of_mark(&self, mark: &Mark) -> usize {
        let value = mark.best.value;
        if !value.is_finite() {
            return SHADES;
        } else if !self.chart.categories.is_empty() {
            return (value as usize).min(SHADES - 1);
        }
        let level =
            if self.is_logarithmic { self.scale.logarithmic_level(value) } else { self.scale.level(value) };
        (level * (SHADES - 1) as f64).round() as usize
    }

    pub fn paint(&self, shade: usize) -> Paint {
        let level = shade as f64 / (SHADES - 1) as f64;
        // Whichever chance is drawn, a lost fight has the colour of a loss.
        let level = if self.panel.is_of_odds() && self.panel.nature == Nature::LoseChance {
            1.0 - level
        } else {
            level
        };
        match shade {
            SHADES => Paint::Grid,
            _ if !self.chart.categories.is_empty() => {
                Paint::series(self.chart.categories[shade].stroke.colour)
            }
            _ if self.panel.scale.is_change() || self.panel.is_of_odds() => {
                Paint::Own { light: diverging(level), dark: diverging_in_the_dark(level) }
            }
            _ => Paint::fixed(sequential(level)),
        }
    }

    /// The two ends of the scale, as the cells that have those values show them.
    pub fn ends(&self) -> [String; 2] {
        [self.scale.low, self.scale.high].map(|end| {
            if self.is_negligible(end) {
                return NEARLY_ZERO.into();
            }
            // A scale of changes is symmetric, so one of its ends only mirrors a cell.
            let mark = self
                .chart
                .marks()
                .find(|mark| mark.best.value.abs() == end.abs() && !self.panel.is_of_odds());
            let sign = |mark: &Mark| if mark.best.value == end { 1.0 } else { -1.0 };
            let estimate =
                mark.map_or(Estimate::exact(end), |mark| mark.best.map(|value| sign(mark) * value));
            self.panel.shown(&Mark::of(estimate))
        })
    }

    /// Whether its digits would overrun a cell, and mean nothing beside those of the greatest value.
    pub fn is_negligible(&self, value: f64) -> bool {
        let greatest = self.scale.high.max(-self.scale.low);
        let is_tiny = value != 0.0 && value.abs() < f64::min(0.01, greatest * 1e-4);
        (is_tiny && self.panel.unit == DisplayUnit::Number && !self.is_logarithmic)
            || negligible(value, self.panel.nature, false).is_some()
    }
}
