//! Sweeps on which the solver fails at some points or at all.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::sandbox::{Sandbox, assert_exact};

const PROCS: &str = "outcomes hit
    input attacker.flat: int = 0\ninput attacker.procs: int = 20\ninput attacker.odds: float = 0.3
    input attacker.step: float = 0.01\noutput damage: float\nlet m = 1.0
    for i in 1 to attacker.procs { if chance(attacker.odds) { m *= 1 + i * attacker.step } }
    damage = between(100, 200) * m + attacker.flat\nresult hit";

fn sweep(stat: &str, values: &str) -> Sandbox {
    Sandbox::with_rules(PROCS, &format!("trials = 1000\n[[sweep]]\nstat = 'attacker.{stat}'\n{values}"))
}

fn mean(procs: u32, odds: f64, step: f64) -> f64 {
    150.0 * (1..=procs).map(|i| 1.0 + odds * f64::from(i) * step).product::<f64>()
}

#[test]
fn by_default_what_the_solver_has_no_time_for_is_one_calm_line_on_any_threads() {
    let sandbox = sweep("procs", "values = [3, 20, 21]");
    let [one, four] = [1, 4].map(|threads| {
        let ran = sandbox.run(&format!("run x.toml --format csv --threads {threads}")).exits(0);
        (ran.stdout, ran.stderr, sandbox.files("reports/x"))
    });
    assert!(one == four);
    assert_eq!(one.0.matches("Only sampled, for want of time: `damage` at 2 points").count(), 1, "{}", one.0);
    assert_eq!(one.1, "");
    assert_exact(&sandbox.table("results").numbers("damage_exact")[..1], &[mean(3, 0.3, 0.01)]);
}

#[test]
fn a_sweep_that_fails_everywhere_says_so_once_and_alike_on_any_threads() {
    let sandbox = sweep("flat", "from = 1\nto = 40");
    let [one, four] = [1, 4].map(|threads| {
        let ran =
            sandbox.run(&format!("run x.toml --method exact --format csv,html --threads {threads}")).exits(0);
        (ran.stderr, sandbox.files("reports/x"))
    });
    assert!(one == four);
    for words in ["the solver gave up", "exact values are missing for 40 points"] {
        assert_eq!(one.0.matches(words).count(), 1, "{}", one.0);
    }
    assert!(sandbox.read("reports/x/index.html").contains("or use `--method sample`"));
}

#[test]
fn the_first_warning_does_not_wait_for_the_sample() {
    let sandbox = Sandbox::with_rules(
        "outcomes miss, hit\nif uniform(0, 1) * uniform(0, 1) < 0.5 { result hit }\nresult miss",
        "",
    );
    let mut command = sandbox.command("check x.toml --trials 1000000000000 --threads 1");
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let warning: Vec<String> = lines.take_while(|line| !line.contains("`--method sample`")).collect();
    let is_running = child.try_wait().unwrap().is_none();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(is_running && warning[0].contains("the solver gave up"), "{warning:?}");
}

#[test]
fn a_failure_costs_no_other_point_its_exact_answer() {
    let exact = |stat: &str, values: &str| {
        let means = sweep(stat, &format!("values = {values}"))
            .results("--method exact --threads 1")
            .numbers("damage");
        assert!(means[0].is_nan() && means[means.len() - 1].is_nan(), "{means:?}");
        means[1..means.len() - 1].to_vec()
    };
    assert_exact(&exact("procs", "[20, 5, 21]"), &[mean(5, 0.3, 0.01)]);
    assert_exact(&exact("odds", "[0.3, 0, 1, 0.4]"), &[mean(20, 0.0, 0.01), mean(20, 1.0, 0.01)]);
    // So small a step is lost in rounding, and the states merge.
    assert_exact(&exact("step", "[0.01, 1e-17, 0.011]"), &[mean(20, 0.3, 1e-17)]);
}

#[test]
fn procs_that_only_just_fit_are_solved() {
    let rules = "outcomes hit\ninput attacker.procs: int = 1\noutput damage: int\nlet worth = 1
        for i in 1 to attacker.procs { if chance(0.25) { damage += worth }\nworth *= 2 }\nresult hit";
    let sandbox = Sandbox::with_rules(rules, "[[sweep]]\nstat = 'attacker.procs'\nvalues = [19, 18]");
    assert_eq!(sandbox.results("--method exact").texts("damage"), ["", "65535.75"]);
}

#[test]
fn a_roll_that_was_too_wide_at_one_point_may_suit_the_next() {
    let rules = "outcomes hit\ninput attacker.n: int = 2\noutput damage: int
        damage = between(1, attacker.n) * between(1, attacker.n)\nresult hit";
    let sandbox = Sandbox::with_rules(rules, "[[sweep]]\nstat = 'attacker.n'\nvalues = [2000, 9]");
    assert_eq!(sandbox.results("--method exact --threads 1").texts("damage"), ["", "25"]);
}
