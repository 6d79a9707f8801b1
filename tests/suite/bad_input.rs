//! Mistakes in a scenario or on the command line: exit 2 before any sampling, with the place and the cause.

use crate::sandbox::Sandbox;

#[test]
fn a_mistake_in_any_scenario_stops_the_run_before_it_samples() {
    let cases: [(&str, &[&str]); 4] = [
        ("trails = 5", &["x.toml:2:1"]),
        ("[attacker]\nbonus = 'defender.ac / 2'", &["x.toml:3:10"]),
        ("metrics.lands = 'hit + crti'", &["x.toml:2:24"]),
        // Its message ends in the system's own words, so it has no snapshot.
        ("[[sweep]]\ntable = 'mobs.csv'", &["x.toml:3:9", "cannot read mobs.csv"]),
    ];
    for (mistake, parts) in cases {
        // The sound scenario comes first, and would take hours.
        let sandbox = Sandbox::with(&[
            ("long.toml", "rules = 'd20'\ntrials = 1e12"),
            ("x.toml", &format!("rules = 'd20'\n{mistake}")),
        ]);
        assert_eq!(sandbox.run("run long.toml x.toml").refuses(parts).stdout, "");
        assert!(!sandbox.path("reports").exists());
    }
}

#[test]
fn a_mistake_on_the_command_line_is_named() {
    let sandbox = Sandbox::with(&[("x.toml", "rules = 'd20'"), ("other/x.toml", "rules = 'elim'")]);
    sandbox.run("run y.toml").refuses(&["cannot read y.toml"]);
    sandbox.run("run other").refuses(&["other/x.toml:1:9", "did you mean `elin`?"]);
    sandbox.run("run x.toml other").refuses(&["one stem"]);
    sandbox.run("run x.toml --set defender.acc=3").refuses(&["--set", "did you mean `defender.ac`?"]);
    sandbox.run("run x.toml --trials 0").refuses(&["at least 1"]);
    sandbox.run("solve x.toml --for attacker.bonus=9..1 --until 'hit > 0'").refuses(&["--for", "empty"]);
    sandbox
        .run("solve x.toml --for attacker.bonus=1..9 --until hit")
        .refuses(&["--until", "expected a condition"]);
}

#[test]
fn text_that_is_not_utf8_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", b"rules = 'd20'\ntitle = 'caf\xe9'");
    sandbox.run("run x.toml").refuses(&["x.toml:2", "UTF-8"]);
}
