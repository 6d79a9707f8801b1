//! Seeded random rules and scenarios, on which the sampler, the solver and a plain evaluator must agree.
//!
//! Sampler and solver share the checker, folding, specialising and ranges; the evaluator shares nothing.
//! `generate` makes a `tree`, `text` writes it out, `truth` says what it gives, and `hold` compares.

mod arithmetic;
mod evaluate;
mod feature;
mod gear;
mod generate;
mod hold;
mod luck;
mod text;
mod tree;
mod truth;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::catch_unwind;

use feature::Feature;
use hold::Verdict;
use tree::{Case, OUTPUTS, Roll};
use truth::Truth;

use crate::chance::Basis;
use crate::sandbox::Sandbox;

const CASES: u64 = 400;

/// `HITCURVE_PROGRAMS` asks for more cases.
#[test]
fn sampler_solver_and_evaluator_agree() {
    let cases = std::env::var("HITCURVE_PROGRAMS").map_or(CASES, |cases| cases.parse().unwrap());
    let mut census = Census::default();
    let mut wrong = Vec::new();
    for seed in 0..cases {
        let case = generate::case(seed);
        let truths: Vec<Truth> = case.points().iter().map(|inputs| Truth::of(&case, inputs)).collect();
        match catch_unwind(|| hold::hold(&case, &truths)) {
            Ok(verdict) => census.add(&case, &truths, verdict),
            Err(_) => {
                eprintln!("That was seed {seed}.");
                let files = case.files(&case.kept, hold::TRIALS).map(|(_, text)| text);
                wrong.push((seed, files.join("\n")));
            }
        }
    }
    if let Some((seed, files)) = wrong.iter().min_by_key(|(_, files)| files.len()) {
        panic!("{} of {cases} cases are wrong. The shortest has seed {seed}:\n{files}", wrong.len());
    }
    println!("{census:?}");
    assert!(census.sound > cases / 2 && census.faulty > cases / 20 && census.unsettled <= cases / 100);
    for feature in Feature::all() {
        let count = census.features.get(&feature).copied().unwrap_or(0);
        assert!(count >= cases / 80, "only {count} sound cases have {feature:?}");
    }
}

#[derive(Debug, Default)]
struct Census {
    sound: u64,
    faulty: u64,
    unsettled: u64,
    /// How many sound cases have each.
    features: BTreeMap<Feature, u64>,
}

impl Census {
    fn add(&mut self, case: &Case, truths: &[Truth], verdict: Verdict) {
        match verdict {
            Verdict::Faulty => self.faulty += 1,
            Verdict::Unsettled => self.unsettled += 1,
            Verdict::Sound { is_solved } => {
                self.sound += 1;
                for feature in features(case, truths, is_solved) {
                    *self.features.entry(feature).or_default() += 1;
                }
            }
        }
    }
}

fn features(case: &Case, truths: &[Truth], is_solved: bool) -> BTreeSet<Feature> {
    let mut features = truth::features(case);
    let has_uniform =
        [Roll::Uniform, Roll::CellUniform].iter().any(|&roll| features.contains(&Feature::Roll(roll)));
    let is_telling = |share: &f64| (0.01..0.99).contains(share);
    let of_the_whole = [
        (Feature::SolvedUniform, is_solved && has_uniform),
        (Feature::DroppedOutput, case.kept != OUTPUTS),
        (Feature::Share, truths.iter().any(|truth| truth.shares.iter().any(is_telling))),
        (Feature::ListedTruth, truths.iter().any(|truth| truth.basis == Basis::Exact)),
        (Feature::EstimatedTruth, truths.iter().any(|truth| truth.basis != Basis::Exact)),
    ];
    features.extend(of_the_whole.into_iter().filter(|(_, holds)| *holds).map(|(feature, _)| feature));
    features
}

#[test]
fn a_uniform_never_reaches_its_high_end() {
    for test in ["floor(uniform(-1, 2)) >= 2", "trunc(uniform(-1, 2) * 0.5) > 0", "-uniform(0, d2) <= -2"] {
        let rules = format!("outcomes miss, hit\nif {test} {{ result hit }}\nresult miss");
        assert_eq!(Sandbox::with_rules(&rules, "").results("--method exact").first("hit"), 0.0, "{test}");
    }
}
