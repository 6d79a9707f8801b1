//! Puts the misses back between the blows that land, as a binomial mixture.

use std::iter::successors;

use super::arithmetic::bisect;
use super::rounds::Survival;

/// A chance so near to a quantile's level reaches it.
pub(super) const TIE: f64 = 1e-12;

/// The distribution of the number of attacks to kill, misses included.
pub(super) struct AttacksToKill {
    /// The survival function, by the number of blows landed.
    pub survival: Vec<Survival>,
    pub lands: f64,
    pub misses: f64,
}

impl AttacksToKill {
    /// The chance of a kill within so many attacks.
    pub fn chance_within(&self, attacks: f64) -> f64 {
        self.chance_down_to(attacks, f64::MIN_POSITIVE)
    }

    /// The same, without the numbers of landed attacks that are less than `least_weight` as likely as the likeliest.
    fn chance_down_to(&self, attacks: f64, least_weight: f64) -> f64 {
        let after =
            |landed: usize| self.survival.get(landed).copied().unwrap_or(Survival { alive: 0.0, dead: 1.0 });
        let Survival { alive, dead } = if self.misses == 0.0 {
            after(attacks as usize)
        } else {
            self.with_misses(attacks, least_weight, after)
        };
        if alive > 0.99 { dead } else { 1.0 - alive }
    }

    /// Weighs the survival after each number of landed attacks by its binomial chance. The weights are built
    /// outward from the likeliest number, since logs of a long fight's factorials would lose digits.
    fn with_misses(&self, attacks: f64, least_weight: f64, after: impl Fn(usize) -> Survival) -> Survival {
        let likeliest = (attacks * self.lands).floor().min(attacks);
        if likeliest > (2 * self.survival.len() + 1000) as f64 {
            return Survival { alive: 0.0, dead: 1.0 };
        }
        let likeliest = likeliest as usize;
        let rise = |landed: usize| (attacks - landed as f64) / (landed + 1) as f64 * self.lands / self.misses;
        let upward =
            successors(Some((likeliest, 1.0)), |&(landed, weight)| Some((landed + 1, weight * rise(landed))));
        let downward = successors(Some((likeliest, 1.0)), |&(landed, weight): &(usize, f64)| {
            landed.checked_sub(1).map(|fewer| (fewer, weight / rise(fewer)))
        });
        let counts = |&(_, weight): &(usize, f64)| weight >= least_weight;
        let mut total = 0.0;
        let mut sum = Survival { alive: 0.0, dead: 0.0 };
        for (landed, weight) in upward.take_while(counts).chain(downward.skip(1).take_while(counts)) {
            let survival = after(landed);
            sum = Survival {
                alive: sum.alive + weight * survival.alive,
                dead: sum.dead + weight * survival.dead,
            };
            total += weight;
        }
        Survival { alive: sum.alive / total, dead: sum.dead / total }
    }

    pub fn quantile(&self, level: f64) -> f64 {
        bisect(|attacks| self.chance_down_to(attacks, TIE * 1e-8) >= level - TIE)[1]
    }
}
