//! Operators on two independent values, for less than the product of their sizes.

use std::rc::Rc;

use super::budget::{Budget, Solving};
use super::cell::Cell;
use super::factor::{Factor, Gatherer, sorted};
use crate::program::Id;
use crate::rules::ops::Binary;
use crate::value::Value;

/// A value, and the factor that holds it.
type Held<'a> = (&'a Rc<Factor>, Id);
type Listed = Vec<(Value, f64)>;

/// Below this many rows on either side, trying every pair is as quick.
const FEW: usize = 4;

/// The factor that replaces both operands' and holds `id`, if there is a shortcut.
pub(super) fn independent_pair(
    id: Id,
    op: Binary,
    a: Held<'_>,
    b: Held<'_>,
    live: &[Id],
    budget: &mut Budget,
) -> Solving<Option<Rc<Factor>>> {
    let is_spent = |(factor, id): Held<'_>| factor.columns.len() == 1 && !live.contains(&id);
    let is_exact = |(factor, id): Held<'_>| {
        factor
            .column(id)
            .is_some_and(|column| factor.rows.iter().all(|(row, _)| matches!(row[column], Cell::Exact(_))))
    };
    if op.is_comparison() && a.0.rows.len().min(b.0.rows.len()) > FEW && is_exact(a) && is_exact(b) {
        return match (is_spent(a), is_spent(b)) {
            (_, true) => compare(id, op, a, b.0, live, budget),
            (true, _) => compare(id, op.mirrored(), b, a.0, live, budget),
            _ => Ok(None),
        };
    }
    let is_listable = |(factor, _): Held<'_>| factor.rows.iter().all(|(row, _)| row[0].size().is_some());
    let is_one_number = |held: Held<'_>| held.0.rows.len() == 1 && is_exact(held);
    let has_shortcut = matches!(op, Binary::Min | Binary::Max | Binary::Add | Binary::Subtract);
    if !has_shortcut
        || ![a, b].into_iter().all(|held| is_spent(held) && is_listable(held) && !is_one_number(held))
    {
        return Ok(None);
    }
    let (a, b) = (listed(a.0, budget)?, listed(b.0, budget)?);
    let values = match op {
        Binary::Min | Binary::Max => Some(extreme(op, a, b)),
        _ => convolve(op, &a, b, budget)?,
    };
    Ok(values.map(|values| Rc::new(Factor::single(id, values.into_iter()))))
}

fn listed(factor: &Factor, budget: &mut Budget) -> Solving<Listed> {
    let size =
        factor.rows.iter().fold(0u64, |size, (row, _)| size.saturating_add(row[0].size().unwrap_or(0)));
    Budget::hold(size)?;
    budget.spend(size)?;
    let spread_out = factor.rows.iter().flat_map(|(row, probability)| {
        let each = probability / row[0].size().unwrap_or(1) as f64;
        row[0].values().map(move |value| (value, each))
    });
    Ok(sorted(spread_out.collect()))
}

/// Looks each state of `left` up in the running totals of `right`.
fn compare(
    id: Id,
    op: Binary,
    left: Held<'_>,
    right: &Factor,
    live: &[Id],
    budget: &mut Budget,
) -> Solving<Option<Rc<Factor>>> {
    let right = listed(right, budget)?;
    budget.spend(left.0.rows.len())?;
    // Totals from both ends, since `1 - p` would lose a small tail.
    let (mut before, mut from) = (vec![0.0; right.len() + 1], vec![0.0; right.len() + 1]);
    for index in 0..right.len() {
        before[index + 1] = before[index] + right[index].1;
        from[right.len() - index - 1] = from[right.len() - index] + right[right.len() - index - 1].1;
    }
    let column = left.0.column(left.1).expect("the factor holds its value");
    let mut gatherer = Gatherer::of_live(&[&left.0.columns[..], &[id]].concat(), live);
    for (row, probability) in &left.0.rows {
        let Cell::Exact(value) = row[column] else { unreachable!("only exact cells are compared so") };
        let lower = right.partition_point(|(other, _)| other.order(value).is_lt());
        let tie = right.get(lower).filter(|(other, _)| *other == value).map_or(0.0, |tie| tie.1);
        let higher = from[lower + usize::from(tie > 0.0)];
        for (share, order) in
            [(higher, -1), (tie, 0), (before[lower], 1)].into_iter().filter(|part| part.0 > 0.0)
        {
            let truth = Cell::Exact(Value::Bool(op.holds(order.cmp(&0))));
            gatherer.add(&[&row[..], &[truth]].concat(), probability * share)?;
        }
    }
    Ok(gatherer.finish())
}

/// A value is the maximum when one side has it and the other has nothing higher.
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

/// The sum or difference of two gapless runs of ints, over plain arrays.
fn convolve(op: Binary, a: &Listed, mut b: Listed, budget: &mut Budget) -> Solving<Option<Listed>> {
    let is_run = |values: &Listed| match (values[0].0, values[values.len() - 1].0) {
        (Value::Int(low), Value::Int(high)) => high.abs_diff(low) == values.len() as u64 - 1,
        _ => false,
    };
    if !is_run(a) || !is_run(&b) {
        return Ok(None);
    }
    budget.spend_arithmetic(&[a.len() as u64, b.len() as u64])?;
    if op == Binary::Subtract {
        b.reverse();
    }
    let least = op.apply(a[0].0, b[0].0)?.int();
    op.apply(a[a.len() - 1].0, b[b.len() - 1].0)?;
    let shares: Vec<f64> = b.iter().map(|pair| pair.1).collect();
    let mut sums = vec![0.0; a.len() + b.len() - 1];
    for (offset, (_, probability)) in a.iter().enumerate() {
        sums[offset..].iter_mut().zip(&shares).for_each(|(sum, share)| *sum += probability * share);
    }
    Ok(Some(
        sums.into_iter().enumerate().map(|(offset, sum)| (Value::Int(least + offset as i64), sum)).collect(),
    ))
}
