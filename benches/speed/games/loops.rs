//! A hand-written loop for each rules file in this folder, in the manner of [`crate::baselines`].

use std::hint::black_box;

use rand::RngExt;
use rand::distr::{Distribution, Uniform};

use crate::baselines::{ATTACK, CRIT, HIT, HIT_OR_MISS, MISS, between, chance, die};
use crate::tally::{Generator, Tally};

fn exploding(sides: i32) -> impl Fn(&mut Generator) -> i32 {
    let die = die(sides);
    move |rng| {
        let mut total = 0;
        for _ in 0..50 {
            let face = die.sample(rng);
            total += face;
            if face < sides {
                break;
            }
        }
        total
    }
}

fn sum_of(count: usize, sides: i32) -> impl Fn(&mut Generator) -> i32 {
    let die = die(sides);
    move |rng| (0..count).map(|_| die.sample(rng)).sum()
}

fn hit_if_any(damage: i32) -> (usize, i32) {
    (if damage == 0 { MISS } else { HIT }, damage)
}

pub fn squad_shot(trials: u64) -> Tally {
    let [aim, half, dodge, crit] = [75, 50, 15, 20].map(|percent| chance(percent, 100));
    let (weapon, armour) = (between(4, 6), black_box(1));
    ATTACK.count_ints(trials, 10, |rng| {
        if !aim.sample(rng) {
            return (MISS, 0);
        }
        let shot = weapon.sample(rng) + i32::from(half.sample(rng));
        if dodge.sample(rng) {
            (HIT, (shot / 2 - armour).max(1))
        } else if crit.sample(rng) {
            (CRIT, shot + 3 - armour)
        } else {
            (HIT, shot - armour)
        }
    })
}

pub fn volley(trials: u64) -> Tally {
    let (d6, d3) = (die(6), die(3));
    let [skill, wound, save] = black_box([3, 4, 5]);
    HIT_OR_MISS.count_ints(trials, 30, |rng| {
        let mut damage = 0;
        for _ in 0..10 {
            if d6.sample(rng) >= skill && d6.sample(rng) >= wound && d6.sample(rng) < save {
                damage += d3.sample(rng);
            }
        }
        hit_if_any(damage)
    })
}

pub fn attack_rating(trials: u64) -> Tally {
    let (lands, block, deadly) = (chance(4000, 5500), chance(25, 100), chance(33, 100));
    let (weapon, unresisted) = (between(120, 410), black_box(70));
    ATTACK.count_ints(trials, 2100, |rng| {
        if !lands.sample(rng) || block.sample(rng) {
            return (MISS, 0);
        }
        let blow = weapon.sample(rng) * 350 / 100;
        if deadly.sample(rng) { (CRIT, 2 * blow * unresisted / 100) } else { (HIT, blow * unresisted / 100) }
    })
}

pub fn mitigation(trials: u64) -> Tally {
    let (miss, crit, weapon) = (chance(5, 100), chance(3, 10), between(180, 340));
    // In quarters, so that a crit is a whole number too.
    ATTACK.count_scaled(trials, 7 * 340, black_box(100.0 / 185.0 / 4.0), |rng| {
        if miss.sample(rng) {
            return (MISS, 0);
        }
        let blow = weapon.sample(rng);
        if crit.sample(rng) { (CRIT, 7 * blow) } else { (HIT, 4 * blow) }
    })
}

pub fn rolled_defence(trials: u64) -> Tally {
    let (miss, power, guard) = (chance(1, 10), between(240, 360), between(1, 200));
    HIT_OR_MISS.count_ints(trials, 360, |rng| {
        if miss.sample(rng) {
            return (MISS, 0);
        }
        let power = power.sample(rng);
        (HIT, power * power / (power + guard.sample(rng)))
    })
}

pub fn wild_die(trials: u64) -> Tally {
    let (d8, d6, parry) = (exploding(8), exploding(6), black_box(6));
    ATTACK.count_ints(trials, 1000, |rng| {
        let roll = d8(rng).max(d6(rng));
        if roll < parry {
            return (MISS, 0);
        }
        let damage = d8(rng) + d6(rng);
        if roll >= parry + 4 { (CRIT, damage + d6(rng)) } else { (HIT, damage) }
    })
}

pub fn opposed_pools(trials: u64) -> Tally {
    let d6 = die(6);
    let [attack, defence, soak] = black_box([12, 8, 10]);
    let hits =
        |rng: &mut Generator, dice: i32| (0..dice).map(|_| i32::from(d6.sample(rng) >= 5)).sum::<i32>();
    HIT_OR_MISS.count_ints(trials, 19, |rng| match hits(rng, attack) - hits(rng, defence) {
        ..=0 => (MISS, 0),
        net => (HIT, (7 + net - hits(rng, soak)).max(0)),
    })
}

pub fn roll_under(trials: u64) -> Tally {
    let (three, two) = (sum_of(3, 6), sum_of(2, 6));
    let [skill, dodge, armour] = black_box([14, 9, 3]);
    ATTACK.count_ints(trials, 15, |rng| {
        let roll = three(rng);
        if roll > skill || roll > 4 && three(rng) <= dodge {
            return (MISS, 0);
        }
        (if roll <= 4 { CRIT } else { HIT }, (two(rng) + 1 - armour).max(0) * 3 / 2)
    })
}

pub fn cluster(trials: u64) -> Tally {
    const MISSILES: [i32; 13] = [0, 0, 6, 6, 9, 12, 12, 12, 12, 16, 16, 20, 20];
    let (two, needs) = (sum_of(2, 6), black_box(7));
    ATTACK.count_ints(trials, 20, |rng| {
        if two(rng) < needs {
            return (MISS, 0);
        }
        let damage = MISSILES[two(rng) as usize];
        (if two(rng) == 12 { CRIT } else { HIT }, damage)
    })
}

pub fn variance(trials: u64) -> Tally {
    let (lands, crit, spread) = (chance(96, 100), chance(9, 100), between(3841, 4096));
    let blow = black_box(1840 * (512 - 90) / 512);
    ATTACK.count_ints(trials, 9999, |rng| {
        if !lands.sample(rng) {
            return (MISS, 0);
        }
        let (outcome, blow) = if crit.sample(rng) { (CRIT, 2 * blow) } else { (HIT, blow) };
        (outcome, (blow * spread.sample(rng) / 4096).min(9999))
    })
}

pub fn excellent_move(trials: u64) -> Tally {
    let (dodge, crit, byte) = (chance(2, 64), chance(1, 32), between(0, 255));
    let [attack, base] = black_box([110, 70]);
    ATTACK.count_ints(trials, 110, |rng| {
        if dodge.sample(rng) {
            return (MISS, 0);
        } else if crit.sample(rng) {
            return (CRIT, attack - attack / 2 * byte.sample(rng) / 256);
        }
        match (base + (base + 1) * byte.sample(rng) / 256) / 4 {
            0 => (HIT, byte.sample(rng) & 1),
            damage => (HIT, damage),
        }
    })
}

pub fn negative_ac(trials: u64) -> Tally {
    let (armour, weapon, level) = (between(1, 9), sum_of(3, 4), black_box(12));
    let dice = [20, 21, 22].map(die);
    HIT_OR_MISS.count_ints(trials, 33, |rng| {
        let mut damage = 0;
        for die in &dice {
            if 10 + level - armour.sample(rng) > die.sample(rng) {
                damage += (weapon(rng) - armour.sample(rng)).max(1);
            }
        }
        hit_if_any(damage)
    })
}

pub fn nested_rolls(trials: u64) -> Tally {
    let [accuracy, first, second, ac] = [31, 23, 24, 10].map(|most| between(0, most));
    let (strength, skill, base) = (between(75, 134), between(2500, 3999), black_box(24));
    HIT_OR_MISS.count_ints(trials, 60, |rng| {
        if accuracy.sample(rng) < (first.sample(rng) + second.sample(rng)) / 2 {
            return (MISS, 0);
        }
        let most = base * strength.sample(rng) / 100;
        let blow = rng.random_range(0..=most) * skill.sample(rng) / 2500;
        (HIT, (blow - ac.sample(rng)).max(0))
    })
}

pub fn blows(trials: u64) -> Tally {
    let (lands, crit) = (chance(160 - 46, 160), chance(580, 5000));
    let (weapon, power) = (sum_of(3, 5), between(181, 830));
    HIT_OR_MISS.count_ints(trials, 276, |rng| {
        let mut damage = 0;
        for _ in 0..4 {
            if lands.sample(rng) {
                let dealt = weapon(rng);
                damage += 9 + match crit.sample(rng).then(|| power.sample(rng)) {
                    None => dealt,
                    Some(..400) => 2 * dealt + 5,
                    Some(400..700) => 2 * dealt + 10,
                    Some(_) => 3 * dealt + 15,
                };
            }
        }
        hit_if_any(damage)
    })
}

pub fn toughness(trials: u64) -> Tally {
    let (miss, speed) = (chance(1, 5), Uniform::new(6.0, 11.0).expect("the range is not empty"));
    let [armour, pierced]: [f64; 2] = black_box([15.0, 4.0 / 12.0]);
    HIT_OR_MISS.count_reals(trials, 11.0, |rng| {
        if miss.sample(rng) {
            return (MISS, 0.0);
        }
        let blow = speed.sample(rng);
        (HIT, blow * (1.0 - (armour - pierced * blow).max(armour * 0.2).min(20.0) * 0.04))
    })
}

pub fn spread(trials: u64) -> Tally {
    let (miss, crit, percent) = (chance(1, 10), chance(14, 100), between(85, 115));
    let [weapon, half_defence] = black_box([85, 15]);
    ATTACK.count_ints(trials, 170, |rng| {
        if miss.sample(rng) {
            return (MISS, 0);
        }
        let damage = ((weapon * percent.sample(rng) + 50) / 100 - half_defence).max(1);
        if crit.sample(rng) { (CRIT, 2 * damage) } else { (HIT, damage) }
    })
}

pub fn lucky(trials: u64) -> Tally {
    let (miss, crit, weapon) = (chance(12, 100), chance(35, 100), between(300, 900));
    let armour = black_box(6000.0);
    ATTACK.count_ints(trials, 2250, |rng| {
        if miss.sample(rng) {
            return (MISS, 0);
        }
        let (outcome, times) = if crit.sample(rng) { (CRIT, 2.5) } else { (HIT, 1.0) };
        let blow = f64::from(weapon.sample(rng).max(weapon.sample(rng))) * times;
        (outcome, (blow * (1.0 - armour / (armour + 5.0 * blow))) as i32)
    })
}

pub fn three_actions(trials: u64) -> Tally {
    let (d20, weapon, lead) = (die(20), sum_of(2, 8), black_box(16 - 22));
    HIT_OR_MISS.count_ints(trials, 120, |rng| {
        let mut damage = 0;
        for strike in 0..3 {
            let die = d20.sample(rng);
            let margin = die + lead - 5 * strike;
            let degree =
                i32::from(margin >= 10) + i32::from(margin >= 0) + i32::from(die == 20) - i32::from(die == 1);
            if degree > 0 {
                damage += (weapon(rng) + 4) * degree.min(2);
            }
        }
        hit_if_any(damage)
    })
}

pub fn bonus_die(trials: u64) -> Tally {
    let (d10, d8, d4, skill) = (die(10), die(8), die(4), black_box(60));
    ATTACK.count_ints(trials, 24, |rng| {
        let roll = 10 * (d10.sample(rng).min(d10.sample(rng)) - 1) + d10.sample(rng);
        if roll > skill {
            return (MISS, 0);
        }
        let damage = d8.sample(rng) + d4.sample(rng);
        if roll <= skill / 5 { (CRIT, 12 + damage) } else { (HIT, damage) }
    })
}

pub fn step_dice(trials: u64) -> Tally {
    let d8 = exploding(8);
    let [dice, defence] = black_box([4, 14]);
    HIT_OR_MISS.count_ints(trials, 1600, |rng| match (0..dice).map(|_| d8(rng)).sum::<i32>() - defence {
        ..0 => (MISS, 0),
        damage => (HIT, damage),
    })
}
