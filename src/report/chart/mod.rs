//! Charts: `plan` chooses them, `gather` collects each `measure`'s numbers, `frame` lays them out, and
//! `curves`, `bars` and `heatmap` fill the panels. Only `canvas` knows plotters, and only `png` resvg.

mod axes;
mod bars;
mod canvas;
mod curves;
mod frame;
mod gather;
mod heatmap;
mod histogram;
mod measure;
mod palette;
mod plan;
mod png;

use serde::Serialize;

pub(super) use plan::plan;
pub(super) use png::png;

use crate::analysis::Estimate;
use crate::scenario::ChartKind;
use palette::Stroke;

/// Widths in pixels: of the files, and of the page's charts on a phone.
pub(super) const WIDE: f64 = 960.0;
pub(super) const NARROW: f64 = 400.0;

/// Panels of the same series, side by side.
pub(super) struct Chart {
    /// The file's stem: letters, digits, `_` and `-`.
    pub name: String,
    pub title: String,
    pub subtitle: String,
    kind: ChartKind,
    x_title: String,
    /// The steps along x are numbers, not categories.
    is_numeric: bool,
    /// What the series are: the legend's title, or a heatmap's y axis.
    series_title: String,
    pub series: Vec<Series>,
    /// The series are steps along a number line.
    series_positions: Option<Vec<f64>>,
    pub panels: Vec<Panel>,
    /// The fixed stats, the trials and the seed, and how to read the marks.
    footer: Vec<String>,
}

pub(super) struct Series {
    pub name: String,
    stroke: Stroke,
}

pub(super) struct Panel {
    /// The point from which its series and steps are counted.
    origin: usize,
    title: String,
    /// What is measured. Panels that agree in it share a scale.
    value_title: String,
    pub is_share: bool,
    pub steps: Vec<Step>,
    /// For each series, a mark at each step.
    pub marks: Vec<Vec<Mark>>,
    /// Where the lead changes, and who takes it.
    crossings: Vec<(f64, String)>,
}

#[derive(Clone)]
pub(super) struct Step {
    position: f64,
    pub label: String,
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// The exact value, where there is one.
    pub best: Estimate,
    sampled: Estimate,
}

pub(super) struct Picture {
    pub svg: String,
    pub hovers: Vec<Hover>,
}

/// Where a panel's marks were drawn, in pixels, for the page's tooltips.
#[derive(Serialize)]
pub(super) struct Hover {
    /// Left, top, right and bottom.
    area: [f32; 4],
    /// Each step's place: across the panel, or down it for bars.
    steps: Vec<f32>,
    sideways: bool,
    /// Each series' place down a heatmap.
    rows: Vec<f32>,
}

impl Hover {
    fn new(area: canvas::Area, steps: impl Iterator<Item = f64>) -> Self {
        let area = [area.left, area.top, area.right, area.bottom].map(pixel);
        Self { area, steps: steps.map(pixel).collect(), sideways: false, rows: Vec::new() }
    }
}

fn pixel(position: f64) -> f32 {
    ((position * 10.0).round() / 10.0) as f32
}
