//! Follows the distribution of the total damage blow by blow: repeated convolution, with an absorbing barrier at
//! the target.

use super::arithmetic::KahanSum;
use super::runs;
use super::totals::{DamageTotals, DenseTotals, SparseTotals};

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
    let lowest = -(if is_dense { WIDEST_ARRAY } else { i64::MAX / 2 });
    let mut work = 0.0;
    let may_go_on = |least_total: i64, states: usize| {
        work += cost_of(states as f64);
        work <= budget && least_total >= lowest
    };
    if is_dense {
        follow(DenseTotals::new(runs, [least, greatest]), increments, target, horizon, may_go_on)
    } else {
        follow(SparseTotals::new(increments), increments, target, horizon, may_go_on)
    }
}

/// Adds blow after blow to the `totals`. Before each, `may_go_on` is given their least and their number.
fn follow(
    mut totals: impl DamageTotals,
    increments: &[(i64, f64)],
    target: i64,
    horizon: Option<u64>,
    mut may_go_on: impl FnMut(i64, usize) -> bool,
) -> Option<Vec<Survival>> {
    let greatest = increments[increments.len() - 1].0;
    let mut at_least = vec![0.0; increments.len() + 1];
    let mut tail = KahanSum::default();
    for index in (0..increments.len()).rev() {
        at_least[index] = tail.add(increments[index].1);
    }
    let mut dead = KahanSum::default();
    let mut now = Survival { alive: 1.0, dead: 0.0 };
    let mut survival = vec![now];
    while now.alive > 1e-17 && horizon.is_none_or(|horizon| survival.len() as u64 <= horizon) {
        if !may_go_on(totals.each().next()?.0, totals.each().len()) {
            return None;
        }
        let mut fatal = 0;
        for (total, probability) in totals.each().rev().take_while(|(total, _)| total + greatest >= target) {
            while fatal < increments.len() && total + increments[fatal].0 < target {
                fatal += 1;
            }
            now.dead = dead.add(probability * at_least[fatal]);
        }
        now.alive = totals.add_blow(target);
        survival.push(now);
    }
    Some(survival)
}
