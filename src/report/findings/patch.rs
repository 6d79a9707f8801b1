//! Whom a patch helps and hurts most.

use hitcurve_base::number::{counted, grouped};

use crate::analysis::Results;
use crate::analysis::compare::{Ranking, score};
use crate::report::matchup::case_in_words;
use crate::report::words::{as_one, contender};
use crate::scenario::{AxisId, Compare};

/// With more, the contenders are a field to rank, and not a few changes to judge.
const MOST_CONTENDERS: usize = 4;

/// Whether the contenders are changes to the baseline, to be judged over many cases: they have rules or tables of
/// their own, or they are two and meet two rosters.
pub(in crate::report) fn is_patch(results: &Results<'_>) -> bool {
    let scenario = results.scenario();
    let Some((compare, ranking)) = scenario.compare().zip(results.ranking()) else { return false };
    let grid = scenario.grid();
    let contenders: usize = compare.across.iter().map(|&axis| grid.axes[axis].len()).product();
    let is_roster = |&axis: &AxisId| !grid.axes[axis].is_numeric() && grid.axes[axis].len() > 2;
    let rosters = cases(ranking).into_iter().filter(is_roster).count();
    let has_editions = scenario.editions().count() > 1 && (2..=MOST_CONTENDERS).contains(&contenders);
    ranking.x.is_some() && results.search().is_none() && (has_editions || (contenders == 2 && rosters > 1))
}

/// The axes over which the contenders are judged.
fn cases(ranking: &Ranking) -> Vec<AxisId> {
    ranking.x.iter().chain(&ranking.other_axes).copied().collect()
}

/// A finding for each contender but the baseline.
pub(super) fn sentences(results: &Results<'_>, compare: &Compare, ranking: &Ranking) -> Vec<String> {
    let grid = results.scenario().grid();
    let axes = cases(ranking);
    let baselines = grid.combinations(&axes);
    let sentence = |rival: usize| {
        let delta = |point: usize| ranking.standings[point].delta;
        let gain = |point: usize| score(compare, delta(point).value);
        let points = baselines.iter().map(|baseline| baseline + rival);
        let points: Vec<usize> = points
            .filter(|&point| !ranking.standings[point].is_barred && !delta(point).is_missing())
            .collect();
        let moved =
            points.iter().copied().filter(|&point| delta(point).is_clear_of_zero(ranking.noise_factor));
        let (helped, hurt): (Vec<usize>, Vec<usize>) = moved.partition(|&point| gain(point) > 0.0);
        let most = |verb: &str, points: &[usize]| {
            let largest = points.iter().copied().min_by(|&a, &b| gain(b).abs().total_cmp(&gain(a).abs()))?;
            Some(format!(
                "{verb} most {} ({})",
                case_in_words(grid, &axes, largest),
                compare.by.shown_change(delta(largest))
            ))
        };
        let beyond_noise =
            if points.iter().any(|&point| delta(point).is_sampled()) { " beyond noise" } else { "" };
        let opening = format!("By {}, {}", compare.by.in_words(), as_one(contender(grid, compare, rival)));
        let all = counted(points.len(), "case");
        let effects: Vec<String> =
            [most("helps", &helped), most("hurts", &hurt)].into_iter().flatten().collect();
        if effects.is_empty() {
            return format!("{opening} changes none of {all}{beyond_noise}.");
        }
        let count =
            |points: &[usize]| if points.is_empty() { "none".into() } else { grouped(points.len() as u64) };
        format!(
            "{opening} {}. Of {all}, it helps {} and hurts {}{beyond_noise}.",
            effects.join(", and "),
            count(&helped),
            count(&hurt)
        )
    };
    grid.combinations(&compare.across).into_iter().skip(1).map(sentence).collect()
}
