//! How often a fight comes to each state under one way to play: its chance is pushed forward through the components.

use super::Game;
use super::graph::NONE;
use super::values::Strategy;

/// The default `strikes` may be ignored if they cut off fewer fights than this.
const FEW_CUT_OFF: f64 = 1e-14;
/// Chernoff's bound on that chance weighs a fight by e to so many times its share of those strikes.
const EXPONENT: f64 = 45.0;
/// A component is swept until only this part of what came in is left in it, or so many times.
const NEGLIGIBLE: f64 = 1e-18;
const MOST_SWEEPS: usize = 50_000;

/// A chance, and the same with each fight weighed by its length.
type Mass = [f64; 2];

pub(super) struct Visits {
    /// For each state, how often a fight comes to it, on average. It stops at one from which it never ends.
    pub of_states: Vec<f64>,
    /// Whether some component kept fights for longer than they were followed.
    pub is_cut_short: bool,
    /// Whether so many fights may use up the default `strikes` that this could move a figure.
    pub may_use_up_strikes: bool,
}

/// One component's transitions to its own states, by their positions.
#[derive(Default)]
struct Flows {
    /// Where those of each state end.
    ends: Vec<usize>,
    edges: Vec<(u32, f64)>,
    waiting: Vec<Mass>,
    /// What has come to each state, and of that in the last sweep.
    visits: Vec<Mass>,
    latest: Vec<Mass>,
}

impl Game<'_> {
    pub fn visits(&self, strategy: &Strategy) -> Visits {
        let uncounted =
            self.fight.kinds.iter().filter(|kind| !kind.has_own_strikes).map(|kind| kind.strikes).min();
        // No fighter has more turns than the fight has steps.
        let growth = uncounted.map_or(1.0, |strikes| libm::exp(EXPONENT / strikes as f64));
        let mut masses: Vec<Mass> = vec![[0.0; 2]; self.graph.len()];
        masses[0] = [1.0; 2];
        let (mut flows, mut found, mut is_cut_short, mut weighed) =
            (Flows::default(), Vec::new(), false, 0.0);
        let choice_of = |state: u32| {
            Some(strategy.choices[state as usize])
                .filter(|&choice| choice != NONE && !strategy.never_ends(state))
        };
        for (start, states) in self.components.iter().rev() {
            if states.iter().all(|&state| masses[state as usize][0] == 0.0) {
                continue;
            }
            let within = |to: u32| self.components.places[to as usize].checked_sub(start);
            flows.ends.clear();
            flows.edges.clear();
            for &state in states {
                for choice in choice_of(state).into_iter() {
                    let transitions = self.graph.transitions(state, choice, &mut found);
                    flows.edges.extend(transitions.filter_map(|(to, chance)| Some((within(to)?, chance))));
                }
                flows.ends.push(flows.edges.len());
            }
            flows.waiting.clear();
            flows.waiting.extend(states.iter().map(|&state| masses[state as usize]));
            is_cut_short |= !flows.drain(growth);
            for (&state, &[chance, weight]) in states.iter().zip(&flows.visits) {
                masses[state as usize] = [chance, weight];
                let Some(choice) = choice_of(state).filter(|_| chance > 0.0) else {
                    weighed += weight;
                    continue;
                };
                for (to, part) in
                    self.graph.transitions(state, choice, &mut found).filter(|&(to, _)| within(to).is_none())
                {
                    let mass = &mut masses[to as usize];
                    *mass = [mass[0] + part * chance, mass[1] + part * weight * growth];
                }
            }
        }
        let is_short = weighed * libm::exp(-EXPONENT) <= FEW_CUT_OFF;
        Visits {
            of_states: masses.into_iter().map(|[chance, _]| chance).collect(),
            is_cut_short,
            may_use_up_strikes: is_cut_short || !is_short,
        }
    }
}

impl Flows {
    /// Moves what is `waiting` through the component, and returns whether all of it has left.
    fn drain(&mut self, growth: f64) -> bool {
        let last = self.ends.len() - 1;
        let total = |masses: &[Mass], lane: usize| masses.iter().map(|mass| mass[lane]).sum::<f64>();
        let entering = [0, 1].map(|lane| total(&self.waiting, lane));
        self.visits.clear();
        self.visits.resize(last + 1, [0.0; 2]);
        self.latest.resize(last + 1, [0.0; 2]);
        let is_only_at_last = |waiting: &[Mass]| waiting[..last].iter().all(|mass| mass[0] == 0.0);
        for _ in 0..MOST_SWEEPS {
            let was_only_at_last = is_only_at_last(&self.waiting);
            self.sweep(growth);
            if was_only_at_last
                && is_only_at_last(&self.waiting)
                && self.waiting[last][0] < self.latest[last][0]
            {
                // Each further sweep would be like this one, but smaller: a geometric series.
                let sweeps = [0, 1].map(|lane| match self.waiting[last][lane] / self.latest[last][lane] {
                    ratio if ratio < 1.0 => ratio / (1.0 - ratio),
                    _ => f64::INFINITY,
                });
                for (visits, latest) in
                    self.visits.iter_mut().zip(&self.latest).filter(|(_, latest)| latest[0] > 0.0)
                {
                    *visits = [0, 1].map(|lane| visits[lane] + latest[lane] * sweeps[lane]);
                }
                return true;
            } else if total(&self.waiting, 0) <= NEGLIGIBLE * entering[0] {
                if total(&self.waiting, 1) > 1e-3 * entering[1] {
                    self.visits
                        .iter_mut()
                        .filter(|visits| visits[0] > 0.0)
                        .for_each(|visits| visits[1] = f64::INFINITY);
                }
                return true;
            }
        }
        false
    }

    fn sweep(&mut self, growth: f64) {
        for position in (0..self.ends.len()).rev() {
            let mass = std::mem::take(&mut self.waiting[position]);
            self.latest[position] = mass;
            if mass[0] > 0.0 {
                self.visits[position] = [0, 1].map(|lane| self.visits[position][lane] + mass[lane]);
                let first = position.checked_sub(1).map_or(0, |before| self.ends[before]);
                for &(to, chance) in &self.edges[first..self.ends[position]] {
                    let waiting = &mut self.waiting[to as usize];
                    *waiting = [waiting[0] + chance * mass[0], waiting[1] + chance * mass[1] * growth];
                }
            }
        }
    }
}
