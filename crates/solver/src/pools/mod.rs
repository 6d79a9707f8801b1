//! Answers the questions about a [pool](hitcurve_program::Step::Pool) without listing its rolls.
//!
//! A pool is a value of the walk like any other, and that value is what is known of its roll. At first that is its
//! count. Each question gives an answer, and leaves in the pool only what later questions need. So a question may
//! stand on any branch, and states merge as soon as their pasts no longer matter.
//!
//! | Part | Job |
//! |---|---|
//! | `survey` | Finds the questions about each pool, and the pools that are only paired off. |
//! | `faces` | The faces of an item, from a walk of its program. |
//! | `deal` | Replies to a question from what is known, and keeps the reply for all pools of the kind. |
//! | `counts` | For a pool that is only counted: deals just the faces that a question names. |
//! | `joint` | For any other: the answers to all its questions at once, dealt face by face. |
//! | `pairs` | Deals two sorted pools together, and keeps only the winner of each pair. |
//! | `totals` | The chances of a run of ints, in an array. |
//! | `sequel` | Takes the arithmetic after a question in one step with it. |

mod counts;
mod deal;
mod faces;
mod joint;
mod pairs;
pub(crate) mod sequel;
mod survey;
mod totals;

use std::cell::RefCell;
use std::rc::Rc;

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{ItemId, Operand, Program, StepId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::{Budget, Solving};
use crate::walk::liveness::Live;
use deal::{Deal, PoolReply};
use faces::FaceDistribution;

pub(super) use survey::{Survey, pairings};

/// Answers for the pools of one program.
pub(super) struct Dealer<'a> {
    items: &'a Slice<ItemId, Program<'a>>,
    survey: Survey,
    deals: Vec<RefCell<Deal>>,
    /// Which of `deals` serves each pool that has been asked.
    served: FxHashMap<StepId, usize>,
}

/// One step's question.
pub(super) struct Asking<'a> {
    /// The pool, and then the argument or the pool that it is paired with.
    pub operands: [Operand; 2],
    pub is_of_pair: bool,
    deal: &'a RefCell<Deal>,
    position: usize,
    is_last: bool,
}

impl<'a> Dealer<'a> {
    pub fn new(program: &'a Program<'a>, live: &Slice<StepId, Live>) -> Self {
        Self::with_items(program, live, &program.items)
    }

    fn with_items(
        program: &Program<'_>,
        live: &Slice<StepId, Live>,
        items: &'a Slice<ItemId, Program<'a>>,
    ) -> Self {
        Self { items, survey: Survey::of(program, live), deals: Vec::new(), served: FxHashMap::default() }
    }

    pub fn is_asked_at(&self, id: StepId) -> bool {
        self.survey.sites.contains_key(&id)
    }

    /// The question of the step `id`. `after` is what is live after the step.
    pub fn asking(&mut self, id: StepId, after: &[StepId], budget: &mut Budget) -> Solving<Asking<'_>> {
        let site = self.survey.sites[&id];
        let deal = match self.served.get(&site.pool) {
            Some(&deal) => deal,
            None => self.serve(site.pool, budget)?,
        };
        Ok(Asking {
            operands: [Operand::Rolled(site.pool), site.other],
            is_of_pair: self.survey.scripts[&site.pool].items.len() > 1,
            deal: &self.deals[deal],
            position: site.position,
            is_last: !after.contains(&site.pool),
        })
    }

    /// Finds or makes a pool's deal. The turns of a loop roll like pools and ask them the same, so they share one.
    fn serve(&mut self, pool: StepId, budget: &mut Budget) -> Solving<usize> {
        let script = &self.survey.scripts[&pool];
        let distributions = script.items.iter().map(|&item| FaceDistribution::of(item, self.items, budget));
        let distributions = distributions.collect::<Solving<SmallVec<[FaceDistribution; 2]>>>()?;
        budget.spend(self.deals.len() / 8)?;
        let alike =
            self.deals.iter().position(|deal| deal.borrow().is_for(&distributions, &script.questions));
        let deal = alike.unwrap_or(self.deals.len());
        if alike.is_none() {
            self.deals.push(RefCell::new(Deal::new(distributions, script.questions.clone(), budget)?));
        }
        self.served.insert(pool, deal);
        Ok(deal)
    }
}

impl Asking<'_> {
    /// Each reply to the question, for these `values` of its operands.
    pub fn replies(&self, values: &[Value], budget: &mut Budget) -> Solving<Rc<[PoolReply]>> {
        self.deal.borrow_mut().replies(self.position, self.is_last, values[0].int(), values[1], budget)
    }
}
