//! Eight xoshiro256++ generators side by side, and a ninth for the odd single draw.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// Fixed whatever the CPU's vector width, so that every CPU draws the same bits.
pub(super) const GENERATORS: usize = 8;

pub(super) struct Random {
    state: [[u64; GENERATORS]; 4],
    single: Xoshiro256PlusPlus,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        let mut seeder = SplitMix64::seed_from_u64(seed);
        let mut state = [[0; GENERATORS]; 4];
        for lane in 0..GENERATORS {
            let bytes = Xoshiro256PlusPlus::from_rng(&mut seeder).state();
            for (word, bytes) in state.iter_mut().zip(bytes.as_chunks().0) {
                word[lane] = u64::from_le_bytes(*bytes);
            }
        }
        Self { state, single: Xoshiro256PlusPlus::from_rng(&mut seeder) }
    }

    /// Fills `words`, whose length is a multiple of [`GENERATORS`].
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, words: &mut [u64]) {
        let [a, b, c, d] = &mut self.state;
        let (mut s0, mut s1) = (u64x8::from_slice(simd, a), u64x8::from_slice(simd, b));
        let (mut s2, mut s3) = (u64x8::from_slice(simd, c), u64x8::from_slice(simd, d));
        for step in words.as_chunks_mut::<GENERATORS>().0 {
            let sum = s0 + s3;
            (((sum << 23) | (sum >> 41)) + s0).store_slice(step);
            let shifted = s1 << 17;
            s2 ^= s0;
            s3 ^= s1;
            s1 ^= s2;
            s0 ^= s3;
            s2 ^= shifted;
            s3 = (s3 << 45) | (s3 >> 19);
        }
        s0.store_slice(a);
        s1.store_slice(b);
        s2.store_slice(c);
        s3.store_slice(d);
    }

    pub fn word(&mut self) -> u64 {
        self.single.next_u64()
    }

    /// Uniform on `0..=last`, by Lemire's multiply-and-reject. The mapping is ours, not rand's, so
    /// that a new rand cannot change a report.
    pub fn up_to(&mut self, last: u64) -> u64 {
        let Some(count) = last.checked_add(1) else { return self.word() };
        loop {
            let product = u128::from(self.word()) * u128::from(count);
            if product as u64 >= count || product as u64 >= count.wrapping_neg() % count {
                return (product >> 64) as u64;
            }
        }
    }
}

/// The top 52 bits of `word` as a real in `[0, 1)`.
#[inline(always)]
pub(super) fn unit_interval(word: u64) -> f64 {
    f64::from_bits(word >> 12 | 1f64.to_bits()) - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampler::tests::instruction_sets;

    #[test]
    fn each_lane_is_rand_xoshiros_own_stream() {
        for level in instruction_sets() {
            let mut random = Random::new(42);
            let mut words = vec![0; GENERATORS * 500];
            for part in words.chunks_mut(GENERATORS * 100) {
                fearless_simd::dispatch!(level, simd => random.fill(simd, part));
            }
            let mut seeder = SplitMix64::seed_from_u64(42);
            for lane in 0..GENERATORS {
                let mut reference = Xoshiro256PlusPlus::from_rng(&mut seeder);
                for &word in words[lane..].iter().step_by(GENERATORS) {
                    assert_eq!(word, reference.next_u64(), "{level:?}, lane {lane}");
                }
            }
        }
    }
}
