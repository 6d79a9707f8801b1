//! Pools written as lists, each sampled beside a hand-written loop.

use std::hint::black_box;

use rand::distr::{Distribution, Uniform};

use crate::job::Job;
use crate::print_row;
use crate::race::Race;
use crate::tally::{Baseline, Columns, Generator, Tally};

const ROLLED: Columns<1> = Columns { outcomes: ["rolled"], output: "total" };

const POOLS: &[(&str, Baseline)] = &[
    ("highest(3, 4 of d6)", |trials| keep_highest(trials, fixed(4), plain(6), 18)),
    ("highest(3, 6 of explode(d10))", |trials| keep_highest(trials, fixed(6), exploding(10), 480)),
    ("highest(3, (d4 + 2) of explode(d10))", |trials| keep_highest(trials, rolled(3, 6), exploding(10), 480)),
    ("explode(4d6)", |trials| add_up(trials, fixed(4), exploding(6), 504)),
    ("sum(d6 of explode(d6))", |trials| add_up(trials, rolled(1, 6), exploding(6), 756)),
    ("count(8 of d10 >= 8)", |trials| add_up(trials, fixed(8), success(), 8)),
    ("count((d6 + 4) of d10 >= 8)", |trials| add_up(trials, rolled(5, 10), success(), 10)),
];

pub fn print_rows(word: &str) {
    for &(roll, baseline) in POOLS {
        let work = format!("Sampling the pool `{roll}`");
        if work.contains(word) {
            let rules = format!("outcomes rolled\noutput total: int\ntotal = {roll}\nresult rolled");
            print_row(&work, &Race::against_rust(&Job::with_rules(&rules, ""), baseline).to_string());
        }
    }
}

trait Roll: Fn(&mut Generator) -> i32 {}
impl<F: Fn(&mut Generator) -> i32> Roll for F {}

fn fixed(count: i32) -> impl Roll {
    let count = black_box(count);
    move |_: &mut Generator| count
}

fn rolled(least: i32, most: i32) -> impl Roll {
    let die = Uniform::new_inclusive(black_box(least), black_box(most)).expect("the range is not empty");
    move |rng: &mut Generator| die.sample(rng)
}

fn plain(sides: i32) -> impl Roll {
    rolled(1, sides)
}

fn exploding(sides: i32) -> impl Roll {
    let die = plain(sides);
    move |rng: &mut Generator| {
        let mut total = 0;
        loop {
            let face = die(rng);
            total += face;
            if face < sides {
                return total;
            }
        }
    }
}

fn success() -> impl Roll {
    let d10 = plain(10);
    move |rng: &mut Generator| i32::from(d10(rng) >= 8)
}

fn add_up(trials: u64, count: impl Roll, die: impl Roll, most: usize) -> Tally {
    ROLLED.count_ints(trials, most, |rng| (0, (0..count(rng)).map(|_| die(rng)).sum()))
}

/// The best three.
fn keep_highest(trials: u64, count: impl Roll, die: impl Roll, most: usize) -> Tally {
    ROLLED.count_ints(trials, most, |rng| {
        let mut best = [0; 3];
        for _ in 0..count(rng) {
            let face = die(rng);
            best = [best[0].max(face), best[1].max(best[0].min(face)), best[2].max(best[1].min(face))];
        }
        (0, best.iter().sum())
    })
}
