//! All that a program can do with given loads, found once; and how often the fight has it do so.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use hitcurve_base::index::List;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, Fight, Kind, KindId, Load, outputs_yielded};
use hitcurve_program::{Program, StepId};
use hitcurve_rules::{EndingId, OutputId, Reach};
use rustc_hash::FxHashMap;

use crate::budget::{Budget, NANOSECONDS_A_UNIT, Stop, WORK};
use crate::chain::effort::{Abandoned, ChainResult, STATE_COST, WorkMeter, hold};
use crate::chain::states::{OrderedMap, StateKey};
use crate::chain::transitions::{LEAST_CHANCE, WALKED_STEP_COST, abandoned};
use crate::pools::Dealer;
use crate::walk::liveness::{Live, live_before};
use crate::walk::walk_loaded;

/// One way for a program to end.
pub(in crate::chain) struct Way {
    pub ending: EndingId,
    pub yields: Vec<Value>,
    pub chance: f64,
}

/// The ways of an attack that do the same to a state.
pub(super) struct Effect {
    /// The position of the first of them.
    pub way: usize,
    pub chance: f64,
    /// The number of what the fighter's delay reads of them, if it reads anything.
    pub watched: Option<u32>,
}

/// An attack's walk as one kind makes it on another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::chain) struct Deed {
    pub walk: usize,
    pub kind: KindId,
    pub target: Option<KindId>,
    pub part: DeedPart,
}

/// How a deed counts among its action's uses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::chain) enum DeedPart {
    /// Once, as the action that it ends in.
    Whole,
    /// Once, as the action of this ending: it is an area's setup.
    SetupOf(Option<EndingId>),
    /// Not at all: it is an area's attack on one of its targets.
    OneTarget,
}

impl DeedPart {
    pub fn of(reach: Reach) -> Self {
        if reach.is_area() { Self::OneTarget } else { Self::Whole }
    }
}

/// What is needed to walk one program.
struct Prepared<'f> {
    live: List<StepId, Live>,
    dealer: Dealer<'f>,
    loads: Vec<Load>,
}

/// Every walk so far, by its program's address and the ranks of its loads.
#[derive(Default)]
pub(in crate::chain) struct Walks<'f> {
    prepared: FxHashMap<usize, Prepared<'f>>,
    known: OrderedMap<(usize, StateKey), Rc<[Way]>>,
    effects: FxHashMap<usize, Rc<[Effect]>>,
    /// Each set of values that a delay has read of an attack.
    watched: OrderedMap<Vec<(Load, u64)>, Vec<Value>>,
    /// How often a fight has each deed, on average.
    pub deeds: OrderedMap<Deed, f64>,
    room: usize,
}

impl<'f> Walks<'f> {
    /// The number of the program's walk with these loads, and its ways.
    pub fn of(
        &mut self,
        program: &'f Program<'f>,
        load: impl Fn(Load) -> Value,
        meter: &mut WorkMeter,
    ) -> ChainResult<(usize, Rc<[Way]>)> {
        meter.spend(STATE_COST)?;
        let program = program.for_solver();
        let address = std::ptr::from_ref(program).addr();
        let Prepared { live, dealer, loads } = match self.prepared.entry(address) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let live = live_before(program, true, &mut Budget::of(WORK))
                    .map_err(|stop| abandoned(program, stop, 0.into()))?;
                let (dealer, loads) =
                    (Dealer::new(program, &live), program.loads().map(|(_, load)| load).collect());
                new.insert(Prepared { live, dealer, loads })
            }
        };
        let key = (address, loads.iter().map(|&read| load(read).rank()).collect());
        if let Some((number, _, ways)) = self.known.get_full(&key) {
            return Ok((number, ways.clone()));
        }
        meter.spend(program.nodes.len() * WALKED_STEP_COST)?;
        let granted = ((meter.allowed() - meter.spent()) / NANOSECONDS_A_UNIT).min(WORK);
        let mut budget = Budget::of(granted);
        let mut ways: OrderedMap<(EndingId, StateKey), Way> = OrderedMap::default();
        let walked =
            walk_loaded(program, live, dealer, load, &mut budget, |ending, yields, world, budget| {
                world.for_each_joint(yields, budget, |values, chance| {
                    let way = ways.entry((ending, values.iter().map(|value| value.rank()).collect()));
                    way.or_insert_with(|| Way { ending, yields: values.to_vec(), chance: 0.0 }).chance +=
                        chance.max(LEAST_CHANCE);
                    Budget::hold(ways.len())
                })
            });
        meter.spend(((granted - budget.left()) * NANOSECONDS_A_UNIT) as usize)?;
        walked.map_err(|(stop, at)| match stop {
            Stop::GiveUp(_) if granted < WORK && !self.known.is_empty() => Abandoned::TooMuch,
            _ => abandoned(program, stop, at),
        })?;
        self.room += 16 + ways.len() * (6 + 2 * program.yields.len());
        hold(self.room)?;
        let ways: Rc<[Way]> = ways.into_values().collect();
        Ok((self.known.insert_full(key, ways.clone()).0, ways))
    }

    pub fn ways(&self, walk: usize) -> &[Way] {
        &self.known[walk]
    }

    /// The effects of a `walk` of the `kind`'s `attack`, whose `damage` is taken off a target.
    pub(super) fn effects(
        &mut self,
        walk: usize,
        fight: &Fight<'_>,
        (kind, attack): (&Kind<'_>, &Program<'_>),
        damage: Option<OutputId>,
    ) -> Rc<[Effect]> {
        let find = || {
            let delay = if let Delay::Varying(delay) = &kind.every { Some(delay) } else { None };
            let mut effects: OrderedMap<(bool, Option<u32>, StateKey), Effect> = OrderedMap::default();
            for (position, Way { ending, yields, chance }) in self.known[walk].iter().enumerate() {
                let read = |(_, load): (StepId, Load)| match load {
                    Load::Output(output) => Some((load, yields[usize::from(output)])),
                    Load::Outcome | Load::Action => {
                        Some((load, Value::Int(attack.number_for(load, *ending) as i64)))
                    }
                    _ => None,
                };
                let read: Vec<(Load, Value)> =
                    delay.into_iter().flat_map(Program::loads).filter_map(read).collect();
                let watched = (!read.is_empty()).then(|| {
                    let key = read.iter().map(|&(load, value)| (load, value.bits())).collect();
                    self.watched.insert_full(key, read.iter().map(|&(_, value)| value).collect()).0 as u32
                });
                let changes = yields[outputs_yielded(fight.rules)..].iter();
                let changes = changes.chain(damage.map(|damage| &yields[usize::from(damage)]));
                let key =
                    (Some(*ending) == fight.goes_on(), watched, changes.map(|value| value.rank()).collect());
                effects.entry(key).or_insert(Effect { way: position, chance: 0.0, watched }).chance += chance;
            }
            effects.into_values().collect()
        };
        self.effects.entry(walk).or_insert_with(find).clone()
    }

    /// What `load` reads of the attack whose watched values have this `number`.
    pub fn watched(&self, number: u32, load: Load) -> Option<Value> {
        let (loads, values) = self.watched.get_index(number as usize)?;
        Some(values[loads.iter().position(|&(read, _)| read == load)?])
    }

    /// The number of a deed.
    pub fn number(&mut self, deed: Deed) -> usize {
        let entry = self.deeds.entry(deed);
        let number = entry.index();
        entry.or_default();
        number
    }
}
