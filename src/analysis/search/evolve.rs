//! Chooses the sets to look at, where they are too many: a genetic algorithm, then best-first search and hill climbing.
//! It knows only which of two sets is better, and takes nothing for granted about the rules.
//!
//! Several populations breed from random sets, so that a threshold that only some sets reach gets its chance. Their
//! best then breed together. What tries are left go to the neighbours of the best sets of all. The report
//! holds the winner against its neighbours, so those are looked at even if no tries are left.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hitcurve_base::error::Result;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashSet;

use super::SearchPlan;
use super::evaluation::Merit;

/// The share of the tries by which the separate populations end, and by which the joint one does.
const APART: f64 = 0.4;
const TOGETHER: f64 = 0.6;
/// A population ends after so many generations without a new best.
const PATIENCE: usize = 8;
/// So many of the best of each population go on to the joint one.
const DELEGATES: usize = 3;
/// A child that has been seen before changes again, at most so often.
const MOST_MUTATIONS: usize = 20;
/// For so many neighbours listed, one set is tried, at random if need be.
const LISTED_FOR_EACH_TRY: usize = 50;
/// Past the tries, the best set goes through its slots at most so often.
const MOST_PASSES: usize = 8;

/// A set with its merit. The better is the greater; of equals, the one that the sweeps reach first.
pub(super) type Rated = (Merit, Reverse<usize>);

/// The state of a search that cannot look at every set.
struct Explorer<'a> {
    plan: &'a SearchPlan<'a>,
    look_at: &'a mut dyn FnMut(&[usize]) -> Result<Vec<Merit>>,
    rng: Xoshiro256PlusPlus,
    population: usize,
    /// The most sets that may be seen.
    most: usize,
    seen: FxHashSet<usize>,
    best: Option<Rated>,
    /// The sets whose neighbours are yet to be looked at.
    frontier: BinaryHeap<Rated>,
}

/// Has `look_at` rate the sets that it chooses. The `baseline` competes whether or not it is looked at.
pub(super) fn explore(
    plan: &SearchPlan<'_>,
    seed: u64,
    baseline: Option<Rated>,
    look_at: &mut dyn FnMut(&[usize]) -> Result<Vec<Merit>>,
) -> Result<()> {
    let mut explorer = Explorer {
        plan,
        look_at,
        rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        population: (plan.tries.isqrt() / 2).clamp(8, 256),
        most: plan.tries,
        seen: FxHashSet::default(),
        best: baseline,
        frontier: BinaryHeap::new(),
    };
    let [apart, together] = [APART, TOGETHER].map(|share| (plan.tries as f64 * share) as usize);
    let mut delegates = Vec::new();
    while explorer.seen.len() < apart {
        let founders: Vec<usize> = (0..explorer.population).map(|_| explorer.random_set()).collect();
        let founders = explorer.rate(founders)?;
        delegates.extend(explorer.breed(founders, apart)?.into_iter().take(DELEGATES));
    }
    explorer.breed(delegates, together)?;
    explorer.visit_neighbours()?;
    explorer.climb()
}

impl Explorer<'_> {
    fn random_set(&mut self) -> usize {
        self.plan.nth(self.rng.random_range(0..self.plan.sets))
    }

    /// Rates those of `sets` that are new, for as long as there are tries left.
    fn rate(&mut self, mut sets: Vec<usize>) -> Result<Vec<Rated>> {
        sets.retain(|&set| self.seen.len() < self.most && self.seen.insert(set));
        let merits = (self.look_at)(&sets)?;
        let rated: Vec<Rated> = merits.into_iter().zip(sets.into_iter().map(Reverse)).collect();
        self.frontier.extend(&rated);
        self.best = self.best.max(rated.iter().copied().max());
        Ok(rated)
    }

    /// Evolves a population, and returns its last generation, the best first. It stops once the best stalls, or `until`
    /// sets have been seen in all.
    fn breed(&mut self, mut parents: Vec<Rated>, until: usize) -> Result<Vec<Rated>> {
        let mut record = None;
        let mut idle = 0;
        loop {
            parents.sort_unstable_by_key(|&rated| Reverse(rated));
            parents.truncate(self.population);
            let Some(&(best, _)) = parents.first() else { return Ok(parents) };
            idle = if Some(best) > record { 0 } else { idle + 1 };
            record = Some(best);
            if idle == PATIENCE || self.seen.len() >= until {
                return Ok(parents);
            }
            let children = (0..self.population).map(|_| self.child(&parents)).collect();
            parents.extend(self.rate(children)?);
        }
    }

    /// Uniform crossover, which takes each slot from either parent, and then often a mutation.
    fn child(&mut self, parents: &[Rated]) -> usize {
        let [mut child, other] = [(); 2].map(|()| self.parent(parents));
        for axis in &self.plan.axes {
            if self.rng.random() {
                child = axis.moved(child, axis.step(other));
            }
        }
        if self.rng.random() {
            child = self.mutated(child);
        }
        for _ in 0..MOST_MUTATIONS {
            if !self.seen.contains(&child) {
                break;
            }
            child = self.mutated(child);
        }
        child
    }

    /// Tournament selection: the better of two at random. `parents` are sorted, the best first.
    fn parent(&mut self, parents: &[Rated]) -> usize {
        let [a, b] = [(); 2].map(|()| self.rng.random_range(0..parents.len()));
        let (_, Reverse(set)) = parents[a.min(b)];
        set
    }

    /// A mutation of `set`: one axis moves to a neighbouring step.
    fn mutated(&mut self, set: usize) -> usize {
        let axis = self.plan.axes[self.rng.random_range(0..self.plan.axes.len())];
        axis.moved(set, axis.random_neighbour(axis.step(set), &mut self.rng))
    }

    /// Spends the remaining tries on the neighbours of the best sets, best first.
    fn visit_neighbours(&mut self) -> Result<()> {
        while self.seen.len() < self.plan.tries {
            let set = match self.frontier.pop() {
                Some((_, Reverse(best))) => best,
                None => self.random_set(),
            };
            let mut neighbours = vec![set];
            for axis in &self.plan.axes {
                neighbours
                    .extend(axis.neighbours(axis.step(set)).into_iter().map(|step| axis.moved(set, step)));
            }
            let listed = neighbours.len();
            // Where nearly all have been seen, random sets keep the listing from being most of the work.
            let wanting = (listed / LISTED_FOR_EACH_TRY).saturating_sub(self.rate(neighbours)?.len());
            let strangers = (0..wanting).map(|_| self.random_set()).collect();
            self.rate(strangers)?;
        }
        Ok(())
    }

    /// Changes one slot of the best set after another, for as long as that betters it.
    fn climb(&mut self) -> Result<()> {
        self.most = self.plan.sets;
        let plan = self.plan;
        for _ in 0..MOST_PASSES {
            let before = self.best;
            for axis in plan.slots() {
                let Some((Merit::Ranked { .. }, Reverse(set))) = self.best else { return Ok(()) };
                let steps = axis.neighbours(axis.step(set));
                self.rate(steps.into_iter().map(|step| axis.moved(set, step)).chain([set]).collect())?;
            }
            if self.best == before {
                break;
            }
        }
        Ok(())
    }
}
