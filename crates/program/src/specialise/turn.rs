//! The programs of a fight, which load what changes from attack to attack and yield its new values.

use std::collections::BTreeSet;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::{Slice, filled};
use hitcurve_base::limits::FIGHT_OUTPUT;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::fight::Role;
use hitcurve_rules::ops::{Binary, Unary};
use hitcurve_rules::range::Range;
use hitcurve_rules::tree::{TrialValue, Variable};
use hitcurve_rules::{EndingId, Formula, OutputId, Reported, Rules, StatId};

use super::{PoolMode, Specialiser, with_pools};
use crate::builder::{Flow, NOTHING};
use crate::fight::{Domain, FightValue, Load, WIDEST_TIE};
use crate::{Operand, Program, Step};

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
    /// The output that an attack takes off its target, and the target's hit points.
    pub wound: Option<(OutputId, Load)>,
}

/// One fighter's attack in a fight: its program, and the slots that it changes.
pub(crate) struct Attack<'r> {
    pub program: Program<'r>,
    /// What it yields past the outputs, with the values that each may then have.
    pub changes: Vec<(Load, Domain)>,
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
    /// The words that the attack may leave in it.
    words: BTreeSet<i64>,
}

impl TurnContext<'_> {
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

    fn loaded(&self, load: Load) -> Operand {
        let position = self.context.loop_inputs.iter().position(|loop_input| loop_input.load == load);
        self.loaded_values[position.expect("a fight provides what its formulas may read")].loaded
    }
}

/// Specialises the rules as one attack of a fight. State that no path changes is not yielded.
pub(crate) fn specialise_attack<'r>(rules: &'r Rules, context: FightContext<'_>) -> Result<Attack<'r>> {
    let run = |pools| {
        let mut specialiser = Specialiser { pools, ..Specialiser::of_attack(rules, context.inputs) };
        let _ = specialiser.load(context, true).and_then(|()| specialiser.block(&rules.body));
        specialiser
    };
    let mut specialiser = run(PoolMode::NoneMet);
    let loaded_values = specialiser.turn.take().map(|turn| turn.loaded_values).unwrap_or_default();
    let states: Vec<(&LoopInput, LoadedValue)> =
        context.loop_inputs.iter().zip(loaded_values).filter(|(_, entry)| entry.variable.is_some()).collect();

    let outputs = rules.outputs.len();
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
        program.yields = rules.outputs.iter().map(|output| Range::only(output.ty.zero())).collect();
    }
    let changed = states.into_iter().zip(is_changed).filter(|(_, is_changed)| *is_changed);
    let changes = changed.zip(&program.yields[outputs..]);
    let changes = changes
        .map(|(((loop_input, entry), _), &range)| (loop_input.load, Domain { range, words: entry.words }));
    Ok(Attack { changes: changes.collect(), program })
}

/// A program that yields the formula's value. With `is_delay` it is a float, and fails if it is negative.
pub(crate) fn specialise_formula<'r>(
    rules: &'r Rules,
    formula: &'r Formula,
    context: FightContext<'_>,
    is_delay: bool,
) -> Result<Program<'r>> {
    let place = &formula.place;
    let mut specialiser = Specialiser::new(rules, context.inputs, filled(NOTHING, formula.variables), place);
    let _ = specialiser.load(context, false).and_then(|()| {
        let mut value = specialiser.expr(&formula.expr)?;
        if is_delay {
            if formula.ty == Type::Int {
                value = specialiser.builder.unary(Unary::ToFloat, value, place)?;
            }
            let allowed = Range { low: Value::Float(0.0), ..Range::ANY_FLOAT };
            value = specialiser.require_within(value, allowed, place, &|| {
                Error::new("the time to the next attack is negative")
            })?;
        }
        specialiser.builder.finish(EndingId::from(0), vec![value])
    });
    let program = specialiser.into_program()?;
    match super::first_failure(&program.nodes, &program.explanations) {
        Some(error) if program.endings.is_empty() => Err(error),
        _ => Ok(program),
    }
}

impl<'r, 'a> Specialiser<'r, 'a> {
    fn load(&mut self, context: FightContext<'a>, is_attack: bool) -> Flow<()> {
        let mut loaded_values = Vec::new();
        for LoopInput { load, domain, .. } in context.loop_inputs {
            let loaded = self.builder.load(*load, domain.range)?;
            loaded_values.push(LoadedValue { loaded, seen: loaded, variable: None, words: BTreeSet::new() });
        }
        self.turn = Some(Box::new(TurnContext { context, loaded_values }));
        for (position, loop_input) in context.loop_inputs.iter().enumerate() {
            let Some(stat) = loop_input.stat else { continue };
            let loaded = self.loaded_value(position).loaded;
            let seen = self.as_seen(loop_input.load, stat, loaded)?;
            let variable = self.rules.inputs[stat].state.filter(|_| is_attack);
            if let Some(variable) = variable {
                self.builder.variables[variable] = seen;
            }
            let entry = self.loaded_value(position);
            entry.seen = seen;
            entry.variable = variable;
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

    /// Ends an attack in a fight: it yields the outputs, then the new value of each state.
    pub(super) fn finish_turn(&mut self, ending: EndingId, mut yields: Vec<Operand>) -> Flow {
        for (value, output) in yields.iter_mut().zip(&self.rules.outputs) {
            if output.ty == Type::Int {
                let too_large = || FIGHT_OUTPUT.exceeded().help("declare it as a `float`");
                *value = self.require_within(
                    *value,
                    Range::around_zero(FIGHT_OUTPUT.most as i64),
                    &output.place,
                    &too_large,
                )?;
            }
        }
        let FightContext { loop_inputs, wound, .. } =
            self.turn.as_ref().expect("this is a program of a fight").context;
        for (position, loop_input) in loop_inputs.iter().enumerate() {
            let &mut LoadedValue { loaded, variable, .. } = self.loaded_value(position);
            let mut left = loaded;
            if let (Some(stat), Some(variable)) = (loop_input.stat, variable) {
                left = self.stored(position, stat, self.builder.variables[variable])?;
                if let Some(most) = loop_input.most.filter(|_| left != loaded) {
                    let place = &self.rules.inputs[stat].place;
                    let most = self.builder.binary(Binary::Max, loaded, Operand::Known(most), place)?;
                    left = self.builder.binary(Binary::Min, left, most, place)?;
                }
                yields.push(left);
            }
            if let Some(((output, _), most)) =
                wound.filter(|&(_, hp)| hp == loop_input.load).zip(loop_input.most)
            {
                yields[usize::from(output)] =
                    self.healing_capped(output, yields[usize::from(output)], left, most)?;
            }
        }
        self.builder.finish(ending, yields)
    }

    /// The `damage`, but never so far below 0 that it takes `hp` past `most`.
    fn healing_capped(&mut self, output: OutputId, damage: Operand, hp: Operand, most: Value) -> Flow {
        if damage.range(&self.builder.nodes).low.float() >= 0.0 {
            return Ok(damage);
        }
        let Reported { ty, place, .. } = &self.rules.outputs[output];
        let mut least = self.builder.binary(Binary::Subtract, hp, Operand::Known(most), place)?;
        if *ty == Type::Int && matches!(most, Value::Float(_)) {
            least = self.builder.unary(Unary::Ceil, least, place)?;
        }
        least = self.builder.binary(Binary::Min, least, Operand::Known(ty.zero()), place)?;
        self.builder.binary(Binary::Max, damage, least, place)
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
            TrialValue::Output(output) => return Ok(turn.loaded(Load::Output(output))),
            TrialValue::End(stat) => {
                return Ok(turn.seen_if(stat, |_| true).unwrap_or(Operand::Known(self.inputs[stat])));
            }
            // Whether hit points are whole is known only at a point, so formulas take them as a float.
            TrialValue::OfFight(value @ FightValue::HpLeft(_)) => {
                let left = turn.loaded(Load::Ended(value));
                let is_whole = matches!(left.range(&self.builder.nodes).low, Value::Int(_));
                return if is_whole {
                    self.builder.unary(Unary::ToFloat, left, self.builder.place)
                } else {
                    Ok(left)
                };
            }
            TrialValue::OfFight(value) => return Ok(turn.loaded(Load::Ended(value))),
            TrialValue::Happened(outcome) => (Load::Outcome, usize::from(outcome)),
            TrialValue::FightEndedIn(outcome) => (Load::Ended(FightValue::Outcome), outcome as usize),
            TrialValue::Derived(_) => unreachable!("no formula of a fight reads a derived value"),
        };
        let number = turn.loaded(load);
        self.builder.binary(
            Binary::Equal,
            number,
            Operand::Known(Value::Int(wanted as i64)),
            self.builder.place,
        )
    }
}
