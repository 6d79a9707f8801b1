//! The number in a heatmap's cell, with no more digits than fit.

use hitcurve_base::number::{DisplayUnit, rounded, signed, significant};

use super::shades::Shades;
use crate::analysis::Estimate;
use crate::report::chart::draw::font::TICK;
use crate::report::chart::{Mark, Panel};
use crate::report::words::{NEARLY_ZERO, change, shown};

/// A cell of this width in pixels holds a number as tables show it.
const ROOMY: f64 = 54.0;

/// The text of a cell that is `width` pixels wide.
pub(super) fn of(panel: &Panel, mark: &Mark, shades: &Shades<'_>, width: f64) -> String {
    if panel.scale.is_change() {
        of_change(mark.best, panel.unit, width)
    } else if shades.is_negligible(mark.best.value) {
        NEARLY_ZERO.into()
    } else {
        of_value(mark.best, panel.unit, width)
    }
}

/// A chance is never rounded to certainty.
fn of_value(estimate: Estimate, unit: DisplayUnit, width: f64) -> String {
    let value = estimate.value;
    if width >= ROOMY || !value.is_finite() {
        return shown(estimate, unit);
    }
    let is_certain = !estimate.is_sampled() && value.fract() == 0.0;
    match (unit, value) {
        (DisplayUnit::Number, _) => shorter(
            rounded(significant(value, if value.abs() < 100.0 { 2 } else { 3 })),
            shown(estimate, unit),
        ),
        (DisplayUnit::Percent, 0.0..0.01) if !is_certain => "<1%".into(),
        (DisplayUnit::Percent, 0.99..=1.0) if !is_certain => ">99%".into(),
        (DisplayUnit::Percent, _) => format!("{:.0}%", value * 100.0),
    }
}

/// The key has the unit of a change.
fn of_change(difference: Estimate, unit: DisplayUnit, width: f64) -> String {
    let value = if unit == DisplayUnit::Percent { difference.value * 100.0 } else { difference.value };
    let digits = if width >= ROOMY || value.abs() >= 100.0 { 3 } else { 2 };
    let text = shorter(signed(significant(value, digits)), change(difference, unit).replace(" pp", ""));
    if TICK.width(&text) <= width + 4.0 || value.abs() >= 0.1 { text } else { NEARLY_ZERO.into() }
}

/// A number as it fits, unless its sample supports fewer digits still.
fn shorter(fitting: String, supported: String) -> String {
    if supported.len() <= fitting.len() { supported } else { fitting }
}
