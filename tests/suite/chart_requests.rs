//! The keys and the kinds of `[[chart]]`.
//!
//! With d20's rules, `hit` is 5% for each face from `ac - bonus` to 19.

use crate::drawn::{Drawn, chart_names, draw};
use crate::sandbox::{Sandbox, assert_within};

const GRID: &str = "rules = 'd20'\ntrials = 2000
    sweep = [{ table = 'mobs.csv', name = 'mob' }, { stat = 'attacker.bonus', from = 1, to = 4 }]
    defender.ac = 'mob.ac'\ncompare.by = 'hit'\n";
const BUILDS: &str = "build = [{ name = 'Live' }, { name = 'Next', defender.ac = 'mob.next' }]\n";
const MOBS: &str = "name,ac,next\nRat,10,12\nOgre,14,14\nKnight,18,17";

fn sandbox(builds: &str, chart: &str) -> Sandbox {
    Sandbox::with(&[("x.toml", &format!("{GRID}{builds}[[chart]]\n{chart}")), ("mobs.csv", MOBS)])
}

/// The one chart that was asked for.
#[track_caller]
fn drawn_with(builds: &str, chart: &str, flags: &str) -> Drawn {
    let sandbox = sandbox(builds, chart);
    draw(&sandbox, flags);
    Drawn::named(&sandbox, chart_names(&sandbox).last().unwrap())
}

#[track_caller]
fn drawn(chart: &str) -> Drawn {
    drawn_with(BUILDS, chart, "--method exact")
}

#[test]
fn series_and_panels_place_their_axes_and_the_rest_runs_along_x() {
    let chart = drawn("y = 'hit'\nseries = 'mob'\npanels = 'build'");
    assert_eq!((chart.series(), chart.steps(0)), (vec!["Rat", "Ogre", "Knight"], vec!["1", "2", "3", "4"]));
    assert_eq!(chart.panels(), 2);
    assert_eq!(chart.values(1, 0), ["45.00%", "50.00%", "55.00%", "60.00%"]);

    let chart = drawn("y = 'hit'\nkind = 'heatmap'\nseries = ['mob', 'build']");
    assert_eq!((chart.series().len(), chart.series()[5], chart.panels()), (6, "Knight + Next", 1));
}

#[test]
fn an_axis_that_where_leaves_one_step_of_is_named_and_not_drawn() {
    let chart = drawn("y = 'hit'\nwhere = 'mob == \"Ogre\" and attacker.bonus >= 2'");
    assert_eq!(
        (chart.series(), chart.steps(0), chart.panels()),
        (vec!["Live", "Next"], vec!["2", "3", "4"], 1)
    );
    assert_eq!(chart.values(0, 0), ["40.00%", "45.00%", "50.00%"]);
    assert!(
        chart.says("Hit chance (Ogre)") && chart.says("Only where mob is “Ogre” and"),
        "{:?}",
        chart.texts()
    );
}

#[test]
fn where_reads_results_and_drops_points_steps_and_panels() {
    let chart = drawn("y = 'hit'\nkind = 'bars'\nx = 'attacker.bonus'\nwhere = 'hit >= 50%'");
    assert_eq!((chart.panels(), chart.steps(0).len(), chart.steps(1)), (2, 4, vec!["4"]));
    assert_eq!(chart.values(0, 1), ["–", "50.00%", "55.00%", "60.00%"]);
    assert!(!chart.says("Knight"));

    let chart =
        drawn("kind = 'histogram'\npanels = 'build'\nwhere = 'mob == \"Knight\" and attacker.bonus == 1'");
    assert!(chart.panels() == 2 && chart.says("80.00% are 0") && chart.says("75.00% are 0"));
}

#[test]
fn a_heatmap_of_delta_has_no_baseline_and_centres_on_zero() {
    let chart = drawn("kind = 'heatmap'\ny = ['delta']");
    assert_eq!((chart.panels(), chart.steps(0)), (1, vec!["Rat", "Ogre", "Knight"]));
    assert_eq!(chart.values(0, 3), ["-10 pp", "0 pp", "+5 pp"]);
    assert!(chart.says("Change in hit chance from Live to Next"));
    assert!(chart.says("-10 pp +10 pp") && !chart.says("intervals"), "{:?}", chart.texts());

    let three = BUILDS.replace("]", ", { name = 'Soft', defender.ac = 'mob.ac - 1' }]");
    let chart = drawn_with(&three, "kind = 'heatmap'\ny = ['delta']", "--method exact");
    assert_eq!((chart.panels(), chart.values(1, 0)), (2, vec!["+5 pp"; 3]));
    assert!(
        drawn_with(BUILDS, "kind = 'heatmap'\ny = 'delta'", "--method sample")
            .says("intervals of up to ±3.1 pp")
    );
}

#[test]
fn delta_beside_a_share_has_a_scale_of_its_own() {
    let chart = drawn("y = ['hit', 'delta']\nwhere = 'mob == \"Rat\" and build == \"Next\"'");
    assert_eq!([chart.values(0, 0)[0], chart.values(1, 0)[0]], ["45.00%", "-10 pp"]);
}

#[test]
fn lines_find_an_axis_of_numbers_or_say_that_they_are_bars() {
    let chart = drawn("kind = 'lines'\ny = 'hit'");
    assert!(chart.steps(0) == ["1", "2", "3", "4"] && !chart.says("Drawn as bars"));
    assert!(drawn("kind = 'lines'\nx = 'mob'").says("Drawn as bars"));
    assert!(drawn("kind = 'lines'\nwhere = 'attacker.bonus == 2'").says("Drawn as bars"));
}

#[test]
fn explain_takes_no_notice_of_a_where_that_its_point_fails() {
    sandbox(BUILDS, "where = 'mob == \"Ogre\" and rank == 1'").run("explain x.toml --method exact").exits(0);
}

#[test]
fn charts_and_findings_leave_out_an_axis_that_a_value_is_aggregated_over() {
    let metrics =
        "metrics = { overall = 'mean(hit over mob)', all = 'max(hit over mob, attacker.bonus, build)' }\n";
    let scenario = format!("{}{BUILDS}{metrics}", GRID.replace("'hit'", "'overall'"));
    for charts in ["", "chart = { y = 'delta', kind = 'heatmap' }"] {
        let sandbox = Sandbox::with(&[("x.toml", &format!("{scenario}{charts}")), ("mobs.csv", MOBS)]);
        draw(&sandbox, "--method exact");
        let names = chart_names(&sandbox);
        let name = if charts.is_empty() { "overall" } else { "delta-heatmap" };
        for chart in [Drawn::named(&sandbox, "compare"), Drawn::named(&sandbox, name)] {
            assert!(chart.panels() == 1 && chart.steps(0) == ["1", "2", "3", "4"] && !chart.says("Rat"));
        }
        assert_eq!(Drawn::named(&sandbox, "compare").values(0, 0), ["35.00%", "40.00%", "45.00%", "50.00%"]);
        assert!(!names.iter().any(|name| name.starts_with("all")), "{names:?}");
        assert!(sandbox.read("reports/x/results.json").contains("All is 70.00%."));
    }
}

const DIE: &str = "outcomes hit\ninput attacker.sides: int = 4\noutput damage: int
    damage = below(attacker.sides) + 1\nresult hit";

#[test]
fn at_least_gives_the_chance_of_each_value_or_more() {
    let scenario =
        "trials = 4000\nsweep = { stat = 'attacker.sides', values = [4, 5] }\nchart.kind = 'at_least'";
    let sandbox = Sandbox::with_rules(DIE, scenario);
    for method in ["exact", "both"] {
        draw(&sandbox, &format!("--method {method}"));
        let chart = Drawn::named(&sandbox, "damage-at_least");
        assert_eq!((chart.series(), chart.steps(0)[4]), (vec!["4", "5"], "5 or more"));
        assert_eq!(chart.values(0, 0), ["100%", "75.00%", "50.00%", "25.00%", "0%"]);
        assert_eq!(chart.values(0, 1), ["100%", "80.00%", "60.00%", "40.00%", "20.00%"]);
    }
    draw(&sandbox, "--method sample");
    let chart = Drawn::named(&sandbox, "damage-at_least");
    assert_within(&percents(&chart.values(0, 1)[1..]), &[80.0, 60.0, 40.0, 20.0], 3.0);
    assert!(chart.values(0, 0)[4].starts_with('<') && chart.says("95% intervals"));
}

#[test]
fn at_least_reads_a_binned_distribution() {
    let scenario = "sweep = { stat = 'attacker.sides', values = [5000, 20000] }\nchart.kind = 'at_least'";
    let sandbox = Sandbox::with_rules(DIE, scenario);
    draw(&sandbox, "--method exact");
    let chart = Drawn::named(&sandbox, "damage-at_least");
    let values =
        chart.steps(0).into_iter().map(|step| step.split(' ').next().unwrap().parse::<f64>().unwrap());
    let expected: Vec<f64> = values.map(|value| (20001.0 - value) / 200.0).collect();
    let shown = chart.values(0, 1);
    assert_eq!(shown.len(), expected.len());
    for ((text, found), expected) in shown.iter().zip(percents(&shown)).zip(expected) {
        // Inside a bin the bounds are wide enough to hide the second decimal.
        let rounding =
            if text.split_once('.').is_some_and(|(_, rest)| rest.len() == "5%".len()) { 0.05 } else { 0.0 };
        assert_within(&[found], &[expected], 0.02 + rounding);
    }
}

fn percents(shown: &[&str]) -> Vec<f64> {
    shown.iter().map(|value| value.trim_matches(['%', '<', '>']).parse().unwrap()).collect()
}
