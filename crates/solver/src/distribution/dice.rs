//! Sums of dice, by convolution, and of the highest few. Only additions are used, so the far tails keep their digits.

use hitcurve_data::value::Value;
use hitcurve_rules::ops::Roll;

use crate::budget::{Budget, Solving};

/// The chance of each total of a roll of several dice, from the least up.
pub(crate) fn totals(roll: Roll, arguments: &[Value], budget: &mut Budget) -> Solving<Vec<f64>> {
    let size = |index: usize| arguments[index].int() as usize;
    match roll {
        Roll::Dice => sum(size(0), size(1), budget),
        Roll::Highest => highest(size(0), size(1), size(2), budget),
        Roll::Lowest => Ok(highest(size(0), size(1), size(2), budget)?.into_iter().rev().collect()),
        Roll::Chance | Roll::Between | Roll::Uniform => unreachable!("it throws no dice"),
    }
}

/// The chance of each total of `count` dice, from the least up.
pub(crate) fn sum(count: usize, sides: usize, budget: &mut Budget) -> Solving<Vec<f64>> {
    Budget::hold(count.saturating_mul(sides))?;
    budget.spend_arithmetic(&[count as u64, count as u64, sides as u64, 2])?;
    let mut totals = vec![1.0];
    for _ in 0..count {
        // A new total is a window of `sides` old ones: the end of one block and the start of the next.
        totals.resize(totals.len() + sides - 1, 0.0);
        let mut block_ends = totals.clone();
        for block in block_ends.chunks_mut(sides) {
            for at in (1..block.len()).rev() {
                block[at - 1] += block[at];
            }
        }
        let mut block_start = 0.0;
        for (at, total) in totals.iter_mut().enumerate() {
            block_start = *total + if at % sides == 0 { 0.0 } else { block_start };
            let earlier = if at >= sides && (at + 1) % sides != 0 { block_ends[at + 1 - sides] } else { 0.0 };
            *total = (block_start + earlier) / sides as f64;
        }
    }
    Ok(totals)
}

/// The chance of each total of the `kept` highest of `count` dice, from the least up.
///
/// It goes down the faces, deciding how many of the dice still unseen show each.
pub(crate) fn highest(kept: usize, count: usize, sides: usize, budget: &mut Budget) -> Solving<Vec<f64>> {
    Budget::hold(kept.saturating_mul(kept).saturating_mul(sides))?;
    budget.spend_arithmetic(&[sides, kept, kept, (kept - 1) * sides / 4 + 1].map(|size| size as u64))?;
    budget.spend_arithmetic(&[sides as u64, kept as u64, count as u64, 16])?;
    // `open[seen][pips]`: so many dice are above the current face, and so many pips short of all top faces.
    let mut open: Vec<Vec<f64>> = (0..kept).map(|seen| vec![0.0; seen * (sides - 1) + 1]).collect();
    open[0][0] = 1.0;
    let mut short_by = vec![0.0; kept * (sides - 1) + 1];
    for face in (1..=sides).rev() {
        let short = sides - face;
        for seen in (0..kept).rev() {
            let showing = binomial(count - seen, 1.0, (face - 1) as f64);
            let wanted = kept - seen;
            let enough: f64 = showing[wanted..].iter().sum();
            for pips in 0..=seen * short {
                let share = open[seen][pips];
                short_by[pips + wanted * short] += share * enough;
                for more in 1..wanted {
                    open[seen + more][pips + more * short] += share * showing[more];
                }
                open[seen][pips] *= showing[0];
            }
        }
    }
    short_by.reverse();
    Ok(short_by)
}

/// The chance that exactly 0, 1, 2, … of `dice` are hits, when a hit and a miss have these weights.
pub(crate) fn binomial(dice: usize, hit: f64, miss: f64) -> Vec<f64> {
    // Weights relative to the likeliest count, so that none overflows.
    let likeliest = (((dice + 1) as f64 * hit / (hit + miss)) as usize).min(dice);
    let step_up = |count: usize| (dice - count) as f64 * hit / ((count + 1) as f64 * miss);
    let mut weights = vec![1.0; dice + 1];
    for count in likeliest..dice {
        weights[count + 1] = weights[count] * step_up(count);
    }
    for count in (0..likeliest).rev() {
        weights[count] = weights[count + 1] / step_up(count);
    }
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}
