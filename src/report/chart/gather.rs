//! Lays a sweep's axes out as steps, series and panels, and gathers the numbers for each.

use super::measure::Measure;
use super::palette::{self, Stroke};
use super::plan::Planner;
use super::{Chart, Mark, Panel, Series, Step};
use crate::analysis::Method;
use crate::report::findings::{self, capitalised};
use crate::report::overview::thinned;
use crate::scenario::{ChartKind, in_words};

// What still reads well. A chart that had to leave something out says so.
pub(super) const MOST_SERIES: usize = 12;
const MOST_CURVES_OF_A_NUMBER: usize = 7;
const MOST_LAYERS: usize = 30;
const MOST_PANELS: usize = 12;
pub(super) const MOST_CATEGORIES: usize = 40;
pub(super) const MOST_BARS: usize = 72;
const MOST_STEPS: usize = 501;
const MOST_CELLS_ACROSS: usize = 101;

/// Which axes run along x, make the series, and make the panels.
pub(super) struct Layout {
    pub x: Option<usize>,
    pub series: Vec<usize>,
    pub panels: Vec<usize>,
}

impl Planner<'_> {
    pub(super) fn layout(&self, kind: ChartKind, x: Option<usize>) -> Layout {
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
    pub(super) fn offsets(&self, axes: &[usize], most: usize, left_out: &mut Vec<String>) -> Vec<usize> {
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

    pub(super) fn gather(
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
                origin,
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
        let rests_on_kill = measures.iter().any(|measure| measure.rests_on_kill);
        chart.footer.push(self.how_to_read(&chart, rests_on_kill, &left_out));
        chart
    }

    pub(super) fn how_to_read(&self, chart: &Chart, rests_on_kill: bool, left_out: &[String]) -> String {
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
        let kill = if rests_on_kill { "Attacks are taken as independent and identical." } else { "" };
        let shown =
            if left_out.is_empty() { String::new() } else { format!("Showing {}.", left_out.join(" and ")) };
        [marks, kill, &shown]
            .into_iter()
            .filter(|sentence| !sentence.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    }
}
