//! Plays whole fights, blow by blow.
//!
//! `compile` gives each program a `routine`, and `layout` gives all that lasts through a fight a column. The
//! `live_batches` hold those `columns`, and the `player` takes them through `waves`: by one `schedule` if the delays are
//! fixed, in each fight's order of `initiative`, and else by each fight's own `clocks`. A `turn` picks its `targets`, or
//! follows a `policy`, or may `scatter` its blows among many, and fills its `loads`; several at once are a `volley`. A fight that the `judge`
//! ends is recorded in the `ledger` before the time moves on, and its lane may hold anything from then on.

mod area;
mod clocks;
mod columns;
mod compile;
mod ended_columns;
mod initiative;
mod judge;
mod layout;
mod ledger;
mod live_batches;
mod loads;
mod party_sums;
mod player;
mod policy;
mod routine;
mod scatter;
mod schedule;
mod tally;
mod targets;
mod trace;
mod turn;
mod volley;
mod waves;

use fearless_simd::Level;
use hitcurve_base::error::{Error, Result};
use hitcurve_data::value::mix;
use hitcurve_program::fight::Fight;

use super::chunks::{Chunk, Chunks};
use compile::CompiledFight;
use player::Player;
use routine::Routine;

pub use tally::{FightTally, Sums};
pub use trace::{Blow, Change, Trace, TracedTurn, trace_fights};

/// Fights in a chunk: enough to hide the last few that drag on, and few enough to share out.
const CHUNK: u64 = 1 << 15;

/// Samples one point's fight: compiles it once, and plays fresh fights at each call.
pub struct FightSampler<'a> {
    compiled: CompiledFight<'a>,
    level: Level,
    seed: u64,
    chunks: Chunks,
    progress: &'a (dyn Fn(u64) -> Result<()> + Sync),
}

impl<'a> FightSampler<'a> {
    /// Compiles the fight. `progress` is called with the number of fights that have just ended, which may be 0 in a
    /// long chunk. An error from it ends the sample.
    pub fn new(
        fight: &'a Fight<'a>,
        seed: u64,
        most_fights: u64,
        progress: &'a (dyn Fn(u64) -> Result<()> + Sync),
    ) -> Result<Self> {
        let compiled = CompiledFight::new(fight, most_fights)?;
        Ok(Self { compiled, level: hitcurve_base::simd::level(), seed, chunks: Chunks::of(CHUNK), progress })
    }

    /// Runs on this instruction set, in place of the widest that the CPU has.
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Each kind's attacks and their tapes, to be printed.
    pub fn listing(&self) -> String {
        let kinds = self.compiled.fight.kinds.iter().zip(&self.compiled.kinds);
        let attacks = kinds
            .flat_map(|(kind, compiled)| compiled.moves.iter().map(move |one| (&kind.name, &one.attack)));
        attacks
            .map(|(name, Routine { program, tape, .. })| {
                format!("Program of the {name}\n{program}\nTape\n{tape}\n")
            })
            .collect()
    }

    /// Plays so many new fights.
    pub fn sample(&mut self, fights: u64) -> Result<FightTally> {
        let play = |chunk: Chunk<'_>| {
            let progress = |ended| {
                if chunk.follows_failure() { Err(Error::cancelled()) } else { (self.progress)(ended) }
            };
            let seed = mix(self.seed, chunk.number);
            let mut player = Player::new(&self.compiled, self.level, seed, chunk.trials, &progress);
            player.play()?;
            player.finish()
        };
        self.chunks.sample(fights, play, FightTally::merge)
    }
}
