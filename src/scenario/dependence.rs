//! Which stats a scenario's results depend on.

use rustc_hash::FxHashSet;

use super::grid::Grid;
use crate::program::fight::{HitPoints, Side, Terms};
use crate::rules::{Rules, StatId};

/// The inputs that the rules read once all that never varies is folded in, under the scenario's names.
/// With `terms`, that is by each side that strikes.
pub(super) fn read_by_attacks(rules: &Rules, grid: &Grid, terms: Option<&Terms>) -> FxHashSet<StatId> {
    let mut constants = grid.constants();
    let falling = Side::BOTH.into_iter().filter_map(|side| rules.likely_hp(side));
    falling.chain(grid.nudged.iter().copied()).for_each(|stat| constants[stat] = None);
    let Some(terms) = terms else { return rules.with_fixed(&constants).inputs_read() };

    let hp = terms.hp.0.iter().flatten().filter_map(HitPoints::stat);
    let by_side = terms.context.0.iter().flatten().map(|&(shared, _)| shared);
    let swapping = rules.inputs.keys().filter(|&stat| rules.inputs[stat].names_a_side());
    hp.chain(terms.clock).chain(by_side).chain(swapping).for_each(|stat| constants[stat] = None);
    let of_side = |side: Side| {
        let as_seen = move |stat: StatId| match rules.inputs.get(stat).and_then(|input| input.mirror) {
            Some(mirror) if side == Side::Defender => mirror,
            _ => stat,
        };
        let seen =
            constants.keys().map(|stat| constants[as_seen(stat)]).collect::<crate::index::List<_, _>>();
        rules.with_fixed(&seen).inputs_read().into_iter().map(as_seen)
    };
    Side::BOTH.into_iter().filter(|&side| !terms.is_passive(side)).flat_map(of_side).collect()
}
