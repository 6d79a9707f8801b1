//! Where delays are fixed, every fight has the same order of strikes, so time is one number for all live batches.

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, PerTeam, Team, time_after};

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
        let mut next = PerTeam::each(|team| compiled.start(team));
        let mut strikes = PerTeam([0; 2]);
        let mut resume = PerTeam::each(|team| compiled.fight.fighters[team].start);
        let mut moment = BatchMoment::at(0.0, 0, resume[Team::Attacker]);
        while !live_batches.batches.is_empty() {
            let earlier =
                if next[Team::Attacker] < next[Team::Defender] { Team::Attacker } else { Team::Defender };
            if compiled.fight.is_past_limit(next[earlier]) {
                let out_of_strikes =
                    PerTeam::each(|team| all_or_none(strikes[team] == compiled.strikes(team)));
                for batch in &mut live_batches.batches {
                    self.end_undecided(batch, batch.live, out_of_strikes, moment)?;
                }
                self.compact(live_batches);
                break;
            }

            let strikers = if compiled.fight.ties(next[Team::Attacker], next[Team::Defender]) {
                on_tie
            } else {
                alone(earlier)
            };
            let times = PerTeam::each(|team| TapeOperand::Constant(Value::Float(next[team])));
            let time = strikers.iter().map(|&team| next[team]).fold(0.0, f64::max);
            for &team in strikers {
                strikes[team] += 1;
                let Delay::Fixed(delay) = compiled.fight.fighters[team].every else {
                    unreachable!("such a fight has clocks")
                };
                resume[team] = time_after(next[team], delay);
                next[team] =
                    if strikes[team] < compiled.strikes(team) { resume[team] } else { f64::INFINITY };
            }
            moment = BatchMoment::at(time, strikes[Team::Attacker], resume[Team::Attacker]);
            let turn = BatchTurn { strikers, times, moment };
            for batch in &mut live_batches.batches {
                self.take_turn(batch, batch.live, &turn)?;
            }
            self.compact(live_batches);
        }
        Ok(())
    }
}
