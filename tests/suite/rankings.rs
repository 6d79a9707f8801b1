//! `[compare]`'s `where`, `ranking.csv` and `crossings.csv`.

use crate::aggregates::{RULES, game};
use crate::page_inputs::rows;
use crate::sandbox::{Sandbox, assert_exact};

const CLASSES: &str = "[compare]\nby = 'mean(damage over monster)'\nacross = ['class']\n";

#[test]
fn ranking_csv_lists_the_contenders_from_the_best_down() {
    let sandbox = game(CLASSES);
    sandbox
        .run("run x.toml")
        .exits(0)
        .prints("  Knight                                6.5     2      -2.5\n  Rogue");
    let table = sandbox.table("ranking");
    assert_eq!(table.header, ["class", "rank", "value", "value_low", "value_high", "proven"]);
    assert_eq!(table.texts("class"), ["Mage", "Knight", "Rogue"]);
    assert_exact(&table.numbers("value"), &[9.0, 6.5, 5.5]);
    assert_eq!(table.texts("proven"), ["true"; 3]);
    assert!(rows(&sandbox.read("reports/x/index.html"), "ranking")[2].starts_with("Knight|6.5|2|"));

    sandbox.results("--method sample");
    let table = sandbox.table("ranking");
    assert_eq!(table.texts("proven"), ["false"; 3]);
    assert!(table.first("value_low") < table.first("value"));
}

#[test]
fn where_bars_contenders_and_the_baseline_then_has_no_rank() {
    let sandbox = game(&format!("{CLASSES}where = 'max(miss over monster) <= 80% and class.skill != 85'"));
    let ran = sandbox.run("run x.toml").exits(0);
    ran.prints("Rogue is ahead with 5.5, but loses by 3.5 to Mage, which is barred.")
        .prints("`where` bars 2 of 3 contenders.");
    let table = sandbox.table("ranking");
    assert_eq!([table.texts("class"), table.texts("rank")], [["Rogue", "Mage"], ["1", ""]]);
    assert_eq!(
        sandbox.table("compare").texts("verdict")[2..7],
        ["baseline", "worse", "worse", "worse", "barred"]
    );
}

#[test]
fn where_may_bar_a_contender_at_some_points_only() {
    let sandbox = game("[compare]\nby = 'damage'\nacross = ['class']\nwhere = 'hit >= 60%'");
    let ran = sandbox.run("run x.toml").exits(0);
    ran.prints("Mage is ahead for Rat; Knight is ahead for Wolf; none may compete for Ogre.");
}

#[test]
fn if_none_passes_the_error_names_the_condition_that_barred_most() {
    let sandbox = game(&format!("{CLASSES}where = 'class.power > 10 and (class.skill > 90 and true)'"));
    let ran = sandbox.run("run x.toml");
    ran.refuses(&[
        "barred the most, 3 of 3 contenders",
        " ^^^^^^^^^^^^^^^^\n",
        "`class.power > 10` barred 2",
    ]);
}

#[test]
fn the_winner_is_told_what_each_slot_adds() {
    let sweep =
        |stat: &str, values: &str| format!("[[sweep]]\nstat = 'attacker.{stat}'\nvalues = {values}\n");
    let compare = "compare = { by = 'damage', across = ['attacker.skill', 'attacker.power'] }";
    let scenario = format!("{compare}\n{}{}", sweep("skill", "[50, 90, 80]"), sweep("power", "[10, 20, 5]"));
    let ran = Sandbox::with_rules(RULES, &scenario).run("run x.toml --method exact").exits(0);
    ran.prints("attacker power 20 beats 10 by 9; attacker skill 90 beats 80 by 2.");

    // The least is 50% of 5, and the baseline has 50% of 10.
    let scenario = scenario.replace("by =", "lower_is_better = true, by =");
    let ran = Sandbox::with_rules(RULES, &scenario).run("run x.toml --method exact --format csv").exits(0);
    ran.prints("with 2.5, and beats the runner-up, attacker skill 80 + attacker power 5, by 1.5.")
        .prints("attacker power 5 beats 10 by 2.5; attacker skill 50 beats 80 by 1.5.");
}

#[test]
fn crossings_csv_lists_each_change_of_lead() {
    // 15 (75 - dv) and 10 (91 - dv) are equal at 43.
    let sweep = "[[sweep]]\nstat = 'defender.dv'\nfrom = 0\nto = 60\nstep = 5";
    let builds = "[[build]]\nname = 'Sword'\nattacker.skill = 91\n[[build]]\nname = 'Axe'\nattacker = { skill = 75, power = 15 }";
    let sandbox = Sandbox::with_rules(RULES, &format!("compare.by = 'damage'\n{sweep}\n{builds}"));
    sandbox.results("--method exact");
    let expected = "axis,before,after,old_leader,new_leader\ndefender.dv,40,45,Axe,Sword\n";
    assert_eq!(sandbox.read("reports/x/crossings.csv"), expected);

    let twin = "[[build]]\nname = 'Twin'\nattacker.skill = 91";
    sandbox.write("x.toml", format!("{}\n{twin}", sandbox.read("x.toml")));
    sandbox.results("--method exact");
    assert_eq!(sandbox.table("crossings").rows, [["defender.dv", "40", "45", "Axe", "Sword = Twin"]]);
}

#[test]
fn many_races_that_differ_are_summed_up() {
    let sweeps =
        "sweep = [{ stat = 'defender.dv', values = [0, 5] }, { stat = 'vars.n', from = 1, to = 20 }]";
    let builds = "build = [{ name = 'Old' }, { name = 'New', attacker.power = 'if vars.n > 5 or (vars.n < 3 and defender.dv == 5 * vars.n - 5) { 11 } else { 9 }' }]";
    let sandbox =
        Sandbox::with_rules(RULES, &format!("vars.n = 0\ncompare.by = 'damage'\n{sweeps}\n{builds}"));
    let ran = sandbox.run("run x.toml --method exact --format csv").exits(0);
    ran.prints("\n\nBy mean damage, New is ahead in 32 of 40 cases and Old in 8. compare.csv has each.\n");
}

#[test]
fn a_sampled_value_is_never_proven_even_if_it_has_no_interval() {
    for (by, method) in [("damage_p50", "sample"), ("hit_low", "both")] {
        for top in ["", "top = 1"] {
            let sandbox =
                game(&format!("[compare]\nby = 'min({by} over monster)'\nacross = ['class']\n{top}"));
            let ran = sandbox.run(&format!("run x.toml --format csv --method {method}")).exits(0);
            assert_eq!(sandbox.table("ranking").texts("proven")[0], "false", "{by} {top}");
            assert!(!ran.stdout.contains("are proven"), "{}", ran.stdout);
        }
    }
}

#[test]
fn a_contender_without_a_value_is_named_and_hides_no_winner() {
    let by = "mean(damage over monster) * (class.skill - 65) / (class.skill - 65)";
    let ran =
        game(&format!("[compare]\nby = '{by}'\nacross = ['class']")).run("run x.toml --format csv").exits(0);
    ran.prints("a value is missing for Mage; of the rest, Knight is first with 6.5.");
}

#[test]
fn diff_tells_of_a_contender_that_where_now_bars() {
    let sandbox = game(&format!("{CLASSES}where = 'class.cost < 5'"));
    for (out, cost) in [("old", 1), ("new", 9)] {
        sandbox.write("class.csv", format!("name,skill,cost\nMage,65,1\nRogue,75,{cost}\nKnight,85,1"));
        sandbox.run(&format!("run x.toml --method exact --format csv --out {out}")).exits(0);
    }
    sandbox.run("diff old new").exits(1).prints("No longer ranked").prints("Rogue");
}
