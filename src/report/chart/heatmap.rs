//! A panel of two axes, with the value as a colour and, where there is room, as a number.

use hitcurve_base::number::{DisplayUnit, rounded, signed, significant};

use super::axes::{BELOW, LABEL, Scale, TICK, row_labels, row_pitch};
use super::before::MatchedGhost;
use super::canvas::{Area, Canvas, TextAnchor};
use super::font::Font;
use super::labels::fitted_in_line;
use super::paint::Paint;
use super::palette::{diverging, diverging_in_the_dark, sequential};
use super::tips::{Hover, Shape};
use super::{Chart, Mark, Panel};
use crate::analysis::Estimate;
use crate::report::words::shown;

/// Cells of one shade share a path, which keeps a large grid small. The count is odd, so that zero has one.
const SHADES: usize = 65;
const KEY_HEIGHT: f64 = 34.0;
/// The room for the title of the rows.
const TITLE_WIDTH: f64 = 22.0;
/// The most that a turned label may take.
const LONGEST_TURNED: f64 = 150.0;
/// An axis of numbers with more steps than this gets ticks, not a label for each.
const MOST_LABELS: usize = 16;
const NEARLY_ZERO: &str = "≈0";

/// Draws one panel. Returns where its cells are, and how far down it reaches.
pub(super) fn draw(canvas: &mut Canvas, chart: &Chart, panel: &Panel, outer: Area) -> (Hover, f64) {
    let rows = chart.series.len();
    let has_ticks = chart.series_are_numbers && rows > MOST_LABELS;
    let height = if has_ticks {
        outer.height()
    } else {
        let pitch = row_pitch(22.0, &chart.series_names(), outer.width() - TITLE_WIDTH);
        (rows as f64 * pitch).max(outer.height().min(rows as f64 * 40.0))
    };
    let top = outer.top + KEY_HEIGHT;
    let outer = Area { top, bottom: top + height, ..outer };
    let every = if has_ticks { label_stride(rows, height / 30.0) } else { 1 };
    let title = LABEL.fit(&chart.series_title, height + 60.0);
    canvas.text(&title, (outer.left + 6.0, outer.centre().1), LABEL, TextAnchor::Upward);
    let area = series_labels(canvas, chart, Area { left: outer.left + TITLE_WIDTH, ..outer }, every);
    let bottom = column_labels(canvas, chart, panel, area);

    let scale = Scale::of_values(chart, panel, &MatchedGhost::default());
    let is_logarithmic = scale.needs_logarithms(chart.marks_like(panel).map(|mark| mark.best.value));
    let heatmap = Heatmap { chart, panel, area, scale, is_logarithmic };
    heatmap.fill(canvas);
    heatmap.label_key(canvas);
    heatmap.label_cells(canvas);
    (heatmap.hover(), bottom)
}

/// The row of a series, from the top: numbers grow upward, and a list reads downward. It is its own inverse.
fn row_of(chart: &Chart, series: usize) -> usize {
    if chart.series_are_numbers { chart.series.len() - 1 - series } else { series }
}

/// Names every so many rows, and returns what is left for the cells.
fn series_labels(canvas: &mut Canvas, chart: &Chart, outer: Area, every: usize) -> Area {
    let label = |row: usize| {
        let series = row_of(chart, row);
        if series.is_multiple_of(every) { chart.series[series].name.as_str() } else { "" }
    };
    row_labels(canvas, outer, &(0..chart.series.len()).map(label).collect::<Vec<_>>())
}

/// A panel's cells with their colour scale.
struct Heatmap<'a> {
    chart: &'a Chart,
    panel: &'a Panel,
    /// The area of the cells. The colour key lies above it.
    area: Area,
    scale: Scale,
    is_logarithmic: bool,
}

impl Heatmap<'_> {
    fn cell_width(&self) -> f64 {
        self.area.width() / self.panel.steps.len() as f64
    }

    fn cell_height(&self) -> f64 {
        self.area.height() / self.chart.series.len() as f64
    }

    fn cell(&self, series: usize, step: usize) -> Area {
        let left = self.area.left + step as f64 * self.cell_width();
        let top = self.area.top + row_of(self.chart, series) as f64 * self.cell_height();
        Area { left, top, right: left + self.cell_width(), bottom: top + self.cell_height() }
    }

    /// The index of a mark's shade; `SHADES` itself if it has no value.
    fn shade(&self, mark: &Mark) -> usize {
        let value = mark.best.value;
        if !value.is_finite() {
            return SHADES;
        }
        let level =
            if self.is_logarithmic { self.scale.logarithmic_level(value) } else { self.scale.level(value) };
        (level * (SHADES - 1) as f64).round() as usize
    }

    fn paint_of(&self, shade: usize) -> Paint {
        let level = shade as f64 / (SHADES - 1) as f64;
        match shade {
            SHADES => Paint::Grid,
            _ if self.panel.scale.is_change() => {
                Paint::Own { light: diverging(level), dark: diverging_in_the_dark(level) }
            }
            _ => Paint::fixed(sequential(level)),
        }
    }

    /// Colours the cells and the key.
    fn fill(&self, canvas: &mut Canvas) {
        let mut by_shade: Vec<Vec<Area>> = vec![Vec::new(); SHADES + 1];
        for (series, marks) in self.panel.marks.iter().enumerate() {
            let mut step = 0;
            for run in marks.chunk_by(|a, b| self.shade(a) == self.shade(b)) {
                let right = self.cell(series, step + run.len() - 1).right;
                by_shade[self.shade(&run[0])].push(Area { right, ..self.cell(series, step) });
                step += run.len();
            }
        }
        let slice = self.area.width() / SHADES as f64;
        for (shade, areas) in by_shade.iter_mut().enumerate().take(SHADES) {
            let left = self.area.left + shade as f64 * slice;
            areas.push(Area {
                left,
                top: self.area.top - 16.0,
                right: left + slice,
                bottom: self.area.top - 8.0,
            });
        }
        for (shade, areas) in by_shade.iter().enumerate().filter(|(_, areas)| !areas.is_empty()) {
            canvas.boxes(areas, self.paint_of(shade));
        }
    }

    fn label_key(&self, canvas: &mut Canvas) {
        let y = self.area.top - 25.0;
        let low = self.end_of_key(self.scale.low);
        let high = self.end_of_key(self.scale.high);
        canvas.text(&low, (self.area.left, y), TICK, TextAnchor::Left);
        canvas.text(&high, (self.area.right, y), TICK, TextAnchor::Right);
        let room = self.area.width() - 2.0 * TICK.width(&low).max(TICK.width(&high)) - 12.0;
        let titles = if self.is_logarithmic {
            vec![format!("{}, on a log scale", self.panel.value_title), "log scale".into()]
        } else {
            vec![self.panel.value_title.clone()]
        };
        if let Some(title) = titles.iter().find(|title| TICK.width(title) <= room) {
            canvas.text(title, (self.area.centre().0, y), TICK, TextAnchor::Centre);
        }
    }

    /// An end of the colour scale, as the cell that has that value shows it.
    fn end_of_key(&self, end: f64) -> String {
        if self.is_negligible(end) {
            return NEARLY_ZERO.into();
        }
        let mark = self.chart.marks().find(|mark| mark.best.value == end);
        self.panel.shown(mark.unwrap_or(&Mark::of(Estimate::exact(end))))
    }

    /// Whether its digits would overrun a cell, and mean nothing beside those of the greatest value.
    fn is_negligible(&self, value: f64) -> bool {
        let greatest = self.scale.high.max(-self.scale.low);
        let is_tiny = value != 0.0 && value.abs() < f64::min(0.01, greatest * 1e-4);
        is_tiny && self.panel.unit == DisplayUnit::Number && !self.is_logarithmic
    }

    fn label_cells(&self, canvas: &mut Canvas) {
        let width = self.cell_width();
        if width < 28.0 || self.cell_height() < 14.0 {
            return;
        }
        let size = if width < 46.0 { 10.0 } else { 11.0 };
        for (series, marks) in self.panel.marks.iter().enumerate() {
            for (step, mark) in marks.iter().enumerate() {
                let font = Font { size, paint: self.paint_of(self.shade(mark)).contrasting(), bold: false };
                let text = if self.panel.scale.is_change() {
                    change_in_cell(mark.best.value, self.panel.unit, width)
                } else if self.is_negligible(mark.best.value) {
                    NEARLY_ZERO.into()
                } else {
                    in_cell(mark.best, self.panel.unit, width)
                };
                canvas.text(&text, self.cell(series, step).centre(), font, TextAnchor::Centre);
            }
        }
    }

    fn hover(&self) -> Hover {
        let steps = (0..self.panel.steps.len()).map(|step| self.cell(0, step).centre().0);
        Hover::new(self.area, steps, Shape::Cells { rises: self.chart.series_are_numbers })
    }
}

/// A value with no more digits than fit, yet never rounded to certainty.
fn in_cell(estimate: Estimate, unit: DisplayUnit, width: f64) -> String {
    let value = estimate.value;
    if width >= 54.0 || !value.is_finite() {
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

/// A change with no more digits than fit. The key has its unit.
fn change_in_cell(change: f64, unit: DisplayUnit, width: f64) -> String {
    let change = if unit == DisplayUnit::Percent { change * 100.0 } else { change };
    let digits = if width >= 54.0 || change.abs() >= 100.0 { 3 } else { 2 };
    let short = signed(significant(change, digits));
    if TICK.width(&short) <= width + 4.0 || change.abs() >= 0.1 { short } else { NEARLY_ZERO.into() }
}

/// Labels every so many of `count` steps: a round number of them that leaves at most `most`.
fn label_stride(count: usize, most: f64) -> usize {
    [1, 2, 4, 5, 10, 20, 25, 50, 100]
        .into_iter()
        .find(|&every| count.div_ceil(every) as f64 <= most)
        .unwrap_or(count)
}

/// Draws the columns' labels and the x title. Returns how far down they reach.
fn column_labels(canvas: &mut Canvas, chart: &Chart, panel: &Panel, area: Area) -> f64 {
    let pitch = area.width() / panel.steps.len() as f64;
    let widest = panel.steps.iter().map(|step| TICK.width(&step.label)).fold(0.0, f64::max);
    let is_turned = !chart.is_numeric && widest + 6.0 > pitch;
    let every = label_stride(
        panel.steps.len(),
        area.width() / if is_turned { 12.0 } else { widest + if chart.is_numeric { 12.0 } else { 5.0 } },
    );
    let depth = if is_turned { widest.min(LONGEST_TURNED) - 10.0 } else { 0.0 };
    let turned = fitted_in_line(TICK, &panel.step_labels(), LONGEST_TURNED);
    for (column, step) in panel.steps.iter().enumerate().step_by(every) {
        let x = area.left + (column as f64 + 0.5) * pitch;
        if is_turned {
            canvas.text(&turned[column], (x, area.bottom + 6.0), TICK, TextAnchor::Hanging);
        } else {
            canvas.text(&step.label, (x, area.bottom + 14.0), TICK, TextAnchor::Centre);
        }
    }
    canvas.text(
        &LABEL.fit(&chart.x_title, area.width()),
        (area.centre().0, area.bottom + depth + 34.0),
        LABEL,
        TextAnchor::Centre,
    );
    area.bottom + depth + BELOW
}
