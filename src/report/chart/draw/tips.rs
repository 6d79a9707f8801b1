//! What the page's tooltips read of one picture. Values are text already, so that the page rounds nothing itself.

use hitcurve_base::number::significant;
use serde::Serialize;

use super::canvas::Area;
use super::paint::{Paint, hex};
use crate::analysis::Estimate;
use crate::report::chart::before::{EarlierSeries, MatchedGhost};
use crate::report::chart::{Chart, Join, Mark, Panel};
use crate::report::words::gap;
use crate::scenario::ChartKind;

/// A chart of more marks leaves out their margins, which would double its data.
const MOST_MARGINS: usize = 2000;

/// A picture's tooltip data, as `spot.js` reads it.
#[derive(Serialize)]
pub(in crate::report) struct Tips {
    /// What stands before a step's label, and before a series' name.
    step_prefix: String,
    series_prefix: String,
    series: Vec<String>,
    /// Each series' colour, in the light theme and the dark. A heatmap's have none.
    colours: Vec<[String; 2]>,
    panels: Vec<PanelTips>,
}

/// One panel's tooltip data. Each text about marks is of one series, with a tab between steps.
#[derive(Serialize)]
struct PanelTips {
    title: String,
    measure: String,
    steps: Vec<String>,
    values: Vec<String>,
    /// How far a value's interval reaches, on its longer side.
    margins: Vec<String>,
    /// The values of a ghost, where they read otherwise.
    before: Vec<String>,
    #[serde(flatten)]
    hover: Hover,
}

/// Where a panel's marks were drawn, in pixels.
#[derive(Serialize)]
pub(super) struct Hover {
    /// Left, top, right and bottom.
    area: [f32; 4],
    /// Each step's place: across the panel, or down it for bars and layers.
    places: Vec<f32>,
    #[serde(flatten)]
    shape: Shape,
}

/// For each series and step, the pixel along the axis of values where its mark ends, if it has one.
type Ends = Vec<Vec<Option<i32>>>;

/// The geometry of a panel's marks, which `marker.js` outlines.
#[derive(Serialize)]
#[serde(tag = "shape", rename_all = "lowercase")]
pub(super) enum Shape {
    Points {
        ends: Ends,
    },
    Columns {
        ends: Ends,
        thickness: f32,
    },
    /// Bars abreast, each from `zero`.
    Bars {
        ends: Ends,
        thickness: f32,
        zero: f32,
    },
    /// Bars end to end.
    Layers {
        ends: Ends,
        thickness: f32,
        zero: f32,
    },
    /// A heatmap's cells. With `rises`, the first series is the bottom row.
    Cells {
        rises: bool,
    },
}

impl Tips {
    pub(super) fn of(chart: &Chart, hovers: Vec<Hover>, before: &MatchedGhost<'_>) -> Self {
        let has_margins = chart.marks().count() <= MOST_MARGINS;
        let panel = |(panel, hover): (&Panel, Hover)| PanelTips {
            title: panel.title.clone(),
            measure: panel.value_title.clone(),
            steps: panel.steps.iter().map(|step| step.label.clone()).collect(),
            values: texts(panel, |mark| {
                chart.category(mark).map_or_else(|| panel.shown(mark), |its| its.name.clone())
            }),
            margins: if has_margins { texts(panel, |mark| margin(panel, mark)) } else { Vec::new() },
            before: before
                .earlier_series(panel)
                .iter()
                .zip(&panel.marks)
                .map(|(previous, marks)| earlier(panel, marks, previous))
                .collect(),
            hover,
        };
        let coloured = chart.series.iter().filter(|_| chart.kind != ChartKind::Heatmap);
        let paints = coloured.map(|series| Paint::series(series.stroke.colour));
        Self {
            step_prefix: step_prefix(chart),
            series_prefix: series_prefix(chart),
            series: chart.series.iter().map(|series| series.name.clone()).collect(),
            colours: paints
                .map(|paint| [paint.light(), paint.dark()].map(|colour| hex(colour).to_string()))
                .collect(),
            panels: chart.panels.iter().zip(hovers).map(panel).collect(),
        }
    }
}

/// What stands before a step's label, as in `Defender AC 15`, `Damage 5 or more` and `Build: Plain`.
fn step_prefix(chart: &Chart) -> String {
    let title = chart.x_title.trim_end_matches(", at least");
    match title {
        "" => String::new(),
        _ if chart.is_numeric && chart.join != Join::HeldAfter => format!("{title} "),
        _ => format!("{title}: "),
    }
}

/// What stands before a series' name. A legend has the title of names already, but a number alone says nothing.
fn series_prefix(chart: &Chart) -> String {
    match chart.series_title.as_str() {
        title if chart.series_are_numbers => format!("{title} "),
        title if chart.kind == ChartKind::Heatmap && !title.is_empty() => format!("{title}: "),
        _ => String::new(),
    }
}

fn texts(panel: &Panel, text: impl Fn(&Mark) -> String) -> Vec<String> {
    panel.marks.iter().map(|marks| tabbed(marks.iter().map(&text))).collect()
}

/// Joins `texts` by tabs, dropping empty ones at the end.
fn tabbed(texts: impl Iterator<Item = String>) -> String {
    texts.collect::<Vec<_>>().join("\t").trim_end_matches('\t').into()
}

fn earlier(panel: &Panel, marks: &[Mark], previous: &EarlierSeries) -> String {
    tabbed(marks.iter().enumerate().map(|(step, mark)| {
        // It was sampled as finely as the present value.
        let like_now = |value: f64| Estimate::spanning(value, [value + mark.best.furthest().max(0.0)]);
        let text = previous.changed_at(step).map(|value| panel.shown(&Mark::of(like_now(value))));
        text.filter(|text| *text != panel.shown(mark)).unwrap_or_default()
    }))
}

fn margin(panel: &Panel, mark: &Mark) -> String {
    let reach = f64::max(mark.best.high - mark.best.value, mark.best.value - mark.best.low);
    // A share that was never seen, or always, is shown as its bound already.
    if !mark.best.is_sampled() || !reach.is_finite() || panel.shown(mark).starts_with(['<', '>']) {
        return String::new();
    }
    gap(Estimate::exact(significant(reach, 2)), panel.unit)
}

impl Hover {
    pub fn new(area: Area, places: impl Iterator<Item = f64>, shape: Shape) -> Self {
        let area = [area.left, area.top, area.right, area.bottom].map(pixel);
        Self { area, places: places.map(pixel).collect(), shape }
    }
}

/// Where each of a panel's marks ends. `end` gives the pixel of a series' mark at a step.
pub(super) fn ends(panel: &Panel, end: impl Fn(usize, usize) -> f64) -> Ends {
    let of_series = |(series, marks): (usize, &Vec<Mark>)| {
        let at = |step: usize| marks[step].best.value.is_finite().then(|| end(series, step).round() as i32);
        (0..marks.len()).map(at).collect()
    };
    panel.marks.iter().enumerate().map(of_series).collect()
}

/// Rounds to a tenth of a pixel, to keep the JSON short.
pub(super) fn pixel(position: f64) -> f32 {
    ((position * 10.0).round() / 10.0) as f32
}
