//! Where a delay varies, each fight keeps its own times, and a turn is taken only in the lanes where it is due.

use fearless_simd::dispatch;
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, Load, PerTeam, SlotId, Team, time_after};

use super::columns;
use super::columns::LaneSource;
use super::compile::Clocks;
use super::live_batches::{Batch, LiveBatches};
use super::player::{Player, Strikers, alone};
use super::turn::{BatchMoment, BatchTurn};
use crate::batch::BATCH;
use crate::kernels::{kernel, map, pack};
use crate::lanes::{Lanes, Register, Registers, TapeOperand, Width};
use crate::mask::Mask;

/// The registers of [`Player::last_endings`].
const OUTCOME: Register = Register { width: Width::I16, offset: 0 };
const ACTION: Register = Register { width: Width::I16, offset: BATCH as u32 };

impl Clocks {
    fn moment(self) -> BatchMoment {
        let [time, strikes, resume] =
            [self.last, self.strikes[Team::Attacker], self.resume.unwrap_or(self.last)]
                .map(TapeOperand::Register);
        BatchMoment { time, strikes, resume }
    }
}

impl Player<'_> {
    /// Plays fights to their end, offering a turn to each set of strikers in rotation.
    pub fn play_by_clocks(
        &mut self,
        live_batches: &mut LiveBatches,
        clocks: Clocks,
        on_tie: Strikers,
    ) -> Result<()> {
        let active = Team::BOTH.into_iter().filter(|&team| self.compiled.strikes(team) > 0);
        let mut round: Vec<Strikers> = active.map(alone).collect();
        if round.len() > 1 && on_tie.len() > 1 {
            round.push(on_tie);
        }
        while !live_batches.batches.is_empty() {
            for batch in &mut live_batches.batches {
                for &strikers in &round {
                    self.play_where_due(batch, clocks, strikers, on_tie)?;
                }
            }
            self.compact(live_batches);
        }
        Ok(())
    }

    fn play_where_due(
        &mut self,
        batch: &mut Batch,
        clocks: Clocks,
        strikers: Strikers,
        on_tie: Strikers,
    ) -> Result<()> {
        self.end_if_out_of_time(batch, clocks)?;
        let lanes = self.due(&batch.columns, clocks, strikers, on_tie) & batch.live;
        if !lanes.has_any() {
            return Ok(());
        }
        self.note_strikes(&mut batch.columns, clocks, &lanes, strikers);
        let times = PerTeam::each(|team| TapeOperand::Register(clocks.next[team]));
        self.take_turn(batch, lanes, &BatchTurn { strikers, times, moment: clocks.moment() })?;
        let going_on = lanes & batch.live;
        if going_on.has_any() {
            for &team in strikers {
                self.advance_clock(&mut batch.columns, clocks, &going_on, team)?;
            }
        }
        Ok(())
    }

    fn end_if_out_of_time(&mut self, batch: &mut Batch, clocks: Clocks) -> Result<()> {
        let fight = self.compiled.fight;
        let [attacker, defender] = next_times(&batch.columns, clocks);
        let is_over = |lane: usize| fight.is_past_limit(attacker[lane]) & fight.is_past_limit(defender[lane]);
        let over = dispatch!(self.level, simd => kernel!(simd, pack::<u64>(is_over))) & batch.live;
        if !over.has_any() {
            return Ok(());
        }
        let out_of_strikes = PerTeam::each(|team| self.out_of_strikes(&batch.columns, clocks, team));
        self.end_undecided(batch, over, out_of_strikes, clocks.moment())
    }

    /// The lanes in which the fighter has no strikes left.
    fn out_of_strikes(&self, columns: &Registers, clocks: Clocks, team: Team) -> Mask {
        !columns::at_most(
            self.level,
            columns,
            clocks.strikes[team],
            Value::Int(self.compiled.strikes(team) as i64 - 1),
        )
    }

    /// The lanes in which `strikers` have the next turn.
    fn due(&self, columns: &Registers, clocks: Clocks, strikers: Strikers, on_tie: Strikers) -> Mask {
        let [attacker, defender] = next_times(columns, clocks);
        let is_due_on_tie = strikers == on_tie;
        let is_due_if_earlier = strikers.len() == 1;
        let [own, other] =
            if strikers[0] == Team::Attacker { [attacker, defender] } else { [defender, attacker] };
        let fight = self.compiled.fight;
        let is_due = |lane: usize| {
            let is_tie = fight.ties(attacker[lane], defender[lane]);
            is_tie & is_due_on_tie | !is_tie & is_due_if_earlier & (own[lane] < other[lane])
        };
        dispatch!(self.level, simd => kernel!(simd, pack::<u64>(is_due)))
    }

    /// Counts the strikers' attacks in `lanes`, and sets the time of the last attack.
    fn note_strikes(&self, columns: &mut Registers, clocks: Clocks, lanes: &Mask, strikers: Strikers) {
        for &team in strikers {
            columns::add_where(self.level, columns, clocks.strikes[team], lanes, 1);
        }
        let (last, others) = columns.write::<f64>(clocks.last);
        let times = others.lanes::<f64>(clocks.next[strikers[0]]);
        if let Some(&second) = strikers.get(1) {
            let seconds = others.lanes::<f64>(clocks.next[second]);
            let later: Lanes<f64> = std::array::from_fn(|lane| times[lane].max(seconds[lane]));
            columns::blend_lanes(self.level, last, &later, lanes);
        } else {
            columns::blend_lanes(self.level, last, times, lanes);
        }
    }

    /// Sets when the fighter next strikes in `lanes`: after its delay, or never if it has no strikes left.
    fn advance_clock(
        &mut self,
        columns: &mut Registers,
        clocks: Clocks,
        lanes: &Mask,
        team: Team,
    ) -> Result<()> {
        let next = clocks.next[team];
        let mut later = [0.0; BATCH];
        let out_of_strikes = self.out_of_strikes(columns, clocks, team) & *lanes;
        let striking_again = *lanes ^ out_of_strikes;
        match clocks.resume {
            Some(resume) if team == Team::Attacker && self.has_resume_times => {
                later = *columns.all().lanes(resume)
            }
            _ if striking_again.has_any() => {
                self.add_delay(columns, next, &striking_again, team, &mut later)?
            }
            _ => {}
        }
        if out_of_strikes.has_any() {
            columns::blend_lanes(self.level, &mut later, &[f64::INFINITY; BATCH], &out_of_strikes);
        }
        columns::blend_lanes(self.level, columns.write(next).0, &later, lanes);
        Ok(())
    }

    /// Notes when the attacker, who has just struck in `lanes`, would strike next if the fight went on.
    pub fn note_resume_times(&mut self, columns: &mut Registers, clocks: Clocks, lanes: &Mask) -> Result<()> {
        let Some(resume) = clocks.resume else { return Ok(()) };
        let next = clocks.next[Team::Attacker];
        let clamped = self.clamped_copy(columns, next);
        let mut later = [0.0; BATCH];
        let mut add_delay = |lanes: &Mask, later: &mut Lanes<f64>| match self.add_delay(
            clamped.as_ref().unwrap_or(columns),
            next,
            lanes,
            Team::Attacker,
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
            self.before = clamped;
        }
        columns::blend_lanes(self.level, columns.write(resume).0, &later, lanes);
        Ok(())
    }

    /// A copy of the time `next` and of the slots that the attacker's delay loads, each clamped to the range in which
    /// an attack can start. `None` if no slot can leave that range.
    fn clamped_copy(&mut self, columns: &Registers, next: Register) -> Option<Registers> {
        let compiled = self.compiled;
        let loaded =
            || compiled.delays[Team::Attacker].iter().flat_map(|delay| delay.loads().filter_map(Load::slot));
        let may_stray = |&slot: &SlotId| compiled.fight.slots[slot].range != compiled.fight.slots[slot].reach;
        loaded().find(may_stray)?;
        let mut clamped = std::mem::take(&mut self.before);
        compiled.layout.reserve(&mut clamped);
        for column in loaded().map(|slot| compiled.column(slot)).chain([next]) {
            columns::copy(self.level, &mut clamped, column, LaneSource::Lanes(columns, column));
        }
        for slot in loaded().filter(may_stray) {
            columns::clamp(self.level, &mut clamped, compiled.column(slot), compiled.fight.slots[slot].range);
        }
        Some(clamped)
    }

    /// Sets `later` to the time `next` plus the fighter's delay, in `lanes` at least.
    fn add_delay(
        &mut self,
        columns: &Registers,
        next: Register,
        lanes: &Mask,
        team: Team,
        later: &mut Lanes<f64>,
    ) -> Result<()> {
        let times = columns.all().lanes::<f64>(next);
        if let Delay::Fixed(delay) = self.compiled.fight.fighters[team].every {
            dispatch!(self.level, simd => kernel!(simd, map(later, times, |time| time_after(time, delay))));
            return Ok(());
        }
        let result = self.run_delay(columns, next, lanes, team)?;
        let delays = self.formulas.registers().all().lanes::<f64>(result);
        dispatch!(self.level, simd => kernel!(simd, {
            for lane in 0..BATCH {
                later[lane] = time_after(times[lane], delays[lane]);
            }
        }));
        Ok(())
    }

    /// Runs the fighter's delay, and returns the register in which `formulas` leaves it.
    fn run_delay(
        &mut self,
        columns: &Registers,
        time: Register,
        lanes: &Mask,
        team: Team,
    ) -> Result<Register> {
        let compiled = self.compiled;
        let delay = compiled.delays[team].as_ref().expect("a delay that varies has a routine");
        for (load, register) in [(Load::Outcome, OUTCOME), (Load::Action, ACTION)] {
            if delay.loads().any(|read| read == load) {
                self.number_endings(team, load, register);
            }
        }
        self.formulas.run(delay, lanes, |load| match load {
            Load::Output(output) => self.attacks[team].source(compiled.yields(team).0[usize::from(output)]),
            Load::Outcome => LaneSource::Lanes(&self.last_endings, OUTCOME),
            Load::Action => LaneSource::Lanes(&self.last_endings, ACTION),
            Load::Slot(_) | Load::Clock | Load::Ended(_) => {
                compiled.source(columns, load, TapeOperand::Register(time))
            }
        })?;
        self.note_work(delay.work)?;
        Ok(delay.result())
    }

    /// Fills a `register` of `last_endings` with what `load` reads of the fighter's last attack.
    fn number_endings(&mut self, team: Team, load: Load, register: Register) {
        let Some(attack) = &self.compiled.attacks[team] else { return };
        let numbers = &mut self.last_endings;
        numbers.reserve(2 * BATCH, 0);
        columns::copy(self.level, numbers, register, LaneSource::Constant(Value::Int(0)));
        for (&ending, lanes) in attack.program.endings.iter().zip(&self.attacks[team].masks) {
            columns::add_where(
                self.level,
                numbers,
                register,
                lanes,
                attack.program.number_for(load, ending) as u16,
            );
        }
    }
}

fn next_times(columns: &Registers, clocks: Clocks) -> [&Lanes<f64>; 2] {
    clocks.next.0.map(|next| columns.all().lanes(next))
}
