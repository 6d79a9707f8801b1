//! Eight xoshiro256++ generators side by side, and a ninth for the odd single draw.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// Fixed whatever the CPU's vector width, so that every CPU draws the same bits.
pub(super) const GENERATORS: usize = 8;

/// The state of all nine generators.
pub(super) struct Random {
    state: [[u64; GENERATORS]; 4],
    single: Xoshiro256PlusPlus,
}

/// The eight parallel generators, loaded into vectors.
pub(super) struct Stream<S: Simd>([u64x8<S>; 4]);

impl<S: Simd> Stream<S> {
    /// The next word of each generator.
    #[inline(always)]
    pub fn next(&mut self) -> u64x8<S> {
        let [s0, s1, s2, s3] = &mut self.0;
        let sum = *s0 + *s3;
        let words = ((sum << 23) | (sum >> 41)) + *s0;
        let shifted = *s1 << 17;
        *s2 ^= *s0;
        *s3 ^= *s1;
        *s1 ^= *s2;
        *s0 ^= *s3;
        *s2 ^= shifted;
        *s3 = (*s3 << 45) | (*s3 >> 19);
        words
    }
}

impl Random {
    pub fn new(seed: u64) -> Self {
        let mut seeder = SplitMix64::seed_from_u64(seed);
        let mut state = [[0; GENERATORS]; 4];
        for lane in 0..GENERATORS {
            for word in &mut state {
                word[lane] = seeder.next_u64();
            }
        }
        Self { state, single: Xoshiro256PlusPlus::from_rng(&mut seeder) }
    }

    /// Lends the generators to `draw`, which keeps them in vector registers for as long as it runs.
    #[inline(always)]
    pub fn stream<S: Simd, R>(&mut self, simd: S, draw: impl FnOnce(&mut Stream<S>) -> R) -> R {
        let load = |word: usize| u64x8::load_array_ref(simd, &self.state[word]);
        let mut stream = Stream([load(0), load(1), load(2), load(3)]);
        let drawn = draw(&mut stream);
        for (state, vector) in self.state.iter_mut().zip(stream.0) {
            *state = vector.to_array();
        }
        drawn
    }

    /// The next word of the ninth, scalar generator.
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

#[cfg(test)]
mod tests {
    use super::*;
    use hitcurve_base::simd::instruction_sets;

    #[test]
    fn each_lane_is_rand_xoshiros_own_stream() {
        for (_, level) in instruction_sets() {
            let mut random = Random::new(42);
            let mut words = vec![0; GENERATORS * 500];
            for part in words.chunks_mut(GENERATORS * 100) {
                fearless_simd::dispatch!(level, simd => random.stream(simd, |stream| {
                    part.chunks_mut(GENERATORS).for_each(|step| stream.next().store_slice(step));
                }));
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
