//! Rows on what it costs to solve whole fights.

use std::path::Path;

use hitcurve::{Method, Overrides, RunOptions, Scenario};

use crate::job::Job;
use crate::timing::{seconds, side_by_side};

const DUEL: &str = "rules = 'd20'\nfight.hp = 'defender.hp'\nattacker = { bonus = 5, ac = 16, hp = 60 }\n\
    defender = { bonus = 4, ac = 15, hp = 60, weapon = '1d12+2' }\n";
const DUEL_AS_LOOP: &str = "rules = 'benches/speed/duel-as-loop.rules'\n";

/// The seconds for one exact point, and its chance of a win. A var makes so many `points` of one.
fn exact(scenario: &str, points: u32) -> (f64, f64) {
    let text = format!("{scenario}vars.copy = 0\n[[sweep]]\nstat = 'vars.copy'\nfrom = 1\nto = {points}");
    let scenario =
        Scenario::parse(&text, "exact.toml", &Overrides::default()).expect("the scenario is valid");
    let options = RunOptions::default().method(Method::Exact).threads(1);
    let mut win = None;
    let taken = seconds(|| win = scenario.run(&options).expect("it runs").value(0, "win_exact"));
    (taken / f64::from(points), win.expect("it is solved"))
}

pub fn duel() -> String {
    let as_fight = || exact(DUEL, 200);
    let as_loop = || exact(DUEL_AS_LOOP, 2);
    assert!((as_fight().1 - as_loop().1).abs() < 1e-9, "the two are not the same duel");
    let (as_fight, as_loop) = side_by_side(|| as_fight().0, || as_loop().0);
    format!(
        "**{:.0}×** the same duel as a loop in the rules: {:.2} ms against {:.0} ms",
        as_loop / as_fight,
        as_fight * 1e3,
        as_loop * 1e3
    )
}

pub fn quest() -> String {
    let job = Job::open(Path::new("scenarios/quest.toml"));
    let (sampling, both) = side_by_side(|| job.run("sample"), || job.run("both"));
    format!(
        "**{:.2}** times as long as `--method sample`: {both:.1} s against {sampling:.1} s, with {} points solved",
        both / sampling,
        job.filled_cells("win_exact")
    )
}

pub fn quest_exactly() -> String {
    let job = Job::open(Path::new("scenarios/quest.toml"));
    let (sampling, exact) = side_by_side(|| job.on_all_cores("sample"), || job.on_all_cores("exact"));
    format!(
        "**{:.1}** times as long as `--method sample`: {exact:.1} s on all cores, with {} points solved",
        exact / sampling,
        job.filled_cells("win_exact")
    )
}
