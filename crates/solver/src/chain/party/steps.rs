//! The transitions of a wave's steps, each found once. A step is one turn, or a volley of several.

use hitcurve_program::fight::{Fight, FighterId, PerTeam, Team};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sides::{Distribution, Numbered, State};
use super::turn::Referee;
use super::volleys::Volleys;
use super::walks::Walks;
use crate::chain::effort::{ChainResult, hold};

/// All that one step can make of one state.
pub(super) struct Row {
    pub transitions: Vec<([u32; 2], f64)>,
    /// The chance of each deed, by its number.
    deeds: Vec<(usize, f64)>,
    /// The mean number of the attackers' turns.
    strikes: f64,
    /// How often a fight comes here, on average.
    pub visits: f64,
}

/// The rows of one wave.
pub(super) struct Steps {
    /// Who acts in each step. Where the rules read the clock, a step has its time too.
    steps: IndexSet<(Vec<FighterId>, u64), FxBuildHasher>,
    reads_clock: bool,
    numbers: FxHashMap<(u32, [u32; 2]), u32>,
    pub rows: Vec<Row>,
    /// `None` unless each side's turns change nothing but the other side.
    pub volleys: Option<Volleys>,
    room: usize,
}

impl Steps {
    pub fn new(fight: &Fight<'_>, reads_clock: bool) -> Self {
        let (steps, numbers, rows) = Default::default();
        Self {
            steps,
            reads_clock,
            numbers,
            rows,
            volleys: Volleys::of(fight).filter(|_| !reads_clock),
            room: 0,
        }
    }

    /// The number of the step in which these `fighters` act at this `time`.
    pub fn number(&mut self, fighters: &[FighterId], time: f64) -> usize {
        self.steps.insert_full((fighters.to_vec(), if self.reads_clock { time.to_bits() } else { 0 })).0
    }

    /// The position among `rows` of a `step` from a state.
    pub fn row(&mut self, referee: &mut Referee<'_, '_>, step: usize, from: Numbered) -> ChainResult<usize> {
        let key = (step as u32, from.0.map(|number| number as u32));
        if let Some(&known) = self.numbers.get(&key) {
            return Ok(known as usize);
        }
        let fighters = self.steps[step].0.clone();
        let row = self.add_row(referee, &fighters, from)?;
        self.numbers.insert(key, row as u32);
        Ok(row)
    }

    /// Plays the turns of the `fighters` together, and returns the position of their row.
    pub fn add_row(
        &mut self,
        referee: &mut Referee<'_, '_>,
        fighters: &[FighterId],
        from: Numbered,
    ) -> ChainResult<usize> {
        let (fight, before) = (referee.fight, referee.sides.state(from));
        let mut strikes = 0.0;
        let mut copies: PerTeam<Option<Distribution>> = PerTeam::default();
        for &fighter in
            fighters.iter().filter(|&&fighter| referee.sides.stands(&before, fighter)).collect::<Vec<_>>()
        {
            let team = fight.kind_of(fighter).team;
            let mut after = Distribution::default();
            for (state, chance) in
                copies[team].take().unwrap_or_else(|| [(before.clone(), 1.0)].into_iter().collect())
            {
                if referee.sides.stands(&state, fighter) {
                    strikes += if team == Team::Attacker { chance } else { 0.0 };
                    referee.turn(state, chance, fighter, &mut after)?;
                } else {
                    *after.entry(state).or_default() += chance;
                }
            }
            copies[team] = Some(after);
        }
        let after = match copies.0 {
            [Some(own), Some(other)] => merged(referee, &before, [&own, &other])?,
            [own, other] => own.or(other).unwrap_or_else(|| [(before, 1.0)].into_iter().collect()),
        };
        referee.spend_states(after.len())?;
        let numbered = |(state, chance): (State, f64)| {
            (referee.sides.numbered(state).0.map(|number| number as u32), chance)
        };
        let mut transitions: Vec<([u32; 2], f64)> = after.into_iter().map(numbered).collect();
        transitions.sort_by_key(|&(to, _)| to);
        transitions.dedup_by(|later, earlier| {
            later.0 == earlier.0 && {
                earlier.1 += later.1;
                true
            }
        });
        let deeds = std::mem::take(&mut referee.done);
        self.room += 12 + 2 * (transitions.len() + deeds.len());
        hold(self.room / 4)?;
        self.rows.push(Row { transitions, deeds, strikes, visits: 0.0 });
        Ok(self.rows.len() - 1)
    }

    /// Adds what was done on all visits to the deeds of `walks`. Returns the mean number of the attackers' turns.
    pub fn finish(mut self, walks: &mut Walks<'_>) -> f64 {
        self.volleys.into_iter().for_each(|volleys| volleys.finish(&mut self.rows));
        for Row { deeds, visits, .. } in &self.rows {
            deeds.iter().for_each(|&(deed, chance)| walks.deeds[deed] += chance * visits);
        }
        self.rows.iter().map(|row| row.strikes * row.visits).sum()
    }
}

/// Each pair of the two sides' `copies`, merged, and judged anew.
pub(in crate::chain) fn merged(
    referee: &mut Referee<'_, '_>,
    before: &State,
    [own, other]: [&Distribution; 2],
) -> ChainResult<Distribution> {
    let (fight, wave) = (referee.fight, referee.sides.wave);
    referee.spend_states(3 * own.len() * other.len())?;
    let fighters = || Team::BOTH.into_iter().flat_map(|team| fight.side(team, wave)).copied();
    let slots_of = |fighter: FighterId| {
        let is_its = move |owner: Option<Team>| {
            owner.map_or(usize::from(fighter) == 0, |team| team == fight.kind_of(fighter).team)
        };
        fight
            .slots
            .keys()
            .filter(move |&slot| is_its(fight.slots[slot].owner))
            .map(move |slot| (fighter, slot))
    };
    let mut after = Distribution::default();
    for ((own, chance), (other, weight)) in
        own.iter().flat_map(|own| other.iter().map(move |other| (own, other)))
    {
        let mut state = State(before.0.clone(), [own.1[0], other.1[1]]);
        let sides = &referee.sides;
        let mut changed = Vec::new();
        for (fighter, slot) in fighters().flat_map(slots_of) {
            let [old, own, other] = [before, own, other].map(|copy| sides.get(copy, fighter, slot));
            sides.set(&mut state, fighter, slot, fight.slots[slot].merged(old, PerTeam([own, other])));
            changed.extend((own != old || other != old).then_some((fighter, slot)));
        }
        for fighter in fighters() {
            sides.set_standing(
                &mut state,
                fighter,
                [before, own, other].iter().any(|copy| sides.stands(copy, fighter)),
            );
        }
        referee.judge_all(&mut state)?;
        changed.into_iter().try_for_each(|(fighter, slot)| referee.check_bounds(&state, fighter, slot))?;
        *after.entry(state).or_default() += chance * weight;
    }
    Ok(after)
}
