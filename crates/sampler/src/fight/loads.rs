//! Fills what a routine loads, from the columns of the fighter whose turn it is and of its targets.

use fearless_simd::Level;
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{FightValue, FighterId, Load};

use super::columns;
use super::columns::{LaneSource, Update};
use super::compile::CompiledFight;
use super::player::Player;
use super::routine::Routine;
use super::scatter::Scattered;
use crate::lanes::{Register, Registers, TapeOperand};
use crate::mask::Mask;

/// Whom a routine is run for.
#[derive(Clone, Copy)]
pub(super) struct Subject<'s> {
    pub fighter: FighterId,
    /// Each target, with the lanes in which it is the one.
    pub targets: &'s [(FighterId, Mask)],
    /// The time, as a constant or a column.
    pub time: TapeOperand,
    /// In place of `targets`, where they are too many.
    pub scattered: Option<&'s Scattered<'s>>,
}

impl Subject<'_> {
    /// A fighter with no target.
    pub fn of(fighter: FighterId, time: TapeOperand) -> Self {
        Self { fighter, targets: &[], time, scattered: None }
    }
}

/// All that loads are filled from.
pub(super) struct Loader<'s> {
    pub compiled: &'s CompiledFight<'s>,
    pub level: Level,
    pub columns: &'s Registers,
    pub scratch: &'s Registers,
    pub wave: usize,
    pub subject: Subject<'s>,
}

impl Loader<'_> {
    #[inline]
    pub fn fill(&self, load: Load, to: &mut Registers, register: Register) {
        let Self { compiled: CompiledFight { fight, layout, .. }, level, columns, scratch, .. } = *self;
        let Subject { fighter, targets, time, scattered } = self.subject;
        let of_target = |target: FighterId| match load {
            Load::Slot(slot) => LaneSource::Lanes(columns, layout.column(target, slot)),
            Load::Target(stat) => LaneSource::Constant(fight.kind_of(target).as_target[stat]),
            Load::Ceiling => LaneSource::Constant(fight.kind_of(target).heals_to),
            _ => LaneSource::Constant(Value::Bool(target == fighter)),
        };
        let own = match load {
            Load::Slot(slot) if fight.slots[slot].owner != Some(fight.kind_of(fighter).team.other()) => {
                of_target(fighter)
            }
            // A duel's formulas may read the foe, and an area's setup has no target to read.
            Load::Slot(_) if !fight.is_party => of_target((1 - usize::from(fighter)).into()),
            Load::Slot(slot) if targets.is_empty() && scattered.is_none() => {
                LaneSource::Constant(fight.slots[slot].first)
            }
            Load::Clock => LaneSource::of(columns, time),
            Load::Variable(variable) => LaneSource::Lanes(scratch, layout.variable(variable)),
            Load::Ended(FightValue::Cleared) => LaneSource::Constant(Value::Int(self.wave as i64)),
            Load::Ended(_) => unreachable!("only a measure loads {load:?}"),
            Load::Output(_) | Load::Outcome | Load::Action => {
                let kept = layout.fighters[fighter].last_attack.iter().find(|(kept, _)| *kept == load);
                LaneSource::Lanes(scratch, kept.expect("what a delay reads is kept").1)
            }
            Load::Slot(_) | Load::Target(_) | Load::Ceiling | Load::IsSelf => {
                let Some(&(first, _)) = targets.first() else {
                    return scattered
                        .iter()
                        .for_each(|targets| targets.gather(self.compiled, load, columns, to, register));
                };
                let is_alike = |target: FighterId| matches!((of_target(first), of_target(target)), (LaneSource::Constant(a), LaneSource::Constant(b)) if a == b);
                columns::copy(level, to, register, of_target(first));
                for (target, lanes) in targets[1..].iter().filter(|(target, _)| !is_alike(*target)) {
                    columns::update_where(
                        level,
                        Update::Replace,
                        to,
                        register,
                        of_target(*target),
                        Some(lanes),
                    );
                }
                return;
            }
        };
        columns::copy(level, to, register, own);
    }
}

impl Player<'_> {
    /// Runs a routine that changes nothing in `lanes`, and returns the register in which `formulas` leaves its value.
    pub fn evaluate(
        &mut self,
        routine: &Routine<'_>,
        columns: &Registers,
        lanes: &Mask,
        subject: Subject<'_>,
    ) -> Result<Register> {
        let loader = Loader {
            compiled: self.compiled,
            level: self.level,
            columns,
            scratch: &self.scratch,
            wave: self.wave,
            subject,
        };
        self.formulas.run(routine, lanes, |load, to, register| loader.fill(load, to, register))?;
        self.note_work(routine.work)?;
        Ok(routine.result())
    }

    /// The `lanes` in which a condition holds.
    pub fn holds(
        &mut self,
        routine: &Routine<'_>,
        columns: &Registers,
        lanes: &Mask,
        subject: Subject<'_>,
    ) -> Result<Mask> {
        let result = self.evaluate(routine, columns, lanes, subject)?;
        Ok(self.formulas.source(result).truths() & *lanes)
    }
}
