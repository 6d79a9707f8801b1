//! Chooses the chart that comes first: the report's cover, which should show its answer.

use super::{Chart, Mark, PlannedChart};
use crate::analysis::{Results, noise_factor};
use crate::report::findings;
use crate::scenario::{ChartKind, DefaultChart};

/// Moves the cover to the front, and leaves the others in their order.
pub(super) fn put_first(results: &Results<'_>, charts: &mut [PlannedChart<'_>]) {
    let answer = stems_of_answer(results);
    let is_answer = |planned: &PlannedChart<'_>| answer.contains(&planned.chart.name);
    let may_lead =
        |planned: &PlannedChart<'_>| planned.has_files && !planned.is_aside && !planned.chart.is_dull();
    let cover = charts.iter().position(|planned| is_answer(planned) && may_lead(planned));
    if let Some(cover) = cover.or_else(|| charts.iter().position(may_lead)) {
        charts[..=cover].rotate_right(1);
    }
}

/// The names of the charts that show what the first finding speaks of; none if the plan's own order does.
fn stems_of_answer(results: &Results<'_>) -> Vec<String> {
    if findings::is_patch(results) {
        return vec!["delta-heatmap".into()];
    } else if results.ranking().is_some() || results.scenario().has_best_play() {
        return Vec::new();
    }
    let stem = findings::lead_column(results, |_| true).and_then(|column| match column.about.chart {
        DefaultChart::Own => Some(column.name.as_str()),
        DefaultChart::Family(family) => Some(family.name),
        DefaultChart::Outcomes | DefaultChart::None => None,
    });
    let stem = stem.filter(|_| results.scenario().charts().is_empty());
    stem.map_or(Vec::new(), |stem| vec![stem.into(), format!("{stem}-heatmap")])
}

impl Chart {
    /// Whether it has a lone value, or only lines that are flat as far as the sample can tell.
    fn is_dull(&self) -> bool {
        let factor = noise_factor(self.marks().count());
        let is_flat = |marks: &Vec<Mark>| {
            let values = marks.iter().map(|mark| mark.best).filter(|value| !value.is_missing());
            values
                .clone()
                .next()
                .is_none_or(|first| values.clone().all(|other| !other.minus(first).is_clear_of_zero(factor)))
        };
        let has_lines = self.is_numeric && matches!(self.kind, ChartKind::Lines | ChartKind::Stacked);
        self.marks().count() < 2
            || (has_lines && self.panels.iter().flat_map(|panel| &panel.marks).all(is_flat))
    }
}
