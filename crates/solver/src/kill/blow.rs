//! The distribution of one blow, as the sum of many needs it: its moments and its characteristic function.

use std::cell::OnceCell;
use std::f64::consts::PI;

use super::DamagePmf;
use super::arithmetic::{Complex, KahanSum};

/// Damage with more than twice so many values is gathered into so many blocks.
const BLOCKS: usize = 256;
/// Terms of a block's Taylor series; 1 / 19! is below a float's precision.
const ORDER: usize = 18;
/// A chance of e to the minus this, 6e-19, is left out.
pub(super) const UNLIKELY: f64 = 42.0;

/// The distribution of one increment of the random walk: the damage of a blow.
pub(super) struct BlowDistribution {
    increments: DamagePmf,
    /// The whole number nearest to the mean. Damage is measured from it, so that angles stay small.
    pub centre: i64,
    /// The mean, less the centre.
    drift: f64,
    pub variance: f64,
    /// Half the width of a block; 0 where each is one value.
    radius: f64,
    blocks: OnceCell<Vec<DamageBlock>>,
    lag_variations: OnceCell<Vec<LagVariation>>,
}

/// Neighbouring values of damage, whose part of the characteristic function is one Taylor series.
struct DamageBlock {
    middle: f64,
    mass: f64,
    /// The moments about the middle from the first on, in radii, each over its factorial.
    series: Vec<f64>,
}

/// The variation distance (the sum of absolute differences) between the distribution, misses apart, and itself
/// shifted by `lag`.
struct LagVariation {
    lag: f64,
    variation: f64,
}

impl BlowDistribution {
    /// Normalises the chances, which need not add up to 1.
    pub fn new(mut increments: DamagePmf) -> Self {
        let total = KahanSum::of(increments.iter().map(|increment| increment.1));
        increments.iter_mut().for_each(|increment| increment.1 /= total);
        let expect = |of: &dyn Fn(i64) -> f64| {
            KahanSum::of(increments.iter().map(|&(increment, chance)| of(increment) * chance))
        };
        let centre = expect(&|increment| increment as f64).round() as i64;
        let drift = expect(&|increment| (increment - centre) as f64);
        let variance = expect(&|increment| {
            ((increment - centre) as f64 - drift) * ((increment - centre) as f64 - drift)
        });
        let span = increments[increments.len() - 1].0 - increments[0].0;
        let radius =
            if increments.len() > 2 * BLOCKS { (span / (2 * BLOCKS as i64) + 1) as f64 } else { 0.0 };
        Self {
            increments,
            centre,
            drift,
            variance,
            radius,
            blocks: OnceCell::new(),
            lag_variations: OnceCell::new(),
        }
    }

    pub fn mean(&self) -> f64 {
        self.centre as f64 + self.drift
    }

    /// The least and the greatest value, from the centre.
    fn extremes(&self) -> [f64; 2] {
        [self.increments[0].0, self.increments[self.increments.len() - 1].0]
            .map(|increment| (increment - self.centre) as f64)
    }

    /// How far so many blows, each at the centre, go past the target.
    pub fn excess(&self, blows: f64, target: i128) -> f64 {
        (blows as i128).saturating_mul(self.centre.into()).saturating_sub(target) as f64
    }

    /// The least and the most by which so many blows go past the target, but for a chance of
    /// e^−`exponent` on each side: Bernstein's inequality.
    pub fn excess_bounds(&self, blows: f64, target: i128, exponent: f64) -> [f64; 2] {
        self.extremes().map(|extreme| {
            let skew = (extreme - self.drift).abs() * exponent / 3.0;
            let stray = skew + (skew * skew + 2.0 * exponent * blows * self.variance).sqrt();
            let likely = blows * self.drift + stray.copysign(extreme - self.drift);
            let is_possible = stray < blows * (extreme - self.drift).abs();
            self.excess(blows, target) + if is_possible { likely } else { blows * extreme }
        })
    }

    fn blocks(&self) -> &[DamageBlock] {
        self.blocks.get_or_init(|| {
            let width = (2 * self.radius as i64).max(1);
            let start = |increment: i64| increment - (increment - self.increments[0].0) % width;
            let block = |increments: &[(i64, f64)]| {
                let middle = start(increments[0].0) + self.radius as i64;
                let mut series = vec![0.0; if self.radius == 0.0 { 0 } else { ORDER }];
                for &(increment, chance) in increments {
                    let distance = (increment - middle) as f64 / self.radius;
                    let mut power = chance;
                    for moment in &mut series {
                        power *= distance;
                        *moment += power;
                    }
                }
                let mut factorial = 1.0;
                for (index, moment) in series.iter_mut().enumerate() {
                    factorial *= (index + 1) as f64;
                    *moment /= factorial;
                }
                let mass = KahanSum::of(increments.iter().map(|increment| increment.1));
                DamageBlock { middle: (middle - self.centre) as f64, mass, series }
            };
            self.increments.chunk_by(|a, b| start(a.0) == start(b.0)).map(block).collect()
        })
    }

    /// What one call of [`log_cf`](Self::log_cf) costs, in sines.
    pub fn cost(&self) -> usize {
        4 + self.blocks().len() * if self.radius == 0.0 { 1 } else { 3 }
    }

    /// The highest angle that [`log_cf`](Self::log_cf) takes.
    pub fn highest_angle(&self) -> f64 {
        1.0 / self.radius
    }

    /// The log of the characteristic function about the centre.
    pub fn log_cf(&self, angle: f64) -> Complex {
        let across = angle * self.radius;
        let mut sum = Complex::ZERO;
        for block in self.blocks() {
            let mut inside = Complex::ZERO;
            for moment in block.series.iter().rev() {
                inside = Complex::new(-inside.im * across, (inside.re + moment) * across);
            }
            let turn = Complex::cis_m1(angle * block.middle);
            sum = sum + turn * block.mass + (turn + Complex::ONE) * inside;
        }
        sum.ln_1p()
    }

    /// An upper bound on the log of the characteristic function's modulus between two angles. Summing by parts, the
    /// modulus is at most the misses, plus the variation at any lag over |1 − e^(i × lag × angle)|.
    pub fn log_modulus_bound(&self, angles: [f64; 2]) -> f64 {
        let misses = if self.increments[0].0 == 0 { self.increments[0].1 } else { 0.0 };
        let ceiling = |&LagVariation { lag, variation }: &LagVariation| {
            let [from, to] = angles.map(|angle| lag * angle / 2.0);
            if (from / PI).floor() != (to / PI).floor() {
                return 1.0;
            }
            misses + variation / (2.0 * libm::sin(from).abs().min(libm::sin(to).abs()))
        };
        libm::log(self.lag_variations().iter().map(ceiling).fold(1.0, f64::min))
    }

    /// The variations at the lags at which multiplied rolls repeat.
    fn lag_variations(&self) -> &[LagVariation] {
        self.lag_variations.get_or_init(|| {
            let gap = |pair: &[(i64, f64)]| pair[1].0 - pair[0].0;
            let first = self.landed().windows(2).next().map_or(1, gap);
            let last = self.landed().windows(2).next_back().map_or(1, gap);
            let mut lags = vec![1, 2, 3, 6, first, last, first.checked_mul(last).unwrap_or(1)];
            lags.sort_unstable();
            lags.dedup();
            let all =
                lags.into_iter().map(|lag| LagVariation { lag: lag as f64, variation: self.variation(lag) });
            all.filter(|at_lag| at_lag.variation < 1.9).collect()
        })
    }

    fn landed(&self) -> &[(i64, f64)] {
        &self.increments[usize::from(self.increments[0].0 == 0)..]
    }

    fn variation(&self, lag: i64) -> f64 {
        let increments = self.landed();
        let mut variation = 0.0;
        let mut behind = 0;
        for &(increment, chance) in increments {
            while increment - increments[behind].0 > lag {
                variation += increments[behind].1;
                behind += 1;
            }
            if increment - increments[behind].0 == lag {
                variation += (chance - increments[behind].1).abs();
                behind += 1;
            } else {
                variation += chance;
            }
        }
        variation + increments[behind..].iter().map(|increment| increment.1).sum::<f64>()
    }

    /// About the tilt that makes so many blows just reach the target on average.
    pub fn tilt_to_reach(&self, blows: f64, target: i128) -> f64 {
        let wanted = -self.excess(blows, target) / blows;
        let mean_of = |block: &DamageBlock| {
            block.middle + block.series.first().unwrap_or(&0.0) * self.radius / block.mass
        };
        let top = self.extremes()[1];
        let is_enough = |tilt: f64| {
            let pull =
                |block| (mean_of(block) - wanted) * block.mass * libm::exp(tilt * (mean_of(block) - top));
            self.blocks().iter().map(pull).sum::<f64>() > 0.0
        };
        let mut enough = 40.0 / self.radius.max(1.0);
        let mut too_little = enough * 1e-30;
        for _ in 0..16 {
            let middle = (too_little * enough).sqrt();
            if is_enough(middle) {
                enough = middle;
            } else {
                too_little = middle;
            }
        }
        enough
    }

    /// Exponential tilting: weighs each value by e^(`tilt` × value). The chance that so many blows end `x` past the
    /// target is then that under the new distribution times e^(scale − `tilt` × x). Returns that distribution, and
    /// the two terms of the scale.
    pub fn tilted(&self, tilt: f64, blows: f64, target: i128) -> (Self, [f64; 2]) {
        let would_overflow = tilt * self.extremes()[1] > 200.0;
        let origin = if would_overflow { self.increments[self.increments.len() - 1].0 } else { self.centre };
        let exponent = |increment: i64| tilt * (increment - origin) as f64;
        let weighed: DamagePmf = self
            .increments
            .iter()
            .map(|&(increment, chance)| (increment, chance * libm::exp(exponent(increment))))
            .collect();
        let total = KahanSum::of(weighed.iter().map(|increment| increment.1));
        let log_total = if total < 0.5 {
            libm::log(total)
        } else {
            libm::log1p(KahanSum::of(
                self.increments.iter().map(|&(increment, chance)| chance * libm::expm1(exponent(increment))),
            ))
        };
        let excess = (blows as i128 * i128::from(origin) - target) as f64;
        (
            Self::new(weighed.into_iter().filter(|increment| increment.1 > 0.0).collect()),
            [blows * log_total, tilt * excess],
        )
    }
}
