//! The transition matrix of one fighter's attack, built row by row as states are met. States that agree in what the
//! attack loads share a row.

use std::cell::RefCell;
use std::rc::Rc;

use hitcurve_base::index::{List, filled};
use hitcurve_data::value::Value;
use hitcurve_program::fight::{ActionUse, Delay, Fight, Load, SlotId, Team};
use hitcurve_program::{Operand, Program, StepId};
use hitcurve_rules::{ActionId, EndingId, OutputId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::effort::{Abandoned, ChainResult, STATE_COST, WorkMeter, hold};
use super::layout::{StateLayout, width};
use super::shifts::alike_from;
use super::states::{OrderedMap, StateKey};
use crate::Unsolved;
use crate::budget::{Budget, NANOSECONDS_A_UNIT, Solving, Stop, WORK};
use crate::distribution::factor::sorted;
use crate::pools::Dealer;
use crate::walk::liveness::{Live, live_before};
use crate::walk::walk_loaded;
use crate::walk::world::World;

/// The work of a walk's step, besides that of its states.
pub(super) const WALKED_STEP_COST: usize = 300;
/// No transition counts as less likely, so that what can happen never rounds to what cannot.
pub(super) const LEAST_CHANCE: f64 = 1e-100;

/// All that one attack can do from one state, with the chances.
pub(super) struct TransitionRow {
    pub effects: Vec<Effect>,
    /// The chance of each of the program's endings.
    pub endings: Vec<f64>,
    /// The mean of each output that is summed.
    pub means: Vec<f64>,
    /// The chance of each action, and its part of the mean damage.
    pub actions: List<ActionId, ActionUse>,
}

/// The transitions of a row that differ only in their damage.
pub(super) struct Effect {
    /// For each of the fighter's `changes`: the rank of its new value, or how far it moves if it
    /// [is shifted](StateLayout::is_shifted).
    pub changes: StateKey,
    /// What the delay and the carried totals read of the attack.
    watched: SmallVec<[(Load, Value); 1]>,
    /// Each damage in order, with its chance in all. The damage is 0 if there are no hit points to take it.
    pub damages: Vec<(Value, f64)>,
}

impl TransitionRow {
    /// Words that are equal just if two rows of one matrix are.
    fn words(&self) -> Vec<u64> {
        let mut words: Vec<u64> =
            self.endings.iter().chain(&self.means).map(|number| number.to_bits()).collect();
        words.extend(self.actions.iter().map(|action| action.damage.to_bits()));
        for Effect { changes, watched, damages } in &self.effects {
            words.push(damages.len() as u64);
            words.extend(
                changes.iter().map(|&rank| rank as u64).chain(watched.iter().map(|(_, value)| value.bits())),
            );
            words.extend(damages.iter().flat_map(|(damage, chance)| [damage.bits(), chance.to_bits()]));
        }
        words
    }
}

impl Effect {
    /// The attack's value for `load`, if that is one of the watched outputs or the outcome.
    pub fn read(&self, load: Load) -> Option<Value> {
        self.watched.iter().find(|watched| watched.0 == load).map(|watched| watched.1)
    }
}

/// One fighter's transition rows, memoised by the values that its attack loads.
pub(super) struct TransitionMatrix<'a> {
    team: Team,
    attack: &'a Program<'a>,
    live: List<StepId, Live>,
    dealer: RefCell<Dealer<'a>>,
    /// What tells one row from another, each with the rank from which on it no longer does.
    loads: Vec<(Load, i64)>,
    watched: Vec<Load>,
    known: FxHashMap<StateKey, Rc<TransitionRow>>,
    /// Each row once, so that states whose rows are equal get the same `Rc`.
    distinct: FxHashMap<Vec<u64>, Rc<TransitionRow>>,
    room: usize,
    /// The work that the walks have taken.
    pub work: u64,
}

impl<'a> TransitionMatrix<'a> {
    /// An empty matrix; `None` for a fighter that does not attack.
    pub fn new(layout: &StateLayout<'a>, team: Team) -> ChainResult<Option<Self>> {
        let attack = layout.fight.duellist(team).attack();
        attack.map(|attack| Self::of(layout, team, attack.for_solver())).transpose()
    }

    /// An empty matrix for one form of the fighter's `attack`: with its pools whole, or item by item.
    fn of(layout: &StateLayout<'a>, team: Team, attack: &'a Program<'a>) -> ChainResult<Self> {
        let fighter = layout.fight.duellist(team);
        let live = live_before(attack, true, &mut Budget::of(WORK))
            .map_err(|stop| abandoned(attack, stop, StepId::from(0)))?;
        let mut watched = Vec::new();
        if let Delay::Varying(delay) = &fighter.every {
            let loads = delay.loads().map(|(_, load)| load);
            watched
                .extend(loads.filter(|load| matches!(load, Load::Output(_) | Load::Outcome | Load::Action)));
        }
        if team == Team::Attacker {
            watched.extend(layout.carried.iter().copied().map(Load::Output));
        }
        let mut loads: Vec<Load> = attack.loads().map(|(_, load)| load).collect();
        // How far hit points move depends on where they were, even if the attack sets them unread.
        let shifted =
            fighter.changes().iter().filter(|&&slot| layout.is_shifted(slot)).map(|&slot| Load::Slot(slot));
        loads.extend(shifted.filter(|load| !loads.contains(load)).collect::<Vec<_>>());
        let with_ceiling = |load: Load| match load {
            Load::Slot(slot) if layout.is_shifted(slot) => {
                let from_end = fighter.changes().iter().rev().position(|&changed| changed == slot);
                (load, alike_from(attack, slot, from_end.map(|place| place + 1)).unwrap_or(i64::MAX))
            }
            _ => (load, i64::MAX),
        };
        let loads = loads.into_iter().map(with_ceiling).collect();
        let dealer = RefCell::new(Dealer::new(attack, &live));
        Ok(Self {
            team,
            attack,
            live,
            dealer,
            loads,
            watched,
            known: FxHashMap::default(),
            distinct: FxHashMap::default(),
            room: 0,
            work: 0,
        })
    }

    /// The transition row of a state, walked on first use.
    pub fn row(
        &mut self,
        layout: &StateLayout<'a>,
        state: &[i64],
        time: f64,
        meter: &mut WorkMeter,
    ) -> ChainResult<Rc<TransitionRow>> {
        meter.spend(STATE_COST)?;
        let mut key = StateKey::new();
        for &(load, ceiling) in &self.loads {
            key.push(layout.load(state, time, load).rank().min(ceiling));
        }
        if let Some(row) = self.known.get(&key) {
            return Ok(row.clone());
        }
        let spent = meter.spent();
        let walked = self.walk(layout, state, time, meter);
        if let (Err(Abandoned::Attack(_)), Some(plain)) = (&walked, layout.fight.duellist(self.team).attack())
            && !std::ptr::eq(plain, self.attack)
        {
            // Some pools are easier item by item.
            *self = Self { work: self.work, ..Self::of(layout, self.team, plain)? };
            return self.row(layout, state, time, meter);
        }
        let row = walked?;
        self.work += meter.spent() - spent;
        self.room += 16;
        let row = self.distinct.entry(row.words()).or_insert_with(|| {
            self.room += 32 + row.effects.iter().map(|effect| 20 + 5 * effect.damages.len()).sum::<usize>();
            Rc::new(row)
        });
        let row = row.clone();
        hold(self.room)?;
        self.known.insert(key, row.clone());
        Ok(row)
    }

    /// The value of `slot` from which on all greater ones have the same row.
    pub fn alike_from(&self, slot: SlotId) -> i64 {
        self.loads
            .iter()
            .find(|(load, _)| *load == Load::Slot(slot))
            .map_or(i64::MIN, |&(_, ceiling)| ceiling)
    }

    /// How many damages the attack can deal from the first state. The fight may never need that row, so a failure
    /// counts as 0.
    pub fn first_damages(&mut self, layout: &StateLayout<'a>, meter: &mut WorkMeter) -> usize {
        let start = layout.fight.duellist(self.team).start;
        let row = self.row(layout, &layout.first_state(), start, meter);
        row.map_or(0, |row| row.effects.iter().map(|effect| effect.damages.len()).sum())
    }

    /// The work of all the rows that the ranges of its loads leave to be walked.
    pub fn most_work_left(&self, fight: &Fight<'_>) -> f64 {
        let values = |&(load, ceiling): &(Load, i64)| match load {
            Load::Slot(slot) if !matches!(fight.slots[slot].first, Value::Float(_)) => {
                let range = fight.slots[slot].range;
                width(range).min(ceiling as f64 - range.low.float()).max(0.0) + 1.0
            }
            _ => f64::INFINITY,
        };
        let known = self.known.len().max(1) as f64;
        (self.loads.iter().map(values).product::<f64>() - known) * (self.work.max(1) as f64 / known)
    }

    fn walk(
        &self,
        layout: &StateLayout<'_>,
        state: &[i64],
        time: f64,
        meter: &mut WorkMeter,
    ) -> ChainResult<TransitionRow> {
        meter.spend(self.attack.nodes.len() * WALKED_STEP_COST)?;
        let granted = ((meter.allowed() - meter.spent()) / NANOSECONDS_A_UNIT).min(WORK);
        let mut budget = Budget::of(granted);
        let summed: &[OutputId] = if self.team == Team::Attacker { &layout.summed } else { &[] };
        let mut found = PartialRow {
            matrix: self,
            layout,
            summed,
            effects: OrderedMap::default(),
            transitions: 0,
            endings: vec![0.0; self.attack.endings.len()],
            means: vec![0.0; summed.len()],
            actions: filled(ActionUse::default(), self.attack.action_count()),
        };
        let load = |load| layout.load(state, time, load);
        let walked = walk_loaded(
            self.attack,
            &self.live,
            &mut self.dealer.borrow_mut(),
            load,
            &mut budget,
            |ending, yields, world, budget| found.add(ending, yields, world, budget),
        );
        meter.spend(((granted - budget.left()) * NANOSECONDS_A_UNIT) as usize)?;
        walked.map_err(|(stop, at)| match stop {
            // The fight ran short, and this attack is not to blame.
            Stop::GiveUp(_) if granted < WORK && !self.known.is_empty() => Abandoned::TooMuch,
            _ => abandoned(self.attack, stop, at),
        })?;
        let mut effects: Vec<Effect> = found.effects.into_values().collect();
        for effect in &mut effects {
            effect.damages = sorted(std::mem::take(&mut effect.damages));
            let changes = layout.fight.duellist(self.team).changes().iter().zip(&mut effect.changes);
            for (&slot, change) in changes.filter(|&(&slot, _)| layout.is_shifted(slot)) {
                *change -= state[usize::from(slot)];
            }
        }
        Ok(TransitionRow { effects, endings: found.endings, means: found.means, actions: found.actions })
    }
}

pub(super) fn abandoned(attack: &Program<'_>, stop: Stop, at: StepId) -> Abandoned {
    match stop {
        Stop::Fault(fault) => Abandoned::Error(attack.fault(at, fault)),
        Stop::GiveUp(why) => Abandoned::Attack(Unsolved { why, place: attack.nodes[at].place.clone() }),
    }
}

/// A transition row, while its walk goes on.
struct PartialRow<'a, 'r> {
    matrix: &'a TransitionMatrix<'r>,
    layout: &'a StateLayout<'a>,
    summed: &'a [OutputId],
    effects: OrderedMap<StateKey, Effect>,
    transitions: usize,
    endings: Vec<f64>,
    means: Vec<f64>,
    actions: List<ActionId, ActionUse>,
}

impl PartialRow<'_, '_> {
    fn add(&mut self, ending: EndingId, yields: &[Operand], world: World, budget: &mut Budget) -> Solving {
        let TransitionMatrix { team, attack, ref watched, .. } = *self.matrix;
        self.endings[usize::from(attack.ending_position(ending))] += world.weight.max(LEAST_CHANCE);
        let mut part_of_mean = |output: OutputId| -> Solving<f64> {
            let entries = world.distribution_of(yields[usize::from(output)], budget)?;
            Ok(world.weight * entries.iter().map(|(entry, chance)| entry.mean() * chance).sum::<f64>())
        };
        for (mean, &output) in self.means.iter_mut().zip(self.summed) {
            *mean += part_of_mean(output)?;
        }
        let fight = self.layout.fight;
        if let Some(action) = attack.action(ending) {
            self.actions[action].uses += world.weight;
            self.actions[action].damage += fight.dealt.map_or(Ok(0.0), part_of_mean)?;
        }

        let changes = fight.duellist(team).changes().len();
        let damage = self.layout.target(team).and(fight.damage);
        let mut operands =
            vec![damage.map_or(Operand::Known(Value::Int(0)), |output| yields[usize::from(output)])];
        operands.extend(&yields[yields.len() - changes..]);
        operands.extend(watched.iter().map(|load| match *load {
            Load::Output(output) => yields[usize::from(output)],
            other => Operand::Known(Value::Int(attack.number_for(other, ending) as i64)),
        }));
        world.for_each_joint(&operands, budget, |values, chance| {
            let key: StateKey = values[1..].iter().map(|value| value.rank()).collect();
            let effect = self.effects.entry(key).or_insert_with_key(|key| Effect {
                changes: StateKey::from_slice(&key[..changes]),
                watched: watched.iter().copied().zip(values[1 + changes..].iter().copied()).collect(),
                damages: Vec::new(),
            });
            effect.damages.push((values[0], chance.max(LEAST_CHANCE)));
            self.transitions += 1;
            Budget::hold(self.transitions)
        })
    }
}
