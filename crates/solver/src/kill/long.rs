//! The first-passage time without healing, at a cost that does not grow with the hit points.
//!
//! Without healing the target is dead after `n` attacks just if their sum reaches it, so no path need be followed.

use std::ops::Range;

use super::arithmetic::{Bracket, Complex, KahanSum, bisect};
use super::blow::{BlowDistribution, UNLIKELY};
use super::misses::{AttacksToKill, TIE};
use super::rounds::Survival;
use super::spectrum::{Spectrum, geometric};
use super::{DamagePmf, HittingTime, KillFigures};

/// Up to so many landed blows, the misses are put back by the binomial distribution. Taken as blows of no damage,
/// they would leave lumps in a short sum, which take many harmonics.
const MOST_LISTED: f64 = 400.0;
/// A chance below this may need a series of its own to have twelve digits.
const SMALL: f64 = 0.05;
/// A chance of e to the minus this is less than any float.
const UNDERFLOW: f64 = 750.0;

/// Brackets each figure, from the Fourier series of the sums of blows.
pub(super) fn solve(problem: &HittingTime<'_>) -> KillFigures<Bracket> {
    let &HittingTime { ref increments, target, lands, misses, within } = problem;
    let landed = BlowSums::new(increments.clone(), target);
    let landed_spectrum = landed.spectrum();
    let mean = landed
        .mean(&landed_spectrum)
        .intersect(renewal_bounds(increments, target))
        .map(|blows| blows / lands);
    if misses == 0.0 {
        return figures(mean, within, &landed, &|attacks| landed.dead(&landed_spectrum, attacks));
    }
    let all = BlowSums::of_attacks(problem);
    if landed.undecided.end > MOST_LISTED {
        let spectrum = all.spectrum();
        return figures(mean, within, &all, &|attacks| all.dead(&spectrum, attacks));
    }
    let dead: Vec<Bracket> = (0..=landed.undecided.end as usize)
        .map(|blows| landed.dead(&landed_spectrum, blows as f64))
        .collect();
    let mixture = |end: fn(&Bracket) -> f64| {
        let survival = dead.iter().map(end).map(|dead| Survival { alive: 1.0 - dead, dead });
        AttacksToKill { survival: survival.collect(), lands, misses }
    };
    let mixtures = [mixture(|dead| dead.value), mixture(|dead| dead.low), mixture(|dead| dead.high)];
    figures(mean, within, &all, &|attacks| {
        let [value, low, high] = mixtures.each_ref().map(|mixture| mixture.chance_within(attacks));
        Bracket { value, low: low.min(value), high: high.max(value) }
    })
}

/// The chance of a kill in so many attacks, if that is small.
pub(super) fn small_chance(problem: &HittingTime<'_>, attacks: u64) -> Option<Bracket> {
    let spares = i128::from(problem.increments[0].0) < problem.target;
    if !spares {
        return None;
    }
    BlowSums::of_attacks(problem).tail_chance(attacks as f64).map(Bracket::settled)
}

/// The figures that are reported. `dead` gives the chance of a kill in so many attacks, to some decimal place.
fn figures(
    mean: Bracket,
    within: &[u64],
    sums: &BlowSums,
    dead: &dyn Fn(f64) -> Bracket,
) -> KillFigures<Bracket> {
    let quantile = |level: f64| {
        let [too_few, _] = bisect(|attacks| dead(attacks).high >= level - TIE);
        let [_, high] = bisect(|attacks| dead(attacks).low >= level - TIE);
        let low = (too_few + 1.0).min(high);
        if Bracket::around(high, (high - low) / 2.0).settled().is_exact() {
            return Bracket::exact(high);
        }
        let [_, value] = bisect(|attacks| dead(attacks).value >= level - TIE);
        Bracket { value: value.clamp(low, high), low, high }
    };
    let chance = |&attacks: &u64| {
        let rough = dead(attacks as f64);
        if rough.value > SMALL || rough.settled().is_exact() {
            return rough.settled();
        }
        sums.tail_chance(attacks as f64).map_or(rough, |close| close.intersect(rough)).settled()
    };
    KillFigures {
        mean: mean.settled(),
        median: quantile(0.5),
        p95: quantile(0.95),
        within: within.iter().map(chance).collect(),
    }
}

/// The mean number of blows by Wald's identity, with Lorden's bound on the overkill. The value has the
/// overkill that a long fight settles to.
fn renewal_bounds(increments: &[(i64, f64)], target: i128) -> Bracket {
    let mean = KahanSum::of(increments.iter().map(|&(increment, chance)| increment as f64 * chance));
    let square = KahanSum::of(
        increments.iter().map(|&(increment, chance)| increment as f64 * increment as f64 * chance),
    );
    let most = (square / mean - 1.0).max(0.0);
    Bracket { value: most / 2.0, low: 0.0, high: most }.map(|overkill| (target as f64 + overkill) / mean)
}

/// The sums of any number of blows, against the target.
struct BlowSums {
    /// The distribution of the blows that do not kill outright. The others would only widen the period.
    distribution: BlowDistribution,
    /// The log of the chance that a blow does not kill outright.
    log_spared: f64,
    target: i128,
    /// The numbers of blows that need a series: fewer all but surely fall short, and more all but surely kill.
    undecided: Range<f64>,
}

impl BlowSums {
    fn new(mut increments: DamagePmf, target: i128) -> Self {
        let outright =
            increments.split_off(increments.partition_point(|increment| i128::from(increment.0) < target));
        let [spared, outright] = [&increments, &outright]
            .map(|increments| KahanSum::of(increments.iter().map(|increment| increment.1)));
        let log_spared = -libm::log1p(outright / spared);
        let distribution = BlowDistribution::new(increments);
        let [too_few, _] = bisect(|blows| distribution.excess_bounds(blows, target, UNLIKELY)[1] >= 0.0);
        let [_, enough] = bisect(|blows| distribution.excess_bounds(blows, target, UNLIKELY)[0] >= 0.0);
        Self { distribution, log_spared, target, undecided: too_few + 1.0..enough }
    }

    /// The sums of all attacks, with the misses as blows of no damage.
    fn of_attacks(problem: &HittingTime<'_>) -> Self {
        let misses = [(0, problem.misses)].into_iter().filter(|miss| miss.1 > 0.0);
        let blows = problem.increments.iter().map(|&(increment, chance)| (increment, chance * problem.lands));
        Self::new(misses.chain(blows).collect(), problem.target)
    }

    fn spectrum(&self) -> Option<Spectrum<'_>> {
        (!self.undecided.is_empty())
            .then(|| Spectrum::new(&self.distribution, self.target, self.undecided.clone()))
    }

    /// The chance of a kill: some blow kills outright, or else the sum `reaches` the target.
    fn or_outright(&self, blows: f64, reaches: Bracket) -> Bracket {
        let log_spared = blows * self.log_spared;
        reaches.map(|reaches| libm::exp(log_spared) * reaches.clamp(0.0, 1.0) - libm::expm1(log_spared))
    }

    /// The chance of a kill within so many blows.
    fn dead(&self, spectrum: &Option<Spectrum<'_>>, blows: f64) -> Bracket {
        let reaches = match spectrum {
            Some(spectrum) if self.undecided.contains(&blows) => spectrum.reaches(blows),
            _ => Bracket::around(f64::from(blows >= self.undecided.end), libm::exp(-UNLIKELY)),
        };
        self.or_outright(blows, reaches)
    }

    /// A small chance of a kill, to as many digits as a great one: under a tilted distribution it is not small.
    /// `None` if the mean of so many blows reaches the target.
    fn tail_chance(&self, blows: f64) -> Option<Bracket> {
        if self.distribution.excess_bounds(blows, self.target, UNDERFLOW)[1] < 0.0 {
            return Some(self.or_outright(blows, Bracket::exact(0.0)));
        } else if blows * self.distribution.mean() >= self.target as f64 {
            return None;
        }
        let tilt = self.distribution.tilt_to_reach(blows, self.target);
        let (distribution, [growth, fall]) = self.distribution.tilted(tilt, blows, self.target);
        // Without a series, the scale alone is Chernoff's bound.
        let spectrum = Spectrum::tilted(&distribution, self.target, blows, tilt);
        let part = spectrum.map_or(Bracket::around(0.5, 0.5), |spectrum| spectrum.reaches(blows));
        let rounding =
            f64::EPSILON * (growth.abs() + fall.abs() + tilt * blows * self.distribution.variance.sqrt());
        let part = Bracket::around(part.value, part.width() / 2.0 + part.high * rounding);
        Some(self.or_outright(blows, part.map(|part| part * libm::exp(growth + fall))))
    }

    /// The mean number of blows is the sum, over every number, of the chance to survive so many.
    fn mean(&self, spectrum: &Option<Spectrum<'_>>) -> Bracket {
        let Range { start, end } = self.undecided;
        let spared = geometric(Complex::new(self.log_spared, 0.0), end).re;
        let Some(spectrum) = spectrum else { return Bracket::exact(spared) };
        let reached = spectrum.total(start, end - start, self.log_spared);
        reached.map(|reached| spared - libm::exp(start * self.log_spared) * reached)
    }
}
