//! The chart of an output's survival function: the chance that it is some value or more.

use hitcurve_base::number::{ALMOST_CERTAIN, DisplayUnit, rounded};
use hitcurve_rules::OutputId;

use super::gather::{name_series_by_axes, within_height};
use super::layout::{AxisRoles, ChartLayout};
use super::plotted::Plotted;
use super::{Chart, ChartStep, Join, Mark, Panel, PlannedChart, ScaleKey};
use crate::analysis::point::distribution::Bucket;
use crate::analysis::{Estimate, wilson};
use crate::report::scope::Scope;
use crate::report::thinning::thinned;
use crate::report::words::{capitalised, in_words, place_in_words};
use crate::scenario::{ChartKind, Column, Nature, Placing, Quantity};

const MOST_VALUES: usize = 160;
/// A curve stops at the last value that is reached at least this often.
const TAIL: f64 = 1e-4;

/// Plans the chart; `None` unless `column` is of an output with a distribution at some point.
pub(super) fn at_least<'a>(
    scope: &Scope<'a>,
    column: &'a Column,
    placing: &Placing,
) -> Option<PlannedChart<'a>> {
    let Quantity::Output(output, _) = column.quantity else { return None };
    let roles = AxisRoles::choose(scope, ChartKind::AtLeast, placing);
    PlannedChart::new(scope, &roles.along(ChartKind::AtLeast), move |scope| {
        let mean = |point: usize| scope.results.read(point, column).value;
        let roles = roles.within(scope);
        let layout = ChartLayout::new(scope, ChartKind::AtLeast, &roles, &[Plotted::column(column)], &mean);
        let chart = within_height(layout, |layout| fill(scope, column, output, layout));
        (!chart.panels.is_empty()).then_some(chart)
    })
}

fn fill(scope: &Scope<'_>, column: &Column, output: OutputId, layout: &ChartLayout<'_>) -> Chart {
    let results = scope.results;
    let origins = layout.panels.offsets.iter().map(|offset| layout.origin + offset);
    let panels: Vec<Panel> = origins.filter_map(|origin| panel(scope, layout, output, origin)).collect();
    let name = in_words(&column.name);
    let subtitle = format!("Chance that {name} is a value or more");
    let mut chart = Chart {
        x_title: format!("{}, at least", capitalised(&name)),
        is_numeric: true,
        join: Join::HeldBefore,
        ..Chart::new(results, ChartKind::AtLeast, &format!("{}-at_least", column.name), &subtitle, panels)
    };
    name_series_by_axes(&mut chart, layout);
    chart.explain(results.method(), column.about.caveat, &layout.left_out());
    chart.caption.notes.push("It stops where every chance is under 0.01%.".into());
    chart
}

fn panel(scope: &Scope<'_>, layout: &ChartLayout<'_>, output: OutputId, origin: usize) -> Option<Panel> {
    let tail = |offset: &usize| {
        let point = scope.results.point(origin + offset);
        SurvivalFunction::of(
            if scope.contains(origin + offset) { &point.outputs[output].rows } else { &[] },
            point.trials,
        )
    };
    let tails: Vec<SurvivalFunction<'_>> = layout.series.offsets.iter().map(tail).collect();
    let mut values: Vec<f64> = tails.iter().flat_map(SurvivalFunction::likely_values).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let values = thinned(&values, MOST_VALUES);
    let step = |&position: &f64| ChartStep { position, label: format!("{} or more", rounded(position)) };
    (!values.is_empty()).then(|| Panel {
        origin,
        title: place_in_words(scope.grid(), &layout.panels.axes, origin),
        value_title: "Chance".into(),
        scale: ScaleKey::Common,
        unit: DisplayUnit::Percent,
        nature: Nature::Plain,
        steps: values.iter().map(step).collect(),
        marks: tails.iter().map(|tail| values.iter().map(|&value| tail.mark(value)).collect()).collect(),
        crossings: Vec::new(),
        baseline: None,
    })
}

/// A distribution, summed from the top.
struct SurvivalFunction<'a> {
    rows: &'a [Bucket],
    /// For each row and for the end: the chance of that row or a later one.
    from: Vec<Mark>,
}

impl<'a> SurvivalFunction<'a> {
    fn of(rows: &'a [Bucket], trials: u64) -> Self {
        let is_solved = rows.first().is_some_and(|row| !row.exact.is_nan());
        let mark = |exact: f64, share: f64| {
            let exact = if is_solved { Estimate::exact(exact) } else { Estimate::MISSING };
            let sampled =
                if trials == 0 { exact } else { wilson((share * trials as f64).round() as u64, trials) };
            Mark { best: if is_solved { exact } else { sampled }, sampled }
        };
        let mut from = vec![mark(0.0, 0.0)];
        let (mut exact, mut share) = (0.0, 0.0);
        for row in rows.iter().skip(1).rev() {
            exact += row.exact;
            share += row.share;
            from.push(mark(exact.min(ALMOST_CERTAIN), share));
        }
        from.push(mark(1.0, 1.0));
        from.reverse();
        Self { rows, from }
    }

    fn likely_values(&self) -> impl Iterator<Item = f64> {
        let likely = self.rows.iter().zip(&self.from).filter(|(_, from)| from.best.value >= TAIL);
        likely.map(|(row, _)| row.value.float())
    }

    fn mark(&self, value: f64) -> Mark {
        if self.rows.is_empty() {
            return Mark::of(Estimate::MISSING);
        }
        let first = self.rows.partition_point(|row| row.up_to.float() < value);
        let Some(bin) = self.rows.get(first).filter(|row| row.value.float() < value) else {
            return self.from[first];
        };
        // Inside a bin, the chance is known only to lie between those at its two ends.
        let passed = (value - bin.value.float()) / (bin.up_to.float() - bin.value.float());
        let between = |with: Estimate, without: Estimate| {
            Estimate::spanning(with.value + (without.value - with.value) * passed, [without.low, with.high])
        };
        let (with, without) = (self.from[first], self.from[first + 1]);
        Mark { best: between(with.best, without.best), sampled: between(with.sampled, without.sampled) }
    }
}
