//! The page's charts. One picture of each stands in the page, and `figures.js` has the others as data.

use maud::{Markup, PreEscaped, html};
use rayon::prelude::*;
use serde::Serialize;

use super::pack::pack;
use super::{Viewpoint, assets};
use crate::report::chart::{Chart, NARROW, Picture, Planned, Tips, WIDE, without_repeats};

#[derive(Serialize)]
struct FigureData {
    /// Of the picture that stands in the page.
    is_narrow: bool,
    /// The other pictures at each width: a packed list of `Stored`.
    wide: Option<String>,
    narrow: Option<String>,
}

#[derive(Serialize)]
struct Stored<'a> {
    /// The option that is chosen in each selector.
    choice: &'a [usize],
    title: &'a str,
    svg: String,
    tips: Tips,
}

pub(super) fn section(charts: &[Planned<'_>], viewpoint: &Viewpoint) -> Markup {
    let charts = without_repeats(charts);
    let figures: Vec<Markup> = charts.par_iter().map(|planned| figure(&planned.chart, viewpoint)).collect();
    let (main, aside) = figures.split_at(charts.partition_point(|chart| !chart.is_aside));
    html! {
        section #charts {
            h2 { "Charts" }
            p.muted.hint hidden {
                "Point at a chart, or touch it, for its values. Choose a name in a legend to hide or show its series."
            }
            @for figure in main { (figure) }
            @if !aside.is_empty() {
                details { summary { "More charts, each of a few contenders" } @for figure in aside { (figure) } }
            }
        }
    }
}

fn figure(chart: &Chart, viewpoint: &Viewpoint) -> Markup {
    let Viewpoint { is_narrow, is_hurried, .. } = *viewpoint;
    let draw = |is_narrow: bool| chart.draw_bare(if is_narrow { NARROW } else { WIDE });
    let packed = |at_narrow: bool| {
        (!is_hurried && at_narrow != is_narrow).then(|| {
            let Picture { svg, tips } = draw(at_narrow);
            pack(&[Stored { choice: &[], title: &chart.subtitle, svg, tips }])
        })
    };
    let Picture { svg, tips } = draw(is_narrow);
    html! {
        figure id={ "chart-" (chart.name) } data-name=(chart.name) {
            figcaption { span.title { (chart.subtitle) } }
            div.picture.narrow[is_narrow] { (PreEscaped(svg)) (assets::data(&tips)) }
            (assets::data(&FigureData { is_narrow, wide: packed(false), narrow: packed(true) }))
        }
    }
}
