//! No default stands in for a cell or a column.

use crate::sandbox::{Sandbox, assert_exact};

/// The scenario ends in `[defender]`, so that a line which the help offers lands there.
fn roster(table: &str, top: &str) -> Sandbox {
    let scenario =
        format!("rules = 'd20'\n{top}\nsweep = {{ table = 'mob.csv', into = 'defender' }}\n[defender]");
    Sandbox::with(&[("x.toml", &scenario), ("mob.csv", table)])
}

#[test]
fn an_empty_cell_takes_only_the_scenarios_value_or_nothing() {
    for empty in ["", "N/A", "-"] {
        let sandbox =
            roster(&format!("name,hp,ac\nRat,7,10\nDragon,{empty},19"), "metrics.m = 'defender.hp'");
        sandbox.run("check x.toml").refuses(&["mob.csv:3", "`Dragon` has no `hp`"]);
        assert_eq!(sandbox.results("--set defender.hp=9").numbers("m"), [9.0; 2]);
        assert_eq!(sandbox.follow_help("x.toml"), "hp = 30");
        assert_eq!(sandbox.results("").numbers("m"), [7.0, 30.0]);
    }
    let sandbox = roster("name,ac,attacker.extra\nRat,10,2\nBat,11,", "metrics.m = 'mean(attacker.extra)'");
    assert_eq!(sandbox.results("").numbers("m"), [2.0, 0.0]);
}

#[test]
fn a_row_needs_either_a_weapon_or_its_parts() {
    let table = "name,attacker.weapon,attacker.sides\nRat,1d4,\nOgre,,12";
    assert_eq!(roster(table, "metrics.m = 'mean(attacker.weapon)'").results("").numbers("m"), [2.5, 9.5]);
}

#[test]
fn a_column_that_a_patch_loses_is_not_left_to_the_default() {
    let sandbox =
        roster("name,ac,hp\nRat,10,1", "build = [{ name = 'a' }, { name = 'b', tables.mob = 'new.csv' }]");
    sandbox.write("new.csv", "name,hp\nRat,1");
    assert_eq!(sandbox.follow_help("x.toml"), "ac = 15");
    assert_exact(&sandbox.results("--method exact").numbers("miss"), &[0.2, 0.45]);
}

#[test]
fn a_table_into_a_fighter_must_give_its_hit_points() {
    for section in ["kill", "fight"] {
        let top = format!("{section}.hp = 'defender.hp'\nmetrics.m = 'mob.ac * 0 + start(defender.hp)'");
        let top = if section == "kill" { top.replace("start", "") } else { top };
        let sandbox = roster("Name,Size,AC,Hit Points\nRat,T,11,8\nOgre,L,12,59", &top);
        assert_eq!(sandbox.follow_help("x.toml"), "hp = \"mob.hit_points\"");
        assert_eq!(sandbox.results("--trials 100").numbers("m"), [8.0, 59.0]);
    }
    assert_eq!(roster("name,ac\nRat,11", "kill = {}").follow_help("x.toml"), "hp = 30");
}

#[test]
fn an_unread_column_named_like_an_unset_stat_is_refused() {
    let sandbox = roster("name,Armor Class\nRat,10\nKnight,18", "");
    assert_eq!(sandbox.follow_help("x.toml"), "ac = \"mob.armor_class\"");
    assert_exact(&sandbox.results("--method exact").numbers("miss"), &[0.2, 0.6]);

    let sandbox = Sandbox::with(&[
        ("x.toml", "rules = 'd20'\n[[sweep]]\ntable = 'mob.csv'"),
        ("mob.csv", "name,ac\nRat,10"),
    ]);
    assert_eq!(sandbox.follow_help("x.toml"), "into = \"defender\"");
    assert_exact(&sandbox.results("--method exact").numbers("miss"), &[0.2]);
}

#[test]
fn a_column_is_offered_to_the_fighter_that_its_table_describes() {
    for (header, cell, line) in [
        ("Base AC", "12", "ac = \"mob.base_ac\""),
        ("Attack Bonus", "6", "bonus = \"mob.attack_bonus\""),
        ("damage", "2d8+4", "weapon = \"mob.damage\""),
    ] {
        assert_eq!(
            roster(&format!("name,hp,{header}\nOgre,59,{cell}"), "fight = {}").follow_help("x.toml"),
            line
        );
    }
    // In one attack a monster's weapon counts for nothing, and it is not the hero's.
    let scenario = "rules = 'd20'\nsweep.table = 'mob.csv'\ndefender.ac = 'mob.ac'";
    let sandbox = Sandbox::with(&[("x.toml", scenario), ("mob.csv", "name,ac,bonus,weapon\nRat,10,2,1d4")]);
    assert!(!sandbox.run("check x.toml").exits(0).stderr.contains("attacker"));
}

#[test]
fn a_table_of_which_nothing_counts_is_refused() {
    roster("name,guard\nRat,10", "")
        .run("check x.toml")
        .refuses(&["every row would give the same", "mob.guard"]);
}

#[test]
fn a_column_whose_stat_no_result_depends_on_is_named() {
    let rules = "outcomes miss, hit\ninput defender.ac: int = 5\ninput defender.ward: int = 0\ninput context.magic: bool = false\n\
        if d20 > if context.magic { defender.ward } else { defender.ac } { result hit }\nresult miss";
    let sandbox = Sandbox::with_rules(rules, "sweep = { table = 'mob.csv', into = 'defender' }");
    sandbox.write("mob.csv", "name,ac,ward\nRat,10,3\nBat,11,4");
    sandbox.run("check x.toml").exits(0).warns("no result depends on: `defender.ward`");
    sandbox
        .run("check x.toml --set context.magic=true")
        .exits(0)
        .warns("no result depends on: `defender.ac`");
}

#[test]
fn a_slip_that_leaves_a_column_in_is_refused() {
    let sandbox = roster("name,attacker.weapon\nRat,1d4", "");
    sandbox.replace("x.toml", "into =", "ignore = ['attacker.wepon'], into =");
    assert_eq!(sandbox.run("check x.toml").offer(), "attacker.weapon");
}
