//! Where delays are fixed, every fight has the same order of strikes, so time is one number for all live batches.

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, FighterId, PerFighter, time_after};

use super::columns::all_or_none;
use super::live_batches::LiveBatches;
use super::player::{Player, Strikers, alone};
use super::turn::{BatchMoment, BatchTurn};
use crate::lanes::TapeOperand;

impl Player<'_> {
    /// Plays fights to their end, all taking each turn together.
    pub fn play_by_schedule(&mut self, live_batches: &mut LiveBatches, on_tie: Strikers) -> Result<()> {
        let compiled = self.compiled;
        // A fighter with no strikes left is next due at infinity.
        let mut next = PerFighter::each(|fighter_id| compiled.start(fighter_id));
        let mut strikes = PerFighter([0; 2]);
        let mut resume = PerFighter::each(|fighter_id| compiled.fight.fighters[fighter_id].start);
        let mut moment = BatchMoment::at(0.0, 0, resume[FighterId::ATTACKER]);
        while !live_batches.batches.is_empty() {
            let earlier = if next[FighterId::ATTACKER] < next[FighterId::DEFENDER] {
                FighterId::ATTACKER
            } else {
                FighterId::DEFENDER
            };
            if compiled.fight.is_past_limit(next[earlier]) {
                let out_of_strikes = PerFighter::each(|fighter_id| {
                    all_or_none(strikes[fighter_id] == compiled.strikes(fighter_id))
                });
                for batch in &mut live_batches.batches {
                    self.end_undecided(batch, batch.live, out_of_strikes, moment)?;
                }
                self.compact(live_batches);
                break;
            }

            let strikers = if compiled.fight.ties(next[FighterId::ATTACKER], next[FighterId::DEFENDER]) {
                on_tie
            } else {
                alone(earlier)
            };
            let times = PerFighter::each(|fighter_id| TapeOperand::Constant(Value::Float(next[fighter_id])));
            let time = strikers.iter().map(|&fighter_id| next[fighter_id]).fold(0.0, f64::max);
            for &fighter_id in strikers {
                strikes[fighter_id] += 1;
                let Delay::Fixed(delay) = compiled.fight.fighters[fighter_id].every else {
                    unreachable!("such a fight has clocks")
                };
                resume[fighter_id] = time_after(next[fighter_id], delay);
                next[fighter_id] = if strikes[fighter_id] < compiled.strikes(fighter_id) {
                    resume[fighter_id]
                } else {
                    f64::INFINITY
                };
            }
            moment = BatchMoment::at(time, strikes[FighterId::ATTACKER], resume[FighterId::ATTACKER]);
            let turn = BatchTurn { strikers, times, moment };
            for batch in &mut live_batches.batches {
                self.take_turn(batch, batch.live, &turn)?;
            }
            self.compact(live_batches);
        }
        Ok(())
    }
}
