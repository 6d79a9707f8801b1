//! Seeded random rules and scenarios, on which the sampler, the solver and a plain evaluator must agree.
//!
//! Sampler and solver share the checker, folding, specialising and ranges; the evaluator shares nothing.
//! `generate` makes a `tree`, `text` writes it out, `truth` says what it gives, and `hold` compares.

mod arithmetic;
mod evaluate;
mod feature;
mod fight;
mod gear;
mod generate;
mod hold;
mod lists;
mod luck;
mod party;
mod state;
mod text;
mod tree;
mod truth;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use feature::Feature;
use hold::Verdict;
use tree::{Case, OUTPUTS, Roll};
use truth::Truth;

use crate::chance::Basis;

const CASES: u64 = 400;
const CASES_WITH_STATE: u64 = 240;

#[test]
fn sampler_solver_and_evaluator_agree() {
    Census::of(CASES, generate::case, judge_attack).require(Feature::of_attacks());
}

#[test]
fn sampler_solver_and_evaluator_agree_on_a_first_attack() {
    Census::of(CASES_WITH_STATE, generate::first_attack, judge_attack).require(Feature::of_state());
}

fn judge_attack(case: &Case) -> (Verdict, BTreeSet<Feature>) {
    let truths: Vec<Truth> = case.points().iter().map(|inputs| Truth::of(case, inputs)).collect();
    let verdict = hold::hold(case, &truths);
    let is_solved = matches!(verdict, Verdict::Sound { is_solved: true });
    (verdict, features(case, &truths, is_solved))
}

#[derive(Debug, Default)]
struct Census {
    cases: u64,
    sound: u64,
    faulty: u64,
    unsettled: u64,
    too_large: u64,
    /// How many sound cases have each.
    features: BTreeMap<Feature, u64>,
}

impl Census {
    /// Panics if `judge` does for any case.
    fn of(cases: u64, generate: fn(u64) -> Case, judge: fn(&Case) -> (Verdict, BTreeSet<Feature>)) -> Self {
        let cases = cases_asked(cases);
        let mut census = Self { cases, ..Self::default() };
        let mut wrong = Vec::new();
        for seed in 0..cases {
            let case = generate(seed);
            match catch_unwind(AssertUnwindSafe(|| judge(&case))) {
                Ok((verdict, features)) => census.add(verdict, features),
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
        census
    }

    fn add(&mut self, verdict: Verdict, features: BTreeSet<Feature>) {
        match verdict {
            Verdict::Faulty => self.faulty += 1,
            Verdict::Unsettled => self.unsettled += 1,
            Verdict::TooLarge => self.too_large += 1,
            Verdict::Sound { .. } => {
                self.sound += 1;
                for feature in features {
                    *self.features.entry(feature).or_default() += 1;
                }
            }
        }
    }

    fn require(&self, features: impl IntoIterator<Item = Feature>) {
        let cases = self.cases;
        assert!(self.sound > cases / 2 && self.faulty > cases / 20 && self.unsettled <= cases / 100);
        for feature in features {
            let count = self.features.get(&feature).copied().unwrap_or(0);
            assert!(count >= cases / 80, "only {count} sound cases have {feature:?}");
        }
    }
}

fn features(case: &Case, truths: &[Truth], is_solved: bool) -> BTreeSet<Feature> {
    let mut features = truth::features(case);
    let has_uniform =
        [Roll::Uniform, Roll::CellUniform].iter().any(|&roll| features.contains(&Feature::Roll(roll)));
    let of_the_whole = [
        (Feature::SolvedUniform, is_solved && has_uniform),
        (Feature::DroppedOutput, case.kept != OUTPUTS),
        (Feature::Share, truths.iter().any(|truth| truth.answers.has_telling_share())),
        (
            Feature::MeanWhere,
            truths.iter().any(|truth| truth.basis == Basis::Exact && truth.answers.has_telling_mean()),
        ),
        (Feature::ListedTruth, truths.iter().any(|truth| truth.basis == Basis::Exact)),
        (Feature::EstimatedTruth, truths.iter().any(|truth| truth.basis != Basis::Exact)),
    ];
    features.extend(of_the_whole.into_iter().filter(|(_, holds)| *holds).map(|(feature, _)| feature));
    features
}

/// The `usual` number of cases, unless `HITCURVE_PROGRAMS` asks for more.
fn cases_asked(usual: u64) -> u64 {
    std::env::var("HITCURVE_PROGRAMS").map_or(usual, |cases| cases.parse().unwrap())
}
