//! The page's charts.

use maud::{Markup, PreEscaped, html};
use rayon::prelude::*;

use super::assets;
use crate::report::chart::{Chart, NARROW, Picture, WIDE};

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
    html! {
        figure data-name=(chart.name) {
            figcaption { (chart.subtitle) }
            div.wide { (picture(chart.draw_bare(WIDE))) }
            div.narrow { (picture(chart.draw_bare(NARROW))) }
        }
    }
}

fn picture(Picture { svg, tips }: Picture) -> Markup {
    html! { (PreEscaped(svg)) (assets::data(&tips)) }
}
