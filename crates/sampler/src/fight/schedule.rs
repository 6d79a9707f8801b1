//! Where delays are fixed, the same fighters are due at the same times in every fight, so time is one number for all
//! live batches.

use hitcurve_base::error::Result;
use hitcurve_base::index::{List, filled};
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, Fight, FighterId, KindId, TieBreak, time_after};

use super::columns;
use super::columns::{LaneSource, all_or_none};
use super::judge::{BatchMoment, constant_time};
use super::layout::{POSITION, first_time};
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
            if fight.first == TieBreak::Together || layout.fighters[first].rank.is_some() {
                let turns: Vec<Shot> = due
                    .iter()
                    .map(|&fighter| (fighter, Mask::ALL, constant_time(timetable.advance(fighter))))
                    .collect();
                timetable.last = turns.iter().map(|&(.., time)| time_of(time)).fold(0.0, f64::max);
                for batch in &mut live_batches.batches {
                    match fight.first {
                        TieBreak::Together => self.play_together(batch, &turns, &timetable)?,
                        _ => self.play_by_rank(batch, &turns, &timetable)?,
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
        self.take_turn(batch, fighter, lanes, time)?;
        // The turn has left the time on the clock.
        let now = self
            .compiled
            .layout
            .wave_times
            .filter(|_| self.wave > 0)
            .map_or(time, |[_, now]| TapeOperand::Register(now));
        self.end_turn(batch, &lanes, now, timetable)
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

    /// Plays the `turns` in each fight's own order. Fighters are offered their turn in rotation, and each takes it in
    /// the lanes that have come to its rank.
    fn play_by_rank(&mut self, batch: &mut Batch, turns: &[Shot], timetable: &Timetable<'_>) -> Result<()> {
        let layout = &self.compiled.layout;
        columns::copy(self.level, &mut self.scratch, POSITION, LaneSource::Constant(Value::Int(0)));
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for position in 0..self.order.len() {
                let fighter = self.order[position];
                let rank = batch
                    .columns
                    .all()
                    .lanes(layout.fighters[fighter].rank.expect("all have a rank or none"));
                let lanes = columns::equal(self.level, rank, self.scratch.all().lanes(POSITION)) & batch.live;
                if !lanes.has_any() {
                    continue;
                }
                has_moved = true;
                columns::add_where(self.level, &mut self.scratch, POSITION, &lanes, 1);
                if let Some(&(.., time)) = turns.iter().find(|turn| turn.0 == fighter) {
                    self.play_turn(batch, (fighter, lanes, time), timetable)?;
                }
            }
        }
        Ok(())
    }
}

fn time_of(time: TapeOperand) -> f64 {
    if let TapeOperand::Constant(time) = time {
        time.float()
    } else {
        unreachable!("a timetable's times are constants")
    }
}
