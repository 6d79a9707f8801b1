//! `play` lists whose entries have one threshold at most, and the choice that such a list makes in each state.

use std::ops::Range;

use hitcurve_data::value::{Type, Value};
use hitcurve_program::fight::{Fight, FighterId, KindId, SlotId, Team, time_after};
use hitcurve_rules::{Reach, StatId};

use super::BestPlay;
use super::graph::parts_of;
use crate::chain::party::sides::{Sides, State};

/// A reading with more values than this gets no threshold.
const MOST_LEVELS: usize = u16::MAX as usize;

/// A number that an entry's condition can read.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// The fighter's own slot, or one that all share.
    Own(SlotId),
    /// The candidate's.
    OfTarget(SlotId),
    Clock,
    Foes,
    Allies,
}

/// How an entry picks among its candidates.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    First,
    Weakest,
    Strongest,
}

/// An entry of a list.
pub struct Rule {
    /// The position of its move.
    pub position: usize,
    /// `None` where there is never more than one candidate.
    pub aim: Option<Aim>,
    pub threshold: Option<Threshold>,
}

/// A condition that holds up to some value, or from the next on.
pub struct Threshold {
    pub reading: Reading,
    pub holds_below: bool,
    /// The greatest value on the lower side, and the least on the upper.
    pub between: [Value; 2],
}

/// A [`Rule`] while it is searched for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub position: u8,
    pub aim: u8,
    pub test: Option<Test>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Test {
    /// The position of its gauge.
    pub gauge: usize,
    pub holds_below: bool,
    /// The last level on the lower side.
    pub level: u16,
}

/// One reading, in each option.
pub(super) struct Gauge {
    reading: Reading,
    /// Each value that it has, in order.
    pub values: Vec<Value>,
    /// For each option, a position among those.
    pub levels: Vec<u16>,
}

/// The states in which one kind chooses. Their choices are the *options*, which are numbered in a row.
pub(super) struct Situations {
    pub states: Vec<u32>,
    /// Where each state's options begin, and last where they end.
    first_options: Vec<u32>,
    /// For each option, the position of its move.
    positions: Vec<u8>,
    /// For each move: its aims, and whether a condition on its target leaves the rest of it alone.
    pub moves: Vec<(Vec<Option<Aim>>, bool)>,
    pub gauges: Vec<Gauge>,
    /// The level of the hit points of each option's target.
    hit_points: Vec<u16>,
}

impl Situations {
    pub fn of(best: &BestPlay<'_>, kind: KindId) -> Self {
        let (fight, graph) = (best.game.fight, &best.game.graph);
        let own = best.deciders().iter().filter(|decider| fight.fighters[decider.fighter] == kind);
        let states: Vec<u32> = own.flat_map(|decider| &decider.states).copied().collect();
        let readings = readings(fight, kind);
        let (mut first_options, mut positions, mut hit_points) = (vec![0], Vec::new(), Vec::new());
        let mut values: Vec<Vec<Value>> = vec![Vec::new(); readings.len()];
        let mut sides = best.game.sides.borrow_mut();
        for &number in &states {
            let (key, moment) = (graph.keys[number as usize], graph.moment(number));
            sides.wave = moment.wave;
            let (fighter, state) = (moment.due[0], sides.state(parts_of(key)));
            let clock = time_after(moment.wave_start.get(), moment.time.get());
            let foe = sides.standing(&state, fight.kinds[kind].team.other()).next().unwrap_or(fighter);
            for pick in graph.choices_of(number).map(|choice| graph.pick(choice)) {
                let target = pick.target().unwrap_or(foe);
                positions.push(pick.position);
                let hp = fight.kind_of(target).hp.map_or(0.0, |hp| sides.get(&state, target, hp).float());
                hit_points.push(Value::Float(hp));
                for (&reading, values) in readings.iter().zip(&mut values) {
                    values.push(read(&sides, &state, [fighter, target], clock, reading));
                }
            }
            first_options.push(positions.len() as u32);
        }
        let gauges =
            readings.into_iter().zip(values).filter_map(|(reading, values)| Gauge::of(reading, &values));
        let hit_points = Gauge::of(Reading::Foes, &hit_points).map_or(Vec::new(), |gauge| gauge.levels);
        let moves =
            moves(fight, kind, !hit_points.is_empty() && fight.kinds.iter().all(|kind| kind.hp.is_some()));
        Self { states, first_options, positions, moves, gauges: gauges.collect(), hit_points }
    }

    pub fn options(&self, situation: usize) -> Range<usize> {
        self.first_options[situation] as usize..self.first_options[situation + 1] as usize
    }

    /// Whether an entry of the move at this `position` may have a threshold on a gauge.
    pub fn may_test(&self, position: u8, gauge: &Gauge) -> bool {
        self.moves[usize::from(position)].1 || !matches!(gauge.reading, Reading::OfTarget(_))
    }

    /// The option that an entry takes, if it finds a candidate.
    #[inline]
    pub fn taken_by(&self, Entry { position, aim, test }: Entry, situation: usize) -> Option<usize> {
        let passes = |&option: &usize| {
            self.positions[option] == position
                && test.is_none_or(|test| {
                    (self.gauges[test.gauge].levels[option] <= test.level) == test.holds_below
                })
        };
        let mut candidates = self.options(situation).filter(passes);
        match self.moves[usize::from(position)].0[usize::from(aim)] {
            None | Some(Aim::First) => candidates.next(),
            Some(Aim::Weakest) => candidates.min_by_key(|&option| self.hit_points[option]),
            Some(Aim::Strongest) => {
                candidates.min_by_key(|&option| std::cmp::Reverse(self.hit_points[option]))
            }
        }
    }

    /// The position of the entry that a `list` takes, or its length for the wait, and the option. `None` if it comes to a
    /// wait that is not on offer.
    #[inline]
    pub fn taken(&self, list: &[Entry], situation: usize) -> Option<(usize, usize)> {
        let wait = Entry { position: self.moves.len() as u8 - 1, aim: 0, test: None };
        list.iter()
            .chain([&wait])
            .enumerate()
            .find_map(|(at, &entry)| Some((at, self.taken_by(entry, situation)?)))
    }

    pub fn rule(&self, Entry { position, aim, test }: Entry) -> Rule {
        let threshold = |Test { gauge, holds_below, level }: Test| {
            let Gauge { reading, values, .. } = &self.gauges[gauge];
            Threshold {
                reading: *reading,
                holds_below,
                between: [0, 1].map(|next| values[usize::from(level) + next]),
            }
        };
        let position = usize::from(position);
        Rule { position, aim: self.moves[position].0[usize::from(aim)], threshold: test.map(threshold) }
    }
}

impl Gauge {
    /// `None` if the `values` are all one, or too many.
    fn of(reading: Reading, values: &[Value]) -> Option<Self> {
        let distinct: rustc_hash::FxHashSet<i64> = values.iter().map(|value| value.rank()).collect();
        let mut ranks: Vec<i64> = distinct.into_iter().collect();
        ranks.sort_unstable();
        let level = |value: &Value| ranks.partition_point(|&rank| rank < value.rank()) as u16;
        (2..=MOST_LEVELS).contains(&ranks.len()).then(|| Self {
            reading,
            values: ranks.iter().map(|&rank| values[0].with_rank(rank)).collect(),
            levels: values.iter().map(level).collect(),
        })
    }
}

/// All that a `play` of the `kind` can hold against a number.
fn readings(fight: &Fight<'_>, kind: KindId) -> Vec<Reading> {
    let foes = fight.kinds[kind].team.other();
    let named = fight
        .slots
        .iter_enumerated()
        .filter(|(_, slot)| slot.stat.is_some() && (slot.is_number || matches!(slot.first, Value::Bool(_))));
    let mut readings: Vec<Reading> = named
        .map(|(id, slot)| if slot.owner == Some(foes) { Reading::OfTarget(id) } else { Reading::Own(id) })
        .collect();
    readings.extend(fight.clock.map(|_| Reading::Clock));
    readings.extend([Reading::Foes, Reading::Allies].into_iter().filter(|_| fight.is_party));
    readings
}

/// A reading as the rules see it. An int stat has hit points rounded up, and the time rounded down.
fn read(
    sides: &Sides<'_>,
    state: &State,
    [fighter, target]: [FighterId; 2],
    clock: f64,
    reading: Reading,
) -> Value {
    let (fight, team) = (sides.fight, sides.fight.kind_of(fighter).team);
    let is_whole = |stat: Option<StatId>| stat.is_some_and(|stat| fight.rules.inputs[stat].ty == Type::Int);
    let of = |holder: FighterId, slot: SlotId| match sides.get(state, holder, slot) {
        Value::Float(value) if is_whole(fight.slots[slot].stat) => Value::Int(value.ceil() as i64),
        value => value,
    };
    let count = |team: Team| Value::Int(sides.standing(state, team).count() as i64);
    match reading {
        Reading::Own(slot) => of(fighter, slot),
        Reading::OfTarget(slot) => of(target, slot),
        Reading::Clock if is_whole(fight.clock) => Value::Int((clock + 1e-5) as i64),
        Reading::Clock => Value::Float(clock),
        Reading::Foes => count(team.other()),
        Reading::Allies => count(team),
    }
}

/// For each of the `kind`'s moves: its aims, and whether a condition may read its target.
fn moves(fight: &Fight<'_>, kind: KindId, has_hit_points: bool) -> Vec<(Vec<Option<Aim>>, bool)> {
    let (team, turn) = (fight.kinds[kind].team, &fight.kinds[kind].turn);
    let is_several = |team: Team| (0..fight.waves.len()).any(|wave| fight.side(team, wave).len() > 1);
    let of_move = |(reach, picks_target): (Reach, bool)| {
        let has_several = is_several(if reach.is_on_allies() { team } else { team.other() });
        let aims = match (picks_target && has_several, has_hit_points) {
            (false, _) => vec![None],
            (true, false) => vec![Some(Aim::First)],
            (true, true) => [Aim::Weakest, Aim::First, Aim::Strongest].map(Some).into(),
        };
        // A wait has no target to read in a party, and a fallen one is read from 0.
        let has_one_foe = !(has_several || reach.is_on_allies() || reach == Reach::Nobody && fight.is_party);
        (aims, picks_target && reach != Reach::Fallen || has_one_foe)
    };
    turn.moves.iter().zip(&turn.offers).map(|(one, offer)| of_move((one.reach, offer.picks_target))).collect()
}
