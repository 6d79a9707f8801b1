//! The page's tables: the ranking, and a row for each point.

use maud::{Markup, html};

use super::assets;
use crate::analysis::Results;
use crate::error::printable;
use crate::number::grouped;
use crate::report::leaders::LeaderTable;
use crate::report::overview::Overview;
use crate::report::rows::Rows;

/// The table's share of the page. Other rows are left to `results.csv`.
const TABLE_BYTES: usize = 3_000_000;
const MOST_LEADERS: usize = 50;

pub(super) fn section(results: &Results<'_>) -> Markup {
    let overview = Overview::of(results);
    let (rows, basis) = rows(results, &overview);
    html! {
        section #table {
            h2 { "Table" }
            p.muted {
                "Values are exact where the solver has an answer. Choose a heading to sort by it."
                @if rows.len() < results.points() {
                    " These are " (grouped(rows.len() as u64)) " of the rows: " (basis.unwrap_or("an even spread"))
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
            (assets::data(&rows))
        }
    }
}

/// As many of the table's rows as fit, each with its cells joined by tabs, and what they were chosen by.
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

/// Only where the main table cannot be sorted into it.
pub(super) fn ranking_section(results: &Results<'_>) -> Markup {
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
