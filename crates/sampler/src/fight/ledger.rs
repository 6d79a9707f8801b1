//! Counts fights as they end.
//!
//! What all the fights that end in one turn share is counted by their number alone. What differs between them is
//! copied to [`EndedColumns`], which is counted when it is full.

use fearless_simd::Level;
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{FightOutcome, FightValue, Measure, NEVER_DOWN, Records, Team};

use super::columns;
use super::compile::CompiledFight;
use super::ended_columns::EndedColumns;
use super::judge::BatchMoment;
use super::live_batches::Batch;
use super::tally::FightTally;
use crate::lanes::TapeOperand;
use crate::mask::Mask;
use crate::{Bin, Histogram, Tally};

/// The counts of a chunk's ended fights.
pub(super) struct Ledger<'a> {
    compiled: &'a CompiledFight<'a>,
    level: Level,
    /// How many fights have ended.
    pub fights: u64,
    /// The count for [`FightTally::exhausted`].
    pub exhausted: u64,
    /// A count for each [`FightOutcome`].
    pub outcomes: [u64; 4],
    /// The ended fights, grouped by when they ended. Empty in a party, or where a delay varies.
    groups: Vec<EndedTogether>,
    ended: EndedColumns<'a>,
}

/// Fights that end at one moment.
struct EndedTogether {
    strikes: Value,
    duration: Value,
    elapsed: Value,
    outcomes: [u64; 4],
}

impl<'a> Ledger<'a> {
    pub fn new(compiled: &'a CompiledFight<'a>, level: Level, fights: u64) -> Self {
        let needs_columns =
            |measure: &Measure<'_>| compiled.layout.last.is_some() || !is_shared_by_a_group(measure);
        let ended = EndedColumns::new(compiled, level, fights, needs_columns);
        Self { compiled, level, fights: 0, exhausted: 0, outcomes: [0; 4], groups: Vec::new(), ended }
    }

    /// Counts the fights in `lanes` as ended, and takes them out of the batch.
    pub fn record(
        &mut self,
        batch: &mut Batch,
        lanes: &Mask,
        outcome: FightOutcome,
        moment: BatchMoment,
    ) -> Result<()> {
        if !lanes.has_any() {
            return Ok(());
        }
        batch.live = batch.live ^ *lanes;
        let count = columns::count(self.level, lanes);
        self.fights += count;
        self.outcomes[outcome as usize] += count;
        if let [
            TapeOperand::Constant(strikes),
            TapeOperand::Constant(duration),
            TapeOperand::Constant(resume),
        ] = [moment.strikes, moment.time, moment.resume]
            && !self.compiled.fight.is_party
        {
            if !self.groups.last().is_some_and(|last| last.strikes == strikes && last.duration == duration) {
                let elapsed = Value::Float(self.compiled.fight.elapsed(resume.float()));
                self.groups.push(EndedTogether { strikes, duration, elapsed, outcomes: [0; 4] });
            }
            let last = self.groups.len() - 1;
            self.groups[last].outcomes[outcome as usize] += count;
        }
        self.ended.record(&batch.columns, lanes, outcome, moment)
    }

    /// Makes the chunk's tally. `endings` counts the attacker's attacks by their ending.
    pub fn finish(mut self, endings: Vec<u64>, mut records: Records) -> Result<FightTally> {
        self.ended.count()?;
        records.add(&self.ended.party.records, 1.0);
        let counters = std::mem::take(&mut self.ended.counters);
        let measures = self.compiled.fight.measures.iter().zip(counters);
        let yields = measures.map(|((measure, _), counter)| match counter {
            Some(counter) => counter.finish(),
            None => Histogram::new(self.groups.iter().flat_map(|group| group.bins(measure)).collect(), 0),
        });
        Ok(FightTally {
            fights: Tally { trials: self.fights, endings: self.outcomes.into(), yields: yields.collect() },
            endings,
            records,
            squared_results: self.ended.squared_results,
            outcomes: self.ended.outcomes,
            averaged: self.ended.averaged,
            exhausted: self.exhausted,
        })
    }
}

/// Whether the measure depends only on a fight's outcome and on when it ended.
fn is_shared_by_a_group(measure: &Measure<'_>) -> bool {
    match measure {
        Measure::Value(
            FightValue::Outcome | FightValue::Strikes | FightValue::Duration | FightValue::Elapsed,
        )
        | Measure::DownAt(_) => true,
        Measure::Value(_) | Measure::Formula(_) => false,
    }
}

/// The outcomes in which a fighter is down.
pub(super) fn defeats(team: Team) -> [FightOutcome; 2] {
    [if team == Team::Attacker { FightOutcome::Lose } else { FightOutcome::Win }, FightOutcome::Draw]
}

impl EndedTogether {
    fn bins(&self, measure: &Measure<'_>) -> impl Iterator<Item = Bin> {
        let seen = FightOutcome::ALL.into_iter().zip(self.outcomes).filter(|&(_, count)| count > 0);
        seen.map(|(outcome, count)| Bin::of(self.value(measure, outcome), count))
    }

    fn value(&self, measure: &Measure<'_>, outcome: FightOutcome) -> Value {
        match *measure {
            Measure::Value(FightValue::Outcome) => Value::Int(outcome as i64),
            Measure::Value(FightValue::Strikes) => self.strikes,
            Measure::Value(FightValue::Duration) => self.duration,
            Measure::Value(FightValue::Elapsed) => self.elapsed,
            Measure::DownAt(team) if defeats(team).contains(&outcome) => self.duration,
            Measure::DownAt(_) => Value::Float(NEVER_DOWN),
            Measure::Value(_) | Measure::Formula(_) => {
                unreachable!("`EndedColumns` counts what a group does not share")
            }
        }
    }
}
