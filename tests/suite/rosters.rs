//! Untidy rosters as sweeps: `label`, `where`, `has`, repeated labels and bad cells.

use crate::sandbox::{Sandbox, assert_exact, assert_within};

/// The metric `m` is the armour class, unless `top` says otherwise. The sweep's `keys` end the scenario.
fn roster(table: &str, top: &str, keys: &str) -> Sandbox {
    let top = if top.is_empty() { "metrics.m = 'defender.ac'" } else { top };
    let sweep = "[[sweep]]\ntable = 'mobs.csv'\nname = 'mob'\ninto = 'defender'";
    Sandbox::with(&[("x.toml", &format!("rules = 'd20'\n{top}\n{sweep}\n{keys}\n")), ("mobs.csv", table)])
}

/// Asserts each row's label and `m`, as in `Rat 12, Ogre 14`.
#[track_caller]
fn gives(sandbox: &Sandbox, expected: &str) {
    let results = sandbox.results("--method exact");
    let rows = results.texts("mob").into_iter().zip(results.numbers("m"));
    assert_eq!(rows.map(|(label, m)| format!("{label} {m}")).collect::<Vec<_>>().join(", "), expected);
}

/// Puts the `where` that `check` suggests in place of the sweep's own.
#[track_caller]
fn take_advice(sandbox: &Sandbox) {
    let said = sandbox.run("check x.toml --trials 1000").stderr;
    let advice = said.lines().find_map(|line| line.split_once("out: ")).unwrap_or_else(|| panic!("{said}")).1;
    let advice = advice.trim_matches('`');
    let scenario = sandbox.read("x.toml");
    sandbox.write("x.toml", format!("{}{advice}", scenario.split("where =").next().unwrap()));
}

const LEVELS: &str = "name,level,ac,hp\nRat,1,10,5\nOgre,5,12,\nRat,20,14,N/A";

#[test]
fn repeated_labels_are_numbered_and_can_be_chosen() {
    let sandbox = roster("name,ac\nRat,1\nrat,2\nRat (2),3\nRat,4", "", "");
    gives(&sandbox, "Rat 1, rat (3) 2, Rat (2) 3, Rat (4) 4");
    assert_exact(&sandbox.results("--method exact --set 'mob=Rat (4)'").numbers("m"), &[4.0]);
}

#[test]
fn a_label_may_join_columns() {
    gives(&roster(LEVELS, "", "label = ['name', 'level']"), "Rat 1 10, Ogre 5 12, Rat 20 14");
}

#[test]
fn a_label_of_numbers_makes_an_axis_of_numbers() {
    let sandbox = roster(LEVELS, "metrics.m = 'mob * 2'", "label = 'level'\n[[chart]]\ny = ['m']");
    gives(&sandbox, "1 2, 5 10, 20 40");
    sandbox.run("run x.toml --method exact --format json,svg").exits(0);
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("reports/x/results.json")).unwrap();
    assert_eq!(report["tables"]["results"]["rows"][2][0], 20);
    let chart = sandbox.read("reports/x/m-lines.svg");
    let dots = chart.split(" cx=\"").skip(1);
    let across: Vec<f64> = dots.map(|dot| dot.split('"').next().unwrap().parse().unwrap()).collect();
    assert_within(&[(across[1] - across[0]) / (across[2] - across[0])], &[4.0 / 19.0], 0.001);
}

#[test]
fn where_reads_the_row_plain_stats_and_has() {
    gives(&roster(LEVELS, "", "where = 'has(mob.hp)'"), "Rat 10");
    gives(&roster(LEVELS, "", "where = 'mob != \"ogre\"'"), "Rat 10, Rat (2) 14");
    gives(&roster(LEVELS, "", "where = 'mob.level >= vars.least'\n[vars]\nleast = 5"), "Ogre 12, Rat (2) 14");
    roster(LEVELS, "", "where = 'mob.level > 20'").run("check x.toml").refuses(&["keeps no row"]);
}

#[test]
fn an_empty_cell_leaves_a_stat_and_a_formula_may_ask_first() {
    gives(
        &roster("name,ac\nRat,12\nBat,N/A\nImp,-\nElf,", "", "[defender]\nac = 15"),
        "Rat 12, Bat 15, Imp 15, Elf 15",
    );
    gives(
        &roster(LEVELS, "metrics.m = 'if has(mob.hp) { mob.hp } else { 1 }'", ""),
        "Rat 5, Ogre 1, Rat (2) 1",
    );
}

#[test]
fn a_cell_is_its_number_or_its_text_as_wanted() {
    let table =
        "name,ac,life,cr,gear\nOgre,14 (natural),59 (7d10+21),1/8,-\nImp,14.000000000000002,10 (3d4+3),1/2,-";
    for (metric, expected) in [
        ("defender.ac", "Ogre 14, Imp 14"),
        ("mob.life", "Ogre 59, Imp 10"),
        ("mean(mob.life)", "Ogre 59.5, Imp 10.5"),
        ("mob.cr", "Ogre 0.125, Imp 0.5"),
        ("if mob.cr == \"1/8\" and mob.gear == \"-\" { 1 } else { 0 }", "Ogre 1, Imp 0"),
        ("match mob.cr { \"1/2\" => 1, _ => 0 }", "Ogre 0, Imp 1"),
    ] {
        gives(&roster(table, &format!("metrics.m = '{metric}'"), ""), expected);
    }
}

#[test]
fn dust_on_a_whole_number_goes_but_a_fraction_stays() {
    gives(&roster("name,ac\nRat,2.9999999999999996\nBat,-14.000000000000002", "", ""), "Rat 3, Bat -14");
    roster("name,ac\nRat,14.0000001", "", "").run("check x.toml").refuses(&["takes a whole number"]);
    let sandbox = roster("", "", "");
    sandbox.write("x.toml", sandbox.read("x.toml").replace("mobs.csv", "mobs.json"));
    sandbox.write("mobs.json", r#"[{"name": "Rat", "ac": 14.000000000000002}]"#);
    gives(&sandbox, "Rat 14");
}

#[test]
fn each_suggested_where_works_when_pasted() {
    for (rows, top, keys) in [
        ("Bat,varies,1,1", "", ""),
        ("Bat,it's odd,1,1\nImp,2d4,1,1\nElf,1.5,1,1", "", ""),
        ("Bat,\"6\"\" wide\",1,1", "", ""),
        ("Bat,\"two\nlines\",1,1", "", ""),
        ("Bat,back\\slash,1,1", "", ""),
        ("Bat,9,,1\nImp,9,N/A,1\nElf,9,?,1", "metrics.m = 'defender.ac + 0 * mob.hit_points'", ""),
        (",9,1,1", "", ""),
        ("Undead,,,", "", ""),
        ("Undead,,,\nBat,9,1,2", "", "where = 'mob != \"Bat\"'"),
        ("Bat,varies,1,1\nImp,9,1,2\nElf,9,1,3", "", "where = 'mob.tier == 0 or mob.tier == 1'"),
        ("Bat,9,1,\nImp,9,1,boss\nElf,9,1,2", "", "where = 'mob.tier < 2'"),
    ] {
        let sandbox = roster(&format!("name,ac,Hit Points,tier\nRat,12,5,1\n{rows}\nOgre,14,9,0"), top, keys);
        take_advice(&sandbox);
        gives(&sandbox, "Rat 12, Ogre 14");
    }
}

#[test]
fn no_where_is_suggested_that_would_leave_no_row() {
    let ran = roster("name,hp\nRat,1D3+1\nBat,2D5", "", "")
        .run("check x.toml")
        .refuses(&["2 cells", "these are dice"]);
    assert!(!ran.stderr.contains("where"), "{}", ran.stderr);
}

#[test]
fn twenty_bad_cells_are_shown_in_full_and_the_rest_are_named() {
    let rows: String = (1..=23).map(|row| format!("Mob {row},varies\n")).collect();
    let sandbox = roster(&format!("name,ac\n{rows}Rat,12"), "", "");
    let ran =
        sandbox.run("check x.toml").refuses(&["23 cells cannot be read", "`ac` of Mob 21, Mob 22, Mob 23"]);
    assert_eq!(ran.stderr.matches("--> mobs.csv").count(), 20);
    take_advice(&sandbox);
    gives(&sandbox, "Rat 12");
}

#[test]
fn a_roster_with_ids_first_is_told_how_to_use_its_names() {
    let scenario = "rules = 'd20'\nsweep = { table = 'mobs.csv', into = 'defender' }";
    let sandbox = Sandbox::with(&[("x.toml", scenario), ("mobs.csv", "ID,Monster,AC\n1,Wolf,13\n2,Ogre,11")]);
    sandbox.run("check x.toml").exits(0).warns("add `label = \"Monster\"`");
}
