//! Where delays are fixed, the same fighters are due at the same times in every fight, so time is one number for all
//! live batches.

use hitcurve_base::error::Result;
use hitcurve_base::index::{List, filled};
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, Fight, FighterId, KindId, TieBreak, time_after};

use super::columns::all_or_none;
use super::judge::{BatchMoment, constant_time};
use super::layout::first_time;
use super::live_batches::{Batch, LiveBatches};
use super::player::Player;
use super::volley::Shot;
use crate::lanes::TapeOperand;
use crate::mask::Mask;

/// When each fighter of a wave is next due.
struct Timetable<'a> {
    fight: &'a Fight<'a>,
    /// The time of a fighter's next turn, even if it has no strikes left.
    next: List<FighterId, f64>,
    strikes: List<FighterId, u64>,
    /// The time of the last turn.
    last: f64,
    /// Whether a fight may now end for want of strikes, and so needs the time of its own last attack.
    may_run_out: bool,
}

impl<'a> Timetable<'a> {
    fn new(fight: &'a Fight<'a>) -> Self {
        let next = fight.fighters.iter().map(|&kind| fight.kinds[kind].start).collect();
        let is_passive = |kind: KindId| first_time(fight, kind).is_infinite();
        Self {
            fight,
            next,
            strikes: filled(0, fight.fighters.len()),
            last: 0.0,
            may_run_out: fight.kinds.keys().any(is_passive),
        }
    }

    fn has_strikes_left(&self, fighter: FighterId) -> bool {
        self.strikes[fighter] < self.fight.kind_of(fighter).strikes
    }

    /// Fills `due` with those of `order` whose times tie with the earliest, unless that is past the limit.
    fn find_due(&self, order: &[FighterId], due: &mut Vec<FighterId>) {
        let waiting = || order.iter().copied().filter(|&fighter| self.has_strikes_left(fighter));
        let earliest = waiting().map(|fighter| self.next[fighter]).fold(f64::INFINITY, f64::min);
        due.clear();
        if !self.fight.is_past_limit(earliest) {
            due.extend(waiting().filter(|&fighter| self.fight.ties(earliest, self.next[fighter])));
        }
    }

    /// Whether those who are `due` have one time, and each then has to wait for its next turn.
    fn all_move_on(&self, due: &[FighterId]) -> bool {
        let time = self.next[due[0]];
        due.iter().all(|&fighter| {
            let waits = matches!(self.fight.kind_of(fighter).every, Delay::Fixed(delay) if !self.fight.ties(time, time_after(time, delay)));
            waits && self.next[fighter] == time
        })
    }

    /// Counts the fighter's turn, and returns its time.
    fn advance(&mut self, fighter: FighterId) -> f64 {
        let Delay::Fixed(delay) = self.fight.kind_of(fighter).every else {
            unreachable!("such a fight has clocks")
        };
        self.last = self.next[fighter];
        self.next[fighter] = time_after(self.last, delay);
        self.strikes[fighter] += 1;
        self.may_run_out |= !self.has_strikes_left(fighter);
        self.last
    }
}

impl Player<'_> {
    /// Plays a wave to its end, with all fights taking each turn together.
    pub fn play_by_schedule(&mut self, live_batches: &mut LiveBatches) -> Result<()> {
        let (fight, layout) = (self.compiled.fight, &self.compiled.layout);
        let mut timetable = Timetable::new(fight);
        let mut due = Vec::new();
        while !live_batches.batches.is_empty() {
            timetable.find_due(&self.order, &mut due);
            let Some(&first) = due.first() else { break };
            let is_ranked = layout.fighters[first].rank.is_some();
            if fight.first == TieBreak::Together || is_ranked || fight.is_party && timetable.all_move_on(&due)
            {
                let turns: Vec<Shot> = due
                    .iter()
                    .map(|&fighter| (fighter, Mask::ALL, constant_time(timetable.advance(fighter))))
                    .collect();
                let mut times: List<FighterId, Option<TapeOperand>> =
                    filled(None, if is_ranked { fight.fighters.len() } else { 0 });
                turns
                    .iter()
                    .filter(|_| is_ranked)
                    .for_each(|&(fighter, _, time)| times[fighter] = Some(time));
                timetable.last = turns.iter().map(|&(.., time)| time_of(time)).fold(0.0, f64::max);
                for batch in &mut live_batches.batches {
                    match fight.first {
                        TieBreak::Together => self.play_together(batch, &turns, &timetable)?,
                        _ if !is_ranked => self.play_in_line(batch, &due, &timetable)?,
                        _ => self.play_by_rank(batch, |player, batch, fighter, lanes| {
                            times[fighter].map_or(Ok(()), |time| {
                                player.play_turn(batch, (fighter, lanes, time), &timetable)
                            })
                        })?,
                    }
                }
                self.compact(live_batches);
                continue;
            }
            for &fighter in &due {
                let time = timetable.advance(fighter);
                for batch in &mut live_batches.batches {
                    self.play_turn(batch, (fighter, Mask::ALL, constant_time(time)), &timetable)?;
                }
                self.compact(live_batches);
                // With no delay it is still due, ahead of those who wait.
                if fight.ties(time, timetable.next[fighter]) || live_batches.batches.is_empty() {
                    break;
                }
            }
        }
        for batch in &mut live_batches.batches {
            let last = layout.last.map_or(constant_time(timetable.last), TapeOperand::Register);
            let out_of_strikes =
                |_: &Self, _: &Batch, fighter| all_or_none(!timetable.has_strikes_left(fighter));
            self.end_undecided(batch, batch.live, out_of_strikes, self.moment_in(&timetable, last))?;
        }
        self.compact(live_batches);
        Ok(())
    }

    fn moment_in(&self, timetable: &Timetable<'_>, time: TapeOperand) -> BatchMoment {
        let strikes = timetable.strikes.first().map_or(0, |&strikes| strikes as i64);
        let resume = timetable.next.first().copied().unwrap_or_default();
        self.moment(time, TapeOperand::Constant(Value::Int(strikes)), constant_time(resume))
    }

    /// Plays one turn in those of its lanes where its fighter stands, and ends the fights that it decides.
    fn play_turn(
        &mut self,
        batch: &mut Batch,
        (fighter, lanes, time): Shot,
        timetable: &Timetable<'_>,
    ) -> Result<()> {
        let lanes = lanes & self.standing(batch, fighter);
        if !lanes.has_any() {
            return Ok(());
        }
        let now = self.on_the_clock(batch, time);
        self.take_turn_at(batch, fighter, lanes, now)?;
        self.end_turn(batch, &lanes, now, timetable)
    }

    /// Plays the turns of all who are `due` at the timetable's last time, and then records the fights that they decide.
    fn play_in_line(
        &mut self,
        batch: &mut Batch,
        due: &[FighterId],
        timetable: &Timetable<'_>,
    ) -> Result<()> {
        let now = self.on_the_clock(batch, constant_time(timetable.last));
        let mut played = Mask::NONE;
        for &fighter in due {
            let lanes = self.standing(batch, fighter);
            if lanes.has_any() {
                played = played | lanes;
                self.take_turn_at(batch, fighter, lanes, now)?;
                self.stop_decided(batch);
            }
        }
        self.end_turn(batch, &played, now, timetable)
    }

    fn end_turn(
        &mut self,
        batch: &mut Batch,
        lanes: &Mask,
        time: TapeOperand,
        timetable: &Timetable<'_>,
    ) -> Result<()> {
        if let Some(last) = self.compiled.layout.last.filter(|_| timetable.may_run_out) {
            self.set_time(batch, last, time, lanes);
        }
        self.end_decided(batch, self.moment_in(timetable, time))
    }

    fn play_together(&mut self, batch: &mut Batch, shots: &[Shot], timetable: &Timetable<'_>) -> Result<()> {
        let lanes = shots.iter().fold(Mask::NONE, |all, shot| all | self.standing(batch, shot.0));
        let shots: Vec<Shot> =
            shots.iter().map(|&(fighter, _, time)| (fighter, self.standing(batch, fighter), time)).collect();
        let mut time = self.on_the_clock(batch, constant_time(timetable.last));
        if let Some(last) = self.compiled.layout.last {
            self.set_time(batch, last, time, &lanes);
            time = TapeOperand::Register(last);
        }
        self.volley(batch, &shots, time)?;
        self.end_turn(batch, &lanes, time, timetable)
    }
}

fn time_of(time: TapeOperand) -> f64 {
    if let TapeOperand::Constant(time) = time {
        time.float()
    } else {
        unreachable!("a timetable's times are constants")
    }
}
