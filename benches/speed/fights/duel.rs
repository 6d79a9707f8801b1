//! The fight of `duel.toml`.

use std::hint::black_box;

use rand::distr::{Distribution, Uniform};

use crate::baselines::between;
use crate::tally::{Columns, Generator, Tally};

const DUEL: Columns<3> = Columns { outcomes: ["win", "lose", "undecided"], output: "strikes" };
const WIN: usize = 0;
const LOSE: usize = 1;
const UNDECIDED: usize = 2;
const MOST_STRIKES: i32 = 10_000;

struct Fighter {
    hp: i32,
    needed: i32,
    die: Uniform<i32>,
    bonus: i32,
}

impl Fighter {
    #[inline(always)]
    fn damage(&self, d20: i32, rng: &mut Generator) -> i32 {
        match d20 {
            20 => self.die.sample(rng) + self.die.sample(rng) + self.bonus,
            die if die == 1 || die < self.needed => 0,
            _ => self.die.sample(rng) + self.bonus,
        }
    }
}

pub fn fights(trials: u64) -> Tally {
    let attacker = black_box(Fighter { hp: 60, needed: 15 - 5, die: between(1, 8), bonus: 3 });
    let defender = black_box(Fighter { hp: 60, needed: 16 - 4, die: between(1, 12), bonus: 2 });
    let d20 = between(1, 20);
    DUEL.count_ints(trials, MOST_STRIKES as usize, |rng| {
        let mut ours = attacker.hp;
        let mut theirs = defender.hp;
        for strikes in 1..MOST_STRIKES + 1 {
            theirs -= attacker.damage(d20.sample(rng), rng);
            if theirs <= 0 {
                return (WIN, strikes);
            }
            ours -= defender.damage(d20.sample(rng), rng);
            if ours <= 0 {
                return (LOSE, strikes);
            }
        }
        (UNDECIDED, MOST_STRIKES)
    })
}
