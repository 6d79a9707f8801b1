//! The fights of `party.toml` and `casters.toml`. They count who wins and how many stand, and nothing of each fighter.

use std::cmp::Reverse;
use std::hint::black_box;
use std::ops::Range;

use rand::distr::{Distribution, Uniform};

use crate::baselines::between;
use crate::tally::{Columns, Generator, Tally};

const PARTY: Columns<2> = Columns { outcomes: ["win", "lose"], output: "standing" };
const SIDES: [Range<usize>; 2] = [0..4, 4..8];
const CLERIC: usize = 2;
const WIZARD: usize = 3;

struct Fighter {
    hp: i32,
    ac: i32,
    bonus: i32,
    die: Uniform<i32>,
    damage_bonus: i32,
    dex: i32,
}

fn fighters() -> [Fighter; 8] {
    let stats = [
        [44, 18, 7, 8, 6, 1],
        [33, 16, 7, 12, 4, 4],
        [38, 18, 6, 6, 3, 0],
        [27, 13, 7, 10, 2, 2],
        [59, 13, 6, 12, 4, 0],
        [40, 16, 5, 8, 4, 1],
        [30, 14, 6, 8, 3, 3],
        [26, 13, 5, 6, 3, 2],
    ];
    black_box(stats.map(|[hp, ac, bonus, sides, damage_bonus, dex]| Fighter {
        hp,
        ac,
        bonus,
        die: between(1, sides),
        damage_bonus,
        dex,
    }))
}

impl Fighter {
    #[inline(always)]
    fn damage(&self, target: &Self, d20: i32, rng: &mut Generator) -> i32 {
        match d20 {
            20 => self.die.sample(rng) + self.die.sample(rng) + self.damage_bonus,
            die if die == 1 || die + self.bonus < target.ac => 0,
            _ => self.die.sample(rng) + self.damage_bonus,
        }
    }
}

#[inline(always)]
fn weakest(hp: &[i32; 8], side: usize) -> Option<usize> {
    SIDES[side].clone().filter(|&one| hp[one] > 0).min_by_key(|&one| hp[one])
}

fn standing(hp: &[i32; 8], side: usize) -> i32 {
    hp[SIDES[side].clone()].iter().filter(|&&hp| hp > 0).count() as i32
}

pub fn fights(trials: u64) -> Tally {
    let (fighters, d20) = (fighters(), between(1, 20));
    PARTY.count_ints(trials, 4, |rng| {
        let mut hp = fighters.each_ref().map(|fighter| fighter.hp);
        loop {
            for (one, fighter) in fighters.iter().enumerate() {
                if hp[one] > 0 {
                    let Some(target) = weakest(&hp, 1 - one / 4) else { return (one / 4, standing(&hp, 0)) };
                    hp[target] -= fighter.damage(&fighters[target], d20.sample(rng), rng);
                }
            }
        }
    })
}

pub fn fights_with_casters(trials: u64) -> Tally {
    let (fighters, [d6, d8, d20]) = (fighters(), [6, 8, 20].map(|sides| between(1, sides)));
    PARTY.count_ints(trials, 4, |rng| {
        let mut hp = fighters.each_ref().map(|fighter| fighter.hp);
        let (mut cures, mut blasts) = (3, 1);
        let mut order: [_; 8] =
            std::array::from_fn(|one| (Reverse(d20.sample(rng) + fighters[one].dex), one));
        order.sort_unstable();
        loop {
            for (_, one) in order {
                if hp[one] <= 0 {
                    continue;
                }
                let Some(target) = weakest(&hp, 1 - one / 4) else { return (one / 4, standing(&hp, 0)) };
                if one == CLERIC
                    && cures > 0
                    && let Some(ally) = weakest(&hp, 0).filter(|&ally| hp[ally] < 12)
                {
                    cures -= 1;
                    hp[ally] = fighters[ally].hp.min(hp[ally] + d8.sample(rng) + 3);
                } else if one == WIZARD && blasts > 0 && standing(&hp, 1) >= 3 {
                    blasts -= 1;
                    let flames = d6.sample(rng) + d6.sample(rng) + d6.sample(rng);
                    for foe in SIDES[1].clone() {
                        hp[foe] -=
                            if d20.sample(rng) + fighters[foe].dex >= 13 { flames / 2 } else { flames };
                    }
                } else {
                    hp[target] -= fighters[one].damage(&fighters[target], d20.sample(rng), rng);
                }
            }
        }
    })
}
