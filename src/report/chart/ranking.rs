//! Gathers sorted bars: of the contenders, or of any axis's steps.

use hitcurve_base::number::{grouped, significant};

use super::dimension::Dimension;
use super::gather::ChartSpec;
use super::layout::{FEW_PANELS, FEW_ROWS, MOST_CATEGORIES, MOST_HEIGHT, MOST_PANELS};
use super::plotted::Plotted;
use super::{Chart, ChartStep, Mark, Panel, PlannedChart, WIDE};
use crate::report::findings;
use crate::report::scope::Scope;
use crate::report::words::{joined, place_in_words};
use crate::scenario::{AxisId, ChartKind, Placing};

pub(super) fn ranking<'a>(
    scope: &Scope<'a>,
    spec: ChartSpec<'a>,
    placing: &Placing,
) -> Option<PlannedChart<'a>> {
    let axes = bar_axes(scope, placing);
    let mut others = placing.panels.clone();
    others.extend(scope.axes.iter().filter(|&&axis| !axes.contains(&axis) && !placing.has(axis)));
    PlannedChart::new(scope, &axes.clone(), move |scope| Some(chart(scope, &spec, &axes, &others)))
}

/// The chart with a bar for each step of `axes`, and panels for the `others`.
fn chart(scope: &Scope<'_>, spec: &ChartSpec<'_>, axes: &[AxisId], others: &[AxisId]) -> Chart {
    let measure = |point: usize| spec.plotted[0].value(scope.results, point);
    let plotted = &spec.plotted[..spec.plotted.len().min(MOST_PANELS)];
    let compared = scope.compared();
    let mut bars = Bars {
        scope,
        are_contenders: scope.results.ranking().is_some() && axes.iter().any(|axis| compared.contains(axis)),
        steps: scope.steps(axes),
        axes: axes.into(),
        most: MOST_CATEGORIES,
        panels: Dimension::new(scope, others, MOST_PANELS / plotted.len(), Some(&measure)),
    };
    loop {
        let chart = bars.chart(spec, plotted);
        let share = MOST_HEIGHT / f64::from(chart.height(WIDE as u32));
        if share >= 1.0 || !bars.shrink(share) {
            return chart;
        }
    }
}

/// The axes whose steps are the bars: `placing`'s x, or those that compete, or the first of names, or the first.
fn bar_axes(scope: &Scope<'_>, placing: &Placing) -> Vec<AxisId> {
    let free = scope.axes.iter().copied().filter(|&axis| !placing.has(axis));
    let mut competing = scope.compared();
    competing.retain(|&axis| free.clone().any(|own| own == axis));
    match placing.x {
        Some(x) => vec![x],
        None if competing.is_empty() => {
            free.min_by_key(|&axis| scope.grid().axes[axis].is_numeric()).into_iter().collect()
        }
        None => competing,
    }
}

/// The layout of a ranking, which shrinks until the chart is not too tall.
struct Bars<'a> {
    scope: &'a Scope<'a>,
    /// Each combination of their steps is a bar.
    axes: Vec<AxisId>,
    steps: Vec<usize>,
    are_contenders: bool,
    /// The most bars in a panel, not counting the baseline.
    most: usize,
    panels: Dimension<'a>,
}

/// Which bars stay where there are too many.
#[derive(Clone, Copy)]
enum Cut {
    Best,
    Largest,
    BothEnds,
}

/// What a chart has left out of any panel.
#[derive(Default)]
struct Omissions {
    cut: Option<Cut>,
    unranked: bool,
    unranked_baseline: bool,
}

impl Bars<'_> {
    fn shrink(&mut self, share: f64) -> bool {
        let shown = self.most.min(self.steps.len());
        if self.panels.shrink(share, FEW_PANELS) {
            return true;
        }
        for fewest in [FEW_ROWS, 2] {
            if shown > fewest {
                self.most = ((shown as f64 * share) as usize).clamp(fewest, shown - 1);
                return true;
            }
            if self.panels.shrink(share, 1) {
                return true;
            }
        }
        false
    }

    fn chart(&self, spec: &ChartSpec<'_>, plotted: &[Plotted<'_>]) -> Chart {
        let results = self.scope.results;
        let first = self.scope.points()[0];
        let origin =
            first - self.scope.offset(&self.axes, first) - self.scope.offset(&self.panels.axes, first);
        let mut omissions = Omissions::default();
        let mut panels = Vec::new();
        for offset in &self.panels.offsets {
            for one in plotted {
                panels.push(self.panel(origin + offset, one, plotted.len() > 1, &mut omissions));
            }
        }
        if panels.iter().any(|panel| !panel.steps.is_empty()) {
            panels.retain(|panel| !panel.steps.is_empty());
        }
        let mut chart = Chart::new(results, ChartKind::Ranking, &spec.name, &spec.subtitle, panels);
        let all = spec.plotted.len();
        let columns = (plotted.len() < all).then(|| format!("{} of {all} columns", plotted.len()));
        let left_out = [omissions.cut.map(|cut| self.kept(cut)), columns, self.panels.left_out()];
        let left_out: Vec<String> = left_out.into_iter().flatten().collect();
        let caveat = plotted.iter().find_map(Plotted::caveat);
        chart.explain(results.method(), caveat, &left_out);
        chart.caption.notes.extend(results.search().filter(|_| self.are_contenders).map(findings::searched));
        if chart.panels.iter().any(|panel| panel.cut_of_baseline().is_some()) {
            chart.caption.notes.push("A bar with a break is longer than its scale.".into());
        }
        if omissions.unranked {
            let baseline = if omissions.unranked_baseline { ", the baseline among them" } else { "" };
            let which = if self.are_contenders { "Contenders that are barred or" } else { "Steps that" };
            chart.caption.notes.push(format!("{which} have no value are left out{baseline}."));
        }
        chart
    }

    fn kept(&self, cut: Cut) -> String {
        let all = grouped(self.steps.len() as u64);
        match cut {
            Cut::Best => format!("the best {} of {all} contenders", self.most),
            Cut::Largest => format!("the {} largest of {all} changes", self.most),
            Cut::BothEnds => format!("{} of {all} bars (the highest and the lowest)", self.most),
        }
    }

    fn panel(
        &self,
        origin: usize,
        plotted: &Plotted<'_>,
        is_one_of_several: bool,
        omissions: &mut Omissions,
    ) -> Panel {
        let Self { scope, .. } = self;
        let compared = scope.compared();
        let is_baseline = |point: usize| self.are_contenders && scope.offset(&compared, point) == 0;
        let standings =
            scope.results.ranking().filter(|_| self.are_contenders).map(|ranking| &ranking.standings);
        let points = self.steps.iter().map(|step| origin + step).filter(|&point| scope.contains(point));
        let (ranked, unranked): (Vec<usize>, Vec<usize>) = points.partition(|&point| {
            let is_barred = standings.is_some_and(|standings| standings[point].rank.is_missing());
            !is_barred && !plotted.value(scope.results, point).is_nan()
        });
        omissions.unranked |= !unranked.is_empty();
        omissions.unranked_baseline |= unranked.into_iter().any(is_baseline);

        let mut points = sorted(scope, plotted, &ranked);
        if points.len()
            > self.most + usize::from(points.iter().skip(self.most).any(|&point| is_baseline(point)))
        {
            let cut = match plotted.is_change() {
                _ if self.are_contenders => Cut::Best,
                true => Cut::Largest,
                false => Cut::BothEnds,
            };
            let size = |point: usize| plotted.value(scope.results, point).abs();
            let (start, end) = cut.ends(&points, self.most, size);
            let middle = points[start..end].iter().copied().find(|&point| is_baseline(point));
            points.splice(start..end, middle);
            omissions.cut = Some(cut);
        }
        let step = |&point: &usize| {
            ChartStep::category(match self.axes[..] {
                [] => plotted.label.clone(),
                _ => scope.grid().contender_in_words(&self.axes, point),
            })
        };
        let what = if is_one_of_several { plotted.label.clone() } else { String::new() };
        Panel {
            origin,
            title: joined([what, place_in_words(scope.grid(), &self.panels.axes, origin)], ", "),
            value_title: plotted.title().unwrap_or_default(),
            scale: plotted.scale(),
            unit: plotted.unit(),
            nature: plotted.nature(),
            steps: points.iter().map(step).collect(),
            marks: vec![
                points.iter().map(|&point| Mark::of(plotted.mark(scope.results, point).best)).collect(),
            ],
            crossings: Vec::new(),
            baseline: points.iter().position(|&point| is_baseline(point)),
        }
    }
}

impl Cut {
    /// The start and the end of the run of sorted `points` to drop, so that `most` stay.
    fn ends(self, points: &[usize], most: usize, size: impl Fn(usize) -> f64) -> (usize, usize) {
        let (mut start, mut end) = (0, points.len());
        for turn in 0..most {
            let takes_from_end = match self {
                Self::Best => false,
                Self::Largest => size(points[end - 1]) > size(points[start]),
                Self::BothEnds => turn % 2 == 1,
            };
            if takes_from_end { end -= 1 } else { start += 1 }
        }
        (start, end)
    }
}

/// `points` with the best first, and ties in their order.
fn sorted(scope: &Scope<'_>, plotted: &Plotted<'_>, points: &[usize]) -> Vec<usize> {
    let sign = if plotted.is_better_lower(scope.results) { 1.0 } else { -1.0 };
    // Adding zero turns -0.0 into 0.0, which `total_cmp` would tell apart.
    let key = |&point: &usize| (sign * significant(plotted.value(scope.results, point), 12) + 0.0, point);
    let mut keyed: Vec<(f64, usize)> = points.iter().map(key).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, point)| point).collect()
}
