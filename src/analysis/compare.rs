//! Ranks the contenders at each point, and finds where the lead changes along the x axis.

use super::statistics::noise_factor;
use super::{Estimate, Point};
use crate::number::significant;
use crate::scenario::{AxisId, Compare, Scenario};

pub(crate) struct Ranking {
    /// One for each point.
    pub standings: Vec<Standing>,
    /// The first axis that does not compete, if there is one.
    pub x: Option<AxisId>,
    /// One for each combination of the other axes that do not compete.
    pub races: Vec<Race>,
    pub other_axes: Vec<AxisId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Standing {
    /// From 1. Its interval holds the ranks that the sample cannot rule out.
    pub rank: Estimate,
    /// From the baseline, which is the first contender.
    pub delta: Estimate,
    /// `None` where it or the baseline has no value.
    pub verdict: Option<Verdict>,
}

/// How a contender stands to the baseline.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Baseline,
    Better,
    Worse,
    Tied,
    TooClose,
}

/// The lead along the x axis.
pub(crate) struct Race {
    /// The baseline's point at the x axis's first step.
    pub origin: usize,
    pub stretches: Vec<Stretch>,
}

/// Neighbouring steps of the x axis with the same lead.
pub(crate) struct Stretch {
    pub lead: Lead,
    pub steps: Vec<usize>,
}

/// A contender is given by the offset of its point from the baseline's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Lead {
    Clear(usize),
    Tied(Vec<usize>),
    TooClose,
    Unknown,
}

/// One clear leader gives way to another.
pub(crate) struct Crossing {
    /// The old leader's last step.
    pub before: usize,
    /// The new leader's first.
    pub after: usize,
    pub leader: usize,
}

impl Race {
    pub fn crossings(&self) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        let mut latest: Option<(usize, &Stretch)> = None;
        for stretch in &self.stretches {
            let Lead::Clear(leader) = stretch.lead else { continue };
            if let Some((earlier, its_stretch)) = latest
                && earlier != leader
            {
                crossings.push(Crossing { before: its_stretch.last(), after: stretch.first(), leader });
            }
            latest = Some((leader, stretch));
        }
        crossings
    }

    fn add(&mut self, step: usize, lead: Lead) {
        match self.stretches.last_mut() {
            Some(stretch) if stretch.lead == lead => stretch.steps.push(step),
            _ => self.stretches.push(Stretch { lead, steps: vec![step] }),
        }
    }
}

impl Stretch {
    pub fn first(&self) -> usize {
        self.steps[0]
    }

    pub fn last(&self) -> usize {
        self.steps[self.steps.len() - 1]
    }
}

pub(super) fn rank(scenario: &Scenario, points: &[Point]) -> Option<Ranking> {
    let grid = scenario.grid();
    let compare = scenario.compare().filter(|compare| !compare.across.is_empty())?;
    let mut idle_axes = grid
        .varying()
        .into_iter()
        .filter(|axis| compare.along.contains(axis) && !compare.across.contains(axis));
    let x = idle_axes.next();
    let other_axes: Vec<AxisId> = idle_axes.collect();
    let steps = x.map_or(vec![0], |x| grid.axes[x].ascending());
    let contenders = grid.combinations(&compare.across);
    // A lead must stand clear of the noise in every comparison at once, or noise would make crossings.
    let factor = noise_factor(compare.along.iter().map(|&axis| grid.axes[axis].len()).product());

    let unranked = Standing { rank: Estimate::MISSING, delta: Estimate::MISSING, verdict: None };
    let mut standings = vec![unranked; points.len()];
    let mut races = Vec::new();
    for origin in grid.combinations(&other_axes) {
        let mut race = Race { origin, stretches: Vec::new() };
        for &step in &steps {
            let baseline = x.map_or(origin, |x| grid.axes[x].moved(origin, step));
            let read = |offset: &usize| points[baseline + offset].read(scenario.rules(), &compare.by);
            let values: Vec<Estimate> = contenders.iter().map(read).collect();
            let scores: Vec<Estimate> =
                values.iter().map(|value| value.map(|value| score(compare, value))).collect();
            for (offset, standing) in contenders.iter().zip(stand(compare, &values, &scores)) {
                standings[baseline + offset] = standing;
            }
            race.add(step, lead(&scores, &contenders, factor));
        }
        races.push(race);
    }
    for point in 0..points.len() {
        standings[point] = standings[grid.projected(point, &compare.along)];
    }
    Some(Ranking { standings, x, races, other_axes })
}

/// Higher is better, and values that agree in every reported digit are equal.
fn score(compare: &Compare, value: f64) -> f64 {
    significant(if compare.lower_is_better { -value } else { value }, 12)
}

fn stand(compare: &Compare, values: &[Estimate], scores: &[Estimate]) -> Vec<Standing> {
    let sorted = |end: fn(&Estimate) -> f64| {
        let mut ends: Vec<f64> = scores.iter().filter(|score| !score.is_missing()).map(end).collect();
        ends.sort_by(|a, b| b.total_cmp(a));
        ends
    };
    let middles = sorted(|score| score.value);
    let lows = sorted(|score| score.low);
    let highs = sorted(|score| score.high);
    let above = |ends: &[f64], level: f64| ends.partition_point(|&end| end > level) as f64;
    let standing = |(index, own): (usize, &Estimate)| {
        let delta = if index == 0 && !own.is_missing() {
            Estimate::exact(0.0)
        } else {
            values[index].minus(values[0])
        };
        let verdict = match score(compare, delta.value) {
            _ if delta.is_missing() => None,
            _ if index == 0 => Some(Verdict::Baseline),
            _ if delta.is_sampled() && !delta.is_clear_of_zero(1.0) => Some(Verdict::TooClose),
            0.0 => Some(Verdict::Tied),
            0.0.. => Some(Verdict::Better),
            _ => Some(Verdict::Worse),
        };
        let may_be_above = above(&highs, own.low) - f64::from(own.is_sampled());
        let rank = Estimate::spanning(
            1.0 + above(&middles, own.value),
            [1.0 + above(&lows, own.high), 1.0 + may_be_above],
        );
        Standing { rank: if own.is_missing() { *own } else { rank }, delta, verdict }
    };
    scores.iter().enumerate().map(standing).collect()
}

fn lead(scores: &[Estimate], contenders: &[usize], factor: f64) -> Lead {
    if scores.iter().any(|score| score.is_missing()) {
        return Lead::Unknown;
    }
    let best =
        scores.iter().fold(scores[0], |best, &score| if score.value > best.value { score } else { best });
    let level: Vec<usize> =
        (0..scores.len()).filter(|&index| !best.minus(scores[index]).is_clear_of_zero(factor)).collect();
    match level[..] {
        [only] => Lead::Clear(contenders[only]),
        _ if level.iter().any(|&index| scores[index].is_sampled()) => Lead::TooClose,
        _ => Lead::Tied(level.into_iter().map(|index| contenders[index]).collect()),
    }
}
