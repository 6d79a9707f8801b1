//! The solver at the ends of a `uniform`: rounding gives no value a chance, and takes none from a thin tail.

use crate::sandbox::{Sandbox, assert_exact};

/// The test may read `u`, which is uniform from -1 to 3.
fn chance_of(test: &str) -> f64 {
    let rules =
        format!("outcomes miss, hit\nlet u = uniform(-1, 3)\nif {test} {{ result hit }}\nresult miss");
    let results = Sandbox::with_rules(&rules, "").results("--method exact");
    assert_eq!(results.texts("trials"), ["0"], "{test} is not solved");
    results.first("hit")
}

#[track_caller]
fn assert_never(tests: &[&str]) {
    let chances = tests.iter().map(|test| (test, chance_of(test)));
    assert_eq!(chances.filter(|(_, chance)| *chance != 0.0).collect::<Vec<_>>(), []);
}

#[test]
fn a_uniform_never_reaches_its_high_end() {
    assert_never(&["floor(uniform(-1, 2)) >= 2", "trunc(uniform(-1, 2) * 0.5) > 0", "-uniform(0, d2) <= -2"]);
}

#[test]
fn arithmetic_before_a_comparison_opens_no_gap_at_an_end() {
    assert_never(&[
        "2 - u >= 3",
        "1000 - u >= 1001",
        "u + 1000 >= 1003",
        "u + 1000 <= 999",
        "floor(d2 - u) >= 3",
        "(u + 70) / 7 - 10 <= -1 / 7",
        "sqrt(uniform(0, 3) + 1) <= 1",
        "uniform(0, 1) * 0.25 <= 0",
        "100 - max(uniform(0, 1), uniform(0, 2)) >= 100",
        "uniform(0, 1) + uniform(0, 1) + 100 >= 102",
    ]);
}

#[test]
fn two_tests_of_one_threshold_leave_no_gap_between_them() {
    assert_never(&[
        "u + 1000 <= 1000.5 and u > 0.5",
        "u > 0.5 and u + 1000 <= 1000.5",
        "u * 100 >= 7 and u + 50 < 50.07",
        "u < 0.1 and u > 0.1",
    ]);
}

#[test]
fn a_rounded_uniform_has_only_the_values_between_its_ends() {
    let cases = [
        ("floor(uniform(0.1, 0.4) * 10)", 1, 3),
        ("floor(uniform(0.57, 0.6) * 100)", 57, 59),
        ("ceil(uniform(0.01, 0.07) * 100)", 2, 7),
        ("floor(uniform(0.3, 0.7) / 0.1)", 3, 6),
        ("floor(uniform(0.1, 2.1) - 0.1)", 0, 1),
        ("ceil(4.4 - uniform(0.4, 2.4))", 3, 4),
        ("floor(max(uniform(0.57, 0.58) * 100, uniform(0, 1)))", 57, 57),
        ("ceil(max(uniform(0, 0.07) * 100 - 7, 0))", 0, 0),
    ];
    for (value, least, greatest) in cases {
        let sandbox =
            Sandbox::with_rules(&format!("outcomes hit\noutput x: int\nx = {value}\nresult hit"), "");
        sandbox.results("--method exact");
        let (values, chances): (Vec<f64>, Vec<f64>) = sandbox.distribution().into_iter().unzip();
        assert_eq!(values, (least..=greatest).map(f64::from).collect::<Vec<_>>(), "{value}");
        assert_exact(&chances, &vec![1.0 / values.len() as f64; values.len()]);
    }
}

#[test]
fn a_thin_tail_keeps_its_chance() {
    let cases = [
        ("uniform(0, 1) < 1e-30", 1e-30),
        ("uniform(0, 4) * 1000 < 1e-30", 2.5e-34),
        ("-uniform(0, 1) > -1e-200", 1e-200),
        ("min(uniform(0, 1), uniform(0, 1)) < 1e-30", 2e-30),
        ("2 - u > 3 - 1e-13", 2.5e-14),
        ("uniform(0, 1) + uniform(0, 1) > 2 - 1e-13", 5e-27),
    ];
    for (test, expected) in cases {
        // 1e-13 is only a few hundred floats at 3.
        assert!((chance_of(test) / expected - 1.0).abs() < 0.01, "{test}: {}", chance_of(test));
    }
}

#[test]
fn rounding_that_a_sample_would_show_keeps_its_chance() {
    // Floats at 2^50 are a quarter apart, so the top eighth of the roll rounds up.
    assert_exact(&[chance_of("uniform(0, 1) + 1125899906842624.0 >= 1125899906842625.0")], &[0.125]);
}
