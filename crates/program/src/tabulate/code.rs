//! Codes: small rolled ints that index a table of values. Two codes combine as the digits of a mixed-radix number.

use std::sync::Arc;

use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Fault};
use hitcurve_rules::range::Range;

use super::Tabulator;
use super::cost::{self, Cost};
use crate::{Lookup, Operand, Step, StepId};

pub(super) const LARGEST_TABLE: usize = 1 << 12;
/// An int further from zero is not its own code, so that no arithmetic on codes can overflow.
const FURTHEST_OWN: u64 = 1 << 20;

/// A value as a code and its table: the value is `values[code - low]`.
#[derive(Clone)]
pub(super) struct TableIndex {
    /// The step of the new program that gives the code, which counts from `low`.
    pub step: StepId,
    pub low: i64,
    pub values: Arc<[Value]>,
    pub cost: Cost,
}

/// An operator's result for each code. Where it fails, `code` has a value that stands in.
pub(super) struct IndexedResults {
    pub code: TableIndex,
    pub faults: Vec<Option<Fault>>,
}

/// How many values an int has within `range`, if it can be its own code.
pub(super) fn span_of(range: Range) -> Option<usize> {
    let Value::Int(low) = range.low else { return None };
    let span = range.high.int().abs_diff(low);
    (range.magnitude() <= FURTHEST_OWN && span < LARGEST_TABLE as u64).then(|| span as usize + 1)
}

impl TableIndex {
    pub fn cost_of_reading(&self) -> Cost {
        if self.as_comparison().is_some() { cost::NARROW } else { cost::of_lookup(&self.values) }
    }

    /// A table of truths as one comparison of its code, if it is one.
    fn as_comparison(&self) -> Option<(Binary, i64)> {
        let Value::Bool(first) = self.values[0] else { return None };
        let runs: Vec<usize> = self.values.chunk_by(|a, b| a == b).take(4).map(<[Value]>::len).collect();
        let past_first_run = self.low + runs[0] as i64;
        match runs[..] {
            [_] | [_, _] => Some((if first { Binary::AtMost } else { Binary::Greater }, past_first_run - 1)),
            [_, 1, _] => Some((if first { Binary::Unequal } else { Binary::Equal }, past_first_run)),
            _ => None,
        }
    }
}

impl Tabulator<'_, '_> {
    /// Takes so many entries from the budget, if it has them.
    pub(super) fn spend(&mut self, entries: usize) -> Option<()> {
        self.entries_left = self.entries_left.checked_sub(entries).filter(|_| entries <= LARGEST_TABLE)?;
        Some(())
    }

    /// Whether the old step is best taken as its own code, and how many values its code then has.
    fn choose_code(&self, id: StepId) -> Option<(bool, usize)> {
        let rewritten = &self.rewritten_steps[id];
        match (&rewritten.code, span_of(self.nodes[rewritten.plain].range)) {
            (Some(code), Some(span))
                if span * 2 <= code.values.len() && rewritten.cost <= code.cost + cost::SLIGHT =>
            {
                Some((true, span))
            }
            (Some(code), _) => Some((false, code.values.len())),
            (None, span) => Some((true, span?)),
        }
    }

    /// A code for the old step `id`: the one that it has, or the int itself.
    pub(super) fn code_of(&mut self, id: StepId) -> Option<TableIndex> {
        let (is_own, size) = self.choose_code(id)?;
        if !is_own {
            return self.rewritten_steps[id].code.clone();
        }
        self.spend(size)?;
        let rewritten = &self.rewritten_steps[id];
        let low = self.nodes[rewritten.plain].range.low.int();
        Some(TableIndex {
            step: rewritten.plain,
            low,
            values: (low..low + size as i64).map(Value::Int).collect(),
            cost: rewritten.cost,
        })
    }

    /// The old step `id` for each code of its operands, unless that table would be too large or of no use.
    pub(super) fn results(
        &mut self,
        id: StepId,
        operands: [Operand; 2],
        apply: impl Fn(Value, Value) -> Result<Value, Fault>,
    ) -> Option<IndexedResults> {
        let node = &self.old.nodes[id];
        let mut rolled: Vec<StepId> = operands.iter().filter_map(|operand| operand.id()).collect();
        rolled.dedup();
        let mut size = 1;
        for &operand in &rolled {
            size *= self.choose_code(operand)?.1;
        }
        let is_as_cheap_as_a_code = cost::of_step(node) <= cost::SLIGHT
            && rolled.iter().all(|&id| self.rewritten_steps[id].code.is_none());
        let is_truth = matches!(node.range.low, Value::Bool(_));
        if is_as_cheap_as_a_code && (is_truth || span_of(node.range).is_some_and(|span| span <= size)) {
            return None;
        }

        let first = self.code_of(rolled[0])?;
        let second = if let Some(&second) = rolled.get(1) { self.code_of(second)? } else { first.clone() };
        let (mut code, stride) = self.joined(&first, &second)?;
        let size = second.values.len() * stride;
        let mut faults = Vec::with_capacity(size);
        let result = |index: usize| {
            let a = operands[0].known().unwrap_or(first.values[index % first.values.len()]);
            let b = operands[1].known().unwrap_or(second.values[index / stride]);
            let result = apply(a, b);
            faults.push(result.err());
            result.ok()
        };
        let results: Vec<Option<Value>> = (0..size).map(result).collect();
        let stand_in = *results.iter().flatten().next()?;
        code.values = results.into_iter().map(|result| result.unwrap_or(stand_in)).collect();
        Some(IndexedResults { code, faults })
    }

    /// One code for both, still without its table, and how many of its values pass for each of the second's.
    fn joined(&mut self, first: &TableIndex, second: &TableIndex) -> Option<(TableIndex, usize)> {
        if first.step == second.step && first.low == second.low && first.values.len() == second.values.len() {
            self.spend(first.values.len())?;
            return Some((first.clone(), 1));
        }
        let stride = first.values.len();
        self.spend(stride * second.values.len())?;
        let scaled =
            self.arithmetic(Binary::Multiply, second.step, Operand::Known(Value::Int(stride as i64)));
        let code = TableIndex {
            step: self.arithmetic(Binary::Add, scaled, Operand::Rolled(first.step)),
            low: second.low * stride as i64 + first.low,
            values: first.values.clone(),
            cost: (first.cost + second.cost + 2 * cost::NARROW).min(cost::GREATEST),
        };
        Some((code, stride))
    }

    /// Appends the steps that decode `code`: a lookup, or for truths perhaps a comparison.
    pub(super) fn read(&mut self, code: &TableIndex) -> StepId {
        let compared = |op: Binary, step: StepId, with: i64| {
            Step::Binary(op, Operand::Rolled(step), Operand::Known(Value::Int(with)))
        };
        if let Some((op, with)) = code.as_comparison() {
            return self.push(compared(op, code.step, with), Range::EITHER);
        }
        if matches!(code.values[0], Value::Bool(_)) && code.values.len() > Lookup::MOST_TRUTHS {
            let values = code.values.iter().map(|truth| Value::Int(truth.int())).collect();
            let flag = self.read(&TableIndex { values, ..code.clone() });
            return self.push(compared(Binary::Unequal, flag, 0), Range::EITHER);
        }
        let range = code
            .values
            .iter()
            .map(|&value| Range::only(value))
            .fold(Range::only(code.values[0]), Range::union);
        self.push(Step::Lookup(Lookup { code: code.step, low: code.low, values: code.values.clone() }), range)
    }
}
