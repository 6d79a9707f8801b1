//! How many states a fight will come to, and which stats make them.

use hitcurve_base::error::Error;
use hitcurve_base::limits::BEST_STATES;
use hitcurve_base::number::{grouped, significant};
use hitcurve_data::value::mix;
use hitcurve_program::fight::{Down, Feature, Fight, Kind, Move, Team};
use hitcurve_rules::Reach;
use hitcurve_rules::tactics::TargetRule;
use rustc_hash::FxHashSet;

use super::features::{Column, columns};
use super::graph::Graph;
use crate::chain::party::sides::Sides;

/// A search is given up early if it is foreseen to pass the limit so many times. A party's hit points are less free.
const HOPELESS_DUEL: f64 = 1.25;
const HOPELESS_PARTY: f64 = 4.0;
/// So many states tell how many share their hit points.
const MOST_COUNTED: usize = 1_000_000;
/// An error names at most so many stats.
const MOST_NAMED: usize = 6;

/// What the states so far say of all of them.
pub(super) struct Census<'f> {
    fight: &'f Fight<'f>,
    found: usize,
    /// Each feature that varies in the largest wave, with how many values it is likely to have in the end.
    counts: Vec<(Feature, f64)>,
    /// The likely number of states; 0 where a limit, or blows that never miss, may keep hit points from most values.
    foreseen: f64,
}

impl<'f> Census<'f> {
    pub fn of(graph: &Graph, sides: &mut Sides<'f>) -> Self {
        let (fight, current) = (sides.fight, sides.wave);
        let is_due = |&state: &u32| !graph.moment(state).due.is_empty();
        let mut in_waves = vec![0; fight.waves.len()];
        (0..graph.len() as u32).for_each(|state| in_waves[graph.moment(state).wave] += 1);
        let wave = (0..in_waves.len()).max_by_key(|&wave| in_waves[wave]).unwrap_or(0);
        let states: Vec<u32> = (0..graph.len() as u32)
            .filter(is_due)
            .filter(|&state| graph.moment(state).wave == wave)
            .collect();
        let is_bounded = fight.limit.is_finite()
            || fight.kinds.iter().any(|kind| kind.has_own_strikes && kind.strikes > 0);
        let count = |column: &Column| {
            let foreseen = values_of_hit_points(fight, column).filter(|_| !is_bounded);
            (column.feature, foreseen.unwrap_or(0.0).max(column.levels.len() as f64))
        };
        let columns = columns(graph, sides, wave, &states);
        let counts: Vec<(Feature, f64)> = columns.iter().map(count).collect();
        sides.wave = current;

        // Hit points vary apart from one another, and each set of them has as many states as those so far.
        let of_side = |team: Team| {
            let mut foes = fight.side(team.other(), wave).iter().map(|&foe| fight.kind_of(foe));
            let is_spread = foes.any(|foe| {
                foe.plays_best()
                    || foe.turn.moves.iter().any(|one| one.reach.is_area() || one.rule == TargetRule::Random)
            });
            let hit_points = counts.iter().filter_map(|&(feature, count)| match feature {
                Feature::Slot(one, slot)
                    if fight.kind_of(one).team == team && fight.kind_of(one).hp == Some(slot) =>
                {
                    Some(count)
                }
                _ => None,
            });
            if is_spread { hit_points.product() } else { hit_points.sum::<f64>().max(1.0) }
        };
        let of_hit_points: Vec<&Column> =
            columns.iter().filter(|column| values_of_hit_points(fight, column).is_some()).collect();
        let hit_points = |&state: &u32| {
            of_hit_points
                .iter()
                .fold(0, |hash, column| mix(hash, column.level(graph.keys[state as usize]) as u64))
        };
        let some = &states[..states.len().min(MOST_COUNTED)];
        let each =
            some.len() as f64 / some.iter().map(hit_points).collect::<FxHashSet<u64>>().len().max(1) as f64;
        let may_miss = |team: Team| {
            let attacks =
                fight.kinds.iter().filter(|kind| kind.team == team).flat_map(|kind| &kind.turn.moves);
            let mut blows = attacks.filter(|one| matches!(one.reach, Reach::Foe | Reach::Foes)).peekable();
            let is_harmless = |one: &Move<'_>| {
                fight
                    .damage
                    .is_none_or(|damage| one.attack.program.yields[usize::from(damage)].low.float() <= 0.0)
            };
            blows.peek().is_none() || blows.any(is_harmless)
        };
        let is_free = !is_bounded && Team::BOTH.into_iter().all(may_miss);
        let foreseen = if is_free { of_side(Team::Attacker) * of_side(Team::Defender) * each } else { 0.0 };
        Self { fight, found: graph.len(), counts, foreseen }
    }

    pub fn is_hopeless(&self) -> bool {
        self.foreseen
            > if self.fight.is_party { HOPELESS_PARTY } else { HOPELESS_DUEL } * BEST_STATES.most as f64
    }

    pub fn error(mut self) -> Error {
        let amount = |count: f64| if count < 1e15 { grouped(count as u64) } else { format!("{count:.0e}") };
        let limit = grouped(BEST_STATES.most);
        let message = match self.found as u64 {
            _ if self.is_hopeless() => {
                format!("about {}, where the limit is {limit}", amount(significant(self.foreseen, 2)))
            }
            found if found > BEST_STATES.most => format!("more than the limit of {limit}"),
            found => format!("it ran out of time or memory after {}", grouped(found)),
        };
        self.counts.retain(|(feature, _)| !matches!(feature, Feature::Before(..) | Feature::Stands(_)));
        self.counts.retain(|&(feature, count)| !matches!(feature, Feature::Wait(_)) || count > 2.0);
        self.counts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let name = |&(feature, count): &(Feature, f64)| {
            format!("`{}` ({})", feature.name(self.fight), amount(count.round()))
        };
        let names: Vec<String> = self.counts.iter().take(MOST_NAMED).map(name).collect();
        let place = self.fight.rules.best_play().unwrap_or(self.fight.place);
        let error = place.error(format!("the best play has too many states: {message}"));
        let error = if names.is_empty() {
            error
        } else {
            error.note(format!("they come from the values of {}", names.join(", ")))
        };
        error.help(
            "shrink those; or write a `play` list with vars for its thresholds, sweep them, and search with `[compare]`'s `top`",
        )
    }
}

/// If the column is hit points, how many values they will have once the usual gap between two fills their range.
fn values_of_hit_points(fight: &Fight<'_>, column: &Column) -> Option<f64> {
    let Feature::Slot(fighter, slot) = column.feature else { return None };
    let Kind { down: Down::AtMost(_, down), hp, firsts, .. } = fight.kind_of(fighter) else { return None };
    let mut gaps: Vec<f64> = column.levels.windows(2).map(|pair| pair[1].float() - pair[0].float()).collect();
    gaps.sort_by(f64::total_cmp);
    (*hp == Some(slot)).then(|| (firsts[slot].float() - down.float()) / gaps[gaps.len() / 8])
}
