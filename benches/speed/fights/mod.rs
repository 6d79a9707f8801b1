//! Whole fights, each beside a hand-written loop that counts the same things.

mod duel;
mod party;
mod quest;

use std::path::Path;

use crate::job::Job;
use crate::race::Race;
use crate::tally::Baseline;

pub fn duel() -> String {
    against_rust("duel.toml", duel::fights)
}

pub fn quest() -> String {
    against_rust("quest.toml", quest::fights)
}

pub fn party() -> String {
    against_rust("party.toml", party::fights)
}

pub fn casters() -> String {
    against_rust("casters.toml", party::fights_with_casters)
}

fn against_rust(scenario: &str, baseline: Baseline) -> String {
    Race::against_rust(&Job::open(&Path::new("benches/speed/fights").join(scenario)), baseline).to_string()
}
