//! Solves a whole fight as a Markov chain.

use super::{Solution, Solver, Unsolved};
use crate::error::Result;
use crate::program::fight::Fight;

#[derive(Default)]
pub(crate) struct FightSolution {
    /// An ending for each `FightOutcome`, and a yield for each of the fight's measures. A measure that was not
    /// solved has a NaN mean and no values.
    pub fights: Solution,
    /// How many of the attacker's attacks in a fight end, on average, in each of its program's endings.
    pub endings: Vec<f64>,
    /// The mean total of each of the fight's `averaged`.
    pub averaged: Vec<f64>,
}

/// How long the solver may take over a fight.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// It may always take as long as sampling so many of these fights would.
    pub fights: u64,
    /// Or else this share of about two seconds.
    pub share_of_run: f64,
}

impl Solver {
    /// An error is one that some fight can reach. Giving up is no error: it leaves only a `gap`.
    pub fn solve_fight(&self, fight: &Fight<'_>, _allowance: Allowance) -> Result<FightSolution> {
        let gap = Unsolved { why: "fights are not solved yet", place: fight.place.clone() };
        Ok(FightSolution {
            fights: Solution { gap: Some(gap), ..Solution::default() },
            ..FightSolution::default()
        })
    }
}
