//! Finds the rankings in which the best contender differs between two reports.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::contest::Contest;
use super::moves::ROUNDING;
use super::stored::StoredResults;
use super::truncated::Truncated;
use crate::analysis::Estimate;
use crate::analysis::compare::{is_leading, is_level};

/// The changes of leader between two reports.
pub(crate) struct NewBest {
    pub contest: Contest,
    /// How many rankings both reports have, and in how many of them the best changed.
    pub rankings: usize,
    pub changed: usize,
    /// The kinds of change, the commonest first.
    pub upsets: Truncated<LeaderChange>,
}

/// The rankings in which the same leaders gave way to the same others.
pub(crate) struct LeaderChange {
    /// The old leaders: several, if they were tied.
    pub old: Truncated<String>,
    pub new: Truncated<String>,
    pub places: Truncated<String>,
    /// The old best value and the new, at the first of the `places`.
    pub values: [Estimate; 2],
    /// Whether the sample cannot tell the new leader from a rival, at any of the `places`.
    pub is_too_close: bool,
}

/// One ranking's contenders that have a rank, by name.
#[derive(Default)]
struct StoredRanking(IndexMap<String, RankedEntry>);

#[derive(Clone, Copy)]
struct RankedEntry {
    is_first: bool,
    value: Estimate,
}

/// Compares the leaders of the old and the new table. `None` if they stayed, as far as noise lets one tell.
pub(super) fn new_best(tables: [&StoredResults; 2], contest: Contest, noise_factor: f64) -> Option<NewBest> {
    let [before, after] = tables.map(|table| rankings_of(table, &contest));
    let mut upsets: IndexMap<[Vec<&String>; 2], LeaderChange> = IndexMap::new();
    let mut rankings = 0;
    for (place, new) in &after {
        let Some(old) = before.get(place) else { continue };
        rankings += 1;
        let leaders = [old, new].map(StoredRanking::leaders);
        if !has_changed([old, new], &leaders, noise_factor) {
            continue;
        }
        let [old_names, new_names] = leaders.each_ref().map(|names| names.iter().copied().cloned().collect());
        let upset = upsets.entry(leaders).or_insert(LeaderChange {
            old: old_names,
            new: new_names,
            places: Truncated::default(),
            values: [old, new].map(StoredRanking::best),
            is_too_close: false,
        });
        upset.places.push(place.clone());
        upset.is_too_close |= new.is_too_close(noise_factor);
    }
    let mut upsets: Vec<LeaderChange> = upsets.into_values().collect();
    upsets.sort_by_key(|upset| Reverse(upset.places.count));
    let changed = upsets.iter().map(|upset| upset.places.count).sum();
    (changed > 0).then(|| NewBest { contest, rankings, changed, upsets: upsets.into_iter().collect() })
}

/// The table's rankings, each by its place on the axes that do not compete.
fn rankings_of(table: &StoredResults, contest: &Contest) -> IndexMap<String, StoredRanking> {
    let mut rankings: IndexMap<String, StoredRanking> = IndexMap::new();
    let [across, along] = [&contest.across, &contest.along].map(|axes| table.positions(axes));
    for (row, &(rank, value)) in table.ranked.iter().flat_map(|ranked| &ranked.rows).enumerate() {
        let row = table.row(row);
        let ranking = rankings.entry(table.place(&row, &along)).or_default();
        if rank.is_nan() {
            continue;
        }
        let name = if let [only] = across[..] { row.label(only).into() } else { table.place(&row, &across) };
        ranking.0.insert(name, RankedEntry { is_first: is_leading(rank), value });
    }
    rankings
}

impl StoredRanking {
    fn leaders(&self) -> Vec<&String> {
        self.0.iter().filter(|(_, entry)| entry.is_first).map(|(name, _)| name).collect()
    }

    fn best(&self) -> Estimate {
        self.0.values().find(|entry| entry.is_first).map_or(Estimate::MISSING, |entry| entry.value)
    }

    fn is_too_close(&self, noise_factor: f64) -> bool {
        let best = self.best();
        let mut rivals = self.0.values().filter(|entry| !entry.is_first).map(|entry| entry.value);
        rivals.any(|rival| best.minus(rival).is_sampled() && is_level(best, rival, noise_factor))
    }
}

/// Two samples may put close rivals in either order. So a contender who gains or loses the lead counts only if its
/// gap to a leader moved beyond noise, or if one of the two had no rank.
fn has_changed(rankings: [&StoredRanking; 2], [old, new]: &[Vec<&String>; 2], noise_factor: f64) -> bool {
    let has_moved = |one: &String, other: &String| {
        let pairs = rankings.map(|ranking| Some((ranking.0.get(one)?.value, ranking.0.get(other)?.value)));
        let [Some(was), Some(is)] = pairs else { return true };
        let larger = [was.0, was.1, is.0, is.1].iter().fold(0.0, |larger, end| end.value.abs().max(larger));
        let is_clear = |gap: Estimate| {
            gap.is_clear_of_zero(noise_factor)
                && (gap.value.abs() > larger * ROUNDING || larger.is_infinite())
        };
        let [was, is] = [was, is].map(|(one, other)| one.minus(other));
        // Both are clear, and the same, where the ranking was turned round.
        is_clear(is.minus(was)) || (is_clear(was) && is_clear(is))
    };
    let gained_or_lost = |own: &[&String], others: &[&String], ranking: &StoredRanking| {
        let mut changed =
            own.iter().filter(|&&name| !ranking.0.get(name).is_some_and(|entry| entry.is_first));
        changed.any(|name| others.first().is_none_or(|leader| has_moved(name, leader)))
    };
    gained_or_lost(new, old, rankings[0]) || gained_or_lost(old, new, rankings[1])
}
