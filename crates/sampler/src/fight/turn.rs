//! One turn of a batch's fights: the attack, what it changes, and who is then down.

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{ActionUse, Down, FightOutcome, Load, PerTeam, SlotId, Team};
use hitcurve_rules::range::Range;

use super::columns;
use super::columns::{LaneSource, Update};
use super::compile::Total;
use super::live_batches::Batch;
use super::player::{Player, Strikers};
use crate::lanes::{Register, Registers, TapeOperand, Width};
use crate::mask::Mask;

/// How far a batch's fights have come: constants under one schedule, and else columns.
#[derive(Clone, Copy)]
pub(super) struct BatchMoment {
    /// The time of the last attack.
    pub time: TapeOperand,
    /// How many attacks the attacker has made.
    pub strikes: TapeOperand,
    /// When the attacker would next strike, even with no strikes left.
    pub resume: TapeOperand,
}

/// Who strikes in one turn of a batch, and when.
pub(super) struct BatchTurn {
    pub strikers: Strikers,
    /// When each striker attacks.
    pub times: PerTeam<TapeOperand>,
    /// How far the fights have come once the strikers have attacked.
    pub moment: BatchMoment,
}

impl BatchMoment {
    pub fn at(time: f64, strikes: u64, resume: f64) -> Self {
        let [time, resume] = [time, resume].map(|time| TapeOperand::Constant(Value::Float(time)));
        Self { time, strikes: TapeOperand::Constant(Value::Int(strikes as i64)), resume }
    }
}

impl Player<'_> {
    /// Plays `turn` in `lanes`, which are live, and ends the fights that it decides.
    pub fn take_turn(&mut self, batch: &mut Batch, lanes: Mask, turn: &BatchTurn) -> Result<()> {
        let compiled = self.compiled;
        for &team in turn.strikers {
            let attack = compiled.attacks[team].as_ref().expect("a fighter that is due has an attack");
            self.attacks[team]
                .run(attack, &lanes, |load| compiled.source(&batch.columns, load, turn.times[team]))?;
            self.count_actions(team, attack.program.action_count());
            self.note_work(attack.work)?;
        }

        // Columns are changed whole, and the fights that sit this turn out are then put back.
        let waiting = batch.live ^ lanes;
        if waiting.has_any() || turn.strikers.len() > 1 {
            compiled.layout.reserve(&mut self.before);
            for column in compiled.written_by(turn.strikers) {
                columns::copy(
                    self.level,
                    &mut self.before,
                    column,
                    LaneSource::Lanes(&batch.columns, column),
                );
            }
        }
        self.store_changes(&mut batch.columns, &lanes, turn.strikers);
        self.take_damage_off(&mut batch.columns, turn.strikers);
        if turn.strikers.contains(&Team::Attacker) {
            self.add_to_totals(&mut batch.columns, &lanes)?;
            self.count_outcomes(&mut batch.columns);
        }
        if waiting.has_any() {
            for column in compiled.written_by(turn.strikers) {
                columns::blend(self.level, &mut batch.columns, &self.before, column, &waiting);
            }
        }
        if let Some(clocks) = compiled.clocks.filter(|_| turn.strikers.contains(&Team::Attacker)) {
            self.note_resume_times(&mut batch.columns, clocks, &lanes)?;
        }
        if self.trace.is_some() {
            self.trace_turn(batch, turn);
        }

        let is_touched =
            |slot| turn.strikers.iter().any(|&team| compiled.touched[team].binary_search(&slot).is_ok());
        let down = self.who_is_down(batch, &lanes, turn.moment, is_touched)?;
        self.check_bounds(batch, &lanes, turn.strikers, &down)?;
        self.end_decided(batch, &down, turn.moment)
    }

    pub fn end_if_down_at_start(&mut self, batch: &mut Batch) -> Result<()> {
        let moment = BatchMoment::at(0.0, 0, self.compiled.fight.fighters[Team::Attacker].start);
        let down = self.who_is_down(batch, &batch.live, moment, |_| true)?;
        self.end_decided(batch, &down, moment)
    }

    /// Copies the slots' new values from the strikers' yields to their columns.
    fn store_changes(&self, columns: &mut Registers, lanes: &Mask, strikers: Strikers) {
        let fighters = &self.compiled.fight.fighters;
        for (position, &team) in strikers.iter().enumerate() {
            for (&slot, &yielded) in fighters[team].changes.iter().zip(self.compiled.yields(team).1) {
                if strikers[..position].iter().any(|&earlier| fighters[earlier].changes.contains(&slot)) {
                    self.merge(columns, lanes, slot, yielded);
                } else {
                    columns::copy(
                        self.level,
                        columns,
                        self.compiled.column(slot),
                        self.attacks[team].source(yielded),
                    );
                }
            }
        }
    }

    /// Takes the defender's change into a slot that already holds the attacker's.
    fn merge(&self, columns: &mut Registers, lanes: &Mask, id: SlotId, yielded: Register) {
        let slot = &self.compiled.fight.slots[id];
        let column = self.compiled.column(id);
        let defender = &self.attacks[Team::Defender];
        let before = LaneSource::Lanes(&self.before, column);
        match column.width {
            Width::Bit => {
                let changed = before.truths() ^ defender.source(yielded).truths();
                let truths = &mut columns.masks[column.offset as usize];
                *truths = *truths & !changed | !before.truths() & changed;
            }
            Width::I16 | Width::I32 | Width::I64 if slot.is_number => {
                columns::update(self.level, Update::Add, columns, column, defender.registers(), yielded);
                columns::update(self.level, Update::Subtract, columns, column, &self.before, column);
            }
            Width::I16 | Width::I32 | Width::I64 | Width::F64 => {
                for &lane in columns::list(self.level, lanes, &mut [0; _]) {
                    let lane = usize::from(lane);
                    let after = [LaneSource::Lanes(columns, column), defender.source(yielded)];
                    let merged = slot.merged(before.get(lane), PerTeam(after.map(|after| after.get(lane))));
                    columns.set(column, lane, merged);
                }
            }
        }
    }

    fn take_damage_off(&self, columns: &mut Registers, strikers: Strikers) {
        let compiled = self.compiled;
        let Some(output) = compiled.fight.damage else { return };
        for &team in strikers {
            if let Some(hp) = compiled.fight.fighters[team.other()].hp {
                let damage = compiled.yields(team).0[usize::from(output)];
                let yields = self.attacks[team].registers();
                columns::update(self.level, Update::Wound, columns, compiled.column(hp), yields, damage);
            }
        }
    }

    fn add_to_totals(&self, columns: &mut Registers, lanes: &Mask) -> Result<()> {
        let yields = self.attacks[Team::Attacker].registers();
        for &Total { output, column, may_overflow } in &self.compiled.totals {
            let yielded = self.compiled.yields(Team::Attacker).0[usize::from(output)];
            columns::update(self.level, Update::Add, columns, column, yields, yielded);
            if may_overflow
                && (columns::outside(self.level, columns, column, Range::ANY_FLOAT) & *lanes).has_any()
            {
                let error = self.compiled.fight.place.error("an output's total over a fight grows too large");
                return Err(error.help("leave that output out of `outputs`, or lower `strikes`"));
            }
        }
        Ok(())
    }

    fn count_outcomes(&self, columns: &mut Registers) {
        for &(outcome, column) in &self.compiled.outcomes {
            let lanes = self.lanes_with(Team::Attacker, Load::Outcome, outcome.into());
            columns::add_where(self.level, columns, column, &lanes, 1);
        }
    }

    /// Adds the attack that the fighter has just made to its use of each of so many `actions`.
    fn count_actions(&mut self, team: Team, actions: usize) {
        self.actions.0[team].resize(actions, ActionUse::default());
        for action in 0..actions {
            let lanes = self.lanes_with(team, Load::Action, action);
            if !lanes.has_any() {
                continue;
            }
            let sums = &mut self.actions.0[team].raw[action];
            sums.uses += columns::count(self.level, &lanes) as f64;
            if let Some(output) = self.compiled.fight.dealt {
                let damage = self.compiled.yields(team).0[usize::from(output)];
                sums.damage += columns::sum_where(self.level, self.attacks[team].registers(), damage, &lanes);
            }
        }
    }

    /// The `lanes` in which each fighter is down. A plain threshold is tested only if its slot `is_touched`.
    fn who_is_down(
        &mut self,
        batch: &Batch,
        lanes: &Mask,
        moment: BatchMoment,
        is_touched: impl Fn(SlotId) -> bool,
    ) -> Result<PerTeam<Mask>> {
        let compiled = self.compiled;
        let mut down = PerTeam([Mask::NONE; 2]);
        for team in Team::BOTH {
            if let Some(routine) = &compiled.downs[team] {
                self.formulas
                    .run(routine, lanes, |load| compiled.source(&batch.columns, load, moment.time))?;
                down[team] = self.formulas.source(routine.result()).truths() & *lanes;
                self.note_work(routine.work)?;
            } else if let Down::AtMost(slot, most) = compiled.fight.fighters[team].down
                && is_touched(slot)
            {
                down[team] =
                    columns::at_most(self.level, &batch.columns, compiled.column(slot), most) & *lanes;
            }
        }
        Ok(down)
    }

    /// Fails if the turn left a slot out of its bounds, other than the hit points of a fighter that is down.
    fn check_bounds(
        &self,
        batch: &Batch,
        lanes: &Mask,
        strikers: Strikers,
        down: &PerTeam<Mask>,
    ) -> Result<()> {
        let fight = self.compiled.fight;
        for &id in strikers.iter().flat_map(|&team| &self.compiled.touched[team]) {
            let Some(bounds) = fight.slots[id].bounds else { continue };
            let column = self.compiled.column(id);
            let mut outside = columns::outside(self.level, &batch.columns, column, bounds) & *lanes;
            for team in Team::BOTH.into_iter().filter(|&team| fight.fighters[team].hp == Some(id)) {
                outside = outside & !down[team];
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

    fn end_decided(&mut self, batch: &mut Batch, down: &PerTeam<Mask>, moment: BatchMoment) -> Result<()> {
        let PerTeam([lost, won]) = *down;
        if !(lost | won).has_any() {
            return Ok(());
        }
        self.ledger.record(batch, &(won & !lost), FightOutcome::Win, moment)?;
        self.ledger.record(batch, &(lost & !won), FightOutcome::Lose, moment)?;
        self.ledger.record(batch, &(lost & won), FightOutcome::Draw, moment)
    }
}
