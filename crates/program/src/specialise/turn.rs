//! The programs of a fight, which load what changes from attack to attack and yield its new values.

use std::collections::BTreeSet;

use hitcurve_base::error::Result;
use hitcurve_base::index::{Slice, filled};
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::fight::Role;
use hitcurve_rules::ops::{Binary, Unary};
use hitcurve_rules::range::Range;
use hitcurve_rules::tree::{Statement, TrialValue, Variable};
use hitcurve_rules::{EndingId, Formula, OutputId, Reach, Rules, StatId};

use super::{PoolMode, Specialiser, with_pools};
use crate::builder::{Flow, NOTHING};
use crate::fight::{Attack, Domain, FightValue, Load, WIDEST_TIE, outputs_yielded};
use crate::{Operand, Step};

/// An int that a fight keeps stays within this, so that adding a few of them cannot overflow.
const MOST_KEPT: i64 = 1 << 58;

/// A value that the fight's loop provides.
#[derive(Clone)]
pub(crate) struct LoopInput {
    pub load: Load,
    pub domain: Domain,
    /// The stat that it is, under the name that this program has for it.
    pub stat: Option<StatId>,
    /// The most that healing leaves, if the value is hit points.
    pub most: Option<Value>,
}

impl LoopInput {
    /// A loop input that is no stat.
    pub fn unnamed(load: Load, domain: Domain) -> Self {
        Self { load, domain, stat: None, most: None }
    }
}

/// What a program of a fight is specialised with.
#[derive(Clone, Copy)]
pub(crate) struct FightContext<'a> {
    pub inputs: &'a Slice<StatId, Value>,
    pub loop_inputs: &'a [LoopInput],
    /// Whether the scenario's defender is this program's attacker.
    pub is_swapped: bool,
    /// The output that is damage.
    pub damage: Option<OutputId>,
    /// The hit points of the target.
    pub target_hp: Option<Load>,
    /// The hit points of the fighter whose turn it is, and the most that an action on itself heals them to.
    pub own_hp: Option<(Load, Value)>,
}

/// The scenario's `down` for the fighter whose turn it is, with the view of the fight that it is written for.
#[derive(Clone, Copy)]
pub(crate) struct OwnDown<'r, 'a> {
    pub formula: &'r Formula,
    pub context: FightContext<'a>,
}

/// What an attack's program needs beside its statements.
pub(crate) struct Part<'r, 'a> {
    /// The variables that it yields after its outputs.
    pub carried: &'r [Variable],
    pub own_down: Option<OwnDown<'r, 'a>>,
}

/// What the specialiser knows of the fight while it makes one of its programs.
pub(super) struct TurnContext<'a> {
    context: FightContext<'a>,
    /// One for each of the context's `loop_inputs`.
    loaded_values: Vec<LoadedValue>,
}

/// A [`LoopInput`] within one program.
struct LoadedValue {
    loaded: Operand,
    /// The value as the rules see it: rounded for an int stat, or with the roles swapped.
    seen: Operand,
    /// The rules' variable, if it is state.
    variable: Option<Variable>,
    /// Whether an attack yields it: it is state, or hit points that may be healed.
    is_yielded: bool,
    /// The words that the attack may leave in it.
    words: BTreeSet<i64>,
}

impl TurnContext<'_> {
    pub fn damage(&self) -> Option<OutputId> {
        self.context.damage
    }

    /// What the loop gives for `load`, if it provides that.
    fn provided(&self, load: Load) -> Option<&LoadedValue> {
        self.context
            .loop_inputs
            .iter()
            .position(|loop_input| loop_input.load == load)
            .map(|at| &self.loaded_values[at])
    }

    /// A stat as the fight began, if the candidates differ in it.
    pub fn at_start(&self, stat: StatId) -> Option<Operand> {
        self.provided(Load::Target(stat)).map(|value| value.loaded)
    }

    /// The stat as it stands, if it changes. Once the fight has ended, only `end(…)` reads it so.
    pub fn seen(&self, stat: StatId) -> Option<Operand> {
        self.seen_if(stat, |load| !matches!(load, Load::Ended(_)))
    }

    fn seen_if(&self, stat: StatId, is_wanted: fn(Load) -> bool) -> Option<Operand> {
        let is_its = |loop_input: &LoopInput| loop_input.stat == Some(stat) && is_wanted(loop_input.load);
        Some(self.loaded_values[self.context.loop_inputs.iter().position(is_its)?].seen)
    }

    pub fn words_of(&self, load: Load) -> impl Iterator<Item = i64> {
        let loop_inputs = self.context.loop_inputs.iter().filter(move |loop_input| loop_input.load == load);
        loop_inputs.flat_map(|loop_input| loop_input.domain.words.iter().copied())
    }
}

/// Specialises the `blocks`, one after another, as an attack of a fight. State that no path changes is not yielded.
pub(crate) fn specialise_attack<'r: 'a, 'a>(
    rules: &'r Rules,
    context: FightContext<'a>,
    blocks: &[&'r Vec<Statement>],
    part: Part<'r, 'a>,
) -> Result<Attack<'r>> {
    let run = |pools| {
        let mut specialiser =
            Specialiser { pools, part: Some(&part), ..Specialiser::of_attack(rules, context.inputs) };
        let ran = specialiser
            .load(context, true)
            .and_then(|()| blocks.iter().try_for_each(|block| specialiser.block(block).map(drop)));
        if let Some(tactics) = rules.tactics.as_ref().filter(|_| ran.is_ok()) {
            let _ = specialiser.finish(tactics.goes_on);
        }
        specialiser
    };
    let mut specialiser = run(PoolMode::NoneMet);
    let loaded_values = specialiser.turn.take().map(|turn| turn.loaded_values).unwrap_or_default();
    let states: Vec<(&LoopInput, LoadedValue)> =
        context.loop_inputs.iter().zip(loaded_values).filter(|(_, entry)| entry.is_yielded).collect();

    let outputs = outputs_yielded(rules) + part.carried.len();
    let mut is_changed = vec![false; states.len()];
    for node in &specialiser.builder.nodes {
        let Step::Finish { yields, .. } = &node.step else { continue };
        for ((is_changed, (_, entry)), value) in is_changed.iter_mut().zip(&states).zip(&yields[outputs..]) {
            *is_changed |= *value != entry.loaded;
        }
    }
    let drop_unchanged = |specialiser: &mut Specialiser<'_, '_>| {
        for node in &mut specialiser.builder.nodes {
            let Step::Finish { yields, .. } = &mut node.step else { continue };
            let mut is_kept = std::iter::repeat_n(&true, outputs).chain(&is_changed);
            yields.retain(|_| is_kept.next() == Some(&true));
        }
    };
    drop_unchanged(&mut specialiser);

    let has_pools = specialiser.pools.were_met();
    let mut program = specialiser.into_program()?;
    if has_pools && !program.endings.is_empty() {
        program = with_pools(program, |pools| {
            let mut specialiser = run(pools);
            drop_unchanged(&mut specialiser);
            specialiser
        });
    }
    if program.endings.is_empty() {
        let zeros = rules.outputs.iter().chain(&rules.outputs).map(|output| output.ty.zero());
        program.yields =
            zeros.chain(std::iter::repeat(Value::Int(0))).take(outputs).map(Range::only).collect();
    }
    let changed = states.into_iter().zip(is_changed).filter(|(_, is_changed)| *is_changed);
    let changed = changed.zip(&program.yields[outputs..]).filter_map(|(((loop_input, entry), _), &range)| {
        Some((loop_input.load.slot()?, Domain { range, words: entry.words }))
    });
    let (changes, domains) = changed.unzip();
    Ok(Attack { program, changes, domains })
}

impl<'r, 'a> Specialiser<'r, 'a> {
    pub(super) fn loaded(&self, load: Load) -> Operand {
        self.turn
            .as_ref()
            .and_then(|turn| turn.provided(load))
            .expect("a fight provides what its formulas may read")
            .loaded
    }

    pub(super) fn load(&mut self, context: FightContext<'a>, is_attack: bool) -> Flow<()> {
        let load = |LoopInput { load, domain, .. }: &LoopInput| self.builder.load(*load, domain.range);
        let loaded = context.loop_inputs.iter().map(load).collect::<Flow<_>>()?;
        self.enter(context, loaded, is_attack)
    }

    /// Takes the `context`'s view of the fight, with these values for its loop inputs.
    fn enter(&mut self, context: FightContext<'a>, values: Vec<Operand>, is_attack: bool) -> Flow<()> {
        let loaded_value = |(loaded, LoopInput { load, .. }): (Operand, &LoopInput)| LoadedValue {
            loaded,
            seen: loaded,
            variable: None,
            is_yielded: [context.own_hp.map(|(hp, _)| hp), context.target_hp].contains(&Some(*load)),
            words: BTreeSet::new(),
        };
        let loaded_values = values.into_iter().zip(context.loop_inputs).map(loaded_value).collect();
        self.turn = Some(Box::new(TurnContext { context, loaded_values }));
        for (position, loop_input) in context.loop_inputs.iter().enumerate() {
            let loaded = self.loaded_value(position).loaded;
            match loop_input.load {
                Load::Variable(variable) => self.builder.variables[variable] = loaded,
                Load::IsSelf => self.is_self = Some(loaded),
                _ => {}
            }
            let Some(stat) = loop_input.stat else { continue };
            let seen = self.as_seen(loop_input.load, stat, loaded)?;
            let variable =
                self.rules.inputs[stat].state.filter(|_| is_attack && loop_input.load.slot().is_some());
            if let Some(variable) = variable {
                self.builder.variables[variable] = seen;
            }
            let entry = self.loaded_value(position);
            entry.seen = seen;
            entry.variable = variable;
            entry.is_yielded |= variable.is_some();
        }
        Ok(())
    }

    fn loaded_value(&mut self, position: usize) -> &mut LoadedValue {
        &mut self.turn.as_mut().expect("this is a program of a fight").loaded_values[position]
    }

    /// A loaded value as the rules see it. An int stat shows hit points with a fraction rounded up, and a time
    /// rounded down.
    fn as_seen(&mut self, load: Load, stat: StatId, loaded: Operand) -> Flow {
        let input = &self.rules.inputs[stat];
        let place = &input.place;
        let is_float = matches!(loaded.range(&self.builder.nodes).low, Value::Float(_));
        match input.ty {
            Type::Int if load == Load::Clock => {
                let time = self.builder.binary(
                    Binary::Add,
                    loaded,
                    Operand::Known(Value::Float(WIDEST_TIE)),
                    place,
                )?;
                self.builder.unary(Unary::Floor, time, place)
            }
            Type::Int if is_float => self.builder.unary(Unary::Ceil, loaded, place),
            _ => self.with_roles_swapped(stat, loaded),
        }
    }

    fn with_roles_swapped(&mut self, stat: StatId, value: Operand) -> Flow {
        let input = &self.rules.inputs[stat];
        let is_swapped = self.turn.as_ref().is_some_and(|turn| turn.context.is_swapped);
        if !is_swapped || !input.names_a_role() {
            return Ok(value);
        }
        self.split_by_word(value, &input.place, &|_, word| Ok(Operand::Known(Role::swapped(word))))
    }

    /// Ends an attack in a fight: it yields the [outputs](outputs_yielded), then the new value of each slot that it may
    /// change.
    pub(super) fn finish_turn(
        &mut self,
        ending: EndingId,
        mut yields: Vec<Operand>,
        friendly_damage: Option<(Reach, Operand)>,
    ) -> Flow {
        let rules = self.rules;
        for (value, output) in yields.iter_mut().zip(&rules.outputs) {
            *value = self.within_fight_limit(*value, &output.place)?;
        }
        let FightContext { loop_inputs, damage, target_hp, own_hp, .. } = self.context();
        let patient = friendly_damage.and_then(|(reach, damage)| match reach {
            Reach::Own => own_hp.map(|(hp, most)| (hp, damage, Operand::Known(most))),
            _ => target_hp.map(|hp| (hp, damage, self.loaded(Load::Ceiling))),
        });
        let mut healed = Operand::Known(own_hp.map_or(Value::Int(0), |(_, most)| most.with_rank(0)));
        let mut changes = Vec::new();
        for (position, loop_input) in loop_inputs.iter().enumerate() {
            let mut left = self.left_in(position)?;
            if let Some((_, damage, most)) = patient.filter(|&(hp, ..)| hp == loop_input.load) {
                [left, healed] = self.after_friendly_damage(left, damage, most)?;
            }
            if self.loaded_value(position).is_yielded {
                changes.push(left);
            }
            if let Some((output, most)) =
                damage.zip(self.most(loop_input)).filter(|_| target_hp == Some(loop_input.load))
            {
                yields[usize::from(output)] =
                    self.healing_capped(output, yields[usize::from(output)], left, most)?;
            }
        }
        if !rules.actions.is_empty() {
            let has_result = rules.endings[ending].outcome.is_some();
            for (position, output) in rules.outputs.iter().enumerate() {
                yields.push(if has_result { yields[position] } else { Operand::Known(output.ty.zero()) });
            }
            yields.push(healed);
        }
        yields.extend(
            self.part.iter().flat_map(|part| part.carried).map(|&variable| self.builder.variables[variable]),
        );
        yields.extend(changes);
        self.builder.finish(ending, yields)
    }

    /// The `max_hp` of a loop input that has one.
    fn most(&self, loop_input: &LoopInput) -> Option<Operand> {
        let turn = self.turn.as_ref()?;
        let of_target =
            turn.provided(Load::Ceiling).filter(|_| turn.context.target_hp == Some(loop_input.load));
        loop_input.most.map(|most| of_target.map_or(Operand::Known(most), |ceiling| ceiling.loaded))
    }

    fn context(&self) -> FightContext<'a> {
        self.turn.as_ref().expect("this is a program of a fight").context
    }

    /// What the rules have left in the loop input at `position` so far.
    fn left_in(&mut self, position: usize) -> Flow {
        let loop_input = &self.context().loop_inputs[position];
        let &mut LoadedValue { loaded, variable, .. } = self.loaded_value(position);
        let Some((stat, variable)) = loop_input.stat.zip(variable) else { return Ok(loaded) };
        let left = self.stored(position, stat, self.builder.variables[variable])?;
        match self.most(loop_input).filter(|_| left != loaded) {
            Some(most) => self.healed_at_most(loaded, left, most, &self.rules.inputs[stat].place),
            None => Ok(left),
        }
    }

    /// Whether the fighter whose turn it is would be down if the turn ended here.
    pub(super) fn is_felled(&mut self) -> Flow {
        let Some(turn) = &self.turn else { return Ok(Operand::Known(Value::Bool(false))) };
        let FightContext { loop_inputs, own_hp, .. } = turn.context;
        let left: Vec<Operand> =
            (0..loop_inputs.len()).map(|position| self.left_in(position)).collect::<Flow<_>>()?;
        let is_as_loaded = |(position, &left): (usize, &Operand)| self.loaded_value(position).loaded == left;
        if left.iter().enumerate().all(is_as_loaded) {
            return Ok(Operand::Known(Value::Bool(false)));
        }
        let Some(OwnDown { formula, context }) = self.part.and_then(|part| part.own_down) else {
            let hp = own_hp
                .and_then(|(hp, most)| Some((loop_inputs.iter().position(|input| input.load == hp)?, most)));
            let Some((position, most)) = hp else { return Ok(Operand::Known(Value::Bool(false))) };
            return self.builder.binary(
                Binary::AtMost,
                left[position],
                Operand::Known(most.with_rank(0)),
                self.builder.place,
            );
        };
        // The formula has its own variables, and its own names for the stats.
        let variables = std::mem::replace(&mut self.builder.variables, filled(NOTHING, formula.variables));
        let states = std::mem::take(&mut self.builder.states);
        let (inputs, turn) = (std::mem::replace(&mut self.inputs, context.inputs), self.turn.take());
        let is_down = self.enter(context, left, false).and_then(|()| self.expr(&formula.expr));
        (self.builder.variables, self.builder.states, self.inputs, self.turn) =
            (variables, states, inputs, turn);
        is_down
    }

    /// What goes back into a slot, where the rules have left `value` in its variable.
    fn stored(&mut self, position: usize, stat: StatId, mut value: Operand) -> Flow {
        let input = &self.rules.inputs[stat];
        let place = &input.place;
        let &mut LoadedValue { loaded, seen, .. } = self.loaded_value(position);
        if value == seen {
            return Ok(loaded);
        }
        match input.ty {
            Type::Int if matches!(loaded.range(&self.builder.nodes).low, Value::Float(_)) => {
                // The rules saw the slot rounded up. Adding only their change keeps its fraction.
                let change = self.builder.binary(Binary::Subtract, value, seen, place)?;
                let change = self.builder.unary(Unary::ToFloat, change, place)?;
                value = self.builder.binary(Binary::Add, loaded, change, place)?;
            }
            Type::Int => {
                value =
                    self.require_within(value, Range::around_zero(MOST_KEPT), place, &|| input.past_bounds())?
            }
            Type::Float | Type::Bool | Type::List(_) => {}
            Type::Text | Type::Dice | Type::Choice(_) => {
                value = self.with_roles_swapped(stat, value)?;
                let words = match value {
                    Operand::Known(word) => BTreeSet::from([word.int()]),
                    Operand::Rolled(id) => self.words_of(id)?,
                };
                self.loaded_value(position).words.extend(words);
            }
        }
        Ok(value)
    }

    /// Fails the trials that leave some state past its bounds. In a fight, the loop checks that instead.
    pub(super) fn check_bounds_of_state(&mut self) -> Flow<()> {
        for (_, input, variable) in self.rules.state_inputs() {
            if let Some(bounds) = input.bounds {
                self.require_within(self.builder.variables[variable], bounds, &input.place, &|| {
                    input.past_bounds()
                })?;
            }
        }
        Ok(())
    }

    /// What a fight's formula reads of the last attack or of the ended fight.
    pub(super) fn loaded_of_trial(&mut self, value: TrialValue) -> Flow {
        let turn = self.turn.as_ref().expect("this is a program of a fight");
        let (load, wanted) = match value {
            TrialValue::Output(output) => return Ok(self.loaded(Load::Output(output))),
            TrialValue::End(stat) => {
                let summed = turn.provided(Load::Ended(FightValue::Summed(stat))).map(|sum| sum.seen);
                return Ok(summed
                    .or_else(|| turn.seen_if(stat, |_| true))
                    .unwrap_or(Operand::Known(self.inputs[stat])));
            }
            // Whether hit points are whole is known only at a point, so formulas take them as a float.
            TrialValue::OfFight(value @ FightValue::HpLeft(_)) => {
                return self.as_float(self.loaded(Load::Ended(value)));
            }
            TrialValue::OfFight(value) => return Ok(self.loaded(Load::Ended(value))),
            TrialValue::Happened(outcome) => (Load::Outcome, usize::from(outcome)),
            TrialValue::Took(action) => (Load::Action, usize::from(action)),
            TrialValue::FightEndedIn(outcome) => (Load::Ended(FightValue::Outcome), outcome as usize),
            TrialValue::Derived(_) => unreachable!("no formula of a fight reads a derived value"),
        };
        let number = self.loaded(load);
        self.builder.binary(
            Binary::Equal,
            number,
            Operand::Known(Value::Int(wanted as i64)),
            self.builder.place,
        )
    }
}
