//! Lists in the language, the manual's recipes, `hitcurve roll`, and a turn of `d20`.

use std::fs;

use crate::sandbox::{Sandbox, assert_exact, in_project, results_of};

/// By both methods, so that the run fails unless they agree.
#[track_caller]
fn mean_of(body: &str) -> f64 {
    let rules = format!("outcomes done\noutput x: int\n{body}\nresult done");
    Sandbox::with_rules(&rules, "").results("--trials 50000").first("x_exact")
}

#[track_caller]
fn refuses(body: &str, parts: &[&str]) {
    let rules = format!("outcomes done\noutput x: int\n{body}\nresult done");
    for method in ["sample", "exact"] {
        Sandbox::with_rules(&rules, "")
            .run(&format!("check x.toml --trials 5000 --method {method}"))
            .refuses(parts);
    }
}

/// The mean of `value` over every way that `dice` dice of so many `sides` can fall, each sorted from the top.
fn over_all(dice: u32, sides: u32, value: impl Fn(&[u32]) -> f64) -> f64 {
    let ways = sides.pow(dice);
    let fall = |way: u32| {
        let mut faces: Vec<u32> = (0..dice).map(|die| way / sides.pow(die) % sides + 1).collect();
        faces.sort_by(|a, b| b.cmp(a));
        value(&faces)
    };
    (0..ways).map(fall).sum::<f64>() / f64::from(ways)
}

fn showing(faces: &[u32], test: impl Fn(u32) -> bool) -> f64 {
    faces.iter().filter(|&&face| test(face)).count() as f64
}

#[test]
fn constant_lists_are_short_tables() {
    for (body, mean) in [
        ("x = [2, 3, 7][3] + len([4, 4]) + sum([]) + max([1, 9, 5]) + descending([1, 3, 2])[2]", 20.0),
        ("let xs = [10, 20, 60]\nx = xs[d3]", 30.0),
        ("x = floor(sum([0.5, 2]) * 2) + lowest(2, [5, 1, 3]) + count([1, 2, 3] > 1.5)", 11.0),
        ("let xs = if d2 == 1 { [1, 2] } else { [10, 20, 30] }\nx = sum(xs)", 31.5),
        ("if [true, false][d2] { x = 1 }", 0.5),
    ] {
        assert_exact(&[mean_of(body)], &[mean]);
    }
    let scenario = "rules = 'd20'\nvars.rank = 3\nattacker.bonus = '[0, 2, 5, 9][vars.rank]'";
    assert_eq!(results_of(scenario, "--method exact").first("needed"), 10.0);
}

#[test]
fn a_named_list_is_one_roll_of_it() {
    assert_exact(&[mean_of("let xs = 3 of d6\nx = abs(sum(xs) - xs[1] - xs[2] - xs[3])")], &[0.0]);
    assert_exact(&[mean_of("let xs = 4 of d6\nx = abs(sum(xs) - min(xs) - highest(3, xs))")], &[0.0]);
    let spread = over_all(4, 6, |faces| f64::from((faces[0] - faces[3]).pow(2)));
    assert_exact(
        &[mean_of("fn gap(pool: list) -> int { return max(pool) - min(pool) }\nx = gap(4 of d6) ^ 2")],
        &[spread],
    );
}

#[test]
fn every_comparison_counts() {
    for (op, of_ten) in [("<", 2.0), ("<=", 3.0), (">", 7.0), (">=", 8.0), ("==", 1.0), ("!=", 9.0)] {
        assert_exact(&[mean_of(&format!("x = count(10 of d10 {op} 3)"))], &[of_ten]);
    }
    assert_exact(&[mean_of("x = count(3 < 10 of d10)")], &[7.0]);
    // The other side is rolled once, so all four dice meet it together or not at all.
    assert_exact(&[mean_of("x = count(4 of (d2 + 1) >= 3 * d2 - 2) ^ 2")], &[8.0]);
}

#[test]
fn a_count_may_be_rolled() {
    let over_counts =
        |value: &dyn Fn(&[u32]) -> f64| (2..=4).map(|dice| over_all(dice, 4, value)).sum::<f64>() / 3.0;
    let pool = "let xs = (d3 + 1) of d4\nx = ";
    assert_exact(
        &[mean_of(&format!("{pool}lowest(2, xs)"))],
        &[over_counts(&|faces| faces.iter().rev().take(2).sum::<u32>().into())],
    );
    assert_exact(
        &[mean_of(&format!("{pool}descending(xs)[len(xs)] * count(xs > 2)"))],
        &[over_counts(&|faces| f64::from(faces[faces.len() - 1]) * showing(faces, |face| face > 2))],
    );
    assert_exact(&[mean_of("x = sum((d3 - 1) of reroll(d4, 1))")], &[2.875]);
}

#[test]
fn dice_explode_and_are_rerolled_one_by_one() {
    assert_exact(&[mean_of("x = explode(d6)"), mean_of("x = explode(20d6+1)")], &[4.2, 85.0]);
    assert_exact(&[mean_of("x = explode(2d4, 1)"), mean_of("x = explode(d4, d2 - 1)")], &[6.25, 2.8125]);
    assert_exact(&[mean_of("x = reroll(d8 - d4, 4)"), mean_of("x = explode(d1, 3)")], &[3.0, 4.0]);
}

#[test]
fn items_change_state_in_order_and_only_as_often_as_the_count() {
    let next =
        "state context.n: int = 0 in 0 to 9\nfn next() -> int {\ncontext.n += 1\nreturn context.n\n}\n";
    assert_exact(
        &[mean_of(&format!("{next}let xs = d4 of next()\nx = 10 * xs[len(xs)] + context.n"))],
        &[27.5],
    );
    assert_exact(&[mean_of(&format!("{next}x = count(3 of next() < context.n)"))], &[2.0]);
}

#[test]
fn pools_fight() {
    // The armies of `tests/reference/`: each unit still standing hits on 3 or less.
    let rules = "outcomes volley\ninput attacker.units: int = 6\noutput damage: int\ndamage = count(attacker.units of d6 <= 3)\nresult volley";
    let results = Sandbox::with_rules(rules, "[fight]\nhp = 'defender.units'\nfirst = 'together'")
        .results("--trials 20000");
    assert_exact(&[results.first("win_exact"), results.first("draw_exact")], &[0.4756319326, 0.04873613489]);
}

#[test]
fn what_a_list_cannot_give_is_an_error() {
    refuses("x = [1, 2][3]", &["a list of 2 has no item 3"]);
    refuses("x = [1, 2][d3 - 1]", &["may have no item", "count from 1"]);
    refuses("x = max((d2 - 1) of explode(d6))", &["more dice are kept than are rolled"]);
    refuses("x = sum((d3 - 2) of (d6 + 1))", &["negative"]);
    refuses("x = count(10001 of d6 > 1)", &["past the limit of 10,000"]);
    refuses("x = explode(d1)", &["for ever"]);
    refuses("x = sum(2 of d6 + 1)", &["needs brackets"]);
    refuses("x = sum(1 + 2 of d6)", &["needs brackets"]);
    refuses("x = sum(2 of (2 of d6))", &["do not nest"]);
    refuses("let xs = [1]\nxs = [2]", &["a list cannot be changed"]);
    refuses("x = 3 of d6", &["found `list`", "sum("]);
    refuses("let xs = if d2 == 1 { 2 of d6 } else { 3 of d6 }\nx = sum(xs)", &["chooses which rolled list"]);
}

#[test]
fn the_manuals_recipes_give_what_they_say() {
    let page = fs::read_to_string(in_project("docs/pools.md")).unwrap();
    let rows = page.split("## Recipes").nth(1).unwrap().lines().filter(|line| line.ends_with("` |"));
    let means: Vec<f64> = rows
        .map(|row| {
            mean_of(
                &row.rsplit(" | ")
                    .next()
                    .unwrap()
                    .trim_end_matches(" |")
                    .replace(" <br> ", "\n")
                    .replace('`', ""),
            )
        })
        .collect();
    // The chance that an exploding die stays below `total`.
    let below = |sides: i32, total: i32| {
        1.0 - f64::from(sides).powi(-((total - 1) / sides)) * f64::from(sides - (total - 1) % sides)
            / f64::from(sides)
    };
    let wild = (1..200).map(|total| 1.0 - below(8, total) * below(6, total)).sum();
    // Of six dice, the best three have as many at or above a total as there are, up to three.
    let kept = (1..200).map(|total| {
        let p = 1.0 - below(10, total);
        [6.0, 15.0, 20.0, 15.0, 6.0, 1.0]
            .iter()
            .zip(1..)
            .map(|(ways, n)| ways * p.powi(n) * (1.0 - p).powi(6 - n) * f64::from(n.min(3)))
            .sum::<f64>()
    });
    let blades = over_all(3, 6, |faces| {
        if faces[1] == 6 {
            3.0
        } else if faces[0] == 6 {
            2.0
        } else {
            f64::from(faces[0] >= 4)
        }
    });
    // The chance that no face comes more than `most` times, by generating functions.
    let no_set_above = |most: usize| {
        let factorial = |n: usize| (1..=n).product::<usize>() as f64;
        let mut ways = vec![1.0];
        ways.resize(11, 0.0);
        for _ in 0..10 {
            ways = (0..=10)
                .map(|dice| (0..=most.min(dice)).map(|own| ways[dice - own] / factorial(own)).sum())
                .collect();
        }
        ways[10] * factorial(10) / 1e10
    };
    let largest_set = (0..10).map(|most| 1.0 - no_set_above(most)).sum();
    let risk = (2611.0 + 2.0 * 2890.0) / 7776.0;
    assert_exact(
        &means,
        &[13.825, 34.0 / 3.0, wild, kept.sum(), 3.2, 8.0 / 3.0, risk, blades, 40.0 / 9.0, largest_set],
    );
}

#[test]
fn roll_prints_distributions_side_by_side() {
    let words = |arguments: &str| -> Vec<String> {
        let ran = Sandbox::new().run(&format!("roll {arguments}")).exits(0);
        ran.stdout
            .lines()
            .map(|line| line.replace('█', "").split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    };
    let has = |lines: &[String], line: &str| {
        assert!(lines.iter().any(|found| found.starts_with(line)), "{lines:#?}")
    };
    let lines = words("2d6 d12");
    has(&lines, "1 100% 8.33% 100%");
    has(&lines, "7 16.67% 58.33% 8.33% 50.00%");
    has(&words("'max(explode(d8), explode(d6)) >= 10'"), "true 18.36%");
    let lines = words("'explode(d6)'");
    assert!(lines.len() < 45, "{lines:#?}");
    has(&lines, "explode(d6): mean 4.2,");
    has(&words("'uniform(0, 10)'"), "uniform(0, 10): mean 5,");
    Sandbox::new().run("roll '4 of d6'").refuses(&["sum(4 of d6)"]);
    Sandbox::new().run("roll 'd6 + dex'").refuses(&["roll:1:6", "unknown name `dex`"]);
}

#[test]
fn a_d20_turn_has_several_attacks_a_bonus_die_rerolls_and_damage_once() {
    let attacker = "attacks = 2, bonus = 5, weapon = '2d6+3', reroll = 2, bonus_die = 'd4', once = '3d6'";
    let results = results_of(&format!("rules = 'd20'\nattacker = {{ {attacker} }}"), "--trials 50000");
    // It needs a 10, less the 2.5 of the d4.
    let (hit, crit): (f64, f64) = (12.5 / 20.0, 0.05);
    let miss = 1.0 - hit - crit;
    let weapon = hit * (25.0 / 3.0 + 3.0) + crit * (50.0 / 3.0 + 3.0);
    let once = (1.0 + miss) * (hit * 10.5 + crit * 21.0);
    let found = ["miss", "crit", "damage"].map(|column| results.first(&format!("{column}_exact")));
    assert_exact(&found, &[miss * miss, 1.0 - 0.95 * 0.95, 2.0 * weapon + once]);
}

#[test]
fn the_shipped_scenario_finds_where_a_power_attack_stops_paying() {
    // A hit deals 13⅓, and the crit's dice are the same either way: (25 - AC) × 23⅓ > (30 - AC) × 13⅓ up to 18.
    let scenario = in_project("scenarios/d20-power-attack.toml");
    let arguments =
        format!("run {} --method exact --format csv --set attacker.edge=none", scenario.display());
    Sandbox::new().run(&arguments).exits(0).prints("“-5 to hit, +10 damage” is ahead up to defender AC 18");
}

#[test]
fn a_list_too_long_to_sort_in_a_trial_may_still_be_solved() {
    let sandbox =
        Sandbox::with_rules("outcomes done\noutput x: int\nx = descending(2000 of d6)[1]\nresult done", "");
    sandbox.run("check x.toml").refuses(&["past the limit"]);
    assert_exact(&[sandbox.results("--method exact").first("x")], &[6.0]);
}
