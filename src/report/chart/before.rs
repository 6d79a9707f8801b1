//! Matches a [`Ghost`] to the present chart: by panel, series and step, and only where they differ.

#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use super::ghost::{Ghost, GhostForm, GhostPanel, kept_position, kept_value};
use super::{Chart, Join, Panel};
use crate::scenario::ChartKind;

/// A ghost, matched to a chart: for each panel that had one, what each of its series was.
#[derive(Default)]
pub(super) struct MatchedGhost<'a> {
    panels: Vec<(&'a Panel, Vec<EarlierSeries>)>,
}

/// What a series was. It is empty if it was the same, or was not there.
#[derive(Default)]
pub(super) struct EarlierSeries {
    /// Along a number line, each position with its value, if it had one. They need not be the present steps.
    pub points: Vec<(f64, Option<f64>)>,
    /// At each present step, the value from before if that was another.
    pub changed: Vec<Option<f64>>,
}

impl<'a> MatchedGhost<'a> {
    pub fn new(chart: &'a Chart, ghost: &Ghost) -> Self {
        let form =
            GhostForm::of(chart).filter(|&form| ghost.form == Some(form) && ghost.x_title == chart.x_title);
        let Some(form) = form else { return Self::default() };
        let of_panel = |panel: &'a Panel| {
            let now = GhostPanel::of(panel, form);
            let then = &ghost.panels[only_match(&ghost.panels, |then| then.subject == now.subject)?];
            let previous = |(name, values): (&str, &Vec<Option<f64>>)| {
                let earlier = then.values.get(only_match(&ghost.series, |other| other == name)?)?;
                let earlier = earlier.iter().map(|value| value.and_then(kept_value));
                Some(match form {
                    GhostForm::Bars => {
                        EarlierSeries::of_bars(&now.labels, values, then.labels.iter().zip(earlier))
                    }
                    GhostForm::Curves | GhostForm::Columns => {
                        let positions = then.positions.iter().map(|&position| kept_position(position));
                        EarlierSeries::along(chart, &now.positions, values, positions.zip(earlier).collect())
                    }
                })
            };
            let series = chart.series_names().into_iter().zip(&now.values);
            Some((panel, series.map(|series| previous(series).unwrap_or_default()).collect()))
        };
        Self { panels: chart.panels.iter().filter_map(of_panel).collect() }
    }

    /// What each series of `panel` was; empty if the panel has no ghost.
    pub fn earlier_series(&self, panel: &Panel) -> &[EarlierSeries] {
        let own = self.panels.iter().find(|(other, _)| std::ptr::eq(*other, panel));
        own.map_or(&[], |(_, earlier_series)| earlier_series)
    }

    /// The earlier values that are drawn in `panel`, which its scale must cover.
    pub fn values(&self, panel: &Panel) -> impl Iterator<Item = f64> {
        self.earlier_series(panel).iter().flat_map(EarlierSeries::values)
    }

    pub fn is_empty(&self) -> bool {
        self.panels
            .iter()
            .flat_map(|(_, earlier_series)| earlier_series)
            .all(|previous| previous.values().next().is_none())
    }
}

impl EarlierSeries {
    fn of_bars<'g>(
        labels: &[String],
        values: &[Option<f64>],
        earlier: impl Iterator<Item = (&'g String, Option<f64>)>,
    ) -> Self {
        let by_label: FxHashMap<&String, Option<f64>> = earlier.collect();
        Self {
            points: Vec::new(),
            changed: changes(values, labels.iter().map(|label| *by_label.get(label)?)),
        }
    }

    fn along(
        chart: &Chart,
        positions: &[f64],
        values: &[Option<f64>],
        mut points: Vec<(f64, Option<f64>)>,
    ) -> Self {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let earlier_at = |position: &f64| {
            let found = points.binary_search_by(|point| point.0.total_cmp(position));
            points[found.ok()?].1
        };
        let changed = changes(values, positions.iter().map(earlier_at));
        // A sweep's steps are chosen, so other steps are no change. A distribution's are part of the result.
        let is_sweep = chart.kind == ChartKind::Lines && chart.join == Join::Straight;
        let present: Vec<_> = positions.iter().copied().zip(values.iter().copied()).collect();
        let is_same = if is_sweep {
            changed.iter().all(Option::is_none)
        } else {
            corners(&points, chart.join) == corners(&present, chart.join)
        };
        if is_same {
            return Self::default();
        }
        if is_sweep {
            let [least, most] = [f64::min, f64::max].map(|end| positions.iter().copied().fold(f64::NAN, end));
            points.retain(|point| (least..=most).contains(&point.0));
        }
        Self { points, changed }
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(|point| point.1).chain(self.changed.iter().copied()).flatten()
    }

    pub fn changed_at(&self, step: usize) -> Option<f64> {
        *self.changed.get(step)?
    }
}

/// The points that shape a curve. A stair has more, wherever another series has a step.
fn corners(points: &[(f64, Option<f64>)], join: Join) -> Vec<(f64, Option<f64>)> {
    let treads = points.chunk_by(|a, b| a.1 == b.1);
    match join {
        Join::Straight => points.into(),
        Join::HeldAfter => treads.map(|tread| tread[0]).collect(),
        Join::HeldBefore => {
            treads.map(|tread| tread[tread.len() - 1]).filter(|point| point.1 != Some(0.0)).collect()
        }
    }
}

fn changes(present: &[Option<f64>], earlier: impl Iterator<Item = Option<f64>>) -> Vec<Option<f64>> {
    earlier.zip(present).map(|(earlier, present)| earlier.filter(|_| earlier != *present)).collect()
}

/// The position of the one item that matches. `None` if several do, since a wrong ghost is worse than none.
fn only_match<T>(items: &[T], matches: impl Fn(&T) -> bool) -> Option<usize> {
    let first = items.iter().position(&matches)?;
    (!items[first + 1..].iter().any(matches)).then_some(first)
}
