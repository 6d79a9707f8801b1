//! The same input gives the same bytes.

use crate::sandbox::{Sandbox, results_of};

#[test]
fn threads_and_folders_change_no_byte() {
    let rules = "outcomes miss, hit\ninput attacker.n: int = 1\noutput damage: float
        if below(5) < attacker.n { result miss }\ndamage = uniform(0, 9) * d6\nresult hit";
    for effort in ["trials = 900_001", "precision = 0.001"] {
        let scenario = format!("{effort}\nkill.hp = 30\n[[sweep]]\nstat = 'attacker.n'\nvalues = [1, 2]");
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            let sandbox = Sandbox::with_rules(rules, &scenario);
            sandbox.run(&format!("run {} --threads {threads}", sandbox.path("x.toml").display())).exits(0);
            sandbox.files("reports/x")
        });
        assert!(one.contains_key("index.html") && one.contains_key("outcomes.png"));
        assert!(one == two && one == seven);
    }
}

#[test]
fn adding_a_point_leaves_the_other_rows() {
    let rows = |values: &str| {
        results_of(
            &format!("rules = 'elin'\n[[sweep]]\nstat = 'defender.dv'\nvalues = [{values}]"),
            "--trials 20000",
        )
        .rows
    };
    let (few, more) = (rows("10, 30"), rows("0, 10, 20, 30"));
    assert_eq!([&few[0], &few[1]], [&more[1], &more[3]]);
    assert_eq!(results_of("rules = 'elin'\ndefender.dv = 30", "--trials 20000").rows[0], few[1][1..]);
}

#[test]
fn the_seed_changes_the_sample() {
    assert_ne!(
        results_of("rules = 'd20'", "").first("hit"),
        results_of("rules = 'd20'\nseed = 1", "").first("hit")
    );
}

/// These are no truths, only what each kind of roll drew when it was last looked at; other tests say
/// whether a roll is fair. If one moves on some CPU or platform alone, that is a fault. If it moves
/// everywhere, users' sampled digits move too: where that is meant, put the new values here and
/// regenerate `reports/`.
#[test]
fn a_seed_gives_the_same_sample_everywhere() {
    let pinned = [
        ("if chance(0.3) { 1 } else { 0 }", "0.298718631179"),
        ("if chance(d4 / 5) { 1 } else { 0 }", "0.499646387833"),
        ("d20", "10.506148289"),
        ("below(1_000_000)", "500184.498234"),
        ("between(1, 10_000_000_000)", "4996768546.31"),
        ("below(d20)", "4.75174144487"),
        ("3d6", "10.5105551331"),
        ("dice(d4, d8)", "6.87778326996"),
        ("highest(3, 4, 6)", "12.2474524715"),
        ("lowest(1, 2, 20)", "7.17868441065"),
        ("uniform(1, 3)", "2.0000695991"),
        ("uniform(0, d6)", "1.75110738408"),
        ("if uniform(0, 3) < uniform(0, 2) { 1 } else { 0 }", "0.331117870722"),
    ];
    // The trials fill a short chunk and part of a batch of the next, and the input goes into the seed.
    let scenario = "seed = 7\ntrials = 263_000\ncontext.n = 1";
    let drawn = pinned.map(|(roll, _)| {
        let rules =
            format!("outcomes hit\ninput context.n: int = 0\noutput x: float\nx = {roll}\nresult hit");
        (roll, Sandbox::with_rules(&rules, scenario).results("--method sample").texts("x")[0].to_owned())
    });
    assert_eq!(drawn, pinned.map(|(roll, mean)| (roll, mean.to_owned())));
}
