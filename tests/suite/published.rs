//! Figures that others have published. "Computed" marks those worked out from a published rule.

use crate::sandbox::{Sandbox, assert_exact, assert_within, results_of};

fn sweep(stat: &str, values: &str) -> String {
    format!("[[sweep]]\nstat = '{stat}'\nvalues = [{values}]\n")
}

/// statmodeling.stat.columbia.edu, 2014-07-12. Its figures were sampled.
#[test]
fn dnd_advantage_and_disadvantage() {
    let scenario = format!(
        "rules = 'd20'\nattacker.bonus = 0\nmetrics.lands = '1 - miss'\n{}",
        sweep("defender.ac", "20, 19, 15, 11, 7, 2")
    );
    let lands = |edge| results_of(&scenario, &format!("--set attacker.edge={edge}")).numbers("lands");
    assert_within(&lands("advantage"), &[0.098, 0.191, 0.510, 0.751, 0.910, 0.998], 0.003);
    assert_within(&lands("disadvantage"), &[0.002, 0.010, 0.089, 0.249, 0.492, 0.903], 0.003);
}

/// Computed with icepool 2.1.3.
#[test]
fn dnd_damage_and_attacks_to_kill() {
    let found = results_of("rules = 'd20'\nattacker.edge = 'advantage'\nkill.hp = 30", "");
    let columns = ["miss_exact", "hit_exact", "crit_exact", "damage_exact", "attacks_p50", "attacks_p95"];
    assert_exact(&columns.map(|column| found.first(column)), &[0.2025, 0.70, 0.0975, 6.42, 5.0, 8.0]);
    assert_within(&found.numbers("attacks"), &[5.300882], 5e-7);
}

/// serenesforest.net/general/true-hit for a shown 1; the rest are computed.
#[test]
fn fire_emblem_true_hit() {
    let found =
        results_of(&format!("rules = 'fire-emblem'\n{}", sweep("attacker.hit", "1, 10, 30, 50, 70, 90")), "");
    assert_exact(&found.numbers("hit_exact"), &[0.0003, 0.021, 0.183, 0.505, 0.823, 0.981]);
}

/// The tests of weirdgloop/osrs-dps-calc, commit a6599a08.
#[test]
fn old_school_runescape_accuracy_and_damage_a_second() {
    let scenario = "rules = 'osrs'\nmetrics.dps = 'damage / seconds'\n";
    let player = results_of(scenario, "");
    let monster = "attacker = { attack_roll = 6784, max_hit = 8, player = false }\n";
    let monster =
        results_of(&format!("{scenario}{monster}{}", sweep("defender.defence_roll", "576, 6848")), "");
    let both = |column| [player.numbers(column), monster.numbers(column)].concat();
    assert_within(&both("hit_exact"), &[0.2910, 0.9574, 0.4953], 5e-5);
    assert_within(&both("dps"), &[0.677, 1.596, 0.825], 5e-4);
}

/// Computed from `getNormalAccuracyRoll` in weirdgloop/osrs-dps-calc.
#[test]
fn old_school_runescape_negative_rolls() {
    let cases = [
        (7040, -360, 1.0 - 1.0 / (359.0 * 7041.0)),
        (7040, -2, 1.0 - 1.0 / 7041.0),
        (-360, 500, 0.0),
        (-12, -102, 1.0 - 12.0 / (2.0 * 101.0)),
        (-102, -12, 10.0 / (2.0 * 101.0)),
    ];
    for (attack, defence, hit) in cases {
        let scenario =
            format!("rules = 'osrs'\nattacker.attack_roll = {attack}\ndefender.defence_roll = {defence}");
        assert_within(&results_of(&scenario, "").numbers("hit_exact"), &[hit], 1e-12);
    }
}

/// The tests of smogon/damage-calc, commit 636e5b9b.
#[test]
fn pokemon_damage_rolls_and_knockouts() {
    let three = results_of("rules = 'pokemon'\nkill = { hp = 361, within = [3] }", "");
    assert_exact(
        &["damage_min", "damage_max", "kill_within_3"].map(|column| three.first(column)),
        &[109.0, 129.0, 1278.0 / 4096.0],
    );
    let one = results_of(
        "rules = 'pokemon'\nkill = { hp = 341, within = [1] }\ncontext.effectiveness = 2\ndefender.defense = 236
         attacker = { power = 90, attack = 538, same_type = false }",
        "",
    );
    assert_exact(
        &["damage_min", "damage_max", "kill_within_1"].map(|column| one.first(column)),
        &[294.0, 348.0, 0.125],
    );
}

/// eternalsnafu.blogspot.com, 2007-07.
#[test]
fn world_of_warcraft_one_roll_table() {
    let table = |stats: &str| {
        let found = results_of(&format!("rules = 'wow-classic'\n{stats}"), "");
        ["miss", "dodge", "parry", "block", "crit", "crush", "hit"]
            .map(|outcome| found.first(&format!("{outcome}_exact")))
    };
    assert_exact(&table(""), &[0.05, 0.05, 0.05, 0.05, 0.05, 0.15, 0.60]);
    assert_exact(
        &table("attacker.miss = 40\ndefender = { dodge = 40, parry = 40, block = 40 }"),
        &[0.4, 0.4, 0.2, 0.0, 0.0, 0.0, 0.0],
    );
}

/// wesnoth/wesnoth issue 6590 gives 72.2%.
#[test]
fn wesnoth_duel() {
    let rules = "outcomes dies, survives
        for strike in 1 to 2 {
            if chance(60%) { result survives }
            if chance(60%) { result dies }
        }
        result survives";
    assert_exact(&Sandbox::with_rules(rules, "").results("").numbers("survives_exact"), &[0.7216]);
}
