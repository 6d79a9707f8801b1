//! The command `diff`: what moved between two stored reports, beyond noise.

mod best;
mod contest;
mod legend;
mod legend_file;
mod moves;
mod row;
mod standings;
mod stored;
mod truncated;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::statistics::noise_factor;
use contest::Contest;
use moves::Comparer;
use stored::fingerprint;

pub(crate) use best::{LeaderChange, NewBest};
pub(crate) use legend::Legend;
pub(crate) use moves::{LeadingColumn, MovedCell, Moves};
pub(crate) use row::StoredCell;
pub(crate) use stored::StoredResults;
pub(crate) use truncated::Truncated;

/// All that differs between the old and the new report of one scenario.
pub(crate) struct Changes {
    pub best: Option<NewBest>,
    pub moves: Moves,
    pub added: OnlyInOne,
    pub removed: OnlyInOne,
}

/// What only one of two reports has.
pub(crate) struct OnlyInOne {
    /// The contenders, in a report that has rows only for the best. Their points are not listed again.
    pub contenders: Truncated<String>,
    /// The points that both reports have, and that only this one gives a rank.
    pub ranked: Truncated<String>,
    pub points: Truncated<String>,
    pub columns: Truncated<String>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        let count =
            |own: &OnlyInOne| own.contenders.count + own.ranked.count + own.points.count + own.columns.count;
        self.best.is_none() && self.moves.count() + count(&self.added) + count(&self.removed) == 0
    }
}

/// Compares two reports. `comparisons` counts those of the whole diff, so that its false alarms are as rare as a run's.
/// `by` is a column to lead with.
pub(crate) fn changes(
    old: &StoredResults,
    new: &StoredResults,
    comparisons: usize,
    by: Option<&str>,
) -> Changes {
    let only_old_axes = old.axes().iter().filter(|name| !new.axes().contains(name));
    let axes: Vec<&String> = new.axes().iter().chain(only_old_axes).collect();
    let noise_factor = noise_factor(comparisons);
    let contests = [new, old].map(|table| table.ranked.as_ref().map(|ranked| &ranked.contest));
    let wanted: Vec<&str> =
        by.into_iter().chain(contests.iter().flatten().map(|contest| &*contest.by)).collect();

    let mut comparer = Comparer::new([old, new], &axes, &wanted, noise_factor);
    let old_rows: FxHashMap<u64, usize> =
        old.places(&axes).enumerate().map(|(row, point)| (fingerprint(&point), row)).collect();
    let contest = contests[0].zip(contests[1]).and_then(|(new, old)| new.shared_with(old));
    let standing_axes = contest.iter().flat_map(|contest| contest.across.iter().chain(&contest.along));
    let standing_axes = new.positions(&standing_axes.cloned().collect::<Vec<_>>());
    let mut only_ranked = [IndexSet::new(), IndexSet::new()];
    for (row, point) in new.places(&axes).enumerate() {
        if let Some(&old_row) = old_rows.get(&fingerprint(&point)) {
            let [had_rank, has_rank] = [old.has_rank(old_row), new.has_rank(row)];
            if contest.is_some() && had_rank != has_rank {
                only_ranked[usize::from(has_rank)].insert(new.place(&new.row(row), &standing_axes));
            }
            comparer.compare(&point, &old.row(old_row), &new.row(row));
        }
    }
    let [unranked, ranked] = only_ranked.map(|places| places.into_iter().collect());
    let top_axes = contest.as_ref().filter(|contest| contest.is_top).map(|contest| &contest.across[..]);
    Changes {
        added: OnlyInOne { ranked, ..OnlyInOne::of(new, old, &axes, top_axes) },
        removed: OnlyInOne { ranked: unranked, ..OnlyInOne::of(old, new, &axes, top_axes) },
        best: contest.and_then(|contest| best::new_best([old, new], contest, noise_factor)),
        moves: comparer.moves,
    }
}

impl OnlyInOne {
    /// What `table` has and `other` lacks. `top_axes` name a contender, if only the best have rows.
    fn of(
        table: &StoredResults,
        other: &StoredResults,
        axes: &[&String],
        top_axes: Option<&[String]>,
    ) -> Self {
        let top_axes = top_axes.unwrap_or_default();
        let its_contenders: FxHashSet<String> = other.places(top_axes).collect();
        let its_points: FxHashSet<u64> = other.places(axes).map(|point| fingerprint(&point)).collect();
        let mut contenders = IndexSet::new();
        let mut points = Truncated::default();
        for (point, contender) in table.places(axes).zip(table.places(top_axes)) {
            if !top_axes.is_empty() && !its_contenders.contains(&contender) {
                contenders.insert(contender);
            } else if !its_points.contains(&fingerprint(&point)) {
                points.push(point);
            }
        }
        let its_columns: FxHashSet<&String> =
            other.quantities(axes).into_iter().map(|(name, _)| name).collect();
        let has_lost_name =
            [table, other].iter().any(|table| table.compared().any(|name| name == Contest::UNNAMED));
        let is_ranked_by =
            |name: &String| table.ranked.as_ref().is_some_and(|ranked| ranked.contest.by == *name);
        let columns = table.quantities(axes).into_iter().map(|(name, _)| name);
        let columns =
            columns.filter(|&name| !(its_columns.contains(name) || has_lost_name && is_ranked_by(name)));
        Self {
            contenders: contenders.into_iter().collect(),
            ranked: Truncated::default(),
            points,
            columns: columns.cloned().collect(),
        }
    }
}
