//! Picks a move's targets. Candidates are looked at one after another, each in all lanes at once.

use fearless_simd::{Level, dispatch};
use hitcurve_base::error::Result;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{FighterId, Score, Team};
use hitcurve_rules::Reach;
use hitcurve_rules::tactics::TargetRule;

use super::columns;
use super::columns::{LaneSource, Update};
use super::compile::CompiledMove;
use super::layout::WORK;
use super::live_batches::Batch;
use super::loads::Subject;
use super::player::{Chosen, Player};
use super::routine::Routine;
use crate::batch::BATCH;
use crate::kernels::{kernel, pack};
use crate::lanes::{Register, Width};
use crate::mask::Mask;

impl Player<'_> {
    /// Fills `chosen` with the move's targets in `lanes`, in their line-up. Returns the lanes in which it is made.
    pub fn pick_targets(
        &mut self,
        batch: &mut Batch,
        one: &CompiledMove<'_>,
        lanes: Mask,
        subject: Subject<'_>,
        chosen: &mut Chosen,
    ) -> Result<Mask> {
        let (reach, rule) = (one.source.reach, one.source.rule);
        let team = self.compiled.fight.kind_of(subject.fighter).team;
        let lanes = self.lanes_to_try(batch, one, lanes, subject, chosen)?;
        chosen.clear();
        if reach == Reach::Nobody || !lanes.has_any() {
            return Ok(lanes);
        }
        let search = Search {
            side: if reach.is_on_allies() { team } else { team.other() },
            is_for_fallen: reach == Reach::Fallen,
            is_for_first: rule == TargetRule::First && !reach.is_area(),
            is_by_hit_points: matches!(one.source.score, Some(Score::HitPoints))
                && !reach.is_area()
                && !one.source.reads_target,
            test: one.test.as_ref().filter(|_| one.source.reads_target),
        };
        self.find_candidates(batch, &search, lanes, subject, chosen)?;
        match rule {
            _ if reach.is_area() => {}
            TargetRule::Random if one.score.is_some() => self.pick_by_weight(batch, one, subject, chosen)?,
            TargetRule::First => {}
            _ if chosen.len() < 2 => {}
            TargetRule::Random => self.pick_evenly(&lanes, chosen),
            TargetRule::Least | TargetRule::Most => self.pick_by_score(batch, one, subject, chosen)?,
        }
        Ok(dispatch!(self.level, simd => {
            let (mut made, mut kept) = (Mask::NONE, 0);
            for at in 0..chosen.len() {
                if !chosen[at].1.is_empty(simd) {
                    made = made.or(simd, &chosen[at].1);
                    chosen.swap(kept, at);
                    kept += 1;
                }
            }
            chosen.truncate(kept);
            made
        }))
    }

    /// Makes the move's counts, and returns the `lanes` that pass a test which is one for all candidates. `found` is only
    /// memory.
    pub fn lanes_to_try(
        &mut self,
        batch: &mut Batch,
        one: &CompiledMove<'_>,
        lanes: Mask,
        subject: Subject<'_>,
        found: &mut Chosen,
    ) -> Result<Mask> {
        self.count_fighters(batch, one, &lanes, subject, found)?;
        match one.test.as_ref().filter(|_| !one.source.reads_target || one.source.reach == Reach::Nobody) {
            Some(test) => self.holds(test, &batch.columns, &lanes, subject),
            None => Ok(lanes),
        }
    }

    /// Fills `found` with each candidate, and the `lanes` in which it is one.
    fn find_candidates(
        &mut self,
        batch: &mut Batch,
        search: &Search<'_>,
        mut lanes: Mask,
        subject: Subject<'_>,
        found: &mut Chosen,
    ) -> Result<()> {
        let side = self.compiled.fight.side(search.side, self.wave);
        // So that a long line is not searched from its start at every turn.
        while !self.compiled.may_revive
            && side
                .get(batch.fallen_ahead[search.side])
                .is_some_and(|&first| !self.standing(batch, first).has_any())
        {
            batch.fallen_ahead[search.side] += 1;
        }
        found.clear();
        // Of like fighters who are unhurt, the first wins every tie.
        let skips_unhurt = search.is_by_hit_points && self.compiled.falls_by_hit_points;
        let mut at = batch.fallen_ahead[search.side];
        while let Some(&candidate) = side.get(at) {
            let last = if skips_unhurt && self.are_unhurt_from(candidate) {
                self.compiled.last_alike[candidate]
            } else {
                candidate
            };
            at += 1 + usize::from(last) - usize::from(candidate);
            let standing = self.standing_in(batch, candidate);
            let mut its = if search.is_for_fallen { lanes & !*standing } else { lanes & *standing };
            if !its.has_any() {
                continue;
            }
            if let Some(test) = search.test {
                its = self.holds(
                    test,
                    &batch.columns,
                    &its,
                    Subject { targets: &[(candidate, its)], ..subject },
                )?;
            }
            if search.test.is_none() || its.has_any() {
                found.push((candidate, its));
            }
            if search.is_for_first {
                lanes = lanes ^ its;
                if !lanes.has_any() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Fills the registers of the move's counts. `found` is only memory.
    fn count_fighters(
        &mut self,
        batch: &mut Batch,
        one: &CompiledMove<'_>,
        lanes: &Mask,
        subject: Subject<'_>,
        found: &mut Chosen,
    ) -> Result<()> {
        let team = self.compiled.fight.kind_of(subject.fighter).team;
        for (count, test) in one.source.counts.iter().zip(&one.counts) {
            let side = if count.is_of_foes { team.other() } else { team };
            let search = Search {
                side,
                is_for_fallen: false,
                is_for_first: false,
                is_by_hit_points: false,
                test: test.as_ref(),
            };
            self.find_candidates(batch, &search, *lanes, subject, found)?;
            self.count_in(self.compiled.layout.variable(count.variable), found);
        }
        Ok(())
    }

    /// Sets a scratch register to how many of the `candidates` each lane has.
    fn count_in(&mut self, register: Register, candidates: &Chosen) {
        columns::copy(self.level, &mut self.scratch, register, LaneSource::Constant(Value::Int(0)));
        for (_, lanes) in candidates {
            columns::add_where(self.level, &mut self.scratch, register, lanes, 1);
        }
    }

    /// Leaves each lane to its candidate with the least score, or the greatest.
    fn pick_by_score(
        &mut self,
        batch: &Batch,
        one: &CompiledMove<'_>,
        subject: Subject<'_>,
        candidates: &mut Chosen,
    ) -> Result<()> {
        let mut has_best = Mask::NONE;
        for (candidate, lanes) in candidates.iter_mut() {
            let score = match &one.score {
                Some(score) => {
                    let subject = Subject { targets: &[(*candidate, *lanes)], ..subject };
                    let result = self.evaluate(score, &batch.columns, lanes, subject)?;
                    (self.formulas.registers(), result)
                }
                None => (&batch.columns, self.hit_points(*candidate)),
            };
            let best = Register { width: score.1.width, offset: WORK[0] };
            columns::keep_best(
                self.level,
                one.source.rule == TargetRule::Least,
                (&mut self.scratch, best),
                score,
                lanes,
                &mut has_best,
            );
        }
        keep_last(self.level, candidates);
        Ok(())
    }

    fn hit_points(&self, fighter: FighterId) -> Register {
        let slot =
            self.compiled.fight.kind_of(fighter).hp.expect("only hit points are a score without a formula");
        self.compiled.layout.column(fighter, slot)
    }

    /// Leaves each of `lanes` to one of its candidates, all being as likely.
    fn pick_evenly(&mut self, lanes: &Mask, candidates: &mut Chosen) {
        let [counts, to_pass] = WORK.map(|offset| Register { width: Width::I16, offset });
        self.count_in(counts, candidates);
        let (drawn, others) = self.scratch.write::<i16>(to_pass);
        let roller = &mut self.formulas.machine.roller;
        dispatch!(self.level, simd => kernel!(simd, roller.below_each(simd, drawn, others.lanes(counts), lanes)));
        for (_, lanes) in candidates {
            let is_reached = columns::equal(self.level, self.scratch.all().lanes(to_pass), &[0; BATCH]);
            columns::add_where(self.level, &mut self.scratch, to_pass, lanes, (-1i16).cast_unsigned());
            *lanes = *lanes & is_reached;
        }
    }

    /// Leaves each lane to one of its candidates in proportion to their scores, by reservoir sampling.
    fn pick_by_weight(
        &mut self,
        batch: &Batch,
        one: &CompiledMove<'_>,
        subject: Subject<'_>,
        candidates: &mut Chosen,
    ) -> Result<()> {
        let score = one.score.as_ref().expect("weights are a formula");
        let [totals, weights] = WORK.map(|offset| Register { width: Width::F64, offset });
        columns::copy(self.level, &mut self.scratch, totals, LaneSource::Constant(Value::Float(0.0)));
        for (candidate, lanes) in candidates.iter_mut() {
            let result = self.evaluate(
                score,
                &batch.columns,
                lanes,
                Subject { targets: &[(*candidate, *lanes)], ..subject },
            )?;
            columns::copy(self.level, &mut self.scratch, weights, self.formulas.source(result));
            *lanes = *lanes & !columns::at_most(self.level, &self.scratch, weights, Value::Float(0.0));
            columns::update_where(
                self.level,
                Update::Add,
                &mut self.scratch,
                totals,
                self.formulas.source(result),
                Some(lanes),
            );
            let [totals, weights] =
                [totals, weights].map(|register| self.scratch.all().lanes::<f64>(register));
            let (roller, mut draws) = (&mut self.formulas.machine.roller, [0.0; BATCH]);
            *lanes = *lanes
                & dispatch!(self.level, simd => kernel!(simd, {
                    roller.uniform(simd, &mut draws, 0.0, 1.0);
                    pack::<u64>(|lane| draws[lane] <= weights[lane] / totals[lane])
                }));
        }
        keep_last(self.level, candidates);
        Ok(())
    }
}

/// Which fighters are candidates.
struct Search<'s> {
    side: Team,
    is_for_fallen: bool,
    /// Whether each lane needs only its first.
    is_for_first: bool,
    /// Whether one is picked by its hit points alone.
    is_by_hit_points: bool,
    test: Option<&'s Routine<'s>>,
}

/// Leaves each lane to the last of the `candidates` that has it.
fn keep_last(level: Level, candidates: &mut Chosen) {
    dispatch!(level, simd => {
        let mut taken = Mask::NONE;
        for (_, lanes) in candidates.iter_mut().rev() {
            (*lanes, taken) = (lanes.without(simd, &taken), taken.or(simd, lanes));
        }
    })
}
