//! One code for a value that comes by several paths: a phi node, or a yield.

use std::sync::Arc;

use hitcurve_data::value::Value;
use hitcurve_rules::ops::Binary;
use hitcurve_rules::range::Range;

use super::Tabulator;
use super::code::{LARGEST_TABLE, span_of};
use super::cost::{self, Cost};
use crate::{Operand, StepId};

const MOST_PARTS: usize = 256;

/// The tables of the paths so far, end to end.
#[derive(Default)]
pub(super) struct Gathering {
    /// Whether some path has no code.
    has_failed: bool,
    values: Vec<Value>,
    /// Each value of the old program that has come, and where its part of the table starts.
    parts: Vec<(Operand, usize)>,
    /// The code of the path that is about to arrive.
    pending: Option<Operand>,
    codes: Vec<(StepId, Operand)>,
    plain_cost: Cost,
    coded_cost: Cost,
}

/// The joint table of all paths, and the costs of the value with and without it.
pub(super) struct Gathered {
    pub values: Arc<[Value]>,
    /// Each jump or finish, and the code that it gives.
    pub codes: Vec<(StepId, Operand)>,
    pub plain_cost: Cost,
    pub coded_cost: Cost,
}

impl Gathering {
    /// Records `step` as the jump or finish that brings the pending code.
    pub fn arrives_by(&mut self, step: StepId) {
        self.codes.extend(self.pending.take().map(|code| (step, code)));
    }

    /// The joint table. `None` if some path has no code, or if the value within `range` is as good a code itself.
    pub fn finish(self, range: Range) -> Option<Gathered> {
        let paths = self.codes.len() as Cost;
        let plain_cost = self.plain_cost + paths * cost::of_lanes(range);
        let coded_cost = (self.coded_cost + paths * cost::NARROW).min(cost::GREATEST);
        let is_own_code = span_of(range).is_some_and(|span| span <= self.values.len())
            && plain_cost <= coded_cost + cost::SLIGHT;
        if self.has_failed || self.codes.is_empty() || is_own_code {
            return None;
        }
        Some(Gathered { values: self.values.into(), codes: self.codes, plain_cost, coded_cost })
    }
}

impl Gathered {
    pub fn range(&self) -> Range {
        Range { low: Value::Int(0), high: Value::Int(self.values.len() as i64 - 1) }
    }
}

impl Tabulator<'_, '_> {
    /// Adds a path that brings `value`, of the old program.
    pub(super) fn gather(&mut self, gathering: &mut Gathering, value: Operand) {
        if !gathering.has_failed {
            gathering.pending = self.code_within(gathering, value);
            gathering.has_failed = gathering.pending.is_none();
        }
    }

    fn code_within(&mut self, gathering: &mut Gathering, value: Operand) -> Option<Operand> {
        let code = match value {
            Operand::Known(Value::Bool(_)) => return None,
            Operand::Known(_) => None,
            Operand::Rolled(id) => Some(self.code_of(id)?),
        };
        let earlier = gathering.parts.iter().find(|(part, _)| *part == value).map(|&(_, start)| start);
        let start = earlier.unwrap_or(gathering.values.len());
        if earlier.is_none() {
            gathering.parts.push((value, start));
            gathering.values.extend(value.known());
            gathering.values.extend(code.iter().flat_map(|code| code.values.iter()));
            if gathering.values.len() > LARGEST_TABLE || gathering.parts.len() > MOST_PARTS {
                return None;
            }
            self.spend(gathering.values.len() - start)?;
            gathering.plain_cost += self.cost_of(value);
            gathering.coded_cost += code.as_ref().map_or(0, |code| code.cost + cost::NARROW);
        }
        let start = start as i64;
        Some(match code {
            None => Operand::Known(Value::Int(start)),
            Some(code) if code.low == start => Operand::Rolled(code.step),
            Some(code) => Operand::Rolled(self.arithmetic(
                Binary::Add,
                code.step,
                Operand::Known(Value::Int(start - code.low)),
            )),
        })
    }
}
