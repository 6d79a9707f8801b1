//! The least and the greatest of each column, those that answer the scenario's questions first.

use hitcurve_rules::ColumnId;
use indexmap::IndexSet;

use super::extreme;
use crate::analysis::{Results, noise_factor};
use crate::report::overview::{main_columns, shown_at};
use crate::report::words::capitalised;
use crate::scenario::{Column, KillFigure, Part, Quantity, Scenario};

/// So many columns are looked at, in search of those that vary.
const MOST_COLUMNS: usize = 64;

/// One column's least and greatest value.
pub(super) struct ColumnRange<'a> {
    pub column: &'a Column,
    /// Whether one of the scenario's questions names the column.
    pub is_asked: bool,
    /// Whether it runs along an axis, and yet nothing but noise moves it.
    pub is_constant: bool,
    /// The points of its least and its greatest value.
    ends: [usize; 2],
}

/// The range of each asked or main column. Constant columns come last.
pub(super) fn all<'a>(results: &'a Results<'a>) -> Vec<ColumnRange<'a>> {
    let scenario = results.scenario();
    let asked = asked(results);
    let ids: IndexSet<ColumnId> =
        asked.iter().copied().chain(main_columns(results).map(|column| column.id)).collect();
    let range = |id: ColumnId| ColumnRange::of(results, &scenario.columns()[id], asked.contains(&id));
    let mut ranges: Vec<ColumnRange<'a>> = ids.into_iter().take(MOST_COLUMNS).filter_map(range).collect();
    ranges.sort_by_key(|range| range.is_constant);
    ranges
}

/// What `[compare]` ranks by, the metrics, what is expected, the kill, and what is charted.
fn asked(results: &Results<'_>) -> IndexSet<ColumnId> {
    let scenario = results.scenario();
    let by = scenario.compare().map(|compare| &compare.by);
    let main =
        |wanted: fn(Quantity) -> bool| main_columns(results).filter(move |column| wanted(column.quantity));
    let expected = scenario.expectations().iter().flat_map(|one| scenario.columns().named_in(&one.that));
    let mut columns: Vec<&Column> = by.into_iter().collect();
    columns.extend(by.into_iter().flat_map(|by| named_within(scenario, by)));
    columns.extend(main(|quantity| matches!(quantity, Quantity::Metric(_))));
    columns.extend(expected.flat_map(|column| named_within(scenario, column)));
    columns.extend(
        main(|quantity| matches!(quantity, Quantity::Kill(KillFigure::Within(_))))
            .filter(|_| !scenario.is_fight()),
    );
    // In a fight, it is the fight that was asked for.
    columns.extend(main(|quantity| matches!(quantity, Quantity::Kill(_))).filter(|_| !scenario.is_fight()));
    let is_main = |column: &&Column| main_columns(results).any(|main| main.id == column.id);
    columns.extend(scenario.charts().iter().flat_map(|chart| &chart.y).filter(is_main));
    let is_result = |column: &&Column| {
        let is_standing = matches!(column.quantity, Quantity::Rank | Quantity::Delta | Quantity::Trials);
        column.about.ty.is_number() && !is_standing
    };
    let plain = |column: &Column| {
        let is_plain = |other: &&Column| other.quantity == column.quantity && other.part == Part::Plain;
        scenario.columns().iter().find(is_plain).map(|plain| plain.id)
    };
    columns.into_iter().filter(is_result).take(MOST_COLUMNS).filter_map(plain).collect()
}

/// `column` itself; or, if it is only a formula's text, the columns that it reads.
fn named_within<'s>(scenario: &'s Scenario, column: &'s Column) -> Vec<&'s Column> {
    match column.quantity {
        Quantity::Metric(id) if column.is_unnamed_metric() => {
            let read = scenario.columns().named_in(&scenario.metrics()[id].formula);
            read.into_iter().flat_map(|inner| named_within(scenario, inner)).collect()
        }
        _ => vec![column],
    }
}

impl<'a> ColumnRange<'a> {
    fn of(results: &Results<'_>, column: &'a Column, is_asked: bool) -> Option<Self> {
        let values = (0..results.points()).map(|point| (point, results.read(point, column).value));
        let values = values.filter(|(_, value)| !value.is_nan());
        let (least, _) = values.clone().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let (greatest, _) = values.min_by(|a, b| b.1.total_cmp(&a.1))?;
        let is_level = shown_at(results, least, column) == shown_at(results, greatest, column);
        let spread = results.read(greatest, column).minus(results.read(least, column));
        let is_noise = spread.is_sampled() && !spread.is_clear_of_zero(noise_factor(results.points()));
        let is_constant = !results.scenario().axes_of(column).is_empty() && (is_level || is_noise);
        Some(Self { column, is_asked, is_constant, ends: [least, greatest] })
    }

    pub fn sentence(&self, results: &Results<'_>) -> String {
        let Self { column, ends: [least, greatest], .. } = *self;
        let name = capitalised(&column.in_words());
        let low = shown_at(results, least, column);
        let high = shown_at(results, greatest, column);
        let axes = results.scenario().axes_of(column);
        let at = |point: usize| extreme::place(results, column, &axes, point);
        let sentence = match (axes.is_empty(), low == high, self.is_constant) {
            (true, ..) => format!("{name} is {low}"),
            (_, true, _) => format!("{name} is {low} throughout"),
            (.., true) => format!("{name} runs from {low} to {high}, which may be noise alone"),
            _ => format!("{name} runs from {low} ({}) to {high} ({})", at(least), at(greatest)),
        };
        // A search has measured only its best, and the baseline.
        sentence + if results.search().is_some() { ", among these sets." } else { "." }
    }
}
