//! A panel of two axes, with the value as a colour and, where there is room, as a number.

use super::axes::{BELOW, LABEL, Scale, TICK, row_labels};
use super::canvas::{Anchor, Area, Canvas, Font, Pen};
use super::palette::{Colour, GRID, sequential, text_on};
use super::{Chart, Hover, Panel, pixel};
use crate::analysis::Estimate;

/// Cells of one shade share a path, which keeps a large grid small.
const SHADES: usize = 64;
const KEY_HEIGHT: f64 = 34.0;
/// An axis of numbers with more steps than this gets ticks, not a label for each.
const MOST_LABELS: usize = 16;

pub(super) fn draw(canvas: &mut Canvas, chart: &Chart, panel: &Panel, outer: Area) -> (Hover, f64) {
    let scale = Scale::of_values(chart, panel);
    let (rows, columns) = (chart.series.len(), panel.steps.len());
    let top = outer.top + KEY_HEIGHT;
    let positions = chart.series_positions.as_deref().filter(|_| rows > MOST_LABELS);
    let height = if positions.is_some() {
        outer.height()
    } else {
        (rows as f64 * 22.0).max(outer.height().min(rows as f64 * 40.0))
    };
    let outer = Area { top, bottom: top + height, ..outer };
    // Numbers grow upward, as on any axis; a list reads downward.
    let row_of = |series: usize| if chart.series_positions.is_some() { rows - 1 - series } else { series };

    let (area, bottom) = canvas.draw(|pen| {
        pen.text(
            &LABEL.fit(&chart.series_title, height + 60.0),
            (outer.left + 6.0, outer.centre().1),
            LABEL,
            Anchor::Upward,
        );
        let every = if positions.is_some() { label_stride(rows, height / 30.0) } else { 1 };
        let blank = String::new();
        let labels = (0..rows)
            .map(row_of)
            .map(|series| if series % every == 0 { &chart.series[series].name } else { &blank });
        let area = row_labels(pen, Area { left: outer.left + 22.0, ..outer }, labels);
        (area, column_labels(pen, chart, panel, area))
    });
    let (width, height) = (area.width() / columns as f64, area.height() / rows as f64);
    let cell = |series: usize, step: usize| {
        let (left, top) = (area.left + step as f64 * width, area.top + row_of(series) as f64 * height);
        Area { left, top, right: left + width, bottom: top + height }
    };

    let is_logarithmic = scale.needs_logarithms();
    let level = |value: f64| match is_logarithmic {
        true => (libm::log(value / scale.low) / libm::log(scale.high / scale.low)).min(1.0),
        false => scale.level(value),
    };
    let shade_of = |value: f64| {
        if value.is_finite() { (level(value) * (SHADES - 1) as f64).round() as usize } else { SHADES }
    };
    let mut by_shade: Vec<Vec<Area>> = vec![Vec::new(); SHADES + 1];
    for (series, marks) in panel.marks.iter().enumerate() {
        let mut step = 0;
        for run in marks.chunk_by(|a, b| shade_of(a.best.value) == shade_of(b.best.value)) {
            by_shade[shade_of(run[0].best.value)]
                .push(Area { right: cell(series, step + run.len() - 1).right, ..cell(series, step) });
            step += run.len();
        }
    }
    for (shade, areas) in by_shade.iter_mut().enumerate() {
        let slice = area.width() / SHADES as f64;
        let left = area.left + shade as f64 * slice;
        areas.extend((shade < SHADES).then_some(Area {
            left,
            top: top - 16.0,
            right: left + slice,
            bottom: top - 8.0,
        }));
        if !areas.is_empty() {
            canvas.boxes(areas, colour_of(shade));
        }
    }
    canvas.draw(|pen| {
        let ends = [scale.low, scale.high].map(|end| end_of_key(chart, panel, end));
        pen.text(&ends[0], (area.left, top - 25.0), TICK, Anchor::Left);
        pen.text(&ends[1], (area.right, top - 25.0), TICK, Anchor::Right);
        let room = area.width() - 2.0 * TICK.width(&ends[0]).max(TICK.width(&ends[1])) - 12.0;
        let titles = match is_logarithmic {
            true => vec![format!("{}, on a log scale", panel.value_title), "log scale".into()],
            false => vec![panel.value_title.clone()],
        };
        let fitting = titles.iter().find(|title| TICK.width(title) <= room);
        fitting.inspect(|title| pen.text(title, (area.centre().0, top - 25.0), TICK, Anchor::Centre));
        for (series, marks) in panel.marks.iter().enumerate().filter(|_| width >= 28.0 && height >= 14.0) {
            for (step, mark) in marks.iter().enumerate() {
                let font = Font {
                    size: if width < 46.0 { 10.0 } else { 11.0 },
                    colour: text_on(colour_of(shade_of(mark.best.value))),
                    bold: false,
                };
                pen.text(
                    &in_cell(mark.best, panel.is_share, width),
                    cell(series, step).centre(),
                    font,
                    Anchor::Centre,
                );
            }
        }
    });
    let rows = (0..rows).map(|series| pixel(cell(series, 0).centre().1)).collect();
    (Hover { rows, ..Hover::new(area, (0..columns).map(|step| cell(0, step).centre().0)) }, bottom)
}

fn colour_of(shade: usize) -> Colour {
    if shade < SHADES { sequential(shade as f64 / (SHADES - 1) as f64) } else { GRID }
}

/// An end of the colour scale, as the cell that has that value shows it.
fn end_of_key(chart: &Chart, panel: &Panel, end: f64) -> String {
    let mut marks = chart.panels.iter().flat_map(|panel| panel.marks.iter().flatten());
    marks
        .find(|mark| mark.best.value == end)
        .map_or(Estimate::exact(end), |mark| mark.best)
        .show(panel.is_share)
}

/// A value with no more digits than fit, yet never rounded to certainty.
fn in_cell(value: Estimate, is_share: bool, width: f64) -> String {
    let is_certain = !value.is_sampled() && value.value.fract() == 0.0;
    match value.value {
        _ if width >= 54.0 || !value.value.is_finite() => value.show(is_share),
        0.0..0.01 if is_share && !is_certain => "<1%".into(),
        0.99..=1.0 if is_share && !is_certain => ">99%".into(),
        share if is_share => format!("{:.0}%", share * 100.0),
        number => crate::number::rounded(crate::number::significant(
            number,
            if number.abs() < 100.0 { 2 } else { 3 },
        )),
    }
}

/// Labels every so many of `count` steps: a round number of them that leaves at most `most`.
fn label_stride(count: usize, most: f64) -> usize {
    [1, 2, 4, 5, 10, 20, 25, 50, 100]
        .into_iter()
        .find(|&every| count.div_ceil(every) as f64 <= most)
        .unwrap_or(count)
}

/// Returns how far down the labels reach.
fn column_labels(pen: &Pen<'_>, chart: &Chart, panel: &Panel, area: Area) -> f64 {
    let pitch = area.width() / panel.steps.len() as f64;
    let widest = panel.steps.iter().map(|step| TICK.width(&step.label)).fold(0.0, f64::max);
    let is_turned = !chart.is_numeric && widest + 6.0 > pitch;
    let every = label_stride(
        panel.steps.len(),
        area.width() / if is_turned { 12.0 } else { widest + if chart.is_numeric { 12.0 } else { 5.0 } },
    );
    let depth = if is_turned { widest.min(130.0) - 10.0 } else { 0.0 };
    for (column, step) in panel.steps.iter().enumerate().step_by(every) {
        let x = area.left + (column as f64 + 0.5) * pitch;
        match is_turned {
            true => pen.text(&TICK.fit(&step.label, 130.0), (x, area.bottom + 6.0), TICK, Anchor::Hanging),
            false => pen.text(&step.label, (x, area.bottom + 14.0), TICK, Anchor::Centre),
        }
    }
    pen.text(
        &LABEL.fit(&chart.x_title, area.width()),
        (area.centre().0, area.bottom + depth + 34.0),
        LABEL,
        Anchor::Centre,
    );
    area.bottom + depth + BELOW
}
