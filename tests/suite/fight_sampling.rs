//! Holds each path of the sampler of fights against closed forms, and checks `explain --trace`.

use crate::chance::{Basis, shares_agree};
use crate::sandbox::{Sandbox, Table};

const FIGHTS: f64 = 100_000.0;

/// Hits for 1 with an even chance.
const COIN: &str = "outcomes miss, hit
input defender.hp: int = 1
output damage: int
if chance(50%) { result miss }
damage = 1
result hit";

/// Always 1, but the ranges cannot show it, so each fight gets a clock of its own.
const ONE_BY_THE_CLOCK: &str = "every = 'if hit and damage == 0 { 5 } else { 1 }'";

fn sampled(rules: &str, scenario: &str) -> Table {
    Sandbox::with_rules(rules, scenario).results("--method sample")
}

#[track_caller]
fn assert_shares(table: &Table, expected: &[(&str, f64)]) {
    for &(column, share) in expected {
        let found = table.first(column);
        assert!(
            shares_agree((found, Basis::Trials(FIGHTS)), (share, Basis::Exact)),
            "{column}: {found}, not {share}"
        );
    }
}

/// Within five standard errors.
#[track_caller]
fn assert_means(table: &Table, expected: &[(&str, f64)]) {
    for &(column, mean) in expected {
        let found = table.first(column);
        let error = table.first(&format!("{column}_sd")) / FIGHTS.sqrt();
        assert!((found - mean).abs() <= 5.0 * error + 1e-9, "{column}: {found}, not {mean}");
    }
}

/// The same fight by one schedule and by clocks.
fn on_both_paths(rules: &str, scenario: &str) -> [Table; 2] {
    [sampled(rules, scenario), sampled(rules, &format!("{scenario}\n{ONE_BY_THE_CLOCK}"))]
}

#[test]
fn who_strikes_first_decides_a_duel_of_one_blow() {
    // A round ends the fight with a chance of 3/4: 1/2 for whoever is first, and 1/4 for the other.
    let cases = [
        ("attacker", 2.0 / 3.0, 0.0, 4.0 / 3.0),
        ("defender", 1.0 / 3.0, 0.0, 2.0 / 3.0),
        ("random", 0.5, 0.0, 1.0),
        ("together", 1.0 / 3.0, 1.0 / 3.0, 4.0 / 3.0),
    ];
    for (first, win, draw, strikes) in cases {
        for table in on_both_paths(COIN, &format!("[fight]\nhp = 'defender.hp'\nfirst = '{first}'")) {
            assert_shares(&table, &[("win", win), ("draw", draw), ("lose", 1.0 - win - draw)]);
            assert_means(&table, &[("strikes", strikes), ("duration", 1.0 / 3.0), ("hp_left", win)]);
            assert_means(&table, &[("damage_total", win + draw)]);
        }
    }
}

#[test]
fn strikes_and_the_limit_leave_a_fight_undecided() {
    for table in on_both_paths(COIN, "[fight]\nhp = 1\nstrikes = { attacker = 2, defender = 1 }") {
        assert_shares(&table, &[("win", 0.625), ("lose", 0.25), ("undecided", 0.125)]);
        assert_means(&table, &[("strikes", 1.25), ("duration", 0.25)]);
    }
    for table in on_both_paths(COIN, "[fight]\nhp = 1\nlimit = 1.5\nstart = { defender = 0.5 }") {
        assert_shares(&table, &[("win", 0.625), ("lose", 0.25), ("undecided", 0.125)]);
        assert_means(&table, &[("duration", 0.25 * 0.5 + 0.125 * 1.0 + 0.125 * 1.5)]);
    }
}

#[test]
fn a_delay_may_depend_on_the_attack() {
    // Three hits, of which the last is followed by no delay, and three misses on average.
    let passive = "[fight]\nhp = 3\nstrikes = { defender = 0 }\nevery = 'if hit { 2 + damage } else { 0.5 }'";
    assert_means(&sampled(COIN, passive), &[("strikes", 6.0), ("duration", 2.0 * 3.0 + 3.0 * 0.5)]);

    // Each strikes until it misses, so the attacker wins unless it misses more often before its second hit. Both
    // miss k times with a chance of (k + 1) / 2^(k + 2), and equally often with 5/27.
    let table = sampled(COIN, "[fight]\nhp = 2\nevery = 'if hit { 0 } else { 1 }'");
    assert_shares(&table, &[("win", 16.0 / 27.0), ("lose", 11.0 / 27.0)]);
}

#[test]
fn long_fights_keep_their_state_as_the_troop_closes_ranks() {
    // Every third hit is a crit, and the fight ends at the tenth, so a mixed-up column would show.
    let rules = "outcomes miss, hit, crit
        input defender.hp: int = 60
        state attacker.hits: int = 0 in 0 to 2
        state attacker.is_odd: bool = false
        output damage: int
        output odd: float
        if chance(80%) { result miss }
        attacker.is_odd = not attacker.is_odd
        if attacker.is_odd { odd = 0.5 }
        if attacker.hits == 2 {
            attacker.hits = 0
            damage = 4
            result crit
        }
        attacker.hits += 1
        damage = 1
        result hit";
    for table in on_both_paths(rules, "[fight]\nhp = 'defender.hp'\nstrikes = { defender = 0 }") {
        assert_means(&table, &[("strikes", 150.0), ("duration", 149.0)]);
        for (column, only) in [("damage_total", 60.0), ("odd_total", 7.5), ("defender_hp_left", 0.0)] {
            assert_eq!(
                [table.first(&format!("{column}_min")), table.first(&format!("{column}_max"))],
                [only; 2]
            );
        }
        let strikes = table.first("strikes");
        for (column, in_a_fight) in [("hit", 20.0), ("crit", 10.0), ("damage", 60.0)] {
            assert!((table.first(column) * strikes - in_a_fight).abs() < 1e-6, "{column}");
        }
    }
}

#[test]
fn thirds_of_float_hit_points_add_up() {
    let rules = "outcomes miss, hit\noutput damage: float\nif chance(50%) { result miss }\ndamage = 10 / 3\nresult hit";
    let table = sampled(rules, "[fight]\nhp = 10\nstrikes = { defender = 0 }");
    assert_means(&table, &[("strikes", 6.0), ("damage_total", 10.0), ("defender_hp_left", 0.0)]);
    assert_eq!(table.first("strikes_min"), 3.0);
}

#[test]
fn down_may_be_any_condition_on_state_and_the_clock() {
    let rules = "outcomes miss, hit
        state defender.marks: int = 0 in 0 to 9
        input context.time: float = 0
        output damage: int
        if chance(50%) or context.time < 2 { result miss }
        defender.marks += 1
        result hit";
    let fight = "[fight]\nclock = 'context.time'\nstrikes = { defender = 0 }";
    let down = "down = 'defender.marks * defender.marks == 9'";
    let by_the_clock = "every = 'if defender.marks > 8 { 5 } else { 1 }'";
    for every in ["", by_the_clock] {
        let table = sampled(rules, &format!("{fight}\n{down}\n{every}"));
        assert_shares(&table, &[("win", 1.0)]);
        assert_means(&table, &[("strikes", 2.0 + 6.0)]);
    }
}

#[test]
fn a_fighter_that_begins_down_ends_the_fight_at_once() {
    let table = sampled(COIN, "[fight]\nhp = { attacker = 0, defender = 4 }");
    assert_shares(&table, &[("lose", 1.0)]);
    assert_means(&table, &[("strikes", 0.0), ("duration", 0.0), ("defender_hp_left", 4.0)]);
}

#[test]
fn changes_made_together_are_merged() {
    // Each round reports what the one before it left. A number takes both changes, a truth either, and a word the
    // defender's.
    let rules = "outcomes miss, hit
        input attacker.colour: text = \"none\"
        state context.count: int = 0
        state context.weight: float = 0
        state context.seen: bool = false
        state context.colour: text = \"none\"
        output damage: int
        output count: int
        output weight: float
        output seen: int
        output blue: int
        count = context.count
        weight = context.weight
        if context.seen { seen = 1 }
        if context.colour == \"blue\" { blue = 1 }
        if chance(50%) { result miss }
        context.count += 3
        context.weight += 0.25
        context.seen = true
        context.colour = attacker.colour
        result hit";
    let scenario =
        "attacker.colour = 'red'\ndefender.colour = 'blue'\n[fight]\nfirst = 'together'\nstrikes = 2";
    let table = sampled(rules, scenario);
    assert_means(
        &table,
        &[("count_total", 3.0), ("weight_total", 0.25), ("seen_total", 0.75), ("blue_total", 0.5)],
    );
}

#[test]
fn a_share_counts_fights() {
    let scenario =
        "[metrics]\nquick = 'share(win and strikes <= 2 and duration < 9 and hp_left == 1)'\n[fight]\nhp = 1";
    for table in on_both_paths(COIN, scenario) {
        assert_shares(&table, &[("quick", 0.5 + 0.125)]);
    }
}

#[test]
fn errors_are_the_same_on_any_number_of_threads() {
    let runaway = "outcomes hit
        state attacker.rage: int = 0 in 0 to 5000
        output damage: int
        attacker.rage += d100
        result hit";
    let dividing = "outcomes hit
        state attacker.left: int = 40 in -9 to 40
        output damage: int
        attacker.left = max(0, attacker.left - d6)
        damage = 100 div attacker.left
        result hit";
    let huge = "outcomes hit\noutput damage: float\ndamage = d4 * 1e307\nresult hit";
    let cases = [
        (runaway, "", "past its bounds of 0 to 5000"),
        (dividing, "", "division by zero"),
        (huge, "", "total over a fight grows too large"),
        (COIN, "every = 1e308", "time grows too large"),
    ];
    for (rules, keys, message) in cases {
        let sandbox = Sandbox::with_rules(rules, &format!("[fight]\nstrikes = 10_000\n{keys}"));
        let [one, three] = [1, 3].map(|threads| {
            sandbox
                .run(&format!("check x.toml --method sample --threads {threads}"))
                .refuses(&[message])
                .stderr
        });
        assert_eq!(one, three);
    }
}

#[test]
fn threads_change_no_digit() {
    let rules = COIN.replace("damage: int", "damage: float").replace("damage = 1", "damage = uniform(0, 2)");
    let sandbox = Sandbox::with_rules(&rules, "[fight]\nhp = 3\nfirst = 'random'\nevery = '1 + damage'");
    let [one, three] = [1, 3].map(|threads| {
        sandbox.results(&format!("--method sample --threads {threads}"));
        [sandbox.read("reports/x/results.csv"), sandbox.read("reports/x/distributions.csv")]
    });
    assert!(one == three);
}

const STANCES: &str = "outcomes miss, hit
state attacker.stance: low | high = low
state defender.mark: text = \"\"
output damage: int
if attacker.stance == low {
    attacker.stance = high
    result miss \"winding up\"
}
attacker.stance = low
defender.mark = \"Bruised\"
damage = 4
result hit";

/// The lines that `explain` prints, with single spaces.
fn traced(rules: &str, scenario: &str, flags: &str) -> Vec<String> {
    let ran = Sandbox::with_rules(rules, scenario).run(&format!("explain x.toml {flags}")).exits(0);
    ran.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_trace_tells_each_blow() {
    let lines = traced(STANCES, "[fight]\nhp = 3\nevery = { attacker = 1.5, defender = 2 }", "--trace 1");
    let expected = [
        "Fight 1",
        "time striker outcome damage changes",
        "0 attacker miss: winding up 0 attacker.stance low → high",
        "0 defender miss: winding up 0 defender.stance low → high",
    ];
    assert_eq!(lines[2..6], expected);
    for part in ["1.5 attacker hit 4 ", "high → low", "defender.mark \"\" → Bruised", " 3 → -1"] {
        assert!(lines[6].contains(part), "no `{part}` in {}", lines[6]);
    }
    assert_eq!(
        lines[7..],
        ["The attacker wins, after 2 attacks by the attacker and 1 attack by the defender."]
    );
}

#[test]
fn a_long_trace_is_cut_in_the_middle() {
    let lines = traced(STANCES, "[fight]\nstrikes = 1000", "--trace 1");
    assert_eq!(lines[4 + 50], "… 1,900 attacks left out");
    assert!(lines[4 + 100].starts_with("999 defender hit"), "{}", lines[4 + 100]);
    assert!(lines[4 + 101].starts_with("Undecided: neither has a strike left"));
    let lines = traced(STANCES, "[fight]\nlimit = 2.5", "--trace 1");
    assert!(lines[4 + 6].starts_with("Undecided at the limit of 2.5"));
}

#[test]
fn traced_fights_differ_and_follow_the_seed() {
    let [first, again, other] =
        [1, 1, 2].map(|seed| traced(COIN, "[fight]\nhp = 2", &format!("--trace 40 --seed {seed}")));
    assert_eq!(first, again);
    assert_ne!(first, other);
    let count = |start: &str| first.iter().filter(|line| line.starts_with(start)).count();
    assert_eq!(count("The attacker wins") + count("The attacker loses"), 40);
    assert!(count("The attacker wins") > 0 && count("The attacker loses") > 0);
}

#[test]
fn a_trace_needs_a_fight_and_has_a_limit() {
    Sandbox::new().run("explain d20 --trace 1").refuses(&["no `[fight]`"]);
    Sandbox::with_rules(COIN, "[fight]\nhp = 1")
        .run("explain x.toml --trace 101")
        .refuses(&["limit of 100 fights"]);
}
