//! The distributions of several rolls side by side, each value with its chance and that of "at least".

use std::collections::BTreeMap;

use hitcurve_base::number::{ALMOST_CERTAIN, DisplayUnit, counted, percent, rounded};
use hitcurve_data::value::Value;
use hitcurve_rules::OutputId;

use super::words::shown;
use crate::analysis::point::distribution::Bucket;
use crate::analysis::{Estimate, Results, wilson};
use crate::scenario::{Quantity, Statistic};

/// More values than this share rows.
const MOST_ROWS: usize = 100;
/// A table of more rows than this gathers each end that is less likely than `RARE` into one.
const FEW_ROWS: usize = 30;
const RARE: f64 = 5e-5;
const BAR_WIDTH: f64 = 30.0;

/// The results of rules with one output.
pub(crate) struct RollOdds<'a> {
    pub text: &'a str,
    pub results: &'a Results<'a>,
    pub is_truth: bool,
}

/// Some values, and the chance that each roll gives one of them.
struct OddsRow {
    least: Value,
    greatest: Value,
    chances: Vec<f64>,
}

impl RollOdds<'_> {
    fn buckets(&self) -> &[Bucket] {
        &self.results.point(0).outputs[OutputId::from(0)].rows
    }

    fn is_exact(&self) -> bool {
        self.buckets().first().is_some_and(|bucket| !bucket.exact.is_nan())
    }

    fn shown(&self, chance: f64) -> String {
        let trials = self.results.point(0).trials;
        match chance {
            0.0 if self.is_exact() => String::new(),
            _ if self.is_exact() => shown(Estimate::exact(chance), DisplayUnit::Percent),
            _ => shown(wilson((chance * trials as f64).round() as u64, trials), DisplayUnit::Percent),
        }
    }

    pub fn summary(&self) -> String {
        let of = |statistic| {
            self.results
                .point(0)
                .best(self.results.scenario().schema(), Quantity::Output(0.into(), statistic))
        };
        let mean = of(Statistic::Mean);
        let figures = if self.is_truth {
            format!("true {} of the time", percent(mean.value))
        } else {
            let [sd, median, least, greatest] =
                [Statistic::Sd, Statistic::P50, Statistic::Min, Statistic::Max]
                    .map(|statistic| rounded(of(statistic).value));
            format!(
                "mean {}, deviation {sd}, median {median}, from {least} to {greatest}",
                rounded(mean.value)
            )
        };
        let trials = counted(self.results.point(0).trials, "trial");
        let how = match (self.is_exact(), mean.is_sampled() || mean.is_missing()) {
            (true, _) => "exact".into(),
            _ if self.results.point(0).trials == 0 => "no exact distribution".into(),
            (false, false) => format!("the mean is exact, and the rest from {trials}"),
            (false, true) => format!("from {trials}"),
        };
        format!("{}: {figures} ({how})", self.text)
    }
}

/// The header, then the rows.
pub(crate) fn table(rolls: &[RollOdds<'_>]) -> (Vec<String>, Vec<Vec<String>>) {
    let rows = rows(rolls);
    let mut header = vec![String::new()];
    let mut cells: Vec<Vec<String>> = rows.iter().map(|row| vec![label(row, rolls)]).collect();
    for (position, roll) in rolls.iter().enumerate() {
        header.extend([roll.text.into(), "at least".into()]);
        let first = rows.iter().position(|row| row.chances[position] > 0.0).unwrap_or(0);
        // From the top, so that a thin tail keeps its digits.
        let mut at_least = 0.0;
        for (number, (row, cells)) in rows.iter().zip(&mut cells).enumerate().rev() {
            at_least = if number <= first {
                1.0
            } else {
                f64::min(at_least + row.chances[position], ALMOST_CERTAIN)
            };
            cells.extend([roll.shown(row.chances[position]), roll.shown(at_least)]);
        }
    }
    if rolls.len() == 1 {
        let likeliest = rows.iter().map(|row| row.chances[0]).fold(0.0, f64::max);
        header.push(String::new());
        for (row, cells) in rows.iter().zip(&mut cells) {
            cells.push("█".repeat((row.chances[0] / likeliest * BAR_WIDTH).round() as usize));
        }
    }
    (header, cells)
}

fn label(row: &OddsRow, rolls: &[RollOdds<'_>]) -> String {
    let show =
        |value: Value| if let Value::Float(float) = value { rounded(float) } else { value.to_string() };
    if rolls.iter().all(|roll| roll.is_truth) {
        (row.least.int() == 1).to_string()
    } else if row.least.order(row.greatest).is_eq() {
        show(row.least)
    } else {
        format!("{} to {}", show(row.least), show(row.greatest))
    }
}

/// A row for each value if those are few, and else for each stretch whose width is a power of two.
fn rows(rolls: &[RollOdds<'_>]) -> Vec<OddsRow> {
    let buckets = || rolls.iter().flat_map(RollOdds::buckets);
    let ends = buckets().flat_map(|bucket| [bucket.value.float(), bucket.up_to.float()]);
    let reach = ends.clone().fold(f64::MIN, f64::max) / 2.0 - ends.fold(f64::MAX, f64::min) / 2.0;
    let mut width = None;
    loop {
        // As the sampler's bins do, a stretch ends at its multiple that is further from zero.
        let key = |value: Value| {
            let position = value.float() / width.unwrap_or(1.0);
            let whole = if position > 0.0 { position.ceil() } else { position.floor() };
            Value::Float(if width.is_some() { whole } else { position }).rank()
        };
        let mut rows = gathered(rolls, key);
        if rows.len() > FEW_ROWS {
            gather_rare_ends(&mut rows);
        }
        let fits = width.is_some() || buckets().all(|bucket| bucket.value == bucket.up_to);
        if fits && rows.len() <= if width.is_some() { FEW_ROWS + 2 } else { MOST_ROWS } {
            return rows;
        }
        let finest = || libm::exp2(libm::log2((reach / 128.0).max(f64::MIN_POSITIVE)).ceil());
        width = Some(width.map_or_else(finest, |width: f64| width * 2.0));
    }
}

fn gathered(rolls: &[RollOdds<'_>], key: impl Fn(Value) -> i64) -> Vec<OddsRow> {
    let mut rows: BTreeMap<i64, OddsRow> = BTreeMap::new();
    for (position, roll) in rolls.iter().enumerate() {
        let is_exact = roll.is_exact();
        for bucket in roll.buckets() {
            let mut row =
                OddsRow { least: bucket.value, greatest: bucket.up_to, chances: vec![0.0; rolls.len()] };
            row.chances[position] = if is_exact { bucket.exact } else { bucket.share };
            rows.entry(key(bucket.value)).and_modify(|known| known.absorb(&row)).or_insert(row);
        }
    }
    rows.into_values().collect()
}

fn gather_rare_ends(rows: &mut Vec<OddsRow>) {
    for _ in ["top", "bottom"] {
        while let [.., next, last] = &mut rows[..]
            && next.chances.iter().zip(&last.chances).all(|(a, b)| a + b < RARE)
        {
            next.absorb(last);
            rows.pop();
        }
        rows.reverse();
    }
}

impl OddsRow {
    fn absorb(&mut self, other: &Self) {
        self.least = self.least.min(other.least);
        self.greatest = self.greatest.max(other.greatest);
        self.chances.iter_mut().zip(&other.chances).for_each(|(own, more)| *own += more);
    }
}
