//! What is recorded of each fight as it ends, and bounds on it.

use hitcurve_base::error::Result;
use hitcurve_base::index::List;
use hitcurve_data::value::Value;
use hitcurve_rules::range::Range;

use super::slots::{Domains, SlotAnalysis};
use super::{
    Delay, Fight, FightOutcome, FightValue, Kind, KindId, Load, MeasureRequest, SlotId, SummedStat, Team,
};
use crate::Program;
use crate::specialise::{LoopInput, Purpose, specialise_formula};

/// A value that is recorded of each fight as it ends.
pub enum Measure<'r> {
    Value(FightValue),
    /// The duration if all of this side are down at the end, and else [`NEVER_DOWN`].
    DownAt(Team),
    /// A program that yields one number or truth, does not roll, and loads only [`Load::Ended`].
    Formula(Program<'r>),
}

/// What [`Measure::DownAt`] gives for a side that is still standing.
pub const NEVER_DOWN: f64 = -1.0;

/// What a fighter who stands adds to a sum over its party.
#[derive(Clone, Copy)]
pub enum Summand {
    Slot(SlotId),
    /// The slot, but never less than 0.
    HitPoints(SlotId),
    Constant(Value),
}

impl Measure<'_> {
    /// The figures of an ended fight that this measure needs.
    pub fn reads(&self) -> Vec<FightValue> {
        match self {
            Self::Value(value) => vec![*value],
            Self::DownAt(_) => vec![FightValue::Outcome, FightValue::Duration],
            Self::Formula(program) => program
                .loads()
                .filter_map(|(_, load)| if let Load::Ended(value) = load { Some(value) } else { None })
                .collect(),
        }
    }
}

impl<'r> Fight<'r> {
    /// What each kind's fighters add to `value`, if it is a sum over a party.
    pub fn summands(&self, value: FightValue) -> Option<&List<KindId, Option<Summand>>> {
        self.sums.iter().find(|(sum, _)| *sum == value).map(|(_, summands)| summands)
    }

    /// Adds the measures that the terms ask for. `domains` has all that the slots may end with.
    pub(super) fn add_measures(&mut self, analysis: &SlotAnalysis<'r, '_>, domains: &Domains) -> Result<()> {
        if let Some(party) = &analysis.terms.party {
            for team in Team::BOTH {
                let of_team = |summand: Option<Summand>| {
                    self.kinds.iter().map(|kind| summand.filter(|_| kind.team == team)).collect()
                };
                self.sums.push((FightValue::Standing(team), of_team(Some(Summand::Constant(Value::Int(1))))));
                self.sums
                    .push((FightValue::HpLeft(team), of_team(analysis.hp[team].map(Summand::HitPoints))));
            }
            for &SummedStat { stat, team, member, shared } in &party.summed {
                let slot = self.slots.position(|slot| shared.is_some() && slot.stat == shared);
                let summands = analysis.cast.kinds.iter().map(|kind| {
                    let constant =
                        || Summand::Constant(shared.map_or(Value::Int(1), |shared| kind.values[shared]));
                    let is_summed = kind.team == team && member.is_none_or(|member| member == kind.member);
                    is_summed.then(|| slot.map_or_else(constant, Summand::Slot))
                });
                self.sums.push((FightValue::Summed(stat), summands.collect()));
            }
        }
        let measures = analysis.terms.measures.iter().map(|wanted| self.measure(wanted, analysis, domains));
        self.measures = measures.collect::<Result<_>>()?;
        Ok(())
    }

    fn measure(
        &self,
        wanted: &'r MeasureRequest,
        analysis: &SlotAnalysis<'r, '_>,
        domains: &Domains,
    ) -> Result<(Measure<'r>, Range)> {
        Ok(match wanted {
            MeasureRequest::Value(value) => (Measure::Value(*value), self.range_of(*value)),
            MeasureRequest::DownAt(team) => {
                let times = self.range_of(FightValue::Duration);
                (Measure::DownAt(*team), Range { low: Value::Float(NEVER_DOWN), ..times })
            }
            MeasureRequest::Formula(formula) => {
                let loop_inputs = self.figures(analysis, domains);
                let context = analysis.context_of_scenario(&loop_inputs);
                let program = specialise_formula(self.rules, formula, context, Purpose::Plain)?;
                let range = program.yields[0];
                (Measure::Formula(program), range)
            }
        })
    }

    /// All that a formula may read of a fight that has ended.
    fn figures(&self, analysis: &SlotAnalysis<'r, '_>, domains: &Domains) -> Vec<LoopInput> {
        let own = [
            FightValue::Outcome,
            FightValue::Strikes,
            FightValue::Duration,
            FightValue::Elapsed,
            FightValue::Cleared,
        ];
        let hp_left =
            Team::BOTH.into_iter().filter(|&team| analysis.hp[team].is_some()).map(FightValue::HpLeft);
        let standing = Team::BOTH.into_iter().filter(|_| self.is_party).map(FightValue::Standing);
        let totals = self.rules.outputs.keys().map(FightValue::Total);
        let ended = |value| LoopInput::unnamed(Load::Ended(value), self.range_of(value).into());
        let summed = analysis.terms.party.iter().flat_map(|party| &party.summed).map(|summed| LoopInput {
            stat: summed.shared.filter(|&shared| self.rules.inputs.get(shared).is_some()),
            ..ended(FightValue::Summed(summed.stat))
        });
        let slots =
            domains.iter_enumerated().filter(|&(slot, _)| !self.is_party || self.slots[slot].owner.is_none());
        let slots = slots.map(|(slot, domain)| LoopInput {
            stat: self.slots[slot].stat,
            ..LoopInput::unnamed(Load::Ended(FightValue::Slot(slot)), domain.clone())
        });
        own.into_iter()
            .chain(hp_left)
            .chain(standing)
            .chain(totals)
            .map(ended)
            .chain(summed)
            .chain(slots)
            .collect()
    }

    /// The most turns that the attackers take in a fight.
    pub fn most_strikes(&self) -> u64 {
        self.most_over_turns(|_| 1)
    }

    /// The most attacks that the attackers make in a fight.
    pub fn most_attacks(&self) -> u64 {
        self.most_over_turns(|Kind { turn, .. }| {
            let has_area = turn.moves.iter().any(|one| one.reach.is_area());
            let repeats = turn.repeat.as_ref().map_or(1, |repeat| repeat.yields[0].high.int().max(0) as u64);
            u64::from(turn.opening.is_some())
                + repeats * if has_area { 1 + self.fighters.len() as u64 } else { 1 }
        })
    }

    /// An upper bound on a count to which each of an attacker's turns adds so much. The limit on a run's attacks keeps
    /// every fight far below the greatest `i32`.
    fn most_over_turns(&self, each: impl Fn(&Kind<'_>) -> u64) -> u64 {
        let kinds = self.attackers.iter().map(|&fighter| self.kind_of(fighter));
        let in_wave = kinds.map(|kind| kind.strikes.saturating_mul(each(kind))).fold(0, u64::saturating_add);
        in_wave.saturating_mul(self.waves.len() as u64).min(i32::MAX as u64)
    }

    pub fn range_of(&self, value: FightValue) -> Range {
        let from_zero = |high: Value| Range { low: high.with_rank(0), high };
        let up_to = |latest: f64| {
            from_zero(Value::Float((latest.min(self.limit) * self.waves.len() as f64).min(f64::MAX)))
        };
        match value {
            FightValue::Outcome => from_zero(Value::Int(FightOutcome::Undecided as i64)),
            FightValue::Strikes => from_zero(Value::Int(self.most_strikes() as i64)),
            FightValue::Cleared => from_zero(Value::Int(self.waves.len() as i64)),
            FightValue::Duration => up_to(self.kinds.iter().map(Kind::latest_time).fold(0.0, f64::max)),
            FightValue::Elapsed => up_to(self.duellist(Team::Attacker).latest_time()),
            FightValue::Slot(slot) => self.slots[slot].reach,
            FightValue::HpLeft(team) if !self.is_party => {
                let most = self.slots[self.duellist(team).hp.expect("only hit points are left")].reach.high;
                from_zero(most.max(most.with_rank(0)))
            }
            FightValue::HpLeft(_) | FightValue::Standing(_) | FightValue::Summed(_) => {
                self.range_of_sum(value)
            }
            FightValue::Total(output) => {
                let zero = Range::only(self.rules.outputs[output].ty.zero());
                let attacks = self.most_attacks();
                self.output_range(output).map_or(zero, |each| each.union(zero)).map(|end| match end {
                    Value::Int(end) => Value::Int(end * attacks as i64),
                    // A sum's rounding may carry it a little past the product.
                    _ => Value::Float((end.float() * (attacks + 1) as f64).clamp(f64::MIN, f64::MAX)),
                })
            }
        }
    }

    fn range_of_sum(&self, value: FightValue) -> Range {
        let summands = self.summands(value).expect("a party has its sums");
        let range = |summand: Summand| match summand {
            Summand::Slot(slot) => self.slots[slot].reach,
            Summand::HitPoints(slot) => self.slots[slot].reach.map(|end| end.max(end.with_rank(0))),
            Summand::Constant(constant) => Range::only(constant),
        };
        let ranges = || self.fighters.iter().filter_map(|&kind| summands[kind]).map(range);
        let [low, high] = [
            ranges().map(|range| range.low.float().min(0.0)).sum(),
            ranges().map(|range| range.high.float().max(0.0)).sum::<f64>(),
        ];
        if summands.iter().flatten().any(|&summand| matches!(range(summand).low, Value::Float(_))) {
            // The margin is for the rounding of a sum in another order.
            Range { low: Value::Float(low), high: Value::Float(high) }
                .map(|end| Value::Float((end.float() * (1.0 + 1e-12)).clamp(f64::MIN, f64::MAX) + 0.0))
        } else {
            Range { low: Value::Int(low as i64), high: Value::Int(high as i64) }
        }
    }
}

impl Kind<'_> {
    /// An upper bound on its times in a wave, with room for the rounding of each delay.
    fn latest_time(&self) -> f64 {
        let longest = match &self.every {
            Delay::Fixed(delay) => *delay,
            Delay::Varying(program) => program.yields[0].high.float(),
        };
        (self.start + self.strikes as f64 * (longest + 1e-9)).ceil()
    }
}
