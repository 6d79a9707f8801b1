//! What a stat is where the scenario does not set it.

use crate::sandbox::{Sandbox, assert_exact, in_project, results_of};

#[test]
fn rules_can_refuse_inputs_that_make_no_sense() {
    let rules = "outcomes hit\ninput attacker.arms: int = 2\nlet fail = attacker.arms > 2
        if fail { fail \"nobody has so many\" }\nresult hit";
    let sandbox = Sandbox::with_rules(rules, "");
    sandbox.run("check x.toml").exits(0);
    sandbox.run("check x.toml --set attacker.arms=3").refuses(&["nobody has so many", "x.rules:4"]);
}

/// Of d20's default attack, in which 50% hit and 5% crit, for dice with this mean and so much added.
fn mean_damage(dice: f64, flat: f64) -> f64 {
    0.5 * (dice + flat) + 0.05 * (2.0 * dice + flat)
}

#[test]
fn a_default_that_is_a_formula_follows_its_inputs() {
    for (settings, flags, expected) in [
        ("", "", vec![(4.5, 3.0)]),
        ("attacker = { dice = 2, sides = 6 }", "", vec![(7.0, 3.0)]),
        ("", "--set attacker.damage_bonus=5", vec![(4.5, 5.0)]),
        ("sweep = { stat = 'attacker.sides', values = [4, 6] }", "", vec![(2.5, 3.0), (3.5, 3.0)]),
        (
            "build = [{ name = 'A', attacker.dice = 2 }, { name = 'B', attacker.weapon = '1d4' }]",
            "",
            vec![(9.0, 3.0), (2.5, 0.0)],
        ),
        (
            "attacker.dice = 2\nbuild = [{ name = 'A' }, { name = 'B', attacker.weapon = '1d4' }]",
            "",
            vec![(9.0, 3.0), (2.5, 0.0)],
        ),
        ("attacker.damage_bonus = 1", "--set attacker.weapon=2d6", vec![(7.0, 0.0)]),
        ("attacker = { damage_bonus = 1, weapon = '2d6 + attacker.damage_bonus' }", "", vec![(7.0, 1.0)]),
    ] {
        let expected: Vec<f64> = expected.into_iter().map(|(dice, flat)| mean_damage(dice, flat)).collect();
        assert_exact(
            &results_of(&format!("rules = 'd20'\n{settings}"), flags).numbers("damage_exact"),
            &expected,
        );
    }
    let weighed = Sandbox::with(&[(
        "x.toml",
        "rules = 'd20'\ncompare = { by = 'damage', weights = ['attacker.damage_bonus'] }",
    )]);
    weighed.results("--method exact");
    assert_exact(&weighed.table("weights").numbers("weight"), &[0.55]);
}

#[test]
fn a_stat_that_only_a_replaced_default_reads_is_refused() {
    for (settings, flags) in [
        ("attacker = { weapon = '2d6', damage_bonus = 3 }", ""),
        ("attacker.weapon = '2d6'", "--set attacker.damage_bonus=3"),
        ("attacker.weapon = '2d6'\nsweep = { stat = 'attacker.damage_bonus', from = 0, to = 3 }", ""),
        ("attacker.weapon = '2d6'\nbuild = { name = 'A', attacker.damage_bonus = 3 }", ""),
        ("build = { name = 'A', attacker.weapon = '2d6', attacker.damage_bonus = 3 }", ""),
        (
            "attacker.weapon = '2d6'\nsweep = { spend = 2, on = ['attacker.bonus', 'attacker.damage_bonus'] }",
            "",
        ),
        ("attacker.weapon = '2d6'\ncompare = { by = 'damage', weights = ['attacker.damage_bonus'] }", ""),
        ("defender = { weapon = '2d6', damage_bonus = 3 }\nfight.hp = 'defender.hp'", ""),
        ("sweep = { table = 'both.csv', into = 'attacker' }", ""),
    ] {
        let scenario = format!("rules = 'd20'\n{settings}");
        let sandbox =
            Sandbox::with(&[("x.toml", &scenario), ("both.csv", "name,weapon,damage_bonus\nMaul,2d6,3")]);
        sandbox.run(&format!("check x.toml {flags}")).refuses(&["damage_bonus` counts for nothing"]);
    }
    Sandbox::new().run("explain d20 --set attacker.weapon=-1").refuses(&["leave `weapon` out"]);
}

#[test]
fn each_fighters_default_follows_its_own_stats_and_ground() {
    let rules = "outcomes hit\ninput context.high: attacker | defender = attacker\ninput context.range: int = 0
        input attacker.might: int = 1\ninput defender.hp: int = 100\noutput damage: int
        input attacker.blow: int = attacker.might + context.range + if context.high == attacker { 10 } else { 0 }
        damage = attacker.blow\nresult hit";
    let scenario = "attacker.might = 2\ndefender.might = 3\ncontext.range = { attacker = 20, defender = 40 }
        fight = { hp = 'defender.hp', strikes = 1 }";
    let results = Sandbox::with_rules(rules, scenario).results("--method exact");
    assert_eq!(["defender_hp_left", "hp_left"].map(|column| results.first(column)), [68.0, 57.0]);
}

#[test]
fn a_table_arms_the_fighter_that_it_goes_into_under_a_built_in_or_its_copy() {
    let d20 = std::fs::read_to_string(in_project("scenarios/rules/d20.rules")).unwrap();
    let fight = "attacker.hp = 30\nfight.hp = 'defender.hp'";
    let dragon = "defender = { ac = 19, hp = 56, bonus = 14, weapon = '2d10+8', attacks = 3 }";
    let by_hand = results_of(&format!("rules = 'd20'\n{fight}\n{dragon}"), "--method exact");
    assert!(by_hand.first("win") < 0.001);
    for rules in ["d20", "copy.rules"] {
        let scenario =
            format!("rules = '{rules}'\n{fight}\nsweep = {{ table = 'm.csv', into = 'defender' }}");
        let table = "name,ac,hp,bonus,weapon,attacks\nDragon,19,56,14,2d10+8,3";
        let sandbox = Sandbox::with(&[("x.toml", &scenario), ("copy.rules", &d20), ("m.csv", table)]);
        assert_eq!(sandbox.results("--method exact").first("win"), by_hand.first("win"));
    }
}

#[test]
fn a_fighter_with_a_mobs_damage_is_no_hero() {
    let win = |more: &str| {
        let scenario = format!(
            "rules = 'remixed-dungeon'\nfight.hp = 'defender.hp'\nattacker.hp = 20
             defender = {{ hp = 20, damage_min = 20, damage_max = 40, dr = 12{more} }}"
        );
        results_of(&scenario, "--method exact").first("win")
    };
    assert!(win("") < 0.0001 && win("") == win(", hero = false"));
}

#[test]
fn a_swing_that_glances_does_not_crush() {
    assert_eq!(results_of("rules = 'wow-classic'\nattacker.glance = 40", "").first("crush_exact"), 0.0);
    let both = Sandbox::new().run("explain wow-classic --set attacker.glance=40 --set attacker.crush=15");
    both.refuses(&["only players glance"]);
}
