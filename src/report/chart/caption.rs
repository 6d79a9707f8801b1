//! The lines under a chart.

use hitcurve_base::number::significant;

use super::Chart;
use crate::analysis::{Estimate, Method, Results};
use crate::report::findings;
use crate::report::words::{caveat_in_words, gap, joined};
use crate::scenario::{Caveat, ChartKind};

/// The rules, the trials, the seed and the fixed stats.
pub(super) fn conditions(results: &Results<'_>) -> String {
    let grid = results.scenario().grid();
    let of_one_step = grid.columns().filter(|axis| axis.len() == 1);
    let mut fixed: Vec<String> =
        of_one_step.map(|axis| format!("{} = {}", axis.name, axis.label(0))).collect();
    let setters = grid.setters();
    let holds_everywhere = |(name, _): &&(String, String)| {
        results.scenario().first_edition().stats().find(name).is_none_or(|stat| setters[stat].is_empty())
    };
    fixed.extend(grid.fixed.iter().filter(holds_everywhere).map(|(name, value)| format!("{name} = {value}")));
    let method = findings::method(results);
    if fixed.is_empty() && !grid.fixed.is_empty() {
        format!("{method}.")
    } else if fixed.is_empty() {
        format!("{method}. Other inputs at their defaults.")
    } else {
        format!("{method}. Fixed: {}.", fixed.join(", "))
    }
}

/// The footer's line on what the marks mean, what they assume, and what is left out.
pub(super) fn how_to_read(
    chart: &Chart,
    method: Method,
    caveat: Option<Caveat>,
    left_out: &[String],
) -> String {
    let marks = match method {
        _ if !chart.marks().any(|mark| mark.sampled.is_sampled()) => "",
        Method::Exact if chart.kind == ChartKind::Ranking => {
            "Thin lines are bounds that hold the true value."
        }
        _ if chart.kind == ChartKind::Ranking => "Thin lines are 95% intervals.",
        _ if !chart.has_curves() => "",
        Method::Both => "Lines are exact where solved; dots and bands are the sample and its 95% interval.",
        Method::Sample => "Bands are 95% intervals.",
        Method::Exact => "Bands are bounds that hold the true value.",
    };
    let noise = noise_of_changes(chart).unwrap_or_default();
    let caveat = caveat.map_or("", |caveat| caveat_in_words(caveat).under_chart);
    let shown =
        if left_out.is_empty() { String::new() } else { format!("Showing {}.", left_out.join(" and ")) };
    joined([marks.into(), noise, caveat.into(), shown], " ")
}

/// The widest interval of a heatmap's changes, in words: its cells show none, and would pass noise off as change.
fn noise_of_changes(chart: &Chart) -> Option<String> {
    let panel =
        chart.panels.iter().find(|panel| chart.kind == ChartKind::Heatmap && panel.scale.is_change())?;
    let changes = chart.marks_like(panel).map(|mark| mark.best);
    let reaches = changes.filter(|one| one.is_sampled()).map(|one| (one.high - one.low) / 2.0);
    let widest = gap(Estimate::exact(significant(reaches.reduce(f64::max)?, 2)), panel.unit);
    Some(format!("Sampled changes have 95% intervals of up to ±{widest}."))
}
