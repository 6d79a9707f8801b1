//! Exact answers for pools. Every run has both methods, so the sample is held against each answer too.
//!
//! A figure that is not worked out here is from icepool 2.1.3.

use std::fs;

use crate::sandbox::{Sandbox, Table, assert_exact, assert_within, in_project};

const TRIALS: &str = "trials = 20000\n";

/// An item of four faces: 0, 2, 7 and 20, in 10, 3, 2 and 1 of 16 rolls.
const SHOT: &str = "fn shot() -> int {
    let roll = d16
    return if roll <= 10 { 0 } else if roll <= 13 { 2 } else if roll <= 15 { 7 } else { 20 }
}\n";

fn reference(name: &str) -> Table {
    let rules = fs::read_to_string(in_project(&format!("tests/reference/pools/{name}.rules"))).unwrap();
    Sandbox::with_rules(&rules, TRIALS).results("")
}

fn with_total(kind: &str, body: &str) -> Sandbox {
    let rules = format!("outcomes done\noutput total: {kind}\n{SHOT}{body}\nresult done");
    Sandbox::with_rules(&rules, TRIALS)
}

/// The exact mean and sd of the `total` that some lines assign.
#[track_caller]
fn moments(body: &str) -> [f64; 2] {
    let sandbox = with_total("int", body);
    let mean = sandbox.results("").first("total_exact");
    let squares = sandbox.distribution().into_iter().map(|(value, chance)| (value - mean).powi(2) * chance);
    [mean, squares.sum::<f64>().sqrt()]
}

#[track_caller]
fn check(body: &str, mean: f64, sd: f64) {
    assert_within(&moments(body), &[mean, sd], 1e-9 * sd.max(1.0));
}

#[track_caller]
fn check_mean(kind: &str, body: &str, mean: f64) {
    assert_exact(&with_total(kind, body).results("").numbers("total_exact"), &[mean]);
}

/// The chance that an exploding d10 shows at least so much.
fn exploding_reaches(value: i32) -> f64 {
    0.1f64.powi((value - 1) / 10) * f64::from(10 - (value - 1) % 10) / 10.0
}

#[test]
fn the_reference_rolls_have_their_means() {
    for (name, mean) in [
        ("keep-3-of-6", 26.5414552885),
        ("keep-5-of-10", 44.8904857608),
        ("keep-8-of-16", 62.6901961885),
        ("great-weapon", 34.0 / 3.0),
        ("lucky", 1300.0),
    ] {
        assert_exact(&reference(name).numbers("total_exact"), &[mean]);
    }
}

#[test]
fn the_reference_tests_have_their_chances() {
    let risk = reference("risk");
    let won = ["neither_exact", "one_exact", "both_exact"].map(|column| risk.first(column));
    assert_exact(&won, &[2275.0, 2611.0, 2890.0].map(|ways| ways / 7776.0));
    assert_within(&reference("attrition").numbers("first_wins_exact"), &[0.76537611], 5e-9);
    assert_exact(&reference("ten-again").numbers("success_exact"), &[0.5065330344]);
    assert_exact(&reference("wild-die").numbers("success_exact"), &[0.18359375]);
}

#[test]
fn twenty_items_are_summed_and_counted() {
    check_mean("int", "total = sum(20 of explode(d10))", 20.0 * 5.5 / 0.9);
    check("total = sum(20 of shot())", 50.0, (20.0f64 * (510.0 / 16.0 - 6.25)).sqrt());
    check("total = count(20 of explode(d10) >= 12)", 1.8, (20.0f64 * 0.09 * 0.91).sqrt());
    check("total = count(20 of shot() != 2)", 16.25, (20.0f64 * 39.0 / 256.0).sqrt());
    check("total = sum(20 of (shot() * 1000))", 50_000.0, 1000.0 * (20.0f64 * (510.0 / 16.0 - 6.25)).sqrt());
}

#[test]
fn the_best_and_worst_of_twenty_are_kept() {
    check("total = highest(5, 20 of explode(d10))", 57.38211674484778, 12.36312852257077);
    check("total = lowest(3, 20 of explode(d6))", 3.506587209871309, 0.84704721429141);
    check("total = highest(7, 20 of shot())", 47.60360589367286, 20.776652276508685);
}

#[test]
fn items_of_a_sorted_pool_are_read() {
    check("let xs = descending(20 of explode(d10))\ntotal = xs[10]", 5.738106198121875, 1.1032842163753405);
    check("let xs = descending(20 of d10)\ntotal = xs[2] - xs[19]", 8.06179206555136, 0.8771126086581044);
    // Any position is any item.
    check("let xs = descending(6 of d6)\ntotal = xs[d6]", 3.5, (35.0f64 / 12.0).sqrt());
}

#[test]
fn the_questions_of_a_named_pool_are_about_one_roll() {
    let named = "let xs = 20 of explode(d10)\n";
    check(&format!("{named}total = count(xs >= 8) - count(xs == 1)"), 4.0, (20.0f64 * 0.36).sqrt());
    check(&format!("{named}total = count(xs >= 8) + count(xs < 8)"), 20.0, 0.0);

    let least: f64 = (1..=160).map(|value| exploding_reaches(value).powi(20)).sum();
    let all_but_one = moments(&format!("{named}total = sum(xs) - min(xs)"));
    assert_exact(&all_but_one[..1], &[20.0 * 5.5 / 0.9 - least]);
    assert_exact(&all_but_one, &moments(&format!("{named}total = highest(19, xs)")));

    check("let xs = 12 of d6\ntotal = sum(xs) * count(xs == 6)", 89.0, 65.65270579174766);
    check("let xs = 12 of d6\ntotal = count(xs == max(xs))", 2.2932858694421157, 1.166279593068767);
    check("let xs = 20 of shot()\ntotal = highest(4, xs) + lowest(16, xs) - sum(xs)", 0.0, 0.0);
}

#[test]
fn a_question_on_a_branch_is_about_the_same_roll() {
    // With no six, each die is uniform on 1 to 5.
    let none = (5.0f64 / 6.0).powi(20);
    let no_six = "let xs = 20 of d6\nif count(xs == 6) == 0";
    check_mean("int", &format!("{no_six} {{ total = sum(xs) }}"), none * 60.0);
    check_mean("int", &format!("{no_six} {{ total = count(xs <= 2) }}"), none * 8.0);
    let passed_by = "let xs = 20 of d6\nif chance(0.5) { total = count(xs >= 3) }\ntotal -= count(xs >= 5)";
    check_mean("int", passed_by, 0.0);
}

#[test]
fn counts_and_arguments_may_be_rolled() {
    check("total = highest(d4, (d16 + 4) of explode(d10, 2))", 28.65191109272272, 13.50674731831207);
    check_mean("int", "total = sum((d20 - 1) of shot())", 9.5 * 2.5);
    check_mean("int", "let xs = d20 of explode(d10)\ntotal = count(xs >= 8) - count(xs == 1)", 10.5 * 0.2);
    check_mean("int", "total = count(20 of d10 >= d10)", 11.0);
    check_mean("int", "let xs = 20 of d10\ntotal = count(xs == 1) + count(xs >= d10)", 13.0);
}

#[test]
fn a_dozen_dice_a_side_are_gone_through_face_by_face() {
    let by_face = |turn: &str| {
        format!("let a = 12 of d6\nlet b = 12 of d6\nlet carry = 0\nfor f in 1 to 6 {{\n{turn}\n}}")
    };
    check(&by_face("total = max(total, count(a == f))"), 3.9291967462933326, 0.8657892318324898);
    for cancelling in [
        "total += max(0, count(a == f) - count(b == f))",
        "if count(a == f) > count(b == f) { total += count(a == f) - count(b == f) }",
        "if count(a == f) > 0 { total += max(0, count(a == f) - count(b == f)) }",
    ] {
        check(&by_face(cancelling), 4.247253810065729, 1.4793404064523823);
    }
    let saved = "carry += count(b == 7 - f)\nlet hits = count(a == 7 - f)
        let saved = min(hits, carry)\ncarry -= saved\ntotal += hits - saved";
    check(&by_face(saved), 1.8537745270532373, 1.6079998696703115);
}

#[test]
fn the_dice_that_a_dozen_leave_uncancelled_are_summed() {
    let left = "let a = 12 of d6\nlet b = 12 of d6
        for f in 1 to 6 { total += f * max(0, count(a == f) - count(b == f)) }";
    check_mean("int", left, 14.865388335);
    // The same, with each operand on the other side.
    let mirrored = "let a = 12 of d6\nlet b = 12 of d6
        for f in 1 to 6 { total -= min(count(b == f) - count(a == f), 0) * f }";
    check_mean("int", mirrored, 14.865388335);
}

#[test]
fn sorted_pools_are_paired_off() {
    let five = "let a = descending(5 of d6)\nlet b = descending(5 of d6)\nfor i in 1 to 5";
    check(&format!("{five} {{ if a[i] > b[i] {{ total += 1 }} }}"), 1.6897587504127927, 1.5755997169843856);
    check(&format!("{five} {{ total += max(0, a[i] - b[i]) }}"), 2.638758733477705, 3.038140962597808);
    let unlike = "let a = descending(4 of d8)\nlet b = descending(3 of (d6 + 1))
        for i in 1 to 3 { if b[i] <= a[i] { total += 1 } }";
    check(unlike, 2.2566890010127314, 0.9686913195876706);
}

#[test]
fn an_item_may_have_a_pool_or_be_a_float() {
    check("total = sum(20 of count(3 of d6 >= 5))", 20.0, (60.0f64 * 2.0 / 9.0).sqrt());
    check_mean("float", "total = highest(7, 20 of (shot() * 0.1))", 4.760360589367286);
    check_mean("float", "total = sum(20 of (shot() * 0.5))", 25.0);
    check_mean("float", "total = sum(8 of (shot() * 0.1))", 2.0);
}

#[test]
fn the_best_of_several_uniforms_has_a_mean() {
    check_mean("float", "total = max(3 of uniform(0.1, 0.7))", 0.55);
    check_mean("float", "total = 10 - 2 * min(20 of uniform(0, 2.1))", 9.8);
    // The integrals of the chance of lying above each value.
    check_mean("float", "total = max(uniform(0, 2), uniform(1, 3))", 49.0 / 24.0);
    check_mean("float", "total = max(max(2 of uniform(0, 2)), uniform(1, 2))", 79.0 / 48.0);
    check_mean("float", "total = max(max(2 of uniform(0, 1)), 0.5)", 17.0 / 24.0);
    check("total = floor(min(2 of uniform(0, 2)))", 0.25, 0.1875f64.sqrt());
}

#[test]
fn a_pool_past_the_budget_says_why_and_costs_no_other_point_its_answer() {
    let body =
        "let xs = 30 of between(1, attacker.sides)\ntotal = highest(10, xs) * lowest(10, xs) mod sum(xs)";
    let rules =
        format!("outcomes done\ninput attacker.sides: int = 2\noutput total: int\n{body}\nresult done");
    let sandbox = Sandbox::with_rules(&rules, "[[sweep]]\nstat = 'attacker.sides'\nvalues = [1000, 2]");
    sandbox.run("run x.toml --format csv --method exact --threads 1").exits(0).warns("too many combinations");
    let means = sandbox.table("results").numbers("total_exact");
    assert!(means[0].is_nan() && means[1] > 0.0, "{means:?}");
}

#[test]
fn the_like_turns_of_a_loop_share_their_work() {
    // A die stays for another turn on 3 or more.
    let stays = |turns: i32| (2.0f64 / 3.0).powi(turns);
    let dwindling = "let left = 6\nfor turn in 1 to 10 {\nleft = count(left of d6 >= 3)\n";
    check(
        &format!("{dwindling}}}\ntotal = left"),
        6.0 * stays(10),
        (6.0 * stays(10) * (1.0 - stays(10))).sqrt(),
    );
    let turns_left: f64 = (1..=10).map(|turns| 1.0 - (1.0 - stays(turns)).powi(6)).sum();
    check_mean("int", &format!("{dwindling}if left == 0 {{ result done }}\ntotal += 1 }}"), turns_left);
    // Turns that differ in their item or their question share nothing.
    let ones = "for turn in 1 to 8 { total = max(total, count(2 of between(1, turn + 1) == 1)) }";
    let below =
        |each: fn(f64) -> f64| 1.0 - (2..=9).map(|sides| each(1.0 / f64::from(sides))).product::<f64>();
    let mean = below(|one| (1.0 - one).powi(2)) + below(|one| 1.0 - one * one);
    check_mean("int", ones, mean);
    check_mean("int", "for turn in 1 to 8 { total += count(2 of d10 <= turn) }", 7.2);
    // The states soon outgrow the rows.
    check("for turn in 1 to 30 { total += count(4 of d6 >= 4) }", 60.0, 30f64.sqrt());
}

#[test]
fn a_loop_stays_within_only_the_pools_that_bound_it() {
    let pools = "let n = d3\nlet a = descending(n of d6)\nlet b = descending(d3 of d6)\n";
    check_mean("int", &format!("{pools}for i in 1 to n {{ total += a[i] }}"), 7.0);
    for past_the_end in
        ["1 to n { total += b[i] }", "1 to max(n, len(b)) { total += a[i] }", "1 to n { total += a[i + 1] }"]
    {
        let sandbox = with_total("int", &format!("{pools}for i in {past_the_end}"));
        sandbox.run("run x.toml --method exact").refuses(&["no item"]);
    }
}

#[test]
fn a_fight_is_solved_with_its_pools() {
    let first_blow_wins = |damage: &str, hp: u32| {
        let rules = format!("outcomes hit\noutput damage: int\ndamage = {damage}\nresult hit");
        let fight = format!("{TRIALS}[fight]\nhp = {hp}\nstrikes = 1\nfirst = 'attacker'");
        Sandbox::with_rules(&rules, &fight).results("").first("win_exact")
    };
    let one_reaches = 1.0 - (1.0 - exploding_reaches(15)).powi(20);
    assert_exact(&[first_blow_wins("max(20 of explode(d10))", 15)], &[one_reaches]);
    // Only the pool kept whole can be solved.
    let all_but_one = "highest(19, 20 of explode(d10)) - 19";
    assert_exact(&[first_blow_wins(all_but_one, 1)], &[1.0]);
    assert_exact(&[first_blow_wins("ceil(max(3 of uniform(0, 10)))", 8)], &[1.0 - 0.343]);
}

#[test]
fn a_loop_of_pools_yields_from_each_of_its_turns() {
    // A turn ends the loop with two sixes or three in 3d6, 16 times in 216; one of those is three.
    let rules = "outcomes stopped, endless
        output turns: int
        output sixes: int
        for turn in 1 to 12 {
            turns += 1
            sixes = count(3 of d6 == 6)
            if sixes >= 2 { result stopped }
        }
        sixes = 0
        result endless";
    let going_on: f64 = 200.0 / 216.0;
    let stopped = 1.0 - going_on.powi(12);
    for method in ["exact", "both --trials 1000"] {
        let table = Sandbox::with_rules(rules, "").results(&format!("--method {method}"));
        let found = ["stopped_exact", "turns_exact", "sixes_exact"].map(|column| table.first(column));
        assert_exact(&found, &[stopped, stopped / (1.0 - going_on), stopped * 33.0 / 16.0]);
    }
}
