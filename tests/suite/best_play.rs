//! `play = "best"`. The figures of the duel, the fewest attacks, Pig and Eclipse are from programs apart from the product.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use hitcurve::{Progress, RunOptions, Scenario};

use crate::sandbox::{Sandbox, assert_exact, assert_within};

const EXACT: &str = "--method exact";
const POTIONS: &str = include_str!("../../scenarios/potion-duel.rules");
const PIG: &str = include_str!("../reference/pig.rules");
/// With no rolls, so that a fight can be followed by hand.
const PLAIN: &str = "outcomes hit\noutput damage: int\ninput defender.hp: int = 10\nfight hp = defender.hp\n";
const JAB: &str = "action jab { damage = 3\n result hit }\n";
const PASSIVE: &str = "attacker.play = 'best'\n[fight]\nstrikes = { defender = 0 }\n";

fn duel(hp: u32, more: &str) -> Sandbox {
    let attacker = format!("attacker = {{ hp = {hp}, ac = 16, potions = 3, play = 'best' }}");
    let defender = format!("defender = {{ hp = {hp}, bonus = 4, play = 'attack' }}");
    Sandbox::with_rules(POTIONS, &format!("{attacker}\n{defender}\n{more}"))
}

fn plain(actions: &str, scenario: &str) -> Sandbox {
    Sandbox::with_rules(&format!("{PLAIN}{actions}"), scenario)
}

/// No attack of this duel reads hit points, so a solver that went by what the rules read would find a worse play.
#[test]
fn the_potion_duel_has_its_known_best_chance() {
    for (hp, expected) in [(30, 0.867161954270), (60, 0.887523026226), (200, 0.953154363334)] {
        let results = duel(hp, "outputs = []\n[fight]\nsuggest = false").results(EXACT);
        assert_exact(&results.numbers("win_exact"), &[expected]);
    }
}

#[test]
fn the_sample_follows_the_policy_and_every_column_has_an_exact_value() {
    let sandbox =
        duel(30, "[fight]\n[metrics]\nquick = 'share(win and strikes <= 5)'\nleft = 'end(attacker.potions)'");
    let results = sandbox.results("");
    assert_within(&results.numbers("win"), &[0.867161954270], 0.005);
    for column in
        ["strikes", "duration", "elapsed", "hp_left", "defender_hp_left", "damage_total", "hit", "damage"]
    {
        assert_within(&results.numbers(column), &results.numbers(&format!("{column}_exact")), 0.15);
    }
    let actions = sandbox.table("actions");
    let drunk =
        actions.numbers("uses")[actions.texts("action").iter().position(|name| *name == "drink").unwrap()];
    assert!(drunk > 0.1 && results.first("left") < 3.0 && results.first("quick") > 0.1);
    assert_exact(&[results.first("left")], &[3.0 - drunk]);
    sandbox.run("explain x.toml --trace 3").exits(0).prints("power");
}

#[test]
fn the_fewest_attacks_mix_both_kinds() {
    let scenario = "attacker = { bonus = 7, weapon = '2d6+4', play = 'best' }
        [fight]\nstrikes = { defender = 0 }\ngoal = 'Least( Strikes )'";
    let sandbox = Sandbox::with_rules(POTIONS, scenario);
    assert_exact(&sandbox.results("").numbers("strikes_exact"), &[4.264826439408]);
    // 4.746927216607 and 4.895109953704 with only one of them.
    sandbox
        .run("run x.toml --format csv")
        .prints("gains 0.4821 over attack first and 0.6303 over power first");
}

#[test]
fn pig_with_both_at_their_best_has_the_published_chance() {
    let scenario = "outputs = []\nattacker.play = 'best'\ndefender.play = 'best'
        [fight]\nevery = 'if on_a_roll { 0 } else { 1 }'\nsuggest = false";
    let sandbox = Sandbox::with_rules(PIG, scenario);
    assert_exact(&sandbox.results(EXACT).numbers("win_exact"), &[0.530592725274]);
    let small = sandbox.results("--set attacker.hp=10 --set defender.hp=10");
    assert_exact(&small.numbers("win_exact"), &[0.709424322598]);
    assert_within(&small.numbers("win"), &[0.709424322598], 0.005);
}

/// The rules declare no action, so the target is all there is to choose.
#[test]
fn eclipse_ships_pick_their_targets() {
    let rules = "outcomes miss, hit\noutput damage: int\ninput attacker.computer: int = 1\ninput attacker.speed: int = 2
        input defender.hp: int = 2\nfight hp = defender.hp
        if d6 + attacker.computer < 6 { result miss }\ndamage = 1\nresult hit";
    let win = |fleets: &str| {
        let scenario = format!("{fleets}\n[fight]\ninitiative = 'attacker.speed'\nfirst = 'defender'");
        Sandbox::with_rules(rules, &scenario).results("").first("win_exact")
    };
    assert_within(
        &[win("attacker.play = 'best'\ndefender = { repeat = 2, play = 'best' }")],
        &[0.170287],
        1e-6,
    );
    let escorted =
        "defender.play = 'best'\n[attacker]\ndecoy = { speed = 1, hp = 5, repeat = 0 }\ncruiser = { hp = 2 }";
    assert_within(&[win(escorted)], &[0.448], 1e-6);
}

#[test]
fn the_policy_has_each_state_with_its_value_margin_and_visits() {
    let actions = format!(
        "state attacker.mana: int = 1 in 0 to 1\n{JAB}action smash costs 1 attacker.mana {{ damage = 4\n result hit }}"
    );
    let sandbox = plain(&actions, &format!("{PASSIVE}goal = 'least(strikes)'"));
    let results = sandbox.results("");
    assert_eq!(results.numbers("strikes_exact"), [3.0]);
    let policy = sandbox.table("policy");
    // Two jabs and a smash fell it in any order, and a tie goes to the jab.
    assert_eq!(policy.numbers("defender.hp"), [4.0, 7.0, 10.0]);
    assert_eq!(policy.texts("action"), ["smash", "jab", "jab"]);
    assert_eq!(policy.numbers("value"), [0.0, 1.0, 2.0]);
    assert_eq!(policy.numbers("margin"), [1.0, 0.0, 0.0]);
    assert_eq!(policy.numbers("visits"), [1.0; 3]);
    assert_eq!(results.texts("suggested_play"), ["smash; jab"]);
}

#[test]
fn the_short_list_of_the_reference_duels_is_within_a_point_when_pasted() {
    for (hp, best) in [(30, 0.867161954270), (60, 0.887523026226)] {
        let sandbox = duel(hp, "outputs = []\n[fight]");
        let list = sandbox.results(EXACT).texts("suggested_play")[0].to_owned();
        assert!(list.split(';').count() <= 5 && !list.contains(" and "), "{list}");
        sandbox.replace("x.toml", "best", &list);
        let loss = best - sandbox.results(EXACT).first("win_exact");
        assert!((0.0..0.01).contains(&loss), "`{list}` loses {loss}");
    }
}

#[test]
fn a_tie_never_makes_a_fight_go_on_for_ever() {
    let dawdle = "action dawdle on self { damage = 0 }\n";
    let scenario = format!("{PASSIVE}goal = 'most(win)'");
    let results = plain(&format!("{dawdle}{JAB}"), &scenario).results("");
    assert_eq!([results.first("win_exact"), results.first("strikes")], [1.0, 4.0]);
    // Here it cannot be won, but it can be ended.
    let yielding = plain(&format!("{dawdle}action give_up on self {{ damage = 99 }}"), &scenario);
    assert_eq!(yielding.results("").first("lose_exact"), 1.0);
}

/// Healing whenever it ties would leave the fight to end only by a long run of bad luck.
#[test]
fn ties_do_not_add_up_to_a_loss() {
    let actions = "action mend on self { damage = -200 }
        action jab { damage = if chance(50%) { 3 } else { 0 }\n result hit }";
    let scenario = "attacker = { hp = 200, play = 'best' }\ndefender = { hp = 6, play = 'jab' }\n[fight]";
    let results = plain(actions, scenario).results("");
    assert_within(&[results.first("win_exact"), results.first("win")], &[1.0, 1.0], 1e-9);
}

/// Where one blow fells, healing is of no use, and the first wins a fair race: 1/2 / (1 - 1/4).
#[test]
fn free_healing_on_both_sides_settles() {
    let actions = "action jab { damage = if chance(50%) { 3 } else { 0 }\n result hit }\naction mend on self { damage = -1 }";
    let fight = |hp: u32| {
        let scenario = format!(
            "attacker = {{ hp = {hp}, play = 'best' }}\ndefender = {{ hp = {hp}, play = 'best' }}\n[fight]"
        );
        plain(actions, &scenario).results("")
    };
    assert_exact(&fight(3).numbers("win_exact"), &[2.0 / 3.0]);
    let longer = fight(10);
    assert_within(&longer.numbers("win"), &longer.numbers("win_exact"), 0.006);
}

#[test]
fn a_list_that_never_ends_the_fight_has_no_hit_points_left_to_compare() {
    let actions = "action jab { damage = if chance(50%) { 2 } else { 0 }\n result hit }\naction mend on self { damage = -3 }";
    let sandbox =
        plain(actions, "attacker.play = 'best'\ndefender.play = 'jab'\nfight.goal = 'most(hp_left)'");
    let results = sandbox.results("");
    assert_eq!(results.first("undecided_exact"), 0.0);
    sandbox.replace("x.toml", "best", results.texts("suggested_play")[0]);
    assert!(sandbox.results("").first("undecided") < 0.5);
}

#[test]
fn a_stat_that_only_a_later_action_reads_counts() {
    let sandbox = duel(10, "[fight]\n[[sweep]]\ntable = 'kits.csv'\ninto = 'attacker'");
    sandbox.replace("x.toml", "potions = 3, ", "");
    sandbox.write("kits.csv", "name,potions\nFull,3\nSpare,1\n");
    let ran = sandbox.run("run x.toml --format csv").exits(0);
    assert_eq!(ran.stderr, "");
    sandbox.run("run x.toml --format csv --set attacker.play=attack").warns("potions");
}

#[test]
fn a_stalemate_is_undecided() {
    let actions = format!("{JAB}action mend on self {{ damage = -5 }}");
    let sandbox =
        plain(&actions, "trials = 100\nattacker.play = 'jab'\ndefender = { hp = 4, play = 'best' }\n[fight]");
    assert_eq!(sandbox.results("").first("undecided"), 1.0);
}

#[test]
fn it_waits_where_that_serves_unless_the_rules_say_when_it_may() {
    // A blow at time 2 does five times as much, and there is only one.
    let actions = "input context.time: int = 0\nstate attacker.mana: int = 1 in 0 to 1
        action blow costs 1 attacker.mana { damage = if context.time == 2 { 5 } else { 1 }\n result hit }\n";
    let scenario = format!("{PASSIVE}limit = 4\nclock = 'context.time'\ngoal = 'most(damage_total)'");
    let results = plain(actions, &scenario).results("");
    assert_eq!([results.first("damage_total_exact"), results.first("damage_total")], [5.0; 2]);
    assert_eq!(results.texts("suggested_play"), ["blow if context.time >= 2"]);
    let restless = plain(&format!("{actions}action wait on self if false {{ damage = 0 }}"), &scenario);
    assert_eq!(restless.results("").first("damage_total_exact"), 1.0);
}

#[test]
fn delays_that_drift_come_round_and_are_sampled_alike() {
    let sandbox =
        duel(14, "outputs = ['duration']\n[fight]\nevery = { attacker = '3 / 17', defender = '2 / 17' }");
    let whole = duel(14, "outputs = []\n[fight]\nevery = { attacker = 3, defender = 2 }").results(EXACT);
    let results = sandbox.results("");
    assert_exact(&results.numbers("win_exact"), &whole.numbers("win_exact"));
    assert_within(&results.numbers("win"), &whole.numbers("win_exact"), 0.006);
}

#[test]
fn findings_name_an_action_that_is_never_best_and_a_chart_shows_the_rest() {
    let sandbox = duel(20, "[fight]");
    sandbox.write("x.rules", format!("{POTIONS}action fumble = attack with attacker.bonus -= 3\n"));
    let ran = sandbox.run("run x.toml --format csv,svg").exits(0);
    ran.prints("The action fumble is never the best.").prints("A short list comes within");
    let chart = sandbox.read("reports/x/policy.svg");
    for text in ["Attacker HP", "Defender HP", ">attack<", ">power<", ">drink<"] {
        assert!(chart.contains(text), "no {text}");
    }
}

#[test]
fn a_swept_stat_and_its_value_in_a_state_have_columns_of_their_own() {
    let sandbox = duel(12, "[fight]\n[[sweep]]\nstat = 'defender.hp'\nvalues = [10, 12]");
    sandbox.results(EXACT);
    let policy = sandbox.table("policy");
    assert!(policy.numbers("defender.hp").iter().all(|&hp| hp >= 10.0));
    assert!(policy.numbers("defender.hp_now").contains(&1.0));
}

#[test]
fn too_many_states_name_their_stats_and_the_other_way() {
    duel(20_000, "[fight]").run("run x.toml").refuses(&[
        "too many states",
        "`attacker.hp` (20,000)",
        "`top`",
    ]);
}

#[test]
fn a_question_with_no_best_play_is_refused() {
    for (fight, message) in [
        ("", "there is no `[fight]` here"),
        ("[fight]\ngoal = 'least(strikes)'", "dying would serve `least(strikes)` best"),
        ("[fight]\ngoal = 'least(duration)'", "dying would serve"),
        ("[fight]\ngoal = 'win'", "write `most(win)` or `least(win)`"),
        ("[fight]\ngoal = 'most(damage)'", "write `damage_total`"),
        ("[fight]\n[kill]", "does not follow the best play"),
        ("[fight]\nstrikes = { defender = 0 }\ngoal = 'most(strikes)'", "does not settle"),
        ("[fight]\nstrikes = { defender = 0 }", "never falls"),
    ] {
        duel(10, fight).run("run x.toml").refuses(&[message]);
    }
    let together = duel(10, "[fight]\nfirst = 'together'");
    together.run("run x.toml --set defender.play=best").refuses(&["both sides cannot play best"]);
    together.run("run x.toml --set attacker.play=drink;best").refuses(&["`best` is a whole `play`"]);
    let actions = format!("{JAB}action fidget on self {{ damage = 0 }}");
    let scenario =
        "attacker.play = 'jab'\ndefender.play = 'best'\nfight.every = 'if action == fidget { 0 } else { 1 }'";
    plain(&actions, scenario).run("run x.toml").refuses(&["while no time passes"]);
}

#[test]
fn a_large_search_tells_its_progress_and_can_be_cancelled() {
    let scenario = Scenario::load(duel(1000, "[fight]").path("x.toml")).unwrap();
    let states = AtomicU64::new(0);
    let stop_early = |progress| match progress {
        Progress::States(more) if states.fetch_add(more, Ordering::Relaxed) > 50_000 => {
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    };
    assert!(scenario.run_observed(&RunOptions::default(), stop_early).err().unwrap().is_cancelled());
    assert!((50_000..200_000).contains(&states.into_inner()));
}
