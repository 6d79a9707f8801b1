//! The shipped Quest scenario, which reads a designer's five sheets as they are.

use crate::sandbox::{Sandbox, Table, assert_exact};

fn quest() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("new x --example quest-damage").exits(0);
    sandbox
}

/// Each way that dice such as `2d6+1` can fall.
fn totals(dice: &str) -> Vec<f64> {
    let (dice, flat) = dice.split_once('+').unwrap_or((dice, "0"));
    let (count, sides) = dice.split_once('d').unwrap();
    let sides: u32 = sides.parse().unwrap();
    let mut totals: Vec<f64> = vec![flat.parse().unwrap()];
    for _ in 0..count.parse().unwrap() {
        totals =
            totals.iter().flat_map(|total| (1..=sides).map(move |face| total + f64::from(face))).collect();
    }
    totals
}

#[test]
fn each_mean_damage_is_that_of_a_count_by_hand() {
    let sandbox = quest();
    let cell = |sheet: &str, row: &str, column: &str| {
        let table = Table::parse(&sandbox.read(&format!("quest/{sheet}.csv")));
        table.texts(column)[table.rows.iter().position(|cells| cells[0] == row).unwrap()].to_owned()
    };
    let number = |sheet: &str, row: &str, column: &str| -> f64 {
        cell(sheet, row, column).trim_end_matches('%').parse().unwrap()
    };
    let mean = |level: &str, class: &str, monster: &str| {
        let weapon = cell("classes", class, "weapon");
        let element = cell("weapons", &weapon, "element");
        let factor = number("elements", &element, &cell("monsters", monster, "armour_type"));
        let attack = number("classes", class, "attack") + number("growth", level, "atk_bonus");
        let armour = number("monsters", monster, "armour");
        let totals = totals(&cell("weapons", &weapon, "damage"));
        let dealt = |times: f64| {
            let each =
                totals.iter().map(|total| (((total + attack) * times * factor).floor() - armour).max(1.0));
            each.sum::<f64>() / totals.len() as f64
        };
        let lands = number("classes", class, "accuracy") - number("monsters", monster, "evasion");
        let crit = number("classes", class, "crit") / 100.0;
        lands.clamp(5.0, 95.0) / 100.0 * ((1.0 - crit) * dealt(1.0) + crit * dealt(2.0))
    };
    let results = sandbox.results("");
    let expected: Vec<f64> = results.rows.iter().map(|row| mean(&row[0], &row[1], &row[2])).collect();
    assert_eq!(expected.len(), 5 * 5 * 12);
    assert_exact(&results.numbers("damage_exact"), &expected);
}

#[cfg(feature = "xlsx")]
#[test]
fn the_five_sheets_in_one_workbook_give_the_same_results() {
    let sandbox = quest();
    let from_files = sandbox.results("");
    let mut scenario = sandbox.read("x.toml").replace("[tables]", "[tables]\nelements = 'quest.xlsx'");
    for name in ["classes", "monsters"] {
        scenario =
            scenario.replace(&format!("\"quest/{name}.csv\""), &format!("'quest.xlsx'\nsheet = '{name}'"));
    }
    for name in ["classes", "monsters", "weapons", "growth", "elements"] {
        scenario = scenario.replace(&format!("quest/{name}.csv"), "quest.xlsx");
        std::fs::remove_file(sandbox.path(&format!("quest/{name}.csv"))).unwrap();
    }
    sandbox.write("x.toml", scenario);
    sandbox
        .write("quest.xlsx", std::fs::read(crate::sandbox::in_project("tests/sheets/quest.xlsx")).unwrap());
    assert_eq!(sandbox.results("").rows, from_files.rows);
}
