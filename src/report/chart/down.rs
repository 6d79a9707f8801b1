//! The chart of how likely each fighter is to be down by each moment, at a few points: the CDF of its time to fall.

use hitcurve_base::number::{DisplayUnit, rounded};
use hitcurve_rules::fight::{FightOutcome, Team};

use super::dimension::PointsToShow;
use super::palette::Stroke;
use super::{Chart, ChartStep, Join, Mark, Panel, PlannedChart, ScaleKey, Series};
use crate::analysis::point::distribution::Bucket;
use crate::analysis::{Estimate, Point, Results, wilson};
use crate::report::scope::Scope;
use crate::report::thinning::thinned;
use crate::report::words::{capitalised, place_in_words};
use crate::scenario::{ChartKind, Nature, Quantity};

const MOST_PANELS: usize = 6;
const MOST_MOMENTS: usize = 160;
/// The curves stop once no more than this share of all falls is still to come.
const TAIL: f64 = 0.001;

/// Plans the chart; `None` if nobody goes down at those points, or the times were not kept.
pub(super) fn down_by_time<'a>(scope: &Scope<'a>) -> Option<PlannedChart<'a>> {
    PlannedChart::new(scope, &[], chart)
}

fn chart(scope: &Scope<'_>) -> Option<Chart> {
    let results = scope.results;
    let win = Quantity::FightOutcome(FightOutcome::Win);
    let measure = |point: usize| results.point(point).best(results.scenario().schema(), win).value;
    let PointsToShow { points, left_out } = PointsToShow::of(scope, &[], MOST_PANELS, &measure);
    let ever_falls = |&team: &Team| points.iter().any(|&point| falls(results.point(point), team).count() > 0);
    let teams: Vec<Team> = [Team::Defender, Team::Attacker].into_iter().filter(ever_falls).collect();
    let subtitle = match teams[..] {
        [] => return None,
        [only] => format!("Chance that the {} is down by each moment", only.name()),
        _ => "Chance that each fighter is down by each moment".into(),
    };
    let panels = points.iter().map(|&point| panel(results, point, &teams)).collect::<Option<_>>()?;
    let series = |team: &Team| Series {
        name: format!("{} is down", team.name()),
        stroke: Stroke::of_fight_outcome(match team {
            Team::Attacker => FightOutcome::Lose,
            Team::Defender => FightOutcome::Win,
        }),
    };
    let mut chart = Chart {
        x_title: "Time".into(),
        is_numeric: true,
        join: Join::HeldAfter,
        series: teams.iter().map(series).collect(),
        ..Chart::new(results, ChartKind::Lines, "down", &subtitle, panels)
    };
    chart.explain(results.method(), None, left_out.as_slice());
    Some(chart)
}

/// The distribution of the time at which `team` goes down. A negative time stands for a fight in which it does not.
fn times(point: &Point, team: Team) -> &[Bucket] {
    point.fight.as_ref().map_or(&[], |fight| &fight.down_times[team])
}

/// The times at which `team` goes down, the earliest first.
fn falls(point: &Point, team: Team) -> impl Iterator<Item = &Bucket> {
    times(point, team).iter().filter(|row| row.value.float() >= 0.0)
}

/// One point's panel; `None` if the bins are so coarse that one holds both falls and fights without one.
fn panel(results: &Results<'_>, index: usize, teams: &[Team]) -> Option<Panel> {
    let grid = results.scenario().grid();
    let point = results.point(index);
    let is_mixed = |row: &Bucket| row.value.float() < 0.0 && row.up_to.float() >= 0.0;
    if teams.iter().flat_map(|&team| times(point, team)).any(is_mixed) {
        return None;
    }
    let moments = moments(point, teams);
    let curve = |&team: &Team| moments.iter().map(|&moment| down_by(point, team, moment)).collect();
    Some(Panel {
        origin: index,
        title: capitalised(&place_in_words(grid, &grid.varying(), index)),
        value_title: "Chance to be down".into(),
        scale: ScaleKey::Common,
        unit: DisplayUnit::Percent,
        nature: Nature::Plain,
        steps: moments
            .iter()
            .map(|&position| ChartStep { position, label: format!("by {}", rounded(position)) })
            .collect(),
        marks: teams.iter().map(curve).collect(),
        crossings: Vec::new(),
        baseline: None,
    })
}

/// The times to plot: 0, those at which a curve rises, and one more so that the last rise is not lost in the frame.
fn moments(point: &Point, teams: &[Team]) -> Vec<f64> {
    let chance = |row: &Bucket| if row.exact.is_nan() { row.share } else { row.exact };
    let mut rows: Vec<&Bucket> = teams.iter().flat_map(|&team| falls(point, team)).collect();
    rows.sort_by_key(|row| row.up_to.rank());
    let total: f64 = rows.iter().copied().map(chance).sum();
    let mut to_come = total;
    let mut moments = vec![0.0];
    for row in rows {
        if to_come <= TAIL * total {
            break;
        }
        to_come -= chance(row);
        moments.push(row.up_to.float());
    }
    moments.dedup();
    let last = moments[moments.len() - 1];
    let are_whole = moments.iter().all(|moment| moment.fract() == 0.0);
    let mut moments = thinned(&moments, MOST_MOMENTS);
    moments.push(if are_whole { (last * 1.04).floor() + 1.0 } else { last * 1.04 });
    moments
}

fn down_by(point: &Point, team: Team, moment: f64) -> Mark {
    let so_far = || falls(point, team).take_while(|row| row.up_to.float() <= moment);
    let is_solved = times(point, team).first().is_some_and(|row| !row.exact.is_nan());
    let exact = if is_solved {
        Estimate::exact(so_far().fold(0.0, |sum, row| sum + row.exact).min(1.0))
    } else {
        Estimate::MISSING
    };
    if point.trials == 0 {
        return Mark::of(exact);
    }
    let share: f64 = so_far().map(|row| row.share).sum();
    let sampled = wilson((share * point.trials as f64).round() as u64, point.trials);
    Mark { best: if is_solved { exact } else { sampled }, sampled }
}
