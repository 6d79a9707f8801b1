//! The built-in rules against tables that were computed apart from this project.

use crate::sandbox::{Sandbox, Table, assert_exact, assert_within, in_project};

const TRIALS: f64 = 200_000.0;

fn matches_table(rules: &str, table: &str, rows: usize) {
    let text = std::fs::read_to_string(in_project(&format!("tests/reference/{table}.csv"))).unwrap();
    let named = text
        .lines()
        .enumerate()
        .map(|(row, line)| if row == 0 { format!("name,{line}\n") } else { format!("case {row},{line}\n") });
    let scenario = format!("rules = '{rules}'\ntrials = {TRIALS}\n[[sweep]]\ntable = 'cases.csv'");
    let sandbox = Sandbox::with(&[("cases.csv", &named.collect::<String>()), ("x.toml", &scenario)]);
    let (found, reference) = (sandbox.results(""), Table::parse(&text));
    assert_eq!(found.rows.len(), rows);

    for column in reference.header.iter().filter_map(|header| header.strip_prefix("expected_")) {
        let expected = reference.numbers(&format!("expected_{column}"));
        let spreads: Vec<f64> = match column {
            "miss" | "hit" | "crit" => expected.iter().map(|share| (share * (1.0 - share)).sqrt()).collect(),
            "damage" => found.numbers("damage_sd"),
            derived => {
                assert_eq!(found.numbers(derived), expected, "{derived}");
                continue;
            }
        };
        assert_exact(&found.numbers(&format!("{column}_exact")), &expected);
        // An impossible outcome has no spread, so it must never be seen.
        for ((sampled, expected), spread) in found.numbers(column).into_iter().zip(expected).zip(spreads) {
            assert_within(&[sampled], &[expected], 5.0 * spread / TRIALS.sqrt());
        }
    }
}

#[test]
fn elin_hits() {
    matches_table("elin", "elin", 200);
}

#[test]
fn elin_damage() {
    matches_table("elin", "elin-damage", 40);
}

#[test]
fn remixed_dungeon_hits() {
    matches_table("remixed-dungeon", "remixed-dungeon", 150);
}

#[test]
fn remixed_dungeon_damage() {
    matches_table("remixed-dungeon", "remixed-dungeon-damage", 40);
}

/// The table has melee only. A helpless target without armour takes a crit, the dice's most, less 1.
#[test]
fn elin_crits_with_the_other_weapon_kinds() {
    let crit = |attacker: &str| {
        let scenario = format!(
            "rules = 'elin'\ndefender = {{ helpless = true, dexterity = 0 }}\nattacker = {{ {attacker} }}"
        );
        crate::sandbox::results_of(&scenario, "--method exact").first("damage")
    };
    // 2d5 + 1, at (0.6 + 5/50) × 1.25.
    assert_eq!(crit("weapon = 'martial'"), 8.0);
    // 2d6 + 3 and 1d4 of ammo, at (0.6 + 10/50) × 115% for the best distance.
    assert_eq!(
        crit(
            "weapon = 'ranged', dice = 2, sides = 6, damage_bonus = 3, ammo_dice = 1, ammo_sides = 4, ammo_bonus = 9"
        ),
        16.0
    );
    // 1d10, at (0.6 + 30/50) × 115%.
    assert_eq!(crit("weapon = 'cane', dice = 1, sides = 10, tactics = 20"), 12.0);
    // 2 dice of 50 × (3 × 100 + 100) × 100 / 20,000 sides, + 3.
    let thrown = "weapon = 'thrown', strength = 50, thrown_weight = 10_000, thrown_hardness = 100, throwing_weapon = true";
    assert_eq!(crit(thrown), 202.0);
}
