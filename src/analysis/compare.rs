//! Ranks the contenders at each point, and finds where the lead changes along the x axis.

use super::statistics::noise_factor;
use super::{Estimate, Point};
use crate::number::significant;
use crate::scenario::{Compare, Grid, Scenario};

pub(crate) struct Ranking {
    /// One for each point.
    pub standings: Vec<Standing>,
    /// The first axis that does not compete, if there is one.
    pub x: Option<usize>,
    /// One for each combination of the other axes that do not compete.
    pub races: Vec<Race>,
    pub other_axes: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Standing {
    /// From 1. Its interval holds the ranks that the sample cannot rule out.
    pub rank: Estimate,
    /// From the baseline, which is the first contender.
    pub delta: Estimate,
    pub verdict: &'static str,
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
#[derive(Clone, PartialEq)]
pub(crate) enum Lead {
    Clear(usize),
    Tied(Vec<usize>),
    TooClose,
    Unknown,
}

impl Race {
    /// The last step of one clear leader and the first of the next, wherever they differ.
    pub fn crossings(&self) -> Vec<(usize, usize)> {
        let clear: Vec<&Stretch> =
            self.stretches.iter().filter(|stretch| matches!(stretch.lead, Lead::Clear(_))).collect();
        let changes = clear.windows(2).filter(|pair| pair[0].lead != pair[1].lead);
        changes.map(|pair| (pair[0].steps[pair[0].steps.len() - 1], pair[1].steps[0])).collect()
    }
}

pub(super) fn rank(scenario: &Scenario, points: &[Point]) -> Option<Ranking> {
    let (grid, compare) =
        (&scenario.grid, scenario.questions.compare.as_ref().filter(|compare| !compare.across.is_empty())?);
    let mut other_axes: Vec<usize> =
        grid.varying().into_iter().filter(|axis| !compare.across.contains(axis)).collect();
    let x = (!other_axes.is_empty()).then(|| other_axes.remove(0));
    let steps = x.map_or(vec![0], |x| grid.axes[x].ascending());
    let contenders = grid.combinations(&compare.across);
    // A lead must stand clear of the noise in every comparison at once, or noise would make crossings.
    let factor = noise_factor(points.len());

    let mut standings =
        vec![Standing { rank: Estimate::MISSING, delta: Estimate::MISSING, verdict: "" }; points.len()];
    let mut race = |origin: usize| {
        let mut stretches: Vec<Stretch> = Vec::new();
        for &step in &steps {
            let baseline = x.map_or(origin, |x| grid.axes[x].moved(origin, step));
            let values: Vec<Estimate> = contenders
                .iter()
                .map(|offset| points[baseline + offset].read(&scenario.rules, &compare.by))
                .collect();
            let scores: Vec<Estimate> =
                values.iter().map(|value| value.map(|value| score(compare, value))).collect();
            for (offset, standing) in contenders.iter().zip(stand(compare, &values, &scores)) {
                standings[baseline + offset] = standing;
            }
            let lead = lead(&scores, &contenders, factor);
            match stretches.last_mut().filter(|stretch| stretch.lead == lead) {
                Some(stretch) => stretch.steps.push(step),
                None => stretches.push(Stretch { lead, steps: vec![step] }),
            }
        }
        Race { origin, stretches }
    };
    let races = grid.combinations(&other_axes).into_iter().map(&mut race).collect();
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
    let (middles, lows, highs) =
        (sorted(|score| score.value), sorted(|score| score.low), sorted(|score| score.high));
    let above = |ends: &[f64], level: f64| ends.partition_point(|&end| end > level) as f64;
    let standing = |(index, own): (usize, &Estimate)| {
        let delta = if index == 0 && !own.is_missing() {
            Estimate::exact(0.0)
        } else {
            values[index].minus(values[0])
        };
        let verdict = match score(compare, delta.value) {
            _ if delta.is_missing() => "",
            _ if index == 0 => "baseline",
            _ if delta.is_sampled() && !delta.is_clear_of_zero(1.0) => "too close to call",
            0.0 => "tied",
            0.0.. => "better",
            _ => "worse",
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

/// The contender that `point` belongs to, in words.
pub(crate) fn contender(grid: &Grid, compare: &Compare, point: usize) -> String {
    let phrases = compare.across.iter().map(|&axis| &grid.axes[axis]).map(|axis| {
        let word = axis.word(axis.step(point)).filter(|word| word.parse::<bool>().is_err());
        word.map_or_else(|| axis.phrase(axis.step(point)), str::to_owned)
    });
    phrases.collect::<Vec<_>>().join(" + ")
}
