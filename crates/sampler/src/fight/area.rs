//! An action on several targets, one after another.

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Attack, Down, FighterId, Load, Move, outputs_yielded};
use hitcurve_rules::Reach;

use super::columns;
use super::columns::{LaneSource, Update};
use super::compile::CompiledMove;
use super::layout::ColumnLayout;
use super::live_batches::Batch;
use super::loads::Subject;
use super::player::Player;
use super::routine::Routine;
use crate::lanes::{Register, Registers};
use crate::mask::Mask;

/// A copy of one fighter's columns.
struct Snapshot {
    /// Each column, and its copy.
    pairs: Vec<(Register, Register)>,
    copies: Registers,
}

impl Player<'_> {
    /// Runs an area's `setup`, and then its attack on each target in turn. A fighter who goes down on the way meets the
    /// rest as it last stood, and nothing more changes for it.
    pub fn attack_each(
        &mut self,
        batch: &mut Batch,
        one: &CompiledMove<'_>,
        setup: (&Attack<'_>, &Routine<'_>),
        lanes: &Mask,
        subject: Subject<'_>,
    ) -> Result<()> {
        let (fight, layout) = (self.compiled.fight, &self.compiled.layout);
        let (fighter, Move { attack, reach, once, .. }) = (subject.fighter, one.source);
        let mut stood = self.may_go_down(fighter, one.source).then(|| self.snapshot(batch, fighter));
        self.attack(batch, setup, Reach::Nobody, lanes, Subject { targets: &[], ..subject })?;
        for (&variable, &yielded) in once.iter().zip(&setup.1.tape.yields[outputs_yielded(fight.rules)..]) {
            let value = self.attacks[fight.kind_of(fighter).team].source(yielded);
            columns::copy(self.level, &mut self.scratch, layout.variable(variable), value);
        }
        if let Some(action) = one.attack.numbers(Load::Action).next() {
            self.use_of(fight.fighters[fighter], action).uses += columns::count(self.level, lanes) as f64;
        }
        for &(target, lanes) in subject.targets {
            let lanes = lanes & self.standing(batch, target);
            if !lanes.has_any() {
                continue;
            }
            let standing = self.standing(batch, fighter);
            let down = lanes & !standing;
            let fell = down.has_any().then(|| self.snapshot(batch, fighter));
            if let Some(stood) = &mut stood {
                self.update(stood, batch, &standing);
                fell.iter().for_each(|_| self.restore(batch, stood, &down));
            }
            let subject = Subject { targets: &[(target, lanes)], ..subject };
            self.attack_unjudged(batch, (attack, &one.attack), *reach, &lanes, subject)?;
            fell.iter().for_each(|fell| self.restore(batch, fell, &down));
            self.judge_attack(batch, attack, *reach, &lanes, subject)?;
        }
        Ok(())
    }

    fn may_go_down(&self, fighter: FighterId, one: &Move<'_>) -> bool {
        match &self.compiled.fight.kind_of(fighter).down {
            Down::Never => false,
            Down::AtMost(slot, _) => {
                one.reach.is_on_allies()
                    || one.setup.iter().chain([&one.attack]).any(|attack| attack.changes.contains(slot))
            }
            Down::When(_) => true,
        }
    }

    fn snapshot(&self, batch: &Batch, fighter: FighterId) -> Snapshot {
        let (fight, slots) = (self.compiled.fight, &self.compiled.layout.fighters[fighter].slots);
        let own = slots.keys().filter(|&slot| fight.slots[slot].owner == Some(fight.kind_of(fighter).team));
        let mut layout = ColumnLayout::default();
        let with_copy = |column: Register| (column, layout.add(column.width, Value::Int(0)));
        let pairs = own.filter_map(|slot| slots[slot]).map(with_copy).collect();
        let mut snapshot = Snapshot { pairs, copies: Registers::default() };
        layout.reserve(&mut snapshot.copies);
        self.update(&mut snapshot, batch, &Mask::ALL);
        snapshot
    }

    fn update(&self, snapshot: &mut Snapshot, batch: &Batch, lanes: &Mask) {
        for &(column, copy) in &snapshot.pairs {
            let source = LaneSource::Lanes(&batch.columns, column);
            columns::update_where(
                self.level,
                Update::Replace,
                &mut snapshot.copies,
                copy,
                source,
                Some(lanes),
            );
        }
    }

    fn restore(&self, batch: &mut Batch, snapshot: &Snapshot, lanes: &Mask) {
        for &(column, copy) in &snapshot.pairs {
            let source = LaneSource::Lanes(&snapshot.copies, copy);
            columns::update_where(
                self.level,
                Update::Replace,
                &mut batch.columns,
                column,
                source,
                Some(lanes),
            );
        }
    }
}
