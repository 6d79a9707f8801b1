//! Turns that are taken together: each side plays on its own copy of the columns, and the copies are merged.

use hitcurve_base::error::Result;
use hitcurve_program::fight::{FighterId, PerTeam, SlotId, Team};

use super::columns;
use super::columns::{LaneSource, Update};
use super::live_batches::Batch;
use super::player::Player;
use crate::lanes::{Register, Registers, TapeOperand, Width};
use crate::mask::Mask;

/// A turn in a volley: whose it is, the lanes in which it is due, and its time in the wave.
pub(super) type Shot = (FighterId, Mask, TapeOperand);

/// The memory of the copies.
#[derive(Default)]
pub(super) struct VolleyCopies {
    /// The columns as they stood, where both sides may change them.
    pub before: Registers,
    defenders: Registers,
    /// All the columns as they stood, if a fighter plays best.
    pub at_start: Registers,
}

/// One column of a slot, and whether each side's attacks may change it.
struct Contested {
    fighter: FighterId,
    slot: SlotId,
    column: Register,
    is_changed_by: PerTeam<bool>,
}

impl Player<'_> {
    /// Plays the `shots`, in their order, and judges who is then down. `time` is on the fight's clock, and in a
    /// column that no turn changes.
    pub fn volley(&mut self, batch: &mut Batch, shots: &[Shot], time: TapeOperand) -> Result<()> {
        let (fight, layout) = (self.compiled.fight, &self.compiled.layout);
        if !Team::BOTH.into_iter().all(|team| self.has_any_of(team, shots.iter().map(|shot| shot.0))) {
            return self.shoot(batch, shots, None);
        }
        let contested = self.contested();
        let [mut before, defenders] =
            [&mut self.copies.before, &mut self.copies.defenders].map(std::mem::take);
        let mut other = Batch { fallen_ahead: batch.fallen_ahead, ..Batch::of(defenders, batch.live) };
        [&mut before, &mut other.columns].into_iter().for_each(|copy| layout.batch.reserve(copy));
        let standing = || self.order.iter().filter_map(|&fighter| layout.fighters[fighter].standing);
        let clocks =
            shots.iter().filter_map(|&(fighter, ..)| layout.fighters[fighter].clock.map(|clock| clock.next));
        let began = layout.wave_times.map(|[began, _]| began);
        for column in contested.iter().map(|one| one.column).chain(standing()).chain(clocks).chain(began) {
            columns::copy(self.level, &mut other.columns, column, LaneSource::Lanes(&batch.columns, column));
        }
        for column in contested
            .iter()
            .filter(|one| one.is_changed_by.0 == [true; 2])
            .map(|one| one.column)
            .chain(standing())
        {
            columns::copy(self.level, &mut before, column, LaneSource::Lanes(&batch.columns, column));
        }
        let fallen_ahead = batch.fallen_ahead;

        self.is_deferred = !fight.is_party;
        self.tracer.iter_mut().for_each(|tracer| tracer.is_in_volley = true);
        self.shoot(batch, shots, Some(Team::Attacker))?;
        self.shoot(&mut other, shots, Some(Team::Defender))?;
        self.tracer.iter_mut().for_each(|tracer| tracer.is_in_volley = false);
        self.is_deferred = false;

        let lanes = shots.iter().fold(Mask::NONE, |all, shot| all | shot.1);
        for one in contested.iter().filter(|one| one.is_changed_by[Team::Defender]) {
            self.merge(&mut batch.columns, [&before, &other.columns], one, &lanes);
        }
        // Whoever stood, or was raised on either copy, is judged anew.
        for at in self
            .order
            .iter()
            .filter_map(|&fighter| layout.fighters[fighter].standing)
            .map(|column| column.offset as usize)
        {
            batch.columns.masks[at] = batch.columns.masks[at] | before.masks[at] | other.columns.masks[at];
        }
        batch.fallen_ahead = fallen_ahead;
        (self.copies.before, self.copies.defenders) = (before, other.columns);
        self.judge_all(batch, &lanes, time)?;
        for one in contested.iter().filter(|one| one.is_changed_by.0.contains(&true)) {
            self.check_bounds(batch, one.fighter, &lanes, [one.slot].into_iter())?;
        }
        self.trace_changes(batch);
        Ok(())
    }

    /// Plays the shots of one `side`, or all.
    fn shoot(&mut self, batch: &mut Batch, shots: &[Shot], side: Option<Team>) -> Result<()> {
        let fight = self.compiled.fight;
        for &(fighter, lanes, time) in
            shots.iter().filter(|shot| side.is_none_or(|side| fight.kind_of(shot.0).team == side))
        {
            let lanes = lanes & self.standing(batch, fighter);
            if lanes.has_any() {
                self.take_turn(batch, fighter, lanes, time)?;
            }
        }
        Ok(())
    }

    /// Each column of the wave's slots, once.
    fn contested(&self) -> Vec<Contested> {
        let (fight, layout) = (self.compiled.fight, &self.compiled.layout);
        let is_changed_by = |team: Team, slot: SlotId| {
            let mut attacks =
                fight.kinds.iter().filter(|kind| kind.team == team).flat_map(|kind| kind.turn.attacks());
            let is_wounded = fight.damage.is_some()
                && fight.kinds.iter().any(|kind| kind.team != team && kind.hp == Some(slot));
            let stored_in = |changed: SlotId, is_on_allies: bool| {
                if is_on_allies { fight.slot_for(team, changed) } else { changed }
            };
            is_wounded
                || attacks.any(|(attack, reach)| {
                    attack.changes.iter().any(|&changed| stored_in(changed, reach.is_on_allies()) == slot)
                })
        };
        let mut contested = Vec::new();
        for (slot, owner) in fight.slots.iter_enumerated().map(|(id, slot)| (id, slot.owner)) {
            let is_changed_by = PerTeam::each(|team| is_changed_by(team, slot));
            let holders = owner.map_or(&self.order[..1], |team| fight.side(team, self.wave));
            let of_holder = |&fighter: &FighterId| {
                Some(Contested {
                    fighter,
                    slot,
                    column: layout.fighters[fighter].slots[slot]?,
                    is_changed_by,
                })
            };
            contested.extend(holders.iter().filter_map(of_holder));
        }
        contested
    }

    /// Takes the defenders' changes into a column that holds the attackers'.
    fn merge(
        &self,
        columns: &mut Registers,
        [before, theirs]: [&Registers; 2],
        one: &Contested,
        lanes: &Mask,
    ) {
        let (slot, column) = (&self.compiled.fight.slots[one.slot], one.column);
        let [old, new] = [before, theirs].map(|copy| LaneSource::Lanes(copy, column));
        match column.width {
            _ if !one.is_changed_by[Team::Attacker] => columns::copy(self.level, columns, column, new),
            Width::Bit => {
                let changed = old.truths() ^ new.truths();
                let truths = &mut columns.masks[column.offset as usize];
                *truths = *truths & !changed | new.truths() & changed;
            }
            Width::I16 | Width::I32 | Width::I64 if slot.is_number => {
                columns::update(self.level, Update::Add, columns, column, theirs, column);
                columns::update(self.level, Update::Subtract, columns, column, before, column);
            }
            Width::I16 | Width::I32 | Width::I64 | Width::F64 => {
                for &lane in columns::list(self.level, lanes, &mut [0; _]) {
                    let lane = usize::from(lane);
                    let after = [LaneSource::Lanes(columns, column), new].map(|after| after.get(lane));
                    columns.set(column, lane, slot.merged(old.get(lane), PerTeam(after)));
                }
            }
        }
    }
}
