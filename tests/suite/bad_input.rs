//! Mistakes in a scenario or on the command line: exit 2 before any sampling, with the place and the cause.

use crate::sandbox::Sandbox;

#[test]
fn a_mistake_in_a_scenario_is_named_and_placed() {
    let cases: [(&str, &[&str]); 19] = [
        ("trails = 5", &["x.toml:2:1", "did you mean `trials`?"]),
        ("[attacker]\nbonsu = 5", &["x.toml:3:1", "did you mean `attacker.bonus`?"]),
        ("[attacker]\nedge = 'advantag'", &["x.toml:3:8", "did you mean `advantage`?"]),
        ("[attacker]\nedge = advantage", &["x.toml:3:8", "quotes"]),
        ("[attacker]\nbonus = true", &["x.toml:3:9", "takes a number"]),
        ("[attacker]\nbonus = 1.5", &["x.toml:3:9", "whole number"]),
        ("[attacker]\nbonus = 'defender.ac / 2'", &["x.toml:3:10", "whole number"]),
        ("[attacker]\ncrit_from = 30", &["x.toml:3:13", "2 to 20"]),
        ("[attacker]\nseed = 3", &["x.toml:3:1", "belongs at the top"]),
        ("attacker.bonus = 'defender.ac'\ndefender.ac = 'attacker.bonus'", &["x.toml:", "cycle"]),
        ("[[sweep]]\nstat = 'defender.ac'\nvalues = []", &["x.toml:4:10", "empty"]),
        ("[[sweep]]\nstat = 'defender.ac'\nfrom = 9\nto = 1", &["x.toml:5:6", "empty"]),
        ("[[sweep]]\nstat = 'defender.ac'\nfrom = 1\nto = 9\nstep = 0", &["x.toml:6:8", "step is zero"]),
        (
            "sweep = [{ stat = 'defender.ac', values = [1] }, { stat = 'defender.ac', values = [2] }]",
            &["x.toml:2:", "two sweeps"],
        ),
        (
            "sweep = { stat = 'defender.ac', values = [1] }\nbuild = { name = 'A', defender.ac = 2 }",
            &["x.toml:3:", "a build and a sweep"],
        ),
        ("[[sweep]]\ntable = 'mobs.csv'", &["x.toml:3:9", "cannot read mobs.csv"]),
        ("metrics.hit = '1'", &["x.toml:2:", "two columns"]),
        ("metrics.lands = 'hit + crti'", &["x.toml:2:24", "did you mean `crit`?"]),
        ("trials = 5\nprecision = 0.1", &["x.toml:3:", "not both"]),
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
