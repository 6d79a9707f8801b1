//! Solves a program with a long loop as a Markov chain, on a graph of states that has no time in it.
//!
//! A program's loops are unrolled, so a walk works out the same turn from the same values again and again. Here the
//! program is cut at its rolls, into sites. Sites with the same steps are of one class, and a node of the graph is a
//! class with the values that are live there. Each node's transitions are found once. After that a turn is the
//! product of a sparse matrix and a dense vector, at a nanosecond or two for a transition.
//!
//! | File | Job |
//! |---|---|
//! | `sites` | Cuts the program, and sorts the sites into classes. |
//! | `canonical` | Writes a site's steps in a form that does not depend on where they stand. |
//! | `paths` | Follows every path from one state to the next sites. |
//! | `rolls` | The values that a roll may give, with those that act alike lumped together. |

mod canonical;
mod paths;
mod rolls;
mod sites;

use std::collections::BTreeMap;
use std::ops::Range;

use hitcurve_base::index::{List, Slice};
use hitcurve_program::{Program, StepId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::Marginal;
use crate::budget::{Budget, Solving, Stop, TOO_MUCH};
use crate::distribution::factor::above_zero;
use crate::distribution::possible::Possible;
use crate::walk::Walked;
use crate::walk::liveness::Live;
use crate::walk::tail::LOWEST_FLOOR;
use paths::{Exit, Paths};
use sites::{ClassId, MatrixId, Site, Sites};

pub(crate) use sites::may_repeat;

/// So many transitions are followed before any state is dropped that a float can hold, so that a loop of modest length
/// is solved whole.
const WITHOUT_FLOOR: usize = 30_000_000;
/// Bounds on memory, which come to about 250 MB.
const MOST_STATES: usize = 1_500_000;
const MOST_TRANSITIONS: usize = 8_000_000;

/// A dense index of states, each given by the [rank](hitcurve_data::value::Value::rank) of its values.
type StateIndex = IndexSet<SmallVec<[i64; 6]>, FxBuildHasher>;

#[derive(Clone, Copy)]
struct Transition {
    /// A position among the site's exits. The one past them stands for the end of the trial.
    exit: u32,
    /// A state of that exit's class, or one of the graph's `finishes`.
    state: u32,
    chance: f64,
}

/// A sparse matrix, with a row for each state of a class that has been met.
#[derive(Default)]
struct SparseMatrix {
    /// Where each state's transitions are. No row is empty, so an empty range stands for one that is not yet known.
    rows: Vec<Range<u32>>,
    transitions: Vec<Transition>,
}

/// The part of a program's graph that has been reached so far.
pub(crate) struct StateGraph<'a> {
    program: &'a Program<'a>,
    sites: Sites,
    paths: Paths<'a>,
    states: List<ClassId, StateIndex>,
    /// The absorbing states: the position of an ending, and then the yields.
    finishes: StateIndex,
    matrices: List<MatrixId, SparseMatrix>,
    held_states: usize,
    held_transitions: usize,
}

impl<'a> StateGraph<'a> {
    /// An empty graph; `None` unless most of the program repeats itself, and all of its rolls are discrete.
    pub fn new(program: &'a Program<'a>, live: &'a Slice<StepId, Live>, budget: &mut Budget) -> Option<Self> {
        let rolls = rolls::Rolls::of(program);
        let sites = Sites::of(program, live, &rolls, budget).ok()?;
        Some(Self {
            program,
            paths: Paths::new(program, live, rolls),
            states: (0..sites.classes).map(|_| StateIndex::default()).collect(),
            finishes: StateIndex::default(),
            matrices: (0..sites.matrices).map(|_| SparseMatrix::default()).collect(),
            sites,
            held_states: 0,
            held_transitions: 0,
        })
    }

    /// Pushes all the chance from the program's start to its ends. In a long loop it drops the states below `floor`.
    pub fn solve(&mut self, floor: f64, budget: &mut Budget) -> Result<Walked, (Stop, StepId)> {
        let start = StepId::from(0);
        self.states[self.sites.at(start).class].insert(SmallVec::new());
        // Jumps only go forward, so all of a site's chance has arrived by the time that it is the first.
        let mut waiting: BTreeMap<StepId, Vec<f64>> = BTreeMap::from([(start, vec![1.0])]);
        let mut finished: Vec<f64> = Vec::new();
        let mut found = Walked::nothing(self.program, true);
        let mut followed = 0;
        while let Some((step, mut chances)) = waiting.pop_first() {
            let floor = if followed > WITHOUT_FLOOR { floor } else { LOWEST_FLOOR };
            let dropped: f64 = chances.iter_mut().filter(|chance| **chance < floor).map(std::mem::take).sum();
            if dropped > 0.0 {
                found.tail.add(dropped, step);
            }
            let site = self.sites.at(step).clone();
            let transitions =
                self.find_rows(step, &site, &chances, budget).map_err(|stop| (stop, self.paths.at))?;
            if transitions == 0 {
                continue;
            }
            let sums_at = |exit: &StepId| {
                let mut sums = waiting.remove(exit).unwrap_or_default();
                sums.resize(self.states[self.sites.at(*exit).class].len(), 0.0);
                sums
            };
            let mut sums: Vec<Vec<f64>> = site.exits.iter().map(sums_at).collect();
            let work = transitions + (chances.len() + sums.iter().map(Vec::len).sum::<usize>()) / 4;
            budget.spend_arithmetic(&[work as u64 / 2 + 32]).map_err(|stop| (stop, step))?;
            followed += work;
            finished.resize(self.finishes.len(), 0.0);
            sums.push(finished);
            self.matrices[site.matrix].multiply(&chances, &mut sums);
            finished = sums.pop().expect("it was just pushed");
            waiting.extend(site.exits.iter().copied().zip(sums));
        }
        self.count(&finished, &mut found);
        Ok(found)
    }

    /// Makes sure that each state with some chance has its row, and returns how many transitions those rows have.
    fn find_rows(
        &mut self,
        step: StepId,
        site: &Site,
        chances: &[f64],
        budget: &mut Budget,
    ) -> Solving<usize> {
        let Self { sites, paths, states, finishes, matrices, held_states, held_transitions, .. } = self;
        let SparseMatrix { rows, transitions } = &mut matrices[site.matrix];
        rows.resize(rows.len().max(chances.len()), 0..0);
        let classes: SmallVec<[ClassId; 4]> = site.exits.iter().map(|&exit| sites.at(exit).class).collect();
        let mut row: Vec<Transition> = Vec::new();
        let mut total = 0;
        for (state, _) in chances.iter().enumerate().filter(|(_, chance)| **chance > 0.0) {
            if rows[state].is_empty() {
                paths.start_from(step, &states[site.class][state]);
                paths.follow(step, &site.exits, budget, &mut |exit, ranks, chance| {
                    let (exit, index) = match exit {
                        Exit::Site(position) => (position, &mut states[classes[position]]),
                        Exit::Finish => (classes.len(), &mut *finishes),
                    };
                    let state = index.get_index_of(ranks).unwrap_or_else(|| {
                        *held_states += 1;
                        index.insert_full(SmallVec::from_slice(ranks)).0
                    });
                    row.push(Transition { exit: exit as u32, state: state as u32, chance });
                    let fits =
                        *held_states <= MOST_STATES && *held_transitions + row.len() <= MOST_TRANSITIONS;
                    if fits { Ok(()) } else { Err(TOO_MUCH) }
                })?;
                merge_parallel(&mut row);
                *held_transitions += row.len();
                rows[state] = transitions.len() as u32..(transitions.len() + row.len()) as u32;
                transitions.append(&mut row);
            }
            total += rows[state].len();
        }
        Ok(total)
    }

    /// Adds up the chances of the absorbing states, by ending and by each yield's value.
    fn count(&self, finished: &[f64], found: &mut Walked) {
        for (ranks, &chance) in self.finishes.iter().zip(finished).filter(|(_, chance)| **chance > 0.0) {
            found.endings[ranks[0] as usize] += chance;
            for ((marginal, range), &rank) in
                found.yields.iter_mut().zip(&self.program.yields).zip(&ranks[1..])
            {
                marginal.add(&[(Possible::Exact(range.low.with_rank(rank)), 1.0)], chance);
            }
        }
        found.yields.iter_mut().for_each(Marginal::tidy);
        found.tail.follow(self.program);
    }
}

/// Makes one of the transitions that lead to the same state.
fn merge_parallel(row: &mut Vec<Transition>) {
    let target = |transition: &Transition| (transition.exit, transition.state);
    row.sort_by_key(target);
    row.dedup_by(|later, kept| {
        (target(later) == target(kept)).then(|| kept.chance += later.chance).is_some()
    });
}

impl SparseMatrix {
    /// Adds the product with `chances` to the `sums` of each exit.
    fn multiply(&self, chances: &[f64], sums: &mut [Vec<f64>]) {
        for (row, &chance) in self.rows.iter().zip(chances).filter(|(_, chance)| **chance > 0.0) {
            for transition in &self.transitions[row.start as usize..row.end as usize] {
                sums[transition.exit as usize][transition.state as usize] +=
                    above_zero(chance * transition.chance);
            }
        }
    }
}

#[cfg(test)]
mod tests;
