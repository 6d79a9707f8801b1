//! Judges who is down, and ends the fights, or the waves, that this decides.

use fearless_simd::dispatch;
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Attack, Down, FightOutcome, FighterId, PerTeam, SlotId, Team};
use hitcurve_rules::Reach;

use super::columns;
use super::columns::{LaneSource, Update};
use super::live_batches::Batch;
use super::loads::Subject;
use super::player::Player;
use crate::lanes::TapeOperand;
use crate::mask::Mask;

/// How far a batch's fights have come: constants where all are alike, and else columns.
#[derive(Clone, Copy)]
pub(super) struct BatchMoment {
    /// The time of the last attack.
    pub time: TapeOperand,
    /// How many turns the attackers have taken.
    pub strikes: TapeOperand,
    /// When a duel's attacker would next strike, even with no strikes left.
    pub resume: TapeOperand,
    /// How many waves have been beaten.
    pub cleared: usize,
}

pub(super) fn constant_time(time: f64) -> TapeOperand {
    TapeOperand::Constant(Value::Float(time))
}

impl Player<'_> {
    /// The moment at this `time`. A duel's attacker has made so many `strikes`, and would `resume` then.
    pub fn moment(&self, time: TapeOperand, strikes: TapeOperand, resume: TapeOperand) -> BatchMoment {
        BatchMoment {
            time,
            strikes: self.compiled.layout.strikes.map_or(strikes, TapeOperand::Register),
            resume,
            cleared: self.wave,
        }
    }

    /// Judges those whom an attack in `lanes` may have felled or raised, and checks the slots that it changed.
    pub fn judge_attack(
        &mut self,
        batch: &mut Batch,
        attack: &Attack<'_>,
        reach: Reach,
        lanes: &Mask,
        subject: Subject<'_>,
    ) -> Result<()> {
        let fight = self.compiled.fight;
        let Subject { fighter, targets, time, .. } = subject;
        let foes = Some(fight.kind_of(fighter).team.other());
        let changed = |are_targets: bool| {
            attack
                .changes
                .iter()
                .copied()
                .filter(move |&slot| (fight.slots[slot].owner == foes) == are_targets)
        };
        for &(target, lanes) in targets.iter().filter(|_| reach == Reach::Fallen) {
            self.set_standing(batch, target, |standing| standing | lanes);
        }
        if self.compiled.judges_all {
            self.judge_all(batch, lanes, time)?;
        } else {
            if changed(false).next().is_some() {
                self.judge(batch, fighter, lanes, time)?;
            }
            targets.iter().try_for_each(|(target, lanes)| self.judge(batch, *target, lanes, time))?;
        }
        self.check_bounds(batch, fighter, lanes, changed(false))?;
        for (target, lanes) in targets {
            self.check_bounds(batch, *target, lanes, changed(true).chain(fight.kind_of(*target).hp))?;
        }
        self.trace_changes(batch);
        Ok(())
    }

    pub fn judge_all(&mut self, batch: &mut Batch, lanes: &Mask, time: TapeOperand) -> Result<()> {
        (0..self.order.len()).try_for_each(|position| self.judge(batch, self.order[position], lanes, time))
    }

    /// Notes the `lanes` in which the fighter goes down.
    fn judge(
        &mut self,
        batch: &mut Batch,
        fighter: FighterId,
        lanes: &Mask,
        time: TapeOperand,
    ) -> Result<()> {
        let compiled = self.compiled;
        let (kind, layout) = (compiled.fight.kind_of(fighter), &compiled.layout);
        let down = match (&kind.down, &compiled.kinds[compiled.fight.fighters[fighter]].down) {
            (&Down::AtMost(slot, most), _) => {
                columns::at_most(self.level, &batch.columns, layout.column(fighter, slot), most)
            }
            (_, Some(routine)) => match self.standing(batch, fighter) & *lanes {
                lanes if lanes.has_any() => {
                    self.holds(routine, &batch.columns, &lanes, Subject::of(fighter, time))?
                }
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        let (fallen, standing) = (&mut self.fallen[kind.team], layout.fighters[fighter].standing);
        dispatch!(self.level, simd => {
            let mut down = down.and(simd, lanes).and(simd, &batch.live);
            if let Some(column) = standing {
                let standing = &mut batch.columns.masks[column.offset as usize];
                down = down.and(simd, standing);
                *standing = standing.xor(simd, &down);
            }
            *fallen = fallen.or(simd, &down);
        });

        Ok(())
    }

    pub fn set_standing(&self, batch: &mut Batch, fighter: FighterId, changed: impl Fn(Mask) -> Mask) {
        if let Some(column) = self.compiled.layout.fighters[fighter].standing {
            let standing = &mut batch.columns.masks[column.offset as usize];
            *standing = changed(*standing);
        }
    }

    /// Fails if one of the fighter's `slots` is out of its bounds, other than its hit points once it is down.
    pub fn check_bounds(
        &self,
        batch: &Batch,
        fighter: FighterId,
        lanes: &Mask,
        slots: impl Iterator<Item = SlotId>,
    ) -> Result<()> {
        let fight = self.compiled.fight;
        let kind = fight.kind_of(fighter);
        for id in slots.map(|slot| fight.slot_for(kind.team, slot)) {
            let Some(bounds) = fight.slots[id].bounds else { continue };
            let column = self.compiled.layout.column(fighter, id);
            let mut outside = columns::outside(self.level, &batch.columns, column, bounds) & *lanes;
            if kind.hp == Some(id) {
                outside = outside
                    & if fight.is_party { self.standing(batch, fighter) } else { !self.fallen[kind.team] };
            }
            if outside.has_any() {
                let lane = columns::list(self.level, &outside, &mut [0; _])[0];
                return Err(
                    fight.slots[id].out_of_bounds(LaneSource::Lanes(&batch.columns, column).get(lane.into()))
                );
            }
        }
        Ok(())
    }

    /// Ends the wave in the lanes where a whole side has gone down.
    pub fn end_decided(&mut self, batch: &mut Batch, moment: BatchMoment) -> Result<()> {
        if !self.compiled.fight.is_party {
            // A duellist is a whole side.
            let result = self.record_beaten(batch, self.fallen, moment);
            self.fallen = PerTeam([Mask::NONE; 2]);
            return result;
        }
        self.stop_decided(batch);
        let beaten = std::mem::replace(&mut batch.beaten, PerTeam([Mask::NONE; 2]));
        // Each is taken out again as it is recorded.
        batch.live = batch.live | beaten[Team::Attacker] | beaten[Team::Defender];
        self.record_beaten(batch, beaten, moment)
    }

    /// Stops play in the lanes where a whole party has gone down. They must be ended before the time moves on.
    pub fn stop_decided(&mut self, batch: &mut Batch) {
        let mut stopped = None;
        for team in Team::BOTH {
            if self.fallen[team].has_any() {
                let fallen = std::mem::replace(&mut self.fallen[team], Mask::NONE);
                batch.beaten[team] = batch.beaten[team] | fallen ^ self.any_standing(batch, team, &fallen);
                stopped = Some(batch.beaten[Team::Attacker] | batch.beaten[Team::Defender]);
            }
        }
        if let Some(stopped) = stopped {
            batch.live = batch.live & !stopped;
        }
    }

    /// Ends the wave in the lanes in which each side is `beaten`.
    #[inline(always)]
    fn record_beaten(&mut self, batch: &mut Batch, beaten: PerTeam<Mask>, moment: BatchMoment) -> Result<()> {
        let [mut lost, mut won] = beaten.0;
        let cleared = BatchMoment { cleared: self.wave + 1, ..moment };
        let is_last = cleared.cleared == self.compiled.fight.waves.len();
        let both = (lost.has_any() && won.has_any()).then(|| lost & won);
        if let Some(both) = both {
            (lost, won) = (lost ^ both, won ^ both);
        }
        if is_last {
            self.ledger.record(batch, &won, FightOutcome::Win, cleared)?;
        } else {
            self.send_to_rest(batch, won, moment);
        }
        self.ledger.record(batch, &lost, FightOutcome::Lose, moment)?;
        let outcome = if is_last { FightOutcome::Draw } else { FightOutcome::Lose };
        both.map_or(Ok(()), |both| self.ledger.record(batch, &both, outcome, cleared))
    }

    fn send_to_rest(&mut self, batch: &mut Batch, lanes: Mask, moment: BatchMoment) {
        let layout = &self.compiled.layout;
        let Some([began, _]) = layout.wave_times.filter(|_| lanes.has_any()) else { return };
        self.set_time(batch, began, moment.time, &lanes);
        self.resting_fights += columns::count(self.level, &lanes);
        self.resting.take_in(self.level, &layout.batch, batch, lanes);
    }

    /// Sets a column of times to `time` in `lanes`.
    pub fn set_time(
        &self,
        batch: &mut Batch,
        column: crate::lanes::Register,
        time: TapeOperand,
        lanes: &Mask,
    ) {
        match time {
            TapeOperand::Register(source) if source == column => {}
            TapeOperand::Register(source) => {
                let (target, others) = batch.columns.write::<f64>(column);
                columns::blend_lanes(self.level, target, others.lanes(source), lanes);
            }
            TapeOperand::Constant(time) => columns::update_where(
                self.level,
                Update::Replace,
                &mut batch.columns,
                column,
                LaneSource::Constant(time),
                Some(lanes),
            ),
        }
    }

    /// Ends the fights in `lanes`, in which nobody is due any more. `out_of_strikes` gives the lanes in which a fighter
    /// has no strikes left.
    pub fn end_undecided(
        &mut self,
        batch: &mut Batch,
        lanes: Mask,
        out_of_strikes: impl Fn(&Self, &Batch, FighterId) -> Mask,
        moment: BatchMoment,
    ) -> Result<()> {
        let fight = self.compiled.fight;
        let [mut exhausted, mut at_limit] = [Mask::NONE; 2];
        for &fighter in self.order.iter().filter(|&&fighter| fight.kind_of(fighter).strikes > 0) {
            let (standing, out) =
                (self.standing(batch, fighter) & lanes, out_of_strikes(self, batch, fighter));
            (exhausted, at_limit) = (exhausted | standing & out, at_limit | standing & !out);
        }
        self.ledger.exhausted += columns::count(self.level, &exhausted);
        if at_limit.has_any() && fight.limit.is_infinite() {
            return Err(fight
                .place
                .error("the fight's time grows too large for a float")
                .help("shorten `every`"));
        }
        self.tracer.iter_mut().for_each(|tracer| tracer.trace.is_at_limit = at_limit.has_any());
        self.ledger.record(batch, &(lanes ^ at_limit), FightOutcome::Undecided, moment)?;
        let limit = BatchMoment { time: self.on_the_clock(batch, constant_time(fight.limit)), ..moment };
        self.ledger.record(batch, &at_limit, FightOutcome::Undecided, limit)
    }
}
