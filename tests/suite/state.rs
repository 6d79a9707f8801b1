//! `state` within one attack, and what a fight makes of the two groups' stats.

use crate::sandbox::{Sandbox, assert_exact, assert_within, results_of};

const COUNTER: &str = "outcomes done\nstate context.n: int = 1\noutput x: int
fn next() -> int {\n context.n += 1\n return context.n\n}
fn bumped() -> bool { return next() > 0 }\n";

fn mean_of(body: &str) -> f64 {
    Sandbox::with_rules(&format!("{COUNTER}{body}\nresult done"), "")
        .results("--trials 1000")
        .first("x_exact")
}

#[test]
fn a_function_changes_state_from_left_to_right() {
    assert_exact(&[mean_of("x = context.n * 100 + next() * 10 + context.n")], &[122.0]);
    assert_exact(&[mean_of("x = clamp(next(), next(), 99) * 10 + context.n")], &[33.0]);
    assert_exact(&[mean_of("context.n -= next() * 3\nx = context.n")], &[2.0 - 6.0]);
    assert_exact(&[mean_of("next()\nnext()\nx = context.n")], &[3.0]);
}

#[test]
fn a_skipped_operand_changes_nothing() {
    assert_exact(&[mean_of("if d4 == 1 and bumped() { x = 10 }\nx += context.n")], &[2.5 + 1.25]);
    assert_exact(&[mean_of("let b = d4 == 1 or bumped()\nx = context.n")], &[1.75]);
    assert_exact(&[mean_of("let b = if d2 == 1 { next() } else { 0 }\nx = context.n")], &[1.5]);
}

#[test]
fn work_for_an_unlisted_output_still_changes_state() {
    let rules = format!("{COUNTER}output y: int\ny = next()\nx = context.n\nresult done");
    assert_eq!(Sandbox::with_rules(&rules, "outputs = ['x']").results("--trials 10").first("x"), 2.0);
}

#[test]
fn without_a_fight_the_columns_are_of_the_first_attack_and_say_so() {
    let sandbox = Sandbox::with_rules(&format!("{COUNTER}x = next()\nresult done"), "context.n = 7");
    sandbox.run("run x.toml --format csv").exits(0).prints("first attack");
    assert_eq!(sandbox.table("results").first("x"), 8.0);
}

#[test]
fn new_words_are_still_names() {
    let rules = "outcomes done\noutput x: int\nlet state = 2\nlet table = 3\nstate = state + table
        x = if true { state } else { table }\nlet where = state mod table\nx += where\nresult done";
    assert_eq!(Sandbox::with_rules(rules, "").results("--trials 10").first("x"), 7.0);
}

#[test]
fn a_mean_on_a_condition_works_for_attacks() {
    // A crit deals 2d8 + 3, and any other hit 1d8 + 3.
    let scenario =
        "rules = 'd20'\nmetrics = { a = 'mean(damage where crit)', b = 'mean(damage - 3 where hit)' }";
    let exact = results_of(scenario, "--method exact");
    assert_exact(&[exact.first("a"), exact.first("b")], &[12.0, 4.5]);
    let sampled = results_of(scenario, "--method sample");
    // 50,000 crits, each with a variance of 10.5.
    assert_within(
        &[sampled.first("a_high") - sampled.first("a_low")],
        &[2.0 * 1.96 * (10.5f64 / 50_000.0).sqrt()],
        0.002,
    );
    assert_within(&[sampled.first("a")], &[12.0], 0.07);
}

#[test]
fn the_flag_beats_a_scenarios_method() {
    let scenario = "rules = 'd20'\nmethod = 'exact'";
    assert_eq!(results_of(scenario, "").first("trials"), 0.0);
    assert_eq!(results_of(scenario, "--method both --trials 100").first("trials"), 100.0);
}

/// Each blow deals `damage`, worked out from these inputs, and each side strikes once.
fn damage_dealt(declarations: &str, damage: &str, scenario: &str) -> [f64; 2] {
    let rules = format!("outcomes done\n{declarations}\noutput damage: int\ndamage = {damage}\nresult done");
    let results = Sandbox::with_rules(&rules, &format!("{scenario}\n[fight]\nhp = 1000\nstrikes = 1"))
        .results("--trials 10");
    ["defender_hp_left", "hp_left"].map(|column| 1000.0 - results.first(column))
}

#[test]
fn the_roles_swap_but_the_scenarios_formulas_do_not() {
    let inputs = "input attacker.power: int = 1\ninput defender.armour: int = 0\ninput attacker.size: int = 100\ninput defender.size: int = 200";
    let damage = "attacker.size + 10 * attacker.power - defender.armour";
    assert_eq!(damage_dealt(inputs, damage, ""), [110.0, 210.0]);
    let scenario = "attacker = { power = 5, armour = 3 }\ndefender.power = 'attacker.power + 1'";
    assert_eq!(damage_dealt(inputs, damage, scenario), [150.0, 257.0]);
}

#[test]
fn context_swaps_if_it_names_a_side_and_may_be_given_for_each() {
    let inputs = "input context.high: none | attacker | defender = attacker\ninput context.range: int = 1";
    let damage = "context.range + if context.high == attacker { 10 } else { 0 }";
    assert_eq!(damage_dealt(inputs, damage, ""), [11.0, 1.0]);
    assert_eq!(
        damage_dealt(inputs, damage, "context = { high = 'defender', range = { defender = 5 } }"),
        [1.0, 15.0]
    );
}

#[test]
fn a_moddamage_config_fights_as_it_stands() {
    let config = "Damage:\n  - '+2'\n";
    let scenario = "rules = 'config.yml'\ncontext.value = 4\n[fight]\nhp = { attacker = 20, defender = 12 }";
    let results = Sandbox::with(&[("config.yml", config), ("x.toml", scenario)]).results("--trials 100");
    assert_eq!(["win", "strikes", "hp_left"].map(|column| results.first(column)), [1.0, 2.0, 14.0]);
}

#[test]
fn heart_of_death_wakes_as_its_bearer_is_hurt() {
    // Every blow lands, and the bearer strikes once: first, or after losing nearly all of its hit points.
    let crit_chance = |first: &str| {
        let scenario = format!(
            "rules = 'elin'\ncontext.source = 'game'\noutputs = []
            attacker = {{ heart_of_death = true, hp = 100, max_hp = 100, helpless = true, perception = 0, hit_bonus = 1_000_000 }}
            defender = {{ dice = 1, sides = 1, damage_bonus = 90, hp = 100_000 }}
            fight = {{ hp = 'defender.hp', strikes = 1, first = '{first}' }}"
        );
        results_of(&scenario, "").first("crit")
    };
    assert!(crit_chance("attacker") < 0.02);
    assert!(crit_chance("defender") > 0.03);
}

#[test]
fn a_fight_that_cannot_end_is_cut_short_with_a_warning() {
    for fight in ["hp = 10", "hp = 10\nevery = 0"] {
        let sandbox = Sandbox::with_rules(
            "outcomes done\noutput damage: int\nresult done",
            &format!("[fight]\n{fight}"),
        );
        sandbox.run("run x.toml --format csv").exits(0).warns("at most 1,024 fights were played");
        let results = sandbox.table("results");
        assert_eq!(
            ["undecided", "strikes", "trials"].map(|column| results.first(column)),
            [1.0, 10_000.0, 1024.0]
        );
    }
}

#[test]
fn state_that_runs_away_is_an_error() {
    let rules = "outcomes done\nstate attacker.rage: int = 1\nattacker.rage *= 1 + d2\nresult done";
    for method in ["sample", "exact"] {
        Sandbox::with_rules(rules, "[fight]\nstrikes = 10_000")
            .run(&format!("check x.toml --method {method}"))
            .refuses(&["rage", "past its bounds"]);
    }
}

#[test]
fn rules_that_take_the_damage_off_themselves_are_refused() {
    for line in ["damage = d6\ndefender.hp -= damage", "let blow = d6\ndefender.hp -= blow\ndamage = blow"] {
        let rules =
            format!("outcomes done\nstate defender.hp: int = 9\noutput damage: int\n{line}\nresult done");
        for section in ["[fight]", "[kill]"] {
            let sandbox = Sandbox::with_rules(&rules, &format!("{section}\nhp = 'defender.hp'"));
            sandbox.run("check x.toml").refuses(&["x.rules:5", "and so does the fight"]);
        }
    }
}

#[test]
fn a_name_of_the_fights_that_the_rules_also_use_is_refused() {
    Sandbox::with_rules("outcomes win\nresult win", "[fight]\nstrikes = 1")
        .run("check x.toml")
        .refuses(&["two columns are named `win`"]);
}

#[test]
fn an_outcome_that_the_terms_rule_out_is_certain_even_in_a_sample() {
    let scenario = "rules = 'd20'\nfight.hp = 9\nexpect = [{ that = 'draw == 0' }]";
    Sandbox::with(&[("x.toml", scenario)]).run("check x.toml --method sample").exits(0);
    let passive =
        "rules = 'd20'\nfight = { hp = 9, strikes.defender = 0 }\nexpect = [{ that = 'lose == 0' }]";
    Sandbox::with(&[("x.toml", passive)]).run("check x.toml --method sample").exits(0);
}

#[test]
fn a_function_that_returns_nothing_is_called_for_what_it_changes() {
    let add = "fn add(more: int) {\n if more > 4 { return }\n context.n += more\n}\n";
    assert_exact(&[mean_of(&format!("{add}add(d6)\nadd(9)\nx = context.n"))], &[1.0 + 10.0 / 6.0]);
}
