//! What a live page asks of its engine, and what it is told. `script/shapes.d.ts` has the same shapes.

use std::path::Path;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::files::{Files, RecordingFiles, portable};
use serde::{Deserialize, Serialize};

use super::controls::{Control, ControlReading};
use super::passes::{self, Pass, Watcher};
use super::{Problem, controls};
use crate::analysis::{Method, Results, RunOptions};
use crate::report::html::{self, Viewpoint};
use crate::scenario::source::rewrite;
use crate::scenario::{Overrides, Scenario};

/// A live page's request: a scenario, the reader's changes to it, and what is wanted of it.
#[derive(Deserialize)]
pub(crate) struct Question {
    pub scenario: String,
    /// The reader's changes, each a name and a value as `--set` takes them.
    changes: Vec<(String, String)>,
    #[serde(flatten)]
    want: Want,
}

/// What a [`Question`] asks for.
#[derive(Deserialize)]
#[serde(tag = "want", rename_all = "camelCase")]
enum Want {
    Controls,
    Report {
        pass: Pass,
        viewpoint: Viewpoint,
    },
    /// The scenario's text, with the changes made.
    Toml,
    /// One of the report's CSV files.
    Table {
        name: String,
    },
}

/// The engine's reply to a [`Question`].
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Answer {
    /// The panel's controls. `read` has the paths of the scenario's files.
    Controls {
        controls: Vec<Control>,
        read: Vec<String>,
        rules: Option<String>,
        warnings: Vec<Problem>,
    },
    Report {
        title: String,
        html: String,
        tables: Vec<&'static str>,
        readings: Vec<ControlReading>,
        warnings: Vec<Problem>,
    },
    Text {
        text: String,
    },
    /// The pass has nothing to show, so the next must.
    Skipped,
    Cancelled,
    Failed {
        problem: Problem,
    },
}

/// Where a question's scenario is, and what the command line says of it.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub files: &'a dyn Files,
    pub path: &'a Path,
    pub overrides: &'a Overrides,
    pub options: RunOptions,
}

impl Answer {
    pub fn failure(error: &Error) -> Self {
        if error.is_cancelled() { Self::Cancelled } else { Self::Failed { problem: Problem::error(error) } }
    }
}

impl Question {
    /// Loads the scenario with the changes made, and answers on the caller's rayon pool.
    pub fn answer(&self, setup: Setup<'_>, watcher: Watcher<'_>) -> Result<Answer> {
        let change = |overrides: Overrides, (name, value): &(String, String)| overrides.set(name, value);
        let overrides = &self.changes.iter().fold(setup.overrides.clone(), change);
        let setup = Setup { overrides, ..setup };
        match &self.want {
            Want::Controls => setup.controls(),
            Want::Report { pass, viewpoint } => setup.report(*pass, viewpoint, watcher),
            Want::Toml => {
                Ok(Answer::Text { text: rewrite::with_overrides(setup.files, setup.path, overrides)? })
            }
            Want::Table { name } => setup.table(name, watcher),
        }
    }
}

impl Setup<'_> {
    fn load(self) -> Result<Scenario> {
        Scenario::load_from(self.files, self.path, self.overrides)
    }

    fn controls(self) -> Result<Answer> {
        let noting = RecordingFiles::new(self.files);
        let scenario = Setup { files: &noting, ..self }.load()?;
        Ok(Answer::Controls {
            controls: controls::offered(&scenario),
            rules: scenario.rules_written().map(String::from),
            read: noting.into_paths().iter().map(|path| portable(path)).collect(),
            warnings: scenario.diagnostics().iter().map(Problem::warning).collect(),
        })
    }

    fn report(self, pass: Pass, viewpoint: &Viewpoint, watcher: Watcher<'_>) -> Result<Answer> {
        let scenario = self.load()?;
        let method = self.options.method_for(&scenario);
        let report = |results: &Results<'_>| {
            let html = html::live_report(results, viewpoint);
            let tables = results.tables().iter().map(|table| table.name()).collect();
            Answer::Report {
                title: scenario.title().into(),
                html,
                tables,
                readings: controls::readings(&scenario),
                warnings: scenario.diagnostics().iter().map(Problem::warning).collect(),
            }
        };
        Ok(match (pass, passes::rough_trials(&scenario)) {
            (Pass::Exact, _) if method == Method::Sample => Answer::Skipped,
            (Pass::Exact, _) => passes::solve(&scenario, watcher)?.as_ref().map_or(Answer::Skipped, report),
            (Pass::Rough, Some(trials)) if method != Method::Exact => {
                let rough = Setup { overrides: &self.overrides.clone().trials(trials), ..self }.load()?;
                report(&passes::measure(&rough, self.options.method(Method::Sample), watcher)?)
            }
            (Pass::Rough, _) => Answer::Skipped,
            (Pass::Whole, _) => report(&passes::measure(&scenario, self.options, watcher)?),
        })
    }

    fn table(self, name: &str, watcher: Watcher<'_>) -> Result<Answer> {
        let scenario = self.load()?;
        let results = passes::measure(&scenario, self.options, watcher)?;
        let table = results.tables().into_iter().find(|table| table.name() == name);
        let table = table.ok_or_else(|| Error::new(format!("this report has no table `{name}`")))?;
        Ok(Answer::Text { text: table.as_csv() })
    }
}
