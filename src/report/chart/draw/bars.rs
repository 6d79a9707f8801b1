//! Panels of categories. Bars lie on their side, so that long names stay level.

use super::canvas::{Area, Canvas, TextAnchor};
use super::font::{Font, LABEL, TICK};
use super::paint::Paint;
use super::plot::{AxisLines, BELOW, Coordinate, Plot};
use super::rows::Rows;
use super::ruler::Ruler;
use super::scale::{Scale, end_of_mark, stack};
use super::surface::{Drawn, Group, Surface};
use super::tips::{Hover, Shape, ends, pixel};
use crate::report::chart::before::MatchedGhost;
use crate::report::chart::palette::{BASELINE, diverging};
use crate::report::chart::{Chart, Mark, Panel};
use crate::scenario::ChartKind;

const VALUE: Font = Font { size: 11.0, paint: Paint::Ink, bold: false };

/// How a panel's bars share its rows.
struct BarRows {
    rows: Rows,
    /// The bars in each row.
    abreast: usize,
    /// The height of each in pixels, with the hairline below it.
    thickness: f64,
}

impl BarRows {
    fn of(chart: &Chart, panel: &Panel, width: f64) -> Self {
        let abreast = if chart.kind == ChartKind::Stacked { 1 } else { chart.series.len() };
        let thickness = if abreast * panel.steps.len() > 16 { 14.0 } else { 22.0 };
        Self {
            rows: Rows::new(&panel.step_labels(), thickness * abreast as f64 + 9.0, width),
            abreast,
            thickness,
        }
    }

    /// The top and the bottom of a series' bar, in the coordinate of the rows.
    fn edges(&self, series: usize, step: usize) -> [f64; 2] {
        let from_middle = ((series % self.abreast) as f64 - self.abreast as f64 / 2.0) * self.thickness;
        [from_middle, from_middle + self.thickness - 1.0]
            .map(|pixels| self.rows.middle(step) + pixels / self.rows.pitch)
    }
}

pub(super) fn height(chart: &Chart, panel: &Panel, width: f64) -> f64 {
    BarRows::of(chart, panel, width).rows.height() + BELOW
}

/// Draws one panel, and returns where its marks are.
pub(super) fn draw<S: Surface>(
    canvas: &Canvas<S>,
    chart: &Chart,
    panel: &Panel,
    before: &MatchedGhost<'_>,
    outer: Area,
) -> Drawn<S, Hover> {
    let is_stacked = chart.kind == ChartKind::Stacked;
    let is_change = panel.scale.is_change();
    let bars = BarRows::of(chart, panel, outer.width());
    let longest_value = if is_change { "+00.00 pp" } else { "00.00%" };
    let right = outer.right - if is_stacked { 8.0 } else { TICK.width(longest_value) };
    let area = Area { left: outer.left + bars.rows.indent, right, bottom: outer.bottom - BELOW, ..outer };
    let x = Ruler::across(Scale::of_values(chart, panel, before), area.width());
    let mut plot = Plot::new(canvas, outer, area, x, bars.rows.ruler())?;
    plot.y_axis("", LABEL, AxisLines::None)?;
    plot.x_axis(&panel.value_title, AxisLines::TicksAndGrid)?;
    if is_change {
        plot.rule(0.0, Paint::Muted)?;
    }
    bars.rows.draw_labels_above(&mut plot)?;

    for (index, (series, marks)) in chart.series.iter().zip(&panel.marks).enumerate() {
        let usual = Paint::series(series.stroke.colour);
        let previous = before.earlier_series(panel).get(index);
        let draw_bar = |(step, mark): (usize, &Mark)| {
            let is_baseline = panel.baseline == Some(step);
            let paint = match mark.best.value {
                _ if is_baseline => Paint::fixed(BASELINE),
                ..0.0 if is_change && bars.abreast == 1 => Paint::series(diverging(0.15)),
                _ => usual,
            };
            let earlier = previous.and_then(|previous| previous.changed_at(step));
            let mut bar = Bar {
                plot: &mut plot,
                edges: bars.edges(index, step),
                paint,
                text: panel.shown(mark),
                earlier,
            };
            if is_stacked {
                bar.draw_layer(stack(panel, step).nth(index).unwrap_or_default())
            } else if is_baseline {
                bar.draw_baseline(mark)
            } else {
                bar.draw_alone(mark)
            }
        };
        canvas.group(Group::Series { index, is_dashed: false }, || {
            marks.iter().enumerate().try_for_each(draw_bar)
        })?;
    }
    if let Some(baseline) = panel.baseline {
        mark_baseline(&mut plot, &bars, &panel.marks[0], baseline)?;
    }

    let middles = (0..panel.steps.len()).map(|step| plot.pixel_at((0.0, bars.rows.middle(step))).1);
    let ends = ends(panel, |series, step| plot.pixel_at((end_of_mark(chart, panel, series, step), 0.0)).0);
    let [thickness, zero] = [bars.thickness, plot.pixel_at((0.0, 0.0)).0].map(pixel);
    let shape = if is_stacked {
        Shape::Layers { ends, thickness, zero }
    } else {
        Shape::Bars { ends, thickness, zero }
    };
    Ok(Hover::new(area, middles, shape))
}

/// Marks the baseline's value by a notch in each bar that passes it, since a line would run through the others' text.
/// If its own bar is longer than the scale, that gets a break.
fn mark_baseline<S: Surface>(
    plot: &mut Plot<'_, S>,
    bars: &BarRows,
    marks: &[Mark],
    baseline: usize,
) -> Drawn<S> {
    let level = marks[baseline].best.value;
    let end = plot.chart.x_range().end;
    if level > end {
        let [top, bottom] = bars.edges(0, baseline).map(|edge| plot.pixel_at((end, edge)).1);
        for x in [plot.area.right - 30.0, plot.area.right - 22.0] {
            plot.canvas.line([(x + 3.0, top - 1.0), (x - 3.0, bottom + 1.0)], Paint::Paper, 3.0)?;
        }
    }
    for (step, _) in marks.iter().enumerate().filter(|(_, mark)| mark.best.value / level > 1.0) {
        plot.line(bars.edges(0, step).map(|edge| (level, edge)), Paint::fixed(BASELINE), 2.0)?;
    }
    Ok(())
}

/// One bar, ready to draw.
struct Bar<'p, 'c, S: Surface> {
    plot: &'p mut Plot<'c, S>,
    /// Its top and its bottom.
    edges: [f64; 2],
    paint: Paint,
    text: String,
    /// Its value before a change.
    earlier: Option<f64>,
}

impl<S: Surface> Bar<'_, '_, S> {
    fn middle_at(&self, value: f64) -> Coordinate {
        (value, self.edges[0].midpoint(self.edges[1]))
    }

    /// The pixels from one value to another.
    fn length(&self, from: f64, to: f64) -> f64 {
        self.plot.pixel_at((to, 0.0)).0 - self.plot.pixel_at((from, 0.0)).0
    }

    fn fill(&mut self, from: f64, to: f64) -> Drawn<S> {
        self.plot.rectangles([[(from, self.edges[0]), (to, self.edges[1])]], self.paint)
    }

    /// Draws one layer of a stacked bar, with its value inside if that fits.
    fn draw_layer(&mut self, (from, to): (f64, f64)) -> Drawn<S> {
        self.fill(from, to)?;
        if VALUE.width(&self.text) + 6.0 < self.length(from, to) {
            let font = Font { paint: self.paint.contrasting(), ..VALUE };
            self.plot.label(
                &self.text,
                self.middle_at(from.midpoint(to)),
                (0.0, 0.0),
                font,
                TextAnchor::Centre,
            )?;
        }
        Ok(())
    }

    /// Draws the baseline's bar, with the word "baseline" inside if that fits, or else after its value.
    fn draw_baseline(&mut self, mark: &Mark) -> Drawn<S> {
        const NAME: &str = "baseline";
        let fits = mark.best.low.is_finite() && VALUE.width(NAME) + 8.0 < self.length(0.0, mark.best.low);
        if !fits {
            self.text += &format!(", {NAME}");
        }
        self.draw_alone(mark)?;
        if fits {
            let font = Font { paint: self.paint.contrasting(), ..VALUE };
            self.plot.label(NAME, self.middle_at(0.0), (4.0, 0.0), font, TextAnchor::Left)?;
        }
        Ok(())
    }

    /// Draws a bar from zero, with its interval, and its value beyond that.
    fn draw_alone(&mut self, mark: &Mark) -> Drawn<S> {
        let value = if mark.best.value.is_finite() { mark.best.value } else { 0.0 };
        self.fill(0.0, value)?;
        let mut end = value.max(0.0);
        if value != 0.0 {
            let interval = [mark.sampled.low, mark.sampled.high];
            if self.length(interval[0], interval[1]) >= 1.0 {
                self.plot.line(interval.map(|end| self.middle_at(end)), Paint::Ink, 1.25)?;
            }
            end = end.max(interval[1]);
        }
        if let Some(earlier) = self.earlier {
            // An outline of the part that the bar lost, or a tick across it.
            let root = earlier.clamp(value.min(0.0), value.max(0.0));
            let [top, bottom] = self.edges;
            self.plot.ghost_on_top(&[(root, top), (earlier, top), (earlier, bottom), (root, bottom)])?;
            // Beside the ghost it would pass for the ghost's value, so it goes there only to avoid the line.
            if self.length(end, earlier) < VALUE.width(&self.text) + 8.0 {
                end = end.max(earlier);
            }
        }
        self.plot.label(&self.text, self.middle_at(end), (4.0, 0.0), VALUE, TextAnchor::Left)
    }
}
