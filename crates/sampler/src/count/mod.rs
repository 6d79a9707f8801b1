//! Counts what a batch's trials yield: close `ints` in an array, and `scattered` values by a hash, or in the
//! `fine` bins once they are too many.

mod fine;
mod ints;
mod scattered;

use fearless_simd::{Level, Simd, dispatch};
use hitcurve_data::value::Value;
use hitcurve_rules::range::Range;

use super::kernels::kernel;
use super::lanes::{Register, Registers, TapeOperand, Width, with_lane_type};
use super::mask::Mask;
use super::tally::{Bin, Histogram};
use ints::CloseInts;
use scattered::Scattered;

pub(super) use fine::MOST_TRIALS;

/// Builds the histogram of one yield over a chunk, a batch at a time.
pub(super) enum Counter {
    Truths {
        yes: u64,
        no: u64,
    },
    /// An int is counted as a scattered one from the first batch whose values lie too far apart.
    Ints {
        close: CloseInts,
        far: Option<Box<Scattered>>,
    },
    Floats(Box<Scattered>),
}

impl Counter {
    /// A counter for values within `range`. `trials` must be at most [`MOST_TRIALS`].
    pub fn new(range: Range, trials: u64) -> Self {
        match range.low {
            Value::Bool(_) => Self::Truths { yes: 0, no: 0 },
            Value::Int(low) => Self::Ints { close: CloseInts::new(low, range.high.int(), trials), far: None },
            Value::Float(_) => Self::Floats(Box::new(Scattered::new(Value::Float(0.0), trials))),
        }
    }

    /// Counts the first `size` lanes, which are those of `all`.
    pub fn add(&mut self, level: Level, registers: &Registers, register: Register, all: &Mask, size: usize) {
        dispatch!(level, simd => self.add_with(simd, registers, register, all, size));
    }

    #[inline(always)]
    fn add_with<S: Simd>(
        &mut self,
        simd: S,
        registers: &Registers,
        register: Register,
        all: &Mask,
        size: usize,
    ) {
        match self {
            Self::Truths { yes, no } => {
                let held = registers.mask(TapeOperand::Register(register)).and(simd, all).count(simd);
                *yes += held;
                *no += size as u64 - held;
            }
            Self::Ints { close, far } => with_lane_type!(register.width, T => kernel!(simd, {
                let values = &registers.all().lanes::<T>(register)[..size];
                if far.is_some() || !close.add(simd, values) {
                    far.get_or_insert_with(|| Box::new(Scattered::new(Value::Int(0), close.trials))).add(simd, values);
                }
            }); I16 i16, I32 i32, I64 i64),
            Self::Floats(scattered) => {
                kernel!(simd, scattered.add(simd, &registers.all().lanes::<f64>(register)[..size]))
            }
        }
    }

    pub fn finish(self) -> Histogram {
        match self {
            Self::Truths { yes, no } => {
                let seen = [(false, no), (true, yes)].into_iter().filter(|&(_, count)| count > 0);
                Histogram::new(seen.map(|(truth, count)| Bin::of(Value::Bool(truth), count)).collect(), 0)
            }
            Self::Ints { close, far } => {
                let mut histogram = close.finish();
                if let Some(far) = far {
                    histogram.merge(far.finish());
                }
                histogram
            }
            Self::Floats(scattered) => scattered.finish(),
        }
    }
}

#[cfg(test)]
mod tests;
