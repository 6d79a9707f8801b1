//! The page's account of all that a result rests on.

use serde_json::Value;

use crate::sandbox::Sandbox;

const RULES: &str = "outcomes graze, wound, maim
input attacker.power: int = 4
input attacker.aim: int = 5  ## How steady the hand is.
input defender.armour: int = 0
output harm: int
if d2 == 1 { result graze }
harm = attacker.power - defender.armour
if d6 <= attacker.aim { result wound }
result maim";

fn page(scenario: &str, files: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::with_rules(RULES, scenario);
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    page_of(&sandbox)
}

fn page_of(sandbox: &Sandbox) -> String {
    sandbox.run("run x.toml --format html --method exact").exits(0);
    sandbox.read("reports/x/index.html")
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("no `{start}` in the page"));
    rest.split(end).next().unwrap()
}

fn without_tags(html: &str) -> String {
    format!(">{html}").split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect()
}

fn section(page: &str, id: &str) -> String {
    without_tags(&between(page, &format!("<section id=\"{id}\">"), "</section>").replace("</d", "|</d"))
}

/// The header and each row, from the HTML and then from the data, with bars between the cells.
pub fn rows(page: &str, name: &str) -> Vec<String> {
    let table = between(page, &format!("<div class=\"table\" data-name=\"{name}\">"), "</script>");
    let (html, json) = table.split_once("application/json\">").unwrap();
    let cells = |row: &str| {
        let row = row.split("</tr>").next().unwrap().replace("</t", "|</t");
        without_tags(&row).strip_suffix('|').unwrap().to_owned()
    };
    let data: Value = serde_json::from_str(json).unwrap();
    let rest = data["rest"].as_array().unwrap().iter().map(|row| row.as_str().unwrap().replace('\t', "|"));
    html.split("<tr>").skip(1).map(cells).chain(rest).collect()
}

#[test]
fn each_build_has_each_stat_that_any_build_sets() {
    let builds = "build = [{ name = 'a' }, { name = 'b', attacker.aim = 2 }, { name = 'c', attacker.power = 'attacker.aim * 3' }]";
    assert_eq!(
        rows(&page(builds, &[]), "Each build"),
        ["build|attacker.aim|attacker.power", "a|5|4", "b|2|4", "c|5|attacker.aim * 3 = 15"]
    );
}

#[test]
fn a_row_has_its_stats_and_what_it_looks_up_but_no_column_that_is_unread() {
    let scenario = "tables.arms = 'arms.csv'\nattacker.aim = 5\nattacker.power = 'arms[hero.arm].edge + 1'
        sweep = { table = 'hero.csv', into = 'attacker', where = 'hero.age < 90' }";
    let heroes = "name,arm,aim,age,wage\nAda,Axe,3,30,unpaid\nBo,Bow,,40,unpaid\nCy,Bow,1,99,unpaid";
    let page =
        page(scenario, &[("hero.csv", heroes), ("arms.csv", "name,edge,maker\nAxe,7,Smith\nBow,2,Smith")]);
    assert_eq!(
        rows(&page, "Each hero"),
        ["hero|arm|age|attacker.aim|attacker.power", "Ada|Axe|30|3|8", "Bo|Bow|40|5|3"]
    );
    assert_eq!(rows(&page, "Lookups in arms"), ["name|edge", "Axe|7", "Bow|2"]);
    assert!(!page.contains("unpaid") && !page.contains("Smith"));
    assert!(section(&page, "inputs").contains("where hero.age &lt; 90"));
}

#[test]
fn a_long_sweep_is_listed_unless_its_ends_tell_all() {
    let scenario = "sweep = [{ stat = 'attacker.aim', from = 1, to = 13 },
        { stat = 'attacker.power', values = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 99] }]";
    let page = page(scenario, &[]);
    assert_eq!(rows(&page, "Each attacker.power")[11..], ["11", "12", "99"]);
    assert!(page.contains("1 to 13, 13 steps") && !page.contains("Each attacker.aim"));
}

#[test]
fn formulas_are_worked_out_along_the_axes_that_they_follow() {
    let scenario = "vars = { level = 1, base = 2 }\nattacker = { power = 'vars.level * foe.size', aim = 'vars.base + 1' }
        sweep = [{ stat = 'vars.level', values = [1, 10] }, { table = 'foe.csv' }]";
    let page = page(scenario, &[("foe.csv", "name,size\nRat,2\nOx,5")]);
    assert_eq!(
        rows(&page, "Formulas by vars.level and foe"),
        ["vars.level|foe|attacker.power", "1|Rat|2", "10|Rat|20", "1|Ox|5", "10|Ox|50"]
    );
    assert!(section(&page, "inputs").contains("attacker.aim|vars.base + 1 = 3|"));
}

#[test]
fn rows_that_are_taken_together_are_listed_and_their_sets_are_not() {
    let rings: String = (1..=30).map(|ring| format!("R{ring},{ring}\n")).collect();
    let scenario = "sweep = [{ table = 'ring.csv', take = 3, into = 'attacker' }, { spend = 20, on = ['attacker.aim', 'defender.armour'] }]
        compare = { by = 'harm', across = ['ring', 'points'], top = 2, tries = 50 }";
    let page = page(scenario, &[("ring.csv", &format!("name,power\n{rings}"))]);
    let listed = rows(&page, "Each ring");
    assert_eq!((listed.len(), &*listed[0], &*listed[30]), (31, "ring|power", "R30|30"));
    let inputs = section(&page, "inputs");
    // 30 choose 3.
    for part in [
        "3 of 30 rows, added up: 4,060 sets",
        "attacker.power = ring.power",
        "21 steps",
        "attacker.aim + defender.armour",
    ] {
        assert!(inputs.contains(part), "no `{part}` in {inputs}");
    }
}

#[test]
fn a_roster_of_7000_is_whole_and_a_table_past_a_megabyte_says_that_it_is_cut() {
    let mobs: String = (1..=7000).map(|mob| format!("Mob {mob},{},{}\n", mob % 4, mob % 3000 + 1)).collect();
    let lore: String = (1..=3000).map(|line| format!("{line},{}\n", "word ".repeat(100))).collect();
    let scenario =
        "outputs = []\ntables.lore = 'lore.csv'\nattacker.aim = 'if lore[mob.tale].text == \"x\" { 1 } else { 2 }'
        sweep = { table = 'mob.csv', into = 'defender' }";
    let page = page(
        scenario,
        &[("mob.csv", &format!("name,armour,tale\n{mobs}")), ("lore.csv", &format!("line,text\n{lore}"))],
    );
    let roster = rows(&page, "Each mob");
    assert_eq!((roster.len(), &*roster[61], &*roster[7000]), (7001, "Mob 61|62|1|2", "Mob 7000|1001|0|2"));
    assert!(page.contains("Showing 60 of 7,000 rows."));
    let held = rows(&page, "Lookups in lore").len() - 1;
    assert!((1900..2000).contains(&held), "{held} rows of 500 bytes");
    assert!(page.contains(&format!("room for the first 1,{}.", held - 1000)));
}

#[test]
fn the_key_is_worded_from_the_rules_and_the_questions() {
    let scenario = "build = [{ name = 'a' }, { name = 'b', attacker.aim = 2 }]\nkill = { hp = '3 * 4', within = [2] }
        metrics.landed = 'wound + maim'\ncompare = { by = 'attacks', lower_is_better = true, where = 'landed > 10%' }
        expect = { that = 'graze == 50%', where = 'attacker.aim == 2' }";
    let key = section(&page(scenario, &[]), "key");
    for part in [
        "wound does not count maim",
        "harm|The mean over all trials, counting those that end in graze too.",
        "kill_within_2|The chance of a kill within 2 attacks.",
        "landed|wound + maim|",
        "their harm adds up to 3 * 4",
        "By attacks, across build; lower is better. A contender must meet landed &gt; 10%.",
        "baseline, a.",
        "graze == 50% where attacker.aim == 2",
    ] {
        assert!(key.contains(part), "no `{part}` in {key}");
    }
}

#[test]
fn the_rules_of_each_edition_are_given_once() {
    let builds = "build = [{ name = 'a' }, { name = 'b' }, { name = 'c', rules = 'new.rules' }]";
    let rules = section(&page(builds, &[("new.rules", &RULES.replace("d6 <=", "d8 <="))]), "rules");
    assert!(rules.contains("x.rules in a and b") && rules.contains("new.rules in c"), "{rules}");
    assert_eq!(["d6 &lt;=", "d8 &lt;="].map(|text| rules.matches(text).count()), [1, 1]);
}

#[test]
fn no_folder_of_the_machine_shows() {
    let sandbox = Sandbox::new();
    let [rules, old, new] = ["x.rules", "old.csv", "new.csv"]
        .map(|name| sandbox.path(name).display().to_string().replace('\\', "/"));
    sandbox.write(
        "x.rules",
        format!("outcomes hit\ntable edge = \"{old}\"\noutput harm: int\nharm = edge[1].size\nresult hit"),
    );
    sandbox.write("old.csv", "roll,size\n1,3");
    sandbox.write("new.csv", "roll,size\n1,8");
    sandbox.write(
        "x.toml",
        format!("rules = '{rules}'\nbuild = [{{ name = 'a' }}, {{ name = 'b', tables.edge = '{new}' }}]"),
    );
    let page = page_of(&sandbox);
    let folder =
        sandbox.path("x.rules").parent().unwrap().file_name().unwrap().to_string_lossy().into_owned();
    assert!(!page.contains(&folder));
    assert!(page.contains("table edge = &quot;old.csv&quot;"));
    assert_eq!(rows(&page, "Lookups in edge in a"), ["roll|size", "1|3"]);
    assert_eq!(rows(&page, "Lookups in edge in b"), ["roll|size", "1|8"]);
}

#[test]
fn a_note_names_its_file_and_line() {
    let scenario = "rules = 'd20'\nsweep = { table = 'data/mobs.csv', into = 'defender' }";
    let sandbox =
        Sandbox::with(&[("x.toml", scenario), ("data/mobs.csv", "name,ac\nRat,10\nBat,12\nTotal,22")]);
    assert!(section(&page_of(&sandbox), "making").contains("Note on mobs.csv:4: "));
}

#[test]
fn a_lookup_lists_only_the_rows_that_are_read_unless_all_are_asked_for() {
    let sandbox =
        Sandbox::with_rules(RULES, "tables.arms = 'arms.csv'\nattacker.power = 'arms[\"Axe\"].edge'");
    sandbox.write("arms.csv", "name,edge\nAxe,7\nUnreleased,99");
    let page = page_of(&sandbox);
    assert_eq!(rows(&page, "Lookups in arms"), ["name|edge", "Axe|7"]);
    assert!(!page.contains("Unreleased"));
    sandbox.run("run x.toml --format html --all-rows").exits(0);
    assert_eq!(rows(&sandbox.read("reports/x/index.html"), "Lookups in arms").len(), 3);
}

#[test]
fn a_chart_calls_no_stat_fixed_that_a_build_changes() {
    let scenario = "attacker = { power = 6, aim = 2 }\nsweep = { stat = 'defender.armour', from = 0, to = 3 }\n\
        build = [{ name = 'Plain' }, { name = 'Strong', attacker.power = 9 }]";
    let sandbox = Sandbox::with_rules(RULES, scenario);
    sandbox.run("run x.toml --format svg,html --method exact").exits(0);
    for file in ["harm.svg", "index.html"] {
        assert!(sandbox.read(&format!("reports/x/{file}")).contains("Fixed: attacker aim 2."), "{file}");
    }
}
