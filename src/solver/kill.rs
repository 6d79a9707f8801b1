//! How many independent, identical attacks it takes for their damage to reach the hit points.
//!
//! First it finds how many attacks that change anything are needed. The misses between them follow a
//! binomial law, so a fight of rare hits costs no more to solve than one of sure hits.

use rustc_hash::FxHashMap;

use super::factor::merge_neighbours;
use crate::number::ALMOST_CERTAIN;

/// Multiply-adds for one fight.
const BUDGET: f64 = 2e9;
/// A state in a hash map costs about as much as this many in an array.
const SPARSE_COST: f64 = 200.0;
const WIDEST_ARRAY: i64 = 1 << 22;
/// States less likely than this are dropped.
const NEGLIGIBLE: f64 = 1e-40;
/// Fractional damage is counted in parts of this size: halves, thirds, tenths and so on are whole.
const PARTS: f64 = 720_720.0 * 64.0 * 125.0;

const TOO_LONG: &str = "the fight has too many states to solve";

/// How many attacks a kill takes.
#[derive(Clone)]
pub(crate) struct Attacks<T = f64> {
    pub mean: T,
    pub median: T,
    pub p95: T,
    /// The chance of a kill in so many attacks, for each number that was asked for.
    pub within: Box<[T]>,
}

impl<T: Copy> Attacks<T> {
    pub fn constant(attacks: T, chance: T, chances: usize) -> Self {
        Self { mean: attacks, median: attacks, p95: attacks, within: vec![chance; chances].into() }
    }

    /// Each figure, combined with the same one of `other`.
    pub fn zip<U: Copy, R>(&self, other: &Attacks<U>, combine: impl Fn(T, U) -> R) -> Attacks<R> {
        Attacks {
            mean: combine(self.mean, other.mean),
            median: combine(self.median, other.median),
            p95: combine(self.p95, other.p95),
            within: self.within.iter().zip(&other.within).map(|(&own, &its)| combine(own, its)).collect(),
        }
    }

    pub fn map<R>(&self, change: impl Fn(T) -> R) -> Attacks<R> {
        self.zip(self, |figure, _| change(figure))
    }
}

/// Each amount of damage in whole units, with its probability.
type Blows = Vec<(i64, f64)>;

/// `damage` lists each value in order, with its probability.
pub(crate) fn attacks_to_kill(
    damage: &[(f64, f64)],
    hp: f64,
    within: &[u64],
) -> Result<Attacks, &'static str> {
    let least = damage[0].0;
    let greatest = damage[damage.len() - 1].0;
    if hp <= 0.0 {
        return Ok(Attacks::constant(0.0, 1.0, within.len()));
    } else if greatest <= 0.0 {
        return Ok(Attacks::constant(f64::INFINITY, 0.0, within.len()));
    }
    let effective: Vec<(f64, f64)> = damage.iter().copied().filter(|&(value, _)| value != 0.0).collect();
    let lands: f64 = effective.iter().map(|(_, probability)| probability).sum();
    let misses = damage.iter().find(|(value, _)| *value == 0.0).map_or(0.0, |zero| zero.1);
    let mean_damage: f64 = effective.iter().map(|(value, probability)| value * probability).sum();
    let heals_as_fast = least < 0.0 && mean_damage <= 1e-12 * greatest * lands;
    let (steps, target) = in_whole_units(&effective, lands, hp)?;
    // With healing as fast as harm the fight may never end, so only its first attacks are followed.
    let horizon = heals_as_fast.then(|| within.iter().copied().max().unwrap_or(0));
    let fight = Fight { odds: odds(&steps, target, horizon)?, lands, misses };

    let is_enough = |attacks: u64, step: i64| i128::from(attacks) * i128::from(step) >= target.into();
    let chance_within = |&attacks: &u64| {
        if !is_enough(attacks, steps[steps.len() - 1].0) {
            0.0
        } else if misses == 0.0 && is_enough(attacks, steps[0].0) {
            1.0
        } else {
            fight.ends_within(attacks as f64).clamp(f64::MIN_POSITIVE, ALMOST_CERTAIN)
        }
    };
    let within = within.iter().map(chance_within).collect();
    if heals_as_fast {
        return Ok(Attacks { mean: f64::INFINITY, median: f64::NAN, p95: f64::NAN, within });
    }
    let mean = fight.odds.iter().map(|odds| odds.alive).sum::<f64>() / lands;
    Ok(Attacks { mean, median: fight.quantile(0.5), p95: fight.quantile(0.95), within })
}

/// The damage of an attack that changes something, and the hit points, in their largest common unit.
fn in_whole_units(effective: &[(f64, f64)], lands: f64, hp: f64) -> Result<(Blows, i64), &'static str> {
    let can_heal = effective[0].0 < 0.0;
    let capped = |value: f64| if can_heal { value } else { value.min(hp.ceil()) };
    let are_whole = effective.iter().all(|(value, _)| capped(*value).fract() == 0.0);
    let scale = if are_whole { 1.0 } else { PARTS * libm::exp10(-libm::log10(hp.min(1.0)).floor()) };
    if effective.iter().map(|(value, _)| capped(*value).abs()).fold(hp, f64::max) * scale > 1e18 {
        return Err(TOO_LONG);
    }
    // Rounding a hair upward lets three blows of 10/3 add up to 10.
    let units = |value: f64| (value * scale - (value * scale).abs() * 1e-15).ceil() as i64;
    let unit = effective
        .iter()
        .fold(0, |unit, &(value, _)| greatest_common_divisor(unit, units(capped(value)).abs()))
        .max(1);
    let mut steps: Vec<(i64, f64)> = effective
        .iter()
        .map(|&(value, probability)| (units(capped(value)) / unit, probability / lands))
        .collect();
    merge_neighbours(&mut steps);
    Ok((steps, (units(hp) + unit - 1) / unit))
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// Each is summed by itself, since 1 less the other would lose a small chance.
#[derive(Clone, Copy)]
struct Odds {
    alive: f64,
    dead: f64,
}

/// The odds after 0, 1, 2, … steps, until the target is all but surely dead or up to `horizon`.
fn odds(steps: &[(i64, f64)], target: i64, horizon: Option<u64>) -> Result<Vec<Odds>, &'static str> {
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

struct Fight {
    odds: Vec<Odds>,
    lands: f64,
    misses: f64,
}

impl Fight {
    fn ends_within(&self, attacks: f64) -> f64 {
        let after = |landed: usize| self.odds.get(landed).copied().unwrap_or(Odds { alive: 0.0, dead: 1.0 });
        let Odds { alive, dead } =
            if self.misses == 0.0 { after(attacks as usize) } else { self.with_misses(attacks, after) };
        if alive > 0.99 { dead } else { 1.0 - alive }
    }

    /// Weighs the odds after each number of landed attacks by its binomial chance. `dead` is only
    /// complete where it is small.
    fn with_misses(&self, attacks: f64, after: impl Fn(usize) -> Odds) -> Odds {
        let log_miss = if self.lands < 0.5 { libm::log1p(-self.lands) } else { libm::log(self.misses) };
        let log_odds = libm::log(self.lands) - log_miss;
        let mut log_chance = attacks * log_miss;
        let mut sum = Odds { alive: 0.0, dead: 0.0 };
        for landed in (0..2 * self.odds.len() + 20).take_while(|&landed| landed as f64 <= attacks) {
            let chance = libm::exp(log_chance);
            let odds = after(landed);
            sum = Odds { alive: sum.alive + chance * odds.alive, dead: sum.dead + chance * odds.dead };
            log_chance += libm::log((attacks - landed as f64) / (landed + 1) as f64) + log_odds;
        }
        sum
    }

    fn quantile(&self, level: f64) -> f64 {
        let is_enough = |attacks: f64| attacks.is_infinite() || self.ends_within(attacks) >= level - 1e-12;
        let mut too_few = 0.0;
        let mut enough = 1.0;
        while !is_enough(enough) {
            too_few = enough;
            enough *= 2.0;
        }
        while enough - too_few > f64::max(1.0, enough * 1e-13) {
            let middle = ((too_few + enough) / 2.0f64).floor();
            if is_enough(middle) {
                enough = middle;
            } else {
                too_few = middle;
            }
        }
        enough
    }
}
