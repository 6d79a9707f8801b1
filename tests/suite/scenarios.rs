//! What a scenario file's keys do.

use crate::sandbox::{Sandbox, assert_exact, assert_within, results_of};

const SWEEP: &str = "[[sweep]]\nstat = 'defender.ac'\nvalues = [10, 15]\n";

#[test]
fn the_columns_are_those_of_the_manual() {
    let scenario = format!(
        "rules = 'd20'\nmetrics.lands = 'hit + crit'\nkill = {{ hp = 9, within = [2] }}\n{SWEEP}[[build]]\nname = 'A'"
    );
    assert_eq!(
        results_of(&scenario, "--trials 1000").header.join(","),
        "build,defender.ac,needed,trials,miss,miss_low,miss_high,miss_exact,hit,hit_low,hit_high,hit_exact,crit,crit_low,crit_high,\
         crit_exact,damage,damage_low,damage_high,damage_exact,damage_sd,damage_min,damage_p05,damage_p50,damage_p95,damage_max,\
         attacks,attacks_p50,attacks_p95,kill_within_2,lands"
    );
}

#[test]
fn the_first_sweep_varies_fastest_and_decimal_steps_stay_round() {
    let scenario = format!(
        "rules = 'd20'\nvars.v = 0.0\n[[sweep]]\nstat = 'vars.v'\nfrom = 0.1\nto = 0.3\nstep = 0.1\n{SWEEP}"
    );
    let results = results_of(&scenario, "--method exact");
    assert_eq!(results.texts("vars.v"), ["0.1", "0.2", "0.3", "0.1", "0.2", "0.3"]);
    assert_eq!(results.texts("defender.ac"), ["10", "10", "10", "15", "15", "15"]);
    assert_eq!(results.texts("trials"), ["0"; 6]);
    assert_eq!(results.texts("miss"), ["0.2", "0.2", "0.2", "0.45", "0.45", "0.45"]);
}

#[test]
fn set_beats_a_build_which_beats_a_section_and_formulas_follow() {
    let scenario =
        "rules = 'd20'\nvars.level = 2\nattacker.bonus = 1\ndefender.ac = '10 + attacker.bonus * vars.level'
        [[build]]\nname = 'Plain'\n[[build]]\nname = 'Keen'\nattacker.bonus = 4";
    let needed = |flags: &str| results_of(scenario, &format!("--method exact {flags}")).numbers("needed");
    assert_eq!(needed(""), [11.0, 14.0]);
    assert_eq!(needed("--set attacker.bonus=3"), [13.0, 13.0]);
    assert_eq!(needed("--set vars.level=3 --set build=keen"), [18.0]);
}

#[test]
fn set_collapses_a_sweep() {
    assert_eq!(
        results_of(&format!("rules = 'd20'\n{SWEEP}"), "--set defender.ac=12").texts("defender.ac"),
        ["12"]
    );
}

#[test]
fn keys_and_choices_match_in_any_letter_case() {
    let results = results_of("Rules = 'D20'\n[Attacker]\nEdge = 'Advantage'", "--method exact");
    assert_exact(&results.numbers("miss"), &[0.2025]);
}

#[test]
fn text_that_looks_like_a_number_keeps_its_spelling() {
    for (text, look_alike) in [("1.10", "1.1"), ("1.0", "1"), ("1e3", "1000"), ("1.500", "1.5")] {
        let rules = format!(
            "outcomes miss, hit\ninput context.patch: text = \"\"
             if context.patch == \"{text}\" {{ result hit }}\nresult miss"
        );
        let hits = |scenario: &str, flags: &str| {
            let sandbox = Sandbox::with_rules(&rules, scenario);
            sandbox.write("patches.csv", format!("name;context.patch\nNew;{text}\nOld;{look_alike}"));
            sandbox.results(&format!("--method exact {flags}")).numbers("hit")
        };
        assert_eq!(hits("", &format!("--set context.patch={text}")), [1.0]);
        assert_eq!(hits(&format!("context.patch = {text}"), ""), [1.0]);
        assert_eq!(hits("sweep.table = 'patches.csv'", ""), [1.0, 0.0]);
        let listed = format!("sweep = {{ stat = 'context.patch', values = [{text}, {look_alike}] }}");
        assert_eq!(hits(&listed, ""), [1.0, 0.0]);
    }
    let builds = results_of("rules = 'd20'\nbuild = [{ name = 1.10 }, { name = 1.1 }]", "--method exact");
    assert_eq!(builds.texts("build"), ["1.10", "1.1"]);
}

#[test]
fn a_var_may_be_a_name_with_punctuation() {
    for name in
        ["Mage's staff", "+1 sword", "Sword (rusty)", "St. George", "Fire & Ice", "2H axe", "Fire/Ice"]
    {
        let bonus = format!("if vars.weapon == {name:?} {{ 9 }} else {{ 0 }}");
        let scenario = format!("rules = 'd20'\nvars.weapon = {name:?}\nattacker.bonus = {bonus:?}");
        assert_eq!(results_of(&scenario, "--method exact").numbers("needed"), [6.0], "{name}");
    }
    for (slip, cause) in
        [("attaker.bonus + 1", "unknown name"), ("rond(1.5)", "`round`"), ("2 + * 3", "expected")]
    {
        let sandbox = Sandbox::with(&[("x.toml", &format!("rules = 'd20'\nvars.x = '{slip}'"))]);
        sandbox.run("check x.toml").refuses(&[cause]);
    }
}

#[test]
fn no_outputs_leaves_their_columns_and_their_faults_out() {
    let sandbox =
        Sandbox::with_rules("outcomes hit\noutput x: int\nx = 1 div below(2)\nresult hit", "outputs = []");
    assert_eq!(sandbox.results("").header, ["trials", "hit", "hit_low", "hit_high", "hit_exact"]);
}

#[test]
fn a_dropped_output_that_the_rules_read_still_starts_at_zero() {
    let cases = [
        ("int", "if chance(0.5) { x = 5 }", 0.5),
        ("float", "if chance(0.25) { x = 0.5 }", 0.25),
        ("int", "for shot in 1 to 3 { if d2 == 1 { x += d6 } }", 0.875),
        ("float", "", 0.0),
    ];
    for (ty, body, hit) in cases {
        let rules = format!(
            "outcomes miss, hit\noutput x: {ty}\noutput y: int\n{body}\nif x == 0 {{ result miss }}\nresult hit"
        );
        for outputs in ["outputs = []", "outputs = ['y']"] {
            assert_exact(&Sandbox::with_rules(&rules, outputs).results("").numbers("hit_exact"), &[hit]);
        }
    }
}

#[test]
fn a_share_counts_the_trials_that_meet_its_condition() {
    let scenario =
        "rules = 'd20'\nmetrics = { big = 'share(damage >= 11)', big_hit = 'share(hit and damage >= 11)' }";
    // One face of 1d8+3, and the 43 of 64 throws of 2d8 that make at least 8.
    let expected = [0.5 / 8.0 + 0.05 * 43.0 / 64.0, 0.5 / 8.0];
    let both = |flags| ["big", "big_hit"].map(|column| results_of(scenario, flags).first(column));
    assert_exact(&both(""), &expected);
    assert_within(&both("--method sample"), &expected, 0.0015);
}

#[test]
fn precision_samples_no_longer_than_it_needs_to() {
    let results = results_of(&format!("rules = 'd20'\noutputs = []\nprecision = 0.002\n{SWEEP}"), "");
    for outcome in ["miss", "hit", "crit"] {
        let (lows, highs) =
            (results.numbers(&format!("{outcome}_low")), results.numbers(&format!("{outcome}_high")));
        assert!(lows.iter().zip(highs).all(|(low, high)| (high - low) / 2.0 <= 0.002));
    }
    // z² p (1 - p) / precision², for the share nearest to a half.
    assert_within(&results.numbers("trials"), &[180_068.0, 240_091.0], 12_000.0);
}

#[test]
fn precision_holds_on_each_side_of_a_lopsided_interval() {
    let rules =
        "outcomes miss, hit\ninput attacker.p: float = 0\nif chance(attacker.p) { result hit }\nresult miss";
    let scenario =
        "precision = 0.002\n[[sweep]]\nstat = 'attacker.p'\nvalues = [1e-9, 0.001, 0.003, 0.02, 0.999]";
    let results = Sandbox::with_rules(rules, scenario).results("");
    for end in ["hit_low", "hit_high"] {
        assert_within(&results.numbers(end), &results.numbers("hit"), 0.002);
    }
}

#[test]
fn reasons_add_up_to_their_outcomes() {
    let sandbox = Sandbox::with(&[("x.toml", "rules = 'd20'")]);
    sandbox.results("");
    let reasons = sandbox.table("reasons");
    assert_eq!(reasons.header, ["outcome", "reason", "share", "share_exact"]);
    assert_eq!(reasons.texts("reason"), ["natural 1", "crit range", "armour", "beat armour"]);
    assert_eq!(reasons.numbers("share_exact"), [0.05, 0.05, 0.4, 0.5]);
}

#[test]
fn explain_shows_each_modifier_and_each_reason() {
    let ran = Sandbox::new().run("explain elin --set attacker.bane=true --set attacker.blind=true").exits(0);
    ran.prints("to_hit = 55")
        .prints("to_hit = 41")
        .prints("to_hit = 13")
        .prints("hit: 1 in 20")
        .prints("5.00%")
        .prints("4.75%");
}

#[test]
fn new_writes_a_scenario_that_runs_for_every_built_in() {
    let sandbox = Sandbox::new();
    for rules in ["elin", "remixed-dungeon", "d20", "fire-emblem", "osrs", "pokemon", "wow-classic"] {
        sandbox.run("rules").prints(rules);
        sandbox.run(&format!("new {rules} --rules {rules}")).exits(0);
        let ran = sandbox
            .run(&format!("run {rules}.toml --trials 1000 --format csv"))
            .exits(0)
            .prints("21 points")
            .prints("agree");
        assert_eq!(ran.stderr, "");
    }
    sandbox.run("new d20").refuses(&["d20.toml"]);
}

#[test]
fn the_solvers_rounding_does_not_reach_a_metric() {
    let rules = "outcomes miss, hit\noutput x: int\noutput y: int\nx = 2d6\ny = d10 - d10\nif 3d6 > 10 { result hit }\nresult miss";
    let results = Sandbox::with_rules(
        rules,
        "metrics = { down = 'floor(x)', up = 'ceil(70 / x)', gap = 'hit - miss' }",
    )
    .results("");
    assert_eq!(["down", "up", "gap", "y_exact"].map(|column| results.first(column)), [7.0, 10.0, 0.0, 0.0]);
}
