//! What moved between two `results.csv` files, beyond noise.

mod legend;
mod row;
mod stored;

use rustc_hash::FxHashMap;

pub(crate) use legend::Legend;
pub(crate) use row::Reading;
pub(crate) use stored::StoredResults;

use super::statistics::noise_factor;
use crate::number::DisplayUnit;
use row::{Hindsight, OutputPositions, Positions, StoredRow};
use stored::fingerprint;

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
        let mut few = Self { listed: Vec::new(), count: 0 };
        items.into_iter().for_each(|item| few.push(item));
        few
    }
}

impl<T> Few<T> {
    fn push(&mut self, item: T) {
        self.count += 1;
        if self.listed.len() < MOST_LISTED {
            self.listed.push(item);
        }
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
pub(crate) fn changes(old: &StoredResults, new: &StoredResults, comparisons: usize) -> Changes {
    let only_old_axes = old.axes().iter().filter(|name| !new.axes().contains(name));
    let axes: Vec<&String> = new.axes().iter().chain(only_old_axes).collect();
    let old_quantities = old.quantities(&axes);
    let new_quantities = new.quantities(&axes);
    let in_old: FxHashMap<&String, Positions> = old_quantities.iter().copied().collect();
    let in_new: FxHashMap<&String, Positions> = new_quantities.iter().copied().collect();
    let old_outputs = old.outputs();
    let shared = Shared {
        quantities: new_quantities
            .iter()
            .filter_map(|&(name, is)| Some((name, *in_old.get(name)?, is)))
            .collect(),
        outputs: new
            .outputs()
            .into_iter()
            .filter_map(|(name, is)| Some((*old_outputs.get(name)?, is)))
            .collect(),
        noise_factor: noise_factor(comparisons),
    };

    let mut unmatched: FxHashMap<u64, usize> =
        old.points(&axes).enumerate().map(|(row, point)| (fingerprint(&point), row)).collect();
    let mut moved = Few::from_iter([]);
    let mut added_points = Few::from_iter([]);
    for (row, point) in new.points(&axes).enumerate() {
        match unmatched.remove(&fingerprint(&point)) {
            Some(old_row) => shared.compare(&point, &old.row(old_row), &new.row(row), &mut moved),
            None => added_points.push(point),
        }
    }
    let missing = |from: &FxHashMap<&String, Positions>, all: &[(&String, Positions)]| {
        all.iter().filter(|(name, _)| !from.contains_key(name)).map(|&(name, _)| name.clone()).collect()
    };
    Changes {
        moved,
        added_points,
        removed_points: old
            .points(&axes)
            .filter(|point| unmatched.contains_key(&fingerprint(point)))
            .collect(),
        added_columns: missing(&in_old, &new_quantities),
        removed_columns: missing(&in_new, &old_quantities),
    }
}

/// What both tables have: where it was, and where it is.
struct Shared<'a> {
    quantities: Vec<(&'a String, Positions, Positions)>,
    outputs: Vec<(OutputPositions, OutputPositions)>,
    noise_factor: f64,
}

impl Shared<'_> {
    fn compare(&self, point: &str, old_row: &StoredRow<'_>, new_row: &StoredRow<'_>, moved: &mut Few<Move>) {
        // A report does not say which outputs a metric reads, so each takes the stretch of the worst.
        let mut old_stretch = 1.0f64;
        let mut new_stretch = 1.0f64;
        for &(was, is) in &self.outputs {
            old_stretch = old_stretch.max(old_row.understatement(was, new_row, is));
            new_stretch = new_stretch.max(new_row.understatement(is, old_row, was));
        }
        for &(column, was, is) in &self.quantities {
            let old =
                old_row.reading(was, Hindsight { stretch: old_stretch, extremes: new_row.extremes(is) });
            let new =
                new_row.reading(is, Hindsight { stretch: new_stretch, extremes: old_row.extremes(was) });
            let Some((old, new)) = old.zip(new) else { continue };
            if old_row.may_have_missed(&old, &new) || new_row.may_have_missed(&new, &old) {
                continue;
            }
            if let Some(size) = self.size_of_move(&old, &new, is.unit) {
                moved.add(size, || Move {
                    point: point.into(),
                    column: column.clone(),
                    old,
                    new,
                    unit: is.unit,
                    size,
                });
            }
        }
    }

    fn size_of_move(&self, old: &Reading, new: &Reading, unit: DisplayUnit) -> Option<f64> {
        match (old, new) {
            (Reading::Number(old), Reading::Number(new)) => {
                let change = new.minus(*old);
                let larger = old.value.abs().max(new.value.abs());
                let relative = if larger.is_infinite() { 1.0 } else { change.value.abs() / larger };
                let size = if unit == DisplayUnit::Percent { change.value.abs() } else { relative };
                (change.is_clear_of_zero(self.noise_factor) && relative > ROUNDING).then_some(size)
            }
            (Reading::Text(old), Reading::Text(new)) if old == new => None,
            _ => Some(1.0),
        }
    }
}
