//! Draws a chart's views for the page, and packs those that do not stand in it.

use hitcurve_base::error::printable;
use maud::html;
use rayon::prelude::*;
use serde::Serialize;

use super::pack::pack;
use crate::report::chart::{Chart, Ghost, NARROW, Picture, Tips, ViewChoice, Views, WIDE};

/// One view at one width, as `figure.js` reads it.
#[derive(Serialize)]
pub(super) struct StoredPicture {
    pub choice: ViewChoice,
    pub title: String,
    /// An `svg`, or a note that there is nothing to show.
    pub markup: String,
    pub tips: Option<Tips>,
    pub notes: String,
}

/// For each width, a packed list of [`StoredPicture`].
#[derive(Default, Serialize)]
pub(super) struct PackedPictures {
    wide: Option<String>,
    narrow: Option<String>,
}

impl StoredPicture {
    pub fn draw(views: &Views<'_, '_>, choice: &ViewChoice, is_narrow: bool, ghost: &Ghost) -> Self {
        let drawn = views.look_at(choice, |chart| Self::of(chart, choice, is_narrow, ghost));
        drawn.unwrap_or_else(|| Self::blank(views, choice))
    }

    fn of(chart: &Chart, choice: &ViewChoice, is_narrow: bool, ghost: &Ghost) -> Self {
        let Picture { svg, tips, notes } = chart.picture(if is_narrow { NARROW } else { WIDE }, ghost);
        Self {
            choice: choice.clone(),
            title: printable(chart.subject()),
            markup: svg,
            tips: Some(tips),
            notes: printable(&notes),
        }
    }

    fn blank(views: &Views<'_, '_>, choice: &ViewChoice) -> Self {
        let markup = html! { p.muted { "This chart has nothing to show at these steps." } }.into_string();
        Self {
            choice: choice.clone(),
            title: printable(views.planned.chart.subject()),
            markup,
            tips: None,
            notes: String::new(),
        }
    }
}

impl PackedPictures {
    /// Packs as many views as fit in `allowance` bytes, and returns those too. The `shown` picture is left out.
    pub fn within<'p, 'a>(
        all: &Views<'p, 'a>,
        allowance: usize,
        shown: &ViewChoice,
        is_narrow: bool,
    ) -> (Views<'p, 'a>, Self) {
        let mut views = all.within(allowance);
        loop {
            let packs = Self::of(&views, shown, is_narrow);
            if views.count() == 1 || packs.bytes() <= allowance {
                return (views, packs);
            }
            let share = allowance as f64 / packs.bytes() as f64;
            views = all.within((0.9 * share * views.cost() as f64) as usize);
        }
    }

    /// Packs only the `shown` view at the other width, for print and for a resized window.
    pub fn at_other_width(views: &Views<'_, '_>, shown: &ViewChoice, is_narrow: bool, ghost: &Ghost) -> Self {
        let other = packed(vec![Some(StoredPicture::draw(views, shown, !is_narrow, ghost))]);
        if is_narrow { Self { wide: other, narrow: None } } else { Self { wide: None, narrow: other } }
    }

    fn of(views: &Views<'_, '_>, shown: &ViewChoice, is_narrow: bool) -> Self {
        let both_widths = |choice: &ViewChoice| {
            let at_each = |draw: &dyn Fn(bool) -> StoredPicture| {
                [false, true]
                    .map(|at_narrow| (choice != shown || at_narrow != is_narrow).then(|| draw(at_narrow)))
            };
            let drawn = views.look_at(choice, |chart| {
                at_each(&|at_narrow| StoredPicture::of(chart, choice, at_narrow, &Ghost::default()))
            });
            drawn.unwrap_or_else(|| at_each(&|_| StoredPicture::blank(views, choice))).into()
        };
        let (wide, narrow): (Vec<_>, Vec<_>) = views.choices().par_iter().map(both_widths).unzip();
        let (wide, narrow) = rayon::join(|| packed(wide), || packed(narrow));
        Self { wide, narrow }
    }

    fn bytes(&self) -> usize {
        self.wide.iter().chain(&self.narrow).map(String::len).sum()
    }
}

/// Compresses pictures together, since a view is much like the one before it.
fn packed(pictures: Vec<Option<StoredPicture>>) -> Option<String> {
    let pictures: Vec<StoredPicture> = pictures.into_iter().flatten().collect();
    (!pictures.is_empty()).then(|| pack(&pictures))
}
