//! An output at one point: its statistics, and its distribution as reports show it.

use hitcurve_base::number::{ALMOST_CERTAIN, zero_if_cancelled};
use hitcurve_data::value::Value;
use hitcurve_rules::range::Range;
use hitcurve_sampler::{Bin, Histogram};
use hitcurve_solver::Marginal;

use crate::analysis::statistics::estimate::Estimate;
use crate::analysis::statistics::{Z, dkw_reach, far_dkw_reach};
use crate::scenario::Statistic;

const QUANTILES: [f64; 3] = [0.05, 0.5, 0.95];
/// How many rows a distribution gets once it has too many values to list.
const BINS: usize = 256;
/// With room for fewer rows than this, one row covers all values.
const FEWEST_BINS: usize = 4;

/// One output's statistics and distribution at a point.
///
/// Arrays are in the order of `Statistic::ALL`. A run may hold millions of these, so they are kept small.
pub(crate) struct Output {
    /// The statistics as `results.csv` has them: from the sample, if one was taken.
    plain: [f64; 7],
    mean_interval: [f64; 2],
    exact_mean: f64,
    /// Kept only if something reads a statistic other than the mean.
    detail: Option<Box<OutputStatistics>>,
    pub rows: Box<[Bucket]>,
}

/// Every statistic of an output, by both methods.
struct OutputStatistics {
    sampled: [Estimate; 7],
    exact: [f64; 7],
}

/// How much of an output a run keeps at each point.
#[derive(Clone, Copy)]
pub(crate) struct Keep {
    pub most_rows: usize,
    pub detail: bool,
}

impl Keep {
    /// The memory that an output takes, apart from its rows. An allocation costs about 16 bytes.
    pub fn bytes(self) -> usize {
        size_of::<Output>() + 16 + if self.detail { size_of::<OutputStatistics>() + 16 } else { 0 }
    }
}

/// One value, or a bin from `value` to `up_to`. A share is NaN where that method gave none.
#[derive(Clone, Copy)]
pub(crate) struct Bucket {
    pub value: Value,
    pub up_to: Value,
    pub share: f64,
    pub exact: f64,
}

impl Output {
    pub(crate) fn new(
        sample: Option<(&Histogram, u64)>,
        exact: Option<&Marginal>,
        range: Range,
        Keep { most_rows, detail }: Keep,
    ) -> Self {
        let values = exact.and_then(|exact| exact.values.as_deref());
        let none = |is_known: bool| if is_known { 0.0 } else { f64::NAN };
        let of_bins = sample.into_iter().flat_map(|(histogram, trials)| {
            let share = move |count: u64| count as f64 / trials as f64;
            histogram.bins.iter().map(move |bin| Bucket {
                value: bin.least,
                up_to: bin.greatest,
                share: share(bin.count),
                exact: none(values.is_some()),
            })
        });
        let of_values = values.into_iter().flatten().map(|&(value, exact)| Bucket {
            value,
            up_to: value,
            share: none(sample.is_some()),
            exact,
        });
        let mut rows: Vec<Bucket> = of_bins.chain(of_values).collect();
        rows.sort_by_key(|row| row.value.rank());
        merge_rows(&mut rows, |row| row.value.rank());
        if rows.len() > most_rows && most_rows < FEWEST_BINS {
            merge_rows(&mut rows, |_| 0);
        } else if rows.len() > most_rows || rows.iter().any(|row| row.value != row.up_to) {
            bin_rows(&mut rows, BINS.min(most_rows));
        }
        if rows.len() > 1 {
            rows.iter_mut()
                .filter(|row| row.exact > ALMOST_CERTAIN)
                .for_each(|row| row.exact = ALMOST_CERTAIN);
        }
        let exact = exact.map_or([f64::NAN; 7], exact_statistics);
        let sampled = match sample {
            Some((histogram, trials)) => sampled_statistics(histogram, trials, range),
            None => exact.map(Estimate::exact),
        };
        Self {
            plain: sampled.map(|statistic| statistic.value),
            mean_interval: [sampled[0].low, sampled[0].high],
            exact_mean: exact[0],
            detail: detail.then(|| Box::new(OutputStatistics { sampled, exact })),
            // A copy is exactly as large as it needs to be, where a shrunk buffer leaves holes in the heap.
            rows: rows.as_slice().into(),
        }
    }

    /// A statistic from the sample with its interval; without a sample, the exact one.
    pub fn sampled(&self, statistic: Statistic) -> Estimate {
        let value = self.plain[statistic as usize];
        match &self.detail {
            Some(detail) => detail.sampled[statistic as usize],
            None if statistic == Statistic::Mean => Estimate::spanning(value, self.mean_interval),
            None => Estimate::spanning(value, [f64::NEG_INFINITY, f64::INFINITY]),
        }
    }

    /// A statistic from the solver: NaN where it has no answer, or the statistic was not kept.
    pub fn exact(&self, statistic: Statistic) -> f64 {
        match &self.detail {
            Some(detail) => detail.exact[statistic as usize],
            None if statistic == Statistic::Mean => self.exact_mean,
            None => f64::NAN,
        }
    }
}

/// Merges neighbouring rows that have the same `key`.
fn merge_rows(rows: &mut Vec<Bucket>, key: impl Fn(&Bucket) -> i64) {
    rows.dedup_by(|later, kept| {
        let same = key(later) == key(kept);
        if same {
            *kept = Bucket {
                value: kept.value,
                up_to: kept.up_to.max(later.up_to),
                share: kept.share + later.share,
                exact: kept.exact + later.exact,
            };
        }
        same
    });
}

/// Merges rows into about `most` equal bins, and returns their width. It is a power of two, so that
/// the sampler's own bins fit inside. Zero keeps a row to itself.
pub(crate) fn bin_rows(rows: &mut Vec<Bucket>, most: usize) -> f64 {
    let mut nonzero = rows.iter().filter(|row| row.value.bits() != 0);
    let Some(first) = nonzero.next() else { return 1.0 };
    let reach =
        nonzero.next_back().unwrap_or(first).up_to.float() / most as f64 - first.value.float() / most as f64;
    let width = libm::exp2(libm::log2(reach.max(f64::MIN_POSITIVE)).ceil());
    merge_rows(rows, |row| {
        let position = row.value.float() / width;
        Value::Float(if position > 0.0 { position.ceil() } else { position.floor() }).rank()
    });
    width
}

/// The least value whose running total of `weights` reaches `level`.
fn quantile(weights: impl Iterator<Item = (f64, f64)>, level: f64) -> Option<f64> {
    let mut total = 0.0;
    let mut reached = weights.skip_while(|&(_, weight)| {
        total += weight;
        total < level - 1e-12
    });
    reached.next().map(|(value, _)| value)
}

fn exact_statistics(marginal: &Marginal) -> [f64; 7] {
    let mut statistics = [f64::NAN; 7];
    statistics[0] = marginal.mean;
    if let Some(values) = &marginal.values {
        let weights = values.iter().map(|&(value, probability)| (value.float(), probability));
        let least = values[0].0.float();
        let greatest = values[values.len() - 1].0.float();
        let magnitude = weights.clone().map(|(value, probability)| value.abs() * probability).sum();
        let mean = zero_if_cancelled(marginal.mean, magnitude).clamp(least, greatest);
        let variance: f64 =
            weights.clone().map(|(value, probability)| probability * (value - mean) * (value - mean)).sum();
        let [p05, p50, p95] = QUANTILES.map(|level| quantile(weights.clone(), level).unwrap_or(greatest));
        let unless = |is_unsure: bool, value: f64| if is_unsure { f64::NAN } else { value };
        let sd = unless(marginal.tail_sensitive.sd, variance.sqrt());
        let least = unless(marginal.tail_sensitive.least, least);
        let greatest = unless(marginal.tail_sensitive.greatest, greatest);
        statistics = [mean, sd, least, p05, p50, p95, greatest];
    }
    statistics
}

/// A sample's statistics: normal intervals for the mean and the variance, and the DKW band for quantiles.
fn sampled_statistics(Histogram { bins, .. }: &Histogram, trials: u64, range: Range) -> [Estimate; 7] {
    let n = trials as f64;
    let weights = bins.iter().map(|bin| (bin.mean, bin.count as f64 / n));
    let mean = bins.iter().map(|bin| bin.mean * bin.count as f64).sum::<f64>() / n;
    let squares = weights.clone().map(|(value, share)| ((value - mean) * (value - mean), share));
    let second_moment: f64 = squares.clone().map(|(square, share)| share * square).sum();
    let fourth_moment: f64 = squares.map(|(square, share)| share * (square * square)).sum();
    let within_bins = bins.iter().map(|bin| bin.squares).sum::<f64>() / n;
    let variance = (second_moment + within_bins) * n / (n - 1.0).max(1.0);
    let around = |value: f64, variance: f64| {
        Estimate::spanning(value, [-Z, Z].map(|z| value + z * (variance / n).sqrt()))
    };

    let least = bins[0].least.float();
    let greatest = bins[bins.len() - 1].greatest.float();
    let floor = range.low.float();
    let ceiling = range.high.float();
    // Of the bin that holds a level: its mean stands for the quantile, and its ends bound it.
    let at = |level: f64, value: fn(&Bin) -> f64| {
        let weights = bins.iter().map(|bin| (value(bin), bin.count as f64 / n));
        if level <= 0.0 { floor } else { quantile(weights, level).unwrap_or(ceiling) }
    };
    let [p05, p50, p95] = QUANTILES.map(|level| {
        let within = |reach: f64| {
            let ends =
                [at(level - reach, |bin| bin.least.float()), at(level + reach, |bin| bin.greatest.float())];
            Estimate::spanning(at(level, |bin| bin.mean), ends)
        };
        within(dkw_reach(trials)).opened_to(within(far_dkw_reach(trials)))
    });
    let mean = match bins[..] {
        // Seeing one value only does not make it certain: up to z² trials in n may give any other.
        [only] if only.least == only.greatest => Estimate::spanning(
            least,
            [floor, ceiling].map(|end| least + (end - least) * (Z * Z / (n + Z * Z))),
        ),
        _ => around(mean, variance),
    };
    let sd = around(variance, (fourth_moment - variance * variance).max(0.0))
        .map(|variance| variance.max(0.0).sqrt());
    [mean, sd, Estimate::spanning(least, [floor]), p05, p50, p95, Estimate::spanning(greatest, [ceiling])]
}

/// The Kolmogorov–Smirnov statistic: the widest gap between the sampled and the exact cumulative distribution.
pub(crate) fn widest_gap(histogram: &Histogram, trials: u64, exact: &[(Value, f64)]) -> f64 {
    let mut values = exact.iter().peekable();
    let mut exact_total = 0.0;
    let mut count = 0;
    let mut widest = 0f64;
    for bin in &histogram.bins {
        // Just below the bin, then at its end.
        while let Some((_, probability)) = values.next_if(|(value, _)| value.order(bin.least).is_lt()) {
            exact_total += probability;
        }
        widest = widest.max((count as f64 / trials as f64 - exact_total).abs());
        while let Some((_, probability)) = values.next_if(|(value, _)| value.order(bin.greatest).is_le()) {
            exact_total += probability;
        }
        count += bin.count;
        widest = widest.max((count as f64 / trials as f64 - exact_total).abs());
    }
    widest
}
