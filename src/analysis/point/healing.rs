//! The share of attacks that heal: `[kill]` and `[fight]` give damage below 0 back to the target.

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Cast, Fight, Team, Terms};
use hitcurve_program::{Program, specialise};
use hitcurve_rules::{OutputId, StatId};
use hitcurve_sampler::{Sampler, Tally};
use hitcurve_solver::Solution;

use super::measure::EditionMeter;
use crate::scenario::Method;

/// The size of the sample where the solver has no answer. The share is shown to a few digits only.
const TRIALS: u64 = 1 << 16;

/// The share of attacks whose `damage` is below 0; 0 where neither method has its distribution.
pub(crate) fn share(damage: OutputId, solution: &Solution, tally: Option<&Tally>) -> f64 {
    let position = usize::from(damage);
    if let Some(values) = solution.yields.get(position).and_then(|exact| exact.values.as_ref()) {
        return values.iter().filter(|(value, _)| value.float() < 0.0).map(|(_, chance)| chance).sum();
    }
    tally.map_or(0.0, |tally| {
        let healing = tally.yields[position].bins.iter().filter(|bin| bin.mean < 0.0);
        healing.map(|bin| bin.count).sum::<u64>() as f64 / tally.trials as f64
    })
}

impl EditionMeter<'_> {
    /// The chance that a side's first attack heals, for the side that heals more often.
    pub(super) fn healing_in(
        &self,
        fight: &Fight<'_>,
        terms: &Terms,
        cast: &Cast,
        values: &Slice<StatId, Value>,
    ) -> f64 {
        let rules = self.edition.rules();
        let mut most: f64 = 0.0;
        for team in Team::BOTH {
            let Some(damage) = fight.damage else { continue };
            let may_heal = |program: &Program<'_>| program.yields[usize::from(damage)].low.float() < 0.0;
            if !fight.attacks_of(team).any(may_heal)
                || fight.kinds[cast.first_kind(team.other())].hp.is_none()
            {
                continue;
            }
            let first = specialise(rules, &[], &fight.first_attack_values(terms, cast, team), None);
            // An attack that no fight makes may fail.
            let Some(first) = first.ok().filter(may_heal) else { continue };
            let solution = if self.method == Method::Sample {
                Solution::default()
            } else {
                self.solver.solve(&first, self.allowance()).unwrap_or_default()
            };
            let is_solved =
                solution.yields.get(usize::from(damage)).is_some_and(|exact| exact.values.is_some());
            let sample =
                || Sampler::new(&first, self.prepared.seed(values), TRIALS, &|_| Ok(()))?.sample(TRIALS);
            let tally = if is_solved { None } else { sample().ok() };
            most = most.max(share(damage, &solution, tally.as_ref()));
        }
        most
    }
}
