//! A `context` input that differs with who strikes: `distance = { attacker = 1, defender = 5 }`.
//!
//! Each side's value is a stat of its own, `context.distance.attacker`, so whatever sets a stat can set it.

use hitcurve_base::error::Result;
use hitcurve_rules::fight::{PerTeam, Team};
use hitcurve_rules::{Rules, StatId};

use super::sections::Sections;
use super::sweep::{Setting, Sweep};
use crate::scenario::grid::Grid;
use crate::scenario::grid::stat::{StatKind, Stats};

/// The `context` inputs that are not `state` in any of the rules, which must be aligned.
pub(crate) fn context_inputs(all: &[&mut Rules]) -> Vec<StatId> {
    let is_plain = |stat: StatId| all.iter().all(|rules| rules.inputs[stat].state.is_none());
    let inputs = all[0].inputs.iter_enumerated();
    inputs
        .filter(|&(stat, input)| Team::of_stat(&input.name).is_none() && is_plain(stat))
        .map(|(stat, _)| stat)
        .collect()
}

/// Adds a stat for each side's own value of each of these `inputs`.
pub(crate) fn add_context_stats(rules: &Rules, inputs: &[StatId], stats: &mut Stats) -> Result<()> {
    for &shared in inputs {
        let input = &rules.inputs[shared];
        for team in Team::BOTH {
            let name = format!("{}.{}", input.name, team.name());
            let stat = stats.add(&name, input.ty.clone(), StatKind::ForSide(team, shared), &input.place)?;
            stats[stat].unit = input.unit;
            stats[stat].bounds = input.bounds;
            stats[stat].is_chance = stats[shared].is_chance;
        }
    }
    Ok(())
}

/// Where only some points set a side's own value, gives it the shared value at the others.
pub(crate) fn fill_in_context(Sections { base, sweeps, .. }: &mut Sections, stats: &Stats) {
    for setting in sweeps.iter().flat_map(Sweep::settings) {
        if let StatKind::ForSide(_, shared) = stats[setting.stat].kind
            && base.iter().all(|known| known.stat != setting.stat)
        {
            base.push(Setting::formula(setting.stat, stats[shared].name.clone(), &setting.place));
        }
    }
}

/// For each side, the `context` inputs that the scenario gives it a value of its own for, with that stat.
pub(crate) fn context_given(grid: &Grid) -> PerTeam<Vec<(StatId, StatId)>> {
    let set = grid.stats_set();
    let mut given: PerTeam<Vec<(StatId, StatId)>> = PerTeam::default();
    for (id, stat) in grid.stats.iter_enumerated().filter(|(id, _)| set.contains(id)) {
        if let StatKind::ForSide(team, shared) = stat.kind {
            given[team].push((shared, id));
        }
    }
    given
}
