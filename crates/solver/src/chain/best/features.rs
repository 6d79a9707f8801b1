//! What is known in a set of states, feature by feature.

use hitcurve_data::value::Value;
use hitcurve_program::fight::{Feature, Fight, FighterId, SlotId, Team, TieBreak};

use super::graph::{Graph, Key, MOMENT};
use super::moment::{Moment, Stage};
use crate::chain::party::sides::Sides;

/// A feature, with its value for each part or moment that it depends on.
pub(super) struct Column {
    pub feature: Feature,
    /// The position in a [`Key`] that says its value.
    axis: usize,
    /// Positions in `levels`.
    by_number: Vec<u32>,
    /// Each value that it has, in order.
    pub levels: Vec<Value>,
}

impl Column {
    /// The position among the `levels` of its value in a state.
    #[inline(always)]
    pub fn level(&self, key: Key) -> usize {
        self.by_number[key[self.axis] as usize] as usize
    }

    pub fn value(&self, key: Key) -> Value {
        self.levels[self.level(key)]
    }
}

/// A column for each feature in which these `states` differ. All are of one `wave`, and in each somebody is due.
pub(super) fn columns(graph: &Graph, sides: &mut Sides<'_>, wave: usize, states: &[u32]) -> Vec<Column> {
    sides.wave = wave;
    let counts = [sides.count(Team::Attacker), sides.count(Team::Defender), graph.moments.len()];
    let mut is_met = counts.map(|count| vec![false; count]);
    for &state in states {
        is_met
            .iter_mut()
            .zip(graph.keys[state as usize])
            .for_each(|(is_met, number)| is_met[number as usize] = true);
    }
    let met = is_met.map(|is_met| (0..is_met.len()).filter(|&number| is_met[number]).collect::<Vec<usize>>());
    let column = |feature: Feature| {
        let axis = match feature {
            Feature::Stands(fighter) => sides.start_of(fighter).0,
            Feature::Slot(fighter, slot) => sides.place_of(fighter, slot).0,
            _ => MOMENT,
        };
        let value = |&number: &usize| match feature {
            Feature::Stands(fighter) => {
                Value::Bool(sides.part(Team::BOTH[axis], number)[sides.start_of(fighter).1] == 1)
            }
            Feature::Slot(fighter, slot) => in_part(sides, number, fighter, slot),
            _ => of_moment(sides, &graph.moments[number], feature),
        };
        let values: Vec<Value> = met[axis].iter().map(value).collect();
        let mut levels = values.clone();
        levels.sort_unstable_by_key(|value| value.rank());
        levels.dedup();
        let mut by_number = vec![0; if levels.len() > 1 { counts[axis] } else { return None }];
        for (&number, value) in met[axis].iter().zip(values) {
            by_number[number] = levels.partition_point(|level| level.rank() < value.rank()) as u32;
        }
        Some(Column { feature, axis, by_number, levels })
    };
    all(sides.fight, wave).into_iter().filter_map(column).collect()
}

/// Every feature of a wave, the slots first.
fn all(fight: &Fight<'_>, wave: usize) -> Vec<Feature> {
    let fighters = || Team::BOTH.into_iter().flat_map(|team| fight.side(team, wave)).copied();
    let slots_of = |holder: FighterId, owner: Option<Team>| {
        let mut slots: Vec<SlotId> =
            fight.slots.keys().filter(|&slot| fight.slots[slot].owner == owner).collect();
        slots.sort_by_key(|&slot| fight.kind_of(holder).hp != Some(slot));
        slots.into_iter().map(move |slot| (holder, slot))
    };
    let slots: Vec<(FighterId, SlotId)> = fighters()
        .flat_map(|fighter| slots_of(fighter, Some(fight.kind_of(fighter).team)))
        .chain(slots_of(0.into(), None))
        .collect();
    let mut features: Vec<Feature> =
        slots.iter().map(|&(holder, slot)| Feature::Slot(holder, slot)).collect();
    features.extend([Feature::Time, Feature::WaveStart, Feature::MovesLeft, Feature::Toss]);
    for of_fighter in [Feature::Stands, Feature::Strikes, Feature::Wait, Feature::Rank] {
        features.extend(fighters().map(of_fighter));
    }
    let before = slots.iter().map(|&(holder, slot)| Feature::Before(holder, slot));
    features.extend(before.filter(|_| fight.first == TieBreak::Together));
    features
}

/// A slot's value, where its side is the part with this `number`.
fn in_part(sides: &Sides<'_>, number: usize, holder: FighterId, slot: SlotId) -> Value {
    let (side, at) = sides.place_of(holder, slot);
    sides.fight.slots[slot].first.with_rank(sides.part(Team::BOTH[side], number)[at])
}

fn of_moment(sides: &Sides<'_>, moment: &Moment, feature: Feature) -> Value {
    let rank =
        |fighter: FighterId| moment.clocks.iter().position(|clock| clock.fighter == fighter).unwrap_or(0);
    match feature {
        Feature::Wait(fighter) => Value::Float(moment.clocks[rank(fighter)].wait.unwrap_or_default().get()),
        Feature::Strikes(fighter) => Value::Int(moment.clocks[rank(fighter)].strikes as i64),
        Feature::Rank(fighter) => Value::Int(rank(fighter) as i64),
        Feature::Toss => Value::Bool(moment.first == Team::Attacker),
        Feature::Time => Value::Float(moment.time.get()),
        Feature::WaveStart => Value::Float(moment.wave_start.get()),
        Feature::MovesLeft => Value::Int(if let Stage::Move(left) = moment.stage { left } else { 0 }),
        Feature::Before(holder, slot) => {
            let before = moment.volley.as_ref().expect("each turn is in a volley").before;
            in_part(sides, before[sides.place_of(holder, slot).0], holder, slot)
        }
        Feature::Stands(_) | Feature::Slot(..) => unreachable!("a side's part has {feature:?}"),
    }
}
