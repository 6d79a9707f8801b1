//! The sampler on whole scenarios, which its own crate cannot load.

use std::sync::atomic::{AtomicU64, Ordering};

use hitcurve_base::error::Error;
use hitcurve_base::simd::instruction_sets;
use hitcurve_program::fight::Fight;
use hitcurve_program::specialise;
use hitcurve_sampler::{FightSampler, FightTally, Level, Sampler, Sums};

use crate::{MemoryFiles, Overrides, Scenario};

const DUEL: &str = "rules = 'd20'\n[fight]\nhp = 'defender.hp'\n";

fn scenario(text: &str) -> Scenario {
    Scenario::parse(text, "x.toml", &Overrides::default()).unwrap()
}

fn with_rules(rules: &str, text: &str) -> Scenario {
    let files =
        MemoryFiles::default().with("x.rules", rules).with("x.toml", format!("rules = 'x.rules'\n{text}"));
    Scenario::load_from(&files, "x.toml", &Overrides::default()).unwrap()
}

fn fight(scenario: &Scenario) -> Fight<'_> {
    let values = scenario.values_at(0, None).unwrap();
    let edition = scenario.first_edition();
    Fight::new(
        edition.rules(),
        &edition.fight().unwrap().terms,
        &values,
        &edition.cast(0, None, &values).unwrap(),
    )
    .unwrap()
}

fn sample(scenario: &Scenario, level: Level, fights: u64) -> FightTally {
    let fight = fight(scenario);
    FightSampler::new(&fight, 7, fights, &|_| Ok(())).unwrap().with_level(level).sample(fights).unwrap()
}

#[test]
fn every_instruction_set_counts_the_same_attacks_of_each_builtin() {
    for name in crate::builtin::names() {
        let scenario = scenario(&format!("rules = '{name}'"));
        let values = scenario.values_at(0, None).unwrap();
        let program = specialise(scenario.first_edition().rules(), &[], &values, None).unwrap();
        let sample = |level| {
            Sampler::new(&program, 7, 50_001, &|_| Ok(())).unwrap().with_level(level).sample(50_001).unwrap()
        };
        let on_baseline = sample(Level::baseline());
        for (_, level) in instruction_sets() {
            assert!(sample(level) == on_baseline, "{level:?}: {name}");
        }
    }
}

#[test]
fn every_instruction_set_counts_the_same_fights() {
    let rules = "outcomes miss, hit
        state attacker.rage: int = 0 in 0 to 5
        state defender.stunned: bool = false
        output damage: float
        if attacker.stunned or chance(30%) {
            attacker.stunned = false
            result miss
        }
        attacker.rage = min(5, attacker.rage + 1)
        defender.stunned = chance(20%)
        damage = uniform(0, 3) + attacker.rage
        result hit";
    let scenarios = [
        scenario(&format!("{DUEL}first = 'random'")),
        with_rules(rules, "[fight]\nhp = 12\nevery = { attacker = 3, defender = 2 }"),
        with_rules(
            rules,
            "[fight]\nhp = 12\nfirst = 'together'\nevery = 'if hit { 2 } else { 1 }'\nlimit = 9",
        ),
    ];
    for (number, scenario) in scenarios.iter().enumerate() {
        let on_baseline = sample(scenario, Level::baseline(), 5001);
        for (_, level) in instruction_sets() {
            assert!(sample(scenario, level, 5001) == on_baseline, "{level:?}, scenario {number}");
        }
    }
}

#[test]
fn sums_are_over_fights() {
    // Each fight is a miss, a hit for 4, a miss, a hit for 4, and a miss.
    let rules = "outcomes miss, hit, crit
        state attacker.is_ready: bool = false
        output damage: int
        attacker.is_ready = not attacker.is_ready
        if attacker.is_ready { result miss }
        damage = 4
        result hit";
    let tally = sample(&with_rules(rules, "[fight]\nstrikes = 5"), Level::new(), 1500);
    let sums = |each: f64| Sums {
        plain: 1500.0 * each,
        squared: 1500.0 * each * each,
        times_results: 7500.0 * each,
    };
    assert_eq!(tally.outcomes, [sums(3.0), sums(2.0), sums(0.0)]);
    assert_eq!(tally.averaged, [sums(8.0)]);
    assert_eq!(tally.squared_results, 1500.0 * 25.0);
    assert_eq!(tally.endings, [4500, 3000]);
    assert_eq!(tally.exhausted, 1500);
}

#[test]
fn progress_is_told_of_each_fight_once() {
    let scenario = scenario(DUEL);
    let told = AtomicU64::new(0);
    let progress = |fights| {
        told.fetch_add(fights, Ordering::Relaxed);
        Ok(())
    };
    FightSampler::new(&fight(&scenario), 7, 70_001, &progress).unwrap().sample(70_001).unwrap();
    assert_eq!(told.into_inner(), 70_001);
}

#[test]
fn a_long_fight_is_cancelled_before_any_has_ended() {
    for every in ["1", "'1 + damage'"] {
        let scenario =
            scenario(&format!("rules = 'd20'\n[fight]\nhp = 'none'\nstrikes = 10_000_000\nevery = {every}"));
        let progress = |fights| {
            assert_eq!(fights, 0);
            Err(Error::cancelled())
        };
        let sampled = FightSampler::new(&fight(&scenario), 7, 1024, &progress).unwrap().sample(1024);
        assert!(sampled.is_err_and(|error| error.is_cancelled()));
    }
}
