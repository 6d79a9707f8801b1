//! The value of each state, by backward induction over the components: that of the best play, or of any other.

use std::ops::Range;

use hitcurve_base::error::Result;
use hitcurve_program::fight::{FightOutcome, FightValue, Objective, PerTeam};

use super::Game;
use super::cycle::{Cycle, LocalChoice, LocalState};
use super::graph::{NONE, parts_of};
use super::moment::Stage;
use super::ties::Taken;
use crate::chain::party::ending::{Ended, Length};

/// A component takes at most so many sweeps. A fight that needs more runs past the default `strikes`.
const MOST_SWEEPS: usize = 100_000;
/// The transitions that one component may hold, and those that all sweeps together may follow: most of a minute.
const MOST_EDGES: usize = 30_000_000;
pub(super) const MOST_WORK: u64 = 40_000_000_000;
/// Progress is told after so many transitions.
const WORK_BETWEEN_CALLS: u64 = 20_000_000;

/// A way to play, and what it is worth.
pub(super) struct Strategy {
    /// For each state, the mean of the goal's figure that is still to come.
    pub values: Vec<f64>,
    /// The choice that each state takes; [`NONE`] where the fight has ended.
    pub choices: Vec<u32>,
    /// About how likely the fight is never to end from each state. It is 1 only where it never does.
    pub endless: Vec<f32>,
}

impl Strategy {
    pub fn never_ends(&self, state: u32) -> bool {
        self.endless[state as usize] == 1.0
    }
}

pub(super) fn is_length(value: FightValue) -> bool {
    Length::FIGURES.contains(&value)
}

pub(super) fn is_sum_of_steps(value: FightValue) -> bool {
    is_length(value) || matches!(value, FightValue::Total(_))
}

impl Game<'_> {
    /// Calls `read` on a state as one in which the fight has ended.
    pub fn as_ended<T>(&self, state: u32, read: impl FnOnce(&Ended<'_>) -> T) -> T {
        let (key, moment) = (self.graph.keys[state as usize], self.graph.moment(state));
        let is_beaten = if let Stage::Ended(is_beaten) = moment.stage { is_beaten } else { [false; 2] };
        let mut sides = self.sides.borrow_mut();
        sides.wave = moment.wave;
        read(&Ended::new(&sides, &sides.state(parts_of(key)), PerTeam(is_beaten)))
    }

    /// What a fight adds to the goal's figure by ending in a state, or by staying near it for ever.
    pub fn final_value(&self, state: u32) -> f64 {
        match (self.fight.goal.of, self.graph.moment(state).stage) {
            (Objective::Outcome(outcome), Stage::Ended(_)) => {
                f64::from(self.as_ended(state, |ended| ended.outcome()) == outcome)
            }
            (Objective::Outcome(outcome), _) => f64::from(outcome == FightOutcome::Undecided),
            (Objective::Value(value), stage) if is_sum_of_steps(value) || stage == Stage::Start => 0.0,
            (Objective::Value(value), _) => {
                self.as_ended(state, |ended| ended.value(value, Length::default()).float())
            }
        }
    }

    /// The mean of the goal's figure under the best of the choices that are `allowed`, if it has one. A figure of the last
    /// state has none where the fight may never end.
    pub fn value_with(&self, allowed: impl Fn(u32) -> Range<u32>, work: u64) -> Result<Option<f64>> {
        let needs_end = matches!(self.fight.goal.of, Objective::Value(value) if !is_sum_of_steps(value));
        let ends = |strategy: &Strategy| !needs_end || strategy.endless[0] == 0.0;
        let value = self.solve(allowed, needs_end, work)?.filter(ends).map(|strategy| strategy.values[0]);
        Ok(value.filter(|value| value.is_finite()))
    }

    /// The mean of the goal's figure that a choice leads to, where the states have these `values`.
    #[inline]
    pub fn worth(&self, state: u32, choice: u32, values: &[f64], found: &mut Vec<u32>) -> f64 {
        let later =
            self.graph.transitions(state, choice, found).map(|(to, chance)| chance * values[to as usize]);
        self.graph.row(choice).reward + later.sum::<f64>()
    }

    /// The best play among the choices that are `allowed` in each state. `None` if its values do not settle within so
    /// much `work`. Unless it `chooses`, it has only its values.
    pub fn solve(
        &self,
        allowed: impl Fn(u32) -> Range<u32>,
        chooses: bool,
        mut work: u64,
    ) -> Result<Option<Strategy>> {
        let chosen = if chooses { self.graph.len() } else { 0 };
        let mut strategy = Strategy {
            values: self.final_values.clone(),
            choices: vec![NONE; chosen],
            endless: vec![0.0; chosen],
        };
        let (mut cycle, mut taken, mut values, mut found) =
            (Cycle::default(), Taken::default(), vec![], vec![]);
        let (mut has_endless, mut untold) = (false, 0);
        for (start, states) in self.components.iter() {
            if self.graph.choices_of(states[0]).is_empty() {
                continue;
            }
            cycle.clear();
            for &state in states {
                let endless = if has_endless { &strategy.endless[..] } else { &[] };
                self.add_state(
                    &mut cycle,
                    (start, states.len() as u32),
                    state,
                    allowed(state),
                    (&strategy.values, endless),
                    &mut found,
                );
                if cycle.edges.len() > MOST_EDGES {
                    return Ok(None);
                }
            }
            let size = (cycle.edges.len() + 4 * cycle.choices.len()) as u64;
            let granted = if cycle.returns_elsewhere { MOST_SWEEPS.min((work / size) as usize) } else { 0 };
            let (mut sweeps, last) = (granted, states[states.len() - 1]);
            let is_cyclic = cycle.returns_to_last || cycle.returns_elsewhere;
            if !cycle.solve(if is_cyclic { self.final_value(last) } else { 0.0 }, &mut values, &mut sweeps) {
                return Ok(None);
            }
            work -= (granted - sweeps) as u64 * size;
            untold += (4 + granted - sweeps) as u64 * size;
            if untold > WORK_BETWEEN_CALLS {
                untold = 0;
                (self.progress)(0)?;
            }
            states.iter().zip(&values).for_each(|(&state, &value)| strategy.values[state as usize] = value);
            if chooses {
                taken.choose(&cycle, &values);
                for (&state, (&choice, &endless)) in
                    states.iter().zip(taken.choices.iter().zip(&taken.endless))
                {
                    strategy.choices[state as usize] = cycle.choices[choice as usize].choice;
                    strategy.endless[state as usize] =
                        if endless < 1.0 { (endless as f32).min(0.999) } else { 1.0 };
                    has_endless |= endless > 0.0;
                }
            }
        }
        Ok(Some(strategy))
    }

    /// Adds a state with these `choices` to the `cycle` of a component, which has so many states from this place on.
    /// Those beyond it have these values, and these chances never to end, if any has one.
    #[inline(always)]
    fn add_state(
        &self,
        cycle: &mut Cycle,
        (start, length): (u32, u32),
        state: u32,
        choices: Range<u32>,
        (values, endless): (&[f64], &[f32]),
        found: &mut Vec<u32>,
    ) {
        let (position, first) = (cycle.states.len() as u32, cycle.choices.len() as u32);
        for choice in choices {
            let edges = cycle.edges.len() as u32;
            let (mut constant, mut leak, mut never) = (self.graph.row(choice).reward, 0.0, 0.0);
            for (to, chance) in self.graph.transitions(state, choice, found) {
                // What lies beyond has come before.
                if let Some(within) = self.components.places[to as usize].checked_sub(start) {
                    cycle.edges.push((within, chance));
                    cycle.returns_to_last |= within + 1 == length;
                    cycle.returns_elsewhere |= within >= position && within + 1 < length;
                } else {
                    (constant, leak) = (constant + chance * values[to as usize], leak + chance);
                    never += endless.get(to as usize).map_or(0.0, |&its| chance * f64::from(its));
                }
            }
            let edges = edges..cycle.edges.len() as u32;
            cycle.choices.push(LocalChoice { choice, constant, leak, endless: never, edges });
        }
        let sign = self.graph.chooser(state).map_or(1.0, |team| self.fight.goal.sign(team));
        cycle.states.push(LocalState { choices: first..cycle.choices.len() as u32, sign });
    }
}
