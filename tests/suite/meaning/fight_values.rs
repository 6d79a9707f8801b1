//! Times, totals, and stats as a fight begins and ends.

use crate::sandbox::{Sandbox, assert_exact, assert_within, results_of};

const SWORDS: &str =
    "outcomes hit\ninput attacker.speed: float = 1\ninput defender.hp: int = 30\noutput damage: int
    damage = d6\nresult hit\nfight hp = defender.hp";

#[test]
fn times_tie_only_to_rounding() {
    for every in ["10", "'10 + 0 * damage + min(damage, 0)'", "'10 + (damage div 7)'"] {
        let scenario = format!(
            "attacker.speed = 333\ndefender.speed = 334\nfight = {{ start = '1 / attacker.speed', every = {every} }}"
        );
        let results = Sandbox::with_rules(SWORDS, &scenario).results("");
        assert_within(&results.numbers("win_exact"), &[0.4024], 0.00005);
    }
    // The attacker's 1,701st blow and the defender's 101st are both due at 100, and a tie goes to `first`.
    let rules = "outcomes hit\noutput damage: int\ndamage = 1\nresult hit";
    for (first, win) in [("attacker", 1.0), ("defender", 0.0)] {
        let scenario = format!(
            "[fight]\nhp = {{ attacker = 101, defender = 1701 }}\nevery = {{ attacker = '1 / 17', defender = 1 }}\nfirst = '{first}'"
        );
        let results = Sandbox::with_rules(rules, &scenario).results("--trials 100");
        assert_eq!(["win", "win_exact"].map(|column| results.first(column)), [win; 2]);
    }
}

#[test]
fn a_total_of_fractions_has_no_dust() {
    for (blow, blows, total) in
        [("0.2", 50, "10"), ("10 / 3", 3, "10"), ("100.1", 5000, "500500"), ("1e-13", 10, "0.99e-12")]
    {
        let rules = format!("outcomes hit\noutput damage: float\ndamage = {blow}\nresult hit");
        let scenario = format!(
            "fight.strikes = {{ attacker = {blows}, defender = 0 }}\nmetrics.full = 'share(damage_total >= {total})'"
        );
        for method in ["exact", "sample"] {
            let results =
                Sandbox::with_rules(&rules, &scenario).results(&format!("--trials 100 --method {method}"));
            assert_eq!(results.first("full"), 1.0, "{blow} by {method}");
        }
    }
}

const ARMIES: &str = "outcomes miss, hit
    input attacker.hits_on: int = 1
    state attacker.infantry: int = 0 in 0 to 30
    state attacker.tanks: int = 0 in 0 to 30
    let hits = count(attacker.infantry of d6 <= attacker.hits_on) + count(attacker.tanks of d6 <= 3)
    let cheap = min(hits, defender.infantry)
    defender.infantry -= cheap
    defender.tanks -= min(hits - cheap, defender.tanks)
    if hits == 0 { result miss }
    result hit";
const BATTLE: &str = "attacker = { infantry = 6, tanks = 2 }\ndefender = { infantry = 8, hits_on = 2 }
    fight = { first = 'together', down = 'defender.infantry + defender.tanks == 0' }";

#[test]
fn a_changing_stat_that_stands_alone_must_say_when_it_is_read() {
    let with = |metric: &str| Sandbox::with_rules(ARMIES, &format!("{BATTLE}\nmetrics.m = '{metric}'"));
    for metric in [
        "share(attacker.tanks == 2)",
        "(2 - attacker.tanks) * 6",
        "share(win and attacker.tanks > 1)",
        "win * if attacker.tanks > 1 { 1 } else { 0 }",
    ] {
        assert_eq!(with(metric).run("check x.toml").offer(), "end(attacker.tanks)");
    }
    let left = with("mean(attacker.tanks where win)");
    left.replace("x.toml", "attacker.tanks where", &format!("{} where", left.run("check x.toml").offer()));
    assert_within(&left.results("").numbers("m"), &[1.807], 0.0005);
    assert_within(&left.results("--method sample").numbers("m"), &[1.807], 0.01);
    assert_exact(&with("start(attacker.tanks) + 0 * win").results("").numbers("m"), &[2.0]);
    assert_exact(&with("mean(attacker.tanks + 0 * strikes where win)").results("").numbers("m"), &[2.0]);

    let rage = "rules = 'd20'\nattacker.damage_bonus = 'if attacker.hp < 15 { 20 } else { 3 }'\n[fight]";
    let sandbox = Sandbox::with(&[("x.toml", rage)]);
    sandbox.replace("x.toml", "attacker.hp", &sandbox.run("check x.toml").offer());
    assert_eq!(
        sandbox.results("--method exact").rows,
        results_of("rules = 'd20'\n[fight]", "--method exact").rows
    );
}

#[test]
fn end_reads_each_kind_of_state_and_hit_points_below_zero() {
    let rules = "outcomes hit\ninput defender.hp: int = 10\nfight hp = defender.hp\noutput damage: float
        state attacker.angry: bool = false\nstate attacker.stance: calm | wild = calm
        damage = 3.5\nif chance(0.5) { attacker.angry = true\nattacker.stance = wild }\nresult hit";
    // The attacker wins with its third blow, after two of the defender's.
    for (metric, expected) in [
        ("share(end(attacker.angry))", 0.875),
        ("share(end(defender.stance) == wild)", 0.75),
        ("share(end(attacker.angry) and not end(defender.angry))", 0.875 * 0.25),
        ("end(attacker.hp)", 3.0),
        ("start(defender.hp) - end(defender.hp) + defender_hp_left", 10.0),
    ] {
        let sandbox = Sandbox::with_rules(rules, &format!("metrics.m = '{metric}'\n[fight]"));
        assert_exact(&sandbox.results("").numbers("m"), &[expected]);
        assert_within(&sandbox.results("--method sample").numbers("m"), &[expected], 0.007);
    }
    let overkill = Sandbox::with_rules(
        SWORDS,
        "defender.hp = 1\nmetrics.m = 'end(defender.hp) + defender_hp_left'\n[fight]",
    );
    assert_exact(&overkill.results("").numbers("m"), &[-2.5]);
    assert_within(&overkill.results("--method sample").numbers("m"), &[-2.5], 0.03);
    let one_attack = Sandbox::with_rules(rules, "metrics.m = 'share(end(attacker.angry))'");
    assert_exact(&one_attack.results("").numbers("m"), &[0.5]);
}

#[test]
fn rules_may_read_a_stat_as_the_fight_began() {
    let rules = "outcomes hit\ninput defender.hp: int = 60\nfight hp = defender.hp\noutput damage: int
        let end = 2 * defender.hp <= start(defender.hp)\ndamage = if end { 30 } else { 10 }\nresult hit";
    assert_eq!(Sandbox::with_rules(rules, "[kill]").results("--trials 100").first("attacks"), 4.0);
}

#[test]
fn elapsed_runs_to_when_the_attacker_would_next_strike() {
    let rules = "outcomes hit\ninput defender.hp: int = 20\nfight hp = defender.hp\noutput damage: int\ndamage = 5\nresult hit";
    for (keys, duration, elapsed) in [
        ("", 3.0, 4.0),
        ("every = 2\nlimit = 7", 6.0, 7.0),
        ("every = 2\nlimit = 3", 3.0, 3.0),
        ("every = { attacker = 10, defender = 1 }", 3.0, 10.0),
        ("strikes = { attacker = 2 }", 3.0, 2.0),
        ("every = 'defender.hp'", 30.0, 31.0),
        (
            "every = { attacker = 'defender.hp', defender = 100 }\nstrikes = { attacker = 2, defender = 2 }",
            100.0,
            25.0,
        ),
        (
            "every = '10 / (defender.hp - 1)'\nstart = { defender = 100 }",
            10.0 / 14.0 + 10.0 / 9.0 + 2.5,
            10.0 / 14.0 + 10.0 / 9.0 + 2.5,
        ),
    ] {
        let results = Sandbox::with_rules(rules, &format!("[fight]\n{keys}")).results("--trials 2000");
        let found = ["duration", "elapsed", "elapsed_exact"].map(|column| results.first(column));
        assert_exact(&found, &[duration, elapsed, elapsed]);
    }
    // Each of two attacks hits with 0.6 for 8.5, and crits with 0.05 for 13.
    let round = "rules = 'd20'\nattacker = { bonus = 7, weapon = '1d8+4', attacks = 2 }\ndefender.hp = 7\n[fight]\n[metrics]";
    let sandbox = Sandbox::with(&[("x.toml", &format!("{round}\ndps = 'damage_total / duration'"))]);
    sandbox.run("check x.toml").exits(0).warns("divide by `elapsed`");
    sandbox.replace("x.toml", "duration", "elapsed");
    assert_exact(&sandbox.results("").numbers("dps"), &[11.5]);
    assert_eq!(results_of(&format!("{round}\nelapsed = 7"), "--method exact").first("elapsed"), 7.0);
}

#[test]
fn state_is_not_read_after_one_attack_of_a_kill() {
    let rules = "outcomes hit\nstate attacker.tanks: int = 2 in 0 to 2\noutput damage: int\n\
        attacker.tanks = max(0, attacker.tanks - 1)\ndamage = 5 + attacker.tanks\nresult hit";
    for metric in ["end(attacker.tanks)", "share(attacker.tanks == 2)"] {
        let sandbox = Sandbox::with_rules(rules, &format!("metrics.m = '{metric}'\nkill.hp = 20"));
        let strikes = sandbox.run("check x.toml").offer();
        sandbox.write(
            "x.toml",
            format!("rules = 'x.rules'\nmetrics.m = 'end(attacker.tanks)'\n[fight]\nhp = 20\n{strikes}"),
        );
        assert_eq!(sandbox.results("--method exact").numbers("m"), [0.0]);
    }
}
