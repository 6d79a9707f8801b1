//! A report as one page that needs no other file, and the gallery of a folder's reports.

mod fight;
mod gallery;
mod inputs;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;
use serde::Serialize;

pub(crate) use gallery::{Card, gallery};

use super::chart::{Chart, Hover, NARROW, WIDE};
use super::findings::{self, Expected};
use super::leaders::LeaderTable;
use super::overview::Overview;
use super::rows::Rows;
use super::words::capitalised;
use crate::analysis::Results;
use crate::error::printable;
use crate::number::{counted, grouped};

/// Marks a page as ours to replace.
const GENERATOR: &str = "hitcurve";
/// The table's share of the page. Other rows are left to `results.csv`.
const TABLE_BYTES: usize = 3_000_000;
const MOST_LEADERS: usize = 50;

/// What `page.js` reads. Values are text already, so that it rounds nothing itself.
#[derive(Serialize)]
struct Data<'a> {
    charts: Vec<ChartData<'a>>,
    /// Each row's cells, joined by tabs.
    rows: Vec<String>,
}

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

fn shell(title: &str, more_style: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="generator" content=(GENERATOR);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(more_style)) }
            }
            body { (body) }
        }
        "\n"
    };
    page.into_string()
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

pub(super) fn page(results: &Results<'_>, charts: &[Chart]) -> String {
    let scenario = results.scenario();
    let overview = Overview::of(results);
    let (pictures, chart_data): (Vec<_>, Vec<_>) = charts.par_iter().map(chart_data).unzip();
    let (rows, basis) = rows(results, &overview);
    let data = Data { charts: chart_data, rows };
    // Inside a script element, `<` is all that could end it early.
    let json = serde_json::to_string(&data).unwrap_or_default().replace('<', "\\u003c");

    let figures = |are_aside: bool| {
        html! {
            @for (chart, [wide, narrow]) in charts.iter().zip(&pictures).filter(|(chart, _)| chart.is_aside == are_aside) {
                figure {
                    figcaption { (chart.subtitle) }
                    div.wide { (PreEscaped(wide)) }
                    div.narrow { (PreEscaped(narrow)) }
                }
            }
        }
    };

    let body = html! {
        header {
            h1 { (scenario.title()) }
            p.muted { (counted(results.points(), "point")) ", " (findings::method(results)) }
        }
        (findings_section(results))
        section {
            h2 { "Charts" }
            p.muted { "Point at a chart, or touch it, for its values. Choose a name in a legend to hide or show its series." }
            (figures(false))
            @if charts.iter().any(|chart| chart.is_aside) {
                details { summary { "More charts, each of a few contenders" } (figures(true)) }
            }
        }
        (ranking_section(results))
        section {
            h2 { "Table" }
            p.muted {
                "Values are exact where the solver has an answer. Choose a heading to sort by it."
                @if data.rows.len() < results.points() {
                    " These are " (grouped(data.rows.len() as u64)) " of the rows: " (basis.unwrap_or("an even spread"))
                    ". results.csv has them all."
                }
            }
            div.scroll {
                table #results {
                    thead { tr { @for name in overview.header() { th scope="col" { button type="button" { (name) } } } } }
                    tbody {}
                }
            }
            button #more type="button" hidden { "Show more rows" }
        }
        @if let Some(plan) = scenario.fight() { (fight::section(scenario, &plan.terms)) }
        (inputs::section(results.given_scenario()))
        section {
            h2 { "How this was made" }
            @if let Some(sentence) = findings::agreement(results.agreement(), scenario) { p { (sentence) } }
            @for warning in scenario.diagnostics().iter().chain(results.diagnostics()) { p { "Note: " (warning.message()) } }
            @for caveat in findings::caveats(scenario) { p { (caveat) } }
            p { "To make it again, run this beside the scenario file:" }
            pre { code { (findings::command(results)) } }
        }
        div #tooltip role="status" hidden {}
        script #data type="application/json" { (PreEscaped(json)) }
        script type="module" { (PreEscaped(include_str!("page.js"))) }
    };
    shell(scenario.title(), if scenario.fight().is_some() { fight::STYLE } else { "" }, &body)
}

/// As many of the table's rows as fit, and what they were chosen by.
fn rows(results: &Results<'_>, overview: &Overview<'_>) -> (Vec<String>, Option<&'static str>) {
    let mut shown = Rows::many(results, results.points());
    loop {
        let mut rows = Vec::new();
        let mut bytes = 0;
        for &point in &shown.points {
            let cells: Vec<String> = overview.row(point).iter().map(|cell| printable(cell)).collect();
            let row = cells.join("\t");
            bytes += row.len() + overview.columns() + 4;
            if bytes > TABLE_BYTES {
                break;
            }
            rows.push(row);
        }
        if rows.len() == shown.points.len() || rows.is_empty() {
            return (rows, shown.basis);
        }
        // Other rows may be longer, so it leaves some room.
        shown = Rows::many(results, (rows.len() - rows.len() / 20).max(1));
    }
}

fn findings_section(results: &Results<'_>) -> Markup {
    html! {
        section {
            h2 { "Findings" }
            ul #findings {
                @for sentence in findings::all(results) { li { (sentence) } }
                @for Expected { holds, condition, failures } in findings::expectations(results) {
                    li {
                        @if holds { strong.holds { "Holds: " } } @else { strong.fails { "Fails: " } }
                        code { (condition) }
                        @for failure in failures { br; (capitalised(&failure)) "." }
                    }
                }
            }
        }
    }
}

/// Only where the main table cannot be sorted into it.
fn ranking_section(results: &Results<'_>) -> Markup {
    let table = LeaderTable::of(results, MOST_LEADERS).filter(|table| table.contenders < results.points());
    let Some(LeaderTable { header, rows, contenders }) = table else { return html! {} };
    html! {
        section {
            h2 { "Ranking" }
            @if rows.len() < contenders {
                p.muted { "These are the best " (MOST_LEADERS) ", and the baseline; ranking.csv has the rest." }
            }
            div.scroll {
                table #ranking {
                    thead { tr { @for name in header { th scope="col" { (name) } } } }
                    tbody { @for row in rows { tr { @for cell in row { td { (printable(&cell)) } } } } }
                }
            }
        }
    }
}
