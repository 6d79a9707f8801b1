//! The rules in `tests/reference/pools`, solved exactly beside icepool.

use hitcurve::{Method, Overrides, RunOptions, Scenario};

use crate::timing::{seconds, side_by_side};
use crate::{NO_PEER, print_row, python};

/// A var makes so many points of one. Each is specialised and solved afresh.
const COPIES: u32 = 20;

/// The work, the name of its rules, and the column that icepool's figure is held against.
const ROWS: &[(&str, &str, &str)] = &[
    ("The best 3 of 6 exploding d10", "keep-3-of-6", "total_exact"),
    ("The best 5 of 10 exploding d10", "keep-5-of-10", "total_exact"),
    ("The best 8 of 16 d10", "keep-8-of-16", "total_exact"),
    ("Risk, 3 dice against 2", "risk", "both_exact"),
    ("4 dice against 3, paired off until a side has none", "attrition", "first_wins_exact"),
    ("8 d10 with 10-again", "ten-again", "success_exact"),
    ("An exploding d8 with a wild die", "wild-die", "success_exact"),
];

pub fn print_rows(word: &str) {
    for (work, name, column) in ROWS {
        let work = format!("An exact pool: {work}");
        if work.contains(word) {
            print_row(&work, &against_icepool(name, column));
        }
    }
}

/// The seconds for one point, and its `column`.
fn exact(name: &str, column: &str) -> (f64, f64) {
    let sweep = format!("vars.copy = 0\n[[sweep]]\nstat = 'vars.copy'\nfrom = 1\nto = {COPIES}");
    let text = format!("rules = '{name}.rules'\n{sweep}");
    let scenario = Scenario::parse(&text, "tests/reference/pools/exact.toml", &Overrides::default())
        .expect("the scenario is valid");
    let options = RunOptions::default().method(Method::Exact).threads(1);
    let mut figure = None;
    let taken = seconds(|| figure = scenario.run(&options).expect("it runs").value(0, column));
    (taken / f64::from(COPIES), figure.expect("it is solved"))
}

fn against_icepool(name: &str, column: &str) -> String {
    let icepool = || python("benches/pools.py", name);
    let Some((_, figure)) = icepool() else { return NO_PEER.into() };
    assert!((exact(name, column).1 - figure).abs() < 1e-9, "icepool finds {figure} for {name}");
    let (ours, theirs) = side_by_side(|| exact(name, column).0, || icepool().expect("it ran before").0);
    format!("**{:.0}×** icepool: {:.0} µs against {:.1} ms", theirs / ours, ours * 1e6, theirs * 1e3)
}
