//! Runs the shell steps of the workflow in `docs/ci.md` on a pull request to a small repository.
#![cfg(unix)]

use crate::sandbox::{Sandbox, in_project};

const REGENERATE: &str = "Regenerate the reports, and test the expectations";
const COMPARE: &str = "Say what moved";
const STALE: &str = "Fail if the committed reports are stale";
const GOBLIN: &str = "rules = 'd20'\ntrials = 1000\n[[expect]]\nthat = 'miss <= 60%'\n";
const COMMIT: &str = "git add -A && git -c user.name=x -c user.email=x@example.com commit -qm x";
const UPDATE: &str = "rm -rf reports; hitcurve run balance --format csv,svg";

fn script(step: &str) -> String {
    let page = std::fs::read_to_string(in_project("docs/ci.md")).unwrap();
    let (_, script) =
        page.split_once(&format!("- name: {step}\n")).unwrap().1.split_once("run: |\n").unwrap();
    script.lines().map_while(|line| line.strip_prefix("          ")).collect::<Vec<_>>().join("\n")
}

/// The steps that fail after `change` is committed, and the summary.
fn pull_request(change: &str) -> (Vec<&'static str>, String) {
    let sandbox = Sandbox::with(&[
        ("origin/balance/goblin.toml", GOBLIN),
        ("origin/balance/orc.toml", GOBLIN),
        ("origin/.gitignore", ".hitcurve"),
        ("output", ""),
        ("summary", ""),
    ]);
    let shell = |line: &str| sandbox.shell(&format!("export GIT_CONFIG_GLOBAL=/dev/null; {line}"));
    shell(&format!("cd origin && git init -q && {{ {UPDATE}; }} && {COMMIT}; {change}; {COMMIT}")).exits(0);
    shell("git clone -q --depth 2 \"file://$PWD/origin\" clone").exits(0);
    let mut failed = Vec::new();
    for step in [REGENERATE, COMPARE, STALE] {
        if step != REGENERATE && !sandbox.read("output").contains("written=true") {
            break;
        }
        sandbox.write("step", script(step));
        let variables = "GITHUB_OUTPUT=../output GITHUB_STEP_SUMMARY=../summary RUNNER_TEMP=..";
        if shell(&format!("cd clone && {variables} sh -e ../step")).code != Some(0) {
            failed.push(step);
        }
    }
    (failed, sandbox.read("summary"))
}

#[test]
fn a_change_that_moves_nothing_passes() {
    assert_eq!(pull_request("touch README"), (vec![], "No change beyond noise in 2 scenarios.\n".into()));
}

#[test]
fn a_change_is_listed_and_needs_its_reports() {
    for (ac, update, failing) in
        [(11, UPDATE, vec![]), (11, "true", vec![STALE]), (25, UPDATE, vec![REGENERATE])]
    {
        let (failed, summary) =
            pull_request(&format!("printf '[defender]\\nac = {ac}' >> balance/orc.toml; {update}"));
        assert_eq!(failed, failing);
        assert!(summary.contains("### orc") && summary.contains("| miss |"), "{summary}");
    }
}

#[test]
fn a_deleted_scenario_is_listed_and_its_report_is_stale() {
    let (failed, summary) = pull_request("rm balance/orc.toml");
    assert_eq!(failed, [STALE]);
    assert!(summary.contains("**Removed scenarios (1)**\n\n- orc"), "{summary}");
}

#[test]
fn bad_input_is_not_summed_up_as_no_change() {
    let (failed, summary) = pull_request("echo 'rules =' > balance/orc.toml");
    assert_eq!(failed, [REGENERATE]);
    assert!(summary.starts_with("Nothing was compared"), "{summary}");
}
