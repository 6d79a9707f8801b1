//! Gathers ended fights into one batch, so that they are measured and counted side by side.

use fearless_simd::{Level, dispatch};
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{FightOutcome, FightValue, Load, Measure, NEVER_DOWN, SlotId, Team, snap_sum};

use super::columns;
use super::columns::{LaneSource, Update};
use super::compile::CompiledFight;
use super::judge::BatchMoment;
use super::ledger::defeats;
use super::party_sums::PartySums;
use super::routine::Runner;
use super::tally::Sums;
use crate::batch::BATCH;
use crate::count::Counter;
use crate::kernels::kernel;
use crate::lanes::{Lane, Lanes, Register, Registers, Width, with_lane_type};
use crate::mask::Mask;

/// Sums kept side by side. It is fixed, so that every CPU rounds them alike.
const PARTIAL_SUMS: usize = 8;

/// A buffer of up to one batch of ended fights, and the counts and sums of those that have passed through it.
pub(super) struct EndedColumns<'a> {
    compiled: &'a CompiledFight<'a>,
    level: Level,
    /// The columns of a live batch, and after them the [`OwnColumns`].
    columns: Registers,
    /// How many lanes hold a fight.
    filled: usize,
    /// The columns that are copied from a live batch, since something reads them.
    copied: Vec<Register>,
    own: OwnColumns,
    pub party: PartySums,
    formulas: Runner,
    /// A counter for each measure, or `None` if the ledger counts it by groups.
    pub counters: Vec<Option<Counter>>,
    pub squared_results: f64,
    pub outcomes: Vec<Sums>,
    pub averaged: Vec<Sums>,
}

/// The columns that only ended fights have. Each is there only if it is read.
struct OwnColumns {
    outcome: Option<Register>,
    strikes: Option<Register>,
    duration: Option<Register>,
    elapsed: Option<Register>,
    cleared: Option<Register>,
    /// The slots' last values, apart from the copied columns, in which hit points are raised to 0.
    slots: Vec<(SlotId, Register)>,
}

impl<'a> EndedColumns<'a> {
    /// `counts` says which measures are counted here.
    pub fn new(
        compiled: &'a CompiledFight<'a>,
        level: Level,
        fights: u64,
        counts: impl Fn(&Measure<'_>) -> bool,
    ) -> Self {
        let fight = compiled.fight;
        let mut read = Vec::new();
        let mut counters = Vec::new();
        for (measure, range) in &fight.measures {
            if !counts(measure) {
                counters.push(None);
                continue;
            }
            counters.push(Some(Counter::new(*range, fights)));
            read.extend(measure.reads());
        }
        read.extend(fight.averaged.iter().map(|&output| FightValue::Total(output)));
        let outcomes = &compiled.layout.outcomes;
        if !fight.is_party && (!fight.averaged.is_empty() || !outcomes.is_empty()) {
            read.push(FightValue::Strikes);
        }

        let party = PartySums::new(compiled, &read);
        let mut copied: Vec<Register> =
            outcomes.iter().map(|&(_, column)| column).chain(party.columns_read(compiled)).collect();
        copied.extend(read.iter().filter_map(|&value| building_up(compiled, value)));
        copied.sort_unstable_by_key(|column| (column.width == Width::Bit, column.offset));
        copied.dedup();
        let mut layout = compiled.layout.batch.clone();
        let mut add_if_read = |value, width| read.contains(&value).then(|| layout.add(width, Value::Int(0)));
        let own = OwnColumns {
            outcome: add_if_read(FightValue::Outcome, Width::I16),
            strikes: add_if_read(
                FightValue::Strikes,
                compiled.layout.strikes.map_or(Width::I32, |column| column.width),
            ),
            cleared: add_if_read(FightValue::Cleared, Width::I32),
            duration: add_if_read(FightValue::Duration, Width::F64),
            elapsed: add_if_read(FightValue::Elapsed, Width::F64),
            slots: (fight.slots.keys().filter(|&slot| read.contains(&FightValue::Slot(slot))))
                .map(|slot| (slot, layout.add(compiled.column_in_duel(slot).width, Value::Int(0))))
                .collect(),
        };
        let mut columns = Registers::default();
        layout.reserve(&mut columns);

        Self {
            compiled,
            level,
            columns,
            filled: 0,
            copied,
            own,
            party,
            formulas: Runner::new(level),
            counters,
            squared_results: 0.0,
            outcomes: vec![Sums::default(); if outcomes.is_empty() { 0 } else { fight.rules.outcomes.len() }],
            averaged: vec![Sums::default(); fight.averaged.len()],
        }
    }

    /// Copies the fights in `lanes` to the buffer, which is counted whenever it fills.
    pub fn record(
        &mut self,
        batch: &Registers,
        lanes: &Mask,
        outcome: FightOutcome,
        moment: BatchMoment,
    ) -> Result<()> {
        let is_counting = self.counters.iter().any(Option::is_some) || self.own.strikes.is_some();
        if !is_counting && !self.compiled.fight.is_party {
            return Ok(());
        }
        let own = [
            (self.own.outcome, LaneSource::Constant(Value::Int(outcome as i64))),
            (self.own.strikes, LaneSource::of(batch, moment.strikes)),
            (self.own.duration, LaneSource::of(batch, moment.time)),
            (self.own.elapsed, LaneSource::of(batch, moment.resume)),
            (self.own.cleared, LaneSource::Constant(Value::Int(moment.cleared as i64))),
        ];
        let mut list = [0; BATCH];
        let mut lanes = columns::list(self.level, lanes, &mut list);
        while !lanes.is_empty() {
            let (fitting, rest) = lanes.split_at(lanes.len().min(BATCH - self.filled));
            let slots =
                self.own.slots.iter().map(|&(slot, column)| (column, self.compiled.column_in_duel(slot)));
            let copied = self.copied.iter().map(|&column| (column, column)).chain(slots);
            let copied = copied.map(|(column, source)| (column, LaneSource::Lanes(batch, source)));
            for (column, source) in
                copied.chain(own.iter().filter_map(|&(column, source)| Some((column?, source))))
            {
                columns::gather(&mut self.columns, column, self.filled, source, fitting);
            }
            self.filled += fitting.len();
            if self.filled == BATCH {
                self.count()?;
            }
            lanes = rest;
        }
        Ok(())
    }

    /// Counts the fights in the buffer, and empties it.
    pub fn count(&mut self) -> Result<()> {
        if self.filled == 0 {
            return Ok(());
        }
        self.party.add(self.compiled, self.level, &self.columns, &Mask::first(self.filled));
        self.raise_hp_to_zero();
        self.settle_totals();
        if let Some(column) = self.own.elapsed {
            let fight = self.compiled.fight;
            self.columns.write::<f64>(column).0.iter_mut().for_each(|time| *time = fight.elapsed(*time));
        }
        self.count_measures()?;
        self.add_to_sums();
        self.filled = 0;
        Ok(())
    }

    fn raise_hp_to_zero(&mut self) {
        let hp =
            Team::BOTH.into_iter().filter_map(|team| building_up(self.compiled, FightValue::HpLeft(team)));
        for column in hp.filter(|column| self.copied.contains(column)) {
            with_lane_type!(column.width, T => {
                let zero = T::from_int(0);
                for hp in self.columns.write::<T>(column).0 {
                    *hp = if *hp > zero { *hp } else { zero };
                }
            });
        }
    }

    /// Removes the rounding error that has built up in float totals.
    fn settle_totals(&mut self) {
        let totals = self.compiled.layout.totals.iter().map(|total| total.column);
        for column in totals.filter(|column| column.width == Width::F64 && self.copied.contains(column)) {
            for total in &mut self.columns.write::<f64>(column).0[..self.filled] {
                *total = snap_sum(*total);
            }
        }
    }

    fn count_measures(&mut self) -> Result<()> {
        let Self { compiled, level, filled, ref columns, ref own, ref party, .. } = *self;
        let all = Mask::first(filled);
        let source = |value| {
            party.source(value).unwrap_or_else(|| LaneSource::Lanes(columns, own.column_of(compiled, value)))
        };
        let measures = compiled.fight.measures.iter().zip(&compiled.formulas);
        for (((measure, range), formula), counter) in measures.zip(&mut self.counters) {
            let Some(counter) = counter else { continue };
            // Whatever is measured is counted from the formulas' registers, in the lanes that its range calls for.
            let mut counted = Register { width: Width::of(*range), offset: 0 };
            let registers = &mut self.formulas.machine.registers;
            registers.reserve(BATCH, 0);
            match (measure, formula) {
                (&Measure::Value(value), _) => columns::copy(level, registers, counted, source(value)),
                (&Measure::DownAt(team), _) => {
                    let outcomes = columns.all().lanes(own.column_of(compiled, FightValue::Outcome));
                    let durations = columns.all().lanes(own.column_of(compiled, FightValue::Duration));
                    down_at(team, registers.write(counted).0, outcomes, durations);
                }
                (Measure::Formula(_), formula) => {
                    let formula = formula.as_ref().expect("a formula has a routine");
                    self.formulas.run(formula, &all, |load, to, register| match load {
                        Load::Ended(value) => columns::copy(level, to, register, source(value)),
                        other => unreachable!("a measure does not load {other:?}"),
                    })?;
                    counted = formula.result();
                }
            }
            counter.add(level, self.formulas.registers(), counted, &all, filled);
        }
        Ok(())
    }

    fn add_to_sums(&mut self) {
        let Self { compiled, level, filled, ref columns, .. } = *self;
        if self.outcomes.is_empty() && self.averaged.is_empty() {
            return;
        }
        let [values, results] = [0, BATCH as u32].map(|offset| Register { width: Width::F64, offset });
        let floats = &mut self.formulas.machine.registers;
        floats.reserve(2 * BATCH, 0);
        let load = |floats: &mut Registers, target, column| {
            columns::copy(level, floats, target, LaneSource::Lanes(columns, column));
            floats.write::<f64>(target).0[filled..].fill(0.0);
        };
        if compiled.fight.counts_results() {
            columns::copy(level, floats, results, LaneSource::Constant(Value::Float(0.0)));
            for &(_, column) in &compiled.layout.outcomes {
                columns::update(level, Update::Add, floats, results, columns, column);
            }
            floats.write::<f64>(results).0[filled..].fill(0.0);
        } else {
            load(floats, results, self.own.column_of(compiled, FightValue::Strikes));
        }
        let counts = floats.all().lanes(results);
        self.squared_results += dispatch!(level, simd => kernel!(simd, sum_of_products(counts, counts)));
        let mut sums_of = |column| {
            load(floats, values, column);
            let all = floats.all();
            dispatch!(level, simd => kernel!(simd, sums(all.lanes(values), all.lanes(results))))
        };
        for &(outcome, column) in &compiled.layout.outcomes {
            self.outcomes[usize::from(outcome)].add(sums_of(column));
        }
        for (sums, &output) in self.averaged.iter_mut().zip(&compiled.fight.averaged) {
            sums.add(sums_of(compiled.layout.total(output)));
        }
    }
}

impl OwnColumns {
    /// The column of the buffer that holds `value`.
    fn column_of(&self, compiled: &CompiledFight<'_>, value: FightValue) -> Register {
        let column = match value {
            FightValue::Outcome => self.outcome,
            FightValue::Strikes => self.strikes,
            FightValue::Duration => self.duration,
            FightValue::Elapsed => self.elapsed,
            FightValue::Slot(slot) => {
                self.slots.iter().find(|(own, _)| *own == slot).map(|&(_, column)| column)
            }
            FightValue::Cleared => self.cleared,
            FightValue::HpLeft(_)
            | FightValue::Total(_)
            | FightValue::Standing(_)
            | FightValue::Summed(_) => building_up(compiled, value),
        };
        column.expect("a value that is read has a column")
    }
}

/// The column of a live batch in which a total, or a duellist's hit points left, build up.
fn building_up(compiled: &CompiledFight<'_>, value: FightValue) -> Option<Register> {
    match value {
        FightValue::HpLeft(team) if !compiled.fight.is_party => {
            compiled.fight.duellist(team).hp.map(|hp| compiled.column_in_duel(hp))
        }
        FightValue::Total(output) => Some(compiled.layout.total(output)),
        _ => None,
    }
}

/// Gives each fight its duration if the fighter went down, and else [`NEVER_DOWN`].
fn down_at(team: Team, target: &mut Lanes<f64>, outcomes: &Lanes<i16>, durations: &Lanes<f64>) {
    let [beaten, drawn] = defeats(team).map(|outcome| outcome as i16);
    for lane in 0..BATCH {
        let is_down = (outcomes[lane] == beaten) | (outcomes[lane] == drawn);
        target[lane] = if is_down { durations[lane] } else { NEVER_DOWN };
    }
}

#[inline(always)]
fn sums(values: &Lanes<f64>, results: &Lanes<f64>) -> Sums {
    Sums {
        plain: sum_of_products(values, &[1.0; BATCH]),
        squared: sum_of_products(values, values),
        times_results: sum_of_products(values, results),
    }
}

#[inline(always)]
fn sum_of_products(a: &Lanes<f64>, b: &Lanes<f64>) -> f64 {
    let mut sums = [0.0; PARTIAL_SUMS];
    for (a, b) in a.as_chunks::<PARTIAL_SUMS>().0.iter().zip(b.as_chunks::<PARTIAL_SUMS>().0) {
        for part in 0..PARTIAL_SUMS {
            sums[part] += a[part] * b[part];
        }
    }
    sums.iter().sum()
}
