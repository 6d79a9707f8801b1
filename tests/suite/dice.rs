//! Dice as values: in rules, scenarios, cells and `--set`.

use crate::sandbox::{Sandbox, assert_exact, results_of};

const RULES: &str = "outcomes hit\ninput attacker.weapon: dice = 1d8+3\noutput damage: int\ndamage = roll(attacker.weapon)\nresult hit";

#[track_caller]
fn means(scenario: &str, flags: &str) -> Vec<f64> {
    Sandbox::with_rules(RULES, scenario).results(&format!("--trials 5000 {flags}")).numbers("damage_exact")
}

fn with_body(body: &str) -> Sandbox {
    let head = "outcomes hit\ninput attacker.weapon: dice = 2d6+1\noutput damage: float";
    Sandbox::with_rules(&format!("{head}\n{body}\nresult hit"), "trials = 5000")
}

#[test]
fn text_is_dice_in_a_scenario_and_on_the_command_line() {
    assert_exact(&means("", ""), &[7.5]);
    for (text, mean) in [("2d6+1", 8.0), ("D3", 2.0), ("1d8 + 1d6 - 1", 7.0), ("4", 4.0), ("3-7", 5.0)] {
        assert_exact(&means(&format!("attacker.weapon = '{text}'"), ""), &[mean]);
        assert_exact(&means("", &format!("--set 'attacker.weapon={text}'")), &[mean]);
    }
}

#[test]
fn a_formula_adds_dice_and_ints_to_dice() {
    let scenario = "vars = { base = '2d6', level = 3 }\nattacker.weapon = 'vars.base + d4 + vars.level'";
    assert_exact(&means(scenario, ""), &[12.5]);
    assert_exact(&means(scenario, "--set vars.base=D3"), &[7.5]);
    assert_exact(&means("vars.level = 3\nattacker.weapon = 'dice(vars.level, 6)'", ""), &[10.5]);
}

#[test]
fn a_range_where_no_dice_are_wanted_is_refused() {
    let sandbox = Sandbox::with(&[("x.toml", "rules = 'd20'\nattacker.bonus = '3-7'")]);
    sandbox.run("check x.toml").refuses(&["takes a number", "these are dice"]);
}

#[test]
fn a_list_sweeps_dice_under_their_own_spelling() {
    for stat in ["attacker.weapon", "vars.base"] {
        let sweep = format!("[[sweep]]\nstat = '{stat}'\nvalues = ['D4', '2d6 + 1', 4, '3-7']");
        let scenario = format!("vars.base = 'd4'\nattacker.weapon = 'vars.base'\n{sweep}");
        let results = Sandbox::with_rules(RULES, &scenario).results("--method exact");
        assert_eq!(results.texts(stat), ["D4", "2d6 + 1", "4", "3-7"]);
        assert_exact(&results.numbers("damage_exact"), &[2.5, 8.0, 4.0, 5.0]);
    }
}

#[test]
fn cells_are_dice_where_dice_are_wanted() {
    let sweep = "[[sweep]]\ntable = 'mobs.csv'\nname = 'mob'";
    for (scenario, more) in [
        (format!("{sweep}\ninto = 'attacker'"), 0.0),
        (format!("attacker.weapon = 'mob.weapon + 1'\n{sweep}"), 1.0),
    ] {
        let sandbox = Sandbox::with_rules(RULES, &format!("metrics.most = 'max(mob.weapon)'\n{scenario}"));
        sandbox.write("mobs.csv", "name,weapon\na,1D1\nb,2D3\nc,1D6+2\nd,3-7\ne,59 (7d10+21)\nf,4");
        let results = sandbox.results("--trials 5000");
        assert_exact(
            &results.numbers("damage_exact"),
            &[1.0, 4.0, 5.5, 5.0, 59.5, 4.0].map(|mean| mean + more),
        );
        assert_exact(&results.numbers("most"), &[1.0, 6.0, 8.0, 7.0, 91.0, 4.0]);
    }
}

#[test]
fn a_range_has_each_number_as_likely() {
    let sandbox = Sandbox::with_rules(RULES, "attacker.weapon = '3-7'");
    sandbox.results("--method exact");
    assert_eq!(sandbox.distribution(), [3.0, 4.0, 5.0, 6.0, 7.0].map(|value| (value, 0.2)));
}

#[test]
fn rules_describe_pass_and_choose_dice() {
    for (body, mean) in [
        ("damage = mean(attacker.weapon)", 8.0),
        ("damage = min(attacker.weapon)", 3.0),
        ("damage = max(attacker.weapon - d4)", 12.0),
        ("damage = flat(attacker.weapon)", 1.0),
        ("damage = max(d20, d20)", 13.825),
        // Two rolls of 2d6 tie in 146 ways.
        ("if roll(attacker.weapon) == roll(attacker.weapon) { damage = 1296 }", 146.0),
        (
            "fn doubled(x: dice) -> dice { return x + x - flat(x) }\ndamage = roll(doubled(attacker.weapon))",
            15.0,
        ),
        ("let x: dice = if chance(25%) { d4 } else { attacker.weapon }\ndamage = roll(x) + max(x)", 17.375),
        ("let x: dice = 0\nfor turn in 1 to d3 { x = x + d6 }\ndamage = roll(x)", 7.0),
        ("damage = roll(dice(d4, 6))", 8.75),
    ] {
        assert_exact(&with_body(body).results("").numbers("damage_exact"), &[mean]);
    }
}

#[test]
fn a_roll_of_dice_is_the_program_of_their_literal() {
    for dice in ["2d6+1", "1d8+1d6-1", "1d20-1d4", "4"] {
        let [value, literal] = ["roll(attacker.weapon)", dice].map(|roll| {
            let rules = RULES.replace("roll(attacker.weapon)", roll);
            let sandbox = Sandbox::with_rules(&rules, &format!("attacker.weapon = '{dice}'"));
            let printed = sandbox.run("explain x.toml --program").exits(0).stdout;
            printed.split_once("\nTape").unwrap().1.to_owned()
        });
        assert_eq!(value, literal, "{dice}");
    }
}

#[test]
fn the_new_words_are_still_names() {
    let rules = "outcomes hit, roll\ninput attacker.table: dice | flat = flat\noutput damage: int\n\
        fn mean(a: int, b: int) -> int { return (a + b) div 2 }\nfn has(a: int) -> bool { return a > 1 }\n\
        let table = 3\nlet sheet = d4\ntable = table + 1\nif has(sheet) { damage = mean(table, sheet) }\n\
        if attacker.table == flat { result roll }\nresult hit";
    let results = Sandbox::with_rules(rules, "").results("--method exact");
    assert_exact(&[results.first("roll"), results.first("damage")], &[1.0, 2.5]);
}

/// Against armour class 15 with a bonus of 5, half of the attacks hit, and one in twenty crits.
fn d20_mean(dice: f64, flat: f64) -> f64 {
    0.5 * (dice + flat) + 0.05 * (2.0 * dice + flat)
}

#[test]
fn a_d20_crit_doubles_the_dice_of_weapon_and_extra() {
    for (settings, dice, flat) in [
        ("weapon = '2d6+4'", 7.0, 4.0),
        ("extra = '2d8+1'", 13.5, 4.0),
        ("weapon = 'd4', extra = '1d6+2'", 6.0, 2.0),
        ("dice = 2, sides = 4, extra = 'd6'", 8.5, 3.0),
    ] {
        let results = results_of(&format!("rules = 'd20'\nattacker = {{ {settings} }}"), "--trials 5000");
        assert_exact(&results.numbers("damage_exact"), &[d20_mean(dice, flat)]);
    }
}

#[test]
fn any_d20_weapon_replaces_the_three_numbers() {
    let scenario = "rules = 'd20'\nattacker = { dice = 2, sides = 6, damage_bonus = 5 }\n\
        sweep = { stat = 'attacker.weapon', values = ['1d8+2', '1d8+3', '0', '1'] }";
    let expected = [(4.5, 2.0), (4.5, 3.0), (0.0, 0.0), (0.0, 1.0)].map(|(dice, flat)| d20_mean(dice, flat));
    assert_exact(&results_of(scenario, "--method exact").numbers("damage"), &expected);
}

#[test]
fn columns_set_the_d20_weapon() {
    let means = |table: &str| {
        let scenario = "rules = 'd20'\n[[sweep]]\ntable = 'heroes.csv'\ninto = 'attacker'";
        Sandbox::with(&[("x.toml", scenario), ("heroes.csv", table)])
            .results("--method exact")
            .numbers("damage")
    };
    for header in ["name,weapon,extra", "name,attacker.weapon,attacker.extra"] {
        assert_exact(
            &means(&format!("{header}\na,2d6+1,d4\nb,1d8+3,2")),
            &[d20_mean(9.5, 1.0), d20_mean(4.5, 5.0)],
        );
    }
}
