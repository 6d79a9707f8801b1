//! Panels along a number line: curves with their bands, stacked areas, and histograms.

use hitcurve_base::number::DisplayUnit;
use plotters::element::{Circle, Polygon};
use plotters::style::Color;

use super::canvas::{Area, Canvas, TextAnchor};
use super::font::{Font, LABEL, TICK};
use super::paint::Paint;
use super::plot::{AxisLines, BELOW, Coordinate, Plot};
use super::ruler::Ruler;
use super::scale::{Scale, end_of_mark, stack};
use super::surface::{Drawn, Group, Surface, units};
use super::tips::{Hover, Shape, ends, pixel};
use super::{crossings, usual_height};
use crate::report::chart::before::{EarlierSeries, MatchedGhost};
use crate::report::chart::{Chart, Join, Mark, Panel};
use crate::scenario::ChartKind;

/// Closer than this many pixels, dots would blot the line.
const DOT_SPACING: f64 = 9.0;
/// How much of the room between two steps a column fills.
const COLUMN_SHARE: f64 = 0.88;
/// The room for the title of the vertical axis.
const TITLE_WIDTH: f64 = 28.0;

/// A panel, as its series are drawn.
struct Curves<'a, S: Surface> {
    plot: Plot<'a, S>,
    panel: &'a Panel,
    join: Join,
}

pub(super) fn height(width: f64) -> f64 {
    usual_height(width) + BELOW
}

/// Draws one panel, and returns where its marks are.
pub(super) fn draw<S: Surface>(
    canvas: &Canvas<S>,
    chart: &Chart,
    panel: &Panel,
    before: &MatchedGhost<'_>,
    outer: Area,
) -> Drawn<S, Hover> {
    let is_histogram = chart.kind == ChartKind::Histogram;
    let pitch = if is_histogram { bar_pitch(&chart.panels) } else { 0.0 };
    let y = Ruler::upward(Scale::of_values(chart, panel, before), outer.height() - BELOW);
    let area =
        Area { left: outer.left + TITLE_WIDTH + y.widest_label(), bottom: outer.bottom - BELOW, ..outer };
    let x = Ruler::across(scale_of_steps(chart, panel, before, pitch), area.width());
    let mut plot = Plot::new(canvas, outer, area, x, y)?;
    plot.y_axis(&LABEL.fit(&panel.value_title, area.height()), TICK, AxisLines::Grid)?;
    let thickness = (pitch / plot.x_of_a_pixel() * COLUMN_SHARE).clamp(2.0, 48.0);
    let mut curves = Curves { plot, panel, join: chart.join };

    let earlier =
        before.earlier_series(panel).iter().enumerate().filter(|(_, previous)| !previous.points.is_empty());
    for (index, previous) in earlier.clone().filter(|_| !is_histogram) {
        let paint = Paint::series(chart.series[index].stroke.colour);
        canvas.group(Group::Series { index, is_dashed: false }, || curves.ghost_of_curve(previous, paint))?;
    }
    for (index, (series, marks)) in chart.series.iter().zip(&panel.marks).enumerate() {
        let paint = Paint::series(series.stroke.colour);
        let is_dashed = series.stroke.dashed && chart.has_curves();
        canvas.group(Group::Series { index, is_dashed }, || match chart.kind {
            ChartKind::Stacked => curves.layer(index, paint),
            ChartKind::Histogram => curves.columns(marks, thickness, paint),
            ChartKind::Lines
            | ChartKind::AtLeast
            | ChartKind::Bars
            | ChartKind::Heatmap
            | ChartKind::Ranking => curves.curve(marks, paint),
        })?;
    }
    // Columns would hide an outline under them.
    for (index, previous) in earlier.filter(|_| is_histogram) {
        canvas.group(Group::Series { index, is_dashed: false }, || {
            curves.ghost_of_columns(previous, thickness)
        })?;
    }
    let mut plot = curves.plot;
    plot.x_axis(&chart.x_title, AxisLines::Ticks)?;
    crossings::draw(&mut plot, &panel.crossings)?;

    let ends = ends(panel, |series, step| plot.pixel_at((0.0, end_of_mark(chart, panel, series, step))).1);
    let shape = if is_histogram {
        Shape::Columns { ends, thickness: pixel(thickness) }
    } else {
        Shape::Points { ends }
    };
    Ok(Hover::new(area, panel.steps.iter().map(|step| plot.pixel_at((step.position, 0.0)).0), shape))
}

/// The scale along x, with `margin` beyond the outermost steps. Distributions share theirs.
fn scale_of_steps(chart: &Chart, panel: &Panel, before: &MatchedGhost<'_>, margin: f64) -> Scale {
    let is_distribution = matches!(chart.kind, ChartKind::Histogram | ChartKind::AtLeast);
    let alike = if is_distribution { &chart.panels[..] } else { std::slice::from_ref(panel) };
    let present = alike.iter().flat_map(|panel| &panel.steps).map(|step| step.position);
    let earlier =
        alike.iter().flat_map(|panel| before.earlier_series(panel)).flat_map(|previous| &previous.points);
    let positions = present.chain(earlier.map(|&(position, _)| position));
    Scale::covering(
        positions.flat_map(|position| [position - margin, position + margin]),
        DisplayUnit::Number,
    )
}

/// The least distance between two of a histogram's bars.
fn bar_pitch(panels: &[Panel]) -> f64 {
    let neighbours = panels.iter().flat_map(|panel| panel.steps.windows(2));
    neighbours.map(|pair| pair[1].position - pair[0].position).reduce(f64::min).unwrap_or(1.0)
}

/// The unbroken runs of an earlier curve.
fn runs(previous: &EarlierSeries) -> impl Iterator<Item = Vec<Coordinate>> {
    let runs = previous.points.split(|(_, value)| value.is_none()).filter(|run| !run.is_empty());
    runs.map(|run| run.iter().filter_map(|&(position, value)| Some((position, value?))).collect())
}

impl<S: Surface> Curves<'_, S> {
    /// The polyline through the `value` at each step of `run`.
    fn path(&self, run: &[usize], value: impl Fn(usize) -> f64) -> Vec<Coordinate> {
        self.joined(run.iter().map(|&step| (self.panel.steps[step].position, value(step))))
    }

    /// Adds the corners of a staircase between `points`, unless they are joined straight.
    fn joined(&self, points: impl IntoIterator<Item = Coordinate>) -> Vec<Coordinate> {
        let mut path: Vec<Coordinate> = Vec::new();
        for (x, y) in points {
            match (self.join, path.last().filter(|(_, held)| *held != y)) {
                (Join::HeldAfter, Some(&(_, held))) => path.push((x, held)),
                (Join::HeldBefore, Some(&(before, _))) => path.push((before, y)),
                (Join::Straight, _) | (_, None) => {}
            }
            path.push((x, y));
        }
        path
    }

    /// Fills the area between two polylines.
    fn band(&mut self, upper: &[Coordinate], lower: &[Coordinate], paint: Paint, opacity: f64) -> Drawn<S> {
        let outline: Vec<Coordinate> = upper.iter().chain(lower.iter().rev()).copied().collect();
        let polygon = Polygon::new(outline, self.plot.canvas.colour(paint).mix(opacity));
        self.plot.chart.draw_series([polygon]).map(drop)
    }

    /// The line runs through the exact values; the band and the dots are the sample.
    fn curve(&mut self, marks: &[Mark], paint: Paint) -> Drawn<S> {
        let steps: Vec<usize> = (0..marks.len()).collect();
        let spacing = self.plot.area.width() / marks.len() as f64;
        let position = |step: usize| self.panel.steps[step].position;
        for run in steps.split(|&step| !marks[step].best.value.is_finite()).filter(|run| !run.is_empty()) {
            if run.iter().any(|&step| marks[step].sampled.is_sampled()) {
                let upper = self.path(run, |step| marks[step].sampled.high);
                self.band(&upper, &self.path(run, |step| marks[step].sampled.low), paint, 0.22)?;
            }
            self.plot.line(self.path(run, |step| marks[step].best.value), paint, 2.0)?;
            if spacing >= DOT_SPACING || run.len() == 1 {
                let fill = self.plot.canvas.fill(paint);
                let dot = |&step: &usize| {
                    Circle::new((position(step), marks[step].sampled.value), units(2.5), fill)
                };
                self.plot.chart.draw_series(run.iter().map(dot))?;
            }
        }
        let endless = steps.iter().filter(|&&step| marks[step].best.value == f64::INFINITY);
        for &step in endless.step_by(1 + (14.0 / spacing) as usize) {
            let font = Font { paint, size: 15.0, bold: true };
            self.plot.label("∞", (position(step), f64::INFINITY), (0.0, 6.0), font, TextAnchor::Centre)?;
        }
        Ok(())
    }

    fn ghost_of_curve(&mut self, previous: &EarlierSeries, paint: Paint) -> Drawn<S> {
        let reach = 5.0 * self.plot.x_of_a_pixel();
        runs(previous).try_for_each(|run| match run[..] {
            [(x, y)] => self.plot.ghost(&[(x - reach, y), (x + reach, y)], paint),
            _ => self.plot.ghost(&self.joined(run), paint),
        })
    }

    /// One outline for all columns that stand shoulder to shoulder.
    fn ghost_of_columns(&mut self, previous: &EarlierSeries, thickness: f64) -> Drawn<S> {
        let one_pixel = self.plot.x_of_a_pixel();
        let half = thickness / COLUMN_SHARE / 2.0 * one_pixel;
        let tops: Vec<Coordinate> = runs(previous).flatten().collect();
        for block in tops.chunk_by(|a, b| b.0 - a.0 <= 2.0 * half + 0.5 * one_pixel) {
            let mut outline = vec![(block[0].0 - half, 0.0)];
            outline.extend(block.iter().flat_map(|&(x, y)| [(x - half, y), (x + half, y)]));
            outline.push((block[block.len() - 1].0 + half, 0.0));
            self.plot.ghost_on_top(&outline)?;
        }
        Ok(())
    }

    fn layer(&mut self, series: usize, paint: Paint) -> Drawn<S> {
        let panel = self.panel;
        let edges = panel.steps.iter().enumerate().filter_map(|(index, step)| {
            let (bottom, top) = stack(panel, index).nth(series)?;
            Some(((step.position, bottom), (step.position, top)))
        });
        let (lower, upper): (Vec<Coordinate>, Vec<Coordinate>) = edges.unzip();
        self.band(&upper, &lower, paint, 1.0)?;
        if series + 1 < panel.marks.len() {
            self.plot.line(upper, Paint::Paper, 0.75)?;
        }
        Ok(())
    }

    /// plotters' `Histogram` draws in the order of a hash map, which would change the file from run to run.
    fn columns(&mut self, marks: &[Mark], thickness: f64, paint: Paint) -> Drawn<S> {
        let half = thickness / 2.0 * self.plot.x_of_a_pixel();
        let tops = self.panel.steps.iter().zip(marks).map(|(step, mark)| (step.position, mark.best.value));
        self.plot.rectangles(tops.map(|(x, top)| [(x - half, top), (x + half, 0.0)]), paint)
    }
}
