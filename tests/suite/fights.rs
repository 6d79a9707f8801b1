//! Whole fights, sampled and solved, against answers that were found apart from this project.

use crate::sandbox::{Sandbox, Table, assert_within, in_project, results_of};

const D20_DUEL: &str =
    "attacker = { bonus = 5, ac = 16, hp = 30 }\ndefender = { bonus = 4, ac = 15, hp = 30 }\n";

/// The exact value has ten digits, and the sample is within about five standard errors.
#[track_caller]
fn holds(found: &Table, figures: &[(&str, f64)]) {
    for &(column, expected) in figures {
        let exact = found.first(&format!("{column}_exact"));
        assert!((exact - expected).abs() <= 1e-9 * expected.max(1e-9), "{column} is {exact}, not {expected}");
        assert_sampled(found, column, expected, 1e-9);
    }
}

#[track_caller]
fn assert_sampled(found: &Table, column: &str, expected: f64, slack: f64) {
    let noise = found.first(&format!("{column}_high")) - found.first(&format!("{column}_low"));
    let sampled = found.first(column);
    assert!((sampled - expected).abs() <= 1.3 * noise + slack, "{column} is {sampled}, not about {expected}");
}

#[track_caller]
fn fight(rules: &str, scenario: &str) -> Table {
    Sandbox::with_rules(rules, scenario).results("")
}

fn reference(name: &str) -> Table {
    Table::parse(&std::fs::read_to_string(in_project(&format!("tests/reference/{name}.csv"))).unwrap())
}

/// `run` takes the keys of a row, and counts hit points and damage in `unit`s.
fn matches_the_d20_duels(unit: f64, run: impl Fn(&str) -> Table) {
    let duels = reference("d20-duel");
    assert_eq!(duels.rows.len(), 9);
    for (row, keys) in duels.texts("fight").into_iter().enumerate() {
        println!("with {keys}");
        let found = run(&keys.replace("; ", "\n"));
        for column in &duels.header[1..] {
            let scale = if column.contains("hp") || column.contains("damage") { unit } else { 1.0 };
            holds(&found, &[(column, duels.numbers(column)[row] * scale)]);
        }
        let decided: f64 = ["win", "lose", "draw"].iter().map(|outcome| duels.numbers(outcome)[row]).sum();
        assert_within(&[found.first("undecided_exact")], &[1.0 - decided], 1e-9);
    }
}

/// The d20 attack, with `more` before it that changes no result but makes the solver take another path.
fn matches_the_d20_duels_with(more: &str, keys: &str) {
    let rules = format!(
        "outcomes miss, hit\ninput attacker.bonus: int = 5\ninput defender.ac: int = 15\ninput defender.hp: int = 30
        output damage: int\n{more}
        let die = d20\nif die + attacker.bonus < defender.ac {{ result miss }}
        damage = d8 + 3\nif die == 20 {{ damage += d8 }}\nresult hit"
    );
    matches_the_d20_duels(1.0, |row| {
        fight(&rules, &format!("trials = 20_000\n{D20_DUEL}[fight]\nhp = 'defender.hp'\n{keys}\n{row}"))
    });
}

#[test]
fn a_d20_duel() {
    matches_the_d20_duels(1.0, |keys| {
        results_of(&format!("rules = 'd20'\n{D20_DUEL}[fight]\nhp = 'defender.hp'\n{keys}"), "")
    });
}

#[test]
fn a_longer_d20_duel() {
    let scenario = "rules = 'd20'\nattacker = { bonus = 5, ac = 16, hp = 60 }
        defender = { bonus = 4, ac = 15, hp = 60, weapon = '1d12+2' }\nfight.hp = 'defender.hp'";
    holds(&results_of(scenario, ""), &[("win", 0.5815649262), ("strikes", 12.6444469)]);
}

#[test]
fn a_duel_in_which_each_side_has_state_of_its_own() {
    let more = "state attacker.mood: int = 0 in 0 to 2\nattacker.mood = (attacker.mood + d2) mod 3";
    matches_the_d20_duels_with(more, "");
}

#[test]
fn a_duel_with_state_that_both_change() {
    matches_the_d20_duels_with(
        "state context.wind: bool = false\nif d2 == 1 { context.wind = not context.wind }",
        "",
    );
}

#[test]
fn a_duel_in_which_each_reads_its_own_hit_points() {
    let more = "input attacker.hp: int = 30\nif attacker.hp * (attacker.hp + 1) mod 2 == 1 { result miss }";
    matches_the_d20_duels_with(more, "");
}

#[test]
fn a_duel_in_which_each_reads_the_hit_points_of_the_other() {
    matches_the_d20_duels_with("if defender.hp * (defender.hp + 1) mod 2 == 1 { result miss }", "");
}

#[test]
fn a_duel_that_a_formula_ends() {
    matches_the_d20_duels_with("", "down = 'defender.hp * abs(defender.hp) < 1'");
}

#[test]
fn a_duel_in_thirds_of_a_hit_point() {
    let rules = "outcomes miss, hit\ninput attacker.bonus: int = 5\ninput defender.ac: int = 15
        output damage: float\nlet die = d20\nif die + attacker.bonus < defender.ac { result miss }
        damage = (d8 + 3 + if die == 20 { d8 } else { 0 }) / 3\nresult hit";
    let stats = "trials = 20_000\nattacker = { bonus = 5, ac = 16 }\ndefender = { bonus = 4, ac = 15 }";
    matches_the_d20_duels(1.0 / 3.0, |keys| fight(rules, &format!("{stats}\n[fight]\nhp = 10\n{keys}")));
}

const PSEUDO_RANDOM: &str = "outcomes hit, crit\nstate attacker.dry: int = 0 in 0 to 12\noutput damage: int
    attacker.dry += 1\ndamage = 10
    if chance(0.084744 * attacker.dry) {\nattacker.dry = 0\ndamage = 30\nresult crit\n}\nresult hit";

#[test]
fn pseudo_random_crits() {
    let kill = Sandbox::with_rules(PSEUDO_RANDOM, "kill.hp = 100");
    assert_within(&kill.results("--method exact").numbers("attacks"), &[7.243505861], 1e-9);
    assert_sampled(&kill.results("--method sample"), "attacks", 7.243505861, 0.0);
    // Dota 2 uses this constant for a nominal 25%.
    let long = fight(PSEUDO_RANDOM, "trials = 1000\nfight.strikes = { attacker = 5000, defender = 0 }");
    assert_within(&[long.first("crit_exact")], &[0.25], 1e-4);
    assert_sampled(&long, "crit", 0.25, 1e-4);
}

#[test]
fn armies() {
    let rules =
        "outcomes volley\ninput attacker.units: int = 6 in 0 to 6\ninput defender.units: int = 6 in 0 to 6
        output damage: int\nfor unit in 1 to attacker.units { if d6 <= 3 { damage += 1 } }\nresult volley";
    let found = fight(rules, "fight = { hp = 'defender.units', first = 'together' }");
    holds(&found, &[("win", 0.4756319326), ("draw", 0.04873613489), ("strikes", 2.64404176)]);
}

/// Deals 1 with some chance.
fn coin(chance: f64) -> String {
    format!(
        "outcomes miss, hit\noutput damage: int\nif not chance({chance:?}) {{ result miss }}\ndamage = 1\nresult hit"
    )
}

#[test]
fn wesnoth() {
    let found = fight(&coin(0.6), "fight = { hp = 1, strikes = 2 }");
    holds(&found, &[("win", 0.696), ("lose", 0.2784), ("undecided", 0.0256), ("hit", 0.6)]);
}

#[test]
fn quest() {
    let expected = reference("quest");
    let sandbox = Sandbox::new();
    let scenario = in_project("scenarios/quest.toml");
    let mut solved = 0;
    for (row, cells) in expected.rows.iter().enumerate() {
        let [level, class, monster, ..] = &cells[..] else { panic!("a row starts with its matchup") };
        let matchup = format!("--set vars.level={level} --set class={class} --set 'monster={monster}'");
        println!("with {matchup}");
        sandbox.run(&format!("run '{}' --format csv {matchup}", scenario.display())).exits(0);
        let found = Table::parse(&sandbox.read("reports/quest/results.csv"));
        let is_solved = !found.first("win_exact").is_nan();
        solved += usize::from(is_solved);
        for column in ["win", "strikes", "hp_left"] {
            // Five standard errors of the reference's million fights, and its rounding.
            let slack =
                if column == "win" { 0.002 } else { 0.005 * found.first(&format!("{column}_sd")) + 1e-4 };
            let figure = expected.numbers(column)[row];
            assert_sampled(&found, column, figure, slack);
            if is_solved {
                assert_within(&[found.first(&format!("{column}_exact"))], &[figure], slack);
            }
        }
    }
    assert!(solved >= 18, "only {solved} were solved");
}

/// Each needs two blows, so the one who waits less after its first wins.
const RECOVERY: &str =
    "outcomes hit\noutput damage: int\noutput wait: int\ndamage = 1\nwait = d6\nresult hit";

#[test]
fn rolled_delays() {
    let shared = format!("state context.blows: int = 0\n{RECOVERY}")
        .replace("damage = 1", "damage = 1\ncontext.blows += 1");
    for rules in [RECOVERY, &shared] {
        let run = |keys: &str| fight(rules, &format!("[fight]\nhp = 2\nevery = 'wait'\n{keys}"));
        // The lesser of two dice has a mean of 91/36.
        holds(
            &run(""),
            &[("win", 21.0 / 36.0), ("duration", 91.0 / 36.0), ("strikes", 57.0 / 36.0), ("wait", 3.5)],
        );
        holds(&run("first = 'random'"), &[("win", 0.5), ("hp_left", 0.5)]);
        holds(&run("first = 'together'"), &[("win", 15.0 / 36.0), ("draw", 6.0 / 36.0)]);
        let limited =
            [("win", 11.0 / 36.0), ("undecided", 16.0 / 36.0), ("duration", (11.0 + 18.0 + 48.0) / 36.0)];
        holds(&run("limit = 3"), &limited);
        // The greater has a mean of 161/36.
        let spent = fight(rules, "fight = { hp = 3, every = 'wait', strikes = 2 }");
        holds(&spent, &[("undecided", 1.0), ("duration", 161.0 / 36.0), ("hp_left", 1.0)]);
    }
}

#[test]
fn a_delay_that_reads_the_outcome() {
    let found =
        fight(&coin(0.5), "[fight]\nhp = 2\nstrikes.defender = 0\nevery = 'if miss { 2.5 } else { 1 }'");
    holds(&found, &[("strikes", 4.0), ("duration", 2.0 * 2.5 + 1.0)]);
}

#[test]
fn the_clock() {
    let rules = "outcomes hit\ninput context.time: float = 0\noutput damage: float
        damage = uniform(0, 2) * context.time\nresult hit";
    let keys = "[fight]\nclock = 'context.time'\nevery = 0.5\nstrikes.defender = 0\n";
    // It strikes at 0, 0.5, 1, 1.5, 2 and 2.5, for as much on average.
    holds(
        &fight(rules, &format!("{keys}limit = 3")),
        &[("damage_total", 7.5), ("damage", 1.25), ("duration", 3.0)],
    );
    holds(&fight(rules, &format!("{keys}down = 'context.time >= 2'")), &[("draw", 1.0), ("strikes", 5.0)]);
}

#[test]
fn healing() {
    // A walk that drifts by 0.8 a step, with a variance of 0.36, first falls by 3 after 3/0.8 steps.
    let rules = "outcomes hit\noutput damage: int\ndamage = if chance(0.9) { 1 } else { -1 }\nresult hit";
    let sandbox = Sandbox::with_rules(rules, "fight = { hp = 3, strikes.defender = 0 }");
    holds(&sandbox.results(""), &[("strikes", 3.75), ("damage_total", 3.0)]);
    let sd = (3.0f64 * 0.36 / 0.512).sqrt();
    assert_within(&sandbox.results("--method exact").numbers("strikes_sd"), &[sd], 1e-10);
}

#[test]
fn a_blow_that_fells_both() {
    let rules = "outcomes hit\nstate defender.hp: int = 1\noutput damage: int
        if d2 == 1 { attacker.hp -= 1 }\nif d2 == 1 { damage = 1 }\nresult hit";
    // A turn ends in each of the three ways with chance 1/4, so a third of the fights are drawn.
    let third = 1.0 / 3.0;
    let figures = [("win", third), ("lose", third), ("draw", third), ("duration", 2.0 / 30.0)];
    holds(&fight(rules, "fight.hp = 'defender.hp'"), &figures);
}

#[test]
fn huge_blows_of_few_sizes() {
    let rules = "outcomes hit\noutput damage: int\ndamage = (d2 - 1) * 100_000_000\nresult hit";
    holds(&fight(rules, "fight.hp = 100_000_000"), &[("win", 2.0 / 3.0), ("hp_left", 2e8 / 3.0)]);
}

#[test]
fn a_fight_that_never_starts() {
    holds(&fight(&coin(0.5), "fight.hp = { attacker = 2, defender = 0 }"), &[("win", 1.0), ("strikes", 0.0)]);
    let late = fight(&coin(0.5), "fight = { hp = 2, start = 4, limit = 3 }");
    holds(&late, &[("undecided", 1.0), ("duration", 3.0), ("hp_left", 2.0)]);
}

#[test]
fn formulas_of_a_fight() {
    let scenario =
        "fight.hp = 1\n[metrics]\nquick = 'share(win and strikes <= 2)'\nlength = 'mean(strikes where win)'
        unhurt = 'share(hp_left > defender_hp_left)'\ndealt = 'share(damage_total >= 1)'";
    let found = fight(&coin(0.5), scenario);
    let figures = ["quick", "length", "unhurt", "dealt"].map(|metric| found.first(metric));
    assert_within(&figures, &[0.625, 4.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0], 1e-11);
}

#[test]
fn a_total_with_too_many_values_costs_only_its_formula() {
    let rules = "outcomes hit\noutput damage: float\ndamage = uniform(0, 1)\nresult hit";
    let sandbox = Sandbox::with_rules(rules, "fight.strikes = 4\nmetrics.high = 'share(damage_total > 2)'");
    sandbox.run("run x.toml --format csv --method exact").exits(0).warns("reads a fight's total");
    let found = sandbox.table("results");
    assert_eq!(found.first("damage_total_exact"), 2.0);
    assert!(found.first("high").is_nan());
}

#[test]
fn only_what_cannot_happen_has_no_chance() {
    let found =
        Sandbox::with_rules(&coin(0.5), "fight = { hp = 2, strikes.defender = 0 }").results("--method exact");
    assert_eq!([found.first("lose_exact"), found.first("draw_exact")], [0.0, 0.0]);
    assert!(found.first("win_exact") < 1.0 && (1e-300..1e-18).contains(&found.first("undecided_exact")));
    assert_eq!([found.first("strikes_min"), found.first("strikes_sd")], [2.0, 2.0]);
    assert!(found.first("strikes_max").is_nan());
}

#[test]
fn a_rare_outcome_keeps_its_digits() {
    // To lose, the attacker must miss before each of 18 hits: in each round, 1/4 against 1/2 for a win.
    let found = Sandbox::with_rules(&coin(0.5), "fight.hp = { attacker = 18, defender = 1 }")
        .results("--method exact");
    assert_within(&[found.first("lose_exact") * 3f64.powi(18)], &[1.0], 1e-11);
}

#[test]
fn a_fight_that_cannot_end_is_undecided() {
    for keys in ["", "every = 0"] {
        let scenario = format!("trials = 100\n[fight]\nhp = 5\n{keys}");
        let found = fight(&coin(0.0), &scenario);
        holds(&found, &[("undecided", 1.0), ("win", 0.0), ("strikes", 10_000.0)]);
    }
}

const RUNAWAY: &str = "outcomes hit\nstate attacker.rage: int = 0\nattacker.rage += d6\nresult hit";

#[test]
fn state_that_runs_away_is_given_up() {
    let sandbox = Sandbox::with_rules(RUNAWAY, "[fight]\nstrikes = 10_000");
    sandbox.run("run x.toml --format csv --method exact").warns("a fight has too many states");
}

#[test]
fn state_past_its_bounds_is_an_error() {
    let bounded = RUNAWAY.replace("= 0", "= 0 in 0 to 12");
    holds(&fight(&bounded, "fight.strikes = 2"), &[("undecided", 1.0)]);
    let healed = "outcomes hit\ninput defender.hp: int = 3 in 0 to 4\noutput damage: int
        damage = if d2 == 1 { 5 } else { -1 }\nresult hit";
    let scenario = |strikes: u32| format!("fight = {{ hp = 'defender.hp', strikes = {strikes} }}");
    holds(&fight(healed, &scenario(1)), &[("win", 0.5), ("lose", 0.25)]);
    for method in ["exact", "sample"] {
        let run = format!("run x.toml --format csv --method {method}");
        Sandbox::with_rules(&bounded, "fight.strikes = 3")
            .run(&run)
            .refuses(&["rage` reaches", "bounds of 0 to 12"]);
        Sandbox::with_rules(healed, &scenario(2)).run(&run).refuses(&["hp` reaches 5"]);
    }
}
