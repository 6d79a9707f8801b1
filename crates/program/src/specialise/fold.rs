//! Answers a question about a list by an unrolled fold over its items, with no jump but where the list may end.

use hitcurve_base::error::Error;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Fault, Unary, arithmetic};
use hitcurve_rules::range::{Forecast, Range};

use super::Specialiser;
use super::list::{Items, ListSource};
use super::query::int;
use crate::builder::{Flow, JoinPoint, NOTHING, PathEnd};
use crate::{Operand, PoolQuery, Step, StepId};

/// Ints this far from zero leave room for the arithmetic that counts them.
const MOST_COUNTED: u64 = 1 << 40;

/// Takes one more item into the values so far.
type FoldStep<'a, S> = &'a dyn Fn(&mut S, &mut Vec<Operand>, Operand) -> Flow<()>;

impl<'r> Specialiser<'r, '_> {
    pub(super) fn sum(&mut self, source: &ListSource<'_, Self>, zero: Operand, place: &'r Place) -> Flow {
        if let Some(pool) = source.pool() {
            let range = self.range_of_sum(pool.range, source.length());
            return self.ask_pool(pool, PoolQuery::Sum, NOTHING, range, place);
        }
        let totals = self.fold(source, vec![zero], place, &|this, totals, item| {
            totals[0] = this.builder.binary(Binary::Add, totals[0], item, place)?;
            Ok(())
        })?;
        Ok(totals[0])
    }

    pub(super) fn count(
        &mut self,
        source: &ListSource<'_, Self>,
        op: Binary,
        other: Operand,
        place: &'r Place,
    ) -> Flow {
        if let Some(pool) = source.pool() {
            let nodes = &self.builder.nodes;
            let each = Forecast::binary(op, pool.range, other.range(nodes))
                .range
                .map(|truth| Value::Int(truth.int()));
            let range = self.range_of_sum(each, source.length());
            return self.ask_pool(pool, PoolQuery::Count(op), other, range, place);
        }
        let counts = self.fold(source, vec![int(0)], place, &|this, counts, item| {
            let one_if_met = this.indicator(op, item, other, place)?;
            counts[0] = this.builder.binary(Binary::Add, counts[0], one_if_met, place)?;
            Ok(())
        })?;
        Ok(counts[0])
    }

    /// The sum of the `kept` best items. `better` is `Max` or `Min`.
    pub(super) fn sum_of_best(
        &mut self,
        source: &ListSource<'_, Self>,
        better: Binary,
        kept: Operand,
        zero: Operand,
        place: &'r Place,
    ) -> Flow {
        let too_few = || Error::new(Fault::TooFewDice.to_string());
        let allowed = Range { low: Value::Int(0), ..Range::ANY_INT };
        let kept =
            self.require_within(kept, allowed, place, &|| Error::new(Fault::NegativeDice.to_string()))?;
        let kept = self.require_up_to(kept, 0, source.length(), place, &too_few)?;
        if let Some(pool) = source.pool() {
            let query = if better == Binary::Max { PoolQuery::Highest } else { PoolQuery::Lowest };
            return self.ask_pool(pool, query, kept, self.range_of_sum(pool.range, kept), place);
        }
        let most = kept.range(&self.builder.nodes).high.int() as usize;
        let items = self.best(source, better, most, place)?;
        let best = self.list_of(kept, items, place)?;
        self.sum(&ListSource::Rolled(best), zero, place)
    }

    /// The `most` best items, the best first, by an insertion sorting network of `min` and `max` steps.
    pub(super) fn best(
        &mut self,
        source: &ListSource<'_, Self>,
        better: Binary,
        most: usize,
        place: &'r Place,
    ) -> Flow<Vec<Operand>> {
        let worse = if better == Binary::Max { Binary::Min } else { Binary::Max };
        self.fold(source, Vec::new(), place, &|this, best, mut item| {
            this.evaluations += best.len() as u64;
            for held in best.iter_mut() {
                let passed = this.builder.binary(worse, *held, item, place)?;
                *held = this.builder.binary(better, *held, item, place)?;
                item = passed;
            }
            if best.len() < most {
                best.push(item);
            }
            Ok(())
        })
    }

    /// Folds `take` over the items, from `values`. Trials whose list has ended jump to the end with their values so
    /// far.
    fn fold(
        &mut self,
        source: &ListSource<'_, Self>,
        mut values: Vec<Operand>,
        place: &'r Place,
        take: FoldStep<'_, Self>,
    ) -> Flow<Vec<Operand>> {
        let length = source.length();
        let mut ended = JoinPoint::default();
        let mut all_take = || {
            for position in 1..=self.builder.most_dice(length, place)? {
                self.count_iteration()?;
                if let Operand::Rolled(is_past) =
                    self.builder.binary(Binary::Less, length, int(position), place)?
                {
                    self.builder.leave_with(&mut ended, Some((is_past, true)), &values)?;
                }
                let item = match source {
                    ListSource::Lazy(_, item) => item(self)?,
                    ListSource::Rolled(list) => match &list.items {
                        Items::Each(items) => items[position as usize - 1],
                        Items::Pool(_) => unreachable!("a pool is asked whole"),
                    },
                };
                take(self, &mut values, item)?;
            }
            Ok(())
        };
        match all_take() {
            path if ended.is_empty() => return path.map(|()| values),
            Ok(()) => self.builder.leave_with(&mut ended, None, &values)?,
            Err(PathEnd::Ended) => {}
            Err(path_end) => return Err(path_end),
        }
        ended.pad_paths(&self.builder.nodes);
        Ok(self.builder.resume_with_all(ended)?.into_vec())
    }

    /// Evaluates `item` in the trials where `is_within` holds; the others get a filler of its type. `None` if only
    /// those others go on.
    pub(super) fn item_if(
        &mut self,
        is_within: StepId,
        item: &dyn Fn(&mut Self) -> Flow,
    ) -> Flow<Option<Operand>> {
        let mut end = JoinPoint::default();
        self.builder.leave_with(&mut end, Some((is_within, false)), &[])?;
        match item(self) {
            Ok(value) => self.builder.leave(&mut end, None, value)?,
            Err(PathEnd::Ended) => return self.builder.resume_with_all(end).map(|_| None),
            Err(path_end) => return Err(path_end),
        }
        end.pad_paths(&self.builder.nodes);
        self.builder.resume(end).map(Some)
    }

    /// 1 if the comparison holds, and else 0. For ints that is plain arithmetic, which is quicker than a jump.
    fn indicator(&mut self, op: Binary, a: Operand, b: Operand, place: &'r Place) -> Flow {
        let is_small_int =
            |range: Range| matches!(range.low, Value::Int(_)) && range.magnitude() < MOST_COUNTED;
        if ![a, b].iter().all(|side| is_small_int(side.range(&self.builder.nodes))) {
            let holds = self.builder.binary(op, a, b, place)?;
            return self.branch_on(holds, &|_, holds| Ok(int(holds.into())));
        }
        let builder = &mut self.builder;
        let mut apply = |op: Binary, a: Operand, b: Operand| builder.binary(op, a, b, place);
        // At least 1 just if the comparison holds.
        let lead = match op {
            Binary::Greater => apply(Binary::Subtract, a, b)?,
            Binary::Less => apply(Binary::Subtract, b, a)?,
            Binary::AtLeast => {
                let below = apply(Binary::Subtract, b, int(1))?;
                apply(Binary::Subtract, a, below)?
            }
            Binary::AtMost => {
                let above = apply(Binary::Add, b, int(1))?;
                apply(Binary::Subtract, above, a)?
            }
            Binary::Equal | Binary::Unequal => {
                let gap = apply(Binary::Subtract, a, b)?;
                let distance = builder.unary(Unary::Abs, gap, place)?;
                if op == Binary::Unequal {
                    distance
                } else {
                    builder.binary(Binary::Subtract, int(1), distance, place)?
                }
            }
            arithmetic!() => unreachable!("only comparisons are counted"),
        };
        let raised = self.builder.binary(Binary::Max, lead, int(0), place)?;
        self.builder.binary(Binary::Min, raised, int(1), place)
    }

    /// `value`, for the trials in which it is from `least` to `most`. The others fail.
    pub(super) fn require_up_to(
        &mut self,
        value: Operand,
        least: i64,
        most: Operand,
        place: &'r Place,
        error: &dyn Fn() -> Error,
    ) -> Flow {
        let is_counted_to =
            |&(counter, last): &(Operand, Operand)| counter == value && self.is_at_most(last, most);
        if most.known().is_none() && value != most && !self.counters.iter().any(is_counted_to) {
            let is_past = self.builder.binary(Binary::Greater, value, most, place)?;
            self.fail_if(is_past, place, error)?;
        }
        let high = most.range(&self.builder.nodes).high;
        self.require_within(value, Range { low: Value::Int(least), high }, place, error)
    }

    /// Whether the steps that made them prove `low <= high`, as they do for `min(a, b)` and the length of `a of d6`.
    fn is_at_most(&self, low: Operand, high: Operand) -> bool {
        let with_operands =
            |value: Operand, wanted: Binary| match value.id().map(|id| &self.builder.nodes[id].step) {
                Some(&Step::Binary(op, a, b)) if op == wanted => [value, a, b],
                _ => [value; 3],
            };
        with_operands(low, Binary::Min).iter().any(|above| with_operands(high, Binary::Max).contains(above))
    }

    /// Bounds on the sum of `count` values that each lie within `each`.
    fn range_of_sum(&self, each: Range, count: Operand) -> Forecast {
        let counts = count.range(&self.builder.nodes);
        match each.low {
            // Rounding may carry a sum a little past the product.
            Value::Float(_) => {
                let slack = Range { low: Value::Float(1.0 - 1e-9), high: Value::Float(1.0 + 1e-9) };
                let counts = Forecast::binary(
                    Binary::Multiply,
                    counts.map(|count| Value::Float(count.float())),
                    slack,
                )
                .range;
                Forecast::binary(Binary::Multiply, each, counts)
            }
            _ => Forecast::binary(Binary::Multiply, each, counts),
        }
    }

    pub(super) fn count_iteration(&mut self) -> Flow<()> {
        self.evaluations += 1;
        self.check_evaluations()
    }
}
