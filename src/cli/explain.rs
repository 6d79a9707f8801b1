//! `explain`: one point, step by step.

use std::path::Path;

use hitcurve_base::error::Result;

use super::arguments::Sampling;
use super::run::has_extension;
use super::terminal;
use crate::host::Disk;
use crate::report::explain::program_and_tape;
use crate::scenario::Scenario;

pub(super) fn explain(
    subject: &str,
    sampling: &Sampling,
    traced_fights: Option<u64>,
    only_program: bool,
) -> Result<bool> {
    let scenario = if has_extension(Path::new(subject), &["toml"]) {
        Scenario::load_with(subject, &sampling.overrides())?
    } else {
        Scenario::of_rules(subject, &sampling.overrides(), &Disk)?
    };
    terminal::warn(scenario.diagnostics());
    let options = sampling.options();
    if only_program {
        return terminal::print(&options.install(|| program_and_tape(&scenario))?).map(|()| true);
    } else if let Some(fights) = traced_fights {
        return terminal::print(&scenario.trace(fights, &options)?).map(|()| true);
    }
    let explanation = scenario.explain(&options)?;
    terminal::warn(explanation.results().diagnostics());
    terminal::print(&explanation.to_string()).map(|()| explanation.results().passed())
}
