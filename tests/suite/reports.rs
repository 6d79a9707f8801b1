//! The files of a report.

use crate::sandbox::Sandbox;

const SWEEP: &str = "rules = 'd20'\ntrials = 1000\n[[sweep]]\nstat = 'attacker.bonus'\nfrom = -3\nto = 3\n";

#[test]
fn a_failed_run_leaves_the_earlier_report_whole() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    sandbox.results("");
    std::fs::create_dir(sandbox.path("reports/x/results.json")).unwrap();
    let before = sandbox.files("reports/x");
    sandbox.run("run x.toml --seed 1 --format csv,json").refuses(&["cannot write", "results.json"]);
    assert!(sandbox.files("reports/x") == before);
}

#[test]
fn a_run_removes_its_own_stale_files_and_no_others() {
    let sandbox =
        Sandbox::with(&[("x.toml", SWEEP), ("reports/x/notes.svg", "mine"), ("reports/index.html", "mine")]);
    sandbox.run("run x.toml --format csv,svg,html").exits(0).warns("no gallery");
    sandbox.write("x.toml", format!("outputs = []\n{SWEEP}"));
    sandbox.results("");
    assert_eq!(
        sandbox.files("reports/x").into_keys().collect::<Vec<_>>(),
        [".hitcurve", "legend.csv", "notes.svg", "reasons.csv", "results.csv"]
    );
    assert_eq!(sandbox.read("reports/index.html"), "mine");
}

#[test]
fn users_text_stays_text() {
    let builds =
        ["</script><b>", "=1+1", "../x"].map(|name| format!("[[build]]\nname = '{name}'\n")).concat();
    let sandbox = Sandbox::with(&[(
        "x.toml",
        &format!("title = '../</script><b>'\ncompare.by = 'hit'\n{SWEEP}{builds}"),
    )]);
    sandbox.run("run x.toml --format csv,svg,html,json").exits(0);
    assert_eq!(sandbox.files("").into_keys().collect::<Vec<_>>(), ["reports", "x.toml"]);
    assert_eq!(sandbox.files("reports").into_keys().collect::<Vec<_>>(), ["index.html", "x"]);
    let files = sandbox.files("reports/x").into_iter().chain(sandbox.files("reports").into_iter().take(1));
    for (name, bytes) in files.filter(|(name, _)| name.ends_with(".svg") || name.ends_with(".html")) {
        let text = String::from_utf8(bytes).unwrap();
        assert!(!text.contains("<b>") && text.contains("&lt;/script&gt;&lt;b&gt;"), "{name}");
    }
    let results = sandbox.table("results");
    assert_eq!([results.texts("build")[7], results.texts("attacker.bonus")[0]], ["'=1+1", "-3"]);
}

#[test]
fn nothing_uncertain_shows_as_certain() {
    let sandbox = Sandbox::with_rules(
        "outcomes miss, hit\nif below(1_000_000_000) == 0 { result miss }\nresult hit",
        "trials = 1000",
    );
    for method in ["both", "sample"] {
        let shown = [
            sandbox.run(&format!("run x.toml --method {method}")).exits(0).stdout,
            sandbox.run(&format!("explain x.toml --method {method}")).exits(0).stdout,
            sandbox
                .read("reports/x/index.html")
                .split("id=\"findings\"")
                .nth(1)
                .unwrap()
                .split("</ul>")
                .next()
                .unwrap()
                .into(),
        ];
        for text in shown {
            assert!(
                text.contains("99.")
                    && ![" 100%", "100.00%", " 0%", " 0.00%"].iter().any(|certain| text.contains(certain)),
                "{text}"
            );
        }
        assert!(sandbox.read("reports/x/outcomes.svg").contains("&gt;99."));
    }
}

#[test]
fn the_json_has_the_same_data_as_the_csv() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    sandbox.run("run x.toml --format csv,json").exits(0);
    let json: serde_json::Value = serde_json::from_str(&sandbox.read("reports/x/results.json")).unwrap();
    let (results, table) = (sandbox.table("results"), &json["tables"]["results"]);
    assert_eq!(json["format_version"], 1);
    assert_eq!(table["columns"], serde_json::json!(results.header));
    for (at, column) in results.header.iter().enumerate() {
        assert_eq!(
            table["rows"].as_array().unwrap().iter().map(|row| row[at].as_f64().unwrap()).collect::<Vec<_>>(),
            results.numbers(column)
        );
    }
}

#[test]
fn a_chart_states_its_axes_its_fixed_stats_its_trials_and_its_seed() {
    let sandbox =
        Sandbox::with(&[("x.toml", &format!("title = 'Duel'\nseed = 9\ndefender.ac = 17\n{SWEEP}"))]);
    sandbox.run("run x.toml --format svg,png").exits(0);
    let chart = sandbox.read("reports/x/outcomes.svg");
    for part in
        ["Duel", "Attacker bonus", "Chance", "20%", "crit", "defender AC 17", "1,000 trials", "seed 9"]
    {
        assert!(chart.contains(part), "{part}");
    }
    assert!(sandbox.files("reports/x")["outcomes.png"].starts_with(b"\x89PNG"));
}

#[test]
fn each_kind_of_chart_can_be_asked_for() {
    let charts = ["lines", "stacked", "heatmap", "bars", "histogram"]
        .map(|kind| format!("[[chart]]\nkind = '{kind}'\n"))
        .concat();
    let sandbox = Sandbox::with(&[(
        "x.toml",
        &format!("{SWEEP}[[sweep]]\nstat = 'defender.ac'\nvalues = [9, 14]\n{charts}"),
    )]);
    sandbox.run("run x.toml --format svg").exits(0);
    assert_eq!(sandbox.files("reports/x").keys().filter(|name| name.ends_with(".svg")).count(), 5);
}

#[test]
fn a_200_by_200_grid_gives_a_page_under_5_mb() {
    let sweeps = ["attacker.weapon_skill", "defender.dv"]
        .map(|stat| format!("[[sweep]]\nstat = '{stat}'\nfrom = 1\nto = 200\n"))
        .concat();
    let sandbox = Sandbox::with(&[("x.toml", &format!("rules = 'elin'\n{sweeps}"))]);
    sandbox.run("run x.toml --format html --method sample --trials 200").exits(0);
    assert!(sandbox.read("reports/x/index.html").len() < 5_000_000);
}
