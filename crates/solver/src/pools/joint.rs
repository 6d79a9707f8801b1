//! The answers to several questions about one pool, together.
//!
//! It is dynamic programming over the faces from one end, deciding how many of the items still unseen show each. A
//! state is the number seen and the answers so far. The answer that adds up the most items indexes an array
//! instead.

use std::ops::Range;

use hitcurve_data::value::Value;
use hitcurve_program::PoolQuery;
use hitcurve_rules::ops::Binary;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::deal::{JointAnswers, Ranks};
use super::faces::{Face, FaceDistribution, hits, in_turn};
use super::totals::Totals;
use crate::NoAnswer;
use crate::budget::{Budget, Solving, Stop};

const ROUNDED: Stop = Stop::GiveUp(NoAnswer::OrderedFloatSum);

/// An end of a sorted pool.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PoolEnd {
    Top,
    Bottom,
}

/// A question to a pool, with its argument known.
#[derive(Clone, PartialEq)]
pub(super) enum Ask {
    Count(Binary, Value),
    /// The sum of the items at these positions of the sorted pool, from 0 for the highest. A trial adds them up
    /// from the end given, or else as they fall.
    Total(Range<usize>, Option<PoolEnd>),
}

type TotalsByState<Key> = IndexMap<Key, Totals, FxBuildHasher>;

impl Ask {
    /// Clamps the argument to the pool's `count`: one that does not suit is of a question that is never reached.
    pub fn new(query: PoolQuery, argument: Value, count: usize) -> Self {
        let number = argument.int().clamp(0, count as i64) as usize;
        match query {
            PoolQuery::Count(op) => Self::Count(op, argument),
            PoolQuery::Sum => Self::Total(0..count, None),
            PoolQuery::Highest => Self::Total(0..number, Some(PoolEnd::Top)),
            PoolQuery::Lowest => Self::Total(count - number..count, Some(PoolEnd::Bottom)),
            PoolQuery::FromTop => Self::Total(number.saturating_sub(1)..number, None),
        }
    }

    /// The positions that it reads, counted from `end`.
    fn positions(&self, end: PoolEnd, count: usize) -> Range<usize> {
        match (self, end) {
            (Self::Count(..), _) => 0..count,
            (Self::Total(positions, _), _) if positions.is_empty() => 0..0,
            (Self::Total(positions, _), PoolEnd::Top) => positions.clone(),
            (Self::Total(positions, _), PoolEnd::Bottom) => count - positions.end..count - positions.start,
        }
    }

    /// How many items the answer adds up.
    fn added(&self) -> usize {
        if let Self::Total(positions, _) = self { positions.len() } else { 0 }
    }
}

/// The joint distribution of the answers to `asks`, for a pool of `count` items.
pub(super) fn joint(
    distribution: &FaceDistribution,
    count: usize,
    asks: &[Ask],
    budget: &mut Budget,
) -> Solving<JointAnswers> {
    let widest = (0..asks.len()).max_by_key(|&index| asks[index].added());
    let along = widest.filter(|&index| asks[index].added() > 1 && distribution.is_dense());
    let finished = if asks.len() == 1 && along.is_some() && asks[0].added() == count {
        TotalsByState::from_iter([(Ranks::from_elem(0, 1), Totals::of_sum(distribution, count, budget)?)])
    } else {
        let end = first_end(distribution, count, asks, along)?;
        let positions = asks.iter().map(|ask| ask.positions(end, count)).collect();
        Dealing { distribution, count, asks, positions, along }.run(end, budget)?
    };
    let mut joint = JointAnswers::new();
    for (answers, totals) in &finished {
        budget.spend(totals.width())?;
        for (total, chance) in totals.possible() {
            let mut answers = answers.clone();
            if let Some(along) = along {
                answers[along] = total;
            }
            joint.push((answers, chance));
        }
        Budget::hold_states(joint.len(), asks.len())?;
    }
    Ok(joint)
}

/// The end from which the fewest items need be seen; failing that, from which the fewest answers are carried far.
fn first_end(
    distribution: &FaceDistribution,
    count: usize,
    asks: &[Ask],
    along: Option<usize>,
) -> Solving<PoolEnd> {
    let adds_exactly = distribution.adds_exactly();
    let rounds_alike = |end: &PoolEnd| {
        let is_alike =
            |ask: &Ask| ask.added() <= 2 || matches!(ask, Ask::Total(_, from) if *from == Some(*end));
        adds_exactly || asks.iter().all(is_alike)
    };
    let cost = |end: &PoolEnd| {
        let positions = asks.iter().map(|ask| ask.positions(*end, count));
        let others = positions.clone().enumerate().filter(|&(index, _)| Some(index) != along);
        let carried: usize = others.map(|(_, positions)| count - positions.start).sum();
        (positions.map(|positions| positions.end).max(), carried)
    };
    [PoolEnd::Top, PoolEnd::Bottom].into_iter().filter(rounds_alike).min_by_key(cost).ok_or(ROUNDED)
}

/// One pass over the faces, for all the asks together.
struct Dealing<'a> {
    distribution: &'a FaceDistribution,
    count: usize,
    asks: &'a [Ask],
    /// The positions that each ask reads, in the order of dealing.
    positions: SmallVec<[Range<usize>; 4]>,
    /// The ask whose answer indexes the arrays.
    along: Option<usize>,
}

impl Dealing<'_> {
    fn run(&self, end: PoolEnd, budget: &mut Budget) -> Solving<TotalsByState<Ranks>> {
        let faces = self.distribution.faces.iter().copied();
        let faces = if end == PoolEnd::Top { in_turn(faces.rev()) } else { in_turn(faces) };
        let reach = self.positions.iter().map(|positions| positions.end).max().unwrap_or(0);
        let mut open =
            TotalsByState::from_iter([((0, Ranks::from_elem(0, self.asks.len())), Totals::zero())]);
        let mut finished = TotalsByState::<Ranks>::default();
        for face in faces {
            let mut next = TotalsByState::default();
            let mut showing: Vec<Option<Vec<(usize, f64)>>> = vec![None; reach + 1];
            let mut held = 0;
            for ((seen, answers), mut totals) in open {
                totals.raise_to_floor();
                let unseen = self.count - seen;
                if showing[seen].is_none() {
                    budget.spend(1 + unseen / 4)?;
                }
                let ways =
                    showing[seen].get_or_insert_with(|| hits(unseen, face.chance, face.later, reach - seen));
                budget.spend(ways.len() * (1 + self.asks.len() / 4 + totals.width() / 32))?;
                for &(more, chance) in ways.iter() {
                    let mut answers = answers.clone();
                    let shift = self.take(&mut answers, face, seen..seen + more)?;
                    let sums: &mut Totals = if seen + more == reach {
                        finished.entry(answers).or_default()
                    } else {
                        next.entry((seen + more, answers)).or_default()
                    };
                    let width = sums.width();
                    sums.add(&totals, shift, chance);
                    held += sums.width() - width;
                }
                Budget::hold(held / 4)?;
                Budget::hold_states(next.len() + finished.len(), self.asks.len())?;
            }
            open = next;
        }
        Ok(finished)
    }

    /// Takes in that the items at the positions `dealt` show `face`. Returns what that adds along the arrays.
    fn take(&self, answers: &mut [i64], face: Face, dealt: Range<usize>) -> Solving<i64> {
        let mut shift = 0;
        for (index, (ask, read)) in self.asks.iter().zip(&self.positions).enumerate() {
            let times = read.end.min(dealt.end).saturating_sub(read.start.max(dealt.start)) as i64;
            let answer = &mut answers[index];
            match (ask, face.value) {
                (Ask::Count(op, other), value) => *answer += times * i64::from(op.holds(value.order(*other))),
                (Ask::Total(..), Value::Int(value)) if self.along == Some(index) => shift = times * value,
                (Ask::Total(..), Value::Int(value)) => *answer += times * value,
                (Ask::Total(..), value) => {
                    for _ in 0..times {
                        *answer = Binary::Add.apply(value.with_rank(*answer), value)?.rank();
                    }
                }
            }
        }
        Ok(shift)
    }
}
