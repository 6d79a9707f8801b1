//! A pool that is only counted, dealt no further than each question needs.
//!
//! What is known is how many items lie in each of a few sets of faces; within a set they are still independent. A
//! count cuts each set in two by a binomial. Faces that no later question counts are then forgotten, and those that
//! none tells apart are merged.

use hitcurve_data::value::Value;
use hitcurve_rules::ops::Binary;
use hitcurve_rules::range::Range;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::deal::{AnswerBranch, Ranks};
use super::faces::{FaceDistribution, hits};
use crate::budget::{Budget, Solving};

/// For each face, the first that some questions cannot tell from it; `None` if none of them counts it.
type Classes = Vec<Option<usize>>;

/// A set of faces, and how many items show one of them.
type SetCount = (usize, usize);

/// Answers for a pool whose questions are all `count`s.
pub(super) struct Counts {
    /// For each question, the classes of faces that the later questions make.
    classes: Vec<Classes>,
    /// Each set of faces that has been met. The first has every face.
    sets: IndexSet<Vec<usize>, FxBuildHasher>,
}

/// The faces of a set that a question and those after it treat alike.
struct Piece {
    chance: f64,
    is_counted: bool,
    /// The set that its items are left in, unless they are forgotten.
    kept: Option<usize>,
}

/// One way that the items dealt so far can fall.
#[derive(Clone)]
struct Way {
    counted: usize,
    kept: SmallVec<[SetCount; 2]>,
    /// The items not yet placed, of the set that is being cut.
    left: usize,
    chance: f64,
}

impl Counts {
    pub fn new(
        distribution: &FaceDistribution,
        questions: &[(Binary, Range)],
        budget: &mut Budget,
    ) -> Solving<Self> {
        let faces = distribution.faces.len();
        Budget::hold(faces * questions.len())?;
        budget.spend(faces * questions.len())?;
        let mut classes: Vec<Classes> = vec![vec![None; faces]];
        for &(op, argument) in questions[1..].iter().rev() {
            let later = &classes[classes.len() - 1];
            let mut firsts = FxHashMap::default();
            let class = |face: usize| {
                let value = distribution.faces[face].0;
                let Some(other) = argument.single() else { return Some(face) };
                let is_counted = op.holds(value.order(other));
                let first = *firsts.entry((later[face], is_counted)).or_insert(face);
                Some(first).filter(|_| is_counted || later[face].is_some())
            };
            let refined = (0..faces).map(class).collect();
            classes.push(refined);
        }
        classes.reverse();
        Ok(Self { classes, sets: IndexSet::from_iter([(0..faces).collect()]) })
    }

    /// What is known of a pool that has not been asked.
    pub fn unseen(count: usize) -> Ranks {
        Ranks::from_slice(&[0, count as i64])
    }

    /// Each way that one `count` can go. `position` is the question's, or that of the last if no other is to come.
    pub fn count(
        &mut self,
        distribution: &FaceDistribution,
        position: usize,
        known: &[i64],
        is_counted: impl Fn(Value) -> bool,
        budget: &mut Budget,
    ) -> Solving<Vec<AnswerBranch>> {
        let mut ways = vec![Way { counted: 0, kept: SmallVec::new(), left: 0, chance: 1.0 }];
        for set_count in known.chunks(2) {
            budget.spend(1 + self.sets[set_count[0] as usize].len() / 4)?;
            let pieces = self.cut(distribution, position, set_count[0] as usize, &is_counted);
            ways.iter_mut().for_each(|way| way.left = set_count[1] as usize);
            for (index, piece) in pieces.iter().enumerate() {
                let later = pieces[index + 1..].iter().map(|piece| piece.chance).sum();
                let most: usize = ways.iter().map(|way| if later > 0.0 { way.left + 1 } else { 1 }).sum();
                Budget::hold_states(most, 2)?;
                budget.spend(most)?;
                let each_way = ways.iter().flat_map(|way| {
                    let falls = hits(way.left, piece.chance, later, way.left);
                    falls.into_iter().map(|(items, chance)| way.with(piece, items, chance))
                });
                ways = each_way.collect();
            }
        }
        let outcome = |way: Way| AnswerBranch {
            answer: way.counted as i64,
            known: way.kept.iter().flat_map(|&(set, items)| [set as i64, items as i64]).collect(),
            chance: way.chance,
        };
        Ok(ways.into_iter().map(outcome).collect())
    }

    /// Splits a set of faces by whether they are counted, and whether a later question needs them.
    fn cut(
        &mut self,
        distribution: &FaceDistribution,
        position: usize,
        set: usize,
        counts: impl Fn(Value) -> bool,
    ) -> Vec<Piece> {
        let classes = &self.classes[position];
        let mut pieces = Vec::new();
        for (is_counted, is_kept) in [(true, true), (true, false), (false, true), (false, false)] {
            let belongs = |face: &usize| {
                counts(distribution.faces[*face].0) == is_counted && classes[*face].is_some() == is_kept
            };
            let mut faces: Vec<usize> = self.sets[set].iter().copied().filter(belongs).collect();
            let Some(&first) = faces.first() else { continue };
            let chance = faces.iter().map(|&face| distribution.faces[face].1).sum();
            let kept = classes[first].map(|class| {
                if faces.iter().all(|&face| classes[face] == Some(class)) {
                    faces = vec![class];
                }
                self.sets.insert_full(faces).0
            });
            pieces.push(Piece { chance, is_counted, kept });
        }
        pieces
    }
}

impl Way {
    fn with(&self, piece: &Piece, items: usize, chance: f64) -> Self {
        let mut way = self.clone();
        way.left -= items;
        way.chance *= chance;
        if piece.is_counted {
            way.counted += items;
        }
        if let Some(set) = piece.kept.filter(|_| items > 0) {
            match way.kept.binary_search_by_key(&set, |set_count| set_count.0) {
                Ok(at) => way.kept[at].1 += items,
                Err(at) => way.kept.insert(at, (set, items)),
            }
        }
        way
    }
}
