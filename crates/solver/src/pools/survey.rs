//! What a program asks of each of its pools.

use hitcurve_base::index::Slice;
use hitcurve_program::{ItemId, Operand, PoolQuery, Program, Step, StepId};
use hitcurve_rules::ops::Binary;
use hitcurve_rules::range::Range;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::walk::liveness::Live;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PoolQuestion {
    /// A question about one pool, with bounds on its argument.
    Alone(PoolQuery, Range),
    /// Compares an item of one sorted pool with one of another. Their positions count from 0.
    Paired(Binary, [usize; 2]),
}

/// The questions about a pool or a pair, in the order of their steps.
#[derive(Debug)]
pub(super) struct Script {
    pub items: SmallVec<[ItemId; 2]>,
    pub questions: Vec<PoolQuestion>,
}

/// A step that asks a question of a pool.
#[derive(Clone, Copy, Debug)]
pub(super) struct QuerySite {
    pub pool: StepId,
    /// The argument, or the second pool of a pair.
    pub other: Operand,
    /// The question's position in the pool's script.
    pub position: usize,
}

/// The script of each pool, and the steps that ask, each by its step.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub(super) scripts: FxHashMap<StepId, Script>,
    pub(super) sites: FxHashMap<StepId, QuerySite>,
}

/// A comparison that reads two pools in place of its operands.
#[derive(Clone, Copy)]
pub(crate) struct Pairing {
    /// The two pools, the earlier first.
    pub pools: [StepId; 2],
    question: PoolQuestion,
}

impl Survey {
    /// Finds a program's questions, leaving out those whose answers are not `live`.
    pub fn of(program: &Program<'_>, live: &Slice<StepId, Live>) -> Self {
        let mut survey = Self::default();
        if !has_pools(program) {
            return survey;
        }
        let pairings = pairings(program);
        for (id, node) in program.nodes.iter_enumerated().filter(|(id, _)| live[id.next()].contains(id)) {
            if let Step::OfPool(pool, query, argument) = node.step {
                let question = PoolQuestion::Alone(query, argument.range(&program.nodes));
                survey.add(program, id, &[pool], argument, question);
            } else if let Some(Pairing { pools, question }) = pairings.get(&id) {
                survey.add(program, id, pools, Operand::Rolled(pools[1]), *question);
            }
        }
        survey
    }

    fn add(
        &mut self,
        program: &Program<'_>,
        id: StepId,
        pools: &[StepId],
        other: Operand,
        question: PoolQuestion,
    ) {
        let item = |&pool: &StepId| match program.nodes[pool].step {
            Step::Pool(item, _) => item,
            _ => unreachable!("only a pool is asked"),
        };
        let unasked = || Script { items: pools.iter().map(item).collect(), questions: Vec::new() };
        let script = self.scripts.entry(pools[0]).or_insert_with(unasked);
        self.sites.insert(id, QuerySite { pool: pools[0], other, position: script.questions.len() });
        script.questions.push(question);
    }
}

fn has_pools(program: &Program<'_>) -> bool {
    program.nodes.iter().any(|node| matches!(node.step, Step::Pool(..)))
}

/// The comparisons between two sorted pools of which nothing else is read.
pub(crate) fn pairings(program: &Program<'_>) -> FxHashMap<StepId, Pairing> {
    let mut pairings = FxHashMap::default();
    if !has_pools(program) {
        return pairings;
    }
    let mut partners: FxHashMap<StepId, StepId> = FxHashMap::default();
    let mut read_otherwise: FxHashSet<StepId> = FxHashSet::default();
    for (id, node) in program.nodes.iter_enumerated() {
        let Some(pairing) = pairing(program, &node.step) else {
            node.step.reads(|read| {
                if let Step::OfPool(pool, ..) = program.nodes[read].step {
                    read_otherwise.insert(pool);
                }
            });
            continue;
        };
        let [first, second] = pairing.pools;
        for (pool, partner) in [(first, second), (second, first)] {
            if *partners.entry(pool).or_insert(partner) != partner {
                read_otherwise.insert(pool);
            }
        }
        pairings.insert(id, pairing);
    }
    pairings.retain(|_, pairing| !pairing.pools.iter().any(|pool| read_otherwise.contains(pool)));
    pairings
}

fn pairing(program: &Program<'_>, step: &Step) -> Option<Pairing> {
    let Step::Binary(op, Operand::Rolled(left), Operand::Rolled(right)) = *step else { return None };
    let sorted_item = |id: StepId| match program.nodes[id].step {
        Step::OfPool(pool, PoolQuery::FromTop, Operand::Known(position)) => {
            Some((pool, position.int() as usize - 1))
        }
        _ => None,
    };
    let left = sorted_item(left)?;
    let right = sorted_item(right)?;
    if !op.is_comparison() || left.0 == right.0 {
        return None;
    }
    let (op, first, second) = if left.0 < right.0 { (op, left, right) } else { (op.mirrored(), right, left) };
    Some(Pairing { pools: [first.0, second.0], question: PoolQuestion::Paired(op, [first.1, second.1]) })
}
