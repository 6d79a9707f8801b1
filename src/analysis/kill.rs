//! How many independent, identical attacks it takes for their damage to reach the hit points.
//!
//! First it finds how many attacks that change anything are needed. The misses between them follow a
//! binomial law, so a fight of rare hits costs no more to solve than one of sure hits.

use rustc_hash::FxHashMap;

use super::estimate::Estimate;
use super::statistics::dkw_reach;
use crate::number::ALMOST_CERTAIN;
use crate::sampler::Histogram;

/// Multiply-adds for one fight.
const BUDGET: f64 = 2e9;
/// A state in a hash map costs about as much as this many in an array.
const SPARSE_COST: f64 = 200.0;
const WIDEST_ARRAY: i64 = 1 << 22;
/// A chance too small to show in twelve digits, even summed over every state.
const NEGLIGIBLE: f64 = 1e-24;
/// Fractional damage is counted in parts of this size: halves, thirds, tenths and so on are whole.
const PARTS: f64 = 720_720.0 * 64.0 * 125.0;
/// Sampled damage with more values than this is rounded to as many steps of the hit points.
const SAMPLED_STEPS: f64 = 2048.0;

const TOO_LONG: &str = "the fight has too many states to solve";

/// The mean, the median and the 95th percentile, then the chance for each `within`.
type Figures = Vec<f64>;

/// Each amount of damage in whole units, with its probability.
type Steps = Vec<(i64, f64)>;

/// `damage` lists each value in order, with its probability.
pub(super) fn exact(damage: &[(f64, f64)], hp: f64, within: &[u64]) -> Result<Figures, &'static str> {
    let constant =
        |attacks: f64, chance: f64| [attacks; 3].into_iter().chain(within.iter().map(|_| chance)).collect();
    let (least, greatest) = (damage[0].0, damage[damage.len() - 1].0);
    if hp <= 0.0 {
        return Ok(constant(0.0, 1.0));
    } else if greatest <= 0.0 {
        return Ok(constant(f64::INFINITY, 0.0));
    }
    let effective: Vec<(f64, f64)> = damage.iter().copied().filter(|&(value, _)| value != 0.0).collect();
    let lands: f64 = effective.iter().map(|(_, probability)| probability).sum();
    let misses = damage.iter().find(|(value, _)| *value == 0.0).map_or(0.0, |zero| zero.1);
    let heals_as_fast = effective.iter().map(|(value, probability)| value * probability).sum::<f64>()
        <= 1e-12 * greatest * lands
        && least < 0.0;
    let (steps, target) = in_whole_units(&effective, lands, hp)?;
    // With healing as fast as harm the fight may never end, so only its first attacks are followed.
    let horizon = heals_as_fast.then(|| within.iter().copied().max().unwrap_or(0));
    let fight = Fight { survival: survival(&steps, target, horizon)?, lands, misses };

    let mut figures = match heals_as_fast {
        true => vec![f64::INFINITY, f64::NAN, f64::NAN],
        false => vec![fight.survival.iter().sum::<f64>() / lands, fight.quantile(0.5), fight.quantile(0.95)],
    };
    let is_enough = |attacks: u64, step: i64| i128::from(attacks) * i128::from(step) >= target.into();
    figures.extend(within.iter().map(|&attacks| match () {
        () if !is_enough(attacks, steps[steps.len() - 1].0) => 0.0,
        () if misses == 0.0 && is_enough(attacks, steps[0].0) => 1.0,
        () => fight.ends_within(attacks as f64).clamp(f64::MIN_POSITIVE, ALMOST_CERTAIN),
    }));
    Ok(figures)
}

/// From a sample. The bounds come from the weakest and the strongest damage that the sample's DKW
/// band allows; `ceiling` is the most that an attack could deal.
pub(super) fn sampled(
    histogram: &Histogram,
    trials: u64,
    ceiling: f64,
    hp: f64,
    within: &[u64],
) -> Result<Vec<Estimate>, &'static str> {
    let bins = &histogram.bins;
    if bins[bins.len() - 1].greatest.float() <= 0.0 && ceiling > 0.0 && hp > 0.0 {
        return Err("no sampled attack dealt damage");
    }
    let grain = (hp / SAMPLED_STEPS).max(f64::MIN_POSITIVE);
    let is_rounded = bins.len() as f64 > SAMPLED_STEPS;
    let damage = |round: fn(f64) -> f64, pick: fn(&crate::sampler::Bin) -> f64| -> Vec<(f64, f64)> {
        let value = |bin| if is_rounded { round(pick(bin) / grain) } else { pick(bin) };
        bins.iter().map(|bin| (value(bin), bin.count as f64 / trials as f64)).collect()
    };
    let (hp, ceiling) =
        if is_rounded && hp > 0.0 { (SAMPLED_STEPS, (ceiling / grain).ceil()) } else { (hp, ceiling) };
    let solve = |mut damage: Vec<(f64, f64)>| {
        damage.sort_by(|a, b| a.0.total_cmp(&b.0));
        damage.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
        exact(&damage, hp, within)
    };
    let reach = dkw_reach(trials).min(1.0);
    let moved = |damage: Vec<(f64, f64)>, to: f64| -> Vec<(f64, f64)> {
        let mut left = reach;
        let rest = damage.into_iter().map(|(value, share)| {
            let taken = share.min(left);
            left -= taken;
            (value, share - taken)
        });
        rest.filter(|&(_, share)| share > 0.0).chain([(to, reach)]).collect()
    };
    let mut weak = damage(f64::floor, |bin| bin.least.float());
    let floor = weak[0].0.min(0.0);
    weak.reverse();
    let strong = damage(f64::ceil, |bin| bin.greatest.float());
    let ceiling = ceiling.min(hp.ceil()).max(strong[strong.len() - 1].0);
    let bounds = [solve(moved(weak, floor)).ok(), solve(moved(strong, ceiling)).ok()];
    let figures = solve(damage(f64::round, |bin| bin.mean))?.into_iter().enumerate();
    Ok(figures
        .map(|(index, value)| {
            Estimate::spanning(
                value,
                bounds.iter().map(|bound| bound.as_ref().map_or(f64::NAN, |bound| bound[index])),
            )
        })
        .collect())
}

/// The damage of an attack that changes something, and the hit points, in their largest common unit.
fn in_whole_units(effective: &[(f64, f64)], lands: f64, hp: f64) -> Result<(Steps, i64), &'static str> {
    let can_heal = effective[0].0 < 0.0;
    let capped = |value: f64| if can_heal { value } else { value.min(hp.ceil()) };
    let scale = if effective.iter().all(|(value, _)| capped(*value).fract() == 0.0) { 1.0 } else { PARTS };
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
    steps.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
    Ok((steps, (units(hp) + unit - 1) / unit))
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// The chance that the target is alive after 0, 1, 2, … steps, until it is negligible or `horizon`.
fn survival(steps: &[(i64, f64)], target: i64, horizon: Option<u64>) -> Result<Vec<f64>, &'static str> {
    let (least, greatest) = (steps[0].0, steps[steps.len() - 1].0);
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
    let (mut states, mut survival, mut work) = (vec![(0i64, 1.0)], vec![1.0], 0.0);
    while survival[survival.len() - 1] > 1e-17
        && horizon.is_none_or(|horizon| survival.len() as u64 <= horizon)
    {
        let (first, last) = (states[0].0, states[states.len() - 1].0);
        work += cost_of(if is_dense { (last - first) as f64 } else { states.len() as f64 });
        if work > BUDGET || first < -(if is_dense { WIDEST_ARRAY } else { i64::MAX / 2 }) {
            return Err(TOO_LONG);
        }
        states =
            if is_dense { dense_round(&states, steps, target) } else { sparse_round(&states, steps, target) };
        states.retain(|&(_, probability)| probability > NEGLIGIBLE);
        survival.push(states.iter().map(|(_, probability)| probability).sum());
    }
    Ok(survival)
}

fn dense_round(states: &[(i64, f64)], steps: &[(i64, f64)], target: i64) -> Vec<(i64, f64)> {
    let (first, last) = (states[0].0, states[states.len() - 1].0);
    let mut before = vec![0.0; (last - first) as usize + 1];
    states.iter().for_each(|&(total, probability)| before[(total - first) as usize] = probability);
    let start = first + steps[0].0;
    let mut after = vec![0.0; ((last + steps[steps.len() - 1].0 + 1).min(target) - start).max(0) as usize];
    for &(step, chance) in steps {
        let reached = after.get_mut((first + step - start) as usize..).unwrap_or_default();
        reached.iter_mut().zip(&before).for_each(|(after, before)| *after += before * chance);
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
    survival: Vec<f64>,
    lands: f64,
    misses: f64,
}

impl Fight {
    fn ends_within(&self, attacks: f64) -> f64 {
        if self.misses == 0.0 {
            return 1.0 - self.survival.get(attacks as usize).unwrap_or(&0.0);
        }
        let log_miss = if self.lands < 0.5 { libm::log1p(-self.lands) } else { libm::log(self.misses) };
        let log_odds = libm::log(self.lands) - log_miss;
        let (mut log_chance, mut alive) = (attacks * log_miss, 0.0);
        for (landed, survives) in
            self.survival.iter().enumerate().take_while(|&(landed, _)| landed as f64 <= attacks)
        {
            alive += libm::exp(log_chance) * survives;
            log_chance += libm::log((attacks - landed as f64) / (landed + 1) as f64) + log_odds;
        }
        1.0 - alive
    }

    fn quantile(&self, level: f64) -> f64 {
        let is_enough = |attacks: f64| attacks.is_infinite() || self.ends_within(attacks) >= level - 1e-12;
        let (mut too_few, mut enough) = (0.0, 1.0);
        while !is_enough(enough) {
            (too_few, enough) = (enough, enough * 2.0);
        }
        while enough - too_few > f64::max(1.0, enough * 1e-13) {
            let middle = ((too_few + enough) / 2.0f64).floor();
            *(if is_enough(middle) { &mut enough } else { &mut too_few }) = middle;
        }
        enough
    }
}
