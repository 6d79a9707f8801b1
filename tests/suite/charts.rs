//! What charts and tables show, held against what the run found.

use crate::drawn::{Drawn, chart_names, draw, texts};
use crate::sandbox::Sandbox;

#[test]
fn a_part_of_a_whole_reads_in_percent_and_a_ratio_does_not() {
    // d20's defaults miss 45%, hit 50% and crit 5% of the time.
    let cases = [
        ("hit / crit", "10"),
        ("hit / (1 - hit)", "1"),
        ("crit / (hit + crit)", "9.09%"),
        ("crit / (1 - miss)", "9.09%"),
        ("hit / lands", "90.91%"),
        ("lands / crit", "11"),
    ];
    for (formula, shown) in cases {
        let scenario = format!("rules = 'd20'\nmetrics = {{ lands = 'hit + crit', asked = '{formula}' }}");
        let ran = Sandbox::with(&[("x.toml", &scenario)]).run("explain x.toml --method exact").exits(0);
        let line = ran.stdout.lines().find(|line| line.contains("asked")).unwrap();
        assert_eq!(line.split_whitespace().last(), Some(shown), "{formula}");
    }
}

#[test]
fn the_note_on_kills_is_on_the_charts_that_rest_on_one() {
    let scenario = "rules = 'd20'\nkill.hp = 20\nsweep = { stat = 'defender.ac', from = 10, to = 12 }
        metrics = { skill_gap = 'hit - miss', seconds = '6 * attacks', minutes = 'seconds / 60' }";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    sandbox.run("run x.toml --format svg --method exact").exits(0);
    let has_note = |chart: &str| sandbox.read(&format!("reports/x/{chart}.svg")).contains("independent");
    assert_eq!(["skill_gap", "damage", "attacks", "minutes"].map(has_note), [false, false, true, true]);
}

#[test]
fn no_chart_takes_a_name_that_windows_keeps_for_a_device() {
    let scenario = "rules = 'd20'\nsweep = { stat = 'defender.ac', from = 10, to = 12 }
        metrics = { con = 'damage', AUX = 'damage', com1 = 'damage', combo = 'damage' }";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    sandbox.run("run x.toml --format svg --method exact").exits(0);
    let files = sandbox.files("reports/x");
    assert!(
        ["con-chart", "AUX-chart", "com1-chart", "combo"]
            .iter()
            .all(|stem| files.contains_key(&format!("{stem}.svg")))
    );
    assert!(["con", "AUX", "com1"].iter().all(|stem| !files.contains_key(&format!("{stem}.svg"))));
}

#[test]
fn each_panel_marks_the_crossing_that_the_findings_give() {
    // 15 (75 + edge - dv) and 10 (91 + edge - dv) are equal at 43 + edge.
    let rules = "outcomes miss, hit\noutput damage: int
        input attacker.skill: int = 91\ninput attacker.power: int = 10\ninput attacker.edge: int = 0\ninput defender.dv: int = 0
        if below(1000) >= attacker.skill + attacker.edge - defender.dv { result miss }
        damage = attacker.power\nresult hit";
    for edges in [
        "-30, -20, -10",
        "-10, -20, -30",
        "-20, -10, -30",
        "-10, -12, -14, -16, -18, -20, -22, -24, -26, -28, -30, -32, -34",
    ] {
        let scenario = format!(
            "compare.by = 'damage'
             sweep = [{{ stat = 'defender.dv', from = 0, to = 50 }}, {{ stat = 'attacker.edge', values = [{edges}] }}]
             build = [{{ name = 'A' }}, {{ name = 'B', attacker = {{ skill = 75, power = 15 }} }}]"
        );
        let sandbox = Sandbox::with_rules(rules, &scenario);
        let findings = sandbox.run("run x.toml --format svg --method exact").exits(0).stdout;
        let svg = sandbox.read("reports/x/compare.svg");
        let texts = texts(&svg);
        let titles = texts.iter().filter_map(|text| text.strip_prefix("attacker edge "));
        let marks: Vec<&str> = texts.iter().filter_map(|text| text.strip_prefix("A f")).collect();
        assert!(marks.len() >= 3 && titles.clone().count() == marks.len(), "{texts:?}");
        for (edge, mark) in titles.zip(marks) {
            let from = 44 + edge.parse::<i32>().unwrap();
            assert!(mark.ends_with(&from.to_string()), "edge {edge}: {mark}");
            let place = format!(" (attacker edge {edge})");
            assert!(
                !findings.contains(&place) || findings.contains(&format!(" {from}{place}")),
                "{findings}"
            );
        }
        assert!(
            findings.contains("A from defender DV ") && findings.contains("34 (attacker edge -10)"),
            "{findings}"
        );
    }
}

#[test]
fn crossings_in_small_panels_are_named_in_full_and_clear_of_other_text() {
    let scenario = "rules = 'd20'\ncompare.by = 'damage'
        sweep = [{ stat = 'defender.ac', from = 10, to = 25 }, { stat = 'attacker.bonus', from = 0, to = 14 }]
        build = [{ name = 'Adv', attacker.edge = 'advantage' }, { name = 'Big', attacker = { sides = 12, damage_bonus = 4 } }]";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    draw(&sandbox, "--method exact");
    let compare = Drawn::named(&sandbox, "compare");
    assert!(compare.says("Adv from") && !compare.says("…"), "{:?}", compare.texts());
    for name in chart_names(&sandbox) {
        let chart = Drawn::named(&sandbox, &name);
        assert!(chart.overprinted().is_empty(), "{name}: {:?}", chart.overprinted());
    }
}

#[test]
fn long_names_that_differ_in_one_word_keep_it_in_every_chart() {
    let build = |word: &str, sides: u32| {
        let name = format!(
            "Greatsword of the Ancient and Terrible Dragon {word} of the North +1 (two-handed, cursed)"
        );
        format!("[[build]]\nname = '{name}'\nattacker.sides = {sides}\n")
    };
    let builds = [build("King", 4), build("Queen", 6)].concat();
    for sweep in ["sweep = { stat = 'defender.ac', from = 10, to = 25 }", ""] {
        let chart = if sweep.is_empty() { "" } else { "[[chart]]\nkind = 'heatmap'\nx = 'build'" };
        for charts in ["", chart] {
            let scenario = format!("rules = 'd20'\ncompare.by = 'damage'\n{sweep}\n{builds}{charts}");
            let sandbox = Sandbox::with(&[("x.toml", &scenario)]);
            draw(&sandbox, "--method exact");
            let page = sandbox.read("reports/x/index.html");
            for svg in page.split("<svg").skip(1) {
                let text = texts(svg.split("</svg>").next().unwrap()).join(" ");
                assert!(text.contains("King") && text.contains("Queen"), "{text}");
            }
        }
    }
}

#[test]
fn the_page_gives_an_unsorted_list_from_its_least_to_its_greatest() {
    let values = "15, 10, 11, 12, 13, 14, 30, 16, 17, 18, 19, 25, 20";
    let scenario = format!("rules = 'd20'\nsweep = {{ stat = 'defender.ac', values = [{values}] }}");
    let sandbox = Sandbox::with(&[("x.toml", &scenario)]);
    draw(&sandbox, "--method exact");
    assert!(sandbox.read("reports/x/index.html").contains("10 to 30, 13 steps"));
}

/// A heatmap of `sizes` and their doubles.
fn heatmap_of(sizes: &str) -> Drawn {
    let scenario = format!(
        "rules = 'd20'\nvars = {{ size = 1.0, times = 1 }}\nmetrics.product = 'vars.size * vars.times'
        sweep = [{{ stat = 'vars.size', values = [{sizes}] }}, {{ stat = 'vars.times', values = [1, 2] }}]
        chart = {{ y = 'product', kind = 'heatmap' }}"
    );
    let sandbox = Sandbox::with(&[("x.toml", &scenario)]);
    draw(&sandbox, "--method exact");
    Drawn::named(&sandbox, chart_names(&sandbox).last().unwrap())
}

#[test]
fn a_heatmap_takes_logarithms_for_a_few_huge_values_but_not_for_a_few_tiny_ones() {
    assert!(heatmap_of("1, 2, 3, 4, 5000").says("log scale"));
    assert!(!heatmap_of("1e-12, 20, 30, 40, 50").says("log scale"));
}

#[test]
fn a_heatmap_drops_digits_only_where_they_mean_nothing_beside_the_greatest() {
    let zeros = |sizes: &str| heatmap_of(sizes).texts().iter().filter(|&&text| text == "≈0").count();
    // Two cells, and the low end of the key.
    assert_eq!(zeros("1e-12, 20, 30, 40, 50"), 3);
    assert_eq!(zeros("0, 20, 30, 40, 50"), 0);
    assert_eq!(zeros("0.001, 0.002, 0.003"), 0);
    assert_eq!(zeros("0, 1, 1e6"), 0);
    assert_eq!(zeros("1e-6, 1e-5, 1e-4, 1e-3, 1"), 0);
}
