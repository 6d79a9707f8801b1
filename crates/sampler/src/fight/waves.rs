//! What happens as a wave begins: the rest after the last one, and the judging of who starts down.

use fearless_simd::dispatch;
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{FighterId, PerTeam, Team, time_after};

use super::columns;
use super::columns::{LaneSource, Update};
use super::judge::constant_time;
use super::layout::{Clock, ColumnLayout, first_time};
use super::live_batches::Batch;
use super::loads::Subject;
use super::player::Player;
use crate::batch::BATCH;
use crate::kernels::kernel;
use crate::lanes::{Registers, TapeOperand};

impl Player<'_> {
    pub fn begin_wave(&mut self, batch: &mut Batch) -> Result<()> {
        let (fight, layout) = (self.compiled.fight, &self.compiled.layout);
        batch.clock_set_for = None;
        let time = self.on_the_clock(batch, constant_time(0.0));
        let live = batch.live;
        batch.fallen_ahead = PerTeam::default();
        if self.wave > 0 {
            self.rest(batch, time)?;
            layout.last.into_iter().for_each(|last| self.set_time(batch, last, time, &live));
        }
        self.judge_all(batch, &live, time)?;
        if fight.is_party {
            // A side may have nobody.
            self.fallen = PerTeam([live; 2]);
        }
        let none = TapeOperand::Constant(Value::Int(0));
        self.end_decided(batch, self.moment(time, none, constant_time(fight.kinds.raw[0].start)))?;
        self.roll_initiative(batch, time)
    }

    /// A time in the wave, as the fight's clock has it.
    pub fn on_the_clock(&self, batch: &mut Batch, time: TapeOperand) -> TapeOperand {
        let Some([began, now]) =
            self.compiled.layout.wave_times.filter(|_| self.wave > 0 && self.compiled.reads_time)
        else {
            return time;
        };
        let constant = if let TapeOperand::Constant(time) = time { Some(time) } else { None };
        if std::mem::replace(&mut batch.clock_set_for, constant).is_some_and(|last| Some(last) == constant) {
            return TapeOperand::Register(now);
        }
        let (times, others) = batch.columns.write::<f64>(now);
        let began = others.lanes::<f64>(began);
        let since = match time {
            TapeOperand::Register(column) => others.lanes::<f64>(column),
            TapeOperand::Constant(time) => &[time.float(); BATCH],
        };
        dispatch!(self.level, simd => kernel!(simd, {
            for lane in 0..BATCH {
                times[lane] = time_after(began[lane], since[lane]);
            }
        }));
        TapeOperand::Register(now)
    }

    /// Rests each attacker who stands, and sets its clock back.
    fn rest(&mut self, batch: &mut Batch, time: TapeOperand) -> Result<()> {
        let compiled = self.compiled;
        let (mut layout, mut values, mut changes) = (ColumnLayout::default(), Vec::new(), Vec::new());
        for &fighter in &compiled.fight.attackers {
            let (kind, lanes) = (compiled.fight.fighters[fighter], self.standing(batch, fighter));
            self.note_hurt(fighter);
            for ((slot, _), routine) in
                compiled.fight.kinds[kind].turn.rest.iter().zip(&compiled.kinds[kind].rest)
            {
                let column = compiled.layout.column(fighter, *slot);
                values.push((routine, fighter, lanes, layout.add(column.width, Value::Int(0))));
                changes.push(column);
            }
            if let Some(Clock { next, strikes }) = compiled.layout.fighters[fighter].clock {
                for (column, first) in
                    [(next, Value::Float(first_time(compiled.fight, kind))), (strikes, Value::Int(0))]
                {
                    columns::copy(self.level, &mut batch.columns, column, LaneSource::Constant(first));
                }
            }
        }
        // All read the values from before.
        let mut rested = Registers::default();
        layout.reserve(&mut rested);
        for &(routine, fighter, lanes, kept) in &values {
            let result = self.evaluate(routine, &batch.columns, &lanes, Subject::of(fighter, time))?;
            columns::copy(self.level, &mut rested, kept, self.formulas.source(result));
        }
        for ((.., lanes, kept), column) in values.iter().zip(changes) {
            columns::update_where(
                self.level,
                Update::Replace,
                &mut batch.columns,
                column,
                LaneSource::Lanes(&rested, *kept),
                Some(lanes),
            );
        }
        self.trace_wave(batch);
        Ok(())
    }

    /// Whether the `team` has a fighter among these.
    pub fn has_any_of(&self, team: Team, mut fighters: impl Iterator<Item = FighterId>) -> bool {
        fighters.any(|fighter| self.compiled.fight.kind_of(fighter).team == team)
    }
}
