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
    sandbox.run("diff old new").exits(1).prints("1 value moved").prints(r"| x\_sd |");
}

/// Two folders of reports, in each of which every label's `hit` moves.
fn moved_labels(scenarios: usize, labels: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (folder, hit) in [("old", 1), ("new", 2)] {
        let rows: String = labels.iter().map(|label| format!("{label},0,{hit}\n")).collect();
        for scenario in 0..scenarios {
            sandbox.write(&format!("{folder}/s{scenario}/results.csv"), format!("build,trials,hit\n{rows}"));
        }
    }
    sandbox
}

#[test]
fn users_text_stays_text_in_markdown() {
    let sandbox = moved_labels(1, &["_a_ $b$ *c* http://d www.e".into()]);
    for name in ["__x__", "- y", "1. z"] {
        sandbox.write(&format!("new/{name}/results.csv"), "trials\n0");
    }
    let ran = sandbox.run("diff old new").exits(1);
    ran.prints(r"| build = \_a\_ \$b\$ \*c\* http\://d www\.e | hit |")
        .prints("- \\- y\n- 1\\. z\n- \\_\\_x\\_\\_\n");
}

#[test]
fn the_output_fits_a_comment_and_says_what_it_cut() {
    let diff = |scenarios: usize, label: &str| {
        let labels: Vec<String> = (0..20).map(|number| format!("{label}{number}")).collect();
        let ran = moved_labels(scenarios, &labels).run("diff old new").exits(1);
        assert!(ran.stdout.len() < 65_536, "{} bytes", ran.stdout.len());
        ran
    };
    let whole = diff(2, &"a".repeat(300)).stdout;
    assert!(!whole.contains('…') && !whole.contains("Cut"), "{whole}");
    diff(1, &"_😀".repeat(20_000)).prints("texts to 200 characters. ").prints("…").prints("😀19 | hit |");
    diff(100, "Claymore ")
        .prints("each table and list to 10 rows")
        .prints("### s99\n")
        .prints("And 10 more.");
    let ran = diff(600, "Claymore ");
    let shown = ran.stdout.matches("\n### ").count();
    ran.prints(&format!("Left out: {} more scenarios with changes", 600 - shown));
}

#[test]
fn a_metric_is_not_taken_for_what_its_name_resembles() {
    let scenario =
        "rules = 'd20'\n[metrics]\nswing = 'damage'\nswing_exact = 'damage * 2'\nlands = 'hit + crit'";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    sandbox.run("run x.toml --method exact --format csv --out old --set defender.ac=10").exits(0);
    sandbox.run("run x.toml --method exact --format csv --out new --set defender.ac=11").exits(0);
    let listed = sandbox.run("diff old new").exits(1).stdout;
    let line_of = |name: &str| listed.lines().find(|line| line.contains(&format!(" {name} |"))).unwrap();
    assert!(!line_of("swing").contains('%'), "{listed}");
    // The d20 has a bonus of 5, so it must show 5, and then 6.
    assert!(line_of("lands").contains("80.00% | 75.00%"), "{listed}");
}
