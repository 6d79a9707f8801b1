//! What moved between two `results.csv` files, beyond noise. It needs no other file of a report.

mod table;

use rustc_hash::FxHashMap;

pub(crate) use table::{Reading, Table};

use super::statistics::noise_factor;
use crate::number::DisplayUnit;
use table::{Hindsight, Quantity, fingerprint};

/// Exact values are written with twelve digits, of which the last may differ by rounding.
const ROUNDING: f64 = 1e-10;
/// Of one kind in one scenario; a pull request's comment has little room.
const MOST_LISTED: usize = 20;

pub(crate) struct Changes {
    /// The largest first.
    pub moved: Few<Move>,
    pub added_points: Few<String>,
    pub removed_points: Few<String>,
    pub added_columns: Few<String>,
    pub removed_columns: Few<String>,
}

/// The first of some things, and how many they are in all.
pub(crate) struct Few<T> {
    pub listed: Vec<T>,
    pub count: usize,
}

pub(crate) struct Move {
    pub point: String,
    pub column: String,
    pub old: Reading,
    pub new: Reading,
    pub unit: DisplayUnit,
    /// A share's change; any other value's as a part of the larger of the two.
    size: f64,
}

impl<T> FromIterator<T> for Few<T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        let mut items = items.into_iter().fuse();
        let listed: Vec<T> = items.by_ref().take(MOST_LISTED).collect();
        Self { count: listed.len() + items.count(), listed }
    }
}

impl Few<Move> {
    fn add(&mut self, size: f64, moved: impl FnOnce() -> Move) {
        self.count += 1;
        let rank = self.listed.partition_point(|larger| larger.size >= size);
        if rank < MOST_LISTED {
            self.listed.insert(rank, moved());
            self.listed.truncate(MOST_LISTED);
        }
    }
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        let lists = [&self.added_points, &self.removed_points, &self.added_columns, &self.removed_columns];
        self.moved.count == 0 && lists.iter().all(|list| list.count == 0)
    }
}

/// `comparisons` counts those of the whole diff, so that its false alarms are as rare as a run's.
pub(crate) fn changes(old: &Table, new: &Table, comparisons: usize) -> Changes {
    let new_keys = new.key_names();
    let keys: Vec<&String> =
        new_keys.iter().chain(old.key_names().iter().filter(|name| !new_keys.contains(name))).collect();
    let mut unmatched: FxHashMap<u64, usize> =
        old.points(&keys).enumerate().map(|(row, point)| (fingerprint(&point), row)).collect();
    let (old_quantities, new_quantities) = (old.quantities(&keys), new.quantities(&keys));
    let [in_old, in_new] = [&old_quantities, &new_quantities]
        .map(|all| all.iter().copied().collect::<FxHashMap<&String, Quantity>>());
    let shared: Vec<_> =
        new_quantities.iter().filter_map(|&(name, new)| Some((name, *in_old.get(name)?, new))).collect();
    let outputs: Vec<_> =
        shared.iter().filter_map(|(name, ..)| old.output(name).zip(new.output(name))).collect();

    let (factor, mut moved) = (noise_factor(comparisons), Few::from_iter([]));
    let compare_or_add = |(row, point): (usize, String)| {
        let Some(old_row) = unmatched.remove(&fingerprint(&point)) else { return Some(point) };
        let (old_row, new_row) = (old.row(old_row), new.row(row));
        // The file does not say which outputs a metric reads, so each takes the stretch of the worst.
        let mut stretches = [1.0f64; 2];
        for &(was, is) in &outputs {
            stretches[0] = stretches[0].max(old_row.understatement(was, &new_row, is));
            stretches[1] = stretches[1].max(new_row.understatement(is, &old_row, was));
        }
        for &(column, was, is) in &shared {
            let old =
                old_row.reading(was, Hindsight { stretch: stretches[0], extremes: new_row.extremes(is) });
            let new =
                new_row.reading(is, Hindsight { stretch: stretches[1], extremes: old_row.extremes(was) });
            let Some((old, new)) = old.zip(new) else { continue };
            if let Some(size) = size_of_move(&old, &new, is.is_share, factor) {
                moved.add(size, || Move {
                    point: point.clone(),
                    column: column.clone(),
                    old,
                    new,
                    unit: if is.is_share { DisplayUnit::Percent } else { DisplayUnit::Number },
                    size,
                });
            }
        }
        None
    };
    let added_points = new.points(&keys).enumerate().filter_map(compare_or_add).collect();
    let missing = |from: &FxHashMap<&String, Quantity>, all: &[(&String, Quantity)]| {
        all.iter().filter(|(name, _)| !from.contains_key(name)).map(|&(name, _)| name.clone()).collect()
    };
    Changes {
        moved,
        added_points,
        removed_points: old
            .points(&keys)
            .filter(|point| unmatched.contains_key(&fingerprint(point)))
            .collect(),
        added_columns: missing(&in_old, &new_quantities),
        removed_columns: missing(&in_new, &old_quantities),
    }
}

fn size_of_move(old: &Reading, new: &Reading, is_share: bool, factor: f64) -> Option<f64> {
    match (old, new) {
        (Reading::Number(old), Reading::Number(new)) => {
            let (change, larger) = (new.minus(*old), old.value.abs().max(new.value.abs()));
            let relative = if larger.is_infinite() { 1.0 } else { change.value.abs() / larger };
            (change.is_clear_of_zero(factor) && relative > ROUNDING)
                .then(|| if is_share { change.value.abs() } else { relative })
        }
        (Reading::Text(old), Reading::Text(new)) if old == new => None,
        _ => Some(1.0),
    }
}
