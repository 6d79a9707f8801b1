//! The exact figures of a fight that is played best.

use hitcurve_base::error::Result;
use hitcurve_program::fight::{FightOutcome, FightValue, time_after};
use rustc_hash::FxHashMap;

use super::BestPlay;
use super::graph::NONE;
use super::values::{is_length, is_sum_of_steps};
use crate::chain::FightSolution;
use crate::chain::effort::{Abandoned, ChainResult, STATE_COST, WorkMeter, hold};
use crate::chain::party::ending::{Endings, Length};
use crate::chain::states::OrderedMap;
use crate::walk::tail::DroppedTail;
use crate::{Allowance, NoAnswer, Solution, Unsolved};

/// Fights are followed step by step until so few go on, and a state is dropped if it has no more chance than the floor.
const NEGLIGIBLE: f64 = 1e-22;
const FLOOR: f64 = 1e-30;

/// So many of a step's tags have their chances added up as they come. Most steps have no more.
const GATHERED: usize = 3;

/// The bits of a [`Length`], with 0 for what no measure reads.
type Tag = [u64; 3];

/// The chance of each length with which a fight ends, and one of the states in which it does so, for all that the
/// measures cannot tell apart.
struct Lengths {
    ends: OrderedMap<(u32, Tag), f64>,
    dropped: f64,
}

/// Adds up the chances that come to each state.
struct Gatherer {
    masses: Vec<f64>,
    met: Vec<u32>,
}

impl Gatherer {
    fn new(states: usize) -> Self {
        Self { masses: vec![0.0; states], met: Vec::new() }
    }

    #[inline(always)]
    fn add(&mut self, state: u32, chance: f64) {
        if self.masses[state as usize] == 0.0 {
            self.met.push(state);
        }
        self.masses[state as usize] += chance;
    }

    /// Replaces `more` by the sums with it, in the order of their states, and starts anew.
    fn gather(&mut self, more: &mut Vec<(u32, f64)>) {
        more.drain(..).for_each(|(state, chance)| self.add(state, chance));
        self.met.sort_unstable();
        more.extend(
            self.met.drain(..).map(|state| (state, std::mem::take(&mut self.masses[state as usize]))),
        );
    }
}

impl BestPlay<'_> {
    /// The fight's figures. How long it lasts has a distribution only if the `allowance` suffices.
    pub fn solution(&mut self, allowance: Allowance) -> Result<FightSolution> {
        let (fight, graph) = (self.game.fight, &self.game.graph);
        let gap = |why: NoAnswer| Some(Unsolved { why, place: fight.place.clone() });
        if self.visits.may_use_up_strikes || self.endless_chance() > 0.0 {
            let fights = Solution { gap: gap(NoAnswer::FightTooLong), ..Solution::default() };
            return Ok(FightSolution { fights, ..FightSolution::default() });
        }
        let reads_length = |&position: &usize| fight.measures[position].0.reads().into_iter().any(is_length);
        let (timed, untimed): (Vec<usize>, Vec<usize>) = (0..fight.measures.len()).partition(reads_length);
        let mut meter = WorkMeter::new(fight, allowance);
        meter.expect_attacks(
            self.reached().filter(|&(.., choice)| choice != NONE).map(|(_, visits, _)| visits).sum(),
        );
        let reads_time =
            fight.measured().any(|value| matches!(value, FightValue::Duration | FightValue::Elapsed));
        let lengths = if timed.is_empty() || reads_time && graph.has_drift {
            None
        } else {
            self.lengths(&timed, &mut meter).ok()
        };
        let is_known =
            |value| !matches!(value, FightValue::Total(_)) && (lengths.is_some() || !is_length(value));
        let mut endings = Endings::new(fight, is_known);
        let mut visits_of_rows = vec![0.0; graph.rows.len()];
        for (state, visits, choice) in self.reached() {
            if choice != NONE {
                visits_of_rows[graph.choices[choice as usize].row as usize] += visits;
                continue;
            }
            self.game.as_ended(state, |ended| {
                endings.count(ended, visits);
                endings.measure(untimed.iter().copied(), ended, Length::default(), visits)
            })?;
        }
        for (&(state, tag), &chance) in lengths.iter().flat_map(|lengths| &lengths.ends) {
            let length = Length::from_bits(tag);
            self.game
                .as_ended(state, |ended| endings.measure(timed.iter().copied(), ended, length, chance))?;
        }
        self.walks.deeds.values_mut().for_each(|visits| *visits = 0.0);
        for (row, visits) in graph.rows.iter().zip(visits_of_rows).filter(|&(_, visits)| visits > 0.0) {
            endings.mean.add(graph.mean_length(row), visits);
            row.deeds.iter().for_each(|&(deed, chance)| {
                self.walks.deeds[deed as usize] += f64::from_bits(chance) * visits
            });
        }
        let mut solution = endings.into_solution(&self.walks);
        // Only these measures rest on fights that were not followed to their end.
        let dropped = lengths.as_ref().map_or(0.0, |lengths| lengths.dropped);
        for &position in timed.iter().filter(|_| dropped > 0.0) {
            let marginal = &mut solution.fights.yields[position..=position];
            let was_known = !marginal[0].mean.is_nan();
            DroppedTail::reaching(dropped, Vec::new(), vec![fight.measures[position].1])
                .allow_for(&mut [], marginal);
            if was_known && marginal[0].mean.is_nan() {
                solution.fights.gap = gap(NoAnswer::HeavyFightTail);
            }
        }
        if !timed.is_empty() && lengths.is_none() {
            solution.fights.gap = gap(NoAnswer::TooManyLengths);
        }
        Ok(solution)
    }

    /// Follows the fights step by step, for the measures at these `positions`.
    fn lengths(&self, positions: &[usize], meter: &mut WorkMeter) -> ChainResult<Lengths> {
        let (fight, graph) = (self.game.fight, &self.game.graph);
        let read: Vec<FightValue> =
            positions.iter().flat_map(|&position| fight.measures[position].0.reads()).collect();
        let is_read = Length::FIGURES.map(|part| read.contains(&part));
        let alike = self.alike_ends(&read);
        let mut lengths = Lengths { ends: OrderedMap::default(), dropped: 0.0 };
        let mut going: OrderedMap<Tag, Vec<(u32, f64)>> = [([0; 3], vec![(0, 1.0)])].into_iter().collect();
        let (mut gatherers, mut found) = ([(); GATHERED].map(|()| Gatherer::new(graph.len())), Vec::new());
        // For the tag at hand: the position in `going` that each of the graph's lengths leads to.
        let mut next = vec![NONE; graph.lengths.len()];
        while !going.is_empty() {
            let mut left = 0.0;
            for (tag, masses) in std::mem::take(&mut going) {
                meter.spend(2 * STATE_COST + next.len() + masses.len() * STATE_COST)?;
                next.fill(NONE);
                for (state, mass) in masses {
                    let choice = self.strategy.choices[state as usize];
                    if choice == NONE {
                        *lengths.ends.entry((alike[&state], tag)).or_default() += mass;
                        continue;
                    } else if mass <= FLOOR {
                        lengths.dropped += mass;
                        continue;
                    }
                    left += mass;
                    meter.spend(3 * graph.row(choice).lengths.len())?;
                    let steps =
                        graph.transitions(state, choice, &mut found).zip(graph.row(choice).lengths.iter());
                    for ((to, chance), &length) in steps {
                        if next[length as usize] == NONE {
                            let entry = going.entry(longer(tag, graph.lengths[length as usize], is_read));
                            next[length as usize] = entry.index() as u32;
                            entry.or_default();
                        }
                        match gatherers.get_mut(next[length as usize] as usize) {
                            Some(gatherer) => gatherer.add(to, mass * chance),
                            None => going[next[length as usize] as usize].push((to, mass * chance)),
                        }
                    }
                }
                hold(lengths.ends.len() + going.last().map_or(0, |(_, masses)| masses.len()))?;
            }
            let scattered = going.values().map(Vec::len).sum::<usize>();
            hold(scattered)?;
            meter.spend(15 * scattered)?;
            for (position, masses) in going.values_mut().enumerate() {
                gatherers[position.min(GATHERED - 1)].gather(masses);
            }
            if left <= NEGLIGIBLE {
                lengths.dropped += left;
                break;
            }
            (self.game.progress)(0).map_err(Abandoned::Error)?;
        }
        Ok(lengths)
    }

    /// For each state in which a fight ends, the first that agrees with it in all that is `read`.
    fn alike_ends(&self, read: &[FightValue]) -> FxHashMap<u32, u32> {
        let mut firsts: FxHashMap<Vec<i64>, u32> = FxHashMap::default();
        let of_states = read.iter().filter(|&&value| !is_sum_of_steps(value));
        let first_alike = |state: u32| {
            let values = self.game.as_ended(state, |ended| {
                of_states.clone().map(|&value| ended.value(value, Length::default()).rank()).collect()
            });
            (state, *firsts.entry(values).or_insert(state))
        };
        let ends =
            (0..self.game.graph.len() as u32).filter(|&state| self.strategy.choices[state as usize] == NONE);
        ends.map(first_alike).collect()
    }

    /// The chance that the fight never ends.
    pub(super) fn endless_chance(&self) -> f64 {
        let is_endless = |&(state, ..): &(u32, f64, u32)| self.strategy.never_ends(state);
        self.reached().filter(is_endless).map(|(_, visits, _)| visits).sum()
    }

    /// Whether any play can leave the attacker's side down.
    pub(super) fn may_lose(game: &super::Game<'_>) -> bool {
        let is_lost = |state: u32| {
            matches!(game.as_ended(state, |ended| ended.outcome()), FightOutcome::Lose | FightOutcome::Draw)
        };
        (0..game.graph.len() as u32).any(|state| game.graph.choices_of(state).is_empty() && is_lost(state))
    }
}

/// A `tag` with a step's length added, in the parts that are read.
fn longer(tag: Tag, step: [u64; 3], is_read: [bool; 3]) -> Tag {
    let sum = |part: usize| time_after(f64::from_bits(tag[part]), f64::from_bits(step[part])).to_bits();
    [0, 1, 2].map(|part| if is_read[part] { sum(part) } else { 0 })
}
