//! What a chart showed. A live page sends it back with the next change, to be drawn under the new chart.

use hitcurve_base::number::{DisplayUnit, significant};
use serde::{Deserialize, Serialize};

use super::{Chart, Panel};
use crate::scenario::ChartKind;

/// More digits than a picture or a tooltip shows.
const VALUE_DIGITS: i32 = 7;
/// Enough to tell steps apart, and few enough to come back from JSON the same.
const POSITION_DIGITS: i32 = 12;

/// The values that a chart showed before a change, to be drawn faintly under the new ones.
/// It comes back from a page, so nothing in it is trusted: lists may be of any length, and numbers of any size.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ghost {
    pub(super) form: Option<GhostForm>,
    pub(super) x_title: String,
    pub(super) series: Vec<String>,
    pub(super) panels: Vec<GhostPanel>,
}

/// The shape of a chart's marks, for the kinds of chart that have a ghost.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum GhostForm {
    Curves,
    Columns,
    Bars,
}

/// One panel of a [`Ghost`].
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct GhostPanel {
    pub subject: PanelIdentity,
    /// The steps' labels, for bars. The other forms have `positions`.
    pub labels: Vec<String>,
    pub positions: Vec<f64>,
    /// For each series and step, its value if that is finite.
    pub values: Vec<Vec<Option<f64>>>,
}

/// What a panel shows. A ghost's panel is matched to the present one that agrees with it in this.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PanelIdentity {
    title: String,
    measure: String,
    is_percent: bool,
    /// The width of a histogram's bins, as text. It must agree, since a wider bin holds a greater share.
    bin_width: String,
}

impl Ghost {
    pub(in crate::report) fn of(chart: &Chart) -> Self {
        let Some(form) = GhostForm::of(chart) else { return Self::default() };
        Self {
            form: Some(form),
            x_title: chart.x_title.clone(),
            series: chart.series.iter().map(|series| series.name.clone()).collect(),
            panels: chart.panels.iter().map(|panel| GhostPanel::of(panel, form)).collect(),
        }
    }
}

impl GhostForm {
    pub fn of(chart: &Chart) -> Option<Self> {
        match chart.kind {
            ChartKind::Lines | ChartKind::AtLeast => Some(Self::Curves),
            ChartKind::Histogram => Some(Self::Columns),
            ChartKind::Bars | ChartKind::Ranking => Some(Self::Bars),
            ChartKind::Heatmap | ChartKind::Stacked => None,
        }
    }
}

impl GhostPanel {
    pub fn of(panel: &Panel, form: GhostForm) -> Self {
        let values =
            panel.marks.iter().map(|marks| marks.iter().map(|mark| kept_value(mark.best.value)).collect());
        let mut ghost =
            Self { subject: PanelIdentity::of(panel, form), values: values.collect(), ..Self::default() };
        if form == GhostForm::Bars {
            ghost.labels = panel.steps.iter().map(|step| step.label.clone()).collect();
        } else {
            ghost.positions = panel.steps.iter().map(|step| kept_position(step.position)).collect();
        }
        ghost
    }
}

impl PanelIdentity {
    fn of(panel: &Panel, form: GhostForm) -> Self {
        let is_histogram = form == GhostForm::Columns;
        let has_bins = is_histogram && panel.steps.iter().any(|step| step.label.contains(" to "));
        let gaps = panel.steps.windows(2).map(|pair| pair[1].position - pair[0].position);
        let bin_width = gaps.filter(|_| has_bins).reduce(f64::min);
        Self {
            title: if is_histogram { without_share_of_zeros(&panel.title) } else { &panel.title }.into(),
            measure: panel.value_title.clone(),
            is_percent: panel.unit == DisplayUnit::Percent,
            bin_width: bin_width.map(|width| format!("{width:.5e}")).unwrap_or_default(),
        }
    }
}

/// A histogram's title may end as in `Plain: 45.00% are 0`, which changes with the results.
fn without_share_of_zeros(title: &str) -> &str {
    let (place, last) = title.rsplit_once(": ").unwrap_or(("", title));
    let share = last.split_once("% ").map(|(share, _)| share.trim_start_matches(['<', '>']));
    if share.is_some_and(|share| share.parse::<f64>().is_ok()) { place } else { title }
}

/// A value as a ghost stores it: rounded, and `None` unless finite.
pub(super) fn kept_value(value: f64) -> Option<f64> {
    Some(significant(value, VALUE_DIGITS)).filter(|value| value.is_finite())
}

/// A position as a ghost stores it: rounded, finite since JSON has no infinity, and never `-0.0`.
pub(super) fn kept_position(position: f64) -> f64 {
    if position.is_nan() { 0.0 } else { significant(position.clamp(-1e300, 1e300), POSITION_DIGITS) + 0.0 }
}
