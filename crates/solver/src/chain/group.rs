//! Lumps together the states in which fights end, forgetting all that no measure can read.

use hitcurve_data::value::Value;
use hitcurve_program::fight::{FighterId, PerFighter, SlotId};
use smallvec::{SmallVec, smallvec};

use super::effort::ChainResult;
use super::hp_vector::{HpSlice, HpVector};
use super::layout::StateLayout;
use super::queue::Moment;
use super::states::{OrderedMap, StateKey};

/// The distribution of a fighter's hit points within a group.
pub(super) type HpLeft = SmallVec<[(Value, f64); 1]>;

/// Fights that end alike but for the fighters' hit points, which are independent within the group.
pub(super) struct EndGroup {
    pub chance: f64,
    pub is_down: PerFighter<bool>,
    pub strikes: u64,
    /// The rank of each total that is carried.
    pub totals: StateKey,
    /// The time of the last attack, if no strikes are left.
    pub last: Option<f64>,
    /// When the attacker would next strike.
    pub resume: f64,
    /// The rank of each slot that is read at the end.
    pub ends: StateKey,
    pub hp_left: PerFighter<HpLeft>,
}

impl EndGroup {
    /// The group of a fight that is over before any attack.
    pub fn at_first(layout: &StateLayout<'_>, is_down: PerFighter<bool>) -> Self {
        let state = layout.first_state();
        Self {
            chance: 1.0,
            is_down,
            strikes: 0,
            totals: StateKey::from_slice(&state[layout.fight.slots.len()..]),
            last: None,
            resume: layout.fight.fighters[FighterId::ATTACKER].start,
            ends: ends(layout, &state),
            hp_left: PerFighter::each(|fighter_id| smallvec![(hp_left(layout, &state, fighter_id), 1.0)]),
        }
    }
}

fn ends(layout: &StateLayout<'_>, state: &[i64]) -> StateKey {
    layout.ended.iter().map(|&slot| state[usize::from(slot)]).collect()
}

fn hp_left(layout: &StateLayout<'_>, state: &[i64], fighter_id: FighterId) -> Value {
    let Some(slot) = layout.fight.fighters[fighter_id].hp else { return Value::Int(0) };
    let hp = layout.value(state, slot);
    hp.max(hp.with_rank(0))
}

/// All that the states of one [`EndGroup`] have in common, with floats as bits.
#[derive(PartialEq, Eq, Hash)]
struct EndGroupKey {
    is_down: [bool; 2],
    strikes: u64,
    totals: StateKey,
    last: Option<u64>,
    resume: u64,
    ends: StateKey,
    hp_left: [u64; 2],
    vector_slot: Option<SlotId>,
}

/// Lumps states into [`EndGroup`]s.
pub(super) struct EndGroups<'a> {
    layout: &'a StateLayout<'a>,
    vectors: OrderedMap<EndGroupKey, (PerFighter<Value>, HpVector)>,
}

impl<'a> EndGroups<'a> {
    pub fn new(layout: &'a StateLayout<'a>) -> Self {
        Self { layout, vectors: OrderedMap::default() }
    }

    pub fn add(
        &mut self,
        moment: &Moment,
        is_down: PerFighter<bool>,
        state: &[i64],
        slice: HpSlice<'_>,
        weight: f64,
    ) -> ChainResult {
        let hp = PerFighter::each(|fighter_id| hp_left(self.layout, state, fighter_id));
        let key = EndGroupKey {
            is_down: is_down.0,
            strikes: moment.strikes[FighterId::ATTACKER],
            totals: StateKey::from_slice(&state[self.layout.fight.slots.len()..]),
            last: moment.last.map(f64::to_bits),
            resume: moment.resume.to_bits(),
            ends: ends(self.layout, state),
            hp_left: hp.0.map(Value::bits),
            vector_slot: moment.vector_slot,
        };
        self.vectors.entry(key).or_insert_with(|| (hp, HpVector::default())).1.add(slice, weight)
    }

    pub fn finish(self) -> Vec<EndGroup> {
        let fighters = &self.layout.fight.fighters;
        let group = |(key, (hp, vector)): (EndGroupKey, (PerFighter<Value>, HpVector))| {
            let chance = vector.whole().chance();
            let hp_left = PerFighter::each(|fighter_id| {
                if key.vector_slot.is_none() || key.vector_slot != fighters[fighter_id].hp {
                    return smallvec![(hp[fighter_id], 1.0)];
                }
                let (none, some) = vector.whole().split(0);
                let mut shares = HpLeft::with_capacity(some.chances.len() + 1);
                shares
                    .extend(Some((Value::Int(0), none.chance() / chance)).filter(|&(_, share)| share > 0.0));
                shares.extend(some.entries().map(|(hp, part)| (Value::Int(hp), part / chance)));
                shares
            });
            EndGroup {
                chance,
                is_down: PerFighter(key.is_down),
                strikes: key.strikes,
                totals: key.totals,
                last: key.last.map(f64::from_bits),
                resume: f64::from_bits(key.resume),
                ends: key.ends,
                hp_left,
            }
        };
        self.vectors.into_iter().map(group).filter(|group| group.chance > 0.0).collect()
    }
}
