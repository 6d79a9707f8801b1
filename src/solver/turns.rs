//! The turns of a loop that rolls pools, walked once from each state and then looked up.
//!
//! A loop such as "roll both pools until one is empty" has a few states between its turns and many within one. So
//! the `stretches` of one kind share a row for each state. This has a budget of its own, and whatever it cannot do is
//! left to the walk.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::{Budget, Solving, TOO_MUCH, WORK};
use super::factor::{Gatherer, above_zero};
use super::liveness::Live;
use super::pools::Dealer;
use super::possible::Possible;
use super::stretches::{Stretch, stretches};
use super::walk::walk_part;
use super::world::World;
use crate::index::Slice;
use crate::program::{Operand, Program, StepId};
use crate::rules::EndingId;
use crate::value::Value;

/// With more states between stretches, rows are unlikely to be read again.
const MOST_STATES: usize = 64;

type Values = SmallVec<[Value; 4]>;

/// A `Finish` that a row reaches.
pub(super) struct End {
    pub ending: EndingId,
    pub chance: f64,
    pub yields: Vec<Vec<(Possible, f64)>>,
}

/// What a stretch does from one state.
#[derive(Default)]
pub(super) struct Row {
    pub ends: Vec<End>,
    going_on: Vec<(Values, f64)>,
}

/// A stretch, taken whole.
pub(super) struct Taken {
    /// Each with the chance of its state.
    pub rows: Vec<(Rc<Row>, f64)>,
    pub world: Option<World>,
    pub next: StepId,
}

pub(super) struct Turns<'a> {
    program: &'a Program<'a>,
    live: &'a Slice<StepId, Live>,
    with_yields: bool,
    /// Those still to come, the last first.
    stretches: Vec<Stretch>,
    rows: FxHashMap<(usize, SmallVec<[i64; 4]>), Rc<Row>>,
    budget: Budget,
}

impl<'a> Turns<'a> {
    pub fn new(program: &'a Program<'a>, live: &'a Slice<StepId, Live>, with_yields: bool) -> Self {
        let mut stretches = stretches(program, live);
        stretches.reverse();
        let budget = Budget::of(WORK / 20);
        Self { program, live, with_yields, stretches, rows: FxHashMap::default(), budget }
    }

    /// Takes the stretch that starts `at` a step, if there is one and rows serve for it.
    pub fn take(&mut self, at: StepId, world: Option<&World>, dealer: &mut Dealer<'_>) -> Option<Taken> {
        let stretch = self.stretches.pop_if(|stretch| stretch.steps.start == at)?;
        let world = world.filter(|world| world.is_one_factor_within(MOST_STATES))?;
        let taken = self.by_rows(&stretch, world.clone(), dealer).ok();
        if taken.is_none() {
            self.stretches.retain(|later| later.kind != stretch.kind);
        }
        taken
    }

    fn by_rows(&mut self, stretch: &Stretch, world: World, dealer: &mut Dealer<'_>) -> Solving<Taken> {
        let mut rows = Vec::new();
        let mut next: Vec<(Values, f64)> = Vec::new();
        for (state, chance) in states(world, &self.live[stretch.steps.start], &mut self.budget)? {
            let key = (stretch.kind, state.iter().map(|value| value.rank()).collect());
            let row = match self.rows.get(&key) {
                Some(row) => row.clone(),
                None => {
                    let row = Rc::new(self.walk(stretch, &state, dealer)?);
                    self.rows.insert(key, row.clone());
                    row
                }
            };
            for (state, share) in &row.going_on {
                add(&mut next, state, chance * share)?;
            }
            rows.push((row, chance));
        }
        let world = world_of(&self.live[stretch.steps.end], &next)?;
        Ok(Taken { rows, world, next: stretch.steps.end })
    }

    fn walk(&mut self, stretch: &Stretch, state: &Values, dealer: &mut Dealer<'_>) -> Solving<Row> {
        let start = world_of(&self.live[stretch.steps.start], &[(state.clone(), 1.0)])?;
        let mut row = Row::default();
        let finish = |ending, yields: &[Operand], world: World, budget: &mut Budget| {
            let wanted = yields.iter().filter(|_| self.with_yields);
            let yields = wanted.map(|&value| world.distribution_of(value, budget)).collect::<Solving<_>>()?;
            row.ends.push(End { ending, chance: world.weight, yields });
            Ok(())
        };
        let steps = stretch.steps.clone();
        if let Some(world) =
            walk_part(self.program, self.live, dealer, steps, start, &mut self.budget, finish)?
        {
            row.going_on = states(world, &self.live[stretch.steps.end], &mut self.budget)?;
        }
        Ok(row)
    }
}

/// Each way that the `live` values can be, with its chance in all.
fn states(world: World, live: &Live, budget: &mut Budget) -> Solving<Vec<(Values, f64)>> {
    let operands: SmallVec<[Operand; 4]> = live.iter().copied().map(Operand::Rolled).collect();
    let mut states = Vec::new();
    world.for_each_joint(&operands, budget, |values, chance| add(&mut states, values, chance))?;
    Ok(states)
}

fn add(states: &mut Vec<(Values, f64)>, state: &[Value], chance: f64) -> Solving {
    match states.iter_mut().find(|(known, _)| known[..] == *state) {
        Some((_, total)) => *total += chance,
        None => states.push((Values::from_slice(state), above_zero(chance))),
    }
    if states.len() <= MOST_STATES { Ok(()) } else { Err(TOO_MUCH) }
}

fn world_of(live: &Live, states: &[(Values, f64)]) -> Solving<Option<World>> {
    if states.is_empty() {
        return Ok(None);
    }
    let weight: f64 = states.iter().map(|(_, chance)| chance).sum();
    let mut gatherer = Gatherer::new(live.to_vec());
    for (state, chance) in states {
        let state: SmallVec<[Possible; 4]> = state.iter().copied().map(Possible::Exact).collect();
        gatherer.add(&state, chance / weight)?;
    }
    Ok(Some(World::of(weight, gatherer.finish())))
}
