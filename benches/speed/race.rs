//! hitcurve's rate of trials beside a peer's, once they are seen to simulate the same thing.

use std::fmt;
use std::hint::black_box;

use crate::job::Job;
use crate::tally::{Baseline, Figure};
use crate::timing::{calibrate, seconds, side_by_side};

/// Long enough to make starting the binary a small part of it.
pub const OUR_SECONDS: f64 = 0.15;
const BASELINE_SECONDS: f64 = 0.07;
const LEAST_TRIALS: u64 = 10_000;

/// The trials that one thread samples in about `target` seconds.
pub fn trials_for(job: &Job, target: f64) -> u64 {
    calibrate(LEAST_TRIALS, target, |trials| job.sample(trials, 1))
}

pub struct Lap {
    pub trials: u64,
    pub seconds: f64,
}

impl Lap {
    fn rate(&self) -> f64 {
        self.trials as f64 / self.seconds
    }
}

pub struct Race {
    pub ours: Lap,
    pub theirs: Lap,
    /// The seconds for our trials with AVX-512, where the CPU has it.
    pub widest: Option<f64>,
    pub peer: &'static str,
}

impl Race {
    pub fn against_rust(job: &Job, baseline: Baseline) -> Self {
        let our_trials = trials_for(job, OUR_SECONDS);
        let their_trials =
            calibrate(LEAST_TRIALS, BASELINE_SECONDS, |trials| seconds(|| drop(black_box(baseline(trials)))));
        let mut tally = baseline(0);
        let mut widest = None;
        let sample = || {
            widest = job.sample_with_avx512(our_trials).map(|taken| taken.min(widest.unwrap_or(taken)));
            job.sample(our_trials, 1)
        };
        let (ours, theirs) = side_by_side(sample, || seconds(|| tally = baseline(their_trials)));
        let race = Self {
            ours: Lap { trials: our_trials, seconds: ours },
            theirs: Lap { trials: their_trials, seconds: theirs },
            widest,
            peer: "hand-written Rust",
        };
        for share in &tally.shares {
            race.assert_same_share(job, share);
        }
        if let Some(mean) = &tally.mean {
            race.assert_close(job, mean, job.result(&format!("{}_sd", mean.column)));
        }
        race
    }

    pub fn ratio(&self) -> f64 {
        self.ours.rate() / self.theirs.rate()
    }

    pub fn ratio_with_avx512(&self) -> Option<f64> {
        self.widest.map(|seconds| self.ratio() * self.ours.seconds / seconds)
    }

    pub fn assert_same_share(&self, job: &Job, theirs: &Figure) {
        let share = (job.result(theirs.column) + theirs.value) / 2.0;
        self.assert_close(job, theirs, (share * (1.0 - share)).sqrt());
    }

    /// Within six standard errors of the difference, where one trial's deviation is `spread`.
    fn assert_close(&self, job: &Job, theirs: &Figure, spread: f64) {
        let Figure { column, value } = theirs;
        let ours = job.result(column);
        let error = spread * (1.0 / self.ours.trials as f64 + 1.0 / self.theirs.trials as f64).sqrt();
        assert!((ours - value).abs() <= 6.0 * error, "{column} is {ours} here and {value} in {}", self.peer);
    }
}

impl fmt::Display for Race {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let millions = |lap: &Lap| {
            let rate = lap.rate() / 1e6;
            format!("{rate:.*}", usize::from(rate < 20.0))
        };
        write!(
            f,
            "**{:.1}×** {}: {} against {} million trials a second",
            self.ratio(),
            self.peer,
            millions(&self.ours),
            millions(&self.theirs)
        )?;
        self.ratio_with_avx512().map_or(Ok(()), |ratio| write!(f, "; {ratio:.1}× with AVX-512"))
    }
}
