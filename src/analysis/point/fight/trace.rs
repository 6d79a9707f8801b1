//! Samples a few fights of a scenario's first point, to be told blow by blow.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::TRACED_FIGHTS;
use hitcurve_program::fight::Fight;
use hitcurve_sampler::{Trace, trace_fights};
use hitcurve_solver::BestPlay;

use crate::analysis::point::measure::at_point;
use crate::analysis::point::prepared::PreparedEdition;
use crate::scenario::Scenario;

/// A fight, and the record of each time that it was played.
pub(crate) struct Traced<'s> {
    pub fight: Fight<'s>,
    pub traces: Vec<Trace>,
}

/// Plays and records so many `fights` at the scenario's first point.
pub(crate) fn trace(scenario: &Scenario, fights: u64) -> Result<Traced<'_>> {
    TRACED_FIGHTS.check(fights)?;
    let Some(plan) = scenario.first_edition().fight() else {
        let error = Error::new("`--trace` follows whole fights, and there is no `[fight]` section here");
        return Err(error.help("give it a scenario that has one, or leave `--trace` out"));
    };
    let play = || {
        let values = scenario.values_at(0, None)?;
        let edition = scenario.first_edition();
        let mut fight = Fight::new(edition.rules(), &plan.terms, &values, &edition.cast(0, None, &values)?)?;
        if fight.has_best_play() {
            let policy = BestPlay::of(&fight, &|_| Ok(()))?.policy();
            fight.policy = policy;
        }
        let seed = PreparedEdition::new(scenario, edition, 1).seed_of_fight(&fight, &plan.terms, &values);
        Ok(Traced { traces: trace_fights(&fight, seed, fights)?, fight })
    };
    play().map_err(|error| at_point(scenario, 0, None, error))
}
