//! Writes a site's steps in a canonical form: words that do not depend on where in the program the steps stand.

use hitcurve_base::index::Slice;
use hitcurve_data::value::Value;
use hitcurve_program::{Operand, PoolQuery, Program, Step, StepId};

use super::rolls::Rolls;
use crate::walk::liveness::Live;

/// Words that are equal for two sites only if both make the same transitions from the same values. `steps` are those
/// that a trial may take from the site, and `exits` the sites that it may reach.
pub(super) fn canonical_form(
    program: &Program<'_>,
    live: &Slice<StepId, Live>,
    rolls: &Rolls,
    steps: &[StepId],
    exits: &[StepId],
) -> Vec<u64> {
    let before = &live[steps[0]];
    let mut words = Vec::with_capacity(8 * steps.len());
    let mut encoder = Encoder { program, before, steps, words: &mut words };
    encoder.steps(program);
    for &id in before {
        encoder.operands(&[Operand::Known(program.nodes[id].range.low.with_rank(0))]);
    }
    for &id in steps {
        if let Some(thresholds) = rolls.thresholds(id) {
            encoder.id(id);
            encoder.words.push(thresholds.len() as u64);
            encoder.words.extend(thresholds.iter().map(|&threshold| threshold as u64));
        }
    }
    for &exit in exits {
        encoder.words.extend([
            u64::MAX,
            steps.partition_point(|&id| id < exit) as u64,
            live[exit].len() as u64,
        ]);
        live[exit].iter().for_each(|&id| encoder.id(id));
    }
    words
}

struct Encoder<'a> {
    program: &'a Program<'a>,
    /// What is live at the start.
    before: &'a [StepId],
    steps: &'a [StepId],
    words: &'a mut Vec<u64>,
}

impl Encoder<'_> {
    /// Writes the steps, which are those of `of`: the program or one of its items.
    fn steps(&mut self, of: &Program<'_>) {
        self.words.extend([self.before.len(), self.steps.len()].map(|count| count as u64));
        for node in self.steps.iter().map(|&id| &of.nodes[id]) {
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
                    let steps: Vec<StepId> = item.nodes.keys().collect();
                    Encoder { program: self.program, before: &[], steps: &steps, words: self.words }
                        .steps(item);
                }
                Step::OfPool(pool, query, argument) => {
                    head(5, query_word(*query));
                    // The range of a rolled argument has a say in how the pool is dealt.
                    let range = argument.range(&of.nodes);
                    let [low, high] = [range.low, range.high].map(Operand::Known);
                    self.operands(&[Operand::Rolled(*pool), *argument, low, high]);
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

    /// Writes a value's place among the steps, or among those that are live before them. Any other value is read only
    /// by steps that are passed over.
    fn id(&mut self, id: StepId) {
        let place = match self.steps.binary_search(&id) {
            Ok(position) => self.before.len() + 1 + position,
            Err(_) => self.before.binary_search(&id).unwrap_or(self.before.len()),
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
