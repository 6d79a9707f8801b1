//! Runs a hand-written trial many times, and counts its outcomes and its output's values.

use std::hint::black_box;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Generator = Xoshiro256PlusPlus;

/// A hand-written loop, given its number of trials.
pub type Baseline = fn(u64) -> Tally;

/// A figure under the name of hitcurve's column for it.
pub struct Figure {
    pub column: &'static str,
    pub value: f64,
}

pub struct Tally {
    pub shares: Vec<Figure>,
    /// The output's mean; a bare hit test has none.
    pub mean: Option<Figure>,
}

/// What a trial yields. It gives its outcome as a place in `outcomes`.
pub struct Columns<const N: usize> {
    pub outcomes: [&'static str; N],
    pub output: &'static str,
}

impl<const N: usize> Columns<N> {
    pub fn count_outcomes(&self, trials: u64, trial: impl Fn(&mut Generator) -> usize) -> Tally {
        let mut rng = Generator::seed_from_u64(1);
        let mut outcomes = [0; N];
        (0..trials).for_each(|_| outcomes[trial(&mut rng)] += 1);
        self.tally(trials, outcomes, None)
    }

    /// For an int output from 0 to `most`.
    pub fn count_ints(
        &self,
        trials: u64,
        most: usize,
        trial: impl Fn(&mut Generator) -> (usize, i32),
    ) -> Tally {
        self.count_scaled(trials, most, 1.0, trial)
    }

    /// For an output that is `scale` times an int from 0 to `most`, which the trial gives.
    pub fn count_scaled(
        &self,
        trials: u64,
        most: usize,
        scale: f64,
        trial: impl Fn(&mut Generator) -> (usize, i32),
    ) -> Tally {
        let mut rng = Generator::seed_from_u64(1);
        let mut outcomes = [0; N];
        let mut histogram = vec![0u64; most + 1];
        for _ in 0..trials {
            let (outcome, value) = trial(&mut rng);
            outcomes[outcome] += 1;
            histogram[value as usize] += 1;
        }
        let sum: u64 = histogram.iter().zip(0..).map(|(count, value)| count * value).sum();
        self.tally(trials, outcomes, Some(sum as f64 * scale))
    }

    /// For a continuous output from 0 to `most`.
    pub fn count_reals(
        &self,
        trials: u64,
        most: f64,
        trial: impl Fn(&mut Generator) -> (usize, f64),
    ) -> Tally {
        const BINS: usize = 1024;
        let mut rng = Generator::seed_from_u64(1);
        let mut outcomes = [0; N];
        let mut histogram = vec![0u64; BINS + 1];
        let mut sum = 0.0;
        let mut squares = 0.0;
        let bins_per_unit = BINS as f64 / most;
        for _ in 0..trials {
            let (outcome, value) = trial(&mut rng);
            outcomes[outcome] += 1;
            histogram[(value * bins_per_unit) as u32 as usize] += 1;
            sum += value;
            squares += value * value;
        }
        black_box((histogram, squares));
        self.tally(trials, outcomes, Some(sum))
    }

    fn tally(&self, trials: u64, outcomes: [u64; N], sum: Option<f64>) -> Tally {
        let per_trial = |column, total: f64| Figure { column, value: total / trials as f64 };
        let shares =
            self.outcomes.into_iter().zip(outcomes).map(|(name, count)| per_trial(name, count as f64));
        Tally { shares: shares.collect(), mean: sum.map(|sum| per_trial(self.output, sum)) }
    }
}
