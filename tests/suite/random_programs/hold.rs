//! Runs a case through the product, and holds all that it reports against the evaluator's truth.

use hitcurve::{Format, Method, Results, RunOptions, Scenario};

use super::text::{mean_name, share_name};
use super::tree::{Case, OUTCOMES, OUTPUTS, Setting, Type, Value, Variable};
use super::truth::{Answers, Ratio, Truth};
use crate::chance::{Basis, cumulative_gap, shares_agree};
use crate::sandbox::{Sandbox, Table};

pub const TRIALS: u32 = 30_000;
pub const SAMPLE: Basis = Basis::Trials(TRIALS as f64);
/// The sample meets a fault of this chance, even an estimated one, in all but one case in 10^8.
const LIKELY: f64 = 0.005;
/// A part of each message for a trial that cannot go on.
const FAULTS: [&str; 10] = [
    "division by zero",
    "overflow",
    "NaN",
    "negative power",
    "empty range",
    "dice",
    "has no row",
    "has no column",
    "bounds",
    "negative",
];

pub enum Verdict {
    Sound {
        is_solved: bool,
    },
    Faulty,
    /// One side met a fault that is too rare for the other's sample to confirm.
    Unsettled,
    /// The evaluator cannot follow all of its fights.
    TooLarge,
}

/// Panics if the product is wrong.
pub fn hold(case: &Case, truths: &[Truth]) -> Verdict {
    if let Some(chance) = truths.iter().filter_map(|truth| truth.fault).reduce(f64::max) {
        return hold_faulty(case, chance);
    }
    let (sandbox, scenario) = load(case, &case.kept);
    let is_listed = truths.iter().all(|truth| truth.basis == Basis::Exact);
    let results = match run(&scenario, Method::Both) {
        Ok(results) => results,
        Err(error) if is_listed => panic!("no trial fails, but: {error}"),
        // The solver finds faults that no sample does.
        Err(_) => match run(&scenario, Method::Sample) {
            Ok(results) => results,
            Err(_) => return Verdict::Unsettled,
        },
    };
    assert!(results.passed(), "sample and exact answer disagree");
    assert_eq!(results.points(), truths.len());
    results.write(sandbox.path("reports"), &[Format::Csv]).unwrap();
    for (index, truth) in truths.iter().enumerate() {
        let point = Point { results: &results, index, basis: truth.basis };
        for (outcome, expected) in OUTCOMES.into_iter().zip(truth.outcomes) {
            point.hold_outcome(outcome, expected);
        }
        point.hold_answers(&truth.answers);
        for &output in &case.kept {
            let rows = rows(case, &sandbox, index, &output.to_string(), output.ty());
            point.hold_output(output, &rows, &truth.outputs[output as usize]);
        }
    }
    let has_outcomes = (0..truths.len()).all(|point| results.value(point, "hit_exact").is_some());
    let is_solved = has_outcomes && lacks_no_answer(&results);
    let must_solve = is_listed && !case.rules().contains("uniform");
    assert!(is_solved || !must_solve, "{:?}", results.warnings());
    Verdict::Sound { is_solved }
}

/// `chance` is that of a fault, at the point where it is greatest.
pub fn hold_faulty(case: &Case, chance: f64) -> Verdict {
    // A dropped output's faults are dropped with it.
    let (_sandbox, scenario) = load(case, &OUTPUTS);
    let mut verdict = Verdict::Unsettled;
    match run(&scenario, Method::Exact) {
        Ok(results) => assert!(!results.warnings().is_empty(), "the solver misses a fault"),
        Err(_) => verdict = Verdict::Faulty,
    }
    if chance >= LIKELY {
        assert!(run(&scenario, Method::Sample).is_err(), "the sampler misses a fault");
        verdict = Verdict::Faulty;
    }
    verdict
}

pub fn load(case: &Case, outputs: &[Variable]) -> (Sandbox, Scenario) {
    let sandbox = Sandbox::new();
    for (name, text) in case.files(outputs, TRIALS) {
        sandbox.write(name, text);
    }
    let scenario = Scenario::load(sandbox.path("x.toml")).unwrap_or_else(|error| panic!("{error}"));
    (sandbox, scenario)
}

/// An error is a trial's fault, with its place.
pub fn run(scenario: &Scenario, method: Method) -> Result<Results<'_>, String> {
    scenario.run(&RunOptions::default().method(method).threads(1)).map_err(|error| {
        let error = error.to_string();
        let message = error.lines().next().unwrap();
        let has_place = error.contains("x.rules:") || error.contains("x.toml:");
        assert!(has_place && FAULTS.iter().any(|fault| message.contains(fault)), "{error}");
        error
    })
}

/// Of `distributions.csv`.
#[derive(Debug)]
pub struct Row {
    pub least: Value,
    greatest: Value,
    pub share: f64,
    pub exact: Option<f64>,
}

pub fn rows(case: &Case, sandbox: &Sandbox, point: usize, name: &str, ty: Type) -> Vec<Row> {
    let axes = case.inputs.iter().filter(|input| matches!(input.setting, Setting::Swept(_))).count();
    let place = &sandbox.table("results").rows[point][..axes];
    let Table { header, mut rows } = sandbox.table("distributions");
    rows.retain(|row| row.starts_with(place) && row[axes] == name);
    let table = Table { header, rows };
    let value = |cell: &str| match ty {
        Type::Int => Value::Int(cell.parse().unwrap()),
        _ => Value::Float(cell.parse().unwrap()),
    };
    let [least, greatest, share, exact] =
        ["value", "value_max", "share", "share_exact"].map(|name| table.texts(name));
    let row = |index: usize| Row {
        least: value(least[index]),
        greatest: value(greatest[index]),
        share: share[index].parse().unwrap(),
        exact: exact[index].parse().ok(),
    };
    (0..table.rows.len()).map(row).collect()
}

pub struct Point<'a> {
    pub results: &'a Results<'a>,
    pub index: usize,
    /// Of the truth that it is held against.
    pub basis: Basis,
}

impl Point<'_> {
    pub fn cell(&self, column: &str) -> Option<f64> {
        self.results.value(self.index, column)
    }

    /// Only an exact value may be missing.
    #[track_caller]
    pub fn hold_share(&self, what: &str, found: Option<f64>, basis: Basis, expected: f64) {
        let agrees = match found {
            Some(found) => shares_agree((found, basis), (expected, self.basis)),
            None => basis == Basis::Exact,
        };
        assert!(agrees, "point {}, {what}: {found:?} ({basis:?}) for {expected}", self.index);
    }

    pub fn hold_outcome(&self, outcome: &str, expected: f64) {
        self.hold_share(outcome, self.cell(outcome), SAMPLE, expected);
        self.hold_share(outcome, self.cell(&format!("{outcome}_exact")), Basis::Exact, expected);
    }

    pub fn hold_answers(&self, answers: &Answers) {
        let basis_of = |name: &str| {
            let [low, high] = ["low", "high"].map(|end| self.cell(&format!("{name}_{end}")));
            if low.is_some() && low == high { Basis::Exact } else { SAMPLE }
        };
        for (index, &expected) in answers.shares.iter().enumerate() {
            let name = share_name(index);
            self.hold_share(&name, Some(self.cell(&name).unwrap()), basis_of(&name), expected);
        }
        if self.basis != Basis::Exact {
            return;
        }
        // A sample of values that are all alike has no width either, so its shares say what it is.
        let is_exact = ["hit_exact", "win_exact"].iter().any(|name| self.cell(name).is_some());
        for (index, mean) in answers.means.iter().enumerate() {
            let name = mean_name(index);
            self.hold_ratio(&name, if is_exact { basis_of(&name) } else { SAMPLE }, mean);
        }
    }

    /// For a truth that is exact. A mean of no values is an empty cell.
    #[track_caller]
    pub fn hold_ratio(&self, column: &str, basis: Basis, ratio: &Ratio) {
        let found = self.cell(column);
        let gap = cumulative_gap(basis, Basis::Exact) * ratio.most_in_a_trial;
        let least_count = ratio.count - gap;
        let agrees = match found {
            None => least_count <= 0.0,
            Some(_) if ratio.count == 0.0 => false,
            // A trial's values, each less the true mean, have a sum of mean 0 and of bounded range.
            Some(found) => (found - ratio.sum / ratio.count).abs() * least_count <= 2.0 * ratio.reach * gap,
        };
        let expected = ratio.sum / ratio.count;
        assert!(agrees, "point {}, {column}: {found:?} ({basis:?}) for {expected}", self.index);
    }

    fn hold_output(&self, output: Variable, rows: &[Row], values: &[(Value, f64)]) {
        if self.basis == Basis::Exact {
            self.hold_each_row(output, rows, values);
        }
        self.hold_cumulative(output, rows, values, SAMPLE, |row| row.share);
        if rows[0].exact.is_some() {
            self.hold_cumulative(output, rows, values, Basis::Exact, |row| row.exact.unwrap());
        }
        self.hold_means(output, rows, values);
    }

    fn hold_each_row(&self, output: Variable, rows: &[Row], values: &[(Value, f64)]) {
        let mut listed = 0;
        for row in rows {
            let first = values.partition_point(|(value, _)| *value < row.least);
            let within = &values[first..values.partition_point(|(value, _)| *value <= row.greatest)];
            let what = format!("{output} = {}", row.least);
            assert!(!within.is_empty(), "point {}: {what} cannot happen: {row:?}", self.index);
            let expected = within.iter().map(|(_, weight)| weight).sum();
            self.hold_share(&what, Some(row.share), SAMPLE, expected);
            self.hold_share(&what, row.exact, Basis::Exact, expected);
            listed += within.len();
        }
        assert!(rows[0].exact.is_none() || listed == values.len(), "a value of {output} is missing");
    }

    /// Holds the running total just before each row and just after it.
    fn hold_cumulative(
        &self,
        output: Variable,
        rows: &[Row],
        values: &[(Value, f64)],
        basis: Basis,
        share: fn(&Row) -> f64,
    ) {
        let mut values = values.iter().peekable();
        let mut gap = 0.0;
        let hold = |gap: f64, row: &Row| {
            let is_near = gap.abs() <= cumulative_gap(basis, self.basis);
            assert!(is_near, "point {}, {output} ({basis:?}): off by {gap} at {row:?}", self.index);
        };
        for row in rows {
            while let Some((_, weight)) = values.next_if(|(value, _)| *value < row.least) {
                gap -= weight;
            }
            hold(gap, row);
            while let Some((_, weight)) = values.next_if(|(value, _)| *value <= row.greatest) {
                gap -= weight;
            }
            gap += share(row);
            hold(gap, row);
        }
        let total: f64 = rows.iter().map(share).sum();
        assert!((total - 1.0).abs() < 1e-9, "{output}'s shares add up to {total}");
    }

    fn hold_means(&self, output: Variable, rows: &[Row], values: &[(Value, f64)]) {
        let expected: f64 = values.iter().map(|(value, weight)| value.real() * weight).sum();
        let magnitude: f64 = values.iter().map(|(value, weight)| value.real().abs() * weight).sum();
        // With an estimated truth, this is only the range that either side saw.
        let least = values[0].0.real().min(rows[0].least.real());
        let greatest = values[values.len() - 1].0.real().max(rows[rows.len() - 1].greatest.real());
        for (column, basis) in [(output.to_string(), SAMPLE), (format!("{output}_exact"), Basis::Exact)] {
            let Some(found) = self.cell(&column) else { continue };
            let by_chance = match (basis, self.basis) {
                (Basis::Exact, Basis::Exact) => 0.0,
                (a, b) => cumulative_gap(a, b) * (greatest - least),
            };
            let is_near = (found - expected).abs() <= by_chance + 1e-9 * magnitude;
            assert!(is_near, "point {}, {column}: {found} for {expected}", self.index);
        }
    }
}

/// Random rules often take a `chance` of more than 1, and the warning of that leaves no answer out.
pub fn lacks_no_answer(results: &Results) -> bool {
    results.warnings().iter().all(|warning| warning.contains("a percentage needs"))
}
