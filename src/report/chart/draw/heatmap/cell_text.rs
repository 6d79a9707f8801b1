//! The number in a heatmap's cell, with no more digits than fit.

use hitcurve_base::number::{DisplayUnit, rounded, signed, significant};

use super::shades::Shades;
use crate::analysis::Estimate;
use crate::report::chart::draw::font::TICK;
use crate::report::chart::{Mark, Panel};
use crate::report::words::shown;

pub(super) const NEARLY_ZERO: &str = "≈0";
/// A cell of this width in pixels holds a number as tables show it.
const ROOMY: f64 = 54.0;

/// The text of a cell that is `width` pixels wide.
pub(super) fn of(panel: &Panel, mark: &Mark, shades: &Shades<'_>, width: f64) -> String {
    if panel.scale.is_change() {
        of_change(mark.best.value, panel.unit, width)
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
        (DisplayUnit::Number, _) => rounded(significant(value, if value.abs() < 100.0 { 2 } else { 3 })),
        (DisplayUnit::Percent, 0.0..0.01) if !is_certain => "<1%".into(),
        (DisplayUnit::Percent, 0.99..=1.0) if !is_certain => ">99%".into(),
        (DisplayUnit::Percent, _) => format!("{:.0}%", value * 100.0),
    }
}

/// The key has the unit of a change.
fn of_change(change: f64, unit: DisplayUnit, width: f64) -> String {
    let change = if unit == DisplayUnit::Percent { change * 100.0 } else { change };
    let digits = if width >= ROOMY || change.abs() >= 100.0 { 3 } else { 2 };
    let short = signed(significant(change, digits));
    if TICK.width(&short) <= width + 4.0 || change.abs() >= 0.1 { short } else { NEARLY_ZERO.into() }
}
