//! Finds the best play: the fight becomes a graph of its states, whose values are found from the end backward.
//!
//! None of the duel's shortcuts is used. They go by what the rules read, and the best play reads everything.
//!
//! | File | Job |
//! |---|---|
//! | `moment`, `steps` | A state's timetable, and all that can follow one state, as the party's referee plays it. |
//! | `explore`, `builder`, `lens`, `graph` | Find every state, asking the referee once for all that look alike to a step. |
//! | `size` | Foresees that the states will be too many, and says why. |
//! | `components`, `cycle`, `values`, `ties` | The value of each state, and the choice that it takes. |
//! | `visits`, `outcome` | How often a fight comes to each, and so its exact figures. |
//! | `features`, `advice`, `map` | The policy, for the sampler and for people. |
//! | `lists`, `short_list` | What a `play` list does in each state, and the search for a good one. |

mod advice;
mod builder;
mod components;
mod cycle;
mod explore;
mod features;
mod graph;
mod lens;
mod lists;
mod map;
mod moment;
mod outcome;
mod short_list;
mod size;
mod steps;
mod ties;
mod values;
mod visits;

use std::cell::{OnceCell, RefCell};

use hitcurve_base::error::{Error, Result};
use hitcurve_program::fight::{Fight, Objective, Team};
use rustc_hash::FxHashSet;

use super::party::sides::Sides;
use super::party::walks::Walks;
use advice::Decider;
use components::Components;
use explore::{Explored, explore};
use graph::{Graph, NONE};
use values::{MOST_WORK, Strategy, is_length};
use visits::Visits;

pub use advice::{Decision, Decisions, Rival};
pub use lists::{Aim, Reading, Rule, Threshold};
pub use map::{MapAxis, PolicyMap};
pub use short_list::ShortList;

/// Played forward, the best play must come to its value within this part of it.
const AGREEMENT: f64 = 1e-7;

/// A fight as a graph, ready to value any way to play it.
struct Game<'f> {
    fight: &'f Fight<'f>,
    graph: Graph,
    components: Components,
    /// Reading a state sets their wave.
    sides: RefCell<Sides<'f>>,
    /// What each state in which the fight has ended adds to the goal's figure; 0 for the others.
    final_values: Vec<f64>,
    progress: &'f dyn Fn(u64) -> Result<()>,
}

/// The best play of one point's fight.
pub struct BestPlay<'f> {
    game: Game<'f>,
    walks: Walks<'f>,
    strategy: Strategy,
    visits: Visits,
    deciders: OnceCell<Vec<Decider>>,
}

impl<'f> BestPlay<'f> {
    /// Solves a fight in which somebody plays best. `progress` is called with the number of states that have just been
    /// found, which may be 0. An error from it ends the work.
    pub fn of(fight: &'f Fight<'f>, progress: &'f dyn Fn(u64) -> Result<()>) -> Result<Self> {
        let Explored { graph, sides, walks } = explore(fight, progress)?;
        let (components, sides) = (Components::of(&graph), RefCell::new(sides));
        let mut game = Game { fight, graph, components, sides, final_values: Vec::new(), progress };
        let final_value =
            |state: u32| if game.graph.choices_of(state).is_empty() { game.final_value(state) } else { 0.0 };
        game.final_values = (0..game.graph.len() as u32).map(final_value).collect();

        let goal = fight.goal;
        let is_of_length = matches!(goal.of, Objective::Value(value) if is_length(value));
        if is_of_length && !goal.is_most && Self::may_lose(&game) {
            let error = goal
                .place
                .error(format!("the attacker can lose here, and dying would serve `{}` best", goal.text()));
            return Err(error
                .help("go by `most(win)`, or have the foes stand still with `strikes = { defender = 0 }`"));
        }
        let strategy = game.solve(|state| game.graph.choices_of(state), true, MOST_WORK)?;
        let strategy =
            strategy.filter(|strategy| strategy.values[0].is_finite()).ok_or_else(|| unsettled(fight))?;
        let best = Self { visits: game.visits(&strategy), game, walks, strategy, deciders: OnceCell::new() };
        best.check()?;
        Ok(best)
    }

    /// The mean of the goal's figure.
    pub fn value(&self) -> f64 {
        self.strategy.values[0]
    }

    /// How many states the fight has before it ends.
    pub fn states(&self) -> usize {
        self.strategy.choices.iter().filter(|&&choice| choice != NONE).count()
    }

    /// Whether waiting was weighed where an action could be taken. It is not where it would multiply the states.
    pub fn weighs_waiting(&self) -> bool {
        self.game.graph.has_idling
    }

    /// Each state that a fight comes to, how often it does, and the choice that is taken there.
    fn reached(&self) -> impl Iterator<Item = (u32, f64, u32)> {
        let states = (0..).zip(self.visits.of_states.iter().zip(&self.strategy.choices));
        states
            .filter(|(_, (visits, _))| **visits > 0.0)
            .map(|(state, (&visits, &choice))| (state, visits, choice))
    }

    /// Fails unless the fight, played forward, comes to the value that was found backward.
    fn check(&self) -> Result<()> {
        let (game, is_endless) = (&self.game, self.endless_chance() > 0.0);
        if is_endless && self.stands_still() {
            let error =
                game.fight.goal.place.error("a fighter who plays best can act for ever while no time passes");
            return Err(error.help("give its free actions a cost, or an `every` above 0"));
        }
        let added = |(state, visits, choice): (u32, f64, u32)| {
            let has_ended = choice == NONE || self.strategy.never_ends(state);
            visits * if has_ended { game.final_value(state) } else { game.graph.row(choice).reward }
        };
        let (value, magnitude) = self
            .reached()
            .map(added)
            .fold((0.0, 0.0), |(sum, size): (f64, f64), part| (sum + part, size + part.abs()));
        let has_value = !is_endless || matches!(game.fight.goal.of, Objective::Outcome(_));
        let agrees = (value - self.value()).abs() <= AGREEMENT * magnitude + 1e-12;
        if has_value && agrees && !self.visits.is_cut_short { Ok(()) } else { Err(unsettled(game.fight)) }
    }

    /// Whether some fight comes to a cycle that it never leaves, and in which no time passes.
    fn stands_still(&self) -> bool {
        let (graph, mut found) = (&self.game.graph, Vec::new());
        let is_endless = |state: u32| self.strategy.never_ends(state);
        let takes_no_time = |&state: &u32| {
            is_endless(state)
                && graph.mean_length(graph.row(self.strategy.choices[state as usize])).duration == 0.0
        };
        let mut open: Vec<u32> =
            self.reached().map(|(state, ..)| state).filter(|&state| is_endless(state)).collect();
        let mut met: FxHashSet<u32> = open.iter().copied().collect();
        while let Some(state) = open.pop() {
            let successors = graph.successors(state, self.strategy.choices[state as usize], &mut found);
            open.extend(successors.iter().filter(|&&to| is_endless(to) && met.insert(to)));
        }
        let mut still: FxHashSet<u32> = met.into_iter().filter(takes_no_time).collect();
        loop {
            let stays = |&state: &u32| {
                let successors = graph.successors(state, self.strategy.choices[state as usize], &mut found);
                successors.iter().all(|to| still.contains(to))
            };
            let staying: FxHashSet<u32> = still.iter().copied().filter(stays).collect();
            if staying.len() == still.len() {
                return !still.is_empty();
            }
            still = staying;
        }
    }
}

/// The side that plays best; the attacker's, if both do.
fn best_team(fight: &Fight<'_>) -> Team {
    fight.kinds.iter().find(|kind| kind.plays_best()).map_or(Team::Attacker, |kind| kind.team)
}

fn unsettled(fight: &Fight<'_>) -> Error {
    let error = fight
        .goal
        .place
        .error(format!("`{}` does not settle, since the fight can go on and on", fight.goal.text()));
    error.help("end it with `limit` or `strikes` under `[fight]`")
}
