//! What a run of trials gave, in memory that does not grow with their number.

use hitcurve_data::value::Value;

/// Past this many different values, neighbours share a bin.
pub(super) const MOST_BINS: usize = 1 << 14;

/// What a run of trials gave.
#[derive(Debug, PartialEq)]
pub struct Tally {
    pub trials: u64,
    /// A count for each of the program's endings.
    pub endings: Vec<u64>,
    /// A histogram for each of the program's yields.
    pub yields: Vec<Histogram>,
}

impl Tally {
    pub fn merge(mut self, later: Self) -> Self {
        self.trials += later.trials;
        for (count, more) in self.endings.iter_mut().zip(later.endings) {
            *count += more;
        }
        for (histogram, more) in self.yields.iter_mut().zip(later.yields) {
            histogram.merge(more);
        }
        self
    }
}

/// The trials whose values have the same [rank](Value::rank) once the low bits are dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bin {
    pub least: Value,
    pub greatest: Value,
    pub count: u64,
    /// The mean of the values.
    pub mean: f64,
    /// The sum of squared distances from the mean.
    pub squares: f64,
}

impl Bin {
    pub(super) fn of(value: Value, count: u64) -> Self {
        Self { least: value, greatest: value, count, mean: value.float() + 0.0, squares: 0.0 }
    }

    /// Merges `other` in by Chan's parallel variance update, which stays accurate when the spread is small beside the
    /// mean.
    fn absorb(&mut self, other: &Self) {
        if self.least == other.greatest && self.greatest == other.least {
            self.count += other.count;
            return;
        }
        let gap = other.mean - self.mean;
        let its_share = other.count as f64 / (self.count + other.count) as f64;
        self.squares += other.squares + gap * gap * self.count as f64 * its_share;
        self.mean += gap * its_share;
        self.count += other.count;
        self.least = self.least.min(other.least);
        self.greatest = self.greatest.max(other.greatest);
    }
}

/// The sampled values of one yield. Each has a bin to itself, until there are too many.
#[derive(Debug, PartialEq)]
pub struct Histogram {
    /// In order of value.
    pub bins: Vec<Bin>,
    /// How many low bits of a rank are ignored in choosing its bin.
    dropped_bits: u32,
}

/// The number of a value's bin. Zero, which is what a miss yields, always has a bin to itself.
fn key(value: Value, dropped_bits: u32) -> i64 {
    match value.rank() {
        rank @ ..=0 => rank >> dropped_bits,
        rank => ((rank - 1) >> dropped_bits) + 1,
    }
}

impl Histogram {
    /// Sorts `bins`, and merges neighbours until they are few enough. None may be wider than `dropped_bits` allow.
    pub(super) fn new(mut bins: Vec<Bin>, dropped_bits: u32) -> Self {
        bins.sort_by_key(|bin| bin.least.rank());
        let mut histogram = Self { bins, dropped_bits };
        loop {
            let bits = histogram.dropped_bits;
            histogram.bins.dedup_by(|later, kept| {
                let same = key(later.least, bits) == key(kept.least, bits);
                if same {
                    kept.absorb(later);
                }
                same
            });
            if histogram.bins.len() <= MOST_BINS {
                return histogram;
            }
            histogram.dropped_bits += 1;
        }
    }

    /// Replaces the codes that a tabulated program yields by their `meanings`.
    pub(super) fn decoded(&self, meanings: &[Value]) -> Self {
        let meaning = |code: Value| meanings[code.int() as usize];
        // The round trip through the rank turns −0 into 0.
        let canonical = |value: Value| value.with_rank(value.rank());
        Self::new(self.bins.iter().map(|bin| Bin::of(canonical(meaning(bin.least)), bin.count)).collect(), 0)
    }

    /// How many trials gave true, in a histogram of bools.
    pub fn count_of_true(&self) -> u64 {
        self.bins.last().filter(|bin| bin.least.is_true()).map_or(0, |bin| bin.count)
    }

    pub(super) fn merge(&mut self, later: Self) {
        // Two large samples of a few thousand values mostly have the very same bins.
        let pairs = self.bins.iter_mut().zip(&later.bins);
        let is_same = |(own, its): &(&mut Bin, &Bin)| own.least == its.least && own.greatest == its.greatest;
        let merged = pairs.take_while(is_same).map(|(own, its)| own.absorb(its)).count();
        if merged == later.bins.len() && later.dropped_bits <= self.dropped_bits {
            return;
        }
        let mut bins = std::mem::take(&mut self.bins);
        bins.extend(&later.bins[merged..]);
        *self = Self::new(bins, self.dropped_bits.max(later.dropped_bits));
    }
}
