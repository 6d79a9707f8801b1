//! A stored `results.csv`: which columns name the point, and what each other cell says.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Estimate;
use crate::analysis::statistics::{Z, noise_factor};
use crate::error::{Error, Result};
use crate::limits::REPORT_BYTES;

/// Between a row's cells, which are kept as one string so that memory stays near the file's size.
const BETWEEN: char = '\0';

pub(crate) struct Table {
    header: Vec<String>,
    rows: Vec<Box<str>>,
    trials: usize,
}

pub(crate) enum Reading {
    Number(Estimate),
    Text(String),
}

/// Where one quantity's cells stand in a row.
#[derive(Clone, Copy)]
pub(super) struct Quantity {
    plain: usize,
    exact: Option<usize>,
    noise: Noise,
    pub is_share: bool,
}

#[derive(Clone, Copy)]
enum Noise {
    None,
    /// The columns of the interval's ends.
    Interval([usize; 2]),
    /// The same for a share that was counted, to which an output's unseen values do nothing.
    OfShare([usize; 2]),
    /// A standard deviation's, which follows from the columns of the least and the greatest value.
    OfSpread([usize; 2]),
    /// A sample's quantile, whose noise the file does not give.
    Unknown,
}

/// Where an output's cells stand in a row.
#[derive(Clone, Copy)]
pub(super) struct Output {
    mean: usize,
    high: usize,
    exact: usize,
    sd: usize,
}

pub(super) fn fingerprint(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}

impl Table {
    pub fn read(path: &Path) -> Result<Self> {
        let malformed = |cause: csv::Error| Error::new(format!("{}: {cause}", path.display()));
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (size, file) = opened.map_err(|cause| Error::io("read", path, &cause))?;
        REPORT_BYTES.check(size).map_err(|error| error.note(format!("in {}", path.display())))?;
        let mut reader = csv::Reader::from_reader(file.take(size));
        let header: Vec<String> = reader.headers().map_err(malformed)?.iter().map(str::to_owned).collect();
        let Some(trials) = header.iter().position(|name| name == "trials") else {
            return Err(Error::new(format!(
                "{} is not a hitcurve report: it has no `trials` column",
                path.display()
            )));
        };
        let joined = |record: csv::StringRecord| {
            record
                .iter()
                .map(|cell| cell.replace(BETWEEN, " "))
                .collect::<Vec<_>>()
                .join(&BETWEEN.to_string())
                .into()
        };
        let rows =
            reader.records().map(|record| record.map(joined)).collect::<Result<_, _>>().map_err(malformed)?;
        Ok(Self { header, rows, trials })
    }

    /// An upper bound on the comparisons that a diff makes in this table.
    pub fn cells(&self) -> usize {
        self.rows.len() * self.header.len()
    }

    pub(super) fn row(&self, row: usize) -> Row<'_> {
        let cells: Vec<&str> = self.rows[row].split(BETWEEN).collect();
        Row { trials: cells[self.trials].parse().unwrap_or(f64::NAN), cells }
    }

    /// The point's own columns: every swept stat, and as many more as it takes to tell the rows apart.
    pub(super) fn key_names(&self) -> &[String] {
        let is_swept = |name: &String| name.contains('.') || name == "build";
        let swept = self.header[..self.trials].iter().rposition(is_swept).map_or(0, |last| last + 1);
        let tells_apart = |&count: &usize| {
            let mut seen = FxHashSet::default();
            let start_of =
                |row: &str| fingerprint(&row.split_inclusive(BETWEEN).take(count).collect::<String>());
            self.rows.iter().all(|row| seen.insert(start_of(row)))
        };
        &self.header[..(swept..self.trials).find(tells_apart).unwrap_or(self.trials)]
    }

    /// Each row's point in words, by those of `keys` that this table has.
    pub(super) fn points(&self, keys: &[&String]) -> impl Iterator<Item = String> {
        let columns: Vec<usize> =
            keys.iter().filter_map(|&key| self.header.iter().position(|name| name == key)).collect();
        (0..self.rows.len()).map(move |row| {
            let cells = self.row(row).cells;
            let part = |&at: &usize| {
                format!("{} = {}", self.header[at], cells[at].strip_prefix('\'').unwrap_or(cells[at]))
            };
            columns.iter().map(part).collect::<Vec<_>>().join(", ")
        })
    }

    pub(super) fn quantities(&self, keys: &[&String]) -> Vec<(&String, Quantity)> {
        let positions: FxHashMap<&str, usize> =
            self.header.iter().enumerate().map(|(at, name)| (name.as_str(), at)).collect();
        let beside = |stem: &str, suffix: &str| positions.get(format!("{stem}{suffix}").as_str()).copied();
        let pair =
            |stem: &str, [first, second]: [&str; 2]| Some([beside(stem, first)?, beside(stem, second)?]);
        let quantity = |plain: usize, name: &str| {
            let (stem, suffix) = name.rsplit_once('_').unwrap_or_default();
            let noise = match (suffix, pair(stem, ["_min", "_max"]).filter(|_| beside(stem, "_sd").is_some()))
            {
                ("low" | "high" | "exact", _) if pair(stem, ["", "_low"]).is_some() => return None,
                ("sd", Some(extremes)) => Noise::OfSpread(extremes),
                ("min" | "p05" | "p50" | "p95" | "max", Some(_)) => Noise::Unknown,
                _ => pair(name, ["_low", "_high"]).map_or(Noise::None, Noise::Interval),
            };
            let exact = beside(name, "_exact");
            let is_outcome = exact.is_some() && beside(name, "_sd").is_none();
            let is_share = is_outcome || name.starts_with("kill_within_");
            let noise = match noise {
                Noise::Interval(ends) if is_share => Noise::OfShare(ends),
                other => other,
            };
            Some(Quantity { plain, exact, noise, is_share })
        };
        let own =
            self.header.iter().enumerate().filter(|&(at, name)| at != self.trials && !keys.contains(&name));
        own.filter_map(|(at, name)| Some((name, quantity(at, name)?))).collect()
    }

    /// The output named `name`, if there is one.
    pub(super) fn output(&self, name: &str) -> Option<Output> {
        let at =
            |suffix: &str| self.header.iter().position(|column| column.strip_suffix(suffix) == Some(name));
        Some(Output { sd: at("_sd")?, mean: at("")?, high: at("_high")?, exact: at("_exact")? })
    }
}

/// A row's cells.
pub(super) struct Row<'a> {
    cells: Vec<&'a str>,
    trials: f64,
}

impl Row<'_> {
    fn number(&self, at: usize) -> f64 {
        self.cells[at].parse().unwrap_or(f64::NAN)
    }

    /// How many times too narrow this row's interval for an output's mean is, going by what `other` knows of
    /// that output. A sample that saw none of some rare huge values cannot tell that by itself.
    pub fn understatement(&self, own: Output, other: &Self, its: Output) -> f64 {
        let reach = self.number(own.high) - self.number(own.mean);
        if reach == 0.0 || !self.number(own.exact).is_nan() || other.number(its.exact).is_nan() {
            return 1.0;
        }
        let by_its_spread = Z * other.number(its.sd) / self.trials.sqrt();
        let its_error = (other.number(its.mean) - other.number(its.exact)).abs();
        let its_reach = other.number(its.high) - other.number(its.mean);
        // Its own sample missed them too, if that lies far outside its interval.
        let by_its_error = if its_error > its_reach * noise_factor(1) { its_error } else { 0.0 };
        (by_its_spread.max(by_its_error) / reach).max(1.0)
    }

    /// The least and the greatest value of the output whose spread is `quantity`.
    pub fn extremes(&self, quantity: Quantity) -> Option<[f64; 2]> {
        if let Noise::OfSpread(columns) = quantity.noise {
            Some(columns.map(|at| self.number(at)))
        } else {
            None
        }
    }

    /// `None` for a value that cannot be told from noise.
    pub fn reading(&self, quantity: Quantity, hindsight: Hindsight) -> Option<Reading> {
        let value = self.number(quantity.plain);
        let exact = quantity.exact.map(|at| self.number(at)).filter(|exact| !exact.is_nan());
        let interval = |ends: [usize; 2]| Estimate::spanning(value, ends.map(|at| self.number(at)));
        Some(Reading::Number(match (exact, quantity.noise) {
            (Some(exact), _) => Estimate::exact(exact),
            (_, Noise::Unknown) if self.trials != 0.0 => return None,
            _ if value.is_nan() => return Some(Reading::Text(self.cells[quantity.plain].into())),
            (_, Noise::OfShare(ends)) => interval(ends),
            (_, Noise::Interval(ends)) => interval(ends).stretched(hindsight.stretch),
            // Twice the most that its standard error can be, which also covers a few rare outliers.
            (_, Noise::OfSpread(_)) if self.trials != 0.0 => {
                let ends = self.extremes(quantity).into_iter().chain(hindsight.extremes).flatten();
                let all = Estimate::spanning(self.extremes(quantity)?[0], ends.filter(|end| !end.is_nan()));
                let reach = Z * (all.high - all.low) / self.trials.sqrt();
                Estimate::spanning(value, [value - reach, value + reach])
            }
            _ => Estimate::exact(value),
        }))
    }
}

/// What the other report shows of values that this one's sample may have missed.
#[derive(Clone, Copy)]
pub(super) struct Hindsight {
    /// How many times too narrow the interval of a mean, or of what follows from one, may be.
    pub stretch: f64,
    pub extremes: Option<[f64; 2]>,
}
