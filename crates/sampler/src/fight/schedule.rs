//! Where delays are fixed, every fight has the same order of strikes, so time is one number for the whole troop.

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, Side, Sides, after};

use super::columns::all_or_none;
use super::live_batches::LiveBatches;
use super::player::{Player, Strikers, alone};
use super::turn::{BatchMoment, BatchTurn};
use crate::lanes::TapeOperand;

impl Player<'_> {
    pub fn play_by_schedule(&mut self, troop: &mut LiveBatches, on_tie: Strikers) -> Result<()> {
        let plan = self.plan;
        // A fighter with no strikes left is next due at infinity.
        let mut next = Sides::each(|side| plan.start(side));
        let mut strikes = Sides([0; 2]);
        let mut resume = Sides::each(|side| plan.fight.fighters[side].start);
        let mut moment = BatchMoment::at(0.0, 0, resume[Side::Attacker]);
        while !troop.batches.is_empty() {
            let earlier =
                if next[Side::Attacker] < next[Side::Defender] { Side::Attacker } else { Side::Defender };
            if plan.fight.is_past_limit(next[earlier]) {
                let spent = Sides::each(|side| all_or_none(strikes[side] == plan.strikes(side)));
                for batch in &mut troop.batches {
                    self.end_undecided(batch, batch.live, spent, moment)?;
                }
                self.close_ranks(troop);
                break;
            }

            let strikers = if plan.fight.ties(next[Side::Attacker], next[Side::Defender]) {
                on_tie
            } else {
                alone(earlier)
            };
            let times = Sides::each(|side| TapeOperand::Constant(Value::Float(next[side])));
            let time = strikers.iter().map(|&side| next[side]).fold(0.0, f64::max);
            for &side in strikers {
                strikes[side] += 1;
                let Delay::Fixed(delay) = plan.fight.fighters[side].every else {
                    unreachable!("such a fight has clocks")
                };
                resume[side] = after(next[side], delay);
                next[side] = if strikes[side] < plan.strikes(side) { resume[side] } else { f64::INFINITY };
            }
            moment = BatchMoment::at(time, strikes[Side::Attacker], resume[Side::Attacker]);
            let turn = BatchTurn { strikers, times, moment };
            for batch in &mut troop.batches {
                self.take_turn(batch, batch.live, &turn)?;
            }
            self.close_ranks(troop);
        }
        Ok(())
    }
}
