//! How many independent, identical attacks it takes for their damage to reach the hit points: the first-passage
//! time of a random walk.
//!
//! A blow is an attack that changes the hit points, and its damage is an increment of the walk. First this finds
//! how many blows are needed. The misses between them are binomial, so a fight of rare hits costs no more to solve
//! than one of sure hits.
//!
//! A short fight is followed blow by blow, in `rounds`. A longer one is solved at once, in `long`, which may
//! leave a figure between two bounds.

mod arithmetic;
mod blow;
mod long;
mod misses;
mod renewal;
mod rounds;
mod runs;
mod spectrum;
mod totals;

use hitcurve_base::number::ALMOST_CERTAIN;
use hitcurve_program::fight::GRID_STEPS;

use crate::NoAnswer;
use crate::distribution::factor::merge_neighbours;
use arithmetic::total_chance;
use misses::AttacksToKill;
use rounds::{LEAST_SURE, Patience, survival_function};

pub use arithmetic::Bracket;

/// Bounds this near, as a part of a count or in a chance, add little to the noise of a sample.
const CLOSE_ENOUGH: f64 = 0.01;

/// The most attacks, or units of damage, that are counted. It leaves room in 128 bits.
const GREATEST_COUNT: f64 = 1e30;

/// How many attacks a kill takes.
#[derive(Clone)]
pub struct KillFigures<T = f64> {
    pub mean: T,
    pub median: T,
    pub p95: T,
    /// The chance of a kill in so many attacks, for each number that was asked for.
    pub within: Box<[T]>,
}

impl<T: Copy> KillFigures<T> {
    /// The same number of `attacks` for every count, and the same `chance` for each of so many `chances`.
    pub fn constant(attacks: T, chance: T, chances: usize) -> Self {
        Self { mean: attacks, median: attacks, p95: attacks, within: vec![chance; chances].into() }
    }

    /// Each figure, combined with the same one of `other`.
    pub fn zip<U: Copy, R>(&self, other: &KillFigures<U>, combine: impl Fn(T, U) -> R) -> KillFigures<R> {
        KillFigures {
            mean: combine(self.mean, other.mean),
            median: combine(self.median, other.median),
            p95: combine(self.p95, other.p95),
            within: self.within.iter().zip(&other.within).map(|(&own, &its)| combine(own, its)).collect(),
        }
    }

    pub fn map<R>(&self, change: impl Fn(T) -> R) -> KillFigures<R> {
        self.zip(self, |figure, _| change(figure))
    }
}

/// A probability mass function: each amount of damage in whole units, in order, with its probability.
type DamagePmf = Vec<(i64, f64)>;

/// Whether it is worth a second or so to close a narrow bracket.
#[derive(Clone, Copy, PartialEq)]
pub enum Accuracy {
    Exact,
    Bounds,
}

/// The problem to solve: when a random walk from 0 first reaches `target`.
struct HittingTime<'a> {
    /// The damage of an attack, given that it lands.
    increments: DamagePmf,
    /// The hit points, in the units of the increments.
    target: i128,
    /// The chance that an attack's damage is not 0.
    lands: f64,
    misses: f64,
    /// The numbers of attacks for which the chance of a kill is wanted.
    within: &'a [u64],
}

/// How many attacks take away `hp`. `damage` lists each value in order, with its probability.
pub fn attacks_to_kill(
    damage: &[(f64, f64)],
    hp: f64,
    within: &[u64],
    accuracy: Accuracy,
) -> Result<KillFigures<Bracket>, NoAnswer> {
    let least = damage[0].0;
    let greatest = damage[damage.len() - 1].0;
    if hp <= 0.0 {
        return Ok(KillFigures::constant(0.0, 1.0, within.len()).map(Bracket::exact));
    } else if greatest <= 0.0 {
        return Ok(KillFigures::constant(f64::INFINITY, 0.0, within.len()).map(Bracket::exact));
    }
    let effective: Vec<(f64, f64)> = damage.iter().copied().filter(|&(value, _)| value != 0.0).collect();
    let lands = total_chance(&effective);
    let misses = damage.iter().find(|(value, _)| *value == 0.0).map_or(0.0, |zero| zero.1);
    let mean_damage: f64 = effective.iter().map(|(value, probability)| value * probability).sum();
    let (increments, target) = in_whole_units(&effective, lands, hp)?;
    let problem = HittingTime { increments, target, lands, misses, within };
    let mut attacks = if least < 0.0 {
        // With healing as fast as harm the fight may never end, so only its first attacks are followed.
        let heals_as_fast = mean_damage <= 1e-12 * greatest * lands;
        let horizon = heals_as_fast.then(|| within.iter().copied().max().unwrap_or(0));
        problem.by_rounds(horizon, Patience::Full).ok_or(NoAnswer::TooMuchHealing)?
    } else {
        problem.without_healing(accuracy)?
    };
    problem.mark_certainties(&mut attacks);
    Ok(attacks)
}

/// The mean of [`attacks_to_kill`] alone, which is far less work. `None` with healing, or if the kill is long.
pub fn mean_attacks_to_kill(damage: &[(f64, f64)], hp: f64) -> Option<f64> {
    let effective = &damage[usize::from(damage[0].0 == 0.0)..];
    if hp <= 0.0 || effective.first()?.0 < 0.0 {
        return None;
    }
    let lands = total_chance(effective);
    let (increments, target) = in_whole_units(effective, lands, hp).ok()?;
    Some(renewal::mean_blows(&increments, target)? / lands)
}

impl HittingTime<'_> {
    fn without_healing(&self, accuracy: Accuracy) -> Result<KillFigures<Bracket>, NoAnswer> {
        if let Some(attacks) = self.by_rounds(None, Patience::Little) {
            return Ok(if accuracy == Accuracy::Exact { self.with_tiny_chances(attacks) } else { attacks });
        }
        let mean_increment: f64 =
            self.increments.iter().map(|&(increment, chance)| increment as f64 * chance).sum();
        if self.target as f64 > GREATEST_COUNT * mean_increment * self.lands {
            return self.by_rounds(None, Patience::Full).ok_or(NoAnswer::NumbersTooGreat);
        }
        let mut attacks = long::solve(self);
        self.mark_certainties(&mut attacks);
        let counts = [attacks.mean, attacks.median, attacks.p95];
        let tolerance = if accuracy == Accuracy::Exact { 0.0 } else { CLOSE_ENOUGH };
        let is_close =
            |figure: &Bracket| figure.is_exact() || figure.width() <= tolerance * figure.value.max(1.0);
        if counts.iter().chain(&attacks.within).all(is_close) {
            return Ok(attacks);
        }
        Ok(self.by_rounds(None, Patience::Full).map_or(attacks, |exact| self.with_tiny_chances(exact)))
    }

    /// Mends the chances that the rounds have lost with their least likely states.
    fn with_tiny_chances(&self, mut attacks: KillFigures<Bracket>) -> KillFigures<Bracket> {
        self.mark_certainties(&mut attacks);
        for (chance, &attacks) in attacks.within.iter_mut().zip(self.within) {
            if (f64::MIN_POSITIVE..LEAST_SURE).contains(&chance.value)
                && let Some(closer) = long::small_chance(self, attacks)
                && closer.low > chance.value * (1.0 + 1e-12)
            {
                *chance = closer;
            }
        }
        attacks
    }

    /// Solves by following the total blow by blow; `None` if that is too much work.
    fn by_rounds(&self, horizon: Option<u64>, patience: Patience) -> Option<KillFigures<Bracket>> {
        let survival = survival_function(&self.increments, self.target, horizon, patience)?;
        let kill = AttacksToKill { survival, lands: self.lands, misses: self.misses };
        let within = self.within.iter().map(|&attacks| kill.chance_within(attacks as f64)).collect();
        let attacks = if horizon.is_some() {
            KillFigures { mean: f64::INFINITY, median: f64::NAN, p95: f64::NAN, within }
        } else {
            let mean = kill.survival.iter().map(|survival| survival.alive).sum::<f64>() / self.lands;
            KillFigures { mean, median: kill.quantile(0.5), p95: kill.quantile(0.95), within }
        };
        Some(attacks.map(Bracket::exact))
    }

    /// A chance is 0 just if the kill cannot happen, and 1 just if it cannot fail.
    fn mark_certainties(&self, attacks: &mut KillFigures<Bracket>) {
        for (chance, &attacks) in attacks.within.iter_mut().zip(self.within) {
            let is_enough = |increment: i64| i128::from(attacks) * i128::from(increment) >= self.target;
            *chance = if !is_enough(self.increments[self.increments.len() - 1].0) {
                Bracket::exact(0.0)
            } else if self.misses == 0.0 && is_enough(self.increments[0].0) {
                Bracket::exact(1.0)
            } else {
                let inside = chance.map(|chance| chance.clamp(f64::MIN_POSITIVE, ALMOST_CERTAIN));
                let may_be_nearer = !inside.is_exact() && chance.high > ALMOST_CERTAIN;
                Bracket { high: if may_be_nearer { 1.0 } else { inside.high }, ..inside }
            };
        }
    }
}

/// The damage of an attack that changes something, and the hit points, in their largest common unit.
fn in_whole_units(effective: &[(f64, f64)], lands: f64, hp: f64) -> Result<(DamagePmf, i128), NoAnswer> {
    let can_heal = effective[0].0 < 0.0;
    let capped = |value: f64| if can_heal { value } else { value.min(hp.ceil()) };
    let are_whole = effective.iter().all(|(value, _)| capped(*value).fract() == 0.0);
    let scale = if are_whole { 1.0 } else { GRID_STEPS * libm::exp10(-libm::log10(hp.min(1.0)).floor()) };
    if effective.iter().map(|(value, _)| capped(*value).abs()).fold(hp, f64::max) * scale > GREATEST_COUNT {
        return Err(NoAnswer::NumbersTooGreat);
    }
    // Rounding a hair upward lets three blows of 10/3 add up to 10.
    let units = |value: f64| {
        let parts = value * scale;
        let hair = parts.abs() * 1e-15;
        if value.fract() == 0.0 {
            value as i128 * scale as i128
        } else if hair < 0.5 {
            (parts - hair).ceil() as i128
        } else {
            parts.round() as i128
        }
    };
    let divisor = |unit: i128, &(value, _): &(f64, f64)| match unit {
        1 => 1,
        _ => greatest_common_divisor(unit, units(capped(value)).abs()),
    };
    let unit = effective.iter().fold(0, divisor).max(1);
    let mut increments = DamagePmf::with_capacity(effective.len());
    for &(value, probability) in effective {
        let increment = units(capped(value)) / unit;
        if increment.abs() > i128::from(i64::MAX / 4) {
            return Err(NoAnswer::NumbersTooGreat);
        }
        increments.push((increment as i64, probability / lands));
    }
    merge_neighbours(&mut increments);
    Ok((increments, (units(hp) + unit - 1) / unit))
}

fn greatest_common_divisor(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
