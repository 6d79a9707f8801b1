//! Sorted bars: those that a ranking leads with, and those that are asked for.

use crate::drawn::{Drawn, chart_names, draw};
use crate::sandbox::Sandbox;
use crate::thinning::{patch, table};

/// Each attack deals the sum of the two items' power.
const SUM: &str =
    "outcomes hit\ninput attacker.power: int = 0\noutput damage: int\ndamage = attacker.power\nresult hit";

/// 100 sets, of which `Sword{a} + Ring{b}` deals `10 * (3a mod 10) + (7b mod 10)`: each of 0 to 99 once.
fn sets(more: &str) -> Sandbox {
    let scenario = format!(
        "attacker.power = 'sword.power + ring.power'\nsweep = [{{ table = 'sword.csv' }}, {{ table = 'ring.csv' }}]
         [compare]\nby = 'damage'\nacross = ['sword', 'ring']\n{more}"
    );
    let sandbox = Sandbox::with_rules(SUM, &scenario);
    sandbox.write("sword.csv", table("Sword", "power", 10, |row| (10 * (3 * row % 10)).to_string()));
    sandbox.write("ring.csv", table("Ring", "power", 10, |row| (7 * row % 10).to_string()));
    sandbox
}

#[test]
fn a_ranking_of_sets_leads_with_the_best_and_marks_the_baseline() {
    let sandbox = sets("");
    draw(&sandbox, "--method exact");
    assert!(sandbox.read("reports/index.html").contains("x/compare.svg"));
    let chart = Drawn::named(&sandbox, "compare");
    let expected: Vec<String> = (60..100).rev().chain([0]).map(|damage| damage.to_string()).collect();
    assert_eq!(chart.values(0, 0), expected);
    assert_eq!([chart.steps(0)[0], chart.steps(0)[40]], ["Sword3 + Ring7", "Sword0 + Ring0"]);
    assert!(chart.texts().contains(&"0, baseline"));
    assert!(chart.says("the best 40 of 100 contenders") && !chart.says("intervals"));

    let page = sandbox.read("reports/x/index.html");
    assert_eq!(page.split("More charts").next().unwrap().matches("<figure").count(), 1);
    assert!(chart_names(&sandbox).contains(&"damage-heatmap".into()));
}

#[test]
fn the_lowest_comes_first_where_lower_is_better() {
    let sandbox = sets("lower_is_better = true");
    draw(&sandbox, "--method exact");
    let chart = Drawn::named(&sandbox, "compare");
    assert_eq!(chart.steps(0)[..2], ["Sword0 + Ring0", "Sword0 + Ring3"]);
    assert_eq!(chart.steps(0).len(), 40);
}

#[test]
fn a_ranking_of_a_roster_keeps_both_ends_and_has_intervals_where_sampled() {
    let scenario =
        "rules = 'd20'\ntrials = 500\nsweep = { table = 'mobs.csv', name = 'mob', into = 'defender' }
        chart = { kind = 'ranking', y = 'hit' }";
    let ac = |row: usize| {
        if row == 31 {
            24
        } else if row == 58 {
            7
        } else {
            15
        }
        .to_string()
    };
    let sandbox = Sandbox::with(&[("x.toml", scenario), ("mobs.csv", &table("M", "ac", 90, ac))]);
    for method in ["sample", "both"] {
        draw(&sandbox, &format!("--method {method}"));
        let chart = Drawn::named(&sandbox, "hit-ranking");
        assert_eq!([chart.steps(0)[0], chart.steps(0)[39]], ["M58", "M31"]);
        assert_eq!(chart.says("Thin lines are 95% intervals"), method == "sample");
    }
}

#[test]
fn a_patch_over_a_roster_gets_a_chart_of_what_moved() {
    let sandbox = patch(40, "");
    draw(&sandbox, "--method exact");
    assert_eq!(chart_names(&sandbox)[..2], ["compare", "delta"]);
    let chart = Drawn::named(&sandbox, "delta");
    assert_eq!(
        (chart.steps(0), chart.values(0, 0)),
        (vec!["M23", "M7", "M37"], vec!["+20 pp", "-15 pp", "-25 pp"])
    );
    assert!(chart.says("37 points with no change"));
}

#[test]
fn a_ranking_of_changes_keeps_the_largest_either_way() {
    let sandbox = patch(150, "chart = { kind = 'ranking', y = 'delta' }");
    draw(&sandbox, "--method exact");
    let chart = Drawn::named(&sandbox, "delta-ranking");
    let steps = chart.steps(0);
    assert_eq!([steps[0], steps[38], steps[39]], ["M23", "M7", "M37"]);
}

#[test]
fn a_baseline_far_behind_does_not_flatten_the_leaders() {
    let builds = "build = [{ name = 'Bare', attacker.power = 900 }, { name = 'A', attacker.power = 8 }, { name = 'B', attacker.power = 7 }]";
    let sandbox =
        Sandbox::with_rules(SUM, &format!("{builds}\ncompare = {{ by = 'damage', lower_is_better = true }}"));
    draw(&sandbox, "--method exact");
    let chart = Drawn::named(&sandbox, "compare");
    assert_eq!(chart.values(0, 0), ["7", "8", "900"]);
    assert!(chart.says("900 baseline"));
    assert!(chart.says("9 10 7 8 900") && chart.says("A bar with a break"), "{:?}", chart.texts());
}

#[test]
fn barred_contenders_are_left_out_of_the_bars() {
    let sandbox = sets("where = 'sword.power <= 20 and ring.power >= 1'");
    draw(&sandbox, "--method exact");
    let chart = Drawn::named(&sandbox, "compare");
    let expected: Vec<String> =
        (0..30).rev().filter(|sum| sum % 10 != 0).map(|sum| sum.to_string()).collect();
    assert_eq!(chart.values(0, 0), expected);
    assert!(
        chart.says("are left out, the baseline among them")
            && !chart.texts().iter().any(|text| text.ends_with("baseline"))
    );
}

#[test]
fn a_curve_stops_where_its_contender_is_barred() {
    let scenario = "vars.level = 1\nsweep = { stat = 'vars.level', from = 1, to = 3 }
        build = [{ name = 'A', attacker.power = 4 }, { name = 'B', attacker.power = '3 * vars.level' }]
        compare = { by = 'damage', where = 'attacker.power <= 6' }";
    let sandbox = Sandbox::with_rules(SUM, scenario);
    draw(&sandbox, "--method exact");
    assert_eq!(Drawn::named(&sandbox, "compare").values(0, 1), ["3", "6", "–"]);
}

#[test]
fn a_search_draws_its_best_and_what_they_were_ranked_by_and_no_more() {
    let over_luck = |more: &str| {
        let sandbox = sets(more);
        let scenario =
            sandbox.read("x.toml").replace("ring.power'", "ring.power + vars.luck'\nvars.luck = 0");
        let scenario = scenario.replace("}]", "}, { stat = 'vars.luck', values = [0, 2] }]");
        sandbox.write("x.toml", scenario.replace("by = 'damage'", "by = 'mean(damage over vars.luck)'"));
        draw(&sandbox, "--method exact");
        sandbox
    };
    let sandbox = over_luck("top = 3");
    assert_eq!(chart_names(&sandbox), ["compare", "damage-heatmap"]);
    let chart = Drawn::named(&sandbox, "compare");
    assert_eq!(chart.values(0, 0), ["100", "99", "98", "1"]);
    assert!(chart.says("proven the best of all 100 sets"));
    assert!(
        sandbox.read("reports/x/results.json").contains("Hit chance is 100% throughout, among these sets.")
    );
    let heatmap = Drawn::named(&sandbox, "damage-heatmap");
    assert_eq!((heatmap.series()[1], heatmap.values(0, 1)), ("Sword3 + Ring7", vec!["99", "101"]));

    let sandbox = over_luck("top = 3\ntries = 50\n[[chart]]\ny = 'damage'\nseries = ['ring', 'sword']");
    assert!(Drawn::named(&sandbox, "compare").says("not proven"));
    assert_eq!(Drawn::named(&sandbox, "damage-lines").series().len(), 4);
}
