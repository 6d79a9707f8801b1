//! What the command `solve` found: as a table for people, and as CSV.

use std::fmt;
use std::mem::discriminant;

use hitcurve_base::error::Error;
use hitcurve_base::number::counted;

use super::plain_text::{joined_lines, table};
use super::tables::Cell;
use super::{csv, findings};
use crate::analysis::tuning::{Tuned, TunedPoint, TuningNote, tuning_of};
use crate::scenario::{Axis, AxisKind, Column, Tuning};

impl Tuned {
    /// What was looked for, in words.
    pub fn title(&self) -> String {
        let [stat, range, condition] = [self.stat(), &self.range(), &self.tuning().text];
        match self.tuning().sides {
            Some(_) => format!("The {stat} {range} that comes nearest to {condition}"),
            None => format!("The least {stat} {range} at which {condition}"),
        }
    }

    /// The axes that are left, the tuned stat, and the columns that the condition reads.
    pub fn header(&self) -> Vec<&str> {
        let axes = self.axes().into_iter().map(|axis| axis.name.as_str());
        axes.chain([self.stat()])
            .chain(self.columns().into_iter().map(|column| column.name.as_str()))
            .collect()
    }

    /// A row for each answer, under the [`header`](Self::header). Where no value will do, the last cells are empty.
    pub fn rows(&self) -> impl Iterator<Item = Vec<Cell<'_>>> {
        let (axes, width) = (self.axes(), self.header().len());
        self.answers.iter().map(move |TunedPoint { point, found, .. }| {
            let mut row: Vec<Cell<'_>> =
                axes.iter().map(|axis| Cell::step(axis, axis.step(*point))).collect();
            if let Some((value, readings)) = found {
                row.push(Cell::given(*value));
                row.extend(readings.iter().map(|reading| Cell::measured(reading.value)));
            }
            row.resize(width, Cell::Empty);
            row
        })
    }

    /// The header and the rows, as `hitcurve solve --csv` prints them.
    pub fn csv(&self) -> String {
        let header: Vec<Cell<'_>> = self.header().into_iter().map(Cell::Text).collect();
        [header].into_iter().chain(self.rows()).map(|row| csv::line(&row)).collect()
    }

    /// Why some values are missing or in doubt, and what the rules warn of, ready to print.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().chain(&self.notes_as_warnings()).map(Error::as_warning).collect()
    }

    /// Whether sample and exact answer agree.
    pub fn passed(&self) -> bool {
        self.agreement.alarm().is_none()
    }

    /// The sentence that says that sample and exact answer disagree, if they do.
    pub(crate) fn alarm(&self) -> Option<String> {
        findings::agreement(&self.agreement, &self.scenario).filter(|_| !self.passed())
    }

    fn tuning(&self) -> &Tuning {
        tuning_of(self.scenario.first_edition())
    }

    fn columns(&self) -> Vec<&Column> {
        self.scenario.columns().named_in(&self.tuning().condition)
    }

    /// The axes along which there is an answer for each step.
    fn axes(&self) -> Vec<&Axis> {
        let mut axes = self.scenario.grid().columns_of(&self.tuning().along);
        axes.retain(|axis| axis.kind != AxisKind::Stat(self.tuning().stat));
        axes
    }

    /// The rows for people. Each has one cell past the header's, for its notes.
    fn shown_rows(&self) -> Vec<Vec<String>> {
        let (axes, columns, width) = (self.axes(), self.columns(), self.header().len());
        let row = |TunedPoint { point, found, notes }: &TunedPoint| {
            let mut row: Vec<String> = axes.iter().map(|axis| axis.label_at(*point).into()).collect();
            row.push(found.as_ref().map_or("none".into(), |(value, _)| value.to_string()));
            let readings = found.iter().flat_map(|(_, readings)| readings).zip(&columns);
            row.extend(readings.map(|(&reading, column)| column.shown(reading)));
            row.resize(width, String::new());
            row.push(notes.iter().map(|&one| self.in_words(one)).collect::<Vec<_>>().join("; "));
            row
        };
        self.answers.iter().map(row).collect()
    }

    /// The notes, which the CSV has no place for, as warnings: one for each kind of note.
    pub(crate) fn notes_as_warnings(&self) -> Vec<Error> {
        let mut kinds: Vec<(TuningNote, usize, usize)> = Vec::new();
        for TunedPoint { point, notes, .. } in &self.answers {
            for one in notes {
                match kinds.iter_mut().find(|(first, ..)| discriminant(first) == discriminant(one)) {
                    Some((.., count)) => *count += 1,
                    None => kinds.push((*one, *point, 1)),
                }
            }
        }
        let warning = |(first, point, count): (TuningNote, usize, usize)| {
            let at = self.scenario.grid().at_on(&self.tuning().along, point);
            let extent = if count > 1 {
                format!("{}, first{at}", counted(count, "row"))
            } else {
                format!("1 row{at}")
            };
            Error::new(format!("in {extent}: {}", self.in_words(first)))
        };
        kinds.into_iter().map(warning).collect()
    }

    fn stat(&self) -> &str {
        &self.scenario.first_edition().stats()[self.tuning().stat].name
    }

    fn range(&self) -> String {
        let values = &self.tuning().values;
        format!("from {} to {}", values[0], values[values.len() - 1])
    }

    fn in_words(&self, note: TuningNote) -> String {
        match note {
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

impl fmt::Display for Tuned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = table(&[self.header(), vec![""]].concat(), &self.shown_rows());
        f.write_str(&joined_lines([self.title(), String::new()].into_iter().chain(table).chain(self.alarm())))
    }
}
