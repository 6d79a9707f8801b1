//! How a reader is looking at a live report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::report::chart::Ghost;

/// The reader's window and chosen views, as `viewpoint` in `figures.js` gives them. The default is the static page's.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Viewpoint {
    /// The report has room only for narrow pictures.
    pub is_narrow: bool,
    /// Pictures are drawn only at the width that the reader sees now.
    pub is_hurried: bool,
    /// An engine stands by, so selectors offer every step and only the chosen view is drawn.
    #[serde(skip, default = "only_live_pages_ask")]
    pub is_live: bool,
    /// The steps that the reader has chosen, by the chart's name.
    pub views: BTreeMap<String, ChosenSteps>,
    /// What each chart showed before the change, by its name.
    pub before: BTreeMap<String, ChosenView>,
}

/// What a chart shows at the steps that the reader has chosen for it.
#[derive(Deserialize, Serialize)]
pub(crate) struct ChosenView {
    pub steps: ChosenSteps,
    pub ghost: Ghost,
}

/// A step's label, by the name of its axis.
pub(crate) type ChosenSteps = BTreeMap<String, String>;

fn only_live_pages_ask() -> bool {
    true
}

impl Viewpoint {
    pub(super) fn steps_of(&self, chart: &str) -> ChosenSteps {
        self.views.get(chart).cloned().unwrap_or_default()
    }

    /// A chart's ghost, if it is of the same steps. At others it would show a change that the reader never made.
    pub(super) fn ghost_of(&self, chart: &str) -> Option<&Ghost> {
        self.before.get(chart).filter(|seen| seen.steps == self.steps_of(chart)).map(|seen| &seen.ghost)
    }
}
