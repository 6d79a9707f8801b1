//! Two sorted pools, paired off.
//!
//! Both are dealt together from the highest face down. Of two items, the one that is dealt first is the higher, so
//! a state need only hold how many of each pool are seen and how the pairs have gone.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use hitcurve_rules::ops::Binary;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::deal::JointAnswers;
use super::faces::{Face, FaceDistribution, hits, in_turn};
use crate::budget::{Budget, Solving, TOO_MUCH};
use crate::distribution::factor::{above_zero, sorted};

/// A bit for each pair.
type PairSet = u32;

/// The pairs in which each pool's item is no lower than the other's. One that is in neither is still open.
type PairLeads = [PairSet; 2];

type Chances<Key> = IndexMap<Key, f64, FxBuildHasher>;

/// The joint distribution of whether each comparison holds, of the items at its positions.
pub(super) fn paired(
    distributions: &[FaceDistribution],
    counts: [usize; 2],
    comparisons: &[(Binary, [usize; 2])],
    budget: &mut Budget,
) -> Solving<JointAnswers> {
    // A comparison past the end of a pool is never reached.
    let exists = |pair: &[usize; 2]| pair[0] < counts[0] && pair[1] < counts[1];
    let mut pairs: Vec<[usize; 2]> = comparisons.iter().map(|&(_, pair)| pair).filter(exists).collect();
    pairs.sort_unstable();
    pairs.dedup();
    if pairs.len() >= PairSet::BITS as usize {
        return Err(TOO_MUCH);
    }
    let joint_leads = joint_leads(distributions, counts, &pairs, budget)?;
    budget.spend(joint_leads.len() * comparisons.len())?;
    let truths = |leads: PairLeads| {
        let holds = |(op, pair): &(Binary, [usize; 2])| {
            pairs.binary_search(pair).is_ok_and(|index| op.holds(order(leads, index)))
        };
        comparisons.iter().map(|comparison| i64::from(holds(comparison))).collect()
    };
    Ok(joint_leads.into_iter().map(|(leads, chance)| (truths(leads), chance)).collect())
}

fn order(leads: PairLeads, pair: usize) -> Ordering {
    match leads.map(|pairs| pairs >> pair & 1 == 1) {
        [true, false] => Greater,
        [false, true] => Less,
        _ => Equal,
    }
}

/// The chance of each way that all the `pairs` can go.
fn joint_leads(
    distributions: &[FaceDistribution],
    counts: [usize; 2],
    pairs: &[[usize; 2]],
    budget: &mut Budget,
) -> Solving<Chances<PairLeads>> {
    let all: PairSet = (1 << pairs.len()) - 1;
    let reach = [0, 1].map(|side| pairs.iter().map(|pair| pair[side] + 1).max().unwrap_or(0));
    // For each number seen of a pool, the pairs whose item is among them.
    let shown = [0, 1].map(|side| {
        let among =
            |seen: usize| (0..pairs.len()).map(|at| PairSet::from(pairs[at][side] < seen) << at).sum();
        (0..=reach[side]).map(among).collect::<Vec<PairSet>>()
    });
    let faces = faces_of_both(&distributions[0], &distributions[1])
        .into_iter()
        .zip(faces_of_both(&distributions[1], &distributions[0]));
    let mut open = Chances::from_iter([(([0, 0], [0, 0]), 1.0)]);
    let mut finished = Chances::default();
    for face in faces.map(<[Face; 2]>::from) {
        budget.spend(1 + (reach[0] * counts[0] + reach[1] * counts[1]) / 4)?;
        let showing = [0, 1].map(|side| {
            let Face { chance, later, .. } = face[side];
            let ways = |seen| hits(counts[side] - seen, chance, later, reach[side] - seen);
            (0..reach[side].max(1)).map(ways).collect::<Vec<_>>()
        });
        let mut next = Chances::with_capacity_and_hasher(open.len(), FxBuildHasher);
        for (([first, second], before), chance) in open {
            let before: PairLeads = before;
            let undecided = !(before[0] | before[1]);
            budget.spend(showing[0][first].len() * showing[1][second].len())?;
            for &(more_of_first, share_of_first) in &showing[0][first] {
                for &(more_of_second, share_of_second) in &showing[1][second] {
                    let seen = [first + more_of_first, second + more_of_second];
                    let leads = [0, 1].map(|side| before[side] | shown[side][seen[side]] & undecided);
                    let total = if leads[0] | leads[1] == all {
                        finished.entry(leads).or_default()
                    } else {
                        next.entry((seen, leads)).or_default()
                    };
                    *total += above_zero(chance * share_of_first * share_of_second);
                }
            }
            Budget::hold_states(next.len() + finished.len(), 2)?;
        }
        open = next;
    }
    Ok(finished)
}

/// The faces of both pools, from the highest down. Those that only the `other` has come with no chance.
fn faces_of_both(distribution: &FaceDistribution, other: &FaceDistribution) -> Vec<Face> {
    let absent = other.faces.iter().map(|&(value, _)| (value, 0.0));
    in_turn(sorted(distribution.faces.iter().copied().chain(absent).collect()).into_iter().rev())
}
