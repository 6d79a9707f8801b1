//! `[compare]`, stat weights and `solve`, against closed forms.

use crate::sandbox::{Sandbox, assert_exact};

/// A hit chance of `skill - dv` percent, for `power + dex div 4` damage.
const RULES: &str = "outcomes miss, hit
    input attacker.skill: int = 80
    input attacker.power: int = 10
    input attacker.dex: int = 0
    input defender.dv: int = 0
    output damage: int
    if below(100) >= attacker.skill - defender.dv { result miss }
    damage = attacker.power + attacker.dex div 4
    result hit";

const DV: &str = "[[sweep]]\nstat = 'defender.dv'\nfrom = 0\nto = 60\n";
/// 15 (75 - dv) and 10 (91 - dv) are equal at 43.
const SWORDS: &str = "[[build]]\nname = 'Long sword'\nattacker.skill = 91\n[[build]]\nname = 'Claymore'\nattacker = { skill = 75, power = 15 }\n";

#[test]
fn the_crossing_is_where_the_lines_meet() {
    let sandbox = Sandbox::with_rules(RULES, &format!("compare.by = 'damage'\n{DV}{SWORDS}"));
    let ran = sandbox.run("run x.toml --trials 1000 --format csv,svg").exits(0);
    ran.prints("Claymore is ahead up to defender DV 42, Long sword and Claymore are tied at 43, Long sword is ahead from 44.");
    assert!(sandbox.read("reports/x/compare.svg").contains("Long sword from 44"));
    let table = sandbox.table("compare");
    assert_eq!(
        table.header[..7],
        ["build", "defender.dv", "rank", "value", "delta", "delta_low", "delta_high"]
    );
    assert_exact(
        &table.numbers("delta")[61..],
        &(0..=60).map(|dv| f64::from(215 - 5 * dv) / 100.0).collect::<Vec<_>>(),
    );
    assert_eq!(table.numbers("rank")[61 + 42..61 + 45], [1.0, 1.0, 2.0]);
}

#[test]
fn lower_is_better_turns_the_ranking_round() {
    let sandbox =
        Sandbox::with_rules(RULES, &format!("compare = {{ by = 'miss', lower_is_better = true }}\n{SWORDS}"));
    sandbox.run("run x.toml --format csv").prints("Long sword is ahead with 9.00%");
}

#[test]
fn noise_makes_no_crossing() {
    // The two builds are the same but for their seeds.
    let sandbox = Sandbox::with_rules(
        RULES,
        &format!("compare.by = 'damage'\n{DV}[[build]]\nname = 'A'\n[[build]]\nname = 'B'\nattacker.dex = 1"),
    );
    for seed in 0..10 {
        sandbox
            .run(&format!("run x.toml --format csv --method sample --trials 2000 --seed {seed}"))
            .prints("too close to call throughout");
    }
    let table = sandbox.table("compare");
    let hold_zero = table
        .numbers("delta_low")
        .iter()
        .zip(table.numbers("delta_high"))
        .skip(61)
        .filter(|(low, high)| **low < 0.0 && *high > 0.0)
        .count();
    assert!((52..=61).contains(&hold_zero), "{hold_zero} of 61 intervals hold the true difference");
}

#[test]
fn noise_makes_no_lead_in_a_value_that_moves_in_steps() {
    // Every point is the same die, whose mean and median both lie on a step.
    let rules = "outcomes roll\ninput attacker.n: int = 0\ninput attacker.cosmetic: int = 0
        output damage: int\ndamage = d6\nresult roll";
    let stairs = [
        "round(damage)",
        "floor(2 * damage)",
        "round(100 * damage) div 50",
        "if damage > 3.5 { 1 } else { 0 }",
        "damage_p50",
        "attacks_p50",
    ];
    for stair in stairs {
        let scenario = format!(
            "trials = 1000\nkill.hp = 4\nmetrics.shown = '{stair}'\ncompare = {{ by = 'shown', lower_is_better = false }}
             sweep = {{ stat = 'attacker.n', from = 1, to = 3000 }}
             build = [{{ name = 'A' }}, {{ name = 'B', attacker.cosmetic = 1 }}]"
        );
        let sandbox = Sandbox::with_rules(rules, &scenario);
        sandbox
            .run("run x.toml --format csv --method sample")
            .exits(0)
            .prints("too close to call throughout");
    }
}

#[test]
fn a_value_well_between_two_steps_still_leads() {
    let scenario = format!("metrics.shown = 'round(damage)'\ncompare.by = 'shown'\n{SWORDS}");
    let sandbox = Sandbox::with_rules(RULES, &scenario);
    sandbox
        .run("run x.toml --format csv --method sample")
        .prints("Claymore is ahead with 11, and beats Long sword by 2");
}

#[test]
fn combinations_of_axes_compete() {
    let scenario = format!(
        "compare = {{ by = 'damage', across = ['build', 'attacker.dex'] }}\n[[sweep]]\nstat = 'attacker.dex'\nvalues = [0, 12]\n{SWORDS}"
    );
    let sandbox = Sandbox::with_rules(RULES, &scenario);
    sandbox.results("--method exact");
    assert_exact(&sandbox.table("compare").numbers("value"), &[9.1, 11.83, 11.25, 13.5]);
    assert_eq!(sandbox.table("compare").numbers("rank"), [4.0, 2.0, 3.0, 1.0]);
}

#[test]
fn weights_see_through_truncation_and_follow_formulas() {
    let scenario = "vars.level = 5\nattacker.power = '2 * vars.level'\n[compare]\nby = 'damage'\nweights = ['attacker.skill', 'attacker.dex', 'vars.level']\n";
    let weights = |span: &str| {
        let sandbox = Sandbox::with_rules(RULES, &format!("{scenario}{span}"));
        sandbox.results("--trials 1000");
        sandbox.table("weights")
    };
    assert_exact(&weights("").numbers("weight"), &[0.1, 0.2, 1.6]);
    assert_eq!(weights("").numbers("span"), [1.0, 4.0, 1.0]);
    assert_exact(&weights("span = 3").numbers("weight"), &[0.1, 0.0, 1.6]);
}

/// The cells of each row of `solve`'s table.
fn solved(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let ran = sandbox.run(&format!("solve x.toml --trials 1000 {arguments}")).exits(0);
    ran.stdout.lines().skip(3).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn solve_finds_the_least_value_for_each_point_and_build() {
    let scenario = "[[sweep]]\nstat = 'defender.dv'\nvalues = [0, 30]\n[[build]]\nname = 'A'\n[[build]]\nname = 'B'\nattacker.power = 20";
    assert_eq!(
        solved(&Sandbox::with_rules(RULES, scenario), "--for attacker.skill=0..100 --until 'damage >= 8'"),
        ["A 0 80 8", "A 30 none no value from 0 to 100 will do", "B 0 40 8", "B 30 70 8"]
    );
}

#[test]
fn solve_does_not_assume_a_monotone_curve() {
    let sandbox = Sandbox::with_rules(
        RULES,
        "vars.n = 0\nattacker.skill = 'if vars.n == 7 or vars.n > 90 { 90 } else { 10 }'",
    );
    assert_eq!(solved(&sandbox, "--for vars.n=0..100 --until 'hit > 50%'"), ["7 90.00%"]);
}

#[test]
fn a_default_span_fits_the_steps_the_caps_and_the_bounds() {
    let weigh = |damage: &str, level: u32| {
        let rules = format!(
            "outcomes hit\ninput attacker.a: int = 0 in 0 to 100\noutput damage: int\ndamage = {damage}\nresult hit"
        );
        let scenario = format!(
            "vars.level = {level}\nattacker.a = 'vars.level'\ncompare = {{ by = 'damage', weights = ['vars.level'] }}"
        );
        let sandbox = Sandbox::with_rules(&rules, &scenario);
        sandbox.results("--method exact");
        ["span", "weight"].map(|column| sandbox.table("weights").first(column))
    };
    assert_eq!([96, 99, 100].map(|level| weigh("attacker.a div 4", level)), [[4.0, 0.25]; 3]);
    assert_eq!(weigh("attacker.a div 25", 0), [25.0, 0.04]);
    assert_eq!(weigh("3 * clamp(attacker.a, 5, 12)", 8), [1.0, 3.0]);
    assert_eq!(weigh("attacker.a div 2 + attacker.a div 3", 0), [12.0, 0.833333333333]);
}
