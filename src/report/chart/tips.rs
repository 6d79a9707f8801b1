//! What the page's tooltips read of one picture. Values are text already, so that the page rounds nothing itself.

use serde::Serialize;

use super::canvas::Area;
use super::{Chart, Panel};

#[derive(Serialize)]
pub(in crate::report) struct Tips {
    series: Vec<String>,
    panels: Vec<PanelTips>,
}

#[derive(Serialize)]
struct PanelTips {
    steps: Vec<String>,
    /// For each series, its values joined by tabs.
    values: Vec<String>,
    hover: Hover,
}

/// Where a panel's marks were drawn, in pixels.
#[derive(Serialize)]
pub(super) struct Hover {
    /// Left, top, right and bottom.
    pub area: [f32; 4],
    /// Each step's place: across the panel, or down it for bars.
    pub steps: Vec<f32>,
    pub sideways: bool,
    /// Each series' place down a heatmap.
    pub rows: Vec<f32>,
}

impl Tips {
    pub(super) fn of(chart: &Chart, hovers: Vec<Hover>) -> Self {
        Self {
            series: chart.series.iter().map(|series| series.name.clone()).collect(),
            panels: chart
                .panels
                .iter()
                .zip(hovers)
                .map(|(panel, hover)| PanelTips::of(panel, hover))
                .collect(),
        }
    }
}

impl PanelTips {
    fn of(panel: &Panel, hover: Hover) -> Self {
        let values =
            panel.marks.iter().map(|marks| marks.iter().map(|mark| panel.shown(mark)).collect::<Vec<_>>());
        Self {
            steps: panel.steps.iter().map(|step| step.label.clone()).collect(),
            values: values.map(|values| values.join("\t")).collect(),
            hover,
        }
    }
}

impl Hover {
    pub fn new(area: Area, steps: impl Iterator<Item = f64>) -> Self {
        let area = [area.left, area.top, area.right, area.bottom].map(pixel);
        Self { area, steps: steps.map(pixel).collect(), sideways: false, rows: Vec::new() }
    }
}

pub(super) fn pixel(position: f64) -> f32 {
    ((position * 10.0).round() / 10.0) as f32
}
