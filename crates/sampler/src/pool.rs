//! Throws several dice in each trial, and sums them or the best or worst of them.
//!
//! All lanes throw as many dice as any active one needs, and blank those past their own count. The kept dice stay in
//! order by an insertion network of compare-exchanges, which has no branches.

use std::hint::select_unpredictable;

use bytemuck::cast_slice_mut;
use fearless_simd::Simd;

use super::batch::BATCH;
use super::kernels::{blend, extremes, kernel};
use super::lanes::{KernelInput, Lane, Lanes, RegisterReader, TapeOperand};
use super::mask::Mask;
use super::rolls::Roller;

/// The most dice that the kernel keeps. Each die is compared with all of them; with more, sorting trial by trial is
/// quicker.
pub(super) const MOST_KEPT: i64 = 128;

/// A roll of `dice`, `highest` or `lowest`. Its operands' registers have the width of the result.
#[derive(Debug)]
pub(super) struct DicePoolRoll {
    pub kept: KeptDice,
    pub count: TapeOperand,
    pub sides: TapeOperand,
}

/// Which of a pool's dice are summed, and how many.
#[derive(Clone, Copy, Debug)]
pub(super) enum KeptDice {
    All,
    Highest(TapeOperand),
    Lowest(TapeOperand),
}

/// Scratch memory for the die being thrown, and the dice kept so far.
#[derive(Default)]
pub(super) struct SpareDice(Vec<u64>);

impl SpareDice {
    #[inline(always)]
    fn take<T: Lane>(&mut self, registers: usize) -> &mut [Lanes<T>] {
        let words = registers * size_of::<Lanes<T>>() / 8;
        self.0.resize(self.0.len().max(words + 8), 0);
        let start = self.0.as_ptr().align_offset(64).min(8);
        cast_slice_mut(&mut self.0[start..][..words]).as_chunks_mut().0
    }
}

/// What a pool borrows from the machine for one throw.
pub(super) struct ThrowContext<'a> {
    pub roller: &'a mut Roller,
    pub spare: &'a mut SpareDice,
    pub active: &'a Mask,
}

impl DicePoolRoll {
    #[inline(always)]
    pub fn throw<S: Simd, T: Lane>(
        &self,
        simd: S,
        sum: &mut Lanes<T>,
        others: &RegisterReader<'_>,
        context: ThrowContext<'_>,
    ) {
        let ThrowContext { roller, spare, active } = context;
        let count = others.load::<T>(self.count);
        let sides = others.load::<T>(self.sides);
        let most = most_in_active(simd, count, active, sum);
        let (kept, keeps_highest) = match self.kept {
            KeptDice::Highest(kept) => (others.load::<T>(kept), true),
            KeptDice::Lowest(kept) => (others.load::<T>(kept), false),
            KeptDice::All => {
                let die = &mut spare.take::<T>(1)[0];
                let starts_with_a_die = matches!(count, KernelInput::Constant(_)) && most > 0;
                if starts_with_a_die {
                    kernel!(simd, throw_one(simd, roller, sum, sides, active));
                } else {
                    sum.fill(T::from_int(0));
                }
                for thrown in usize::from(starts_with_a_die)..most {
                    kernel!(simd, throw_one(simd, roller, die, sides, active));
                    add_if_within(sum, die, thrown, count);
                }
                return;
            }
        };
        let most_kept = most_in_active(simd, kept, active, sum);
        let (die, best) = spare.take::<T>(1 + most_kept).split_first_mut().expect("one is for the die");
        // A blank is worse than any face, so it never displaces a real die.
        let blank = T::from_int(if keeps_highest { 0 } else { T::MOST });
        best.as_flattened_mut().fill(blank);
        for thrown in 0..most {
            kernel!(simd, throw_one(simd, roller, die, sides, active));
            if let KernelInput::Lanes(counts) = count {
                for lane in 0..BATCH {
                    let is_within = counts[lane] > T::from_int(thrown as i64);
                    die[lane] = select_unpredictable(is_within, die[lane], blank);
                }
            }
            for held in best.iter_mut().take(thrown + 1) {
                if keeps_highest { compare_exchange(die, held) } else { compare_exchange(held, die) }
            }
        }
        sum.fill(T::from_int(0));
        for (position, held) in best.iter().enumerate() {
            add_if_within(sum, held, position, kept);
        }
    }
}

/// The greatest of the `active` lanes, and at least 0. It may overwrite `room`.
#[inline(always)]
fn most_in_active<S: Simd, T: Lane>(
    simd: S,
    numbers: KernelInput<'_, T>,
    active: &Mask,
    room: &mut Lanes<T>,
) -> usize {
    let most = match numbers {
        KernelInput::Constant(number) => number,
        KernelInput::Lanes(numbers) => {
            room.fill(T::from_int(0));
            blend(simd, room, active, false, |lane| numbers[lane]);
            extremes(simd, room).1
        }
    };
    most.int().max(0) as usize
}

#[inline(always)]
fn throw_one<S: Simd, T: Lane>(
    simd: S,
    roller: &mut Roller,
    die: &mut Lanes<T>,
    sides: KernelInput<'_, T>,
    active: &Mask,
) {
    match sides {
        KernelInput::Constant(sides) => roller.between(simd, die, 1, sides.int() as u32, active),
        KernelInput::Lanes(sides) => {
            roller.below_each(simd, die, sides, active);
            for face in die {
                *face = face.add(T::from_int(1));
            }
        }
    }
}

/// Adds the die at `position`, in the lanes whose `count` reaches that far.
#[inline(always)]
fn add_if_within<T: Lane>(sum: &mut Lanes<T>, die: &Lanes<T>, position: usize, count: KernelInput<'_, T>) {
    match count {
        KernelInput::Constant(_) => {
            for lane in 0..BATCH {
                sum[lane] = sum[lane].add(die[lane]);
            }
        }
        KernelInput::Lanes(counts) => {
            for lane in 0..BATCH {
                let is_within = counts[lane] > T::from_int(position as i64);
                sum[lane] = sum[lane].add(select_unpredictable(is_within, die[lane], T::from_int(0)));
            }
        }
    }
}

/// Swaps the two dice in each lane that has them the wrong way round.
#[inline(always)]
fn compare_exchange<T: Lane>(lower: &mut Lanes<T>, higher: &mut Lanes<T>) {
    for (lower, higher) in lower.iter_mut().zip(higher) {
        let [a, b] = [*lower, *higher];
        *lower = if b < a { b } else { a };
        *higher = if b < a { a } else { b };
    }
}
