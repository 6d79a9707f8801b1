//! The turns of a loop that rolls pools, solved once from each state and then looked up.
//!
//! A loop such as "roll both pools until one is empty" is a Markov chain, with a few states between its turns and
//! many within one. So the `regions` of one kind share a transition row for each state. This has a budget of its
//! own, and whatever it cannot do is left to the walk.

use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use hitcurve_base::index::{List, Slice, filled, index_types};
use hitcurve_data::value::Value;
use hitcurve_program::{Operand, Program, StepId};
use hitcurve_rules::EndingId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Dealer;
use super::paths::{Exit, Paths};
use super::regions::{Region, regions};
use crate::budget::{Budget, Solving, TOO_MUCH, WORK};
use crate::distribution::factor::{FactorBuilder, above_zero};
use crate::distribution::possible::Possible;
use crate::walk::liveness::Live;
use crate::walk::walk_part;
use crate::walk::world::World;

/// With more states between regions, rows are unlikely to be read again.
const MOST_STATES: usize = 64;

type CarriedValues = SmallVec<[Value; 4]>;
type CarriedKey = SmallVec<[(Discriminant<Value>, u64); 4]>;

index_types! {
    StateId;
}

/// Each state that there may be between two regions, with its chance.
type CarriedDistribution = Vec<(StateId, f64)>;

/// All the states that have been met.
#[derive(Default)]
struct CarriedStates {
    values: List<StateId, CarriedValues>,
    ids: FxHashMap<CarriedKey, StateId>,
}

/// A `Finish` that a row reaches.
pub(crate) struct ReachedFinish {
    pub ending: EndingId,
    pub chance: f64,
    pub yields: Vec<Vec<(Possible, f64)>>,
}

/// A transition row: what a region does from one state.
#[derive(Default)]
pub(crate) struct RegionTransitions {
    pub ends: Vec<ReachedFinish>,
    going_on: CarriedDistribution,
}

/// The result of some regions, each taken whole.
pub(crate) struct TakenRegions {
    /// The rows in which some trials end, each with the chance of its state.
    pub rows: Vec<(Rc<RegionTransitions>, f64)>,
    pub world: Option<World>,
    pub next: StepId,
}

/// Takes a walk through repeated regions by their transition rows.
pub(crate) struct Turns<'a> {
    program: &'a Program<'a>,
    live: &'a Slice<StepId, Live>,
    with_yields: bool,
    /// The regions still to come, the last first.
    regions: Vec<Region>,
    states: CarriedStates,
    rows: FxHashMap<(usize, StateId), Rc<RegionTransitions>>,
    /// Scratch space for [`Paths`].
    values: List<StepId, Value>,
    /// The end of the last region that was tried.
    pub read_to: StepId,
    budget: Budget,
}

impl<'a> Turns<'a> {
    pub fn new(program: &'a Program<'a>, live: &'a Slice<StepId, Live>, with_yields: bool) -> Self {
        let mut regions = regions(program, live);
        regions.reverse();
        Self {
            program,
            live,
            with_yields,
            values: filled(Value::Int(0), if regions.is_empty() { 0 } else { program.nodes.len() }),
            regions,
            states: CarriedStates::default(),
            rows: FxHashMap::default(),
            read_to: StepId::from(0),
            budget: Budget::of(WORK / 20),
        }
    }

    /// Takes the region that starts `at` a step and those after it, for as long as rows serve.
    pub fn take(
        &mut self,
        at: StepId,
        world: Option<&World>,
        dealer: &mut Dealer<'_>,
    ) -> Option<TakenRegions> {
        let mut region = self.regions.pop_if(|region| region.steps.start == at)?;
        let world = world.filter(|world| world.is_one_factor_within(MOST_STATES))?;
        let mut distribution = self.states.of(world.clone(), &self.live[at], &mut self.budget).ok()?;
        let mut rows = Vec::new();
        let mut next = at;
        loop {
            self.read_to = region.steps.end;
            let taken_before = rows.len();
            let Ok(after) = self.by_rows(&region, &distribution, &mut rows, dealer) else {
                rows.truncate(taken_before);
                self.regions.retain(|later| later.kind != region.kind);
                break;
            };
            distribution = after;
            next = region.steps.end;
            let Some(following) = self.regions.pop_if(|following| following.steps.start == next) else {
                break;
            };
            region = following;
        }
        let world = self.states.world_of(&self.live[next], &distribution).ok().filter(|_| next > at)?;
        Some(TakenRegions { rows, world, next })
    }

    /// The state distribution after a region. The rows in which trials end are added to `rows`.
    fn by_rows(
        &mut self,
        region: &Region,
        distribution: &CarriedDistribution,
        rows: &mut Vec<(Rc<RegionTransitions>, f64)>,
        dealer: &mut Dealer<'_>,
    ) -> Solving<CarriedDistribution> {
        let mut next = CarriedDistribution::with_capacity(distribution.len());
        for &(state, chance) in distribution {
            let row = match self.rows.get(&(region.kind, state)) {
                Some(row) => row.clone(),
                None => {
                    let row = Rc::new(self.row(region, state, dealer)?);
                    self.rows.insert((region.kind, state), row.clone());
                    row
                }
            };
            for &(state, share) in &row.going_on {
                add(&mut next, state, chance * share)?;
            }
            if !row.ends.is_empty() {
                rows.push((row, chance));
            }
        }
        Ok(next)
    }

    fn row(
        &mut self,
        region: &Region,
        state: StateId,
        dealer: &mut Dealer<'_>,
    ) -> Solving<RegionTransitions> {
        match self.follow_paths(region, state, dealer) {
            Err(_) if region.is_repeated => self.walk(region, state, dealer),
            row => row,
        }
    }

    fn follow_paths(
        &mut self,
        region: &Region,
        state: StateId,
        dealer: &mut Dealer<'_>,
    ) -> Solving<RegionTransitions> {
        let Self { program, live, with_yields, states, values, budget, .. } = self;
        let state = states.values[state].clone();
        let mut row = RegionTransitions::default();
        let mut arrive = |exit: Exit<'_>, chance: f64| match exit {
            Exit::Onward(values) => add(&mut row.going_on, states.id(values), chance),
            Exit::Finish(ending, yields) => {
                let wanted = yields.iter().filter(|_| *with_yields);
                let yields = wanted.map(|&value| vec![(Possible::Exact(value), 1.0)]).collect();
                row.ends.push(ReachedFinish { ending, chance, yields });
                Ok(())
            }
        };
        Paths { program, live, dealer, budget, values }.follow(region.steps.clone(), &state, &mut arrive)?;
        Ok(row)
    }

    fn walk(
        &mut self,
        region: &Region,
        state: StateId,
        dealer: &mut Dealer<'_>,
    ) -> Solving<RegionTransitions> {
        let start = self.states.world_of(&self.live[region.steps.start], &[(state, 1.0)])?;
        let mut row = RegionTransitions::default();
        let finish = |ending, yields: &[Operand], world: World, budget: &mut Budget| {
            let wanted = yields.iter().filter(|_| self.with_yields);
            let yields = wanted.map(|&value| world.distribution_of(value, budget)).collect::<Solving<_>>()?;
            row.ends.push(ReachedFinish { ending, chance: world.weight, yields });
            Ok(())
        };
        let steps = region.steps.clone();
        if let Some(world) =
            walk_part(self.program, self.live, dealer, steps, start, &mut self.budget, finish)?
        {
            row.going_on = self.states.of(world, &self.live[region.steps.end], &mut self.budget)?;
        }
        Ok(row)
    }
}

fn add(distribution: &mut CarriedDistribution, state: StateId, chance: f64) -> Solving {
    match distribution.iter_mut().find(|(known, _)| *known == state) {
        Some((_, total)) => *total += chance,
        None => distribution.push((state, above_zero(chance))),
    }
    if distribution.len() <= MOST_STATES { Ok(()) } else { Err(TOO_MUCH) }
}

impl CarriedStates {
    fn id(&mut self, values: &[Value]) -> StateId {
        let key = values.iter().map(|value| (discriminant(value), value.bits())).collect();
        *self
            .ids
            .entry(key)
            .or_insert_with(|| self.values.push_and_get_key(CarriedValues::from_slice(values)))
    }

    /// Each way that the `live` values can be, with its chance in all.
    fn of(&mut self, world: World, live: &Live, budget: &mut Budget) -> Solving<CarriedDistribution> {
        let operands: SmallVec<[Operand; 4]> = live.iter().copied().map(Operand::Rolled).collect();
        let mut distribution = CarriedDistribution::new();
        world.for_each_joint(&operands, budget, |values, chance| {
            add(&mut distribution, self.id(values), chance)
        })?;
        Ok(distribution)
    }

    fn world_of(&self, live: &Live, distribution: &[(StateId, f64)]) -> Solving<Option<World>> {
        if distribution.is_empty() {
            return Ok(None);
        }
        let weight: f64 = distribution.iter().map(|(_, chance)| chance).sum();
        let mut builder = FactorBuilder::new(live.to_vec());
        for &(state, chance) in distribution {
            let state: SmallVec<[Possible; 4]> =
                self.values[state].iter().copied().map(Possible::Exact).collect();
            builder.add(&state, chance / weight)?;
        }
        Ok(Some(World::of(weight, builder.finish())))
    }
}
