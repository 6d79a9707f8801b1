//! A report's first sentence answers its question. With +5, a d20 misses armour class n on n - 6 faces.

use serde_json::Value;

use crate::drawn::strings;
use crate::sandbox::{Sandbox, in_project};

/// The findings of a d20 scenario, and what the terminal shows.
#[track_caller]
fn found(scenario: &str, status: i32) -> (Vec<String>, String) {
    let sandbox = Sandbox::with(&[("x.toml", &format!("rules = 'd20'\n{scenario}"))]);
    let printed = sandbox.run("run x.toml --method exact --format json").exits(status).stdout;
    let report: Value = serde_json::from_str(&sandbox.read("reports/x/results.json")).unwrap();
    (strings(&report["findings"]).into_iter().map(String::from).collect(), printed)
}

#[track_caller]
fn first(scenario: &str) -> String {
    let (findings, printed) = found(scenario, 0);
    assert_eq!(printed.lines().nth(3), Some(&*findings[0]));
    findings[0].clone()
}

const THREE: &str = "build = [{ name = 'Weak', attacker.bonus = 0 }, { name = 'Good', attacker.bonus = 5 }, { name = 'Best', attacker.bonus = 6 }]
    compare = { by = 'miss', lower_is_better = true }\n";
const ARMOUR: &str = "sweep = { stat = 'defender.ac', from = 10, to = 30 }\n";

#[test]
fn the_winner_is_set_against_the_runner_up() {
    let at_one = format!("{THREE}defender.ac = 15");
    assert_eq!(
        first(&at_one),
        "By miss chance, Best is ahead with 40.00%, and beats the runner-up, Good, by 5 pp."
    );
    let along = format!("{THREE}sweep = {{ stat = 'defender.ac', from = 10, to = 20 }}");
    assert_eq!(
        first(&along),
        "By miss chance, Best is ahead throughout, and beats the runner-up, Good, by 5 pp."
    );
}

#[test]
fn a_failed_expectation_comes_first() {
    let (findings, printed) = found(&format!("{ARMOUR}expect = {{ that = 'miss <= 90%' }}"), 1);
    let worst = "broken at 6 of 21 points; the worst at defender AC 25: miss chance is 95.00%";
    assert_eq!(findings[0], format!("Fails: miss chance is at most 90%. It is {worst}."));
    assert_eq!(printed.lines().nth(3), Some("FAILED in x: miss <= 90%"));
}

#[test]
fn a_chance_says_where_it_passes_a_half_and_a_flat_extreme_gives_its_range() {
    let (findings, _) = found(ARMOUR, 0);
    assert_eq!(findings[0], "Miss chance reaches 50% by defender AC 16.");
    assert_eq!(
        findings[1],
        "Miss chance runs from 20.00% (defender AC 10) to 95.00% (defender AC 25 to 30)."
    );
    let curves = "sweep = [{ stat = 'defender.ac', from = 10, to = 20 }, { stat = 'attacker.bonus', values = [-5, 5, 7, 20] }]";
    assert_eq!(
        first(curves),
        "Miss chance reaches 50% by defender AC 16 for attacker bonus 5, by 18 for attacker bonus 7; \
         it never does for attacker bonus 20; it starts above that for attacker bonus -5."
    );
}

#[test]
fn two_variants_are_set_side_by_side_where_they_differ_most() {
    let edge = "sweep = [{ stat = 'defender.ac', from = 10, to = 20 }, { stat = 'attacker.edge', values = ['none', 'advantage'] }]";
    assert_eq!(
        first(edge),
        "Miss chance differs most at defender AC 16: it is 50.00% with attacker edge none, and 25.00% with attacker edge advantage."
    );
}

#[test]
fn like_cases_share_one_sentence() {
    let cases = "sweep = [{ stat = 'defender.ac', from = 10, to = 20 }, { stat = 'attacker.sides', from = 1, to = 8 }]";
    let (findings, _) = found(&format!("{THREE}{cases}"), 0);
    assert_eq!(findings[0], "By miss chance, Best is ahead throughout, whatever the attacker sides.");
    assert!(!findings[1].starts_with("By "), "{findings:?}");
}

#[test]
fn a_mirror_match_says_who_struck_first() {
    // One hit kills, and half of all attacks hit: the first to strike wins 1/2 + 1/8 + … of the time.
    let duel = "attacker = { hp = 1, bonus = 5, ac = 16 }\ndefender = { hp = 1, bonus = 5, ac = 16 }\n";
    let has = |rest: &str, sentence: &str| found(&format!("{duel}{rest}"), 0).1.contains(sentence);
    assert!(has("fight = {}", "This is a mirror match: the attacker strikes first, and wins 66.67%."));
    assert!(has("fight.first = 'defender'", "the defender strikes first, and the attacker wins 33.33%."));
    assert!(!has("fight.every = { attacker = 1, defender = 2 }", "mirror"));
}

#[test]
fn a_foe_that_is_hardly_ever_beaten_is_named_among_widely_spread_ones() {
    let rules = "outcomes lost, won\ninput defender.odds: float = 0\nif chance(defender.odds) { result won }\nresult lost";
    let sandbox = Sandbox::with_rules(rules, "sweep = { table = 'foes.csv', into = 'defender' }");
    sandbox.write(
        "foes.csv",
        "name,odds\nA,0.48\nB,0.55\nC,0.62\nKraken,0.0048\nD,0.7\nE,0.81\nF,0.9\nG,0.93\nH,0.97",
    );
    sandbox.run("run x.toml --method exact --format csv").exits(0).prints("Kraken (99.52%) stands out");
}

#[test]
fn a_test_on_a_dummy_shows_how_the_attacks_went() {
    let (_, printed) = found("defender.ac = 16\nfight.strikes = { attacker = 10, defender = 0 }", 0);
    let cells: Vec<&str> = printed.split_whitespace().collect();
    assert!(cells.windows(3).any(|row| row == ["miss", "hit", "crit"]), "{printed}");
    assert!(cells.windows(3).any(|row| row == ["50.00%", "45.00%", "5.00%"]), "{printed}");
}

#[test]
fn a_warning_is_shown_once_and_not_at_all_once_it_is_settled() {
    let sandbox = Sandbox::with(&[
        ("c.yml", "Damage:\n  - 'range(12,24,4)'"),
        ("a.toml", "rules = 'c.yml'"),
        ("b.toml", "rules = 'c.yml'"),
    ]);
    let warnings = |flags: &str| {
        sandbox.run(&format!("check . --method exact {flags}")).exits(0).stderr.matches("warning").count()
    };
    assert_eq!([warnings(""), warnings("--set context.source=game")], [1, 0]);
}

#[test]
fn the_shipped_scenarios_have_no_warning() {
    let command = format!("check {} --method sample --trials 2000", in_project("scenarios").display());
    assert_eq!(Sandbox::new().run(&command).stderr, "");
}
