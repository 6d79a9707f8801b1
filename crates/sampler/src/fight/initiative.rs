//! Turns in each fight's own order. Fighters are offered their turn in rotation, and each takes it in the lanes that
//! have come to its rank.

use fearless_simd::dispatch;
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, Fight, FighterId, Kind, time_after};

use super::columns;
use super::columns::{LaneSource, Update, all_or_none};
use super::layout::{ColumnLayout, Queue};
use super::live_batches::{Batch, LiveBatches};
use super::loads::Subject;
use super::player::Player;
use crate::kernels::{self, kernel};
use crate::lanes::{Register, Registers, TapeOperand, Width};
use crate::mask::Mask;

/// The rank of one who has left the order.
const UNRANKED: i16 = -1;

/// Up to so many lanes are quicker one by one.
const FEW_LANES: u64 = 24;

/// A timetable in which all act in every round.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rounds {
    start: f64,
    delay: f64,
    strikes: u64,
}

impl Rounds {
    /// `None` unless all roll initiative, and have the same times.
    pub fn of(fight: &Fight<'_>) -> Option<Self> {
        let of_kind = |kind: &Kind<'_>| match kind.every {
            Delay::Fixed(delay) if kind.initiative.is_some() && kind.strikes > 0 => {
                Some(Self { start: kind.start, delay, strikes: kind.strikes })
            }
            _ => None,
        };
        let first = of_kind(&fight.kinds.raw[0])?;
        fight.kinds.iter().all(|kind| of_kind(kind) == Some(first)).then_some(first)
    }

    /// How many are played before the strikes or the time run out.
    fn most(self, fight: &Fight<'_>) -> u64 {
        let times = std::iter::successors(Some(self.start), |&time| Some(time_after(time, self.delay)));
        let could_end = fight.is_past_limit(self.start + (self.strikes + 1) as f64 * self.delay * 2.0);
        if could_end {
            times.take(self.strikes as usize).take_while(|&time| !fight.is_past_limit(time)).count() as u64
        } else {
            self.strikes
        }
    }
}

impl Player<'_> {
    /// Rolls each fighter's initiative, and gives it its rank: how many go before it.
    pub fn roll_initiative(&mut self, batch: &mut Batch, time: TapeOperand) -> Result<()> {
        let compiled = self.compiled;
        let (mut layout, mut rolled) = (ColumnLayout::default(), Registers::default());
        let ranked =
            self.order.iter().filter_map(|&fighter| Some((fighter, compiled.layout.fighters[fighter].rank?)));
        let ranked: Vec<(FighterId, Register, Register)> = ranked
            .map(|(fighter, rank)| (fighter, rank, layout.add(compiled.initiative_width, Value::Int(0))))
            .collect();
        layout.reserve(&mut rolled);
        let last = if compiled.initiative_width == Width::F64 {
            Value::Float(f64::MIN)
        } else {
            Value::Int(i16::MIN.into())
        };
        for (position, &(fighter, rank, own)) in ranked.iter().enumerate().filter(|_| batch.live.has_any()) {
            let routine = compiled.kinds[compiled.fight.fighters[fighter]]
                .initiative
                .as_ref()
                .expect("who has a rank rolls");
            // One who is down may be raised, but its slots may be past what a program expects.
            let lanes = self.standing(batch, fighter);
            let result = self.evaluate(routine, &batch.columns, &lanes, Subject::of(fighter, time))?;
            columns::copy(self.level, &mut rolled, own, LaneSource::Constant(last));
            columns::update_where(
                self.level,
                Update::Replace,
                &mut rolled,
                own,
                self.formulas.source(result),
                Some(&lanes),
            );
            columns::copy(self.level, &mut batch.columns, rank, LaneSource::Constant(Value::Int(0)));
            for &(_, earlier_rank, earlier) in &ranked[..position] {
                let is_ahead = columns::less(self.level, (&rolled, earlier), (&rolled, own));
                columns::add_where(self.level, &mut batch.columns, earlier_rank, &is_ahead, 1);
                columns::add_where(self.level, &mut batch.columns, rank, &!is_ahead, 1);
            }
        }
        if let Some(Queue { position, length, rounds, .. }) = compiled.layout.queue {
            for (column, first) in [(position, ranked.len()), (length, ranked.len()), (rounds, 0)] {
                columns::copy(
                    self.level,
                    &mut batch.columns,
                    column,
                    LaneSource::Constant(Value::Int(first as i64)),
                );
            }
        }
        Ok(())
    }

    /// Plays a wave to its end. A fight begins its next round as soon as it is through one, so that none waits for
    /// the fight whose order fits the rotation worst.
    pub fn play_in_rounds(&mut self, live_batches: &mut LiveBatches, rounds: Rounds) -> Result<()> {
        let queue = self.compiled.layout.queue.expect("who rolls initiative has a queue");
        let most = rounds.most(self.compiled.fight);
        while !live_batches.batches.is_empty() {
            for batch in &mut live_batches.batches {
                self.close_ranks(batch, queue);
                let time = self.begin_rounds(batch, queue, rounds, most)?;
                self.offer_turns(batch, queue, |player, batch, fighter, lanes| {
                    player.take_turn_at(batch, fighter, lanes, time)?;
                    player.stop_decided(batch);
                    Ok(())
                })?;
                self.end_decided(batch, self.moment(time, time, time))?;
            }
            self.compact(live_batches);
        }
        Ok(())
    }

    /// Begins the next round where one is through, or ends the fight after the `most`. Returns the time on the clock.
    fn begin_rounds(
        &mut self,
        batch: &mut Batch,
        queue: Queue,
        rounds: Rounds,
        most: u64,
    ) -> Result<TapeOperand> {
        let Queue { position, length, time, .. } = queue;
        let all = batch.columns.all();
        let through = columns::equal(self.level, all.lanes(position), all.lanes(length)) & batch.live;
        let spent = through
            & !columns::at_most(self.level, &batch.columns, queue.rounds, Value::Int(most as i64 - 1));
        if spent.has_any() {
            let last = self.on_the_clock(batch, TapeOperand::Register(time));
            self.end_undecided(
                batch,
                spent,
                |_, _, _| all_or_none(most == rounds.strikes),
                self.moment(last, last, last),
            )?;
        }
        columns::update_where(
            self.level,
            Update::Replace,
            &mut batch.columns,
            position,
            LaneSource::Constant(Value::Int(0)),
            Some(&through),
        );
        if self.compiled.reads_time {
            let are_first = columns::at_most(self.level, &batch.columns, queue.rounds, Value::Int(0));
            let times = batch.columns.write::<f64>(time).0;
            dispatch!(self.level, simd => kernel!(simd, {
                kernels::change_where(simd, times, &through, |_, time| time_after(time, rounds.delay));
                kernels::change_where(simd, times, &are_first, |_, _| rounds.start);
            }));
        }
        columns::add_where(self.level, &mut batch.columns, queue.rounds, &through, 1);
        Ok(self.on_the_clock(batch, TapeOperand::Register(time)))
    }

    /// Has all who stand `take` one turn each, in their fights' own order.
    pub fn play_by_rank(
        &mut self,
        batch: &mut Batch,
        take: impl Fn(&mut Self, &mut Batch, FighterId, Mask) -> Result<()>,
    ) -> Result<()> {
        let queue = self.compiled.layout.queue.expect("who rolls initiative has a queue");
        self.close_ranks(batch, queue);
        columns::copy(self.level, &mut batch.columns, queue.position, LaneSource::Constant(Value::Int(0)));
        while self.offer_turns(batch, queue, &take)? {}
        Ok(())
    }

    /// Goes round the fighters once. Returns whether any lane came to one's rank.
    fn offer_turns(
        &mut self,
        batch: &mut Batch,
        queue: Queue,
        take: impl Fn(&mut Self, &mut Batch, FighterId, Mask) -> Result<()>,
    ) -> Result<bool> {
        let mut has_moved = false;
        for at in 0..self.order.len() {
            let (fighter, all) = (self.order[at], batch.columns.all());
            let rank = self.compiled.layout.fighters[fighter].rank.expect("all have a rank or none");
            let due = columns::equal(self.level, all.lanes(rank), all.lanes(queue.position)) & batch.live;
            if due.has_any() {
                has_moved = true;
                columns::add_where(self.level, &mut batch.columns, queue.position, &due, 1);
                let lanes = due & self.standing(batch, fighter);
                if lanes.has_any() {
                    take(self, batch, fighter, lanes)?;
                }
            }
        }
        Ok(has_moved)
    }

    /// Takes the fallen out of the order, unless they may be raised, so that no lane waits for their turns.
    fn close_ranks(&mut self, batch: &mut Batch, queue: Queue) {
        let fighters = &self.compiled.layout.fighters;
        let ranks = || self.order.iter().filter_map(|&fighter| Some((fighter, fighters[fighter].rank?)));
        for (fighter, rank) in ranks().filter(|_| !self.compiled.may_revive) {
            let down = batch.live ^ self.standing(batch, fighter);
            if !down.has_any() {
                continue;
            }
            let leaving =
                down & !columns::at_most(self.level, &batch.columns, rank, Value::Int(UNRANKED.into()));
            if !leaving.has_any() {
                continue;
            }
            let places = || ranks().map(|(_, rank)| rank).chain([queue.position, queue.length]);
            if columns::count(self.level, &leaving) <= FEW_LANES {
                for &lane in columns::list(self.level, &leaving, &mut [0; _]) {
                    let gap = std::mem::replace(
                        &mut batch.columns.write::<i16>(rank).0[usize::from(lane)],
                        UNRANKED,
                    );
                    for column in places() {
                        let place = &mut batch.columns.write::<i16>(column).0[usize::from(lane)];
                        *place -= i16::from(*place > gap);
                    }
                }
                continue;
            }
            // No rank is above this where the fighter stays.
            let mut gaps = [i16::MAX; _];
            let own = batch.columns.write::<i16>(rank).0;
            columns::blend_lanes(self.level, &mut gaps, own, &leaving);
            columns::blend_lanes(self.level, own, &[UNRANKED; _], &leaving);
            dispatch!(self.level, simd => kernel!(simd, {
                for column in places() {
                    let places = batch.columns.write::<i16>(column).0;
                    places.iter_mut().zip(&gaps).for_each(|(place, gap)| *place = place.wrapping_sub(i16::from(*place > *gap)));
                }
            }));
        }
    }
}
