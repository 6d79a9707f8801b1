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

    /// The sorted values above each of the row's numbers, if each is their statistic to the digits that it shows.
    fn agreeing(self, row: &[SheetCell], above: &[&[SheetCell]]) -> Vec<Vec<f64>> {
        let with_mark = |decimal_mark: char| {
            let mut columns = Vec::new();
            for (column, cell) in row.iter().enumerate() {
                let Some((shown, last_digit)) = shown_number(&cell.text, decimal_mark) else { continue };
                let numbers = above.iter().filter_map(|row| shown_number(&row[column].text, decimal_mark));
                let mut values: Vec<f64> = numbers.map(|(value, _)| value).collect();
                values.sort_by(f64::total_cmp);
                let rounding = if self.is_extreme() { 0.0 } else { last_digit / 2.0 };
                let is_near = |value: &f64| (value - shown).abs() <= rounding + shown.abs() * 1e-12;
                if !self.of(&values, above.len()).iter().any(is_near) {
                    return None;
                }
                columns.push(values);
            }
            Some(columns)
        };
        // The other mark reads a plain number alike.
        let has_marks =
            || above.iter().copied().chain([row]).flatten().any(|cell| cell.text.contains(['.', ',']));
        with_mark('.').or_else(|| has_marks().then(|| with_mark(','))?).unwrap_or_default()
    }

    fn is_extreme(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Summary,
    /// It may be either.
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
        let agreeing = self.statistic.agreeing(row, above).len();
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
}

/// Whether a row's numbers alone show it to sum up those above, whatever the language of its label.
/// One number is evidence enough only if the row `is_last`.
pub(super) fn sums_up(row: &[SheetCell], above: &[&[SheetCell]], is_last: bool) -> bool {
    // In 10, 20, 30 the last is the sum by chance.
    let is_telling =
        |values: &Vec<f64>| match values.iter().filter(|&&value| value != 0.0).collect::<Vec<_>>()[..] {
            [] | [_] => false,
            [less, more] => *more != 2.0 * less && more != less,
            _ => true,
        };
    let mut sums = Statistic::Sum.agreeing(row, above);
    sums.retain(is_telling);
    let is_large = |values: &Vec<f64>| values.iter().sum::<f64>().abs() >= 10.0;
    let has_broken_mean = |values: &Vec<f64>| {
        values.iter().all(|value| value.fract() == 0.0)
            && values.iter().sum::<f64>() % values.len() as f64 != 0.0
    };
    let shows_fraction = |cell: &SheetCell| {
        ['.', ',']
            .iter()
            .any(|&mark| shown_number(&cell.text, mark).is_some_and(|(value, _)| value.fract() != 0.0))
    };
    sums.len() > 1
        || (is_last && sums.iter().any(is_large))
        || (row.iter().any(shows_fraction)
            && Statistic::Mean.agreeing(row, above).iter().any(has_broken_mean))
}
