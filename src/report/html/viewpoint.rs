//! How a reader is looking at a live report.

use std::collections::BTreeMap;

use serde::Deserialize;

/// As `viewpoint` in `figures.js` gives it. The default is the static page's.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub(crate) struct Viewpoint {
    /// The report has room only for narrow pictures.
    pub is_narrow: bool,
    /// Pictures are drawn only at the width that the reader sees now.
    pub is_hurried: bool,
    /// An engine stands by, so selectors offer every step and only the chosen view is drawn. `live_report` sets it.
    #[serde(skip)]
    pub is_live: bool,
    /// By the chart's name.
    pub views: BTreeMap<String, ChosenSteps>,
}

/// A step's label, by the name of its axis.
pub(crate) type ChosenSteps = BTreeMap<String, String>;
