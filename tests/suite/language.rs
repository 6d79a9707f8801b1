//! The rules language: what expressions mean, and what the solver can do. `errors` has its messages.

use crate::sandbox::{Sandbox, assert_exact, assert_within, in_project};

fn with_body(body: &str) -> Sandbox {
    Sandbox::with_rules(
        &format!("outcomes miss, hit\noutput x: float\n{body}\nresult miss"),
        "trials = 100_000",
    )
}

#[track_caller]
fn chance_of(condition: &str) -> f64 {
    with_body(&format!("if {condition} {{ result hit }}")).results("").first("hit_exact")
}

#[test]
fn arithmetic_is_as_the_manual_says() {
    let cases = [
        ("1 / 20", 0.05),
        ("5%", 0.05),
        ("-7 div 2", -3.0),
        ("-7 mod 2", -1.0),
        ("2 * 7 div 4", 3.0),
        ("-2 ^ 2", -4.0),
        ("2 ^ 3 ^ 2", 512.0),
        ("2.0 ^ -1", 0.5),
        ("round(-2.5) + round(0.5)", -2.0),
        ("trunc(-1.5) + floor(-1.5) + ceil(1.2)", -1.0),
        ("f32(16_777_217)", 16_777_216.0),
        ("i32(-2.9)", -2.0),
        ("clamp(9, 1, 4) + min(3, 1, 2) + abs(-2)", 7.0),
        ("ln(exp(2)) + sqrt(9)", 5.0),
        ("match 3 { 1 to 4 => 10, _ => 20 }", 10.0),
        ("(1 +\n 2)", 3.0),
        ("match clamp(7, 0, 1) { 0 => 10, 1 => 20 }", 20.0),
        ("dice(0, 6) + uniform(2, 2)", 2.0),
    ];
    for (expression, value) in cases {
        assert_exact(&with_body(&format!("x = {expression}")).results("").numbers("x_exact"), &[value]);
    }
}

#[test]
fn a_named_roll_is_one_roll() {
    assert_eq!(with_body("let die = d20\nif die == die { result hit }").results("").first("hit_exact"), 1.0);
    assert_exact(&[chance_of("d20 == d20")], &[0.05]);
}

#[test]
fn wide_rolls_are_solved_without_listing_their_pairs() {
    // For a < d, the chance that 0..=a beats 0..=d is a / (2 (d + 1)).
    assert_exact(&[chance_of("between(0, 700_000_000) > between(0, 999_999_999)")], &[0.35]);
    let table = "let roll = below(100_000_000)\nif roll < 10_000_000 { result miss }\nif roll < 35_000_000 { result hit }";
    assert_exact(&with_body(table).results("").numbers("hit_exact"), &[0.25]);
    assert_exact(&[chance_of("max(d10000, d10000, d10000) <= 5000")], &[0.125]);
}

#[test]
fn uniforms_are_solved_in_closed_form() {
    assert_exact(
        &[chance_of("uniform(0, 10) * 2 + 1 < 6"), chance_of("uniform(0, 4) > 2 * uniform(0, 1)")],
        &[0.25, 0.75],
    );
    let triangle = with_body("x = trunc(2 * (uniform(0, 1) + uniform(0, 1)))");
    triangle.results("");
    assert_eq!(triangle.distribution(), [(0.0, 0.125), (1.0, 0.375), (2.0, 0.375), (3.0, 0.125)]);
}

#[test]
fn the_best_three_of_four_dice_average_as_published() {
    assert_exact(&with_body("x = highest(3, 4, 6)").results("").numbers("x_exact"), &[15_869.0 / 1296.0]);
}

#[test]
fn past_its_budget_the_solver_says_why_and_the_sample_stands() {
    let sandbox = with_body("if uniform(0, 1) * uniform(0, 1) < 0.5 { result hit }");
    let ran =
        sandbox.run("run x.toml --format csv").exits(0).warns("exact values are missing").warns("x.rules:3");
    assert_eq!(ran.stderr.matches("exact values are missing").count(), 1);
    let results = sandbox.table("results");
    assert_eq!(results.texts("hit_exact"), [""]);
    assert_within(&results.numbers("hit"), &[0.5 + 0.5 * 2f64.ln()], 0.006);
}

#[test]
fn the_verdict_names_what_had_no_exact_answer() {
    let tangled = "uniform(0, 1) * uniform(0, 1)";
    let ran = with_body(&format!("x = {tangled}")).run("check x.toml").exits(0).prints("Nothing was checked");
    assert!(ran.stdout.contains("`x`") && !ran.stdout.contains("agree"), "{}", ran.stdout);
    with_body(&format!("x = {tangled}\nif d6 > 3 {{ result hit }}"))
        .run("check x.toml")
        .prints("Not checked: `x`. On the rest, sample and exact answer agree: 2 checks");
    let sandbox = with_body(&format!(
        "input attacker.n: int = 0\nif (attacker.n > 1 and {tangled} < 0.5) or d6 > 3 {{ result hit }}"
    ));
    sandbox.write(
        "x.toml",
        "rules = 'x.rules'\noutputs = []\nsweep = { stat = 'attacker.n', from = 1, to = 3 }",
    );
    sandbox.run("run x.toml --format json").prints("Not checked: the outcomes at 2 points.");
    assert!(sandbox.read("reports/x/results.json").contains(r#""unchecked":["the outcomes at 2 points"]"#));
    assert!(!sandbox.run("check x.toml --method sample").stdout.contains("checked"));
}

#[test]
fn an_output_whose_values_all_differ_is_binned() {
    let sandbox = with_body("x = uniform(0, 100)");
    let results = sandbox.results("--trials 1e6");
    assert_within(
        &["x", "x_p05", "x_p50", "x_p95", "x_sd"].map(|column| results.first(column)),
        &[50.0, 5.0, 50.0, 95.0, 28.8675],
        0.25,
    );
    let shares = sandbox.table("distributions").numbers("share");
    assert!(shares.len() <= 257);
    assert_exact(&[shares.iter().sum()], &[1.0]);
}

#[test]
fn the_least_and_the_greatest_int_are_values_like_any_other() {
    let cases = [
        ("-9223372036854775806 - d2", [i64::MIN, i64::MIN + 1]),
        ("9223372036854775805 + d2", [i64::MAX - 1, i64::MAX]),
        ("if d2 == 1 { -9223372036854775807 - 1 } else { 9223372036854775807 }", [i64::MIN, i64::MAX]),
    ];
    for (value, ends) in cases {
        let sandbox =
            Sandbox::with_rules(&format!("outcomes hit\noutput x: int\nx = {value}\nresult hit"), "");
        sandbox.run("run x.toml --format csv,svg").exits(0).prints("agree");
        let table = sandbox.table("distributions");
        assert_eq!(table.texts("value"), ends.map(|end| end.to_string()));
        assert_eq!(table.numbers("share_exact"), [0.5, 0.5]);
    }
}

#[test]
fn a_fault_counts_only_on_a_path_that_a_trial_takes() {
    let guarded = "let die = below(4)\nif die != 0 { x = 12 div die }\nif die > 9 { x = 1 / 0 }";
    assert_exact(&with_body(guarded).results("").numbers("x_exact"), &[5.5]);
    for method in ["sample", "exact"] {
        for (fault, cause) in [
            ("12 div below(4)", "division by zero"),
            ("below(d4 - 1)", "empty range"),
            ("sqrt(d4 - 2)", "NaN"),
            ("d4 ^ 70", "overflow"),
        ] {
            with_body(&format!("x = {fault}"))
                .run(&format!("run x.toml --method {method}"))
                .refuses(&[cause, "x.rules:3:"]);
        }
    }
}

#[test]
fn a_fault_names_the_earliest_point_that_has_it() {
    let rules = "outcomes hit\ninput attacker.n: int = 0\nlet x = below(50 - attacker.n)\nresult hit";
    Sandbox::with_rules(rules, "[[sweep]]\nstat = 'attacker.n'\nfrom = 0\nto = 5000")
        .run("run x.toml --trials 10")
        .refuses(&["at attacker.n = 50\n"]);
}

#[test]
fn a_derived_value_that_differs_between_trials_is_left_empty() {
    let with_derived = |body: &str| {
        Sandbox::with_rules(
            &format!(
                "outcomes miss, hit\nderived n: int\noutput damage: int\ndamage = 1\n{body}\nresult miss"
            ),
            "kill.hp = 'n'",
        )
    };
    for body in [
        "for i in 1 to 3 {\nn = i\nif chance(0.5) { result hit }\n}",
        "n = 1\nif d6 > 3 { result hit }\nn += 1",
    ] {
        let sandbox = with_derived(body);
        sandbox.run("run x.toml --format csv").exits(0).warns("`n` depends on a roll").warns("x.rules:2:");
        assert_eq!(
            ["n", "attacks"].map(|column| sandbox.table("results").texts(column)[0].to_owned()),
            ["", ""]
        );
    }
    for body in ["if d6 > 3 { result hit }\nn = 1\nn += 2", "n = 3\nif d6 > 3 { result hit }\nn = 1\nn += 2"]
    {
        assert_eq!(with_derived(body).results("").numbers("n"), [3.0]);
    }
}

#[test]
fn the_rules_warn_once_of_the_points_that_reach_a_warning() {
    let rules = "outcomes hit\ninput attacker.glance: int = 0\ninput attacker.crush: int = 15\n\
        if attacker.glance > 0 and attacker.crush > 0 { warn \"only players glance\" }\nresult hit";
    let sandbox = Sandbox::with_rules(
        rules,
        "trials = 1000\n[[sweep]]\nstat = 'attacker.glance'\nvalues = [0, 20, 40]",
    );
    let ran = sandbox.run("check x.toml").exits(0).warns("for 2 points, first at attacker.glance = 20");
    assert_eq!(ran.stderr.matches("warning: only players glance").count(), 1);
    assert_eq!(sandbox.run("check x.toml --set attacker.crush=0").exits(0).stderr, "");
    assert_eq!(with_body("let warn = 2\nwarn += 1\nx = warn").results("").first("x"), 3.0);
}

#[test]
fn a_users_name_hides_a_built_in_function() {
    assert_eq!(
        with_body("fn round(n: int) -> int { return n + 1 }\nlet max = 3\nx = round(max)")
            .results("")
            .first("x"),
        4.0
    );
}

#[test]
fn an_arm_that_some_value_reaches_gets_no_warning() {
    for body in [
        "x = match d6 { 1 to 3 => 1, 5 to 6 => 2, 2 to 5 => 3 }",
        "x = match d6 { 0 to 1 => 1, 7 | 2 => 2, _ => 3 }",
        "let n = 1\nn += d6\nx = match n { 1 => 1, 5 => 2, _ => 3 }",
        "input attacker.n: int = 0\nx = match attacker.n { 0 to 9223372036854775807 => 1, _ => 2 }",
        "input attacker.name: text = \"a\"\nx = match attacker.name { \"a\" => 1, _ => 2 }",
        "x = match d6 > 3 { true => 1, _ => 2 }",
    ] {
        assert_eq!(with_body(body).run("check x.toml").exits(0).stderr, "", "{body}");
    }
}

#[test]
fn the_built_in_rules_and_a_translation_have_no_idle_arm() {
    let entries = std::fs::read_dir(in_project("scenarios/rules")).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.push(in_project("scenarios/moddamage/config.yml"));
    for file in files {
        let scenario = format!("rules = '{}'\ntrials = 100", file.display());
        let ran = Sandbox::with(&[("x.toml", &scenario)]).run("check x.toml").exits(0);
        assert!(!ran.stderr.contains("never be reached"), "{}", ran.stderr);
    }
}

#[test]
fn what_a_wiki_or_another_language_writes_gets_a_hint() {
    for (line, hint) in [
        ("x = random()", "`chance(30%)`"),
        ("x = Math.random() * 100", "`uniform(0, 1)`"),
        ("x = rand(1, 100)", "`between(1, 100)`"),
        ("x = pow(2, 3)", "`x ^ y`"),
        ("x = 2 ** 3", "`x ^ y`"),
        ("x = log(3)", "`ln(x)`"),
        ("x = 2(3 + 1)", "needs its `*`"),
        ("x = 1 > 2 ? 3 : 4", "`if condition"),
        ("var y = 1", "`let`"),
    ] {
        with_body(line).run("check x.toml").refuses(&[hint]);
    }
}

#[test]
fn a_formula_in_percent_is_not_taken_for_certainty_in_silence() {
    let run = |chance: &str, more: &str| {
        let rules = format!(
            "outcomes miss, hit\ninput attacker.aim: int = 0\ninput defender.hp: int = 3\ninput attacker.hp: int = 3\n\
             output damage: int\nlet aim = {chance}\nif chance(aim) {{\ndamage = 1\nresult hit\n}}\nresult miss"
        );
        let scenario = format!("sweep = {{ stat = 'attacker.aim', values = [1, 10, 40] }}\n{more}");
        Sandbox::with_rules(&rules, &scenario).run("run x.toml --format csv --trials 100").exits(0)
    };
    for more in ["", "kill.hp = 3", "fight.hp = 3"] {
        run("clamp(75 + attacker.aim / 2, 5, 95)", more).warns("a percentage needs `/ 100`");
        assert!(!run("attacker.aim / 10", more).stderr.contains("percentage"));
    }
}
