//! Panels along a number line: curves with their bands, stacked areas, and histograms.

use hitcurve_base::number::DisplayUnit;

use super::axes::{BELOW, Scale, end_of_mark, horizontal_axis, stack, vertical_axis};
use super::before::{EarlierSeries, MatchedGhost};
use super::canvas::{Area, Canvas, Pixel, TextAnchor};
use super::font::Font;
use super::paint::Paint;
use super::tips::{Hover, Shape, ends, pixel};
use super::{Chart, Join, Mark, Panel, crossings};
use crate::scenario::ChartKind;

/// Closer than this many pixels, dots would blot the line.
const DOT_SPACING: f64 = 9.0;
/// How much of the room between two steps a column fills.
const COLUMN_SHARE: f64 = 0.88;

/// A panel's data area with its two scales.
struct Plot {
    area: Area,
    x: Scale,
    y: Scale,
    /// Each step's place across the panel.
    xs: Vec<f64>,
    join: Join,
}

/// Draws one panel. Returns where its marks are, and how far down it reaches.
pub(super) fn draw(
    canvas: &mut Canvas,
    chart: &Chart,
    panel: &Panel,
    before: &MatchedGhost<'_>,
    outer: Area,
) -> (Hover, f64) {
    // Distributions share their x axis, and histograms need room for the outermost bars.
    let is_histogram = chart.kind == ChartKind::Histogram;
    let alike = if is_histogram || chart.kind == ChartKind::AtLeast {
        &chart.panels[..]
    } else {
        std::slice::from_ref(panel)
    };
    let margin = if is_histogram { bar_pitch(&chart.panels) } else { 0.0 };
    let present = alike.iter().flat_map(|panel| &panel.steps).map(|step| step.position);
    let earlier =
        alike.iter().flat_map(|panel| before.earlier_series(panel)).flat_map(|previous| &previous.points);
    let positions = present.chain(earlier.map(|&(position, _)| position));
    let x = Scale::covering(
        positions.flat_map(|position| [position - margin, position + margin]),
        DisplayUnit::Number,
    );
    let y = Scale::of_values(chart, panel, before);
    let area = vertical_axis(canvas, outer, y, &panel.value_title, true);
    let xs = panel.steps.iter().map(|step| x.across(area, step.position)).collect();
    let pitch = margin / (x.high - x.low) * area.width();
    let thickness = (pitch * COLUMN_SHARE).clamp(2.0, 48.0);
    let plot = Plot { area, x, y, xs, join: chart.join };

    let earlier_series =
        before.earlier_series(panel).iter().enumerate().filter(|(_, previous)| !previous.points.is_empty());
    for (index, previous) in earlier_series.clone().filter(|_| !is_histogram) {
        let paint = Paint::series(chart.series[index].stroke.colour);
        canvas.group("series", index, false, |canvas| plot.ghost_of_curve(canvas, previous, paint));
    }
    for (index, (series, marks)) in chart.series.iter().zip(&panel.marks).enumerate() {
        let paint = Paint::series(series.stroke.colour);
        canvas.group("series", index, series.stroke.dashed && chart.has_curves(), |canvas| {
            match chart.kind {
                ChartKind::Stacked => plot.layer(canvas, panel, index, paint),
                ChartKind::Histogram => plot.columns(canvas, marks, thickness, paint),
                ChartKind::Lines
                | ChartKind::AtLeast
                | ChartKind::Bars
                | ChartKind::Heatmap
                | ChartKind::Ranking => plot.curve(canvas, marks, paint),
            }
        });
    }
    // Columns would hide an outline under them.
    for (index, previous) in earlier_series.filter(|_| is_histogram) {
        canvas.group("series", index, false, |canvas| plot.ghost_of_columns(canvas, previous, thickness));
    }
    horizontal_axis(canvas, area, outer, x, &chart.x_title, false);
    crossings::draw(canvas, &panel.crossings, area, x);
    let ends = ends(panel, |series, step| y.up(area, end_of_mark(chart, panel, series, step)));
    let shape = if is_histogram {
        Shape::Columns { ends, thickness: pixel(thickness) }
    } else {
        Shape::Points { ends }
    };
    (Hover::new(area, plot.xs.into_iter(), shape), area.bottom + BELOW)
}

/// The least distance between two of a histogram's bars.
fn bar_pitch(panels: &[Panel]) -> f64 {
    let neighbours = panels.iter().flat_map(|panel| panel.steps.windows(2));
    neighbours.map(|pair| pair[1].position - pair[0].position).reduce(f64::min).unwrap_or(1.0)
}

impl Plot {
    fn at(&self, step: usize, value: f64) -> Pixel {
        (self.xs[step], self.y.up(self.area, value))
    }

    /// The polyline through the `value` at each step of `run`.
    fn path(&self, run: &[usize], value: impl Fn(usize) -> f64) -> Vec<Pixel> {
        self.joined(run.iter().map(|&step| self.at(step, value(step))))
    }

    /// Adds the corners of a staircase between `points`, unless they are joined straight.
    fn joined(&self, points: impl Iterator<Item = Pixel>) -> Vec<Pixel> {
        let mut path: Vec<Pixel> = Vec::new();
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

    /// The line runs through the exact values; the band and the dots are the sample.
    fn curve(&self, canvas: &mut Canvas, marks: &[Mark], paint: Paint) {
        let steps: Vec<usize> = (0..marks.len()).collect();
        let is_dotted = self.area.width() / marks.len() as f64 >= DOT_SPACING;
        for run in steps.split(|&step| !marks[step].best.value.is_finite()).filter(|run| !run.is_empty()) {
            if run.iter().any(|&step| marks[step].sampled.is_sampled()) {
                let upper = self.path(run, |step| marks[step].sampled.high);
                let lower = self.path(run, |step| marks[step].sampled.low);
                canvas.polygon(upper.into_iter().chain(lower.into_iter().rev()), paint, 0.22);
            }
            canvas.line(&self.path(run, |step| marks[step].best.value), paint, 2.0);
            for &step in run.iter().filter(|_| is_dotted || run.len() == 1) {
                canvas.dot(self.at(step, marks[step].sampled.value), 2.5, paint);
            }
        }
        let endless = steps.iter().filter(|&&step| marks[step].best.value == f64::INFINITY);
        for &step in endless.step_by(1 + (14.0 * marks.len() as f64 / self.area.width()) as usize) {
            canvas.text(
                "∞",
                (self.xs[step], self.area.top + 6.0),
                Font { paint, size: 15.0, bold: true },
                TextAnchor::Centre,
            );
        }
    }

    /// The unbroken runs of an earlier curve.
    fn runs(&self, previous: &EarlierSeries) -> Vec<Vec<Pixel>> {
        let place = |&(position, value): &(f64, Option<f64>)| {
            Some((self.x.across(self.area, position), self.y.up(self.area, value?)))
        };
        let runs = previous.points.split(|(_, value)| value.is_none()).filter(|run| !run.is_empty());
        runs.map(|run| run.iter().filter_map(place).collect()).collect()
    }

    fn ghost_of_curve(&self, canvas: &mut Canvas, previous: &EarlierSeries, paint: Paint) {
        for run in self.runs(previous) {
            match run[..] {
                [(x, y)] => canvas.ghost(&[(x - 5.0, y), (x + 5.0, y)], paint),
                _ => canvas.ghost(&self.joined(run.into_iter()), paint),
            }
        }
    }

    /// One outline for all columns that stand shoulder to shoulder.
    fn ghost_of_columns(&self, canvas: &mut Canvas, previous: &EarlierSeries, thickness: f64) {
        let half = thickness / COLUMN_SHARE / 2.0;
        for block in self.runs(previous).concat().chunk_by(|a, b| b.0 - a.0 <= 2.0 * half + 0.5) {
            let tops = block.iter().flat_map(|&(x, y)| [(x - half, y), (x + half, y)]);
            let mut outline = vec![(block[0].0 - half, self.area.bottom)];
            outline.extend(tops);
            outline.push((block[block.len() - 1].0 + half, self.area.bottom));
            canvas.ghost_on_top(&outline);
        }
    }

    fn layer(&self, canvas: &mut Canvas, panel: &Panel, series: usize, paint: Paint) {
        let edges: Vec<(f64, f64)> =
            (0..self.xs.len()).filter_map(|step| stack(panel, step).nth(series)).collect();
        let upper: Vec<Pixel> = edges.iter().enumerate().map(|(step, edge)| self.at(step, edge.1)).collect();
        let lower = edges.iter().enumerate().rev().map(|(step, edge)| self.at(step, edge.0));
        canvas.polygon(upper.iter().copied().chain(lower), paint, 1.0);
        if series + 1 < panel.marks.len() {
            canvas.line(&upper, Paint::Paper, 0.75);
        }
    }

    fn columns(&self, canvas: &mut Canvas, marks: &[Mark], thickness: f64, paint: Paint) {
        let half = thickness / 2.0;
        for (step, mark) in marks.iter().enumerate() {
            let (x, top) = self.at(step, mark.best.value);
            canvas.rectangle(Area { left: x - half, top, right: x + half, bottom: self.area.bottom }, paint);
        }
    }
}
