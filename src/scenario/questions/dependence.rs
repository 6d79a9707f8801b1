//! Which stats a scenario's results depend on.

use hitcurve_data::value::Type;
use hitcurve_program::fight::{HitPoints, Team, Terms};
use hitcurve_rules::{Rules, StatId};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::Questions;
use crate::scenario::grid::Grid;

/// The inputs that the rules read once all that never varies is folded in, under the scenario's names.
/// With `terms`, that is by each side that strikes. The `open` stats are never folded in.
pub(super) fn read_by_attacks(
    rules: &Rules,
    grid: &Grid,
    terms: Option<&Terms>,
    open: &[StatId],
) -> FxHashSet<StatId> {
    let mut constants = grid.constants();
    let falling = Team::BOTH.into_iter().filter_map(|team| rules.likely_hp(team));
    falling.chain(grid.nudged.iter().chain(open).copied()).for_each(|stat| constants[stat] = None);
    let Some(terms) = terms else { return rules.with_fixed(&constants).inputs_read() };

    let hp = terms.hp.0.iter().flatten().filter_map(HitPoints::stat);
    let by_side = terms.context.0.iter().flatten().map(|&(shared, _)| shared);
    let swapping = rules.inputs.keys().filter(|&stat| rules.inputs[stat].names_a_role());
    hp.chain(terms.clock).chain(by_side).chain(swapping).for_each(|stat| constants[stat] = None);
    let of_side = |team: Team| {
        let as_seen = move |stat: StatId| match rules.inputs.get(stat).and_then(|input| input.mirror) {
            Some(mirror) if team == Team::Defender => mirror,
            _ => stat,
        };
        let seen = constants
            .keys()
            .map(|stat| constants[as_seen(stat)])
            .collect::<hitcurve_base::index::List<_, _>>();
        rules.with_fixed(&seen).inputs_read().into_iter().map(as_seen)
    };
    Team::BOTH.into_iter().filter(|&team| !terms.is_passive(team)).flat_map(of_side).collect()
}

/// The live stats: those that any result depends on, through the rules, the questions, or the formula of another live
/// stat.
pub(crate) fn live_stats(
    rules: &Rules,
    grid: &Grid,
    questions: &Questions,
    open: &[StatId],
) -> FxHashSet<StatId> {
    let mut live = read_by_attacks(rules, grid, questions.fight.as_ref().map(|fight| &fight.terms), open);
    live.extend(questions.formulas.iter().flat_map(|formula| formula.expr.stats()));
    live.extend(questions.stats_measured.iter().copied().chain(hit_points(questions)));
    let reads = grid.reads();
    // The hash depends on all of a fighter's stats, even those that nothing reads.
    let fingerprint = grid.parties.as_ref().map(|parties| parties.fingerprint);
    let mut open: Vec<StatId> = live.iter().copied().filter(|&stat| Some(stat) != fingerprint).collect();
    while let Some(stat) = open.pop() {
        open.extend(reads[stat].iter().filter(|&&read| live.insert(read)));
    }
    live
}

/// The stats that `[fight]` and `[kill]` take for hit points.
pub(crate) fn hit_points(questions: &Questions) -> Vec<StatId> {
    let of_fight = questions.fight.iter().flat_map(|fight| {
        let is_struck = |team: &Team| !fight.terms.is_passive(team.other());
        Team::BOTH.into_iter().filter(is_struck).filter_map(|team| fight.terms.hp[team].as_ref()?.stat())
    });
    let of_kill =
        questions.kill.iter().map(|kill| kill.hp.expr.stats()).filter(|stats| stats.len() == 1).flatten();
    of_fight.chain(of_kill).collect()
}

/// The fighters' stats that count, and are left to a default other than 0, false or empty. Hit points come first.
pub(crate) fn defaults_in_force(rules: &Rules, grid: &Grid, questions: &Questions) -> Vec<StatId> {
    let set = grid.stats_set();
    let left_by_some =
        |stat: StatId| grid.parties.as_ref().map_or(Vec::new(), |parties| parties.left_unset(stat, grid));
    let is_left = |&stat: &StatId| {
        let is_fighters = rules.inputs.get(stat).is_some_and(|input| Team::of_stat(&input.name).is_some());
        is_fighters
            && (!set.contains(&stat) || !left_by_some(stat).is_empty())
            && grid.usual(stat).is_none()
            && !grid.stats[stat].defaults_to_nothing(&grid.stats)
    };
    let mut left: IndexSet<StatId> = hit_points(questions).into_iter().filter(is_left).collect();
    let hp_count = left.len();
    if let Some(fight) = &questions.fight {
        let is_hp = |stat: StatId| fight.terms.hp.0.iter().flatten().any(|hp| hp.stat() == Some(stat));
        let is_amount = |&stat: &StatId| {
            (grid.stats[stat].ty.is_number() || grid.stats[stat].ty == Type::Dice) && !is_hp(stat)
        };
        let amounts: Vec<StatId> = rules.inputs.keys().filter(is_left).filter(is_amount).collect();
        let live = live_stats(rules, grid, questions, &amounts);
        left.extend(amounts.into_iter().filter(|stat| live.contains(stat)));
    }
    let mut left: Vec<StatId> = left.into_iter().collect();
    left[hp_count..].sort_by_key(|&stat| grid.stats[stat].section());
    left.into_iter()
        .flat_map(|stat| if set.contains(&stat) { left_by_some(stat) } else { vec![stat] })
        .collect()
}
