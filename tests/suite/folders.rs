//! What a run may do to the files in a report's folder, and what it may not.

use std::fs;

use hitcurve::{Format, RunOptions, Scenario};

use crate::sandbox::{Sandbox, in_project};

const PLAIN: &str = "rules = 'd20'\ntrials = 1000\n";
const SWEEP: &str = "[[sweep]]\nstat = 'defender.ac'\nvalues = [10, 15]\n";
const MOBS: &str = "name,ac\nRat,12\n";

fn reading(table: &str) -> String {
    format!("{PLAIN}[[sweep]]\ntable = '{table}'\nname = 'mob'\ninto = 'defender'\n")
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    sandbox.files(folder).into_keys().collect()
}

fn write_from_rust(sandbox: &Sandbox, scenario: &str, out: &str) -> hitcurve::Result<()> {
    let scenario = Scenario::load(sandbox.path(scenario))?;
    scenario.run(&RunOptions::default())?.write(sandbox.path(out), &[Format::Csv]).map(drop)
}

#[test]
fn a_report_replaces_neither_its_own_table_nor_the_users_page() {
    let sandbox = Sandbox::with(&[
        ("duel.toml", &reading("duel/results.csv")),
        ("duel/results.csv", MOBS),
        ("duel/index.html", "<p>My notes</p>"),
    ]);
    let before = sandbox.files("duel");
    sandbox.run("run duel.toml --out .").refuses(&[
        "results.csv: this run reads it",
        "index.html: it would replace something that hitcurve did not write",
        "--out",
    ]);
    let error = write_from_rust(&sandbox, "duel.toml", "").unwrap_err();
    assert!(error.message().ends_with("results.csv: this run reads it"), "{error}");
    assert!(sandbox.files("duel") == before);
}

#[test]
fn a_refusal_comes_before_any_scenario_is_sampled() {
    let sandbox = Sandbox::with(&[("a.toml", PLAIN), ("x.toml", PLAIN), ("reports/x/reasons.csv", MOBS)]);
    assert_eq!(sandbox.run("run a.toml x.toml").refuses(&["reasons.csv"]).stdout, "");
    assert_eq!(names(&sandbox, "reports"), ["x"]);
}

#[test]
fn a_users_file_of_any_kind_stays_even_if_the_manifest_lists_it() {
    let sandbox = Sandbox::with(&[("x.toml", PLAIN)]);
    for (name, format, content) in [
        ("results.csv", "csv", &b"name,trials\nRat,3"[..]),
        ("results.json", "json", b"{}"),
        ("index.html", "html", b"<!DOCTYPE html>"),
        ("outcomes.svg", "svg", br#"<svg xmlns="http://www.w3.org/2000/svg" width="960" height="1"/>"#),
        ("outcomes.png", "png", b"\x89PNG\r\n\x1a\n"),
    ] {
        sandbox.run(&format!("run x.toml --format {format} --out {format}")).exits(0);
        sandbox.write(&format!("{format}/x/{name}"), content);
        let before = sandbox.files(&format!("{format}/x"));
        sandbox.run(&format!("run x.toml --format {format} --out {format} --seed 1")).refuses(&[name]);
        assert!(sandbox.files(&format!("{format}/x")) == before, "{name}");
        let other = if format == "csv" { "json" } else { "csv" };
        sandbox.run(&format!("run x.toml --format {other} --out {format}")).exits(0);
        assert_eq!(sandbox.files(&format!("{format}/x"))[name], content);
    }
}

#[test]
#[cfg(unix)]
fn a_report_that_another_scenario_reads_is_neither_replaced_nor_removed() {
    let sandbox = Sandbox::with(&[("x.toml", PLAIN), ("y.toml", &reading("link.csv"))]);
    // To `x` it is a table that it wrote, and to `y` a list of mobs.
    let table = "name,ac,trials,hit_exact\nRat,12,1,1\n";
    sandbox.results("");
    sandbox.write("reports/x/results.csv", table);
    std::os::unix::fs::symlink("reports/../reports/x/results.csv", sandbox.path("link.csv")).unwrap();
    std::os::unix::fs::symlink("reports", sandbox.path("alias")).unwrap();
    sandbox.run("run x.toml y.toml --format csv --out alias").refuses(&["this run reads it"]);
    sandbox.run("run x.toml y.toml --format json").exits(0);
    assert_eq!(names(&sandbox, "reports/x"), [".hitcurve", "results.csv", "results.json"]);
    assert_eq!(sandbox.read("link.csv"), table);
}

#[test]
#[cfg(unix)]
fn a_link_is_not_replaced() {
    let sandbox = Sandbox::with(&[("x.toml", &reading("x/results.csv")), ("mobs.csv", MOBS), ("x/a", "")]);
    std::os::unix::fs::symlink("../mobs.csv", sandbox.path("x/results.csv")).unwrap();
    sandbox.run("run x.toml --format csv --out .").refuses(&["results.csv"]);
    assert_eq!(sandbox.read("x/results.csv"), MOBS);
}

#[test]
fn every_kind_of_file_is_known_again_without_a_manifest() {
    let sandbox = Sandbox::new();
    let run = format!("run {} --trials 100", in_project("tests/released/1/everything.toml").display());
    sandbox.run(&format!("{run} --method exact")).exits(0);
    fs::remove_file(sandbox.path("reports/everything/.hitcurve")).unwrap();
    sandbox.run(&run).exits(0);
    sandbox.run(&format!("{run} --format json")).exits(0);
    assert_eq!(names(&sandbox, "reports/everything"), [".hitcurve", "results.json"]);
}

#[test]
fn a_clones_reports_regenerate() {
    let released = in_project("tests/released/1");
    let sandbox = Sandbox::new();
    for name in ["results.csv", "reasons.csv", "compare.csv", "weights.csv", "results.json"] {
        let stored = fs::read(released.join("reports/everything").join(name)).unwrap();
        sandbox.write(&format!("reports/everything/{name}"), stored);
    }
    sandbox.run(&format!("run {}/everything.toml --format csv,json", released.display())).exits(0);

    sandbox.write("x.toml", PLAIN);
    let chart = fs::read_to_string(in_project("reports/d20-advantage/outcomes.svg")).unwrap();
    let table = fs::read_to_string(in_project("reports/d20-advantage/results.csv")).unwrap();
    sandbox.write("reports/x/outcomes.svg", format!("<<<<<<< HEAD\n{chart}"));
    sandbox.write("reports/x/results.csv", table.replace('\n', "\r\n"));
    sandbox.write("reports/x/reasons.csv", "");
    sandbox.write("reports/x/outcomes-before.svg", &chart);
    sandbox.run("run x.toml --format csv,svg").exits(0);
    sandbox.run("run x.toml --format csv,svg --out fresh").exits(0);
    sandbox.write("fresh/x/outcomes-before.svg", &chart);
    assert!(sandbox.files("reports/x") == sandbox.files("fresh/x"));
}

#[test]
fn a_chart_goes_when_only_the_case_of_its_name_changes() {
    for has_manifest in [true, false] {
        let sandbox = Sandbox::with(&[("x.toml", &format!("{PLAIN}metrics.DPS = 'damage'\n{SWEEP}"))]);
        sandbox.run("run x.toml --format svg").exits(0).prints("DPS.svg");
        if !has_manifest {
            fs::remove_file(sandbox.path("reports/x/.hitcurve")).unwrap();
        }
        sandbox.write("x.toml", sandbox.read("x.toml").replace("DPS", "dps"));
        sandbox.run("run x.toml --format svg").exits(0);
        let mut charts = names(&sandbox, "reports/x");
        charts.retain(|name| name.eq_ignore_ascii_case("dps.svg"));
        assert_eq!(charts, ["dps.svg"]);
    }
}

#[test]
fn the_gallery_has_no_dead_link() {
    let sandbox = Sandbox::with(&["a.toml", "b.toml", "c.toml", "d.toml"].map(|name| (name, PLAIN)));
    let links = || -> Vec<String> {
        let page = sandbox.read("reports/index.html");
        page.split('"')
            .filter(|part| part.ends_with(".html") || part.ends_with(".svg"))
            .map(Into::into)
            .collect()
    };
    sandbox.run("run . --format html,svg").exits(0);
    assert_eq!(links().len(), 8);
    write_from_rust(&sandbox, "a.toml", "reports").unwrap();
    assert_eq!(links().len(), 6);
    fs::remove_file(sandbox.path("reports/c/index.html")).unwrap();
    sandbox.run("run b.toml --format csv").exits(0);
    assert_eq!(links(), ["d/index.html", "d/outcomes.svg"]);
}

#[test]
fn a_gallery_does_not_replace_a_reports_page() {
    let sandbox = Sandbox::with(&[("x.toml", PLAIN)]);
    sandbox.run("run x.toml --format html").exits(0);
    let page = sandbox.read("reports/x/index.html");
    sandbox.run("run x.toml --format html --out reports/x").exits(0).warns("no gallery");
    assert!(sandbox.read("reports/x/index.html") == page);
}

#[test]
fn writers_that_race_leave_one_whole_report() {
    let sandbox = Sandbox::new();
    let scenarios = ["seed = 1\n", "seed = 2\noutputs = []\n"]
        .map(|keys| Scenario::parse(&format!("{PLAIN}{keys}"), "x.toml", &Default::default()).unwrap());
    let results = scenarios.each_ref().map(|scenario| scenario.run(&RunOptions::default()).unwrap());
    let formats = [Format::Csv, Format::Json];
    let whole = results.each_ref().map(|results| {
        results.write(sandbox.path("alone"), &formats).unwrap();
        sandbox.files("alone/x")
    });
    for _ in 0..100 {
        std::thread::scope(|scope| {
            for results in &results {
                scope.spawn(|| results.write(sandbox.path("reports"), &formats).unwrap());
            }
        });
        assert!(whole.contains(&sandbox.files("reports/x")));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_killed_run_left_goes_on_the_next() {
    let sandbox = Sandbox::with(&[("x.toml", PLAIN), ("reports/x/.writing-drafts/a.txt", "mine")]);
    sandbox.results("");
    let before = sandbox.files("reports/x");
    // The limit on a file's size kills it in the middle of a chart.
    assert_eq!(sandbox.shell("ulimit -c 0; ulimit -f 4; exec hitcurve run x.toml --format svg").code, None);
    assert_eq!(sandbox.files("reports/x").len(), before.len() + 1);
    sandbox.results("");
    assert!(sandbox.files("reports/x") == before);
    assert_eq!(names(&sandbox, "reports"), ["x"]);
}
