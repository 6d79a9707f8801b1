//! Counts fights as they end.
//!
//! A state does not say how many turns were taken to reach it, or in earlier waves how long. Where the caller does not
//! know either, those have only their means, as totals do.

use hitcurve_base::error::Result;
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
use crate::scalar::evaluate;
use crate::walk::tail::DroppedTail;
use crate::{Marginal, NoAnswer, TailSensitive, Unsolved};

/// How long a fight, or a part of one, has taken.
#[derive(Clone, Copy, Default)]
pub(in crate::chain) struct Length {
    /// The attackers' turns.
    pub strikes: f64,
    pub duration: f64,
    pub elapsed: f64,
}

impl Length {
    /// The figure that each of its parts is.
    pub const FIGURES: [FightValue; 3] = [FightValue::Strikes, FightValue::Duration, FightValue::Elapsed];

    pub fn from_bits(bits: [u64; 3]) -> Self {
        let [strikes, duration, elapsed] = bits.map(f64::from_bits);
        Self { strikes, duration, elapsed }
    }

    pub fn to_bits(self) -> [u64; 3] {
        [self.strikes, self.duration, self.elapsed].map(f64::to_bits)
    }

    /// Adds `weight` times the `other`.
    pub fn add(&mut self, other: Self, weight: f64) {
        self.strikes += other.strikes * weight;
        self.duration += other.duration * weight;
        self.elapsed += other.elapsed * weight;
    }
}

/// A state in which a fight has ended.
pub(in crate::chain) struct Ended<'e> {
    fight: &'e Fight<'e>,
    sides: &'e Sides<'e>,
    state: &'e State,
    is_down: PerTeam<bool>,
    cleared: usize,
}

impl<'e> Ended<'e> {
    pub fn new(sides: &'e Sides<'e>, state: &'e State, is_beaten: PerTeam<bool>) -> Self {
        let (fight, cleared) = (sides.fight, sides.wave + usize::from(is_beaten[Team::Defender]));
        let is_down = PerTeam([is_beaten[Team::Attacker], cleared == fight.waves.len()]);
        Self { fight, sides, state, is_down, cleared }
    }

    pub fn outcome(&self) -> FightOutcome {
        FightOutcome::of(self.is_down)
    }

    /// Each who stands, and whether its wave was reached.
    fn standing(&self) -> impl Iterator<Item = (FighterId, bool)> {
        let met = Team::BOTH.into_iter().flat_map(|team| self.sides.standing(self.state, team));
        let unmet = self.fight.waves[self.sides.wave + 1..].iter().flatten();
        met.map(|fighter| (fighter, true)).chain(unmet.map(|&fighter| (fighter, false)))
    }

    fn summand(&self, (fighter, is_met): (FighterId, bool), summand: Summand) -> Value {
        let slot = |slot: SlotId| {
            if is_met {
                self.sides.get(self.state, fighter, slot)
            } else {
                self.fight.kind_of(fighter).firsts[slot]
            }
        };
        match summand {
            Summand::Constant(value) => value,
            Summand::Slot(id) => slot(id),
            Summand::HitPoints(id) => slot(id).max(slot(id).with_rank(0)),
        }
    }

    /// Any figure but a total, of a fight of this `length`.
    pub fn value(&self, value: FightValue, length: Length) -> Value {
        let fight = self.fight;
        let duellist = |team: Team| (FighterId::from(team.position()), true);
        match (value, fight.summands(value)) {
            (_, Some(summands)) => {
                let parts = self
                    .standing()
                    .filter_map(|one| Some(self.summand(one, summands[fight.fighters[one.0]]?)));
                match fight.range_of(value).low {
                    Float(_) => Float(snap_sum(parts.map(Value::float).fold(0.0, |sum, part| sum + part))),
                    _ => Int(parts.map(Value::int).sum()),
                }
            }
            (FightValue::Outcome, _) => Int(self.outcome() as i64),
            (FightValue::Cleared, _) => Int(self.cleared as i64),
            (FightValue::Strikes, _) => Int(length.strikes as i64),
            (FightValue::Duration, _) => Float(length.duration),
            (FightValue::Elapsed, _) => Float(length.elapsed),
            (FightValue::Slot(slot), _) => {
                self.summand(duellist(fight.slots[slot].owner.unwrap_or(Team::Attacker)), Summand::Slot(slot))
            }
            (FightValue::HpLeft(team), _) => {
                let hp = fight.duellist(team).hp.expect("only hit points are left");
                self.summand(duellist(team), Summand::HitPoints(hp))
            }
            _ => unreachable!("a state does not give {value:?}"),
        }
    }
}

/// The fights that have ended so far.
pub(in crate::chain) struct Endings<'f> {
    fight: &'f Fight<'f>,
    outcomes: [f64; 4],
    /// `None` for a measure that reads what is not known of each fight.
    measures: Vec<Option<MeasureDistribution>>,
    records: Records,
    /// The mean so far.
    pub mean: Length,
    /// The chance of the fights that were not followed to their end.
    pub dropped: f64,
}

impl<'f> Endings<'f> {
    /// A measure gets a distribution if all that it reads `is_known` of each fight.
    pub fn new(fight: &'f Fight<'f>, is_known: impl Fn(FightValue) -> bool) -> Self {
        let measures = fight
            .measures
            .iter()
            .map(|(measure, _)| measure.reads().into_iter().all(&is_known).then(Default::default));
        Self {
            fight,
            outcomes: [0.0; 4],
            measures: measures.collect(),
            records: Records::default(),
            mean: Length::default(),
            dropped: 0.0,
        }
    }

    /// Counts the outcome of a fight, and who stands.
    pub fn count(&mut self, ended: &Ended<'_>, chance: f64) {
        self.outcomes[ended.outcome() as usize] += chance;
        for one in ended.standing() {
            let record = self.records.of(self.fight.fighters[one.0]);
            record.standing += chance;
            let hp = self.fight.kind_of(one.0).hp;
            record.hp_left +=
                hp.map_or(0.0, |hp| ended.summand(one, Summand::HitPoints(hp)).float() * chance);
        }
    }

    /// Adds a fight of this `length` to the measures at these `positions`.
    pub fn measure(
        &mut self,
        positions: impl IntoIterator<Item = usize>,
        ended: &Ended<'_>,
        length: Length,
        chance: f64,
    ) -> Result<()> {
        for position in positions {
            let Some(values) = &mut self.measures[position] else { continue };
            let value = match &self.fight.measures[position].0 {
                Measure::Value(value) => ended.value(*value, length),
                Measure::DownAt(team) => {
                    Float(if ended.is_down[*team] { length.duration } else { NEVER_DOWN })
                }
                Measure::Formula(formula) => evaluate(formula, |load| match load {
                    Load::Ended(value) => ended.value(value, length),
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
                (None, Measure::Value(FightValue::Strikes)) => only_mean(self.mean.strikes),
                (None, Measure::Value(FightValue::Duration)) => only_mean(self.mean.duration),
                (None, Measure::Value(FightValue::Elapsed)) => only_mean(self.mean.elapsed),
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
            strikes: self.mean.strikes / all,
            ..FightSolution::of(fight, outcomes, yields)
        };
        if is_unread {
            solution.fights.gap = Some(Unsolved { why: NoAnswer::TooManyTotals, place: fight.place.clone() });
        }
        solution
    }
}
