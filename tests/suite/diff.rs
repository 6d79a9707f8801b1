//! `diff`.

use crate::sandbox::Sandbox;

const SCENARIO: &str =
    "rules = 'd20'\ntrials = 20_000\nmetrics.lands = 'hit + crit'\nkill = { hp = 20, within = [3] }
    [[sweep]]\nstat = 'defender.ac'\nfrom = 5\nto = 25";

fn reports(old_flags: &str, new_flags: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("x.toml", SCENARIO)]);
    sandbox.run(&format!("run x.toml --format csv --out old {old_flags}")).exits(0);
    sandbox.run(&format!("run x.toml --format csv --out new {new_flags}")).exits(0);
    sandbox
}

#[test]
fn two_seeds_or_methods_show_no_change() {
    for seed in 1..6 {
        reports("--method sample", &format!("--method sample --seed {seed}"))
            .run("diff old new")
            .exits(0)
            .prints("No change");
    }
    for flags in ["--seed 1", "--method exact", "--method sample --trials 5000"] {
        reports("", flags).run("diff old/x new/x").exits(0);
    }
}

#[test]
fn a_nerf_is_listed_largest_first() {
    let scenario =
        "rules = 'fire-emblem'\noutputs = []\n[[sweep]]\nstat = 'attacker.hit'\nvalues = [10, 30, 50]";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    sandbox.run("run x.toml --format csv --out old --set context.rolls=1").exits(0);
    sandbox.run("run x.toml --format csv --out new").exits(0);
    let ran = sandbox.run("diff old new").exits(1);
    assert_eq!(
        ran.stdout.lines().filter(|line| line.contains("| hit |")).collect::<Vec<_>>(),
        [
            "| attacker.hit = 30 | hit | 30.00% | 18.30% | -11.7 pp |",
            "| attacker.hit = 10 | hit | 10.00% | 2.10% | -7.9 pp |",
            "| attacker.hit = 50 | hit | 50.00% | 50.50% | +0.5 pp |",
        ]
    );
    reports("--method sample", "--method sample --set attacker.bonus=4").run("diff old new").exits(1);
}

#[test]
fn added_and_removed_points_and_scenarios_are_listed() {
    let sandbox = reports("", "--set defender.ac=30");
    sandbox.write("fresh.toml", "rules = 'osrs'");
    sandbox.run("run fresh.toml --format csv --out new").exits(0);
    let ran = sandbox.run("diff old new").exits(1);
    ran.prints("**Added scenarios (1)**\n\n- fresh")
        .prints("**Added points (1)**\n\n- defender.ac = 30")
        .prints("**Removed points (21)**");
    sandbox.run("diff new old").prints("**Removed scenarios (1)**");
    sandbox.run("diff old nowhere").refuses(&["nowhere"]);
}

#[test]
fn a_new_spread_around_the_same_mean_is_a_change() {
    let sandbox = Sandbox::with_rules("outcomes hit\noutput x: int\nx = d11 + 1\nresult hit", "");
    sandbox.run("run x.toml --format csv --out old").exits(0);
    sandbox.write("x.rules", "outcomes hit\noutput x: int\nx = 2d6\nresult hit");
    sandbox.run("run x.toml --format csv --out new").exits(0);
    sandbox.run("diff old new").exits(1).prints("1 value moved").prints("| x_sd |");
}
