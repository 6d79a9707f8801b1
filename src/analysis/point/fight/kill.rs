//! `[kill]` where attacks depend on those before them: a fight against a defender who never strikes.

use hitcurve_base::error::Result;
use hitcurve_base::number::ALMOST_CERTAIN;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{
    Cast, DEFAULT_STRIKES, FightOutcome, FightValue, HitPoints, MeasureRequest, Team, Term, Terms,
};
use hitcurve_solver::{KillFigures, NoAnswer};

use super::PlayedFight;
use crate::analysis::point::distribution::Keep;
use crate::analysis::point::effort::looks;
use crate::analysis::point::kill::KillAnswer;
use crate::analysis::point::measure::{EditionMeter, Measured};
use crate::analysis::statistics::agreement::Agreement;
use crate::analysis::statistics::wilson;
use crate::analysis::{Estimate, Method};
use crate::scenario::{Kill, Statistic};

/// A chance of going on that is less than this changes no digit of a mean.
const NEGLIGIBLE: f64 = 1e-16;

impl EditionMeter<'_> {
    /// Attacks to kill, by playing the attacks one after another.
    pub(crate) fn played_kill(
        &self,
        kill: &Kill,
        hp: f64,
        index: usize,
        measured: &mut Measured,
    ) -> Result<KillAnswer> {
        let terms = self.terms_of_kill(kill, hp);
        let played =
            self.play(&terms, &measured.values, &Cast::duel(&measured.values, &terms.place), &|_| 0)?;
        if let (Some(tally), Method::Both) = (&played.tally, self.method) {
            let checks =
                Agreement::of(&tally.fights, &played.solution.fights, looks(self.scenario.effort()), index);
            let so_far = std::mem::take(&mut measured.warnings.agreement);
            measured.warnings.agreement = so_far.and(checks.of_kill());
            let gap = played.solution.fights.gap.as_ref();
            measured.warnings.agreement.lacked_time |= gap.is_some_and(|gap| self.is_left_to_sample(gap));
        }
        for attack in played.fight.attacks_of(Team::Attacker) {
            measured.warnings.note_warn_statements(attack, index);
        }
        Ok(played.attacks(&kill.within))
    }

    fn terms_of_kill(&self, kill: &Kill, hp: f64) -> Terms {
        let place = &kill.hp.place;
        let mut terms = Terms::new(place);
        let amount = || HitPoints::Number(Term::constant(Value::Float(hp), place));
        terms.hp[Team::Defender] = Some(kill.falling.map_or_else(amount, HitPoints::Stat));
        terms.down[Team::Defender] = kill.down.clone().map(|formula| Term { formula, view: None });
        terms.damage = Some(kill.output);
        terms.strikes[Team::Defender] = Some(Term::constant(Value::Int(0), place));
        terms.measures = vec![MeasureRequest::Value(FightValue::Strikes)];
        terms
    }
}

impl PlayedFight<'_> {
    /// Attacks to kill, from the distribution of the fights' strikes.
    fn attacks(&self, within: &[u64]) -> KillAnswer {
        if !self.fight.may_end_in(FightOutcome::Win) {
            return Ok(KillFigures::constant(f64::INFINITY, 0.0, within.len()).map(Estimate::exact));
        }
        let exact = self.solution.fights.yields.first().and_then(|strikes| strikes.values.as_deref());
        let sample = self.tally.as_ref().map(|tally| &tally.fights);
        let (count, chance) = self.outcome(FightOutcome::Undecided);
        let unfinished = match (exact, sample) {
            (Some(_), _) => chance,
            (None, Some(sample)) => count as f64 / sample.trials as f64,
            (None, None) => {
                return Err(self.solution.fights.gap.as_ref().map_or(NoAnswer::KillTooLong, |gap| gap.why));
            }
        };
        if unfinished > NEGLIGIBLE {
            return Err(NoAnswer::KillTooLong);
        }
        let strikes = self.yields().output(0, Keep { most_rows: 1, detail: true });
        let best = |statistic| {
            if exact.is_some() {
                Estimate::exact(strikes.exact(statistic))
            } else {
                strikes.sampled(statistic)
            }
        };
        let chance_within = |&attacks: &u64| {
            let is_soon = |value: Value| value.int() as u64 <= attacks.min(DEFAULT_STRIKES);
            match (exact, sample) {
                (Some(values), _)
                    if values.iter().all(|&(value, _)| is_soon(value))
                        && !self.solution.fights.yields[0].tail_sensitive.greatest =>
                {
                    Estimate::exact(1.0)
                }
                (Some(values), _) => {
                    let soon = values.iter().filter(|&&(value, _)| is_soon(value));
                    Estimate::exact(soon.fold(0.0, |sum, (_, chance)| sum + chance).min(ALMOST_CERTAIN))
                }
                (None, Some(sample)) => {
                    let soon = sample.yields[0].bins.iter().filter(|bin| is_soon(bin.greatest));
                    wilson(soon.map(|bin| bin.count).sum(), sample.trials)
                }
                (None, None) => Estimate::MISSING,
            }
        };
        Ok(KillFigures {
            mean: best(Statistic::Mean),
            median: best(Statistic::P50),
            p95: best(Statistic::P95),
            within: within.iter().map(chance_within).collect(),
        })
    }
}
