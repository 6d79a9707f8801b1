//! All that one fighter's turn can make of a state.

use std::rc::Rc;

use hitcurve_data::value::Value;
use hitcurve_program::Program;
use hitcurve_program::fight::{
    Attack, Delay, Down, Fight, FightValue, FighterId, Load, Move, SlotId, Team, Turn, outputs_yielded,
    wounded,
};
use hitcurve_rules::Reach;
use hitcurve_rules::tree::Variable;

use super::sides::{Distribution, Sides, Sink, State};
use super::walks::{Deed, DeedPart, Walks, Way};
use crate::chain::effort::{ChainResult, PLAIN_STEP_COST, STATE_COST, WorkMeter};
use crate::chain::states::OrderedMap;
use crate::scalar::evaluate;

/// Whom a program is run for.
#[derive(Clone, Copy)]
pub(in crate::chain) struct Cause<'c> {
    pub(super) fighter: FighterId,
    pub(super) target: Option<FighterId>,
    pub(super) variables: &'c [(Variable, Value)],
}

impl Cause<'_> {
    pub fn of(fighter: FighterId) -> Self {
        Self { fighter, target: None, variables: &[] }
    }
}

/// Plays turns on states.
pub(in crate::chain) struct Referee<'f, 'm> {
    pub fight: &'f Fight<'f>,
    pub sides: Sides<'f>,
    pub walks: Walks<'f>,
    pub meter: &'m mut WorkMeter,
    pub time: f64,
    /// A state with no more chance than this is dropped.
    pub floor: f64,
    /// The chance of each deed that has been done since this was last emptied, by its number.
    pub done: Vec<(usize, f64)>,
    /// Whether some `down` is a formula, and so may come to hold by any attack.
    judges_all: bool,
}

/// The states that an attack leads to, each with its chance and its position among the attack's ways.
type Results = (Vec<(State, f64, usize)>, Rc<[Way]>);

impl<'f, 'm> Referee<'f, 'm> {
    pub fn new(fight: &'f Fight<'f>, floor: f64, meter: &'m mut WorkMeter) -> Self {
        let judges_all = fight.kinds.iter().any(|kind| matches!(kind.down, Down::When(_)));
        Self {
            fight,
            sides: Sides::new(fight, 0),
            walks: Walks::default(),
            meter,
            time: 0.0,
            floor,
            done: Vec::new(),
            judges_all,
        }
    }

    /// Charges for making so many states, and finding them in a table.
    pub fn spend_states(&mut self, states: usize) -> ChainResult {
        self.meter.spend(states.saturating_mul(3 * STATE_COST + self.sides.length()))
    }

    /// Adds to `after` all that the fighter's turn can make of `state`, which has this `chance`.
    pub fn turn(
        &mut self,
        state: State,
        chance: f64,
        fighter: FighterId,
        after: &mut Distribution,
    ) -> ChainResult {
        let Turn { opening, repeat, .. } = &self.fight.kind_of(fighter).turn;
        if opening.is_none() && repeat.is_none() {
            return self.make_move(state, chance, fighter, after);
        }
        for (state, chance, repeats) in self.open(state, chance, fighter)? {
            self.repeat_moves((state, chance), repeats, fighter, after)?;
        }
        Ok(())
    }

    /// Opens the fighter's turn. Gives each state that this leads to, with its chance and the moves that are to follow.
    pub fn open(
        &mut self,
        state: State,
        chance: f64,
        fighter: FighterId,
    ) -> ChainResult<Vec<(State, f64, i64)>> {
        let (Turn { opening, repeat, .. }, cause) = (&self.fight.kind_of(fighter).turn, Cause::of(fighter));
        let mut opened = vec![(state, chance, 1)];
        if let Some(opening) = opening {
            let (results, ways) =
                self.attack(opening, Reach::Nobody, DeedPart::Whole, &opened[0].0, chance, cause)?;
            let with_moves = |(state, chance, way): (State, f64, usize)| {
                let goes_on =
                    Some(ways[way].ending) == self.fight.goes_on() && self.sides.stands(&state, fighter);
                (state, chance, i64::from(goes_on))
            };
            opened = results.into_iter().map(with_moves).collect();
        }
        let Some(repeat) = repeat else { return Ok(opened) };
        let mut repeated = Vec::new();
        for (state, chance, moves) in opened {
            let counts =
                if moves == 0 { vec![(Value::Int(0), 1.0)] } else { self.values(repeat, &state, cause)? };
            repeated.extend(
                counts.into_iter().map(|(count, weight)| (state.clone(), chance * weight, count.int())),
            );
        }
        Ok(repeated)
    }

    /// Whether the fighter goes on to a further move of its turn.
    pub fn may_repeat(&self, state: &State, fighter: FighterId) -> bool {
        self.sides.stands(state, fighter)
            && !self.sides.is_beaten(state, self.fight.kind_of(fighter).team.other())
    }

    fn repeat_moves(
        &mut self,
        start: (State, f64),
        repeats: i64,
        fighter: FighterId,
        after: &mut Distribution,
    ) -> ChainResult {
        let mut going: Distribution = [start].into_iter().collect();
        for made in 0..repeats {
            for (state, chance) in std::mem::take(&mut going) {
                if made == 0 || self.may_repeat(&state, fighter) {
                    self.make_move(state, chance, fighter, &mut going)?;
                } else {
                    after.add(state, chance);
                }
            }
        }
        going.into_iter().for_each(|(state, chance)| after.add(state, chance));
        Ok(())
    }

    /// Makes the first of the fighter's moves that finds a target.
    pub fn make_move(
        &mut self,
        state: State,
        mut chance: f64,
        fighter: FighterId,
        after: &mut impl Sink,
    ) -> ChainResult {
        for one in &self.fight.kind_of(fighter).turn.moves {
            let variables = self.counts(one, &state, fighter)?;
            let cause = Cause { variables: &variables, ..Cause::of(fighter) };
            let mut passed_over = 0.0;
            for (targets, weight) in self.targets(one, &state, cause)? {
                match targets {
                    Some(targets) => self.make(one, &targets, (&state, chance * weight), cause, after)?,
                    None => passed_over += weight,
                }
            }
            chance *= passed_over;
            if passed_over == 0.0 {
                return Ok(());
            }
        }
        after.add(state, chance);
        Ok(())
    }

    /// Makes one move on its `targets`.
    pub fn make(
        &mut self,
        one: &'f Move<'f>,
        targets: &[FighterId],
        (state, chance): (&State, f64),
        cause: Cause<'_>,
        after: &mut impl Sink,
    ) -> ChainResult {
        if let Some(setup) = &one.setup {
            return self.attack_each(one, setup, targets, (state, chance), cause.fighter, after);
        }
        let cause = Cause { target: targets.first().copied(), ..cause };
        let (results, _) = self.attack(&one.attack, one.reach, DeedPart::Whole, state, chance, cause)?;
        results.into_iter().for_each(|(state, chance, _)| after.add(state, chance));
        Ok(())
    }

    /// The time to the fighter's next turn, after one that has left this `state`. If the fight `has_ended`, each slot is
    /// held to what it could be in one that goes on.
    pub fn delay(&mut self, state: &State, fighter: FighterId, has_ended: bool) -> ChainResult<f64> {
        let (fight, kind) = (self.fight, self.fight.kind_of(fighter));
        let program = match &kind.every {
            Delay::Fixed(delay) => return Ok(*delay),
            Delay::Varying(program) => program,
        };
        self.meter.spend(program.nodes.len() * PLAIN_STEP_COST)?;
        let of_state = loader(fight, &self.sides, self.time, state, Cause::of(fighter));
        let of_attack = |load: Load| self.walks.watched(state.1[kind.team.position()]?, load);
        let delay = evaluate(program, |load| match load {
            Load::Output(output) => of_attack(load).unwrap_or(fight.rules.outputs[output].ty.zero()),
            Load::Outcome => of_attack(load).unwrap_or(Value::Int(fight.rules.outcomes.len() as i64)),
            Load::Action => of_attack(load).unwrap_or(Value::Int(fight.rules.actions.len() as i64)),
            Load::Slot(slot) if has_ended => fight.slots[slot].held(of_state(load)),
            _ => of_state(load),
        });
        Ok(if has_ended { delay.map_or(0.0, Value::float) } else { delay?.float() })
    }

    /// Runs an area's `setup`, and then its attack on each target in turn. A fighter who goes down on the way meets the
    /// rest as it last stood, and nothing more changes for it.
    fn attack_each(
        &mut self,
        one: &'f Move<'f>,
        setup: &'f Attack<'f>,
        targets: &[FighterId],
        (state, chance): (&State, f64),
        fighter: FighterId,
        after: &mut impl Sink,
    ) -> ChainResult {
        let part = DeedPart::SetupOf(one.attack.program.endings.first().copied());
        let (results, ways) = self.attack(setup, Reach::Nobody, part, state, chance, Cause::of(fighter))?;
        let at_first = self.sides.values_of(state, fighter).to_vec();
        for (state, chance, way) in results {
            let once = ways[way].yields[outputs_yielded(self.fight.rules)..].iter().copied();
            let variables: Vec<(Variable, Value)> = one.once.iter().copied().zip(once).collect();
            // Each state comes with the values that the fighter last stood with, if it is down.
            let stood = (!self.sides.stands(&state, fighter)).then(|| at_first.clone());
            let mut going: OrderedMap<(State, Option<Vec<i64>>), f64> =
                [((state, stood), chance)].into_iter().collect();
            for &target in targets {
                let cause = Cause { fighter, target: Some(target), variables: &variables };
                for ((mut state, stood), chance) in std::mem::take(&mut going) {
                    if !self.sides.stands(&state, target) {
                        *going.entry((state, stood)).or_default() += chance;
                        continue;
                    }
                    let own = self.sides.values_of(&state, fighter).to_vec();
                    stood.iter().for_each(|stood| self.sides.set_values(&mut state, fighter, stood));
                    let part = DeedPart::of(one.reach);
                    for (mut state, chance, _) in
                        self.attack(&one.attack, one.reach, part, &state, chance, cause)?.0
                    {
                        if stood.is_some() {
                            self.sides.set_values(&mut state, fighter, &own);
                        }
                        let is_down = !self.sides.stands(&state, fighter);
                        let stood = is_down.then(|| stood.as_ref().unwrap_or(&own).clone());
                        *going.entry((state, stood)).or_default() += chance;
                    }
                }
            }
            going.into_iter().for_each(|((state, _), chance)| after.add(state, chance));
        }
        Ok(())
    }

    fn attack(
        &mut self,
        attack: &'f Attack<'f>,
        reach: Reach,
        part: DeedPart,
        state: &State,
        chance: f64,
        cause: Cause<'_>,
    ) -> ChainResult<Results> {
        let (fight, Cause { fighter, target, .. }) = (self.fight, cause);
        let mut before = state.clone();
        let target_hp = target.and_then(|target| Some((target, fight.kind_of(target).hp?)));
        if let Some((target, hp)) = target_hp.filter(|_| reach == Reach::Fallen) {
            let left = self.sides.get(&before, target, hp);
            self.sides.set(&mut before, target, hp, left.max(left.with_rank(0)));
        }
        target.into_iter().for_each(|target| self.sides.set_standing(&mut before, target, true));
        let (walk, ways) = self.walk(&attack.program, &before, cause)?;
        let deed = Deed {
            walk,
            kind: fight.fighters[fighter],
            target: target.map(|target| fight.fighters[target]),
            part,
        };
        self.done.push((self.walks.number(deed), chance));

        let is_targets = |slot: SlotId| fight.slots[slot].owner == Some(fight.kind_of(fighter).team.other());
        let mut changed: Vec<(usize, SlotId)> = attack.changes.iter().copied().enumerate().collect();
        changed.sort_by_key(|&(_, slot)| is_targets(slot));
        let holder = |slot: SlotId| if is_targets(slot) { target } else { Some(fighter) };
        let wound = target_hp.zip(fight.damage).filter(|_| !reach.is_friendly());
        let kind = fight.kind_of(fighter);
        let effects =
            self.walks.effects(walk, fight, (kind, &attack.program), wound.map(|(_, damage)| damage));
        self.spend_states(effects.len())?;
        let mut results = Vec::with_capacity(effects.len());
        for effect in effects.iter() {
            let (mut state, way) = (before.clone(), &ways[effect.way]);
            state.1[kind.team.position()] = effect.watched;
            for (holder, slot, at) in changed.iter().filter_map(|&(at, slot)| Some((holder(slot)?, slot, at)))
            {
                self.sides.set(&mut state, holder, slot, way.yields[way.yields.len() - changed.len() + at]);
            }
            if let Some(((target, hp), damage)) = wound {
                let left = match (self.sides.get(&state, target, hp), way.yields[usize::from(damage)]) {
                    (Value::Float(hp), damage) => Value::Float(wounded(hp, damage.float())),
                    (hp, damage) => Value::Int(hp.int() - damage.int()),
                };
                self.sides.set(&mut state, target, hp, left);
            }
            if self.judges_all {
                self.judge_all(&mut state)?;
            } else {
                target.into_iter().chain([fighter]).try_for_each(|one| self.judge(&mut state, one))?;
            }
            let mut touched =
                changed.iter().filter_map(|&(_, slot)| Some((holder(slot)?, slot))).chain(target_hp);
            touched.try_for_each(|(holder, slot)| self.check_bounds(&state, holder, slot))?;
            results.push((state, chance * effect.chance, effect.way));
        }
        Ok((results, ways))
    }

    pub fn judge_all(&mut self, state: &mut State) -> ChainResult {
        let (fight, wave) = (self.fight, self.sides.wave);
        Team::BOTH
            .into_iter()
            .flat_map(|team| fight.side(team, wave))
            .try_for_each(|&fighter| self.judge(state, fighter))
    }

    fn judge(&mut self, state: &mut State, fighter: FighterId) -> ChainResult {
        let is_down = match &self.fight.kind_of(fighter).down {
            _ if !self.sides.stands(state, fighter) => true,
            Down::Never => false,
            Down::AtMost(slot, most) => self.sides.get(state, fighter, *slot).order(*most).is_le(),
            Down::When(program) => {
                self.meter.spend(program.nodes.len() * PLAIN_STEP_COST)?;
                evaluate(program, loader(self.fight, &self.sides, self.time, state, Cause::of(fighter)))?
                    .is_true()
            }
        };
        self.sides.set_standing(state, fighter, !is_down);
        Ok(())
    }

    /// Fails if the fighter's `slot` is out of its bounds, unless it is its hit points and it is down.
    pub fn check_bounds(&self, state: &State, fighter: FighterId, slot: SlotId) -> ChainResult {
        let kind = self.fight.kind_of(fighter);
        let id = self.fight.slot_for(kind.team, slot);
        let (slot, value) = (&self.fight.slots[id], self.sides.get(state, fighter, id));
        let is_excused = kind.hp == Some(id) && !self.sides.stands(state, fighter);
        if is_excused || slot.bounds.is_none_or(|bounds| bounds.contains(value)) {
            Ok(())
        } else {
            Err(slot.out_of_bounds(value).into())
        }
    }

    fn walk(
        &mut self,
        program: &'f Program<'f>,
        state: &State,
        cause: Cause<'_>,
    ) -> ChainResult<(usize, Rc<[Way]>)> {
        self.walks.of(program, loader(self.fight, &self.sides, self.time, state, cause), self.meter)
    }

    /// Each value of a program that yields one, with its chance.
    pub fn values(
        &mut self,
        program: &'f Program<'f>,
        state: &State,
        cause: Cause<'_>,
    ) -> ChainResult<Vec<(Value, f64)>> {
        Ok(self.walk(program, state, cause)?.1.iter().map(|way| (way.yields[0], way.chance)).collect())
    }
}

/// What a program loads of a state.
pub(super) fn loader<'l>(
    fight: &'l Fight<'_>,
    sides: &'l Sides<'_>,
    time: f64,
    state: &'l State,
    cause: Cause<'l>,
) -> impl Fn(Load) -> Value + 'l {
    let Cause { fighter, target, variables } = cause;
    // A duel's formulas may read the foe.
    let target = target.or((!fight.is_party).then(|| (1 - usize::from(fighter)).into()));
    let target_kind = move || fight.kind_of(target.expect("only a program with a target reads one"));
    move |load| match load {
        Load::Slot(slot) if fight.slots[slot].owner != Some(fight.kind_of(fighter).team.other()) => {
            sides.get(state, fighter, slot)
        }
        // An area's setup has no target to read.
        Load::Slot(slot) => target.map_or(fight.slots[slot].first, |target| sides.get(state, target, slot)),
        Load::Clock => Value::Float(time),
        Load::Target(stat) => target_kind().as_target[stat],
        Load::Ceiling => target_kind().heals_to,
        Load::IsSelf => Value::Bool(target == Some(fighter)),
        Load::Variable(wanted) => {
            variables.iter().find(|(variable, _)| *variable == wanted).expect("a move gives its variables").1
        }
        Load::Ended(FightValue::Cleared) => Value::Int(sides.wave as i64),
        Load::Output(_) | Load::Outcome | Load::Action | Load::Ended(_) => {
            unreachable!("only a delay or a measure loads {load:?}")
        }
    }
}
