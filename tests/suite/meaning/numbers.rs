//! Numbers that may be percent, dice that may be ranges, and rankings that may run either way.

use crate::sandbox::{Sandbox, assert_exact, results_of};

fn chance_of(argument: &str, scenario: &str) -> Sandbox {
    let rules = format!(
        "outcomes miss, hit\ninput attacker.accuracy: float = 0.5\nfn lands(p: float) -> bool {{ return chance(p) }}\n\
        let aim = attacker.accuracy\nif lands({argument}) {{ result hit }}\nresult miss"
    );
    Sandbox::with_rules(&rules, scenario)
}

#[test]
fn a_count_of_percent_is_no_chance() {
    for argument in ["attacker.accuracy", "aim", "clamp(aim + 0, 0.05, 0.95)"] {
        let sandbox = chance_of(argument, "attacker.accuracy = 85");
        assert_eq!(sandbox.run("check x.toml").offer(), "85%");
        sandbox.replace("x.toml", "85", "'85%'");
        assert_exact(&sandbox.results("--method exact").numbers("hit"), &[0.85]);
        assert_eq!(sandbox.run("check x.toml --set attacker.accuracy=60").offer(), "60%");
    }
    for passed_on in ["'85'", "'vars.a'\nvars.a = 85", "'m.aim'\nsweep.table = 'm.csv'"] {
        let sandbox = chance_of("aim", &format!("attacker.accuracy = {passed_on}"));
        sandbox.write("m.csv", "name,aim\nA,85");
        assert_eq!(sandbox.run("check x.toml").offer(), "85%");
    }
    let in_cell = chance_of("aim", "sweep = { table = 'm.csv', into = 'attacker' }");
    in_cell.write("m.csv", "name,accuracy\nA,85");
    assert_eq!(in_cell.run("check x.toml").offer(), "85%");
    for sweep in ["values = [0.5, 85]", "from = 50, to = 90, step = 10"] {
        chance_of("aim", &format!("sweep = {{ stat = 'attacker.accuracy', {sweep} }}"))
            .run("check x.toml")
            .refuses(&["is certain"]);
    }
    assert_eq!(chance_of("aim", "").run("roll chance(85.0)").offer(), "85%");
}

#[test]
fn a_chance_that_is_scaled_or_says_what_it_means_stays() {
    for (argument, value, hit) in [
        ("aim / 100", "85", 0.85),
        ("if aim > 1 { aim / 100 } else { aim }", "85", 0.85),
        ("aim - 0.5", "'130%'", 0.8),
        ("aim - 0.5", "1.3", 0.8),
        ("aim", "'2 + 1'", 1.0),
    ] {
        let sandbox = chance_of(argument, &format!("attacker.accuracy = {value}"));
        assert_exact(&sandbox.results("--method exact").numbers("hit"), &[hit]);
    }
}

#[test]
fn an_input_that_counts_percent_must_be_scaled_for_chance() {
    let rules = "outcomes miss, hit\ninput attacker.aim: float percent = 80\nif chance(attacker.aim) { result hit }\nresult miss";
    let sandbox = Sandbox::with_rules(rules, "");
    let offer = sandbox.run("check x.toml").offer();
    sandbox.replace("x.rules", "(attacker.aim)", &format!("({offer})"));
    assert_exact(&sandbox.results("--method exact").numbers("hit"), &[0.8]);
}

#[test]
fn a_guard_that_cannot_fail_is_refused() {
    let guard = |that: &str| {
        Sandbox::with(&[(
            "x.toml",
            &format!("rules = 'd20'\ndefender.ac = 25\nvars.most = 45\nexpect = [{{ that = '{that}' }}]"),
        )])
    };
    for (that, bound) in
        [("miss <= 45", "45"), ("45 > miss", "45"), ("miss <= 1", "1"), ("abs(miss - hit) < 10", "10")]
    {
        let offer = guard(that).run("check x.toml").offer();
        guard(&that.replace(bound, &offer)).run("check x.toml").exits(1);
    }
    assert_eq!(guard("miss <= vars.most").run("check x.toml").offer(), "\"45%\"");
    for sensible in ["miss < 1", "miss <= 100%", "miss + hit < 1.5", "damage <= 45"] {
        guard(sensible).run("check x.toml").exits(0);
    }
}

#[test]
fn a_ranking_by_what_is_unwanted_says_which_way_it_runs() {
    let contest = |section: &str, by: &str| {
        let builds = "build = [{ name = 'Stick', attacker.weapon = '1d2' }, { name = 'Sword', attacker.weapon = '2d6+5', attacker.bonus = 9 }]";
        let sweep = "sweep = { stat = 'defender.ac', values = [12, 14] }";
        Sandbox::with(&[(
            "x.toml",
            &format!("rules = 'd20'\nmethod = 'exact'\n{builds}\n{sweep}\n{section}\n[compare]\nby = '{by}'"),
        )])
    };
    let of_fight = [
        "lose",
        "strikes",
        "duration",
        "defender_hp_left",
        "mean(lose over defender.ac)",
        "100 * lose",
        "lose + draw",
        "1 - win",
    ];
    let cases = of_fight.map(|by| ("[fight]", by)).into_iter().chain([("[kill]", "attacks"), ("", "miss")]);
    for (section, by) in cases {
        let sandbox = contest(section, by);
        assert_eq!(sandbox.follow_help("x.toml"), "lower_is_better = true");
        sandbox.results("");
        let standings = sandbox.table("compare");
        let first = standings.numbers("rank").iter().position(|&rank| rank == 1.0).unwrap();
        assert_eq!(standings.texts("build")[first], "Sword", "{by}");
    }
    contest("[fight]", "1 - lose").run("check x.toml").exits(0);
}

#[test]
fn a_range_stays_one_in_a_sum() {
    let scenario = "rules = 'd20'\nmetrics.m = 'mean(attacker.weapon)'\n\
        sweep = { stat = 'attacker.weapon', values = ['3-7+1', '10-20 + 5-10', '1-6 + 1d4'] }";
    assert_eq!(results_of(scenario, "--method exact").numbers("m"), [6.0, 22.5, 6.0]);
    let by_var = "rules = 'd20'\nvars.blow = '3-7'\nattacker.weapon = 'vars.blow'\nmetrics.m = 'mean(attacker.weapon)'";
    assert_eq!(results_of(by_var, "--method exact").numbers("m"), [5.0]);
}

#[test]
fn rolls_with_two_meanings_are_refused_in_rules() {
    for (roll, unclear, mean) in
        [("3-7 + 1", "3-7", 6.0), ("max(2d20)", "max(2d20)", 13.825), ("min(2D20+1)", "min(2D20+1)", 8.175)]
    {
        let sandbox =
            Sandbox::with_rules(&format!("outcomes hit\noutput x: int\nx = {roll}\nresult hit"), "");
        sandbox.replace("x.rules", unclear, &sandbox.run("check x.toml").offer());
        assert_exact(&sandbox.results("--method exact").numbers("x"), &[mean]);
    }
    let sandbox = Sandbox::new();
    for roll in ["2D6+1", "D15", "2*5-2", "9-1"] {
        assert!(sandbox.run(&format!("roll {roll}")).exits(0).stdout.contains('8'), "{roll}");
    }
}
