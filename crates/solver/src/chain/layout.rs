//! What each fighter reads and changes, and so how a fight's chain may be split and stored.

use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::Program;
use hitcurve_program::fight::{
    Delay, Down, Fight, FightValue, Load, Measure, PerTeam, SlotId, Team, TieBreak,
};
use hitcurve_rules::OutputId;
use hitcurve_rules::range::Range;

use super::states::StateKey;
use crate::scalar::evaluate;

/// An axis of hit points repays its gaps if the damage spans no more than this.
const NARROW: f64 = 256.0;
/// Wider damage suits an axis if it takes at least one value in so many of those that it spans.
const SPARSEST: f64 = 64.0;

/// What a state of the fight's chain holds, and how it is stored.
pub(super) struct StateLayout<'a> {
    pub fight: &'a Fight<'a>,
    /// The outputs whose totals are part of a state.
    pub carried: Vec<OutputId>,
    /// The outputs whose mean totals are wanted.
    pub summed: Vec<OutputId>,
    /// The slots that a measure reads as the fight ends.
    pub ended: Vec<SlotId>,
    /// Whether a measure reads when the attacker would next strike.
    pub has_elapsed: bool,
    /// Whether a measure reads each fighter's hit points at the end, and whether one formula reads both.
    pub reads_hp: PerTeam<bool>,
    pub reads_both_hp: bool,
    /// Each fighter's slot of hit points, if it is an axis of the [blocks](super::block).
    pub axes: PerTeam<Option<SlotId>>,
}

/// The outputs whose totals a formula reads.
pub(super) fn totals_read(program: &Program<'_>) -> impl Iterator<Item = OutputId> {
    program.loads().filter_map(|(_, load)| match load {
        Load::Ended(FightValue::Total(output)) => Some(output),
        _ => None,
    })
}

pub(super) fn totals_in_formulas(fight: &Fight<'_>) -> Vec<OutputId> {
    let mut totals = Vec::new();
    for (measure, _) in &fight.measures {
        if let Measure::Formula(formula) = measure {
            totals.extend(totals_read(formula));
        }
    }
    totals.sort();
    totals.dedup();
    totals
}

fn loads(program: &Program<'_>, wanted: Load) -> bool {
    program.loads().any(|(_, load)| load == wanted)
}

pub(super) fn width(range: Range) -> f64 {
    range.high.float() - range.low.float()
}

impl<'a> StateLayout<'a> {
    pub fn new(fight: &'a Fight<'a>, carried: Vec<OutputId>) -> Self {
        let mut summed = fight.averaged.clone();
        for (measure, _) in &fight.measures {
            if let Measure::Value(FightValue::Total(output)) = measure {
                summed.push(*output);
            }
        }
        let is_measured = |wanted: FightValue| fight.measured().any(|value| value == wanted);
        let ended = fight.slots.keys().filter(|&slot| is_measured(FightValue::Slot(slot))).collect();
        Self {
            fight,
            carried,
            summed,
            ended,
            has_elapsed: is_measured(FightValue::Elapsed),
            reads_hp: PerTeam::each(|team| is_measured(FightValue::HpLeft(team))),
            reads_both_hp: fight.measures.iter().any(|(measure, _)| {
                Team::BOTH.iter().all(|&team| measure.reads().contains(&FightValue::HpLeft(team)))
            }),
            axes: PerTeam::default(),
        }
    }

    pub fn first_state(&self) -> StateKey {
        let slots = self.fight.slots.iter().map(|slot| slot.first.rank());
        slots.chain(self.carried.iter().map(|_| 0)).collect()
    }

    #[inline]
    pub fn value(&self, state: &[i64], slot: SlotId) -> Value {
        self.fight.slots[slot].first.with_rank(state[usize::from(slot)])
    }

    /// What a program loads, of a state and the clock.
    #[inline]
    pub fn load(&self, state: &[i64], time: f64, load: Load) -> Value {
        match load {
            Load::Slot(slot) => self.value(state, slot),
            Load::Clock => Value::Float(time),
            _ => unreachable!("a duel's attack and its `down` do not load {load:?}"),
        }
    }

    pub fn is_down(&self, team: Team, state: &[i64], time: f64) -> Result<bool> {
        Ok(match &self.fight.duellist(team).down {
            Down::Never => false,
            Down::AtMost(slot, most) => self.value(state, *slot).order(*most).is_le(),
            Down::When(program) => evaluate(program, |load| self.load(state, time, load))?.is_true(),
        })
    }

    pub fn is_down_at_first(&self) -> Result<PerTeam<bool>> {
        PerTeam::try_each(|team| self.is_down(team, &self.first_state(), 0.0))
    }

    /// Bounds on one of the outputs of a fighter's attack.
    pub fn output_range(&self, team: Team, output: OutputId) -> Option<Range> {
        Some(self.fight.duellist(team).attack()?.yields[usize::from(output)])
    }

    /// The hit points that a fighter's damage is taken off.
    pub fn target(&self, team: Team) -> Option<SlotId> {
        self.fight.duellist(team).attack()?;
        self.fight.damage.and(self.fight.duellist(team.other()).hp)
    }

    /// Whether a fighter's rules or delay read or change the slot. Taking off the damage does not count.
    pub fn uses(&self, team: Team, slot: SlotId) -> bool {
        let fighter = self.fight.duellist(team);
        let Some(attack) = fighter.attack() else { return false };
        fighter.changes().contains(&slot) || loads(attack, Load::Slot(slot)) || self.delay_reads(team, slot)
    }

    pub fn changes(&self, team: Team, slot: SlotId) -> bool {
        self.fight.duellist(team).changes().contains(&slot) || self.target(team) == Some(slot)
    }

    /// Whether a turn of the `striker` can change whether `team` is down.
    pub fn may_fell(&self, striker: Team, team: Team) -> bool {
        match &self.fight.duellist(team).down {
            Down::Never => false,
            Down::AtMost(slot, _) => self.changes(striker, *slot),
            Down::When(program) => program.loads().any(|(_, load)| match load {
                Load::Slot(slot) => self.changes(striker, slot),
                _ => self.fight.duellist(striker).attack().is_some(),
            }),
        }
    }

    /// Whether each fighter's turns are a chain of their own, which ends when the other fighter is down.
    pub fn is_race(&self) -> bool {
        let fight = self.fight;
        Team::BOTH.into_iter().all(|team| {
            let fighter = fight.duellist(team);
            let other = team.other();
            let is_shared =
                |slot| self.uses(other, slot) || self.changes(other, slot) || fighter.hp == Some(slot);
            fighter.attack().is_some()
                && !self.may_fell(team, team)
                && !fight.slots.keys().any(|slot| self.changes(team, slot) && is_shared(slot))
                && (fight.first != TieBreak::Together || matches!(fighter.every, Delay::Fixed(_)))
        })
    }

    /// Makes an axis of the hit points that a fighter strikes at, if they suit one. `damages` is how many different
    /// ones its first attack has.
    pub fn choose_axis(&mut self, striker: Team, damages: usize) {
        let (fight, owner) = (self.fight, striker.other());
        let Some(slot) = self.target(striker).filter(|&slot| self.is_shifted(slot)) else { return };
        let Some(damage) = fight.damage.and_then(|damage| self.output_range(striker, damage)) else { return };
        let has_plain_down_test = Team::BOTH.into_iter().all(|tested| match &fight.duellist(tested).down {
            Down::Never => true,
            Down::AtMost(read, most) => *read != slot || tested == owner && matches!(most, Value::Int(_)),
            Down::When(program) => !loads(program, Load::Slot(slot)),
        });
        // A delay needs one value of what it reads, which it would not have after the damage.
        let is_timed = self.delay_reads(striker, slot)
            || fight.first == TieBreak::Together && self.delay_reads(owner, slot);
        let is_dense =
            width(damage).min(width(fight.slots[slot].range)) <= NARROW.max(damages as f64 * SPARSEST);
        let is_apart = !self.ended.contains(&slot) && fight.duellist(striker).hp != Some(slot);
        if is_dense && has_plain_down_test && !is_timed && is_apart {
            self.axes[owner] = Some(slot);
        }
    }

    /// The fighter whose axis the slot is, if it is one.
    #[inline]
    pub fn axis_of(&self, slot: SlotId) -> Option<Team> {
        Team::BOTH.into_iter().find(|&owner| self.axes[owner] == Some(slot))
    }

    /// Gives the slots that are axes these values in `state`.
    #[inline]
    pub fn set_axes(&self, state: &mut [i64], values: PerTeam<i64>) {
        for owner in Team::BOTH {
            self.axes[owner].into_iter().for_each(|slot| state[usize::from(slot)] = values[owner]);
        }
    }

    /// The most hit points that leave a fighter down, if they are an axis and decide that.
    #[inline]
    pub fn threshold(&self, team: Team) -> Option<i64> {
        match self.fight.duellist(team).down {
            Down::AtMost(slot, most) if self.axes[team] == Some(slot) => Some(most.int()),
            _ => None,
        }
    }

    /// Whether the slot is whole hit points. A transition row holds how far an attack moves those, and not where
    /// they end, so that neighbouring values can share the row.
    #[inline]
    pub fn is_shifted(&self, slot: SlotId) -> bool {
        self.fight.kinds.iter().any(|fighter| fighter.hp == Some(slot))
            && matches!(self.fight.slots[slot].first, Value::Int(_))
    }

    pub fn delay_reads(&self, team: Team, slot: SlotId) -> bool {
        matches!(&self.fight.duellist(team).every, Delay::Varying(delay) if loads(delay, Load::Slot(slot)))
    }
}
