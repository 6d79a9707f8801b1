//! Ordinary rules, each beside a hand-written loop.

mod loops;

use std::path::Path;

use crate::job::Job;
use crate::print_row;
use crate::race::Race;
use crate::tally::Baseline;

pub struct Rule {
    pub title: &'static str,
    pub job: fn() -> Job,
    pub baseline: Baseline,
}

/// A rule whose scenario, in this folder, has this stem.
macro_rules! rule {
    ($title:literal, $stem:literal, $baseline:path) => {
        Rule {
            title: $title,
            job: || Job::open(Path::new(concat!("benches/speed/corpus/", $stem, ".toml"))),
            baseline: $baseline,
        }
    };
}

const RULES: &[Rule] = &[
    rule!("a float output of few values", "float-output", loops::float_output),
    rule!("a guarded division", "guarded-division", loops::guarded_division),
    rule!("a rolled bound", "rolled-bound", loops::rolled_bound),
    rule!("a rolled power", "rolled-power", loops::rolled_power),
    rule!("exploding dice", "exploding-dice", loops::exploding_dice),
    rule!("the shipped ModDamage config", "moddamage", loops::moddamage),
    rule!("Pokémon", "pokemon", loops::pokemon),
    rule!("WoW's attack table", "wow", loops::wow),
    rule!("a rolled count of dice", "rolled-count", loops::rolled_count),
    rule!("`highest` of a rolled count", "highest-of-rolled-count", loops::highest_of_rolled_count),
    rule!("a pity loop", "pity", loops::pity),
    rule!("`exp` of a continuous roll", "exp", loops::exp),
    rule!("a continuous float output", "continuous-output", loops::continuous_output),
    rule!("an addition that might overflow", "might-overflow", loops::might_overflow),
    rule!("a d20 duel at 30 hp", "duel", loops::duel),
    rule!("a success-counting pool", "success-pool", loops::success_pool),
    rule!("a loot table", "loot-table", loops::loot_table),
];

pub fn print_rows(word: &str) {
    print_races("In the corpus", &format!("The whole corpus of {} rules", RULES.len()), RULES, word);
}

/// Prints the rows that have `word`, and their mean under `summary` if that is all of them.
pub fn print_races(group: &str, summary: &str, rules: &[Rule], word: &str) {
    let (mut ratios, mut widest) = (Vec::new(), Vec::new());
    for rule in rules {
        let work = format!("{group}: {}", rule.title);
        if work.contains(word) || summary.contains(word) {
            let race = Race::against_rust(&(rule.job)(), rule.baseline);
            print_row(&work, &race.to_string());
            ratios.push(race.ratio());
            widest.extend(race.ratio_with_avx512());
        }
    }
    if ratios.len() == rules.len() {
        let mean =
            |ratios: &[f64]| (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
        let mut measured = format!(
            "**{:.1}×** hand-written Rust in geometric mean, and at least **{least:.1}×**",
            mean(&ratios)
        );
        if !widest.is_empty() {
            measured += &format!("; {:.1}× with AVX-512", mean(&widest));
        }
        print_row(summary, &measured);
    }
}
