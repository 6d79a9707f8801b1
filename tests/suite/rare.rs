//! Outputs that a rare huge value dominates.

use crate::sandbox::Sandbox;

const LOOT: &str =
    "outcomes roll\ninput attacker.bonus: int = 0\noutput damage: int\ndamage = d6 + attacker.bonus
    if below(200_000) == 0 { damage = 1_000_000 }\nresult roll";

#[test]
fn a_sample_that_missed_a_rare_huge_value_is_no_change_from_the_exact_answer() {
    let sandbox = Sandbox::with_rules(LOOT, "trials = 100_000\nmetrics.twice = '2 * damage'");
    let run = |out: &str, flags: &str| {
        sandbox.run(&format!("run x.toml --format csv --out {out} {flags}")).exits(0)
    };
    run("exact", "--method exact");
    let mut missed = 0;
    for seed in 0..12 {
        run("both", &format!("--seed {}", seed + 100));
        run("sample", &format!("--method sample --seed {seed}"));
        missed += usize::from(!sandbox.read("sample/x/results.csv").contains("1000000"));
        for folders in ["exact sample", "sample exact", "exact both", "both sample"] {
            sandbox.run(&format!("diff {folders}")).exits(0);
        }
    }
    assert!((1..12).contains(&missed), "{missed} of 12 samples missed it");
    // The standard error of the mean is 7, so this is well beyond it.
    run("sample", "--method sample --set attacker.bonus=200");
    sandbox.run("diff exact sample").exits(1).prints("| damage |").prints("| twice |");
}
