//! What a stored row's cells say, and how sure they are of it.

use hitcurve_base::number::DisplayUnit;

use crate::analysis::Estimate;
use crate::analysis::statistics::{Z, noise_factor};

/// A quantity's value in a stored row: a number with its interval, or else the cell's text.
pub(crate) enum StoredCell {
    Number(Estimate),
    Text(String),
}

/// Where one quantity's cells stand in a row.
#[derive(Clone, Copy)]
pub(super) struct Positions {
    pub plain: usize,
    pub exact: Option<usize>,
    pub noise: Noise,
    pub unit: DisplayUnit,
}

/// How a stored row gives a quantity's sampling error.
#[derive(Clone, Copy)]
pub(super) enum Noise {
    None,
    /// The columns of the interval's ends.
    Interval([usize; 2]),
    /// The columns of a counted share's interval, which an output's unseen values cannot widen.
    OfShare([usize; 2]),
    /// The columns of the least and the greatest value, from which a standard deviation's error follows.
    OfSpread([usize; 2]),
    /// A sample's quantile, whose noise the file does not give.
    Unknown,
}

/// Where an output's cells stand in a row.
#[derive(Clone, Copy)]
pub(super) struct OutputPositions {
    pub mean: usize,
    pub high: usize,
    pub exact: usize,
    pub sd: usize,
}

/// One row of a stored `results.csv`, split into cells.
pub(super) struct StoredRow<'a> {
    pub cells: Vec<&'a str>,
    pub trials: f64,
}

impl StoredRow<'_> {
    fn number(&self, at: usize) -> f64 {
        self.cells[at].parse().unwrap_or(f64::NAN)
    }

    /// A cell's text, without the apostrophe that keeps a spreadsheet from running it.
    pub fn label(&self, at: usize) -> &str {
        self.cells[at].strip_prefix('\'').unwrap_or(self.cells[at])
    }

    /// How many times too narrow this row's interval for an output's mean is, going by what `other` knows of
    /// that output. A sample that saw none of some rare huge values cannot tell that by itself.
    pub fn understatement(&self, own: OutputPositions, other: &Self, its: OutputPositions) -> f64 {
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
    pub fn extremes(&self, quantity: Positions) -> Option<[f64; 2]> {
        if let Noise::OfSpread(columns) = quantity.noise {
            Some(columns.map(|at| self.number(at)))
        } else {
            None
        }
    }

    /// Whether its `own` cell may be empty by chance, as `mean(strikes where win)` is if a sample had no win.
    /// A real change then shows in the chance of the condition.
    pub fn may_have_missed(&self, own: &StoredCell, other: &StoredCell) -> bool {
        let is_empty = matches!(own, StoredCell::Text(text) if text.is_empty());
        is_empty && self.trials != 0.0 && matches!(other, StoredCell::Number(number) if number.is_sampled())
    }

    /// The row's value of `quantity`; `None` if it cannot be told from noise.
    pub fn reading(&self, quantity: Positions, hindsight: Hindsight) -> Option<StoredCell> {
        let value = self.number(quantity.plain);
        let exact = quantity.exact.map(|at| self.number(at)).filter(|exact| !exact.is_nan());
        let interval = |ends: [usize; 2]| Estimate::spanning(value, ends.map(|at| self.number(at)));
        Some(StoredCell::Number(match (exact, quantity.noise) {
            (Some(exact), _) => Estimate::exact(exact),
            (_, Noise::Unknown) if self.trials != 0.0 => return None,
            // The solver may know an output's mean alone, as it does a fight's total.
            (_, Noise::OfSpread(_)) if value.is_nan() => return None,
            _ if value.is_nan() => return Some(StoredCell::Text(self.cells[quantity.plain].into())),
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

impl Hindsight {
    pub const NONE: Self = Self { stretch: 1.0, extremes: None };
}
