//! Rows on the best play.

use std::hint::black_box;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::job::Job;
use crate::timing::{seconds, side_by_side};
use crate::{NO_PEER, python};

const POTIONS: &str = include_str!("../../scenarios/potion-duel.rules");
const SEEDED_DUELS: usize = 50;

/// The potion duel. Each side's stats follow its `play`.
fn duel(play: &str, [attacker, defender]: &[String; 2], suggests: bool) -> Job {
    let sides =
        format!("attacker = {{ play = '{play}', {attacker} }}\ndefender = {{ play = 'attack', {defender} }}");
    Job::with_rules(POTIONS, &format!("outputs = []\nfight.suggest = {suggests}\n{sides}"))
}

fn reference_stats(hp: u32) -> [String; 2] {
    [format!("hp = {hp}, ac = 16, potions = 3"), format!("hp = {hp}, bonus = 4")]
}

pub fn beside_storm() -> String {
    let storm = || python("benches/storm.py", "200");
    let Some((_, win)) = storm() else { return NO_PEER.into() };
    let job = duel("best", &reference_stats(200), false);
    let best_of_three = || (0..3).map(|_| job.run("exact")).fold(f64::INFINITY, f64::min);
    let (ours, theirs) = side_by_side(best_of_three, || storm().expect("it ran before").0);
    assert!((job.result("win_exact") - win).abs() < 1e-6, "Storm finds {win}");
    format!("**{:.1}×** Storm: {ours:.2} s against {theirs:.2} s", theirs / ours)
}

/// The first player's chance. Each pair of scores is iterated by itself, from the highest down.
fn pig_by_hand(goal: usize) -> f64 {
    // With nothing in hand, by the score of who is to throw and then the other's.
    let mut at_start = vec![vec![0.0; goal]; goal];
    let mut by_total = vec![0.0; goal + 6];
    for sum in (0..2 * goal - 1).rev() {
        for low in sum.saturating_sub(goal - 1)..=sum / 2 {
            let mut change = 1.0_f64;
            while change > 1e-13 {
                change = 0.0;
                for (own, other) in [(low, sum - low), (sum - low, low)] {
                    by_total[goal - own..][..6].fill(1.0);
                    for total in (0..goal - own).rev() {
                        let throw = (1.0 - at_start[other][own]
                            + by_total[total + 2..][..5].iter().sum::<f64>())
                            / 6.0;
                        by_total[total] = throw.max(1.0 - at_start[other][own + total]);
                    }
                    change = change
                        .max((by_total[0] - std::mem::replace(&mut at_start[own][other], by_total[0])).abs());
                }
            }
        }
    }
    at_start[0][0]
}

pub fn pig() -> String {
    let scenario = "outputs = []\nattacker.play = 'best'\ndefender.play = 'best'\n\
        fight = { every = 'if on_a_roll { 0 } else { 1 }', suggest = false }";
    let rules =
        std::fs::read_to_string("tests/reference/pig.rules").expect("the benchmark runs in the repository");
    let (job, mut win) = (Job::with_rules(&rules, scenario), 0.0);
    let (ours, theirs) = side_by_side(|| job.run("exact"), || seconds(|| win = pig_by_hand(black_box(100))));
    assert!((job.result("win_exact") - win).abs() < 1e-9, "the hand-written solver finds {win}");
    format!(
        "**{:.1}** times as long as a hand-written solver: {ours:.2} s against {theirs:.3} s",
        ours / theirs
    )
}

/// Both sides' hit points, four counts of potions and two turns: 10.1 million.
pub fn ten_million_states() -> String {
    let (job, mut peak) = (duel("best", &reference_stats(1125), false), None);
    let taken = seconds(|| peak = job.peak_memory_exactly());
    let memory = peak.map_or("memory not measured".into(), |bytes| format!("**{:.2} GB**", bytes / 1e9));
    format!("{memory}, in {taken:.0} s")
}

/// The win chance that the suggested list loses to the best play, when it is run as a `play`.
fn loss_of_list(stats: &[String; 2]) -> f64 {
    let best = duel("best", stats, true);
    best.run("exact");
    let results = best.file("results.csv");
    let list =
        results.lines().last().and_then(|row| row.rsplit(',').next()).expect("the last cell is the list");
    let listed = duel(list, stats, false);
    listed.run("exact");
    best.result("win_exact") - listed.result("win_exact")
}

pub fn short_lists() -> String {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let mut seeded = || {
        let hp: u32 = rng.random_range(15..=60);
        let mut side = |potions: u32| {
            let [bonus, ac, sides, flat] =
                [3..=8, 12..=18, 2..=6, 1..=5].map(|range| rng.random_range(range));
            let (hp, potions) =
                (hp + rng.random_range(0..=hp / 2), rng.random_range(potions.min(1)..=potions));
            format!(
                "hp = {hp}, bonus = {bonus}, ac = {ac}, weapon = '1d{}+{flat}', potions = {potions}",
                2 * sides
            )
        };
        [side(4), side(0)]
    };
    let losses: Vec<f64> = (0..SEEDED_DUELS).map(|_| 100.0 * loss_of_list(&seeded())).collect();
    let of_reference = [30, 60, 200].map(|hp| format!("{:.2}", 100.0 * loss_of_list(&reference_stats(hp))));
    format!(
        "within a point of the best in **{}** of {SEEDED_DUELS} seeded duels, and {:.2} short at worst; {} short at 30, 60 and 200 hp",
        losses.iter().filter(|&&loss| loss <= 1.0).count(),
        losses.iter().copied().fold(0.0, f64::max),
        of_reference.join(", ")
    )
}
