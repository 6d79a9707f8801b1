//! What is kept of tables.

use super::{assert_same_report, files_of, round_trip};
use crate::Overrides;

const SWEEP: &str = "rules = 'd20'\n[[sweep]]\ntable = 'mobs.csv'\ninto = 'defender'\n";

/// What is packed of `mobs.csv`.
#[track_caller]
fn packed(scenario: &str, table: &str) -> String {
    let mut pack = round_trip(&files_of(&[("x.toml", scenario), ("mobs.csv", table)]), &["x.toml"]);
    pack.files.remove("mobs.csv").unwrap()
}

fn looking_up(formula: &str) -> String {
    format!("rules = 'd20'\ntables.mobs = 'mobs.csv'\ndefender.ac = '{formula}'\n")
}

#[test]
fn titles_totals_notes_and_unread_columns_go() {
    let table =
        "Secret plans\n\nname,secret,ac,size\nRat,secret,10,1\nRat,secret,12,2\nTotal,,22,3\nNote: secret\n";
    let scenario = format!("{SWEEP}[metrics]\nby_size = 'hit * mobs.size'");
    let pack = round_trip(&files_of(&[("x.toml", &scenario), ("mobs.csv", table)]), &["x.toml"]);
    assert_eq!(pack.files["mobs.csv"], "name,ac,size\nRat,10,1\nRat,12,2\n");
    assert_eq!(pack.left_out, ["mobs.csv: left out 1 column (secret)"]);
}

#[test]
fn an_ignored_column_keeps_only_its_header() {
    let kept = packed(&format!("{SWEEP}ignore = ['hp']"), "name,hp,ac\nRat,secret,10\n");
    assert_eq!(kept, "name,hp,ac\nRat,,10\n");
}

#[test]
fn rows_stay_that_a_changed_stat_may_let_in() {
    let scenario = format!("{SWEEP}where = 'mobs.level <= vars.level'\n[vars]\nlevel = 1");
    let files =
        files_of(&[("x.toml", &scenario), ("mobs.csv", "name,level,ac,x\nRat,1,10,secret\nOgre,5,14,\n")]);
    let pack = round_trip(&files, &["x.toml"]);
    assert_eq!(pack.files["mobs.csv"], "name,level,ac\nRat,1,10\nOgre,5,14\n");
    assert_same_report(&files, "x.toml", &pack, "x.toml", &Overrides::default().set("vars.level", 5));
}

#[test]
fn a_column_stays_that_any_scenario_build_or_rules_read() {
    let rules = "table mobs = \"mobs.csv\"\noutcomes miss, hit\noutput unasked: int\nunasked = mobs[\"Rat\"].a\n\
        if d20 > mobs[\"Rat\"].b { result hit }\nresult miss";
    let builds = "rules = 'x.rules'\n[[build]]\nname = 'old'\n[[build]]\nname = 'new'\nrules = 'y.rules'";
    let files = files_of(&[
        ("x.toml", builds),
        ("x.rules", rules),
        ("y.rules", &rules.replace("].b", "].c")),
        (
            "y.toml",
            "rules = 'd20'\ntables.mobs = { table = 'mobs.csv', where = 'mobs.e > 0' }\ndefender.ac = 'mobs[\"Rat\"].d'",
        ),
        ("mobs.csv", "name,a,b,c,d,e,f\nRat,1,2,3,4,5,secret\n"),
    ]);
    assert_eq!(
        round_trip(&files, &["x.toml", "y.toml"]).files["mobs.csv"],
        "name,a,b,c,d,e\nRat,1,2,3,4,5\n"
    );
}

#[test]
fn the_stock_of_rows_to_take_stays() {
    let kept = packed(&format!("{SWEEP}take = 2"), "name,ac,stock,x\nRing,5,2,secret\nCloak,7,1,\n");
    assert_eq!(kept, "name,ac,stock\nRing,5,2\nCloak,7,1\n");
}

#[test]
fn a_second_key_may_pick_any_column() {
    let table = "name,day,night\nRat,10,12\n";
    assert_eq!(packed(&looking_up("mobs[\"Rat\", \"day\"]"), table), table);
}

#[test]
fn the_first_column_stays_only_if_an_int_finds_its_row_there() {
    let table = "roll,x,name,ac\n1-3,secret,Rat,10\n4-6,,Ogre,14\n";
    assert_eq!(packed(&looking_up("mobs[5].ac"), table), "roll,name,ac\n1-3,Rat,10\n4-6,Ogre,14\n");
    assert_eq!(packed(&looking_up("mobs[\"Rat\"].ac"), table), "name,ac\nRat,10\nOgre,14\n");
}

#[test]
fn a_table_that_nothing_looks_up_keeps_no_row() {
    assert_eq!(packed(&looking_up("12"), "name,ac\nSecret,10\n"), "name\n-\n");
}

#[test]
fn decimal_commas_stay_as_they_are_written() {
    let kept = packed(&format!("{SWEEP}[metrics]\nm = 'mobs.w'"), "name;w;x\nRat;1,5;secret\nOgre;1.200;\n");
    assert_eq!(kept, "name;w\nRat;1,5\nOgre;1.200\n");
}

#[test]
fn each_cut_of_a_file_is_a_part_of_its_own() {
    let scenario = "rules = 'd20'\ndefender.ac = 'guards[\"Rät\"].ac'\nmetrics.m = 'mobs.w'\n\
        tables.guards = { table = 'mobs.csv', range = 'A5:B', encoding = 'latin1' }\n\
        sweep = { table = 'mobs.csv', range = 'A1:B3', transpose = true, decimal = ',', encoding = 'latin1' }";
    let table = b"name;Rat\nw;1.200\nx;secret\n\nname;ac\nR\xe4t;12\n";
    let pack = round_trip(&files_of(&[("x.toml", scenario)]).with("mobs.csv", table), &["x.toml"]);
    let swept = &pack.files["mobs.csv/table A1-B3 transposed windows-1252 comma.csv"];
    assert_eq!(swept, "# Trimmed table. Decimal mark: comma\nname,w\nRat,1.200\n");
    assert_eq!(pack.files.len(), 3);
}

#[test]
fn yaml_becomes_csv() {
    let scenario = format!("{}[metrics]\nm = 'mobs.stats[2]'", SWEEP.replace(".csv", ".yml"));
    let roster = "Rat: {ac: 10, stats: [secret, 1.250]}";
    let pack = round_trip(&files_of(&[("x.toml", &scenario), ("mobs.yml", roster)]), &["x.toml"]);
    assert_eq!(
        pack.files["mobs.yml/table.csv"],
        "# Trimmed table. Decimal mark: point\nname,ac,stats[2]\nRat,10,1.250\n"
    );
}

#[test]
fn rows_that_would_look_like_extras_without_their_dropped_cells_stay() {
    for last in ["Max,14,1", "Legend,,1", "No armour,,1", "*Boss,,1"] {
        let kept = packed(
            &format!("defender.ac = 1\n{SWEEP}"),
            &format!("name,ac,secret\nRat,10,5\nOgre,14,7\n{last}\n"),
        );
        assert!(kept.ends_with(&format!("Ogre,14\n{}\n", last.strip_suffix(",1").unwrap())), "{kept}");
    }
}

#[test]
fn a_first_row_that_would_look_like_the_header_stays() {
    let table = "mob,guard,secret\nGhost,none,1\nRat,10,2\nOgre,14,3\n";
    assert!(
        packed(&looking_up("mobs[\"Rat\"].guard"), table)
            .ends_with("mob,guard\nGhost,none\nRat,10\nOgre,14\n")
    );
}

#[test]
fn a_roster_loses_its_unused_members() {
    let roster = r#"{"by": "secret", "mobs": {"Rat": {"ac": 10, "loot": ["secret"], "stats": {"w": 1.250}},
        "Sum": {"stats": {"w": 2, "secret": 1}}}}"#;
    let sweep = format!("defender.ac = 1\n{}", SWEEP.replace(".csv", ".json"));
    let scenario = format!("{sweep}[metrics]\nm = 'mobs.stats_w'");
    let pack = round_trip(&files_of(&[("x.toml", &scenario), ("mobs.json", roster)]), &["x.toml"]);
    let rows =
        [r#"{"name": "Rat", "ac": 10, "stats.w": 1.250}"#, r#"{"name": "Sum", "ac": null, "stats.w": 2}"#];
    assert_eq!(pack.files["mobs.json"], format!("[\n  {}\n]\n", rows.join(",\n  ")));

    let roster = r#"[{"name": "Rat", "ac": 10}, {"name": "Slime", "loot": "secret"}]"#;
    round_trip(&files_of(&[("x.toml", &sweep), ("mobs.json", roster)]), &["x.toml"]);
}

#[test]
fn utf_16_and_byte_order_marks_become_plain_text() {
    let wide: Vec<u8> = "\u{feff}name\tac\r\nRät\t10\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let pack =
        round_trip(&files_of(&[("x.toml", &format!("\u{feff}{SWEEP}"))]).with("mobs.csv", wide), &["x.toml"]);
    assert_eq!(pack.files["x.toml"], SWEEP);
    assert_eq!(pack.files["mobs.csv"], "name\tac\nRät\t10\n");
}

#[cfg(feature = "xlsx")]
mod workbooks {
    use super::super::report;
    use super::*;

    const QUEST: &[u8] = include_bytes!("../../../tests/sheets/quest.xlsx");

    #[test]
    fn only_the_used_sheets_stay_however_they_are_found() {
        let scenario = "rules = 'd20'\ntables.weapons = 'book.xlsx'\nattacker.weapon = 'weapons[book.weapon].damage'\n\
            [[sweep]]\ntable = 'book.xlsx'\n[[sweep]]\ntable = 'book.xlsx'\nsheet = 'monsters'\n\
            [defender]\nac = 'monsters.evasion'\n\
            [[build]]\nname = 'a'\n[[build]]\nname = 'b'\ntables.weapons = { sheet = 'WEAPONS' }";
        let pack = round_trip(&files_of(&[("x.toml", scenario)]).with("book.xlsx", QUEST), &["x.toml"]);
        let in_book: Vec<&str> =
            pack.files.keys().filter_map(|path| path.strip_prefix("book.xlsx/")).collect();
        assert_eq!(in_book, ["Classes.csv", "Monsters.csv", "Weapons.csv", "sheets.txt"]);
        assert_eq!(pack.files["x.toml"], scenario);
        assert!(pack.files["book.xlsx/Weapons.csv"].starts_with("name,damage\nLongsword,2d6+1\n"));
        assert_eq!(pack.left_out[0], "book.xlsx: left out 2 sheets (Growth, Elements)");
    }

    #[test]
    fn a_hidden_sheet_goes_and_a_dropped_workbook_replaces_the_packed_one() {
        let scenario = files_of(&[("x.toml", &SWEEP.replace(".csv", ".xlsx"))]);
        let hidden = include_bytes!("../../../tests/sheets/hidden.xlsx");
        let pack = round_trip(&scenario.clone().with("mobs.xlsx", hidden), &["x.toml"]);
        assert_eq!(pack.files["mobs.xlsx/Mobs.csv"], "name,ac\nRat,12\n");
        assert_eq!(pack.files.len(), 3);

        let with_quest = |files: crate::MemoryFiles| {
            report(&files.with("mobs.xlsx", QUEST), "x.toml", &Overrides::default())
        };
        assert_eq!(with_quest(pack.in_memory()), with_quest(scenario));
    }

    #[test]
    fn a_cell_in_percent_keeps_its_sign() {
        let scenario = "rules = 'd20'\n[[sweep]]\ntable = 'mobs.xlsx'\n[metrics]\nm = 'mobs.dodge'";
        let files = files_of(&[("x.toml", scenario)])
            .with("mobs.xlsx", include_bytes!("../../../tests/suite/percent.xlsx"));
        assert_eq!(round_trip(&files, &["x.toml"]).files["mobs.xlsx/Mobs.csv"], "name,dodge\nTank,15%\n");
    }
}
