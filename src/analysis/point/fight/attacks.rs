//! The rules' own outcomes and outputs, over all of the attacker's attacks that give a `result`, in all fights.
//!
//! Each is a ratio estimator, of two sums over fights. Fights are independent, but with state their attacks are not.

use hitcurve_base::index::List;

use hitcurve_program::fight::{Delay, FightValue, Kind, Measure};
use hitcurve_rules::range::Range;
use hitcurve_rules::{EndingId, OutcomeId, OutputId};
use hitcurve_sampler::{FightTally, Sums};

use super::PlayedFight;
use crate::analysis::Estimate;
use crate::analysis::point::EndingCount;
use crate::analysis::statistics::{FALSE_ALARM, Z, bernstein, chernoff};

/// A fight is taken to make at most so many times the usual number of attacks, but for a few too rare to count.
const LONGEST_FIGHT: f64 = 4.0;

/// An output's mean for one attack.
pub(crate) struct PerAttack {
    pub output: OutputId,
    /// The sampled mean with its interval; without a sample, the exact mean.
    pub sampled: Estimate,
    /// NaN where the solver has no answer.
    pub exact: f64,
}

/// The standard error of the total of `sums` for each of so many `attacks`, by the delta method.
fn error_of_ratio(sums: Sums, attacks: f64, tally: &FightTally) -> f64 {
    let ratio = sums.plain / attacks;
    let squares = sums.squared - 2.0 * ratio * sums.times_results + ratio * ratio * tally.squared_results;
    squares.max(0.0).sqrt() / attacks
}

impl PlayedFight<'_> {
    /// The exact mean number of the attackers' attacks in a fight; NaN if the fight was not solved.
    fn mean_attacks(&self) -> f64 {
        if self.solution.fights.endings.is_some() { self.solution.endings.iter().sum() } else { f64::NAN }
    }

    /// The endings of the attackers' programs that give a `result`, each with its position among all.
    fn endings_with_results(&self) -> impl Iterator<Item = (usize, EndingId)> {
        self.fight
            .endings
            .iter()
            .copied()
            .enumerate()
            .filter(|&(_, ending)| self.outcome_of(ending).is_some())
    }

    fn outcome_of(&self, ending: EndingId) -> Option<OutcomeId> {
        self.fight.rules.endings[ending].outcome
    }

    /// As [`mean_attacks`](Self::mean_attacks), of those that give a `result`.
    fn mean_results(&self) -> f64 {
        let counts =
            self.endings_with_results().filter_map(|(position, _)| self.solution.endings.get(position));
        if self.solution.fights.endings.is_some() { counts.sum() } else { f64::NAN }
    }

    fn sampled_results(&self, tally: &FightTally) -> f64 {
        self.endings_with_results().map(|(position, _)| tally.endings[position]).sum::<u64>() as f64
    }

    /// How the attacker's attacks ended; empty if none gives a `result`.
    pub(super) fn endings(&self) -> Vec<EndingCount> {
        let results = self.mean_results();
        let ending = |(position, id): (usize, EndingId)| EndingCount {
            id,
            count: self.tally.as_ref().map_or(0, |tally| tally.endings[position]),
            exact: self.solution.endings.get(position).map_or(f64::NAN, |count: &f64| count / results),
        };
        self.endings_with_results().filter(|_| results != 0.0).map(ending).collect()
    }

    /// The mean of each of the `outputs` that the fight's terms ask for.
    pub(super) fn per_attack(&self, outputs: &[OutputId]) -> Vec<PerAttack> {
        let mean = |(position, &output): (usize, &OutputId)| {
            let exact =
                self.solution.averaged.get(position).map_or(f64::NAN, |total| total / self.mean_results());
            let Some(tally) = &self.tally else {
                return PerAttack { output, sampled: Estimate::exact(exact), exact };
            };
            let attacks = self.sampled_results(tally);
            let sums = tally.averaged.get(position).copied().unwrap_or_default();
            let mean = sums.plain / attacks;
            let reach = Z * error_of_ratio(sums, attacks, tally);
            let ends = match self.fight.output_range(output) {
                // Seeing one value only does not make it certain.
                Some(Range { low, high }) if reach == 0.0 => {
                    [low, high].map(|end| mean + (end.float() - mean) * (Z * Z / (attacks + Z * Z)))
                }
                _ => [mean - reach, mean + reach],
            };
            PerAttack { output, sampled: Estimate::spanning(mean, ends), exact }
        };
        outputs.iter().enumerate().map(mean).collect()
    }

    /// For each outcome, how many times wider its interval is than for independent attacks: the root of the design
    /// effect. Never below 1, since a sample that has seen few of an outcome would understate its error.
    pub(super) fn stretches(&self) -> List<OutcomeId, f64> {
        let Some(tally) = &self.tally else { return List::new() };
        let attacks = self.sampled_results(tally);
        let stretch = |&sums: &Sums| {
            let share = sums.plain / attacks;
            let if_independent = (share * (1.0 - share) / attacks).sqrt();
            if if_independent > 0.0 {
                (error_of_ratio(sums, attacks, tally) / if_independent).max(1.0)
            } else {
                1.0
            }
        };
        tally.outcomes.iter().map(stretch).collect()
    }

    /// Checks each outcome and each output against the solver, and gives the log of each check's tail bound.
    pub(super) fn checks_of_attacks(&self, tally: &FightTally) -> Vec<f64> {
        if self.mean_attacks().is_nan() || self.mean_attacks() == 0.0 {
            return Vec::new();
        }
        let attacks: u64 = tally.endings.iter().sum();
        let exact_counts = self.fight.endings.iter().zip(&self.solution.endings);
        let mut checks = Vec::new();
        if tally.outcomes.is_empty() && self.fight.endings.len() > 1 && attacks > 0 {
            let shares = self.solution.endings.iter().map(|count| (count / self.mean_attacks()).min(1.0));
            checks.extend(
                tally.endings.iter().zip(shares).map(|(&count, exact)| chernoff(count, attacks, exact)),
            );
        }
        for (outcome, &sums) in tally.outcomes.iter().enumerate() {
            let own =
                exact_counts.clone().filter(|(ending, _)| self.outcome_of(**ending) == Some(outcome.into()));
            checks.extend(self.check_of_sums(sums, own.map(|(_, count)| count).sum(), 1.0));
        }
        for ((&output, &sums), &exact) in
            self.fight.averaged.iter().zip(&tally.averaged).zip(&self.solution.averaged)
        {
            checks.extend(self.check_of_sums(sums, exact, self.greatest_of(output)));
        }
        checks
    }

    /// The log of the tail bound for a measure that adds up over the attacks, if the solver has only its mean.
    pub(super) fn check_of_total(&self, position: usize) -> Option<f64> {
        let has_only_means = self.fight.is_party || self.fight.has_best_play();
        let each = match self.fight.measures[position].0 {
            Measure::Value(FightValue::Total(output)) => self.greatest_of(output),
            Measure::Value(FightValue::Strikes) if has_only_means => 1.0,
            Measure::Value(FightValue::Duration | FightValue::Elapsed) if has_only_means => {
                let usual = self.solution.fights.yields.get(position)?.mean / self.mean_attacks().max(1.0);
                let longest_wait = |kind: &Kind<'_>| match kind.every {
                    Delay::Fixed(delay) => delay.max(kind.start),
                    Delay::Varying(_) => kind.start,
                };
                self.fight.kinds.iter().map(longest_wait).fold(usual, f64::max)
            }
            _ => return None,
        };
        let exact = self.solution.fights.yields.get(position).filter(|exact| exact.values.is_none())?;
        let mut sums = Sums::default();
        for bin in &self.tally.as_ref()?.fights.yields[position].bins {
            sums.plain += bin.mean * bin.count as f64;
            sums.squared += bin.squares + bin.mean * bin.mean * bin.count as f64;
        }
        self.check_of_sums(sums, exact.mean, each)
    }

    /// The greatest magnitude that `output` may have in one attack.
    fn greatest_of(&self, output: OutputId) -> f64 {
        self.fight
            .output_range(output)
            .map_or(0.0, |range| range.high.float().abs().max(range.low.float().abs()))
    }

    /// The log of the [`bernstein`] bound for a sum to which one attack adds at most `each`. `None` if not even a mean
    /// of 0 could fail the check.
    fn check_of_sums(&self, sums: Sums, exact: f64, each: f64) -> Option<f64> {
        let fights = self.tally.as_ref()?.fights.trials;
        let mean = sums.plain / fights as f64;
        let variance = (sums.squared / fights as f64 - mean * mean).max(0.0);
        let width = each * (1.0 + LONGEST_FIGHT * self.mean_attacks()) + LONGEST_FIGHT * variance.sqrt();
        let can_fail = bernstein(exact.abs(), variance, width, fights) < libm::log(FALSE_ALARM);
        can_fail.then(|| bernstein((mean - exact).abs(), variance, width, fights))
    }
}
