//! Finds the best sets for `[compare]`'s `top`, among far more than a run could hold.
//!
//! A set is a point at the first step of the axes that do not compete.
//!
//! | Part | Job |
//! |---|---|
//! | `plan` | How many sets there are, and how many to look at |
//! | `evaluator` | Gives each set its `evaluation`, measuring equal inputs once |
//! | `board` | Keeps the best so far, and counts the rest |
//! | `evolve` | Chooses which sets to look at, where that cannot be all |
//! | `rounds` | Samples the survivors more and more finely |

mod board;
mod evaluation;
mod evaluator;
mod evolve;
mod plan;
mod rounds;

use hitcurve_base::error::Result;

use super::compare::leaders::WinningStep;
use super::compare::{Ranking, score};
use super::{Estimate, Method, Observer};
use crate::scenario::{Axis, Compare, Grid, Scenario, Top};
use board::Board;
use evaluation::EvaluatedSet;
use evaluator::SetEvaluator;
use rounds::Rounds;

pub(super) use plan::SearchPlan;
pub(super) use rounds::FIRST_PART;

/// On an axis with more steps than this, only the neighbours may be the winner's next best choice.
const MOST_RIVALS: usize = 2_000;

/// What a search went through.
#[derive(Clone, Copy, Default)]
pub(crate) struct SearchSummary {
    pub sets: usize,
    pub looked_at: usize,
    /// How many it set out to look at. The winner's neighbours may come on top.
    pub tries: usize,
    pub barred: usize,
    pub out_of_bounds: usize,
    pub without_value: usize,
    /// Whether any value came from a sample, or had only bounds.
    pub is_inexact: bool,
    /// How many of those that it looked at are better than the baseline.
    pub above_baseline: usize,
    pub passed_over: Option<PassedOver>,
}

/// The best set that has no rank only because `where` was too close to call.
#[derive(Clone, Copy)]
pub(crate) struct PassedOver {
    /// The set, as a point of the scenario that was searched.
    pub set: usize,
    pub value: Estimate,
}

impl SearchSummary {
    pub fn is_exhaustive(&self) -> bool {
        self.looked_at == self.sets
    }

    /// Whether the winner is surely the best: every set was looked at, and none was sampled or without a value.
    pub fn is_proven(&self) -> bool {
        self.is_exhaustive() && !self.is_inexact && self.without_value == 0
    }
}

/// A finished search: its finalists, and what it needs to complete their ranking.
pub(super) struct Search<'a> {
    /// The baseline, and then the best of the others.
    pub finalists: Vec<usize>,
    pub account: SearchSummary,
    is_baseline_among_best: bool,
    grid: &'a Grid,
    plan: SearchPlan<'a>,
    rounds: Rounds<'a>,
}

impl<'a> Search<'a> {
    pub fn run(
        scenario: &'a Scenario,
        (compare, top): (&'a Compare, &'a Top),
        method: Method,
        progress: Observer<'a>,
    ) -> Result<Self> {
        let plan = SearchPlan::of(scenario, compare, top, method);
        let mut rounds = Rounds::new(scenario, compare, method, progress)?;
        let mut board = Board::new(compare, &plan, top.count, progress);
        board.tell(false)?;
        let baseline = rounds.first(plan.tries, |evaluator| {
            let baseline = board.find_baseline(evaluator, &plan)?;
            look(&plan, scenario.seed(), evaluator, &mut board)?;
            Ok(baseline)
        })?;
        let (best, passed_over) =
            rounds.narrow_down(board.survivors(top)?, top.count, board.account.looked_at, baseline)?;
        board.account.passed_over = passed_over;
        board.tell(true)?;

        let is_baseline_among_best = baseline.is_none_or(|baseline| best.contains(&baseline));
        let mut finalists: Vec<usize> = baseline.into_iter().collect();
        finalists.extend(best.into_iter().filter(|&set| Some(set) != baseline));
        Ok(Self {
            finalists,
            account: board.account,
            is_baseline_among_best,
            grid: scenario.grid(),
            plan,
            rounds,
        })
    }

    /// Adds to the `ranking` of the finalists what only the search knows. `value` gives a point's in their run.
    pub fn complete(
        &mut self,
        compare: &Compare,
        ranking: &mut Ranking,
        value: &dyn Fn(usize) -> Estimate,
    ) -> Result<()> {
        let Ranking { standings, leaders: Some(leaders), .. } = ranking else { return Ok(()) };
        let points_of_set = standings.len() / self.finalists.len();
        self.account.is_inexact |= !leaders.is_proven;
        leaders.is_proven = self.account.is_proven();
        for (&set, point) in self.finalists.iter().zip((0..).step_by(points_of_set)) {
            let is_among_best = point > 0 || self.is_baseline_among_best;
            let is_better =
                |other: PassedOver| score(compare, value(point).value) > score(compare, other.value.value);
            if is_among_best
                && standings[point].is_barred
                && standings[point].is_admission_in_doubt
                && self.account.passed_over.is_none_or(is_better)
            {
                self.account.passed_over = Some(PassedOver { set, value: value(point) });
            }
        }
        if let Some(winner) = leaders.winner(standings) {
            let in_run = (0..self.finalists.len()).map(|position| position * points_of_set);
            let in_run: Vec<(usize, Estimate)> =
                self.finalists.iter().copied().zip(in_run.map(value)).collect();
            leaders.slots = self.slots(self.finalists[winner / points_of_set], &in_run)?;
        }
        if !self.is_baseline_among_best && !standings[0].rank.is_missing() {
            let among_finalists = standings[0].rank;
            let rank = among_finalists.value.max(1.0 + self.account.above_baseline as f64);
            let ends = [among_finalists.low, self.account.sets as f64];
            let rank = if leaders.is_proven { Estimate::exact(rank) } else { Estimate::spanning(rank, ends) };
            standings[..points_of_set].iter_mut().for_each(|standing| standing.rank = rank);
        }
        Ok(())
    }

    /// What each competing axis of the `winner` gives over its next best choice. The sets `in_run` keep the values
    /// that the report shows for them.
    fn slots(&mut self, winner: usize, in_run: &[(usize, Estimate)]) -> Result<Vec<WinningStep>> {
        let mut slots = Vec::new();
        for &axis in self.plan.slots() {
            let rivals = rivals(axis, winner, self.account.is_exhaustive());
            let rival = self.rounds.best_of(&rivals)?;
            let mut value = |set: usize| match in_run.iter().find(|&&(finalist, _)| finalist == set) {
                Some(&(_, value)) => Ok(value),
                None => self.rounds.value(set),
            };
            let next_best = match rival {
                Some(rival) => Some((rival, value(winner)?.minus(value(rival)?))),
                None => None,
            };
            slots.push(WinningStep::new(self.grid, axis, winner, next_best));
        }
        Ok(slots)
    }
}

/// Evaluates every set if the plan allows, and else those that `evolve` chooses.
fn look(
    plan: &SearchPlan<'_>,
    seed: u64,
    evaluator: &mut SetEvaluator<'_>,
    board: &mut Board<'_>,
) -> Result<()> {
    let block = evaluator.sets_in_block();
    let baseline = board.baseline;
    let mut look_at = |sets: &[usize]| {
        let mut merits = Vec::with_capacity(sets.len());
        for sets in sets.chunks(block) {
            let evaluated: Vec<EvaluatedSet> = evaluator.evaluate(sets)?;
            merits.extend(evaluated.iter().map(EvaluatedSet::merit));
            board.note(evaluated)?;
        }
        Ok(merits)
    };
    if plan.tries < plan.sets {
        return evolve::explore(plan, seed, baseline, &mut look_at);
    }
    for start in (0..plan.sets).step_by(block) {
        let sets: Vec<usize> = (start..plan.sets.min(start + block)).map(|number| plan.nth(number)).collect();
        look_at(&sets)?;
    }
    Ok(())
}

/// The sets to hold against the `winner`, which differ from it only on `axis`.
fn rivals(axis: &Axis, winner: usize, is_exhaustive: bool) -> Vec<usize> {
    let own = axis.step(winner);
    let steps = if is_exhaustive && axis.len() <= MOST_RIVALS {
        (0..axis.len()).collect()
    } else {
        axis.neighbours(own)
    };
    steps.into_iter().filter(|&step| step != own).map(|step| axis.moved(winner, step)).collect()
}
