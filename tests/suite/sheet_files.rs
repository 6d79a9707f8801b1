//! Each kind of file that holds a table, and the untidy forms that people keep them in.

use crate::sandbox::{Ran, Sandbox};

/// A sweep of `file`, with the metric `m`.
pub fn sweep(file: &str, content: impl AsRef<[u8]>, metric: &str, keys: &str) -> Sandbox {
    let scenario = format!(
        "rules = 'd20'\nmetrics.m = '{metric}'\n[[sweep]]\ntable = '{file}'\nname = 'mob'\ninto = 'defender'\n{keys}"
    );
    let sandbox = Sandbox::with(&[("x.toml", &scenario)]);
    sandbox.write(file, content);
    sandbox
}

/// Asserts each row's label and metric, as in `Rat 12, Ogre 14`.
#[track_caller]
pub fn gives(sandbox: &Sandbox, expected: &str) -> Ran {
    let ran = sandbox.run("run x.toml --format csv --method exact").exits(0);
    let results = sandbox.table("results");
    let rows = results.texts("mob").into_iter().zip(results.numbers("m"));
    assert_eq!(rows.map(|(label, m)| format!("{label} {m}")).collect::<Vec<_>>().join(", "), expected);
    ran
}

pub fn csv(content: &str) -> Sandbox {
    sweep("mobs.csv", content, "defender.ac", "")
}

fn json(content: &str, metric: &str) -> Sandbox {
    sweep("mobs.json", content, metric, "")
}

const MOBS: &str = "name,ac,hp\nRat,12,7\nOgre,14,9\n";

#[test]
fn summaries_and_notes_under_a_table_are_left_out() {
    for (tail, warning) in [
        ("Mean,13,8", "a summary"),
        ("Total,26,16\nAverage,13,8", "a summary"),
        ("Total,26,16\nMin,12,7\nMax,14,9", "a summary"),
        ("Total,26,16\nAll from the wiki", "a note"),
        ("\nAll from the wiki\nand the forum", "a note"),
        (",,\r\nAll from the wiki,,", "a note"),
        ("Source: the wiki, 2020", "a note"),
        ("* before the patch", "a note"),
        (",,checked twice", "a note"),
    ] {
        gives(&csv(&format!("{MOBS}{tail}")), "Rat 12, Ogre 14").warns(warning);
    }
}

#[test]
fn rows_that_only_resemble_extras_stay() {
    let with = |rows: &str| sweep("mobs.csv", format!("{MOBS}{rows}"), "defender.ac", "[defender]\nac = 5");
    assert!(!gives(&with("Max,13,30"), "Rat 12, Ogre 14, Max 13").stderr.contains("left out"));
    gives(&with("Nothing,,"), "Rat 12, Ogre 14, Nothing 5");
    gives(&with("\nGhoul,9,9\n\nSource: the wiki"), "Rat 12, Ogre 14, Ghoul 9");
}

/// The sums are 39 and 2,266, the means 13 and 755.33, and the sample deviations 1 and 1,251.4.
const THREE: &str = "name,ac,hp\nRat,12,7\nOgre,14,59\nLich,13,\"2,200\"\n";

#[test]
fn a_summary_by_another_name_is_left_out_if_its_numbers_bear_it_out() {
    for tail in [
        "Total HP,39,\"2,266\"",
        "HP total,,2266",
        "Total for the crypt,39,2266",
        "Average (all),13,755",
        "Avg. HP,,755.33",
        "Median AC,13,",
        "Std Dev,1,1251.4",
        "Standard deviation,0.82,",
        "Count,3,3",
        "Total,39,2266\nCount,3,3\nMax HP,,2200\nAverage (all),13.0,755.3\nSt. Dev.,1,1251",
    ] {
        println!("{tail}");
        gives(&csv(&format!("{THREE}{tail}")), "Rat 12, Ogre 14, Lich 13")
            .warns("a summary, so it is left out");
    }
}

#[test]
fn a_mob_that_is_named_like_a_summary_stays() {
    let with = |name: &str, ac: u32, hp: u32| {
        gives(&csv(&format!("{THREE}{name},{ac},{hp}")), &format!("Rat 12, Ogre 14, Lich 13, {name} {ac}"))
    };
    for name in ["Count", "Count Dracula", "Mean Machine", "Total Eclipse", "Average Joe"] {
        with(name, 13, 80);
    }
    with("Max Power", 14, 2200);
    for rows in ["Mean Machine,13,755", "Total HP,39,2000", "Total for the crypt,39,2266\nBat,11,1"] {
        csv(&format!("{THREE}{rows}")).run("check x.toml").refuses(&["mobs.csv:5", "may be a summary"]);
    }
}

#[test]
fn a_declared_separator_and_a_data_frames_index_are_understood() {
    gives(&csv("sep=;\r\nname;ac\r\nRat, big;12\r\n"), "Rat, big 12");
    gives(&csv(",name,ac\n0,Rat,10\n1,Ogre,20"), "Rat 10, Ogre 20");
    gives(&csv(",name,ac\n7,Rat,10\n3,Ogre,20"), "Rat 10, Ogre 20");
    gives(&csv(",monster,ac\n0,Rat,10\n1,Ogre,20"), "Rat 10, Ogre 20");
}

fn hit_points(separator: &str, cells: [&str; 3]) -> String {
    let rows = ["name", "Rat", "Ogre", "Dragon"].into_iter().zip(["hp"].into_iter().chain(cells));
    rows.map(|(name, hp)| format!("{name}{separator}\"{hp}\"\n")).collect()
}

/// The metric is the dragon's hit points, from a table of the scenario's or of the rules'.
fn lookups(table: &str) -> [Sandbox; 2] {
    let listed = "rules = 'd20'\ntables.mobs = 'mobs.csv'\nmetrics.m = 'mobs[\"Dragon\"].hp'";
    let rules =
        "table mobs = \"mobs.csv\"\noutcomes hit\noutput m: float\nm = mobs[\"Dragon\"].hp\nresult hit";
    [
        Sandbox::with(&[("x.toml", listed), ("mobs.csv", table)]),
        Sandbox::with(&[("x.toml", "rules = 'x.rules'"), ("x.rules", rules), ("mobs.csv", table)]),
    ]
}

#[test]
fn a_point_that_may_stand_for_thousands_needs_decimal() {
    for separator in ["\t", "|", ","] {
        let table = hit_points(separator, ["700", "2.000", "12.000"]);
        let sandbox = sweep("mobs.csv", &table, "defender.hp", "");
        assert_eq!(sandbox.follow_help("x.toml"), "decimal = \",\"");
        gives(&sandbox, "Rat 700, Ogre 2000, Dragon 12000");
        gives(&sweep("mobs.csv", &table, "defender.hp", "decimal = '.'"), "Rat 700, Ogre 2, Dragon 12");
        for sandbox in lookups(&table) {
            sandbox.run("check x.toml").refuses(&["`12.000` is ambiguous", "decimal = "]);
        }
    }
    let with_version = "name\tspeed\tsince\nRat\t700\t1.2\nOgre\t2.000\t1.3";
    for table in ["name\tspeed\nRat\t1.250", "name\tspeed\nRat\t2.000 (est.)", with_version] {
        sweep("mobs.tsv", table, "mob.speed", "")
            .run("check x.toml")
            .refuses(&["is ambiguous", "decimal = "]);
    }
}

#[test]
fn a_point_that_is_settled_or_never_read_gets_no_warning() {
    let settled = sweep("mobs.tsv", "name\tspeed\nRat\t1.250\nOgre\t0.500", "mob.speed", "");
    assert_eq!(gives(&settled, "Rat 1.25, Ogre 0.5").stderr, "");
    let unread = sweep("mobs.tsv", "name\tac\txp\nRat\t12\t2.000", "defender.ac", "ignore = ['xp']");
    assert_eq!(gives(&unread, "Rat 12").stderr, "");
    assert_eq!(gives(&json(r#"[{"name": "Rat", "ac": 2.000}]"#, "defender.ac"), "Rat 2").stderr, "");
}

#[test]
fn a_mark_stands_for_thousands_where_a_column_leaves_no_other_sense() {
    for (separator, cells, expected) in [
        (",", ["700", "1,500", "12,000"], "Rat 700, Ogre 1500, Dragon 12000"),
        (",", ["1,234", "2,000", "12,000"], "Rat 1234, Ogre 2000, Dragon 12000"),
        (",", ["7", "59", "12,000"], "Rat 7, Ogre 59, Dragon 12000"),
        ("\t", ["7", "1,500", "12,000"], "Rat 7, Ogre 1500, Dragon 12000"),
        (";", ["700", "2.000", "12.000"], "Rat 700, Ogre 2000, Dragon 12000"),
        (";", ["7", "1.500", "12.000"], "Rat 7, Ogre 1500, Dragon 12000"),
    ] {
        for metric in ["defender.hp", "mob.hp"] {
            assert_eq!(
                gives(&sweep("mobs.csv", hit_points(separator, cells), metric, ""), expected).stderr,
                ""
            );
        }
    }
    for sandbox in lookups(&hit_points(",", ["700", "1,500", "12,000"])) {
        assert_eq!(sandbox.results("--method exact").numbers("m"), [12000.0]);
    }
}

#[test]
fn a_mark_with_two_sensible_meanings_is_refused() {
    for (separator, header, cells) in [
        (",", "speed", ["1,250", "1,500", "2,000"]),
        (",", "speed", ["1", "1,125", "2"]),
        (",", "hp", ["7,000", "9,000", "12,000"]),
        ("\t", "speed", ["1", "1,250", "2"]),
        (";", "hp", ["700", "12,375", "9"]),
    ] {
        let table = hit_points(separator, cells).replace("hp", header);
        sweep("mobs.csv", table, &format!("mob.{header}"), "").run("check x.toml").refuses(&["ambiguous"]);
    }
}

#[test]
fn rows_that_a_where_leaves_out_still_show_the_decimal_mark() {
    for (separator, cells) in [("\t", ["0,5", "2.000", "12.000"]), (",", ["700", "2,000", "12,000"])] {
        let [sandbox, _] = lookups(&hit_points(separator, cells));
        let entry = "{ table = 'mobs.csv', where = 'mobs != \"Rat\"' }";
        sandbox.write("x.toml", sandbox.read("x.toml").replace("'mobs.csv'", entry));
        assert_eq!(sandbox.results("--method exact").numbers("m"), [12000.0]);
    }
}

#[test]
fn ignoring_a_column_that_is_not_there_is_only_a_warning() {
    let sandbox =
        sweep("mobs.csv", "name,ac,hp,notes\nRat,12,5,small", "defender.ac", "ignore = ['Note', 'ac']");
    gives(&sandbox, "Rat 15").warns("no column `Note`").warns("did you mean `notes`?");
    let [sandbox, _] = lookups("name,hp\nDragon,200");
    let entry = "{ table = 'mobs.csv', ignore = ['Designer notes'] }";
    sandbox.write("x.toml", sandbox.read("x.toml").replace("'mobs.csv'", entry));
    sandbox.run("check x.toml").exits(0).warns("no column `Designer notes`");
}

#[test]
fn a_comment_that_names_columns_is_not_the_header() {
    for top in ["# name, ac, hp are from the wiki", "// ac, hp, and, so, on, and, so, forth\n# name, ac, hp"]
    {
        let sandbox = sweep("mobs.csv", format!("{top}\n{MOBS}"), "defender.hp", "");
        assert_eq!(gives(&sandbox, "Rat 7, Ogre 9").stderr, "");
    }
    gives(&csv(&format!("# {MOBS}")), "Rat 12, Ogre 14");
    gives(&csv("#,name,ac\n1,Rat,12"), "Rat 12");
    let commented = csv("name,ac\n#Bat,11\nRat,12");
    commented.follow_help("x.toml");
    gives(&commented, "Rat 12");
}

#[test]
fn a_quote_may_follow_a_space() {
    gives(&csv("name, \"ac\"\nRat , 12\n\"Ogre\", \"14\" "), "Rat 12, Ogre 14");
    gives(
        &csv("ac, name, hp\n12, \"Rat, big, bad\", \"7\"\n14, \"Big\" Joe, 9"),
        "Rat, big, bad 12, \"Big\" Joe 14",
    );
}

#[test]
fn a_markdown_table_gives_its_rows() {
    for table in [
        "| Name | AC |\n|---|---|\n| Rat | 12 |\n| Ogre | 14 |",
        "## Mobs\n\n| Name | AC |\n| :- | -: |\n| Rat | 12 |\n| Ogre | 14 |",
        "Name | AC\n--- | :-:\nRat | 12\nOgre | 14",
        "```markdown\n| Name | AC |\n|---|---|\n| Rat | 12 |\n| Ogre | 14 |\n```",
        "```csv\nName,AC\nRat,12\nOgre,14\n```",
        "~~~\nName;AC\nRat;12\nOgre;14\n~~~",
    ] {
        assert_eq!(gives(&sweep("mobs.txt", table, "defender.ac", ""), "Rat 12, Ogre 14").stderr, "");
    }
}

#[test]
fn a_header_is_found_with_no_known_word() {
    for table in [
        "level,mult\n0,1.5\n1,2",
        "Growth\nlevel,mult\n0,1.5\n1,2",
        "Growth,draft\nlevel,mult\n0,1.5\n1,2",
        "Version,2\n\nlevel,mult\n0,1.5\n1,2",
        "Growth,draft,\nBy,Ann,\nlevel,mult,more\n0,1.5,1\n1,2,1",
        ",mult\n0,1.5\n1,2",
        "Growth,\n,mult\n0,1.5\n1,2",
        ",Growth\nlevel,mult\n0,1.5\n1,2",
        "Growth\n,mult,more\n0,1.5,1\n1,2,1",
        ",,\n,level,mult\n,0,1.5\n,1,2",
    ] {
        println!("{table}");
        gives(&sweep("t.csv", table, "mob.mult", ""), "0 1.5, 1 2");
    }
    gives(&sweep("t.csv", ",Growth\nlevel,mult\n1,2", "mob.mult", ""), "1 2");
    gives(&sweep("t.csv", ",cloth,plate\nslash,1,0.75\nfire,2,1", "mob.plate", ""), "slash 0.75, fire 1");
}

#[test]
fn a_legacy_code_page_is_refused_with_excels_name_for_the_remedy() {
    let sandbox = sweep("mobs.csv", b"name,ac\nK\xe4fer,12", "1", "");
    sandbox.run("check x.toml").refuses(&["mobs.csv:2", "CSV UTF-8"]);
}

#[test]
fn json_rosters_of_each_shape_give_the_same_rows() {
    let list = r#"[{"name": "Rat", "ac": 12, "skills": {"def": 1}}, {"skills": {"def": 2e0}, "AC": "14", "name": "Ogre"}]"#;
    let keyed = r#"{"Rat": {"ac": 12, "skills": {"def": 1}}, "Ogre": {"ac": 14.0, "skills": {"def": [2]}}}"#;
    for roster in [
        list.into(),
        keyed.into(),
        format!("\u{feff} {list}\r\n"),
        format!(r#"{{"version": 2, "meta": {{"by": "Ann"}}, "mobs": {list}}}"#),
        format!(r#"{{"mobs": {keyed}}}"#),
        format!(r#"{{"meta": {{"v": 2}}, "mobs": {keyed}}}"#),
        format!(r#"{{"name": "Bestiary", "count": 2, "tags": ["new"], "extras": {{}}, "mobs": {list}}}"#),
    ] {
        let sandbox = json(&roster, "defender.ac * 10 + mob.skills_def");
        assert_eq!(gives(&sandbox, "Rat 121, Ogre 142").stderr, "");
    }
}

#[test]
fn json_that_may_be_rows_is_never_left_out_in_silence() {
    let list = r#"[{"name": "Rat", "ac": 12}, {"name": "Ogre", "ac": 14}]"#;
    let keyed = r#""Rat": {"ac": 12}, "Ogre": {"ac": 14}"#;
    for members in [
        format!(r#""mobs": {list}, "bosses": {{"Dragon": {{"ac": 19}}}}"#),
        format!(r#""boss": {{"name": "Dragon", "ac": 19}}, "mobs": {list}"#),
        format!(r#""Imp": {{"ac": 9}}, "Elf": {{"ac": 8}}, "mobs": {list}"#),
        format!(r#""changelog": [{{"name": "1.1"}}], "mobs": {list}"#),
        format!(r#""info": {list}, "paging": {{"page": 1}}"#),
        format!(r#""boss": {{"ac": 19}}, "mobs": {{{keyed}}}"#),
        format!(r#""name": "Witch", "hp": 59, "pets": {list}"#),
        format!(r#""name": "Witch", "hp": 59, "pets": {{{keyed}}}"#),
    ] {
        let sandbox = json(&format!("{{{members}}}"), "defender.ac");
        assert!(sandbox.follow_help("x.toml").starts_with("rows = "), "{members}");
        gives(&sandbox, "Rat 12, Ogre 14");
    }
    gives(&json(&format!(r#"{{"meta": {{"v": 2}}, {keyed}}}"#), "defender.ac"), "Rat 12, Ogre 14")
        .warns("left out");
    let with_rows =
        |file: String, rows: &str| sweep("mobs.json", file, "defender.ac", &format!("rows = '{rows}'"));
    gives(&with_rows(format!(r#"{{{keyed}, "changelog": [{{"name": "1.1"}}]}}"#), "."), "Rat 12, Ogre 14");
    gives(
        &with_rows(format!(r#"{{"data": {{"items": [], "mobs": {list}}}}}"#), "data.mobs"),
        "Rat 12, Ogre 14",
    );
    with_rows(format!(r#"{{"mobs": {list}}}"#), "mob").run("check x.toml").refuses(&["did you mean `mobs`?"]);
}

#[test]
fn json_rows_that_only_resemble_a_wrapper_stay() {
    let nested =
        r#"{"Rat": {"near": {"ac": 1}, "far": {"ac": 2}}, "Ogre": {"near": {"ac": 3}, "far": {"ac": 4}}}"#;
    gives(&sweep("mobs.json", nested, "mob.far_ac", "ignore = ['near.ac']"), "Rat 2, Ogre 4");
    let named_so = r#"{"Meta": {"ac": 3}, "Rat": {"ac": 12}}"#;
    assert_eq!(gives(&json(named_so, "defender.ac"), "Meta 3, Rat 12").stderr, "");
}

#[test]
fn json_keeps_keys_and_spelling_and_leaves_nulls_empty() {
    gives(&json(r#"{"7": {"name": "Rat"}, "3": {"name": "Total"}}"#, "mob.key"), "Rat 7, Total 3");
    gives(&json(r#"[{"name": 1.10, "ac": 3}, {"name": ["a", "b"], "ac": 4}]"#, "mob.ac"), "1.10 3, a, b 4");
    let sparse = r#"[{"name": "Rat", "ac": null}, {"name": "Bat"}, null, {"name": "Ogre", "ac": 14}]"#;
    let sandbox = sweep("mobs.json", sparse, "defender.ac", "[defender]\nac = 5");
    gives(&sandbox, "Rat 5, Bat 5, Ogre 14").warns("no rows");
}

#[test]
fn json_past_a_limit_is_refused() {
    let sparse: Vec<String> = (0..4000).map(|row| format!(r#"{{"c{row}": 1}}"#)).collect();
    let deep = format!("[{}1{}]", r#"{"a":"#.repeat(50_000), "}".repeat(50_000));
    for (roster, limit) in [
        (format!("[{}]", sparse.join(",")), "cells in a table"),
        (deep, "20 levels of nesting"),
        (format!(r#"[{{"{}": 1}}]"#, "a".repeat(501)), "500 bytes"),
    ] {
        json(&roster, "1").run("check x.toml").refuses(&[limit]);
    }
}

#[cfg(feature = "xlsx")]
mod workbooks {
    use super::*;
    use crate::sandbox::in_project;

    fn workbook(file: &str, metric: &str, keys: &str) -> Sandbox {
        sweep(file, std::fs::read(in_project("tests/sheets").join(file)).unwrap(), metric, keys)
    }

    /// An error that quotes the first row as it was read, since its name is no number.
    fn shown(file: &str, sheet: &str) -> Ran {
        let sandbox = workbook(file, "1", &format!("sheet = '{sheet}'"));
        sandbox.write("x.toml", sandbox.read("x.toml").replace("'d20'", "'x.rules'"));
        let d20 = std::fs::read_to_string(in_project("scenarios/rules/d20.rules")).unwrap();
        sandbox.write("x.rules", format!("input defender.name: int = 0\n{d20}"));
        sandbox.run("check x.toml").exits(2)
    }

    #[test]
    fn covers_and_hidden_sheets_are_passed_over_unless_named() {
        for file in ["cover.xlsx", "hidden.xlsx"] {
            gives(&workbook(file, "defender.ac", ""), "Rat 12").warns("`Mobs` is read");
        }
        assert_eq!(gives(&workbook("hidden.xlsx", "defender.ac", "sheet = 'sheet'"), "Old rat 1").stderr, "");
    }

    #[test]
    fn cells_count_as_they_are_shown() {
        gives(&workbook("merged-across.xlsx", "defender.ac", ""), "Rat 12, Bat 9");
        gives(&workbook("merged.xlsx", "defender.ac", ""), "Rat 12, Bat 12");
        assert_eq!(gives(&workbook("float-dust.xlsx", "defender.ac", ""), "Rat 14").stderr, "");
        workbook("placeholder.xlsx", "mob.ac", "").run("check x.toml").refuses(&["never saved"]);
        let as_text = workbook("number-as-text.xlsx", "defender.hp", "");
        assert_eq!(as_text.follow_help("x.toml"), "decimal = \",\"");
        gives(&as_text, "Rat 700, Ogre 12000");
        gives(&workbook("covered.xlsx", "defender.ac", ""), "Rat 12, Bat 12");
        gives(&workbook("two-row-header.xlsx", "defender.ac * 100 + defender.hp", ""), "Rat 1205, Ogre 1459");
        gives(&workbook("padded-format.xlsx", "mob.hit", ""), "a 75, b 0.8");
        gives(
            &workbook(
                "empty-formula.ods",
                "if has(mob.hp) { mob.hp } else { 1 }",
                "ignore = []\n[defender]\nhp = 1",
            ),
            "Rat 1, Ogre 28",
        );
        gives(&workbook("empty-text-formula.ods", "if has(mob.kind) { 1 } else { 0 }", ""), "Rat 0, Ogre 1");
        workbook("error-cell.xlsx", "if mob.kind == \"boss\" { 1 } else { 0 }", "")
            .run("check x.toml")
            .refuses(&["#N/A", "has no value"]);
        let shape = workbook("shape.ods", "defender.ac", "");
        assert_eq!(shape.results("").texts("mob")[0], "Rat");
    }

    #[test]
    fn a_percentage_is_the_whole_number_that_it_shows() {
        let hits = |file: &str| {
            let sandbox = workbook(file, "attacker.hit", "");
            sandbox.replace("x.toml", "'d20'", "'fire-emblem'");
            sandbox.replace("x.toml", "into = 'defender'", "into = 'attacker'");
            sandbox.results("--method exact").numbers("m")
        };
        assert_eq!(hits("percent-dust.xlsx"), [10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0]);
        assert_eq!(hits("bullet-format.xls"), [75.0, 80.0, 70.0]);
    }

    #[test]
    fn ods_and_xls_keep_merged_cells_percentages_truths_dates_and_errors() {
        for file in ["kinds.ods", "kinds.xls"] {
            gives(&workbook(file, "if mob.boss { 100 } else { 0 } + defender.ac", ""), "Rat 12, Ogre 112");
            gives(&workbook(file, "mob.dodge + mob.block", ""), "Rat 1.15, Ogre 0.625");
            shown(file, "Mobs").warns("15%").warns("100%");
            shown(file, "odd cells").warns("(a date)").warns("#DIV/0!");
        }
    }

    #[test]
    fn a_small_file_that_spans_too_many_cells_is_refused() {
        for file in ["far.ods", "repeated.ods", "far.xls"] {
            workbook(file, "1", "").run("check x.toml").refuses(&["cells in a table", file]);
        }
    }

    #[test]
    fn a_file_of_another_kind_than_its_name_is_refused() {
        for file in ["mobs.xlsx", "mobs.ods", "mobs.xls"] {
            sweep(file, MOBS, "1", "").run("check x.toml").refuses(&["cannot read", file]);
        }
    }
}
