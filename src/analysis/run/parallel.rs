//! Shares points among the threads of the caller's pool, and gathers their results in order.

use std::sync::atomic::{AtomicUsize, Ordering};

use hitcurve_base::error::Result;
use rayon::prelude::*;

use super::warnings::RunWarnings;

/// How many points run together. What they leave to merge is dropped after each block.
const BLOCK: usize = 4096;
/// A block is cut into at least so many shares, so that no thread waits long for the last.
const SHARES: usize = 256;

/// Runs `measure` for each point. An error is that of the earliest point that has one.
pub(crate) fn each_point<T: Send>(
    count: usize,
    measure: impl Fn(usize) -> Result<(T, RunWarnings)> + Sync,
) -> Result<(Vec<T>, RunWarnings)> {
    let first_failed = AtomicUsize::new(usize::MAX);
    let measure_unless_too_late = |index: usize| {
        if index > first_failed.load(Ordering::Relaxed) {
            return None;
        }
        let measured = measure(index);
        if measured.is_err() {
            first_failed.fetch_min(index, Ordering::Relaxed);
        }
        Some(measured)
    };
    let mut all = Vec::with_capacity(count);
    let mut warnings = RunWarnings::default();
    let mut block = Vec::new();
    for start in (0..count).step_by(BLOCK) {
        (start..count.min(start + BLOCK))
            .into_par_iter()
            .with_max_len(1 + count.min(BLOCK) / SHARES)
            .map(measure_unless_too_late)
            .collect_into_vec(&mut block);
        for measured in block.drain(..).flatten() {
            let (one, more) = measured?;
            all.push(one);
            warnings = warnings.and(more);
        }
    }
    Ok((all, warnings))
}

/// As [`each_point`], for work that gives no warnings, and whose results may all be held at once.
pub(crate) fn each<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync + Send) -> Result<Vec<T>> {
    let results: Vec<Result<T>> =
        (0..count).into_par_iter().with_max_len(1 + count / SHARES).map(work).collect();
    results.into_iter().collect()
}
