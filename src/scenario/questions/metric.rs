//! Columns that are worked out from others: `[metrics]`, and the aggregates in any formula.

use std::collections::BTreeSet;

use hitcurve_base::index::Slice;
use hitcurve_rules::{AggregateOp, ColumnId};

use super::asked::QuestionFormula;
use super::columns::Columns;
use super::quantity::{MetricId, Quantity};
use crate::scenario::grid::axis::{AxisId, AxisSet};

/// A column that a formula works out from stats and other columns.
pub(crate) struct Metric {
    /// The formula. For an aggregate, it gives the value at each of the points that are folded.
    pub formula: QuestionFormula,
    pub aggregate: Option<Aggregate>,
    pub stage: Stage,
    /// The axes along which the value may change. Along any other it is repeated.
    pub along: AxisSet,
}

/// A fold of a value over some axes, as in `mean(hit over level)`.
pub(crate) struct Aggregate {
    pub fold: AggregateOp,
    pub over: Vec<AxisId>,
    pub filter: Option<PointFilter>,
}

/// An expectation's `where`, as an aggregate in its `that` sees it.
pub(crate) struct PointFilter {
    pub condition: QuestionFormula,
    /// The axes that inner aggregates have done away with. A value counts if any point along these passes.
    pub aggregated_axes: Vec<AxisId>,
}

/// How much of a run must be done before a value can be worked out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    OwnPoint,
    AllPoints,
    Ranked,
}

/// All that some formulas rest on, through any metrics.
#[derive(Default)]
pub(crate) struct Dependencies {
    /// The columns that are no metrics.
    pub measured: BTreeSet<ColumnId>,
    pub metrics: BTreeSet<MetricId>,
    /// The axes that an aggregate runs over.
    pub spanned: AxisSet,
}

impl Metric {
    pub fn formulas(&self) -> impl Iterator<Item = &QuestionFormula> {
        let filter = self.aggregate.iter().flat_map(|aggregate| &aggregate.filter);
        [&self.formula].into_iter().chain(filter.map(|filter| &filter.condition))
    }
}

impl Dependencies {
    pub(crate) fn of(
        read: impl IntoIterator<Item = ColumnId>,
        columns: &Columns,
        metrics: &Slice<MetricId, Metric>,
    ) -> Self {
        let mut dependencies = Self::default();
        let mut open: Vec<ColumnId> = read.into_iter().collect();
        while let Some(column) = open.pop() {
            let Quantity::Metric(id) = columns[column].quantity else {
                dependencies.measured.insert(column);
                continue;
            };
            if dependencies.metrics.insert(id) {
                open.extend(metrics[id].formulas().flat_map(|formula| formula.columns()));
                dependencies
                    .spanned
                    .extend(metrics[id].aggregate.iter().flat_map(|aggregate| &aggregate.over));
            }
        }
        dependencies
    }
}
