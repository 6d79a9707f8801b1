//! Tells a row that sums up the others from a mob with such a name, by its label and its numbers.

use super::numbers::shown_number;
use super::{SheetCell, as_name, loose_name};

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

/// What a summary row may report of the rows above it.
#[derive(Clone, Copy, PartialEq)]
enum SummaryStatistic {
    Sum,
    Mean,
    Median,
    Deviation,
    Variance,
    Count,
    Min,
    Max,
}

impl SummaryStatistic {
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

    /// The values that a sheet may give for this statistic of the sorted `values`.
    /// A spread may be a sample's or a population's, and a count may be of the numbers or of the `rows`.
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

/// Whether a row sums up those above it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SummaryVerdict {
    Summary,
    /// The row may be a summary or data.
    Doubtful,
    Data,
}

/// A label that names a statistic.
pub(super) struct StatisticLabel {
    statistic: SummaryStatistic,
    /// Whether the label alone makes its row a summary.
    pub is_certain: bool,
    /// Whether the label names nothing else but columns: `Total HP`, and not `Mean Machine`.
    is_plain: bool,
}

impl StatisticLabel {
    pub fn of(label: &str, header: &[SheetCell]) -> Option<Self> {
        let name = as_name(label);
        let mut words = name.split('_');
        let whole = loose_name(label);
        let is_certain = CERTAIN.contains(&&*whole);
        let statistic = words.clone().chain([&*whole]).find_map(SummaryStatistic::named);
        // `GrandTotal` is certain, though it is no statistic's word.
        let statistic = statistic.or(is_certain.then_some(SummaryStatistic::Sum))?;
        let is_in_header =
            |word: &str| header.iter().any(|cell| as_name(&cell.text).split('_').any(|own| own == word));
        let is_plain = SummaryStatistic::named(&whole).is_some()
            || words.all(|word| {
                SummaryStatistic::named(word).is_some() || FILLERS.contains(&word) || is_in_header(word)
            });
        Some(Self { statistic, is_certain, is_plain })
    }

    /// Whether the statistic is a count or an extreme: `Count` and `Max HP` are as often data.
    pub fn is_often_data(&self) -> bool {
        self.statistic == SummaryStatistic::Count || self.statistic.is_extreme()
    }

    /// Whether the label alone suggests a summary, whatever the row's numbers.
    pub fn is_suspect(&self) -> bool {
        self.is_certain || (self.is_plain && !self.is_often_data())
    }

    /// Weighs the label, and whether the numbers in `row` are its statistic of those `above`.
    pub fn verdict(&self, row: &[SheetCell], above: &[&[SheetCell]]) -> SummaryVerdict {
        if self.is_certain {
            return SummaryVerdict::Summary;
        }
        let agreeing = matched_statistics(&[self.statistic], row, above).len();
        // A mob may well be average, or the strongest, but is hardly the sum of the others.
        let is_beyond_chance = self.statistic == SummaryStatistic::Sum && agreeing > 1 && above.len() > 1;
        if (agreeing > 0 && self.is_plain) || is_beyond_chance {
            SummaryVerdict::Summary
        } else if self.is_suspect() || (agreeing > 0 && !self.statistic.is_extreme()) {
            SummaryVerdict::Doubtful
        } else {
            SummaryVerdict::Data
        }
    }
}

/// A number that is a statistic of those above it, to the digits that it shows.
struct MatchedStatistic {
    statistic: SummaryStatistic,
    shown: f64,
    /// The numbers above it in its column, sorted.
    above: Vec<f64>,
}

/// Matches each of the row's numbers to one of the `statistics` of its column; empty if any has no match.
fn matched_statistics(
    statistics: &[SummaryStatistic],
    row: &[SheetCell],
    above: &[&[SheetCell]],
) -> Vec<MatchedStatistic> {
    let with_mark = |decimal_mark: char| {
        let mut agreements = Vec::new();
        for (column, cell) in row.iter().enumerate() {
            let Some((shown, last_digit)) = shown_number(&cell.text, decimal_mark) else { continue };
            let numbers = above.iter().filter_map(|row| shown_number(&row[column].text, decimal_mark));
            let mut values: Vec<f64> = numbers.map(|(value, _)| value).collect();
            values.sort_by(f64::total_cmp);
            let agrees = |statistic: &&SummaryStatistic| {
                let rounding = if statistic.is_extreme() { 0.0 } else { last_digit / 2.0 };
                let is_near = |value: &f64| (value - shown).abs() <= rounding + shown.abs() * 1e-12;
                statistic.of(&values, above.len()).iter().any(is_near)
            };
            agreements.push(MatchedStatistic {
                statistic: *statistics.iter().find(agrees)?,
                shown,
                above: values,
            });
        }
        Some(agreements)
    };
    // The other mark reads a plain number alike.
    let has_marks =
        || above.iter().copied().chain([row]).flatten().any(|cell| cell.text.contains(['.', ',']));
    with_mark('.').or_else(|| has_marks().then(|| with_mark(','))?).unwrap_or_default()
}

impl MatchedStatistic {
    /// Whether the match is more than chance. In 10, 20, 30 the last is the sum, and among equals any is the mean.
    fn is_evidence(&self) -> bool {
        match (self.statistic, &self.above.iter().filter(|&&value| value != 0.0).collect::<Vec<_>>()[..]) {
            (SummaryStatistic::Mean, _) => self.above.first() != self.above.last(),
            (_, [] | [_]) => false,
            (_, [less, more]) => **more != 2.0 * **less && more != less,
            _ => true,
        }
    }
}

/// Whether a row's numbers alone show it to sum up those above, whatever the language of its label.
/// It takes less evidence if the row `is_last`, or `stands_apart` from the data.
pub(super) fn sums_up(row: &[SheetCell], above: &[&[SheetCell]], is_last: bool, stands_apart: bool) -> bool {
    let mut evidence = matched_statistics(&[SummaryStatistic::Sum, SummaryStatistic::Mean], row, above);
    evidence.retain(MatchedStatistic::is_evidence);
    let is_clear = |MatchedStatistic { statistic, shown, above }: &MatchedStatistic| match statistic {
        SummaryStatistic::Sum => evidence.len() > 1 || (is_last && shown.abs() >= 10.0),
        _ => {
            (stands_apart && evidence.len() > 1)
                || (shown.fract() != 0.0 && above.iter().all(|value| value.fract() == 0.0))
        }
    };
    evidence.iter().any(is_clear)
}
