//! The default charts of a fight: who wins, with how much left, and how soon.

use hitcurve_rules::fight::{FightOutcome, FightValue, Team};

use super::down::down_by_time;
use super::fighters;
use super::gather::{ChartSpec, gather};
use super::histogram::histogram;
use super::layout::AxisRoles;
use super::plan::{ChartPlan, MOST_CHARTS};
use super::plotted::Plotted;
use crate::report::fight::FightSummary;
use crate::report::matchup::Matchup;
use crate::report::words::capitalised;
use crate::scenario::{AxisId, ChartKind, Column, DefaultChart, Grid, Placing, Quantity};

/// A matchup is shown at the ends and the middle of any other axis.
const MOST_MATCHUPS: usize = 3;
/// So few curves need no heatmap beside them.
const FEW_CURVES: usize = 6;
const MOST_BARS_BESIDE_HEATMAP: usize = 24;

impl<'a> ChartPlan<'a> {
    pub(super) fn add_defaults_of_fight(&mut self, summary: &FightSummary<'a>) {
        let columns = summary.columns();
        let of_value = |value| columns.iter().copied().find(|column| summary.value_of(column) == Some(value));
        if summary.is_never_decided() {
            self.add_asked();
            self.charts.extend(fighters::all(&self.whole));
            let is_total = |column: &&&Column| matches!(summary.value_of(column), Some(FightValue::Total(_)));
            for total in columns.iter().filter(is_total).take(MOST_CHARTS) {
                self.add_own(total);
            }
        } else {
            self.add_fight_outcomes(summary);
            self.charts.extend(fighters::all(&self.whole));
            let hp_left: Vec<(Team, &Column)> = Team::BOTH
                .into_iter()
                .filter_map(|team| Some((team, of_value(FightValue::HpLeft(team))?)))
                .collect();
            self.add_hit_points(&hp_left);
            let down = down_by_time(&self.whole);
            let length = of_value(FightValue::Duration).or(of_value(FightValue::Strikes));
            match length {
                Some(length) if down.is_none() => self.add_own(length),
                // With the winner beyond doubt, what is left to ask is how long it takes.
                Some(length) if summary.outcomes().len() == 1 && !self.is_one_point() => {
                    self.add_mean(length)
                }
                _ => {}
            }
            self.charts.extend(down);
            self.add_asked();
        }
        self.add_reasons();
    }

    /// Adds the charts of the metrics, and of the columns of `[kill]`.
    fn add_asked(&mut self) {
        let own = self.columns(DefaultChart::Own);
        self.add_each(own.filter(|column| !matches!(column.quantity, Quantity::Output(..))));
    }

    fn add_fight_outcomes(&mut self, summary: &FightSummary<'_>) {
        let happens = |column: &&Column| match column.quantity {
            Quantity::FightOutcome(outcome) => summary.outcomes().contains(&outcome),
            _ => false,
        };
        let outcomes: Vec<&Column> = self.columns(DefaultChart::Outcomes).filter(happens).collect();
        let Some(first) = outcomes.first() else { return };
        let plotted = Plotted::columns(outcomes.iter().copied());
        let grid = self.results.scenario().grid();
        let (subtitle, whose) = match grid.parties {
            Some(_) => ("How the fight ends for the attackers", "attackers'"),
            None => ("How the fight ends for the attacker", "attacker's"),
        };
        match grid.varying()[..] {
            [only] if !grid.axes[only].is_numeric() => {
                self.add(ChartKind::Stacked, "outcomes", subtitle, &plotted)
            }
            [] | [_] => self.add(ChartKind::Lines, "outcomes", subtitle, &plotted),
            _ => {
                let chance = format!("The {whose} {}", first.in_words());
                self.add_views(&first.name, &chance, &plotted[..1]);
                // Otherwise the one chance tells the other.
                let is_neither =
                    |outcome: &FightOutcome| matches!(outcome, FightOutcome::Draw | FightOutcome::Undecided);
                if summary.outcomes().iter().any(is_neither) {
                    self.add(ChartKind::Stacked, "outcomes", subtitle, &plotted);
                }
            }
        }
    }

    /// Adds the charts of hit points left, for the sides whose hit points vary.
    /// Where the axes leave room for one side only, it is the first.
    fn add_hit_points(&mut self, hp_left: &[(Team, &'a Column)]) {
        let Some(&(_, first)) = hp_left.first() else { return };
        let axes = self.results.scenario().grid().varying().len();
        if axes == 1 && hp_left.len() > 1 {
            let of_side = |&(team, column): &(Team, &'a Column)| Plotted::hit_points(team, column);
            let plotted: Vec<Plotted<'_>> = hp_left.iter().map(of_side).collect();
            self.add_views(&first.name, "Mean hit points left, over all fights", &plotted);
        } else if axes > 0 {
            self.add_mean(first);
        }
        // A few points' histograms say little of a large grid.
        let shown = match axes {
            0 => hp_left,
            1 => &hp_left[..1],
            _ => &[],
        };
        self.charts.extend(shown.iter().filter_map(|(_, column)| histogram(&self.whole, column, &[])));
    }

    fn add_mean(&mut self, column: &'a Column) {
        let subtitle = format!("{}, over all fights", capitalised(&column.in_words()));
        self.add_views(&column.name, &subtitle, &[Plotted::column(column)]);
    }

    /// Curves along the first sweep of numbers, and a heatmap that sets roster against roster if there are two.
    pub(super) fn add_views_of_fight(&mut self, name: &str, subtitle: &str, plotted: &[Plotted<'a>]) {
        let grid = self.results.scenario().grid();
        let scope = &Plotted::scope(plotted, &self.whole);
        let points = scope.points().len();
        let axes = &scope.axes;
        let number_line = axes.iter().copied().find(|&axis| grid.axes[axis].is_numeric());
        let mut add = |kind: ChartKind, name: &str, roles: AxisRoles| {
            self.charts.extend(gather(scope, ChartSpec::new(kind, name, subtitle, plotted), roles));
        };
        let placing = Placing::along(number_line);
        let matchup = matchup(grid, axes);
        let has_few_curves = number_line.is_some_and(|axis| points <= FEW_CURVES * grid.axes[axis].len());
        if matchup.is_some() || (axes.len() > 1 && !has_few_curves) {
            let roles = matchup.unwrap_or_else(|| AxisRoles::choose(scope, ChartKind::Heatmap, &placing));
            add(ChartKind::Heatmap, &format!("{name}-heatmap"), roles);
        }
        if number_line.is_some() || axes.len() < 2 || points <= MOST_BARS_BESIDE_HEATMAP {
            add(ChartKind::Lines, name, AxisRoles::choose(scope, ChartKind::Lines, &placing));
        }
    }
}

/// With two axes of names: a row for each attacker, and a column for each defender.
pub(super) fn matchup(grid: &Grid, axes: &[AxisId]) -> Option<AxisRoles> {
    let sides = Matchup::among(grid, axes)?;
    let panels = sides.others(axes);
    Some(AxisRoles {
        x: Some(sides.defenders),
        series: vec![sides.attackers],
        panels,
        most_panels: MOST_MATCHUPS,
    })
}
