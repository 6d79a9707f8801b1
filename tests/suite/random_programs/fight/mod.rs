//! Random rules under `[fight]` or `[kill]`. The `referee` knows how a fight goes, and `truth` tries each way.

mod hold;
pub mod referee;
pub mod terms;
mod truth;

use std::collections::BTreeSet;

use terms::{Term, Terms};
use truth::FightTruth;

use super::feature::{Feature, InFight};
use super::hold::Verdict;
use super::state::SIDES;
use super::tree::{Case, Expr, StatName};
use super::{Census, generate};

const CASES: u64 = 400;

#[test]
fn sampler_solver_and_evaluator_agree_on_fights() {
    let census = Census::of(CASES, generate::fight, |case| {
        let terms = case.terms.as_ref().unwrap();
        let truths: Option<Vec<_>> =
            case.points().iter().map(|inputs| FightTruth::of(case, terms, inputs)).collect();
        let Some(truths) = truths else { return (Verdict::TooLarge, BTreeSet::new()) };
        (hold::hold(case, terms, &truths), features(case, terms, &truths))
    });
    census.require(InFight::all().into_iter().map(Feature::Fight));
}

/// What the terms say counts only if the fights can go more ways than one.
fn features(case: &Case, terms: &Terms, truths: &[FightTruth]) -> BTreeSet<Feature> {
    let mut features: BTreeSet<Feature> = truths.iter().flat_map(|truth| &truth.features).copied().collect();
    if !truths.iter().any(|truth| truth.measures.iter().any(|chances| chances.len() > 1)) {
        return features;
    }
    let has_hp_stat = SIDES.iter().any(|&side| terms.names_hp(side));
    let hp_is_state = case.state.declaration(StatName::Hp).is_some_and(|hp| hp.is_state);
    let is_each = |term: &Term| matches!(term, Term::Each(_));
    let every_reads = |what: InFight| {
        let is_marked =
            |expr: &Expr| matches!(expr, Expr::Marked(feature, _) if *feature == Feature::Fight(what));
        (what, SIDES.iter().filter_map(|&side| terms.every.of(side)).any(is_marked))
    };
    let of_terms = [
        (InFight::HpState(terms.section), has_hp_stat && hp_is_state),
        (InFight::HpInput(terms.section), has_hp_stat && !hp_is_state),
        (InFight::HpNumber(terms.section), !has_hp_stat && !matches!(terms.hp, Term::Default)),
        (InFight::NoHp, matches!(terms.hp, Term::Default)),
        (InFight::NoState, !case.state.declared.iter().any(|one| one.is_state)),
        (InFight::EachHp, is_each(&terms.hp)),
        (InFight::EachEvery, is_each(&terms.every)),
        (InFight::EachStart, is_each(&terms.start)),
        (InFight::EachStrikes, is_each(&terms.strikes)),
        (InFight::EachContext, terms.elements != [None; 2]),
        (InFight::SideChoice, case.state.declaration(StatName::Home).is_some()),
        (InFight::Down, terms.down.is_some()),
        (InFight::Clock, terms.has_clock),
        every_reads(InFight::EveryFixed),
        every_reads(InFight::EveryOfOutcome),
        every_reads(InFight::EveryOfOutput),
        every_reads(InFight::EveryOfState),
        (InFight::Share, truths.iter().any(|truth| truth.answers.has_telling_share())),
        (InFight::MeanWhere, truths.iter().any(|truth| truth.answers.has_telling_mean())),
    ];
    features.extend(of_terms.into_iter().filter(|(_, holds)| *holds).map(|(what, _)| Feature::Fight(what)));
    features
}
