//! Follows the total damage blow by blow.

use rustc_hash::FxHashMap;

use super::TOO_LONG;

/// Multiply-adds for one fight.
const BUDGET: f64 = 2e9;
/// A state in a hash map costs about as much as this many in an array.
const SPARSE_COST: f64 = 200.0;
const WIDEST_ARRAY: i64 = 1 << 22;
/// States less likely than this are dropped.
const NEGLIGIBLE: f64 = 1e-40;

/// Each is summed by itself, since 1 less the other would lose a small chance.
#[derive(Clone, Copy)]
pub(super) struct Odds {
    pub alive: f64,
    pub dead: f64,
}

/// The odds after 0, 1, 2, … steps, until the target is all but surely dead or up to `horizon`.
pub(super) fn odds(
    steps: &[(i64, f64)],
    target: i64,
    horizon: Option<u64>,
) -> Result<Vec<Odds>, &'static str> {
    let least = steps[0].0;
    let greatest = steps[steps.len() - 1].0;
    let mean: f64 = steps.iter().map(|&(step, probability)| step as f64 * probability).sum();
    let fewest_rounds = horizon.map_or(target as f64 / mean, |horizon| horizon as f64);
    let is_dense = target <= WIDEST_ARRAY && -least <= WIDEST_ARRAY;
    let cost_of =
        |states: f64| 100.0 + states * steps.len() as f64 * if is_dense { 1.0 } else { SPARSE_COST };
    let expected_states = if is_dense {
        ((greatest - least) as f64 * fewest_rounds.sqrt()).min(target as f64 / 2.0)
    } else {
        1.0
    };
    if fewest_rounds * cost_of(expected_states) > BUDGET {
        return Err(TOO_LONG);
    }
    let mut at_least = vec![0.0; steps.len() + 1];
    for index in (0..steps.len()).rev() {
        at_least[index] = at_least[index + 1] + steps[index].1;
    }
    let mut now = Odds { alive: 1.0, dead: 0.0 };
    let mut states = vec![(0i64, 1.0)];
    let mut odds = vec![now];
    let mut work = 0.0;
    while now.alive > 1e-17 && horizon.is_none_or(|horizon| odds.len() as u64 <= horizon) {
        let first = states[0].0;
        let last = states[states.len() - 1].0;
        work += cost_of(if is_dense { (last - first) as f64 } else { states.len() as f64 });
        if work > BUDGET || first < -(if is_dense { WIDEST_ARRAY } else { i64::MAX / 2 }) {
            return Err(TOO_LONG);
        }
        for &(total, probability) in states.iter().rev().take_while(|(total, _)| total + greatest >= target) {
            now.dead += probability * at_least[steps.partition_point(|(step, _)| total + step < target)];
        }
        states =
            if is_dense { dense_round(&states, steps, target) } else { sparse_round(&states, steps, target) };
        states.retain(|&(_, probability)| probability > NEGLIGIBLE);
        now.alive = states.iter().map(|(_, probability)| probability).sum();
        odds.push(now);
    }
    Ok(odds)
}

fn dense_round(states: &[(i64, f64)], steps: &[(i64, f64)], target: i64) -> Vec<(i64, f64)> {
    let first = states[0].0;
    let last = states[states.len() - 1].0;
    let mut before = vec![0.0; (last - first) as usize + 1];
    for &(total, probability) in states {
        before[(total - first) as usize] = probability;
    }
    let start = first + steps[0].0;
    let mut after = vec![0.0; ((last + steps[steps.len() - 1].0 + 1).min(target) - start).max(0) as usize];
    for &(step, chance) in steps {
        let reached = after.get_mut((first + step - start) as usize..).unwrap_or_default();
        for (after, before) in reached.iter_mut().zip(&before) {
            *after += before * chance;
        }
    }
    (start..).zip(after).collect()
}

fn sparse_round(states: &[(i64, f64)], steps: &[(i64, f64)], target: i64) -> Vec<(i64, f64)> {
    let mut after: FxHashMap<i64, f64> = FxHashMap::default();
    for &(total, probability) in states {
        for &(step, chance) in steps.iter().take_while(|(step, _)| total + step < target) {
            *after.entry(total + step).or_default() += probability * chance;
        }
    }
    let mut after: Vec<(i64, f64)> = after.into_iter().collect();
    after.sort_unstable_by_key(|state| state.0);
    after
}
