//! Panels of categories. Bars lie on their side, so that long names stay level.

use super::axes::{BELOW, Scale, TICK, end_of_mark, horizontal_axis, row_labels, row_pitch, stack};
use super::before::MatchedGhost;
use super::canvas::{Area, Canvas, TextAnchor};
use super::font::Font;
use super::paint::Paint;
use super::palette::{BASELINE, diverging};
use super::tips::{Hover, Shape, ends, pixel};
use super::{Chart, Mark, Panel};
use crate::scenario::ChartKind;

const VALUE: Font = Font { size: 11.0, paint: Paint::Ink, bold: false };

/// Draws one panel. Returns where its marks are, and how far down it reaches.
pub(super) fn draw(
    canvas: &mut Canvas,
    chart: &Chart,
    panel: &Panel,
    before: &MatchedGhost<'_>,
    outer: Area,
) -> (Hover, f64) {
    let is_stacked = chart.kind == ChartKind::Stacked;
    let abreast = if is_stacked { 1 } else { chart.series.len() };
    let thickness = if abreast * panel.steps.len() > 16 { 14.0 } else { 22.0 };
    let labels = panel.step_labels();
    let pitch = row_pitch(thickness * abreast as f64 + 9.0, &labels, outer.width());
    let margin = (pitch - thickness * abreast as f64) / 2.0;
    let outer = Area { bottom: outer.top + pitch * panel.steps.len() as f64, ..outer };
    let scale = Scale::of_values(chart, panel, before);
    let area = row_labels(canvas, outer, &labels);
    // Room for the longest bar's value.
    let longest = if panel.scale.is_change() { "+00.00 pp" } else { "00.00%" };
    let area = Area { right: area.right - if is_stacked { 8.0 } else { TICK.width(longest) }, ..area };
    horizontal_axis(canvas, area, outer, scale, &panel.value_title, true);
    if panel.scale.is_change() {
        let zero = scale.across(area, 0.0);
        canvas.line(&[(zero, area.top), (zero, area.bottom)], Paint::Muted, 1.0);
    }

    for (index, (series, marks)) in chart.series.iter().zip(&panel.marks).enumerate() {
        let usual = Paint::series(series.stroke.colour);
        let previous = before.earlier_series(panel).get(index);
        let below_first = if is_stacked { 0.0 } else { thickness * index as f64 };
        canvas.group("series", index, false, |canvas| {
            for (step, mark) in marks.iter().enumerate() {
                let top = area.top + pitch * step as f64 + margin + below_first;
                let row = Area { top, bottom: top + thickness - 1.0, ..area };
                let paint = match panel.baseline {
                    Some(baseline) if baseline == step => Paint::fixed(BASELINE),
                    _ if panel.scale.is_change() && abreast == 1 && mark.best.value < 0.0 => {
                        Paint::series(diverging(0.15))
                    }
                    _ => usual,
                };
                let earlier = previous.and_then(|previous| previous.changed_at(step));
                let bar = Bar { row, scale, paint, text: panel.shown(mark), earlier };
                if is_stacked {
                    bar.draw_layer(canvas, stack(panel, step).nth(index).unwrap_or_default());
                } else if panel.baseline == Some(step) {
                    bar.draw_baseline(canvas, mark);
                } else {
                    bar.draw_alone(canvas, mark);
                }
            }
        });
    }
    if let Some(baseline) = panel.baseline {
        let row = |step: usize| {
            let top = area.top + pitch * step as f64 + margin;
            Area { top, bottom: top + thickness - 1.0, ..area }
        };
        mark_baseline(canvas, panel, baseline, scale, row);
    }
    let rows = (0..panel.steps.len()).map(|step| area.top + pitch * (step as f64 + 0.5));
    let ends = ends(panel, |series, step| scale.across(area, end_of_mark(chart, panel, series, step)));
    let [thickness, zero] = [thickness, scale.across(area, 0.0)].map(pixel);
    let shape = if is_stacked {
        Shape::Layers { ends, thickness, zero }
    } else {
        Shape::Bars { ends, thickness, zero }
    };
    (Hover::new(area, rows, shape), area.bottom + BELOW)
}

/// Marks the baseline's value by a notch in each bar that passes it, since a line would run through the others' text.
/// If its own bar is longer than the scale, that gets a break.
fn mark_baseline(
    canvas: &mut Canvas,
    panel: &Panel,
    baseline: usize,
    scale: Scale,
    row: impl Fn(usize) -> Area,
) {
    let level = panel.marks[0][baseline].best.value;
    if level > scale.high {
        let Area { top, right, bottom, .. } = row(baseline);
        for x in [right - 30.0, right - 22.0] {
            canvas.line(&[(x + 3.0, top - 1.0), (x - 3.0, bottom + 1.0)], Paint::Paper, 3.0);
        }
    }
    for (step, _) in panel.marks[0].iter().enumerate().filter(|(_, mark)| mark.best.value / level > 1.0) {
        let x = scale.across(row(step), level);
        canvas.line(&[(x, row(step).top), (x, row(step).bottom)], Paint::fixed(BASELINE), 2.0);
    }
}

/// One bar, ready to draw.
struct Bar {
    /// The strip that it lies in.
    row: Area,
    scale: Scale,
    paint: Paint,
    text: String,
    /// Its value before a change.
    earlier: Option<f64>,
}

impl Bar {
    fn between(&self, from: f64, to: f64) -> Area {
        Area { left: self.scale.across(self.row, from), right: self.scale.across(self.row, to), ..self.row }
    }

    /// Draws one layer of a stacked bar, with its value inside if that fits.
    fn draw_layer(&self, canvas: &mut Canvas, (from, to): (f64, f64)) {
        let area = self.between(from, to);
        canvas.rectangle(area, self.paint);
        if VALUE.width(&self.text) + 6.0 < area.width() {
            canvas.text(
                &self.text,
                area.centre(),
                Font { paint: self.paint.contrasting(), ..VALUE },
                TextAnchor::Centre,
            );
        }
    }

    /// Draws the baseline's bar, with the word "baseline" inside if that fits, or else after its value.
    fn draw_baseline(mut self, canvas: &mut Canvas, mark: &Mark) {
        const NAME: &str = "baseline";
        let clear = self.between(0.0, mark.best.low);
        let fits = mark.best.low.is_finite() && VALUE.width(NAME) + 8.0 < clear.width();
        if !fits {
            self.text += &format!(", {NAME}");
        }
        self.draw_alone(canvas, mark);
        if fits {
            canvas.text(
                NAME,
                (clear.left + 4.0, clear.centre().1),
                Font { paint: self.paint.contrasting(), ..VALUE },
                TextAnchor::Left,
            );
        }
    }

    /// Draws the earlier value: an outline of the part that the bar lost, or a tick across it. Returns its x pixel.
    fn draw_ghost(&self, canvas: &mut Canvas, value: f64, earlier: f64) -> f64 {
        let bar = self.between(value.min(0.0), value.max(0.0));
        let Area { top, bottom, .. } = bar;
        let tip = self.scale.across(self.row, earlier);
        let root = tip.max(bar.left).min(bar.right);
        canvas.ghost_on_top(&[(root, top), (tip, top), (tip, bottom), (root, bottom)]);
        tip
    }

    /// Draws a bar from zero, with its interval, and its value beyond that.
    fn draw_alone(&self, canvas: &mut Canvas, mark: &Mark) {
        let value = if mark.best.value.is_finite() { mark.best.value } else { 0.0 };
        let area = self.between(0.0, value);
        let middle = area.centre().1;
        canvas.rectangle(area, self.paint);
        let mut end = area.left.max(area.right);
        if value != 0.0 {
            let interval = self.between(mark.sampled.low, mark.sampled.high);
            if interval.width() >= 1.0 {
                canvas.line(&[(interval.left, middle), (interval.right, middle)], Paint::Ink, 1.25);
            }
            end = end.max(interval.right);
        }
        if let Some(earlier) = self.earlier {
            let tip = self.draw_ghost(canvas, value, earlier);
            // Beside the ghost it would pass for the ghost's value, so it goes there only to avoid the line.
            if tip < end + VALUE.width(&self.text) + 8.0 {
                end = end.max(tip);
            }
        }
        canvas.text(&self.text, (end + 4.0, middle), VALUE, TextAnchor::Left);
    }
}
