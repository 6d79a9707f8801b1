//! Finds every state of a fight, within the limits on their number, their memory and the referee's work.

use hitcurve_base::error::Result;
use hitcurve_base::limits::BEST_STATES;
use hitcurve_program::fight::Fight;

use super::builder::Builder;
use super::graph::Graph;
use super::size::Census;
use super::steps::Stepper;
use crate::chain::effort::{Abandoned, ChainResult, WorkMeter};
use crate::chain::party::sides::Sides;
use crate::chain::party::walks::Walks;

/// The referee's work, in the units of a [`WorkMeter`]: most of a minute.
const MOST_WORK: u64 = 60_000_000_000;
/// The bytes that a point may take, for each state of the limit.
const BYTES_A_STATE: usize = 128;
/// Waiting may add so many states, or half as many as there are.
const STATES_OF_IDLING: usize = 500_000;
/// It is first tried in one run of so many states in so many.
const PROBED_RUN: usize = 64;
const PROBED_SHARE: usize = 32;
/// Sizes are checked, and progress is told, after so many states or so much of the referee's work.
const STATES_BETWEEN_LOOKS: usize = 1 << 14;
const WORK_BETWEEN_LOOKS: u64 = 50_000_000;

/// A fight's graph, with the parts and the deeds that its numbers stand for.
pub(super) struct Explored<'f> {
    pub graph: Graph,
    pub sides: Sides<'f>,
    pub walks: Walks<'f>,
}

struct Explorer<'f, 'm> {
    builder: Builder<'f, 'm>,
    progress: &'m dyn Fn(u64) -> Result<()>,
    /// How many states it has been told of.
    told: usize,
}

/// Finds each state of the fight. `progress` is told how many more have been found.
pub(super) fn explore<'f>(
    fight: &'f Fight<'f>,
    progress: &dyn Fn(u64) -> Result<()>,
) -> Result<Explored<'f>> {
    let mut meter = WorkMeter::allowing(MOST_WORK);
    let mut explorer = Explorer { builder: Builder::new(fight, &mut meter), progress, told: 0 };
    let found = explorer.search();
    let Builder { mut graph, stepper: Stepper { referee, times, .. }, .. } = explorer.builder;
    graph.has_drift = times.have_drifted;
    let mut sides = referee.sides;
    match found {
        Ok(()) => Ok(Explored { graph, sides, walks: referee.walks }),
        Err(Abandoned::Error(error)) => Err(error),
        Err(Abandoned::TooMuch) => Err(Census::of(&graph, &mut sides).error()),
        Err(Abandoned::Attack(gap)) => {
            let error = gap.place.error(format!("the best play needs exact chances, but {}", gap.why));
            Err(error.help("simplify this, or give the fighter a `play` list, which is sampled"))
        }
    }
}

impl Explorer<'_, '_> {
    fn search(&mut self) -> ChainResult {
        self.expand_all(BEST_STATES.most as usize)?;

        // Waiting comes last, since it may multiply the states of a game that has no passing.
        let (states, choices) = (self.builder.graph.len(), self.builder.graph.choices.len());
        match self.add_idling(
            STATES_OF_IDLING.max(states / 2).min((BEST_STATES.most as usize).saturating_sub(states)),
        ) {
            Err(Abandoned::TooMuch) => {
                self.builder.graph.has_idling = false;
                self.builder.graph.keys.truncate(states);
                self.builder.graph.choices_of_states.truncate(states);
                self.builder.graph.choices.truncate(choices);
                Ok(())
            }
            other => other,
        }
    }

    /// Lets each fighter wait though it could act, unless that adds more than the `most` states.
    fn add_idling(&mut self, most: usize) -> ChainResult {
        self.builder.graph.has_idling = true;
        let states = self.builder.graph.len();
        // A few of the states are enough to tell if it does.
        for (runs, step) in
            [(states / PROBED_RUN / PROBED_SHARE, PROBED_SHARE), (states.div_ceil(PROBED_RUN), 1)]
        {
            for state in
                (0..runs).flat_map(|run| run * step * PROBED_RUN..states.min((run * step + 1) * PROBED_RUN))
            {
                self.builder.fill_in_idling(state)?;
                if (self.builder.graph.len() - states) * step > most {
                    return Err(Abandoned::TooMuch);
                }
            }
        }
        self.expand_all(states + most)
    }

    /// Finds the choices of each state that has none yet, unless the states pass the `most`.
    fn expand_all(&mut self, most: usize) -> ChainResult {
        let (mut next_states, mut next_work) = (0, 0);
        // The next forecast is due at so many 64ths of a limit.
        let mut next_forecast = if self.builder.graph.has_idling { 64 } else { 1 };
        while self.builder.expand_next()? {
            let (states, work) = (self.builder.graph.len(), self.builder.stepper.referee.meter.spent());
            if states < next_states && work < next_work {
                continue;
            }
            (next_states, next_work) = (states + STATES_BETWEEN_LOOKS, work + WORK_BETWEEN_LOOKS);
            (self.progress)((states - std::mem::replace(&mut self.told, states)) as u64)?;
            let is_time_to_foresee =
                states > most / 64 * next_forecast || work > MOST_WORK / 64 * next_forecast as u64;
            next_forecast *= 1 + usize::from(is_time_to_foresee);
            if states > most
                || self.builder.bytes() > BYTES_A_STATE * BEST_STATES.most as usize
                || is_time_to_foresee
                    && Census::of(&self.builder.graph, &mut self.builder.stepper.referee.sides).is_hopeless()
            {
                return Err(Abandoned::TooMuch);
            }
        }
        Ok(())
    }
}
