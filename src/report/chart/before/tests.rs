//! With a bonus of b, a d20 hits armour class n on 21 + b - n faces, of which one is a critical hit.

use serde_json::{Value, json};

use super::super::{Chart, WIDE, plan};
use super::Ghost;
use crate::{Method, Overrides, RunOptions, Scenario};

const NOTE: &str = "Faint lines are from before the change.";
const SWEEP: &str = "sweep = { stat = 'defender.ac', values = [10, 15, 20] }";

fn chart(kind: &str, y: &str, rest: &str) -> Chart {
    let text = format!("rules = 'd20'\n{rest}\n[[chart]]\nkind = '{kind}'\ny = '{y}'");
    let scenario = Scenario::parse(&text, "x.toml", &Overrides::default()).unwrap();
    let options = RunOptions::default().method(Method::Exact);
    plan(&scenario.run(&options).unwrap()).remove(0).chart
}

fn builds(bonuses: &[(&str, i32)]) -> String {
    bonuses
        .iter()
        .map(|(name, bonus)| format!("\n[[build]]\nname = '{name}'\nattacker.bonus = {bonus}"))
        .collect()
}

/// A chart's ghost, as it comes back from a page.
fn ghost_of(chart: &Chart) -> Value {
    serde_json::from_str(&serde_json::to_string(&Ghost::of(chart)).unwrap()).unwrap()
}

/// The SVG, and the first panel's values from before.
fn over(chart: &Chart, ghost: Value) -> (String, Value) {
    let picture = chart.picture(WIDE, &serde_json::from_value(ghost).unwrap());
    assert_eq!(picture.notes.contains(NOTE), ghosts(&picture.svg) > 0);
    (picture.svg, serde_json::to_value(picture.tips).unwrap()["panels"][0]["before"].take())
}

fn ghosts(svg: &str) -> usize {
    svg.matches("class=\"ghost\"").count()
}

#[test]
fn only_a_curve_that_moved_has_a_ghost_and_the_scale_covers_it() {
    let lines = |bonuses: &[(&str, i32)]| chart("lines", "hit", &(SWEEP.to_owned() + &builds(bonuses)));
    let now = lines(&[("New", -3), ("Same", -2), ("Moved", 0)]);
    let (svg, before) = over(&now, ghost_of(&lines(&[("Moved", 6), ("Same", -2)])));
    assert_eq!(before, json!(["", "", "80.00%\t55.00%\t30.00%"]));
    assert_eq!(ghosts(&svg), 1);
    assert!(svg.contains(">80%<") && !now.picture(WIDE, &Ghost::default()).svg.contains(">80%<"));
    let group = svg.split("class=\"ghost\"").next().unwrap().rsplit("class=\"series\"").next().unwrap();
    assert!(group.starts_with(" data-series=\"2\""), "it hides with its series");
}

#[test]
fn a_chart_that_did_not_change_is_drawn_as_without_a_ghost() {
    let pair = builds(&[("A", 1), ("B", 2)]);
    for (kind, y, rest) in [
        ("lines", "hit", SWEEP),
        ("bars", "hit", &pair),
        ("histogram", "damage", &pair),
        ("at_least", "damage", &pair),
    ] {
        let chart = chart(kind, y, rest);
        assert_eq!(over(&chart, ghost_of(&chart)).0, chart.picture(WIDE, &Ghost::default()).svg, "{kind}");
    }
}

#[test]
fn a_stair_has_no_ghost_for_the_steps_that_another_brought() {
    let stairs = |more: i32| {
        chart(
            "at_least",
            "damage",
            &format!("build = [{{ name = 'A' }}, {{ name = 'B', attacker.damage_bonus = {more} }}]"),
        )
    };
    assert_eq!(ghosts(&over(&stairs(1), ghost_of(&stairs(30))).0), 1);
}

#[test]
fn a_ranking_matches_its_rows_by_name() {
    let ranking = |bonus: i32| chart("ranking", "hit", &builds(&[("A", bonus), ("B", 5)]));
    let (svg, before) = over(&ranking(2), ghost_of(&ranking(8)));
    assert_eq!((ghosts(&svg), before), (1, json!(["\t65.00%"])));
}

#[test]
fn a_histogram_has_a_ghost_though_its_title_changed() {
    let histogram = |bonus: i32| chart("histogram", "damage", &builds(&[("A", bonus), ("B", 5)]));
    let (earlier, now) = (histogram(8), histogram(2));
    assert_ne!(earlier.panels[0].title, now.panels[0].title);
    let (svg, before) = over(&now, ghost_of(&earlier));
    // The least damage takes a 1 on a d8, after one of 13 plain hits.
    assert!(ghosts(&svg) == 1 && before[0].as_str().unwrap().starts_with("8.1"), "{before}");
}

#[test]
fn there_is_none_of_another_x_or_measure_nor_on_a_heatmap_or_a_stack() {
    let with = |kind: &str, y: &str, bonus: i32| {
        chart(kind, y, &(SWEEP.to_owned() + &builds(&[("A", bonus), ("B", 5)])))
    };
    let by_bonus = chart("lines", "hit", "sweep = { stat = 'attacker.bonus', values = [10, 15, 20] }");
    for (now, earlier) in [
        (chart("lines", "hit", SWEEP), by_bonus),
        (with("lines", "hit", 0), with("lines", "miss", 0)),
        (with("heatmap", "hit", 0), with("heatmap", "hit", 3)),
        (with("stacked", "hit", 0), with("stacked", "hit", 3)),
    ] {
        assert_eq!(over(&now, ghost_of(&earlier)).0, now.picture(WIDE, &Ghost::default()).svg);
    }
}

#[test]
fn nonsense_that_is_sent_back_draws_a_whole_picture() {
    for (kind, y, rest) in [
        ("lines", "hit", SWEEP),
        ("bars", "hit", SWEEP),
        ("histogram", "damage", ""),
        ("at_least", "damage", ""),
    ] {
        let chart = chart(kind, y, rest);
        for (field, nonsense) in [
            ("values", json!([])),
            ("values", json!([[null, 1.7e308, -1.7e308, 5e-324, 0.5], [1]])),
            ("positions", json!([1.7e308, -1.7e308, 15, 15])),
            ("positions", json!([])),
            ("labels", json!(["15", "15", "<b>"])),
        ] {
            let mut ghost = ghost_of(&chart);
            ghost["panels"][0][field] = nonsense;
            let (svg, _) = over(&chart, ghost);
            assert!(
                svg.contains("class=\"series\"") && !svg.contains("NaN") && !svg.contains("<b>"),
                "{kind} {field}"
            );
        }
        assert_eq!(over(&chart, json!({})).0, chart.picture(WIDE, &Ghost::default()).svg);
    }
}
