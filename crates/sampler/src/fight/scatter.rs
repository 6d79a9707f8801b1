//! An attack on a foe at random among many. Nearly every lane then has another target, so each is found and struck by
//! itself, in time that does not grow with their number.

use fearless_simd::dispatch;
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Attack, Down, Fight, FighterId, Load, Move, SlotId, Team, wounded};
use hitcurve_rules::Reach;
use hitcurve_rules::tactics::TargetRule;

use super::columns;
use super::compile::CompiledFight;
use super::live_batches::Batch;
use super::player::Player;
use super::routine::Routine;
use crate::batch::BATCH;
use crate::kernels::kernel;
use crate::lanes::{Register, Registers, TapeOperand};
use crate::mask::Mask;

/// Up to so many foes, a pass over the batch for each is quicker.
const MOST_SIDE_BY_SIDE: usize = 24;

/// The target of each lane.
pub(super) struct Scattered<'f> {
    foes: &'f [FighterId],
    /// Each lane, and its target's position among the `foes`.
    pairs: Vec<(u16, u16)>,
}

/// One column of each of a side's fighters. They are evenly spaced.
#[derive(Clone, Copy)]
struct Strided {
    first: Register,
    stride: u32,
}

impl Strided {
    fn of(foes: &[FighterId], column: impl Fn(FighterId) -> Register) -> Self {
        Self { first: column(foes[0]), stride: column(foes[1]).offset - column(foes[0]).offset }
    }

    #[inline(always)]
    fn at(self, position: u16) -> Register {
        Register { offset: self.first.offset + u32::from(position) * self.stride, ..self.first }
    }
}

impl Scattered<'_> {
    /// Fills `register` with what `load` reads of each lane's target.
    pub fn gather(
        &self,
        CompiledFight { fight, layout, .. }: &CompiledFight<'_>,
        load: Load,
        from: &Registers,
        to: &mut Registers,
        register: Register,
    ) {
        let column = load.slot().map(|slot| Strided::of(self.foes, |foe| layout.column(foe, slot)));
        for &(lane, position) in &self.pairs {
            let kind = || fight.kind_of(self.foes[usize::from(position)]);
            let value = match (load, column) {
                (_, Some(column)) => from.get(TapeOperand::Register(column.at(position)), lane.into()),
                (Load::Target(stat), _) => kind().as_target[stat],
                (Load::Ceiling, _) => kind().heals_to,
                _ => Value::Bool(false),
            };
            to.set(register, lane.into(), value);
        }
    }
}

impl<'a> Player<'a> {
    /// Whether the `team`'s move is made in this way.
    pub fn scatters(&self, one: &Move<'_>, team: Team) -> bool {
        one.reach == Reach::Foe
            && one.rule == TargetRule::Random
            && one.score.is_none()
            && !one.reads_target
            && self.compiled.falls_by_hit_points
            && self.compiled.fight.side(team.other(), self.wave).len() > MOST_SIDE_BY_SIDE
            && self.tracer.is_none()
    }

    /// Draws a target for each of `lanes`, in all of which a foe of the `team` stands, until it is one that does.
    pub fn scatter(&mut self, batch: &Batch, team: Team, lanes: &Mask) -> Scattered<'a> {
        let foes = self.compiled.fight.side(team.other(), self.wave);
        let standing = self.standing_of(foes);
        let (mut draws, mut used) = ([0i16; BATCH], BATCH);
        let mut pairs = Vec::with_capacity(BATCH);
        for &lane in columns::list(self.level, lanes, &mut [0; _]) {
            let position = loop {
                if used == BATCH {
                    let (roller, counts) = (&mut self.formulas.machine.roller, [foes.len() as i16; BATCH]);
                    dispatch!(self.level, simd => kernel!(simd, roller.below_each(simd, &mut draws, &counts, &Mask::ALL)));
                    used = 0;
                }
                used += 1;
                let position = draws[used - 1].cast_unsigned();
                if batch.columns.masks[standing.at(position).offset as usize].has(lane.into()) {
                    break position;
                }
            };
            pairs.push((lane, position));
        }
        Scattered { foes, pairs }
    }

    fn standing_of(&self, foes: &[FighterId]) -> Strided {
        Strided::of(foes, |foe| self.compiled.layout.fighters[foe].standing.expect("a party has who stands"))
    }

    /// Does to each target all that the attack which has just run does to it, and judges it.
    pub fn strike_scattered(
        &mut self,
        batch: &mut Batch,
        (attack, routine): (&Attack<'_>, &Routine<'_>),
        fighter: FighterId,
        targets: &Scattered<'_>,
    ) -> Result<()> {
        let CompiledFight { fight, layout, .. } = self.compiled;
        let (team, foes) = (fight.kind_of(fighter).team, targets.foes);
        let (yields, registers) = (&routine.tape.yields, self.attacks[team].registers());
        let yielded = |at: usize, lane: u16| registers.get(TapeOperand::Register(yields[at]), lane.into());
        let column = |slot: SlotId| Strided::of(foes, |foe| layout.column(foe, slot));
        let changes = attack.changes.iter().zip(yields.len() - attack.changes.len()..);
        let changes: Vec<(SlotId, usize)> = changes
            .map(|(&slot, at)| (slot, at))
            .filter(|&(slot, _)| fight.slots[slot].owner == Some(team.other()))
            .collect();
        for &(slot, at) in &changes {
            let column = column(slot);
            targets.pairs.iter().for_each(|&(lane, position)| {
                batch.columns.set(column.at(position), lane.into(), yielded(at, lane))
            });
        }
        let (hp, standing) = (fight.kind_of(foes[0]).hp, self.standing_of(foes));
        let hp_columns = hp.map(column);
        let mut taken = vec![0.0; fight.kinds.len()];
        for &(lane, position) in &targets.pairs {
            let kind = fight.fighters[foes[usize::from(position)]];
            let damage = fight.dealt.map_or(Value::Int(0), |damage| yielded(damage.into(), lane));
            taken[usize::from(kind)] += damage.float();
            let Some(column) = hp_columns.map(|columns| columns.at(position)) else { continue };
            let left = match batch.columns.get(TapeOperand::Register(column), lane.into()) {
                Value::Float(left) => Value::Float(wounded(left, damage.float())),
                left => Value::Int(left.int() - damage.int()),
            };
            batch.columns.set(column, lane.into(), left);
            if matches!(fight.kinds[kind].down, Down::AtMost(_, most) if left.order(most).is_le()) {
                batch.columns.masks[standing.at(position).offset as usize].set(lane.into(), false);
                self.fallen[team.other()].set(lane.into(), true);
            }
        }
        for (kind, taken) in taken.into_iter().enumerate().filter(|&(_, taken)| taken != 0.0) {
            self.records.of(fight.fighters[fighter]).damage_dealt += taken;
            self.records.of(kind.into()).damage_taken += taken;
        }
        let mut runs = foes.first().copied();
        while let Some(last) = runs.map(|first| self.compiled.last_alike[first]) {
            self.note_hurt(last);
            runs = foes.get(usize::from(last) + 1 - usize::from(foes[0])).copied();
        }
        for slot in changes.iter().map(|&(slot, _)| slot).chain(hp) {
            targets.check_bounds(
                fight,
                &batch.columns,
                slot,
                column(slot),
                (Some(slot) == hp).then_some(standing),
            )?;
        }
        Ok(())
    }
}

impl Scattered<'_> {
    /// Fails if a target's `slot` is out of its bounds. With `standing`, one who is down is excused.
    fn check_bounds(
        &self,
        fight: &Fight<'_>,
        columns: &Registers,
        slot: SlotId,
        column: Strided,
        standing: Option<Strided>,
    ) -> Result<()> {
        let Some(bounds) = fight.slots[slot].bounds else { return Ok(()) };
        for &(lane, position) in &self.pairs {
            let read = |column: Strided| columns.get(TapeOperand::Register(column.at(position)), lane.into());
            if !bounds.contains(read(column)) && standing.is_none_or(|standing| read(standing).is_true()) {
                return Err(fight.slots[slot].out_of_bounds(read(column)));
            }
        }
        Ok(())
    }
}
