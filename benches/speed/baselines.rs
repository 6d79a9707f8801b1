//! The loops that a Rust programmer would write by hand: xoshiro256++, rand's distributions made
//! once, the game's early returns, and everything without a roll worked out beforehand.

use std::hint::black_box;

use rand::SeedableRng;
use rand::distr::{Bernoulli, Distribution, Uniform};
use rand_xoshiro::Xoshiro256PlusPlus;

const MISS: usize = 0;
const HIT: usize = 1;
const CRIT: usize = 2;

pub struct Counts {
    /// Misses, hits and crits.
    pub outcomes: [u64; 3],
    /// How often each damage was dealt; empty for a hit test.
    pub damage: Vec<u64>,
}

fn count_outcomes(trials: u64, attack: impl Fn(&mut Xoshiro256PlusPlus) -> usize) -> Counts {
    let (mut rng, mut outcomes) = (Xoshiro256PlusPlus::seed_from_u64(1), [0; 3]);
    (0..trials).for_each(|_| outcomes[attack(&mut rng)] += 1);
    Counts { outcomes, damage: Vec::new() }
}

fn count_damage(trials: u64, attack: impl Fn(&mut Xoshiro256PlusPlus) -> (usize, i32)) -> Counts {
    let (mut rng, mut outcomes, mut damage) = (Xoshiro256PlusPlus::seed_from_u64(1), [0; 3], vec![0; 256]);
    for _ in 0..trials {
        let (outcome, dealt) = attack(&mut rng);
        outcomes[outcome] += 1;
        damage[dealt as usize] += 1;
    }
    Counts { outcomes, damage }
}

/// A stat's range is not known when the program is compiled.
fn between(low: i32, high: i32) -> Uniform<i32> {
    Uniform::new_inclusive(low, black_box(high)).expect("the range is not empty")
}

fn chance(numerator: u32, denominator: u32) -> Bernoulli {
    Bernoulli::from_ratio(black_box(numerator), denominator).expect("the chance is at most 1")
}

/// With Perception 10 and Critical 5.
fn elin_hit_test(to_hit: i32, evasion: i32) -> impl Fn(&mut Xoshiro256PlusPlus) -> usize {
    let (one_in_20, perception, critical) = (chance(1, 20), chance(10, 5000), chance(5, 200));
    let (attack, defence) = (between(0, to_hit - 1), between(0, evasion * 125 / 100 - 1));
    move |rng| {
        if one_in_20.sample(rng) {
            return HIT;
        }
        if one_in_20.sample(rng) || attack.sample(rng) < defence.sample(rng) {
            return MISS;
        }
        if perception.sample(rng) || critical.sample(rng) { CRIT } else { HIT }
    }
}

pub fn elin(trials: u64) -> Counts {
    count_outcomes(trials, elin_hit_test(140, 90))
}

pub fn elin_in_the_thousands(trials: u64) -> Counts {
    count_outcomes(trials, elin_hit_test(3000, 2000))
}

/// A 3d8+4 weapon at ×1.4 with 10% penetration, against armour 21.
pub fn elin_with_damage(trials: u64) -> Counts {
    let (hit_test, die, armor_die) = (elin_hit_test(140, 90), between(1, 8), between(1, 6));
    let (dice, bonus, multiplier, penetration, armor) = black_box((3, 4, 0.6f32 + 40.0 / 50.0, 10, 21));
    count_damage(trials, |rng| {
        let outcome = hit_test(rng);
        let rolled = match outcome {
            MISS => return (MISS, 0),
            HIT => (0..dice).map(|_| die.sample(rng)).sum(),
            _ => dice * 8,
        };
        let blow = (multiplier * (rolled + bonus) as f32) as i32;
        let through = blow * penetration / 100;
        (outcome, ((blow - through) * 100 / (100 + armor) - armor_die.sample(rng)).max(0) + through)
    })
}

/// Attack skill 20 against defense skill 12.
pub fn remixed_dungeon(trials: u64) -> Counts {
    let real = |skill: f32| Uniform::new(0.0, black_box(skill)).expect("the range is not empty");
    let (attack, defense, twice_the_defense) = (real(20.0), real(12.0), real(24.0));
    count_outcomes(trials, |rng| {
        if attack.sample(rng) < defense.sample(rng) {
            return MISS;
        }
        if attack.sample(rng) > twice_the_defense.sample(rng) { CRIT } else { HIT }
    })
}

/// +5 with advantage against armour class 15, for 1d8+3.
pub fn d20(trials: u64) -> Counts {
    let (d20, d8, (needed, bonus)) = (between(1, 20), between(1, 8), black_box((10, 3)));
    count_damage(trials, |rng| match d20.sample(rng).max(d20.sample(rng)) {
        20 => (CRIT, d8.sample(rng) + d8.sample(rng) + bonus),
        die if die == 1 || die < needed => (MISS, 0),
        _ => (HIT, d8.sample(rng) + bonus),
    })
}
