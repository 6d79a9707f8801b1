//! Which actions the fighters take.

use hitcurve_program::fight::{ActionUse, Team};

use crate::analysis::Results;

/// Each action that the `team` takes at `point`, with its means for one fight.
pub(super) fn taken<'a>(
    results: &'a Results<'_>,
    point: usize,
    team: Team,
) -> impl Iterator<Item = (&'a str, ActionUse)> {
    let names = results.scenario().at(point).rules().actions.iter().map(|action| action.name.as_str());
    let uses = results.point(point).fight.iter().flat_map(move |fight| &fight.actions.0[team]);
    names.zip(uses.copied()).filter(|(_, used)| used.uses > 0.0)
}
