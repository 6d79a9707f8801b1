//! Gathers what each kind of fighter did at one point, which a reader of the page can choose.

use hitcurve_base::number::DisplayUnit;

use super::layout::MOST_CATEGORIES;
use super::palette::Stroke;
use super::{Chart, ChartStep, Mark, Panel, PlannedChart, ScaleKey, Series};
use crate::analysis::point::fight::KindRecord;
use crate::analysis::{Estimate, Results};
use crate::report::fighters::{Spotlight, actions_taken, ends_by_wave};
use crate::report::scope::Scope;
use crate::report::words::{capitalised, place_in_words};
use crate::scenario::{ChartKind, Nature};

type Recipe = fn(&Results<'_>, &Spotlight<'_>) -> Option<Chart>;

/// The charts of where runs end, who falls, the damage, and the actions.
pub(super) fn all<'a>(whole: &Scope<'a>) -> Vec<PlannedChart<'a>> {
    let Some(usual) = Spotlight::of(whole.results).map(|spotlight| spotlight.point) else {
        return Vec::new();
    };
    let planned = |recipe: Recipe| {
        PlannedChart::new(whole, &[], move |scope| {
            let axes = &scope.grid().axes;
            let point = scope.pins.iter().fold(usual, |point, pin| axes[pin.axis].moved(point, pin.step));
            recipe(scope.results, &Spotlight::at(scope.results, point))
        })
    };
    [waves as Recipe, falls, damage, actions].into_iter().filter_map(planned).collect()
}

/// What a chart of bars shows: for each series, a value at each label.
struct Bars {
    name: &'static str,
    subtitle: &'static str,
    value_title: &'static str,
    unit: DisplayUnit,
    labels: Vec<String>,
    series: Vec<(&'static str, Vec<Estimate>)>,
}

impl Bars {
    fn chart(self, results: &Results<'_>, point: usize) -> Option<Chart> {
        let grid = results.scenario().grid();
        let (all, shown) = (self.labels.len(), self.labels.len().min(MOST_CATEGORIES));
        let panel = Panel {
            origin: point,
            title: capitalised(&place_in_words(grid, &grid.varying(), point)),
            value_title: self.value_title.into(),
            scale: ScaleKey::Common,
            unit: self.unit,
            nature: Nature::Plain,
            steps: self.labels.into_iter().take(shown).map(ChartStep::category).collect(),
            marks: self
                .series
                .iter()
                .map(|(_, values)| values[..shown].iter().copied().map(Mark::of).collect())
                .collect(),
            crossings: Vec::new(),
            baseline: None,
        };
        let mut chart = Chart::new(results, ChartKind::Bars, self.name, self.subtitle, vec![panel]);
        let series = |(index, (name, _)): (usize, &(&str, _))| Series {
            name: (*name).into(),
            stroke: Stroke::distinct(index),
        };
        chart.series = self.series.iter().enumerate().map(series).collect();
        chart.series_offsets = vec![0; chart.series.len()];
        chart.explain(
            results.method(),
            None,
            &Vec::from_iter((shown < all).then(|| format!("the first {shown} of {all}"))),
        );
        (all > 1).then_some(chart)
    }
}

fn waves(results: &Results<'_>, spotlight: &Spotlight<'_>) -> Option<Chart> {
    let ends = ends_by_wave(results, spotlight.point);
    let labels = (1..ends.len())
        .map(|wave| format!("In wave {wave}"))
        .chain(["All cleared".into()])
        .take(ends.len())
        .collect();
    let (subtitle, value_title) = ("Where a run ends", "Share of runs");
    Bars {
        name: "waves",
        subtitle,
        value_title,
        unit: DisplayUnit::Percent,
        labels,
        series: vec![("", ends)],
    }
    .chart(results, spotlight.point)
}

/// The kinds' names with their counts; none in a duel.
fn labels(spotlight: &Spotlight<'_>) -> Vec<String> {
    let label = |kind: &KindRecord| {
        if kind.count > 1 {
            format!("{} ×{}", spotlight.name(kind), kind.count)
        } else {
            spotlight.name(kind)
        }
    };
    spotlight.kinds.iter().filter(|_| spotlight.is_of_parties()).map(label).collect()
}

fn falls(results: &Results<'_>, spotlight: &Spotlight<'_>) -> Option<Chart> {
    let shares: Vec<Estimate> = spotlight.kinds.iter().map(KindRecord::share_down).collect();
    let has_falls = shares.iter().any(|share| share.value > 0.0);
    let (subtitle, value_title) = ("Who falls, and how often", "Share that end down");
    let bars = Bars {
        name: "falls",
        subtitle,
        value_title,
        unit: DisplayUnit::Percent,
        labels: labels(spotlight),
        series: vec![("", shares)],
    };
    bars.chart(results, spotlight.point).filter(|_| has_falls)
}

fn damage(results: &Results<'_>, spotlight: &Spotlight<'_>) -> Option<Chart> {
    let of = |figure: fn(&KindRecord) -> f64| -> Vec<Estimate> {
        spotlight.kinds.iter().map(|kind| kind.supported(figure(kind))).collect()
    };
    let mut series = vec![
        ("Deals", of(|kind| kind.record.damage_dealt)),
        ("Takes", of(|kind| kind.record.damage_taken)),
        ("Heals", of(|kind| kind.record.healing)),
    ];
    series.retain(|(_, values)| values.iter().any(|mean| mean.value != 0.0));
    // Most fighters heal nobody, and a 0 beside each would be clutter.
    let healing = series.iter_mut().filter(|(name, _)| *name == "Heals").flat_map(|(_, means)| means);
    healing.filter(|mean| mean.value == 0.0).for_each(|mean| *mean = Estimate::MISSING);
    let labels = if series.is_empty() { Vec::new() } else { labels(spotlight) };
    let (subtitle, value_title) = ("Who deals and takes the damage", "Hit points in the mean fight");
    Bars { name: "fighters", subtitle, value_title, unit: DisplayUnit::Number, labels, series }
        .chart(results, spotlight.point)
}

fn actions(results: &Results<'_>, spotlight: &Spotlight<'_>) -> Option<Chart> {
    let (mut labels, mut uses) = (Vec::new(), Vec::new());
    // A kind with one action shows nothing of how it chooses.
    for kind in
        spotlight.kinds.iter().filter(|kind| actions_taken(results, spotlight.point, kind).count() > 1)
    {
        for (name, used) in actions_taken(results, spotlight.point, kind) {
            labels.push(format!("{}: {name}", spotlight.name(kind)));
            uses.push(kind.supported(used.uses));
        }
    }
    let (subtitle, value_title) =
        ("Which actions are taken, by those who have a choice", "Uses in the mean fight");
    Bars {
        name: "actions",
        subtitle,
        value_title,
        unit: DisplayUnit::Number,
        labels,
        series: vec![("", uses)],
    }
    .chart(results, spotlight.point)
}
