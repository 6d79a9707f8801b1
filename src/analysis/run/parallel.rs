//! Shares points among the threads of the caller's pool, and gathers their results in order.

use std::ops::Range;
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
    let measure_share = |share: Range<usize>| -> Result<(Vec<T>, RunWarnings)> {
        let mut results = Vec::with_capacity(share.len());
        let mut warnings = RunWarnings::default();
        for index in share.take_while(|&index| index < first_failed.load(Ordering::Relaxed)) {
            let (one, more) =
                measure(index).inspect_err(|_| _ = first_failed.fetch_min(index, Ordering::Relaxed))?;
            results.push(one);
            warnings = warnings.and(more);
        }
        Ok((results, warnings))
    };
    let size = 1 + count.min(BLOCK) / SHARES;
    let mut all = Vec::with_capacity(count);
    let mut warnings = RunWarnings::default();
    for start in (0..count).step_by(BLOCK) {
        let end = count.min(start + BLOCK);
        let firsts = (start..end).into_par_iter().step_by(size).with_max_len(1);
        for share in firsts.map(|first| measure_share(first..end.min(first + size))).collect::<Vec<_>>() {
            let (results, more) = share?;
            all.extend(results);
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
