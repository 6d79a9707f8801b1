//! The mean number of blows to a kill, by the renewal equation: with `r` hit points left it is 1, plus the mean over
//! each damage `d` of the same with `r - d` left.

use fearless_simd::dispatch;
use hitcurve_base::simd::level;

use crate::distribution::dense::PARTIAL_SUMS;

/// Past so many multiply-adds, the other methods are the quicker.
const MOST_WORK: i128 = 2_000_000;

/// The mean number of blows whose `increments` reach the `target`. `None` if that is too much work.
pub(super) fn mean_blows(increments: &[(i64, f64)], target: i128) -> Option<f64> {
    let greatest = increments[increments.len() - 1].0;
    if increments[0].0 <= 0 || target.saturating_mul(i128::from(greatest) + PARTIAL_SUMS as i128) > MOST_WORK
    {
        return None;
    }
    let reach = (greatest as usize).next_multiple_of(PARTIAL_SUMS);
    let mut greatest_first = vec![0.0; reach];
    increments.iter().for_each(|&(increment, chance)| greatest_first[reach - increment as usize] = chance);
    // Past the least increment there are only zeros.
    let groups = (reach - increments[0].0 as usize) / PARTIAL_SUMS + 1;
    // The zeros stand for no hit points or fewer, which take no blows.
    let mut means = vec![0.0; reach + target as usize];
    dispatch!(level(), _simd => for left in 0..target as usize {
        let mut sums = [0.0; PARTIAL_SUMS];
        let earlier = means[left..left + reach].as_chunks::<PARTIAL_SUMS>().0;
        for (means, chances) in earlier.iter().zip(greatest_first.as_chunks::<PARTIAL_SUMS>().0).take(groups) {
            for ((sum, mean), chance) in sums.iter_mut().zip(means).zip(chances) {
                *sum += mean * chance;
            }
        }
        means[left + reach] = 1.0 + sums.iter().sum::<f64>();
    });
    means.pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_die_takes_seven_sixths_as_many_throws_for_each_further_pip() {
        let d6: Vec<(i64, f64)> = (1..=6).map(|face| (face, 1.0 / 6.0)).collect();
        for target in 1..=7 {
            let expected = libm::pow(7.0 / 6.0, f64::from(target - 1));
            assert!((mean_blows(&d6, target.into()).unwrap() - expected).abs() < 1e-14);
        }
    }
}
