//! The distribution of one blow, as the sum of many needs it: its moments and its characteristic function.

use std::cell::OnceCell;
use std::f64::consts::PI;

use super::Blows;
use super::arithmetic::{Complex, Sum};

/// Damage with more than twice so many values is gathered into so many blocks.
const BLOCKS: usize = 256;
/// Terms of a block's Taylor series; 1 / 19! is below a float's precision.
const ORDER: usize = 18;
/// A chance of e to the minus this, 6e-19, is left out.
pub(super) const UNLIKELY: f64 = 42.0;

/// The distribution of one increment of the random walk: the damage of a blow.
pub(super) struct BlowDistribution {
    steps: Blows,
    /// The whole number nearest to the mean. Damage is measured from it, so that angles stay small.
    pub centre: i64,
    /// The mean, less the centre.
    drift: f64,
    pub variance: f64,
    /// Half the width of a block; 0 where each is one value.
    radius: f64,
    blocks: OnceCell<Vec<DamageBlock>>,
    roughness: OnceCell<Vec<Roughness>>,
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
struct Roughness {
    lag: f64,
    variation: f64,
}

impl BlowDistribution {
    /// Normalises the chances, which need not add up to 1.
    pub fn new(mut steps: Blows) -> Self {
        let total = Sum::of(steps.iter().map(|step| step.1));
        steps.iter_mut().for_each(|step| step.1 /= total);
        let expect = |of: &dyn Fn(i64) -> f64| Sum::of(steps.iter().map(|&(step, chance)| of(step) * chance));
        let centre = expect(&|step| step as f64).round() as i64;
        let drift = expect(&|step| (step - centre) as f64);
        let variance = expect(&|step| ((step - centre) as f64 - drift) * ((step - centre) as f64 - drift));
        let span = steps[steps.len() - 1].0 - steps[0].0;
        let radius = if steps.len() > 2 * BLOCKS { (span / (2 * BLOCKS as i64) + 1) as f64 } else { 0.0 };
        Self { steps, centre, drift, variance, radius, blocks: OnceCell::new(), roughness: OnceCell::new() }
    }

    pub fn mean(&self) -> f64 {
        self.centre as f64 + self.drift
    }

    /// The least and the greatest value, from the centre.
    fn extremes(&self) -> [f64; 2] {
        [self.steps[0].0, self.steps[self.steps.len() - 1].0].map(|step| (step - self.centre) as f64)
    }

    /// How far so many blows, each at the centre, go past the target.
    pub fn excess(&self, blows: f64, target: i128) -> f64 {
        (blows as i128).saturating_mul(self.centre.into()).saturating_sub(target) as f64
    }

    /// The least and the most by which so many blows go past the target, but for a chance of
    /// e^−`exponent` on each side: Bernstein's inequality.
    pub fn reach(&self, blows: f64, target: i128, surprise: f64) -> [f64; 2] {
        self.extremes().map(|extreme| {
            let skew = (extreme - self.drift).abs() * surprise / 3.0;
            let stray = skew + (skew * skew + 2.0 * surprise * blows * self.variance).sqrt();
            let likely = blows * self.drift + stray.copysign(extreme - self.drift);
            let is_possible = stray < blows * (extreme - self.drift).abs();
            self.excess(blows, target) + if is_possible { likely } else { blows * extreme }
        })
    }

    fn blocks(&self) -> &[DamageBlock] {
        self.blocks.get_or_init(|| {
            let width = (2 * self.radius as i64).max(1);
            let start = |step: i64| step - (step - self.steps[0].0) % width;
            let block = |steps: &[(i64, f64)]| {
                let middle = start(steps[0].0) + self.radius as i64;
                let mut series = vec![0.0; if self.radius == 0.0 { 0 } else { ORDER }];
                for &(step, chance) in steps {
                    let distance = (step - middle) as f64 / self.radius;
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
                let mass = Sum::of(steps.iter().map(|step| step.1));
                DamageBlock { middle: (middle - self.centre) as f64, mass, series }
            };
            self.steps.chunk_by(|a, b| start(a.0) == start(b.0)).map(block).collect()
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
    pub fn log_wave(&self, angle: f64) -> Complex {
        let across = angle * self.radius;
        let mut sum = Complex::ZERO;
        for block in self.blocks() {
            let mut inside = Complex::ZERO;
            for moment in block.series.iter().rev() {
                inside = Complex::new(-inside.im * across, (inside.re + moment) * across);
            }
            let turn = Complex::turn_m1(angle * block.middle);
            sum = sum + turn * block.mass + (turn + Complex::ONE) * inside;
        }
        sum.ln_1p()
    }

    /// An upper bound on the log of the characteristic function's modulus between two angles. Summing by parts, the
    /// modulus is at most the misses, plus the variation at any lag over |1 − e^(i × lag × angle)|.
    pub fn log_ceiling(&self, angles: [f64; 2]) -> f64 {
        let misses = if self.steps[0].0 == 0 { self.steps[0].1 } else { 0.0 };
        let ceiling = |&Roughness { lag, variation }: &Roughness| {
            let [from, to] = angles.map(|angle| lag * angle / 2.0);
            if (from / PI).floor() != (to / PI).floor() {
                return 1.0;
            }
            misses + variation / (2.0 * libm::sin(from).abs().min(libm::sin(to).abs()))
        };
        libm::log(self.roughness().iter().map(ceiling).fold(1.0, f64::min))
    }

    /// The variations at the lags at which multiplied rolls repeat.
    fn roughness(&self) -> &[Roughness] {
        self.roughness.get_or_init(|| {
            let gap = |pair: &[(i64, f64)]| pair[1].0 - pair[0].0;
            let first = self.landed().windows(2).next().map_or(1, gap);
            let last = self.landed().windows(2).next_back().map_or(1, gap);
            let mut lags = vec![1, 2, 3, 6, first, last, first.checked_mul(last).unwrap_or(1)];
            lags.sort_unstable();
            lags.dedup();
            let all =
                lags.into_iter().map(|lag| Roughness { lag: lag as f64, variation: self.variation(lag) });
            all.filter(|roughness| roughness.variation < 1.9).collect()
        })
    }

    fn landed(&self) -> &[(i64, f64)] {
        &self.steps[usize::from(self.steps[0].0 == 0)..]
    }

    fn variation(&self, lag: i64) -> f64 {
        let steps = self.landed();
        let mut variation = 0.0;
        let mut behind = 0;
        for &(step, chance) in steps {
            while step - steps[behind].0 > lag {
                variation += steps[behind].1;
                behind += 1;
            }
            if step - steps[behind].0 == lag {
                variation += (chance - steps[behind].1).abs();
                behind += 1;
            } else {
                variation += chance;
            }
        }
        variation + steps[behind..].iter().map(|step| step.1).sum::<f64>()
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
        let origin = if would_overflow { self.steps[self.steps.len() - 1].0 } else { self.centre };
        let exponent = |step: i64| tilt * (step - origin) as f64;
        let weighed: Blows =
            self.steps.iter().map(|&(step, chance)| (step, chance * libm::exp(exponent(step)))).collect();
        let total = Sum::of(weighed.iter().map(|step| step.1));
        let log_total = if total < 0.5 {
            libm::log(total)
        } else {
            libm::log1p(Sum::of(
                self.steps.iter().map(|&(step, chance)| chance * libm::expm1(exponent(step))),
            ))
        };
        let excess = (blows as i128 * i128::from(origin) - target) as f64;
        (
            Self::new(weighed.into_iter().filter(|step| step.1 > 0.0).collect()),
            [blows * log_total, tilt * excess],
        )
    }
}
