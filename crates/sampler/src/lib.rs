//! Runs a point's program on random trials, a batch at a time.
//!
//! `lower` makes a `tape`, which the `machine` runs with `kernels` and `rolls` over `lanes` and a `mask`,
//! and `count`s into a `tally`.
//!
//! Trials are cut into chunks. Each is seeded from its number, and tallies merge in a fixed
//! tree, so the number of threads changes nothing.
//!
//! The example in [`hitcurve_program`] becomes this tape, where `Bit@0` is a register by width and offset:
//!
//! ```text
//! 0  Chance { target: Bit@0, digits: 8301034833169298227 }
//! 1  Finish { when: Some((Bit@0, true)), ending: EndingPosition(0), moves: [] }
//! 2  Finish { when: None, ending: EndingPosition(1), moves: [] }
//! ```
//!
//! Only the comparison read the d20, so the two are one chance of 9 in 20, and the jump is part of the
//! first `Finish`. Say that of four trials, the chance gives `0110`. The path's mask starts as `1111`.
//! Instruction 1 counts `0110` as two misses and leaves `1001`, which instruction 2 counts as two hits.

#[cfg(target_endian = "big")]
compile_error!("masks and random words are laid out for little-endian CPUs");

mod batch;
mod chunks;
mod count;
mod fight;
mod kernels;
mod lanes;
mod lower;
mod machine;
mod mask;
mod pool;
mod random;
mod rolls;
mod series;
mod table;
mod tally;
mod tape;

use std::cell::RefCell;

use hitcurve_base::error::Result;
use hitcurve_data::value::{Value, mix};
use hitcurve_program::{Program, Tabulated, tabulate};
use hitcurve_rules::range::Range;

use chunks::{Chunk, Chunks};
use machine::Machine;
use tape::Tape;

pub use fearless_simd::Level;
pub use fight::{Blow, Change, FightSampler, FightTally, Sums, Trace, TracedTurn, trace_fights};
pub use tally::{Bin, Histogram, Tally};

/// Trials in a chunk: long enough to hide seeding and merging, short enough to share out.
const CHUNK: u64 = 1 << 18;
/// An int with more values than this, or a float, may fill so many bins that merging needs a longer chunk.
const MANY_VALUES: u64 = 1 << 12;
/// A longer chunk runs at most so many steps in all, so that a run can still be cancelled soon.
const STEPS_IN_LONG_CHUNK: u64 = 1 << 27;

thread_local! {
    static MACHINE: RefCell<Box<Machine>> = RefCell::new(Box::new(Machine::new()));
}

/// The tape that so many trials would run, as text, after the tabulated program if there is one.
pub fn listing(program: &Program<'_>, trials: u64) -> Result<String> {
    let sampler = Sampler::new(program, 0, trials, &|_| Ok(()))?;
    let tabulated = sampler.tabulated.as_ref().map(|tabulated| format!("Tabulated\n{}\n", tabulated.program));
    Ok(format!("{}Tape\n{}", tabulated.unwrap_or_default(), sampler.tape))
}

/// Samples one point's program: compiles it once, and runs fresh trials at each call.
pub struct Sampler<'a> {
    program: &'a Program<'a>,
    /// The program with some work replaced by tables, which runs in place of `program`.
    tabulated: Option<Tabulated<'a>>,
    tape: Tape,
    level: Level,
    seed: u64,
    chunks: Chunks,
    /// Called with each chunk's trials as it ends. An error from it ends the sample.
    progress: &'a (dyn Fn(u64) -> Result<()> + Sync),
}

impl<'a> Sampler<'a> {
    /// `most_trials` says how much work ahead of the trials is worth doing.
    pub fn new(
        program: &'a Program<'a>,
        seed: u64,
        most_trials: u64,
        progress: &'a (dyn Fn(u64) -> Result<()> + Sync),
    ) -> Result<Self> {
        let tabulated = tabulate(program, most_trials);
        let run = tabulated.as_ref().map_or(program, |tabulated| &tabulated.program);
        Ok(Self {
            tape: lower::lower(run)?,
            chunks: Chunks::of(chunk_trials(run)),
            program,
            tabulated,
            level: hitcurve_base::simd::level(),
            seed,
            progress,
        })
    }

    /// Runs on this instruction set, in place of the widest that the CPU has.
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Runs `trials` new trials.
    pub fn sample(&mut self, trials: u64) -> Result<Tally> {
        let program = self.tabulated.as_ref().map_or(self.program, |tabulated| &tabulated.program);
        let run = |chunk: Chunk<'_>| {
            let seed = mix(self.seed, chunk.number);
            let tally = MACHINE
                .with_borrow_mut(|machine| machine.run(self.level, program, &self.tape, seed, chunk.trials));
            (self.progress)(chunk.trials).and(tally.map_err(|(id, fault)| program.fault(id, fault)))
        };
        let mut tally = self.chunks.sample(trials, run, Tally::merge)?;
        let meanings = self.tabulated.iter().flat_map(|tabulated| &tabulated.meanings);
        for (histogram, meanings) in tally.yields.iter_mut().zip(meanings) {
            if let Some(meanings) = meanings {
                *histogram = histogram.decoded(meanings);
            }
        }
        Ok(tally)
    }
}

/// How many trials make a chunk of this program.
fn chunk_trials(program: &Program<'_>) -> u64 {
    let has_many_values = |range: &Range| match range.low {
        Value::Int(low) => range.high.int().abs_diff(low) > MANY_VALUES,
        Value::Float(_) => true,
        Value::Bool(_) => false,
    };
    if !program.yields.iter().any(has_many_values) {
        return CHUNK;
    }
    (STEPS_IN_LONG_CHUNK / program.most_work()).next_multiple_of(CHUNK).clamp(CHUNK, count::MOST_TRIALS)
}
