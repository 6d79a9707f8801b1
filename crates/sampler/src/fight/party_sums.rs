//! Sums over those of a party who stand as their fights end.

use fearless_simd::Level;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Down, FightValue, FighterId, Kind, Records, SlotId, Summand, snap_sum};

use super::columns;
use super::columns::{LaneSource, Update};
use super::compile::CompiledFight;
use super::layout::ColumnLayout;
use crate::lanes::{Register, Registers, Width};
use crate::mask::Mask;

/// The sums that are measured, for one batch of ended fights, and the records of all so far. A duel has none.
#[derive(Default)]
pub(super) struct PartySums {
    values: Vec<(FightValue, Register)>,
    registers: Registers,
    pub records: Records,
}

impl PartySums {
    /// Makes room for those of the `read` values that are sums.
    pub fn new(compiled: &CompiledFight<'_>, read: &[FightValue]) -> Self {
        let (mut sums, mut layout) = (Self::default(), ColumnLayout::default());
        for &value in read.iter().filter(|&&value| compiled.fight.summands(value).is_some()) {
            if sums.source(value).is_none() {
                sums.values
                    .push((value, layout.add(Width::of(compiled.fight.range_of(value)), Value::Int(0))));
            }
        }
        layout.reserve(&mut sums.registers);
        sums
    }

    /// The columns of a live batch that the sums and the records need.
    pub fn columns_read(&self, CompiledFight { fight, layout, .. }: &CompiledFight<'_>) -> Vec<Register> {
        let mut read = Vec::new();
        for (fighter, &kind) in fight.fighters.iter_enumerated().filter(|_| fight.is_party) {
            let summands = self.values.iter().filter_map(|&(value, _)| fight.summands(value)?[kind]);
            let slots = summands
                .filter_map(|summand| if let Summand::Slot(slot) = summand { Some(slot) } else { None });
            read.extend(slots.chain(fight.kinds[kind].hp).map(|slot| layout.column(fighter, slot)));
            read.extend(
                layout.fighters[fighter].standing.filter(|_| threshold(&fight.kinds[kind]).is_none()),
            );
        }
        read
    }

    pub fn source(&self, value: FightValue) -> Option<LaneSource<'_>> {
        self.values
            .iter()
            .find(|(own, _)| *own == value)
            .map(|&(_, register)| LaneSource::Lanes(&self.registers, register))
    }

    /// Works out the sums for the `ended` fights in `lanes`, and adds their fighters to the records.
    pub fn add(
        &mut self,
        CompiledFight { fight, layout, .. }: &CompiledFight<'_>,
        level: Level,
        ended: &Registers,
        lanes: &Mask,
    ) {
        for &(_, register) in &self.values {
            columns::copy(level, &mut self.registers, register, LaneSource::Constant(Value::Int(0)));
        }
        let column = |fighter: FighterId, slot: SlotId| layout.column(fighter, slot);
        for (fighter, &kind) in fight.fighters.iter_enumerated() {
            let Some(standing) = layout.fighters[fighter].standing else { return };
            let standing = *lanes
                & match threshold(&fight.kinds[kind]) {
                    Some((hp, most)) => !columns::at_most(level, ended, column(fighter, hp), most),
                    None => ended.masks[standing.offset as usize],
                };
            let hp = fight.kinds[kind].hp.map(|hp| column(fighter, hp));
            let has_hp =
                hp.map_or(Mask::NONE, |hp| standing & !columns::at_most(level, ended, hp, Value::Int(0)));
            let record = self.records.of(kind);
            record.standing += columns::count(level, &standing) as f64;
            record.hp_left += hp.map_or(0.0, |hp| columns::sum_where(level, ended, hp, &has_hp));
            for &(value, register) in &self.values {
                let (source, lanes) = match fight.summands(value).and_then(|summands| summands[kind]) {
                    None => continue,
                    Some(Summand::Constant(constant)) => (LaneSource::Constant(constant), &standing),
                    Some(Summand::Slot(slot)) => (LaneSource::Lanes(ended, column(fighter, slot)), &standing),
                    Some(Summand::HitPoints(slot)) => {
                        (LaneSource::Lanes(ended, column(fighter, slot)), &has_hp)
                    }
                };
                columns::update_where(level, Update::Add, &mut self.registers, register, source, Some(lanes));
            }
        }
        for &(_, register) in self.values.iter().filter(|(_, register)| register.width == Width::F64) {
            self.registers.write::<f64>(register).0.iter_mut().for_each(|sum| *sum = snap_sum(*sum));
        }
    }
}

/// The hit points at which the kind is down, if they tell who stands. Bits are slow to copy one by one.
fn threshold(kind: &Kind<'_>) -> Option<(SlotId, Value)> {
    match kind.down {
        Down::AtMost(hp, most) if kind.firsts[hp].order(most).is_gt() => Some((hp, most)),
        _ => None,
    }
}
