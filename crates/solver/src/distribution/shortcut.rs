//! Operators on values that are independent of all others, for less work than a pass over joint states.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::rc::Rc;

use hitcurve_data::value::Value;
use hitcurve_program::{Operand, StepId};
use hitcurve_rules::ops::{Binary, Fault, comparisons};
use smallvec::SmallVec;

use super::factor::{Argument, Factor, FactorBuilder, sorted};
use super::possible::Possible;
use crate::budget::{Budget, Solving};

/// A value, and the factor that holds it.
type FactorColumn<'a> = (&'a Rc<Factor>, StepId);
type Listed = Vec<(Value, f64)>;

/// With no more states than this on either side, trying every pair is as quick.
const MOST_STATES_TO_PAIR: usize = 4;

/// Adds to a factor the value `id`, which is `apply` of one or two `operands`, and drops the columns that are not
/// `live`. It needs no hashing, since it works only where the order of the states shows which are equal: some column
/// that stays is in strict order, or `id` alone stays and is in order, as most arithmetic's is. Returns whether it did.
pub(crate) fn map_in_order(
    id: StepId,
    factor: &mut Rc<Factor>,
    operands: &[Operand],
    live: &[StepId],
    budget: &mut Budget,
    apply: impl Fn(Value, Value) -> Result<Value, Fault>,
) -> Solving<bool> {
    let [a, b] = [operands[0], operands[operands.len() - 1]].map(|operand| match operand {
        Operand::Known(value) => Argument::Known(value),
        Operand::Rolled(id) => {
            Argument::Column { index: factor.column(id).expect("it is involved"), read_again: false }
        }
    });
    let mut results: SmallVec<[Value; 64]> = SmallVec::with_capacity(factor.states.len());
    for (state, _) in &factor.states {
        let (Possible::Exact(a), Possible::Exact(b)) = (a.entry(state), b.entry(state)) else {
            return Ok(false);
        };
        results.push(apply(a, b)?);
    }
    let kept: SmallVec<[usize; 4]> =
        (0..factor.columns.len()).filter(|&at| live.contains(&factor.columns[at])).collect();
    let tells_apart =
        |&at: &usize| is_in_order(factor.states.iter().map(|(state, _)| state[at].exact()), true);
    if !kept.iter().any(tells_apart) && !is_in_order(results.iter().copied().map(Some), !kept.is_empty()) {
        return Ok(false);
    }
    budget.spend(factor.states.len() * (1 + factor.columns.len() / 8))?;
    Budget::hold_states(factor.states.len(), kept.len() + 1)?;

    let Factor { columns, states } = Rc::make_mut(factor);
    *columns = kept.iter().map(|&at| columns[at]).chain([id]).collect();
    let mut length = 0;
    for (position, &result) in results.iter().enumerate() {
        if kept.is_empty() && position > 0 && results[position - 1] == result {
            states[length - 1].1 += states[position].1;
            continue;
        }
        states[length].1 = states[position].1;
        let state = &mut states[length].0;
        kept.iter()
            .enumerate()
            .filter(|(to, from)| to != *from)
            .for_each(|(to, &from)| state[to] = state[from]);
        state.truncate(kept.len());
        state.push(Possible::Exact(result));
        length += 1;
    }
    states.truncate(length);
    Ok(true)
}

/// Whether all `values` are exact, and only rise or only fall. Unless `strictly`, neighbours may be equal.
fn is_in_order(values: impl Iterator<Item = Option<Value>>, strictly: bool) -> bool {
    let (mut last, mut rises, mut falls, mut stays) = (None, false, false, false);
    for value in values {
        let Some(rank) = value.map(Value::rank) else { return false };
        if let Some(last) = last.replace(rank) {
            rises |= rank > last;
            falls |= rank < last;
            stays |= rank == last;
        }
    }
    !(rises && falls || strictly && stays)
}

/// The factor that replaces both operands' and holds `id`, if there is a shortcut.
pub(crate) fn independent_pair(
    id: StepId,
    op: Binary,
    a: FactorColumn<'_>,
    b: FactorColumn<'_>,
    live: &[StepId],
    budget: &mut Budget,
) -> Solving<Option<Rc<Factor>>> {
    let is_spent = |(factor, id): FactorColumn<'_>| factor.columns.len() == 1 && !live.contains(&id);
    let is_exact = |(factor, id): FactorColumn<'_>| {
        factor.column(id).is_some_and(|column| {
            factor.states.iter().all(|(state, _)| matches!(state[column], Possible::Exact(_)))
        })
    };
    if op.is_comparison()
        && a.0.states.len().min(b.0.states.len()) > MOST_STATES_TO_PAIR
        && is_exact(a)
        && is_exact(b)
    {
        return match (is_spent(a), is_spent(b)) {
            (_, true) => compare(id, op, a, b.0, live, budget),
            (true, _) => compare(id, op.mirrored(), b, a.0, live, budget),
            _ => Ok(None),
        };
    }
    let is_listable =
        |(factor, _): FactorColumn<'_>| factor.states.iter().all(|(state, _)| state[0].size().is_some());
    let is_one_number = |held: FactorColumn<'_>| held.0.states.len() == 1 && is_exact(held);
    let combine = match op {
        Binary::Min | Binary::Max => |op, a, b, _: &mut Budget| Ok(Some(extreme(op, a, b))),
        Binary::Add | Binary::Subtract => convolve,
        Binary::Multiply
        | Binary::Divide
        | Binary::Quotient
        | Binary::Remainder
        | Binary::Power
        | Binary::UpperBound
        | comparisons!() => return Ok(None),
    };
    let suits = |held| is_spent(held) && is_listable(held) && !is_one_number(held);
    if !suits(a) || !suits(b) {
        return Ok(None);
    }
    let a = listed(a.0, budget)?;
    let b = listed(b.0, budget)?;
    let values = combine(op, a, b, budget)?;
    Ok(values.map(|values| Rc::new(Factor::single(id, values.into_iter()))))
}

fn listed(factor: &Factor, budget: &mut Budget) -> Solving<Listed> {
    let size =
        factor.states.iter().fold(0u64, |size, (state, _)| size.saturating_add(state[0].size().unwrap_or(0)));
    Budget::hold(size)?;
    budget.spend(size)?;
    let spread_out = factor.states.iter().flat_map(|(state, probability)| {
        let each = probability / state[0].size().unwrap_or(1) as f64;
        state[0].values().map(move |value| (value, each))
    });
    Ok(sorted(spread_out.collect()))
}

/// Compares two values, by looking each state of `left` up in the cumulative distribution of `right`.
fn compare(
    id: StepId,
    op: Binary,
    (left, left_id): FactorColumn<'_>,
    right: &Factor,
    live: &[StepId],
    budget: &mut Budget,
) -> Solving<Option<Rc<Factor>>> {
    let right = listed(right, budget)?;
    budget.spend(left.states.len())?;
    // Totals from both ends, since `1 - p` would lose a small tail.
    let mut before = vec![0.0; right.len() + 1];
    let mut from = vec![0.0; right.len() + 1];
    for index in 0..right.len() {
        before[index + 1] = before[index] + right[index].1;
        from[right.len() - index - 1] = from[right.len() - index] + right[right.len() - index - 1].1;
    }
    let column = left.column(left_id).expect("the factor holds its value");
    let mut builder = FactorBuilder::of_live(&[&left.columns[..], &[id]].concat(), live);
    for (state, probability) in &left.states {
        let Possible::Exact(value) = state[column] else {
            unreachable!("only exact entries are compared so")
        };
        let lower = right.partition_point(|(other, _)| other.order(value).is_lt());
        let tie = right.get(lower).filter(|(other, _)| *other == value).map_or(0.0, |tie| tie.1);
        let higher = from[lower + usize::from(tie > 0.0)];
        for (share, order) in [(higher, Less), (tie, Equal), (before[lower], Greater)] {
            if share <= 0.0 {
                continue;
            }
            let truth = Possible::Exact(Value::Bool(op.holds(order)));
            builder.add(&[&state[..], &[truth]].concat(), probability * share)?;
        }
    }
    Ok(builder.finish())
}

/// The distribution of `Max` or `Min`. A value is the maximum when one side has it and the other has nothing higher.
fn extreme(op: Binary, a: Listed, b: Listed) -> Listed {
    let mut both: Vec<_> =
        a.into_iter().map(|pair| (pair, 0)).chain(b.into_iter().map(|pair| (pair, 1))).collect();
    both.sort_by_key(|((value, _), _)| value.rank());
    if op == Binary::Min {
        both.reverse();
    }
    let mut passed = [0.0; 2];
    let wins = both.into_iter().filter_map(|((value, probability), side): (_, usize)| {
        passed[side] += probability;
        (passed[1 - side] > 0.0).then_some((value, probability * passed[1 - side]))
    });
    sorted(wins.collect())
}

/// The sum or difference of two gapless runs of ints, by convolution of plain arrays.
fn convolve(op: Binary, a: Listed, mut b: Listed, budget: &mut Budget) -> Solving<Option<Listed>> {
    let is_run = |values: &Listed| match (values[0].0, values[values.len() - 1].0) {
        (Value::Int(low), Value::Int(high)) => high.abs_diff(low) == values.len() as u64 - 1,
        _ => false,
    };
    if !is_run(&a) || !is_run(&b) {
        return Ok(None);
    }
    budget.spend_arithmetic(&[a.len() as u64, b.len() as u64])?;
    if op == Binary::Subtract {
        b.reverse();
    }
    let least = op.apply(a[0].0, b[0].0)?.int();
    // The greatest must not overflow either.
    op.apply(a[a.len() - 1].0, b[b.len() - 1].0)?;
    let shares: Vec<f64> = b.iter().map(|pair| pair.1).collect();
    let mut sums = vec![0.0; a.len() + b.len() - 1];
    for (offset, (_, probability)) in a.iter().enumerate() {
        for (sum, share) in sums[offset..].iter_mut().zip(&shares) {
            *sum += probability * share;
        }
    }
    Ok(Some(
        sums.into_iter().enumerate().map(|(offset, sum)| (Value::Int(least + offset as i64), sum)).collect(),
    ))
}
