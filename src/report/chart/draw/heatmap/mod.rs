//! A panel of two axes, with the value as a colour and, where there is room, as a number.

mod cell_text;
mod shades;

use super::canvas::{Area, Canvas, TextAnchor};
use super::font::{Font, LABEL, TICK};
use super::labels::fitted_in_line;
use super::plot::{AxisLines, BELOW, Coordinate, Plot};
use super::rows::Rows;
use super::ruler::Ruler;
use super::surface::{Drawn, Group, Surface};
use super::tips::{Hover, Shape};
use super::usual_height;
use crate::report::chart::{Chart, Panel};
use shades::{SHADES, Shades};

const KEY_HEIGHT: f64 = 34.0;
/// The room for the title of the rows.
const TITLE_WIDTH: f64 = 22.0;
/// The most that a turned label may take.
const LONGEST_TURNED: f64 = 150.0;
/// An axis of numbers with more steps than this gets ticks, not a label for each.
const MOST_LABELS: usize = 16;

/// A panel's rows and columns, with their labels.
struct CellGrid {
    rows: Rows,
    /// The width of a cell.
    pitch: f64,
    /// Every so many columns have a label.
    stride: usize,
    /// How much further down their labels reach, if they are turned to fit.
    turned_depth: Option<f64>,
}

impl CellGrid {
    fn of(chart: &Chart, panel: &Panel, width: f64) -> Self {
        let count = chart.series.len();
        let height = usual_height(width);
        let has_ticks = chart.series_are_numbers && count > MOST_LABELS;
        let every = if has_ticks { label_stride(count, height / 30.0) } else { 1 };
        let label = |row: usize| {
            let series = row_of(chart, row);
            if series.is_multiple_of(every) { chart.series[series].name.as_str() } else { "" }
        };
        let pitch = height / count as f64;
        let pitch = if has_ticks { pitch } else { pitch.clamp(22.0, 40.0) };
        let rows = Rows::new(&(0..count).map(label).collect::<Vec<_>>(), pitch, width - TITLE_WIDTH);

        let width = width - TITLE_WIDTH - rows.indent;
        let pitch = width / panel.steps.len() as f64;
        let widest = panel.steps.iter().map(|step| TICK.width(&step.label)).fold(0.0, f64::max);
        let is_turned = !chart.is_numeric && widest + 6.0 > pitch;
        let spacing = if is_turned { 12.0 } else { widest + if chart.is_numeric { 12.0 } else { 5.0 } };
        let turned_depth = is_turned.then(|| widest.min(LONGEST_TURNED) - 10.0);
        Self { rows, pitch, stride: label_stride(panel.steps.len(), width / spacing), turned_depth }
    }

    /// The middle of each labelled column, with its label.
    fn column_labels(&self, panel: &Panel) -> impl Iterator<Item = (f64, String)> + use<> {
        let room = if self.turned_depth.is_some() { LONGEST_TURNED } else { f64::INFINITY };
        let labels = fitted_in_line(TICK, &panel.step_labels(), room).into_iter().enumerate();
        labels.step_by(self.stride).map(|(column, label)| (column as f64 + 0.5, label))
    }
}

pub(super) fn height(chart: &Chart, panel: &Panel, width: f64) -> f64 {
    let grid = CellGrid::of(chart, panel, width);
    key_height(chart) + grid.rows.height() + grid.turned_depth.unwrap_or(0.0) + BELOW
}

/// Categories have their key in the chart's legend.
fn key_height(chart: &Chart) -> f64 {
    if chart.categories.is_empty() { KEY_HEIGHT } else { 0.0 }
}

/// Draws one panel, and returns where its cells are.
pub(super) fn draw<S: Surface>(
    canvas: &Canvas<S>,
    chart: &Chart,
    panel: &Panel,
    outer: Area,
) -> Drawn<S, Hover> {
    let grid = CellGrid::of(chart, panel, outer.width());
    let top = outer.top + key_height(chart);
    let area = Area {
        left: outer.left + TITLE_WIDTH + grid.rows.indent,
        top,
        bottom: top + grid.rows.height(),
        ..outer
    };
    let mut columns = Ruler::unlabelled(0.0..panel.steps.len() as f64);
    if grid.turned_depth.is_none() {
        columns.ticks.extend(grid.column_labels(panel));
    }
    let mut plot = Plot::new(canvas, outer, area, columns, grid.rows.ruler())?;
    plot.y_axis(&LABEL.fit(&chart.series_title, area.height() + 60.0), LABEL, AxisLines::None)?;
    // A mesh can turn a label, but only about its middle.
    for (column, label) in grid.column_labels(panel).filter(|_| grid.turned_depth.is_some()) {
        plot.label(&label, (column, f64::INFINITY), (0.0, 6.0), TICK, TextAnchor::Hanging)?;
    }
    plot.x_axis(&chart.x_title, AxisLines::None)?;

    let shades = Shades::of(chart, panel);
    grid.rows.draw_labels_above(&mut plot)?;
    draw_cells(&mut plot, chart, panel, &grid.rows, &shades)?;
    let has_numbers = chart.categories.is_empty();
    if has_numbers {
        draw_key(canvas, Area { top: top - 16.0, bottom: top - 8.0, ..area }, panel, &shades)?;
    }
    if has_numbers && grid.pitch >= 28.0 && grid.rows.pitch >= 14.0 {
        let size = if grid.pitch < 46.0 { 10.0 } else { 11.0 };
        for (series, marks) in panel.marks.iter().enumerate() {
            for (step, mark) in marks.iter().enumerate() {
                let font =
                    Font { size, paint: shades.paint(shades.of_mark(mark)).contrasting(), bold: false };
                let middle = (step as f64 + 0.5, grid.rows.middle(row_of(chart, series)));
                let text = cell_text::of(panel, mark, &shades, grid.pitch);
                plot.label(&text, middle, (0.0, 0.0), font, TextAnchor::Centre)?;
            }
        }
    }
    let middles = (0..panel.steps.len()).map(|step| plot.pixel_at((step as f64 + 0.5, 0.0)).0);
    Ok(Hover::new(area, middles, Shape::Cells { rises: chart.series_are_numbers }))
}

/// The row of a series, from the top: numbers grow upward, and a list reads downward. It is its own inverse.
fn row_of(chart: &Chart, series: usize) -> usize {
    if chart.series_are_numbers { chart.series.len() - 1 - series } else { series }
}

/// Draws a series for each shade. Like neighbours in a row are one rectangle, which keeps a large grid small.
fn draw_cells<S: Surface>(
    plot: &mut Plot<'_, S>,
    chart: &Chart,
    panel: &Panel,
    rows: &Rows,
    shades: &Shades<'_>,
) -> Drawn<S> {
    let mut by_shade: Vec<Vec<[Coordinate; 2]>> = vec![Vec::new(); SHADES + 1];
    for (series, marks) in panel.marks.iter().enumerate() {
        let row = row_of(chart, series);
        let mut left = 0.0;
        for run in marks.chunk_by(|a, b| shades.of_mark(a) == shades.of_mark(b)) {
            let right = left + run.len() as f64;
            by_shade[shades.of_mark(&run[0])].push([(left, rows.top(row)), (right, row as f64 + 1.0)]);
            left = right;
        }
    }
    let mut series = by_shade.into_iter().enumerate().filter(|(_, cells)| !cells.is_empty());
    plot.canvas.group(Group::Cells, || {
        series.try_for_each(|(shade, cells)| plot.rectangles(cells, shades.paint(shade)))
    })
}

/// Draws the colour key in `area`, with its ends and its title above.
fn draw_key<S: Surface>(canvas: &Canvas<S>, area: Area, panel: &Panel, shades: &Shades<'_>) -> Drawn<S> {
    let mut key =
        Plot::new(canvas, area, area, Ruler::unlabelled(0.0..SHADES as f64), Ruler::unlabelled(0.0..1.0))?;
    let slice = |shade: usize| {
        key.rectangles([[(shade as f64, 0.0), (shade as f64 + 1.0, 1.0)]], shades.paint(shade))
    };
    canvas.group(Group::Cells, || (0..SHADES).try_for_each(slice))?;

    let y = area.top - 9.0;
    let [low, high] = shades.ends();
    canvas.text(&low, (area.left, y), TICK, TextAnchor::Left)?;
    canvas.text(&high, (area.right, y), TICK, TextAnchor::Right)?;
    let room = area.width() - 2.0 * TICK.width(&low).max(TICK.width(&high)) - 12.0;
    let titles = if shades.is_logarithmic {
        vec![format!("{}, on a log scale", panel.value_title), "log scale".into()]
    } else {
        vec![panel.value_title.clone()]
    };
    let title = titles.into_iter().find(|title| TICK.width(title) <= room).unwrap_or_default();
    canvas.text(&title, (area.centre().0, y), TICK, TextAnchor::Centre)
}

/// Labels every so many of `count` steps: a round number of them that leaves at most `most`.
fn label_stride(count: usize, most: f64) -> usize {
    [1, 2, 4, 5, 10, 20, 25, 50, 100]
        .into_iter()
        .find(|&every| count.div_ceil(every) as f64 <= most)
        .unwrap_or(count)
}
