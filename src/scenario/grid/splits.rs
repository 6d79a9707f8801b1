//! The ways to share a total among slots, numbered without being listed: combinatorial ranking and unranking of bounded
//! integer compositions.
//!
//! Taking two rings shares 2 among a table's rows, and spending 30 points shares 30 among stats.

use std::ops::Range;

use hitcurve_base::error::Result;
use hitcurve_base::limits::SPLIT_CELLS;
use smallvec::SmallVec;

/// A slot, and how much it gets.
pub(crate) type Portion = (usize, usize);
/// The slots that get anything, in order.
pub(crate) type Split = SmallVec<[Portion; 8]>;

/// All the splits of a total among slots that have caps. Those that give the first slots most come first.
#[derive(Clone)]
pub(crate) struct Splits {
    caps: Vec<usize>,
    total: usize,
    /// Prefix sums: for each slot and each amount, the ways to share any less among this slot and the later ones. The
    /// ways for one amount saturate at `usize::MAX`, which no run may reach.
    ways_below: Vec<u128>,
}

impl Splits {
    /// Counts the splits of `total` in which no slot gets more than its cap, by dynamic programming.
    pub fn new(caps: Vec<usize>, total: usize) -> Result<Self> {
        SPLIT_CELLS.check(caps.len().saturating_mul(total))?;
        let width = total + 2;
        let mut ways_below = vec![0; (caps.len() + 1) * width];
        ways_below[caps.len() * width + 1..].fill(1);
        for (slot, &cap) in caps.iter().enumerate().rev() {
            let (own, later) = ways_below[slot * width..].split_at_mut(width);
            for amount in 0..=total {
                let ways = later[amount + 1] - later[amount.saturating_sub(cap)];
                own[amount + 1] = own[amount] + ways.min(usize::MAX as u128);
            }
        }
        Ok(Self { caps, total, ways_below })
    }

    /// The splits that `other`, of the same slots and total, has too.
    pub fn within(&self, other: &Self) -> Result<Self> {
        Self::new(self.caps.iter().zip(&other.caps).map(|(own, its)| *own.min(its)).collect(), self.total)
    }

    pub fn len(&self) -> usize {
        self.ways(0, self.total)
    }

    pub fn slots(&self) -> usize {
        self.caps.len()
    }

    /// The ways to share `amount` among this slot and the later ones.
    fn ways(&self, slot: usize, amount: usize) -> usize {
        self.ways_of(slot, amount..amount + 1)
    }

    fn ways_of(&self, slot: usize, amounts: Range<usize>) -> usize {
        let below = &self.ways_below[slot * (self.total + 2)..];
        usize::try_from(below[amounts.end] - below[amounts.start]).unwrap_or(usize::MAX)
    }

    /// The ways to share what is `left` from this slot on, in which it gets less than `amount`.
    fn ways_with_less(&self, slot: usize, left: usize, amount: usize) -> usize {
        self.ways_of(slot + 1, left + 1 - amount..left + 1)
    }

    /// The split that has this `number` (unranking).
    pub fn nth(&self, number: usize) -> Split {
        let mut split = Split::new();
        let mut left = self.total;
        let mut slot = 0;
        // The splits that pass a slot over are the last of those that reach it.
        let mut from_last = self.len() - 1 - number;
        while left > 0 {
            slot = last_where(slot..self.slots(), |slot| self.ways(slot, left) > from_last);
            let amount =
                last_where(0..left + 1, |amount| self.ways_with_less(slot, left, amount) <= from_last);
            from_last -= self.ways_with_less(slot, left, amount);
            split.push((slot, amount));
            left -= amount;
            slot += 1;
        }
        split
    }

    /// The inverse of [`nth`](Self::nth) (ranking).
    fn number_of(&self, split: &[Portion]) -> usize {
        let mut left = self.total;
        let mut from_last = 0;
        for &(slot, amount) in split {
            from_last += self.ways_with_less(slot, left, amount);
            left -= amount;
        }
        self.len() - 1 - from_last
    }

    /// The number of `split` with a portion moved to another slot, unless that has no room for it.
    pub fn moved(&self, split: &[Portion], (from, amount): Portion, to: usize) -> Option<usize> {
        let mut split = Split::from_slice(split);
        let at = split.binary_search_by_key(&to, |&(slot, _)| slot).unwrap_or_else(|at| {
            split.insert(at, (to, 0));
            at
        });
        split[at].1 += amount;
        if from == to || split[at].1 > self.caps[to] {
            return None;
        }
        split.iter_mut().find(|(slot, _)| *slot == from)?.1 -= amount;
        split.retain(|(_, amount)| *amount > 0);
        Some(self.number_of(&split))
    }
}

/// The last number of `range` that `holds`, by binary search. The first must hold, and none after one that does not.
fn last_where(mut range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    while range.len() > 1 {
        let middle = range.start.midpoint(range.end);
        if holds(middle) { range.start = middle } else { range.end = middle }
    }
    range.start
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(caps: &[usize], total: usize) -> Vec<Vec<usize>> {
        let Some((&cap, later)) = caps.split_first() else {
            return if total == 0 { vec![Vec::new()] } else { Vec::new() };
        };
        let with =
            |own: usize| listed(later, total - own).into_iter().map(move |rest| [vec![own], rest].concat());
        (0..=cap.min(total)).rev().flat_map(with).collect()
    }

    #[test]
    fn each_number_gives_the_split_that_a_plain_list_has_there() {
        for caps in [&[1, 1, 1, 1, 1][..], &[2, 0, 1, 3], &[9, 9, 9], &[0, 4], &[3]] {
            for total in 1..6 {
                let splits = Splits::new(caps.into(), total).unwrap();
                let all = listed(caps, total);
                assert_eq!(splits.len(), all.len());
                for (number, amounts) in all.into_iter().enumerate() {
                    let split: Split = amounts.into_iter().enumerate().filter(|&(_, own)| own > 0).collect();
                    assert_eq!(splits.nth(number), split);
                    assert_eq!(splits.number_of(&split), number);
                }
            }
        }
    }

    #[test]
    fn the_counts_are_binomial_even_where_some_on_the_way_are_too_large() {
        assert_eq!(Splits::new(vec![30; 3], 30).unwrap().len(), 496);
        assert_eq!(Splits::new(vec![1; 200], 198).unwrap().len(), 19_900);
        assert_eq!(Splits::new(vec![1; 200], 100).unwrap().len(), usize::MAX);
    }
}
