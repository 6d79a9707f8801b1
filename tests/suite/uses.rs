//! Rules that build on rules: `use` and `replace`.

use crate::sandbox::{Sandbox, assert_exact, results_of};

const EXACT: &str = "--method exact";

fn with_files(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::with(&[files, &[("x.toml", "rules = 'main.rules'")]].concat())
}

#[test]
fn each_built_in_is_the_same_when_it_is_used() {
    for name in ["d20", "elin", "remixed-dungeon", "fire-emblem", "osrs", "pokemon", "wow-classic"] {
        let plain = results_of(&format!("rules = '{name}'"), "--trials 2000");
        for line in [format!("use {name}"), format!("use \"{name}\"  # The built-in")] {
            let used = Sandbox::with_rules(&line, "").results("--trials 2000");
            assert_eq!(used.texts("hit"), plain.texts("hit"), "{line}");
        }
    }
}

#[test]
fn the_used_code_calls_the_replacement() {
    let rules = "use d20\nreplace fn attack_die() -> int { return max(d20, d20, d20) }";
    let results = Sandbox::with_rules(rules, "").results(EXACT);
    // A 10 hits, so all three dice must show 9 or less to miss.
    assert_exact(&[results.first("miss"), results.first("crit")], &[0.45f64.powi(3), 1.0 - 0.95f64.powi(3)]);
}

#[test]
fn a_replaced_default_may_read_a_new_input_and_is_read_by_the_old_ones() {
    let rules = "use d20\ninput attacker.strength: int = 18
        replace input attacker.damage_bonus: int = (attacker.strength - 10) div 2";
    let results = Sandbox::with_rules(rules, "attacker.strength = 30").results(EXACT);
    assert_exact(&[results.first("damage")], &[0.5 * 14.5 + 0.05 * 19.0]);
}

#[test]
fn an_input_may_become_state_and_own_statements_are_the_attack() {
    let rules = "use d20\nreplace state defender.ac: int = 3 in 0 to 30
        if defender.ac == 0 {\n damage = 100\n result hit\n}\ndefender.ac -= 1\nresult miss";
    assert_exact(&[Sandbox::with_rules(rules, "kill.hp = 30").results(EXACT).first("attacks")], &[4.0]);
}

#[test]
fn a_file_is_brought_in_once_and_finds_its_own_files_beside_it() {
    let base = "outcomes done\ntable sizes = \"sizes.csv\"\noutput x: int\nfn size() -> int { return sizes[\"big\"].x }";
    let sandbox = with_files(&[
        ("lib/base.rules", base),
        ("lib/sizes.csv", "name,x\nbig,7\n"),
        ("lib/a.rules", "use \"base.rules\"\nfn twice() -> int { return 2 * size() }"),
        ("b.rules", "use \"lib/../lib/base.rules\"\nfn thrice() -> int { return 3 * size() }"),
        ("main.rules", "use \"lib/a.rules\"\nuse b.rules\nuse b.rules\nx = twice() * thrice()\nresult done"),
    ]);
    assert_eq!(sandbox.results(EXACT).first("x"), 14.0 * 21.0);
}

#[test]
fn a_cycle_is_refused_at_the_line_that_closes_it() {
    let sandbox = with_files(&[("main.rules", "use \"a.rules\""), ("a.rules", "\nuse \"./main.rules\"")]);
    sandbox
        .run("check x.toml")
        .refuses(&["use each other: main.rules → a.rules → ./main.rules", "a.rules:2:5"]);
}

#[test]
fn two_files_that_do_not_use_each_other_cannot_both_replace_a_name() {
    let die = |sides| format!("use d20\nreplace fn attack_die() -> int {{ return d{sides} }}");
    let sandbox = with_files(&[
        ("a.rules", &die(12)),
        ("b.rules", &die(10)),
        ("main.rules", "use a.rules\nuse b.rules"),
    ]);
    sandbox.run("check x.toml").refuses(&[
        "`attack_die` is declared twice",
        "a.rules:2",
        "b.rules:2",
        "neither file uses",
    ]);
    sandbox.write("b.rules", format!("use a.rules\n{}", die(10)));
    assert_exact(&[sandbox.results(EXACT).first("hit")], &[0.1]);
}

#[test]
fn a_long_chain_of_files_is_refused() {
    let sandbox = with_files(&[("main.rules", "use \"0.rules\"")]);
    (0..200).for_each(|file| sandbox.write(&format!("{file}.rules"), format!("use \"{}.rules\"", file + 1)));
    sandbox.run("check x.toml").refuses(&["100 files of rules"]);
}

#[test]
fn the_page_has_each_files_text_but_no_folder_of_the_machine() {
    let sandbox = with_files(&[("lib/house.rules", "use d20\n# The house's own")]);
    let path = sandbox.path("lib/house.rules").display().to_string().replace('\\', "/");
    sandbox.write("main.rules", format!("use \"{path}\""));
    sandbox.run("run x.toml --format html --trials 100").exits(0);
    let page = sandbox.read("reports/x/index.html");
    assert!(page.contains("The house's own") && page.contains("fn attack_die()"));
    assert!(!page.contains("lib/house"));
}
