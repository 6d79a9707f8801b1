//! Counts the fights that reach an absorbing state, and the attacks on the way.

use hitcurve_data::value::Value::{self, Float, Int};
use hitcurve_program::fight::{
    FightOutcome, FightValue, Load, Measure, NEVER_DOWN, PerTeam, Records, SlotId, Team, snap_sum,
};
use hitcurve_rules::OutputId;

use super::FightSolution;
use super::effort::{COUNT_COST, ChainResult, PLAIN_STEP_COST, WorkMeter};
use super::group::EndGroup;
use super::layout::{StateLayout, totals_read};
use super::remainder::{LEAST_MASS, Remainder};
use super::states::OrderedMap;
use super::turn::TurnResult;
use crate::distribution::factor::sorted;
use crate::scalar::evaluate;
use crate::{MOST_VALUES, Marginal, TailSensitive};

/// What is known so far of one measure.
enum MeasureAccumulator {
    Values(MeasureDistribution),
    MeanTotal(OutputId),
    /// A formula that reads a total which the states do not carry.
    Unsolved,
}

/// The distribution of one measure over the fights that have ended.
#[derive(Default)]
pub(super) struct MeasureDistribution {
    reads_hp: PerTeam<bool>,
    /// The work of finding and counting one value.
    work: usize,
    /// Each value and its chance, by the value's bits. Past `MOST_VALUES`, it takes no more.
    chances: OrderedMap<u64, (Value, f64)>,
    sum: f64,
}

impl MeasureAccumulator {
    fn new(layout: &StateLayout<'_>, measure: &Measure<'_>) -> Self {
        let mut values = MeasureDistribution { work: COUNT_COST, ..MeasureDistribution::default() };
        match measure {
            Measure::Value(FightValue::Total(output)) => return Self::MeanTotal(*output),
            Measure::Value(FightValue::HpLeft(team)) => values.reads_hp[*team] = true,
            Measure::Value(_) | Measure::DownAt(_) => {}
            Measure::Formula(formula) => {
                if totals_read(formula).any(|output| !layout.carried.contains(&output)) {
                    return Self::Unsolved;
                }
                let reads = |team: Team| {
                    formula.loads().any(|(_, load)| load == Load::Ended(FightValue::HpLeft(team)))
                };
                values.reads_hp = PerTeam::each(reads);
                values.work += formula.nodes.len() * PLAIN_STEP_COST;
            }
        }
        Self::Values(values)
    }
}

impl MeasureDistribution {
    pub fn add(&mut self, value: Value, chance: f64) {
        self.sum += value.float() * chance;
        if self.chances.len() <= MOST_VALUES {
            self.chances.entry(value.bits()).or_insert((value, 0.0)).1 += chance;
        }
    }

    /// The distribution, divided by the chance of `all` fights, which rounding leaves a little off 1.
    pub fn marginal(&self, all: f64) -> Marginal {
        let values: Vec<_> = self.chances.values().map(|&(value, chance)| (value, chance / all)).collect();
        let (mean, values) = match values[..] {
            [(only, _)] => (only.float(), Some(vec![(only, 1.0)])),
            _ if values.is_empty() || values.len() > MOST_VALUES => (self.sum / all, None),
            _ => (self.sum / all, Some(sorted(values))),
        };
        Marginal { mean, values, tail_sensitive: TailSensitive::default() }
    }
}

/// The chance that the chain has absorbed so far, by outcome and by the value of each measure.
pub(super) struct Absorbed<'a> {
    layout: &'a StateLayout<'a>,
    outcomes: [f64; 4],
    accumulators: Vec<MeasureAccumulator>,
    /// The expected number of the attacker's attacks with each ending.
    endings: Vec<f64>,
    /// The expected total of each output that is summed.
    totals: Vec<f64>,
    records: Records,
    remainder: Remainder,
}

impl<'a> Absorbed<'a> {
    pub fn new(layout: &'a StateLayout<'a>) -> Self {
        let attack = layout.fight.duellist(Team::Attacker).attack();
        Self {
            layout,
            outcomes: [0.0; 4],
            accumulators: layout
                .fight
                .measures
                .iter()
                .map(|(measure, _)| MeasureAccumulator::new(layout, measure))
                .collect(),
            endings: vec![0.0; attack.map_or(0, |attack| attack.endings.len())],
            totals: vec![0.0; layout.summed.len()],
            records: Records::default(),
            remainder: Remainder::NONE,
        }
    }

    pub fn count_attacks(&mut self, played: &TurnResult, weight: f64) {
        self.records.add(&played.records, weight);
        for (sums, parts) in [(&mut self.endings, &played.endings), (&mut self.totals, &played.means)] {
            sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part * weight);
        }
    }

    /// Counts a group of fights that end in a joint chain.
    pub fn add(
        &mut self,
        group: &EndGroup,
        duration: f64,
        weight: f64,
        meter: &mut WorkMeter,
    ) -> ChainResult {
        self.add_ended(PerTeam([group; 2]), duration, group.chance * weight, meter)
    }

    /// Counts the fights that end in a race, given a group from each fighter's own chain.
    pub fn add_pair(
        &mut self,
        pair: PerTeam<&EndGroup>,
        duration: f64,
        weight: f64,
        meter: &mut WorkMeter,
    ) -> ChainResult {
        self.add_ended(
            pair,
            duration,
            pair[Team::Attacker].chance * pair[Team::Defender].chance * weight,
            meter,
        )
    }

    /// Counts fights that end. Each fighter's group tells what its attacks did to the other.
    fn add_ended(
        &mut self,
        groups: PerTeam<&EndGroup>,
        duration: f64,
        chance: f64,
        meter: &mut WorkMeter,
    ) -> ChainResult {
        let layout = self.layout;
        let chance = chance.max(f64::MIN_POSITIVE);
        let is_down = PerTeam::each(|team| groups[team.other()].is_down[team]);
        let outcome = FightOutcome::of(is_down);
        self.outcomes[outcome as usize] += chance;
        let attacker = groups[Team::Attacker];
        for (accumulator, (measure, _)) in self.accumulators.iter_mut().zip(&layout.fight.measures) {
            let MeasureAccumulator::Values(values) = accumulator else { continue };
            let [own, other] = Team::BOTH.map(|team| {
                if values.reads_hp[team] { &groups[team.other()].hp_left[team][..] } else { &[(Int(0), 1.0)] }
            });
            meter.spend(own.len() * other.len() * values.work)?;
            for (own, other) in own.iter().flat_map(|own| other.iter().map(move |other| (own, other))) {
                let read = |value| match value {
                    FightValue::Outcome => Int(outcome as i64),
                    FightValue::Strikes => Int(attacker.strikes as i64),
                    FightValue::Duration => Float(duration),
                    FightValue::Elapsed => Float(layout.fight.elapsed(attacker.resume)),
                    FightValue::Slot(slot) => slot_at_end(layout, groups, slot),
                    FightValue::HpLeft(team) => PerTeam([own.0, other.0])[team],
                    FightValue::Total(output) => total(layout, attacker, output),
                    FightValue::Standing(_) | FightValue::Cleared | FightValue::Summed(_) => {
                        unreachable!("only a party has {value:?}")
                    }
                };
                let value = match measure {
                    Measure::Value(value) => read(*value),
                    Measure::DownAt(team) => Float(if is_down[*team] { duration } else { NEVER_DOWN }),
                    Measure::Formula(formula) => evaluate(formula, |load| match load {
                        Load::Ended(value) => read(value),
                        _ => unreachable!("a measure loads only what a fight ended with"),
                    })?,
                };
                values.add(value, (chance * own.1 * other.1).max(f64::MIN_POSITIVE));
            }
        }
        Ok(())
    }

    /// Records fights that will not be followed to their end.
    pub fn leave(&mut self, remainder: Remainder) {
        self.remainder = self.remainder.and(remainder);
    }

    /// The share of a `remainder` that may be left without harm to any figure that can still be settled.
    pub fn share_to_leave(&self, remainder: Remainder) -> f64 {
        let (outcomes, marginals) = self.figures();
        let tail = remainder.tail(self.layout);
        // The margin leaves room for what was dropped, and for the other order of a random first strike.
        let shares = tail.error_ratios(&outcomes, &marginals).map(|ratio| 0.25 / ratio);
        shares.filter(|share| remainder.chance * share >= LEAST_MASS).fold(1.0, f64::min)
    }

    fn all(&self) -> f64 {
        self.outcomes.iter().sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// The outcomes so far, and a marginal for each measure and then for each of the fight's `averaged`.
    fn figures(&self) -> (Vec<f64>, Vec<Marginal>) {
        let all = self.all();
        let only_mean = |mean| Marginal { mean, values: None, tail_sensitive: TailSensitive::default() };
        let mean_total = |output: &OutputId| {
            let position = self.layout.summed.iter().position(|summed| summed == output);
            only_mean(position.map_or(f64::NAN, |position| self.totals[position] / all))
        };
        let measures = self.accumulators.iter().map(|accumulator| match accumulator {
            MeasureAccumulator::Values(values) => values.marginal(all),
            MeasureAccumulator::MeanTotal(output) => mean_total(output),
            MeasureAccumulator::Unsolved => only_mean(f64::NAN),
        });
        let marginals = measures.chain(self.layout.fight.averaged.iter().map(mean_total)).collect();
        (self.outcomes.iter().map(|chance| chance / all).collect(), marginals)
    }

    pub fn into_solution(self) -> FightSolution {
        let fight = self.layout.fight;
        let (mut outcomes, mut yields) = self.figures();
        let mut endings: Vec<f64> = self.endings.iter().map(|count| count / self.all()).collect();
        if self.remainder.chance > 0.0 {
            self.remainder.tail(self.layout).allow_for(&mut outcomes, &mut yields);
            let attack = fight.duellist(Team::Attacker).attack();
            // An attack that reads something may end in new ways, from a state that was not followed.
            if attack.is_some_and(|attack| attack.loads().next().is_some()) {
                endings.iter_mut().for_each(|count| *count += self.remainder.chance);
            }
        }
        let (strikes, records) = (endings.iter().sum(), self.records.scaled(1.0 / self.all()));
        FightSolution { endings, strikes, records, ..FightSolution::of(fight, outcomes, yields) }
    }
}

/// A slot's value as the fight ends. In a race, only one fighter's chain changes it.
fn slot_at_end(layout: &StateLayout<'_>, groups: PerTeam<&EndGroup>, slot: SlotId) -> Value {
    let position = layout.ended.iter().position(|&ended| ended == slot).expect("a slot that is read is kept");
    let team = if layout.changes(Team::Attacker, slot) { Team::Attacker } else { Team::Defender };
    layout.fight.slots[slot].first.with_rank(groups[team].ends[position])
}

fn total(layout: &StateLayout<'_>, group: &EndGroup, output: OutputId) -> Value {
    let position =
        layout.carried.iter().position(|&carried| carried == output).expect("the total is carried");
    match layout.output_range(Team::Attacker, output).map(|range| range.low.with_rank(group.totals[position]))
    {
        Some(Float(total)) => Float(snap_sum(total)),
        total => total.unwrap_or(Int(0)),
    }
}
