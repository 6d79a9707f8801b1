//! The loops that a Rust programmer would write by hand: xoshiro256++, rand's distributions made
//! once, the game's early returns, and everything without a roll worked out beforehand.

use std::hint::black_box;

use rand::distr::{Bernoulli, Distribution, Uniform};

use crate::tally::{Columns, Generator, Tally};

pub const ATTACK: Columns<3> = Columns { outcomes: ["miss", "hit", "crit"], output: "damage" };
pub const MISS: usize = 0;
pub const HIT: usize = 1;
pub const CRIT: usize = 2;

pub const HIT_OR_MISS: Columns<2> = Columns { outcomes: ["miss", "hit"], output: "damage" };

/// A die that the rules name, so the compiler may know its sides.
pub fn die(sides: i32) -> Uniform<i32> {
    Uniform::new_inclusive(1, sides).expect("a die has sides")
}

/// A stat's range is not known when the program is compiled.
pub fn between(low: i32, high: i32) -> Uniform<i32> {
    Uniform::new_inclusive(low, black_box(high)).expect("the range is not empty")
}

pub fn chance(numerator: u32, denominator: u32) -> Bernoulli {
    Bernoulli::from_ratio(black_box(numerator), denominator).expect("the chance is at most 1")
}

/// With Perception 10 and Critical 5.
fn elin_hit_test(to_hit: i32, evasion: i32) -> impl Fn(&mut Generator) -> usize {
    let one_in_20 = chance(1, 20);
    let perception = chance(10, 5000);
    let critical = chance(5, 200);
    let attack = between(0, to_hit - 1);
    let defence = between(0, evasion * 125 / 100 - 1);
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

pub fn elin(trials: u64) -> Tally {
    ATTACK.count_outcomes(trials, elin_hit_test(140, 90))
}

pub fn elin_in_the_thousands(trials: u64) -> Tally {
    ATTACK.count_outcomes(trials, elin_hit_test(3000, 2000))
}

/// A 3d8+4 weapon at ×1.4 with 10% penetration, against armour 21.
pub fn elin_with_damage(trials: u64) -> Tally {
    let hit_test = elin_hit_test(140, 90);
    let die = between(1, 8);
    let armor_die = between(1, 6);
    let dice = black_box(3);
    let bonus = black_box(4);
    let multiplier = black_box(0.6f32 + 40.0 / 50.0);
    let penetration = black_box(10);
    let armor = black_box(21);
    ATTACK.count_ints(trials, 255, |rng| {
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
pub fn remixed_dungeon(trials: u64) -> Tally {
    let real = |skill: f32| Uniform::new(0.0, black_box(skill)).expect("the range is not empty");
    let attack = real(20.0);
    let defense = real(12.0);
    let twice_the_defense = real(24.0);
    ATTACK.count_outcomes(trials, |rng| {
        if attack.sample(rng) < defense.sample(rng) {
            return MISS;
        }
        if attack.sample(rng) > twice_the_defense.sample(rng) { CRIT } else { HIT }
    })
}

/// +5 with advantage against armour class 15, for 1d8+3.
pub fn d20(trials: u64) -> Tally {
    let d20 = between(1, 20);
    let d8 = between(1, 8);
    let needed = black_box(10);
    let bonus = black_box(3);
    ATTACK.count_ints(trials, 255, |rng| match d20.sample(rng).max(d20.sample(rng)) {
        20 => (CRIT, d8.sample(rng) + d8.sample(rng) + bonus),
        die if die == 1 || die < needed => (MISS, 0),
        _ => (HIT, d8.sample(rng) + bonus),
    })
}
