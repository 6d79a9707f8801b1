//! What stands behind the winner of a ranking that holds over everything.

use hitcurve_base::lists;
use hitcurve_base::number::{counted, grouped};

use super::MOST_SENTENCES;
use crate::analysis::Results;
use crate::analysis::compare::leaders::WinningStep;
use crate::analysis::compare::score;
use crate::analysis::search::{PassedOver, SearchSummary};
use crate::report::words::{contender, in_words};
use crate::scenario::Compare;

pub(super) fn sentences(results: &Results<'_>, compare: &Compare) -> Vec<String> {
    let slots = results.leaders().map_or(&[][..], |leaders| &leaders.slots);
    let field = results.search().map(searched).or_else(|| barred(results, compare));
    slots_in_words(slots, compare).into_iter().chain(field).chain(passed_over(results, compare)).collect()
}

/// The sentence on a set that measured well, but whose `where` was too close to call.
fn passed_over(results: &Results<'_>, compare: &Compare) -> Option<String> {
    let PassedOver { set, value } = results.search()?.passed_over?;
    let given = results.given_scenario();
    let name = contender(given.grid(), given.compare()?, set);
    let winner = results.leaders()?.winner(&results.ranking()?.standings)?;
    let gain = value.minus(results.read(winner, &compare.by));
    let standing =
        if score(compare, gain.value) > 0.0 { "better than the winner" } else { "enough for a rank" };
    Some(format!(
        "{name} measured {}, {standing}, but is left out: whether it passes `where` is too close to call.",
        compare.by.shown(value)
    ))
}

/// The sentence on how much a search looked at, and whether its best are proven.
pub(crate) fn searched(account: &SearchSummary) -> String {
    let sets = counted(account.sets, "set");
    let extent = match (account.is_exhaustive(), account.is_inexact) {
        _ if account.is_proven() => format!("These are proven the best of all {sets}"),
        (true, _) if account.passed_over.is_some() => {
            format!(
                "These are the best of all {sets}, leaving out those for which `where` is too close to call"
            )
        }
        (true, true) => format!("These are the best of all {sets} as far as a sample can tell"),
        (true, false) => format!("These are the best of those among all {sets} that have a value"),
        (false, _) => format!(
            "These are the best found, not proven: the search looked at {} of {sets}",
            grouped(account.looked_at as u64)
        ),
    };
    let notes = [
        (account.looked_at.saturating_sub(account.tries), "past `tries` as neighbours of the best"),
        (account.barred, "barred by `where`"),
        (account.out_of_bounds, "past a stat's bounds"),
        (account.without_value, "without a value"),
    ];
    let notes = notes.into_iter().filter(|&(count, _)| count > 0);
    let notes: Vec<String> = notes.map(|(count, why)| format!("{} {why}", grouped(count as u64))).collect();
    if notes.is_empty() { format!("{extent}.") } else { format!("{extent} ({}).", notes.join(", ")) }
}

/// The winner's step on each axis against the next best, the largest gap first.
fn slots_in_words(slots: &[WinningStep], compare: &Compare) -> Option<String> {
    let size =
        |slot: &WinningStep| slot.next_best.as_ref().map_or(f64::INFINITY, |(_, gain)| gain.value.abs());
    let mut slots: Vec<&WinningStep> = slots.iter().collect();
    slots.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let clause = |WinningStep { axis, choice, next_best }: &WinningStep| {
        let slot = format!("{} {choice}", in_words(axis));
        match next_best {
            None => format!("{slot} has no rival that may compete"),
            Some((rival, gain)) if gain.is_missing() || gain.is_sampled() && !gain.is_clear_of_zero(1.0) => {
                format!("{slot} is too close to call against {rival}")
            }
            Some((rival, gain)) if gain.value == 0.0 => format!("{slot} ties with {rival}"),
            Some((rival, gain)) if score(compare, gain.value) > 0.0 => {
                format!("{slot} beats {rival} by {}", compare.by.shown_gap(*gain))
            }
            Some((rival, gain)) => {
                format!(
                    "{slot} loses by {} to {rival}, a better set that is not ranked",
                    compare.by.shown_gap(*gain)
                )
            }
        }
    };
    let rest = |more: usize| lists::and_more(more) + " slots give less";
    let clauses = lists::cut_short(slots.into_iter().map(clause), 2 * MOST_SENTENCES, rest);
    (!clauses.is_empty())
        .then(|| format!("Each of the winner's slots against its next best choice: {}.", clauses.join("; ")))
}

/// The sentence on how many contenders `where` bars, if it bars any or is in doubt.
fn barred(results: &Results<'_>, compare: &Compare) -> Option<String> {
    let grid = results.scenario().grid();
    let ranking = results.ranking()?;
    let judged = ranking
        .standings
        .iter()
        .enumerate()
        .filter(|&(point, _)| grid.projected(point, &compare.along) == point);
    let judged = judged.map(|(_, standing)| standing);
    let barred = judged.clone().filter(|standing| standing.is_barred).count();
    let doubtful = judged.clone().filter(|standing| standing.is_admission_in_doubt).count();
    let all = counted(judged.count(), if ranking.x.is_some() { "point" } else { "contender" });
    let bars = format!("`where` bars {} of {all}", grouped(barred as u64));
    match (barred, doubtful) {
        (0, 0) => None,
        (_, 0) => Some(format!("{bars}.")),
        _ => Some(format!(
            "{bars}; for {} it was too close to call, and went by the sample.",
            grouped(doubtful as u64)
        )),
    }
}
