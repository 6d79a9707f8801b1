//! Replies to the questions of one script, for every pool that has it.

use std::rc::Rc;

use hitcurve_data::value::Value;
use hitcurve_program::PoolQuery;
use hitcurve_rules::range::Range;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::counts::Counts;
use super::faces::FaceDistribution;
use super::joint::{Ask, joint};
use super::pairs::paired;
use super::survey::PoolQuestion;
use crate::budget::{Budget, Solving, TOO_MUCH};
use crate::distribution::factor::above_zero;

/// A question that is answered before it is asked is answered for each argument that it may have, up to so many.
const MOST_ARGUMENTS: u64 = 256;

/// Answers by their [rank](Value::rank), or whatever else is known of a pool.
pub(super) type Ranks = SmallVec<[i64; 4]>;

/// Each way that some questions can be answered together, with its chance.
pub(super) type JointAnswers = Vec<(Ranks, f64)>;

/// One way that a question can go.
pub(super) struct AnswerBranch {
    pub answer: i64,
    pub known: Ranks,
    pub chance: f64,
}

/// One answer to a question, as the walk takes it.
pub(crate) struct PoolReply {
    pub answer: Value,
    /// The pool's value after the question.
    pub pool: Value,
    pub chance: f64,
}

/// The memoised replies for all pools that have the same faces and the same questions.
pub(super) struct Deal {
    distributions: SmallVec<[FaceDistribution; 2]>,
    questions: Vec<PoolQuestion>,
    /// `Some` if the pool is only counted. Any other knows the answers to all its later questions once it is asked one.
    counts: Option<Counts>,
    /// A pool's value is its count until it is asked, and then -1 for the first of these, -2 for the second…
    known: IndexSet<Ranks, FxBuildHasher>,
    replies: FxHashMap<(usize, bool, i64, i64), Rc<[PoolReply]>>,
}

impl Deal {
    pub fn new(
        distributions: SmallVec<[FaceDistribution; 2]>,
        questions: Vec<PoolQuestion>,
        budget: &mut Budget,
    ) -> Solving<Self> {
        let counted = questions.iter().map(|question| match *question {
            PoolQuestion::Alone(PoolQuery::Count(op), argument) => Some((op, argument)),
            _ => None,
        });
        let counted: Option<Vec<_>> = counted.collect();
        let counts = counted.map(|counted| Counts::new(&distributions[0], &counted, budget)).transpose()?;
        Ok(Self {
            distributions,
            questions,
            counts,
            known: IndexSet::default(),
            replies: FxHashMap::default(),
        })
    }

    pub fn is_for(&self, distributions: &[FaceDistribution], questions: &[PoolQuestion]) -> bool {
        self.questions == questions && self.distributions[..] == *distributions
    }

    /// Each reply to the question at `position`. `other` is its argument, or the second pool of a pair.
    pub fn replies(
        &mut self,
        position: usize,
        is_last: bool,
        pool: i64,
        other: Value,
        budget: &mut Budget,
    ) -> Solving<Rc<[PoolReply]>> {
        let key = (position, is_last, pool, other.rank());
        if let Some(replies) = self.replies.get(&key) {
            return Ok(replies.clone());
        }
        let mut merged: IndexMap<(i64, usize), f64, FxBuildHasher> = IndexMap::default();
        for AnswerBranch { answer, known, chance } in self.outcomes(position, is_last, pool, other, budget)? {
            *merged.entry((answer, self.known.insert_full(known).0)).or_default() += above_zero(chance);
        }
        budget.spend(merged.len())?;
        let kind = match self.questions[position] {
            PoolQuestion::Alone(PoolQuery::Count(_), _) => Value::Int(0),
            PoolQuestion::Alone(..) => self.distributions[0].zero(),
            PoolQuestion::Paired(..) => Value::Bool(false),
        };
        let reply = |((answer, known), chance): ((i64, usize), f64)| PoolReply {
            answer: kind.with_rank(answer),
            pool: Value::Int(-1 - known as i64),
            chance,
        };
        let replies: Rc<[PoolReply]> = merged.into_iter().map(reply).collect();
        self.replies.insert(key, replies.clone());
        Ok(replies)
    }

    fn outcomes(
        &mut self,
        position: usize,
        is_last: bool,
        pool: i64,
        other: Value,
        budget: &mut Budget,
    ) -> Solving<Vec<AnswerBranch>> {
        let known = usize::try_from(-1 - pool).ok().map(|index| &self.known[index]);
        let question = self.questions[position];
        if let (Some(counts), PoolQuestion::Alone(PoolQuery::Count(op), _)) = (&mut self.counts, question) {
            let known = known.cloned().unwrap_or_else(|| Counts::unseen(pool as usize));
            let position = if is_last { self.questions.len() - 1 } else { position };
            return counts.count(
                &self.distributions[0],
                position,
                &known,
                |face| op.holds(face.order(other)),
                budget,
            );
        }
        let later = &self.questions[position + 1..];
        if let Some(known) = known {
            budget.spend(1 + known.len() / 4)?;
            return Ok(vec![recalled(known, question, other, later, is_last)]);
        }
        let later = if is_last { &[] } else { later };
        let joint = match question {
            PoolQuestion::Alone(query, _) => self.of_one(pool as usize, (query, other), later, budget)?,
            PoolQuestion::Paired(op, pair) => {
                let later = later.iter().filter_map(|question| match *question {
                    PoolQuestion::Paired(op, pair) => Some((op, pair)),
                    PoolQuestion::Alone(..) => None,
                });
                let comparisons: Vec<_> = [(op, pair)].into_iter().chain(later).collect();
                paired(&self.distributions, [pool as usize, other.int() as usize], &comparisons, budget)?
            }
        };
        let outcome = |(answers, chance): (Ranks, f64)| AnswerBranch {
            answer: answers[0],
            known: Ranks::from_slice(&answers[1..]),
            chance,
        };
        Ok(joint.into_iter().map(outcome).collect())
    }

    /// The answer to the `first` question, and then to each of the `later` for each of its arguments.
    fn of_one(
        &self,
        count: usize,
        first: (PoolQuery, Value),
        later: &[PoolQuestion],
        budget: &mut Budget,
    ) -> Solving<JointAnswers> {
        let mut asked = vec![first];
        for question in later {
            let PoolQuestion::Alone(query, range) = *question else { continue };
            let is_listable = matches!(range.low, Value::Int(_)) || range.single().is_some();
            if !is_listable || arguments(range) > MOST_ARGUMENTS {
                return Err(TOO_MUCH);
            }
            asked.extend(
                (range.low.rank()..=range.high.rank()).map(|rank| (query, range.low.with_rank(rank))),
            );
        }
        budget.spend_arithmetic(&[asked.len() as u64; 2])?;
        let mut distinct: Vec<Ask> = Vec::new();
        let mut places = Vec::new();
        for (query, argument) in asked {
            let ask = Ask::new(query, argument, count);
            let place = distinct.iter().position(|other| *other == ask).unwrap_or(distinct.len());
            if place == distinct.len() {
                distinct.push(ask);
            }
            places.push(place);
        }
        let mut joint = joint(&self.distributions[0], count, &distinct, budget)?;
        if places.len() > distinct.len() {
            budget.spend_arithmetic(&[joint.len() as u64, places.len() as u64, 8])?;
            for (answers, _) in &mut joint {
                *answers = places.iter().map(|&place| answers[place]).collect();
            }
        }
        Ok(joint)
    }
}

fn arguments(range: Range) -> u64 {
    range.high.rank().abs_diff(range.low.rank()).saturating_add(1)
}

/// Reads an answer that the pool already knows. `known` ends with the answers to the `question` and those `later`;
/// before them are any that a branch passed by.
fn recalled(
    known: &[i64],
    question: PoolQuestion,
    argument: Value,
    later: &[PoolQuestion],
    is_last: bool,
) -> AnswerBranch {
    let answers = |question: &PoolQuestion| match *question {
        PoolQuestion::Alone(_, range) => arguments(range) as usize,
        PoolQuestion::Paired(..) => 1,
    };
    let (past, rest) = known.split_at(known.len() - later.iter().map(answers).sum::<usize>());
    let from_end = match question {
        PoolQuestion::Alone(_, range) => range.high.rank().abs_diff(argument.rank()) as usize,
        PoolQuestion::Paired(..) => 0,
    };
    let known = if is_last { Ranks::new() } else { Ranks::from_slice(rest) };
    AnswerBranch { answer: past[past.len() - 1 - from_end], known, chance: 1.0 }
}
