//! Kernels on plain arrays of chances. Sums are taken in a fixed order whatever the vector width, so every CPU gives
//! the same bits.

use fearless_simd::dispatch;
use hitcurve_base::simd::level;

/// Partial sums that are kept side by side, since each addition waits for the last.
pub(crate) const PARTIAL_SUMS: usize = 8;
/// The chances that a convolution works out together, in registers.
pub(crate) const STRIP: usize = 32;

#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f64], chances: &[f64], weight: f64) {
    for (sum, chance) in sums.iter_mut().zip(chances) {
        *sum += chance * weight;
    }
}

#[inline(always)]
pub(crate) fn add_up(sums: &mut [f64; PARTIAL_SUMS], chances: &[f64]) {
    let (groups, rest) = chances.as_chunks::<PARTIAL_SUMS>();
    let mut own = [0.0; PARTIAL_SUMS];
    for group in groups {
        add_scaled(&mut own, group, 1.0);
    }
    add_scaled(sums, &own, 1.0);
    sums[0] += rest.iter().sum::<f64>();
}

/// Sets each chance of `floor` or less to 0, and returns what those added up to.
pub(crate) fn drop_up_to(chances: &mut [f64], floor: f64) -> f64 {
    #[inline(always)]
    fn drop_among(dropped: &mut [f64; PARTIAL_SUMS], chances: &mut [f64], floor: f64) {
        for (dropped, chance) in dropped.iter_mut().zip(chances) {
            let kept = if *chance > floor { *chance } else { 0.0 };
            *dropped += *chance - kept;
            *chance = kept;
        }
    }
    let mut dropped = [0.0; PARTIAL_SUMS];
    let (groups, rest) = chances.as_chunks_mut::<PARTIAL_SUMS>();
    dispatch!(level(), _simd => {
        for group in groups {
            drop_among(&mut dropped, group, floor);
        }
        drop_among(&mut dropped, rest, floor);
    });
    dropped.iter().sum()
}

/// Makes the start of `output` the first `length` terms of a convolution. `padded` is the input between two margins
/// of [`STRIP`] zeros. Each of the `taps`, which are in order, is how far it moves a chance and by what it weighs it.
pub(crate) fn convolve(output: &mut Vec<f64>, length: usize, padded: &[f64], taps: &[(usize, f64)]) {
    let length = length.next_multiple_of(STRIP);
    output.resize(output.len().max(length), 0.0);
    let filled = padded.len() - 2 * STRIP;
    let (mut first, mut end) = (0, 0);
    dispatch!(level(), _simd => {
        for (strip, start) in output[..length].as_chunks_mut::<STRIP>().0.iter_mut().zip((0..).step_by(STRIP)) {
            while end < taps.len() && taps[end].0 < start + STRIP {
                end += 1;
            }
            while first < end && taps[first].0 + filled <= start {
                first += 1;
            }
            let mut sums = [0.0; STRIP];
            for &(offset, probability) in &taps[first..end] {
                add_scaled(&mut sums, &padded[start + STRIP - offset..][..STRIP], probability);
            }
            *strip = sums;
        }
    });
}
