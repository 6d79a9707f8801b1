//! Solves a whole fight as an absorbing Markov chain, by pushing its state distribution forward one turn at a time.
//!
//! A state is the value of each slot, and it is absorbing if a fighter is down.
//!
//! | File | Job |
//! |---|---|
//! | `layout` | Finds what each fighter reads and changes, and so how the chain may be split and stored. |
//! | `transitions` | The transition row of each state: a walk of the attack's program, kept for the next time. |
//! | `shifts` | Finds the hit points that share a row, since the attack only moves them. |
//! | `states`, `block` | A state distribution. States that differ only in hit points are one dense block. |
//! | `queue`, `turn` | A chain: the state distribution at each moment to come, and one transition from the first. |
//! | `contest` | Plays one chain, or races two that do not touch, until what is left cannot matter. |
//! | `group`, `absorbed`, `remainder` | Count the fights that end, and allow for those that were not followed. |
//! | `party` | The same for many fighters, whose states are numbered as they are met. The rest are for duels. |
//! | `best` | Finds the best play, and the figures of a fight that has one. |
//! | `effort`, `outlook` | Count the work, and foresee whether the rest will fit. |

mod absorbed;
mod best;
mod block;
mod contest;
mod effort;
mod group;
mod layout;
mod outlook;
mod party;
mod queue;
mod remainder;
mod shifts;
mod states;
mod transitions;
mod turn;

use hitcurve_base::error::Result;
use hitcurve_base::number::ALMOST_CERTAIN;
use hitcurve_program::fight::{Fight, PerTeam, Records, Team, TieBreak};
use hitcurve_rules::OutputId;

use super::{Solution, Solver, Unsolved};
use crate::{Allowance, Marginal, NoAnswer};
use absorbed::Absorbed;
use contest::Contest;
use effort::{Abandoned, ChainResult, WorkMeter};
use group::EndGroup;
use layout::StateLayout;
use transitions::TransitionMatrix;

pub use best::{
    Aim, BestPlay, Decision, Decisions, MapAxis, PolicyMap, Reading, Rival, Rule, ShortList, Threshold,
};

/// The exact figures of a fight, as far as it was solved.
#[derive(Default)]
pub struct FightSolution {
    /// An ending for each `FightOutcome`, and a yield for each of the fight's measures. A measure that was not
    /// solved has a NaN mean and no values.
    pub fights: Solution,
    /// How many of the attacker's attacks in a fight end, on average, in each of the fight's endings.
    pub endings: Vec<f64>,
    /// The mean total of each of the fight's `averaged`.
    pub averaged: Vec<f64>,
    /// The means for one fight.
    pub records: Records,
    /// The mean number of the attackers' turns.
    pub strikes: f64,
}

impl FightSolution {
    /// The solution with these `outcomes`, and `yields` for the fight's measures and then for its `averaged`.
    fn of(fight: &Fight<'_>, mut outcomes: Vec<f64>, mut yields: Vec<Marginal>) -> Self {
        if outcomes.iter().filter(|&&chance| chance > 0.0).count() > 1 {
            outcomes.iter_mut().for_each(|chance| *chance = chance.min(ALMOST_CERTAIN));
        }
        let has_gap = yields.iter().any(|marginal| marginal.mean.is_nan());
        let gap = has_gap.then(|| Unsolved { why: NoAnswer::HeavyFightTail, place: fight.place.clone() });
        let averaged = yields.drain(fight.measures.len()..).map(|marginal| marginal.mean).collect();
        Self { fights: Solution { endings: Some(outcomes), yields, gap }, averaged, ..Self::default() }
    }
}

impl Solver {
    /// Solves one point's fight, in which nobody [plays best](BestPlay). An error is one that some fight can reach; giving up only leaves a `gap`.
    pub fn solve_fight(&self, fight: &Fight<'_>, allowance: Allowance) -> Result<FightSolution> {
        let mut meter = WorkMeter::new(fight, allowance);
        let totals = if fight.is_party { Vec::new() } else { layout::totals_in_formulas(fight) };
        let mut gap = None;
        // If the totals are too much, all else may not be.
        if !totals.is_empty() {
            match meter.with_half(|meter| solve(fight, totals, meter)) {
                Ok(solution) => return Ok(solution),
                Err(Abandoned::Error(error)) => return Err(error),
                Err(_) => gap = Some(Unsolved { why: NoAnswer::TooManyTotals, place: fight.place.clone() }),
            }
        }
        let solved = if fight.is_party {
            party::solve(fight, &mut meter)
        } else {
            solve(fight, Vec::new(), &mut meter)
        };
        let (mut solution, gap) = match solved {
            Ok(solution) => (solution, gap),
            Err(Abandoned::Error(error)) => return Err(error),
            Err(Abandoned::Attack(gap)) => (FightSolution::default(), Some(gap)),
            Err(Abandoned::TooMuch) => (
                FightSolution::default(),
                Some(Unsolved { why: NoAnswer::TooManyStates, place: fight.place.clone() }),
            ),
        };
        solution.fights.gap = gap.or(solution.fights.gap);
        Ok(solution)
    }
}

/// Solves a duel whose states carry the running totals of the `carried` outputs.
fn solve(fight: &Fight<'_>, carried: Vec<OutputId>, meter: &mut WorkMeter) -> ChainResult<FightSolution> {
    let mut layout = StateLayout::new(fight, carried);
    let is_down = layout.is_down_at_first()?;
    if is_down.0.contains(&true) {
        let mut absorbed = Absorbed::new(&layout);
        absorbed.add(&EndGroup::at_first(&layout, is_down), 0.0, 1.0, meter)?;
        return Ok(absorbed.into_solution());
    }
    let mut matrices = PerTeam::try_each(|team| TransitionMatrix::new(&layout, team))?;
    for team in Team::BOTH {
        let damages = matrices[team].as_mut().map_or(0, |matrix| matrix.first_damages(&layout, meter));
        layout.choose_axis(team, damages);
    }
    let mut absorbed = Absorbed::new(&layout);
    let orders = match fight.first {
        TieBreak::Random => Team::BOTH.map(TieBreak::Always).to_vec(),
        first => vec![first],
    };
    for &first in &orders {
        let weight = 1.0 / orders.len() as f64;
        Contest { layout: &layout, first, weight, matrices: &mut matrices, absorbed: &mut absorbed, meter }
            .play()?;
    }
    Ok(absorbed.into_solution())
}
