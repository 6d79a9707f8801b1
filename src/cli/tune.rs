//! `solve`, which tunes a stat. It has nothing to do with the exact `solver`.

use hitcurve_base::error::Result;

use super::arguments::Solve;
use super::progress::with_progress;
use super::terminal::{self, print_lines};
use crate::analysis::Workload;
use crate::analysis::tuning::tune;
use crate::report::findings;
use crate::report::tuned::TunedTable;
use crate::scenario::{Overrides, Scenario, TuningGoal, TuningRequest};

pub(super) fn solve(arguments: &Solve) -> Result<bool> {
    let sampling = &arguments.sampling;
    let aim =
        arguments.target.clone().map(TuningGoal::Target).or(arguments.until.clone().map(TuningGoal::Until));
    let aim = aim.expect("clap asks for one of them");
    let request = TuningRequest { range: arguments.range.clone(), step: arguments.step, aim };
    let overrides = Overrides { tuning: Some(request), ..sampling.overrides() };
    let scenario = Scenario::load_with(&arguments.scenario, &overrides)?;
    terminal::warn(scenario.diagnostics());
    let tuning = scenario.first_edition().tuning().expect("the scenario was loaded with a tuning");
    let method = sampling.options().method_for(&scenario);
    let workload = Workload::of(&scenario, method)?;
    let tuned = with_progress(&scenario, &workload, sampling.quiet, |progress| {
        sampling.options().install(|| tune(&scenario, tuning, method, progress))
    })?;
    terminal::warn(&tuned.warnings);
    let table = TunedTable::new(&scenario, tuning, &tuned);
    let agrees = tuned.agreement.alarm().is_none();
    let alarm = findings::agreement(&tuned.agreement, &scenario).filter(|_| !agrees);
    if arguments.csv {
        terminal::warn(&table.warnings());
        terminal::print(&table.csv())?;
        alarm.iter().for_each(|alarm| terminal::note(alarm));
    } else {
        print_lines([table.title(), String::new()])?;
        print_lines(terminal::table(&[table.header(), vec![""]].concat(), &table.rows()))?;
        print_lines(alarm)?;
    }
    Ok(agrees)
}
