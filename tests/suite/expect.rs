//! `[[expect]]` and `check`.

use crate::sandbox::{Ran, Sandbox};

/// The miss chance is (ac - 6) / 20.
fn check(expectation: &str, flags: &str) -> Ran {
    let scenario = format!(
        "rules = 'd20'\ntrials = 10_000\nmetrics.nothing = '0 / (hit - hit)'\ncompare.by = 'hit'
         [[sweep]]\nstat = 'defender.ac'\nfrom = 10\nto = 16
         [[build]]\nname = 'Plain'\n[[build]]\nname = 'Keen'\nattacker.bonus = 7
         [[expect]]\n{expectation}"
    );
    let sandbox = Sandbox::with(&[("x.toml", &scenario)]);
    let ran = sandbox.run(&format!("check x.toml {flags}"));
    assert_eq!(sandbox.files("").len(), 1, "check writes nothing");
    ran
}

#[test]
fn a_failure_shows_the_expectation_the_count_and_the_worst() {
    let ran = check("that = 'miss <= 35%'", "").exits(1);
    ran.prints("miss <= 35%")
        .prints("at 4 of 14 points")
        .prints("at defender AC 16, Plain: miss chance is 50.00%");
}

#[test]
fn an_exact_value_on_the_bound_holds() {
    check("that = 'miss <= 35%'\nwhere = 'defender.ac <= 13'", "").exits(0);
}

#[test]
fn a_sampled_value_on_the_bound_is_too_close_to_call() {
    check("that = 'miss <= 35%'\nwhere = 'defender.ac <= 13'", "--method sample")
        .exits(1)
        .prints("too close to call")
        .prints("more trials");
}

#[test]
fn a_value_that_is_not_a_number_fails() {
    check("that = 'nothing < 1 or nothing >= 1'", "").exits(1).prints("not a number");
}

#[test]
fn it_may_read_rank_delta_and_labels() {
    check("that = 'rank == 1 and delta == 10%'\nwhere = 'build == \"keen\"'", "").exits(0);
    check("that = 'rank == 1'\nwhere = 'build == \"Plain\"'", "--quiet").exits(1).prints("7 of 7");
}

#[test]
fn a_where_that_matches_nothing_is_an_error() {
    check("that = 'miss < 1'\nwhere = 'defender.ac > 99'", "").refuses(&["matches no point", "x.toml:"]);
}
