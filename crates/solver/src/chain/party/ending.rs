//! Counts the fights of a party as they end.
//!
//! A state does not say how many turns were taken to reach it, or in earlier waves how long. So strikes, totals and
//! the duration of several waves have only their means.

use hitcurve_data::value::Value::{self, Float, Int};
use hitcurve_program::fight::{
    ActionUse, Fight, FightOutcome, FightValue, FighterId, Load, Measure, NEVER_DOWN, PerTeam, Records,
    SlotId, Summand, Team, TieBreak, outputs_yielded, snap_sum,
};
use hitcurve_rules::range::Range;

use super::sides::{Sides, State};
use super::walks::{Deed, DeedPart, Walks};
use crate::chain::FightSolution;
use crate::chain::absorbed::MeasureDistribution;
use crate::chain::effort::ChainResult;
use crate::scalar::evaluate;
use crate::walk::tail::DroppedTail;
use crate::{Marginal, NoAnswer, TailSensitive, Unsolved};

/// The fights that have ended so far.
pub(super) struct Endings<'f> {
    fight: &'f Fight<'f>,
    outcomes: [f64; 4],
    /// `None` for a measure that reads what a state does not say.
    measures: Vec<Option<MeasureDistribution>>,
    records: Records,
    /// The means so far.
    pub strikes: f64,
    pub duration: f64,
    /// The chance of the fights that were not followed to their end.
    pub dropped: f64,
}

impl<'f> Endings<'f> {
    pub fn new(fight: &'f Fight<'f>) -> Self {
        let is_in_state = |value: &FightValue| match value {
            FightValue::Strikes | FightValue::Total(_) => false,
            FightValue::Duration => fight.waves.len() == 1,
            _ => true,
        };
        let measures = fight
            .measures
            .iter()
            .map(|(measure, _)| measure.reads().iter().all(is_in_state).then(Default::default));
        Self {
            fight,
            outcomes: [0.0; 4],
            measures: measures.collect(),
            records: Records::default(),
            strikes: 0.0,
            duration: 0.0,
            dropped: 0.0,
        }
    }

    /// Counts a fight that ends in `state`, at this `time` in its wave.
    pub fn add(
        &mut self,
        sides: &Sides<'_>,
        state: &State,
        is_beaten: PerTeam<bool>,
        time: f64,
        chance: f64,
    ) -> ChainResult {
        let fight = self.fight;
        let cleared = sides.wave + usize::from(is_beaten[Team::Defender]);
        let is_down = PerTeam([is_beaten[Team::Attacker], cleared == fight.waves.len()]);
        let outcome = FightOutcome::of(is_down);
        self.outcomes[outcome as usize] += chance;

        let unmet = fight.waves[sides.wave + 1..].iter().flatten().map(|&fighter| (fighter, false));
        let met = Team::BOTH
            .into_iter()
            .flat_map(|team| sides.standing(state, team))
            .map(|fighter| (fighter, true));
        let standing: Vec<(FighterId, bool)> = met.chain(unmet).collect();
        let summand = |&(fighter, is_met): &(FighterId, bool), summand: Summand| {
            let slot = |slot: SlotId| {
                if is_met { sides.get(state, fighter, slot) } else { fight.kind_of(fighter).firsts[slot] }
            };
            match summand {
                Summand::Constant(value) => value,
                Summand::Slot(id) => slot(id),
                Summand::HitPoints(id) => slot(id).max(slot(id).with_rank(0)),
            }
        };
        for one in &standing {
            let record = self.records.of(fight.fighters[one.0]);
            record.standing += chance;
            record.hp_left += fight
                .kind_of(one.0)
                .hp
                .map_or(0.0, |hp| summand(one, Summand::HitPoints(hp)).float() * chance);
        }
        let read = |value: FightValue| match (value, fight.summands(value)) {
            (_, Some(summands)) => {
                let parts =
                    standing.iter().filter_map(|one| Some(summand(one, summands[fight.fighters[one.0]]?)));
                match fight.range_of(value).low {
                    Float(_) => Float(snap_sum(parts.map(Value::float).fold(0.0, |sum, part| sum + part))),
                    _ => Int(parts.map(Value::int).sum()),
                }
            }
            (FightValue::Outcome, _) => Int(outcome as i64),
            (FightValue::Cleared, _) => Int(cleared as i64),
            (FightValue::Duration, _) => Float(time),
            (FightValue::Slot(shared), _) => sides.get(state, 0.into(), shared),
            _ => unreachable!("a party's state does not give {value:?}"),
        };
        for ((measure, _), values) in fight.measures.iter().zip(&mut self.measures) {
            let Some(values) = values else { continue };
            let value = match measure {
                Measure::Value(value) => read(*value),
                Measure::DownAt(team) => Float(if is_down[*team] { time } else { NEVER_DOWN }),
                Measure::Formula(formula) => evaluate(formula, |load| match load {
                    Load::Ended(value) => read(value),
                    _ => unreachable!("a measure loads only what a fight ended with"),
                })?,
            };
            values.add(value, chance);
        }
        Ok(())
    }

    /// Adds the deeds to the records. Returns the attackers' mean count of each ending, and total of each yield.
    fn add_deeds(&mut self, walks: &Walks<'_>) -> [Vec<f64>; 2] {
        let (fight, rules) = (self.fight, self.fight.rules);
        let (mut endings, mut totals) = (vec![0.0; fight.endings.len()], vec![0.0; outputs_yielded(rules)]);
        for (&Deed { walk, kind, target, part }, &visits) in &walks.deeds {
            for way in walks.ways(walk) {
                let weight = visits * way.chance;
                let [dealt, healed] = [fight.dealt.map(usize::from), fight.healed()]
                    .map(|at| at.map_or(0.0, |at| way.yields[at].float() * weight));
                if fight.kinds[kind].team == Team::Attacker {
                    endings[fight.endings.partition_point(|&listed| listed < way.ending)] += weight;
                    totals
                        .iter_mut()
                        .zip(&way.yields)
                        .for_each(|(total, value)| *total += value.float() * weight);
                }
                target.into_iter().for_each(|target| self.records.of(target).damage_taken += dealt);
                let record = self.records.of(kind);
                record.damage_dealt += dealt;
                record.healing += healed;
                record.actions.resize(rules.actions.len(), ActionUse::default());
                let ending = if let DeedPart::SetupOf(ending) = part { ending } else { Some(way.ending) };
                if let Some(action) = ending.and_then(|ending| rules.action_of(ending)) {
                    record.actions[action].uses += if part == DeedPart::OneTarget { 0.0 } else { weight };
                    record.actions[action].damage += dealt;
                }
            }
        }
        [endings, totals]
    }

    pub fn into_solution(mut self, walks: &Walks<'_>) -> FightSolution {
        let fight = self.fight;
        let [endings, totals] = self.add_deeds(walks);
        // Rounding leaves the chance of all fights a little off 1.
        let all = self.outcomes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let only_mean =
            |sum: f64| Marginal { mean: sum / all, values: None, tail_sensitive: TailSensitive::default() };
        let measures =
            fight.measures.iter().zip(&self.measures).map(|((measure, _), values)| match (values, measure) {
                (Some(values), _) => values.marginal(all),
                (None, Measure::Value(FightValue::Strikes)) => only_mean(self.strikes),
                (None, Measure::Value(FightValue::Duration)) => only_mean(self.duration),
                (None, &Measure::Value(FightValue::Total(output))) => only_mean(totals[usize::from(output)]),
                (None, _) => only_mean(f64::NAN),
            });
        let mut yields: Vec<Marginal> = measures
            .chain(fight.averaged.iter().map(|&output| only_mean(totals[usize::from(output)])))
            .collect();
        let is_unread = yields.iter().any(|marginal| marginal.mean.is_nan());
        let mut outcomes: Vec<f64> = self.outcomes.iter().map(|chance| chance / all).collect();
        if self.dropped > 0.0 {
            let may_draw = fight.first == TieBreak::Together || outcomes[FightOutcome::Draw as usize] > 0.0;
            let attacks = fight.most_attacks() as f64;
            let total = |&output: &_| {
                let Range { low, high } = fight.output_range(output).unwrap_or(Range::FLAG);
                Range {
                    low: Float(low.float().min(0.0) * attacks),
                    high: Float(high.float().max(0.0) * attacks),
                }
            };
            let ranges =
                fight.measures.iter().map(|&(_, range)| range).chain(fight.averaged.iter().map(total));
            let reached = FightOutcome::ALL.map(|outcome| outcome != FightOutcome::Draw || may_draw);
            DroppedTail::reaching(self.dropped, reached.into(), ranges.collect())
                .allow_for(&mut outcomes, &mut yields);
        }
        let mut solution = FightSolution {
            endings: endings.iter().map(|count| count / all + self.dropped).collect(),
            records: self.records.scaled(1.0 / all),
            strikes: self.strikes / all,
            ..FightSolution::of(fight, outcomes, yields)
        };
        if is_unread {
            solution.fights.gap = Some(Unsolved { why: NoAnswer::TooManyTotals, place: fight.place.clone() });
        }
        solution
    }
}
