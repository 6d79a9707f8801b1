//! A sheet's layout: each error offers a key, and with that key the sheet reads.

use crate::sandbox::Sandbox;
use crate::sheet_files::{csv, gives, sweep};

/// Follows the help, which must offer `line`.
#[track_caller]
fn settled(sandbox: &Sandbox, line: &str, expected: &str) {
    assert_eq!(sandbox.follow_help("x.toml"), line);
    gives(sandbox, expected);
}

#[test]
fn a_second_table_gets_a_range_of_its_own() {
    for (table, first, second) in [
        ("name,hp,ac\nKnight,40,18\nMage,18,11\n\nname,ac,hp\nRat,11,8\nOgre,12,59", "A1:C3", "A5:C"),
        (
            "Heroes\nname,hp,ac\nKnight,40,18\nMage,18,11\n\nMobs\nmob,ac,hp\nRat,11,8\nOgre,12,59",
            "A2:C4",
            "A7:C",
        ),
        ("name,hp,ac\r\nKnight,40,18\r\nMage,18,11\r\nname,ac\r\nRat,11\r\nOgre,12\r\n", "A1:C3", "A4:B"),
        ("name,ac,,name,ac\nKnight,18,,Rat,11\nMage,11,,Ogre,12", "A1:B", "D1:E"),
        ("name,ac,name,ac\nKnight,18,Rat,11\nMage,11,Ogre,12", "A1:B", "C1:D"),
    ] {
        let sandbox = csv(table);
        sandbox.run("check x.toml").refuses(&["second table", &format!("range = \"{second}\"")]);
        settled(&sandbox, &format!("range = \"{first}\""), "Knight 18, Mage 11");
        sandbox.replace("x.toml", first, second);
        gives(&sandbox, "Rat 11, Ogre 12");
    }
}

#[test]
fn no_where_reads_a_second_table_under_the_first_header() {
    let table = "name,hp,ac\nKnight,40,18\n\nname,ac,hp\nOgre,12,59";
    for keys in ["where = 'mob.hp != \"ac\"'", "range = 'A1:C'"] {
        sweep("mobs.csv", table, "defender.ac", keys).run("check x.toml").refuses(&["second table"]);
    }
}

#[test]
fn sums_in_any_language_and_settings_under_a_table_need_a_range() {
    for tail in [
        "Summe,27,28",
        "合計,27,28\n\nDifficulty,2\nLevel cap,20",
        "Moyenne,13.5,14",
        "Gesamt,27,14",
        "Summe,27,28\nMittel,14,14",
        "\nMittel,14,14",
        "\nDifficulty,2,",
    ] {
        settled(&csv(&format!("name,hp,ac\nA,7,15\nB,20,13\n{tail}")), "range = \"A1:C3\"", "A 15, B 13");
    }
    let whole = |table: &str| sweep("mobs.csv", table, "defender.ac", "range = 'A1:C'");
    gives(&whole("name,hp,ac\nA,7,15\nB,20,13\nTotal,27,28"), "A 15, B 13, Total 28");
    gives(&csv("name,hp,ac\nA,10,5\nB,20,10\nC,30,15"), "A 5, B 10, C 15");
}

#[test]
fn a_heading_among_the_rows_needs_a_where() {
    let sandbox = csv("name,ac\nRat,12\n\nUndead,\nGhoul,9\nname,ac\nLich,17");
    settled(&sandbox, r#"where = 'mob != "Undead" and mob != "name"'"#, "Rat 12, Ghoul 9, Lich 17");
}

#[test]
fn a_sideways_sheet_needs_transpose() {
    let table = "Classes\nStat,Knight,Mage\nHP,40,18\nAC,18,11";
    settled(&csv(table), "transpose = true", "Knight 18, Mage 11");
    let by_formula = sweep("mobs.csv", "Stat,Knight,Mage\nPower,40,18\nGuard,18,11", "mob.guard", "");
    settled(&by_formula, "transpose = true", "Knight 18, Mage 11");
    let with_sum =
        sweep("mobs.csv", "Stat,A,B,Summe\nHP,7,20,27\nAC,15,13,28", "defender.ac", "transpose = true");
    settled(&with_sum, "range = \"A1:C3\"", "A 15, B 13");
}

#[test]
fn a_file_without_a_header_needs_one() {
    let sandbox = csv("Rat,8,11\nOgre,59,12");
    assert!(sandbox.follow_help("x.toml").starts_with("header = [\"name\", "));
    sandbox.replace("x.toml", "column 3", "ac");
    gives(&sandbox, "Rat 11, Ogre 12");
    sandbox.replace("x.toml", "\"column 2\", ", "");
    sandbox.run("check x.toml").refuses(&["2 names", "3 columns"]);
}

#[test]
fn a_code_page_needs_encoding() {
    settled(
        &sweep("mobs.csv", b"name,ac\nK\xe4fer,12", "defender.ac", ""),
        "encoding = \"windows-1252\"",
        "Käfer 12",
    );
    gives(&sweep("mobs.csv", b"name,ac\n\xca\xee\xf2,12", "defender.ac", "encoding = 'cp1251'"), "Кот 12");
}

#[test]
fn slips_in_layout_keys_are_named() {
    for (keys, message) in [
        ("range = 'A1-B2'", "not a range"),
        ("range = 'B2:A1'", "runs backwards"),
        ("range = 'D5:F9'", "nothing in the cells D5:F9"),
        ("header = false", "lists the columns"),
        ("decimal = 'comma'", "`decimal` is"),
        ("encoding = 'ansi'", "unknown encoding"),
        ("rows = 'mobs'", "only a JSON or YAML file"),
    ] {
        sweep("mobs.csv", "name,ac\nRat,12", "1", keys).run("check x.toml").refuses(&[message]);
    }
}

#[test]
fn two_ranges_of_one_file_are_looked_up() {
    let scenario = "rules = 'd20'\nmetrics.m = 'heroes[\"Mage\"].hp * 100 + mobs[\"Rat\"].hp'\n[tables]\n\
        heroes = { table = 'all.csv', range = 'a1:b' }\nmobs = { table = 'all.csv', range = '$D$1:$E$2' }";
    let sandbox = Sandbox::with(&[("x.toml", scenario), ("all.csv", "name,hp,,name,hp\nMage,18,,Rat,8")]);
    assert_eq!(sandbox.results("").numbers("m"), [1808.0]);
}

#[test]
fn a_column_that_nothing_reads_never_refuses_a_file() {
    gives(&csv("name,ac,page,page\nRat,11,3,4"), "Rat 11");
    gives(&csv("name,,ac,note\nRat,x,11,#N/A\nBat,y,12"), "Rat 11, Bat 12");
    gives(
        &sweep("mobs.txt", "#\tid\t\tac\n#\tint\t\tint\n\t1\tRat\t11", "defender.ac", "label = 'column C'"),
        "Rat 11",
    );
    sweep("mobs.csv", "name,page,page\nRat,3,4", "mob.page", "")
        .run("check x.toml")
        .refuses(&["two columns"]);
}

#[test]
fn a_header_may_take_two_rows() {
    let table = "Name,Melee,,Ranged,\n,hit,damage,hit,damage\nRat,1,2,3,4\nBat,5,6,7,9";
    gives(&sweep("mobs.csv", table, "mob.ranged_hit", ""), "Rat 3, Bat 7");
}

#[test]
fn any_line_end_gives_the_same_rows() {
    for end in ["\n", "\r\n", "\r"] {
        gives(&csv(&"name,ac\nRat,12\nOgre,14\n\nfrom the wiki".replace('\n', end)), "Rat 12, Ogre 14");
    }
}

#[test]
fn cells_are_read_as_people_type_them() {
    let number = |cell: &str| sweep("mobs.csv", format!("name,x\nRat,{cell}\nBat,1"), "mob.x", "");
    for (cell, value) in [
        ("12+", "12"),
        ("½", "0.5"),
        ("1½", "1.5"),
        ("–1", "-1"),
        ("7 (1d8 + 3) slashing", "7"),
        ("1 500", "1500"),
    ] {
        gives(&number(cell), &format!("Rat {value}, Bat 1"));
    }
    for cell in ["100 200", "2/3", "#DIV/0!"] {
        number(cell).run("check x.toml").refuses(&["mobs.csv:2:5"]);
    }
    gives(&sweep("mobs.csv", "name,x\nRat,100 200", "mob.x", "decimal = ','"), "Rat 100200");
    let short = sweep("mobs.csv", "name,hp,ac\nRat,8,11\nOgre,12", "1", "[defender]\nac = 10");
    short.run("check x.toml").refuses(&["mobs.csv:3:8", "`ac`", "fewer cells"]);
}

#[test]
fn text_among_typed_numbers_needs_decimal() {
    let roster = r#"[{"name": "Rat", "x": 1.125}, {"name": "Ogre", "x": "12.000"}]"#;
    settled(&sweep("mobs.json", roster, "mob.x", ""), "decimal = \",\"", "Rat 1.125, Ogre 12000");
}

#[test]
fn a_member_that_stands_twice_is_refused() {
    let roster = r#"{"mobs": [{"name": "Rat"}], "mobs": [{"name": "Ogre"}]}"#;
    sweep("mobs.json", roster, "1", "rows = 'mobs'").run("check x.toml").refuses(&["`mobs` twice"]);
}

#[test]
fn yaml_is_read_as_json_is() {
    for roster in [
        "mobs:\n  - name: Rat\n    ac: 11\n    stats: [8, 3]\n  - {name: Ogre, ac: 12, stats: [59, 4]}",
        "Rat: &rat\n  ac: 11\n  stats: [8, 3]\n  loot: ~\nOgre:\n  <<: *rat\n  ac: 12\n  stats:\n    - 59\n    - 4",
        "---\nname: Rat\nac: 11\nstats: [8, 3]\n---\nname: Ogre\nac: 12\nstats: [59, 4]",
    ] {
        let sandbox = sweep("mobs.yml", roster, "defender.ac * 1000 + mob.stats[1] * 10 + mob.stats_2", "");
        assert!(!gives(&sandbox, "Rat 11083, Ogre 12594").stderr.contains("stats"));
    }
    sweep("mobs.yml", "- name: Rat\n ac: [", "1", "").run("check x.toml").refuses(&["mobs.yml:2", "YAML"]);
}

#[test]
fn yaml_aliases_count_against_the_limit() {
    let level = |at: usize| format!("a{at}: &a{at} [{}]\n", vec![format!("*a{}", at - 1); 10].join(", "));
    let roster: String = ["a0: &a0 [1]\n".to_owned()].into_iter().chain((1..12).map(level)).collect();
    sweep("mobs.yml", roster, "1", "").run("check x.toml").refuses(&["cells in a table"]);
}
