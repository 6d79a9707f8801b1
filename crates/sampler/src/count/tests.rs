use std::collections::BTreeMap;

use fearless_simd::{Level, dispatch};
use hitcurve_data::value::Value;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use super::ints::CloseInts;
use super::scattered::Scattered;
use crate::batch::BATCH;
use crate::lanes::Lane;
use crate::tally::{Histogram, MOST_BINS};

const TRIALS: usize = 100 * BATCH + 77;

fn drawn<T>(mut draw: impl FnMut(&mut Rng, usize) -> T) -> Vec<T> {
    let mut rng = Rng::seed_from_u64(1);
    (0..TRIALS).map(|trial| draw(&mut rng, trial)).collect()
}

fn scattered<T: Lane>(values: &[T], prototype: Value) -> Histogram {
    let mut counter = Scattered::new(prototype, TRIALS as u64);
    values.chunks(BATCH).for_each(|batch| dispatch!(Level::new(), simd => counter.add(simd, batch)));
    counter.finish()
}

fn assert_counts_each<T: Lane>(histogram: &Histogram, values: &[T]) {
    let mut expected = BTreeMap::new();
    values.iter().for_each(|value| *expected.entry(value.rank()).or_insert(0) += 1);
    assert!(histogram.bins.iter().all(|bin| bin.least == bin.greatest));
    assert!(histogram.bins.iter().map(|bin| (bin.least.rank(), bin.count)).eq(expected));
}

/// Each bin must have just the values that lie between its ends, and their mean.
fn assert_bins_hold(histogram: &Histogram, mut values: Vec<f64>) {
    values.sort_by(f64::total_cmp);
    assert!((MOST_BINS / 4..=MOST_BINS).contains(&histogram.bins.len()), "{}", histogram.bins.len());
    assert_eq!(histogram.bins[0].least.float(), values[0]);
    assert_eq!(histogram.bins.last().unwrap().greatest.float(), *values.last().unwrap());
    let mut rest = &values[..];
    for bin in &histogram.bins {
        let own = rest.split_off(..bin.count as usize).unwrap();
        assert!(bin.least.float() <= own[0] && own[own.len() - 1] <= bin.greatest.float(), "{bin:?}");
        let mean = own.iter().sum::<f64>() / own.len() as f64;
        let allowed = (bin.greatest.float() - bin.least.float()) * 1e-4 + mean.abs() * 1e-8;
        assert!((bin.mean - mean).abs() <= allowed, "{bin:?} has the mean {mean}");
    }
    assert!(rest.is_empty());
}

#[test]
fn close_ints_are_counted_whatever_their_span_and_as_they_drift() {
    for span in [1, 7, 16, 17, 48, 64, 65, 5000] {
        for (start, drift) in [(-3, 0), (1000, 1), (0, -3), (i64::MAX - span, 0), (i64::MIN, 0)] {
            let values =
                drawn(|rng, trial| start + rng.random_range(0..span) + drift * (trial / BATCH) as i64);
            let mut counter = CloseInts::new(i64::MIN, i64::MAX, TRIALS as u64);
            assert!(
                values.chunks(BATCH).all(|batch| dispatch!(Level::new(), simd => counter.add(simd, batch)))
            );
            assert_counts_each(&counter.finish(), &values);
        }
    }
}

#[test]
fn scattered_values_keep_a_bin_each_while_they_are_few_enough() {
    for distinct in [3, 100, MOST_BINS as i64] {
        let floats = drawn(|rng, _| rng.random_range(-1..distinct - 1) as f64 * 0.5);
        assert_counts_each(&scattered(&floats, Value::Float(0.0)), &floats);
        let ints = drawn(|rng, _| rng.random_range(-1..distinct - 1) << 40);
        assert_counts_each(&scattered(&ints, Value::Int(0)), &ints);
    }
}

#[test]
fn very_many_values_share_bins_that_know_their_ends_and_means() {
    let shapes: [fn(f64) -> f64; 5] = [
        |unit| unit,
        |unit| 100.0 + unit,
        |unit| unit * 30.0 - 20.0,
        |unit| libm::exp(unit * 60.0),
        |unit| (unit * 20.0 - 8.0).clamp(0.0, 10.0),
    ];
    for shape in shapes {
        let values = drawn(|rng, _| shape(rng.random()));
        assert_bins_hold(&scattered(&values, Value::Float(0.0)), values);
    }
    for range in [1..100_000, -1 << 50..1 << 40, i64::MIN..i64::MAX] {
        let values = drawn(|rng, _| rng.random_range(range.clone()));
        assert_bins_hold(
            &scattered(&values, Value::Int(0)),
            values.iter().map(|&value| value as f64).collect(),
        );
    }
}

#[test]
fn a_fixed_value_among_very_many_stays_exact() {
    let values = drawn(|rng, _| match rng.random_range(0..10) {
        0 => 0.0,
        1 => 33.3,
        _ => rng.random_range(1.0..10.0) * [1.0, 50.0][rng.random_range(0..2)],
    });
    let histogram = scattered(&values, Value::Float(0.0));
    for fixed in [0.0, 33.3] {
        let bin = histogram.bins.iter().find(|bin| bin.least.float() == fixed).unwrap();
        assert_eq!((bin.greatest.float(), bin.mean), (fixed, fixed));
        assert_eq!(bin.count as usize, values.iter().filter(|&&value| value == fixed).count());
    }
}
