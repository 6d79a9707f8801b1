//! A stored `results.csv`: which columns name the point, and what each other cell says.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Estimate;
use crate::analysis::statistics::Z;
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
    /// A standard deviation's, which follows from the columns of the least and the greatest value.
    OfSpread([usize; 2]),
    /// A sample's quantile, whose noise the file does not give.
    Unknown,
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

    pub(super) fn row(&self, row: usize) -> Vec<&str> {
        self.rows[row].split(BETWEEN).collect()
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
            let cells = self.row(row);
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
            let is_share =
                (exact.is_some() && beside(name, "_sd").is_none()) || name.starts_with("kill_within_");
            Some(Quantity { plain, exact, noise, is_share })
        };
        let own =
            self.header.iter().enumerate().filter(|&(at, name)| at != self.trials && !keys.contains(&name));
        own.filter_map(|(at, name)| Some((name, quantity(at, name)?))).collect()
    }

    /// `None` for a value that cannot be told from noise.
    pub(super) fn reading(&self, row: &[&str], quantity: Quantity) -> Option<Reading> {
        let number = |at: usize| row[at].parse::<f64>().unwrap_or(f64::NAN);
        let (value, trials) = (number(quantity.plain), number(self.trials));
        let exact = quantity.exact.map(number).filter(|exact| !exact.is_nan());
        Some(Reading::Number(match (exact, quantity.noise) {
            (Some(exact), _) => Estimate::exact(exact),
            (_, Noise::Unknown) if trials != 0.0 => return None,
            _ if value.is_nan() => return Some(Reading::Text(row[quantity.plain].into())),
            (_, Noise::Interval(ends)) => Estimate::spanning(value, ends.map(number)),
            // Twice the most that its standard error can be, which also covers a few rare outliers.
            (_, Noise::OfSpread([least, greatest])) if trials != 0.0 => {
                let reach = Z * (number(greatest) - number(least)) / trials.sqrt();
                Estimate::spanning(value, [value - reach, value + reach])
            }
            _ => Estimate::exact(value),
        }))
    }
}
