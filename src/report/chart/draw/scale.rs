//! The range of values along an axis, or of a heatmap's colours.

use hitcurve_base::number::{DisplayUnit, shortest, significant};

use super::ticks::round_numbers;
use crate::report::chart::before::MatchedGhost;
use crate::report::chart::{Chart, Mark, Panel};
use crate::report::words::LEAST_AMOUNT;
use crate::scenario::{ChartKind, Nature};

/// A range of values, with what its ticks need to know of them.
#[derive(Clone, Copy)]
pub(in crate::report::chart) struct Scale {
    pub low: f64,
    pub high: f64,
    is_share: bool,
    is_whole: bool,
    is_change: bool,
}

impl Scale {
    /// Covers the finite ones of `values`, and always has some length.
    pub fn covering(values: impl Iterator<Item = f64>, unit: DisplayUnit) -> Self {
        let is_share = unit == DisplayUnit::Percent;
        let mut scale = Self {
            low: f64::INFINITY,
            high: f64::NEG_INFINITY,
            is_share,
            is_whole: !is_share,
            is_change: false,
        };
        for value in values.filter(|value| value.is_finite()) {
            let value = value.clamp(-1e150, 1e150);
            scale.low = scale.low.min(value);
            scale.high = scale.high.max(value);
            scale.is_whole &= value.fract() == 0.0;
        }
        let Self { low, high, .. } = scale;
        if high - low > f64::max(high.abs() * 1e-9, 1e-100) {
            scale
        } else if low > high || low.abs() < 1e-99 {
            Self { low: 0.0, high: 1.0, ..scale }
        } else {
            Self { low: low - low.abs() / 2.0, high: high + high.abs() / 2.0, ..scale }
        }
    }

    /// The scale of a panel's values, shared with the panels that measure the same.
    pub fn of_values(chart: &Chart, panel: &Panel, before: &MatchedGhost<'_>) -> Self {
        let alike = chart.panels_like(panel);
        let marks = chart.marks_like(panel);
        let earlier = alike.clone().flat_map(|panel| before.values(panel));
        let is_change = panel.scale.is_change();
        let scale = match chart.kind {
            ChartKind::Heatmap if is_change => {
                let both_ways = marks.flat_map(|mark| [mark.best.value, -mark.best.value]);
                let scale = Self::covering(both_ways, panel.unit);
                Self { low: -scale.high, ..scale }
            }
            ChartKind::Heatmap if panel.is_of_odds() => Self::covering([0.0, 1.0].into_iter(), panel.unit),
            ChartKind::Heatmap => Self::covering(marks.map(|mark| mark.best.value), panel.unit),
            ChartKind::Stacked => {
                let layers =
                    alike.flat_map(|panel| (0..panel.steps.len()).flat_map(|step| stack(panel, step)));
                let tops = layers.map(|(_, top)| significant(top, 9));
                Self::covering(tops.chain([0.0]), panel.unit).rounded_out()
            }
            _ if is_change => {
                let ends = marks.flat_map(|mark| [0.0, mark.best.value, mark.best.low, mark.best.high]);
                Self::covering(ends.chain(earlier), panel.unit).rounded_out()
            }
            ChartKind::Lines
            | ChartKind::Bars
            | ChartKind::Histogram
            | ChartKind::AtLeast
            | ChartKind::Ranking => {
                // A band is given room, unless it is so wide that it would flatten the line.
                let reach =
                    |mark: &Mark| [0.0, mark.best.value, mark.sampled.high.min(mark.best.value.abs() * 1.25)];
                let longest = panel.cut_of_baseline().unwrap_or(f64::INFINITY);
                Self::covering(
                    marks.flat_map(reach).chain(earlier).map(|end| if end > longest { longest } else { end }),
                    panel.unit,
                )
                .rounded_out()
            }
        };
        if panel.nature == Nature::Amount && scale.high.max(-scale.low) < LEAST_AMOUNT {
            // Stretched over the whole axis, amounts that are as good as none would look like something.
            let low = if is_change { -LEAST_AMOUNT } else { 0.0 };
            return Self { low, high: LEAST_AMOUNT, is_change, ..scale };
        }
        Self { is_change, ..scale }
    }

    /// Whether its greatest values dwarf its least.
    pub fn spans_magnitudes(self) -> bool {
        !self.is_share && self.low > 0.0 && self.high > 100.0 * self.low
    }

    /// Whether logarithms tell `values` apart better. They do where a few are huge, but not where a few are tiny.
    pub fn needs_logarithms(self, values: impl Iterator<Item = f64>) -> bool {
        if !self.spans_magnitudes() {
            return false;
        }
        let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        let Some(last) = values.len().checked_sub(1) else { return false };
        let (_, &mut median, _) = values.select_nth_unstable_by(last / 2, f64::total_cmp);
        (self.logarithmic_level(median) - 0.5).abs() <= (self.level(median) - 0.5).abs()
    }

    /// Widens both ends to the next tick.
    fn rounded_out(self) -> Self {
        let ticks = round_numbers(self.low, self.high, 8);
        let step = if let [first, second, ..] = ticks[..] { second - first } else { return self };
        let high = (self.high / step - 1e-6).ceil() * step;
        Self {
            low: (self.low / step + 1e-6).floor() * step,
            high: if self.is_share && self.high <= 1.0 { high.min(1.0) } else { high },
            ..self
        }
    }

    /// Where `value` lies, from 0 at the low end to 1 at the high; what lies outside is clamped.
    pub fn level(self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    pub fn logarithmic_level(self, value: f64) -> f64 {
        (libm::log(value / self.low) / libm::log(self.high / self.low)).min(1.0)
    }

    /// Ticks for an axis of `length` pixels, about `spacing` apart or more.
    pub fn ticks(self, length: f64, spacing: f64) -> Vec<(f64, String)> {
        let slack = (self.high - self.low) * 1e-6;
        let values =
            round_numbers(self.low - slack, self.high + slack, (length / spacing).max(2.0) as usize + 1);
        let tidy =
            values.into_iter().map(|value| if value.abs() < slack { 0.0 } else { significant(value, 11) });
        let label = |value: f64| {
            let sign = if self.is_change && value > 0.0 { "+" } else { "" };
            let unit = if self.is_change { " pp" } else { "%" };
            if self.is_share {
                format!("{sign}{}{unit}", shortest(significant(value * 100.0, 11)))
            } else {
                format!("{sign}{}", shortest(value))
            }
        };
        tidy.filter(|value| !self.is_whole || value.fract() == 0.0)
            .map(|value| (value, label(value)))
            .collect()
    }
}

/// The bottom and the top of each series' layer at one step.
pub(super) fn stack(panel: &Panel, step: usize) -> impl Iterator<Item = (f64, f64)> {
    panel.marks.iter().scan(0.0, move |total, marks: &Vec<Mark>| {
        let bottom = *total;
        let value = marks[step].best.value;
        if value.is_finite() {
            *total += value;
        }
        Some((bottom, *total))
    })
}

/// Where a series' mark ends: at its value, or on top of those below it.
pub(super) fn end_of_mark(chart: &Chart, panel: &Panel, series: usize, step: usize) -> f64 {
    if chart.kind == ChartKind::Stacked {
        stack(panel, step).nth(series).unwrap_or_default().1
    } else {
        panel.marks[series][step].best.value
    }
}
