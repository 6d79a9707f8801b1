//! The turn of a fighter who plays best: each lane looks up what to do in its own state.

use fearless_simd::dispatch;
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Feature, FighterId, Pick, PolicyTable, SlotId, Team, TieBreak, imprint};

use super::columns;
use super::columns::LaneSource;
use super::compile::CompiledMove;
use super::layout::REPEATS;
use super::live_batches::Batch;
use super::loads::Subject;
use super::player::{Chosen, Player};
use crate::batch::BATCH;
use crate::kernels::kernel;
use crate::lanes::{Lane, Lanes, Registers, Width, with_lane_type};
use crate::mask::Mask;

impl Player<'_> {
    /// Makes the move that the policy picks in each of `lanes`, where the turn has `made` so many. It has no pick once
    /// a foe has used up the default `strikes`, and the first open move is then made.
    pub fn follow_policy(
        &mut self,
        batch: &mut Batch,
        moves: &[CompiledMove<'_>],
        mut lanes: Mask,
        subject: Subject<'_>,
        made: i64,
    ) -> Result<()> {
        let mut picked: Vec<(Pick, Mask)> = Vec::new();
        if let Some(table) = self.compiled.fight.policy.0.get(&(self.wave, subject.fighter)) {
            let mut list = [0; BATCH];
            let list = columns::list(self.level, &lanes, &mut list);
            let fingerprints = self.fingerprints(batch, table, list, subject.fighter, made);
            for (&lane, fingerprint) in list.iter().zip(fingerprints) {
                let Some(&pick) = table.picks.get(&fingerprint) else { continue };
                let position = picked.iter().position(|&(known, _)| known == pick).unwrap_or_else(|| {
                    picked.push((pick, Mask::NONE));
                    picked.len() - 1
                });
                picked[position].1.set(lane.into(), true);
            }
        }
        picked.sort_unstable_by_key(|(pick, _)| (pick.position, pick.target()));
        for alike in picked.chunk_by(|a, b| a.0.position == b.0.position) {
            let (position, all) =
                (alike[0].0.position, alike.iter().fold(Mask::NONE, |all, (_, its)| all | *its));
            let one = &moves[usize::from(position)];
            let targets: Chosen =
                alike.iter().filter_map(|&(pick, its)| Some((pick.target()?, its))).collect();
            if targets.is_empty() {
                self.make_move(batch, std::slice::from_ref(one), all, subject)?;
            } else {
                let subject = Subject { targets: &targets, ..subject };
                self.attack(batch, (&one.source.attack, &one.attack), one.source.reach, &all, subject)?;
            }
            lanes = lanes ^ all;
        }
        self.make_move(batch, moves, lanes, subject)
    }

    /// Keeps the columns as a volley begins, since a policy reads them.
    pub fn keep_start_of_volley(&mut self, batch: &Batch) {
        let layout = &self.compiled.layout.batch;
        layout.reserve(&mut self.copies.at_start);
        for &(column, _) in &layout.columns {
            columns::copy(
                self.level,
                &mut self.copies.at_start,
                column,
                LaneSource::Lanes(&batch.columns, column),
            );
        }
    }

    /// The fingerprint of the state in each lane of the `list`, as the `fighter` chooses.
    fn fingerprints(
        &self,
        batch: &Batch,
        table: &PolicyTable,
        list: &[u16],
        fighter: FighterId,
        made: i64,
    ) -> Lanes<u64> {
        let (fight, layout) = (self.compiled.fight, &self.compiled.layout);
        let at_start = if fight.first == TieBreak::Together { &self.copies.at_start } else { &batch.columns };
        let present = |other: FighterId| match layout.fighters[other].standing {
            Some(column) if !self.compiled.may_revive => &at_start.masks[column.offset as usize],
            _ => &Mask::ALL,
        };
        let of_slot = |columns, holder: FighterId, slot: SlotId| {
            let first = LaneSource::Constant(fight.kind_of(holder).firsts[slot]);
            let column = layout.fighters[holder].slots[slot]
                .map_or(first, |column| LaneSource::Lanes(columns, column));
            (column, if fight.slots[slot].owner.is_some() { present(holder) } else { &Mask::ALL })
        };
        let constant = |value: Value| (LaneSource::Constant(value), &Mask::ALL);
        let in_column = |columns, column| (LaneSource::Lanes(columns, column), &Mask::ALL);
        let now = at_start.all().lanes::<f64>(self.clock(fighter).next);

        let (mut fingerprints, mut bits) = ([0u64; BATCH], [0u64; BATCH]);
        for (position, &feature) in table.features.iter().enumerate() {
            let (source, lanes) = match feature {
                Feature::Slot(holder, slot) => of_slot(&batch.columns, holder, slot),
                Feature::Before(holder, slot) => of_slot(at_start, holder, slot),
                Feature::Stands(other) => layout.fighters[other]
                    .standing
                    .map_or(constant(Value::Bool(true)), |column| in_column(&batch.columns, column)),
                Feature::Wait(other) => (LaneSource::Lanes(at_start, self.clock(other).next), present(other)),
                Feature::Strikes(other) => {
                    (LaneSource::Lanes(at_start, self.clock(other).strikes), present(other))
                }
                Feature::Rank(other) => {
                    let usual = self.order.iter().position(|&one| one == other).unwrap_or(0);
                    layout.fighters[other]
                        .rank
                        .map_or(constant(Value::Int(usual as i64)), |rank| in_column(at_start, rank))
                }
                Feature::Toss => constant(Value::Bool(fight.kind_of(self.order[0]).team == Team::Attacker)),
                Feature::Time => in_column(at_start, self.clock(fighter).next),
                Feature::WaveStart => {
                    in_column(at_start, layout.wave_times.expect("only a later wave starts later")[0])
                }
                Feature::MovesLeft => in_column(&self.scratch, REPEATS),
            };
            read_bits(source, list, &mut bits);
            for (bits, &lane) in
                bits.iter_mut().zip(list).filter(|_| feature.is_time() || feature == Feature::MovesLeft)
            {
                let since = if let Feature::Wait(_) = feature { now[usize::from(lane)] } else { 0.0 };
                *bits = match f64::from_bits(*bits) - since {
                    _ if feature == Feature::MovesLeft => *bits - made as u64,
                    time if time.is_finite() => table.nearest_time(time).to_bits(),
                    _ => 0,
                };
            }
            if !std::ptr::eq(lanes, &Mask::ALL) {
                bits.iter_mut()
                    .zip(list)
                    .filter(|&(_, &lane)| !lanes.has(lane.into()))
                    .for_each(|(bits, _)| *bits = 0);
            }
            dispatch!(self.level, simd => kernel!(simd, {
                for (fingerprint, &bits) in fingerprints.iter_mut().zip(&bits[..list.len()]) {
                    *fingerprint = fingerprint.wrapping_add(imprint(position, Value::Int(bits as i64)));
                }
            }));
        }
        fingerprints
    }
}

/// Fills `bits` with those of the value in each lane of the `list`.
fn read_bits(source: LaneSource<'_>, list: &[u16], bits: &mut Lanes<u64>) {
    let lanes = bits.iter_mut().zip(list.iter().map(|&lane| usize::from(lane)));
    match source {
        LaneSource::Lanes(registers, column) if !matches!(column.width, Width::Bit | Width::F64) => {
            let registers: &Registers = registers;
            with_lane_type!(column.width, T => {
                let values = registers.all().lanes::<T>(column);
                lanes.for_each(|(bits, lane)| *bits = values[lane].int() as u64)
            })
        }
        _ => lanes.for_each(|(bits, lane)| *bits = source.get(lane).bits()),
    }
}
