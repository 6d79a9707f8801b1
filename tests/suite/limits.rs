//! Input past a stated limit is refused, and input just within one is served, in 2 GB of address space.
#![cfg(target_os = "linux")]

use crate::sandbox::{Ran, Sandbox};

fn limited(sandbox: &Sandbox, arguments: &str) -> Ran {
    sandbox.shell(&format!("ulimit -v 2000000 && ulimit -t 60 && exec hitcurve {arguments} --threads 2"))
}

fn check_rules(body: &str) -> Ran {
    limited(
        &Sandbox::with_rules(&format!("outcomes hit\noutput x: int\n{body}\nresult hit"), "trials = 100"),
        "check x.toml",
    )
}

/// Each function calls the one before it `times` times.
fn chain_of_functions(length: usize, times: usize, first: &str) -> String {
    let function = |n: usize| {
        format!("fn f{n}() -> int {{ return {} }}\n", vec![format!("f{}()", n - 1); times].join(" + "))
    };
    format!(
        "fn f0() -> int {{ return {first} }}\n{}x = f{length}()",
        (1..=length).map(function).collect::<String>()
    )
}

#[test]
fn rules_past_a_limit_are_refused() {
    let cases = [
        ("# long\n".repeat(300_000), "2,000,000 bytes"),
        (format!("x = {}1{}", "(".repeat(100_000), ")".repeat(100_000)), "100 levels"),
        (format!("x = {}1", "- ".repeat(100_000)), "100 levels"),
        ("if true {\n".repeat(50_000), "100 levels"),
        (format!("x = 1{}", " + 1".repeat(100_000)), "400 operators"),
        (chain_of_functions(4000, 1, "1"), "through function calls"),
        (
            chain_of_functions(60, 2, "1")
                .replace("()", "(n)")
                .replace("(n) ->", "(n: int) ->")
                .replace("return 1", "return n")
                .replace("f60(n)", "f60(0)"),
            "evaluations",
        ),
        (chain_of_functions(60, 2, "d6"), "steps in a program"),
        ("x = 1000000000d6".into(), "10,000 dice"),
        ("x = dice(d1000000, 6)".into(), "10,000 dice"),
        ("for i in 1 to 1_000_000_000_000 { x += 1 }".into(), "turns of one loop"),
        ("for i in 1 to 99_999 { for j in 1 to 99_999 { x += 1 } }".into(), "evaluations"),
        ("for i in 1 to 9_999 { x += 9999d6 }".into(), "steps and dice in one trial"),
    ];
    for (body, limit) in cases {
        check_rules(&body).refuses(&["past the limit", limit]);
    }
}

#[test]
fn rules_within_the_limits_run() {
    let bodies = [
        format!("x = {}d6{}", "(1 + ".repeat(98), ")".repeat(98)),
        format!("x = d2{}", " + d2".repeat(398)),
        format!("{}x = 1\n{}", "if d9 > 1 {\n".repeat(98), "}\n".repeat(98)),
        chain_of_functions(950, 1, "d6"),
        "x = 10000d1000000".into(),
        "for i in 1 to 20_000 { if d6 > 1 { x += 1 } }".into(),
    ];
    for body in bodies {
        check_rules(&body).exits(0);
    }
}

#[test]
fn runs_past_a_limit_are_refused() {
    let sweep = |stat: &str, to: &str| format!("[[sweep]]\nstat = '{stat}'\nfrom = 1\nto = {to}\n");
    let cases = [
        (sweep("defender.ac", "9_000_000_000_000_000_000"), "run x.toml", "points"),
        (sweep("defender.ac", "2000") + &sweep("attacker.bonus", "2000"), "run x.toml", "points"),
        ("trials = 1e14".into(), "run x.toml", "trials"),
        ("precision = 1e-9".into(), "check x.toml", "trials"),
        (
            sweep("defender.ac", "2000"),
            "solve x.toml --for attacker.bonus=1..2000 --until 'hit > 0'",
            "points",
        ),
        (
            format!(
                "compare = {{ by = 'hit', weights = ['defender.hp'] }}\n{}",
                sweep("defender.ac", "1_500_000")
            ),
            "run x.toml",
            "points",
        ),
        ("[[sweep]]\ntable = 'endless.csv'".into(), "run x.toml", "bytes in a table"),
    ];
    for (scenario, command, limit) in cases {
        let sandbox = Sandbox::with(&[("x.toml", &format!("rules = 'd20'\n{scenario}"))]);
        std::os::unix::fs::symlink("/dev/zero", sandbox.path("endless.csv")).unwrap();
        limited(&sandbox, command).refuses(&["past the limit", limit]);
    }
}

/// So many points of twenty `d4` outputs.
fn many_outputs(points: u32, metrics: &str) -> Sandbox {
    let outputs: String = (0..20).map(|n| format!("output x{n}: int\nx{n} = d4\n")).collect();
    Sandbox::with_rules(
        &format!("outcomes hit\ninput attacker.n: int = 0\n{outputs}result hit"),
        &format!("trials = 20\nsweep = {{ stat = 'attacker.n', from = 1, to = {points} }}\n{metrics}"),
    )
}

#[test]
#[ignore = "it takes a minute unoptimised; `.ci/run` runs it"]
fn nine_million_distributions_fit() {
    let command = "ulimit -v 2000000 && exec hitcurve check x.toml --method sample --threads 2";
    many_outputs(460_000, "").shell(command).exits(0).prints("460,000 points");
}

#[test]
fn results_that_would_not_fit_are_refused() {
    let medians: Vec<String> = (0..20).map(|n| format!("x{n}_p50")).collect();
    let sandbox = many_outputs(460_000, &format!("metrics.all = '{}'", medians.join(" + ")));
    limited(&sandbox, "check x.toml").refuses(&["past the limit", "held in memory", "fewer `outputs`"]);
}

#[test]
fn deeply_nested_toml_is_refused() {
    for nested in [format!("a = {}", "[".repeat(200_000)), format!("{}a = 1", "a.".repeat(200_000))] {
        limited(&Sandbox::with(&[("x.toml", &nested)]), "check x.toml").exits(2);
    }
}

#[test]
fn the_longest_chain_fits_though_the_main_stack_is_as_small_as_on_windows() {
    let rules = format!(
        "outcomes miss, hit\nlet x = d6{}\nif x > 392 {{ result hit }}\nresult miss",
        " + 1".repeat(390)
    );
    let sandbox = Sandbox::with_rules(&rules, "");
    for command in ["check x.toml", "explain x.toml", "run x.toml --format csv"] {
        sandbox.shell(&format!("ulimit -s 1024 && exec hitcurve {command}")).exits(0);
    }
    assert!((sandbox.table("results").numbers("hit_exact")[0] - 4.0 / 6.0).abs() < 1e-9);
}
