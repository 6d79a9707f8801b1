//! Actions, and the `play` that chooses among them.

use crate::sandbox::{Sandbox, assert_exact, assert_within};

const EXACT: &str = "--method exact";
const POTIONS: &str = "use d20
    state attacker.potions: int = 0 in 0 to 9
    action power = attack with attacker.bonus -= 5, attacker.extra += 10
    action drink on self costs 1 attacker.potions { damage = -(2d4 + 2) }";
/// With no rolls, so that a fight can be followed by hand.
const PLAIN: &str = "outcomes hit\noutput damage: int\nstate defender.hp: int = 10\nfight hp = defender.hp
    state attacker.mana: int = 0 in 0 to 9\ninput attacker.might: int = 3 in 0 to 9
    action jab { damage = attacker.might\n result hit }\n";

fn duel(play: &str, more: &str) -> Sandbox {
    let fighters =
        "attacker = { ac = 16, potions = 3, play = PLAY }\ndefender = { bonus = 4, play = 'attack' }";
    Sandbox::with_rules(POTIONS, &format!("{}\n{more}\n[fight]", fighters.replace("PLAY", play)))
}

fn plain(rules: &str, scenario: &str) -> Sandbox {
    Sandbox::with_rules(&format!("{PLAIN}{rules}"), scenario)
}

/// These chances are from a plain program apart from the product.
#[test]
fn each_way_to_play_a_duel_has_its_known_chance() {
    let sweep = "[[sweep]]\nstat = 'attacker.play'
        values = ['attack', ['power'], ['drink if attacker.hp < 15', 'attack'], 'Drink if ATTACKER.HP<15;attack;']";
    let expected = [0.675060793303, 0.748718508472, 0.809788182919, 0.809788182919];
    assert_exact(&duel("'attack'", sweep).results("").numbers("win_exact"), &expected);
}

#[test]
fn the_greater_mean_damage_does_not_kill_sooner() {
    let scenario = "attacker = { bonus = 7, weapon = '2d6+4' }\n[kill]
        [[sweep]]\nstat = 'attacker.play'\nvalues = ['attack', 'power']";
    assert_exact(
        &Sandbox::with_rules(POTIONS, scenario).results(EXACT).numbers("attacks"),
        &[4.746927216607, 4.895109953704],
    );
}

#[test]
fn a_play_reads_vars_and_table_cells_and_may_be_set_from_outside() {
    let sweep = "vars.low = 0\n[[sweep]]\nstat = 'vars.low'\nvalues = [0, 15]";
    let sandbox = duel("['drink if attacker.hp < vars.low', 'attack']", sweep);
    assert_exact(&sandbox.results("").numbers("win_exact"), &[0.675060793303, 0.809788182919]);
    assert_exact(&[sandbox.results("--set attacker.play=power").first("win_exact")], &[0.748718508472]);

    let scenario =
        "attacker = { ac = 16, hp = 30, potions = 3 }\ndefender = { bonus = 4, play = 'attack' }\n[fight]
        [[sweep]]\ntable = 'hero.csv'\ninto = 'attacker'";
    let sandbox = Sandbox::with_rules(POTIONS, scenario);
    sandbox
        .write("hero.csv", "name,play,low\nBold,power,0\nWary,drink if attacker.hp < hero.low; attack,15\n");
    assert_exact(&sandbox.results(EXACT).numbers("win"), &[0.748718508472, 0.809788182919]);
}

#[test]
fn both_methods_count_each_sides_actions_alike() {
    let sandbox = duel("['drink if attacker.hp < 15', 'power if chance(30%)', 'attack']", "");
    let [exact, sampled] = [EXACT, "--method sample --trials 400000"].map(|method| {
        sandbox.results(method);
        sandbox.table("actions")
    });
    assert_eq!(exact.texts("action"), ["attack", "power", "drink", "attack"]);
    assert_eq!(sampled.texts("side"), ["attacker", "attacker", "attacker", "defender"]);
    assert_within(&sampled.numbers("uses"), &exact.numbers("uses"), 0.03);
    assert_within(&sampled.numbers("damage"), &exact.numbers("damage"), 0.1);
    // Each use deals its own mean: 11 in 20 hit for 7.5, 6 in 20 for 17.5, and 9 in 20; a crit adds 4.5.
    let means = [0.55 * 7.5 + 0.225, 0.3 * 17.5 + 0.225, 0.0, 0.45 * 7.5 + 0.225];
    let damages: Vec<f64> = exact.numbers("uses").iter().zip(means).map(|(uses, mean)| uses * mean).collect();
    assert_exact(&exact.numbers("damage"), &damages);
}

#[test]
fn the_rules_own_columns_are_over_the_turns_that_gave_a_result() {
    let scenario =
        "attacker.play = ['dart if chance(50%)', 'jab']\n[fight]\nstrikes = { attacker = 4, defender = 0 }";
    let results = plain("action dart { damage = 1 }", scenario).results("");
    let columns = ["hit", "damage", "damage_exact", "strikes", "damage_total_exact"];
    assert_exact(&columns.map(|column| results.first(column)), &[1.0, 3.0, 3.0, 4.0, 8.0]);
}

#[test]
fn healing_oneself_stops_at_the_start_or_at_max_hp_and_is_no_damage() {
    let scenario =
        "attacker.play = 'heal'\ndefender.play = 'jab'\n[fight]\nfirst = 'defender'\nstrikes = 1\n";
    for (more, left) in [("", 10.0), ("max_hp = 11", 11.0), ("max_hp = 50", 12.0)] {
        let results = plain("action heal on self { damage = -5 }", &format!("{scenario}{more}")).results("");
        let columns = ["hp_left", "hp_left_exact", "defender_hp_left", "damage_total"];
        assert_eq!(columns.map(|column| results.first(column)), [left, left, 10.0, 0.0], "{more}");
    }
}

#[test]
fn a_fighter_waits_until_it_can_pay_and_every_reads_the_action() {
    let rules = "attacker.mana += 1\naction blast costs 3 attacker.mana = jab with attacker.might += 2";
    let scenario = "attacker.play = 'blast'\n[fight]\nhp = 'defender.hp'\nstrikes = { defender = 0 }
        every = 'if action == wait { 1 } else { 10 }'";
    let sandbox = plain(rules, scenario);
    let results = sandbox.results("");
    assert_eq!(
        ["strikes", "duration", "duration_exact"].map(|column| results.first(column)),
        [6.0, 14.0, 14.0]
    );
    assert_eq!(sandbox.table("actions").texts("action"), ["blast", "wait"]);
    assert_eq!(sandbox.table("actions").numbers("uses"), [2.0, 4.0]);
    sandbox.run("explain x.toml --trace 1").exits(0).prints("blast").prints("wait");
}

#[test]
fn a_fighter_that_its_turn_fells_does_not_act() {
    let scenario = "attacker = { hp = 2, play = 'jab' }\ndefender.hp = 100\n[fight]\nhp = 'defender.hp'\nstrikes = { defender = 0 }\n";
    for (down, dealt) in
        [("", 3.0), ("down = 'defender.hp < 0'", 6.0), ("down = 'defender.hp * defender.might < -3'", 9.0)]
    {
        let results = plain("attacker.hp -= 1", &format!("{scenario}{down}")).results("");
        let columns = ["lose", "damage_total", "damage_total_exact"];
        assert_eq!(columns.map(|column| results.first(column)), [1.0, dealt, dealt], "{down}");
    }
}

#[test]
fn a_result_before_the_choice_ends_the_turn_unpaid() {
    let rules = "if chance(25%) { result hit \"stunned\" }\naction zap costs 1 attacker.mana = jab";
    let scenario = "attacker = { mana = 9, play = 'zap' }\nmetrics.left = 'end(attacker.mana)'
        [fight]\nstrikes = { attacker = 4, defender = 0 }";
    assert_exact(&[plain(rules, scenario).results(EXACT).first("left")], &[6.0]);
}

#[test]
fn without_a_fight_a_trial_is_the_first_turn() {
    let scenario = "attacker = { potions = 1, play = ['drink if chance(20%)', 'power'] }\nmetrics.drinks = 'share(action == drink)'";
    let sandbox = Sandbox::with_rules(POTIONS, scenario);
    let results = sandbox.results(EXACT);
    let columns = ["hit", "drinks", "damage"];
    assert_exact(
        &columns.map(|column| results.first(column)),
        &[0.8 * 0.25, 0.2, 0.8 * (0.3 * 17.5 + 0.225)],
    );
    assert_eq!(sandbox.table("reasons").texts("action").last(), Some(&"drink"));
}

#[test]
fn a_percent_in_a_change_is_in_the_unit_of_its_input() {
    let rules = "outcomes miss, hit\ninput attacker.aim: int percent = 50\naction sure = attack with attacker.aim = 90%
        if d100 <= attacker.aim { result hit }\nresult miss";
    assert_exact(&[Sandbox::with_rules(rules, "attacker.play = 'sure'").results(EXACT).first("hit")], &[0.9]);
}

#[test]
fn only_a_fighter_with_a_choice_needs_a_play() {
    let rules = "use d20\nstate attacker.potions: int = 0\naction drink on self costs 1 attacker.potions { damage = -5 }";
    let sandbox = Sandbox::with_rules(
        rules,
        "attacker = { ac = 16, potions = 3, play = 'attack' }\ndefender.bonus = 4\n[fight]",
    );
    assert_exact(&[sandbox.results(EXACT).first("win")], &[0.675060793303]);
    sandbox
        .run("check x.toml --set defender.potions=1")
        .refuses(&["the defender can take `attack` or `drink`", "`[defender]`"]);
}

#[test]
fn a_slip_in_a_play_is_shown_at_its_place() {
    for (play, message, place) in [
        ("['attack if true', 'drnk']", "did you mean `drink`?", "x.toml:2:63"),
        ("'drink when attacker.hp < 5'", "expected `if`", "x.toml:2:50"),
        ("'drink if attacker.hp < 5, attack'", "`;` parts the entries", "x.toml:2:68"),
        ("'drink if attacker.hpp < 5'", "attacker.hp`", "x.toml:2:53"),
    ] {
        duel(play, "").run("check x.toml").refuses(&[message, place]);
    }
    duel("['attack', 'drink']", "").run("check x.toml").exits(0).warns("never reached");
}

#[test]
fn a_slip_in_an_action_is_shown_at_its_place() {
    for (action, message) in [
        ("action a { if d2 == 1 { result hit } }", "every path of an action"),
        ("action a if d2 == 1 { }", "cannot roll"),
        ("action a costs 1 attacker.bonus { }", "not `state`"),
        ("action a costs 1 { }", "a cost is an amount"),
        ("action a = atack", "did you mean `attack`?"),
        ("action a = a", "made from itself"),
        ("action a = attack with attacker.dice += 1", "gives `attacker.weapon` its default"),
        ("action a = attack with attacker.bonus += d4", "cannot roll"),
        ("action a = attack with attacker.crit_from = 1", "past its bounds of 2 to 20"),
        ("action attack { }", "start this line with `replace`"),
        ("if defender.ac > 3 { result hit }", "before there is a target"),
    ] {
        let sandbox = Sandbox::with_rules(&format!("use d20\n{action}"), "attacker.play = 'a'");
        sandbox.run("check x.toml").refuses(&[message, "x.rules:2"]);
    }
}

#[test]
fn a_new_scenario_for_rules_with_actions_runs() {
    let sandbox = Sandbox::with(&[("x.rules", POTIONS)]);
    sandbox.run("new x --rules x.rules").exits(0);
    sandbox.run("check x.toml --trials 1000").exits(0);
    sandbox.run("rules x.rules").exits(0).prints("on self costs 1 attacker.potions");
}

#[test]
fn a_fighter_whose_volley_has_felled_the_last_foe_goes_on_down_its_list() {
    let scenario =
        "attacker = { count = 2, hp = 4, mana = 1, play = 'jab; pray' }\ndefender = { hp = 3, play = 'jab' }
        fight = { first = 'together', max_hp = 10 }";
    let sandbox = plain("action pray on allies costs 1 attacker.mana { damage = -2 }", scenario);
    // Both are healed by 2, and one is struck for 3.
    assert_exact(&sandbox.results("").numbers("hp_left_exact"), &[9.0]);
}
