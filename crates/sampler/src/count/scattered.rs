//! Counts floats, and ints that lie far apart.

use fearless_simd::Simd;
use hitcurve_data::value::{Value, mix};
use rustc_hash::FxHashMap;

use super::fine::FineBins;
use crate::lanes::Lane;
use crate::tally::{Bin, Histogram, MOST_BINS};

const MOST_RECENT: u64 = 1 << 12;

/// Counts each value in a hash map, and changes to [`FineBins`] once there are too many.
pub(crate) struct Scattered {
    /// Any value of the output's type, with which to turn ranks back into values.
    prototype: Value,
    /// A direct-mapped cache before `counts`: the rank last seen with each hash, and its count since. An output of
    /// few values never gets further.
    recent: Vec<(i64, u64)>,
    counts: RankCounts,
    /// Takes over once there are too many values.
    fine: Option<FineBins>,
    trials: u64,
    trials_seen: u64,
    has_looked_ahead: bool,
}

/// A count for each rank.
#[derive(Default)]
struct RankCounts(FxHashMap<HashedRank, u64>);

/// A rank as a key of the map, with a hash that mixes all of its bits.
#[derive(PartialEq, Eq)]
struct HashedRank(i64);

/// Round floats differ only in their top bits, on which the map's own hash collides.
impl std::hash::Hash for HashedRank {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(mix(0, self.0 as u64));
    }
}

impl RankCounts {
    fn add(&mut self, rank: i64, count: u64) {
        if count > 0 {
            *self.0.entry(HashedRank(rank)).or_default() += count;
        }
    }
}

impl Scattered {
    pub(super) fn new(prototype: Value, trials: u64) -> Self {
        let slots = (trials / 4).next_power_of_two().clamp(2, MOST_RECENT);
        Self {
            prototype,
            recent: vec![(0, 0); slots as usize],
            counts: RankCounts::default(),
            fine: None,
            trials,
            trials_seen: 0,
            has_looked_ahead: false,
        }
    }

    #[inline(always)]
    pub(super) fn add<S: Simd, T: Lane>(&mut self, simd: S, values: &[T]) {
        if let Some(fine) = &mut self.fine {
            return fine.add(simd, values, |rank| self.counts.add(rank, 1));
        }
        let shift = 64 - self.recent.len().ilog2();
        for value in values {
            let rank = value.rank();
            // Fibonacci hashing, whose top bits depend on all of the rank's.
            let hash = (rank ^ rank >> 32).cast_unsigned().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift;
            let slot = &mut self.recent[hash as usize];
            if slot.0 == rank {
                slot.1 += 1;
            } else {
                let (earlier, count) = std::mem::replace(slot, (rank, 1));
                self.counts.add(earlier, count);
            }
        }
        self.trials_seen += values.len() as u64;
        if self.has_too_many_values() {
            self.fine = Some(FineBins::fitted_to(self.counts.0.keys().map(|rank| rank.0)));
        }
    }

    /// Whether there are more than [`MOST_BINS`] different values, or surely will be. By the birthday effect, a few
    /// thousand drawn from only that many would repeat over a hundred of them.
    fn has_too_many_values(&mut self) -> bool {
        const ENOUGH_TO_PREDICT: usize = MOST_BINS / 4;
        if self.has_looked_ahead || self.counts.0.len() + self.recent.len() / 2 < ENOUGH_TO_PREDICT {
            return self.counts.0.len() > MOST_BINS;
        }
        self.has_looked_ahead = true;
        self.flush_recent();
        let distinct = self.counts.0.len() as u64;
        let repeated = self.counts.0.values().filter(|&&count| count > 1).count();
        distinct >= ENOUGH_TO_PREDICT as u64 / 2
            && repeated < 8
            && distinct * self.trials / self.trials_seen > 2 * MOST_BINS as u64
    }

    fn flush_recent(&mut self) {
        for (rank, count) in &mut self.recent {
            self.counts.add(*rank, std::mem::take(count));
        }
    }

    pub(super) fn finish(mut self) -> Histogram {
        self.flush_recent();
        let mut seen: Vec<(i64, u64)> =
            self.counts.0.into_iter().map(|(rank, count)| (rank.0, count)).collect();
        seen.sort_unstable();
        let bins =
            seen.into_iter().map(|(rank, count)| Bin::of(self.prototype.with_rank(rank), count)).collect();
        match self.fine {
            Some(fine) => fine.finish(bins, self.prototype),
            None => Histogram::new(bins, 0),
        }
    }
}
