//! Rows that set hitcurve beside itself: a longer loop, a longer fight, and a solver that gives up.

use crate::job::Job;
use crate::race::trials_for;
use crate::timing::{calibrate, side_by_side};

/// Rules whose loop has a bound of 100, beside the same with 2,000.
pub fn loop_bound(rules: &str) -> String {
    let longer = rules.replace(" in 1 to 100 {", " in 1 to 2000 {");
    assert_ne!(rules, longer, "the rules have no loop to 100");
    let short = Job::with_rules(rules, "");
    let long = Job::with_rules(&longer, "");
    let trials = trials_for(&short, 0.3);
    let (short, long) = side_by_side(|| short.sample(trials, 1), || long.sample(trials, 1));
    format!("**{:.2}** times as long as with a bound of 100", long / short)
}

/// Each point has a bonus of its own, from 0 up, so that no two share an answer.
fn fights(hp: u32, points: u64) -> Job {
    const RULES: &str = "outcomes hit\ninput attacker.bonus: int = 0\noutput damage: int\n\
        damage = between(8000, 12000) + attacker.bonus\nresult hit\n";
    let last = points - 1;
    Job::with_rules(
        RULES,
        &format!("kill.hp = {hp}\n[[sweep]]\nstat = 'attacker.bonus'\nfrom = 0\nto = {last}\n"),
    )
}

pub fn kill() -> String {
    const FEW: u32 = 300_000;
    const MANY: u32 = 3_000_000;
    let points = calibrate(2, 0.15, |points| fights(FEW, points).run("exact"));
    let short = fights(FEW, points);
    let long = fights(MANY, points);
    let (few, many) = side_by_side(|| short.run("exact"), || long.run("exact"));
    for (job, hp) in [(short, FEW), (long, MANY)] {
        let Some(attacks) = job.cell("attacks") else { return format!("no answer at {hp} hit points") };
        // The last attack overshoots by about half of the mean damage.
        let expected = f64::from(hp) / 10_000.0 + 0.5;
        assert!((attacks - expected).abs() < 0.1, "{hp} hit points take {attacks} attacks");
    }
    let milliseconds = |seconds: f64| seconds * 1e3 / points as f64;
    format!(
        "**{:.1}** times as long as at 300,000: {:.1} against {:.1} ms a point",
        many / few,
        milliseconds(many),
        milliseconds(few)
    )
}

pub fn giving_up() -> String {
    let job =
        Job::with_rules(include_str!("procs.rules"), "[[sweep]]\nstat = 'attacker.x'\nfrom = 1\nto = 200\n");
    let sampling = job.run("sample");
    let limit = 3.0 * sampling + 5.0;
    match job.run_within("both", limit) {
        Some(both) => {
            format!(
                "**{:.2}** times as long as `--method sample`: {both:.1} s against {sampling:.1} s",
                both / sampling
            )
        }
        None => format!("stopped after {limit:.1} s, where `--method sample` takes {sampling:.1} s"),
    }
}
