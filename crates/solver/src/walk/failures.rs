//! The walks of a run that gave up, so that no other point pays to find out the same.
//!
//! A failure is kept under a digest of all that the walk had read by then. A program with that digest would do the
//! same work and give up at the same step, so it makes no difference which point or thread came first.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::sync::{PoisonError, RwLock};

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{Operand, Program, Step, StepId};
use hitcurve_rules::ops::Binary;
use rustc_hash::FxHashMap;

use super::foresight::{is_coin, span};
use super::liveness::{Live, is_needed};
use super::{WalkFailure, WalkOptions};
use crate::budget::Budget;
use crate::pools::Survey;

/// The walks that gave up, memoised by their [`Digest`].
#[derive(Default)]
pub(crate) struct Failures(RwLock<FxHashMap<u64, WalkFailure>>);

/// What decided a failure.
pub(crate) struct FailureEvidence {
    /// The last step that the walk or its foresight read.
    pub last_step: StepId,
    /// Whether other chances might have led to other work.
    pub chances_matter: bool,
}

impl Failures {
    /// The failure of an earlier walk that this one would repeat, if any.
    pub fn recall(
        &self,
        program: &Program<'_>,
        live: &Slice<StepId, Live>,
        options: WalkOptions,
        budget: Budget,
    ) -> Option<WalkFailure> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if known.is_empty() {
            return None;
        }
        [false, true].into_iter().find_map(|chances_matter| {
            let mut digest = Digest::new(program, live, options, budget, chances_matter);
            program.nodes.keys().find_map(|id| known.get(&digest.after(id)).copied())
        })
    }

    /// Remembers a failure. `budget` is what the walk began with.
    pub fn keep(
        &self,
        program: &Program<'_>,
        live: &Slice<StepId, Live>,
        options: WalkOptions,
        budget: Budget,
        failure: WalkFailure,
        FailureEvidence { last_step, chances_matter }: FailureEvidence,
    ) {
        let mut digest = Digest::new(program, live, options, budget, chances_matter);
        let walked = program.nodes.keys().take_while(|&id| id <= last_step);
        let key = walked.fold(0, |_, id| digest.after(id));
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, failure);
    }
}

/// A running hash of a program's steps, which leaves out the numbers that cannot change a walk's work.
struct Digest<'a> {
    program: &'a Program<'a>,
    live: &'a Slice<StepId, Live>,
    chances_matter: bool,
    hasher: DefaultHasher,
}

impl<'a> Digest<'a> {
    fn new(
        program: &'a Program<'a>,
        live: &'a Slice<StepId, Live>,
        options: WalkOptions,
        budget: Budget,
        chances_matter: bool,
    ) -> Self {
        let mut hasher = DefaultHasher::new();
        (options.with_yields, options.floor.map(f64::to_bits), options.work, budget.left(), chances_matter)
            .hash(&mut hasher);
        if !program.items.is_empty() {
            // How a pool is dealt depends on its item, and on questions that the walk may not have reached.
            format!("{:?}", Survey::of(program, live)).hash(&mut hasher);
            for node in program.items.iter().flat_map(|item| &item.nodes) {
                format!("{:?}{:?}", node.step, node.range).hash(&mut hasher);
            }
        }
        Self { program, live, chances_matter, hasher }
    }

    /// Hashes the next step, and returns the digest so far.
    fn after(&mut self, id: StepId) -> u64 {
        let node = &self.program.nodes[id];
        let is_coin = !self.chances_matter && is_coin(self.program, self.live, id);
        let is_last_shift = self.is_last_shift(id);
        (
            discriminant(&node.step),
            node.may_fail,
            node.blur.to_bits(),
            is_coin,
            is_last_shift,
            &self.live[id.next()],
        )
            .hash(&mut self.hasher);
        let is_needed = is_needed(self.program, self.live, id);
        match &node.step {
            Step::Unary(..) | Step::Binary(..) | Step::Roll(..) if !is_needed => {}
            Step::Binary(_, a, _) if is_last_shift => self.read(*a),
            Step::Unary(op, a) => {
                discriminant(op).hash(&mut self.hasher);
                self.read(Operand::Rolled(*a));
            }
            Step::Binary(op, a, _) if is_coin => (discriminant(op), a.id()).hash(&mut self.hasher),
            Step::Binary(op, a, b) => {
                discriminant(op).hash(&mut self.hasher);
                self.read(*a);
                self.read(*b);
            }
            Step::Roll(roll, arguments) => {
                let is_span = span(self.program, id).is_some();
                (discriminant(roll), is_span).hash(&mut self.hasher);
                if !is_coin && !is_span {
                    arguments.iter().for_each(|&argument| self.read(argument));
                }
            }
            Step::Jump { when, to, carry } => {
                (when, to, &self.live[*to], carry.len()).hash(&mut self.hasher);
                for &(merged, value) in carry {
                    merged.hash(&mut self.hasher);
                    self.read(value);
                }
            }
            Step::Finish { yields, .. } => {
                yields.iter().filter(|value| value.id().is_some()).for_each(|&value| self.read(value));
            }
            Step::Fail(fault) => discriminant(fault).hash(&mut self.hasher),
            Step::Pool(_, operand) | Step::OfPool(_, _, operand) => self.read(*operand),
            Step::Load(_) | Step::Label | Step::Merged | Step::Removed => {}
            Step::Lookup(lookup) => {
                self.read(Operand::Rolled(lookup.code));
                lookup.low.hash(&mut self.hasher);
                lookup.values.iter().for_each(|&value| self.read(Operand::Known(value)));
            }
        }
        self.hasher.finish()
    }

    fn read(&mut self, operand: Operand) {
        operand.id().hash(&mut self.hasher);
        match operand {
            Operand::Known(value) => (discriminant(&value), value.bits()).hash(&mut self.hasher),
            Operand::Rolled(id) => {
                // A span is one state however wide, so its ends count only from here.
                span(self.program, id)
                    .map(|span| [span.low, span.high].map(Value::bits))
                    .hash(&mut self.hasher);
            }
        }
    }

    /// Whether the step only shifts an int on its way into a `Finish`, which keeps every state apart.
    fn is_last_shift(&self, id: StepId) -> bool {
        let node = &self.program.nodes[id];
        let next = self.program.nodes.get(id.next()).map(|next| &next.step);
        matches!(node.step, Step::Binary(Binary::Add | Binary::Subtract, _, Operand::Known(Value::Int(_))))
            && !node.may_fail
            && matches!(next, Some(Step::Finish { .. }))
    }
}

#[cfg(test)]
mod tests {
    use hitcurve_base::source::Place;
    use hitcurve_program::specialise;
    use hitcurve_rules::Rules;

    use super::*;
    use crate::budget::WORK;
    use crate::walk::liveness::live_before;
    use crate::walk::walk;

    fn count_failures(points: &[(&str, &str, &str)]) -> usize {
        let failures = Failures::default();
        for (base, test, bonus) in points {
            let text = format!(
                "outcomes hit\noutput damage: float\nlet base = {base}\nlet m = 1.0
                for i in 1 to 24 {{ if {test} {{ m *= 1 + i / 101 }} }}\ndamage = base * m + {bonus}\nresult hit"
            );
            let rules = Rules::parse(&Place::whole("test", text)).unwrap();
            let program = specialise(&rules, &[], Default::default(), None).unwrap();
            let options = WalkOptions { with_yields: true, floor: None, work: WORK };
            let known = failures.0.read().unwrap().len();
            let mut budget = Budget::of(WORK);
            let live = live_before(&program, true, &mut budget).ok().unwrap();
            if failures.recall(&program, &live, options, budget).is_none() {
                assert!(walk(&program, options, &failures).is_err());
                assert_eq!(failures.0.read().unwrap().len(), known + 1);
            }
        }
        failures.0.into_inner().unwrap().len()
    }

    #[test]
    fn points_that_would_fail_alike_are_walked_once() {
        assert_eq!(count_failures(&[("d6", "chance(0.3)", "1"), ("d8", "chance(0.4)", "2")]), 1);
        assert_eq!(count_failures(&[("d6", "d20 > 5", "1"), ("d6", "d20 > 9", "1")]), 1);
        assert_eq!(count_failures(&[("2d6", "d20 > 5", "1"), ("2d8", "d20 > 5", "1")]), 2);
    }
}
