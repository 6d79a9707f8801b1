//! Builds with rules of their own.

use crate::page_inputs::rows;
use crate::sandbox::{Sandbox, Table, assert_exact};

/// Hits on `aim` of a d10's faces, for `power`.
const OLD: &str = "outcomes miss, hit
    input attacker.aim: int = 5 in 0 to 10
    input attacker.power: int = 4
    input defender.hp: int = 8
    derived faces: int
    output damage: int
    output noise: int
    faces = attacker.aim
    noise = 1
    if d10 > faces { result miss \"wide\" }
    damage = attacker.power
    result hit";

/// A d20 in its place, and armour. All that can be is declared in another order.
const NEW: &str = "outcomes hit, miss
    input defender.armour: int = 1
    input defender.hp: int = 8
    input attacker.power: int = 6
    input attacker.aim: int = 5 in 0 to 20
    derived through: int
    derived faces: float
    output noise: int
    output damage: int
    fn after_armour() -> int { return attacker.power - defender.armour }
    through = after_armour()
    faces = attacker.aim / 2
    noise = 7
    let die = d20
    if die <= attacker.aim { damage = through\nresult hit \"clean\" }
    if die == 20 { result miss \"fumble\" }
    result miss \"wide\"";

const AIMS: &str = "[[sweep]]\nstat = 'attacker.aim'\nvalues = [4, 8]";

/// The builds `old` and `new`, of which the latter has `settings`.
fn patched(scenario: &str, settings: &str) -> Sandbox {
    let builds = format!("[[build]]\nname = 'old'\n[[build]]\nname = 'new'\nrules = 'new.rules'\n{settings}");
    let sandbox = Sandbox::with_rules(OLD, &format!("trials = 2000\n{scenario}\n{builds}"));
    sandbox.write("new.rules", NEW);
    sandbox
}

#[test]
fn each_build_runs_its_own_rules_with_their_defaults() {
    let sandbox = patched(&format!("compare.by = 'damage'\n{AIMS}"), "defender.armour = 3");
    let results = sandbox.results("");
    assert_exact(&results.numbers("hit_exact"), &[0.4, 0.8, 0.2, 0.4]);
    assert_exact(&results.numbers("damage_exact"), &[1.6, 3.2, 0.6, 1.2]);
    assert_exact(&results.numbers("noise"), &[1.0, 1.0, 7.0, 7.0]);
    assert_eq!(results.texts("faces"), ["4", "8", "2", "4"]);
    assert_eq!(results.texts("through"), ["", "", "3", "3"]);
    assert_exact(&sandbox.table("compare").numbers("delta"), &[0.0, 0.0, -1.0, -2.0]);

    sandbox.results("--set attacker.aim=4");
    let reasons = sandbox.table("reasons");
    let mut rows: Vec<String> =
        reasons.rows.iter().map(|row| [0, 2, 3, 5].map(|at| &*row[at]).join(" ")).collect();
    rows.sort();
    assert_eq!(
        rows,
        [
            "new hit clean 0.2",
            "new miss fumble 0.05",
            "new miss wide 0.75",
            "old hit  0.4",
            "old miss wide 0.6"
        ]
    );
}

#[test]
fn a_value_need_suit_only_the_rules_of_its_own_build() {
    let sandbox = patched("[[build]]\nname = 'first'\nrules = 'new.rules'", "attacker.aim = 15");
    assert_exact(&sandbox.results("--method exact").numbers("hit"), &[0.25, 0.5, 0.75]);
    patched("[attacker]\naim = 15", "").run("check x.toml").refuses(&["takes 0 to 10"]);
}

#[test]
fn a_stat_of_one_builds_rules_may_be_swept_and_read_by_formulas() {
    let scenario =
        "metrics.soaked = 'hit * defender.armour'\n[[sweep]]\nstat = 'defender.armour'\nvalues = [0, 2]";
    let results = patched(scenario, "").results("--method exact");
    assert_exact(&results.numbers("damage"), &[2.0, 2.0, 1.5, 1.0]);
    assert_exact(&results.numbers("soaked"), &[0.0, 1.0, 0.0, 0.5]);
    let in_old = "[[build]]\nname = 'wrong'\ndefender.armour = 2";
    patched(in_old, "").run("check x.toml").refuses(&["this build's rules have no input `defender.armour`"]);
}

#[test]
fn kills_weights_expectations_and_solve_follow_the_build() {
    let questions = "kill.hp = 'defender.hp'\nmetrics.big = 'share(damage >= 5)'
        compare = { by = 'damage', weights = ['attacker.aim', 'defender.armour'] }
        [[expect]]\nthat = 'attacker.power == 6 and delta < 0'\nwhere = 'build == \"new\"'";
    let sandbox = patched(questions, "");
    let results = sandbox.results("");
    // Two hits of 4 or of 5 kill.
    assert_exact(&results.numbers("attacks"), &[4.0, 8.0]);
    assert_exact(&results.numbers("big"), &[0.0, 0.25]);
    assert_exact(&sandbox.table("weights").numbers("weight"), &[0.4, 0.0, 0.25, -0.25]);
    sandbox.run("check x.toml --set attacker.power=5").exits(1).prints("the worst for new");

    let solved =
        sandbox.run("solve x.toml --for attacker.aim=0..10 --until 'hit >= 40%' --method exact").exits(0);
    let rows: Vec<Vec<&str>> = solved.stdout.lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(
        rows.contains(&vec!["old", "4", "40.00%"]) && rows.contains(&vec!["new", "8", "40.00%"]),
        "{rows:?}"
    );
}

#[test]
fn explain_takes_the_first_build_or_the_one_that_is_picked() {
    let sandbox = patched("", "");
    sandbox.run("explain x.toml").exits(0).prints("faces = attacker.aim\n").prints("50.00%");
    sandbox.run("explain x.toml --set build=NEW").exits(0).prints("through = 5").prints("miss: fumble");
}

#[test]
fn a_fight_may_gain_state() {
    let plain = "outcomes hit\ninput defender.hp: int = 9\ninput context.ground: int = 0\noutput damage: int
        damage = 3 + context.ground\nresult hit";
    let raging = "outcomes hit\nstate attacker.rage: int = 0\ninput context.ground: int = 0\ninput defender.hp: int = 9
        output damage: int\nattacker.rage += 4\ndamage = attacker.rage + context.ground\nresult hit";
    let builds =
        "[[build]]\nname = 'plain'\n[[build]]\nname = 'raging'\nrules = 'rage.rules'\nattacker.rage = 1";
    let run = |questions: &str| {
        let sandbox = Sandbox::with_rules(plain, &format!("trials = 100\n{questions}\n{builds}"));
        sandbox.write("rage.rules", raging);
        sandbox.run("run x.toml --format csv,html").exits(0);
        (sandbox.table("results"), sandbox.read("reports/x/index.html"))
    };
    // 3 + 3 + 3 against two blows of 2; then 5 + 9 against one blow of 4 - 1.
    let (fight, page) = run("[fight]\nhp = 'defender.hp'\ncontext.ground.defender = -1");
    assert_exact(&fight.numbers("strikes"), &[3.0, 2.0]);
    assert_exact(&fight.numbers("hp_left"), &[5.0, 6.0]);
    assert!(page.contains("<strong>plain: </strong><span class=\"muted\">not in its rules"), "{page}");
    let (kill, page) = run("[kill]\nhp = 14");
    assert_exact(&kill.numbers("attacks"), &[5.0, 2.0]);
    assert!(
        page.contains("those of the first attack") && page.contains("independent and identical"),
        "{page}"
    );
}

#[test]
fn each_builds_warnings_point_into_its_own_rules() {
    let rules = |caution: &str| format!("outcomes hit\nif d2 == 1 {{ warn \"{caution}\" }}\nresult hit");
    let sandbox = Sandbox::with_rules(
        &rules("old doubt"),
        "[[build]]\nname = 'a'\n[[build]]\nname = 'b'\nrules = 'b.rules'",
    );
    sandbox.write("b.rules", rules("new doubt"));
    let said = sandbox.run("check x.toml --method exact").exits(0).stderr;
    let (old, new) = said.split_once("new doubt").unwrap();
    assert!(old.contains("x.rules") && old.contains("for 1 point at build = a"), "{said}");
    assert!(new.contains("b.rules") && new.contains("for 1 point at build = b"), "{said}");
}

#[test]
fn rules_that_do_not_fit_the_first_builds_are_refused() {
    for (from, to, message) in [
        (
            "output noise: int",
            "output noise: int\noutput heat: int",
            "the first build's rules have no output `heat`",
        ),
        ("output noise: int", "let noise = 0", "these rules have no output `noise`"),
        ("output noise: int", "output noise: float", "`noise` is `float` here, but `int`"),
        ("faces: float", "faces: bool", "`faces` is `bool` here, but `int`"),
    ] {
        let sandbox = patched("", "");
        let faces = if to.contains("bool") { "true" } else { "1" };
        sandbox.write("new.rules", NEW.replace(from, to).replace("attacker.aim / 2", faces));
        sandbox.run("check x.toml").refuses(&[message, "new.rules"]);
    }
}

#[test]
fn an_input_that_the_patch_renamed_is_not_dropped_in_silence() {
    let sandbox = patched("[attacker]\npower = 9", "");
    sandbox.write("new.rules", NEW.replace("attacker.power", "attacker.might"));
    let ran = sandbox.run("check x.toml").refuses(&["no input `attacker.power`", "in the build `new`"]);
    let line = ran.offer();
    assert_eq!(line, "attacker.might = \"attacker.power\"");
    sandbox.replace("x.toml", "rules = 'new.rules'", &format!("rules = 'new.rules'\n{line}"));
    let unchanged = patched("[attacker]\npower = 9", "").results("--method exact").numbers("damage");
    assert_eq!(sandbox.results("--method exact").numbers("damage"), unchanged);
}

#[test]
fn the_report_names_each_builds_rules_and_defaults() {
    let sandbox = patched("", "");
    sandbox.run("run x.toml --format html,json").exits(0).prints("x and new rules");
    let page = sandbox.read("reports/x/index.html");
    assert!(rows(&page, "Each build")[2].starts_with("new|new.rules|"));
    for part in [
        "<dt>attacker.power</dt><dd><strong>old: </strong>4<br><strong>new: </strong>6</dd>",
        "<dt>attacker.aim</dt><dd>5</dd>",
    ] {
        assert!(page.contains(part), "no `{part}` in {page}");
    }
    let json = sandbox.read("reports/x/results.json");
    assert!(json.contains(r#""patches":[{"build":"new","rules":"new.rules","tables":{}}]"#), "{json}");
}

#[test]
fn a_build_of_quest_gives_what_a_scenario_of_its_rules_gives() {
    let sandbox = Sandbox::new();
    sandbox.run("new x --example quest").exits(0);
    let rules = sandbox.read("quest/quest.rules").replace("blow *= 2", "blow += attacker.edge");
    sandbox.write("quest/1.1.rules", rules.replacen("input ", "input attacker.edge: int = 3\ninput ", 1));
    let scenario = sandbox.read("x.toml");
    let wins = |scenario: String| -> Table {
        sandbox.write("x.toml", scenario);
        sandbox.results("--method exact --set vars.level=1 --set class=Mage --set monster=Goblin")
    };
    let apart = [scenario.clone(), scenario.replace("quest.rules", "1.1.rules")]
        .map(|alone| wins(alone).first("win"));
    assert!(apart[0] > apart[1]);
    let builds = "[[build]]\nname = '1.0'\n[[build]]\nname = '1.1'\nrules = 'quest/1.1.rules'";
    assert_exact(&wins(format!("{scenario}\n{builds}")).numbers("win"), &apart);
}

#[test]
fn aggregates_take_each_point_from_its_own_build() {
    let questions = "compare.by = 'hit'
        [metrics]\nusual = 'mean(hit over attacker.aim)'
        strength = 'max(attacker.power over attacker.aim)'\ntypical = 'mean(attacker.power * hit over build)'";
    let guard = "[[expect]]\nthat = 'mean(delta over attacker.aim) >= -25%'";
    let sandbox = patched(&format!("{questions}\n{AIMS}\n{guard}"), "");
    sandbox
        .run("run x.toml --format csv")
        .exits(1)
        .prints("for new: change in hit chance averaged over attacker aim is -30 pp");
    let results = sandbox.table("results");
    assert_exact(&results.numbers("usual"), &[0.6, 0.6, 0.3, 0.3]);
    // Only the rules' defaults tell the builds apart.
    assert_exact(&results.numbers("strength"), &[4.0, 4.0, 6.0, 6.0]);
    assert_exact(&results.numbers("typical"), &[1.4, 2.8, 1.4, 2.8]);
}

#[test]
fn a_search_tells_builds_apart_whose_inputs_are_equal() {
    let questions =
        "[attacker]\npower = 4\n[defender]\narmour = -6\n[[sweep]]\nstat = 'attacker.aim'\nfrom = 1\nto = 10
        [compare]\nby = 'damage'\nacross = ['attacker.aim', 'build']\nwhere = 'attacker.aim <= 8'\ntop = 4";
    // 0.4 for each point of aim under the old rules, and 0.5 under the new.
    let sandbox = patched(questions, "");
    sandbox.run("run x.toml --format csv,html").exits(0);
    let ranking = sandbox.table("ranking");
    assert_eq!(ranking.texts("build"), ["new", "new", "old", "new", "old"]);
    assert_exact(&ranking.numbers("value"), &[4.0, 3.5, 3.2, 3.0, 0.4]);
    sandbox.results("--method sample --trials 20000");
    assert_eq!(sandbox.table("ranking").texts("build")[..2], ["new", "new"]);
}

#[test]
fn other_rules_draw_other_bits_whichever_builds_run() {
    let sandbox = patched("[[build]]\nname = 'same'\nrules = 'x.rules'", "");
    sandbox.write("new.rules", OLD);
    let hits = sandbox.results("--method sample").numbers("hit");
    assert!(hits[0] == hits[1] && hits[1] != hits[2], "{hits:?}");
    assert_eq!(sandbox.results("--method sample --set build=new").numbers("hit"), hits[2..]);
}

#[test]
fn points_are_spent_within_the_bounds_of_every_builds_rules() {
    let spend = "[[sweep]]\nspend = 8\nstep = 4\non = ['attacker.aim', 'attacker.power']";
    // The old rules end at an aim of 10, and the new at 20.
    let sandbox = patched(spend, "attacker.aim = 2");
    sandbox.run("run x.toml --method exact --format csv").exits(0).warns("left out 1 step of `points`");
    let results = sandbox.table("results");
    assert_eq!(results.texts("points"), ["4 + 4", "0 + 8", "4 + 4", "0 + 8"]);
    assert_exact(&results.numbers("damage"), &[0.9 * 8.0, 0.5 * 12.0, 0.3 * 9.0, 0.1 * 13.0]);

    // What the new rules make of the old build's aim is beside the point.
    let sandbox = patched(spend, "attacker.aim = 2");
    sandbox.write("new.rules", NEW.replace("5 in 0 to 20", "20 in 0 to 20"));
    assert_eq!(sandbox.results("--method exact").rows.len(), 4);
}
