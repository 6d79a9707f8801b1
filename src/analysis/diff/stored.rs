//! A stored `results.csv`: which columns name the point, and where each quantity's cells stand.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::path::Path;

use hitcurve_base::error::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::contest::Ranked;
use super::legend::{ColumnMeaning, Legend};
use super::row::{Noise, OutputPositions, Positions, StoredRow};
use crate::scenario::{Part, QuantityKind};

/// Separates a row's cells, which are kept as one string so that memory stays near the file's size.
const BETWEEN: &str = "\0";

/// A `results.csv` as it was read back, with its legend and any ranking.
pub(crate) struct StoredResults {
    header: Vec<String>,
    pub(super) legend: Legend,
    rows: Vec<Box<str>>,
    /// The position of the `trials` column.
    trials: usize,
    /// The ranking, once `compare.csv` has been added.
    pub(super) ranked: Option<Ranked>,
}

/// A hash that stands for `text` in a set, to save memory.
pub(super) fn fingerprint(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}

impl StoredResults {
    /// Reads a `results.csv`. `path` names the file in errors. A `legend` of other columns is ignored.
    pub fn read(file: impl Read, path: &Path, legend: Option<Legend>) -> Result<Self> {
        let malformed = |cause: csv::Error| Error::new(format!("{}: {cause}", path.display()));
        let mut reader = csv::Reader::from_reader(file);
        let header: Vec<String> = reader.headers().map_err(malformed)?.iter().map(str::to_owned).collect();
        let Some(trials) = header.iter().position(|name| name == "trials") else {
            let path = path.display();
            return Err(Error::new(format!("{path} is not a hitcurve report: it has no `trials` column")));
        };
        let mut rows = Vec::new();
        for record in reader.records() {
            let cells: Vec<String> =
                record.map_err(malformed)?.iter().map(|cell| cell.replace(BETWEEN, " ")).collect();
            rows.push(cells.join(BETWEEN).into());
        }
        let legend = legend.filter(|legend| legend.describes(&header));
        let legend = legend.unwrap_or_else(|| {
            let beyond_shares = columns_beyond_shares(&header, &rows);
            Legend::guessed(&header, count_axes(&header[..trials], &rows), |name| {
                !beyond_shares.contains(name)
            })
        });
        Ok(Self { header, legend, rows, trials, ranked: None })
    }

    /// Appends `columns`, with one item of `cells` for each row.
    pub(super) fn add_columns<'a, const N: usize>(
        &mut self,
        columns: [ColumnMeaning; N],
        cells: impl Iterator<Item = &'a [String; N]>,
    ) {
        self.header.extend(columns.iter().map(|column| column.name.clone()));
        self.legend.columns.extend(columns);
        for (row, cells) in self.rows.iter_mut().zip(cells) {
            let cells = cells.each_ref().map(|cell| cell.replace(BETWEEN, " "));
            *row = format!("{row}{BETWEEN}{}", cells.join(BETWEEN)).into();
        }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The names of the columns that a diff compares.
    pub fn compared(&self) -> impl Iterator<Item = &String> {
        self.quantities(&[]).into_iter().map(|(name, _)| name)
    }

    /// An upper bound on the comparisons that a diff makes in this table.
    pub fn cells(&self) -> usize {
        self.rows.len() * self.header.len()
    }

    pub(super) fn row(&self, row: usize) -> StoredRow<'_> {
        let cells: Vec<&str> = self.rows[row].split(BETWEEN).collect();
        StoredRow { trials: cells[self.trials].parse().unwrap_or(f64::NAN), cells }
    }

    pub(super) fn axes(&self) -> &[String] {
        &self.legend.axes
    }

    /// The column of each of `axes` that this table has.
    pub(super) fn positions(&self, axes: &[impl AsRef<str>]) -> Vec<usize> {
        axes.iter().filter_map(|axis| self.header.iter().position(|name| name == axis.as_ref())).collect()
    }

    /// A row's place in words, on the axes at these positions.
    pub(super) fn place(&self, row: &StoredRow<'_>, axes: &[usize]) -> String {
        let part = |&at: &usize| format!("{} = {}", self.header[at], row.label(at));
        axes.iter().map(part).collect::<Vec<_>>().join(", ")
    }

    /// Each row's [`place`](Self::place).
    pub(super) fn places(&self, axes: &[impl AsRef<str>]) -> impl Iterator<Item = String> {
        let axes = self.positions(axes);
        (0..self.rows.len()).map(move |row| self.place(&self.row(row), &axes))
    }

    /// What there is to compare, by name. The other table may know a column for one of the `axes`.
    pub(super) fn quantities(&self, axes: &[&String]) -> Vec<(&String, Positions)> {
        let finder = ColumnFinder::of(self);
        let is_compared = |&(at, column): &(usize, &ColumnMeaning)| {
            column.part == Part::Plain && at != self.trials && !axes.contains(&&column.name)
        };
        let compared = self.meanings().filter(is_compared);
        compared.map(|(at, column)| (&column.name, finder.quantity(at, column))).collect()
    }

    /// The axes that the column at this position runs along.
    pub(super) fn along(&self, column: usize) -> &[String] {
        self.legend.columns[column - self.axes().len()].along.as_deref().unwrap_or(self.axes())
    }

    /// Where each output's cells stand, by its name.
    pub(super) fn outputs(&self) -> FxHashMap<&str, OutputPositions> {
        let finder = ColumnFinder::of(self);
        let spreads = self.legend.columns.iter().filter(|column| column.kind == QuantityKind::Spread);
        spreads.filter_map(|column| Some((&*column.subject, finder.output(&column.subject)?))).collect()
    }

    fn meanings(&self) -> impl Iterator<Item = (usize, &ColumnMeaning)> {
        (self.legend.axes.len()..).zip(&self.legend.columns)
    }
}

/// The columns that have a number below 0 or above 1.
fn columns_beyond_shares<'a>(header: &'a [String], rows: &[Box<str>]) -> FxHashSet<&'a str> {
    let is_beyond = |cell: &str| cell.parse().is_ok_and(|number: f64| !(0.0..=1.0).contains(&number));
    let cells = rows.iter().flat_map(|row| header.iter().zip(row.split(BETWEEN)));
    cells.filter(|(_, cell)| is_beyond(cell)).map(|(name, _)| name.as_str()).collect()
}

/// Guesses how many columns name the point: every swept stat, and as many more as it takes to tell the rows apart.
fn count_axes(before_trials: &[String], rows: &[Box<str>]) -> usize {
    let is_swept = |name: &String| name.contains('.') || name == "build";
    let swept = before_trials.iter().rposition(is_swept).map_or(0, |last| last + 1);
    let tells_apart = |&count: &usize| {
        let start_of = |row: &str| fingerprint(&row.split_inclusive(BETWEEN).take(count).collect::<String>());
        let mut seen = FxHashSet::default();
        rows.iter().all(|row| seen.insert(start_of(row)))
    };
    (swept..before_trials.len()).find(tells_apart).unwrap_or(before_trials.len())
}

/// Finds a column's position by what it means.
struct ColumnFinder<'a>(FxHashMap<(&'a str, QuantityKind, Part), usize>);

impl<'a> ColumnFinder<'a> {
    fn of(table: &'a StoredResults) -> Self {
        Self(
            table.meanings().map(|(at, column)| ((&*column.subject, column.kind, column.part), at)).collect(),
        )
    }

    fn find(&self, subject: &str, kind: QuantityKind, part: Part) -> Option<usize> {
        self.0.get(&(subject, kind, part)).copied()
    }

    fn quantity(&self, plain: usize, column: &ColumnMeaning) -> Positions {
        let part = |part: Part| self.find(&column.subject, column.kind, part);
        let statistic = |kind: QuantityKind| self.find(&column.subject, kind, Part::Plain);
        let interval = part(Part::Low).zip(part(Part::High)).map(Into::into);
        let extremes = statistic(QuantityKind::Least).zip(statistic(QuantityKind::Greatest)).map(Into::into);
        let noise = match column.kind {
            QuantityKind::Share => interval.map_or(Noise::None, Noise::OfShare),
            QuantityKind::Fixed | QuantityKind::Mean | QuantityKind::Count | QuantityKind::Formula => {
                interval.map_or(Noise::None, Noise::Interval)
            }
            QuantityKind::Spread => extremes.map_or(Noise::Unknown, Noise::OfSpread),
            QuantityKind::Least | QuantityKind::Greatest | QuantityKind::Quantile => Noise::Unknown,
        };
        Positions { plain, exact: part(Part::Exact), noise, unit: column.unit }
    }

    fn output(&self, name: &str) -> Option<OutputPositions> {
        Some(OutputPositions {
            mean: self.find(name, QuantityKind::Mean, Part::Plain)?,
            high: self.find(name, QuantityKind::Mean, Part::High)?,
            exact: self.find(name, QuantityKind::Mean, Part::Exact)?,
            sd: self.find(name, QuantityKind::Spread, Part::Plain)?,
        })
    }
}
