//! The page's charts. One picture of each stands in the page, and `figures.js` has the others as data.

use maud::{Markup, PreEscaped, html};
use rayon::prelude::*;
use serde::Serialize;

use super::pictures::{PackedPictures, StoredPicture};
use super::viewpoint::{ChosenView, Viewpoint};
use super::{assets, selectors};
use crate::report::chart::{Ghost, PlannedChart, ViewChoice, Views, allowances, without_repeats};

/// What `figure.js` reads of a figure.
#[derive(Serialize)]
struct FigureData {
    /// The view of the picture that stands in the page.
    choice: ViewChoice,
    is_narrow: bool,
    #[serde(flatten)]
    others: PackedPictures,
    /// What the chart shows, for a live page to send back with the next change.
    seen: Option<ChosenView>,
}

pub(super) fn section(charts: &[PlannedChart<'_>], viewpoint: &Viewpoint) -> Markup {
    let charts = without_repeats(charts);
    let views: Vec<Views<'_, '_>> = charts.par_iter().map(|planned| Views::of(planned)).collect();
    let allowances = (!viewpoint.is_live).then(|| allowances(&views));
    let figure = |(index, views)| figure(views, allowances.as_ref().map(|bytes| bytes[index]), viewpoint);
    let figures: Vec<Markup> = views.par_iter().enumerate().map(figure).collect();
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

/// One chart's figure. Its other views may take `allowance` bytes; a live page has none, since it can ask for them.
fn figure(all: &Views<'_, '_>, allowance: Option<usize>, viewpoint: &Viewpoint) -> Markup {
    let name = all.planned.chart.name();
    let is_narrow = viewpoint.is_narrow;
    let chosen = selectors::chosen_steps(all, viewpoint);
    let none = Ghost::default();
    let ghost = viewpoint.ghost_of(name).unwrap_or(&none);
    let StoredPicture { choice, title, markup, tips, notes } =
        StoredPicture::draw(all, &selectors::choice(all, &chosen), is_narrow, ghost);
    let next_ghost = viewpoint.is_live.then(|| all.look_at(&choice, Ghost::of)).flatten();
    let seen = next_ghost.map(|ghost| ChosenView { steps: viewpoint.steps_of(name), ghost });
    let (views, others) = match allowance {
        Some(bytes) => PackedPictures::within(all, bytes, &choice, is_narrow),
        None if viewpoint.is_hurried => (all.clone(), PackedPictures::default()),
        None => (all.clone(), PackedPictures::at_other_width(all, &choice, is_narrow, ghost)),
    };
    html! {
        figure id={ "chart-" (name) } data-name=(name) {
            figcaption { span.title { (title) } }
            (selectors::selectors(&views, &chosen, viewpoint))
            div.picture.narrow[is_narrow] { (PreEscaped(markup)) (assets::data(&tips)) }
            p.notes.muted { (notes) }
            (assets::data(&FigureData { choice, is_narrow, others, seen }))
        }
    }
}
