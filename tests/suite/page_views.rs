//! Which charts the page has, and which views of them.
//!
//! With d20's rules and no bonus, an attack misses by armour on each face from 2 to `ac - 1`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::sandbox::Sandbox;

fn run(scenario: &str, formats: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("x.toml", &format!("rules = 'd20'\n{scenario}"))]);
    sandbox.run(&format!("run x.toml --method exact --format {formats}")).exits(0);
    sandbox
}

fn page(scenario: &str) -> String {
    run(scenario, "html").read("reports/x/index.html")
}

fn all_between<'a>(text: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    text.split(start).skip(1).map(|rest| rest.split(end).next().unwrap()).collect()
}

fn figure<'a>(page: &'a str, name: &str) -> &'a str {
    all_between(page, &format!("<figure id=\"chart-{name}\""), "</figure>")[0]
}

fn options(figure: &str) -> Vec<Vec<&str>> {
    let label = |option: &str| option.find('>').unwrap() + 1;
    let lists = all_between(figure, "<select", "</select>").into_iter();
    lists
        .map(|list| all_between(list, "<option", "</").into_iter().map(|tag| &tag[label(tag)..]).collect())
        .collect()
}

/// The wide pictures and the narrow ones.
fn packs(figure: &str) -> [String; 2] {
    let data = all_between(figure, "type=\"application/json\">", "</script>").pop().unwrap();
    let data: Value = serde_json::from_str(data).unwrap();
    ["wide", "narrow"].map(|width| data[width].as_str().unwrap_or_default().into())
}

fn unpacked(pack: &str) -> Vec<Value> {
    let json = miniz_oxide::inflate::decompress_to_vec_zlib(&STANDARD.decode(pack).unwrap()).unwrap();
    serde_json::from_slice(&json).unwrap()
}

fn builds(count: usize) -> String {
    (0..count).map(|n| format!("[[build]]\nname = 'B{n}'\nattacker.bonus = {}\n", n % 20)).collect()
}

#[test]
fn a_chart_that_shows_every_step_has_no_selector() {
    let page = page(&format!("sweep = {{ stat = 'defender.ac', from = 8, to = 26 }}\n{}", builds(2)));
    assert!(options(figure(&page, "damage")).is_empty());
    assert_eq!(options(figure(&page, "damage-histogram")).len(), 1);
}

#[test]
fn each_step_that_a_histogram_leaves_out_has_its_view() {
    let page = page("attacker.bonus = 0\nsweep = { stat = 'defender.ac', from = 3, to = 20 }");
    let figure = figure(&page, "damage-histogram");
    let views = unpacked(&packs(figure)[0]);
    assert_eq!((views.len(), options(figure)[0].len()), (18, 19));
    for (view, ac) in views.iter().zip(3..) {
        let title = format!("Defender AC {ac}: {}.00% are 0", 5 * (ac - 1));
        assert!(view["markup"].as_str().unwrap().contains(&title), "{title}");
    }
}

#[test]
fn steps_that_where_leaves_no_point_at_are_not_offered() {
    let page = page(
        "sweep = { stat = 'defender.ac', from = 1, to = 30 }
        [[chart]]\nkind = 'histogram'\ny = 'damage'\nwhere = 'defender.ac > 18'",
    );
    let steps: Vec<String> = (19..=30).map(|ac| ac.to_string()).collect();
    assert_eq!(options(figure(&page, "damage-histogram"))[0][1..], steps);
}

#[test]
fn views_keep_within_their_limits_and_no_axis_loses_its_selector() {
    let page = page(&format!(
        "sweep = [{{ stat = 'defender.ac', from = 1, to = 30 }}, {{ stat = 'attacker.sides', from = 1, to = 20 }}]
        {}",
        builds(15)
    ));
    let mut total = 0;
    for figure in all_between(&page, "<figure", "</figure>") {
        let packs = packs(figure);
        let bytes = packs[0].len() + packs[1].len();
        assert!(bytes <= 250_000 && unpacked(&packs[1]).len() <= 400, "{bytes}");
        assert!(options(figure).iter().all(|list| list.len() > 1));
        total += bytes;
    }
    assert!((400_000..=750_000).contains(&total), "{total}");
    let histogram = figure(&page, "damage-histogram");
    assert_eq!(options(histogram).len(), 3);
    assert!(
        histogram.contains("To keep the page small: ") && histogram.contains(" of 30 steps of defender AC")
    );
}

#[test]
fn a_thinned_selector_of_names_starts_with_those_that_the_chart_leaves_out() {
    let rows: String = (0..500).map(|n| format!("M{n},{}\n", n % 25)).collect();
    let scenario = "rules = 'd20'\nsweep = { table = 'mobs.csv', name = 'mob' }\ndefender.ac = 'mob.ac'
        [[chart]]\nkind = 'histogram'\ny = 'damage'";
    let sandbox = Sandbox::with(&[("x.toml", scenario), ("mobs.csv", &format!("name,ac\n{rows}"))]);
    sandbox.run("run x.toml --method exact --format html").exits(0);
    let page = sandbox.read("reports/x/index.html");
    let figure = figure(&page, "damage-histogram");
    let names = &options(figure)[0][1..];
    assert!((12..400).contains(&names.len()));
    assert!(figure.contains(">M0: ") && names.iter().all(|name| !figure.contains(&format!(">{name}: "))));
}

#[test]
fn reasons_stand_beside_a_chart_that_is_asked_for_and_get_no_file() {
    let sandbox = run("attacker.bonus = 0\ndefender.ac = 12\n[[chart]]\ny = 'damage'", "html,svg");
    let page = sandbox.read("reports/x/index.html");
    let reasons = figure(&page, "reasons");
    assert!(reasons.contains(">miss: armour<") && reasons.contains(">50.00%<"));
    assert_eq!(
        sandbox.files("reports/x").into_keys().collect::<Vec<_>>(),
        [".hitcurve", "damage-lines.svg", "index.html"]
    );
}

#[test]
fn reasons_are_on_the_page_of_a_search_and_get_no_file() {
    let sandbox = run(
        "sweep = { stat = 'attacker.bonus', from = 0, to = 9 }
        compare = { by = 'damage', across = 'attacker.bonus', top = 2 }",
        "html,svg",
    );
    assert!(figure(&sandbox.read("reports/x/index.html"), "reasons").contains(">miss: armour<"));
    assert!(!sandbox.path("reports/x/reasons.svg").exists());
}
