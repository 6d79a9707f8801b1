//! Chooses the charts that suit a sweep, or those that it asks for.

use rustc_hash::FxHashSet;

use super::axes::Scale;
use super::gather::{Layout, MOST_BARS, MOST_CATEGORIES, MOST_SERIES};
use super::measure::Measure;
use super::palette::Stroke;
use super::{Chart, Mark, Panel, Series, Step};
use crate::analysis::Results;
use crate::analysis::compare::{Lead, contender};
use crate::number::shortest;
use crate::report::findings::{self, capitalised, column_in_words};
use crate::rules::StatId;
use crate::scenario::{ChartKind, ChartRequest, KillFigure, Quantity, in_words};

const MOST_CHARTS: usize = 40;

pub(super) struct Planner<'a> {
    pub results: &'a Results<'a>,
}

pub(in crate::report) fn plan(results: &Results<'_>) -> Vec<Chart> {
    let (planner, requests) = (Planner { results }, &results.scenario.questions.charts);
    let mut charts: Vec<Chart> = planner.comparison().into_iter().collect();
    match requests.is_empty() {
        true => charts.extend(planner.defaults()),
        false => charts.extend(requests.iter().flat_map(|request| planner.requested(request))),
    }
    charts.extend(planner.weights());
    let mut taken = FxHashSet::default();
    for chart in &mut charts {
        let mut stem: String = chart.name.chars().take(60).collect();
        if is_device_on_windows(&stem) {
            stem += "-chart";
        }
        let numbered =
            (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        chart.name = numbered.into_iter().find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
    }
    charts
}

/// No file there can have such a stem, so a repository that holds one cannot be checked out.
fn is_device_on_windows(stem: &str) -> bool {
    let stem = stem.to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_digit = |rest: &str| rest.chars().count() == 1 && "0123456789¹²³".contains(rest);
    matches!(stem.as_str(), "con" | "prn" | "aux" | "nul") || port.is_some_and(is_digit)
}

impl<'a> Planner<'a> {
    fn defaults(&self) -> Vec<Chart> {
        let (results, varying) = (self.results, self.results.scenario.grid.varying());
        let columns = |wanted: fn(Quantity) -> bool| {
            results.main_columns().filter(move |column| wanted(column.quantity))
        };
        let outcomes: Vec<Measure<'_>> = columns(|quantity| matches!(quantity, Quantity::Outcome(_)))
            .map(|column| self.measure(column))
            .collect();
        let draw = |kind, name: &str, what: &str, measures: &[Measure<'_>]| {
            self.gather(kind, name, what, measures, &self.layout(kind, None))
        };
        let mut charts = Vec::new();
        let views = |charts: &mut Vec<Chart>, name: &str, what: &str, measures: &[Measure<'_>]| {
            let sizes: Vec<usize> =
                varying.iter().map(|&axis| results.scenario.grid.axes[axis].len()).collect();
            let is_matrix = sizes.len() > 1
                && !results.scenario.grid.axes[varying[0]].is_numeric()
                && sizes[0] * sizes[1] > MOST_BARS;
            charts.extend((!is_matrix).then(|| draw(ChartKind::Lines, name, what, measures)));
            charts.extend(
                (sizes.len() > 1)
                    .then(|| draw(ChartKind::Heatmap, &format!("{name}-heatmap"), what, measures)),
            );
        };
        views(&mut charts, "outcomes", "Chance of each outcome", &outcomes);
        charts.extend(
            (!varying.is_empty())
                .then(|| draw(ChartKind::Stacked, "stacked", "Share of each outcome", &outcomes)),
        );
        let reasons = self.reasons();
        if reasons.len() > outcomes.len() || reasons.iter().any(|reason| reason.label.contains(": ")) {
            charts.push(draw(
                if varying.is_empty() { ChartKind::Bars } else { ChartKind::Stacked },
                "reasons",
                "Which rule decided the attack",
                &reasons,
            ));
        }
        for column in columns(|quantity| {
            matches!(quantity, Quantity::Output(..) | Quantity::Kill(KillFigure::Mean) | Quantity::Metric(_))
        })
        .take(MOST_CHARTS)
        {
            let measure = self.measure(column);
            if !varying.is_empty() {
                views(&mut charts, &column.name, &measure.title.clone(), &[measure]);
            } else if column.quantity == Quantity::Kill(KillFigure::Mean) {
                let figures =
                    [KillFigure::Mean, KillFigure::Median, KillFigure::P95].into_iter().map(|index| {
                        self.measure(results.scenario.questions.columns.of_quantity(Quantity::Kill(index)))
                    });
                charts.push(draw(
                    ChartKind::Bars,
                    "attacks",
                    "Attacks to kill",
                    &figures.collect::<Vec<_>>(),
                ));
            }
            charts.extend(self.histogram(column));
        }
        let within: Vec<Measure<'_>> =
            columns(|quantity| matches!(quantity, Quantity::Kill(KillFigure::Within(_))))
                .map(|column| self.measure(column))
                .collect();
        if !within.is_empty() {
            views(&mut charts, "kill-within", "Chance to kill within so many attacks", &within);
        }
        charts
    }

    fn requested(&self, ChartRequest { kind, y, x, title }: &'a ChartRequest) -> Vec<Chart> {
        let mut charts: Vec<Chart> = if *kind == ChartKind::Histogram {
            y.iter().filter_map(|column| self.histogram(column)).collect()
        } else {
            let names: Vec<&str> = y
                .iter()
                .map(|column| column.name.as_str())
                .chain([ChartKind::NAMES[*kind as usize]])
                .collect();
            let what = capitalised(&y.iter().map(column_in_words).collect::<Vec<_>>().join(", "));
            let measures: Vec<Measure<'_>> = y.iter().map(|column| self.measure(column)).collect();
            vec![self.gather(*kind, &names.join("-"), &what, &measures, &self.layout(*kind, *x))]
        };
        charts
            .iter_mut()
            .for_each(|chart| chart.subtitle = title.clone().unwrap_or(std::mem::take(&mut chart.subtitle)));
        charts
    }

    /// The contenders side by side, with a mark wherever the lead changes.
    fn comparison(&self) -> Option<Chart> {
        let (scenario, ranking) = (self.results.scenario, self.results.ranking.as_ref()?);
        let (grid, compare) = (&scenario.grid, scenario.questions.compare.as_ref()?);
        let mut series = compare.across.clone();
        let x = ranking.x.unwrap_or_else(|| series.remove(0));
        let layout = Layout { x: Some(x), series, panels: ranking.other_axes.clone() };
        let measure = self.measure(&compare.by);
        let what = format!(
            "{} ({} is better)",
            measure.title,
            if compare.lower_is_better { "lower" } else { "higher" }
        );
        // Beside one huge bar the others could not be told apart.
        let values = (0..grid.len()).map(|point| self.results.read(point, &compare.by).value);
        let is_lopsided = || Scale::covering(values, compare.by.is_share).needs_logarithms();
        let bars = grid.axes[x].len() * grid.combinations(&layout.series).len();
        let is_matrix = !grid.axes[x].is_numeric() && (bars > MOST_BARS || is_lopsided());
        let kind = match () {
            () if is_matrix && !layout.series.is_empty() => ChartKind::Heatmap,
            () if ranking.x.is_none() => ChartKind::Bars,
            () => ChartKind::Lines,
        };
        let mut chart = self.gather(kind, "compare", &what, &[measure], &layout);
        let axis = &grid.axes[x];
        for panel in &mut chart.panels {
            let Some(race) = ranking.races.iter().find(|race| race.origin == panel.origin) else { continue };
            let marks = race.crossings().into_iter().filter_map(|(before, after)| {
                let Lead::Clear(leader) =
                    race.stretches.iter().find(|stretch| stretch.steps[0] == after)?.lead
                else {
                    return None;
                };
                let position = axis.number(before)?.float().midpoint(axis.number(after)?.float());
                Some((position, format!("{} from {}", contender(grid, compare, leader), axis.label(after))))
            });
            panel.crossings = marks.take(MOST_CATEGORIES).collect();
        }
        Some(chart)
    }

    fn weights(&self) -> Option<Chart> {
        let (results, grid) = (self.results, &self.results.scenario.grid);
        let compare = results.scenario.questions.compare.as_ref().filter(|_| !results.weights.is_empty())?;
        let (by, point) = (&compare.by, findings::weighed_point(results));
        let baseline = compare.across.iter().fold(point, |point, &axis| grid.axes[axis].moved(point, 0));
        let mut left_out = Vec::new();
        let points: Vec<usize> = self
            .offsets(&compare.across, MOST_SERIES, &mut left_out)
            .iter()
            .map(|offset| baseline + offset)
            .collect();
        let weights = &results.weights[..results.weights.len().min(MOST_CATEGORIES)];
        let label = |stat: StatId, span: f64| {
            format!("{} (over {})", in_words(&grid.stats.list[stat].name), shortest(span))
        };
        let marks_at = |&point: &usize| {
            weights
                .iter()
                .map(|weights| weights.gains[point].1)
                .map(|gain| Mark { best: gain, sampled: gain })
                .collect()
        };
        let sweeps: Vec<usize> =
            grid.varying().into_iter().filter(|&axis| !compare.across.contains(&axis)).collect();
        let panel = Panel {
            origin: baseline,
            title: capitalised(&grid.phrase(&sweeps, point)),
            value_title: format!("Change in {} for one more point", column_in_words(by)),
            is_share: by.is_share,
            steps: weights
                .iter()
                .map(|weights| Step { position: 0.0, label: label(weights.stat, weights.span) })
                .collect(),
            marks: points.iter().map(marks_at).collect(),
            crossings: Vec::new(),
        };
        let mut chart = self.chart(
            ChartKind::Bars,
            "weights",
            "Stat weights, each averaged over the span that it names".into(),
            vec![panel],
        );
        let series = |(index, &point): (usize, &usize)| Series {
            name: contender(grid, compare, point),
            stroke: Stroke::distinct(index),
        };
        chart.footer.push(self.how_to_read(&chart, by.rests_on_kill, &left_out));
        Some(Chart { series: points.iter().enumerate().map(series).collect(), ..chart })
    }
}
