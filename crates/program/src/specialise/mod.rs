//! Online partial evaluation: runs the rules with a point's inputs, and writes down only what a roll leaves open.
//! That residual program is in SSA form.

mod branch;
mod dice;
mod expression;
mod fight_formula;
mod fold;
mod healing;
mod list;
mod memory;
mod pool;
mod query;
mod statement;
mod turn;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::{List, Slice, filled};
use hitcurve_base::limits::EVALUATIONS;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::range::Range;
use hitcurve_rules::tree::Variable;
use hitcurve_rules::{DerivedId, EndingId, Formula, Rules, StatId, WarnId};

use super::builder::{Builder, Flow, JoinPoint, NOTHING};
use super::{Derived, Node, Operand, Program, Step, StepId, failure, simplify};
use pool::{PoolMode, pooled_form, with_pools};
use turn::TurnContext;

pub(super) use fight_formula::{Purpose, specialise_formula, specialise_value};
pub use memory::CallMemory;
pub(super) use turn::{FightContext, LoopInput, OwnDown, Part, specialise_attack};

/// One value on the way to a result, for `explain`.
pub struct TracedAssignment<'r> {
    pub variable: Variable,
    pub range: Range,
    pub place: &'r Place,
}

/// Partially evaluates the rules at the point whose stats are `inputs`.
///
/// Each of `shares` is tested as a trial ends. `trace` collects the assignments outside functions, for `explain`.
pub fn specialise<'r>(
    rules: &'r Rules,
    shares: &'r [Formula],
    inputs: &Slice<StatId, Value>,
    trace: Option<&mut Vec<TracedAssignment<'r>>>,
) -> Result<Program<'r>> {
    run(rules, shares, inputs, trace, None)
}

impl CallMemory {
    /// As [`specialise`], for one of many points of the `rules` that it was made for.
    pub fn specialise<'r>(
        &self,
        rules: &'r Rules,
        shares: &'r [Formula],
        inputs: &Slice<StatId, Value>,
    ) -> Result<Program<'r>> {
        run(rules, shares, inputs, None, Some(self))
    }

    /// Only the [solver's form](Program::for_solver), for a point that is not sampled.
    pub fn specialise_to_solve<'r>(
        &self,
        rules: &'r Rules,
        shares: &'r [Formula],
        inputs: &Slice<StatId, Value>,
    ) -> Result<Program<'r>> {
        let pooled = pooled_form(|pools| run_with(pools, rules, shares, inputs, Some(self)));
        let pooled = pooled.filter(|program| !program.endings.is_empty());
        pooled.map_or_else(|| self.specialise(rules, shares, inputs), Ok)
    }
}

fn run<'r>(
    rules: &'r Rules,
    shares: &'r [Formula],
    inputs: &Slice<StatId, Value>,
    trace: Option<&mut Vec<TracedAssignment<'r>>>,
    memory: Option<&CallMemory>,
) -> Result<Program<'r>> {
    let mut specialiser = Specialiser { shares, trace, memory, ..Specialiser::of_attack(rules, inputs) };
    // Every path reaches a `result`, so this is always an `Err`; only a refusal is an error.
    let _ = specialiser.block(&rules.body);
    let has_pools = specialiser.pools.were_met();
    let program = specialiser.into_program()?;
    // With nothing else to reach, every trial fails; no need to sample to find that out.
    if program.endings.is_empty()
        && let Some(error) = first_failure(&program.nodes, &program.explanations)
    {
        return Err(error);
    }
    if !has_pools {
        return Ok(program);
    }
    Ok(with_pools(program, |pools| run_with(pools, rules, shares, inputs, memory)))
}

fn run_with<'r: 'a, 'a>(
    pools: PoolMode<'r>,
    rules: &'r Rules,
    shares: &'r [Formula],
    inputs: &'a Slice<StatId, Value>,
    memory: Option<&'a CallMemory>,
) -> Specialiser<'r, 'a> {
    let mut specialiser = Specialiser { shares, pools, memory, ..Specialiser::of_attack(rules, inputs) };
    let _ = specialiser.block(&rules.body);
    specialiser
}

/// Simplifies these steps, and makes a program of them alone.
fn finished<'r>(rules: &'r Rules, mut nodes: List<StepId, Node<'r>>) -> Program<'r> {
    simplify::simplify(&mut nodes);
    let (endings, yields) = endings_and_yields(&nodes);
    Program {
        rules,
        nodes,
        derived: List::new(),
        warns_reached: BTreeSet::new(),
        oversized_chance: None,
        endings,
        yields,
        items: List::new(),
        pooled: None,
        explanations: Vec::new(),
    }
}

/// The endings that the steps give, and bounds on what they yield.
fn endings_and_yields(nodes: &Slice<StepId, Node<'_>>) -> (Vec<EndingId>, Vec<Range>) {
    let mut endings = Vec::with_capacity(8);
    let mut ranges = Vec::new();
    for node in nodes {
        let Step::Finish { ending, yields } = &node.step else { continue };
        let here = yields.iter().map(|value| value.range(nodes));
        if endings.is_empty() {
            ranges.extend(here);
        } else {
            for (range, here) in ranges.iter_mut().zip(here) {
                *range = here.union(*range);
            }
        }
        endings.push(*ending);
    }
    endings.sort_unstable();
    endings.dedup();
    (endings, ranges)
}

/// The value of a scenario's formula.
pub fn evaluate(formula: &Formula, inputs: &Slice<StatId, Value>) -> Result<Value> {
    static NO_RULES: LazyLock<Rules> = LazyLock::new(Rules::empty);
    let mut specialiser =
        Specialiser::new(&NO_RULES, inputs, filled(NOTHING, formula.variables), &formula.place);
    let value = specialiser.expr(&formula.expr).ok().and_then(Operand::known);
    let Builder { nodes, refusal, explanations, .. } = specialiser.builder;
    value.ok_or_else(|| {
        refusal.or_else(|| first_failure(&nodes, &explanations)).expect("a formula does not roll")
    })
}

fn first_failure(nodes: &Slice<StepId, Node<'_>>, explanations: &[(StepId, Error)]) -> Option<Error> {
    for (id, node) in nodes.iter_enumerated() {
        if let Step::Fail(fault) = node.step {
            return Some(failure(node, id, fault, explanations));
        }
    }
    None
}

/// What is known of one `derived` while the rules are specialised.
#[derive(Clone, Copy)]
struct DerivedSoFar {
    latest: Option<Value>,
    /// What it held wherever a trial has ended.
    at_ends: Derived,
}

/// The partial evaluator: an interpreter of the typed tree whose values are [`Operand`]s.
struct Specialiser<'r, 'a> {
    rules: &'r Rules,
    shares: &'r [Formula],
    inputs: &'a Slice<StatId, Value>,
    trace: Option<&'a mut Vec<TracedAssignment<'r>>>,
    memory: Option<&'a CallMemory>,
    /// What the fight's loop provides; `None` outside a fight.
    turn: Option<Box<TurnContext<'a>>>,
    part: Option<&'a Part<'r, 'a>>,
    /// In an action on an ally: whether that is the fighter itself.
    is_self: Option<Operand>,
    /// Every list made so far. A list's value is its index here.
    lists: Vec<list::RolledList>,
    pools: PoolMode<'r>,
    builder: Builder<'r>,
    derived: List<DerivedId, DerivedSoFar>,
    warns_reached: BTreeSet<WarnId>,
    oversized_chance: Option<&'r Place>,
    /// While a `share(…)` is tested: how the trial has ended, and the rules' variables, which it sets aside.
    ended: Option<(EndingId, List<Variable, Operand>)>,
    /// Where `break` and `return` lead, innermost last.
    loops: Vec<JoinPoint<'r>>,
    calls: Vec<JoinPoint<'r>>,
    /// The counter and the upper bound of each enclosing loop whose upper bound is rolled.
    counters: Vec<(Operand, Operand)>,
    /// The value of the `return` that the current path has just met.
    returned: Operand,
    /// The work done so far, which [`EVALUATIONS`] limits.
    evaluations: u64,
}

impl<'r, 'a> Specialiser<'r, 'a> {
    fn new(
        rules: &'r Rules,
        inputs: &'a Slice<StatId, Value>,
        variables: List<Variable, Operand>,
        place: &'r Place,
    ) -> Self {
        Self {
            rules,
            shares: &[],
            inputs,
            trace: None,
            memory: None,
            turn: None,
            part: None,
            is_self: None,
            lists: Vec::new(),
            pools: PoolMode::NoneMet,
            builder: Builder::new(variables, place),
            derived: List::new(),
            warns_reached: BTreeSet::new(),
            oversized_chance: None,
            ended: None,
            loops: Vec::new(),
            calls: Vec::new(),
            counters: Vec::new(),
            returned: NOTHING,
            evaluations: 0,
        }
    }

    #[inline]
    fn of_attack(rules: &'r Rules, inputs: &'a Slice<StatId, Value>) -> Self {
        let mut variables: List<Variable, Operand> = filled(NOTHING, rules.variables.len());
        for reported in rules.derived.iter().chain(&rules.outputs) {
            variables[reported.variable] = Operand::Known(reported.ty.zero());
        }
        if !rules.states.is_empty() {
            rules
                .state_inputs()
                .for_each(|(stat, _, variable)| variables[variable] = Operand::Known(inputs[stat]));
        }
        let mut specialiser = Self::new(rules, inputs, variables, &rules.place);
        specialiser
            .derived
            .resize(rules.derived.len(), DerivedSoFar { latest: None, at_ends: Derived::Unassigned });
        specialiser.builder.states = &rules.states;
        specialiser.builder.nodes.reserve(40);
        specialiser
    }

    #[inline]
    fn into_program(self) -> Result<Program<'r>> {
        let Self {
            rules,
            builder: Builder { nodes, refusal, explanations, .. },
            derived,
            warns_reached,
            oversized_chance,
            ..
        } = self;
        if let Some(error) = refusal {
            return Err(error);
        }
        let derived = derived.into_iter().map(|so_far| so_far.at_ends).collect();
        Ok(Program { derived, warns_reached, oversized_chance, explanations, ..finished(rules, nodes) })
    }

    /// Refuses the program if it has taken too much work. Only loops and calls multiply work, so only they check.
    fn check_evaluations(&mut self) -> Flow<()> {
        if self.evaluations > EVALUATIONS.most { Err(self.builder.refuse(EVALUATIONS)) } else { Ok(()) }
    }
}
