//! Rules in the manner of twenty other games, each beside a hand-written loop.

mod loops;

use crate::corpus::{Rule, print_races};
use crate::job::Job;

macro_rules! rules {
    ($($stem:literal => $baseline:ident,)*) => {
        &[$(Rule {
            title: concat!("`", $stem, "`"),
            job: || Job::with_rules(include_str!(concat!($stem, ".rules")), ""),
            baseline: loops::$baseline,
        }),*]
    };
}

const RULES: &[Rule] = rules! {
    "attack-rating" => attack_rating,
    "blows" => blows,
    "bonus-die" => bonus_die,
    "cluster" => cluster,
    "excellent-move" => excellent_move,
    "lucky" => lucky,
    "mitigation" => mitigation,
    "negative-ac" => negative_ac,
    "nested-rolls" => nested_rolls,
    "opposed-pools" => opposed_pools,
    "roll-under" => roll_under,
    "rolled-defence" => rolled_defence,
    "spread" => spread,
    "squad-shot" => squad_shot,
    "step-dice" => step_dice,
    "three-actions" => three_actions,
    "toughness" => toughness,
    "variance" => variance,
    "volley" => volley,
    "wild-die" => wild_die,
};

pub fn print_rows(word: &str) {
    print_races("Other games", &format!("All {} rules of other games", RULES.len()), RULES, word);
}
