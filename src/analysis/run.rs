//! How to run a scenario.

use super::{Results, UNOBSERVED, Workload};
use crate::error::{Error, Result};
use crate::limits::THREADS;
use crate::scenario::Scenario;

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

impl Scenario {
    /// Measures every point, then ranks the builds and tests the expectations.
    pub fn run(&self, options: &RunOptions) -> Result<Results<'_>> {
        Workload::of(self, options.method)?;
        options.install(|| Results::of(self, *options, UNOBSERVED))
    }
}
