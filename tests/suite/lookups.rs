//! Tables that rules and scenarios look up.

use crate::sandbox::{Sandbox, assert_exact};

const WOUNDS: &str =
    "roll,harm,blow,element,bleeds\n1-50,1,d4,slash,10%\n51-90,3,2d6,Cold Iron,20%\n91+,10,3-7,fire,50%";
const ELEMENTS: &str = "element,cloth,plate\nslash,1,0.5\ncold_iron,2,3\nFire,4,0";

/// `body` may look up `t`, which is `table`, and `elements`.
fn looking_up(table: &str, body: &str, scenario: &str) -> Sandbox {
    let head = "outcomes hit\ntable t = \"t.csv\"\ntable elements = \"elements.csv\"\noutput damage: float";
    let sandbox =
        Sandbox::with_rules(&format!("{head}\n{body}\nresult hit"), &format!("trials = 20000\n{scenario}"));
    sandbox.write("t.csv", table);
    sandbox.write("elements.csv", ELEMENTS);
    sandbox
}

/// The run passes only if the sample agrees with the exact answer. No step may go trial by trial.
#[track_caller]
fn assert_mean(table: &str, body: &str, mean: f64) {
    let sandbox = looking_up(table, body, "");
    assert_exact(&sandbox.results("").numbers("damage_exact"), &[mean]);
    let program = sandbox.run("explain x.toml --program").exits(0).prints("Tape").stdout;
    assert!(!program.contains("Single"), "{program}");
}

#[test]
fn a_rolled_key_finds_numbers_dice_text_and_percentages() {
    assert_mean(WOUNDS, "damage = t[d100].harm", 0.5 + 0.4 * 3.0 + 0.1 * 10.0);
    assert_mean(WOUNDS, "damage = roll(t[d100].blow)", 0.5 * 2.5 + 0.4 * 7.0 + 0.1 * 5.0);
    assert_mean(WOUNDS, "damage = elements[t[d100].element, \"plate\"]", 0.5 * 0.5 + 0.4 * 3.0);
    assert_mean(WOUNDS, "if chance(t[d100].bleeds) { damage = 100 }", 5.0 + 8.0 + 5.0);
    assert_mean(WOUNDS, "let row = d100\ndamage = t[row].harm * max(t[row].blow)", 2.0 + 14.4 + 7.0);
}

#[test]
fn a_choice_finds_a_row_or_a_column() {
    let body = "input attacker.element: slash | fire = fire\ninput defender.armour: cloth | plate = cloth\n\
        let element = attacker.element\nif chance(25%) { element = slash }\ndamage = elements[element, defender.armour]";
    assert_mean(WOUNDS, body, 0.25 + 0.75 * 4.0);
}

#[test]
fn ranges_are_read_as_people_write_them() {
    for [low, middle, high] in [
        ["1-10", "11–99", "100"],
        ["10 or less", "11 to 99", "100 or more"],
        ["<11", "11..99", ">99"],
        ["≤10", "11 - 99", ">=100"],
        ["01-10", "11-99", "00"],
    ] {
        assert_mean(&format!("roll,x\n{low},10\n{middle},100\n{high},1000"), "damage = t[d100].x", 100.0);
    }
    assert_mean("roll,x\n91-00,10\n01-90,0", "damage = t[d100].x", 1.0);
    assert_mean("roll,x\n00-09,10\n10-99,0", "damage = t[below(100)].x", 1.0);
    assert_mean("roll,x\n-4 to -2,4\n-1-0,8\n1+,0", "damage = t[d8 - 5].x", 3.5);
}

#[test]
fn an_int_finds_the_first_column_if_the_labels_are_words() {
    assert_mean("roll,name,x\n1-4,Graze,3\n5-6,Gash,6", "damage = t[d6].x + t[\"gash\"].x", 10.0);
}

#[test]
fn keys_may_be_far_apart() {
    let table = "gold,x\n0-999,0\n1000-249999999999,4\n250000000000+,8";
    assert_mean(table, "damage = t[below(4) * 200_000_000_000].x", 5.0);
    assert_mean("gold,x\n0-499999,0\n500000+,8", "damage = t[below(2_000_000)].x", 6.0);
    assert_mean("gold,x\n0,5000000\n1-10,1000000\n11+,0", "damage = t[below(10_000_000)].x", 1.5);
}

#[test]
fn two_keys_may_be_rolled() {
    // The row is a strength, the column a toughness, and the cell what a d6 needs to wound.
    let table = ",1,2,3+\n1,4,5,6\n2,3,4,5\n3-4,2,3,4";
    let ways = (3 + 2 + 1 + 1) + (4 + 3 + 2 + 2) + 2 * (5 + 4 + 3 + 3);
    assert_mean(table, "if d6 >= t[d4, d4] { damage = 96 }", ways.into());
}

#[test]
fn a_gap_is_an_error_only_if_a_trial_can_reach_it() {
    let table = "roll,x\n2,3\n4,6\n6,9\n7,";
    assert_mean(table, "damage = t[2 * d3].x", 6.0);
    assert_mean(table, "let key = d9\nif has(t[key].x) { damage = t[key].x }", 2.0);
    for method in ["sample", "exact"] {
        let run = |body: &str| looking_up(table, body, "").run(&format!("run x.toml --method {method}"));
        run("damage = t[d3 + 3].x").refuses(&["`t` has no row `5`", "nearest: `4` and `6`", "under `roll`"]);
        run("damage = t[d2 + 5].x").refuses(&["t.csv:5:3", "leaves it empty"]);
    }
}

#[test]
fn missing_overlapping_and_repeated_labels_are_named() {
    let check = |table: &str, body: &str| looking_up(table, body, "").run("check x.toml");
    check("name,x\nMace,1\nLongsword,2", "damage = t[\"Sord\"].x").refuses(&["nearest: `Longsword`, `Mace`"]);
    check(WOUNDS, "damage = elements[\"fire\", \"plat\"]").refuses(&["no column `plat`", "nearest: `plate`"]);
    check("roll,x\n1-3,1\n9,1\n3+,2", "damage = t[1].x").refuses(&["two rows of `t` hold 3", "t.csv:4:1"]);
    let twice = "name,x,y\nRat,1,2\nrat,1,3";
    check(twice, "damage = t[\"Rat\"].x").exits(0);
    check(twice, "damage = t[\"Rat\"].y").refuses(&["twice, with different values"]);
}

#[test]
fn a_percent_cell_counts_percent_for_an_input_that_does() {
    let body = "input defender.dodge: int percent = 0\ndamage = defender.dodge";
    let sandbox = looking_up(WOUNDS, body, "tables.w = 't.csv'\ndefender.dodge = 'w[60].bleeds'");
    assert_exact(&sandbox.results("").numbers("damage"), &[20.0]);
}

#[test]
fn metrics_kills_and_expectations_look_up() {
    let scenario = "tables.w = 't.csv'\nkill.hp = 'w[1].harm'\nmetrics.scaled = 'damage * w[95].harm'\n\
        metrics.over = 'share(damage > w[60].harm)'\nmetrics.grave = 'share(w[round(damage * 10)].harm > 1)'\n\
        [[expect]]\nthat = 'damage > w[60].harm'";
    let results = looking_up(WOUNDS, "damage = d6", scenario).results("");
    let found = ["attacks", "scaled", "over", "grave"].map(|column| results.first(column));
    assert_exact(&found, &[1.0, 35.0, 0.5, 1.0 / 6.0]);
}

#[test]
fn a_scenarios_table_stands_in_for_the_rules_own_with_its_label_and_where() {
    let entry = "tables.t = { table = 'all.json', label = ['kind', 'size'], where = 't.patch == 2' }";
    let sandbox = looking_up("", "damage = t[\"Rat Big\"].hp", entry);
    let rows = [("Big", 1, 5), ("Big", 2, 7), ("Small", 2, 3)].map(|(size, patch, hp)| {
        format!(r#"{{"kind": "Rat", "size": "{size}", "patch": {patch}, "hp": {hp}}}"#)
    });
    sandbox.write("all.json", format!("[{}]", rows.join(",")));
    assert_exact(&sandbox.results("").numbers("damage"), &[7.0]);
}

#[test]
fn one_run_names_each_missing_key() {
    let sandbox = Sandbox::with(&[
        (
            "x.toml",
            "rules = 'd20'\ntables.arms = 'arms.csv'\nattacker.extra = 'arms[hero.arm].hurt'\n[[sweep]]\ntable = 'hero.csv'",
        ),
        ("arms.csv", "name,hurt\nMace,d6"),
        ("hero.csv", "name,arm\nAda,Maze\nBo,Mace\nCy,Axe"),
    ]);
    sandbox.run("check x.toml").refuses(&["no row `Maze`", "hero = Ada", "no row `Axe`", "hero = Cy"]);
}

#[test]
fn text_with_brackets_beside_a_sweep_of_its_name_is_no_lookup() {
    let body = "input attacker.item: text = \"\"\nif attacker.item == \"sword[3]\" { damage = 1 }";
    let scenario = "attacker.item = 'sword[3]'\n[[sweep]]\ntable = 't.csv'\nname = 'sword'";
    assert_exact(&looking_up("name\nOne", body, scenario).results("").numbers("damage"), &[1.0]);
}

#[cfg(feature = "xlsx")]
#[test]
fn a_workbooks_sheet_is_found_by_the_tables_name_or_as_the_only_table() {
    let run = |name: &str, file: &str, keys: &str| {
        let path = crate::sandbox::in_project(&format!("tests/sheets/{file}"));
        let entry = format!("tables.{name} = {{ table = '{}'{keys} }}", path.display());
        let scenario = format!("rules = 'd20'\n{entry}\n[[expect]]\nthat = '{name}[\"Rat\"].ac == 12'");
        Sandbox::with(&[("x.toml", &scenario)]).run("check x.toml --trials 1000")
    };
    run("mobs", "kinds.ods", "").exits(0);
    run("foes", "kinds.ods", ", sheet = 'Mobs'").exits(0);
    run("foes", "cover.xlsx", "").exits(0);
    run("foes", "hidden.xlsx", "").exits(0);
    run("foes", "quest.xlsx", "").refuses(&["Classes", "Monsters"]);
}
