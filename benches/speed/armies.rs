//! Rows on battles of many fighters.

use std::hint::black_box;

use crate::job::Job;
use crate::timing::{seconds, side_by_side};

const RULES: &str = include_str!("../../scenarios/army.rules");

/// For each number of units that stand, the chance of each number of hits. The line is lost from its front.
fn hits_by_standing(line: &[f64]) -> Vec<Vec<f64>> {
    let mut all = vec![vec![1.0]];
    for &hit in line.iter().rev() {
        let fewer = &all[all.len() - 1];
        let at = |hits: usize| fewer.get(hits).copied().unwrap_or(0.0);
        all.push(
            (0..=fewer.len()).map(|hits| at(hits) * (1.0 - hit) + at(hits.wrapping_sub(1)) * hit).collect(),
        );
    }
    all
}

/// The attackers' chance to win, by a recurrence on the two counts.
fn recurrence(attackers: &[f64], defenders: &[f64]) -> f64 {
    let [by_attackers, by_defenders] = [attackers, defenders].map(hits_by_standing);
    let mut win = vec![vec![0.0; defenders.len() + 1]; attackers.len() + 1];
    for own in 1..=attackers.len() {
        win[own][0] = 1.0;
        for foes in 1..=defenders.len() {
            let (dealt, taken) = (&by_attackers[own], &by_defenders[foes]);
            let mut sum = 0.0;
            for (lost, chance) in taken.iter().enumerate().take(own) {
                let left = &win[own - lost];
                sum += chance
                    * dealt
                        .iter()
                        .enumerate()
                        .map(|(hits, chance)| chance * left[foes.saturating_sub(hits)])
                        .sum::<f64>();
            }
            win[own][foes] = sum / (1.0 - dealt[0] * taken[0]);
        }
    }
    win[attackers.len()][defenders.len()]
}

pub fn exactly() -> String {
    let scenario = "outputs = []\nfight.first = 'together'\n[attacker]\ninfantry = { count = 100, hits_on = 1 }\n\
        tank = { count = 50, hits_on = 3 }\n[defender]\ncount = 130\nhits_on = 2\ntarget = 'first'";
    let job = Job::with_rules(RULES, scenario);
    let attackers = [[1.0 / 6.0; 100].as_slice(), &[0.5; 50]].concat();
    let mut win = 0.0;
    let (ours, theirs) = side_by_side(
        || job.run("exact"),
        || seconds(|| win = recurrence(black_box(&attackers), black_box(&[2.0 / 6.0; 130]))),
    );
    assert!((job.result("win_exact") - win).abs() < 1e-9, "the recurrence finds {win}");
    format!(
        "**{:.1}** times as long as a hand-written recurrence: {:.0} ms against {:.0} ms",
        ours / theirs,
        ours * 1e3,
        theirs * 1e3
    )
}

/// Two rounds, for each way of picking a target.
pub fn ten_times_the_fighters() -> String {
    let of_target = |target: &str| {
        let job = |count: u32| {
            let side = format!("{{ count = {count}, hp = 12, target = '{target}' }}");
            Job::new(&format!(
                "rules = 'd20'\noutputs = []\nfight.limit = 2\nattacker = {side}\ndefender = {side}"
            ))
        };
        let [few, many] = [100, 1000].map(job);
        let (few, many) = side_by_side(|| few.sample(20_000, 1), || many.sample(20_000, 1));
        format!("{:.0} on `{target}`", many / few)
    };
    format!(
        "So many times as long, from 100 a side to 1,000: {}",
        ["first", "weakest", "random"].map(of_target).join(", ")
    )
}
