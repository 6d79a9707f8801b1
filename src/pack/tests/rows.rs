//! Only the rows that some point reads are kept.

use hitcurve_base::files::MemoryFiles;

use super::{assert_same_report, files_of};
use crate::pack::{Pack, PackedRows, pack};
use crate::{Overrides, RunOptions, Scenario};

const ARMS: &str = "name,damage,tier\nClub,1d4,1\nsecret,9d9,9\nMaul,2d6,2\n";

#[track_caller]
fn packed(files: &MemoryFiles) -> Pack {
    let pack = pack(files, &["x.toml".into()], PackedRows::Read).unwrap();
    assert_same_report(files, "x.toml", &pack, "x.toml", &Overrides::default());
    assert!(!format!("{:?}{:?}", pack.files, pack.held).contains("secret"), "{:?}", pack.files);
    pack
}

fn roster(file: &str, table: &str) -> MemoryFiles {
    let scenario = format!(
        "rules = 'd20'\ntables.arms = 'arms.csv'\nvars.tier = 2\nvars.arm = 'Club'\nattacker.weapon = 'arms[vars.arm].damage'\n\
        sweep = {{ table = '{file}', name = 'mob', into = 'defender', where = 'arms[mob.arm].tier <= vars.tier' }}"
    );
    files_of(&[("x.toml", &scenario), ("arms.csv", ARMS), (file, table)])
}

const MOBS: &str = "name,ac,arm\nRat,10,Club\nsecret boss,30,secret\nOgre,14,Maul\n";

#[test]
fn rows_go_that_a_where_leaves_out_or_that_only_they_look_up() {
    let pack = packed(&roster("mobs.csv", MOBS));
    assert_eq!(pack.held[1], "mobs.csv: holds 2 of 3 rows (Rat, Ogre) and 3 columns (name, ac, arm)");
    packed(&roster(
        "mobs.json",
        r#"{"Rat": {"ac": 10, "arm": "Club"}, "Boss": {"ac": 30, "arm": "secret"}}"#,
    ));
}

#[test]
fn a_change_that_asks_for_a_row_which_was_not_shared_says_so() {
    let files = packed(&roster("mobs.csv", MOBS)).in_memory();
    let said = |name: &str, value: &str| {
        let scenario =
            Scenario::load_from(&files, "x.toml", &Overrides::default().trials(10).set(name, value));
        let warnings =
            scenario.and_then(|scenario| scenario.run(&RunOptions::default()).map(|_| scenario.warnings()));
        warnings.map_or_else(|error| error.to_string(), |warnings| warnings.concat())
    };
    for (name, value) in [("mob", "Boss"), ("vars.arm", "Axe"), ("vars.tier", "9"), ("vars.tier", "0")] {
        assert!(said(name, value).contains("not shared"), "{name}: {}", said(name, value));
    }
    assert_eq!(said("attacker.bonus", "1"), "");
}

#[test]
fn a_rolled_key_keeps_each_row_that_it_can_reach() {
    let rules = "table wounds = \"wounds.csv\"\noutcomes hit\noutput damage: int\ndamage = wounds[d6].harm\nresult hit";
    let table = "roll,harm,note\n1-5,1,\n6,9,\n7+,999,secret\n";
    let pack =
        packed(&files_of(&[("x.toml", "rules = 'x.rules'"), ("x.rules", rules), ("wounds.csv", table)]));
    assert!(pack.files["wounds.csv"].ends_with("roll,harm\n1-5,1\n6,9\n"));
}

#[test]
fn a_key_that_hangs_on_a_result_keeps_every_row() {
    let scenario = "rules = 'd20'\ntables.grades = 'grades.csv'\nmetrics.m = 'grades[round(hit * 10)].mark'";
    let table = "tenths,mark\n0-3,1\n4-7,2\n8-10,3\n";
    assert_eq!(packed(&files_of(&[("x.toml", scenario), ("grades.csv", table)])).files["grades.csv"], table);
}
