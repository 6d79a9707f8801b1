//! Solves a region from one known state by depth-first enumeration of its paths. Where only pools are rolled and
//! their answers are few, that is far quicker than carrying distributions.

use std::ops::Range;

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{Operand, Program, Step, StepId};
use hitcurve_rules::EndingId;

use super::Dealer;
use crate::budget::{Budget, Solving, TOO_MUCH};
use crate::distribution::factor::above_zero;
use crate::scalar::{ControlFlow, execute, read};
use crate::walk::liveness::Live;

/// Past so many paths, merging states is likely to pay.
const MOST_PATHS: usize = 256;
/// Each question on a path takes a level of the stack.
const MOST_QUESTIONS: usize = 64;

/// Where a path leads, and the values that it brings there.
pub(crate) enum Exit<'a> {
    Finish(EndingId, &'a [Value]),
    /// The path leaves the region, with the values that are live after it.
    Onward(&'a [Value]),
}

/// An interpreter that follows every reply to each question.
pub(crate) struct Paths<'a, 'd> {
    pub program: &'a Program<'a>,
    pub live: &'a Slice<StepId, Live>,
    pub dealer: &'a mut Dealer<'d>,
    pub budget: &'a mut Budget,
    /// The value of each step of the program, on the path being followed.
    pub values: &'a mut Slice<StepId, Value>,
}

/// What the paths of one enumeration share.
struct PathSearch<'a> {
    end: StepId,
    paths: usize,
    brought: Vec<Value>,
    arrive: &'a mut dyn FnMut(Exit<'_>, f64) -> Solving,
}

impl Paths<'_, '_> {
    /// Hands each path from `state` to `arrive`. Gives up at a plain roll, or if the paths are many.
    pub fn follow(
        &mut self,
        steps: Range<StepId>,
        state: &[Value],
        arrive: &mut dyn FnMut(Exit<'_>, f64) -> Solving,
    ) -> Solving {
        for (&id, &value) in self.live[steps.start].iter().zip(state) {
            self.values[id] = value;
        }
        self.go(
            steps.start,
            1.0,
            0,
            &mut PathSearch { end: steps.end, paths: 0, brought: Vec::new(), arrive },
        )
    }

    fn go(&mut self, mut id: StepId, chance: f64, questions: usize, search: &mut PathSearch<'_>) -> Solving {
        let mut ending = None;
        search.brought.clear();
        while id < search.end && ending.is_none() {
            self.budget.spend(1)?;
            let node = &self.program.nodes[id];
            let mut next = id.next();
            let steers = matches!(node.step, Step::Jump { .. } | Step::Finish { .. } | Step::Fail(_));
            match &node.step {
                _ if !steers && !node.may_fail && !self.live[next].contains(&id) => {}
                Step::OfPool(..) | Step::Binary(..) if self.dealer.is_asked_at(id) => {
                    return self.branch(id, chance, questions + 1, search);
                }
                Step::Pool(_, count) => self.values[id] = read(self.values, *count),
                _ => match execute(self.program, id, self.values)? {
                    ControlFlow::GoTo(to) => next = to,
                    ControlFlow::Finish(reached, yields) => {
                        search.brought.extend(yields.iter().map(|&value| read(self.values, value)));
                        ending = Some(reached);
                    }
                    ControlFlow::NeedsInput => return Err(TOO_MUCH),
                },
            }
            id = next;
        }
        search.paths += 1;
        match ending {
            _ if search.paths > MOST_PATHS => Err(TOO_MUCH),
            Some(ending) => (search.arrive)(Exit::Finish(ending, &search.brought), chance),
            None => {
                search.brought.extend(self.live[search.end].iter().map(|&id| self.values[id]));
                (search.arrive)(Exit::Onward(&search.brought), chance)
            }
        }
    }

    /// Follows each reply to the question at `id`. It leaves the pools as it found them, for the next path.
    fn branch(&mut self, id: StepId, chance: f64, questions: usize, search: &mut PathSearch<'_>) -> Solving {
        if questions > MOST_QUESTIONS {
            return Err(TOO_MUCH);
        }
        let asking = self.dealer.asking(id, &self.live[id.next()], self.budget)?;
        let [pool, other] = asking.operands.map(Operand::id);
        let partner = other.filter(|_| asking.is_of_pair);
        let before = asking.operands.map(|operand| read(self.values, operand));
        let replies = asking.replies(&before, self.budget)?;
        let set = |values: &mut Slice<StepId, Value>, id: Option<StepId>, value: Value| {
            id.into_iter().for_each(|id| values[id] = value);
        };
        // The first pool of a pair knows all that is left of both.
        set(self.values, partner, Value::Int(0));
        for reply in replies.iter() {
            set(self.values, pool, reply.pool);
            self.values[id] = reply.answer;
            self.go(id.next(), above_zero(chance * reply.chance), questions, search)?;
        }
        set(self.values, pool, before[0]);
        set(self.values, partner, before[1]);
        Ok(())
    }
}
