//! Refuses an empty cell, or a column that a patch has lost, where the rules' default would stand in for it.

use hitcurve_base::error::Error;
use hitcurve_rules::{Rules, StatId};
use rustc_hash::FxHashSet;

use super::SweptTable;
use crate::scenario::grid::axis::AxisKind;
use crate::scenario::grid::stat::{StatKind, Stats};
use crate::scenario::settings::sections::Sections;
use crate::scenario::settings::sweep::{NamedStep, Sweep, SweepSteps};

/// The inputs whose default is more than nothing, and that the scenario leaves to it unless a table sets them.
pub(super) fn left_to_default(sections: &Sections, rules: &Rules, stats: &Stats) -> FxHashSet<StatId> {
    let is_something =
        |&stat: &StatId| stats[stat].kind == StatKind::Input && !stats[stat].defaults_to_nothing(stats);
    let mut left: FxHashSet<StatId> = rules.inputs.keys().filter(is_something).collect();
    // An empty cell would else field every fighter.
    left.extend(sections.parties.iter().flat_map(|parties| &parties.sides.0).map(|party| party.line_up));
    let swept = sections.sweeps.iter().filter_map(Sweep::stat);
    for stat in sections.base.iter().map(|setting| setting.stat).chain(swept).chain(sections.tuned) {
        left.remove(&stat);
    }
    for sweep in sections.sweeps.iter().filter(|sweep| sweep.kind == AxisKind::Builds) {
        let SweepSteps::Choices(builds) = &sweep.steps else { continue };
        left.retain(|&stat| !builds.iter().all(|build| sets(build, stat)));
    }
    left
}

fn sets(choice: &NamedStep, stat: StatId) -> bool {
    choice.settings.iter().any(|setting| setting.stat == stat)
}

/// Adds advice on how to give `stat` a value where a table has none.
pub(super) fn with_remedy(error: Error, stat: StatId, stats: &Stats) -> Error {
    let stat = &stats[stat];
    if stat.party_key.is_some() {
        return error.help(format!(
            "fill it in, or give such rows a `{}` under `{}`",
            stat.key(),
            stat.section()
        ));
    }
    error.help(format!(
        "fill it in, or give such rows a value under `{}`, such as `{}`",
        stat.section(),
        stat.line_of_default(stats)
    ))
}

impl SweptTable {
    /// Sets aside the empty cells that would get one of the defaults that are `left`.
    pub(super) fn note_gaps(
        &mut self,
        choices: &[NamedStep],
        left: &FxHashSet<StatId>,
        rules: &Rules,
        stats: &Stats,
    ) {
        for (id, target) in
            self.targets.iter_enumerated().filter(|_| self.take.is_none() || self.roster_of.is_some())
        {
            let Some(stat) = target.filter(|stat| left.contains(stat)) else { continue };
            let field = &self.names.table.fields[id];
            // A row that has a `weapon` needs no `dice`.
            let is_whole = |&other: &StatId| {
                let formula = rules.inputs.get(other).and_then(|input| input.default_formula.as_ref());
                formula.is_some_and(|formula| stats.mentioned_in(&formula.text).any(|read| read == stat))
            };
            let stand_ins: Vec<StatId> =
                self.targets.iter().flatten().copied().filter(is_whole).chain([stat]).collect();
            for choice in choices.iter().filter(|choice| !stand_ins.iter().any(|&stat| sets(choice, stat))) {
                let Some(row) = choice.row.filter(|&row| !field.has(row)) else { continue };
                let message = format!(
                    "`{}` has no `{}`, and the scenario gives it none",
                    choice.label, field.header.text
                );
                self.gaps.push((row, id, with_remedy(field.cells[row].place.error(message), stat, stats)));
            }
        }
    }
}
