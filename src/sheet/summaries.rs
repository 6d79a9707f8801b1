//! Tells a row that sums up the others from a mob with such a name, by its label and its numbers.

use super::numbers::shown_number;
use super::{SheetCell, as_name, squashed};

/// Labels that need no numbers to bear them out.
const CERTAIN: [&str; 11] = [
    "total",
    "totals",
    "grandtotal",
    "subtotal",
    "sum",
    "average",
    "averages",
    "avg",
    "mean",
    "median",
    "stdev",
];
/// Words that say only what is summed up.
const FILLERS: [&str; 17] = [
    "all", "of", "the", "per", "overall", "grand", "sub", "standard", "dev", "row", "rows", "mob", "mobs",
    "monster", "monsters", "enemy", "enemies",
];

#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    Sum,
    Mean,
    Median,
    Deviation,
    Variance,
    Count,
    Min,
    Max,
}

impl Statistic {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "total" | "totals" | "subtotal" | "sum" => Self::Sum,
            "average" | "averages" | "avg" | "mean" => Self::Mean,
            "median" => Self::Median,
            "std" | "stdev" | "stddev" | "sd" | "deviation" => Self::Deviation,
            "variance" => Self::Variance,
            "count" => Self::Count,
            "min" | "minimum" => Self::Min,
            "max" | "maximum" => Self::Max,
            _ => return None,
        })
    }

    /// What a sheet may give for it: a spread is a sample's or a population's. The `values` are sorted.
    fn of(self, values: &[f64], rows: usize) -> Vec<f64> {
        let count = values.len() as f64;
        let sum: f64 = values.iter().sum();
        let squares: f64 = values.iter().map(|value| (value - sum / count).powi(2)).sum();
        let variances = [squares / (count - 1.0), squares / count];
        match self {
            Self::Count => vec![count, rows as f64],
            _ if values.is_empty() => Vec::new(),
            Self::Sum => vec![sum],
            Self::Mean => vec![sum / count],
            Self::Median => vec![values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])],
            Self::Deviation => variances.map(f64::sqrt).into(),
            Self::Variance => variances.into(),
            Self::Min => vec![values[0]],
            Self::Max => vec![values[values.len() - 1]],
        }
    }

    fn is_extreme(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Summary,
    /// It is kept, with a warning.
    Doubtful,
    Data,
}

/// A label that names a statistic.
pub(super) struct Claim {
    statistic: Statistic,
    pub is_certain: bool,
    /// Whether it names nothing else but columns: `Total HP`, and not `Mean Machine`.
    is_plain: bool,
}

impl Claim {
    pub fn of(label: &str, header: &[SheetCell]) -> Option<Self> {
        let name = as_name(label);
        let mut words = name.split('_');
        let whole = squashed(label);
        let is_certain = CERTAIN.contains(&&*whole);
        let statistic = words.clone().chain([&*whole]).find_map(Statistic::named);
        // `GrandTotal` is certain, though it is no statistic's word.
        let statistic = statistic.or(is_certain.then_some(Statistic::Sum))?;
        let is_in_header =
            |word: &str| header.iter().any(|cell| as_name(&cell.text).split('_').any(|own| own == word));
        let is_plain = Statistic::named(&whole).is_some()
            || words.all(|word| {
                Statistic::named(word).is_some() || FILLERS.contains(&word) || is_in_header(word)
            });
        Some(Self { statistic, is_certain, is_plain })
    }

    /// `Count` and `Max HP` are as often data.
    pub fn is_everyday(&self) -> bool {
        self.statistic == Statistic::Count || self.statistic.is_extreme()
    }

    /// By the label alone.
    pub fn is_suspect(&self) -> bool {
        self.is_certain || (self.is_plain && !self.is_everyday())
    }

    pub fn verdict(&self, row: &[SheetCell], above: &[&[SheetCell]]) -> Verdict {
        if self.is_certain {
            return Verdict::Summary;
        }
        let agreeing = ['.', ','].map(|mark| self.agreeing(row, above, mark).unwrap_or(0));
        let agreeing = agreeing[0].max(agreeing[1]);
        // A mob may well be average, or the strongest, but is hardly the sum of the others.
        let is_beyond_chance = self.statistic == Statistic::Sum && agreeing > 1 && above.len() > 1;
        if (agreeing > 0 && self.is_plain) || is_beyond_chance {
            Verdict::Summary
        } else if self.is_suspect() || (agreeing > 0 && !self.statistic.is_extreme()) {
            Verdict::Doubtful
        } else {
            Verdict::Data
        }
    }

    /// How many numbers the row has, if each is its column's statistic to the digits that it shows.
    fn agreeing(&self, row: &[SheetCell], above: &[&[SheetCell]], decimal_mark: char) -> Option<usize> {
        let mut agreeing = 0;
        for (column, cell) in row.iter().enumerate() {
            let Some((shown, last_digit)) = shown_number(&cell.text, decimal_mark) else { continue };
            let numbers = above.iter().filter_map(|row| shown_number(&row[column].text, decimal_mark));
            let mut values: Vec<f64> = numbers.map(|(value, _)| value).collect();
            values.sort_by(f64::total_cmp);
            let rounding = if self.statistic.is_extreme() { 0.0 } else { last_digit / 2.0 };
            let is_near = |value: &f64| (value - shown).abs() <= rounding + shown.abs() * 1e-12;
            if !self.statistic.of(&values, above.len()).iter().any(is_near) {
                return None;
            }
            agreeing += 1;
        }
        Some(agreeing)
    }
}
