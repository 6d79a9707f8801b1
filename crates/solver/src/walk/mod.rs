//! One forward pass over a program's steps, with distributions in place of values.
//!
//! A branch splits the `World`, and a label joins those that reach it. Jumps only go forward, so all have arrived
//! by then.

pub(crate) mod evaluation;
pub(crate) mod failures;
pub(crate) mod foresight;
pub(crate) mod liveness;
pub(crate) mod tail;
pub(crate) mod world;

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::fight::Load;
use hitcurve_program::{Operand, Program, Step, StepId};
use hitcurve_rules::EndingId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::{Budget, Solving, Stop, WORK};
use super::pools::Dealer;
use super::{Marginal, Solution, TailSensitive};
use crate::pools::sequel::Sequel;
use crate::{NoAnswer, Unsolved};
use evaluation::Action;
use failures::{FailureEvidence, Failures};
use foresight::look_ahead;
use liveness::{Live, is_needed, live_before};
use tail::{DroppedTail, HIGHEST_FLOOR};
use world::World;

/// A walk that may drop a tail earns another budget each time that a path's chance falls by this factor.
const LIGHTER: f64 = 1e-4;
pub(super) const MOST_BUDGETS: u64 = 4;
/// So many ways out, or tests of a value that lives on, suggest a loop that trials leave.
const LOOP_SIGNS: usize = 6;
/// A walk looks ahead once a factor has so many states, and again whenever one has eight times as many.
const FIRST_LOOK: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct WalkOptions {
    pub with_yields: bool,
    /// A state with less chance than this is dropped.
    pub floor: Option<f64>,
    /// The most work that the walk may do, however many budgets it earns.
    pub work: u64,
}

/// What a finished walk found, before its dropped tail is allowed for.
#[derive(Default)]
pub(super) struct Walked {
    pub endings: Vec<f64>,
    pub yields: Vec<Marginal>,
    pub tail: DroppedTail,
}

/// Why a walk stopped, and at which step.
#[derive(Clone, Copy)]
pub(super) struct WalkFailure {
    pub stop: Stop,
    pub at: StepId,
    /// Whether dropping what is very unlikely may help.
    pub has_tail: bool,
}

/// A walk in progress.
struct Walk<'a, 'd> {
    program: &'a Program<'a>,
    live: &'a Slice<StepId, Live>,
    dealer: &'a mut Dealer<'d>,
    floor: Option<f64>,
    budget: Budget,
    budgets_earned: u64,
    /// The work that may still be earned.
    reserve: u64,
    /// The worlds that have jumped ahead, by their label.
    waiting: FxHashMap<StepId, Vec<World>>,
    found: Walked,
    history: WalkHistory,
    /// The size of factor at which foresight is next tried.
    next_look: usize,
    /// The furthest step that foresight or a sequel has read.
    looked_to: StepId,
    /// The first step still to be taken. A question takes its sequel with it.
    ahead: StepId,
}

/// What a walk has seen. If it fails, this tells whether to try dropping a tail, and how to remember the failure.
#[derive(Default)]
struct WalkHistory {
    ways_out: usize,
    tests_of_state: usize,
    has_light_path: bool,
    has_faint_state: bool,
    /// Whether it compared chances, and so might have done other work had they been different.
    compared_chances: bool,
}

impl WalkHistory {
    fn may_loop(&self) -> bool {
        self.ways_out.max(self.tests_of_state) >= LOOP_SIGNS
    }
}

/// Walks a whole program, unless it is known to repeat one of the `failures`.
pub(super) fn walk(
    program: &Program<'_>,
    options: WalkOptions,
    failures: &Failures,
) -> Result<Walked, WalkFailure> {
    // Liveness covers every turn of a loop, so a walk that follows only some pays for it apart.
    let mut budget = Budget::of(if options.floor.is_some() { MOST_BUDGETS * WORK } else { WORK });
    let live = live_before(program, options.with_yields, &mut budget).map_err(|stop| WalkFailure {
        stop,
        at: StepId::from(0),
        has_tail: true,
    })?;
    let is_long = options.floor.is_none() && budget.left() < WORK / 10 * 9;
    let budget = Budget::of(options.work.min(if options.floor.is_some() { WORK } else { budget.left() }));
    if let Some(failure) = failures.recall(program, &live, options, budget) {
        return Err(failure);
    }
    let mut dealer = Dealer::new(program, &live);
    let mut walk = Walk {
        floor: options.floor,
        reserve: options.work - budget.left(),
        found: Walked::nothing(program, options.with_yields),
        ..Walk::new(program, &live, &mut dealer, budget)
    };
    let mut current = Some(World::certain());
    for mut at in program.nodes.keys() {
        current = match walk.step(at, current).and_then(|next| walk.foresee(next, &mut at)) {
            Ok(next) => next,
            Err(stop) => {
                let history = &walk.history;
                let may_loop = history.may_loop();
                let has_tail = is_long || may_loop && (history.has_light_path || history.has_faint_state);
                let failure = WalkFailure { stop, at, has_tail };
                let chances_matter = may_loop || history.compared_chances || options.floor.is_some();
                if walk.budgets_earned > 0 || walk.budget.is_well_used_since(budget) {
                    let evidence = FailureEvidence { last_step: at.max(walk.looked_to), chances_matter };
                    failures.keep(program, &live, options, budget, failure, evidence);
                }
                return Err(failure);
            }
        };
    }
    let mut found = walk.found;
    found.yields.iter_mut().for_each(Marginal::tidy);
    found.tail.follow(program);
    Ok(found)
}

/// Walks all of a program whose loads are known, and hands each world that ends to `finish`.
pub(super) fn walk_loaded(
    program: &Program<'_>,
    live: &Slice<StepId, Live>,
    dealer: &mut Dealer<'_>,
    load: impl Fn(Load) -> Value,
    budget: &mut Budget,
    mut finish: impl FnMut(EndingId, &[Operand], World, &mut Budget) -> Solving,
) -> Result<(), (Stop, StepId)> {
    let mut walk = Walk::new(program, live, dealer, *budget);
    let mut current = Some(World::certain());
    for (id, node) in program.nodes.iter_enumerated() {
        let next = match (&node.step, current) {
            (Step::Load(source), Some(mut world)) => {
                let value = [Operand::Known(load(*source))];
                world
                    .compute(id, Action::Copy, &value, &live[id.next()], &mut walk.budget)
                    .map(|()| Some(world))
            }
            (Step::Finish { ending, yields }, Some(world)) => {
                finish(*ending, yields, world, &mut walk.budget).map(|()| None)
            }
            (_, world) => walk.step(id, world),
        };
        *budget = walk.budget;
        current = next.map_err(|stop| (stop, id))?;
    }
    Ok(())
}

impl<'a, 'd> Walk<'a, 'd> {
    fn new(
        program: &'a Program<'a>,
        live: &'a Slice<StepId, Live>,
        dealer: &'a mut Dealer<'d>,
        budget: Budget,
    ) -> Self {
        Self {
            program,
            live,
            dealer,
            floor: None,
            budget,
            budgets_earned: 0,
            reserve: 0,
            waiting: FxHashMap::default(),
            found: Walked::default(),
            history: WalkHistory::default(),
            next_look: FIRST_LOOK,
            looked_to: StepId::from(0),
            ahead: StepId::from(0),
        }
    }

    /// Takes the world that comes from the step before, and returns the one that goes on to the next.
    fn step(&mut self, id: StepId, mut current: Option<World>) -> Solving<Option<World>> {
        if id < self.ahead {
            return Ok(current);
        }
        let budget = &mut self.budget;
        if let Some(arrivals) = self.waiting.remove(&id) {
            current = Some(World::join(arrivals, &mut self.history.compared_chances, budget)?);
        }
        let Some(mut world) = current else { return Ok(None) };
        let node = &self.program.nodes[id];
        let after = &self.live[id.next()];
        let is_needed = is_needed(self.program, self.live, id);
        match &node.step {
            Step::Pool(_, count) if is_needed => world.compute(id, Action::Copy, &[*count], after, budget)?,
            Step::OfPool(..) | Step::Binary(..) if self.dealer.is_asked_at(id) => {
                let asking = self.dealer.asking(id, after, budget)?;
                let pool = world.factor_of(asking.operands[0].id().expect("a pool is rolled"));
                let sequel = Sequel::of(self.program, self.live, id, pool);
                self.ahead = sequel.last.next();
                // The step that ends the sequel has a say in the work too.
                self.looked_to = self.looked_to.max(self.ahead);
                let operands: SmallVec<[Operand; 4]> =
                    asking.operands.iter().chain(&sequel.operands).copied().collect();
                let after = &self.live[self.ahead];
                world.compute(sequel.last, Action::Ask(&asking, &sequel), &operands, after, budget)?
            }
            Step::Unary(op, a) if is_needed => {
                world.compute(id, Action::Unary(*op), &[Operand::Rolled(*a)], after, budget)?
            }
            Step::Binary(op, a, b) if is_needed => {
                let action =
                    if node.blur > 0.0 { Action::Blurred(*op, node.blur) } else { Action::Binary(*op) };
                world.compute(id, action, &[*a, *b], after, budget)?
            }
            Step::Roll(roll, arguments) if is_needed => {
                world.compute(id, Action::Roll(*roll), arguments, after, budget)?
            }
            Step::Lookup(lookup) if is_needed => {
                world.compute(id, Action::Lookup(lookup), &[Operand::Rolled(lookup.code)], after, budget)?
            }
            Step::Jump { when, to, carry } => {
                let (leaving, staying) = match *when {
                    Some((condition, truth)) => {
                        self.history.tests_of_state += usize::from(world.is_entangled(condition));
                        let (leaving, staying) = world.split(condition, truth, budget)?;
                        (self.trimmed(leaving, *to), self.trimmed(staying, id.next()))
                    }
                    None => (Some(world), None),
                };
                if let Some(leaving) = leaving {
                    let arrivals = self.waiting.entry(*to).or_default();
                    arrivals.push(leaving.carrying(carry, &self.live[*to], &mut self.budget)?);
                    self.history.ways_out += usize::from(arrivals.len() > 2);
                }
                return staying.map(|world| world.keeping(after, &mut self.budget)).transpose();
            }
            Step::Finish { ending, yields } => {
                self.history.ways_out += 1;
                self.found.endings[usize::from(self.program.ending_position(*ending))] += world.weight;
                for (marginal, &operand) in self.found.yields.iter_mut().zip(yields) {
                    marginal.add(&world.distribution_of(operand, budget)?, world.weight);
                }
                return Ok(None);
            }
            Step::Fail(fault) => return Err(Stop::Fault(*fault)),
            Step::Unary(..)
            | Step::Binary(..)
            | Step::Roll(..)
            | Step::Lookup(_)
            | Step::Load(_)
            | Step::Pool(..)
            | Step::OfPool(..)
            | Step::Label
            | Step::Merged
            | Step::Removed => {}
        }
        Ok(Some(world))
    }

    /// Passes on the world after the step `at`, unless the walk is sure to give up. Then `at` moves to where it would.
    fn foresee(&mut self, world: Option<World>, at: &mut StepId) -> Solving<Option<World>> {
        let is_due = self.floor.is_none() && matches!(self.program.nodes[*at].step, Step::Label);
        let Some(seed) =
            world.as_ref().filter(|_| is_due).and_then(|world| world.latest_values(self.next_look))
        else {
            return Ok(world);
        };
        self.next_look = seed.1.len() * 8;
        let mut reached = *at;
        let foreseen = look_ahead(self.program, self.live, seed, self.budget, &mut reached);
        self.looked_to = self.looked_to.max(reached);
        if foreseen.is_err() {
            *at = reached;
        }
        foreseen.map(|()| world)
    }

    /// One side of a split, on its way to the step `next`, without what lies below the floor.
    fn trimmed(&mut self, side: Option<World>, next: StepId) -> Option<World> {
        let world = side?;
        let Some(floor) = self.floor else {
            self.history.has_light_path |= world.weight < LIGHTER;
            self.history.has_faint_state |= world.has_state_below(HIGHEST_FLOOR);
            return Some(world);
        };
        let deserved = (1..MOST_BUDGETS).filter(|&times| world.weight < libm::pow(LIGHTER, times as f64));
        for _ in self.budgets_earned..deserved.count() as u64 {
            self.budgets_earned += 1;
            let earned = self.reserve.min(WORK);
            self.reserve -= earned;
            self.budget.earn(earned);
        }
        if !world.has_state_below(floor) {
            return Some(world);
        }
        let (rest, dropped) = world.without_states_below(floor);
        self.found.tail.add(dropped, next);
        rest
    }
}

impl Walked {
    /// What is found before any trial has ended.
    pub fn nothing(program: &Program<'_>, with_yields: bool) -> Self {
        let marginal =
            Marginal { mean: 0.0, values: Some(Vec::new()), tail_sensitive: TailSensitive::default() };
        Self {
            endings: vec![0.0; program.endings.len()],
            yields: vec![marginal; if with_yields { program.yields.len() } else { 0 }],
            tail: DroppedTail::default(),
        }
    }
    pub fn into_solution(mut self, program: &Program<'_>) -> Solution {
        self.tail.allow_for(&mut self.endings, &mut self.yields);
        let has_gap = self.yields.iter().any(|marginal| marginal.mean.is_nan());
        let start = self.tail.start().filter(|_| has_gap);
        let gap =
            start.map(|at| Unsolved { why: NoAnswer::HeavyLoopTail, place: program.nodes[at].place.clone() });
        Solution { endings: Some(self.endings), yields: self.yields, gap }
    }
}
