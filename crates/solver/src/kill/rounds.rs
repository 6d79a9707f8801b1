//! Follows the distribution of the total damage blow by blow: repeated convolution, with an absorbing barrier at
//! the target.

use rustc_hash::FxHashMap;

use super::arithmetic::{KahanSum, total_chance};
use super::runs;
use super::runs::UniformRun;

/// A fight that takes no more multiply-adds than this is not worth a Fourier series.
const QUICK: f64 = 2e7;
/// A sum of so few blows is too rough for a Fourier series.
const FEW_ROUNDS: f64 = 8.0;
/// The most multiply-adds for one fight, counted value by value.
const BUDGET: f64 = 2e9;
/// The most multiply-adds for one fight, counted by runs.
const BUDGET_OF_RUNS: f64 = 5e8;
/// A state in a hash map costs about as much as this many in an array.
const SPARSE_COST: f64 = 200.0;
const WIDEST_ARRAY: i64 = 1 << 22;
/// States less likely than this are dropped.
const NEGLIGIBLE: f64 = 1e-40;
/// A chance below this may have lost digits with the dropped states.
pub(super) const LEAST_SURE: f64 = 1e-25;

/// The chances that the target is alive and dead. Each is summed by itself, since 1 less the other would lose a
/// small chance.
#[derive(Clone, Copy)]
pub(super) struct Survival {
    pub alive: f64,
    pub dead: f64,
}

/// How much work to spend on the rounds: little, if a Fourier series could serve instead.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    Little,
    Full,
}

/// The survival function after 0, 1, 2, … blows, until the target is all but surely dead or up to `horizon`. `None`
/// if that is too much work.
pub(super) fn survival_function(
    increments: &[(i64, f64)],
    target: i128,
    horizon: Option<u64>,
    patience: Patience,
) -> Option<Vec<Survival>> {
    let target = i64::try_from(target).ok().filter(|&target| target < i64::MAX / 2)?;
    let least = increments[0].0;
    let greatest = increments[increments.len() - 1].0;
    let mean: f64 = increments.iter().map(|&(increment, probability)| increment as f64 * probability).sum();
    let fewest_rounds = horizon.map_or(target as f64 / mean, |horizon| horizon as f64);
    let is_dense = target <= WIDEST_ARRAY && -least <= WIDEST_ARRAY;
    let runs = if is_dense { runs::runs(increments) } else { Vec::new() };
    let each = if is_dense { runs::cost(&runs) as f64 } else { increments.len() as f64 * SPARSE_COST };
    let cost_of = |states: f64| 100.0 + states * each;
    let budget = match patience {
        Patience::Little if fewest_rounds > FEW_ROUNDS => QUICK,
        Patience::Little | Patience::Full => {
            (BUDGET * each / increments.len() as f64).clamp(BUDGET_OF_RUNS, BUDGET)
        }
    };
    let expected_states = if is_dense {
        ((greatest - least) as f64 * fewest_rounds.sqrt()).min(target as f64 / 2.0)
    } else {
        // The count of all but the likeliest step has about this standard deviation.
        let likeliest = increments.iter().fold(0.0, |most, increment| increment.1.max(most));
        (fewest_rounds * likeliest * (1.0 - likeliest)).sqrt().max(1.0)
    };
    if fewest_rounds * cost_of(expected_states) > budget {
        return None;
    }
    let mut at_least = vec![0.0; increments.len() + 1];
    let mut tail = KahanSum::default();
    for index in (0..increments.len()).rev() {
        at_least[index] = tail.add(increments[index].1);
    }
    let mut dead = KahanSum::default();
    let mut now = Survival { alive: 1.0, dead: 0.0 };
    let mut states = vec![(0i64, 1.0)];
    let mut survival = vec![now];
    let mut work = 0.0;
    while now.alive > 1e-17 && horizon.is_none_or(|horizon| survival.len() as u64 <= horizon) {
        let first = states[0].0;
        let last = states[states.len() - 1].0;
        work += cost_of(if is_dense { (last - first) as f64 } else { states.len() as f64 });
        if work > budget || first < -(if is_dense { WIDEST_ARRAY } else { i64::MAX / 2 }) {
            return None;
        }
        let mut fatal = 0;
        for &(total, probability) in states.iter().rev().take_while(|(total, _)| total + greatest >= target) {
            while fatal < increments.len() && total + increments[fatal].0 < target {
                fatal += 1;
            }
            now.dead = dead.add(probability * at_least[fatal]);
        }
        states = if is_dense {
            dense_round(&states, increments, &runs, target)
        } else {
            sparse_round(&states, increments, target)
        };
        states.retain(|&(_, probability)| probability > NEGLIGIBLE);
        now.alive = total_chance(&states);
        survival.push(now);
    }
    Some(survival)
}

/// One convolution over arrays. Totals that reach the target are left out.
fn dense_round(
    states: &[(i64, f64)],
    increments: &[(i64, f64)],
    runs: &[UniformRun],
    target: i64,
) -> Vec<(i64, f64)> {
    let first = states[0].0;
    let last = states[states.len() - 1].0;
    let mut before = vec![0.0; (last - first) as usize + 1];
    for &(total, probability) in states {
        before[(total - first) as usize] = probability;
    }
    let start = first + increments[0].0;
    let mut after =
        vec![0.0; ((last + increments[increments.len() - 1].0 + 1).min(target) - start).max(0) as usize];
    for run in runs {
        run.convolve_into(&before, after.get_mut((first + run.first - start) as usize..).unwrap_or_default());
    }
    (start..).zip(after).collect()
}

/// One convolution over a hash map. Totals that reach the target are left out.
fn sparse_round(states: &[(i64, f64)], increments: &[(i64, f64)], target: i64) -> Vec<(i64, f64)> {
    let mut after: FxHashMap<i64, f64> = FxHashMap::default();
    for &(total, probability) in states {
        for &(increment, chance) in increments.iter().take_while(|(increment, _)| total + increment < target)
        {
            *after.entry(total + increment).or_default() += probability * chance;
        }
    }
    let mut after: Vec<(i64, f64)> = after.into_iter().collect();
    after.sort_unstable_by_key(|state| state.0);
    after
}
