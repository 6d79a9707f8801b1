//! Builds with tables of their own.

use crate::page_inputs::rows;
use crate::sandbox::{Sandbox, Table, assert_exact};

/// Every attack deals the weapon's power, times the bonus, less armour.
const RULES: &str =
    "outcomes hit\ntable bonus = \"bonus.csv\"\ninput attacker.power: int = 0\ninput defender.armour: int = 0
    output damage: int\ndamage = attacker.power * bonus[\"all\"].times - defender.armour\nresult hit";

/// The builds `old` and `new`, of which the latter has `own`. `sweep` has more keys for the sweep of mobs.
fn patched(sweep: &str, own: &str, files: &[(&str, &str)]) -> Sandbox {
    let scenario = format!(
        "method = 'exact'\nattacker.power = 'weapons[\"Axe\"].power'
        tables.weapons = {{ table = 'weapons.csv', label = 'kind' }}
        [[sweep]]\ntable = 'mobs.csv'\nname = 'mob'\ninto = 'defender'\n{sweep}
        [[build]]\nname = 'old'\n[[build]]\nname = 'new'\n{own}"
    );
    let sandbox = Sandbox::with_rules(RULES, &scenario);
    sandbox.write("bonus.csv", "name,times\nall,1");
    sandbox.write("weapons.csv", "id,kind,power\n1,Axe,10");
    sandbox.write("mobs.csv", "name,armour\nRat,1\nOgre,3");
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

#[track_caller]
fn assert_damage(sandbox: &Sandbox, expected: &[f64]) {
    assert_exact(&sandbox.results("").numbers("damage"), expected);
}

#[test]
fn a_table_stands_in_for_a_listed_one_and_keeps_its_keys() {
    let files = [("w2.csv", "id,power,kind\n1,5,Mace\n2,20,Axe")];
    assert_damage(&patched("", "tables.Weapons = 'w2.csv'", &files), &[9.0, 7.0, 19.0, 17.0]);
    let files = [("w2.csv", "id,power,sort\n1,5,Axe\n2,20,Axe")];
    let own = "tables.weapons = { table = 'w2.csv', label = 'sort', where = 'weapons.id == 2' }";
    assert_damage(&patched("", own, &files), &[9.0, 7.0, 19.0, 17.0]);
}

#[test]
fn a_table_stands_in_for_one_that_the_rules_declare() {
    let files = [("b2.csv", "name,times\nall,3")];
    assert_damage(&patched("", "tables.bonus = 'b2.csv'", &files), &[9.0, 7.0, 29.0, 27.0]);
}

#[test]
fn a_table_that_is_swept_and_declared_is_replaced_in_both() {
    let scenario = "method = 'exact'\n[[sweep]]\ntable = 'bonus.csv'\ninto = 'attacker'
        [[build]]\nname = 'old'\n[[build]]\nname = 'new'\ntables.bonus = 'b2.csv'";
    let sandbox = Sandbox::with_rules(RULES, scenario);
    sandbox.write("bonus.csv", "name,times,power\nall,1,2");
    sandbox.write("b2.csv", "name,times,power\nall,3,5");
    assert_damage(&sandbox, &[2.0, 15.0]);
}

#[test]
fn swept_rows_are_matched_by_label_whatever_the_order_of_rows_and_columns() {
    let files = [("m2.csv", "level,armour,name\n4,8,OGRE\n5,0,Imp\n6,2,Rat")];
    let more = "[metrics]\nsoak = 'if mob == \"Ogre\" { mob.armour } else { 0 }'\n[[expect]]\nthat = 'damage + mob.armour == 10'";
    let sandbox = patched(more, "tables.mob = 'm2.csv'\nattacker.power = '10 + 0 * mob.level'", &files);
    let ran = sandbox
        .run("run x.toml --format csv,html")
        .exits(0)
        .warns("left out 1 row of `mob` that the first build lacks")
        .warns("only this table has Imp");
    assert_eq!(ran.stderr.matches("warning").count(), 1, "{}", ran.stderr);
    let results = sandbox.table("results");
    assert_eq!(results.texts("mob"), ["Rat", "Ogre", "Rat", "Ogre"]);
    assert_exact(&results.numbers("damage"), &[9.0, 7.0, 8.0, 2.0]);
    assert_exact(&results.numbers("soak"), &[0.0, 3.0, 0.0, 8.0]);
    let page = sandbox.read("reports/x/index.html");
    assert!(rows(&page, "Each build")[2].starts_with("new|m2.csv|"));
    assert_eq!(
        rows(&page, "Each mob in new"),
        ["mob|level|armour|defender.armour", "Rat|6|2|2", "Ogre|4|8|8"]
    );
    assert_exact(&sandbox.results("--set build=new").numbers("damage"), &[2.0, 10.0, 8.0]);
}

#[test]
fn the_first_builds_table_decides_which_rows_a_where_keeps() {
    let files = [("m2.csv", "name,armour\nRat,5\nOgre,0")];
    assert_damage(&patched("where = 'mob.armour < 2'", "tables.mob = 'm2.csv'", &files), &[9.0, 5.0]);
    let files = [("m2.csv", "name,armour\nRat,5")];
    assert_damage(&patched("where = 'mob != \"Ogre\"'", "tables.mob = 'm2.csv'", &files), &[9.0, 5.0]);
    let lacking = patched("", "tables.mob = 'm2.csv'", &files);
    lacking.run("check x.toml").refuses(&["`mob` lacks 1 row of the first build's: Ogre"]);
}

#[test]
fn one_file_may_hold_every_version() {
    let files = [("mobs.csv", "name,version,armour\nRat,1,1\nOgre,1,3\nOgre,2,6\nRat,2,4")];
    let sandbox = patched("where = 'mob.version == 1'", "tables.mob.where = 'mob.version == 2'", &files);
    assert_damage(&sandbox, &[9.0, 7.0, 6.0, 4.0]);
}

#[test]
fn a_build_may_add_a_table_and_read_what_no_other_does() {
    let files = [("mobs.csv", "name,armour,size\nRat,1,2\nOgre,3,4"), ("perks.csv", "name,power\nRage,7")];
    let sandbox = patched(
        "",
        "tables.perks = 'perks.csv'\nattacker.power = 'perks[\"Rage\"].power + mob.size'",
        &files,
    );
    assert_eq!(sandbox.run("check x.toml").exits(0).stderr, "");
    assert_damage(&sandbox, &[9.0, 7.0, 8.0, 8.0]);
}

#[test]
fn a_file_that_is_still_read_under_another_name_must_be_named() {
    let more = "[[sweep]]\ntable = 'weapons.csv'\nname = 'weapon'";
    let sandbox = patched(more, "tables.weapons = 'w2.csv'", &[("w2.csv", "kind,power\nAxe,20")]);
    let key = sandbox.run("check x.toml").refuses(&["`weapon` would still read weapons.csv"]).offer();
    sandbox.replace(
        "x.toml",
        "tables.weapons = 'w2.csv'",
        &format!("tables.weapons = 'w2.csv'\n{key} = 'weapons.csv'"),
    );
    sandbox.run("check x.toml").exits(0);
}

#[test]
fn no_report_replaces_a_builds_table() {
    let sandbox = patched("", "tables.bonus = 'reports/x/results.csv'", &[]);
    // It starts as a report does, and so would pass for one.
    let table = "name,times,trials,hit,hit_low,hit_high,hit_exact\nall,3,0,1,1,1,1\n";
    sandbox.write("reports/x/results.csv", table);
    sandbox.run("run x.toml --format csv").refuses(&["results.csv", "reads"]);
    assert_eq!(sandbox.read("reports/x/results.csv"), table);
}

#[test]
fn aggregates_read_each_builds_own_tables() {
    let metrics =
        "[metrics]\nby_column = 'sum(mob.armour over mob)'\nby_stat = 'sum(defender.armour over mob)'
        by_lookup = 'max(weapons[\"Axe\"].power over mob)'\nby_formula = 'max(attacker.power over mob)'";
    let files = [("m2.csv", "id,armour,name\n1,8,Ogre\n2,2,Rat"), ("w2.csv", "kind,power\nAxe,20")];
    let own = "tables.mob = { table = 'm2.csv', ignore = ['id'] }\ntables.weapons = 'w2.csv'";
    let results = patched(metrics, own, &files).results("");
    for (column, old, new) in [
        ("by_column", 4.0, 10.0),
        ("by_stat", 4.0, 10.0),
        ("by_lookup", 10.0, 20.0),
        ("by_formula", 10.0, 20.0),
    ] {
        assert_exact(&results.numbers(column), &[old, old, new, new]);
    }
}

#[test]
fn a_stat_may_run_along_a_sweep_in_one_build_only() {
    let own = "tables.bonus = 'bonus.csv'\nattacker.power = 'mob.armour'";
    let results = patched(
        "[metrics]\nmost = 'max(attacker.power over build)'",
        own,
        &[("mobs.csv", "name,armour\nRat,1\nOgre,30")],
    )
    .results("");
    assert_exact(&results.numbers("most"), &[10.0, 30.0, 10.0, 30.0]);
}

#[test]
fn a_search_may_seek_what_is_best_in_every_version() {
    let files = [
        ("mobs.csv", "name,armour,cost\nRat,1,1\nOgre,3,1\nImp,2,1\nBat,4,1"),
        ("m2.csv", "name,cost,armour\nBat,1,0\nImp,9,2\nOgre,1,3\nRat,1,8"),
    ];
    let compare = "[compare]\nby = 'min(damage over build)'\nacross = ['mob']\nwhere = 'max(mob.cost over build) < 5'\ntop = 2";
    let sandbox = patched(compare, "tables.mob = 'm2.csv'", &files);
    sandbox.results("");
    let ranking = sandbox.table("ranking");
    assert_eq!(ranking.texts("mob"), ["Ogre", "Bat", "Rat"]);
    assert_exact(&ranking.numbers("value"), &[7.0, 6.0, 2.0]);

    let competing = "[compare]\nby = 'damage'\nacross = ['mob', 'build']\nwhere = 'mob.cost < 5 and mob.armour > 0'\ntop = 3";
    let sandbox = patched(competing, "tables.mob = 'm2.csv'", &files);
    sandbox.results("");
    assert_exact(&sandbox.table("ranking").numbers("value"), &[9.0, 8.0, 7.0]);
    assert_eq!(sandbox.table("ranking").texts("build")[..2], ["old", "old"]);
}

#[test]
fn rows_are_taken_together_from_each_builds_table_as_far_as_all_have_stock() {
    let files = [
        ("mobs.csv", "name,armour,stock\nRat,1,2\nOgre,3,2"),
        ("m2.csv", "name,stock,armour\nOgre,1,5\nRat,2,2"),
    ];
    let sandbox = patched("take = 2", "tables.mob = 'm2.csv'", &files);
    sandbox.run("run x.toml --format csv").exits(0).warns("left out 1 step of `mob`");
    let results = sandbox.table("results");
    assert_eq!(results.texts("mob")[2..], ["Rat + Rat", "Rat + Ogre"]);
    assert_exact(&results.numbers("damage"), &[8.0, 6.0, 6.0, 3.0]);

    let top = "take = 2\n[compare]\nby = 'mean(damage over build)'\nacross = ['mob']\ntop = 5";
    let sandbox = patched(top, "tables.mob = 'm2.csv'", &files);
    sandbox.results("");
    assert_exact(&sandbox.table("ranking").numbers("value"), &[7.0, 4.5]);
}

#[test]
fn who_may_compete_is_read_from_each_builds_table() {
    let compare = "[compare]\nby = 'damage'\nacross = ['mob', 'build']\nwhere = 'mob.armour < 3'";
    let sandbox = patched(compare, "tables.mob = 'm2.csv'", &[("m2.csv", "name,armour\nRat,5\nOgre,0")]);
    sandbox.results("");
    assert_eq!(sandbox.table("compare").texts("rank"), ["2", "", "", "1"]);
}

#[test]
fn solve_tunes_a_column_wherever_each_builds_table_has_it() {
    let files =
        [("m2.csv", "size,name,level,armour\n1,Ogre,1,0\n1,Rat,1,0"), ("b2.csv", "name,times\nall,3")];
    let sandbox = patched("", "tables.mob = 'm2.csv'\ntables.bonus = 'b2.csv'", &files);
    let armours = |target: &str| {
        let ran =
            sandbox.run(&format!("solve x.toml --for mob.armour=0..40 --target '{target}' --csv")).exits(0);
        Table::parse(&ran.stdout).numbers("mob.armour")
    };
    // The old build deals 10 less armour, and the new 30.
    assert_exact(&armours("damage = mob.armour"), &[5.0, 5.0, 15.0, 15.0]);
    assert_exact(&armours("mean(damage over build) = 12"), &[8.0, 8.0]);
}

#[test]
fn a_lost_column_and_repeated_labels_get_warnings_and_letter_case_none() {
    let builds =
        "[[build]]\nname = 'Old'\n[[build]]\nname = 'New'\ntables = { foe = 'new.csv', Arms = 'arms.csv' }";
    let sweep = "[[sweep]]\ntable = 'foe.csv'\ninto = 'defender'";
    let scenario = format!(
        "rules = 'd20'\ndefender.ac = 12\ntables.arms = 'arms.csv'\nattacker.bonus = 'arms[1].aim'\n{sweep}\n{builds}"
    );
    let sandbox = Sandbox::with(&[
        ("x.toml", &scenario),
        ("arms.csv", "id,aim\n1,3"),
        ("foe.csv", "name,ac,hp\nRat,10,5\nRat,14,9"),
        ("new.csv", "name,hp\nRat,9\nRat,5"),
    ]);
    let ran = sandbox.run("check x.toml --method exact").exits(0);
    let ran = ran.warns("`foe` lacks 1 column of the first build's: ac").warns("`Rat` is repeated");
    assert!(!ran.stderr.contains("nothing looks up"), "{}", ran.stderr);
}

#[test]
fn a_where_looks_up_the_table_of_its_whole_name_in_any_letter_case() {
    let scenario = "rules = 'd20'\ntables = { firearms = 'arms.csv', arms = 'arms.csv' }\n\
        [[sweep]]\ntable = 'foe.csv'\ninto = 'defender'\nwhere = 'Firearms[1].aim > 0'";
    let files = [("x.toml", scenario), ("arms.csv", "id,aim\n1,3"), ("foe.csv", "name,ac\nRat,10")];
    let ran = Sandbox::with(&files).run("check x.toml").exits(0).warns("nothing looks up `arms`");
    assert!(!ran.stderr.contains("nothing looks up `firearms`"), "{}", ran.stderr);
}
