//! Random rules that roll lists and ask about them, against a plain evaluator that lists every roll.

mod evaluate;
mod generate;
mod tree;

use std::collections::BTreeMap;

use hitcurve::{Format, Method, RunOptions, Scenario};
use tree::Program;

use super::luck::Odometer;
use crate::chance::{Basis, shares_agree};
use crate::sandbox::Sandbox;

const CASES: u64 = 300;
const TRIALS: u32 = 20_000;
/// A program whose rolls can fall in more ways is passed over.
const MOST_WAYS: u32 = 100_000;
/// The sample meets a fault of this chance in all but one case in 10^8.
const LIKELY: f64 = 0.001;

/// The chance of each value of `x`, and under `None` that of a fault.
type Truth = BTreeMap<Option<i64>, f64>;

#[test]
fn lists_agree_with_the_evaluator() {
    let cases = crate::random_programs::cases_asked(CASES);
    let (mut sound, mut faulty) = (Vec::new(), 0);
    for seed in 0..cases {
        let program = generate::program(seed);
        let Some(truth) = truth_of(&program) else { continue };
        let rules = program.to_string();
        let held = std::panic::catch_unwind(|| hold(&rules, &truth));
        assert!(held.is_ok(), "seed {seed}:\n{rules}");
        if truth.contains_key(&None) { faulty += 1 } else { sound.push(rules) }
    }
    assert!(sound.len() as u64 > cases / 2 && faulty > cases / 20, "{} sound, {faulty} faulty", sound.len());
    let words = "descending( highest( lowest( count( sum( max( min( len( explode( reroll( tick() ][ )[";
    for word in words.split(' ') {
        let count = sound.iter().filter(|rules| rules.split_once("\n\n").unwrap().1.contains(word)).count();
        assert!(count as u64 >= cases / 100, "only {count} sound cases have `{word}`");
    }
}

fn truth_of(program: &Program) -> Option<Truth> {
    let mut truth = Truth::new();
    let mut odometer = Odometer::new();
    for _ in 0..MOST_WAYS {
        let x = evaluate::trial(program, &mut odometer);
        *truth.entry(x).or_default() += odometer.weight;
        if !odometer.advance() {
            return Some(truth);
        }
    }
    None
}

fn hold(rules: &str, truth: &Truth) {
    let sandbox = Sandbox::with_rules(rules, &format!("trials = {TRIALS}"));
    let scenario = Scenario::load(sandbox.path("x.toml")).unwrap_or_else(|error| panic!("{error}"));
    let run = |method: Method| scenario.run(&RunOptions::default().method(method).threads(1));
    if let Some(&chance) = truth.get(&None) {
        assert!(run(Method::Exact).is_err(), "the solver misses a fault");
        assert!(run(Method::Sample).is_err() || chance < LIKELY, "the sampler misses a fault");
        return;
    }
    let results = run(Method::Both).unwrap_or_else(|error| panic!("no trial fails, but: {error}"));
    results.write(sandbox.path("reports"), &[Format::Csv]).unwrap();
    let table = sandbox.table("distributions");
    let [values, shares, exact] = ["value", "share", "share_exact"].map(|name| table.texts(name));
    assert_eq!(values.len(), truth.len(), "{values:?} for {truth:?}");
    for (row, (value, &chance)) in truth.iter().enumerate() {
        assert_eq!(values[row].parse().ok(), *value);
        for (cell, basis) in [(shares[row], Basis::Trials(TRIALS.into())), (exact[row], Basis::Exact)] {
            let found = cell.parse().expect("every program is solved");
            assert!(shares_agree((found, basis), (chance, Basis::Exact)), "{value:?}: {found} for {chance}");
        }
    }
}
