//! Shares a scenario's points among threads, and gathers their results in order.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::measure::{Meter, at_point, fixed_rules, most_trials};
use super::progress::{Observer, UNOBSERVED};
use super::remarks::Remarks;
use super::{Results, compare, expect, memory, weights};
use crate::error::{Error, Result};
use crate::limits::{POINTS, RESULT_BYTES, RESULT_CELLS, THREADS, TRIALS};
use crate::number::counted;
use crate::scenario::Scenario;

/// Points that run together. What they leave to merge is dropped after each block.
const BLOCK: usize = 4096;
/// A block is cut into at least so many shares, so that no thread waits long for the last.
const SHARES: usize = 256;
/// Deep enough for rules nested to the stated limits.
const STACK_BYTES: usize = 8 << 20;

/// Which of the two independent answers to compute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Method {
    /// Sample, solve, and check one against the other.
    #[default]
    Both,
    /// Only sample.
    Sample,
    /// Only solve.
    Exact,
}

/// How to run a scenario. Only the method can change its results.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    pub(crate) method: Method,
    pub(crate) threads: usize,
}

impl RunOptions {
    /// Chooses the method; the default is [`Method::Both`].
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Uses so many threads; 0, the default, means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Runs `work` on this many threads.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        THREADS.check(self.threads)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).stack_size(STACK_BYTES).build();
        pool.map_err(|cause| Error::new(format!("cannot start the threads: {cause}")))?.install(work)
    }
}

/// The most work that a run can take.
pub(crate) struct Workload {
    pub points: u64,
    pub trials: u64,
}

impl Scenario {
    /// Measures every point, then ranks the builds and tests the expectations.
    pub fn run(&self, options: &RunOptions) -> Result<Results<'_>> {
        self.prepare(options.method)?;
        self.run_prepared(options, UNOBSERVED)
    }

    /// Refuses a run that is past a limit, or whose formulas fail at some point, before any sampling.
    pub(crate) fn prepare(&self, method: Method) -> Result<Workload> {
        let weights = self.questions.compare.as_ref().map_or(0, |compare| compare.weights.len());
        let each = self.search.as_ref().map_or(1 + weights, |search| search.values.len());
        let points = (self.grid.len() as u64).saturating_mul(each as u64);
        let trials =
            if method == Method::Exact { 0 } else { points.saturating_mul(most_trials(self.effort)) };
        let cells =
            points.saturating_mul((self.questions.columns.all.len() + self.rules.endings.len()) as u64);
        let within_limits = POINTS.check(points).and(TRIALS.check(trials)).and(RESULT_CELLS.check(cells));
        let size = || {
            format!(
                "{} asks for {} of up to {}",
                self.file_name,
                counted(points, "point"),
                counted(most_trials(self.effort), "trial")
            )
        };
        within_limits.map_err(|error| error.note(size()))?;
        if self.search.is_none() {
            let advice = "list fewer `outputs`, or split the sweep";
            RESULT_BYTES.check(memory::bytes(self)).map_err(|error| error.note(size()).help(advice))?;
        }
        if self.grid.has_formulas() && self.search.is_none() {
            for point in 0..self.grid.len() {
                self.grid
                    .values(&self.rules, point, None)
                    .map_err(|error| at_point(self, point, None, error))?;
            }
        }
        Ok(Workload { points, trials })
    }

    pub(crate) fn run_prepared(&self, options: &RunOptions, progress: Observer<'_>) -> Result<Results<'_>> {
        options.install(|| {
            let meter = Meter {
                scenario: self,
                rules: &fixed_rules(self),
                method: options.method,
                keep: &memory::keep(self),
                progress,
            };
            let (points, remarks) = each_point(self.grid.len(), |index| {
                meter.measure(index, None).map(|(_, point, remarks)| (point, remarks))
            })?;
            let (weights, more) = weights::measure(&meter, &points)?;
            let warnings = remarks.warnings(self);
            let mut results = Results {
                scenario: self,
                options: *options,
                ranking: compare::rank(self, &points),
                points,
                weights,
                agreement: remarks.agreement.and(more.agreement),
                verdicts: Vec::new(),
                warnings,
            };
            results.verdicts = expect::test(&results)?;
            Ok(results)
        })
    }
}

/// Runs `measure` for each point. An error is that of the earliest point that has one.
pub(super) fn each_point<T: Send>(
    count: usize,
    measure: impl Fn(usize) -> Result<(T, Remarks)> + Sync,
) -> Result<(Vec<T>, Remarks)> {
    let (mut all, mut remarks) = (Vec::with_capacity(count), Remarks::default());
    let (first_failed, mut block) = (AtomicUsize::new(usize::MAX), Vec::new());
    for start in (0..count).step_by(BLOCK) {
        let measure_unless_too_late = |index: usize| {
            let measured = (index < first_failed.load(Ordering::Relaxed)).then(|| measure(index))?;
            Some(measured.inspect_err(|_| _ = first_failed.fetch_min(index, Ordering::Relaxed)))
        };
        (start..count.min(start + BLOCK))
            .into_par_iter()
            .with_max_len(1 + count.min(BLOCK) / SHARES)
            .map(measure_unless_too_late)
            .collect_into_vec(&mut block);
        for measured in block.drain(..).flatten() {
            let (one, more) = measured?;
            all.push(one);
            remarks = remarks.and(more);
        }
    }
    Ok((all, remarks))
}
