//! What the command `solve` found: as a table for people, and as CSV.

use std::mem::discriminant;

use hitcurve_base::error::Error;
use hitcurve_base::number::counted;

use super::csv;
use super::tables::Cell;
use super::words::shown;
use crate::analysis::tuning::{Tuned, TunedPoint, TuningNote};
use crate::scenario::{Axis, AxisKind, Scenario, Tuning};

pub(crate) struct TunedTable<'a> {
    scenario: &'a Scenario,
    tuning: &'a Tuning,
    tuned: &'a Tuned<'a>,
    /// Those that are left.
    axes: Vec<&'a Axis>,
}

impl<'a> TunedTable<'a> {
    pub fn new(scenario: &'a Scenario, tuning: &'a Tuning, tuned: &'a Tuned<'a>) -> Self {
        let mut axes = scenario.grid().columns_of(&tuning.along);
        axes.retain(|axis| axis.kind != AxisKind::Stat(tuning.stat));
        Self { scenario, tuning, tuned, axes }
    }

    pub fn title(&self) -> String {
        let [stat, range, condition] = [self.stat(), &self.range(), &self.tuning.text];
        match self.tuning.sides {
            Some(_) => format!("The {stat} {range} that comes nearest to {condition}"),
            None => format!("The least {stat} {range} at which {condition}"),
        }
    }

    pub fn header(&self) -> Vec<&'a str> {
        let axes = self.axes.iter().map(|axis| axis.name.as_str());
        axes.chain([self.stat()])
            .chain(self.tuned.columns.iter().map(|column| column.name.as_str()))
            .collect()
    }

    /// Each has one cell past the header's, for what must be said of it.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let width = self.header().len();
        let row = |TunedPoint { point, found, reservations }: &TunedPoint| {
            let mut row: Vec<String> = self.axes.iter().map(|axis| axis.label_at(*point).into()).collect();
            row.push(found.as_ref().map_or("none".into(), |(value, _)| value.to_string()));
            let readings = found.iter().flat_map(|(_, readings)| readings).zip(&self.tuned.columns);
            row.extend(readings.map(|(&reading, column)| shown(reading, column.about.unit)));
            row.resize(width, String::new());
            row.push(reservations.iter().map(|&one| self.in_words(one)).collect::<Vec<_>>().join("; "));
            row
        };
        self.tuned.answers.iter().map(row).collect()
    }

    pub fn csv(&self) -> String {
        let header: Vec<Cell<'_>> = self.header().into_iter().map(Cell::Text).collect();
        let row = |TunedPoint { point, found, .. }: &TunedPoint| {
            let mut row: Vec<Cell<'_>> =
                self.axes.iter().map(|axis| Cell::step(axis, axis.step(*point))).collect();
            if let Some((value, readings)) = found {
                row.push(Cell::given(*value));
                row.extend(readings.iter().map(|reading| Cell::measured(reading.value)));
            }
            row.resize(header.len(), Cell::Empty);
            csv::line(&row)
        };
        csv::line(&header) + &self.tuned.answers.iter().map(row).collect::<String>()
    }

    /// What the CSV has no place for: one for each kind of reservation.
    pub fn warnings(&self) -> Vec<Error> {
        let mut kinds: Vec<(TuningNote, usize, usize)> = Vec::new();
        for TunedPoint { point, reservations, .. } in &self.tuned.answers {
            for one in reservations {
                match kinds.iter_mut().find(|(first, ..)| discriminant(first) == discriminant(one)) {
                    Some((.., count)) => *count += 1,
                    None => kinds.push((*one, *point, 1)),
                }
            }
        }
        let warning = |(first, point, count): (TuningNote, usize, usize)| {
            let at = self.scenario.grid().at_on(&self.tuning.along, point);
            let extent = if count > 1 {
                format!("{}, first{at}", counted(count, "row"))
            } else {
                format!("1 row{at}")
            };
            Error::new(format!("in {extent}: {}", self.in_words(first)))
        };
        kinds.into_iter().map(warning).collect()
    }

    fn stat(&self) -> &'a str {
        &self.scenario.first_edition().stats()[self.tuning.stat].name
    }

    fn range(&self) -> String {
        let values = &self.tuning.values;
        format!("from {} to {}", values[0], values[values.len() - 1])
    }

    fn in_words(&self, reservation: TuningNote) -> String {
        match reservation {
            TuningNote::Doubtful(value) => {
                format!("{value} is too close to call or has no value; run more trials")
            }
            TuningNote::NoneWillDo => format!("no value {} will do", self.range()),
            TuningNote::NeverThere => "the values tried never get there".into(),
            TuningNote::NotMonotone => {
                "the values tried are not monotone, so another may come as near".into()
            }
            TuningNote::WithinNoise => "its neighbour is as near, within noise".into(),
            TuningNote::SomeWithoutValue => "some of the values tried give no result".into(),
        }
    }
}
