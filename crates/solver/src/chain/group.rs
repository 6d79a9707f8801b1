//! Lumps together the states in which fights end, forgetting all that no measure can read.

use hitcurve_data::value::Value;
use hitcurve_program::fight::{PerTeam, Team};
use smallvec::{SmallVec, smallvec};

use super::block::{Block, View};
use super::effort::ChainResult;
use super::layout::StateLayout;
use super::queue::Moment;
use super::states::{OrderedMap, StateKey};

/// The distribution of a fighter's hit points within a group.
pub(super) type HpLeft = SmallVec<[(Value, f64); 1]>;

/// Fights that end alike but for the fighters' hit points, which are independent within the group.
pub(super) struct EndGroup {
    pub chance: f64,
    pub is_down: PerTeam<bool>,
    pub strikes: u64,
    /// The rank of each total that is carried.
    pub totals: StateKey,
    /// The time of the last attack, if no strikes are left.
    pub last: Option<f64>,
    /// When the attacker would next strike.
    pub resume: f64,
    /// The rank of each slot that is read at the end.
    pub ends: StateKey,
    pub hp_left: PerTeam<HpLeft>,
}

impl EndGroup {
    /// The group of a fight that is over before any attack.
    pub fn at_first(layout: &StateLayout<'_>, is_down: PerTeam<bool>) -> Self {
        let state = layout.first_state();
        Self {
            chance: 1.0,
            is_down,
            strikes: 0,
            totals: StateKey::from_slice(&state[layout.fight.slots.len()..]),
            last: None,
            resume: layout.fight.duellist(Team::Attacker).start,
            ends: ends(layout, &state),
            hp_left: PerTeam::each(|team| smallvec![(hp_left(layout, &state, team), 1.0)]),
        }
    }
}

fn ends(layout: &StateLayout<'_>, state: &[i64]) -> StateKey {
    layout.ended.iter().map(|&slot| state[usize::from(slot)]).collect()
}

fn hp_left(layout: &StateLayout<'_>, state: &[i64], team: Team) -> Value {
    let Some(slot) = layout.fight.duellist(team).hp else { return Value::Int(0) };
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
}

/// What has been added to one [`EndGroup`] so far.
struct PartialGroup {
    chance: f64,
    /// Each fighter's hit points, where they are the same throughout the group.
    hp_left: PerTeam<Value>,
    /// Where they are not, the chance of each value, as one line.
    marginals: PerTeam<Block>,
}

/// Lumps states into [`EndGroup`]s.
pub(super) struct EndGroups<'a> {
    layout: &'a StateLayout<'a>,
    groups: OrderedMap<EndGroupKey, PartialGroup>,
}

impl<'a> EndGroups<'a> {
    pub fn new(layout: &'a StateLayout<'a>) -> Self {
        Self { layout, groups: OrderedMap::default() }
    }

    /// Adds `states` times `weight`, which together have this `chance`.
    pub fn add(
        &mut self,
        moment: &Moment,
        is_down: PerTeam<bool>,
        state: &[i64],
        states: View<'_>,
        weight: f64,
        chance: f64,
    ) -> ChainResult {
        let layout = self.layout;
        let is_spread = PerTeam::each(|axis| {
            layout.reads_hp[axis] && layout.axes[axis].is_some() && states.high(axis) > 0
        });
        let outer = Team::Attacker;
        // A formula that reads both fighters' hit points needs them jointly, so one of them goes into the key.
        let is_joint = layout.reads_both_hp && is_spread[outer];
        if is_joint && states.high(outer) > states.low[outer] {
            for line in (states.low[outer]..=states.high(outer)).map(|hp| states.between(outer, hp, hp)) {
                self.add(moment, is_down, state, line, weight, line.chance() * weight)?;
            }
            return Ok(());
        }
        let hp_left = PerTeam::each(|team| match layout.axes[team] {
            _ if is_joint && team == outer => Value::Int(states.low[outer]),
            _ if is_spread[team] => Value::Int(-1),
            None if layout.reads_hp[team] => hp_left(layout, state, team),
            _ => Value::Int(0),
        });
        let key = EndGroupKey {
            is_down: is_down.0,
            strikes: moment.strikes[Team::Attacker],
            totals: StateKey::from_slice(&state[layout.fight.slots.len()..]),
            last: moment.last.map(f64::to_bits),
            resume: moment.resume.to_bits(),
            ends: ends(layout, state),
            hp_left: hp_left.0.map(Value::bits),
        };
        let blank = || PartialGroup { chance: 0.0, hp_left, marginals: PerTeam::default() };
        let group = self.groups.entry(key).or_insert_with(blank);
        group.chance += chance;
        for axis in Team::BOTH.into_iter().filter(|&axis| is_spread[axis] && !(is_joint && axis == outer)) {
            group.marginals[axis].add(View::line(states.low[axis], &states.marginal(axis)), weight)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<EndGroup> {
        let group =
            |(key, PartialGroup { chance, hp_left, marginals }): (EndGroupKey, PartialGroup)| EndGroup {
                chance,
                is_down: PerTeam(key.is_down),
                strikes: key.strikes,
                totals: key.totals,
                last: key.last.map(f64::from_bits),
                resume: f64::from_bits(key.resume),
                ends: key.ends,
                hp_left: PerTeam::each(|team| match marginals[team].whole() {
                    line if line.is_empty() => smallvec![(hp_left[team], 1.0)],
                    line => shares_from_zero(line, chance),
                }),
            };
        self.groups.into_iter().filter(|(_, group)| group.chance > 0.0).map(group).collect()
    }
}

/// Each of a `line`'s hit points with its share of `chance`. Those below 0 count as 0.
fn shares_from_zero(line: View<'_>, chance: f64) -> HpLeft {
    let along = Team::Defender;
    let (none, some) = (line.between(along, i64::MIN, 0), line.between(along, 1, i64::MAX));
    let each = [(0, none.chance())].into_iter().chain((some.low[along]..).zip(some.marginal(along)));
    each.filter(|&(_, part)| part > 0.0).map(|(hp, part)| (Value::Int(hp), part / chance)).collect()
}
