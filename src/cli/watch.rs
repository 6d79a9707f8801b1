//! `run --watch`: runs a scenario again whenever one of its files is saved.

use hitcurve_base::error::Result;

use super::arguments::RunArguments;
use super::follow::follow;
use super::run::run;
use super::terminal;

pub(super) fn watch(arguments: &RunArguments) -> Result<bool> {
    let Err(error) = follow(&arguments.paths, &arguments.sampling.overrides(), |snapshot| {
        for scenario in snapshot.changed {
            if let Err(error) = run(arguments, std::slice::from_ref(scenario), snapshot.files) {
                terminal::error(&error);
            }
        }
        terminal::note("Watching for changes; Ctrl-C ends.");
    });
    Err(error)
}
