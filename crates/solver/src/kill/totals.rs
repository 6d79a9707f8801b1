//! The distribution of the total damage so far, among the kills that go on.

use rustc_hash::FxHashMap;

use super::arithmetic::total_chance;
use super::runs::UniformRun;
use crate::distribution::dense::{PARTIAL_SUMS, STRIP, add_up, convolve, drop_up_to};

/// Totals less likely than this are dropped.
const NEGLIGIBLE: f64 = 1e-40;

/// The chance of each total that is short of the target.
pub(super) trait DamageTotals {
    /// Each total with its chance, in order. The first and the last have some chance.
    fn each(&self) -> impl DoubleEndedIterator<Item = (i64, f64)> + ExactSizeIterator;

    /// Adds one more blow, and returns the chance of all the totals that are still short of the `target`.
    fn add_blow(&mut self, target: i64) -> f64;
}

/// Totals in an array.
pub(super) struct DenseTotals {
    first: i64,
    /// The chances, between the margins that [`convolve`] needs.
    padded: Vec<f64>,
    next: Vec<f64>,
    /// The least and the greatest damage of a blow.
    extremes: [i64; 2],
    /// The damages that are in no long run, counted from the least.
    taps: Vec<(usize, f64)>,
    long_runs: Vec<UniformRun>,
}

impl DenseTotals {
    /// No damage yet, of blows that are made of these `runs`.
    pub fn new(runs: Vec<UniformRun>, extremes: [i64; 2]) -> Self {
        let (single, long_runs): (Vec<UniformRun>, _) = runs.into_iter().partition(|run| run.length == 1);
        let mut taps: Vec<(usize, f64)> =
            single.iter().map(|run| ((run.first - extremes[0]) as usize, run.chance)).collect();
        taps.sort_unstable_by_key(|&(offset, _)| offset);
        let mut padded = vec![0.0; 2 * STRIP + 1];
        padded[STRIP] = 1.0;
        Self { first: 0, padded, next: Vec::new(), extremes, taps, long_runs }
    }
}

fn unpadded(padded: &[f64]) -> &[f64] {
    &padded[STRIP..padded.len() - STRIP]
}

impl DamageTotals for DenseTotals {
    fn each(&self) -> impl DoubleEndedIterator<Item = (i64, f64)> + ExactSizeIterator {
        unpadded(&self.padded)
            .iter()
            .enumerate()
            .map(|(offset, &chance)| (self.first + offset as i64, chance))
    }

    fn add_blow(&mut self, target: i64) -> f64 {
        let [least, greatest] = self.extremes;
        let before = unpadded(&self.padded);
        let start = self.first + least;
        let length = ((self.first + before.len() as i64 + greatest).min(target) - start).max(0) as usize;
        convolve(&mut self.next, length, &self.padded, &self.taps);
        let after = &mut self.next[..length];
        for run in &self.long_runs {
            run.convolve_into(before, after.get_mut((run.first - least) as usize..).unwrap_or_default());
        }
        drop_up_to(after, NEGLIGIBLE);
        let end = after.iter().rposition(|&chance| chance > 0.0).map_or(0, |last| last + 1);
        let skipped = after.iter().position(|&chance| chance > 0.0).unwrap_or(0);
        self.first = start + skipped as i64;
        self.padded.truncate(STRIP);
        self.padded.extend_from_slice(&after[skipped..end]);
        self.padded.extend([0.0; STRIP]);
        let mut sums = [0.0; PARTIAL_SUMS];
        after[skipped..end].chunks(1024).for_each(|block| add_up(&mut sums, block));
        sums.iter().sum()
    }
}

/// Totals that lie too far apart for an array.
pub(super) struct SparseTotals<'a> {
    totals: Vec<(i64, f64)>,
    increments: &'a [(i64, f64)],
}

impl<'a> SparseTotals<'a> {
    /// No damage yet, of blows that deal these `increments`.
    pub fn new(increments: &'a [(i64, f64)]) -> Self {
        Self { totals: vec![(0, 1.0)], increments }
    }
}

impl DamageTotals for SparseTotals<'_> {
    fn each(&self) -> impl DoubleEndedIterator<Item = (i64, f64)> + ExactSizeIterator {
        self.totals.iter().copied()
    }

    fn add_blow(&mut self, target: i64) -> f64 {
        let mut after: FxHashMap<i64, f64> = FxHashMap::default();
        for &(total, probability) in &self.totals {
            for &(increment, chance) in
                self.increments.iter().take_while(|(increment, _)| total + increment < target)
            {
                *after.entry(total + increment).or_default() += probability * chance;
            }
        }
        self.totals = after.into_iter().filter(|&(_, chance)| chance > NEGLIGIBLE).collect();
        self.totals.sort_unstable_by_key(|&(total, _)| total);
        total_chance(&self.totals)
    }
}
