//! `solve --target` and `--csv`, against closed forms.

use crate::aggregates::{RULES, game};
use crate::sandbox::{Sandbox, Table, assert_exact};

fn solved(sandbox: &Sandbox, flags: &str) -> Table {
    Table::parse(&sandbox.run(&format!("solve x.toml --csv {flags}")).exits(0).stdout)
}

#[test]
fn a_target_gives_the_nearest_value_at_each_point() {
    let sandbox = game("");
    for target in ["'hit = 70.4%'", "'69.6% == hit'"] {
        let table =
            solved(&sandbox, &format!("--for attacker.skill=0..200 --target {target} --set class=Mage"));
        assert_eq!(table.header, ["monster", "class", "attacker.skill", "hit"]);
        assert_eq!(table.texts("attacker.skill"), ["70", "80", "120"]);
        assert_exact(&table.numbers("hit"), &[0.7; 3]);
    }
}

#[test]
fn a_table_column_is_tuned_under_an_aggregate() {
    let flags = "--for monster.dv=-100..100 --target 'mean(hit over class) = 50%'";
    let sandbox = game("");
    sandbox.write("monster.csv", "name,dv\n=Rat,0\nWolf,");
    let ran = sandbox.run(&format!("solve x.toml --csv {flags}")).exits(0);
    assert_eq!(ran.stdout, "monster,monster.dv,mean(hit over class)\n'=Rat,25,0.5\nWolf,25,0.5\n");
    assert!(!ran.stderr.contains("nothing reads"), "{}", ran.stderr);
}

#[test]
fn formulas_follow_a_tuned_column_and_the_tables_where_does_not() {
    let sweep = "[[sweep]]\ntable = 'mob.csv'\nwhere = 'mob.guard < 9'";
    let sandbox = Sandbox::with_rules(RULES, &format!("defender.dv = 'mob.guard * mob.size'\n{sweep}"));
    sandbox.write("mob.csv", "name,guard,size\nRat,1,1\nDragon,9,9\nOgre,2,3");
    let table = solved(&sandbox, "--for mob.guard=0..50 --until 'hit <= 50%'");
    assert_eq!([table.texts("mob"), table.texts("mob.guard")], [["Rat", "Ogre"], ["30", "10"]]);
}

#[test]
fn it_says_if_the_values_never_get_there_or_turn_back() {
    let sandbox = Sandbox::with_rules(RULES, "vars.x = 0\nattacker.skill = '90 - abs(vars.x - 50)'");
    let solve = |flags: &str| sandbox.run(&format!("solve x.toml --method exact {flags}")).exits(0);
    solve("--for vars.x=0..30 --target 'hit = 80%'").prints("30  70.00%  the values tried never get there\n");
    solve("--for vars.x=0..100 --target 'hit = 80%'").prints("40  80.00%  the values tried are not monotone");
    solve("--for vars.x=0..30 --target 'hit = 80%' --csv")
        .prints("vars.x,hit\n30,0.7\n")
        .warns("never get there");
    solve("--for vars.x=0..30 --until 'hit > 80%' --csv")
        .prints("vars.x,hit\n,\n")
        .warns("no value from 0 to 30");
}

#[test]
fn a_long_range_takes_few_tries_and_noise_does_not_count_as_turning_back() {
    let sandbox =
        Sandbox::with_rules(RULES, "vars.x = 0\nattacker = { skill = 'vars.x div 10000', power = 'vars.x' }");
    let ran = sandbox.run(
        "solve x.toml --for vars.x=0..1000000 --target 'hit = 30%' --method sample --trials 20000 --csv",
    );
    let ran = ran.exits(0);
    assert!(!ran.stderr.contains("monotone"), "{}", ran.stderr);
    assert!((290_000.0..320_000.0).contains(&Table::parse(&ran.stdout).first("vars.x")));
}

#[test]
fn a_target_must_be_an_equation() {
    let solve = |flags: &str| game("").run(&format!("solve x.toml --for attacker.power=0..9 {flags}"));
    solve("--target 'hit >= 70%'").refuses(&["a target is one equation", "`--until`"]);
    solve("--target 'hit = 70'").refuses(&["write `70%`"]);
    solve("--target 'class = \"Mage\"'").refuses(&["one equation of numbers"]);
    solve("--target 'hti = 70%'").refuses(&["did you mean `hit`?"]);
    solve("").refuses(&["--until"]);
}

#[test]
fn spent_points_come_on_top_of_the_tuned_value_as_with_set() {
    let sandbox = Sandbox::with_rules(
        RULES,
        "[[sweep]]\nspend = 10\nstep = 5\non = ['attacker.skill', 'attacker.power']",
    );
    let table = solved(&sandbox, "--for attacker.skill=0..100 --target 'hit = 60%' --method exact");
    assert_eq!(table.texts("attacker.skill"), ["50", "55", "60"]);
}

#[test]
fn a_goal_that_the_solver_cannot_read_is_still_sampled() {
    let rules = "outcomes hit\nstate defender.hp: int = 1\noutput damage: int\ndamage = d2 * 3\nresult hit";
    let sandbox =
        Sandbox::with_rules(rules, "trials = 2000\n[fight]\nhp = 'defender.hp'\nstrikes = { defender = 0 }");
    // A total has no exact distribution. Its least is the hit points, rounded up to a multiple of 3.
    let sampled = solved(&sandbox, "--for defender.hp=1..20 --target 'damage_total_min = 9'");
    assert_eq!(sampled.texts("defender.hp"), ["7"]);
    // With 4 to 6 hit points, half of the kills take a second blow.
    let exact = solved(&sandbox, "--for defender.hp=1..20 --until 'strikes >= 1.5'");
    assert_eq!([exact.texts("defender.hp"), exact.texts("strikes")], [["4"], ["1.5"]]);
}
