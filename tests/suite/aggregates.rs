//! `mean`, `min`, `max` and `sum` along axes, against sums done by hand.

use crate::sandbox::{Sandbox, assert_exact, assert_within};

/// A hit chance of `skill - dv` percent.
pub const RULES: &str = "outcomes miss, hit
    input attacker.skill: int = 80 in 0 to 200
    input attacker.power: int = 10
    input defender.dv: int = 0
    output damage: int
    if below(100) >= attacker.skill - defender.dv { result miss }
    damage = attacker.power
    result hit";

/// Over the three monsters the classes hit 45%, 55% and 65% of the time.
pub fn game(questions: &str) -> Sandbox {
    let sweeps = "[[sweep]]\ntable = 'monster.csv'\ninto = 'defender'\n[[sweep]]\ntable = 'class.csv'\ninto = 'attacker'";
    let sandbox = Sandbox::with_rules(RULES, &format!("trials = 1000\n{sweeps}\n{questions}"));
    sandbox.write("monster.csv", "name,dv\nRat,0\nWolf,10\nOgre,50");
    sandbox.write("class.csv", "name,skill,power\nMage,65,20\nRogue,75,10\nKnight,85,10");
    sandbox
}

fn thrice(values: [f64; 3]) -> Vec<f64> {
    values.into_iter().flat_map(|value| [value; 3]).collect()
}

#[test]
fn each_fold_runs_along_its_axes_and_they_nest() {
    let table = game(
        "[metrics]
        usual = 'mean(hit over monster)'
        worst = 'min(hit over MONSTER)'
        all = 'sum(damage over class, monster)'
        best = 'max(usual over class)'
        easy = 'mean(hit >= 60% over monster)'
        edge = 'hit - mean(hit over class)'
        dv = 'max(monster.dv + class.power over monster)'
        big = 'mean(share(damage > 15) over class)'",
    )
    .results("");
    assert_exact(&table.numbers("usual"), &thrice([0.45, 0.55, 0.65]));
    assert_exact(&table.numbers("worst"), &thrice([0.15, 0.25, 0.35]));
    assert_exact(&table.numbers("all"), &[3.0 * (9.0 + 5.5 + 6.5); 9]);
    assert_exact(&table.numbers("best"), &[0.65; 9]);
    assert_exact(&table.numbers("easy"), &thrice([1.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0]));
    assert_exact(&table.numbers("edge"), &thrice([-0.1, 0.0, 0.1]));
    assert_exact(&table.numbers("dv"), &thrice([70.0, 60.0, 60.0]));
    assert_exact(&table.numbers("big")[..3], &[0.65 / 3.0, 0.55 / 3.0, 0.05]);
    assert!(!table.header.iter().any(|name| name.contains("over")));
}

#[test]
fn a_guard_fails_when_one_class_is_far_ahead_and_names_it() {
    let guard = |factor: &str| {
        let usual = "mean(hit over monster)";
        format!("[[expect]]\nthat = 'max({usual} over class) <= {factor} * min({usual} over class)'")
    };
    let ran = game(&guard("1.15")).run("check x.toml").exits(1);
    ran.prints("broken: the highest hit chance averaged over monster across class is 65.00% for Knight, ")
        .prints("is 45.00% for Mage");
    game(&guard("1.45")).run("check x.toml").exits(0);
}

#[test]
fn an_expectation_is_judged_once_for_each_value() {
    let ran = game("[[expect]]\nthat = 'mean(hit over monster) >= 60%'").run("check x.toml").exits(1);
    ran.prints("broken at 2 of 3 points; the worst for Mage: hit chance averaged over monster is 45.00%");
}

#[test]
fn where_filters_before_the_aggregate() {
    let check = |that: &str, only: &str| {
        game(&format!("[[expect]]\nthat = '{that}'\nwhere = '{only}'")).run("check x.toml").exits(0);
    };
    check("min(hit over monster, class) == 55%", "monster.dv < 50");
    // The Knight meets only the Ogre, and still counts among the classes wherever that is judged.
    let only = r#"(class == "Knight") == (monster == "Ogre")"#;
    check("min(mean(hit over monster) over class) == 35%", only);
    check("max(mean(hit over monster) over class) == 70%", only);
    check("mean(monster.dv over monster) == if class.skill == 85 { 50 } else { 5 }", only);
}

#[test]
fn a_ranking_leaves_out_the_axes_that_are_aggregated_away() {
    let compare =
        "[compare]\nby = 'mean(damage over monster)'\nacross = ['class']\nweights = ['attacker.skill']";
    let sandbox = game(&format!("{compare}\n[[expect]]\nthat = 'sum(delta over class) == -6'"));
    let ran = sandbox.run("run x.toml").exits(0);
    ran.prints("By mean damage averaged over monster, Mage is ahead with 9");
    assert_exact(&sandbox.table("compare").numbers("rank"), &thrice([1.0, 3.0, 2.0]));
    assert_exact(&sandbox.table("weights").numbers("weight"), &thrice([0.2, 0.1, 0.1]));
}

#[test]
fn a_sampled_mean_is_as_sure_as_all_its_trials_together() {
    let sandbox = game("[metrics]\nusual = 'mean(hit over monster)'");
    let table = sandbox.results("--method sample --trials 100000");
    let variance: f64 = [0.65, 0.55, 0.15].map(|p| p * (1.0 - p) / 1e5).iter().sum();
    let reach = 1.96 * variance.sqrt() / 3.0;
    assert_within(&[table.first("usual_high") - table.first("usual_low")], &[2.0 * reach], reach / 20.0);

    // Rows that are alike have one sample between them.
    sandbox.write("monster.csv", "name,dv\nA,15\nB,15\nC,15\nD,15");
    let table = sandbox.results("--method sample --trials 100000");
    assert_exact(&[table.first("usual_low")], &[table.first("hit_low")]);

    // Nor do weights hide that, or an aggregate within.
    let weighted = "sum(hit * monster.often over monster) / 10";
    let nested = "sum(mean(hit over class) * monster.often over monster) / 10";
    let sandbox = game(&format!(
        "[metrics]\nweighted = '{weighted}'\nnested = '{nested}'\nplain = 'mean(hit over class)'"
    ));
    sandbox.write("monster.csv", "name,dv,often\nA,15,1\nB,15,2\nC,15,3\nD,15,4");
    let table = sandbox.results("--method sample");
    assert_exact(
        &[table.first("weighted_low"), table.first("nested_low")],
        &[table.first("hit_low"), table.first("plain_low")],
    );
}

#[test]
fn the_interval_of_a_greatest_value_holds_the_truth() {
    let sweep = "[[sweep]]\nstat = 'attacker.power'\nfrom = 1\nto = 40";
    let sandbox =
        Sandbox::with_rules(RULES, &format!("metrics.top = 'max(hit over attacker.power)'\n{sweep}"));
    let holds = |seed: &u32| {
        let table = sandbox.results(&format!("--method sample --trials 1000 --seed {seed}"));
        (table.first("top_low")..=table.first("top_high")).contains(&0.8)
    };
    assert!((0..20).filter(holds).count() >= 18);
}

#[test]
fn a_where_that_comes_after_the_aggregate_is_refused() {
    let compare = "[compare]\nby = 'mean(hit over monster)'\nacross = ['class']";
    let sandbox = game(&format!("{compare}\n[[expect]]\nthat = 'delta < 15%'\nwhere = 'monster.dv == 0'"));
    sandbox.run("check x.toml").refuses(&["too late to choose among `monster`"]);
}

#[test]
fn escaped_quotes_leave_each_part_of_a_formula_its_own_text() {
    let builds = "[[build]]\nname = 'Old'\n[[build]]\nname = 'New'\ntables.monster = 'new.csv'";
    let that = r#"build == \"Old\" or max(monster.dv over monster) < min(class.skill over class)"#;
    let sandbox = game(&format!("{builds}\n[[expect]]\nthat = \"{that}\""));
    sandbox.write("new.csv", "name,dv\nRat,0\nWolf,10\nOgre,70");
    let ran = sandbox.run("check x.toml --method exact").exits(1);
    ran.prints(
        "for New: the highest monster DV across monster is 70, the lowest class skill across class is 65",
    );
}
