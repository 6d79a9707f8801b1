//! The page's charts.

use maud::{Markup, PreEscaped, html};
use rayon::prelude::*;
use serde::Serialize;

use super::assets;
use crate::report::chart::{Chart, Hover, NARROW, WIDE};

/// What `picture.js` reads. Values are text already, so that it rounds nothing itself.
#[derive(Serialize)]
struct ChartData<'a> {
    series: Vec<&'a str>,
    panels: Vec<PanelData<'a>>,
    /// For the wide picture and the narrow one, where each panel lies.
    layouts: [Vec<Hover>; 2],
}

#[derive(Serialize)]
struct PanelData<'a> {
    steps: Vec<&'a str>,
    /// For each series, its values joined by tabs.
    values: Vec<String>,
}

pub(super) fn section(charts: &[Chart]) -> Markup {
    let figures: Vec<Markup> = charts.par_iter().map(figure).collect();
    let (main, aside) = figures.split_at(charts.partition_point(|chart| !chart.is_aside));
    html! {
        section #charts {
            h2 { "Charts" }
            p.muted { "Point at a chart, or touch it, for its values. Choose a name in a legend to hide or show its series." }
            @for figure in main { (figure) }
            @if !aside.is_empty() {
                details { summary { "More charts, each of a few contenders" } @for figure in aside { (figure) } }
            }
        }
    }
}

fn figure(chart: &Chart) -> Markup {
    let ([wide, narrow], data) = chart_data(chart);
    html! {
        figure {
            figcaption { (chart.subtitle) }
            div.wide { (PreEscaped(wide)) }
            div.narrow { (PreEscaped(narrow)) }
            (assets::data(&data))
        }
    }
}

fn chart_data(chart: &Chart) -> ([String; 2], ChartData<'_>) {
    let wide = chart.draw_bare(WIDE);
    let narrow = chart.draw_bare(NARROW);
    let panels = chart.panels.iter().map(|panel| PanelData {
        steps: panel.steps.iter().map(|step| step.label.as_str()).collect(),
        values: panel
            .marks
            .iter()
            .map(|marks| marks.iter().map(|mark| panel.shown(mark)).collect::<Vec<_>>().join("\t"))
            .collect(),
    });
    let series = chart.series.iter().map(|series| series.name.as_str()).collect();
    (
        [wide.svg, narrow.svg],
        ChartData { series, panels: panels.collect(), layouts: [wide.hovers, narrow.hovers] },
    )
}
