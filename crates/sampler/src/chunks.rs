//! Shares a sample out in numbered chunks, by fork-join, and merges their tallies in a fixed tree.

use std::sync::atomic::{AtomicU64, Ordering};

use hitcurve_base::error::Result;

/// Numbers a sampler's chunks, so that no two calls share a seed.
pub(super) struct Chunks {
    /// Trials in a full chunk.
    size: u64,
    next: u64,
    /// The least number of a chunk that has failed, or `u64::MAX`.
    first_failed: AtomicU64,
}

/// The trials of one seed. While a sample is being split, it stands for several chunks from `number` on.
#[derive(Clone, Copy)]
pub(super) struct Chunk<'a> {
    pub number: u64,
    pub trials: u64,
    first_failed: &'a AtomicU64,
}

impl Chunks {
    pub fn of(size: u64) -> Self {
        Self { size, next: 0, first_failed: AtomicU64::new(u64::MAX) }
    }

    /// Runs `trials` new trials. The error is that of the first chunk to have one, whichever ends first.
    pub fn sample<T: Send>(
        &mut self,
        trials: u64,
        run: impl Fn(Chunk<'_>) -> Result<T> + Sync,
        merge: fn(T, T) -> T,
    ) -> Result<T> {
        let number = self.next;
        self.next += trials.div_ceil(self.size);
        let all = Chunk { number, trials, first_failed: &self.first_failed };
        self.split(all, &run, merge).expect("the first chunk is never skipped")
    }

    /// Runs `all`, halving it until each part is one chunk. `None` if an earlier chunk has failed.
    fn split<T: Send>(
        &self,
        all: Chunk<'_>,
        run: &(impl Fn(Chunk<'_>) -> Result<T> + Sync),
        merge: fn(T, T) -> T,
    ) -> Option<Result<T>> {
        if all.follows_failure() {
            return None;
        }
        if all.trials <= self.size {
            let tally = run(all);
            if tally.is_err() {
                self.first_failed.fetch_min(all.number, Ordering::Relaxed);
            }
            return Some(tally);
        }
        let half = all.trials.div_ceil(self.size) / 2;
        let earlier = Chunk { trials: half * self.size, ..all };
        let later = Chunk { number: all.number + half, trials: all.trials - earlier.trials, ..all };
        match rayon::join(|| self.split(earlier, run, merge), || self.split(later, run, merge)) {
            (Some(Ok(earlier)), later) => Some(later?.map(|later| merge(earlier, later))),
            (failed, _) => failed,
        }
    }
}

impl Chunk<'_> {
    /// Whether an earlier chunk has failed, so that this one's result will not be read.
    pub fn follows_failure(&self) -> bool {
        self.number > self.first_failed.load(Ordering::Relaxed)
    }
}
