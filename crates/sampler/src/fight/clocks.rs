//! Where a delay varies, or a fighter plays best, each fight keeps its own times, and a turn is taken only in the lanes where it is due.

use fearless_simd::dispatch;
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, FighterId, Load, SlotId, TieBreak, time_after};

use super::columns;
use super::columns::{LaneSource, Update};
use super::judge::BatchMoment;
use super::layout::{Clock, WORK};
use super::live_batches::{Batch, LiveBatches};
use super::loads::Subject;
use super::player::Player;
use super::volley::Shot;
use crate::batch::BATCH;
use crate::kernels::{kernel, map, pack};
use crate::lanes::{Lanes, Register, Registers, TapeOperand, Width};
use crate::mask::Mask;

/// A duel's attacker.
fn attacker() -> FighterId {
    0.into()
}

impl Player<'_> {
    /// Plays a wave to its end, offering a turn to each fighter in rotation.
    pub fn play_by_clocks(&mut self, live_batches: &mut LiveBatches) -> Result<()> {
        let fight = self.compiled.fight;
        let mut offered: Vec<usize> =
            (0..self.order.len()).filter(|&at| fight.kind_of(self.order[at]).strikes > 0).collect();
        offered.sort_by_key(|&at| self.order[at]);
        let (mut due, mut shots) = (Vec::new(), Vec::new());
        while !live_batches.batches.is_empty() {
            for batch in &mut live_batches.batches {
                self.find_due(batch, &mut due)?;
                if fight.first == TieBreak::Together {
                    shots.clear();
                    shots.extend(
                        offered
                            .iter()
                            .filter(|&&at| due[at].has_any())
                            .map(|&at| self.shot(self.order[at], due[at])),
                    );
                    self.play_where_due(batch, &shots)?;
                    continue;
                }
                for (nth, &at) in offered.iter().enumerate() {
                    let lanes = self.ahead_of_all(batch, &due, at);
                    if lanes.has_any() {
                        self.play_where_due(batch, &[self.shot(self.order[at], lanes)])?;
                        if nth + 1 < offered.len() {
                            self.find_due(batch, &mut due)?;
                        }
                    }
                }
            }
            self.compact(live_batches);
        }
        Ok(())
    }

    /// The lanes in which the fighter's clock runs. The turns of one who may be raised pass while it is down.
    fn on_the_timetable(&self, batch: &Batch, fighter: FighterId) -> Mask {
        if self.compiled.may_revive { batch.live } else { self.standing(batch, fighter) }
    }

    pub fn clock(&self, fighter: FighterId) -> Clock {
        self.compiled.layout.fighters[fighter].clock.expect("this fight has clocks")
    }

    fn shot(&self, fighter: FighterId, lanes: Mask) -> Shot {
        (fighter, lanes, TapeOperand::Register(self.clock(fighter).next))
    }

    fn moment_by_clocks(&self) -> BatchMoment {
        let layout = &self.compiled.layout;
        let last = layout.last.expect("this fight has clocks");
        let strikes = layout.strikes.unwrap_or_else(|| self.clock(attacker()).strikes);
        let [time, strikes, resume] =
            [last, strikes, layout.resume.unwrap_or(last)].map(TapeOperand::Register);
        self.moment(time, strikes, resume)
    }

    /// Fills `due` with the lanes in which each of the wave's fighters is due, and ends the fights in which none is.
    fn find_due(&mut self, batch: &mut Batch, due: &mut Vec<Mask>) -> Result<()> {
        let fight = self.compiled.fight;
        let earliest = Register { width: Width::F64, offset: WORK[0] };
        if fight.is_party {
            columns::copy(
                self.level,
                &mut self.scratch,
                earliest,
                LaneSource::Constant(Value::Float(f64::INFINITY)),
            );
            for &fighter in &self.order {
                let (next, standing) = (
                    LaneSource::Lanes(&batch.columns, self.clock(fighter).next),
                    self.on_the_timetable(batch, fighter),
                );
                columns::update_where(
                    self.level,
                    Update::Least,
                    &mut self.scratch,
                    earliest,
                    next,
                    Some(&standing),
                );
            }
        }
        let times = |fighter: FighterId| batch.columns.all().lanes::<f64>(self.clock(fighter).next);
        due.clear();
        for (at, &fighter) in self.order.iter().enumerate() {
            // In a duel the foe's time serves, and saves a pass.
            let (own, rival) = (
                times(fighter),
                if fight.is_party { self.scratch.all().lanes(earliest) } else { times(self.order[1 - at]) },
            );
            let is_due = |lane: usize| {
                let earliest = if rival[lane] < own[lane] { rival[lane] } else { own[lane] };
                fight.ties(earliest, own[lane]) & !fight.is_past_limit(earliest)
            };
            let standing = self.on_the_timetable(batch, fighter);
            let is_idle = fight.kind_of(fighter).strikes == 0 || !standing.has_any();
            due.push(if is_idle {
                Mask::NONE
            } else {
                dispatch!(self.level, simd => kernel!(simd, pack::<u64>(is_due))) & standing
            });
        }
        let over = due.iter().fold(batch.live, |over, due| over & !*due);
        if over.has_any() {
            self.end_undecided(batch, over, Self::out_of_strikes, self.moment_by_clocks())
        } else {
            Ok(())
        }
    }

    /// The lanes in which the fighter `at` this place in the order is `due`, and goes before all others who are.
    fn ahead_of_all(&self, batch: &Batch, due: &[Mask], at: usize) -> Mask {
        let rank =
            |at: usize| self.compiled.layout.fighters[self.order[at]].rank.map(|rank| (&batch.columns, rank));
        let mut lanes = due[at];
        for (other, &its) in due.iter().enumerate().filter(|&(other, _)| other != at) {
            match rank(other).zip(rank(at)) {
                Some((first, second)) if (its & lanes).has_any() => {
                    lanes = lanes & !(its & columns::less(self.level, first, second))
                }
                None if other < at => lanes = lanes & !its,
                _ => {}
            }
        }
        lanes
    }

    /// The lanes in which the fighter has no strikes left.
    fn out_of_strikes(&self, batch: &Batch, fighter: FighterId) -> Mask {
        let most = Value::Int(self.compiled.fight.kind_of(fighter).strikes as i64 - 1);
        !columns::at_most(self.level, &batch.columns, self.clock(fighter).strikes, most)
    }

    /// Plays one turn, or a volley, and then moves the clocks on.
    fn play_where_due(&mut self, batch: &mut Batch, due: &[Shot]) -> Result<()> {
        for &(fighter, lanes, _) in due {
            columns::add_where(self.level, &mut batch.columns, self.clock(fighter).strikes, &lanes, 1);
        }
        if self.compiled.may_revive {
            let standing = due
                .iter()
                .map(|&(fighter, lanes, time)| (fighter, lanes & self.standing(batch, fighter), time));
            self.play_shots(batch, &standing.filter(|shot| shot.1.has_any()).collect::<Vec<Shot>>())?;
        } else {
            self.play_shots(batch, due)?;
        }
        for &(fighter, lanes, _) in due {
            let going_on = lanes & self.on_the_timetable(batch, fighter);
            if going_on.has_any() {
                self.advance_clock(batch, &going_on, fighter)?;
            }
        }
        Ok(())
    }

    /// Plays the turns of those who are due and stand, and ends the fights that they decide.
    fn play_shots(&mut self, batch: &mut Batch, shots: &[Shot]) -> Result<()> {
        let (fight, layout, moment) = (self.compiled.fight, &self.compiled.layout, self.moment_by_clocks());
        let Some(last) = layout.last.filter(|_| !shots.is_empty()) else { return Ok(()) };
        if fight.first == TieBreak::Together && fight.has_best_play() {
            self.keep_start_of_volley(batch);
        }
        // Of times that tie, the latest is the fight's last. Those of a volley differ only by rounding.
        let mut seen = Mask::NONE;
        for &(_, lanes, time) in shots {
            let TapeOperand::Register(time) = self.on_the_clock(batch, time) else {
                unreachable!("a clock is a column")
            };
            let is_earlier = if seen.has_any() {
                seen & columns::less(self.level, (&batch.columns, time), (&batch.columns, last))
            } else {
                seen
            };
            self.set_time(batch, last, TapeOperand::Register(time), &(lanes & !is_earlier));
            seen = seen | lanes;
        }
        match *shots {
            [(fighter, lanes, time)] => self.take_turn(batch, fighter, lanes, time)?,
            _ => self.volley(batch, shots, moment.time)?,
        }
        if let Some((resume, (_, lanes, _))) =
            layout.resume.zip(shots.iter().find(|shot| shot.0 == attacker()))
        {
            self.note_resume_times(batch, resume, lanes)?;
        }
        self.end_decided(batch, moment)
    }

    /// Sets when the fighter next acts in `lanes`: after its delay, or never if it has no strikes left.
    fn advance_clock(&mut self, batch: &mut Batch, lanes: &Mask, fighter: FighterId) -> Result<()> {
        let next = self.clock(fighter).next;
        let mut later = [0.0; BATCH];
        let out_of_strikes = self.out_of_strikes(batch, fighter) & *lanes;
        let striking_again = *lanes ^ out_of_strikes;
        match self.compiled.layout.resume {
            Some(resume) if fighter == attacker() && self.has_resume_times => {
                later = *batch.columns.all().lanes(resume)
            }
            _ if striking_again.has_any() => {
                let time = self.on_the_clock(batch, TapeOperand::Register(next));
                self.add_delay(&batch.columns, Subject::of(fighter, time), &striking_again, &mut later)?
            }
            _ => {}
        }
        if out_of_strikes.has_any() {
            columns::blend_lanes(self.level, &mut later, &[f64::INFINITY; BATCH], &out_of_strikes);
        }
        columns::blend_lanes(self.level, batch.columns.write(next).0, &later, lanes);
        Ok(())
    }

    /// Notes when a duel's attacker, who has just struck in `lanes`, would strike next if the fight went on.
    fn note_resume_times(
        &mut self,
        Batch { columns, .. }: &mut Batch,
        resume: Register,
        lanes: &Mask,
    ) -> Result<()> {
        let next = self.clock(attacker()).next;
        let subject = Subject::of(attacker(), TapeOperand::Register(next));
        let clamped = self.clamped_copy(columns, next);
        let mut later = [0.0; BATCH];
        let mut add_delay = |lanes: &Mask, later: &mut Lanes<f64>| match self.add_delay(
            clamped.as_ref().unwrap_or(columns),
            subject,
            lanes,
            later,
        ) {
            Err(error) if error.is_cancelled() => Err(error),
            added => Ok(added.is_ok()),
        };
        let has_resume_times = add_delay(lanes, &mut later)?;
        // A fault in one lane spoils them all, so each then goes by itself.
        for lane in (0..BATCH).filter(|&lane| !has_resume_times && lanes.has(lane)) {
            let mut alone = Mask::NONE;
            alone.set(lane, true);
            let mut own = [0.0; BATCH];
            later[lane] =
                if add_delay(&alone, &mut own)? { own[lane] } else { columns.all().lanes::<f64>(next)[lane] };
        }
        self.has_resume_times = has_resume_times;
        if let Some(clamped) = clamped {
            self.copies.before = clamped;
        }
        columns::blend_lanes(self.level, columns.write(resume).0, &later, lanes);
        Ok(())
    }

    /// A copy of the time `next` and of the slots that the attacker's delay loads, each clamped to the range in which
    /// an attack can start. `None` if no slot can leave that range.
    fn clamped_copy(&mut self, columns: &Registers, next: Register) -> Option<Registers> {
        let (compiled, slots) = (self.compiled, &self.compiled.fight.slots);
        let loaded =
            || compiled.kinds.raw[0].delay.iter().flat_map(|delay| delay.loads().filter_map(Load::slot));
        let may_stray = |&slot: &SlotId| slots[slot].range != slots[slot].reach;
        loaded().find(may_stray)?;
        let mut clamped = std::mem::take(&mut self.copies.before);
        compiled.layout.batch.reserve(&mut clamped);
        for column in loaded().map(|slot| compiled.column_in_duel(slot)).chain([next]) {
            columns::copy(self.level, &mut clamped, column, LaneSource::Lanes(columns, column));
        }
        for slot in loaded().filter(may_stray) {
            columns::clamp(self.level, &mut clamped, compiled.column_in_duel(slot), slots[slot].range);
        }
        Some(clamped)
    }

    /// Sets `later` to the fighter's time plus its delay, in `lanes` at least.
    fn add_delay(
        &mut self,
        columns: &Registers,
        subject: Subject<'_>,
        lanes: &Mask,
        later: &mut Lanes<f64>,
    ) -> Result<()> {
        let compiled = self.compiled;
        let kind = compiled.fight.fighters[subject.fighter];
        let times = columns.all().lanes::<f64>(self.clock(subject.fighter).next);
        if let Delay::Fixed(delay) = compiled.fight.kinds[kind].every {
            dispatch!(self.level, simd => kernel!(simd, map(later, times, |time| time_after(time, delay))));
            return Ok(());
        }
        let routine = compiled.kinds[kind].delay.as_ref().expect("a delay that varies has a routine");
        let result = self.evaluate(routine, columns, lanes, subject)?;
        let delays = self.formulas.registers().all().lanes::<f64>(result);
        dispatch!(self.level, simd => kernel!(simd, {
            for lane in 0..BATCH {
                later[lane] = time_after(times[lane], delays[lane]);
            }
        }));
        Ok(())
    }
}
