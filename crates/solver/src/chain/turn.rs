//! Plays one turn of a chain: an attack, or two made together, from every state of its earliest moment.

use hitcurve_data::value::Value;
use hitcurve_program::fight::{
    Delay, Down, Fight, FighterId, Load, PerFighter, SlotId, TieBreak, time_after, wounded,
};
use hitcurve_rules::ops::Binary;

use super::effort::{Abandoned, ChainResult, PLAIN_STEP_COST, STATE_COST, WorkMeter};
use super::group::{EndGroup, EndGroups};
use super::hp_vector::{HpSlice, HpVector};
use super::layout::StateLayout;
use super::queue::{Moment, Queue};
use super::states::StateKey;
use super::transitions::{Effect, TransitionMatrix, TransitionRow};
use crate::scalar::evaluate;

/// A state with no more chance than this is dropped.
const FLOOR: f64 = 1e-45;
/// The work of a turn, whatever its states.
const TURN_COST: usize = 600;

/// Who strikes in a turn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Due {
    One(FighterId),
    Both,
}

impl Due {
    /// Who strikes first, given when each fighter is `next` to.
    pub fn at(fight: &Fight<'_>, next: PerFighter<f64>, first: TieBreak) -> Self {
        let [attacker, defender] = next.0;
        match first {
            TieBreak::Together if fight.ties(attacker, defender) => Self::Both,
            TieBreak::Always(team) if fight.ties(attacker, defender) => Self::One(team.fighter()),
            _ if attacker < defender => Self::One(FighterId::ATTACKER),
            _ => Self::One(FighterId::DEFENDER),
        }
    }

    pub fn strikers(self) -> &'static [FighterId] {
        match self {
            Self::One(FighterId::ATTACKER) => &[FighterId::ATTACKER],
            Self::One(FighterId::DEFENDER) => &[FighterId::DEFENDER],
            Self::Both => &FighterId::ALL,
        }
    }

    /// The fight's clock once the strikers have struck.
    pub fn time(self, next: PerFighter<f64>) -> f64 {
        self.strikers().iter().map(|&fighter_id| next[fighter_id]).fold(0.0, f64::max)
    }
}

/// What a turn gave, but for the states that go on.
#[derive(Default)]
pub(super) struct TurnResult {
    /// The chance that the turn took place.
    pub chance: f64,
    /// The chance of the states that were dropped as too unlikely.
    pub dropped: f64,
    /// The absorbing states that the turn reached.
    pub ended: Vec<EndGroup>,
    /// The chance of each ending of the attacker's attack, over all states; empty unless it struck.
    pub endings: Vec<f64>,
    /// The mean of each summed output, weighed by the chance of each state; empty unless the attacker struck.
    pub means: Vec<f64>,
}

impl TurnResult {
    fn count(&mut self, row: &TransitionRow, chance: f64) {
        for (sums, parts) in [(&mut self.endings, &row.endings), (&mut self.means, &row.means)] {
            sums.resize(parts.len(), 0.0);
            sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part * chance);
        }
    }
}

/// Each fighter's attack in this turn, if it makes one.
type Effects<'a> = PerFighter<Option<&'a Effect>>;

/// A turn in progress, which sends each new state to the queue or to the fights that have ended.
struct ChainTurn<'t, 'a> {
    layout: &'a StateLayout<'a>,
    queue: &'t mut Queue<'a>,
    meter: &'t mut WorkMeter,
    due: Due,
    /// The moment with this turn's strikes counted, but the times not yet moved on.
    moment: Moment,
    /// The fighter whose hit points index the vectors, and the most that leave it down.
    threshold: Option<(FighterId, i64)>,
    /// The work of classifying one state after the attack.
    work: usize,
    ended: EndGroups<'a>,
    /// Scratch space for a vector after the damage.
    wounded: HpVector,
}

/// Takes the earliest state distribution off the `queue`, and applies each state's transition row.
pub(super) fn play<'a>(
    layout: &'a StateLayout<'a>,
    queue: &mut Queue<'a>,
    due: Due,
    matrices: &mut PerFighter<Option<TransitionMatrix<'a>>>,
    meter: &mut WorkMeter,
) -> ChainResult<TurnResult> {
    let mut played = TurnResult::default();
    let Some((mut moment, distribution)) = queue.pop() else { return Ok(played) };
    meter.spend(TURN_COST)?;
    let vector_slot = match due {
        Due::One(fighter_id) => layout.vector_slot[fighter_id],
        Due::Both => layout.vector_slot_together(),
    };
    let distribution = distribution.transposed(moment.vector_slot, vector_slot, meter)?;
    moment.vector_slot = vector_slot;
    due.strikers().iter().for_each(|&fighter_id| moment.strikes[fighter_id] += 1);
    let mut turn = ChainTurn::new(layout, queue, meter, due, moment);
    for (state, vector) in &distribution.vectors {
        let (slice, dropped) = vector.whole().above(FLOOR);
        played.dropped += dropped;
        if slice.is_empty() {
            continue;
        }
        let chance = slice.chance();
        played.chance += chance;
        let mut row = |fighter_id: FighterId| {
            let matrix = matrices[fighter_id].as_mut().expect("a side that is due has an attack");
            let row = matrix.row(layout, state, moment.next[fighter_id], turn.meter)?;
            if fighter_id == FighterId::ATTACKER {
                played.count(&row, chance);
            }
            Ok::<_, Abandoned>(row)
        };
        match due {
            Due::One(fighter_id) => {
                let row = row(fighter_id)?;
                turn.alone(fighter_id, &row, state, slice)?;
            }
            Due::Both => {
                let [attacker, defender] = PerFighter::try_each(row)?.0;
                turn.together(&attacker, &defender, state, slice)?;
            }
        }
    }
    played.ended = turn.ended.finish();
    Ok(played)
}

impl<'t, 'a> ChainTurn<'t, 'a> {
    fn new(
        layout: &'a StateLayout<'a>,
        queue: &'t mut Queue<'a>,
        meter: &'t mut WorkMeter,
        due: Due,
        moment: Moment,
    ) -> Self {
        let mut threshold = None;
        let mut work = 2 * STATE_COST;
        for fighter_id in FighterId::ALL {
            let fighter = &layout.fight.fighters[fighter_id];
            match &fighter.down {
                Down::AtMost(slot, most) if moment.vector_slot == Some(*slot) => {
                    threshold = Some((fighter_id, most.int()))
                }
                Down::When(program) => work += program.nodes.len() * PLAIN_STEP_COST,
                Down::AtMost(..) | Down::Never => {}
            }
            if let Delay::Varying(program) = &fighter.every {
                work += program.nodes.len() * PLAIN_STEP_COST;
            }
        }
        Self {
            layout,
            queue,
            meter,
            due,
            moment,
            threshold,
            work,
            ended: EndGroups::new(layout),
            wounded: HpVector::default(),
        }
    }

    /// Applies one fighter's row to a state.
    fn alone(
        &mut self,
        fighter_id: FighterId,
        row: &TransitionRow,
        before: &StateKey,
        slice: HpSlice<'_>,
    ) -> ChainResult {
        for effect in &row.effects {
            let mut state = self.changed(fighter_id, effect, before)?;
            let effects = PerFighter::each(|striker| Some(effect).filter(|_| striker == fighter_id));
            self.strike(fighter_id, effects, &mut state, slice, 1.0)?;
        }
        Ok(())
    }

    /// Applies both fighters' rows to a state at once: each pair of their effects.
    fn together(
        &mut self,
        attacker: &TransitionRow,
        defender: &TransitionRow,
        before: &StateKey,
        slice: HpSlice<'_>,
    ) -> ChainResult {
        let layout = self.layout;
        for own in &attacker.effects {
            let changed = self.changed(FighterId::ATTACKER, own, before)?;
            for other in &defender.effects {
                let mut merged = changed.clone();
                for (&slot, &rank) in
                    layout.fight.fighters[FighterId::DEFENDER].changes.iter().zip(&other.changes)
                {
                    let before = layout.value(before, slot);
                    let time_after = PerFighter([layout.value(&changed, slot), before.with_rank(rank)]);
                    merged[usize::from(slot)] = layout.fight.slots[slot].merged(before, time_after).rank();
                }
                for &(damage, chance) in &other.damages {
                    let mut state = merged.clone();
                    if let Some(slot) = layout.target(FighterId::DEFENDER) {
                        state[usize::from(slot)] = hp_after(layout.value(&merged, slot), damage);
                    }
                    self.strike(
                        FighterId::ATTACKER,
                        PerFighter([Some(own), Some(other)]),
                        &mut state,
                        slice,
                        chance,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// The state with an attack's changes stored, and its outputs added to the totals.
    fn changed(&self, fighter_id: FighterId, effect: &Effect, before: &StateKey) -> ChainResult<StateKey> {
        let fight = self.layout.fight;
        let mut state = StateKey::from_slice(before);
        for (&slot, &rank) in fight.fighters[fighter_id].changes.iter().zip(&effect.changes) {
            state[usize::from(slot)] = rank;
        }
        if fighter_id == FighterId::ATTACKER {
            for (total, &output) in state[fight.slots.len()..].iter_mut().zip(&self.layout.carried) {
                let more = effect.read(Load::Output(output)).expect("a carried output is watched");
                *total =
                    Binary::Add.apply(more.with_rank(*total), more).map_err(|_| Abandoned::TooMuch)?.rank();
            }
        }
        Ok(state)
    }

    /// Takes each damage of a fighter's attack off the other.
    fn strike(
        &mut self,
        fighter_id: FighterId,
        effects: Effects<'_>,
        state: &mut [i64],
        slice: HpSlice<'_>,
        weight: f64,
    ) -> ChainResult {
        let damages = effects[fighter_id].map_or(&[][..], |effect| &effect.damages);
        if self.moment.vector_slot.is_some() {
            let mut vector = std::mem::take(&mut self.wounded);
            vector.convolve(slice, damages, self.threshold.map(|(_, most)| most.min(0)), self.meter)?;
            self.classify(effects, state, vector.whole(), weight)?;
            self.wounded = vector;
            return Ok(());
        }
        let target = self.layout.target(fighter_id).map(|slot| (slot, self.layout.value(state, slot)));
        for &(damage, chance) in damages {
            if let Some((slot, hp)) = target {
                state[usize::from(slot)] = hp_after(hp, damage);
            }
            self.classify(effects, state, slice, weight * chance)?;
        }
        Ok(())
    }

    /// Sees who is down after the attacks, and splits the vector into its absorbing and transient states.
    fn classify(
        &mut self,
        effects: Effects<'_>,
        state: &[i64],
        slice: HpSlice<'_>,
        weight: f64,
    ) -> ChainResult {
        self.meter.spend(self.work + slice.chances.len())?;
        let time = self.due.time(self.moment.next);
        let is_down = PerFighter::try_each(|fighter_id| match self.threshold {
            Some((along, _)) if along == fighter_id => Ok(false),
            _ => self.layout.is_down(fighter_id, state, time),
        })?;
        let Some((fighter_id, most)) = self.threshold else {
            return self.absorb_or_queue(effects, is_down, state, slice, weight);
        };
        let (fallen, standing) = slice.split(most);
        let mut with_fallen = is_down;
        with_fallen[fighter_id] = true;
        self.absorb_or_queue(effects, with_fallen, state, fallen, weight)?;
        self.absorb_or_queue(effects, is_down, state, standing, weight)
    }

    /// Counts states as absorbed if a fighter is down, and else queues them for their next moment.
    fn absorb_or_queue(
        &mut self,
        effects: Effects<'_>,
        is_down: PerFighter<bool>,
        state: &[i64],
        slice: HpSlice<'_>,
        weight: f64,
    ) -> ChainResult {
        let (slice, _) = slice.above(0.0);
        if slice.is_empty() {
            return Ok(());
        }
        self.check_bounds(is_down, state, slice)?;
        if is_down.0.contains(&true) {
            let moment = Moment { resume: self.resumption(effects, state), ..self.moment };
            return self.ended.add(&moment, is_down, state, slice, weight);
        }
        let next = self.next_moment(effects, state)?;
        self.queue.add(next, state, slice, weight)
    }

    fn check_bounds(&self, is_down: PerFighter<bool>, state: &[i64], slice: HpSlice<'_>) -> ChainResult {
        let fight = self.layout.fight;
        let is_of_fallen = |id: SlotId| {
            FighterId::ALL
                .into_iter()
                .any(|fighter_id| is_down[fighter_id] && fight.fighters[fighter_id].hp == Some(id))
        };
        for (id, slot) in fight.slots.iter_enumerated() {
            let Some(bounds) = slot.bounds.filter(|_| !is_of_fallen(id)) else { continue };
            let ends = if self.moment.vector_slot == Some(id) {
                [slice.low, slice.high()].map(Value::Int)
            } else {
                [self.layout.value(state, id); 2]
            };
            if let Some(value) = ends.into_iter().find(|&value| !bounds.contains(value)) {
                return Err(slot.out_of_bounds(value).into());
            }
        }
        Ok(())
    }

    /// When the attacker would next strike, though it will not.
    fn resumption(&self, effects: Effects<'_>, state: &[i64]) -> f64 {
        let layout = self.layout;
        let Some(effect) = effects[FighterId::ATTACKER].filter(|_| layout.has_elapsed) else {
            return self.moment.resume;
        };
        let time = self.moment.next[FighterId::ATTACKER];
        let load = |load: Load| match load {
            Load::Slot(slot) => layout.fight.slots[slot].held(layout.value(state, slot)),
            _ => effect.read(load).unwrap_or_else(|| layout.load(state, time, load)),
        };
        match &layout.fight.fighters[FighterId::ATTACKER].every {
            Delay::Fixed(delay) => time_after(time, *delay),
            Delay::Varying(program) => {
                evaluate(program, load).map_or(time, |delay| time_after(time, delay.float()))
            }
        }
    }

    fn next_moment(&self, effects: Effects<'_>, state: &[i64]) -> ChainResult<Moment> {
        let mut moment = self.moment;
        for fighter_id in FighterId::ALL {
            let Some(effect) = effects[fighter_id] else { continue };
            let fighter = &self.layout.fight.fighters[fighter_id];
            let time = moment.next[fighter_id];
            let load = |load| effect.read(load).unwrap_or_else(|| self.layout.load(state, time, load));
            moment.next[fighter_id] = match &fighter.every {
                _ if moment.strikes[fighter_id] == fighter.strikes => f64::INFINITY,
                Delay::Fixed(delay) => time_after(time, *delay),
                Delay::Varying(program) => time_after(time, evaluate(program, load)?.float()),
            };
        }
        if self.layout.has_elapsed {
            let next = moment.next[FighterId::ATTACKER];
            moment.resume = if next.is_finite() { next } else { self.resumption(effects, state) };
        }
        if moment.time().is_infinite() {
            moment.last = Some(self.due.time(self.moment.next));
        }
        Ok(moment)
    }
}

/// The rank of the hit points that some damage leaves.
fn hp_after(hp: Value, damage: Value) -> i64 {
    match hp {
        Value::Float(hp) => Value::Float(wounded(hp, damage.float())).rank(),
        _ => hp.int().saturating_sub(damage.int()),
    }
}
