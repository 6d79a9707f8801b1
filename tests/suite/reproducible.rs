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
