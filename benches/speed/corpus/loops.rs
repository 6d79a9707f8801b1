//! A hand-written loop for each scenario in this folder, in the manner of [`crate::baselines`].

use std::hint::black_box;

use rand::RngExt;
use rand::distr::{Bernoulli, Distribution, Uniform};

use crate::baselines::{ATTACK, CRIT, HIT, HIT_OR_MISS, MISS, between, chance, die};
use crate::tally::{Columns, Generator, Tally};

fn uniform(low: f64, high: f64) -> Uniform<f64> {
    Uniform::new(low, high).expect("the range is not empty")
}

/// +5 against armour class 13, and then `damage`.
fn attack<T: Default>(damage: impl Fn(&mut Generator) -> T) -> impl Fn(&mut Generator) -> (usize, T) {
    let d20 = die(20);
    let needed = black_box(13 - 5);
    move |rng| if d20.sample(rng) < needed { (MISS, T::default()) } else { (HIT, damage(rng)) }
}

pub fn float_output(trials: u64) -> Tally {
    let d6 = die(6);
    let strength = black_box(3);
    let unresisted = black_box(1.0 - 0.15);
    HIT_OR_MISS.count_scaled(trials, 15, unresisted, attack(|rng| d6.sample(rng) + d6.sample(rng) + strength))
}

pub fn guarded_division(trials: u64) -> Tally {
    let d10 = die(10);
    let guard = between(0, 4);
    let power = black_box(40);
    let damage = |rng: &mut Generator| (power + d10.sample(rng) + d10.sample(rng)) / guard.sample(rng).max(1);
    HIT_OR_MISS.count_ints(trials, 60, attack(damage))
}

pub fn rolled_bound(trials: u64) -> Tally {
    let d20 = die(20);
    let strength = black_box(3);
    let damage = |rng: &mut Generator| {
        let most = d20.sample(rng);
        rng.random_range(1..=most) + strength
    };
    HIT_OR_MISS.count_ints(trials, 23, attack(damage))
}

pub fn rolled_power(trials: u64) -> Tally {
    let d4 = die(4);
    let d6 = die(6);
    let growth = black_box(3i32);
    HIT_OR_MISS.count_ints(trials, 87, attack(|rng| growth.pow(d4.sample(rng) as u32) + d6.sample(rng)))
}

pub fn exploding_dice(trials: u64) -> Tally {
    let d6 = die(6);
    let strength = black_box(3);
    let damage = |rng: &mut Generator| {
        let mut total = strength;
        for _ in 0..100 {
            let rolled = d6.sample(rng);
            total += rolled;
            if rolled < 6 {
                break;
            }
        }
        total
    };
    HIT_OR_MISS.count_ints(trials, 603, attack(damage))
}

/// An iron sword between players. Every value on this path is whole, so it keeps to ints.
pub fn moddamage(trials: u64) -> Tally {
    const EVENT: Columns<2> = Columns { outcomes: ["applied", "cancelled"], output: "value" };
    const APPLIED: usize = 0;
    const CANCELLED: usize = 1;
    let base = black_box(2);
    let sword = between(0, 2);
    let clean_cut = chance(12, 100);
    let shrug = between(0, 1);
    let big_shrug = chance(20, 100);
    EVENT.count_ints(trials, 12, |rng| {
        let mut value = base + sword.sample(rng);
        if clean_cut.sample(rng) {
            value *= 3;
        }
        value -= shrug.sample(rng);
        if big_shrug.sample(rng) {
            value -= 2;
        }
        if value <= 0 { (CANCELLED, 0) } else { (APPLIED, value) }
    })
}

pub fn pokemon(trials: u64) -> Tally {
    let accurate = chance(90, 100);
    let critical = chance(1, 24);
    let spread = Uniform::new_inclusive(85u32, 100).expect("the range is not empty");
    let base = black_box((2 * 100 / 5 + 2) * 75 * 344 / 256 / 50 + 2);
    let critical_base = base * 3 / 2;
    let same_type = black_box(true);
    let effectiveness = black_box(2.0);
    ATTACK.count_ints(trials, 400, |rng| {
        if !accurate.sample(rng) {
            return (MISS, 0);
        }
        let (outcome, base) = if critical.sample(rng) { (CRIT, critical_base) } else { (HIT, base) };
        let mut damage = base * spread.sample(rng) / 100;
        if same_type {
            damage = damage * 3 / 2;
        }
        (outcome, ((f64::from(damage) * effectiveness) as i32).max(1))
    })
}

pub fn wow(trials: u64) -> Tally {
    const SWING: Columns<8> = Columns {
        outcomes: ["miss", "dodge", "parry", "glance", "block", "crit", "crush", "hit"],
        output: "damage",
    };
    let table = between(0, 9999);
    let swing = between(800, 1200);
    // Where each outcome's part of the table ends.
    let [miss, dodge, parry, glance, block, crit, crush] =
        black_box([500, 1000, 1500, 1500, 2000, 2500, 4000]);
    let glance_factor = black_box(0.65);
    let block_value = black_box(100);
    SWING.count_ints(trials, 2400, |rng| match table.sample(rng) {
        roll if roll < miss => (0, 0),
        roll if roll < dodge => (1, 0),
        roll if roll < parry => (2, 0),
        roll if roll < glance => (3, (f64::from(swing.sample(rng)) * glance_factor) as i32),
        roll if roll < block => (4, (swing.sample(rng) - block_value).max(0)),
        roll if roll < crit => (5, swing.sample(rng) * 2),
        roll if roll < crush => (6, swing.sample(rng) * 3 / 2),
        _ => (7, swing.sample(rng)),
    })
}

pub fn rolled_count(trials: u64) -> Tally {
    let d4 = die(4);
    let dart = between(1, 6);
    HIT_OR_MISS.count_ints(trials, 30, attack(|rng| (0..d4.sample(rng) + 1).map(|_| dart.sample(rng)).sum()))
}

pub fn highest_of_rolled_count(trials: u64) -> Tally {
    let d4 = die(4);
    let weapon = between(1, 6);
    let damage = |rng: &mut Generator| {
        let mut best = [0; 3];
        for _ in 0..d4.sample(rng) + 2 {
            let rolled = weapon.sample(rng);
            best = [best[0].max(rolled), best[1].max(best[0].min(rolled)), best[2].max(best[1].min(rolled))];
        }
        best.iter().sum()
    };
    HIT_OR_MISS.count_ints(trials, 18, attack(damage))
}

pub fn pity(trials: u64) -> Tally {
    const DROP: Columns<2> = Columns { outcomes: ["standard", "featured"], output: "pulls" };
    let rate = black_box(0.006);
    let soft_pity = black_box(73);
    let ramp = black_box(0.06);
    let pulls: Vec<Bernoulli> = (1..=90)
        .map(|pull: i32| rate + ramp * f64::from((pull - soft_pity).max(0)))
        .map(|chance: f64| Bernoulli::new(chance.min(1.0)).expect("the chance is at most 1"))
        .collect();
    DROP.count_ints(trials, 90, |rng| {
        let dry = pulls.iter().position(|pull| pull.sample(rng)).unwrap_or(89);
        (usize::from(rng.random::<bool>()), dry as i32 + 1)
    })
}

pub fn exp(trials: u64) -> Tally {
    let power = black_box(50.0);
    let spread = black_box(0.7);
    let exponent = uniform(-spread, spread);
    // Adding a half rounds a positive number, and is quicker than `round`.
    HIT_OR_MISS.count_ints(trials, 101, attack(|rng| (power * exponent.sample(rng).exp() + 0.5) as i32))
}

pub fn continuous_output(trials: u64) -> Tally {
    let power = black_box(120.0);
    let blow = uniform(power * 0.85, power * 1.15);
    let lucky = chance(1, 10);
    let damage = |rng: &mut Generator| blow.sample(rng) * if lucky.sample(rng) { 1.5 } else { 1.0 };
    HIT_OR_MISS.count_reals(trials, power * 1.15 * 1.5, attack(damage))
}

pub fn might_overflow(trials: u64) -> Tally {
    let blow = between(0, 5);
    let poise = black_box(30);
    let damage = |rng: &mut Generator| {
        let mut total = 0;
        for _ in 0..100 {
            total = 2 * total + blow.sample(rng);
            if total >= poise {
                break;
            }
        }
        total
    };
    HIT_OR_MISS.count_ints(trials, 64, attack(damage))
}

pub fn duel(trials: u64) -> Tally {
    const DUEL: Columns<3> = Columns { outcomes: ["loss", "win", "draw"], output: "rounds" };
    const LOSS: usize = 0;
    const WIN: usize = 1;
    const DRAW: usize = 2;
    struct Fighter {
        hp: i32,
        needed: i32,
        strength: i32,
    }
    let attacker = black_box(Fighter { hp: 30, needed: 14 - 5, strength: 3 });
    let defender = black_box(Fighter { hp: 30, needed: 15 - 4, strength: 2 });
    let d20 = die(20);
    let d8 = die(8);
    let d10 = die(10);
    DUEL.count_ints(trials, 100, |rng| {
        let mut ours = attacker.hp;
        let mut theirs = defender.hp;
        for round in 1..101 {
            if d20.sample(rng) >= attacker.needed {
                theirs -= d8.sample(rng) + attacker.strength;
                if theirs <= 0 {
                    return (WIN, round);
                }
            }
            if d20.sample(rng) >= defender.needed {
                ours -= d10.sample(rng) + defender.strength;
                if ours <= 0 {
                    return (LOSS, round);
                }
            }
        }
        (DRAW, 100)
    })
}

pub fn success_pool(trials: u64) -> Tally {
    let d10 = die(10);
    let pool = black_box(7);
    let weapon = black_box(2);
    HIT_OR_MISS.count_ints(trials, 9, |rng| {
        let successes: i32 = (0..pool).map(|_| i32::from(d10.sample(rng) >= 8)).sum();
        if successes == 0 { (MISS, 0) } else { (HIT, successes + weapon) }
    })
}

pub fn loot_table(trials: u64) -> Tally {
    const LOOT: Columns<4> = Columns { outcomes: ["nothing", "coins", "gem", "relic"], output: "gold" };
    let d100 = die(100);
    let d6 = die(6);
    let d4 = die(4);
    let level = black_box(8);
    LOOT.count_ints(trials, 400, |rng| match d100.sample(rng) {
        1..=40 => (0, 0),
        41..=85 => (1, d6.sample(rng) + d6.sample(rng) + level),
        86..=98 => (2, 10 * d4.sample(rng) + 5 * level),
        _ => (3, 50 * level),
    })
}
