//! How many independent, identical attacks it takes for their damage to reach the hit points.
//!
//! First it finds how many attacks that change anything are needed. The misses between them follow a
//! binomial law, so a fight of rare hits costs no more to solve than one of sure hits.

mod fight;
mod rounds;

use super::factor::merge_neighbours;
use crate::number::ALMOST_CERTAIN;
use fight::Fight;
use rounds::odds;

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
