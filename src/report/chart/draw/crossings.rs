//! Marks where the lead changes: a line through the panel, and above it who takes the lead.

use super::canvas::{Area, TextAnchor};
use super::font::{Font, TICK};
use super::labels::fitted_in_line;
use super::paint::Paint;
use super::plot::Plot;
use super::surface::{Drawn, Surface};
use crate::report::chart::CrossingMark;

/// The room that the labels take above a panel.
pub(super) const ABOVE: f64 = 12.0;
const GAP: f64 = 10.0;
/// A name cut to less says nothing.
const NARROWEST_NAME: f64 = 44.0;

pub(super) fn draw<S: Surface>(plot: &mut Plot<'_, S>, crossings: &[CrossingMark]) -> Drawn<S> {
    crossings.iter().try_for_each(|crossing| plot.rule(crossing.position, Paint::Muted))?;
    let area = plot.area;
    let places: Vec<f64> =
        crossings.iter().map(|crossing| plot.pixel_at((crossing.position, 0.0)).0).collect();
    let labels = labels(crossings, area.width());
    let widths: Vec<f64> = labels.iter().map(|label| TICK.width(label) + GAP).collect();
    let font = Font { paint: Paint::Ink, ..TICK };
    for (label, left) in labels.iter().zip(spread(&places, &widths, area)) {
        plot.canvas.text(label, (left + GAP / 2.0, area.top - 11.0), font, TextAnchor::Left)?;
    }
    Ok(())
}

/// The labels, as full as fit side by side: names are cut before steps, and then left out.
fn labels(crossings: &[CrossingMark], room: f64) -> Vec<String> {
    let width = |labels: &[String]| labels.iter().map(|label| TICK.width(label) + GAP).sum::<f64>();
    let steps: Vec<String> = crossings.iter().map(|crossing| crossing.from.clone()).collect();
    let tails: Vec<String> = steps.iter().map(|step| format!(" from {step}")).collect();
    let names: Vec<&str> = crossings.iter().map(|crossing| crossing.leader.as_str()).collect();
    let whole: Vec<String> = names.iter().zip(&tails).map(|(name, tail)| format!("{name}{tail}")).collect();
    let for_each_name = (room - width(&tails)) / crossings.len() as f64;
    if width(&whole) <= room {
        whole
    } else if for_each_name >= NARROWEST_NAME {
        fitted_in_line(TICK, &names, for_each_name)
            .into_iter()
            .zip(&tails)
            .map(|(name, tail)| name + tail)
            .collect()
    } else if width(&steps) <= room {
        steps
    } else {
        Vec::new()
    }
}

/// The left edge of each label: centred on its place, unless a neighbour or an end of `area` is in the way.
fn spread(places: &[f64], widths: &[f64], area: Area) -> Vec<f64> {
    let mut lefts = Vec::new();
    let mut edge = area.left;
    for (place, width) in places.iter().zip(widths) {
        let left = edge.max(place - width / 2.0);
        lefts.push(left);
        edge = left + width;
    }
    edge = area.right + GAP;
    for (left, width) in lefts.iter_mut().zip(widths).rev() {
        *left = left.min(edge - width);
        edge = *left;
    }
    lefts
}
