//! Finds the charts that show the same data the same way.

use super::{Chart, Mark, Panel, PlannedChart};

/// Gives each title that the scenario wrote to the earlier chart that its own only repeats, since the page shows that.
pub(super) fn pass_titles_on(charts: &mut Vec<PlannedChart<'_>>) {
    for later in 0..charts.len() {
        let titled = &charts[later].chart;
        let takes_it =
            |earlier: &PlannedChart<'_>| !earlier.chart.has_own_title && titled.repeats(&earlier.chart);
        if let Some(earlier) = charts[..later].iter().position(takes_it).filter(|_| titled.has_own_title) {
            let title = titled.subtitle.clone();
            let retitled = charts.remove(earlier).amended(move |chart, _| {
                chart.subtitle.clone_from(&title);
                chart.has_own_title = true;
            });
            charts.insert(earlier, retitled);
        }
    }
}

/// Keeps the first of any charts that are alike, and each that has a title of its own. Notes may differ.
pub(in crate::report) fn without_repeats<'p, 'a>(
    charts: &'p [PlannedChart<'a>],
) -> Vec<&'p PlannedChart<'a>> {
    let mut kept: Vec<&PlannedChart<'a>> = Vec::new();
    for planned in charts {
        let chart = &planned.chart;
        let stands_for_it = |earlier: &Chart| {
            chart.repeats(earlier) && (!chart.has_own_title || chart.subtitle == earlier.subtitle)
        };
        if !kept.iter().any(|earlier| stands_for_it(&earlier.chart)) {
            kept.push(planned);
        }
    }
    kept
}

impl Chart {
    fn repeats(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.x_title == other.x_title
            && self.series_names() == other.series_names()
            && self.panels.len() == other.panels.len()
            && self.panels.iter().zip(&other.panels).all(|(own, other)| own.repeats(other))
    }
}

impl Panel {
    fn repeats(&self, other: &Self) -> bool {
        self.title == other.title
            && self.value_title == other.value_title
            && self.step_labels() == other.step_labels()
            && self.bits().eq(other.bits())
    }

    /// The bits of its values, so that one NaN equals another.
    fn bits(&self) -> impl Iterator<Item = u64> {
        self.marks.iter().flatten().map(|mark: &Mark| mark.best.value.to_bits())
    }
}
