//! Panels of categories. Bars lie on their side, so that long names stay level.

use super::axes::{BELOW, Scale, TICK, level_axis, row_labels, stack};
use super::canvas::{Anchor, Area, Canvas, Font};
use super::palette::{INK, text_on};
use super::{Chart, Hover, Panel};
use crate::scenario::ChartKind;

const VALUE: Font = Font { size: 11.0, colour: INK, bold: false };

pub(super) fn draw(canvas: &mut Canvas, chart: &Chart, panel: &Panel, outer: Area) -> (Hover, f64) {
    let is_stacked = chart.kind == ChartKind::Stacked;
    let abreast = if is_stacked { 1 } else { chart.series.len() };
    let thickness = if abreast * panel.steps.len() > 16 { 14.0 } else { 22.0 };
    let pitch = thickness * abreast as f64 + 9.0;
    let outer = Area { bottom: outer.top + pitch * panel.steps.len() as f64, ..outer };
    let scale = Scale::of_values(chart, panel);
    let area = canvas.draw(|pen| {
        let area = row_labels(pen, outer, panel.steps.iter().map(|step| &step.label));
        // Room for the longest bar's value.
        let area = Area { right: area.right - if is_stacked { 8.0 } else { TICK.width("00.00%") }, ..area };
        level_axis(pen, area, scale, &panel.value_title, true);
        area
    });

    for (index, (series, marks)) in chart.series.iter().zip(&panel.marks).enumerate() {
        canvas.group("series", index, false, |pen| {
            for (step, mark) in marks.iter().enumerate() {
                let top = area.top
                    + pitch * step as f64
                    + 4.5
                    + if is_stacked { 0.0 } else { thickness * index as f64 };
                let value = if mark.best.value.is_finite() { mark.best.value } else { 0.0 };
                let (from, to) = stack(panel, step).nth(index).filter(|_| is_stacked).unwrap_or((0.0, value));
                let bar = Area {
                    left: scale.across(area, from),
                    top,
                    right: scale.across(area, to),
                    bottom: top + thickness - 1.0,
                };
                let (text, middle) = (mark.best.show(panel.is_share), bar.centre().1);
                pen.rectangle(bar, series.stroke.colour);
                if !is_stacked {
                    let [low, high] =
                        [mark.sampled.low, mark.sampled.high].map(|end| scale.across(area, end));
                    if high - low >= 1.0 && value != 0.0 {
                        pen.line(&[(low, middle), (high, middle)], INK, 1.25);
                    }
                    let end = bar.left.max(bar.right).max(if value == 0.0 { 0.0 } else { high });
                    pen.text(&text, (end + 4.0, middle), VALUE, Anchor::Left);
                } else if VALUE.width(&text) + 6.0 < bar.width() {
                    pen.text(
                        &text,
                        bar.centre(),
                        Font { colour: text_on(series.stroke.colour), ..VALUE },
                        Anchor::Centre,
                    );
                }
            }
        });
    }
    let rows = (0..panel.steps.len()).map(|step| area.top + pitch * (step as f64 + 0.5));
    (Hover { sideways: true, ..Hover::new(area, rows) }, area.bottom + BELOW)
}
