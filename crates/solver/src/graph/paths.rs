//! Finds one state's transitions, by depth-first enumeration of the paths from its site.

use hitcurve_base::index::{List, Slice, filled};
use hitcurve_data::value::Value;
use hitcurve_program::{Operand, Program, Step, StepId};
use smallvec::SmallVec;

use super::rolls::Rolls;
use super::sites::first_acting;
use crate::budget::{Budget, Solving, TOO_MUCH};
use crate::distribution::factor::above_zero;
use crate::pools::Dealer;
use crate::scalar::{ControlFlow, execute, read};
use crate::walk::liveness::Live;

/// Each roll or question on a path takes a level of the stack.
const MOST_BRANCHES: usize = 64;
/// The work of looking up the state that a path leads to, in steps.
const ARRIVAL_COST: u64 = 16;

/// Where a path leads.
pub(super) enum Exit {
    /// The site at this position among the exits. The path brings the values that are live there.
    Site(usize),
    /// The end of the trial. The path brings the position of its ending, and then the yields.
    Finish,
}

/// An interpreter that follows every value of each roll, and every reply to each question about a pool.
pub(super) struct Paths<'a> {
    program: &'a Program<'a>,
    live: &'a Slice<StepId, Live>,
    dealer: Dealer<'a>,
    rolls: Rolls,
    /// For each step, the first from it on that does anything.
    first_acting: List<StepId, StepId>,
    /// The value of each step, on the path being followed.
    values: List<StepId, Value>,
    /// The last step taken, which is the one to blame if a path fails.
    pub at: StepId,
}

/// What the paths from one state share.
struct PathSearch<'a> {
    exits: &'a [StepId],
    budget: &'a mut Budget,
    /// The ranks of what a path brings.
    brought: SmallVec<[i64; 8]>,
    /// The steps that have been taken and not yet paid for.
    unpaid: u64,
    arrive: &'a mut dyn FnMut(Exit, &[i64], f64) -> Solving,
}

impl<'a> Paths<'a> {
    pub fn new(program: &'a Program<'a>, live: &'a Slice<StepId, Live>, rolls: Rolls) -> Self {
        let first_acting = first_acting(program, live);
        let values = filled(Value::Int(0), program.nodes.len());
        Self {
            program,
            live,
            dealer: Dealer::new(program, live),
            rolls,
            first_acting,
            values,
            at: StepId::from(0),
        }
    }

    /// Gives the values that are live at `site` these ranks.
    pub fn start_from(&mut self, site: StepId, ranks: &[i64]) {
        for (&id, &rank) in self.live[site].iter().zip(ranks) {
            self.values[id] = self.program.nodes[id].range.low.with_rank(rank);
        }
    }

    /// Hands each path from `site` to `arrive`, with the ranks of what it brings and its chance.
    pub fn follow(
        &mut self,
        site: StepId,
        exits: &[StepId],
        budget: &mut Budget,
        arrive: &mut dyn FnMut(Exit, &[i64], f64) -> Solving,
    ) -> Solving {
        let mut search = PathSearch { exits, budget, brought: SmallVec::new(), unpaid: 0, arrive };
        self.go(site, 1.0, 0, &mut search)?;
        search.budget.spend(1)
    }

    fn go(&mut self, from: StepId, chance: f64, branches: usize, search: &mut PathSearch<'_>) -> Solving {
        if branches > MOST_BRANCHES {
            return Err(TOO_MUCH);
        }
        let program = self.program;
        let mut id = self.first_acting[from];
        search.brought.clear();
        let exit = loop {
            self.at = id;
            search.unpaid += 1;
            let step = &program.nodes[id].step;
            if let Some(position) = search.exits.iter().position(|&exit| exit == id) {
                self.live[id].iter().for_each(|&live| search.brought.push(self.values[live].rank()));
                break Exit::Site(position);
            }
            let next = match step {
                Step::Roll(roll, arguments) => {
                    let arguments: SmallVec<[Value; 3]> =
                        arguments.iter().map(|&argument| read(&self.values, argument)).collect();
                    for &(value, share) in self.rolls.values(id, *roll, &arguments, search.budget)?.iter() {
                        self.values[id] = value;
                        self.go(id.next(), above_zero(chance * share), branches + 1, search)?;
                    }
                    return Ok(());
                }
                Step::OfPool(..) | Step::Binary(..)
                    if !program.items.is_empty() && self.dealer.is_asked_at(id) =>
                {
                    return self.ask(id, chance, branches + 1, search);
                }
                Step::Pool(_, count) => {
                    self.values[id] = read(&self.values, *count);
                    id.next()
                }
                _ => match execute(program, id, &mut self.values)? {
                    ControlFlow::GoTo(next) => next,
                    ControlFlow::Finish(ending, yields) => {
                        search.brought.push(usize::from(program.ending_position(ending)) as i64);
                        search.brought.extend(yields.iter().map(|&value| read(&self.values, value).rank()));
                        break Exit::Finish;
                    }
                    ControlFlow::NeedsInput => unreachable!("only a fight loads, and it has rows of its own"),
                },
            };
            id = self.first_acting[next];
        };
        search.unpaid += ARRIVAL_COST;
        search.budget.pay_for_steps(&mut search.unpaid)?;
        (search.arrive)(exit, &search.brought, chance)
    }

    /// Follows each reply to the question at `id`. It leaves the pools as it found them, for the next path.
    fn ask(&mut self, id: StepId, chance: f64, branches: usize, search: &mut PathSearch<'_>) -> Solving {
        let asking = self.dealer.asking(id, &self.live[id.next()], search.budget)?;
        let [pool, other] = asking.operands.map(Operand::id);
        let partner = other.filter(|_| asking.is_of_pair);
        let before = asking.operands.map(|operand| read(&self.values, operand));
        let replies = asking.replies(&before, search.budget)?;
        let set = |values: &mut Slice<StepId, Value>, id: Option<StepId>, value: Value| {
            id.into_iter().for_each(|id| values[id] = value);
        };
        // The first pool of a pair knows all that is left of both.
        set(&mut self.values, partner, Value::Int(0));
        for reply in replies.iter() {
            set(&mut self.values, pool, reply.pool);
            self.values[id] = reply.answer;
            self.go(id.next(), above_zero(chance * reply.chance), branches, search)?;
        }
        set(&mut self.values, pool, before[0]);
        set(&mut self.values, partner, before[1]);
        Ok(())
    }
}
