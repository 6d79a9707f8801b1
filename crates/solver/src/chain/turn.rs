//! Plays one turn of a chain: an attack, or two made together, from every state of its earliest moment.

use std::rc::Rc;

use hitcurve_data::value::Value;
use hitcurve_program::fight::{
    Delay, Down, Fight, Load, PerTeam, Records, SlotId, Team, TieBreak, time_after, wounded,
};
use hitcurve_rules::ops::Binary;
use smallvec::SmallVec;

use super::block::{Convolution, View};
use super::effort::{Abandoned, ChainResult, PLAIN_STEP_COST, STATE_COST, WorkMeter};
use super::group::{EndGroup, EndGroups};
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
    One(Team),
    Both,
}

impl Due {
    /// Who strikes first, given when each fighter is `next` to.
    pub fn at(fight: &Fight<'_>, next: PerTeam<f64>, first: TieBreak) -> Self {
        let [attacker, defender] = next.0;
        match first {
            TieBreak::Together if fight.ties(attacker, defender) => Self::Both,
            TieBreak::Always(team) if fight.ties(attacker, defender) => Self::One(team),
            _ if attacker < defender => Self::One(Team::Attacker),
            _ => Self::One(Team::Defender),
        }
    }

    pub fn strikers(self) -> &'static [Team] {
        match self {
            Self::One(Team::Attacker) => &[Team::Attacker],
            Self::One(Team::Defender) => &[Team::Defender],
            Self::Both => &Team::BOTH,
        }
    }

    /// The fight's clock once the strikers have struck.
    pub fn time(self, next: PerTeam<f64>) -> f64 {
        self.strikers().iter().map(|&team| next[team]).fold(0.0, f64::max)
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
    /// The strikers' use of each action, weighed likewise.
    pub records: Records,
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
type Effects<'a> = PerTeam<Option<&'a Effect>>;
/// Each striker's transition row.
type Rows = PerTeam<Option<Rc<TransitionRow>>>;

/// A turn in progress, which sends each new state to the queue or to the fights that have ended.
struct ChainTurn<'t, 'a> {
    layout: &'a StateLayout<'a>,
    queue: &'t mut Queue<'a>,
    matrices: &'t mut PerTeam<Option<TransitionMatrix<'a>>>,
    meter: &'t mut WorkMeter,
    due: Due,
    /// The moment with this turn's strikes counted, but the times not yet moved on.
    moment: Moment,
    /// The work of classifying one state after the attack.
    work: usize,
    result: TurnResult,
    ended: EndGroups<'a>,
    /// Scratch space for a block after each fighter's damage.
    wounded: PerTeam<Convolution>,
}

/// Takes the earliest state distribution off the `queue`, and applies each state's transition row.
pub(super) fn play<'a>(
    layout: &'a StateLayout<'a>,
    queue: &mut Queue<'a>,
    due: Due,
    matrices: &mut PerTeam<Option<TransitionMatrix<'a>>>,
    meter: &mut WorkMeter,
) -> ChainResult<TurnResult> {
    let Some((mut moment, distribution)) = queue.pop() else { return Ok(TurnResult::default()) };
    meter.spend(TURN_COST)?;
    due.strikers().iter().for_each(|&team| moment.strikes[team] += 1);
    let programs = layout.fight.kinds.iter().flat_map(|fighter| {
        let down = if let Down::When(program) = &fighter.down { Some(program) } else { None };
        down.into_iter().chain(if let Delay::Varying(program) = &fighter.every {
            Some(program)
        } else {
            None
        })
    });
    let work = 2 * STATE_COST + programs.map(|program| program.nodes.len() * PLAIN_STEP_COST).sum::<usize>();
    let wounded = std::mem::take(&mut queue.scratch);
    let (result, ended) = (TurnResult::default(), EndGroups::new(layout));
    let mut turn = ChainTurn { layout, queue, matrices, meter, due, moment, work, result, ended, wounded };
    let is_read = |owner: &Team| {
        let uses = |slot: SlotId| due.strikers().iter().any(|&striker| layout.uses(striker, slot));
        layout.axes[*owner].is_some_and(uses)
    };
    let read_axes: SmallVec<[Team; 2]> = Team::BOTH.into_iter().filter(is_read).collect();
    for (mut state, mut block) in distribution.blocks {
        turn.meter.spend_passes(4, block.len())?;
        turn.result.dropped += block.drop_up_to(FLOOR);
        turn.by_bands(&mut state, block.whole().trimmed(), &read_axes)?;
    }
    turn.queue.scratch = turn.wounded;
    Ok(TurnResult { ended: turn.ended.finish(), ..turn.result })
}

impl ChainTurn<'_, '_> {
    /// Cuts `states` along the hit points that the strikers read, into bands that share their transition rows.
    fn by_bands(&mut self, state: &mut StateKey, states: View<'_>, read_axes: &[Team]) -> ChainResult {
        if states.is_empty() {
            return Ok(());
        }
        let Some((&axis, later_axes)) = read_axes.split_first() else {
            let rows = self.rows(state)?;
            return self.apply(&rows, state, states);
        };
        let slot = self.layout.axes[axis].expect("only an axis is cut");
        let is_timed = self.due.strikers().iter().any(|&striker| self.layout.delay_reads(striker, slot));
        let mut band: Option<(Rows, i64)> = None;
        let matrices = self.due.strikers().iter().flat_map(|&striker| &self.matrices[striker]);
        let alike_from = match matrices.map(|matrix| matrix.alike_from(slot)).max() {
            Some(least) if !is_timed && later_axes.is_empty() => least,
            _ => i64::MAX,
        };
        // Hit points that have no chance are not asked for a row, which might meet a fault that no fight can.
        let unlike = states.between(axis, i64::MIN, alike_from.saturating_sub(1));
        let with_chance = (unlike.low[axis]..).zip(unlike.marginal(axis)).filter(|&(_, chance)| chance > 0.0);
        let first_alike = (states.high(axis) >= alike_from).then(|| alike_from.max(states.low[axis]));
        for hp in with_chance.map(|(hp, _)| hp).chain(first_alike) {
            state[usize::from(slot)] = hp;
            if is_timed || !later_axes.is_empty() {
                self.by_bands(state, states.between(axis, hp, hp).trimmed(), later_axes)?;
                continue;
            }
            let rows = self.rows(state)?;
            let pointers = |rows: &Rows| rows.0.each_ref().map(|row| row.as_ref().map(Rc::as_ptr));
            if band.as_ref().is_none_or(|(current, _)| pointers(current) != pointers(&rows))
                && let Some((ended, from)) = band.replace((rows, hp))
            {
                self.apply(&ended, state, states.between(axis, from, hp - 1))?;
            }
        }
        band.map_or(Ok(()), |(rows, from)| self.apply(&rows, state, states.between(axis, from, i64::MAX)))
    }

    fn rows(&mut self, state: &[i64]) -> ChainResult<Rows> {
        let mut rows = Rows::default();
        for &striker in self.due.strikers() {
            let matrix = self.matrices[striker].as_mut().expect("a side that is due has an attack");
            rows[striker] = Some(matrix.row(self.layout, state, self.moment.next[striker], self.meter)?);
        }
        Ok(rows)
    }

    /// Applies each effect of one fighter's row to the `states`, or each pair of effects if both strike.
    fn apply(&mut self, rows: &Rows, before: &StateKey, states: View<'_>) -> ChainResult {
        let chance = states.chance();
        self.result.chance += chance;
        if let Some(row) = &rows[Team::Attacker] {
            self.result.count(row, chance);
        }
        for team in Team::BOTH {
            let with_actions = rows[team].iter().filter(|row| !row.actions.is_empty());
            with_actions.for_each(|row| {
                self.result.records.of(team.position().into()).add_actions(&row.actions, chance)
            });
        }
        let [own, other] = rows.0.each_ref().map(|row| {
            let effects = row.iter().flat_map(|row| &row.effects).map(Some);
            effects.chain(row.is_none().then_some(None))
        });
        for own in own {
            for other in other.clone() {
                let effects = PerTeam([own, other]);
                let (mut state, states) = self.changed(effects, before, states)?;
                self.strike(self.due.strikers(), effects, &mut state, states, 1.0)?;
            }
        }
        Ok(())
    }

    /// The states with the attacks' changes stored, and the attacker's outputs added to the totals.
    fn changed<'v>(
        &self,
        effects: Effects<'_>,
        before: &StateKey,
        mut states: View<'v>,
    ) -> ChainResult<(StateKey, View<'v>)> {
        let (layout, fight) = (self.layout, self.layout.fight);
        let mut state = before.clone();
        for team in Team::BOTH {
            let Some(effect) = effects[team] else { continue };
            for (&slot, &change) in fight.duellist(team).changes().iter().zip(&effect.changes) {
                if let Some(axis) = layout.axis_of(slot) {
                    states.low[axis] += change;
                } else if layout.is_shifted(slot) {
                    state[usize::from(slot)] += change;
                } else {
                    let was = layout.value(before, slot);
                    let both = PerTeam([layout.value(&state, slot), was.with_rank(change)]);
                    state[usize::from(slot)] = fight.slots[slot].merged(was, both).rank();
                }
            }
        }
        if let Some(effect) = effects[Team::Attacker] {
            for (total, &output) in state[fight.slots.len()..].iter_mut().zip(&layout.carried) {
                let more = effect.read(Load::Output(output)).expect("a carried output is watched");
                *total =
                    Binary::Add.apply(more.with_rank(*total), more).map_err(|_| Abandoned::TooMuch)?.rank();
            }
        }
        Ok((state, states))
    }

    /// Takes each damage of each of the `strikers` off its opponent.
    fn strike(
        &mut self,
        strikers: &[Team],
        effects: Effects<'_>,
        state: &mut [i64],
        mut states: View<'_>,
        weight: f64,
    ) -> ChainResult {
        let Some((&striker, others)) = strikers.split_first() else {
            return self.classify(effects, state, states, weight);
        };
        let (target, axis) = (self.layout.target(striker), striker.other());
        let damages = effects[striker].map_or(&[][..], |effect| &effect.damages);
        if self.layout.axes[axis].is_none() {
            let target = target.map(|slot| (slot, self.layout.value(state, slot)));
            for &(damage, chance) in damages {
                target.iter().for_each(|&(slot, hp)| state[usize::from(slot)] = hp_after(hp, damage));
                self.strike(others, effects, state, states, weight * chance)?;
            }
            target.iter().for_each(|&(slot, hp)| state[usize::from(slot)] = hp.rank());
            return Ok(());
        }
        if let [(damage, chance)] = *damages {
            states.low[axis] -= damage.int();
            return self.strike(others, effects, state, states, weight * chance);
        }
        let mut wounded = std::mem::take(&mut self.wounded[striker]);
        let fallen = self.layout.threshold(axis).map(|most| most.min(0));
        let states = wounded.of(states, axis, damages, fallen, self.meter)?;
        self.strike(others, effects, state, states, weight)?;
        self.wounded[striker] = wounded;
        Ok(())
    }

    /// Sees who is down after the attacks, and splits the states into absorbing and transient ones.
    fn classify(
        &mut self,
        effects: Effects<'_>,
        state: &mut [i64],
        states: View<'_>,
        weight: f64,
    ) -> ChainResult {
        self.meter.spend(self.work)?;
        self.meter.spend_passes(8, states.len())?;
        let time = self.due.time(self.moment.next);
        // For each fighter: the hit points at which it stands and those at which it is down, or else which it does.
        let parts = PerTeam::try_each(|team| match self.layout.threshold(team) {
            Some(most) => Ok([Some((true, i64::MIN, most)), Some((false, most.saturating_add(1), i64::MAX))]),
            None => self
                .layout
                .is_down(team, state, time)
                .map(|is_down| [Some((is_down, i64::MIN, i64::MAX)), None]),
        })?;
        for (has_lost, low, high) in parts[Team::Attacker].into_iter().flatten() {
            let states = states.between(Team::Attacker, low, high);
            for (has_won, low, high) in parts[Team::Defender].into_iter().flatten() {
                let states = states.between(Team::Defender, low, high);
                if !states.is_empty() {
                    self.absorb_or_queue(effects, PerTeam([has_lost, has_won]), state, states, weight)?;
                }
            }
        }
        Ok(())
    }

    /// Counts states as absorbed if a fighter is down, and else queues them for their next moment.
    fn absorb_or_queue(
        &mut self,
        effects: Effects<'_>,
        is_down: PerTeam<bool>,
        state: &mut [i64],
        states: View<'_>,
        weight: f64,
    ) -> ChainResult {
        let chance = states.chance() * weight;
        if chance == 0.0 {
            return Ok(());
        }
        self.check_bounds(is_down, state, states)?;
        // Where a delay reads hit points that are an axis, these states have only one value of them.
        self.layout.set_axes(state, states.low);
        if is_down.0.contains(&true) {
            let moment = Moment { resume: self.resumption(effects, state), ..self.moment };
            return self.ended.add(&moment, is_down, state, states, weight, chance);
        }
        let next = self.next_moment(effects, state)?;
        self.layout.set_axes(state, PerTeam::default());
        self.queue.add(next, state, states, weight, chance)
    }

    fn check_bounds(&self, is_down: PerTeam<bool>, state: &[i64], states: View<'_>) -> ChainResult {
        let fight = self.layout.fight;
        let is_of_fallen = |id: SlotId| {
            Team::BOTH.into_iter().any(|team| is_down[team] && fight.duellist(team).hp == Some(id))
        };
        for (id, slot) in fight.slots.iter_enumerated() {
            let Some(bounds) = slot.bounds.filter(|_| !is_of_fallen(id)) else { continue };
            let ends = match self.layout.axis_of(id).map(|axis| (axis, states.trimmed())) {
                Some((axis, reached)) => [reached.low[axis], reached.high(axis)].map(Value::Int),
                None => [self.layout.value(state, id); 2],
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
        let Some(effect) = effects[Team::Attacker].filter(|_| layout.has_elapsed) else {
            return self.moment.resume;
        };
        let time = self.moment.next[Team::Attacker];
        let load = |load: Load| match load {
            Load::Slot(slot) => layout.fight.slots[slot].held(layout.value(state, slot)),
            _ => effect.read(load).unwrap_or_else(|| layout.load(state, time, load)),
        };
        match &layout.fight.duellist(Team::Attacker).every {
            Delay::Fixed(delay) => time_after(time, *delay),
            Delay::Varying(program) => {
                evaluate(program, load).map_or(time, |delay| time_after(time, delay.float()))
            }
        }
    }

    fn next_moment(&self, effects: Effects<'_>, state: &[i64]) -> ChainResult<Moment> {
        let mut moment = self.moment;
        for team in Team::BOTH {
            let Some(effect) = effects[team] else { continue };
            let fighter = self.layout.fight.duellist(team);
            let time = moment.next[team];
            let load = |load| effect.read(load).unwrap_or_else(|| self.layout.load(state, time, load));
            moment.next[team] = match &fighter.every {
                _ if moment.strikes[team] == fighter.strikes => f64::INFINITY,
                Delay::Fixed(delay) => time_after(time, *delay),
                Delay::Varying(program) => time_after(time, evaluate(program, load)?.float()),
            };
        }
        if self.layout.has_elapsed {
            let next = moment.next[Team::Attacker];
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
