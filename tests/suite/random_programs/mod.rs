//! Seeded random programs, on which the sampler, the solver and a plain evaluator must agree.

mod evaluate;
mod generate;

use crate::sandbox::{Sandbox, assert_exact};

const TRIALS: f64 = 30_000.0;

/// By Bernstein's inequality a share strays this far in under one case in 10^8, however rare it is.
fn is_within_chance(sampled: f64, exact: f64) -> bool {
    let reach =
        if exact == 0.0 { 0.0 } else { (40.0 * exact * (1.0 - exact).abs() / TRIALS).sqrt() + 14.0 / TRIALS };
    (sampled - exact).abs() <= reach
}

#[test]
fn sampler_solver_and_enumeration_agree() {
    let (mut sound, mut faulty) = (0, 0);
    for seed in 0..600 {
        let program = generate::program(seed);
        let Some(truth) = evaluate::enumerate(&program) else { continue };
        let text = program.to_string();
        let sandbox = Sandbox::with_rules(&text, &format!("trials = {TRIALS}"));
        println!("seed {seed}:\n{text}");
        if truth.fails {
            sandbox.run("run x.toml --format csv --method exact").refuses(&["x.rules:"]);
            faulty += 1;
            continue;
        }
        let results = sandbox.results("");
        let exact = generate::OUTCOMES.map(|outcome| results.first(&format!("{outcome}_exact")));
        assert_exact(&exact, &truth.outcomes);
        assert_exact(
            &[exact.iter().sum(), generate::OUTCOMES.iter().map(|outcome| results.first(outcome)).sum()],
            &[1.0, 1.0],
        );
        for (outcome, exact) in generate::OUTCOMES.into_iter().zip(truth.outcomes) {
            assert!(is_within_chance(results.first(outcome), exact), "{outcome}");
        }
        let table = sandbox.table("distributions");
        assert_eq!(table.texts("value"), truth.values.keys().map(i64::to_string).collect::<Vec<_>>());
        assert_exact(&table.numbers("share_exact"), &truth.values.values().copied().collect::<Vec<_>>());
        assert!(
            table
                .numbers("share")
                .into_iter()
                .zip(truth.values.into_values())
                .all(|(sampled, exact)| is_within_chance(sampled, exact))
        );
        sound += 1;
    }
    assert!(sound > 300 && faulty > 20, "{sound} sound programs and {faulty} faulty ones");
}
