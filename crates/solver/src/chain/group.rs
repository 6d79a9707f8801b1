//! States, with all forgotten that no measure can read.

use hitcurve_data::value::Value;
use hitcurve_program::fight::{Side, Sides, SlotId};
use smallvec::{SmallVec, smallvec};

use super::crowd::{State, Table};
use super::effort::Playing;
use super::layout::Layout;
use super::line::{Line, Stretch};
use super::queue::Moment;

/// Each value with its share of the group.
pub(super) type HpLeft = SmallVec<[(Value, f64); 1]>;

/// Fights that end alike but for their hit points, which are independent within it.
pub(super) struct Group {
    pub chance: f64,
    pub is_down: Sides<bool>,
    pub strikes: u64,
    /// The rank of each total that is carried.
    pub totals: State,
    /// The time of the last attack, if no strikes are left.
    pub last: Option<f64>,
    /// When the attacker would next strike.
    pub resume: f64,
    /// The rank of each slot that is read at the end.
    pub ends: State,
    pub hp_left: Sides<HpLeft>,
}

impl Group {
    pub fn at_first(layout: &Layout<'_>, is_down: Sides<bool>) -> Self {
        let state = layout.first_state();
        Self {
            chance: 1.0,
            is_down,
            strikes: 0,
            totals: State::from_slice(&state[layout.fight.slots.len()..]),
            last: None,
            resume: layout.fight.fighters[Side::Attacker].start,
            ends: ends(layout, &state),
            hp_left: Sides::each(|side| smallvec![(hp_left(layout, &state, side), 1.0)]),
        }
    }
}

fn ends(layout: &Layout<'_>, state: &[i64]) -> State {
    layout.ended.iter().map(|&slot| state[usize::from(slot)]).collect()
}

fn hp_left(layout: &Layout<'_>, state: &[i64], side: Side) -> Value {
    let Some(slot) = layout.fight.fighters[side].hp else { return Value::Int(0) };
    let hp = layout.value(state, slot);
    hp.max(hp.with_rank(0))
}

#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    is_down: [bool; 2],
    strikes: u64,
    totals: State,
    last: Option<u64>,
    resume: u64,
    ends: State,
    hp_left: [u64; 2],
    line: Option<SlotId>,
}

pub(super) struct Groups<'a> {
    layout: &'a Layout<'a>,
    lines: Table<Likeness, (Sides<Value>, Line)>,
}

impl<'a> Groups<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        Self { layout, lines: Table::default() }
    }

    pub fn add(
        &mut self,
        moment: &Moment,
        is_down: Sides<bool>,
        state: &[i64],
        stretch: Stretch<'_>,
        weight: f64,
    ) -> Playing {
        let hp = Sides::each(|side| hp_left(self.layout, state, side));
        let likeness = Likeness {
            is_down: is_down.0,
            strikes: moment.strikes[Side::Attacker],
            totals: State::from_slice(&state[self.layout.fight.slots.len()..]),
            last: moment.last.map(f64::to_bits),
            resume: moment.resume.to_bits(),
            ends: ends(self.layout, state),
            hp_left: hp.0.map(Value::bits),
            line: moment.line,
        };
        self.lines.entry(likeness).or_insert_with(|| (hp, Line::default())).1.add(stretch, weight)
    }

    pub fn finish(self) -> Vec<Group> {
        let fighters = &self.layout.fight.fighters;
        let group = |(likeness, (hp, line)): (Likeness, (Sides<Value>, Line))| {
            let chance = line.whole().chance();
            let hp_left = Sides::each(|side| {
                if likeness.line.is_none() || likeness.line != fighters[side].hp {
                    return smallvec![(hp[side], 1.0)];
                }
                let (none, some) = line.whole().split(0);
                let mut shares = HpLeft::with_capacity(some.chances.len() + 1);
                shares
                    .extend(Some((Value::Int(0), none.chance() / chance)).filter(|&(_, share)| share > 0.0));
                shares.extend(some.entries().map(|(hp, part)| (Value::Int(hp), part / chance)));
                shares
            });
            Group {
                chance,
                is_down: Sides(likeness.is_down),
                strikes: likeness.strikes,
                totals: likeness.totals,
                last: likeness.last.map(f64::from_bits),
                resume: f64::from_bits(likeness.resume),
                ends: likeness.ends,
                hp_left,
            }
        };
        self.lines.into_iter().map(group).filter(|group| group.chance > 0.0).collect()
    }
}
