//! Puts the misses back between the blows that land.

use super::rounds::Odds;

pub(super) struct Fight {
    pub odds: Vec<Odds>,
    pub lands: f64,
    pub misses: f64,
}

impl Fight {
    pub fn ends_within(&self, attacks: f64) -> f64 {
        let after = |landed: usize| self.odds.get(landed).copied().unwrap_or(Odds { alive: 0.0, dead: 1.0 });
        let Odds { alive, dead } =
            if self.misses == 0.0 { after(attacks as usize) } else { self.with_misses(attacks, after) };
        if alive > 0.99 { dead } else { 1.0 - alive }
    }

    /// Weighs the odds after each number of landed attacks by its binomial chance. `dead` is only
    /// complete where it is small.
    fn with_misses(&self, attacks: f64, after: impl Fn(usize) -> Odds) -> Odds {
        let log_miss = if self.lands < 0.5 { libm::log1p(-self.lands) } else { libm::log(self.misses) };
        let log_odds = libm::log(self.lands) - log_miss;
        let mut log_chance = attacks * log_miss;
        let mut sum = Odds { alive: 0.0, dead: 0.0 };
        for landed in (0..2 * self.odds.len() + 20).take_while(|&landed| landed as f64 <= attacks) {
            let chance = libm::exp(log_chance);
            let odds = after(landed);
            sum = Odds { alive: sum.alive + chance * odds.alive, dead: sum.dead + chance * odds.dead };
            log_chance += libm::log((attacks - landed as f64) / (landed + 1) as f64) + log_odds;
        }
        sum
    }

    pub fn quantile(&self, level: f64) -> f64 {
        let is_enough = |attacks: f64| attacks.is_infinite() || self.ends_within(attacks) >= level - 1e-12;
        let mut too_few = 0.0;
        let mut enough = 1.0;
        while !is_enough(enough) {
            too_few = enough;
            enough *= 2.0;
        }
        while enough - too_few > f64::max(1.0, enough * 1e-13) {
            let middle = ((too_few + enough) / 2.0f64).floor();
            if is_enough(middle) {
                enough = middle;
            } else {
                too_few = middle;
            }
        }
        enough
    }
}
