//! Ordinary rules, each beside a hand-written loop.

mod loops;

use std::path::Path;

use crate::job::Job;
use crate::print_row;
use crate::race::Race;
use crate::tally::Baseline;

struct Rule {
    title: &'static str,
    /// The stem of its scenario in this folder.
    scenario: &'static str,
    baseline: Baseline,
}

const fn rule(title: &'static str, scenario: &'static str, baseline: Baseline) -> Rule {
    Rule { title, scenario, baseline }
}

const RULES: &[Rule] = &[
    rule("a float output of few values", "float-output", loops::float_output),
    rule("a guarded division", "guarded-division", loops::guarded_division),
    rule("a rolled bound", "rolled-bound", loops::rolled_bound),
    rule("a rolled power", "rolled-power", loops::rolled_power),
    rule("exploding dice", "exploding-dice", loops::exploding_dice),
    rule("the shipped ModDamage config", "moddamage", loops::moddamage),
    rule("Pokémon", "pokemon", loops::pokemon),
    rule("WoW's attack table", "wow", loops::wow),
    rule("a rolled count of dice", "rolled-count", loops::rolled_count),
    rule("`highest` of a rolled count", "highest-of-rolled-count", loops::highest_of_rolled_count),
    rule("a pity loop", "pity", loops::pity),
    rule("`exp` of a continuous roll", "exp", loops::exp),
    rule("a continuous float output", "continuous-output", loops::continuous_output),
    rule("an addition that might overflow", "might-overflow", loops::might_overflow),
    rule("a d20 duel at 30 hp", "duel", loops::duel),
    rule("a success-counting pool", "success-pool", loops::success_pool),
    rule("a loot table", "loot-table", loops::loot_table),
];

/// Prints the rows that have `word`, and their mean if that is all of them.
pub fn print_rows(word: &str) {
    let summary = format!("The whole corpus of {} rules", RULES.len());
    let mut ratios = Vec::new();
    for rule in RULES {
        let work = format!("In the corpus: {}", rule.title);
        if work.contains(word) || summary.contains(word) {
            let scenario = Path::new("benches/speed/corpus").join(rule.scenario).with_extension("toml");
            let race = Race::against_rust(&Job::open(&scenario), rule.baseline);
            print_row(&work, &race.to_string());
            ratios.push(race.ratio());
        }
    }
    if ratios.len() == RULES.len() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let least = ratios.into_iter().fold(f64::INFINITY, f64::min);
        print_row(
            &summary,
            &format!("**{mean:.1}×** hand-written Rust in geometric mean, and at least **{least:.1}×**"),
        );
    }
}
