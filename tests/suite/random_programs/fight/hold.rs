//! Runs a case's fights through the product, and holds all that it reports against the evaluator's truth.

use hitcurve::{Format, Method};
use rustc_hash::FxHashMap;

use super::referee::TICKS;
use super::terms::{Section, Terms, WITHIN};
use super::truth::FightTruth;
use crate::chance::{Basis, cumulative_gap};
use crate::random_programs::hold::{
    Point, Row, SAMPLE, Verdict, hold_faulty, lacks_no_answer, load, rows, run,
};
use crate::random_programs::tree::*;
use crate::random_programs::truth::Ratio;

/// The generator keeps each output of an attack within a range this wide, which holds 0.
const OUTPUT_RANGE: f64 = 4.0;

/// Panics if the product is wrong.
pub fn hold(case: &Case, terms: &Terms, truths: &[FightTruth]) -> Verdict {
    if let Some(chance) = truths.iter().filter_map(|truth| truth.fault).reduce(f64::max) {
        return hold_faulty(case, chance);
    }
    let (sandbox, scenario) = load(case, &case.kept);
    let [both, sample] = [Method::Both, Method::Sample]
        .map(|method| run(&scenario, method).unwrap_or_else(|error| panic!("no fight fails, but: {error}")));
    assert!(both.passed(), "sample and exact answer disagree");
    assert_eq!(both.points(), truths.len());
    let is_solved = lacks_no_answer(&both);
    assert!(is_solved || case.rules().contains("uniform"), "{:?}", both.warnings());
    both.write(sandbox.path("reports"), &[Format::Csv]).unwrap();
    for (index, truth) in truths.iter().enumerate() {
        let [point, sampled] = [&both, &sample].map(|results| Point { results, index, basis: Basis::Exact });
        if terms.section == Section::Kill {
            hold_kill(&sampled, truth, SAMPLE);
            hold_kill(&point, truth, if is_solved { Basis::Exact } else { SAMPLE });
            continue;
        }
        assert!(!is_solved || point.cell("win_exact").is_some(), "no exact answer, and no warning");
        for (outcome, expected) in FightOutcome::ALL.iter().zip(truth.outcomes) {
            point.hold_outcome(&outcome.to_string(), expected);
        }
        for &measure in &terms.measures {
            let name = measure.to_string();
            let chances = &truth.measures[measure as usize];
            hold_rows(&point, &name, &rows(case, &sandbox, index, &name, Type::Float), chances);
            point.hold_ratio(&name, SAMPLE, &mean(chances));
            assert!(!is_solved || point.cell(&format!("{name}_exact")).is_some(), "no exact {name}");
            if is_solved {
                point.hold_ratio(&format!("{name}_exact"), Basis::Exact, &mean(chances));
            }
        }
        hold_attacks(&point, case, truth, is_solved);
        point.hold_answers(&truth.answers);
        sampled.hold_answers(&truth.answers);
    }
    Verdict::Sound { is_solved }
}

fn mean(chances: &FxHashMap<Value, f64>) -> Ratio {
    let mut mean = Ratio::EMPTY;
    chances.iter().for_each(|(value, &chance)| mean.add(value.real(), chance));
    mean
}

fn hold_rows(point: &Point<'_>, name: &str, rows: &[Row], chances: &FxHashMap<Value, f64>) {
    let mut unlisted = chances.clone();
    for row in rows {
        // A third has no exact float, so the product's sums may lie a little off the ticks.
        let on_tick = (row.least.real() * TICKS).round() / TICKS;
        let is_on_tick = (on_tick - row.least.real()).abs() < 1e-6;
        let value = if is_on_tick { Value::Float(on_tick) } else { row.least };
        let expected = unlisted.remove(&value).unwrap_or(0.0);
        let what = format!("{name} = {}", row.least);
        point.hold_share(&what, Some(row.share), SAMPLE, expected);
        point.hold_share(&what, row.exact, Basis::Exact, expected);
    }
    let basis = if rows[0].exact.is_some() { Basis::Exact } else { SAMPLE };
    for (value, expected) in unlisted {
        point.hold_share(&format!("{name} = {value}"), Some(0.0), basis, expected);
    }
}

/// The rules' own columns, which are over all the attacker's attacks.
fn hold_attacks(point: &Point<'_>, case: &Case, truth: &FightTruth, is_solved: bool) {
    let strikes = mean(&truth.measures[Measure::Strikes as usize]);
    let outcomes = OUTCOMES.into_iter().zip(truth.attacks).map(|(name, sum)| (name.to_string(), sum, 1.0));
    let outputs = case.kept.iter().map(|&one| (one.to_string(), truth.totals[one as usize], OUTPUT_RANGE));
    for (name, sum, range) in outcomes.chain(outputs) {
        let ratio = Ratio { sum, count: strikes.sum, reach: range, most_in_a_trial: strikes.reach };
        point.hold_ratio(&name, SAMPLE, &ratio);
        if is_solved {
            point.hold_ratio(&format!("{name}_exact"), Basis::Exact, &ratio);
        }
    }
}

fn hold_kill(point: &Point<'_>, truth: &FightTruth, basis: Basis) {
    let chances = &truth.measures[Measure::Strikes as usize];
    let within = |attacks: f64| -> f64 {
        chances.iter().filter(|(value, _)| value.real() <= attacks).map(|(_, chance)| chance).sum()
    };
    point.hold_ratio("attacks", basis, &mean(chances));
    for attacks in WITHIN {
        let name = format!("kill_within_{attacks}");
        point.hold_share(&name, Some(point.cell(&name).unwrap()), basis, within(attacks as f64));
    }
    let gap = cumulative_gap(basis, Basis::Exact);
    for (name, level) in [("attacks_p50", 0.5), ("attacks_p95", 0.95)] {
        let found = point.cell(name).unwrap();
        assert!(within(found - 1.0) < level + gap && within(found) > level - gap, "{name} is not {found}");
    }
}
