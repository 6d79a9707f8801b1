//! Chooses the charts that suit a sweep, or those that it asks for, and gathers their numbers.

use rustc_hash::FxHashSet;

use super::palette::{self, Stroke};
use super::{Chart, Mark, Panel, Series, Step};
use crate::analysis::compare::{Lead, contender};
use crate::analysis::{Method, Results};
use crate::number::shortest;
use crate::report::findings::{self, capitalised, column_in_words};
use crate::report::overview::thinned;
use crate::scenario::{ChartKind, ChartRequest, Column, Quantity, in_words};

// What still reads well. A chart that had to leave something out says so.
const MOST_SERIES: usize = 12;
const MOST_CURVES_OF_A_NUMBER: usize = 7;
const MOST_LAYERS: usize = 30;
const MOST_PANELS: usize = 12;
const MOST_CATEGORIES: usize = 40;
const MOST_BARS: usize = 72;
const MOST_STEPS: usize = 501;
const MOST_CELLS_ACROSS: usize = 101;
const MOST_CHARTS: usize = 40;

/// Something to draw, and how to read it at a point.
struct Measure<'a> {
    label: String,
    /// As an axis names it.
    title: String,
    is_share: bool,
    stroke: Option<Stroke>,
    read: Box<dyn Fn(usize) -> Mark + 'a>,
}

/// Which axes run along x, make the series, and make the panels.
struct Layout {
    x: Option<usize>,
    series: Vec<usize>,
    panels: Vec<usize>,
}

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
        let stem: String = chart.name.chars().take(60).collect();
        let numbered =
            (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        chart.name = numbered.into_iter().find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
    }
    charts
}

impl<'a> Planner<'a> {
    fn measure(&self, column: &'a Column) -> Measure<'a> {
        let results = self.results;
        let read = move |point: usize| {
            let (best, sampled) = (
                results.read(point, column),
                results.points[point].sampled(&results.scenario.rules, column.quantity),
            );
            Mark { best, sampled: if column.part == crate::scenario::Part::Plain { sampled } else { best } }
        };
        let stroke = if let Quantity::Outcome(outcome) = column.quantity {
            Some(Stroke::of_outcome(outcome))
        } else {
            None
        };
        Measure {
            label: in_words(&column.name),
            title: capitalised(&column_in_words(column)),
            is_share: column.is_share,
            stroke,
            read: Box::new(read),
        }
    }

    /// The endings that happen anywhere, each in a shade of its outcome's colour.
    fn reasons(&self) -> Vec<Measure<'a>> {
        let (results, rules) = (self.results, &self.results.scenario.rules);
        let mut happens = vec![false; rules.endings.len()];
        results
            .points
            .iter()
            .flat_map(|point| &point.endings)
            .for_each(|ending| happens[ending.number] |= ending.count > 0 || ending.exact > 0.0);
        let mut endings: Vec<usize> = (0..happens.len()).filter(|&ending| happens[ending]).collect();
        endings.sort_by_key(|&ending| rules.endings[ending].outcome);
        let kin = endings.chunk_by(|&a, &b| rules.endings[a].outcome == rules.endings[b].outcome);
        let shaded = kin.flat_map(|kin| {
            kin.iter().enumerate().map(|(index, &ending)| (ending, index as f64 / kin.len() as f64))
        });
        let measure = |(ending, paleness): (usize, f64)| {
            let colour = palette::blend(
                Stroke::of_outcome(rules.endings[ending].outcome).colour,
                palette::WHITE,
                paleness * 0.85,
            );
            let read = move |point: usize| {
                let share = results.points[point].share(|number| number == ending);
                Mark { best: share.best(), sampled: share.sampled() }
            };
            Measure {
                label: rules.ending_label(ending),
                title: String::new(),
                is_share: true,
                stroke: Some(Stroke::solid(colour)),
                read: Box::new(read),
            }
        };
        shaded.map(measure).collect()
    }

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
            matches!(quantity, Quantity::Output(..) | Quantity::Kill(0) | Quantity::Metric(_))
        })
        .take(MOST_CHARTS)
        {
            let measure = self.measure(column);
            if !varying.is_empty() {
                views(&mut charts, &column.name, &measure.title.clone(), &[measure]);
            } else if column.quantity == Quantity::Kill(0) {
                let figures = (0..3).map(|index| {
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
        let within: Vec<Measure<'_>> = columns(|quantity| matches!(quantity, Quantity::Kill(3..)))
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

    fn layout(&self, kind: ChartKind, x: Option<usize>) -> Layout {
        let grid = &self.results.scenario.grid;
        let mut rest = grid.varying();
        if kind == ChartKind::Heatmap && rest.len() < 2 {
            rest = (0..grid.axes.len()).collect();
        }
        let x = x.or(rest.first().copied());
        rest.retain(|&axis| Some(axis) != x);
        // Builds are what a reader wants side by side.
        let series = rest.iter().position(|&axis| grid.axes[axis].name == "build").unwrap_or(0);
        let series = (kind != ChartKind::Stacked && !rest.is_empty()).then(|| rest.remove(series));
        Layout { x, series: series.into_iter().collect(), panels: rest }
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
        let is_matrix = !grid.axes[x].is_numeric()
            && grid.axes[x].len() * grid.combinations(&layout.series).len() > MOST_BARS;
        let kind = match () {
            () if is_matrix && !layout.series.is_empty() => ChartKind::Heatmap,
            () if ranking.x.is_none() => ChartKind::Bars,
            () => ChartKind::Lines,
        };
        let mut chart = self.gather(kind, "compare", &what, &[measure], &layout);
        let (axis, races) = (&grid.axes[x], thinned(&ranking.races.iter().collect::<Vec<_>>(), MOST_PANELS));
        for (panel, race) in chart.panels.iter_mut().zip(races) {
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
        let by = &results.scenario.questions.compare.as_ref().filter(|_| !results.weights.is_empty())?.by;
        let point = findings::weighed_point(results);
        let builds = grid.axes.iter().find(|axis| axis.name == "build");
        let points: Vec<usize> = builds.map_or(vec![point], |axis| {
            (0..axis.len().min(MOST_SERIES)).map(|step| axis.moved(point, step)).collect()
        });
        let weights = &results.weights[..results.weights.len().min(MOST_CATEGORIES)];
        let label = |stat: usize, span: f64| {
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
            grid.varying().into_iter().filter(|&axis| grid.axes[axis].name != "build").collect();
        let panel = Panel {
            title: capitalised(&grid.phrase(&sweeps, point)),
            value_title: format!("Gain in {} for one more point", column_in_words(by)),
            is_share: by.is_share,
            steps: weights
                .iter()
                .map(|weights| Step { position: 0.0, label: label(weights.stat, weights.span) })
                .collect(),
            marks: points.iter().map(marks_at).collect(),
            crossings: Vec::new(),
        };
        let chart = self.chart(
            ChartKind::Bars,
            "weights",
            "Stat weights, each averaged over the span that it names".into(),
            vec![panel],
        );
        let Some(axis) = builds else { return Some(chart) };
        let series = (0..points.len())
            .map(|step| Series { name: axis.label(step).into(), stroke: Stroke::distinct(step) });
        Some(Chart { series: series.collect(), ..chart })
    }

    /// A chart of one unnamed series.
    pub(super) fn chart(&self, kind: ChartKind, name: &str, subtitle: String, panels: Vec<Panel>) -> Chart {
        let scenario = self.results.scenario;
        let single_steps = scenario
            .grid
            .columns()
            .filter(|axis| axis.len() == 1)
            .map(|axis| format!("{} = {}", axis.name, axis.label(0)));
        let fixed: Vec<String> = single_steps
            .chain(scenario.grid.fixed.iter().map(|(name, value)| format!("{name} = {value}")))
            .collect();
        let fixed = if fixed.is_empty() {
            "Other inputs at their defaults".into()
        } else {
            format!("Fixed: {}", fixed.join(", "))
        };
        Chart {
            name: name.into(),
            title: scenario.title.clone(),
            subtitle,
            kind,
            x_title: String::new(),
            is_numeric: false,
            series_title: String::new(),
            series: vec![Series { name: String::new(), stroke: Stroke::distinct(0) }],
            series_positions: None,
            panels,
            footer: vec![format!("{}. {fixed}.", findings::method(self.results))],
        }
    }

    /// Offsets to each combination of the steps of `axes`, numbers in order; at most `most` of them.
    fn offsets(&self, axes: &[usize], most: usize, left_out: &mut Vec<String>) -> Vec<usize> {
        let grid = &self.results.scenario.grid;
        let all = match *axes {
            [axis] if grid.axes[axis].len() > most || grid.axes[axis].is_numeric() => {
                grid.axes[axis].ascending().into_iter().map(|step| grid.axes[axis].moved(0, step)).collect()
            }
            _ => grid.combinations(axes),
        };
        let shown = thinned(&all, most);
        if shown.len() < all.len() {
            left_out.push(format!(
                "{} of {} steps of {}",
                shown.len(),
                all.len(),
                self.axes_title(axes).to_lowercase()
            ));
        }
        shown
    }

    fn axes_title(&self, axes: &[usize]) -> String {
        capitalised(
            &axes
                .iter()
                .map(|&axis| in_words(&self.results.scenario.grid.axes[axis].name))
                .collect::<Vec<_>>()
                .join(" + "),
        )
    }

    fn step(&self, axes: &[usize], offset: usize) -> Step {
        let grid = &self.results.scenario.grid;
        let labels: Vec<_> =
            axes.iter().map(|&axis| grid.axes[axis].label(grid.axes[axis].step(offset))).collect();
        let position = axes.first().and_then(|&axis| grid.axes[axis].number(grid.axes[axis].step(offset)));
        Step { position: position.map_or(0.0, |number| number.float()), label: labels.join(" + ") }
    }

    fn gather(
        &self,
        kind: ChartKind,
        name: &str,
        what: &str,
        measures: &[Measure<'_>],
        layout: &Layout,
    ) -> Chart {
        let (grid, mut left_out) = (&self.results.scenario.grid, Vec::new());
        let is_number_line = |axes: &[usize]| matches!(*axes, [axis] if grid.axes[axis].is_numeric() && grid.axes[axis].len() > 1);
        let (x_axes, series_are_numbers) = (layout.x.as_slice(), is_number_line(&layout.series));
        let is_numeric = is_number_line(x_axes) && kind != ChartKind::Bars;
        let kind = if kind == ChartKind::Lines && !is_numeric { ChartKind::Bars } else { kind };
        let (most_steps, most_series) = match kind {
            ChartKind::Heatmap => [is_numeric, series_are_numbers]
                .map(|numbers| if numbers { MOST_CELLS_ACROSS } else { MOST_CATEGORIES })
                .into(),
            _ => (
                if is_numeric { MOST_STEPS } else { MOST_CATEGORIES },
                if series_are_numbers { MOST_CURVES_OF_A_NUMBER } else { MOST_SERIES },
            ),
        };
        // Measures in one unit share a panel, unless an axis makes the series.
        let share_a_panel = layout.series.is_empty()
            && measures.iter().all(|measure| measure.is_share == measures[0].is_share);
        let most_measures = if share_a_panel { MOST_LAYERS } else { MOST_PANELS };
        left_out.extend(
            (measures.len() > most_measures)
                .then(|| format!("{most_measures} of {} columns", measures.len())),
        );
        let groups: Vec<&[Measure<'_>]> = measures[..measures.len().min(most_measures)]
            .chunks(if share_a_panel { most_measures } else { 1 })
            .collect();
        let xs = self.offsets(x_axes, most_steps, &mut left_out);
        let series_offsets = self.offsets(&layout.series, most_series, &mut left_out);
        let most_panels = if kind == ChartKind::Stacked { MOST_PANELS / 2 } else { MOST_PANELS };
        let panel_offsets =
            self.offsets(&layout.panels, (most_panels / groups.len().max(1)).max(1), &mut left_out);

        let panel = |origin: usize, group: &[Measure<'_>]| {
            let along_x = |measure: &Measure<'_>, offset: usize| {
                xs.iter().map(|x| (measure.read)(origin + offset + x)).collect::<Vec<Mark>>()
            };
            let mut marks: Vec<Vec<Mark>> = group
                .iter()
                .flat_map(|measure| series_offsets.iter().map(|&offset| along_x(measure, offset)))
                .collect();
            let mut steps: Vec<Step> = xs.iter().map(|&offset| self.step(x_axes, offset)).collect();
            if layout.x.is_none() && kind == ChartKind::Bars {
                (steps, marks) = (
                    group
                        .iter()
                        .map(|measure| Step { position: 0.0, label: measure.label.clone() })
                        .collect(),
                    vec![marks.concat()],
                );
            }
            let own_title = (groups.len() > 1).then(|| group[0].label.clone());
            let title: Vec<String> = own_title
                .into_iter()
                .chain([grid.phrase(&layout.panels, origin)])
                .filter(|part| !part.is_empty())
                .collect();
            let value_title = match group {
                [only] if !only.title.is_empty() => only.title.clone(),
                _ => if group[0].is_share { "Chance" } else { "Value" }.into(),
            };
            Panel {
                title: title.join(", "),
                value_title,
                is_share: group[0].is_share,
                steps,
                marks,
                crossings: Vec::new(),
            }
        };
        let panels = panel_offsets
            .iter()
            .flat_map(|&origin| groups.iter().map(move |group| (origin, group)))
            .map(|(origin, group)| panel(origin, group));
        let mut chart = Chart {
            x_title: self.axes_title(x_axes),
            is_numeric,
            ..self.chart(kind, name, what.into(), panels.collect())
        };

        if !layout.series.is_empty() {
            let steps: Vec<Step> =
                series_offsets.iter().map(|&offset| self.step(&layout.series, offset)).collect();
            let shade = |index: usize| {
                Stroke::solid(palette::sequential(0.85 * index as f64 / (steps.len() - 1) as f64))
            };
            let stroke = |index: usize| {
                if series_are_numbers && steps.len() > 4 { shade(index) } else { Stroke::distinct(index) }
            };
            chart.series = steps
                .iter()
                .enumerate()
                .map(|(index, step)| Series { name: step.label.clone(), stroke: stroke(index) })
                .collect();
            chart.series_positions =
                series_are_numbers.then(|| steps.iter().map(|step| step.position).collect());
            chart.series_title = self.axes_title(&layout.series);
        } else if groups.len() == 1 && chart.panels[0].marks.len() > 1 {
            let series = |(index, measure): (usize, &Measure<'_>)| Series {
                name: measure.label.clone(),
                stroke: measure.stroke.unwrap_or(Stroke::distinct(index)),
            };
            chart.series = groups[0].iter().enumerate().map(series).collect();
        }
        chart.footer.push(self.how_to_read(&chart, &left_out));
        chart
    }

    fn how_to_read(&self, chart: &Chart, left_out: &[String]) -> String {
        let has_sample = chart
            .panels
            .iter()
            .flat_map(|panel| panel.marks.iter().flatten())
            .any(|mark| mark.sampled.is_sampled());
        let marks = match (chart.kind, self.results.options.method) {
            (ChartKind::Lines, Method::Both) if has_sample => {
                "Lines are exact where solved; dots and bands are the sample and its 95% interval."
            }
            (ChartKind::Lines, _) if has_sample => "Bands are 95% intervals.",
            _ => "",
        };
        let kill = if chart.subtitle.contains("kill") {
            "Attacks are taken as independent and identical."
        } else {
            ""
        };
        let shown =
            if left_out.is_empty() { String::new() } else { format!("Showing {}.", left_out.join(" and ")) };
        [marks, kill, &shown]
            .into_iter()
            .filter(|sentence| !sentence.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    }
}
