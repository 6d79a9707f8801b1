//! Which of a component's best choices are taken: the first of each state, unless the fight would then drag on.

use super::cycle::{Cycle, LocalChoice};

/// Values that differ by no more than this part of themselves tie.
const TIE: f64 = 1e-12;
/// The first choices stand if so many sweeps halve the chance of staying in the component.
const PROMPT: usize = 200;
/// The search for the quickest way out takes at most so many sweeps, and ends once so few fights stay.
const MOST_SWEEPS: usize = 2000;
const FEW: f64 = 1e-3;

pub(super) fn are_tied(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= TIE * a.abs().min(b.abs())
}

/// The choice that each of a component's states takes.
#[derive(Default)]
pub(super) struct Taken {
    /// A position among the component's choices.
    pub choices: Vec<u32>,
    /// About how likely the fight then is never to end. It is 1 only where it never does.
    pub endless: Vec<f64>,
    is_best: Vec<bool>,
}

impl Taken {
    /// Chooses in each state of a `cycle` that has these `values`.
    pub fn choose(&mut self, cycle: &Cycle, values: &[f64]) {
        self.choices.clear();
        self.is_best.clear();
        for state in &cycle.states {
            let worth = |choice: &LocalChoice| state.sign * (choice.constant + cycle.within(choice, values));
            if let [_] = cycle.choices_of(state) {
                self.is_best.push(true);
            } else {
                let most = cycle.choices_of(state).iter().map(worth).fold(f64::NEG_INFINITY, f64::max);
                self.is_best
                    .extend(cycle.choices_of(state).iter().map(|choice| are_tied(worth(choice), most)));
            }
            let first = state.choices.clone().find(|&choice| self.is_best[choice as usize]);
            self.choices.push(first.unwrap_or(state.choices.start));
        }
        if !self.leaves_promptly(cycle) {
            self.take_quickest(cycle);
        }
        self.endless.iter_mut().filter(|chance| **chance <= FEW).for_each(|chance| *chance = 0.0);
    }

    fn leaves_promptly(&mut self, cycle: &Cycle) -> bool {
        let taken = || self.choices.iter().map(|&choice| &cycle.choices[choice as usize]);
        if taken().any(|choice| choice.endless > 0.0) {
            return false;
        }
        let staying = &mut self.endless;
        staying.clear();
        staying.resize(cycle.states.len(), 1.0);
        let is_prompt = (0..PROMPT).any(|_| {
            taken()
                .enumerate()
                .for_each(|(position, choice)| staying[position] = cycle.within(choice, staying));
            staying.iter().all(|&chance| chance <= 0.5)
        });
        staying.fill(0.0);
        is_prompt
    }

    /// Takes the best choices that leave the fewest fights going on. A state changes its choice only for a true gain, so
    /// each leads to states that had a way out before it.
    fn take_quickest(&mut self, cycle: &Cycle) {
        self.endless.clear();
        self.endless.resize(cycle.states.len(), 1.0);
        for _ in 0..MOST_SWEEPS {
            let mut has_gained = false;
            for (position, state) in cycle.states.iter().enumerate() {
                for number in state.choices.clone().filter(|&choice| self.is_best[choice as usize]) {
                    let choice = &cycle.choices[number as usize];
                    let going_on = choice.endless + cycle.within(choice, &self.endless);
                    if going_on < self.endless[position] * (1.0 - 1e-9) {
                        (self.choices[position], self.endless[position], has_gained) =
                            (number, going_on, true);
                    }
                }
            }
            if !has_gained || self.endless.iter().all(|&chance| chance <= FEW) {
                return;
            }
        }
    }
}
