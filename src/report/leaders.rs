//! The best contenders in their order, rounded for people: the table on the terminal and on the page.

use super::overview::{Overview, shown_at};
use crate::analysis::Results;
use crate::scenario::{Column, Quantity};

/// The top of a ranking, as rows of text.
pub(crate) struct LeaderTable<'a> {
    pub header: Vec<&'a str>,
    pub rows: Vec<Vec<String>>,
    pub contenders: usize,
    /// The point of each row.
    pub points: Vec<usize>,
    /// The columns after the axes.
    pub columns: Vec<&'a Column>,
}

impl<'a> LeaderTable<'a> {
    /// The best `most`, and the baseline. `None` unless the ranking holds over everything.
    pub fn of(results: &'a Results<'a>, most: usize) -> Option<Self> {
        let scenario = results.scenario();
        let compare = scenario.compare()?;
        let order = &results.leaders()?.order;
        let mut points: Vec<usize> = order.iter().copied().take(most).collect();
        if !points.contains(&0) {
            points.push(0);
        }
        let contenders = order.len();
        if contenders == results.points() {
            let overview = Overview::of(results);
            let rows = points.iter().map(|&point| overview.row(point)).collect();
            return Some(Self {
                header: overview.header(),
                rows,
                contenders,
                points,
                columns: overview.columns,
            });
        }
        // The other columns differ along the axes that are aggregated away.
        let axes = scenario.grid().columns_of(&compare.across);
        let is_standing = |column: &&Column| matches!(column.quantity, Quantity::Rank | Quantity::Delta);
        let standing = scenario.columns().plain().filter(is_standing);
        let columns: Vec<&Column> = [&compare.by].into_iter().chain(standing).collect();
        let row = |point: usize| {
            let labels = axes.iter().map(|axis| scenario.grid().label_in_words(axis, axis.step(point)));
            labels.chain(columns.iter().map(|column| shown_at(results, point, column))).collect()
        };
        let names = axes.iter().map(|axis| axis.name.as_str());
        let header = names.chain(columns.iter().map(|column| column.heading())).collect();
        Some(Self { header, rows: points.iter().copied().map(row).collect(), contenders, points, columns })
    }
}
