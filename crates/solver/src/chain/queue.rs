//! One chain's transient states: a state distribution for each moment that some fights wait for.

use std::collections::BTreeMap;

use hitcurve_program::fight::{Down, PerTeam, Team};

use super::block::{Convolution, View};
use super::effort::{ChainResult, STATE_COST, WorkMeter, hold};
use super::group::{EndGroup, EndGroups};
use super::layout::StateLayout;
use super::states::StateDistribution;

/// A point in a fight's schedule: when each fighter next strikes, and how often it has.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// When each fighter next strikes; infinite for one with no strikes left.
    pub next: PerTeam<f64>,
    pub strikes: PerTeam<u64>,
    /// The time of the last attack, once neither fighter has strikes left.
    pub last: Option<f64>,
    /// When the attacker would next strike, even with no strikes left. It is 0 unless a measure reads it.
    pub resume: f64,
}

/// A key that sorts moments in the order of play. Times are never negative, so their bits are in order too.
type Order = [u64; 7];

impl Moment {
    pub fn time(&self) -> f64 {
        self.next[Team::Attacker].min(self.next[Team::Defender])
    }

    pub fn turns(&self) -> u64 {
        self.strikes.0.iter().sum()
    }

    fn order(&self) -> Order {
        // Adding 0 turns -0, whose bits would sort last, into 0.
        let bits = |time: f64| (time + 0.0).to_bits();
        let [attacker, defender] = self.next.0.map(bits);
        let last = self.last.map_or(0, bits);
        [
            attacker.min(defender),
            self.turns(),
            self.strikes[Team::Attacker],
            attacker,
            defender,
            last,
            bits(self.resume),
        ]
    }
}

/// The chance of a chain's states that have a turn to come, and of those that have none.
#[derive(Clone, Copy)]
pub(super) struct QueueMass {
    pub busy: f64,
    pub idle: f64,
}

/// A priority queue of state distributions, the earliest moment first.
pub(super) struct Queue<'a> {
    layout: &'a StateLayout<'a>,
    waiting: BTreeMap<Order, (Moment, StateDistribution)>,
    /// The memory that the states take, in chances.
    room: usize,
    /// Memory for the convolutions of a turn, kept for the next.
    pub scratch: PerTeam<Convolution>,
}

impl<'a> Queue<'a> {
    /// The initial distribution of the chain in which only the `strikers` attack.
    pub fn new(layout: &'a StateLayout<'a>, strikers: &[Team]) -> ChainResult<Self> {
        let next = PerTeam::each(|team| {
            let fighter = layout.fight.duellist(team);
            if strikers.contains(&team) && fighter.attack().is_some() { fighter.start } else { f64::INFINITY }
        });
        let resume = if layout.has_elapsed { layout.fight.duellist(Team::Attacker).start } else { 0.0 };
        let mut moment = Moment { next, strikes: PerTeam::default(), last: None, resume };
        if moment.time().is_infinite() {
            moment.last = Some(0.0);
        }
        let mut queue = Self { layout, waiting: BTreeMap::new(), room: 0, scratch: PerTeam::default() };
        let mut state = layout.first_state();
        let hp = PerTeam::each(|owner| layout.axes[owner].map_or(0, |slot| state[usize::from(slot)]));
        layout.set_axes(&mut state, PerTeam::default());
        queue.add(moment, &state, View::certain(hp), 1.0, 1.0)?;
        Ok(queue)
    }

    /// Adds `states` times `weight`, which together have this `chance`.
    pub fn add(
        &mut self,
        moment: Moment,
        state: &[i64],
        states: View<'_>,
        weight: f64,
        chance: f64,
    ) -> ChainResult {
        let (_, distribution) =
            self.waiting.entry(moment.order()).or_insert_with(|| (moment, StateDistribution::default()));
        distribution.chance += chance;
        self.room += distribution.add(state, states, weight)?;
        hold(self.room)
    }

    pub fn first(&self) -> Option<&Moment> {
        self.waiting.values().next().map(|(moment, _)| moment)
    }

    pub fn pop(&mut self) -> Option<(Moment, StateDistribution)> {
        let (_, (moment, distribution)) = self.waiting.pop_first()?;
        self.room -= distribution.room;
        Some((moment, distribution))
    }

    pub fn moments(&self) -> usize {
        self.waiting.len()
    }

    pub fn fewest_strikes(&self) -> Option<u64> {
        self.waiting.values().map(|(moment, _)| moment.strikes[Team::Attacker]).min()
    }

    fn is_idle(&self, moment: &Moment) -> bool {
        self.layout.fight.is_past_limit(moment.time())
    }

    pub fn mass(&self) -> QueueMass {
        let mut mass = QueueMass { busy: 0.0, idle: 0.0 };
        for (moment, distribution) in self.waiting.values() {
            let part = if self.is_idle(moment) { &mut mass.idle } else { &mut mass.busy };
            *part += distribution.chance;
        }
        mass
    }

    /// The waiting states, grouped as they would be counted if the fight ended here.
    pub fn groups(&self, only_idle: bool, meter: &mut WorkMeter) -> ChainResult<Vec<EndGroup>> {
        let mut groups = EndGroups::new(self.layout);
        for (moment, distribution) in
            self.waiting.values().filter(|(moment, _)| !only_idle || self.is_idle(moment))
        {
            for (state, block) in &distribution.blocks {
                meter.spend(STATE_COST + block.len() / 2)?;
                groups.add(moment, PerTeam::default(), state, block.whole(), 1.0, block.whole().chance())?;
            }
        }
        Ok(groups.finish())
    }

    /// How much of the way to being down the more worn fighter has come, on average.
    pub fn wear(&self) -> f64 {
        let fight = self.layout.fight;
        let of_fighter = |team: Team| {
            let Down::AtMost(slot, most) = fight.duellist(team).down else { return 0.0 };
            let mut chance = 0.0;
            let mut total = 0.0;
            for (_, distribution) in self.waiting.values() {
                chance += distribution.chance;
                for (state, block) in &distribution.blocks {
                    let states = block.whole();
                    total += match self.layout.axis_of(slot) {
                        Some(axis) => (states.low[axis]..)
                            .zip(states.marginal(axis))
                            .map(|(hp, chance)| hp as f64 * chance)
                            .sum(),
                        None => self.layout.value(state, slot).float() * states.chance(),
                    };
                }
            }
            let first = fight.slots[slot].first.float();
            (first - total / chance) / (first - most.float())
        };
        Team::BOTH.map(of_fighter).into_iter().fold(0.0, f64::max)
    }
}
