//! Finds the charts that show the same data the same way.

use super::{Chart, Mark, Panel, PlannedChart};

/// Keeps the first of any charts that are alike. Titles and notes may differ.
pub(in crate::report) fn without_repeats<'p, 'a>(
    charts: &'p [PlannedChart<'a>],
) -> Vec<&'p PlannedChart<'a>> {
    let mut kept: Vec<&PlannedChart<'a>> = Vec::new();
    for planned in charts {
        if !kept.iter().any(|earlier| planned.chart.repeats(&earlier.chart)) {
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
