//! The state of a wave: the slots of each side's fighters. Each side's are numbered as they are met.

use hitcurve_base::index::List;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Fight, FighterId, PerTeam, SlotId, Team};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::chain::states::OrderedMap;

/// For each side: whether each fighter stands, and then the rank of each of its slots. The attackers' ends with the
/// slots that all share. Then, for each side, the number of what a delay [reads](super::walks::Walks::watched) of its last
/// attack, which is no part of a numbered state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::chain) struct State(pub [Vec<i64>; 2], pub [Option<u32>; 2]);

pub(in crate::chain) type Distribution = OrderedMap<State, f64>;

/// Takes the states that something leads to.
pub(in crate::chain) trait Sink {
    fn add(&mut self, state: State, chance: f64);
}

impl Sink for Distribution {
    fn add(&mut self, state: State, chance: f64) {
        *self.entry(state).or_default() += chance;
    }
}

/// Keeps equal states apart, in the order in which they come.
impl Sink for Vec<(State, f64)> {
    fn add(&mut self, state: State, chance: f64) {
        self.push((state, chance));
    }
}

/// A state as the number of each side's part.
pub(in crate::chain) type Numbered = PerTeam<usize>;

/// Where a wave's states keep each value, and the parts that have been met.
pub(in crate::chain) struct Sides<'f> {
    pub fight: &'f Fight<'f>,
    pub wave: usize,
    /// Each slot's position among its owner's, or among the shared ones.
    positions: List<SlotId, usize>,
    /// The values of one fighter.
    strides: PerTeam<usize>,
    met: PerTeam<IndexSet<Vec<i64>, FxBuildHasher>>,
    /// The numbers of the parts in which nobody stands.
    pub beaten: PerTeam<Vec<usize>>,
    may_revive: bool,
}

impl<'f> Sides<'f> {
    pub fn new(fight: &'f Fight<'f>, wave: usize) -> Self {
        let count = |owner: Option<Team>, end: usize| {
            fight.slots.raw[..end].iter().filter(|slot| slot.owner == owner).count()
        };
        Self {
            fight,
            wave,
            positions: fight.slots.iter().enumerate().map(|(at, slot)| count(slot.owner, at)).collect(),
            strides: PerTeam::each(|team| 1 + count(Some(team), fight.slots.len())),
            met: PerTeam::default(),
            beaten: PerTeam::default(),
            may_revive: fight.may_revive(),
        }
    }

    /// The state in which all stand, with their first values.
    pub fn at_first(&self) -> State {
        let fight = self.fight;
        let slots =
            |owner: Option<Team>| fight.slots.keys().filter(move |&slot| fight.slots[slot].owner == owner);
        let of_fighter = |&fighter: &FighterId| {
            let kind = fight.kind_of(fighter);
            [1].into_iter().chain(slots(Some(kind.team)).map(|slot| kind.firsts[slot].rank()))
        };
        let mut state = State(
            Team::BOTH.map(|team| fight.side(team, self.wave).iter().flat_map(of_fighter).collect()),
            [None; 2],
        );
        state.0[0].extend(slots(None).map(|slot| fight.slots[slot].first.rank()));
        state
    }

    /// The side and the position at which a fighter of this wave begins.
    pub fn start_of(&self, fighter: FighterId) -> (usize, usize) {
        let team = self.fight.kind_of(fighter).team;
        (
            team.position(),
            (usize::from(fighter) - usize::from(self.fight.side(team, self.wave)[0])) * self.strides[team],
        )
    }

    /// The side and the position at which a fighter of this wave has a slot.
    pub fn place_of(&self, fighter: FighterId, slot: SlotId) -> (usize, usize) {
        if self.fight.slots[slot].owner.is_none() {
            return (0, self.fight.attackers.len() * self.strides[Team::Attacker] + self.positions[slot]);
        }
        let (side, start) = self.start_of(fighter);
        (side, start + 1 + self.positions[self.fight.slot_for(Team::BOTH[side], slot)])
    }

    /// All of one fighter's values.
    pub fn values_of<'s>(&self, state: &'s State, fighter: FighterId) -> &'s [i64] {
        let (side, start) = self.start_of(fighter);
        &state.0[side][start..][..self.strides.0[side]]
    }

    pub fn set_values(&self, state: &mut State, fighter: FighterId, values: &[i64]) {
        let (side, start) = self.start_of(fighter);
        state.0[side][start..][..values.len()].copy_from_slice(values);
    }

    pub fn get(&self, state: &State, fighter: FighterId, slot: SlotId) -> Value {
        let (side, at) = self.place_of(fighter, slot);
        self.fight.slots[slot].first.with_rank(state.0[side][at])
    }

    pub fn set(&self, state: &mut State, fighter: FighterId, slot: SlotId, value: Value) {
        let (side, at) = self.place_of(fighter, slot);
        state.0[side][at] = value.rank();
    }

    pub fn stands(&self, state: &State, fighter: FighterId) -> bool {
        self.values_of(state, fighter)[0] == 1
    }

    pub fn set_standing(&self, state: &mut State, fighter: FighterId, stands: bool) {
        let (side, at) = self.start_of(fighter);
        state.0[side][at] = stands.into();
    }

    /// The `team`'s fighters who stand.
    pub fn standing(&self, state: &State, team: Team) -> impl Iterator<Item = FighterId> {
        self.fight.side(team, self.wave).iter().copied().filter(move |&fighter| self.stands(state, fighter))
    }

    /// The state's numbers. Unless the fallen may be raised, what they were left with is forgotten first.
    pub fn numbered(&mut self, mut state: State) -> Numbered {
        self.forget_fallen(&mut state);
        self.numbered_as_is(state)
    }

    pub fn numbered_as_is(&mut self, mut state: State) -> Numbered {
        PerTeam::each(|team| {
            let is_beaten = self.is_beaten(&state, team);
            let (number, is_new) = self.met[team].insert_full(std::mem::take(&mut state.0[team.position()]));
            self.beaten[team].extend((is_new && is_beaten).then_some(number));
            number
        })
    }

    /// Forgets what the fallen were left with, unless they may be raised.
    pub fn forget_fallen(&self, state: &mut State) {
        for team in Team::BOTH.into_iter().filter(|_| !self.may_revive) {
            let fighters = state.0[team.position()].chunks_exact_mut(self.strides[team]);
            fighters
                .take(self.fight.side(team, self.wave).len())
                .filter(|own| own[0] == 0)
                .for_each(|own| own.fill(0));
        }
    }

    pub fn is_beaten(&self, state: &State, team: Team) -> bool {
        !self.standing_in(team, &state.0[team.position()]).any(|stands| stands)
    }

    /// Whether each fighter stands, in one of the `team`'s parts.
    pub fn standing_in(&self, team: Team, part: &[i64]) -> impl Iterator<Item = bool> {
        part.iter()
            .step_by(self.strides[team])
            .take(self.fight.side(team, self.wave).len())
            .map(|&stands| stands == 1)
    }

    /// The values of one of the `team`'s parts.
    pub fn part(&self, team: Team, number: usize) -> &[i64] {
        &self.met[team][number]
    }

    pub fn state(&self, numbered: Numbered) -> State {
        State(Team::BOTH.map(|team| self.met[team][numbered[team]].clone()), [None; 2])
    }

    /// How many of the `team`'s parts have been met.
    pub fn count(&self, team: Team) -> usize {
        self.met[team].len()
    }

    /// How many values a state has.
    pub fn length(&self) -> usize {
        Team::BOTH.into_iter().map(|team| self.fight.side(team, self.wave).len() * self.strides[team]).sum()
    }
}
