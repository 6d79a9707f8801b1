//! `[kill]` against closed forms.

use crate::sandbox::{Sandbox, Table, assert_exact, assert_within};

fn fight(damage: &str, kill: &str) -> Sandbox {
    Sandbox::with_rules(
        &format!("outcomes hit\noutput damage: float\ndamage = {damage}\nresult hit"),
        &format!("trials = 200_000\n[kill]\n{kill}"),
    )
}

fn figures(results: &Table) -> [f64; 3] {
    ["attacks", "attacks_p50", "attacks_p95"].map(|column| results.first(column))
}

#[test]
fn overkill_counts() {
    // Three blows of 4 are needed for 9, and one attack in four lands: a negative binomial.
    let results = fight("if chance(0.25) { 4 } else { 0 }", "hp = 9\nwithin = [2, 3, 4]").results("");
    assert_exact(&figures(&results), &[12.0, 11.0, 23.0]);
    assert_exact(
        &[2, 3, 4].map(|attacks| results.first(&format!("kill_within_{attacks}"))),
        &[0.0, 1.0 / 64.0, 13.0 / 256.0],
    );
}

#[test]
fn a_die_takes_the_known_number_of_throws() {
    // Reaching n ≤ 6 takes (7/6)^(n-1) throws on average.
    assert_exact(&fight("d6", "hp = 6").results("").numbers("attacks"), &[(7.0f64 / 6.0).powi(5)]);
}

#[test]
fn fractions_add_up() {
    assert_eq!(figures(&fight("10 / 3", "hp = 10").results("")), [3.0; 3]);
    assert_eq!(figures(&fight("0.1", "hp = 1").results("")), [10.0; 3]);
}

#[test]
fn a_long_fight_is_not_cut_off_and_an_endless_one_is_infinite() {
    assert_eq!(fight("if chance(1e-9) { 1 } else { 0 }", "hp = 2").results("").first("attacks"), 2e9);
    let endless = fight("0", "hp = 1\nwithin = [5]").results("");
    assert_eq!((figures(&endless), endless.first("kill_within_5")), ([f64::INFINITY; 3], 0.0));
}

#[test]
fn a_fight_past_the_budget_is_left_empty_with_the_reason() {
    let sandbox = fight("d100", "hp = 1e12");
    sandbox
        .run("run x.toml --format csv")
        .exits(0)
        .warns("attacks to kill are missing")
        .prints("independent");
    assert_eq!(sandbox.table("results").texts("attacks"), [""]);
}

#[test]
fn a_sampled_fight_has_an_interval_around_the_truth() {
    // Uniforms on 0 to 1 take e draws to pass 1.
    let results = fight("uniform(0, 1)", "hp = 1").results("");
    let (low, high) = (results.first("attacks_low"), results.first("attacks_high"));
    assert!(low < std::f64::consts::E && std::f64::consts::E < high && high - low < 0.1, "{low} to {high}");
}

#[test]
fn a_long_sampled_fight_keeps_its_small_blows() {
    // By renewal theory the mean is hp / 11 + E[x²] / (2 × 11²).
    for hp in [10_000.0, 50_000.0] {
        let attacks = fight("uniform(10, 12)", &format!("hp = {hp}")).results("").first("attacks");
        assert_within(&[attacks / (hp / 11.0 + 0.501)], &[1.0], 0.001);
    }
}

#[test]
fn small_chances_and_small_damage_keep_their_digits() {
    let within = |damage: &str, hp: u32, attacks: u32| {
        fight(damage, &format!("hp = {hp}\nwithin = [{attacks}]"))
            .results("")
            .first(&format!("kill_within_{attacks}"))
    };
    assert_exact(
        &[within("d20", 400, 20) * 20f64.powi(20), within("if chance(1e-6) { 1 } else { 0 }", 3, 3) * 1e18],
        &[1.0, 1.0],
    );
    assert_eq!(figures(&fight("1e-10", "hp = 1e-6").results("")), [10_000.0; 3]);
}
