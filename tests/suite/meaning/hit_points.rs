//! What falls in a fight or a kill, and when a fighter is down.

use crate::sandbox::{Sandbox, assert_exact, assert_within, results_of};

/// Ten blows of 5 bring it to half, and two of 25 finish it.
const EXECUTE: &str = "outcomes hit\ninput defender.hp: int = 100\noutput damage: int
    damage = if defender.hp <= 50 { 25 } else { 5 }\nresult hit";
/// Each blow deals 5.
const STEADY: &str =
    "outcomes hit\ninput defender.hp: int = 20\noutput damage: int\ndamage = 5\nresult hit\n";

#[test]
fn rules_that_read_hit_points_see_them_fall_once_they_say_so() {
    for (scenario, column) in
        [("kill.hp = 'defender.hp'", "attacks"), ("fight = { hp = 100, strikes.defender = 0 }", "strikes")]
    {
        let sandbox = Sandbox::with_rules(EXECUTE, scenario);
        assert_eq!(sandbox.follow_help("x.rules"), "fight hp = defender.hp");
        assert_eq!(sandbox.results("--trials 1000").first(column), 12.0);
    }
    assert_eq!(
        Sandbox::with_rules(EXECUTE, "kill.hp = 'defender.hp + 0'").results("").first("attacks"),
        20.0
    );
}

#[test]
fn the_rules_down_holds_only_with_their_hit_points() {
    let rules = format!("{STEADY}fight hp = defender.hp\nfight down = defender.hp < 0");
    for (scenario, column, expected) in [
        ("[kill]", "attacks", 5.0),
        ("kill.hp = 'defender.hp'", "attacks", 5.0),
        ("kill.hp = 'defender.hp + 1'", "attacks", 5.0),
        ("kill.hp = 20", "attacks", 4.0),
        ("[fight]", "strikes", 5.0),
        ("fight.hp = 'attacker.hp'", "strikes", 5.0),
        ("fight.hp = 20", "strikes", 4.0),
        ("fight.down = 'defender.hp <= 10'", "strikes", 2.0),
        ("fight = { strikes = { attacker = 9, defender = 0 } }", "strikes", 9.0),
        ("fight = { hp = 'none', strikes = 9 }", "strikes", 9.0),
    ] {
        assert_eq!(
            Sandbox::with_rules(&rules, scenario).results("--trials 100").first(column),
            expected,
            "{scenario}"
        );
    }
    let routed = format!("{STEADY}fight hp = defender.hp\nfight down = defender.hp * 2 <= 20");
    assert_eq!(Sandbox::with_rules(&routed, "[kill]").results("--trials 100").first("attacks"), 2.0);
}

#[test]
fn a_bare_fight_or_kill_is_right_for_each_built_in() {
    let fighter = "{ hp = 10, dice = 2, sides = 4 }";
    let elin = results_of(
        &format!("rules = 'elin'\nattacker = {fighter}\ndefender = {fighter}\n[fight]"),
        "--method exact",
    );
    assert_within(&[elin.first("strikes")], &[8.415], 0.0005);
    for (rules, amount) in [
        ("elin", 1),
        ("d20", 0),
        ("remixed-dungeon", 0),
        ("fire-emblem", 0),
        ("osrs", 0),
        ("pokemon", 0),
        ("wow-classic", 0),
    ] {
        let attacks = |key: &str| {
            results_of(&format!("rules = '{rules}'\n[kill]\n{key}"), "--method exact").first("attacks")
        };
        assert_eq!(attacks(""), attacks(&format!("hp = 'defender.hp + {amount}'")), "{rules}");
    }
}

#[test]
fn state_that_nothing_reads_leaves_a_kill_as_it_is() {
    let rules = "outcomes hit\noutput damage: int\ndamage = d2\n";
    let kill = |more: &str| {
        Sandbox::with_rules(&format!("{rules}{more}\nresult hit"), "kill.hp = 1_000_000").results("")
    };
    let plain = kill("");
    assert_within(&plain.numbers("attacks"), &[1e6 / 1.5], 1.0);
    for more in ["state attacker.rage: int = 0", "state attacker.swings: int = 0\nattacker.swings += 1"] {
        assert_eq!(kill(more).rows, plain.rows);
    }
}

#[test]
fn a_fight_that_would_answer_another_question_is_refused_with_the_line_that_is_meant() {
    let duel = "rules = 'd20'\nattacker.hp = 50\ndefender.hp = 10\n[fight]\n";
    let right = results_of(&format!("{duel}hp = 'defender.hp'"), "--method exact").first("win");
    assert!(right > 0.99 && results_of(duel, "--method exact").first("win") == right);
    for slip in
        ["down = 'attacker.hp <= 0'", "down = '0 >= attacker.hp'", "hp = 30", "hp = 'defender.ac * 2'"]
    {
        let sandbox = Sandbox::with(&[("x.toml", &format!("{duel}{slip}"))]);
        sandbox.replace("x.toml", slip, &sandbox.run("check x.toml").offer());
        assert_exact(&sandbox.results("--method exact").numbers("win"), &[right]);
    }
    let one_sided =
        Sandbox::with(&[("x.toml", "rules = 'd20'\ndefender.hp = 10\n[fight.hp]\nattacker = 50")]);
    one_sided.follow_help("x.toml");
    assert_exact(&one_sided.results("--method exact").numbers("win"), &[right]);
    let endless = Sandbox::with_rules(STEADY, "[fight]");
    endless.follow_help("x.toml");
    assert_eq!(endless.results("--trials 100").first("strikes"), 4.0);
}

#[test]
fn a_race_may_read_the_attacker_in_down_but_an_army_may_not() {
    let rules = |line: &str| format!("outcomes hit\nstate attacker.left: int = 3\n{line}\nresult hit");
    let fight = "[fight]\ndown = 'attacker.left == 0'";
    assert_eq!(
        Sandbox::with_rules(&rules("attacker.left -= 1"), fight).results("--trials 100").first("win"),
        1.0
    );
    let army = Sandbox::with_rules(&rules("defender.left -= 1"), fight);
    assert_eq!(army.run("check x.toml").offer(), "down = \"defender.left == 0\"");
}

#[test]
fn max_hp_caps_healing() {
    let healed = |rules: &str, key: &str| {
        let scenario = format!("[fight]\nhp = 'defender.hp'\nstrikes = 3\n{key}");
        let results = Sandbox::with_rules(rules, &scenario).results("--trials 100");
        ["hp_left", "hp_left_exact", "damage_total"].map(|column| results.first(column))
    };
    let blows = STEADY.replace("= 5", "= -5");
    assert_eq!(healed(&blows, ""), [35.0, 35.0, -15.0]);
    assert_eq!(healed(&blows, "max_hp = 27"), [27.0, 27.0, -7.0]);
    assert_eq!(healed(&blows, "max_hp = 10"), [20.0, 20.0, 0.0]);
    let mends = "outcomes hit\nstate defender.hp: int = 20\noutput damage: int\nattacker.hp += 4\nresult hit
        fight hp = defender.hp\nfight max_hp = 30";
    assert_eq!(healed(mends, ""), [30.0, 30.0, 0.0]);
}
