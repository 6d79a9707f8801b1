//! The fight of `quest.toml`, with the histograms that hitcurve makes by default.

use std::hint::black_box;

use rand::SeedableRng;
use rand::distr::{Bernoulli, Distribution, Uniform};

use crate::baselines::{CRIT, HIT, MISS, between, chance};
use crate::tally::{Figure, Generator, Tally};

struct Stats {
    hp: i32,
    delay: i32,
    hits: Bernoulli,
    dice: i32,
    die: Uniform<i32>,
    bonus: i32,
    /// `None` where the chance is 0, so that nothing is rolled.
    crit: Option<Bernoulli>,
    poison: Option<Bernoulli>,
    stun: Option<Bernoulli>,
    pity: i32,
    /// Of its element against the other's armour type.
    factor: f64,
    armour: i32,
}

struct Fighter<'a> {
    stats: &'a Stats,
    hp: i32,
    next: i32,
    dry: i32,
    poisoned: i32,
    stunned: bool,
}

fn happens(chance: Option<Bernoulli>, rng: &mut Generator) -> bool {
    chance.is_some_and(|chance| chance.sample(rng))
}

impl<'a> Fighter<'a> {
    fn new(stats: &'a Stats) -> Self {
        Self { stats, hp: stats.hp, next: stats.delay, dry: 0, poisoned: 0, stunned: false }
    }

    /// The outcome and the damage.
    #[inline(always)]
    fn attack(&mut self, other: &mut Self, rng: &mut Generator) -> (usize, i32) {
        let stats = self.stats;
        self.next += stats.delay;
        if self.poisoned > 0 {
            self.poisoned -= 1;
            self.hp -= 2;
            if self.hp <= 0 {
                return (MISS, 0);
            }
        }
        if std::mem::take(&mut self.stunned) || !stats.hits.sample(rng) {
            return (MISS, 0);
        }
        let mut blow = (0..stats.dice).map(|_| stats.die.sample(rng)).sum::<i32>() + stats.bonus;
        self.dry += i32::from(stats.pity > 0);
        let is_crit = (stats.pity > 0 && self.dry >= stats.pity) || happens(stats.crit, rng);
        if is_crit {
            blow *= 2;
            self.dry = 0;
        }
        let damage = ((f64::from(blow) * stats.factor) as i32 - other.stats.armour).max(1);
        other.hp -= damage;
        if happens(stats.poison, rng) {
            other.poisoned = 3;
        }
        other.stunned |= happens(stats.stun, rng);
        (if is_crit { CRIT } else { HIT }, damage)
    }
}

fn rogue_and_ogre() -> [Stats; 2] {
    let rogue = Stats {
        hp: 73,
        delay: 1_000_000 / (130 * 130),
        hits: chance(90, 100),
        dice: 1,
        die: between(1, 4),
        bonus: 1 + 11,
        crit: Some(chance(15, 100)),
        poison: Some(chance(40, 100)),
        stun: None,
        pity: 8,
        factor: 1.25,
        armour: 1,
    };
    let ogre = Stats {
        hp: 161,
        delay: 1_000_000 / (65 * 100),
        hits: chance(70 - 20, 100),
        dice: 3,
        die: between(1, 6),
        bonus: 2 + 7,
        crit: None,
        poison: None,
        stun: Some(chance(20, 100)),
        pity: 0,
        factor: 0.75,
        armour: 1,
    };
    [rogue, ogre]
}

pub fn fights(trials: u64) -> Tally {
    let [rogue, ogre] = black_box(rogue_and_ogre());
    let mut rng = Generator::seed_from_u64(1);
    let mut wins = 0u64;
    let mut outcomes = [0u64; 3];
    let mut histograms: [Vec<u64>; 5] = std::array::from_fn(|_| vec![0; 1 << 13]);
    for _ in 0..trials {
        let mut ours = Fighter::new(&rogue);
        let mut theirs = Fighter::new(&ogre);
        let mut strikes = 0;
        let mut total = 0;
        let mut time = 0;
        while ours.hp > 0 && theirs.hp > 0 {
            time = ours.next.min(theirs.next);
            if ours.next <= theirs.next {
                let (outcome, damage) = ours.attack(&mut theirs, &mut rng);
                outcomes[outcome] += 1;
                strikes += 1;
                total += damage;
            } else {
                theirs.attack(&mut ours, &mut rng);
            }
        }
        wins += u64::from(ours.hp > 0);
        for (histogram, value) in histograms.iter_mut().zip([total, strikes, time, ours.hp, theirs.hp]) {
            histogram[value.max(0) as usize] += 1;
        }
    }
    let [totals, ..] = black_box((histograms, outcomes)).0;
    let damage: u64 = totals.iter().zip(0..).map(|(count, value)| count * value).sum();
    let per_fight = |column, sum: u64| Figure { column, value: sum as f64 / trials as f64 };
    Tally { shares: vec![per_fight("win", wins)], mean: Some(per_fight("damage_total", damage)) }
}
