//! Finds the regions of a program that have the same steps, as the turns of a loop that rolls pools do.

use std::ops::Range;

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{Operand, PoolQuery, Program, Step, StepId};
use rustc_hash::FxHashMap;

use crate::walk::liveness::Live;

const FEWEST_ALIKE: usize = 4;

/// A run of steps that no jump leads into or out of.
#[derive(Hash)]
pub(crate) struct Region {
    pub steps: Range<StepId>,
    /// Regions of one kind have the same steps.
    pub kind: usize,
    /// Whether there are enough of its kind to be worth a walk for each state.
    pub is_repeated: bool,
}

/// The program's regions in order; none unless some are repeated.
pub(crate) fn regions(program: &Program<'_>, live: &Slice<StepId, Live>) -> Vec<Region> {
    if program.items.len() < FEWEST_ALIKE {
        return Vec::new();
    }
    let cuts = cuts(program, live);
    let mut kinds: FxHashMap<Vec<u64>, usize> = FxHashMap::default();
    let mut regions = Vec::new();
    let mut words = Vec::new();
    for (&start, &end) in cuts.iter().zip(cuts.iter().skip(1)) {
        words.clear();
        let mut encoder = RegionEncoder { program, start, before: &live[start], words: &mut words };
        encoder.steps(program, start..end);
        live[end].iter().for_each(|&id| encoder.id(id));
        let kind = kinds.get(&words).copied().unwrap_or(kinds.len());
        if kind == kinds.len() {
            kinds.insert(words.clone(), kind);
        }
        regions.push(Region { steps: start..end, kind, is_repeated: false });
    }
    let mut alike = vec![0; kinds.len()];
    regions.iter().for_each(|region| alike[region.kind] += 1);
    regions.iter_mut().for_each(|region| region.is_repeated = alike[region.kind] >= FEWEST_ALIKE);
    if regions.iter().any(|region| region.is_repeated) { regions } else { Vec::new() }
}

/// The steps before which no trial has jumped ahead and no pool is live, where one begins or has just ended.
fn cuts(program: &Program<'_>, live: &Slice<StepId, Live>) -> Vec<StepId> {
    let is_pool = |id: StepId| matches!(program.nodes[id].step, Step::Pool(..));
    let mut cuts = Vec::new();
    let mut farthest = None;
    let mut has_pool = false;
    for (id, node) in program.nodes.iter_enumerated() {
        let is_between = farthest < Some(id) && !matches!(node.step, Step::Merged | Step::Removed);
        if is_between && (has_pool || is_pool(id)) && !live[id].iter().copied().any(is_pool) {
            cuts.push(id);
            has_pool = false;
        }
        has_pool |= is_pool(id);
        if let Step::Jump { to, .. } = node.step {
            farthest = farthest.max(Some(to));
        }
    }
    cuts
}

/// Writes steps in a canonical form: words that do not depend on where the steps stand.
struct RegionEncoder<'a> {
    program: &'a Program<'a>,
    start: StepId,
    /// What is live at the start.
    before: &'a [StepId],
    words: &'a mut Vec<u64>,
}

impl RegionEncoder<'_> {
    /// Writes some steps of `of`, which is the program or one of its items.
    fn steps(&mut self, of: &Program<'_>, steps: Range<StepId>) {
        self.words.extend([self.before.len(), of.nodes[steps.clone()].len()].map(|count| count as u64));
        for node in &of.nodes[steps] {
            let mut head =
                |step: u64, detail: u64| self.words.push(detail << 5 | step << 1 | u64::from(node.may_fail));
            match &node.step {
                Step::Unary(op, a) => {
                    head(0, *op as u64);
                    self.id(*a);
                }
                Step::Binary(op, a, b) => {
                    head(1, *op as u64);
                    self.operands(&[*a, *b]);
                }
                Step::Roll(roll, arguments) => {
                    head(2, *roll as u64);
                    self.operands(arguments);
                }
                Step::Lookup(lookup) => {
                    head(3, lookup.values.len() as u64);
                    self.operands(&[Operand::Rolled(lookup.code), Operand::Known(Value::Int(lookup.low))]);
                    lookup.values.iter().for_each(|&value| self.operands(&[Operand::Known(value)]));
                }
                Step::Pool(item, count) => {
                    head(4, 0);
                    self.operands(&[*count]);
                    let item = &self.program.items[*item];
                    let start = StepId::from(0);
                    let mut inner =
                        RegionEncoder { program: self.program, start, before: &[], words: self.words };
                    inner.steps(item, start..item.nodes.next_key());
                }
                Step::OfPool(pool, query, argument) => {
                    head(5, query_word(*query));
                    self.operands(&[Operand::Rolled(*pool), *argument]);
                }
                Step::Jump { when, to, carry } => {
                    head(6, carry.len() as u64 * 3 + when.map_or(2, |(_, truth)| truth.into()));
                    when.iter().for_each(|&(condition, _)| self.id(condition));
                    self.id(*to);
                    carry
                        .iter()
                        .for_each(|&(merged, value)| self.operands(&[Operand::Rolled(merged), value]));
                }
                Step::Finish { ending, yields } => {
                    head(7, usize::from(*ending) as u64);
                    self.operands(yields);
                }
                // A row that meets a fault is not kept, so one is as good as another.
                Step::Fail(_) => head(8, 0),
                Step::Label | Step::Merged | Step::Removed => head(9, 0),
                Step::Load(_) => unreachable!("a fight has rows of its own"),
            }
        }
    }

    fn operands(&mut self, operands: &[Operand]) {
        for operand in operands {
            match *operand {
                Operand::Rolled(id) => self.id(id),
                Operand::Known(value @ Value::Int(_)) => self.words.extend([0, value.bits()]),
                Operand::Known(value @ Value::Float(_)) => self.words.extend([1, value.bits()]),
                Operand::Known(value @ Value::Bool(_)) => self.words.extend([2, value.bits()]),
            }
        }
    }

    /// Writes a value's place in the region. An earlier value that is not live is read only by steps that the walk
    /// passes over.
    fn id(&mut self, id: StepId) {
        let place = match usize::from(id).checked_sub(self.start.into()) {
            Some(offset) => self.before.len() + 1 + offset,
            None => self.before.binary_search(&id).unwrap_or(self.before.len()),
        };
        self.words.push(3 + place as u64);
    }
}

fn query_word(query: PoolQuery) -> u64 {
    match query {
        PoolQuery::Sum => 0,
        PoolQuery::Highest => 1,
        PoolQuery::Lowest => 2,
        PoolQuery::FromTop => 3,
        PoolQuery::Count(op) => 4 + op as u64,
    }
}
