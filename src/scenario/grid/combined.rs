//! The steps of a sweep with `take` or `spend`. There may be too many to list, so each is made from its number.

use hitcurve_data::table::RowId;
use hitcurve_data::value::Value;
use hitcurve_rules::StatId;
use smallvec::SmallVec;

use super::axis::{Assignment, Given, LabelledStep};
use super::splits::Splits;

/// The steps of a `take` or a `spend`: one for each split.
#[derive(Clone)]
pub(crate) struct Combined {
    pub splits: Splits,
    pub slots: SetSlots,
    /// What every step sets alike.
    pub common: Vec<Assignment>,
}

/// What a split shares its total among: a table's rows, or stats.
#[derive(Clone)]
pub(crate) enum SetSlots {
    /// Each of `row_stats` holds one of the rows that are taken.
    Rows { rows: Vec<(RowId, String)>, row_stats: Vec<StatId> },
    /// Each unit of a split is `step` points.
    Stats { stats: Vec<StatId>, step: i64 },
}

impl Combined {
    /// The stats that the steps move, apart from those in `common`.
    pub fn stats(&self) -> &[StatId] {
        let (SetSlots::Rows { row_stats: stats, .. } | SetSlots::Stats { stats, .. }) = &self.slots;
        stats
    }

    /// What the step of this `number` sets, apart from `common`. None of it is a formula.
    pub fn assignments(&self, number: usize) -> SmallVec<[Assignment; 8]> {
        let given = |own: usize| match &self.slots {
            SetSlots::Rows { rows, .. } => Given::Value(Value::Int(usize::from(rows[own].0) as i64), None),
            SetSlots::Stats { step, .. } => Given::SpentPoints(own as i64 * step),
        };
        let assignment = |(&stat, own): (&StatId, usize)| Assignment { stat, given: given(own) };
        self.stats().iter().zip(self.for_each_stat(number)).map(assignment).collect()
    }

    /// A step's label, such as `Agility + Fortune` or `12 + 18 + 0`.
    pub fn label(&self, number: usize) -> String {
        let part = |own: usize| match &self.slots {
            SetSlots::Rows { rows, .. } => rows[own].1.clone(),
            SetSlots::Stats { step, .. } => (own as i64 * step).to_string(),
        };
        self.for_each_stat(number).into_iter().map(part).collect::<Vec<_>>().join(" + ")
    }

    pub fn step(&self, number: usize) -> LabelledStep {
        let assignments = self.common.iter().cloned().chain(self.assignments(number)).collect();
        LabelledStep { label: self.label(number), number: None, assignments }
    }

    /// Each row that is taken, or each stat's units.
    fn for_each_stat(&self, number: usize) -> SmallVec<[usize; 8]> {
        let split = self.splits.nth(number);
        match self.slots {
            SetSlots::Rows { .. } => {
                split.into_iter().flat_map(|(row, times)| std::iter::repeat_n(row, times)).collect()
            }
            SetSlots::Stats { .. } => {
                let mut units = SmallVec::from_elem(0, self.splits.slots());
                split.into_iter().for_each(|(stat, own)| units[stat] = own);
                units
            }
        }
    }
}
