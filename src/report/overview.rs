//! The main columns, rounded for people: the table on the terminal and on the page.

use crate::analysis::{Estimate, Results};
use crate::number::{rounded, signed};
use crate::scenario::{Column, KillFigure, Part, Quantity, Statistic};

/// At most `most` of `items`, evenly spread, the first and the last among them.
pub(crate) fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    if items.len() <= most || most < 2 {
        return items.iter().copied().take(most).collect();
    }
    let stride = (items.len() - 1).div_ceil(most - 1);
    items[..items.len() - 1].iter().step_by(stride).chain(items.last()).copied().collect()
}

/// A difference. That of two shares is in percentage points.
pub(crate) fn change(difference: Estimate, is_share: bool) -> String {
    if is_share && difference.value.is_finite() {
        format!("{} pp", signed(difference.value * 100.0))
    } else {
        signed(difference.value)
    }
}

impl Results<'_> {
    /// Each outcome, each output's mean, the kill and the metrics.
    pub(crate) fn main_columns(&self) -> impl Iterator<Item = &Column> {
        use Quantity::{Kill, Metric, Outcome, Output};
        let is_main = |column: &&Column| {
            column.part == Part::Plain
                && matches!(
                    column.quantity,
                    Outcome(_)
                        | Output(_, Statistic::Mean)
                        | Kill(KillFigure::Mean | KillFigure::Within(_))
                        | Metric(_)
                )
        };
        self.scenario.questions.columns.all.iter().filter(is_main)
    }

    pub(crate) fn overview_columns(&self) -> Vec<&Column> {
        let of = |wanted: fn(Quantity) -> bool| {
            self.scenario
                .questions
                .columns
                .all
                .iter()
                .filter(move |column| column.part == Part::Plain && wanted(column.quantity))
        };
        let derived = of(|quantity| matches!(quantity, Quantity::Derived(_)));
        derived
            .chain(self.main_columns())
            .chain(of(|quantity| matches!(quantity, Quantity::Rank | Quantity::Delta)))
            .collect()
    }

    pub(crate) fn overview_header(&self, columns: &[&Column]) -> Vec<String> {
        self.scenario
            .grid
            .columns()
            .map(|axis| axis.name.clone())
            .chain(columns.iter().map(|column| column.name.clone()))
            .collect()
    }

    pub(crate) fn overview_row(&self, point: usize, columns: &[&Column]) -> Vec<String> {
        let labels = self.scenario.grid.columns().map(|axis| axis.label(axis.step(point)).into_owned());
        labels.chain(columns.iter().map(|column| self.show(point, column))).collect()
    }

    pub(crate) fn show(&self, point: usize, column: &Column) -> String {
        let value = self.read(point, column);
        match (column.quantity, &self.ranking) {
            (Quantity::Derived(index), _) if !self.scenario.rules.derived[index].ty.is_number() => {
                self.label(point, &column.name).unwrap_or_else(|| rounded(f64::NAN))
            }
            (Quantity::Delta, Some(ranking)) => match ranking.standings[point].verdict {
                "better" | "worse" if value.is_sampled() => {
                    let [value, low, high] = [value.value, value.low, value.high]
                        .map(|end| change(Estimate::exact(end), column.is_share));
                    format!("{value} ({low} to {high})")
                }
                "better" | "worse" | "" => change(value, column.is_share),
                verdict => verdict.into(),
            },
            _ => value.show(column.is_share),
        }
    }
}
