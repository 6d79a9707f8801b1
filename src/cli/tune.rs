//! `solve`, which tunes a stat. It has nothing to do with the exact solver.

use hitcurve_base::error::Result;

use super::arguments::Solve;
use super::progress::with_progress;
use super::terminal;
use crate::analysis::Workload;
use crate::{Goal, TuningTask};

pub(super) fn solve(Solve { scenario, range, step, until, target, csv, sampling }: &Solve) -> Result<bool> {
    let target = target.as_ref().map(|equation| Goal::target(range, equation));
    let goal = target.or(until.as_ref().map(|condition| Goal::until(range, condition)));
    let goal = Goal { step: *step, ..goal.expect("clap asks for one of them") };
    let task = TuningTask::load(scenario, &sampling.overrides(), &goal)?;
    terminal::warn(task.scenario.diagnostics());
    let workload = Workload::of(&task.scenario, sampling.options().method_for(&task.scenario))?;
    let tuned = with_progress(&task.scenario, &workload, sampling.quiet, |progress| {
        task.solve_observed(&sampling.options(), progress)
    })?;
    terminal::warn(&tuned.warnings);
    if *csv {
        terminal::warn(&tuned.notes_as_warnings());
        terminal::print(&tuned.csv())?;
        tuned.alarm().iter().for_each(|alarm| terminal::note(alarm));
    } else {
        terminal::print(&tuned.to_string())?;
    }
    Ok(tuned.passed())
}
