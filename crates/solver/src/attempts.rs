//! Tries each way to solve a program in turn, the likeliest to be quick and whole first.

use hitcurve_base::error::Result;
use hitcurve_program::Program;

use crate::budget::{Budget, Stop, WORK};
use crate::graph::{StateGraph, may_repeat};
use crate::walk::failures::Failures;
use crate::walk::liveness::live_before;
use crate::walk::tail::first_floor;
use crate::walk::{MOST_BUDGETS, WalkFailure, WalkOptions, Walked, walk};
use crate::{Solution, Unsolved};

/// The most work of any attempt.
const LONG: u64 = MOST_BUDGETS * WORK;
/// The work of a first try at a loop, before the other method has its turn.
const SHORT_WALK: u64 = WORK / 10;
const SHORT_GRAPH: u64 = WORK / 100;

/// The attempts at one point.
pub(crate) struct Attempts<'a> {
    pub failures: &'a Failures,
    /// The work that is not yet granted. An attempt is charged all of its grant, since a failure that is only recalled
    /// must cost the same as one that is walked.
    pub left: u64,
}

impl Attempts<'_> {
    /// Solves a program in one form, with its pools whole or item by item.
    pub fn solve(&mut self, program: &Program<'_>) -> Result<Solution> {
        match self.as_loop(program)? {
            Some(walked) => Ok(walked.into_solution(program)),
            None => self.by_walks(program),
        }
    }

    /// Grants `most` work, but no more than some `eighths` of what is left.
    fn grant(&mut self, most: u64, eighths: u64) -> u64 {
        let granted = most.min(self.left / 8 * eighths);
        self.left -= granted;
        granted
    }

    /// Solves a program whose turns repeat. A walk is far the quicker where values are independent, and the graph where
    /// they are not. Only trying tells which.
    fn as_loop(&mut self, program: &Program<'_>) -> Result<Option<Walked>> {
        if !may_repeat(program) {
            return Ok(None);
        }
        // A walk deals every pool anew for each state, so here the graph goes first.
        if !program.items.is_empty()
            && let Some(walked) = self.by_graph(program, SHORT_GRAPH, 1)?
        {
            return Ok(Some(walked));
        }
        let work = self.grant(SHORT_WALK, 1);
        match self.walk(program, WalkOptions { with_yields: true, floor: None, work })? {
            Ok(walked) => Ok(Some(walked)),
            Err(_) => self.by_graph(program, LONG, 7),
        }
    }

    fn by_graph(&mut self, program: &Program<'_>, most: u64, eighths: u64) -> Result<Option<Walked>> {
        let Ok(live) = live_before(program, true, &mut Budget::of(LONG)) else { return Ok(None) };
        let mut budget = Budget::of(self.grant(most, eighths));
        let walked = StateGraph::new(program, &live, &mut budget).map_or(Ok(None), |mut graph| {
            down_to_enough(first_floor(&program.yields), |floor| match graph.solve(floor, &mut budget) {
                Ok(walked) => Ok(Some(walked)),
                Err((Stop::Fault(fault), at)) => Err(program.fault(at, fault)),
                Err((Stop::GiveUp(_), _)) => Ok(None),
            })
        });
        // No failure of the graph is recalled, so what it leaves is the same in every run.
        self.left += budget.left();
        walked
    }

    /// Past the budget it drops the tail, and then the yields.
    fn by_walks(&mut self, program: &Program<'_>) -> Result<Solution> {
        let failure = match self.whole(program, true, 6)? {
            Ok(solution) => return Ok(solution),
            Err(failure) => failure,
        };
        // If the outputs are too much, the outcomes alone may not be.
        let eighths = if failure.has_tail { 2 } else { 7 };
        let outcomes =
            if program.yields.is_empty() { None } else { Some(self.whole(program, false, eighths)?) };
        if let Some(mut solution) = self.without_tail(program, true, failure)? {
            if let Some(Ok(whole)) = outcomes {
                solution.endings = whole.endings;
            }
            return Ok(solution);
        }
        let (solution, failure) = match outcomes {
            Some(Ok(solution)) => (solution, failure),
            Some(Err(again)) => match self.without_tail(program, false, again)? {
                Some(solution) => (solution, failure),
                None => (Solution::default(), again),
            },
            None => (Solution::default(), failure),
        };
        let Stop::GiveUp(why) = failure.stop else { unreachable!("a fault is an error") };
        Ok(Solution {
            gap: Some(Unsolved { why, place: program.nodes[failure.at].place.clone() }),
            ..solution
        })
    }

    /// Solves by a walk that drops no state.
    fn whole(
        &mut self,
        program: &Program<'_>,
        with_yields: bool,
        eighths: u64,
    ) -> Result<Result<Solution, WalkFailure>> {
        let work = self.grant(WORK, eighths);
        let walked = self.walk(program, WalkOptions { with_yields, floor: None, work })?;
        Ok(walked.map(|walked| walked.into_solution(program)))
    }

    /// Walks again after the failure `whole`, dropping unlikely states. `None` if that does not help.
    fn without_tail(
        &mut self,
        program: &Program<'_>,
        with_yields: bool,
        whole: WalkFailure,
    ) -> Result<Option<Solution>> {
        if !whole.has_tail {
            return Ok(None);
        }
        let walked = down_to_enough(first_floor(if with_yields { &program.yields } else { &[] }), |floor| {
            let work = self.grant(LONG, 6);
            self.walk(program, WalkOptions { with_yields, floor: Some(floor), work }).map(Result::ok)
        })?;
        Ok(walked.map(|walked| walked.into_solution(program)))
    }

    /// Runs one walk. The outer error is a fault in the rules, and the inner is why the walk gave up.
    fn walk(&self, program: &Program<'_>, options: WalkOptions) -> Result<Result<Walked, WalkFailure>> {
        match walk(program, options, self.failures) {
            Err(WalkFailure { stop: Stop::Fault(fault), at, .. }) => Err(program.fault(at, fault)),
            walked => Ok(walked),
        }
    }
}

/// Solves `down_to` a floor, and again to a lower one if the tail leaves some digits in doubt.
fn down_to_enough(
    floor: f64,
    mut down_to: impl FnMut(f64) -> Result<Option<Walked>>,
) -> Result<Option<Walked>> {
    let Some(first) = down_to(floor)? else { return Ok(None) };
    let deeper = first.tail.deeper_floor(floor, &first.endings, &first.yields).map(down_to).transpose()?;
    Ok(deeper.flatten().or(Some(first)))
}
