//! `[kill]` against closed forms and plain recurrences.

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
fn a_fight_with_healing_past_the_budget_is_left_empty_with_the_reason() {
    let sandbox = fight("d100 - 10", "hp = 1e12");
    sandbox
        .run("run x.toml --format csv")
        .exits(0)
        .warns("attacks to kill are missing")
        .warns("with healing")
        .prints("independent");
    assert_eq!(sandbox.table("results").texts("attacks"), [""]);
}

#[test]
fn numbers_past_counting_are_left_empty_with_the_reason() {
    for (damage, hp) in [("d8", "1e40"), ("if chance(1e-300) { d8 } else { 0 }", "1e9")] {
        let sandbox = fight(damage, &format!("hp = {hp}"));
        sandbox.run("run x.toml --format csv --method exact").exits(0).warns("too great to count");
    }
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

/// The ends of a column's interval; both are the value if it is exact.
fn bounds(results: &Table, column: &str) -> [f64; 2] {
    let is_exact = !results.header.contains(&format!("{column}_low"));
    ["_low", "_high"].map(|end| results.first(&format!("{column}{}", if is_exact { "" } else { end })))
}

/// The interval holds the truth, and is no wider than `width` of it; with 0, the value is exact.
#[track_caller]
fn assert_holds(results: &Table, column: &str, truth: f64, width: f64) {
    let [low, high] = bounds(results, column);
    let digits = truth * 1e-11;
    assert!(low <= truth + digits && truth - digits <= high, "{column}: {truth} is not in {low} to {high}");
    assert!(high - low <= width * truth, "{column}: {low} to {high} is too wide");
}

/// By renewal theory, for whole damage with no common divisor and these first two moments.
fn settled_mean(hp: f64, mean: f64, square: f64) -> f64 {
    hp / mean + (square - mean) / (2.0 * mean * mean)
}

fn moments_between(low: f64, high: f64) -> [f64; 2] {
    let mean = (low + high) / 2.0;
    [mean, mean * mean + ((high - low + 1.0).powi(2) - 1.0) / 12.0]
}

/// The chance of each number of successes, built outward from the likeliest.
fn binomial(tries: usize, chance: f64) -> Vec<f64> {
    let likeliest = (tries as f64 * chance) as usize;
    let ratio = |count: usize| (tries - count) as f64 / (count + 1) as f64 * chance / (1.0 - chance);
    let mut weights = vec![1.0; tries + 1];
    (likeliest..tries).for_each(|count| weights[count + 1] = weights[count] * ratio(count));
    (0..likeliest).rev().for_each(|count| weights[count] = weights[count + 1] / ratio(count));
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

/// Holds the quantiles and each chance against `dead`, the true chance of a kill in so many attacks.
#[track_caller]
fn assert_follows(results: &Table, within: &[usize], width: f64, dead: impl Fn(usize) -> f64) {
    for &attacks in within {
        assert_holds(results, &format!("kill_within_{attacks}"), dead(attacks), width);
    }
    for (column, level) in [("attacks_p50", 0.5), ("attacks_p95", 0.95)] {
        let [low, high] = bounds(results, column);
        assert!(dead(low as usize - 1) < level && dead(high as usize) >= level, "{column}: {low} to {high}");
        assert!(high - low <= width * high, "{column}: {low} to {high} is too wide");
    }
}

#[test]
fn great_hit_points_have_an_exact_mean() {
    for (low, high, hp) in
        [(8e3, 12e3, 3e6), (8e3, 12e3, 1e9), (2e4, 9e4, 5e6), (1.0, 8.0, 5e6), (1.0, 100.0, 1e12)]
    {
        let [mean, square] = moments_between(low, high);
        let results =
            fight(&format!("between({low}, {high})"), &format!("hp = {hp}")).results("--method exact");
        assert_holds(&results, "attacks", settled_mean(hp, mean, square), 0.0);
    }
    let [mean, square] = moments_between(2e4, 9e4);
    let swing = "if chance(0.3) { 0 } else if chance(0.1) { 2 * between(20000, 90000) } else { between(20000, 90000) }";
    let results = fight(swing, "hp = 3e7").results("--method exact");
    assert_holds(&results, "attacks", settled_mean(3e7, 0.7 * 1.1 * mean, 0.7 * 1.3 * square), 0.0);
    // A common divisor, and a fraction, are only other units.
    for (damage, hp) in [("1000 * d8", "4_999_999_001"), ("d8 / 10", "500_000")] {
        let results = fight(damage, &format!("hp = {hp}")).results("--method exact");
        assert_holds(&results, "attacks", settled_mean(5e6, 4.5, 25.5), 0.0);
    }
}

#[test]
fn wide_damage_has_an_answer_by_every_method() {
    for (low, high, hp) in [(8e3, 12e3, 3e5), (8e2, 24e2, 1e5), (2e4, 9e4, 1e9)] {
        let [mean, square] = moments_between(low, high);
        let sandbox = fight(&format!("between({low}, {high})"), &format!("hp = {hp}"));
        let exact = sandbox.results("--method exact").first("attacks");
        assert_within(&[exact], &[settled_mean(hp, mean, square)], 0.001);
        assert_holds(&sandbox.results("--method both"), "attacks", exact, 0.0);
        assert_holds(&sandbox.results("--method sample"), "attacks", exact, 0.04);
    }
}

#[test]
fn wide_damage_follows_the_plain_recurrence() {
    // An attack misses, deals 600 to 1,500, or twice such a roll. The first fight is followed blow by blow.
    let damage =
        "if chance(0.25) { 0 } else if chance(0.2) { 2 * between(600, 1500) } else { between(600, 1500) }";
    for (hp, within) in [(4_000, [2, 4, 8]), (30_000, [24, 32, 40])] {
        // The chance to survive so many attacks, for each number of hit points.
        let mut alive = vec![1.0; hp + 1];
        alive[0] = 0.0;
        let mut curve = vec![1.0];
        while alive[hp] > 1e-14 {
            let [by_ones, by_twos] = [1, 2].map(|stride| {
                let mut sums = alive.clone();
                (stride..=hp).for_each(|left| sums[left] += sums[left - stride]);
                sums
            });
            for (left, alive) in alive.iter_mut().enumerate() {
                let window = |sums: &[f64], from: usize, past: usize| {
                    sums[left.saturating_sub(from)] - sums[left.saturating_sub(past)]
                };
                *alive = 0.25 * *alive
                    + (0.6 * window(&by_ones, 600, 1501) + 0.15 * window(&by_twos, 1200, 3002)) / 901.0;
            }
            curve.push(alive[hp]);
        }
        let results = fight(damage, &format!("hp = {hp}\nwithin = {within:?}")).results("--method exact");
        assert_holds(&results, "attacks", curve.iter().sum(), 0.0);
        assert_follows(&results, &within, 0.0, |attacks| 1.0 - curve[attacks]);
    }
}

#[test]
fn a_long_fight_of_two_blows_follows_the_binomial_law() {
    // Small blows, a miss, nearly constant damage, and a rare huge hit.
    for (plain, great, chance, hp, within, width) in [
        (2, 3, 0.25, 45_000, [19_500, 19_950, 20_010], 1e-10),
        (0, 7, 0.5, 70_000, [18_000, 19_900, 20_100], 1e-10),
        (10_000, 10_001, 0.5, 100_005_020, [9_999, 10_000, 10_001], 1e-10),
        (3, 100_000, 1e-4, 250_000, [10_000, 20_000, 60_000], 0.05),
    ] {
        let damage = format!("if chance({chance}) {{ {great} }} else {{ {plain} }}");
        let results = fight(&damage, &format!("hp = {hp}\nwithin = {within:?}")).results("--method exact");
        assert_follows(&results, &within, width, |attacks| {
            let needed = usize::saturating_sub(hp, attacks * plain).div_ceil(great - plain);
            binomial(attacks, chance).iter().skip(needed).sum()
        });
    }
}

#[test]
fn a_rare_killing_blow_cuts_a_long_fight_short() {
    // Each attack but the first is needed only if none before it killed outright.
    let results = fight("if chance(1e-6) { 1e9 } else { 5 }", "hp = 5e6").results("--method exact");
    assert_holds(&results, "attacks", -(1e6 * (-1e-6f64).ln_1p()).exp_m1() / 1e-6, 0.0);
    assert_eq!(figures(&results)[1..], [693_147.0, 1e6]);
}

#[test]
fn a_chance_far_in_the_tail_is_right() {
    let results =
        fight("between(8000, 12000)", "hp = 300_000\nwithin = [24, 25, 37, 38]").results("--method exact");
    assert_holds(&results, "kill_within_25", 4001f64.powi(-25), 1e-8);
    let chances = [24, 37, 38].map(|attacks| results.first(&format!("kill_within_{attacks}")));
    assert_eq!(chances, [0.0, 0.999_999_999_999, 1.0]);
}

#[test]
fn a_bounded_answer_is_never_called_exact() {
    let sandbox = fight("if chance(1e-6) { 1_000_000 } else { d8 }", "hp = 3e6");
    let ran = sandbox.run("run x.toml --format csv --method exact").exits(0).prints("within bounds");
    assert!(!ran.stdout.contains("exactly"));
    // The mean for each number of hit points follows from those for fewer.
    let mut means = vec![0.0; 3_000_001];
    for hp in 1..means.len() {
        let small: f64 = means[hp.saturating_sub(8)..hp].iter().sum();
        means[hp] = 1.0 + small * (1.0 - 1e-6) / 8.0 + means[hp.saturating_sub(1_000_000)] * 1e-6;
    }
    assert_holds(&sandbox.table("results"), "attacks", means[3_000_000], 0.01);
}
