//! A pool of threads for a run.

use std::ops::ControlFlow;
use std::sync::Arc;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::THREADS;

use crate::analysis::{Progress, Results, RunOptions, UNOBSERVED};
use crate::scenario::Scenario;

/// Each thread's stack, deep enough for rules nested to the stated limits.
pub(crate) const STACK_BYTES: usize = 8 << 20;

impl RunOptions {
    /// Runs `work` on a new pool, with as many threads as the options ask for.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        THREADS.check(self.threads)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).stack_size(STACK_BYTES).build();
        pool.map_err(|cause| Error::new(format!("cannot start the threads: {cause}")))?.install(work)
    }
}

impl Scenario {
    /// Measures every point, then ranks the builds and tests the expectations.
    pub fn run(&self, options: &RunOptions) -> Result<Results<'_>> {
        self.run_observed(options, UNOBSERVED)
    }

    /// As [`run`](Self::run), telling `progress` of the work done, from any thread. If that breaks, the run
    /// ends soon after with an error that [is cancelled](Error::is_cancelled).
    pub fn run_observed(
        &self,
        options: &RunOptions,
        progress: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Result<Results<'_>> {
        options.install(|| Results::measure(self, options, &progress))
    }

    /// As [`run_observed`](Self::run_observed), but the results keep the scenario alive, so they borrow nothing.
    pub fn run_shared(
        self: Arc<Self>,
        options: &RunOptions,
        progress: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Result<Results<'static>> {
        options.install(|| Results::measure_shared(self, options, &progress))
    }
}
